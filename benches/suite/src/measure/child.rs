//! Other programs: tools that run to their end, and engines that take part in rounds.

use std::cell::LazyCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{Sample, Variant};

fn missing(command: &Command) -> String {
    let program = command.get_program().display();
    format!("cannot run `{program}`: is it installed?")
}

/// Runs a command and returns what it printed, or an error with its complaints.
pub fn finish(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| missing(command))?;
    let complaints = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed:\n{complaints}");
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// A program that answers each line of input with nanoseconds and a checksum.
struct Engine {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Engine {
    fn start(command: &mut Command) -> Result<Self> {
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.with_context(|| missing(command))?;
        let answers = BufReader::new(child.stdout.take().context("no pipe")?);
        Ok(Self { child, answers })
    }

    fn ask(&mut self, job: &str) -> Result<Sample> {
        writeln!(self.child.stdin.as_mut().context("no pipe")?, "{job}")?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        let (nanos, checksum) = line.trim().split_once(' ').context("it gave no answer")?;
        Ok(Sample {
            time: Duration::from_nanos(nanos.parse()?),
            checksum: checksum.parse()?,
        })
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.child.wait();
    }
}

/// A line of input, which is written on first use and shared by the variants of a workload.
pub type Job = Rc<LazyCell<String, Box<dyn FnOnce() -> String>>>;

/// A variant that sends `job` to another program, which times itself. `prepare` builds or installs
/// that program on first use.
pub fn variant(
    name: &'static str,
    prepare: impl Fn() -> Result<Command> + 'static,
    job: Job,
) -> Variant {
    let mut engine = None;
    let sample = move || {
        let engine = match &mut engine {
            Some(engine) => engine,
            None => engine.insert(Engine::start(&mut prepare()?)?),
        };
        engine.ask(&job)
    };
    Variant {
        name,
        job: 0,
        local: false,
        sample: Box::new(sample),
    }
}

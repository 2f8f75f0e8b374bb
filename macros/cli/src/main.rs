//! The `tickstate` command: checks, draws and plays machines without building the program around them.

mod blocks;
mod cfg;
mod input;
mod paths;
mod play;
mod report;
mod run;
mod vocabulary;

use crate::cfg::Configuration;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand, ValueEnum};

use input::{Input, Purpose};

/// Checks, draws and plays tickstate machines without building the program around them.
#[derive(Parser)]
#[command(name = "tickstate", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Reports the mistakes in machines, and exits with status 1 if any is an error.
    Check {
        /// JSON machines, XState configs, or Rust files with `state_machine!` blocks.
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// How to print the report.
        #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
        format: ReportFormat,
        #[command(flatten)]
        configuration: Configuration,
    },
    /// Prints a diagram of each machine in a file.
    Diagram {
        /// A JSON machine, an XState config, or a Rust file with `state_machine!` blocks.
        file: PathBuf,
        /// The diagram's notation.
        #[arg(long, value_enum, default_value_t = Notation::Mermaid)]
        format: Notation,
        /// Draws only the machine with this name.
        #[arg(long, value_name = "NAME")]
        machine: Option<String>,
        #[command(flatten)]
        configuration: Configuration,
    },
    /// Plays a machine by the lines of standard input. An empty line shows what they can be.
    Run(Played),
    /// Prints scripts for `run` that together take every transition, and names those that none can take.
    Paths(Played),
    /// Prints the JSON Schema of a machine file, for an editor to complete and check against.
    Schema {
        /// A Rust file. The schema then lists the functions that its machines expose.
        file: Option<PathBuf>,
        #[command(flatten)]
        configuration: Configuration,
    },
}

/// The machine to play.
#[derive(Args)]
struct Played {
    /// A JSON machine, an XState config, or a Rust file with `state_machine!` blocks.
    file: PathBuf,
    /// The machine's name, if the file has several.
    #[arg(long, value_name = "NAME")]
    machine: Option<String>,
    #[command(flatten)]
    configuration: Configuration,
}

#[derive(Clone, Copy, ValueEnum)]
enum ReportFormat {
    /// For people, with the source line of each mistake.
    Text,
    /// For programs: one JSON object.
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
enum Notation {
    /// A Mermaid state diagram.
    Mermaid,
    /// Graphviz's DOT.
    Dot,
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Check {
            files,
            format,
            configuration,
        } => check(&files, format, &configuration),
        Command::Diagram {
            file,
            format,
            machine,
            configuration,
        } => diagram(&file, format, machine.as_deref(), &configuration),
        Command::Run(played) => played.with(run::run),
        Command::Paths(played) => played.with(paths::print),
        Command::Schema { file: None, .. } => {
            print(tickstate_compiler::front::json::SCHEMA).map(|()| true)
        }
        Command::Schema {
            file: Some(file),
            configuration,
        } => schema(&file, &configuration),
    };
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            complain(&format!(
                "error: cannot read the input or write the output: {error}\n"
            ));
            ExitCode::FAILURE
        }
    }
}

fn check(
    files: &[PathBuf],
    format: ReportFormat,
    configuration: &Configuration,
) -> io::Result<bool> {
    let mut inputs: Vec<Input> = files
        .iter()
        .map(|path| Input::read(path, configuration, Purpose::Check))
        .collect();
    // Most of `src/*.rs` may well hold no machine, but a check of nothing at all must not pass.
    if inputs.iter().all(Input::is_empty) {
        inputs.iter_mut().for_each(Input::require_a_machine);
    }
    match format {
        ReportFormat::Text => {
            for input in &inputs {
                complain(&report::problems(input));
                print(&report::summary(input))?;
            }
            print(&report::unchecked(&inputs))?;
        }
        ReportFormat::Json => print(&format!("{:#}\n", report::json(&inputs)))?,
    }
    Ok(inputs.iter().all(Input::is_sound))
}

fn diagram(
    file: &Path,
    notation: Notation,
    wanted: Option<&str>,
    configuration: &Configuration,
) -> io::Result<bool> {
    let mut input = Input::read(file, configuration, Purpose::Describe);
    input.require_a_machine();
    if let Some(name) = wanted {
        input.keep_only(name);
    }
    if !input.is_sound() {
        complain(&report::problems(&input));
        return Ok(false);
    }
    let drawings: Vec<String> = input
        .machines
        .iter()
        .map(|machine| match notation {
            Notation::Mermaid => machine.graph().mermaid().to_string(),
            Notation::Dot => machine.graph().dot().to_string(),
        })
        .collect();
    print(&drawings.join("\n"))?;
    if drawings.len() > 1 {
        let names = input.machine_names();
        complain(&format!(
            "note: these are {names}; `--machine NAME` draws one\n"
        ));
    }
    Ok(true)
}

impl Played {
    /// Runs `command` on the machine, if it can be read.
    fn with(&self, command: fn(&play::Game<'_>) -> io::Result<bool>) -> io::Result<bool> {
        let read = |purpose: Purpose| {
            let mut input: Input = Input::read(&self.file, &self.configuration, purpose);
            input.require_a_machine();
            self.machine.iter().for_each(|name| input.keep_only(name));
            input.require_only_one();
            input
        };
        let mut input: Input = read(Purpose::Play);
        if !input.is_sound() || input.machines[0].model.partial {
            complain(&report::problems(&input));
            return Ok(false);
        }
        let mut model = input.machines.remove(0).model;
        model.has_test_tools = true;
        // Without a clock, a delay that has a unit is kept as text.
        let has_units: bool = model.header.standalone
            && read(Purpose::Describe)
                .machines
                .iter()
                .any(|it| play::has_delay_as_text(&it.model));
        match play::Game::new(&tickstate_compiler::plan::Plan::new(&model), has_units) {
            Some(game) => command(&game),
            None => {
                complain(
                    "error: this machine's stacks are too large to be played\nhelp: lower `limits { stack }`\n",
                );
                Ok(false)
            }
        }
    }
}

/// A mistake in the machine's file is no obstacle, since the schema is what helps to mend it.
fn schema(file: &Path, configuration: &Configuration) -> io::Result<bool> {
    let mut input = Input::read(file, configuration, Purpose::Describe);
    input.require_a_machine();
    if input.machines.is_empty() {
        complain(&report::problems(&input));
        return Ok(false);
    }
    let exposed = input.machines.iter().flat_map(|it| &it.exposed);
    print(&format!(
        "{:#}\n",
        vocabulary::schema(&Vec::from_iter(exposed))?
    ))?;
    Ok(true)
}

/// Writes to standard output. A reader that has had enough, such as `head`, is no failure.
fn print(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

/// Writes to standard error. If that fails there is nowhere left to say so.
fn complain(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

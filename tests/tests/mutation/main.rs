//! Damaged blocks, files and scripts go through the whole compiler, which must neither panic, hang
//! nor run out of stack.
//!
//! `TICKSTATE_MUTATIONS` sets the number of inputs, and `TICKSTATE_MUTATION_SEED` the first seed.

mod charts;
mod damage;
mod features;
mod limits;
mod rules;
mod samples;

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use tickstate_compiler::Features;
use tickstate_compiler::{Host, expand};

/// A quarter of the stack that rustc gives a macro.
const STACK: usize = 2 << 20;
/// No input needs a second, so this only tells a hang from a busy computer.
const PATIENCE: Duration = Duration::from_secs(300);

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{}.json", std::process::id()))
}

/// A build with all of the features that change the generated code, or with none.
fn host(all_features: bool) -> Host {
    Host {
        features: Features {
            serde: all_features,
            reload: all_features,
            inspect: all_features,
            defmt: all_features,
            no_json: false,
            alloc: all_features,
            verify: all_features,
        },
        ..Default::default()
    }
}

/// The expansion of `block`, in which `FILE` stands for the path of `file`.
fn compile(block: &str, file: Option<(&Path, &str)>, host: Host) -> proc_macro2::TokenStream {
    let mut block = format!("tickstate {block}");
    if let Some((path, text)) = file {
        std::fs::write(path, text).unwrap();
        block = block.replace("FILE", &format!("{path:?}"));
    }
    let output = expand(block.parse().unwrap_or_default(), host);
    file.inspect(|(path, _)| std::fs::remove_file(path).unwrap());
    output
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect(name))
}

/// Makes an input from each seed and runs it on a small stack. It fails with the input that
/// panics or hangs, and otherwise returns what each run gave.
fn survive<I: Clone + Debug + Send + 'static, O: Send + 'static>(
    default_count: u64,
    make: impl Fn(u64) -> I + Send + 'static,
    run: impl Fn(&I) -> O + Send + 'static,
) -> Vec<O> {
    let first = setting("TICKSTATE_MUTATION_SEED", 0);
    let count = setting("TICKSTATE_MUTATIONS", default_count);
    let (begun, inputs) = channel();
    let run_seed = move |seed| {
        let input = make(seed);
        begun.send((seed, input.clone())).unwrap();
        run(&input)
    };
    let worker = std::thread::Builder::new()
        .stack_size(STACK)
        .spawn(move || (first..first + count).map(run_seed).collect());
    let mut last = None;
    loop {
        match inputs.recv_timeout(PATIENCE) {
            Ok(input) => {
                if input.0 % 10_000 == 0 {
                    println!("seed {}", input.0);
                }
                last = Some(input);
            }
            Err(RecvTimeoutError::Timeout) => panic!("this input hangs: {last:?}"),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    let outcomes = worker.unwrap().join();
    outcomes.unwrap_or_else(|_| panic!("this input panics: {last:?}"))
}

/// Asserts that at least one outcome in fifty `is` the kind that `what` describes. A run that is
/// too short to tell, such as the replay of one seed, passes.
#[track_caller]
fn assert_reached<O>(outcomes: &[O], what: &str, is: impl Fn(&O) -> bool) {
    let count = outcomes.iter().filter(|outcome| is(outcome)).count();
    let report = format!("{count} of {} inputs {what}", outcomes.len());
    println!("{report}");
    assert!(
        outcomes.len() < 300 || count >= outcomes.len() / 50,
        "only {report}"
    );
}

#[test]
fn damaged_input_is_survived() {
    let kinds = samples::all();
    let path = scratch("mutation");
    let outcomes = survive(
        900,
        move |seed| samples::damaged(&kinds, seed),
        move |sample| sample.expand(&path, host(false)).contains("compile_error"),
    );
    assert_reached(&outcomes, "were refused", |&refused| refused);
    assert_reached(&outcomes, "compiled", |&refused| !refused);
}

//! Damaged blocks, files and scripts go through the whole compiler, which must neither panic, hang
//! nor run out of stack.
//!
//! `TICKSTATE_MUTATIONS` sets the number of inputs, and `TICKSTATE_MUTATION_SEED` the first seed.

mod damage;
mod limits;
mod samples;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use damage::Random;
use samples::Sample;
use tickstate_compiler::{Host, expand};

/// A quarter of the stack that rustc gives a macro.
const STACK: usize = 2 << 20;
/// No input needs a second, so this only tells a hang from a busy computer.
const PATIENCE: Duration = Duration::from_secs(300);

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{}.json", std::process::id()))
}

/// The expansion of `block`, in which `FILE` stands for the path of `file`.
fn compile(block: &str, file: Option<(&Path, &str)>) -> proc_macro2::TokenStream {
    let mut block = format!("tickstate {block}");
    if let Some((path, text)) = file {
        std::fs::write(path, text).unwrap();
        block = block.replace("FILE", &format!("{path:?}"));
    }
    let host = Host {
        features: Default::default(),
        file_of: |_| None,
    };
    let output = expand(block.parse().unwrap_or_default(), host);
    file.inspect(|(path, _)| std::fs::remove_file(path).unwrap());
    output
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect(name))
}

#[test]
fn damaged_input_is_survived() {
    let first = setting("TICKSTATE_MUTATION_SEED", 0);
    let count = setting("TICKSTATE_MUTATIONS", 900);
    let (begun, inputs) = channel();
    let worker = std::thread::Builder::new()
        .stack_size(STACK)
        .spawn(move || {
            let kinds = samples::all();
            let path = scratch("mutation");
            for seed in first..first + count {
                let mut random = Random(seed);
                let samples = &kinds[(seed % 3) as usize];
                let Sample { block, file } =
                    samples[random.below(samples.len())].damaged(&mut random);
                begun.send((seed, block.clone(), file.clone())).unwrap();
                compile(&block, file.as_deref().map(|text| (&*path, text)));
            }
        });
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
    assert!(
        worker.unwrap().join().is_ok(),
        "this input panics: {last:?}"
    );
}

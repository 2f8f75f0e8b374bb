//! Feeds one machine a stream of random inputs.

use std::hint::black_box;

use tickstate_examples::Random;

use super::Work;
use crate::measure::{Variant, Workload};

/// Far more than a branch predictor can learn.
const CALLS: usize = 100_000;

pub fn workload(id: &str, title: &str, variants: Vec<Variant>) -> Workload {
    Workload {
        id: id.into(),
        title: title.into(),
        calls: CALLS,
        variants,
    }
}

/// Every byte, as the inputs of a machine that polls.
pub fn bytes() -> [u8; 256] {
    std::array::from_fn(|byte| byte as u8)
}

/// The same random picks from `alphabet` as from any other of that length.
pub fn inputs<I: Clone>(alphabet: &[I]) -> Vec<I> {
    let mut random = Random::new(1);
    (0..CALLS)
        .map(|_| alphabet[random.bits() as usize % alphabet.len()].clone())
        .collect()
}

/// A variant that passes `call` each of the [`inputs`].
///
/// `COPY` tells apart two variants of the same code, which the compiler would otherwise merge.
pub fn variant<const COPY: u8, S, I: Clone + 'static>(
    name: &'static str,
    alphabet: &[I],
    setup: impl Fn() -> S + 'static,
    call: impl Fn(&mut S, I) + 'static,
    checksum: impl Fn(&S) -> u32 + 'static,
) -> Variant {
    let inputs: Vec<I> = inputs(alphabet);
    let run = move |state: &mut S| {
        black_box(COPY);
        for input in &inputs {
            // A real machine lives in memory between calls, not in a register.
            call(black_box(&mut *state), input.clone());
        }
    };
    Variant::new(name, setup, run, checksum)
}

/// A variant for a machine whose calls take a [`Work`].
pub fn with_work<const COPY: u8, M, I: Clone + 'static>(
    name: &'static str,
    alphabet: &[I],
    start: impl Fn(&mut Work) -> M + 'static,
    call: impl Fn(&mut M, I, &mut Work) + 'static,
) -> Variant {
    let setup = move || {
        let mut work = Work::default();
        (start(&mut work), work)
    };
    variant::<COPY, _, _>(
        name,
        alphabet,
        setup,
        #[inline(always)]
        move |(machine, work), input| call(machine, input, work),
        |(_, work)| work.0,
    )
}

/// A slice of these variants of an enum.
macro_rules! alphabet {
    ($enum:path: $($variant:ident)*) => {{
        use $enum as Enum;
        &[$(Enum::$variant),*]
    }};
}

/// A closure that makes and starts a generated machine. Any further arguments go to `start`.
macro_rules! started {
    ($machine:ident $(, $argument:expr)*) => {
        |work| {
            let mut machine = $machine::new();
            machine.start(work $(, $argument)*);
            machine
        }
    };
}

pub(super) use {alphabet, started};

//! The prover against the reference, on more machines than there is time to compile.

use std::env;

/// `TICKSTATE_PROOFS` sets how many.
#[test]
fn no_proof_rules_out_what_the_reference_does() {
    let count = env::var("TICKSTATE_PROOFS").map_or(200, |it| it.parse().unwrap());
    let first = tickstate_reference::batch::seeds().end;
    tickstate_random::proofs::check_all((first..first + count).map(|seed| (seed, None)), 300);
}

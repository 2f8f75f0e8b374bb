//! A build holds one batch of machines. When more are asked for, this builds and runs the rest.

use std::process::Command;

use tickstate_reference::batch;

#[test]
fn further_batches_pass() {
    let (_, mut rest) = batch::split(batch::seeds());
    let mut failed = Vec::new();
    while !rest.is_empty() {
        let seeds;
        (seeds, rest) = batch::split(rest);
        let status = Command::new(env!("CARGO"))
            .args([
                "test",
                "--quiet",
                "--no-fail-fast",
                "--package",
                env!("CARGO_PKG_NAME"),
            ])
            .env(batch::SEED, seeds.start.to_string())
            .env(batch::MACHINES, (seeds.end - seeds.start).to_string())
            .status()
            .expect("cargo starts");
        println!("seeds {seeds:?}: {status}");
        if !status.success() {
            failed.push(seeds);
        }
    }
    assert!(failed.is_empty(), "these batches failed: {failed:?}");
}

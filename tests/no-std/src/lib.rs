//! Generated code needs neither `std` nor an allocator, and passes strict lints in a user's crate.
//!
//! `.ci/no-std` builds this as a whole static library with `--cfg firmware`. That fails if anything
//! brings in `std`, whose panic handler would clash with the one here, or `alloc`, which would have
//! no allocator.

#![no_std]
#![forbid(unsafe_code)]
#![deny(
    warnings,
    missing_docs,
    missing_debug_implementations,
    rust_2018_idioms
)]
#![deny(unreachable_pub, unused_qualifications, clippy::all, clippy::pedantic)]

pub mod arm;
pub mod clocks;
pub mod driver;
pub mod game;
pub mod modem;
pub mod saved;

/// Keeps the machines' code in the library.
#[cfg(firmware)]
#[used]
static ENTRY: fn() -> bool =
    || arm::run() && clocks::run() && driver::run() && game::run() && modem::run() && saved::run();

#[cfg(firmware)]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

#[test]
fn every_machine_runs() {
    assert!(arm::run());
    assert!(clocks::run());
    assert!(driver::run());
    assert!(game::run());
    assert!(modem::run());
    assert!(saved::run());
}

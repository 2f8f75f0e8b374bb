//! Tests the example in the manual. The program is in `main.rs`.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
mod manual {}

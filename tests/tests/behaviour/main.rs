//! What the block language promises, tested as a user would write it.

// Whatever the macro emits for a clean machine must pass these too.
#![deny(warnings, missing_docs)]

mod allocation;
mod arbiter;
mod attributes;
mod calls;
mod clocks;
mod combined;
mod crowd;
mod cut_short;
mod headers;
mod hygiene;
pub mod lints;
mod macros;
mod meaning;
mod ownership;
mod panics;
mod passes;
mod pitfalls;
mod rust_code;
mod sizes;
mod transitions;
mod valid_rust;

/// What hooks have done, in order.
#[derive(Default)]
struct Log(Vec<String>);

impl Log {
    fn push(&mut self, entry: impl ToString) {
        self.0.push(entry.to_string());
    }

    /// The entries since the last call.
    fn take(&mut self) -> String {
        std::mem::take(&mut self.0).join(", ")
    }
}

//! What a whole game needs: used machines, stacks, cooldowns, signals that last and choices.

#![deny(warnings, missing_docs)]

mod choices;
mod feel;
mod files;
mod saving;
mod stacks;
mod uses;

/// What the code of a machine has done, in order.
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

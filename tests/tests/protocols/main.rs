//! What drivers and protocols need: errors, `async`, deferred events, exact time and `#[cfg]`.

#![deny(warnings, missing_docs)]

mod builds;
mod deferring;
mod errors;
mod files;
mod samek;
mod saving;
mod targets;
mod time;
mod waiting;

/// The error of most machines here, with the entry that failed.
#[derive(Clone, Debug, PartialEq)]
struct Fault(String);

/// What the code of a machine has done, in order.
#[derive(Default)]
struct Log {
    entries: Vec<String>,
    /// The entries that fail.
    failing: Vec<&'static str>,
}

impl Log {
    fn push(&mut self, entry: impl ToString) {
        self.entries.push(entry.to_string());
    }

    /// Adds an entry, and fails if it is one of those that do.
    fn run(&mut self, entry: impl ToString) -> Result<bool, Fault> {
        let entry = entry.to_string();
        self.push(&entry);
        match self.failing.contains(&entry.as_str()) {
            true => Err(Fault(entry)),
            false => Ok(true),
        }
    }

    /// The entries since the last call.
    fn take(&mut self) -> String {
        std::mem::take(&mut self.entries).join(", ")
    }
}

fn failing(failing: &[&'static str]) -> Log {
    Log {
        entries: Vec::new(),
        failing: failing.to_vec(),
    }
}

fn fault<T>(entry: &str) -> Result<T, Fault> {
    Err(Fault(entry.to_owned()))
}

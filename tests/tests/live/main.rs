//! Live machines, and what a file can say. The random machines cover their traces in bulk.

mod edits;
mod files;
mod guard;
mod pump;
mod refusals;
mod scripts;

/// `text` with its first `old` replaced.
fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "`{old}` is not in the file");
    text.replacen(old, new, 1)
}

//! Rules read at run time. The random machines of the reference test cover their traces in bulk.

mod depot;
mod robot;

/// `text` with its first `old` replaced.
fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "`{old}` is not in the file");
    text.replacen(old, new, 1)
}

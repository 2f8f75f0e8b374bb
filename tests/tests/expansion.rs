//! One machine's expansion, kept so that it can be read. `TRYBUILD=overwrite` writes it again, as
//! it does the expected errors.

use tickstate_compiler::{Host, expand};

#[test]
fn the_kept_expansion_is_current() {
    let input = format!("tickstate {}", include_str!("../expansion/door.block"));
    let output = expand(input.parse().unwrap(), Host::default());
    let text = prettyplease::unparse(&syn::parse2(output).unwrap());
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/expansion/door.expanded.rs");
    if std::env::var_os("TRYBUILD").is_some_and(|mode| mode == "overwrite") {
        std::fs::write(path, &text).unwrap();
    }
    let kept = std::fs::read_to_string(path).unwrap();
    assert!(
        kept.lines().eq(text.lines()),
        "the expansion has changed: run this test with TRYBUILD=overwrite, and read the difference"
    );
}

//! Rules read at run time. The random machines of the reference test cover their traces in bulk.

mod depot;
mod gate;
mod lints;
mod regions;
mod robot;
mod scores;
mod shared;

/// `text` with its first `old` replaced.
fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "`{old}` is not in the file");
    text.replacen(old, new, 1)
}

#[test]
fn without_the_feature_reloadable_changes_nothing() {
    let expand = |keyword: &str, reload: bool| {
        let block = format!(
            r#"tickstate machine Door(house: &House) {{ include "../docs/machines/door.json" {keyword}; clock dt: f32; signals {{ Knocked {{ name: String }} }} state Open {{ guest: String; }} }}"#
        );
        let features = tickstate_compiler::Features {
            reload,
            ..Default::default()
        };
        tickstate_compiler::expand(
            block.parse().unwrap(),
            tickstate_compiler::Host {
                features,
                ..Default::default()
            },
        )
        .to_string()
    };
    let plain = expand("", false);
    assert!(!plain.contains("compile_error") && !plain.contains("DoorRules"));
    assert!(expand("reloadable", false) == plain && expand("", true) == plain);
    assert!(expand("reloadable", true).contains("DoorRules"));
}

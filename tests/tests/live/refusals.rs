//! Edits that are refused, each with its place.

use crate::edited;
use crate::guard::{FILE, GuardChart};

/// The edit is refused with an error that has `words`, and that points at the last `culprit`.
#[track_caller]
fn refused(old: &str, new: &str, words: &str, culprit: &str) {
    let text = edited(FILE, old, new);
    let error = GuardChart::parse(&text).unwrap_err();
    assert!(error.to_string().contains(words), "{error}");
    let (line, column) = error.position().unwrap();
    let rest: String = text
        .lines()
        .nth(line - 1)
        .unwrap()
        .chars()
        .skip(column - 1)
        .collect();
    assert!(rest.starts_with(culprit), "it points at `{rest}`: {error}");
}

#[test]
fn unknown_names() {
    refused("hp() <", "hps() <", "hp", "hps");
    refused("alerts >= 3", "alert >= 3", "alerts", "alert >=");
    refused(
        r#""set": "alerts""#,
        r#""set": "alarms""#,
        "alarms",
        r#""alarms""#,
    );
    refused(
        r#""target": "flee""#,
        r#""target": "flea""#,
        "did you mean `flee`",
        r#""flea""#,
    );
    refused(
        r#""event": "noise""#,
        r#""signal": "wistle""#,
        "unknown signal",
        r#""wistle""#,
    );
    refused(
        r#""enter": ["#,
        r#""enter": ["dance", "#,
        "unknown action",
        r#""dance""#,
    );
}

#[test]
fn what_the_block_does_not_expose() {
    refused("hp() <", "npc.hp <", "needs a rebuild", "npc.hp");
    refused("hp() <", "npc.said.len() <", "needs a rebuild", "npc.said");
}

#[test]
fn wrong_types() {
    refused("alerts + 1", "alerts / 2", "int", r#""alerts / 2"#);
    refused("near(2.5)", "near(true)", "bool", "true");
    refused("near(2.5)", "near()", "argument", "near");
    refused(
        r#""value": "Who goes there?""#,
        r#""value": 3"#,
        "string",
        r#"{ "value": 3"#,
    );
    refused(r#""value": 0"#, r#""value": 0.5"#, "int", "0.5");
}

#[test]
fn a_script_that_is_half_written() {
    refused("alerts + 1", "alerts + * 1", "expected", "* 1");
}

#[test]
fn a_call_that_needs_more_room_than_the_program_has() {
    let waves = format!(r#""enter": [{}"#, r#""wave", "#.repeat(40));
    refused(
        r#""enter": ["#,
        &waves,
        "write `limits { actions: 80 }`",
        "{",
    );
}

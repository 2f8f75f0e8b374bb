use proc_macro2::Span;

use super::*;

fn read(text: &str) -> (Option<Node>, String) {
    let file = SourceFile::new("a.json".into(), text.into(), Span::call_site());
    let mut diags = Diagnostics::default();
    let node = parse(&file, &mut diags);
    (node, diags.iter().map(|found| found.render()).collect())
}

fn written(loc: &Loc) -> &str {
    match loc {
        Loc::File(file, range) => &file.text[range.clone()],
        Loc::Span(_) => unreachable!(),
    }
}

#[test]
fn keeps_order_and_places_through_comments_and_trailing_commas() {
    let text = "// é \"\r{\u{A0}\"z\": [1, -2.5e1, /* ] */ ],\r\n\t\"a//\\\"\": null, // x\n}";
    let (node, errors) = read(text);
    assert_eq!(errors, "");
    let Json::Object(members) = node.unwrap().value else {
        panic!("not an object");
    };
    let keys: Vec<_> = members.iter().map(|one| written(&one.loc)).collect();
    assert_eq!(keys, ["\"z\"", "\"a//\\\"\""]);
    assert_eq!(members[1].key, "a//\"");
    assert_eq!(written(&members[0].value.loc), "[1, -2.5e1, /* ] */ ]");
    let Json::Array(items) = &members[0].value.value else {
        panic!("not a list");
    };
    assert!(matches!(items[0].value, Json::Integer(1)));
    assert!(matches!(items[1].value, Json::Float(-25.0)));
    assert_eq!(items.len(), 2);
}

#[test]
fn a_repeated_key_shows_both_places_and_the_first_stays() {
    let (node, errors) = read("{\"a\": 1,\n \"\\u0061\": 2}");
    assert!(errors.contains("a.json:2:2") && errors.contains("a.json:1:2"));
    let node = node.unwrap();
    assert_eq!(written(&node.member("a").unwrap().value.loc), "1");
}

#[test]
fn malformed_text_is_reported_at_its_place() {
    for (text, place, words) in [
        ("{\r\n\"é\": 1\r\n\"b\": 2}", "3:1", "add a comma"),
        ("{'a': 1}", "1:2", "double quotes"),
        ("{“a”: 1}", "1:2", "double quotes"),
        ("{\"a\": Idle}", "1:7", "double quotes"),
        ("{\"a\": north}", "1:7", "double quotes"),
        ("[nullable]", "1:2", "double quotes"),
        ("[01]", "1:3", "like `0.5`"),
        ("[,]", "1:2", "remove this comma"),
        ("[1,,]", "1:4", "remove this comma"),
        ("[1}", "1:3", "does not match"),
        ("{\"a\": [1]\n", "1:10", "ends before"),
        ("{}}", "1:3", "more text"),
        ("[\"a\n]", "1:3", "not closed"),
        ("[1] /* é", "1:5", "never closed"),
        ("[-Infinity]", "1:3", "no such number"),
        ("```json\n{}\n```", "1:1", "Markdown fence"),
        ("[1e999]", "1:2", "too large"),
        ("[\"\\ud800\"]", "1:2", "half of a character"),
        ("[\"\\é\"]", "1:4", "backslash"),
    ] {
        let (node, errors) = read(text);
        assert!(node.is_none(), "{text}");
        assert!(errors.contains(&format!("a.json:{place}\n")), "{errors}");
        assert!(errors.contains(words), "{errors}");
    }
}

#[test]
fn numbers_keep_every_digit() {
    let text = "[-170141183460469231731687303715884105728,0.21291890726713458]";
    assert_eq!(read(text).0.unwrap().to_string(), text);
}

#[test]
fn nesting_stops_at_the_limit() {
    let nested = |levels| read(&("[".repeat(levels) + &"]".repeat(levels)));
    assert!(nested(128).0.is_some());
    assert!(nested(129).1.contains("limit of 128 levels"));
}

#[test]
fn an_unknown_key_suggests_the_near_miss_and_is_one_error() {
    let node = read("{\"traget\": 1, \"$comment\": 2}").0.unwrap();
    let mut diags = Diagnostics::default();
    let object = node.object("a link", &["target"], &mut diags).unwrap();
    assert!(object.require("a link", "target", &mut diags).is_none());
    let helps: Vec<_> = diags.iter().map(|found| found.help.as_deref()).collect();
    assert_eq!(helps, [Some("did you mean `target`?")]);
}

/// The same value as serde_json holds it, with every number a float.
fn value_of(node: &Node) -> serde_json::Value {
    match &node.value {
        Json::Null => serde_json::Value::Null,
        Json::Bool(value) => (*value).into(),
        Json::Integer(value) => (*value as f64).into(),
        Json::Float(value) => (*value).into(),
        Json::Text(text) => text.as_str().into(),
        Json::Array(items) => items.iter().map(value_of).collect(),
        Json::Object(members) => (members.iter())
            .map(|member| (member.key.clone(), value_of(&member.value)))
            .collect(),
    }
}

fn with_floats(value: serde_json::Value) -> serde_json::Value {
    use serde_json::Value::{Array, Number, Object};
    match value {
        Number(number) => number.as_f64().into(),
        Array(items) => items.into_iter().map(with_floats).collect(),
        Object(members) => (members.into_iter())
            .map(|(key, value)| (key, with_floats(value)))
            .collect(),
        other => other,
    }
}

#[test]
fn every_small_edit_is_read_or_refused_as_serde_json_does() {
    let sample = r#"{"a": [0, -1.5e+2, 10E1, true, null], "é\"\\\b\f\n\r\t\u00e9\ud83e\udd16": {"bcd": false}, "xyz": []}"#;
    let sample: Vec<char> = sample.chars().collect();
    let mut accepted = 0;
    let mut refused = 0;
    for at in 0..sample.len() {
        let before = String::from_iter(&sample[..at]);
        let after = String::from_iter(&sample[at + 1..]);
        let mut edits = vec![before.clone(), format!("{before}{after}")];
        for new in "{}[]:,\"\\ \t0-+.eud8é\u{1}".chars() {
            edits.push(format!("{before}{new}{after}"));
            edits.push(format!("{before}{new}{}{after}", sample[at]));
        }
        for text in edits {
            let (ours, errors) = read(&text);
            // A trailing comma is ours alone.
            let strict = text
                .replace("null,]", "null]")
                .replace("false,}", "false}")
                .replace("],}", "]}");
            match serde_json::from_str(&strict) {
                Ok(theirs) => {
                    assert_eq!(
                        ours.as_ref().map(value_of),
                        Some(with_floats(theirs)),
                        "{text}"
                    );
                    accepted += 1;
                }
                Err(_) => {
                    assert!(ours.is_none() && !errors.is_empty(), "{text}");
                    refused += 1;
                }
            }
        }
    }
    assert!(accepted > 500 && refused > 500, "{accepted} and {refused}");
}

#[test]
fn quoted_text_reads_back() {
    let text: String = ('\0'..='\u{7F}').chain(['é', '🤖']).collect();
    let quoted = serde_json::Value::from(text).to_string();
    assert_eq!(read(&quoted).0.unwrap().to_string(), quoted);
}

#[test]
fn a_value_that_cannot_be_held_is_underlined_whole() {
    for value in ["-1e999", "\"a\\ud800é\""] {
        let errors = read(&format!("[{value}, 1]")).1;
        let marks = errors.chars().filter(|&c| c == '^').count();
        assert_eq!(marks, value.chars().count(), "{errors}");
    }
}

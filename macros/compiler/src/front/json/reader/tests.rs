use proc_macro2::Span;

use super::*;
use crate::syntax::{Cond, Item};

fn body(text: &str) -> (Body, Vec<String>) {
    let file = SourceFile::new("a.json".into(), text.into(), Span::call_site());
    let mut diags = Diagnostics::default();
    let body = read(&file, &mut diags);
    (body, diags.iter().map(|found| found.render()).collect())
}

/// A machine whose root has the one transition with these keys.
fn transition(keys: &str) -> (Body, Vec<String>) {
    body(&format!(
        "{{\"transitions\": [{{\n{keys}\n}}], \"states\": {{\"A\": {{}}}}}}"
    ))
}

/// Asserts that there is one error, which holds `words` and marks `marked` on the second line.
#[track_caller]
fn assert_error(errors: &[String], line: &str, marked: &str, words: &str) {
    let column = line.find(marked).unwrap() + 1;
    assert_eq!(errors.len(), 1, "{line}: {errors:#?}");
    assert!(
        errors[0].contains(&format!("a.json:2:{column}\n")),
        "{}",
        errors[0]
    );
    assert!(errors[0].contains(words), "{}", errors[0]);
}

fn shape(cond: &Cond) -> String {
    let list = |parts: &[Cond]| parts.iter().map(shape).collect::<Vec<_>>().join(" ");
    match cond {
        Cond::Named(name) => name.rust.clone(),
        Cond::Not(inner) => format!("!{}", shape(inner)),
        Cond::All(parts) => format!("all({})", list(parts)),
        Cond::Any(parts) => format!("any({})", list(parts)),
        other => panic!("a script cannot write {other:?}"),
    }
}

#[test]
fn not_binds_tighter_than_and_and_and_than_or() {
    for (line, expected) in [
        ("[a] or NOT [b] And [c] OR [d]", "any(a all(!b c) d)"),
        ("not([Low HP]or[ AND ])and[c]", "all(!any(low_hp and) c)"),
        ("NOT NOT (([a]))", "!!a"),
    ] {
        let (body, errors) = transition(&format!(r#""target": "A", "conditions": ["{line}"]"#));
        assert!(errors.is_empty(), "{errors:?}");
        let Item::Transition(transition) = &body.root.transitions[0] else {
            panic!("not a plain transition");
        };
        assert_eq!(shape(transition.guard.as_ref().unwrap()), expected);
    }
}

#[test]
fn a_mistake_in_a_script_is_marked_inside_its_string() {
    let deep = format!("{}[z]", "(".repeat(129));
    for (script, marked, words) in [
        ("[a] ADN [b]", "ADN", "did you mean `AND`?"),
        ("[a] && [b]", "&&", "did you mean `AND`?"),
        ("[a] [b]", "[b]", "expected `AND` or `OR`"),
        ("[a] OR * 2", "*", "square brackets"),
        ("[a] OR ([b]", "(", "never closed"),
        ("[a])", ")", "closes nothing"),
        ("[a OR [b]", "[a", "never closed"),
        ("[ ]", "[ ]", "empty"),
        ("1 < hp <= 3", "<=", "cannot be chained"),
        ("hp > 5s", "5s", "not a number"),
        ("name = 'Ada", "'Ada", "never closed"),
        ("npc.at(3) > 1", "3", "takes no arguments"),
        ("npc.items[i] > 1", "[i]", "must be a whole number"),
        ("near(2", "(", "never closed"),
        ("hp < null", "null", "neither less nor greater"),
        (r#"name = \"\u00e9\" AND ?"#, "?", "expected a condition"),
        (&deep, "[z]", "limit of 128 levels"),
    ] {
        let line = format!(r#""target": "A", "conditions": "{script}""#);
        assert_error(&transition(&line).1, &line, marked, words);
    }
}

#[test]
fn each_mistake_in_a_transition_is_one_error_at_its_place() {
    for (line, marked, words) in [
        (r#""traget": "A""#, "\"traget", "did you mean `target`?"),
        (r#""target": 3"#, "3", "but this is a number"),
        (r#""target": "A..B""#, "\"A", "cannot be empty"),
        (r#""target": []"#, "[", "empty"),
        (r#""target": ["A", {"type": "stay"}]"#, "{", "only states"),
        (
            r#""target": {"type": "histroy"}"#,
            "\"his",
            "did you mean `history`?",
        ),
        (r#""target": {"ignore": []}"#, "{", "needs the key `type`"),
        (
            r#""target": {"type": "decision", "branches": []}"#,
            "[",
            "at least one",
        ),
        (
            r#""target": "A", "signal": "a", "event": "b""#,
            "\"event",
            "one trigger",
        ),
        (r#""target": "A", "after": -1"#, "-1", "not negative"),
        (r#""target": "A", "after": "2 parsecs""#, "\"2", "500ms"),
        (
            r#""target": "A", "event": ["go home", "go_home"]"#,
            "\"go_",
            "collide",
        ),
        (
            r#""target": "A", "transfer": {"x": 1}"#,
            "1",
            "{ \"value\": .. }",
        ),
        (
            r#""target": {"type": "stay"}, "transfer": {"x": {"value": 1}}"#,
            "\"x",
            "`transfer` needs",
        ),
        (
            r#""actions": [{"action": "a", "raise": "b"}]"#,
            "\"raise",
            "two items",
        ),
    ] {
        assert_error(&transition(line).1, line, marked, words);
    }
}

#[test]
fn each_mistake_in_a_condition_is_one_error_and_keeps_the_transition() {
    for (condition, marked, words) in [
        (
            r#"{"type": "==", "left": {"value": 1}, "right": {"value": 1}}"#,
            "\"==",
            "mean `=`?",
        ),
        (
            r#"{"left": {"value": 1}, "right": {"value": 1}}"#,
            "{",
            "needs the key `type`",
        ),
        (
            r#"{"type": "<", "left": {"value": 1}, "right": {"value": null}}"#,
            "{\"value\": n",
            "`=` or `!=`",
        ),
        (r#"{"value": 1}"#, "{", "`true` or `false`"),
        (r#"{"value": [1]}"#, "[", "but this is a list"),
        (
            r#"{"acessor": ["a"]}"#,
            "\"acessor",
            "did you mean `accessor`?",
        ),
        (r#"{"accessor": []}"#, "[", "start with a name"),
        (r#"{"accessor": ["a.b"]}"#, "\"a.b", "each step by itself"),
        (r#"{"accessor": ["a", "f(1)"]}"#, "\"f(", "no arguments"),
        (
            r#"{"accessor": ["a", "b; panic!"]}"#,
            "\"b;",
            "cannot be the name",
        ),
        (r#"{"accessor": ["a", -1]}"#, "-1", "whole number"),
        (
            r#"{"function": "std::process::abort"}"#,
            "\"std",
            "one plain name",
        ),
        (
            r#"{"value": true, "args": []}"#,
            "\"args",
            "both `value` and `args`",
        ),
    ] {
        let line = format!(r#""target": "A", "conditions": {condition}"#);
        let (body, errors) = transition(&line);
        assert_error(&errors, &line, marked, words);
        assert_eq!(body.root.transitions.len(), 1);
    }
}

#[test]
fn each_mistake_in_a_machine_is_one_error_at_its_place() {
    for (line, marked, words) in [
        (r#""version": 2, "novelty": 1"#, "2", "version 1"),
        (
            r#""states": {"A": {}, "B": {}}"#,
            "\"states",
            "\"start\": { \"state\": \"A\" }",
        ),
        (
            r#""start": {"state": "Idel"}, "states": {"Idle": {}}"#,
            "\"Idel",
            "mean `Idle`?",
        ),
        (
            r#""start": {"state": "A"}, "initial": "A""#,
            "\"initial",
            "remove one",
        ),
        (
            r#""parallel": true, "initial": "A", "states": {"A": {}}"#,
            "\"A",
            "no initial child",
        ),
        (
            r#""states": {"A": {"final": true, "parallel": true}}"#,
            "\"final",
            "both",
        ),
        (r#""states": [{}]"#, "{", "needs the key `name`"),
        (
            r#""id": "m", "states": {"A": {"on": {}}}"#,
            "\"on",
            "include xstate",
        ),
        (
            r#""allow": ["dead_ends"]"#,
            "\"dead",
            "did you mean `dead_end`?",
        ),
        (
            r#""links": [{"target": "A", "cost": 0}]"#,
            "0",
            "above zero",
        ),
        (
            r#""requests": {"A": {"type": "jbo", "duration": 1}}"#,
            "\"jbo",
            "mean `job`?",
        ),
        (r#""limits": {"queue": 70000}"#, "7", "to 65535"),
        (r#""transitions": [{"signal": "a"}]"#, "{", "no `target`"),
        (
            r#""transitions": [{"template": "t"}], "template_transitions": {"t": {}}"#,
            "{",
            "no `target`",
        ),
    ] {
        assert_error(&body(&format!("{{\n{line}\n}}")).1, line, marked, words);
    }
}

#[test]
fn a_lost_state_or_transition_makes_the_body_partial() {
    assert!(!transition(r#""target": "A", "conditions": [7]"#).0.partial);
    assert!(transition(r#""target": 7"#).0.partial);
    assert!(body(r#"{"states": {"A": {}, "A": {}}}"#).0.partial);
    assert!(body("{").0.partial);
}

#[test]
fn states_stop_at_the_limit() {
    let errors = |count: usize| {
        let states: String = (0..count).map(|at| format!("\"S{at}\": {{}},\n")).collect();
        body(&format!(
            "{{\"initial\": \"S0\", \"states\": {{{states}}}}}"
        ))
        .1
    };
    assert!(errors(4096).is_empty());
    assert!(
        errors(4097)[0].starts_with("a machine has at most 4096 states\n    --> a.json:4097:1")
    );
}

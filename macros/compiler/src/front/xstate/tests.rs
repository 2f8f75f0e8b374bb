use proc_macro2::Span;

use super::*;
use crate::diagnostic::Level;

fn file(text: &str) -> Rc<SourceFile> {
    SourceFile::new("m.json".into(), text.into(), Span::call_site())
}

fn reports(text: &str) -> Vec<(Level, String)> {
    let file = file(text);
    let mut diags = Diagnostics::default();
    read(&file, &Body::new(file.loc(0..0)), &mut diags);
    diags.iter().map(|one| (one.level, one.render())).collect()
}

/// Checks that a chart whose state `a` has these members gets one report, with these parts.
fn check(level: Level, members: &str, parts: &[&str]) {
    let found = reports(&format!(
        r#"{{ "id": "m", "initial": "a", "states": {{ "a": {{ {members} }},
            "busy": {{ "initial": "deep", "states": {{ "deep": {{}} }} }} }} }}"#
    ));
    let [(found_level, text)] = &found[..] else {
        panic!("{members}: {found:#?}");
    };
    assert_eq!(*found_level, level, "{text}");
    for part in parts.iter().chain(&["m.json:1:"]) {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
}

#[test]
fn what_has_no_static_meaning_is_refused_with_its_replacement() {
    for (members, parts) in [
        (
            r#""entry": {"type": "xstate.spawnChild"}"#,
            ["`xstate.spawnChild`", "use an `invoke`"],
        ),
        (
            r#""entry": "inline:m.a#entry[0]""#,
            ["inline code", "actions { InlineMAEntry0 }"],
        ),
        (
            r#""always": {"guard": "{{ n > 1 }}"}"#,
            ["inline code", "condition n_1 = ..;"],
        ),
        (
            r#""invoke": {"src": {"states": {}}}"#,
            ["inline `src`", "write a name"],
        ),
        (r#""route": {}"#, ["`route`", "own `on`"]),
        (
            r#""entry": {"type": "xstate.raise", "params": {"event": "e", "delay": 5}}"#,
            ["`delay`", "`after`"],
        ),
    ] {
        check(Level::Error, members, &parts);
    }
}

#[test]
fn what_is_not_carried_over_is_a_warning() {
    for (members, part) in [
        (
            r#""exit": [{"type": "xstate.assign"}]"#,
            "what it assigns is not carried over",
        ),
        (r#""entry": ["ring", null]"#, "`null`"),
        (
            r#""invoke": [{"id": "x", "src": "a"}, {"id": "x", "src": "b"}]"#,
            "the id `x`",
        ),
        (
            r#""type": "parallel", "on": {"go": ".q.k"}, "states": {"q": {"initial": "k", "states": {"k": {}}},
                "p": {"initial": {"target": "i", "actions": "ring"}, "states": {"i": {}}}}"#,
            "XState leaves them out",
        ),
    ] {
        let found = reports(&format!(
            r#"{{ "initial": "a", "states": {{ "a": {{ {members} }} }} }}"#
        ));
        assert!(
            matches!(&found[..], [(Level::Warning, text)] if text.contains(part)),
            "{found:#?}"
        );
    }
}

#[test]
fn mistakes_are_errors_with_their_fix() {
    for (members, parts) in [
        (
            r#""on": {"e": "bsuy"}"#,
            ["unknown state `bsuy`", "mean `busy`"],
        ),
        (
            r#""on": {"e": "deep"}"#,
            ["unknown state `deep`", "mean `#m.busy.deep`"],
        ),
        (
            r#""on": {"e": {"gaurd": "g"}}"#,
            ["unknown key `gaurd`", "mean `guard`"],
        ),
        (r#""on": {"e": 3}"#, ["a transition must be", "a number"]),
        (r#""type": "paralel""#, ["`paralel`", "mean `parallel`"]),
        (
            r#""states": {"x": {}}"#,
            ["no `initial`", r#""initial": "x""#],
        ),
        (
            r#""initial": "h", "states": {"h": {"type": "history"}, "x": {}}"#,
            ["own default", "`target`"],
        ),
        (
            r#""initial": {"target": "x", "actions": "hi"}, "states": {"x": {}},
               "on": {"e": {"target": ".x", "reenter": true}}"#,
            ["`initial` has actions", "`always`"],
        ),
    ] {
        check(Level::Error, members, &parts);
    }
}

#[test]
fn what_is_left_out_is_a_warning() {
    for (members, part) in [
        (r#""colour": "red""#, "unknown key `colour`"),
        (
            r#""type": "final", "output": {"n": 1}"#,
            "`output` is not computed",
        ),
        (r#""onDone": "busy""#, "never taken"),
        (
            r#""on": {"e": {"context": {"n": 1}}}"#,
            "unknown key `context`",
        ),
        (
            r#""entry": {"type": "say", "params": {"userName": "x"}}"#,
            "actions { Say { user_name: &'static str } }",
        ),
    ] {
        check(Level::Warning, members, &[part]);
    }
}

#[test]
fn a_state_that_is_always_entered_at_a_child_needs_no_initial() {
    let text = r#"{ "initial": "a", "states": {
        "a": { "on": { "e": "b.x" } }, "b": { "states": { "x": {} } } } }"#;
    assert_eq!(reports(text), []);
}

#[test]
fn any_value_in_any_place_is_read_or_reported() {
    let values = [
        "null",
        "true",
        "1.5",
        r#""""#,
        r##""#""##,
        "[]",
        "[[null]]",
        "{}",
        r#"{"type": {}}"#,
    ];
    let keys = [
        "id",
        "type",
        "history",
        "target",
        "initial",
        "states",
        "on",
        "always",
        "after",
        "onDone",
        "entry",
        "invoke",
        "activities",
        "tags",
        "guard",
        "in",
        "actions",
        "src",
        "",
    ];
    for (outer, inner) in keys
        .iter()
        .flat_map(|outer| keys.map(|inner| (outer, inner)))
    {
        for value in values {
            let members = format!(r#""{outer}": {{ "{inner}": {value} }}"#);
            let nested = format!(r#"{{ "initial": "a", "states": {{ "a": {{ {members} }} }} }}"#);
            for text in [
                format!("{{ {members} }}"),
                format!(r#"{{ "{inner}": {value} }}"#),
                nested,
            ] {
                let found = reports(&text);
                assert!(
                    found.iter().all(|(_, text)| text.contains("m.json:1:")),
                    "{found:?}"
                );
            }
        }
    }
}

#[test]
fn the_two_notations_are_told_apart() {
    for (text, expected) in [
        (
            r#"{ "initial": "a", "states": { "a": { "on": {} } } }"#,
            true,
        ),
        (r#"{ "id": "m", "states": {} }"#, true),
        (
            r#"{ "initial": "a", "states": { "a": { "transitions": [] } } }"#,
            false,
        ),
        (
            r#"{ "start": {}, "states": { "a": { "transitions": [], "on": {} } } }"#,
            false,
        ),
        ("[]", false),
    ] {
        let document = document::parse(&file(text), &mut Diagnostics::default()).unwrap();
        assert_eq!(recognises(&document), expected, "{text}");
    }
}

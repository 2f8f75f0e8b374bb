//! Steps as text, for tests and for people.

use super::{Step, Subject};
use crate::model::Model;

/// `steps`, one to a line, with states by name.
pub fn text(model: &Model, steps: &[Step]) -> String {
    let mut lines = Vec::new();
    write(steps, "", &mut lines);
    let text = lines.join("\n");
    let mut parts = text.split("StateId(");
    let mut named = parts.next().unwrap_or_default().to_owned();
    for (id, rest) in parts.filter_map(|part| part.split_once(')')) {
        let state = id.parse().ok().and_then(|id: usize| model.states.get(id));
        named += state.map_or(id, |state| &state.label);
        named += rest;
    }
    named
}

fn write(steps: &[Step], indent: &str, lines: &mut Vec<String>) {
    let inner = format!("{indent}  ");
    let mut section = |heading: String, steps: &[Step]| {
        lines.push(format!("{indent}{heading}"));
        write(steps, &inner, lines);
    };
    for step in steps {
        match step {
            Step::Do(op) => section(format!("{op:?}"), &[]),
            Step::If(test, then, _) => section(format!("if {test:?}"), then),
            Step::Switch(subject, arms, _) => {
                section(format!("switch {subject:?}"), &[]);
                let key = |key: &usize| match subject {
                    Subject::State(_) => format!("StateId({key})"),
                    _ => key.to_string(),
                };
                for arm in arms {
                    let keys: Vec<String> = arm.keys.iter().map(key).collect();
                    section(format!("case {}", keys.join(", ")), &arm.steps);
                }
            }
            Step::Rows(leaves, shared) => {
                for (leaf, rows) in leaves {
                    for row in rows {
                        let heading = format!("row {leaf:?} {:?} if {:?}", row.outcome, row.test);
                        section(heading, &row.steps);
                    }
                }
                section("each row".to_owned(), shared);
            }
            Step::Block(label, steps) => section(format!("block {label:?}"), steps),
            Step::Loop(steps) => section("loop".to_owned(), steps),
            jump => section(format!("{jump:?}"), &[]),
        }
        if let Step::If(_, _, otherwise) | Step::Switch(_, _, otherwise) = step
            && !otherwise.is_empty()
        {
            section("else".to_owned(), otherwise);
        }
    }
}

/// Compares the text of some steps with `expected`, which starts on a new line and is indented.
#[cfg(test)]
#[track_caller]
pub fn assert_steps(found: &str, expected: &str) {
    let lines = expected.lines().skip(1);
    let expected: Vec<&str> = lines.map(|line| &line[8..]).collect();
    assert_eq!(found, expected.join("\n"), "found:\n{found}");
}

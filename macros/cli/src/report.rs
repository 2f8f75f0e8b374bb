//! What `check` says, to people and to programs.

use std::fmt::Write;

use serde_json::{Value, json};
use tickstate_compiler::diagnostic::{Diagnostic, Level};
use tickstate_compiler::source::Loc;

use crate::input::{Input, Kind};

/// Every error and warning, each with its source line.
pub fn problems(input: &Input) -> String {
    let mut text = String::new();
    for problem in &input.problems {
        let _ = writeln!(text, "{}: {}\n", level(problem), problem.render());
    }
    printable(&text)
}

/// A file's own text is quoted in messages, and must not reach a terminal as commands.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}")
}

/// One line on how the file fared.
pub fn summary(input: &Input) -> String {
    let mut parts = Vec::new();
    if input.is_sound() {
        parts.push(match input.machines.len() {
            0 => "no machines".to_owned(),
            _ => format!("ok ({})", input.machine_names()),
        });
    }
    for (level, noun) in [(Level::Error, "error"), (Level::Warning, "warning")] {
        match input.count(level) {
            0 => {}
            1 => parts.push(format!("1 {noun}")),
            count => parts.push(format!("{count} {noun}s")),
        }
    }
    format!("{}: {}\n", input.path, parts.join(", "))
}

/// What only a build can tell about these files.
pub fn unchecked(inputs: &[Input]) -> String {
    let mut notes = Vec::new();
    for note in inputs.iter().filter_map(left_to_rustc) {
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
    notes.iter().map(|note| format!("note: {note}\n")).collect()
}

fn left_to_rustc(input: &Input) -> Option<&'static str> {
    (!input.machines.is_empty()).then_some(match input.kind {
        Kind::Json => {
            "not checked without the Rust side: that accessors, functions, fields, payloads and \
             the block's conditions exist and have the right types, nor any transition that the \
             block adds. Checking the Rust file that includes the machine covers more, and \
             `cargo check` all."
        }
        Kind::Rust => {
            "not checked without the Rust compiler: the names, types and borrows in hooks, guards, \
             fields and a file's accessors. `cargo check` covers those."
        }
    })
}

/// The whole report as one object.
pub fn json(inputs: &[Input]) -> Value {
    let total = |level| inputs.iter().map(|input| input.count(level)).sum::<usize>();
    let files = inputs.iter().map(|input| {
        json!({
            "file": input.path,
            "machines": Vec::from_iter(input.machines.iter().map(|machine| machine.graph().name())),
            "not_checked": left_to_rustc(input),
        })
    });
    let diagnostics = inputs.iter().flat_map(|input| {
        input.problems.iter().map(|problem| {
            let related = problem
                .related
                .iter()
                .map(|(loc, note)| placed(input, loc, note));
            let mut value = placed(input, &problem.loc, &problem.message);
            value["level"] = level(problem).into();
            value["help"] = json!(problem.help);
            value["related"] = related.collect();
            value["rendered"] = format!("{}: {}", level(problem), problem.render()).into();
            value
        })
    });
    json!({
        "errors": total(Level::Error),
        "warnings": total(Level::Warning),
        "diagnostics": Value::from_iter(diagnostics),
        "files": Value::from_iter(files),
    })
}

/// A message with its place. One about a whole file has no line.
fn placed(input: &Input, loc: &Loc, message: &str) -> Value {
    let (path, start, end) = match loc {
        Loc::File(file, range) => (
            &file.path,
            Some(file.position(range.start)),
            Some(file.position(range.end)),
        ),
        Loc::Span(_) => (&input.path, None, None),
    };
    json!({
        "message": message,
        "file": path,
        "line": start.map(|(line, _)| line),
        "column": start.map(|(_, column)| column),
        "end_line": end.map(|(line, _)| line),
        "end_column": end.map(|(_, column)| column),
    })
}

fn level(problem: &Diagnostic) -> &'static str {
    match problem.level {
        Level::Error => "error",
        Level::Warning => "warning",
    }
}

//! The JSON Schema, under a real validator.

use std::fs;
use std::path::{Path, PathBuf};

use boon::{Compiler, Schemas};
use proc_macro2::Span;
use serde_json::{Value, json};
use tickstate_compiler::diagnostic::Diagnostics;
use tickstate_compiler::front::json::document::{self, Json, Node};
use tickstate_compiler::front::json::{self, SCHEMA};

/// The validator's complaint about a document, if any.
fn validator() -> impl Fn(&Value) -> Result<(), String> {
    let mut compiler = Compiler::new();
    let mut schemas = Schemas::new();
    let schema = serde_json::from_str(SCHEMA).unwrap();
    compiler.add_resource("urn:machine", schema).unwrap();
    let index = compiler.compile("urn:machine", &mut schemas).unwrap();
    move |value| {
        schemas
            .validate(value, index)
            .map_err(|error| format!("{error:#}"))
    }
}

/// A file's contents as plain JSON, if the compiler's reader finds nothing wrong with them.
fn accepted(bytes: &[u8]) -> Option<Value> {
    let mut diags = Diagnostics::default();
    let file = json::file::decode(bytes, "machine.json", Span::call_site(), &mut diags)?;
    let body = json::read(&file, &mut diags);
    let is_machine = diags.errors() == 0 && !body.root.children.is_empty();
    is_machine.then(|| plain(&document::parse(&file, &mut diags).unwrap()))
}

fn plain(node: &Node) -> Value {
    match &node.value {
        Json::Null => Value::Null,
        Json::Bool(value) => json!(value),
        Json::Integer(value) => json!(*value as f64),
        Json::Float(value) => json!(value),
        Json::Text(text) => json!(text),
        Json::Array(items) => items.iter().map(plain).collect(),
        Json::Object(members) => (members.iter())
            .map(|one| (one.key.clone(), plain(&one.value)))
            .collect(),
    }
}

fn json_files(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_string_lossy();
        if name.ends_with(".json") {
            found.push(path);
        } else if path.is_dir()
            && !name.starts_with('.')
            && name != "target"
            && name != "node_modules"
        {
            json_files(&path, found);
        }
    }
}

#[test]
fn accepts_every_machine_in_the_repository() {
    let validate = validator();
    let mut files = Vec::new();
    json_files(
        Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap(),
        &mut files,
    );
    let mut names = Vec::new();
    for path in &files {
        if let Some(machine) = accepted(&fs::read(path).unwrap()) {
            validate(&machine).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
            names.extend(path.file_stem());
        }
    }
    for name in ["robot", "door", "graph", "arbiter", "conditions"] {
        assert!(
            names.contains(&name.as_ref()),
            "{name}.json was not checked"
        );
    }
}

#[test]
fn rejects_what_is_structurally_wrong() {
    let validate = validator();
    let in_state = |state: Value| json!({ "states": { "A": state } });
    let in_transition = |transition: Value| in_state(json!({ "transitions": [transition] }));
    let in_condition =
        |condition: Value| in_transition(json!({ "target": "A", "conditions": [condition] }));
    assert_eq!(validate(&in_condition(json!({ "value": true }))), Ok(()));
    for wrong in [
        json!([]),
        json!({}),
        json!({ "version": 2, "states": { "A": {} } }),
        json!({ "start": "A", "states": { "A": {} } }),
        json!({ "states": [{}] }),
        json!({ "states": { "A": {} }, "requests": { "R": { "type": "wish" } } }),
        json!({ "states": { "A": {} }, "subsets": [{ "name": "S" }] }),
        json!({ "states": { "A": {} }, "limits": { "queue": 0 } }),
        in_state(json!({ "transitons": [] })),
        in_state(json!({ "transitions": {} })),
        in_state(json!({ "final": "yes" })),
        in_state(json!({ "allow": ["everything"] })),
        in_state(json!({ "links": [{ "target": "A", "cost": 0 }] })),
        in_state(json!({ "enter": [{ "action": "a", "raise": "b" }] })),
        in_transition(json!({ "target": 1 })),
        in_transition(json!({ "target": { "type": "history" } })),
        in_transition(json!({ "target": "A", "after": "soon" })),
        in_transition(json!({ "target": "A", "signal": "a", "event": "b" })),
        in_transition(json!({ "target": "A", "transfer": { "x": 1 } })),
        in_condition(json!("armed")),
        in_condition(json!({ "type": "==", "left": { "value": 1 }, "right": { "value": 1 } })),
        in_condition(json!({ "type": "=", "left": { "value": 1 } })),
        in_condition(json!({ "accessor": [] })),
        in_condition(json!({ "accessor": ["a"], "value": true })),
        in_condition(json!({ "function": "a::b" })),
    ] {
        assert!(validate(&wrong).is_err(), "the schema accepts {wrong}");
        assert!(
            accepted(wrong.to_string().as_bytes()).is_none(),
            "the reader accepts {wrong}"
        );
    }
}

/// The JSON pointer of every value in `value`.
fn pointers(value: &Value, at: &str, found: &mut Vec<String>) {
    found.push(at.to_owned());
    for (key, member) in value.as_object().into_iter().flatten() {
        pointers(member, &format!("{at}/{key}"), found);
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        pointers(item, &format!("{at}/{index}"), found);
    }
}

#[test]
fn never_rejects_what_the_reader_accepts() {
    let validate = validator();
    let mut dice = crate::Dice(4);
    let others = [
        json!(null),
        json!(true),
        json!(-1),
        json!("[x]"),
        json!([]),
        json!({}),
    ];
    let mut survivors = 0;
    for text in [
        include_str!("machines/graph.json"),
        include_str!("machines/arbiter.json"),
        include_str!("machines/values.json"),
        include_str!("machines/base.json"),
    ] {
        let machine = accepted(text.as_bytes()).unwrap();
        let mut places = Vec::new();
        pointers(&machine, "", &mut places);
        for place in places {
            let mut changed = machine.clone();
            *changed.pointer_mut(&place).unwrap() = dice.pick(&others);
            if accepted(changed.to_string().as_bytes()).is_some() {
                survivors += 1;
                assert_eq!(validate(&changed), Ok(()), "at {place}");
            }
        }
    }
    assert!(
        survivors > 50,
        "only {survivors} changes were still machines"
    );
}

//! The JSON Schema, under a real validator.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use boon::{Compiler, Schemas};
use proc_macro2::Span;
use serde_json::{Value, json};
use tickstate_compiler::diagnostic::{Diagnostics, Level};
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

/// The errors that the compiler's reader finds in a file.
fn errors(bytes: &[u8]) -> String {
    let mut diags = Diagnostics::default();
    let file = json::file::decode(bytes, "machine.json", Span::call_site(), &mut diags);
    let body = file.map(|file| json::read(&file, &mut diags));
    if diags.errors() == 0 && body.is_none_or(|body| body.root.children.is_empty()) {
        return "it has no states".into();
    }
    let errors = diags.iter().filter(|one| one.level == Level::Error);
    errors.map(|one| one.message.clone()).collect()
}

/// A file's contents as plain JSON, if it has no errors.
fn accepted(bytes: &[u8]) -> Option<Value> {
    let mut diags = Diagnostics::default();
    let file = json::file::decode(bytes, "machine.json", Span::call_site(), &mut diags)?;
    let document = document::parse(&file, &mut diags)?;
    errors(bytes).is_empty().then(|| plain(&document))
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
    for name in ["robot", "door", "graph", "arbiter", "conditions", "modem"] {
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
        in_condition(json!(" ")),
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

/// Each machine that differs from `machine` at `place` alone.
fn changes(machine: &Value, place: &str) -> Vec<Value> {
    let texts = [
        "", " ", "x", "[x]", "1x", "a.b", "a()", "self", ".5s", "+1 s", "1.s", "-1s", "1e3s",
    ];
    let others = json!([null, true, false, -1, 0, 1.5, 70000, [], {}, [[]], [["x"]], { "x": 1 }]);
    let others = others.as_array().unwrap().iter().cloned();
    let mut changed = Vec::new();
    let mut change = |edit: &dyn Fn(&mut Value)| {
        let mut copy = machine.clone();
        edit(copy.pointer_mut(place).unwrap());
        changed.push(copy);
    };
    for other in others.chain(texts.map(Value::from)) {
        change(&|value| *value = other.clone());
    }
    change(&|value| *value = json!([value]));
    if let Some(members) = machine.pointer(place).unwrap().as_object() {
        for key in members.keys() {
            change(&|value| drop(value.as_object_mut().unwrap().remove(key)));
        }
        for key in [
            "description",
            "$comment",
            "final",
            "parallel",
            "reenter",
            "args",
            "x",
        ] {
            change(&|value| value[key] = json!(true));
        }
    }
    changed
}

#[test]
fn agrees_with_the_reader_on_changed_files() {
    let validate = validator();
    let mut shapes = HashSet::new();
    let mut disagreements = Vec::new();
    let mut verdicts = [0, 0];
    for text in [
        include_str!("machines/graph.json"),
        include_str!("machines/arbiter.json"),
        include_str!("machines/values.json"),
        include_str!("../games/orc.json"),
        include_str!("../games/parts/combat.json"),
        include_str!("machines/base.json"),
        include_str!("machines/conditions.json"),
        include_str!("../protocols/modem.json"),
        include_str!("../protocols/gate.json"),
        include_str!("../live/guard.json"),
    ] {
        let machine = accepted(text.as_bytes()).unwrap();
        let mut places = Vec::new();
        pointers(&machine, "", &mut places);
        for place in places {
            // One place of each kind is enough: the same last key, and a value of the same shape.
            let old = machine.pointer(&place).unwrap();
            let key = place.rsplit('/').find(|key| key.parse::<u8>().is_err());
            let keys: Vec<_> = old
                .as_object()
                .into_iter()
                .flat_map(|it| it.keys())
                .collect();
            if !shapes.insert(format!(
                "{key:?} {:?} {keys:?}",
                std::mem::discriminant(old)
            )) {
                continue;
            }
            for changed in changes(&machine, &place) {
                let errors = errors(changed.to_string().as_bytes());
                // A schema cannot compare two places of a file. That is needed to find a state, since a
                // dot may be part of its name, and to judge a template by its uses.
                let new = changed.pointer(&place).unwrap().to_string();
                if errors.contains("unknown state")
                    || (errors.contains("a name cannot be empty") && new.contains('.'))
                    || (errors.contains("does nothing")
                        && (place.clone() + &new).contains("template"))
                {
                    continue;
                }
                // Nor can a pattern follow the grammar of a script, which nests.
                if [
                    "expected a condition or a value, but found",
                    "expected `AND`",
                    "` is not a number",
                ]
                .iter()
                .any(|it| errors.contains(it))
                {
                    continue;
                }
                verdicts[usize::from(errors.is_empty())] += 1;
                if validate(&changed).is_ok() != errors.is_empty() {
                    disagreements.push(format!("{errors:.90} | {place} = {new:.90}"));
                }
            }
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert!(verdicts.iter().all(|&count| count > 200), "{verdicts:?}");
}

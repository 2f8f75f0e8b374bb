//! The schema of a machine file, with the functions that some blocks expose.

use serde_json::{Value, json};
use tickstate_compiler::front::json::SCHEMA;
use tickstate_compiler::syntax::Exposed;

/// An editor completes each name where a function is wanted, and lists them all beside a script.
pub fn schema(exposed: &[&Exposed]) -> serde_json::Result<Value> {
    let mut schema: Value = serde_json::from_str(SCHEMA)?;
    let line = |it: &&Exposed| match it.doc().as_str() {
        "" => it.signature(),
        doc => format!("{}: {doc}", it.signature()),
    };
    let named = |it: &&Exposed| json!({ "const": it.name.text, "description": line(it) });
    let definitions: &mut Value = &mut schema["definitions"];
    let any_other: Value = definitions["function"].take();
    definitions["function"] =
        json!({ "anyOf": Vec::from_iter(exposed.iter().map(named).chain([any_other])) });

    let script: &mut Value = &mut definitions["script"];
    let general: Option<String> = script["description"].as_str().map(str::to_owned);
    let lines: Vec<String> = general
        .into_iter()
        .chain(exposed.iter().map(line))
        .collect();
    script["description"] = lines.join("\n").into();
    let calls = exposed.iter().filter(|it| it.result.is_some());
    script["examples"] = calls.map(|it| format!("{}()", it.name)).collect();
    Ok(schema)
}

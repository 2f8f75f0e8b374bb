//! A file gives the same machine however an editor or a tool saved it.

use proc_macro2::Span;
use tickstate_compiler::diagnostic::Diagnostics;
use tickstate_compiler::front::json;
use tickstate_compiler::front::json::document::{self, Json, Node};
use tickstate_compiler::plan::Plan;
use tickstate_compiler::syntax::{Header, Machine};
use tickstate_compiler::{check, describe, resolve};

const FILES: [&str; 4] = [
    include_str!("machines/base.json"),
    include_str!("machines/graph.json"),
    include_str!("machines/arbiter.json"),
    include_str!("machines/conditions.json"),
];

/// The description of the graph, which has every state, transition and guard.
#[track_caller]
fn machine(bytes: &[u8]) -> (Vec<u8>, String) {
    let mut diags = Diagnostics::default();
    let file = json::file::decode(bytes, "a.json", Span::call_site(), &mut diags).unwrap();
    let body = json::read(&file, &mut diags);
    let header = Header::standalone("A");
    assert_eq!(diags.iter().next().map(|found| found.render()), None);
    // What follows may miss the block, but does so alike for each way of saving.
    let model = resolve::resolve(Machine { header, body }, &mut diags);
    let plan = Plan::new(&model);
    check::run(&plan, &mut diags);
    describe::graph(&plan)
}

/// The file written out again, with `gap` wherever white space may stand and a comma after every item.
fn rewritten(clean: &str, gap: &str, reverse_keys: bool) -> String {
    fn write(node: &Node, gap: &str, reverse_keys: bool, keys_are_names: bool) -> String {
        let quoted = |text: &str| serde_json::to_string(text).unwrap();
        let joined = |items: Vec<String>| -> String {
            items
                .iter()
                .map(|item| format!("{item}{gap},{gap}"))
                .collect()
        };
        match &node.value {
            Json::Null => "null".to_owned(),
            Json::Bool(value) => value.to_string(),
            Json::Integer(value) => value.to_string(),
            Json::Float(value) => format!("{value:e}"),
            Json::Text(text) => quoted(text),
            Json::Array(items) => {
                let items = items
                    .iter()
                    .map(|item| write(item, gap, reverse_keys, false));
                format!("[{gap}{}]", joined(items.collect()))
            }
            Json::Object(members) => {
                let mut members: Vec<String> = (members.iter())
                    .map(|member| {
                        // These two set the order of an enum's variants.
                        let names = member.key == "states" || member.key == "requests";
                        let value = write(&member.value, gap, reverse_keys, names);
                        format!("{}{gap}:{gap}{value}", quoted(&member.key))
                    })
                    .collect();
                if reverse_keys && !keys_are_names {
                    members.reverse();
                }
                format!("{{{gap}{}}}", joined(members))
            }
        }
    }
    let mut diags = Diagnostics::default();
    let file = json::file::decode(clean.as_bytes(), "a.json", Span::call_site(), &mut diags);
    let root = document::parse(&file.unwrap(), &mut diags).unwrap();
    format!("{gap}{}{gap}", write(&root, gap, reverse_keys, false))
}

#[test]
fn any_encoding_and_line_ending() {
    for clean in FILES {
        let expected = machine(clean.as_bytes());
        for (mark, ending) in [("\u{FEFF}", "\r\n"), ("", "\r")] {
            let text = format!("{mark}// é\n{clean}").replace('\n', ending);
            let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [text.as_bytes(), &little, &big] {
                assert!(machine(bytes) == expected, "{mark:?} {ending:?}");
            }
        }
    }
}

#[test]
fn comments_and_trailing_commas_anywhere() {
    for clean in FILES {
        let expected = machine(clean.as_bytes());
        for gap in ["", "\t\u{A0}", "/* \"], // */", "// \"/* },\r\n"] {
            assert!(
                machine(rewritten(clean, gap, false).as_bytes()) == expected,
                "{gap:?}"
            );
        }
    }
}

#[test]
fn any_order_of_keys() {
    for clean in FILES {
        assert!(machine(rewritten(clean, " ", true).as_bytes()) == machine(clean.as_bytes()));
    }
}

#[test]
fn a_real_change_does_show() {
    let changed = FILES[0].replacen("\"value\": 2", "\"value\": 22", 1);
    assert!(machine(changed.as_bytes()) != machine(FILES[0].as_bytes()));
}

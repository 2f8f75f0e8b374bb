//! Runs the real binary on files that each test writes.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

const LAMP: &str = r#"{
  "start": { "state": "Off" },
  "states": {
    "Off": { "transitions": [{ "event": "flip", "target": "On" }] },
    "On": { "transitions": [{ "event": "flip", "target": "Off" }] }
  }
}"#;

const DOOR: &str =
    "machine Door() { state Shut { after 1 => Open; } state Open { after 1 => Shut; } }";

/// A folder of one test's own, in which the command runs.
struct Folder(PathBuf);

struct Outcome {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn with(test: &str, files: &[(&str, &str)]) -> Self {
        let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR"))
            .join("command")
            .join(test);
        let _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(&folder).unwrap();
        for (name, text) in files {
            let path = folder.join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    fn run(&self, args: &str) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tickstate"));
        let output = command
            .current_dir(&self.0)
            .args(args.split(' '))
            .output()
            .unwrap();
        Outcome {
            status: output.status.code().expect("the command was killed"),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[test]
fn a_sound_file_passes_and_the_command_says_what_it_could_not_check() {
    let done = Folder::with("sound", &[("lamp.json", LAMP)]).run("check lamp.json");
    assert_eq!((done.status, done.err.as_str()), (0, ""));
    assert_has(
        &done.out,
        &[
            "lamp.json: ok (Lamp)\n",
            "not checked without the Rust side",
        ],
    );
}

#[test]
fn a_mistake_is_shown_on_its_line_and_the_other_files_are_still_checked() {
    let bad = LAMP.replace(r#""target": "Off""#, r#""target": "Of""#);
    let done = Folder::with("mistake", &[("bad.json", &bad), ("lamp.json", LAMP)])
        .run("check bad.json gone.json lamp.json");
    assert_eq!(done.status, 1);
    assert_has(
        &done.err,
        &[
            "error: unknown state `Of`\n --> bad.json:5:58\n5 |     \"On\": { ",
            "help: did you mean `Off`?",
            "cannot read `gone.json`: there is no such file",
        ],
    );
    assert_has(
        &done.out,
        &[
            "bad.json: 1 error\n",
            "gone.json: 1 error\n",
            "lamp.json: ok",
        ],
    );
}

#[test]
fn a_warning_does_not_fail() {
    let source = "state_machine! { machine Trap() { state A { after 1 => B; } state B {} } }";
    let done = Folder::with("warning", &[("trap.rs", source)]).run("check trap.rs");
    assert_eq!(done.status, 0);
    assert_has(&done.err, &["warning: ", "--> trap.rs:1:67"]);
    assert_has(&done.out, &["trap.rs: ok (Trap), 1 warning\n"]);
}

#[test]
fn a_machine_is_checked_and_drawn_as_it_is_configured() {
    let source = r#"state_machine! { machine Board() {
        state Idle { after 1 => Idle; #[cfg(all(unix, not(feature = "quiet")))] when true => Radio; }
        #[cfg(feature = "radio")]
        state Radio { after 1 => Idle; }
    } }"#;
    let folder = Folder::with("cfg", &[("board.rs", source)]);
    for (flags, error) in [
        ("", None),
        (" --cfg unix", Some("unknown state `Radio`")),
        (" --cfg unix --cfg feature=quiet", None),
        (" --cfg feature=radio", Some("`Radio`")),
        (r#" --cfg unix --cfg feature="radio""#, None),
    ] {
        let done = folder.run(&format!("check board.rs{flags}"));
        assert_eq!(done.status, i32::from(error.is_some()), "{flags}");
        assert_has(&done.err, error.as_slice());
    }
    let draws_radio =
        |flags| (folder.run(&format!("diagram board.rs{flags}")).out).contains("Radio");
    assert!(!draws_radio("") && draws_radio(" --cfg unix --cfg feature=radio"));
    assert_has(
        &folder.run("check board.rs --cfg a::b").err,
        &["write a name, such as `unix`"],
    );
}

#[test]
fn the_json_report_places_both_ends_of_a_conflict() {
    let source = "\u{FEFF}// é\r\nstate_machine! { machine M() {\r\n /* 🤖 */ state A {}\r\n  state A {} } }";
    let done =
        Folder::with("report", &[("m.rs", source)]).run("check --format json m.rs gone.json");
    assert_eq!((done.status, done.err.as_str()), (1, ""));
    let report: Value = serde_json::from_str(&done.out).unwrap();
    let errors = Vec::from_iter(
        report["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|one| one["level"] == "error"),
    );
    let place = |one: &Value| json!([one["file"], one["line"], one["column"], one["end_column"]]);
    assert_eq!(report["errors"], 2);
    assert_eq!(place(errors[0]), json!(["m.rs", 4, 9, 10]));
    assert_eq!(place(&errors[0]["related"][0]), json!(["m.rs", 3, 16, 17]));
    assert_eq!(place(errors[1]), json!(["gone.json", null, null, null]));
    assert_eq!(report["files"][0]["machines"], json!(["M"]));
}

#[test]
fn blocks_are_found_wherever_they_stand() {
    let source = format!(
        r#"#!/usr/bin/env -S cargo 'script
        use tickstate::state_machine as sm;
        // state_machine! {{ machine Comment() {{}} }}
        const TEXT: &str = "state_machine! {{ machine Text() {{}} }}";
        mod inner {{ fn f() {{ tickstate::state_machine!({DOOR}); }} }}
        sm! {{ machine Beside() {{ include "beside.json"; }} machine FromRoot() {{ include "data/lamp.json"; }} }}
        macro_rules! make {{ ($name:ident) => {{ state_machine! {{ machine $name() {{ state A {{}} }} }} }} }}"#
    );
    let files = [
        ("game/Cargo.toml", ""),
        ("game/src/main.rs", &source),
        ("game/src/beside.json", LAMP),
        ("game/data/lamp.json", LAMP),
    ];
    let done = Folder::with("nested", &files).run("check game/src/main.rs");
    assert_has(
        &done.out,
        &[
            "ok (Door, Beside, FromRoot), 1 warning",
            "not checked without the Rust compiler",
        ],
    );
    assert_has(&done.err, &["this block is not checked", "main.rs:7:"]);
}

#[test]
fn a_mistake_in_an_included_file_is_shown_there() {
    let source = r#"state_machine! { machine Lamp() { include "lamp.json"; state Onn {} } }"#;
    let bad = LAMP.replace(r#""target": "Off""#, r#""target": "Of""#);
    let done =
        Folder::with("included", &[("lamp.rs", source), ("lamp.json", &bad)]).run("check lamp.rs");
    assert_eq!(done.status, 1);
    assert_has(
        &done.err,
        &[
            "--> lamp.json:5:58",
            "the file has no state `Onn`\n --> lamp.rs:1:62",
        ],
    );
}

#[test]
fn an_xstate_config_is_recognised() {
    let config = r#"{"id": "t", "initial": "a", "states": {"a": {"on": {"GO": "b"}}, "b": {"type": "final"}}}"#;
    let folder = Folder::with("xstate", &[("t.json", config)]);
    assert_eq!(folder.run("check t.json").status, 0);
    assert_has(
        &folder.run("diagram t.json").out,
        &["state_1 --> state_2 : on GO"],
    );
}

#[test]
fn checking_no_machine_at_all_fails() {
    let folder = Folder::with(
        "none",
        &[
            ("empty.rs", ""),
            ("plain.rs", "fn main() {}"),
            ("lamp.json", LAMP),
        ],
    );
    let done = folder.run("check empty.rs plain.rs");
    assert_eq!(done.status, 1);
    assert_has(
        &done.err,
        &[
            "found no machine in `empty.rs`",
            "found no machine in `plain.rs`",
        ],
    );
    assert_eq!(folder.run("check empty.rs plain.rs lamp.json").status, 0);
    assert_eq!(folder.run("check").status, 2);
}

#[test]
fn broken_and_very_deep_files_are_errors_and_not_crashes() {
    let nest = |open: &str, inner: &str, close: &str| {
        format!("{}{inner}{}", open.repeat(100_000), close.repeat(100_000))
    };
    let buried = nest("mod a {", &format!("state_machine! {{ {DOOR} }}"), "}");
    let deep = format!(
        "state_machine! {{ machine M() {{ {} }} }}",
        nest("state A {", "", "}")
    );
    let files = [
        ("buried.rs", buried.as_str()),
        ("deep.rs", &deep),
        ("deep.json", &nest("[", "", "]")),
        ("open.rs", "fn f() {\n  let s = \"never closed;\n}"),
        ("cut.json", &LAMP[..60]),
        ("escape.json", r#"{"states": {"A": {"\u001b[2J": 1}}}"#),
    ];
    let folder = Folder::with("broken", &files);
    assert_has(&folder.run("check buried.rs").out, &["ok (Door)"]);
    for (file, said) in [
        ("deep.rs", "128 levels"),
        ("deep.json", "128"),
        ("open.rs", "open.rs:2:11"),
        ("cut.json", "cut.json:"),
        ("escape.json", "unknown key"),
        (".", "folder"),
    ] {
        let done = folder.run(&format!("check {file}"));
        assert_eq!(done.status, 1, "{file}");
        assert_has(&done.err, &[said]);
        assert!(!done.err.contains('\u{1B}'), "{file}");
    }
}

#[test]
fn a_diagram_is_mermaid_unless_dot_is_asked_for() {
    let folder = Folder::with("diagram", &[("lamp.json", LAMP)]);
    assert_has(
        &folder.run("diagram lamp.json").out,
        &["stateDiagram-v2\n", "Off --> On : on flip\n"],
    );
    assert_has(
        &folder.run("diagram lamp.json --format dot").out,
        &["digraph {\n", "Off -> On ["],
    );
}

#[test]
fn one_machine_of_several_can_be_drawn() {
    let folder = Folder::with("several", &[("shapes.rs", include_str!("files/shapes.rs"))]);
    let all = folder.run("diagram shapes.rs");
    assert_eq!(all.out.matches("stateDiagram-v2").count(), 3);
    assert_has(&all.err, &["Vacuum, Trooper, Keyboard", "--machine"]);
    let one = folder.run("diagram shapes.rs --machine Trooper");
    assert!(one.out.contains("Kneeling") && !one.out.contains("Docked") && one.err.is_empty());
    let none = folder.run("diagram shapes.rs --machine Tank");
    assert_eq!((none.status, none.out.as_str()), (1, ""));
    assert_has(
        &none.err,
        &["no machine `Tank`", "it has Vacuum, Trooper, Keyboard"],
    );
}

#[test]
fn a_machine_with_errors_is_not_drawn() {
    let done = Folder::with(
        "undrawn",
        &[("bad.json", &LAMP.replace(r#""On" }"#, r#""Onn" }"#))],
    )
    .run("diagram bad.json");
    assert_eq!((done.status, done.out.as_str()), (1, ""));
    assert_has(&done.err, &["unknown state `Onn`"]);
}

#[test]
fn the_schema_is_a_json_schema() {
    let schema: Value =
        serde_json::from_str(&Folder::with("schema", &[]).run("schema").out).unwrap();
    assert!(
        schema["$schema"]
            .as_str()
            .unwrap()
            .contains("json-schema.org")
    );
}

#[test]
fn a_file_alone_may_use_any_unit_of_time() {
    let folder = Folder::with(
        "units",
        &[(
            "door.json",
            include_str!("../../../docs/machines/door.json"),
        )],
    );
    for command in ["check door.json", "diagram door.json"] {
        let outcome = folder.run(command);
        assert_eq!(outcome.status, 0, "{}", outcome.err);
    }
}

#[test]
fn a_name_that_is_a_slip_from_another_is_a_warning() {
    let slip = LAMP.replacen("flip", "toggle", 1).replace("flip", "togle");
    let outcome = Folder::with("slip", &[("lamp.json", &slip)]).run("check lamp.json");
    assert_has(
        &(outcome.out + &outcome.err),
        &["warning", "`togle`", "`toggle`"],
    );
}

#[test]
fn a_used_file_or_machine_is_drawn_as_a_frame_with_its_name() {
    let hall = r#"{ "states": { "Light": { "use": "parts/lamp.json" } } }"#;
    let house = format!("state_machine! {{ {DOOR} machine House() {{ state Front = Door(); }} }}");
    let folder = Folder::with(
        "uses",
        &[
            ("hall.json", hall),
            ("parts/lamp.json", LAMP),
            ("house.rs", &house),
        ],
    );
    assert_has(
        &folder.run("diagram hall.json --format dot").out,
        &["Light = lamp.json", "Off"],
    );
    assert_has(
        &folder
            .run("diagram house.rs --machine House --format dot")
            .out,
        &["Front = Door", "Shut"],
    );
}

#[test]
fn an_event_may_come_from_a_machine_that_is_declared_elsewhere() {
    let orc =
        "state_machine! { machine Orc() { on Stun => Dazed; state Dazed = parts::Stunned(); } }";
    let done = Folder::with("elsewhere", &[("orc.rs", orc)]).run("check orc.rs");
    assert_eq!(done.status, 0, "{}", done.err);
    assert_has(&done.err, &["declared elsewhere"]);
}

#[test]
fn the_schema_of_a_rust_file_has_its_exposed_functions() {
    let source = r#"state_machine! { machine Lamp(bulb: &Bulb) {
        include "lamp.json";
        expose { /** In watts. */ fn power(share: f32) -> f32 { bulb.watts * share } }
    } }"#;
    let folder = Folder::with("vocabulary", &[("lamp.rs", source), ("lamp.json", LAMP)]);
    let schema: Value = serde_json::from_str(&folder.run("schema lamp.rs").out).unwrap();
    let expected =
        json!({ "const": "power", "description": "power(share: f32) -> f32: In watts." });
    assert_eq!(schema["definitions"]["function"]["anyOf"][0], expected);
}

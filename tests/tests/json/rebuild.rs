//! A crate of its own, as a user has it.

use std::fs;
use std::path::Path;
use std::process::Command;

const MAIN: &str = r#"
tickstate::state_machine! {
    machine Lamp(power: f32) { include "lamp.json"; }
}

fn main() {
    let mut lamp = Lamp::new();
    lamp.tick(5.0);
    print!("{}", lamp.state());
}
"#;

fn lamp(threshold: u8) -> String {
    format!(
        r#"{{ "start": {{ "state": "Off" }}, "states": {{ // Made by a test.
            "On": {{ "final": true }},
            "Off": {{ "transitions": [{{ "target": "On", "conditions": [
                {{ "type": ">", "left": {{ "accessor": ["power"] }}, "right": {{ "value": {threshold} }} }},
            ] }}] }}
        }} }}"#
    )
}

/// What the program prints, unless cargo has an error or a warning to show.
fn run(package: &Path) -> Result<String, String> {
    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--offline", "--target-dir", "target"])
        .current_dir(package)
        .output()
        .unwrap();
    match String::from_utf8(output.stderr).unwrap() {
        errors if errors.is_empty() => Ok(String::from_utf8(output.stdout).unwrap()),
        errors => Err(errors),
    }
}

#[test]
fn editing_the_file_rebuilds_the_crate() {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("lamp");
    let manifest = format!(
        "[package]\nname = 'lamp'\nedition = '2021'\n[workspace]\n[profile.dev]\ndebug = false\n\
         [dependencies]\ntickstate = {{ path = {:?} }}\n",
        workspace.join("runtime"),
    );
    fs::create_dir_all(package.join("src")).unwrap();
    fs::copy(workspace.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    fs::write(package.join("src/main.rs"), MAIN).unwrap();
    fs::write(package.join("lamp.json"), lamp(1)).unwrap();
    assert_eq!(run(&package).unwrap(), "On");

    // trybuild drops the line and column from a place in another file, so they are checked here.
    let misspelled = lamp(1).replace("target", "traget");
    fs::write(package.join("lamp.json"), misspelled).unwrap();
    let errors = run(&package).unwrap_err();
    assert!(errors.contains("--> lamp.json:3:40"), "{errors}");

    // rustc must follow a file that is not UTF-8 too.
    for (threshold, state) in [(9, "Off"), (2, "On")] {
        let saved = format!("\u{FEFF}{}", lamp(threshold));
        let bytes: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        fs::write(package.join("lamp.json"), bytes).unwrap();
        assert_eq!(run(&package).unwrap(), state);
    }
}

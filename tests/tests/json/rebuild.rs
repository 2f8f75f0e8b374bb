//! A crate of its own, as a user has it.

use std::fs;
use std::path::{Path, PathBuf};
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
        .args([
            "run",
            "--quiet",
            "--offline",
            "--target-dir",
            "../users-target",
        ])
        .current_dir(package)
        .output()
        .unwrap();
    match String::from_utf8(output.stderr).unwrap() {
        errors if errors.is_empty() => Ok(String::from_utf8(output.stdout).unwrap()),
        errors => Err(errors),
    }
}

/// A crate with `main`. Each of `tables` is a table of dependencies, and its features of tickstate.
fn package(name: &str, tables: &[(&str, &[&str])], main: &str) -> PathBuf {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut manifest = format!(
        "[package]\nname = '{name}'\nedition = '2021'\n[workspace]\n[profile.dev]\ndebug = false\n"
    );
    let path = workspace.join("runtime");
    for (table, features) in tables {
        manifest +=
            &format!("[{table}]\ntickstate = {{ path = {path:?}, features = {features:?} }}\n");
    }
    let _ = fs::remove_dir_all(&package);
    fs::create_dir_all(package.join("src")).unwrap();
    fs::copy(workspace.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    fs::write(package.join("src/main.rs"), main).unwrap();
    fs::write(package.join("lamp.json"), lamp(1)).unwrap();
    package
}

#[test]
fn a_file_that_hides_another_is_a_warning() {
    let package = package("hidden", &[("dependencies", &[])], MAIN);
    fs::write(package.join("src/lamp.json"), lamp(9)).unwrap();
    let warnings = run(&package).unwrap_err();
    assert!(warnings.contains("which hides `lamp.json`"), "{warnings}");
}

#[test]
fn the_features_of_a_build_script_do_not_count() {
    let tables: [(&str, &[&str]); 2] = [("dependencies", &[]), ("build-dependencies", &["reload"])];
    let package = package(
        "built",
        &tables,
        &MAIN.replace(r#"json";"#, r#"json" reloadable;"#),
    );
    fs::write(package.join("build.rs"), "fn main() {}").unwrap();
    assert_eq!(run(&package).unwrap(), "On");
}

#[test]
fn editing_the_file_rebuilds_the_crate() {
    let package = package("lamp", &[("dependencies", &[])], MAIN);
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

#[test]
fn editing_a_used_file_or_its_user_rebuilds_the_crate() {
    let package = package("used", &[("dependencies", &[])], MAIN);
    let user = |power: u8| {
        format!(
            r#"{{ "states": {{ "Bulb": {{ "use": "src/bulb.json", "args": {{ "power": {{ "value": {power} }} }} }} }} }}"#
        )
    };
    fs::write(package.join("src/bulb.json"), lamp(1)).unwrap();
    for (file, text, state) in [
        ("lamp.json", user(3), "Bulb.On"),
        ("src/bulb.json", lamp(4), "Bulb.Off"),
        ("lamp.json", user(5), "Bulb.On"),
    ] {
        fs::write(package.join(file), text).unwrap();
        assert_eq!(run(&package).unwrap(), state);
    }
}

#[test]
fn a_reusable_machine_works_from_another_crate() {
    let library = r#"
        pub fn double(power: f32) -> f32 { 2.0 * power }
        pub mod parts {
            tickstate::state_machine! {
                #[reusable]
                pub machine Lamp(power: f32) { include "lamp.json"; }
                #[reusable]
                pub machine Bright(power: f32) { state Bulb = Lamp(crate::double(power)); }
            }
        }"#;
    let other = package("lights", &[("dependencies", &[])], "");
    fs::rename(other.join("src/main.rs"), other.join("src/lib.rs")).unwrap();
    fs::write(other.join("src/lib.rs"), library).unwrap();
    let main = MAIN.replace(
        r#"include "lamp.json";"#,
        "state Hall = lights::parts::Bright(power);",
    );
    let package = package("house", &[("dependencies", &[])], &main);
    let manifest = fs::read_to_string(package.join("Cargo.toml")).unwrap();
    fs::write(
        package.join("Cargo.toml"),
        manifest + "lights = { path = '../lights' }\n",
    )
    .unwrap();
    for (threshold, state) in [(9, "Hall.Bulb.On"), (11, "Hall.Bulb.Off")] {
        fs::write(other.join("lamp.json"), lamp(threshold)).unwrap();
        assert_eq!(run(&package).unwrap(), state);
    }
}

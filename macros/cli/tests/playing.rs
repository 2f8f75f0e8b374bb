//! `tickstate run` and `tickstate paths`, and the compiled machines that they stand in for.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use tickstate::Graph;
use tickstate::verify::Coverage;
use tickstate_examples::Vec2;
use tickstate_examples::robot::{Character, Robot, RobotSignal, RobotState, Waste, World};

const ROBOT: &str = "../../examples/machines/robot.json";
const DOWNLOAD: &str = "../../examples/machines/download.json";
const MILL: &str = "tests/files/mill.json";

/// The exit status, the output and the complaints.
fn command(args: &[&str], input: impl AsRef<[u8]>) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickstate"));
    let mut child = command
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn file(name: &str, text: &str) -> String {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, text).unwrap();
    path.display().to_string()
}

#[track_caller]
fn plays(file: &str, script: &str) -> String {
    let (status, out, err) = command(&["run", file], script);
    assert_eq!((status, err.as_str()), (0, ""), "{out}");
    out
}

#[test]
fn the_robot_resumes_its_job_after_a_charge() {
    let script = "set character { \"battery_charge\": 80, \"position\": [0, 0] }
        set waste_detected.waste.position [3, 4]
        signal waste_detected
        tick 16ms
        tick 0.016
        expect PickupTrash
        set character.battery_charge 19.5
        tick
        set distance(character.position, world.battery) 0.5
        tick
        set character.battery_charge 100
        tick
        expect PickupTrash
        set character.position [3, 3.6]
        tick
        tick";
    let out = plays(ROBOT, script);
    assert!(
        out.contains("> tick\nGoToBattery\n")
            && out.ends_with("> tick\nThrowTrashAway\n  not set: world.trash_bin\n"),
        "{out}"
    );
}

#[test]
fn an_xstate_chart_prints_its_states_and_actions() {
    let out = plays(
        DOWNLOAD,
        "user.start\nset can_retry true\nset RETRY_DELAY 500\nFetchFileError\ntick 499\ntick 1ms\ntick 5s",
    );
    let expected = "idle
> user.start
active.fetching
  actions: showProgress, xstate.start.fetchFile
> set can_retry true
active.fetching
> set RETRY_DELAY 500
active.fetching
> FetchFileError
active.waiting
  actions: xstate.stop.fetchFile
> tick 499
active.waiting
> tick 1ms
active.fetching
  actions: xstate.start.fetchFile
> tick 5s
failed
  actions: hideProgress, reportTimeout, xstate.stop.fetchFile
";
    assert_eq!(out, expected);
}

#[test]
fn an_empty_line_is_help_with_the_machines_own_names() {
    let out = plays(ROBOT, "\n");
    for part in [
        "tick [TIME]",
        "Its signals: waste_detected",
        "character.battery_charge",
        "RechargeBattery",
    ] {
        assert!(out.contains(part), "{out}");
    }
}

#[test]
fn each_mistake_gets_its_fix_and_fails_the_script() {
    for (file, line, expected) in [
        (
            ROBOT,
            "signal waste_detcted",
            "did you mean `waste_detected`?",
        ),
        (ROBOT, "waste_detected", "write `signal waste_detected`"),
        (ROBOT, "tikc", "did you mean `tick`?"),
        (ROBOT, "tick soon", "`soon` is not a time"),
        (ROBOT, "tick -1", "`-1` is not a time"),
        (
            ROBOT,
            "set character.batery_charge 3",
            "did you mean `character.battery_charge`?",
        ),
        (ROBOT, "set character.position [1,", "is not JSON"),
        (ROBOT, "set", "`set` needs a name"),
        (ROBOT, "expect Idel", "did you mean `Idle`?"),
        (
            ROBOT,
            "expect GoToBattery",
            "expected `GoToBattery`, but the machine is in Idle",
        ),
        (DOWNLOAD, "usr.start", "did you mean `user.start`?"),
        (DOWNLOAD, "set canRetry yes", "takes `true` or `false`"),
        (MILL, "request grnd", "did you mean `grind`?"),
        (MILL, "set sacks 1.5", "takes a whole number"),
    ] {
        let (status, _, err) = command(&["run", file], format!("# first\n{line}\n"));
        assert!(
            status == 1 && err.starts_with("error: line 2: ") && err.contains(expected),
            "{line}: {err}"
        );
    }
    let (status, _, err) = command(&["run", DOWNLOAD], "user.strat");
    assert_eq!(
        (status, err.as_str()),
        (
            0,
            "note: `user.strat` is taken as `user.*`; did you mean `user.start`?\n"
        )
    );
}

#[test]
fn a_script_means_the_same_however_it_is_saved() {
    let script = "user.start\nexpect fetching\n";
    let utf16: Vec<u8> = format!("\u{feff}{script}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let others = [
        script.replace('\n', "\r\n"),
        script.replace('\n', "\r"),
        format!("\u{feff}{script}"),
    ];
    for saved in others.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(
            command(&["run", DOWNLOAD], saved),
            command(&["run", DOWNLOAD], script)
        );
    }
}

#[test]
fn a_block_plays_with_its_guards_set_by_name_or_by_text() {
    let path = file(
        "played.rs",
        "state_machine! {
            machine Other() { state A {} }
            machine Door(hour: u8, guest: Guest) {
                events { Knock, Cancel }
                condition is_day = hour < 22;
                state Shut { on Knock if is_day && !guest.is_banned() => Open do { raise!(Cancel); }; }
                state Open { after 3 => Shut; on Cancel => Ajar; }
                state Ajar { after 3 => Shut; }
            }
        }",
    );
    let script = "Knock\nexpect Shut\nset is_day true\nset !guest.is_banned() true\nKnock\ntick 2\nexpect Ajar\ntick\nset !guest.is_banned() false\nKnock\nexpect Shut";
    assert_eq!(command(&["run", &path, "--machine", "Door"], script).0, 0);
    let (status, _, err) = command(&["run", &path], "");
    assert!(
        status == 1 && err.contains("choose one of Other, Door"),
        "{err}"
    );
}

#[test]
fn paths_names_what_cannot_be_taken() {
    let text = r#"{ "start": { "state": "a" }, "allow": ["dead_end"], "states": {
        "a": { "transitions": [
            { "event": "go", "conditions": [{ "type": "in", "state": "b" }], "target": "c" },
            { "conditions": ["n > 5 AND n < 3"], "target": "b" },
            { "event": "go", "target": "b" } ] },
        "b": {}, "c": {} } }"#;
    let (status, out, _) = command(&["paths", &file("dead.json", text)], "");
    let lines: Vec<&str> = out
        .lines()
        .map(|it| it.rsplit("dead.json:").next().unwrap())
        .collect();
    let expected = [
        "# Script 1 of 1",
        "expect a",
        "go",
        "expect b",
        "# No calls can enter or take these:",
        "3: in a, on go if is_in!(b) => c",
        "6: the state c",
        "# No script was found for these:",
        "4: in a, when n > 5 && n < 3 => b",
    ];
    assert_eq!((status, lines), (0, expected.to_vec()));
}

#[test]
fn paths_spells_every_name_so_that_run_reads_it() {
    let text = r#"{ "start": { "state": "two\nlines" }, "states": {
        "two\nlines": { "states": { "a\ttab ": {} }, "transitions": [{ "event": "go\non", "target": " end" }] },
        " end": { "final": true } } }"#;
    let file = file("spelling.json", text);
    let (_, script, _) = command(&["paths", &file], "");
    assert_eq!(
        script,
        "# Script 1 of 1\nexpect TwoLines.ATab\nGoOn\nexpect End\n"
    );
    plays(&file, &script);
}

#[test]
fn check_runs_the_proofs_and_run_does_not() {
    let text = r#"{ "start": { "state": "a" }, "prove": [{ "reachable": "a" }, { "never": "[Late]" }], "allow": ["dead_end"],
        "states": { "a": { "transitions": [{ "conditions": ["[Late]"], "target": "b" }] }, "b": {} } }"#;
    let path = file("trap.json", text);
    let (status, _, err) = command(&["check", &path], "");
    assert!(
        status == 1
            && err.contains("nothing leads to `a`")
            && err.contains("assuming that `Late` is true"),
        "{err}"
    );
    assert!(
        err.contains(
            "warning: this is not proved, because the condition `Late` is not in the file"
        ),
        "{err}"
    );
    plays(&path, "set Late true\ntick\nexpect b");
}

/// Plays the scripts of `paths` through `run`, and then on a compiled machine. `line` is given each line that is
/// a call, and the values that are set; `is_in` tells whether a state is active.
fn cover<M>(
    file: &str,
    graph: Graph<'static>,
    new: fn() -> M,
    is_in: fn(&M, usize) -> bool,
    line: impl Fn(&mut M, &mut Coverage<'_>, &str, &str, &dyn Fn(&str) -> f32),
) {
    let (status, scripts, _) = command(&["paths", file], "");
    assert!(status == 0 && !scripts.contains("# No"), "{scripts}");
    assert!(!plays(file, &scripts).contains("not set"));
    let mut all = Coverage::new(graph);
    for script in scripts.split("---\n") {
        assert!(!all.is_complete(), "a script is not needed:\n{scripts}");
        let (mut machine, mut coverage, mut values) = (new(), Coverage::new(graph), HashMap::new());
        for text in script.lines().filter(|it| !it.starts_with('#')) {
            let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
            if let ("set", Some((name, value))) = (word, rest.split_once(' ')) {
                values.insert(name, value.parse().unwrap_or(f32::from(value == "true")));
                continue;
            }
            let value = |name: &str| values.get(name).copied().unwrap_or_default();
            if !is_in(&machine, 0) {
                line(&mut machine, &mut coverage, "start", "", &value);
            }
            if word != "expect" {
                line(&mut machine, &mut coverage, word, rest, &value);
            }
            let expected = graph
                .states()
                .find(|it| rest.rsplit('.').next() == Some(it.name()));
            assert!(
                word != "expect" || is_in(&machine, expected.unwrap().index()),
                "`{text}` fails in:\n{script}"
            );
        }
        all.merge(&coverage);
    }
    assert!(all.is_complete(), "{all}");
}

fn seconds(time: &str) -> f32 {
    match time.strip_suffix("ms") {
        Some(number) => number.parse::<f32>().unwrap() / 1000.0,
        None => time.trim_end_matches('s').parse().unwrap_or(0.0),
    }
}

#[test]
fn the_robots_scripts_cover_the_compiled_robot() {
    let is_in = |robot: &Robot, state: usize| robot.is_in(RobotState::ALL[state]);
    cover(
        ROBOT,
        Robot::GRAPH,
        Robot::new,
        is_in,
        |robot, coverage, word, _, value| {
            let point = |name: &str| Vec2::new(value(name), 0.0);
            let mut character = Character {
                position: point("character.position"),
                battery_charge: value("character.battery_charge"),
            };
            let world = World {
                trash_bin: point("world.trash_bin"),
                battery: point("world.battery"),
            };
            if let Some(view) = robot.as_pickup_trash_mut() {
                view.waste.position = point("waste.position");
            }
            match word {
                "start" => _ = robot.observed(coverage).start(&mut character, &world),
                "signal" => robot.signal(RobotSignal::WasteDetected {
                    waste: Waste {
                        position: Vec2::default(),
                    },
                }),
                _ => _ = robot.observed(coverage).tick(0.0, &mut character, &world),
            }
        },
    );
}

const RETRY_DELAY: u32 = 1000;

struct Weather {
    wind: f32,
    rain: bool,
    luck: f32,
}

tickstate::state_machine! {
    machine Download(may_retry: bool) {
        include xstate "../../examples/machines/download.json";
        clock dt: f32;
        condition can_retry = may_retry;
    }

    machine Mill(weather: &Weather) {
        include "files/mill.json";
        clock dt: f32;
    }
}

#[test]
fn the_scripts_of_an_xstate_chart_cover_the_compiled_chart() {
    let is_in = |download: &Download, state: usize| download.is_in(DownloadState::ALL[state]);
    cover(
        DOWNLOAD,
        Download::GRAPH,
        Download::new,
        is_in,
        |download, coverage, word, rest, value| {
            let (mut download, may_retry) = (download.observed(coverage), value("canRetry") > 0.0);
            _ = match word {
                "start" => download.start(may_retry),
                "tick" => download.tick(seconds(rest), may_retry),
                event => download.handle(event.parse().unwrap(), may_retry),
            };
        },
    );
}

#[test]
fn scripts_cover_variables_requests_stacks_and_the_leaves_of_trees() {
    let is_in = |mill: &Mill, state: usize| mill.is_in(MillState::ALL[state]);
    cover(
        MILL,
        Mill::GRAPH,
        Mill::new,
        is_in,
        |mill, coverage, word, rest, value| {
            let weather = Weather {
                wind: value("weather.wind"),
                rain: value("weather.rain") > 0.0,
                luck: value("weather.luck"),
            };
            let request = if rest == "rest" {
                MillRequest::Rest
            } else {
                MillRequest::Grind
            };
            match word {
                "start" => _ = mill.observed(coverage).start(&weather),
                "tick" => _ = mill.observed(coverage).tick(seconds(rest), &weather),
                "signal" => mill.signal(MillSignal::Bell),
                "request" => _ = mill.request(request),
                "cancel" => mill.cancel(request),
                "deliver" => _ = mill.observed(coverage).handle(MillEvent::Deliver, &weather),
                _ => _ = mill.observed(coverage).handle(MillEvent::Sell, &weather),
            }
        },
    );
}

//! Charts on disk.

use std::fs;
use std::path::{Path, PathBuf};

use crate::edited;
use crate::guard::{FILE, GuardChart, GuardEvent, GuardLive, npc};

fn folder(name: &str) -> PathBuf {
    let folder =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("live-{name}-{}", std::process::id()));
    fs::create_dir_all(folder.join("mod")).unwrap();
    folder
}

/// The guard, which flees into the file at `path`.
fn using(path: &str) -> String {
    let text = edited(FILE, r#""final": true"#, &format!(r#""use": {path:?}"#));
    edited(
        &text,
        r#""event": "noise""#,
        r#""event": "hit", "target": "flee" }, { "event": "noise""#,
    )
}

fn part(line: &str) -> String {
    format!(
        r#"{{ "states": [{{ "name": "run", "tick": [{{ "call": "say", "args": [{{ "value": "{line}" }}] }}] }}] }}"#
    )
}

#[test]
fn a_bad_save_leaves_the_last_good_chart() {
    let folder = folder("bad");
    let file = folder.join("guard.json");
    let good = FILE.replace("search", "hunt");
    fs::write(&file, &good).unwrap();
    let mut watcher = GuardChart::watch(&file);
    let huge = format!("{good}{}", " ".repeat(17 << 20));
    for (text, words) in [
        (&good[..200], "guard.json:"),
        (&good.replace("hp()", "hq()"), "guard.json:12:"),
        (&huge, "16 MiB"),
        ("", "guard.json"),
    ] {
        fs::write(&file, text).unwrap();
        assert!(watcher.poll());
        let error = watcher.error().unwrap().to_string();
        assert!(error.contains(words), "{error}");
        assert!(
            watcher
                .chart()
                .graph()
                .states()
                .any(|state| state.name() == "hunt")
        );
    }
    fs::write(&file, FILE).unwrap();
    assert!(watcher.poll() && watcher.error().is_none() && !watcher.poll());
    fs::remove_dir_all(folder).unwrap();
}

#[test]
fn a_used_file_is_followed_too() {
    let folder = folder("used");
    fs::write(folder.join("guard.json"), using("mod/run.json")).unwrap();
    let mut watcher = GuardChart::watch(folder.join("guard.json"));
    assert!(watcher.error().is_some());
    let (mut guard, mut npc) = (GuardLive::new(watcher.chart()), npc());
    for line in ["Help!", "Mercy!"] {
        fs::write(folder.join("mod/run.json"), part(line)).unwrap();
        assert!(watcher.poll());
        assert_eq!(watcher.error(), None);
        _ = guard.switch_to(watcher.chart(), &mut npc);
        _ = guard.handle(GuardEvent::Hit { damage: 1 }, &mut npc);
        _ = guard.tick(0.1, &mut npc);
    }
    assert_eq!(npc.said, ["Help!", "Mercy!"]);
    fs::remove_dir_all(folder).unwrap();
}

#[test]
fn used_files_stay_below_the_folder_of_the_first() {
    let folder = folder("confined");
    let outside = folder.join("outside.json");
    fs::write(&outside, part("Out")).unwrap();
    let mut paths = vec!["../outside.json", outside.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.join("mod/link.json")).unwrap();
        paths.push("link.json");
    }
    for path in paths {
        fs::write(folder.join("mod/guard.json"), using(path)).unwrap();
        let error = GuardChart::load(folder.join("mod/guard.json"))
            .unwrap_err()
            .to_string();
        assert!(error.contains("folder"), "{error}");
        assert!(GuardChart::parse(using(path)).is_err());
    }
    fs::remove_dir_all(folder).unwrap();
}

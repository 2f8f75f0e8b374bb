//! A small machine whose signal and event share a name.

const FILE: &str = include_str!("gate.json");

tickstate::state_machine! {
    machine Gate() {
        include "gate.json" reloadable;
        signals { Coin { cents: u8 } }
        events { Coin { cents: u8 } }
        state Open { paid: u8; }
    }
}

#[test]
fn an_event_and_a_signal_of_one_name_keep_their_own_payloads() {
    let (mut gate, rules) = (Gate::new(), GateRules::parse(FILE).unwrap());
    gate.signal(GateSignal::Coin { cents: 5 });
    gate.handle_with(&rules, GateEvent::Coin { cents: 20 });
    assert_eq!(*gate.as_open().unwrap().paid, 20);
}

/// A folder of the same size and age stands for a file that an editor has locked.
#[test]
#[cfg(unix)]
fn a_watcher_tries_an_old_file_again_after_a_read_has_failed() {
    use std::{fs, path::Path, time::SystemTime};

    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("gate-{}", std::process::id()));
    let make_old = || fs::File::open(&path)?.set_modified(SystemTime::UNIX_EPOCH);
    let size = || path.metadata().unwrap().len() as usize;
    fs::create_dir_all(&path).unwrap();
    for filler in (0..1000).take_while(|_| size() < FILE.len()) {
        fs::write(path.join(filler.to_string()), "").unwrap();
    }
    make_old().unwrap();
    let mut watcher = GateRules::watch(&path);
    assert!(watcher.error().is_some());

    let padded = format!("{FILE:0$}", size());
    fs::remove_dir_all(&path).unwrap();
    fs::write(&path, padded).unwrap();
    make_old().unwrap();
    assert!(watcher.poll() && watcher.error().is_none());
    fs::remove_file(&path).unwrap();
}

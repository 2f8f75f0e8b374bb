//! The base format: names, templates and `history_first`, and what the block adds to a file.

tickstate::state_machine! {
    machine Worker(input: u8) {
        include "machines/base.json";
        template from_block = when input == 5 => Work { load: 1 };

        state Work {
            load: u8;
            when input == 2 || input == 8 => GoHome;
        }
    }
}

/// The state's name and any load, after a tick with each input.
fn after(inputs: &[u8]) -> (&'static str, Option<u8>) {
    let mut worker = Worker::new();
    for &input in inputs {
        worker.tick(input);
    }
    (
        worker.state().name(),
        worker.as_work().map(|work| *work.load),
    )
}

#[test]
fn names_become_rust_names_and_keep_their_spelling() {
    use WorkerState::{GoHome, Root, V12Rest, Work};
    assert_eq!(WorkerState::ALL, [Root, Work, GoHome, V12Rest]);
    assert_eq!(after(&[0]), ("go home", None));
}

#[test]
fn keys_beside_a_template_replace_its_own() {
    assert_eq!(after(&[1]), ("work", Some(7)));
    assert_eq!(after(&[1, 1]), ("work", Some(9)));
    assert_eq!(after(&[5]), ("go home", None));
    assert_eq!(after(&[6]), ("work", Some(1)));
}

#[test]
fn a_signal_that_the_block_does_not_declare_is_made() {
    let mut worker = Worker::new();
    worker.signal(WorkerSignal::BellRung);
    worker.tick(0);
    assert_eq!(worker.state(), WorkerState::V12Rest);
}

#[test]
fn the_blocks_transitions_come_after_the_files() {
    assert_eq!(after(&[1, 2]), ("v1.2 rest", None));
    assert_eq!(after(&[1, 8]), ("go home", None));
}

#[test]
fn history_first_restores_fields_only_if_asked() {
    assert_eq!(after(&[1, 2, 3]), ("work", Some(7)));
    assert_eq!(after(&[1, 2, 4]), ("work", Some(0)));
}

//! The same in JSON, in rules read at run time, and in diagrams.

use tickstate::state_machine;

use crate::{Fault, Log, failing};

state_machine! {
    machine Modem(warm: bool, log: &mut Log) {
        error Fault;
        clock dt: u32 in ms;
        include "modem.json";
        state Late { tick { log.run("tick")?; } }
    }
}

#[test]
fn a_file_can_say_all_that_needs_no_rust() {
    use ModemAction::*;
    let mut log = failing(&["tick"]);
    let mut modem = Modem::new();
    let actions = |step: Result<ModemStep, _>| Vec::from_iter(step.ok().unwrap());
    assert_eq!(
        actions(modem.handle(ModemEvent::Send, false, &mut log)),
        [Cold]
    );
    assert!(
        modem
            .handle(ModemEvent::Send, false, &mut log)
            .unwrap()
            .overflowed()
    );
    assert_eq!(
        actions(modem.handle(ModemEvent::Connect, false, &mut log)),
        [Seen, Sent]
    );
    assert_eq!(
        (actions(modem.tick(25, false, &mut log)), modem.state()),
        (vec![Beat, Beat], ModemState::Late)
    );
    assert_eq!(actions(modem.tick(1, false, &mut log)), [Failed]);

    let mut modem = Modem::new();
    assert_eq!(
        actions(modem.handle(ModemEvent::Connect, true, &mut log)),
        [Warm]
    );
    assert_eq!(modem.state(), ModemState::Early);
}

#[test]
fn diagrams_keep_the_wording() {
    for drawing in [
        Modem::GRAPH.mermaid().to_string(),
        Modem::GRAPH.dot().to_string(),
    ] {
        for words in [
            "initial",
            "on error",
            "defer Send",
            "every 10ms",
            "pass",
            "within",
            "Warm",
            "elapsed",
        ] {
            assert!(drawing.contains(words), "{words}: {drawing}");
        }
    }
}

state_machine! {
    machine Gate(log: &mut Log) {
        include "gate.json" reloadable;
        #[cfg(not(test))]
        state Missing {}
        state Open { every 3 do { log.push("beat"); }; }
        state Early { enter(from) { log.push(from); } }
    }
}

#[test]
fn rules_have_within_elapsed_and_the_actions_of_a_leaf() {
    let file = include_str!("gate.json");
    let rules = GateRules::parse(file.replace(r#""value": 2"#, r#""value": 3"#)).unwrap();
    let mut log = Log::default();
    let mut gate = Gate::new();
    let actions = [(); 4].map(|()| gate.tick_with(&rules, &mut log).actions().len());
    assert_eq!(
        (actions, log.take().as_str()),
        ([0, 0, 0, 1], "Root, beat, Late")
    );

    let error = GateRules::parse(file.replace(
        r#"[{ "conditions": { "type""#,
        r#"[{ "every": 1, "conditions": { "type""#,
    ))
    .unwrap_err();
    assert!(
        error
            .to_string()
            .contains("cannot have `every` in its file"),
        "{error}"
    );
}

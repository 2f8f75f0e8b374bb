//! What a designer does to a running machine.

use tickstate::Observer;
use tickstate::graph::State;

use crate::guard::{
    FILE, GuardAction, GuardChart, GuardEvent, GuardLive, GuardSignal, Npc, chart, npc,
};

const TO_SEARCH: &str = r#"{ "event": "noise", "target": "search" }"#;
const FLEE: &str = r#""flee": { "final": true }"#;

/// A guard that has patrolled for one tick, and then follows the edited chart.
fn running(edits: &[(&str, &str)]) -> (GuardLive, Npc) {
    let (mut guard, mut npc) = (GuardLive::new(&GuardChart::default()), npc());
    _ = guard.tick(1.0, &mut npc);
    _ = guard.switch_to(&chart(edits), &mut npc);
    (guard, npc)
}

/// The same, with one more transition in `patrol`.
fn with_transition(transition: &str) -> (GuardLive, Npc) {
    running(&[(TO_SEARCH, &format!("{TO_SEARCH}, {transition}"))])
}

#[derive(Default)]
struct Moves(Vec<String>);

impl Observer for Moves {
    fn enter(&mut self, state: State<'_>) {
        self.0.push(format!("+{state}"));
    }

    fn exit(&mut self, state: State<'_>) {
        self.0.push(format!("-{state}"));
    }
}

#[test]
fn a_new_state_with_a_variable_and_a_line_to_say() {
    let nap = r#""nap": {
        "variables": { "snores": { "type": "int", "value": 0 } },
        "tick": [{ "set": "snores", "to": { "expr": "snores + 1" } }, { "call": "say", "args": [{ "value": "Zzz" }] }],
        "transitions": [{ "conditions": ["snores = 2"], "target": "patrol" }] }"#;
    let (mut guard, mut npc) = running(&[
        (FLEE, &format!("{FLEE}, {nap}")),
        (
            TO_SEARCH,
            &format!(r#"{TO_SEARCH}, {{ "event": "yawn", "target": "nap" }}"#),
        ),
    ]);
    assert!(guard.send("sneeze", &mut npc).is_none());
    assert!(guard.send("yawn", &mut npc).unwrap().changed());
    let states = [(); 3].map(|()| {
        _ = guard.tick(1.0, &mut npc);
        guard.state().to_owned()
    });
    assert_eq!(states, ["nap", "nap", "patrol"]);
    assert_eq!(npc.said, ["Zzz", "Zzz"]);
}

#[test]
fn another_start_state_and_another_value_in_an_enter_list() {
    let edits = [
        (r#""state": "patrol""#, r#""state": "search""#),
        ("Who goes there?", "Halt!"),
        ("alerts + 1", "alerts + 2"),
    ];
    let (mut guard, mut npc) = running(&edits);
    assert_eq!(guard.state(), "patrol");
    _ = guard.stop(&mut npc);
    _ = guard.start(&mut npc);
    assert_eq!(
        (guard.state(), *guard.data().alerts, &npc.said[..]),
        ("search", 2, &["Halt!".to_owned()][..])
    );
}

#[test]
fn another_argument_to_a_function() {
    for (range, state) in [("near(9.5)", "search"), ("near(alerts * 10)", "flee")] {
        let (mut guard, mut npc) = running(&[("near(2.5)", range), (">= 3", ">= 1")]);
        _ = guard.handle(GuardEvent::Noise, &mut npc);
        _ = guard.tick(0.1, &mut npc);
        assert_eq!(guard.state(), state);
    }
}

#[test]
fn what_the_block_declares_and_the_compiled_file_never_used() {
    let (mut guard, mut npc) = with_transition(
        r#"{ "signal": "whistle", "conditions": ["[hurt]"], "actions": ["wave", { "call": "heal", "args": [{ "value": 5 }] }] },
           { "event": "hit", "actions": [{ "action": "shout", "args": { "volume": { "expr": "events.hit.args.damage * 100" } } }] }"#,
    );
    for (hp, waves, after) in [(80, 0, 80), (40, 1, 45)] {
        npc.hp = hp;
        guard.signal(GuardSignal::Whistle);
        assert_eq!(
            (guard.tick(0.1, &mut npc).actions().count(), npc.hp),
            (waves, after)
        );
    }
    for (damage, loudness) in [(2, 200), (3, 255), (-1, 0)] {
        let actions: Vec<_> = guard
            .handle(GuardEvent::Hit { damage }, &mut npc)
            .into_iter()
            .collect();
        assert!(matches!(actions[..], [GuardAction::Shout { volume }] if volume == loudness));
    }
}

#[test]
fn a_state_that_keeps_its_path_keeps_its_fields_and_its_time_and_runs_no_hook() {
    let (mut guard, mut npc) = running(&[]);
    _ = guard.tick(1.0, &mut npc);
    assert_eq!(*guard.as_patrol().unwrap().steps, 2);

    _ = guard.handle(GuardEvent::Noise, &mut npc);
    _ = guard.tick(3.0, &mut npc);
    let mut moves = Moves::default();
    _ = guard
        .observed(&mut moves)
        .switch_to(&chart(&[("4s", "10s")]), &mut npc);
    assert_eq!(
        (
            moves.0.len(),
            npc.said.len(),
            *guard.data().alerts,
            guard.next_deadline()
        ),
        (0, 1, 1, Some(7.0))
    );
}

#[test]
fn a_state_that_is_gone_exits_under_the_old_chart() {
    let bye = r#""exit": [{ "call": "say", "args": [{ "value": "Bye" }] }], "enter":"#;
    let (mut guard, mut npc) = running(&[(r#""enter":"#, bye)]);
    _ = guard.handle(GuardEvent::Noise, &mut npc);
    let mut moves = Moves::default();
    let renamed = GuardChart::parse(FILE.replace("search", "hunt")).unwrap();
    assert!(
        guard
            .observed(&mut moves)
            .switch_to(&renamed, &mut npc)
            .changed()
    );
    assert_eq!(moves.0, ["-search", "+patrol"]);
    assert_eq!(npc.said, ["Who goes there?", "Bye"]);
}

#[test]
fn nesting_regions_and_history() {
    let text = r#"{ "start": { "state": "patrol" }, "states": {
        "patrol": { "parallel": true, "transitions": [{ "event": "noise", "target": "hide" }], "states": [
            { "name": "legs", "states": [{ "name": "left", "transitions": [{ "after": "1s", "target": "right" }] }, { "name": "right" }] },
            { "name": "eyes" } ] },
        "hide": { "transitions": [{ "event": "noise", "target": { "type": "history", "state": "legs" } }] } } }"#;
    let (mut guard, mut npc) = running(&[]);
    let mut moves = Moves::default();
    _ = guard
        .observed(&mut moves)
        .switch_to(&GuardChart::parse(text).unwrap(), &mut npc);
    assert_eq!(moves.0, ["+legs", "+left", "+eyes"]);
    _ = guard.tick(1.0, &mut npc);
    assert_eq!(*guard.as_patrol().unwrap().steps, 2);
    _ = guard.handle(GuardEvent::Noise, &mut npc);
    assert!(guard.is_in("hide") && guard.as_patrol().is_none());
    _ = guard.handle(GuardEvent::Noise, &mut npc);
    assert!(
        guard.active().eq(["patrol", "legs", "right", "eyes"]) && guard.is_in("patrol.legs.right")
    );
}

#[test]
fn a_chart_that_would_never_settle_is_cut_short() {
    let (mut guard, mut npc) =
        with_transition(r#"{ "event": "echo", "actions": [{ "raise": "echo" }] }"#);
    assert!(guard.send("echo", &mut npc).unwrap().overflowed());
    assert!(!guard.tick(1.0, &mut npc).overflowed());
}

#[test]
fn an_event_that_an_old_state_raises_reaches_a_chart_that_raises_none() {
    let nap = r#""nap": { "exit": [{ "raise": "noise" }], "transitions": [{ "event": "yawn", "target": "patrol" }] }"#;
    let (mut guard, mut npc) = running(&[
        (FLEE, &format!("{FLEE}, {nap}")),
        (
            TO_SEARCH,
            &format!(r#"{TO_SEARCH}, {{ "event": "yawn", "target": "nap" }}"#),
        ),
    ]);
    _ = guard.send("yawn", &mut npc);
    assert!(
        !guard
            .switch_to(&GuardChart::default(), &mut npc)
            .overflowed()
    );
    assert_eq!(guard.state(), "search");
}

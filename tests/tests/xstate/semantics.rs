//! Where XState's behaviour differs from a block's.

use std::time::Duration;

use tickstate::state_machine;

use crate::{actions, send};

const COOL_DOWN: u16 = 1500;

state_machine! {
    machine Targets() { include xstate "charts/targets.json"; }

    machine Timers(ready: bool, other: bool) {
        include xstate "charts/timers.json";
        clock dt: u32;
        condition isReady = ready;
        condition other_guard = other;
    }

    machine Settling(hurry: bool) {
        include xstate "charts/settling.json";
        condition hurried = hurry;
    }
}

fn started() -> Targets {
    let mut m = Targets::new();
    assert_eq!(actions!(m.start()), "+m, +p, +a, +a1, +b");
    m
}

#[test]
fn a_self_transition_keeps_its_state_active() {
    let mut m = started();
    let step = m.handle(TargetsEvent::Self_);
    assert!(step.handled() && !step.changed());
    assert_eq!(send!(m, "reset"), "-a1, +a1");
}

#[test]
fn leaving_a_region_restarts_them_all_but_not_the_parallel_state() {
    let mut m = started();
    assert_eq!(send!(m, "again"), "-b, -a1, -a, +a, +a1, +b");
    assert_eq!(send!(m, "cross"), "-b, -a1, -a, +a, +a1, +b, +b2");
}

#[test]
fn a_parallel_state_gets_only_what_no_region_takes() {
    let mut m = started();
    assert_eq!(send!(m, "shared"), "-a1, +a2");
    assert_eq!(send!(m, "shared"), "p took it");
}

#[test]
fn targets_can_be_history_several_states_or_the_machine() {
    let mut m = started();
    let _ = (send!(m, "shared"), send!(m, "leave"));
    assert_eq!(send!(m, "back"), "+p, +a, +a2, +b");
    let _ = send!(m, "leave");
    assert_eq!(send!(m, "both"), "+p, +a, +a2, +b, +b2");
    let _ = send!(m, "leave");
    assert_eq!(send!(m, "restart"), "+m, +p, +a, +a1, +b");
}

#[test]
fn a_delay_tries_its_candidates_once() {
    let mut m = Timers::new();
    assert_eq!(actions!(m.tick(99, true, true)), "");
    assert_eq!(actions!(m.tick(1, false, true)), "second");

    let mut m = Timers::new();
    assert!(!m.tick(100, false, false).handled());
    assert_eq!(actions!(m.tick(1, true, true)), "");
    assert_eq!(m.state(), TimersState::Waiting);
    assert_eq!(m.next_deadline(), Some(199));
}

#[test]
fn timers_that_are_due_together_go_earliest_first() {
    let mut m = Timers::new();
    assert_eq!(actions!(m.tick(5000, true, true)), "first, outer");
    assert_eq!(m.next_deadline(), Some(1500));
}

#[test]
fn a_restart_starts_the_timers_of_the_root_afresh() {
    state_machine! { machine M() { include xstate "charts/restart.json"; clock dt: u32; } }
    let mut m = M::new();
    assert_eq!(actions!(m.tick(70)), "");
    let _ = m.handle(MEvent::Reset);
    assert_eq!(m.next_deadline(), Some(100));
}

#[test]
fn any_region_passes_an_always_upwards_and_a_default_history_reenters() {
    state_machine! { machine M(on: bool) { include xstate "charts/upwards.json"; condition lit = on; } }
    let mut m = M::new();
    assert_eq!(actions!(m.start(true)), "+m, inner, outer");
    assert_eq!(send!(m, "recall", false), "+m");
    assert_eq!(m.state(), MState::First);
}

#[test]
fn an_always_at_rest_still_holds_back_the_one_that_it_conflicts_with() {
    state_machine! { machine M() { include xstate "charts/conflict.json"; } }
    let mut m = M::new();
    assert_eq!(actions!(m.start()), "won");
    assert!(!m.tick().handled());
}

#[test]
fn delays_are_milliseconds_on_every_clock() {
    macro_rules! check {
        ($cool_down:expr => $ty:ty, [$($clock:tt)*], [$($long:expr)?], $first:expr, $second:expr) => {{
            const COOL_DOWN: $ty = $cool_down;
            state_machine! {
                machine M() {
                    include xstate "charts/timers.json";
                    $($clock)*
                    condition is_ready = true;
                    condition other_guard = true;
                }
            }
            let mut m = M::new();
            let _ = m.start();
            assert_eq!(m.next_deadline(), Some($first));
            while m.state() != MState::Late {
                let _ = m.tick($($long)?);
            }
            assert_eq!(m.next_deadline(), Some($second));
        }};
    }
    let ms = Duration::from_millis;
    check!(1500 => i32, [], [], 100, 1500);
    check!(1500 => u64, [clock dt: f32;], [1.0], 0.1, 1.5);
    check!(1500 => usize, [clock dt: Duration;], [ms(300)], ms(100), ms(1500));
    check!(1500 => u16, [clock dt: u32 in us;], [300_000], 100_000, 1_500_000);
    check!(Duration::from_secs(2) => Duration, [clock dt: u16;], [300], 100, 2000);
}

#[test]
fn an_always_with_no_target_runs_once_for_each_event() {
    let mut m = Settling::new();
    assert_eq!(actions!(m.start(false)), "idling");
    assert_eq!(send!(m, "poke", false), "idling");
    assert_eq!(actions!(m.tick(false)), "");
    assert!(m.tick(true).changed());
    assert!(m.is_in(SettlingState::Work));
}

#[test]
fn completion_is_an_event_in_the_queue() {
    let mut m = Settling::new();
    let _ = m.start(true);
    let saw = "right saw something";
    assert_eq!(
        send!(m, "half", false),
        format!("{saw}, {saw}, left done, {saw}")
    );
    assert_eq!(send!(m, "undo", false), saw);
    assert!(m.is_in(SettlingState::WorkLeftBusy));
}

#[test]
fn finishing_runs_the_exit_actions_once() {
    state_machine! { machine M() { include xstate "charts/finish.json"; } }
    let mut m = M::new();
    assert_eq!(
        send!(m, "finish"),
        "left done, right done, all done, +end, -end, -m"
    );
    assert!(m.is_finished());
    assert_eq!(m.state(), MState::End);
    assert_eq!(actions!(m.stop()), "");
    let _ = m.start();
    assert_eq!(actions!(m.stop()), "-m");
}

#[test]
fn the_graph_shows_delays_and_completion_as_such() {
    let labels: Vec<String> = Timers::GRAPH
        .transitions()
        .map(|one| one.to_string())
        .collect();
    assert_eq!(labels.len(), 4, "{labels:?}");
    assert!(
        labels.iter().all(|label| label.starts_with("after ")),
        "{labels:?}"
    );
    let mut transitions = Settling::GRAPH.transitions();
    assert!(transitions.any(|one| one.to_string() == "on done do [all done]"));
}

//! Mistakes that state machine libraries are known to make. That a misspelt target makes no new
//! state is tested with the diagnostics.

use tickstate::{Status, state_machine};

use crate::Log;

state_machine! {
    machine Tree(alarm: bool, log: &mut Log) {
        events { Itself, Ancestor, Down, Reenter, Sibling, Out, Resume }
        on_enter(state) { log.push(format!("+{state}")); }
        on_exit(state) { log.push(format!("-{state}")); }
        when alarm => Safe do { log.push("alarm"); };
        state Outer {
            on Down => Second;
            on Reenter => reenter Second;
            on Out => Safe;
            state Inner { on Itself => Inner; state Leaf { on Ancestor => Outer; } }
            state Second { on Sibling => Inner; }
        }
        state Safe { on Resume => history(Unvisited); tick { log.push("safe"); } }
        state Unvisited { state Other { on Out => Safe; } initial state Default { on Sibling => Other; } }
    }
}

fn trace(events: &[TreeEvent]) -> String {
    let (mut tree, mut log) = (Tree::new(), Log::default());
    tree.start(false, &mut log);
    for &event in events {
        log.take();
        tree.handle(event, false, &mut log);
    }
    log.take()
}

#[test]
fn a_self_or_ancestor_transition_exits_and_enters() {
    assert_eq!(trace(&[TreeEvent::Itself]), "-Leaf, -Inner, +Inner, +Leaf");
    assert_eq!(
        trace(&[TreeEvent::Ancestor]),
        "-Leaf, -Inner, -Outer, +Outer, +Inner, +Leaf"
    );
}

#[test]
fn the_declaring_state_and_not_the_leaf_decides_what_exits() {
    assert_eq!(
        trace(&[TreeEvent::Down, TreeEvent::Down]),
        "-Second, +Second"
    );
    assert_eq!(
        trace(&[TreeEvent::Reenter]),
        "-Leaf, -Inner, -Outer, +Outer, +Second"
    );
}

#[test]
fn an_any_state_transition_does_not_reenter_its_target_each_tick() {
    let (mut tree, mut log) = (Tree::new(), Log::default());
    tree.tick(true, &mut log);
    assert!(log.take().ends_with("-Outer, alarm, +Safe"));
    assert!(!tree.tick(true, &mut log).changed());
    assert_eq!(log.take(), "safe");
}

#[test]
fn the_initial_state_is_entered_once_whichever_call_comes_first() {
    let calls: [fn(&mut Tree, &mut Log) -> TreeStep; 3] = [
        |tree, log| tree.start(false, log),
        |tree, log| tree.tick(false, log),
        |tree, log| tree.handle(TreeEvent::Resume, false, log),
    ];
    for first in calls {
        let (mut tree, mut log) = (Tree::new(), Log::default());
        assert!(first(&mut tree, &mut log).changed());
        assert!(
            calls
                .iter()
                .all(|call| !call(&mut tree, &mut log).changed())
        );
        assert_eq!(log.take(), "+Outer, +Inner, +Leaf");
    }
}

#[test]
fn history_that_was_never_visited_falls_back_to_the_default() {
    assert_eq!(
        trace(&[TreeEvent::Out, TreeEvent::Resume]),
        "-Safe, +Unvisited, +Default"
    );
}

#[test]
fn a_transition_in_one_region_leaves_its_sibling_alone() {
    state_machine! {
        parallel machine Body() {
            events { Step, Reset }
            state Legs { on Reset => Legs; state Left { on Step => Right; } state Right {} }
            state Arms { state Down { after 1 => Up; } state Up { held: u8 = 0; tick { *held += 1; } after 5 => Down; } }
        }
    }
    let mut body = Body::new();
    for event in [BodyEvent::Step, BodyEvent::Reset] {
        body.tick();
        assert!(body.handle(event).changed());
    }
    assert_eq!(
        (*body.as_up().unwrap().held, body.next_deadline()),
        (1, Some(4))
    );
}

#[test]
fn a_guard_runs_once_and_the_state_is_whole_when_it_fails() {
    state_machine! {
        machine Door(log: &mut Log) {
            events { Try(String) }
            state Locked {
                key: String = "key".into();
                on Try(text) if { log.push("first"); text == *key } => Open { key };
                on Try(text) if { log.push("second"); text.is_empty() } => Open { key: take!(key) + &text };
            }
            final state Open { key: String; }
        }
    }
    let (mut door, mut log) = (Door::new(), Log::default());
    door.handle(DoorEvent::Try("pin".into()), &mut log);
    assert_eq!(
        (log.take().as_str(), door.as_locked().unwrap().key.as_str()),
        ("first, second", "key")
    );
    door.handle(DoorEvent::Try("key".into()), &mut log);
    assert_eq!(
        (log.take().as_str(), door.as_open().unwrap().key.as_str()),
        ("first", "key")
    );
}

#[test]
fn a_request_with_no_route_is_blocked_and_moves_nothing() {
    state_machine! {
        machine Climber() {
            requests { switch Top, switch Bottom }
            state Ledge { tags [Top]; link Ground; }
            state Ground { tags [Bottom]; link Pit; }
            state Pit { link Ground; }
        }
    }
    let mut climber = Climber::new();
    climber.request(ClimberRequest::Bottom);
    climber.tick();
    climber.request(ClimberRequest::Top);
    assert!(!climber.tick().changed());
    assert_eq!(
        (climber.state(), climber.status(ClimberRequest::Top)),
        (ClimberState::Ground, Status::Blocked)
    );
}

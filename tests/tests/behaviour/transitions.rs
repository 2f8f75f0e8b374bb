//! Triggers, targets and the order of a call.

use tickstate::state_machine;

use crate::Log;

#[test]
fn a_transition_runs_its_phases_in_order() {
    struct Noisy<'a>(&'a std::cell::RefCell<Log>);
    impl Drop for Noisy<'_> {
        fn drop(&mut self) {
            self.0.borrow_mut().push("drop");
        }
    }
    state_machine! {
        machine Order<'a>(note: &impl Fn(&str) -> bool, log: &'a std::cell::RefCell<Log>) {
            on_enter(state) { note(&format!("on_enter {state}")); }
            on_exit(state) { note(&format!("on_exit {state}")); }
            on_transition(from, to) { note(&format!("{from} to {to}")); }
            state A {
                noisy: Noisy<'a> = Noisy(log);
                exit(next) { note(&format!("exit for {next}")); }
                when note("guard") => if note("tree") { B { given: note("value") } } else { A } do { note("do"); };
            }
            final state B { default: bool = note("default"); given: bool; enter { note("enter"); } }
        }
    }
    let log = std::cell::RefCell::new(Log::default());
    let note = |entry: &str| {
        log.borrow_mut().push(entry);
        true
    };
    Order::new().tick(&note, &log);
    assert_eq!(
        log.borrow_mut().take(),
        "on_enter A, guard, tree, exit for B, on_exit A, do, value, default, drop, A to B, on_enter B, enter"
    );
}

#[test]
fn a_flat_tick_returns_either_a_transitions_actions_or_the_states() {
    state_machine! {
        machine Flat(go: bool) {
            actions { Exit, Do, Enter, Tick(u8) }
            state A { tick [Tick(1)]; exit [Exit]; when go => B do [Do]; }
            state B { enter [Enter]; tick [Tick(2), Tick(3)]; when go => A; }
        }
    }
    use FlatAction::*;
    let mut flat = Flat::new();
    assert!(matches!(
        flat.tick(false).actions().collect::<Vec<_>>()[..],
        [Tick(1)]
    ));
    assert!(matches!(
        flat.tick(true).actions().collect::<Vec<_>>()[..],
        [Exit, Do, Enter]
    ));
    assert!(matches!(
        flat.tick(false).actions().collect::<Vec<_>>()[..],
        [Tick(2), Tick(3)]
    ));
}

#[test]
fn stay_ends_a_list_and_no_target_does_not() {
    state_machine! {
        machine List(level: u8, log: &mut Log) {
            state A {
                when level > 0 do { log.push("none"); };
                when level > 1 => stay do { log.push("stay"); };
                decide if level > 0 { stay } do { log.push("decide"); };
                tick { log.push("tick"); }
            }
        }
    }
    let (mut list, mut log) = (List::new(), Log::default());
    list.start(0, &mut log);
    for (level, trace) in [
        (0, "tick"),
        (1, "none, decide, tick"),
        (2, "none, stay, tick"),
    ] {
        let step = list.tick(level, &mut log);
        assert_eq!(
            (step.changed(), step.handled(), log.take().as_str()),
            (false, level > 0, trace)
        );
    }
}

#[test]
fn conditions_and_templates_read_the_fields_where_they_are_used() {
    state_machine! {
        machine Shared(hp: u8) {
            condition low = hp < 20;
            condition tired = *steps > 1;
            condition stop = low || (tired && !(low));
            template rest = when stop => Rest { after: *steps };
            state Walk { steps: u8 = 0; use rest; tick { *steps += 1; } }
            state Run { steps: u8 = 5; use rest; }
            state Rest { after: u8; when !low => Run; }
        }
    }
    let mut shared = Shared::new();
    let rests = [(); 5].map(|()| {
        shared.tick(50);
        shared.as_rest().map(|view| *view.after)
    });
    assert_eq!(rests, [None, None, Some(2), None, Some(5)]);
}

#[test]
fn completion_climbs_in_one_call() {
    state_machine! {
        machine Launch(log: &mut Log) {
            events { Fuel, Crew, All }
            parallel state Checks {
                on done => Flight;
                state Tank { on done do { log.push("tank"); }; state Filling { on Fuel => Full; } final state Full {} }
                state Cabin { state Boarding { on Crew => Aboard; } final state Aboard {} }
                on All => [Full, Cabin.Aboard];
            }
            state Flight { always => Orbit; }
            final state Orbit {}
        }
    }
    let (mut launch, mut log) = (Launch::new(), Log::default());
    launch.handle(LaunchEvent::Fuel, &mut log);
    assert_eq!(
        (launch.state(), log.take().as_str()),
        (LaunchState::Checks, "tank")
    );
    launch.handle(LaunchEvent::Crew, &mut log);
    assert!(launch.is_finished());
    launch.start(&mut log);
    launch.handle(LaunchEvent::All, &mut log);
    assert_eq!(launch.state(), LaunchState::Orbit);
}

#[test]
fn every_region_sees_a_signal_for_one_tick() {
    state_machine! {
        parallel machine Ears(log: &mut Log) {
            events { Poke }
            signals { Heard { word: String }, Quiet }
            state Left { on signal Heard { word } => Left do { log.push(word); }; on Poke => Left; }
            state Right { on signal Heard { word } if !word.is_empty() do { log.push(word); }; on signal _ do { log.push("any"); }; }
        }
    }
    let (mut ears, mut log) = (Ears::new(), Log::default());
    ears.signal(EarsSignal::Heard { word: "hi".into() });
    ears.handle(EarsEvent::Poke, &mut log);
    ears.tick(&mut log);
    ears.tick(&mut log);
    assert_eq!(log.take(), "hi, hi, any");
}

#[test]
fn history_restores_fields_and_previous_without_a_past_is_not_enabled() {
    state_machine! {
        machine Menu() {
            events { Back, BackOr, Open, Type(char), Resume }
            state Home { on Back => previous; on BackOr => previous else Help; on Open => Edit; on Resume => history(Edit) else Help; }
            state Edit { on Back => Home; state Line { text: String = String::new(); on Type(c) do { text.push(c); }; } }
            state Help { on Back => Home; }
        }
    }
    use MenuEvent::*;
    assert!(!Menu::new().handle(Back).handled());
    let run = |events: Vec<MenuEvent>| {
        let mut menu = Menu::new();
        for event in events {
            menu.handle(event);
        }
        (menu.state(), menu.as_line().map(|line| line.text.clone()))
    };
    assert_eq!(run(vec![BackOr]), (MenuState::Help, None));
    assert_eq!(run(vec![Resume]), (MenuState::Help, None));
    for way in [Back, Resume] {
        assert_eq!(
            run(vec![Open, Type('a'), Back, way]),
            (MenuState::Line, Some("a".into()))
        );
    }
}

#[test]
fn a_state_that_only_a_transition_fills_may_still_come_back() {
    state_machine! {
        machine Jobs() {
            events { Take(u8), Pause, Previous, History }
            state Work {
                on Pause => Paused;
                state Idle { on Take(id) => Busy { id }; }
                state Busy { id: u8; }
            }
            state Paused { on Previous => previous; on History => history(Work); }
        }
    }
    for way in [JobsEvent::Previous, JobsEvent::History] {
        let mut jobs = Jobs::new();
        for event in [JobsEvent::Take(7), JobsEvent::Pause, way] {
            jobs.handle(event);
        }
        assert_eq!(*jobs.as_busy().unwrap().id, 7);
    }
}

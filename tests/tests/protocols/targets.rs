//! `within`, `initial =>`, `enter(from)`, the `do` of a leaf, and named conditions in hooks.

use tickstate::state_machine;

use crate::Log;

#[test]
fn within_keeps_the_ancestor_with_its_fields_and_timers() {
    state_machine! {
        machine Quiz(log: &mut Log) {
            events { Next, Again }
            on_enter(state) { log.push(format!("+{state}")); }
            on_exit(state) { log.push(format!("-{state}")); }
            state Round {
                score: u8 = 0;
                after 5 => Over;
                state Ask { tries: u8 = 0; on Next => Check do { *score += 1; }; }
                state Check { on Again => within Round { tries: 1 }; }
            }
            final state Over {}
        }
    }
    let mut log = Log::default();
    let mut quiz = Quiz::new();
    quiz.tick(&mut log);
    quiz.handle(QuizEvent::Next, &mut log);
    log.take();
    quiz.handle(QuizEvent::Again, &mut log);
    assert_eq!(log.take(), "-Check, +Ask");
    assert_eq!(
        (
            *quiz.as_round().unwrap().score,
            *quiz.as_ask().unwrap().tries,
            quiz.next_deadline()
        ),
        (1, 1, Some(4))
    );
}

state_machine! {
    machine Engine(warm: bool, log: &mut Log) {
        events { Start(u32), Resume, Halt, Restart }
        initial => Off.Deep;
        state Off {
            on Start(warm) => On { rpm: warm };
            on Resume => history(On);
            #[allow(unreachable_state)]
            state Shallow {}
            state Deep {}
        }
        state On {
            rpm: u32 = 5;
            enter { log.push("On"); }
            initial => if warm { Running { speed: rpm } do { log.push("warm"); } } else if let Some(left) = rpm.checked_sub(1) { Cold { left } } else { Stalled } do { log.push("initial"); };
            on Halt => Off.Deep;
            on Restart => within On;
            state Stalled {}
            state Cold { left: u32; enter { log.push("Cold"); } }
            state Running { speed: u32; enter { log.push("Running"); } }
        }
    }
}

#[test]
fn initial_takes_a_tree_that_sees_the_new_fields_and_not_the_transitions_names() {
    let mut log = Log::default();
    let mut engine = Engine::new();
    engine.start(true, &mut log);
    assert_eq!(engine.state(), EngineState::Deep);
    engine.handle(EngineEvent::Start(800), true, &mut log);
    assert_eq!(
        (log.take().as_str(), *engine.as_running().unwrap().speed),
        ("On, warm, initial, Running", 800)
    );
    engine.handle(EngineEvent::Restart, false, &mut log);
    assert_eq!(
        (log.take().as_str(), *engine.as_cold().unwrap().left),
        ("initial, Cold", 799)
    );
}

#[test]
fn history_asks_initial_only_when_it_has_nothing() {
    let mut log = Log::default();
    let mut engine = Engine::new();
    engine.handle(EngineEvent::Resume, false, &mut log);
    engine.handle(EngineEvent::Halt, false, &mut log);
    engine.handle(EngineEvent::Resume, true, &mut log);
    assert_eq!(log.take(), "On, initial, Cold, On, Cold");
}

#[test]
fn enter_is_told_where_its_own_transition_came_from() {
    state_machine! {
        parallel machine Pair(log: &mut Log) {
            events { Go }
            actions { From(PairState) }
            state Left { state A { enter(from) { log.push(from); } on Go => B; } state B { enter(from) [From(from)]; on Go => A; } }
            state Right { state C { on Go => D; } state D { on Go => C; state E { enter(from) { log.push(from); } } } }
        }
    }
    let mut log = Log::default();
    let step = Pair::new().handle(PairEvent::Go, &mut log);
    assert!(matches!(
        Vec::from_iter(step)[..],
        [PairAction::From(PairState::A)]
    ));
    assert_eq!(log.take(), "Root, C");
}

#[test]
fn the_do_of_a_leaf_runs_just_before_the_transitions_own() {
    state_machine! {
        machine Fan(heat: Option<u8>, log: &mut Log) {
            actions { Spin(u8), Note }
            state Idle {
                blades: String = "blades".into();
                exit { log.push("exit"); }
                decide match heat {
                    Some(heat) if heat > 50 => Cooling do [Spin(heat), Spin(0)] do { log.push(take!(blades)); },
                    Some(_) => stay do { log.push("mild"); },
                    None => stay,
                } do { log.push("own"); } do [Note];
            }
            final state Cooling {}
        }
    }
    let mut log = Log::default();
    let mut fan = Fan::new();
    let actions = [None, Some(1), Some(60)].map(|heat| fan.tick(heat, &mut log).actions().len());
    assert_eq!(
        (log.take().as_str(), actions),
        ("own, mild, own, exit, blades, own", [1, 1, 3])
    );
}

#[test]
fn a_named_condition_is_a_value_in_a_hook() {
    #[derive(Debug)]
    struct Lamp {
        low: bool,
    }
    fn full(level: u8) -> bool {
        level > 9
    }
    state_machine! {
        machine Tank(level: u8, log: &mut Log) {
            condition low = level < 3 && is_in!(Open);
            condition noisy = log.run("asked").is_ok();
            condition full = full(level);
            state Open {
                tick { if low || noisy { log.push(Lamp { low }.low); } }
                tick { let level = 9; log.push(format!("{level} {}", !low)); }
                tick { let low = "mine"; log.push(low); log.push([level].map(full)[0]); }
                when full => stay;
            }
        }
    }
    let mut log = Log::default();
    Tank::new().tick(1, &mut log);
    assert_eq!(log.take(), "true, 9 false, mine, false");
    Tank::new().tick(5, &mut log);
    assert_eq!(log.take(), "asked, false, 9 true, mine, false");
}

//! Where attributes and derives land.

use std::collections::{BTreeSet, HashSet};

use tickstate::state_machine;

#[test]
fn structural_derives_reach_timers_history_signals_and_requests() {
    state_machine! {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
        machine Whole() {
            clock dt: f32;
            events { Go }
            signals { Ping(u8) }
            requests { job Work }
            state A { tags [Work]; n: u8 = 0; on Go => B; state Inner { after 1s => Inner; } }
            state B { link A; on signal Ping(1) => history(A); on Go => previous; }
        }
    }
    let mut whole = Whole::default();
    let mut seen = HashSet::from([whole]);
    let changes: [fn(&mut Whole); 5] = [
        |whole| _ = whole.start(),
        |whole| _ = whole.tick(0.5),
        |whole| _ = whole.handle(WholeEvent::Go),
        |whole| whole.signal(WholeSignal::Ping(1)),
        |whole| _ = whole.request(WholeRequest::Work),
    ];
    for change in changes {
        change(&mut whole);
        assert!(seen.insert(whole), "{whole:?}");
    }
}

#[test]
fn enums_without_payloads_are_plain_values_and_may_say_so_again() {
    state_machine! {
        #[states(derive(Debug, std::hash::Hash, PartialOrd), repr(u16))]
        machine Plain() {
            #[derive(Clone, Copy, Debug, PartialOrd, Ord, Default)]
            #[repr(u8)]
            events { #[default] A = 3, B }
            #[derive(core::fmt::Debug)]
            signals { S }
            #[derive(Debug, PartialEq)]
            actions { Say(&'static str) }
            state Idle { on A | B do [Say("a")]; on signal S => Idle; }
        }
    }
    assert_eq!((PlainEvent::B as u8, size_of::<PlainState>()), (4, 2));
    assert_eq!(
        BTreeSet::from([PlainEvent::B, PlainEvent::default()]).first(),
        Some(&PlainEvent::A)
    );
    assert_eq!(format!("{:?}", HashSet::from([PlainSignal::S])), "{S}");
    assert_eq!(
        Plain::new().handle(PlainEvent::A).into_iter().next(),
        Some(PlainAction::Say("a"))
    );
}

#[test]
fn other_derives_need_the_storage_attribute() {
    state_machine! {
        #[derive(PartialEq, PartialOrd, Eq, Ord)]
        #[storage(derive(PartialOrd, Ord))]
        #[states(derive(Default))]
        machine Ranked() {
            signals { Up(u8) }
            state Low { after 2 => High; on signal Up(1) => previous; }
            #[default]
            state High { after 1 => Low; }
        }
    }
    let (mut low, mut high) = (Ranked::new(), Ranked::new());
    low.tick();
    high.tick();
    assert_eq!(low.cmp(&high), std::cmp::Ordering::Equal);
    high.tick();
    assert!(low < high);
    assert_eq!(RankedState::default(), RankedState::High);
}

#[test]
fn cfg_removes_a_whole_machine_and_cfg_attr_picks_derives() {
    state_machine! {
        #[cfg(any())]
        machine Either(missing: &Missing) { state Gone { tick { missing.call(); } } }
        #[cfg(test)]
        #[cfg_attr(test, derive(Debug, Clone), allow(unused))]
        #[cfg_attr(any(), derive(Missing))]
        machine Either() { state Here {} }
    }
    assert!(format!("{:?}", Either::new().clone()).starts_with("Either"));
}

#[test]
fn allow_turns_each_check_off() {
    state_machine! {
        #[allow(unused)]
        machine Draft() {
            events { Go, Spare }
            signals { Idle }
            condition later = true;
            template soon = when later => A;
            #[allow(shadowed_transition)]
            state A { on Go => B; on Go => A; }
            #[allow(dead_end)]
            state B {}
            #[allow(unreachable_state, dead_end)]
            state C { state D {} state E {} }
        }
        #[allow(unreachable_state, dead_end, shadowed_transition, clippy::all)]
        machine Sketch() { state A { after 1 => A; after 2 => A; } state B {} }
    }
    let mut draft = Draft::new();
    draft.handle(DraftEvent::Go);
    assert_eq!(draft.state(), DraftState::B);
    assert_eq!(SketchState::ALL.len(), 3);
}

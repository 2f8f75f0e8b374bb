//! No generated name hides or captures one of the user's.

use tickstate::state_machine;

use crate::Log;

#[test]
fn parameters_and_fields_may_have_the_names_of_generated_ones() {
    struct Nobody;
    impl tickstate::Observer for Nobody {}
    state_machine! {
        machine Names(event: u8, signal: u8, #[each] machines: u8, observer: u8, each_step: u8, argument1: u8, log: &mut Log) {
            clock step: u8;
            events { Go }
            signals { Ping }
            actions { Done }
            machine: u8 = 7;
            state: u8 = 8;
            new: u8;
            state A {
                next: u8 = 9;
                from: u8 = 10;
                on Go => B { to: *next + *from } do [Done];
            }
            state B {
                to: u8;
                on signal Ping => A;
                tick { log.push(format!("{event}{signal}{machines}{observer}{each_step}{argument1}{machine}{state}{new} {to} {step}")); }
            }
        }
    }
    let (mut names, mut log) = ([Names::new(9)], Log::default());
    let step = names[0]
        .observed(&mut Nobody)
        .handle(NamesEvent::Go, 1, 2, 3, 4, 5, 6, &mut log);
    assert!(step.changed());
    Names::tick_all(&mut names, 0, 1, 2, &[3], 4, 5, 6, &mut log, |_, _| {});
    assert_eq!(log.take(), "123456789 19 0");
}

#[test]
fn a_keyword_followed_by_a_colon_is_a_field() {
    state_machine! {
        machine Words(log: &mut Log) {
            events { Go { r#type: u8 } }
            clock: u8 = 1;
            events: u8 = 2;
            limits: u8 = 3;
            state A {
                enter: u8 = 4;
                tick: u8 = 5;
                on: bool = true;
                when: u8 = 6;
                after: u32 = 1;
                link: u8 = 0;
                tags: u8 = 0;
                done: bool = false;
                initial: u8 = 0;
                previous: u8 = 0;
                r#final: u8 = 7;
                enter { log.push(*clock + *events + *limits + *enter + *tick + *when + *r#final); }
                when *on && *done => A;
                after *after => B { r#type: *link + *tags + *initial, stay: *previous };
                on Go { r#type } => B { r#type, stay: 0 };
            }
            state B { r#type: u8; stay: u8; when *r#type > *stay => A; }
        }
    }
    let (mut words, mut log) = (Words::new(), Log::default());
    words.handle(WordsEvent::Go { r#type: 3 }, &mut log);
    assert_eq!(
        (log.take().as_str(), *words.as_b().unwrap().r#type),
        ("28", 3)
    );
}

#[test]
fn states_and_events_may_have_the_names_of_the_prelude() {
    state_machine! {
        #[derive(Debug, Clone, PartialEq)]
        machine Odd(maybe: Option<u8>) {
            events { Some(u8), None, Ok, Default }
            actions { None, Some(Option<u8>) }
            state None { when let Some(value) = maybe => Some { value } do [Some(Some(value)), None]; }
            state Some { value: u8; on None => All; }
            state All { on Some(0) => Err; }
            state Err { on Ok => New; }
            state New { on Default => history(Option); }
            state Option { state Vacant { after 1 => Default; } state Default { after 1 => State; } }
            state State { data: u8 = 0; after 1 => Data; }
            state Data { state: u8 = 0; after 1 => Event; }
            final state Event {}
        }
    }
    let mut odd = Odd::new();
    assert_eq!(odd.tick(Some(1)).actions().len(), 2);
    for event in [
        OddEvent::None,
        OddEvent::Some(0),
        OddEvent::Ok,
        OddEvent::Default,
    ] {
        assert!(odd.handle(event, None).changed());
    }
    assert_eq!(Ok(odd.state()), "Vacant".parse());
    assert_eq!(OddState::ALL.len(), 12);
}

#[allow(dead_code, non_camel_case_types, unused_macros)]
mod hidden {
    //! Everything that generated code might lean on means something else here.
    #![no_implicit_prelude]

    struct Option;
    struct Some;
    struct None;
    struct Result;
    struct Ok;
    struct Err;
    struct Default;
    struct Clone;
    struct Iterator;
    struct Sized;
    struct Status;
    struct Step;
    struct usize;
    struct u32;
    struct bool;
    struct str;
    mod core {}
    mod std {}
    mod tickstate {}
    macro_rules! matches {
        () => {};
    }
    macro_rules! unreachable {
        () => {};
    }
    macro_rules! panic {
        () => {};
    }

    ::tickstate::state_machine! {
        #[derive(Debug)]
        pub machine Bare(#[each] level: u8) {
            events { Go(u8), Back }
            signals { Ping(u8) }
            actions { Out }
            requests { switch Rest }
            parallel state Both {
                on Back => Away;
                state Left { state A { on Go(n) if let 1.. = n => B { n } do { raise!(Back); }; } state B { n: u8; } }
                state Right { state C { on Go(n) if n > level => D; } state D { on signal Ping(1) => C; } }
            }
            state Away { tags [Rest]; after 1 => deep_history(Both) do [Out]; when level > 9 => previous; }
        }
    }
}

#[test]
fn generated_code_needs_nothing_in_scope() {
    use hidden::{Bare, BareEvent, BareState};
    let mut bare = Bare::new();
    assert!(bare.handle(BareEvent::Go(2), 0).changed());
    assert_eq!(bare.state(), BareState::Away);
    assert_eq!(bare.tick(0).actions().len(), 1);
    assert_eq!(*bare.as_b().unwrap().n, 2);
}

#[test]
fn a_binding_hides_a_field_a_parameter_or_a_condition() {
    state_machine! {
        machine Shadow(limit: u8, log: &mut Log) {
            events { Set(u8), Flag(bool), Limit(u8) }
            condition ready = *value > 1;
            state A {
                value: u8 = 1;
                exit { log.push(format!("exit {value} {limit}")); }
                on Set(value) => A { value } do { log.push(value); };
                on Flag(ready) if ready do { log.push("flag"); };
                on Limit(limit) if ready => A do { log.push(limit); };
            }
        }
    }
    let (mut shadow, mut log) = (Shadow::new(), Log::default());
    shadow.handle(ShadowEvent::Set(2), 0, &mut log);
    shadow.handle(ShadowEvent::Flag(true), 0, &mut log);

    shadow.handle(ShadowEvent::Limit(0), 9, &mut log);
    assert_eq!(log.take(), "exit 1 0, 2, flag, exit 2 9, 0");
}

#[test]
fn states_that_share_a_name_are_told_apart_by_path() {
    state_machine! {
        machine Vacuum() {
            events { Next, Swap }
            state Clean { on Swap => Dock.Idle; state Idle { n: u8 = 1; on Next => Busy; } state Busy { on Next => Idle; } }
            state Dock { on Swap => Busy; state Idle { n: u8 = 2; } }
        }
    }
    let mut vacuum = Vacuum::new();
    vacuum.start();
    assert_eq!(*vacuum.as_clean_idle().unwrap().n, 1);
    let way = [VacuumEvent::Swap, VacuumEvent::Swap, VacuumEvent::Next].map(|event| {
        vacuum.handle(event);
        vacuum.state()
    });
    assert_eq!(
        way,
        [
            VacuumState::DockIdle,
            VacuumState::Busy,
            VacuumState::CleanIdle
        ]
    );
}

#[test]
fn raw_and_unusual_names_are_names() {
    state_machine! {
        machine r#Raw() {
            state r#A { after 1 => ALL; }
            state ALL { after 1 => Été; }
            state Été { n: u8 = 1; after 1 => A; }
        }
    }
    let mut raw = Raw::new();
    raw.tick();
    assert_eq!(raw.active().collect::<Vec<_>>(), [RawState::ALL]);
    raw.tick();
    assert_eq!(*raw.as_été().unwrap().n, 1);
}

#[test]
fn a_member_may_have_the_name_of_an_item() {
    struct Switch {
        on: bool,
        after: u8,
    }
    state_machine! {
        machine Members(switch: &Switch) {
            state A { when switch.on && switch.after as u32 > 0 => B; }
            state B { after switch.after if switch.on => match switch.on { true => A, false => B }; }
        }
    }
    let (mut members, switch) = (Members::new(), Switch { on: true, after: 2 });
    assert_eq!(
        [(); 3].map(|()| members.tick(&switch).changed()),
        [true, false, true]
    );
}

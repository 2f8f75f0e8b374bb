//! `error TYPE;`, `?` and `on error`.

use tickstate::{Failed, state_machine};

use crate::{Fault, Log, failing, fault};

state_machine! {
    machine Motor(log: &mut Log) {
        error Fault;
        events { Go, Halt }
        on_transition(_, _) { log.run("on_transition")?; }

        state Off {
            exit { log.run("exit")?; }
            on Go if log.run("guard")? => Fast { given: log.run("value")? } do { log.run("do")?; };
        }
        state On {
            made: bool = log.run("default")?;
            enter { log.run("enter")?; }
            on Halt => Off;
            state Fast { given: bool; enter { log.run("enter below")?; } }
        }
    }
}

#[test]
fn an_error_ends_the_transition_on_its_side_of_the_commit() {
    let all = [
        "guard",
        "exit",
        "do",
        "value",
        "default",
        "on_transition",
        "enter",
        "enter below",
    ];
    for (at, place) in all.into_iter().enumerate() {
        let mut log = failing(&[place]);
        let mut motor = Motor::new();
        assert_eq!(motor.handle(MotorEvent::Go, &mut log), fault(place));
        assert_eq!(log.take(), all[..=at].join(", "));
        assert_eq!(
            motor.state(),
            if at < 5 {
                MotorState::Off
            } else {
                MotorState::Fast
            },
            "{place}"
        );
        log.failing.clear();
        assert_eq!(
            motor.handle(MotorEvent::Go, &mut log).unwrap().changed(),
            at < 5
        );
    }
}

#[derive(Debug, PartialEq)]
enum Wide {
    Narrow(Fault),
    Timeout,
    Code(u8),
}

impl From<Fault> for Wide {
    fn from(fault: Fault) -> Self {
        Self::Narrow(fault)
    }
}

macro_rules! bail {
    ($error:expr) => {
        return Err($error)
    };
}

state_machine! {
    machine Radio(log: &mut Log) {
        events { Send, Fail(Wide), Echo }
        on error cause @ Wide::Narrow(_) => Faulted { cause } do { log.run("recover")?; };

        state Up {
            on Send do { raise!(Echo); log.run("send")?; log.push("sent"); };
            on Fail(error) do { bail!(error); };
            state Busy {
                on error Wide::Timeout => pass do { log.push("seen"); };
                on error Wide::Timeout => stay;
                on error Wide::Code(code) if code < 5 do { log.push(code); };
            }
        }
        state Faulted { cause: Wide; on Echo do { log.run("echo")?; }; on Send => Up; }
        error Wide;
    }
}

#[test]
fn on_error_is_asked_from_the_leaf_upwards() {
    let mut log = Log::default();
    let mut radio = Radio::new();
    radio.start(&mut log).unwrap();
    let step = radio
        .handle(RadioEvent::Fail(Wide::Timeout), &mut log)
        .unwrap();
    assert!(step.handled() && !step.changed());
    radio
        .handle(RadioEvent::Fail(Wide::Code(4)), &mut log)
        .unwrap();
    assert_eq!(
        radio.handle(RadioEvent::Fail(Wide::Code(5)), &mut log),
        Err(Wide::Code(5))
    );
    assert_eq!(log.take(), "seen, 4");
}

#[test]
fn a_machine_that_takes_an_error_settles() {
    let mut log = failing(&["send"]);
    let mut radio = Radio::new();
    assert!(radio.handle(RadioEvent::Send, &mut log).unwrap().changed());
    assert_eq!(log.take(), "send, recover, echo");
    assert_eq!(
        *radio.as_faulted().unwrap().cause,
        Wide::Narrow(Fault("send".into()))
    );
}

#[test]
fn a_handler_that_fails_gives_the_latest_error_and_drops_raised_events() {
    let mut log = failing(&["send", "recover"]);
    let mut radio = Radio::new();
    assert_eq!(
        radio.handle(RadioEvent::Send, &mut log),
        Err(Wide::Narrow(Fault("recover".into())))
    );
    radio.tick(&mut log).unwrap();
    assert_eq!(
        (log.take().as_str(), radio.state()),
        ("send, recover", RadioState::Busy)
    );
}

#[test]
fn an_error_in_the_settling_is_offered_too_up_to_the_limit() {
    state_machine! {
        machine Stuck(log: &mut Log) {
            error Fault;
            limits { cascade: 2 }
            on error _ => stay;
            state A { always if log.run("guard")? => B; }
            final state B {}
        }
    }
    let mut log = failing(&["guard"]);
    assert_eq!(Stuck::new().start(&mut log), fault("guard"));
    assert_eq!(log.take(), "guard, guard, guard, guard");
}

#[test]
fn a_failed_call_hands_over_its_actions() {
    state_machine! {
        machine Valve(log: &mut Log) {
            error Fault;
            events { Open }
            actions { Unlock, Turn }
            state Shut { exit [Unlock]; on Open => Wide do { log.run("do")?; } do [Turn]; }
            final state Wide {}
        }
    }
    let Failed { error, step } = Valve::new()
        .handle(ValveEvent::Open, &mut failing(&["do"]))
        .unwrap_err();
    assert_eq!(
        (error.0.as_str(), Vec::from_iter(step)),
        ("do", vec![ValveAction::Unlock])
    );
}

state_machine! {
    machine Job(#[each] log: &mut Log) {
        error Fault;
        signals { Poke }
        state Work {
            exit { log.run("exit")?; }
            on signal Poke do { log.push("poked"); };
            on done if log.run("done")? => Rest;
            state Busy { after 3 => Over; when !log.run("poll")? => Over; }
            final state Over {}
        }
        state Rest { tick { if log.entries.is_empty() { return; } log.run("tick")?; } when false => Work; }
    }
}

#[test]
fn a_failed_tick_still_counts_time_and_forgets_signals() {
    let mut log = failing(&["poll"]);
    let mut job = Job::new();
    job.signal(JobSignal::Poke);
    assert_eq!(
        [job.tick(&mut log), job.tick(&mut log)],
        [fault("poll"), fault("poll")]
    );
    assert_eq!(
        (log.take().as_str(), job.next_deadline()),
        ("poked, poll, poll", Some(1))
    );
}

#[test]
fn a_completion_that_failed_is_offered_again() {
    let mut log = failing(&["done"]);
    let mut job = Job::new();
    let results = [(); 3].map(|()| job.tick(&mut log).is_ok());
    assert_eq!(
        (results, job.state()),
        ([true, true, false], JobState::Over)
    );
    log.failing.clear();
    job.tick(&mut log).unwrap();
    assert_eq!(job.state(), JobState::Rest);
    log.take();
    job.tick(&mut log).unwrap();
    assert_eq!(log.take(), "");
}

#[test]
fn a_failed_stop_can_be_tried_again() {
    state_machine! {
        machine Port(log: &mut Log) {
            error Fault;
            on error _ do { log.push("handler"); };
            state Open { exit { log.run("close")?; } }
        }
    }
    let mut log = failing(&["close"]);
    let mut port = Port::new();
    port.start(&mut log).unwrap();
    assert_eq!(port.stop(&mut log), fault("close"));
    assert!(port.is_in(PortState::Open));
    log.failing.clear();
    port.stop(&mut log).unwrap();
    assert_eq!(
        (log.take().as_str(), port.is_finished()),
        ("close, close", true)
    );
}

#[test]
fn a_crowd_goes_on_after_an_error() {
    for size in [3, 1500] {
        let mut jobs = Vec::from_iter((0..size).map(|_| Job::new()));
        let mut logs =
            Vec::from_iter((0..size).map(|at| failing(if at % 3 == 1 { &["poll"] } else { &[] })));
        for (job, log) in jobs.iter_mut().zip(&mut logs).step_by(3) {
            (0..3).for_each(|_| assert!(job.tick(log).is_ok()));
        }
        let mut results = vec![None; size];
        Job::tick_all(&mut jobs, &mut logs, |at, result| {
            results[at] = Some(result.is_ok())
        });
        assert_eq!(
            results,
            Vec::from_iter((0..size).map(|at| Some(at % 3 != 1)))
        );
    }
}

#[test]
fn a_start_that_recovers_does_not_lose_the_event() {
    state_machine! {
        machine Boot(log: &mut Log) {
            error Fault;
            events { Ping }
            state Probe { enter { log.run("probe")?; } on error => Safe; }
            #[allow(dead_end)]
            state Safe { on Ping do { log.push("ping"); }; }
        }
    }
    let mut log = failing(&["probe"]);
    Boot::new().handle(BootEvent::Ping, &mut log).unwrap();
    assert_eq!(log.take(), "probe, ping");
}

#[test]
fn each_region_is_offered_the_error() {
    state_machine! {
        parallel machine Rig(log: &mut Log) {
            error Fault;
            tick { log.run("tick")?; }
            state Arm { state Up { on error cause => Down { cause }; } final state Down { cause: Fault; } }
            state Lamp { on error Fault(text) do { log.push(text); }; }
        }
    }
    let mut log = failing(&["tick"]);
    let mut rig = Rig::new();
    rig.tick(&mut log).unwrap();
    assert_eq!(
        (log.take().as_str(), rig.as_down().unwrap().cause.0.as_str()),
        ("tick, tick", "tick")
    );
}

#[test]
fn delays_subsets_and_busy_can_fail() {
    state_machine! {
        machine Crane(log: &mut Log) {
            error Fault;
            requests { switch Low }
            subsets { Windy without [Up] while !log.run("subset")?; }
            state Up { link Down; busy while !log.run("busy")?; after u32::from(log.run("delay")?) + 9 => Down; }
            state Down { tags [Low]; link Up; }
        }
    }
    for place in ["delay", "subset", "busy"] {
        let mut log = failing(&[place]);
        let mut crane = Crane::new();
        crane.request(CraneRequest::Low);
        assert_eq!(crane.tick(&mut log), fault(place));
        log.failing.clear();
        crane.tick(&mut log).unwrap();
        assert_eq!(crane.state(), CraneState::Down);
    }
}

#[test]
fn return_keeps_its_meaning() {
    state_machine! {
        machine Early(n: u8, log: &mut Log) {
            error Fault;
            state A {
                tick { if n == 1 { return; } else if n == 2 { return fault("two"); } log.push([n].map(|n| { if n > 9 { return 9; } n })[0]); }
                tick { log.push("second"); }
                when { if n < 4 { return false; } log.run("guard")? } => B;
            }
            final state B {}
        }
    }
    let mut log = Log::default();
    let mut early = Early::new();
    assert_eq!(
        [1, 2, 3, 4].map(|n| early.tick(n, &mut log).is_ok()),
        [true, false, true, true]
    );
    assert_eq!(log.take(), "second, 3, second, guard");
}

#[test]
fn the_new_words_are_still_names() {
    mod error {
        pub struct Kind;
    }
    state_machine! {
        machine Old(log: &mut Log) {
            error: u8 = 1;
            every: u8 = 2;
            defer: fn() -> error::Kind = || error::Kind;
            events { Ping }
            state A { on Ping if *error + *every == 0 => stay; }
        }
        machine Binder(log: &mut Log) {
            events { Ping }
            state A { on error do { log.push(format!("{error:?}")); }; }
        }
    }
    let mut log = Log::default();
    assert!(!Old::new().handle(OldEvent::Ping, &mut log).handled());
    Binder::new().handle(BinderEvent::Ping, &mut log);
    assert_eq!(log.take(), "Ping");
}

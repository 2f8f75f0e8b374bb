//! Machines that use many parts of the language at once.

use std::cell::RefCell;

use tickstate::{Status, state_machine};

use crate::Log;

#[test]
fn hooks_guards_timers_and_payloads() {
    state_machine! {
        /// A sentry.
        #[derive(Debug, Clone, PartialEq)]
        pub machine Sentry(hp: &mut u32, seen: Option<u8>, log: &mut Log) {
            clock dt: f32;
            events { Noise { at: i32 }, Hit(u32) }
            rounds: u32 = 0;
            condition dead = *hp == 0;
            on_transition(from, to) { log.push(format!("{from}>{to}")); }

            when dead => Dead;
            on Hit(damage) do { *hp -= damage; };
            state Patrol {
                step: usize = 0;
                tick { *step += 1; *rounds += 1; }
                when let Some(enemy) = seen && enemy > 1 => Attack { enemy };
                on Noise { at } => Search { at };
            }
            state Search { at: i32; after 2s => Patrol; }
            state Attack { enemy: u8; exit(next) { log.push(format!("{enemy} to {next}")); } }
            final state Dead {}
        }
    }
    let (mut sentry, mut hp, mut log) = (Sentry::new(), 3, Log::default());
    sentry.tick(0.1, &mut hp, Some(1), &mut log);
    assert_eq!(
        (*sentry.as_patrol().unwrap().step, *sentry.data().rounds),
        (1, 1)
    );
    sentry.handle(SentryEvent::Noise { at: 4 }, &mut hp, None, &mut log);
    assert_eq!(sentry.next_deadline(), Some(2.0));
    let ticks = (1..).find(|_| sentry.tick(1.0 / 60.0, &mut hp, None, &mut log).changed());
    assert_eq!(ticks, Some(120));
    sentry.tick(0.1, &mut hp, Some(7), &mut log);
    assert!(
        sentry
            .handle(SentryEvent::Hit(3), &mut hp, None, &mut log)
            .handled()
    );
    sentry.tick(0.1, &mut hp, None, &mut log);
    assert!(sentry.is_finished());
    assert_eq!(
        log.take(),
        "Patrol>Search, Search>Patrol, Patrol>Attack, 7 to Dead, Attack>Dead"
    );
}

#[test]
fn regions_choose_before_anything_exits() {
    state_machine! {
        #[allow(also_in_parent)]
        machine Body(log: &mut Log) {
            events { Go(String), Out(Box<u8>), Back, Reset }
            on_enter(state) { log.push(format!("+{state}")); }
            on_exit(state) { log.push(format!("-{state}")); }
            parallel state Alive {
                count: u8 = 0;
                on Go(_) do { *count += 1; };
                on Out(_) => Away;
                state Legs {
                    stride: u8 = 1;
                    on Reset => Legs { stride };
                    state Stand { on Go(to) if let Some(first) = to.chars().next() => Walk { to, first } do { log.push(format!("walk {to}")); }; }
                    state Walk { to: String; first: char; on Out(code) => Away do { log.push(format!("out {code}")); }; }
                }
                state Arms {
                    state Rest { on Go(to) if is_in!(Stand) => Aim do { log.push(format!("aim {to}")); }; }
                    state Aim {}
                }
            }
            state Away { on Back => deep_history(Alive) else Away; }
        }
    }
    let (mut body, mut log) = (Body::new(), Log::default());
    body.start(&mut log);
    log.take();
    body.handle(BodyEvent::Go("x".into()), &mut log);
    assert_eq!(log.take(), "-Rest, -Stand, walk x, aim x, +Walk, +Aim");
    body.handle(BodyEvent::Out(Box::new(2)), &mut log);
    assert_eq!(
        log.take(),
        "-Aim, -Arms, -Walk, -Legs, -Alive, out 2, +Away"
    );
    body.handle(BodyEvent::Back, &mut log);
    assert_eq!(
        (
            body.as_walk().unwrap().to.as_str(),
            *body.as_walk().unwrap().first
        ),
        ("x", 'x')
    );
    log.take();
    body.handle(BodyEvent::Reset, &mut log);
    assert_eq!(log.take(), "-Walk, -Legs, +Legs, +Stand");
    assert_eq!(
        body.active().map(BodyState::name).collect::<Vec<_>>(),
        ["Alive", "Legs", "Stand", "Arms", "Aim"]
    );
}

#[test]
fn previous_travels_inside_the_states_that_need_it() {
    state_machine! {
        #[derive(Clone, Copy)]
        machine Cleaner(low: bool, full: bool) {
            signals { Found { at: [f32; 2] } }
            template recharge = when low => Dock;
            state Idle { use recharge; on signal Found { at } => Fetch { at }; }
            state Fetch { at: [f32; 2]; use recharge; when full => Carry { at }; }
            state Carry { at: [f32; 2]; use recharge; }
            state Dock { when !low => Charge; }
            state Charge { when full => previous(except Dock, Charge); }
        }
    }
    let mut cleaner = Cleaner::new();
    cleaner.signal(CleanerSignal::Found { at: [1.0, 2.0] });
    for (low, full) in [
        (false, false),
        (false, true),
        (true, false),
        (false, false),
        (false, true),
    ] {
        assert!(cleaner.tick(low, full).changed());
    }
    assert_eq!(*cleaner.as_carry().unwrap().at, [1.0, 2.0]);
    assert_eq!(size_of::<Cleaner>(), 28);
}

#[test]
fn generics_borrowed_events_and_take() {
    struct Socket<T>(T);
    state_machine! {
        machine Link<'w, T: Default + From<u8>, const N: usize>(out: &mut impl Extend<u8>, (low, high): (u8, u8)) where T: Copy {
            events<'a> { Rx(&'a [u8]), Got(T), Close }
            actions { Sent(T), Closed }
            name: &'w str;
            state Up {
                seen: [u8; N] = [low; N];
                on done => Down do [Closed];
                state Plain {
                    socket: Socket<T> = Socket(T::default());
                    on Rx(bytes) if bytes.len() > 1 => Tls { socket: (take!(socket), bytes[0]) } do { out.extend([high, seen[0]]); raise!(Close); };
                    on Got(value) do [Sent(value)];
                }
                state Tls { socket: (Socket<T>, u8); on Close => End do { let Socket(_) = take!(socket).0; }; }
                final state End {}
            }
            final state Down {}
        }
    }
    let (mut link, mut out) = (Link::<u32, 2>::new("a"), Vec::new());
    let step = link.handle(LinkEvent::Got(4), &mut out, (1, 2));
    assert!(matches!(
        step.actions().collect::<Vec<_>>()[..],
        [LinkAction::Sent(4)]
    ));
    let step = link.handle(LinkEvent::Rx(&[5, 6]), &mut out, (1, 2));
    assert!(matches!(
        step.into_iter().collect::<Vec<_>>()[..],
        [LinkAction::Closed]
    ));
    assert_eq!((link.state(), out), (LinkState::Down, vec![2, 1]));
}

#[test]
fn a_guards_temporaries_end_before_the_hooks_and_its_names_hide_parameters() {
    state_machine! {
        machine Worker(jobs: &RefCell<Vec<u8>>, extra: u8) {
            state Idle {
                decide match jobs.borrow_mut().pop() {
                    Some(extra) if extra > 5 => Work { job: extra },
                    Some(_) => if let Some(job) = jobs.borrow_mut().pop() { Work { job } },
                    None => stay,
                };
            }
            state Work { job: u8; enter { jobs.borrow_mut().push(*job + extra); } after extra => Idle; }
        }
    }
    let (mut worker, jobs) = (Worker::new(), RefCell::new(vec![9, 1]));
    let states = [(); 4].map(|()| worker.tick(&jobs, 2).changed());
    assert_eq!(
        (states, jobs.into_inner()),
        ([true, false, true, true], vec![13])
    );
}

#[test]
fn the_arbiter_walks_to_a_tag() {
    state_machine! {
        machine Unit(busy: bool, loaded: bool) {
            requests { switch Stand; switch Lie { cancels: [Stand] } job Rest { exit: Stand } }
            subsets { Loaded without [tag Lie] while loaded; }
            state Standing { tags [Stand]; link Kneeling; }
            state Kneeling { tags [Rest]; link Standing, Dropping cost 2; }
            state Dropping { busy while busy; then Lying; link Kneeling; }
            state Lying { tags [Lie]; link Kneeling; }
        }
    }
    let mut unit = Unit::new();
    unit.request(UnitRequest::Lie);
    let way = [false, false, true, false].map(|busy| {
        (
            unit.tick(busy, false).changed(),
            unit.status(UnitRequest::Lie),
        )
    });
    assert_eq!(
        way,
        [
            (true, Status::Moving),
            (true, Status::Moving),
            (false, Status::Waiting),
            (true, Status::Done)
        ]
    );
    assert!(unit.has_tag(UnitTag::Lie));
    let mut crowd = [unit];
    Unit::tick_all(&mut crowd, false, true);
    assert_eq!(crowd[0].state(), UnitState::Kneeling);
}

#[test]
fn a_leafs_own_then_starts_it_again_but_its_parents_does_not() {
    state_machine! {
        #[allow(dead_end)]
        machine Idler(playing: bool, log: &mut Log) {
            events { Rest }
            on_enter(state) { log.push(state.to_string()); }
            state Fidget { busy while playing; then Fidget; on Rest => Sit; }
            state Resting { then Still; state Sit {} state Still {} }
        }
    }
    let (mut idler, log) = (Idler::new(), &mut Log::default());
    idler.tick(true, log);
    idler.tick(false, log);
    assert_eq!(log.take(), "Fidget, Fidget");
    idler.handle(IdlerEvent::Rest, false, log);
    idler.tick(false, log);
    idler.tick(false, log);
    assert_eq!(log.take(), "Resting, Sit, Still");
}

#[test]
fn requests_lapse_in_the_tick_that_finishes_the_machine() {
    state_machine! {
        machine Unit(hit: bool) {
            requests { action Wave }
            state Waving { tags [Wave]; busy while true; when hit => Dead; }
            final state Dead {}
        }
    }
    let mut unit = Unit::new();
    unit.request(UnitRequest::Wave);
    let statuses = [false, true].map(|hit| {
        unit.tick(hit);
        unit.status(UnitRequest::Wave)
    });
    assert_eq!(statuses, [Status::Waiting, Status::Idle]);
}

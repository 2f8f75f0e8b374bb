//! A panic anywhere leaves a legal configuration, and every field drops exactly once.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use tickstate::state_machine;

thread_local! {
    /// How many more points are passed before one panics.
    static FUSE: Cell<usize> = const { Cell::new(usize::MAX) };
    /// Whether each `Tracked` so far is alive.
    static ALIVE: RefCell<Vec<bool>> = const { RefCell::new(Vec::new()) };
}

/// A place in the user's code, which panics with its name when the fuse runs out.
fn point(name: &'static str) -> bool {
    if FUSE.replace(FUSE.get().wrapping_sub(1)) == 0 {
        // Unlike `panic!`, this prints nothing.
        resume_unwind(Box::new(name));
    }
    true
}

struct Tracked(usize);

fn make(name: &'static str) -> Tracked {
    point(name);
    ALIVE.with_borrow_mut(|alive| {
        alive.push(true);
        Tracked(alive.len() - 1)
    })
}

impl Clone for Tracked {
    fn clone(&self) -> Self {
        make("clone")
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        assert!(
            ALIVE.with_borrow_mut(|alive| std::mem::take(&mut alive[self.0])),
            "dropped twice"
        );
    }
}

/// Runs `call` once for each point that it passes, panicking there. Returns each point's name with
/// what `inspect` then says.
fn at_every_point<M, T>(
    ready: impl Fn() -> M,
    call: impl Fn(&mut M),
    inspect: impl Fn(&mut M) -> T,
) -> Vec<(&'static str, T)> {
    let mut seen = Vec::new();
    loop {
        let mut machine = ready();
        FUSE.set(seen.len());
        let result = catch_unwind(AssertUnwindSafe(|| call(&mut machine)));
        FUSE.set(usize::MAX);
        let found = inspect(&mut machine);
        drop(machine);
        assert!(!ALIVE.take().contains(&true), "leaked");
        match result {
            Ok(()) => return seen,
            Err(name) => seen.push((*name.downcast().unwrap(), found)),
        }
    }
}

state_machine! {
    machine Flat() {
        events { Move, Take }
        on_enter(_) { point("on_enter"); }
        on_exit(_) { point("on_exit"); }
        on_transition(_, _) { point("on_transition"); }
        state Source {
            moved: Tracked = make("default");
            left: Tracked = make("default");
            exit { point("exit"); }
            tick { point("tick"); }
            on Move if point("guard") => Target { moved, given: make("value") } do { point("do"); };
            on Take => Target { moved: take!(moved), given: make("value") } do { point("do"); };
        }
        state Target {
            moved: Tracked;
            given: Tracked;
            other: Tracked = make("default");
            enter { point("enter"); }
            after u8::from(point("after")) => Source;
        }
    }
}

fn started() -> Flat {
    let mut flat = Flat::new();
    flat.start();
    flat
}

fn state_then_use(flat: &mut Flat) -> FlatState {
    let state = flat.state();
    flat.start();
    flat.tick();
    assert!(flat.as_source().is_some());
    state
}

#[test]
fn the_source_is_active_before_the_commit_and_the_target_after_it() {
    let before = ["guard", "exit", "on_exit", "do", "value", "default"]
        .map(|name| (name, FlatState::Source));
    let after =
        ["on_transition", "on_enter", "enter", "after"].map(|name| (name, FlatState::Target));
    let seen = at_every_point(
        started,
        |flat| _ = flat.handle(FlatEvent::Move),
        state_then_use,
    );
    assert_eq!(seen, [&before[..], &after].concat());
    assert_eq!(
        at_every_point(started, |flat| _ = flat.tick(), state_then_use),
        [("tick", FlatState::Source)]
    );
}

#[test]
fn after_a_take_the_machine_is_stopped_and_can_start_again() {
    let seen = at_every_point(
        started,
        |flat| _ = flat.handle(FlatEvent::Take),
        |flat| (flat.is_finished(), state_then_use(flat)),
    );
    assert_eq!(
        seen[2..5],
        [
            ("do", (false, FlatState::Source)),
            ("value", (true, FlatState::Root)),
            ("default", (true, FlatState::Root))
        ]
    );
}

#[test]
fn regions_history_signals_and_queues_stay_legal() {
    state_machine! {
        machine Deep() {
            events { Go(Tracked), Out, Back }
            signals { Mail(Tracked) }
            actions { Sent(Tracked) }
            on_enter(_) { point("on_enter"); }
            on_exit(_) { point("on_exit"); }
            parallel state Both {
                shared: Tracked = make("default");
                on Out => Away { shared };
                state Left {
                    state A { on Go(item) => B { item } do { raise!(Go(make("raise"))); }; }
                    state B { item: Tracked; on signal Mail(mail) do [Sent(mail)]; }
                }
                state Right {
                    state C { on Go(item) if point("guard") => D { item } do [Sent(make("action"))]; }
                    state D { item: Tracked; on signal Mail(item) => D { item }; }
                }
            }
            state Away { shared: Tracked; on Back => deep_history(Both); after 1 => previous; }
        }
    }
    let scene = |deep: &mut Deep| {
        let _ = deep.handle(DeepEvent::Go(make("payload")));
        deep.signal(DeepSignal::Mail(make("payload")));
        let _ = (
            deep.tick(),
            deep.handle(DeepEvent::Out),
            deep.handle(DeepEvent::Back),
        );
        let _ = (deep.handle(DeepEvent::Out), deep.tick(), deep.stop());
    };
    let seen = at_every_point(Deep::new, scene, |deep| {
        let active = deep.active().count();
        let _ = (
            deep.start(),
            deep.handle(DeepEvent::Out),
            deep.handle(DeepEvent::Back),
        );
        assert_eq!(deep.state(), DeepState::Both);
        active
    });
    assert!(seen.iter().any(|&(name, _)| name == "clone"));
    assert!(
        seen.iter().all(|(_, active)| [0, 1, 5].contains(active)),
        "{seen:?}"
    );
}

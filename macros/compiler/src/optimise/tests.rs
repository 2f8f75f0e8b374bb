//! What each pass makes of a small machine. That it changes no behaviour is shown by the random
//! machines and the behaviour tests.

use super::*;
use crate::plan::tests::model;
use crate::steps::{Routine, assert_steps, text};

/// The steps of `routine` after the passes up to `pass`, which must have changed something.
#[track_caller]
fn after(pass: Pass, body: &str, routine: Routine) -> String {
    let (applied, text) = try_pass(pass, body, routine);
    assert!(applied, "{pass:?} did not apply:\n{text}");
    text
}

fn try_pass(pass: Pass, body: &str, routine: Routine) -> (bool, String) {
    let model = model(body);
    let plan = Plan::new(&model);
    let mut program = crate::lower::program(&plan);
    let place = Pass::ALL.iter().position(|&other| other == pass).unwrap();
    run(&plan, &mut program, &Pass::ALL[..place]);
    let applied = !run(&plan, &mut program, &[pass]).is_empty();
    run(
        &plan,
        &mut program,
        &[Pass::Unread][..usize::from(pass > Pass::Unread)],
    );
    (applied, text(&model, &program.routines[&routine]))
}

/// What a tick does once the machine is known to run.
fn running(tick: &str) -> &str {
    tick.rsplit_once("BeginTick\n").unwrap().1
}

const POLL_A: Routine = Routine::List(crate::steps::List::Polled, crate::model::StateId(1));
const TWO: &str = "state A { when go() => B; } state B { enter {} tick {} }";

#[test]
fn a_short_entry_is_written_in_place() {
    assert_steps(
        &after(Pass::Inline, TWO, POLL_A),
        "
        if Checked(TransitionId(0), Condition(ConditionId(0)))
          Exited(A)
          Took(TransitionId(0))
          Commit(OutcomeId(0))
          MarkNew(Scope { top: Root, inclusive: false })
          Entered(B)
          Hook(B, Enter)
          Return(true)",
    );
}

#[test]
fn states_are_marked_new_only_where_a_tick_asks() {
    let body = "state A { when go() => B; } state B {}";
    assert!(after(Pass::Inline, body, POLL_A).contains("MarkNew"));
    assert!(!after(Pass::Unread, body, POLL_A).contains("MarkNew"));
    assert!(after(Pass::Unread, TWO, POLL_A).contains("MarkNew"));
}

#[test]
fn reports_with_nothing_between_them_are_one_test() {
    assert_steps(
        &after(Pass::Reports, TWO, POLL_A),
        "
        if Departs(TransitionId(0), Condition(ConditionId(0)))
          Commit(OutcomeId(0))
          MarkNew(Scope { top: Root, inclusive: false })
          Entered(B)
          Hook(B, Enter)
          Return(true)",
    );
    let with_exit = "state A { exit {} when go() => B; } state B {}";
    assert!(!try_pass(Pass::Reports, with_exit, POLL_A).0);
}

fn ring(states: usize, transition: &str) -> String {
    let state = |at: usize| {
        format!(
            "state S{at} {{ on Next => S{} {transition}; }}",
            (at + 1) % states
        )
    };
    format!(
        "events {{ Next }} {}",
        String::from_iter((0..states).map(state))
    )
}

#[test]
fn many_plain_leaves_become_rows() {
    let bare = after(Pass::Rows, &ring(16, ""), Routine::Rows(0));
    assert_eq!(bare.matches("row S").count(), 16);
    assert!(
        bare.ends_with("each row\n  RowDeparts\n  RowCommit\n  EnteredLeaf(Root)\n  Return(true)"),
        "{bare}"
    );
    let coded = after(Pass::Rows, &ring(16, "do { go(); }"), Routine::Rows(0));
    assert_eq!(coded.matches("Effects").count(), 16);
    assert!(!coded.contains("RowDeparts"));
    let large = after(Pass::Rows, &ring(300, ""), Routine::Dispatch);
    assert!(
        large.contains("Rows(1)") && !large.contains("List"),
        "{large}"
    );
    assert!(after(Pass::Rows, &ring(15, ""), Routine::Dispatch).contains("List(Events, S14)"));
}

#[test]
fn the_first_call_has_its_own_copy() {
    let tick = after(Pass::FirstCall, TWO, Routine::Tick);
    assert_steps(
        tick.rsplit_once("\nBeginTick").unwrap().0,
        "
        switch Running
        case 0
          Rarely
          Call(Begin)
          BeginTick
          if Not(Call(List(Polled, A)))
          Return(false)
        case 1
          Return(false)",
    );
}

#[test]
fn a_nested_tick_branches_on_the_leaf() {
    let body = "state P { tick {} when stop() => C; state A { tick {} when go() => B; } state B {} } state C {}";
    assert_steps(
        running(&after(Pass::TickOnce, body, Routine::Tick)),
        "
        block Tail(0)
          switch State(Root)
          case A
            if Not(Call(List(Polled, P)))
              if Call(List(Polled, A))
                Hook(P, Tick)
                Break(Tail(0))
              Hook(P, Tick)
              Hook(A, Tick)
          case B
            if Not(Call(List(Polled, P)))
              Hook(P, Tick)",
    );
}

#[test]
fn regions_are_polled_and_then_run_their_hooks_with_no_second_branch() {
    let body = "parallel state P {
        state L { state A { tick {} when go() => B; } state B {} }
        state R { tick {} when go() do {}; } }";
    assert_steps(
        running(&after(Pass::TickOnce, body, Routine::Tick)),
        "
        switch State(Root)
        case P
          block Tail(2)
            switch State(L)
            case A
              if Not(Call(List(Polled, A)))
                if Call(List(Polled, R))
                Hook(A, Tick)
                Break(Tail(2))
            if Call(List(Polled, R))
          Hook(R, Tick)",
    );
}

#[test]
fn a_tick_that_would_grow_too_much_stays_plain() {
    let region = |at: usize| {
        format!(
            "state R{at} {{ state A{at} {{ tick {{}} when go() => B{at}; }} state B{at} {{ tick {{}} }} }}"
        )
    };
    let regions = |count: usize| {
        format!(
            "parallel state P {{ {} }}",
            String::from_iter((0..count).map(region))
        )
    };
    assert!(try_pass(Pass::TickOnce, &regions(3), Routine::Tick).0);
    assert!(!try_pass(Pass::TickOnce, &regions(40), Routine::Tick).0);
}

#[test]
fn a_nested_event_branches_on_the_leaf() {
    let body = "events { Go, Stop } state P { on Stop => C; state A { on Go => B; } state B {} } state C {}";
    assert_steps(
        &after(Pass::DispatchOnce, body, Routine::Dispatch),
        "
        switch State(Root)
        case A
          if Call(List(Events, A))
            Return(true)
          if Call(List(Events, P))
            Return(true)
        case B
          if Call(List(Events, P))
            Return(true)",
    );
}

#[test]
fn each_set_of_choices_is_straight_code() {
    let body = "events { Hit, Go } parallel state P {
        state L { state A { on Hit => B; } state B { on Go => A; } }
        state R { on Hit if go() do {}; } }";
    assert_steps(
        &after(Pass::DispatchOnce, body, Routine::Dispatch),
        "
        switch Event
        case 0
          block Tail(1)
            switch State(L)
            case A
              if Checked(TransitionId(0), Is(true))
              if Call(Condition(R, ConditionId(0)))
                HoldEvent
                Exited(A)
                Took(TransitionId(0))
                Stayed(TransitionId(2))
                Call(Effects(R, OutcomeId(2)))
                Break(Tail(1))
              HoldEvent
              Exited(A)
              Took(TransitionId(0))
              Break(Tail(1))
            if Call(Condition(R, ConditionId(0)))
              HoldEvent
              Stayed(TransitionId(2))
              Call(Effects(R, OutcomeId(2)))
              Return(true)
            Return(false)
          Call(Commit(A, OutcomeId(0)))
          Entered(B)
          Return(true)
        case 1
          switch State(L)
          case A
            Return(false)
          if Call(List(Events, B))
            Return(true)",
    );
}

#[test]
fn one_branch_serves_several_levels() {
    let body = "state P { state A { after 1 => B; } state B {} } state C { after 1 => A; }";
    let steps = after(Pass::Flatten, body, Routine::Deadline(true));
    assert_eq!(steps.matches("switch").count(), 1, "{steps}");
    assert!(
        steps.contains("case A") && steps.contains("case C"),
        "{steps}"
    );
}

#[test]
fn only_a_small_machine_is_forced_inline() {
    assert!(try_pass(Pass::ForceInline, &ring(200, ""), Routine::Tick).0);
    assert!(!try_pass(Pass::ForceInline, &ring(300, ""), Routine::Tick).0);
}

#[test]
fn a_list_that_awaits_is_written_into_the_call() {
    let handle = |attribute: &str| {
        let source = format!(
            "async machine M() {{ events {{ Go }} state A {{ on Go => B do {{ a().await; }}; }}
                {attribute} state B {{ on Go => A do {{ b().await; }}; }} }}"
        );
        let model = crate::plan::tests::model_of(&source);
        let plan = Plan::new(&model);
        let mut program = crate::lower::program(&plan);
        assert!(run(&plan, &mut program, Pass::ALL).contains(&Pass::OneFuture));
        crate::steps::calls(&program.routines[&Routine::Handle])
    };
    assert_eq!(handle(""), [Routine::Begin]);
    let own = Routine::List(crate::steps::List::Events, crate::model::StateId(2));
    assert_eq!(handle("#[allow(unused_must_use)]"), [Routine::Begin, own]);
}

/// The program after every pass.
fn optimised(body: &str) -> Program {
    let model = model(body);
    let plan = Plan::new(&model);
    let mut program = crate::lower::program(&plan);
    run(&plan, &mut program, Pass::ALL);
    program
}

const CHOICE: &str = "events { Go, Back }
    state A { on Go => Choice; tick {} }
    state Choice { always if go() => B; always => A; }
    state B { on Back => A; }";

#[test]
fn a_tick_settles_only_where_something_can_be_left_to_settle() {
    let tick = after(Pass::SettleKnown, CHOICE, Routine::Tick);
    assert_eq!(tick.matches("Call(Settl").count(), 1, "{tick}");
    assert!(!after(Pass::SettleKnown, CHOICE, Routine::Begin).contains("Settl"));
    // A call that is cut short can leave the machine in `Choice`.
    let tick = after(Pass::TickOnce, CHOICE, Routine::Tick);
    let (in_a, in_choice) = running(&tick).split_once("case Choice").unwrap();
    assert!(
        !in_a.contains("Settl") && in_choice.contains("Settling"),
        "{tick}"
    );
}

#[test]
fn an_event_is_followed_only_by_the_settling_that_it_can_cause() {
    let handle = after(Pass::HandleOnce, CHOICE, Routine::Handle);
    let (in_a, in_b) = handle.split_once("case B").unwrap();
    assert!(
        in_a.contains("Settling") && !in_b.contains("Settl"),
        "{handle}"
    );
}

#[test]
fn the_loop_stays_only_where_rounds_can_go_on_for_ever() {
    let loops = |body: &str| optimised(body).routines.contains_key(&Routine::Settle);
    assert!(!loops(CHOICE));
    assert!(loops(
        "state A { always if go() => B; } state B { always if go() => A; }"
    ));
    let next = "events { Next, Back } state A { on Next => B do { raise!(Back); }; }";
    assert!(!loops(&format!("{next} state B {{ on Back => A; }}")));
    assert!(loops(&format!(
        "{next} state B {{ on Back => A do {{ raise!(Next); }}; }}"
    )));
}

#[test]
fn room_is_bounded_through_raised_events() {
    let room = |raises: &str| {
        let room = optimised(&format!(
            "events {{ Go, Ping, Pong }} actions {{ X }}
            state A {{ on Go do {{ {raises} }}; on Ping do {{ raise!(Pong); }}; on Pong do [X, X]; }}"
        ))
        .room;
        (room.actions, room.queue)
    };
    // The longest paths give 2 and 4 actions. A bound may be looser, but stays below the limits.
    let (actions, queue) = room("raise!(Ping);");
    assert!((2..=6).contains(&actions) && (1..=2).contains(&queue));
    let (actions, queue) = room("if a() || b() { raise!(Ping); } raise!(Pong);");
    assert!(
        (4..=16).contains(&actions) && (2..=4).contains(&queue),
        "{actions} {queue}"
    );
    assert_eq!(room("raise!(Go);"), (32, 1));
    assert_eq!(room("while go() { raise!(Ping); }"), (32, 8));
}

#[test]
fn an_idle_arbiter_is_one_test() {
    let body =
        "requests { switch Up; } state A { link B; } state B { then C; } state C { tags [Up]; }";
    assert_steps(
        running(&after(Pass::IdleArbiter, body, Routine::Tick)),
        "
        if Any([Active([B]), HasRequests])
          Call(Arbitrate)",
    );
}

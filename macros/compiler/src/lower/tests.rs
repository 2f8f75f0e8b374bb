//! The order of a transition and of a tick, as the manual gives them.

use crate::model::StateId;
use crate::plan::Plan;
use crate::plan::tests::model;
use crate::steps::{List, Routine, assert_steps, text};

fn lowered(body: &str, routine: Routine) -> String {
    let model = model(body);
    text(&model, &super::routine(&Plan::new(&model), routine))
}

#[test]
fn a_transition_exits_acts_commits_and_enters() {
    let body = "on_transition(_, _) {}
        state P { state A { when go() => B do {}; } } state B { when go() => previous; }";
    assert_steps(
        &lowered(body, Routine::List(List::Polled, StateId(2))),
        "
        if Checked(TransitionId(0), Condition(ConditionId(0)))
          Call(Exit(A))
          Call(Exit(P))
          Capture(MemoryId(0))
          Took(TransitionId(0))
          Effects(OutcomeId(0))
          NoteFrom(A)
          NoteNext(Some(OutcomeId(0)))
          Commit(OutcomeId(0))
          Keep(MemoryId(0))
          MarkNew(Scope { top: Root, inclusive: false })
          MachineHook(Transition, Root)
          Call(Enter(B))
          Return(true)",
    );
}

#[test]
fn a_tick_polls_arbitrates_and_runs_hooks_and_settles_after_each() {
    let body = "signals { Ping } state A { tick {} on signal Ping => B; link B; } state B { always => A; }";
    let tick = lowered(body, Routine::Tick);
    assert_steps(
        tick.split_once("BeginTick\n").unwrap().1,
        "
        switch State(Root)
        case A
          Call(List(Polled, A))
        Call(Settle)
        Call(Arbitrate)
        Call(Settle)
        if Old { lane: LaneId(0), depth: 1 }
          switch State(Root)
          case A
            Hook(A, Tick)
        Call(Settle)
        ClearSignals",
    );
}

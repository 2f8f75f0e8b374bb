//! Cooldowns, and signals that last.
//!
//! A waiting signal whose countdown is at zero has yet to see a tick, since any other is forgotten as its
//! tick ends.

use super::only_if;
use crate::model::{Delay, ROOT, TransitionId, Trigger};
use crate::plan::{CountdownId, Counted, Plan};
use crate::steps::{Op, Step, Steps, Test};

/// Begins a tick: its step comes off each cooldown, and off each signal that is waiting.
pub fn run_down(plan: &Plan<'_>) -> Steps {
    let steps = |id: CountdownId| match plan[id].of {
        Counted::Cooldown(_) => vec![Op::RunDown(id).into()],
        Counted::Signal(signal) => {
            // The delay of a used machine needs that machine's state.
            let needs_state = plan[id].state != ROOT && !matches!(plan[id].delay, Delay::Fixed(_));
            let is_new = Test::all(
                [!Test::Running(id)]
                    .into_iter()
                    .chain(needs_state.then(|| Test::is_in(plan[id].state))),
            );
            let start = Step::when(is_new, vec![Op::StartCountdown(id).into()]);
            vec![Step::when(
                Test::Signal(signal),
                vec![start, Op::RunDown(id).into()],
            )]
        }
    };
    plan.countdown_ids().flat_map(steps).collect()
}

/// Ends a tick.
pub fn end_signals(plan: &Plan<'_>) -> Option<Step> {
    let op = if plan.model.lasting.is_empty() {
        Op::ClearSignals
    } else {
        Op::ExpireSignals
    };
    plan.model.signals.is_some().then_some(op.into())
}

/// Whether a transition is past its cooldown.
pub fn is_ready(plan: &Plan<'_>, id: TransitionId) -> Test {
    plan.countdown(Counted::Cooldown(id))
        .map_or(Test::Is(true), |it| !Test::Running(it))
}

/// What taking a transition does to the countdowns.
pub fn taken(plan: &Plan<'_>, id: TransitionId) -> Steps {
    let mut steps = take_signals(plan, id);
    steps.extend(
        plan.countdown(Counted::Cooldown(id))
            .map(|it| Step::Do(Op::StartCountdown(it))),
    );
    steps
}

/// Makes this the last tick of each signal that a transition names.
pub fn take_signals(plan: &Plan<'_>, id: TransitionId) -> Steps {
    let Trigger::Signal(pattern) = &plan.model[id].trigger else {
        return Vec::new();
    };
    let named = plan
        .model
        .lasting
        .iter()
        .filter(|it| pattern.covers(it.signal));
    named
        .filter_map(|it| plan.countdown(Counted::Signal(it.signal)))
        .map(|it| Op::EndCountdown(it).into())
        .collect()
}

/// Whether a signal is waiting that has yet to see a tick.
pub fn has_new_signal(plan: &Plan<'_>) -> Test {
    let count = plan
        .model
        .signals
        .as_ref()
        .map_or(0, |it| it.variants.len());
    let is_new = |signal: usize| {
        let is_unstarted = plan
            .countdown(Counted::Signal(signal))
            .map(|it| !Test::Running(it));
        Test::all([Test::Signal(signal)].into_iter().chain(is_unstarted))
    };
    Test::any((0..count).map(is_new))
}

/// For `next_wake`: the end of each countdown that counts the clock's time.
pub fn deadlines(plan: &Plan<'_>) -> Steps {
    let timed = plan
        .countdown_ids()
        .filter(|&id| !plan.model[plan[id].written_in].counts_ticks);
    let steps = |id: CountdownId| {
        let is_waiting = match plan[id].of {
            Counted::Cooldown(_) => None,
            Counted::Signal(signal) => Some(Test::Signal(signal)),
        };
        only_if(
            Test::all(is_waiting.into_iter().chain([Test::Running(id)])),
            vec![Op::CountdownDeadline(id).into()],
        )
    };
    timed.flat_map(steps).collect()
}

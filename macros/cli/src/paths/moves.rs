//! What a script can do next, and with which values.

use std::collections::{BTreeSet, HashSet, VecDeque};

use serde_json::Value as Json;
use tickstate::Status;
use tickstate_compiler::describe::Goal;
use tickstate_compiler::model::{Model, Quantum, StateId, Trigger};

use crate::play::{Game, Line, Machine, Outcome};

/// The most sets of values that one move is tried with.
const MOST_TRIES: usize = 400;

/// The work of one try besides its steps and its states.
const OVERHEAD: usize = 100;

/// Some lines that have been played.
pub struct Move {
    pub lines: Vec<Line>,
    pub machine: Machine,
    pub covered: BTreeSet<Goal>,
}

fn active<'a>(game: &'a Game<'_>, machine: &'a Machine) -> impl Iterator<Item = StateId> + 'a {
    game.model.state_ids().filter(|&it| game.is_in(machine, it))
}

/// The time that is left until each thing which can change what a tick does.
pub fn waits(game: &Game<'_>, machine: &Machine) -> Vec<u128> {
    let model: &Model = game.model;
    let timers = active(game, machine)
        .flat_map(|it| model.transitions_and_alarms(it))
        .filter_map(|id| machine.states.timer(model, id));
    let mut waits: Vec<u128> = timers
        .map(|[time, limit]| limit.saturating_sub(time))
        .collect();
    for &(timer, number) in game
        .names
        .times
        .iter()
        .filter(|it| game.is_in(machine, it.0.state))
    {
        let in_seconds: bool = !timer.in_ticks && model.clock.quantum == Quantum::Nanosecond;
        let (limit, more): (f64, f64) = if in_seconds {
            (number * 1e9, 1e9)
        } else {
            (number, 1.0)
        };
        let time: u128 = machine.states.times[timer.state.0][usize::from(timer.in_ticks)];
        waits.extend([limit, limit + more].map(|it| (it.round() as u128).saturating_sub(time)));
    }
    waits.extend(&machine.countdowns);
    waits
}

/// The requests that are pending.
pub fn pending(game: &Game<'_>, machine: &Machine) -> Vec<usize> {
    let is_pending = |at: &usize| {
        machine
            .requests
            .as_ref()
            .is_some_and(|it| !matches!(it.status(*at as u8), Status::Idle | Status::Done))
    };
    (0..game.model.requests.len()).filter(is_pending).collect()
}

/// Each call that is worth making, after the lines that prepare it.
pub fn calls(game: &Game<'_>, machine: &Machine) -> Vec<Vec<Line>> {
    let model: &Model = game.model;
    if !game.has_started(machine) {
        return vec![vec![Line::Start]];
    }
    let triggers: Vec<&Trigger> = active(game, machine)
        .flat_map(|it| model.transitions_of(it))
        .map(|id| &model[id].trigger)
        .collect();
    let is_awaited = |variant: usize, of_signal: bool| {
        triggers.iter().any(|it| matches!((it, of_signal), (Trigger::Event(pattern), false) | (Trigger::Signal(pattern), true) if pattern.covers(variant)))
    };
    let mut calls: Vec<Vec<Line>> = game
        .events_from_outside()
        .filter(|&it| is_awaited(it, false))
        .map(|it| vec![Line::Event(it)])
        .collect();

    calls.push(vec![Line::Tick(None)]);
    let waits = waits(game, machine)
        .into_iter()
        .filter(|&it| it > game.clock.plain_step && game.clock.allows(it));
    calls.extend(
        BTreeSet::from_iter(waits)
            .into_iter()
            .map(|it| vec![Line::Tick(Some(it))]),
    );
    calls.extend(
        (0..machine.signals.len())
            .filter(|&it| is_awaited(it, true))
            .map(|it| vec![Line::Signal(it), Line::Tick(None)]),
    );

    let pending: Vec<usize> = pending(game, machine);
    let cancel = |is_in_the_way: &dyn Fn(usize) -> bool| {
        let requests = pending.iter().copied().filter(|&it| is_in_the_way(it));
        Vec::from_iter(
            requests
                .flat_map(|it| [it].into_iter().chain(model.requests[it].rule.exit))
                .map(Line::Cancel),
        )
    };
    for (at, request) in model.requests.iter().enumerate() {
        calls.push(
            [
                cancel(&|it| it != at && model.requests[it].lane == request.lane),
                vec![Line::Request(at), Line::Tick(None)],
            ]
            .concat(),
        );
    }
    calls.extend(
        (!pending.is_empty()).then(|| [cancel(&|_| true), vec![Line::Tick(None)]].concat()),
    );
    calls
}

/// A call with each set of values that makes its tests go another way, those that change fewer first. It also
/// tells how much work that was.
pub fn with_values(game: &Game<'_>, machine: &Machine, call: &[Line]) -> (Vec<Move>, usize) {
    let mut moves: Vec<Move> = Vec::new();
    let mut results: HashSet<(Vec<bool>, String)> = HashSet::new();
    let mut open: VecDeque<Vec<(String, Json)>> = VecDeque::from([Vec::new()]);
    let mut tries: usize = 0;
    let mut work: usize = 0;
    while let Some(mut values) = open.pop_front().filter(|_| tries < MOST_TRIES) {
        tries += 1;
        let (played, outcome) = play(game, machine, &mut values, call);
        work += outcome.trace.steps + game.model.states.len() + OVERHEAD;
        if !results.insert((
            outcome.tests,
            format!("{:?}", played.machine.states.variables),
        )) {
            continue;
        }
        moves.push(played);
        let mut read: HashSet<&String> = HashSet::new();
        // The last test is the one that a further change is most likely to get past.
        for name in outcome.read.iter().rev().filter(|it| read.insert(it)) {
            let others = values.iter().filter(|it| it.0 != *name).cloned();
            for value in game.names.values.get(name).into_iter().flatten() {
                open.push_back(
                    others
                        .clone()
                        .chain([(name.clone(), value.clone())])
                        .collect(),
                );
            }
        }
    }
    (moves, work)
}

/// Plays a call after setting `values`. Each other value that it reads is added to them, so that a script leaves
/// nothing to chance.
fn play(
    game: &Game<'_>,
    from: &Machine,
    values: &mut Vec<(String, Json)>,
    call: &[Line],
) -> (Move, Outcome) {
    loop {
        let changed = values
            .iter()
            .filter(|(name, value)| from.supplied.get(name) != Some(value));
        let lines: Vec<Line> = changed
            .map(|(name, value)| Line::Set(name.clone(), value.clone()))
            .chain(call.iter().cloned())
            .collect();
        let mut machine: Machine = from.clone();
        // Only the last line runs the machine.
        let outcome: Outcome = lines
            .iter()
            .map(|line| game.play(&mut machine, line))
            .fold(Outcome::default(), |_, it| it);
        let unset = outcome
            .unset
            .iter()
            .filter(|name| values.iter().all(|it| it.0 != **name));
        let first: Vec<(String, Json)> = unset
            .filter_map(|name| Some((name.clone(), game.names.values.get(name)?.first()?.clone())))
            .collect();
        if first.is_empty() {
            let covered: BTreeSet<Goal> = outcome
                .trace
                .reports
                .iter()
                .copied()
                .filter_map(super::goal_of)
                .collect();
            return (
                Move {
                    lines,
                    machine,
                    covered,
                },
                outcome,
            );
        }
        values.extend(first);
    }
}

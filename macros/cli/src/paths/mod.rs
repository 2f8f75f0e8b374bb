//! `tickstate paths`: scripts that together cover a machine.
//!
//! The scripts come from a search that plays the machine with real times and values, so each one runs as it is
//! printed. What that search does not find, the prover's may show to be impossible.

mod moves;
mod search;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::io;

use tickstate_compiler::describe::{self, Goal};
use tickstate_compiler::limits::CONFIGURATIONS;
use tickstate_compiler::model::{Model, TransitionId};
use tickstate_compiler::prove::{Search, Watched};
use tickstate_compiler::source::Loc;
use tickstate_compiler::steps::Op;

use crate::play::{Game, Line};
use crate::report::printable;

/// The goal that a report is about.
fn goal_of(report: Op) -> Option<Goal> {
    match report {
        Op::Entered(state) => Some(Goal::State(state)),
        Op::Took(id) | Op::Stayed(id) => Some(Goal::Transition(id)),
        Op::Branch(leaf) => Some(Goal::Leaf(leaf)),
        _ => None,
    }
}

/// The goals that some run can reach whatever the guards do, unless the machine is too large to tell.
fn possible(game: &Game<'_>) -> Option<BTreeSet<Goal>> {
    let mut search: Search<'_> = Search::new(
        game.plan,
        vec![false; game.model.states.len()],
        Watched::Everything,
    )
    .ok()?;
    search
        .run(CONFIGURATIONS, &mut |_, _| true)
        .is_none()
        .then(|| search.seen().filter_map(goal_of).collect())
}

pub fn print(game: &Game<'_>) -> io::Result<bool> {
    let goals: Vec<(Goal, &Loc, String)> = describe::goals(game.plan);
    let possible: Option<BTreeSet<Goal>> = possible(game);
    let is_possible = |goal: &Goal| possible.as_ref().is_none_or(|it| it.contains(goal));
    let (scripts, missed) = search::scripts(
        game,
        goals.iter().map(|it| it.0).filter(is_possible).collect(),
    );

    let mut text: String = String::new();
    for (at, script) in scripts.iter().enumerate() {
        text.extend((at > 0).then(|| game.text(&Line::Afresh) + "\n"));
        let _ = writeln!(text, "# Script {} of {}", at + 1, scripts.len());
        text.extend(
            script
                .iter()
                .map(|line| game.text(line).replace('\n', " ") + "\n"),
        );
    }
    type Test<'t> = &'t dyn Fn(&Goal) -> bool;
    let lists: [(&str, Test<'_>); 2] = [
        ("No calls can enter or take these:", &|it| !is_possible(it)),
        ("No script was found for these:", &|it| missed.contains(it)),
    ];
    for (heading, is_listed) in lists {
        let lines = goals
            .iter()
            .filter(|it| is_listed(&it.0))
            .map(|(goal, loc, leaf)| {
                format!("#   {}\n", name(game, *goal, loc, leaf).replace('\n', " "))
            });
        let lines: String = lines.collect();
        text.extend((!lines.is_empty()).then(|| format!("# {heading}\n{lines}")));
    }
    crate::print(&printable(&text)).map(|()| true)
}

/// A goal in words, with its line.
fn name(game: &Game<'_>, goal: Goal, loc: &Loc, leaf: &str) -> String {
    let model: &Model = game.model;
    let place: String = match loc {
        Loc::File(file, range) => format!("{}:{}", file.path, file.line(range.start)),
        Loc::Span(span) => format!("line {}", span.start().line),
    };
    let id: TransitionId = match goal {
        Goal::State(state) => return format!("{place}: the state {}", game.path(state)),
        Goal::Transition(id) => id,
        Goal::Leaf(outcome) => game.plan[outcome].transition,
    };
    let (cause, ways) = describe::transition(game.plan, id);
    let end: String = match ways.first() {
        _ if !leaf.is_empty() => format!(", {leaf}"),
        Some((target, _)) => format!(" => {target}"),
        None => String::new(),
    };
    format!("{place}: in {}, {cause}{end}", game.path(model[id].source))
}

//! All that a machine's tests can cover, each with its place in the source.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write as _;

use proc_macro2::Span;

use super::{edge, edges_of};
use crate::model::{Model, StateId, Target, TransitionId, Trigger};
use crate::plan::{OutcomeId, Plan};
use crate::source::Loc;

/// A state to enter, or a transition or a leaf of its tree to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Goal {
    State(StateId),
    Transition(TransitionId),
    /// By its first outcome.
    Leaf(OutcomeId),
}

/// Each goal, state by state, with its place. A leaf also has its branch and its target as text. An `initial =>`
/// is no goal, since it is not reported.
pub fn goals<'p>(plan: &'p Plan<'_>) -> Vec<(Goal, &'p Loc, String)> {
    let model: &Model = plan.model;
    let mut goals: Vec<(Goal, &Loc, String)> = Vec::new();
    for state in model.state_ids() {
        goals.extend(
            model[state]
                .parent
                .map(|_| (Goal::State(state), &model[state].name.loc, String::new())),
        );
        for id in model
            .transitions_of(state)
            .filter(|&id| !matches!(model[id].trigger, Trigger::Initial))
        {
            let leaves: BTreeMap<OutcomeId, &Target> = plan
                .outcomes_of(id)
                .filter(|&it| plan.reports_leaf(it))
                .map(|it| (plan[it].leaf, plan[it].written))
                .collect();
            if leaves.is_empty() {
                goals.push((Goal::Transition(id), &model[id].loc, String::new()));
                continue;
            }
            let mut texts: HashMap<*const Target, String> = HashMap::new();
            for (kind, state, branch, leaf) in edges_of(plan, id, &model[id].target, "") {
                texts.entry(leaf).or_insert_with(|| {
                    format!("{branch} => {}", edge(model, kind, state))
                        .trim_start()
                        .to_owned()
                });
            }
            for (leaf, written) in leaves {
                let loc: &Loc = plan[leaf]
                    .change
                    .as_ref()
                    .map_or(&model[id].loc, |it| it.loc);
                goals.push((
                    Goal::Leaf(leaf),
                    loc,
                    texts
                        .remove(&std::ptr::from_ref(written))
                        .unwrap_or_default(),
                ));
            }
        }
    }
    goals
}

/// The goals as `tickstate::verify` reads them, a line for each. Its columns, between tabs, are the state or the
/// transition, the leaf, `file:line`, and the leaf's text. A state has `s` in place of a leaf, and a transition
/// without a tree has `t`.
pub fn places(plan: &Plan<'_>, line_of: fn(Span) -> Option<String>) -> String {
    let mut table: String = String::new();
    for (goal, loc, text) in goals(plan) {
        let place: String = match loc {
            Loc::Span(span) => line_of(*span).unwrap_or_default(),
            Loc::File(file, range) => format!("{}:{}", file.path, file.line(range.start)),
        };
        let (index, leaf): (usize, String) = match goal {
            Goal::State(state) => (state.0, "s".to_owned()),
            Goal::Transition(id) => (id.0, "t".to_owned()),
            Goal::Leaf(leaf) => (plan[leaf].transition.0, leaf.0.to_string()),
        };
        let [place, text] = [place, text].map(|it| it.replace(char::is_control, " "));
        let _ = writeln!(table, "{index}\t{leaf}\t{place}\t{text}");
    }
    table
}

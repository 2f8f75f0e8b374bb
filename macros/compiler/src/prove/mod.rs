//! `prove`: a search of every configuration that some calls can lead to.
//!
//! A *configuration* is all that a machine keeps between calls, but for its data. The search plays the
//! compiler's own steps, and wherever code, time or the caller decides, it follows every answer.

mod regions;
mod requests;
mod run;
mod search;
mod store;
mod world;

use std::collections::BTreeMap;

pub use run::{Input, Line, Run};
pub use search::{Limit, Search, Watched};
pub use world::Assumed;

use crate::diagnostic::Diagnostics;
use crate::limits::CONFIGURATIONS;
use crate::model::{Claim, Formula, Model, Proof, StateId};
use crate::plan::Plan;

/// What has come of one `prove`.
pub enum Verdict<'p> {
    Holds,
    /// The shortest run to where it fails.
    Fails(Run<'p>),
    Unfinished(Limit),
}

/// Reports each `prove` that fails, or that could not be decided.
pub fn run(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model: &Model = plan.model;
    if model.proofs.is_empty() || diags.errors() > 0 {
        return;
    }
    if model.partial {
        for proof in &model.proofs {
            diags
                .warning(
                    &proof.loc,
                    "this is not proved, because a part of the machine is out of sight",
                )
                .help("`cargo check` proves it");
        }
        return;
    }
    for (proof, verdict) in model.proofs.iter().zip(verdicts(plan, CONFIGURATIONS)) {
        diags.current_use = proof.written_in.0;
        match verdict {
            Verdict::Holds => {}
            Verdict::Fails(run) => report_failure(plan, proof, &run, diags),
            Verdict::Unfinished(limit) => {
                diags
                    .error(&proof.loc, format!("this proof could not finish: {limit}"))
                    .help("name fewer regions in it, lower `limits { stack, deferred, queue }`, or make the part that it is about a machine of its own");
            }
        }
    }
    diags.current_use = 0;
}

fn report_failure(plan: &Plan<'_>, proof: &Proof, run: &Run<'_>, diags: &mut Diagnostics) {
    let (message, fix): (String, &str) = match proof.claim {
        Claim::Never(_) if run.assumes_code() => (
            "this can happen".to_owned(),
            "a proof lets any guard go either way: if an assumption cannot hold, say so with `is_in!` or with a state",
        ),
        Claim::Never(_) => (
            "this can happen".to_owned(),
            "change the transitions that the run takes, or guard one with `is_in!`",
        ),
        Claim::Reachable(state) => (
            format!(
                "the machine can get to where nothing leads to `{}`",
                plan.model[state].label
            ),
            "add a transition out of where the run ends, or make the machine finish there",
        ),
    };
    diags.error(&proof.loc, message).help(fix).detail =
        Some(format!("= the shortest run:\n{}", run.text(plan)));
}

/// The verdict on each `prove`, by searches of up to `most` configurations. Proofs that need the same regions
/// share a search.
pub fn verdicts<'p>(plan: &'p Plan<'p>, most: usize) -> Vec<Verdict<'p>> {
    let model: &'p Model = plan.model;
    let goals: Vec<Goal<'p>> = model.proofs.iter().map(|it| Goal::new(model, it)).collect();
    let mut groups: BTreeMap<Vec<bool>, Vec<usize>> = BTreeMap::new();
    let regions: regions::Regions<'p> = regions::Regions::new(plan);
    for (at, goal) in goals.iter().enumerate() {
        groups
            .entry(regions.left_out(goal.states()))
            .or_default()
            .push(at);
    }
    let mut verdicts: BTreeMap<usize, Verdict<'p>> = BTreeMap::new();
    for (left_out, members) in groups {
        let goals: Vec<&Goal<'p>> = members.iter().map(|&at| &goals[at]).collect();
        verdicts.extend(
            members
                .iter()
                .copied()
                .zip(decide(plan, left_out, &goals, most)),
        );
    }
    verdicts.into_values().collect()
}

/// A `prove` in the form that a search needs.
struct Goal<'p> {
    /// It says nothing of a configuration in which this state, the root of its machine or file, is not active.
    root: StateId,
    claim: Claim<Formula<'p>, StateId>,
}

impl<'p> Goal<'p> {
    fn new(model: &'p Model, proof: &'p Proof) -> Self {
        let claim = match &proof.claim {
            Claim::Never(cond) => Claim::Never(Formula::new(model, cond)),
            Claim::Reachable(state) => Claim::Reachable(*state),
        };
        Self {
            root: model[proof.written_in].state,
            claim,
        }
    }

    /// The states that it asks about.
    fn states(&self) -> Vec<StateId> {
        let mut states: Vec<StateId> = vec![self.root];
        match &self.claim {
            Claim::Never(formula) => states.extend(formula.states()),
            Claim::Reachable(state) => states.push(*state),
        }
        states
    }

    fn is_broken_by(&self, search: &Search<'p>, node: usize) -> bool {
        matches!(&self.claim, Claim::Never(formula) if search.is_in(node, self.root) && formula.holds(&|state| search.is_in(node, state)))
    }
}

fn decide<'p>(
    plan: &'p Plan<'p>,
    left_out: Vec<bool>,
    goals: &[&Goal<'p>],
    most: usize,
) -> Vec<Verdict<'p>> {
    let targets = goals.iter().filter_map(|it| match it.claim {
        Claim::Reachable(state) => Some(state),
        Claim::Never(_) => None,
    });
    let mut search: Search<'p> =
        match Search::new(plan, left_out, Watched::Entries(targets.collect())) {
            Ok(search) => search,
            Err(limit) => return goals.iter().map(|_| Verdict::Unfinished(limit)).collect(),
        };
    let mut open: Vec<&Goal<'p>> = goals.to_vec();
    let limit: Option<Limit> = search.run(most, &mut |search, node| {
        open.retain(|goal| !goal.is_broken_by(search, node));
        !open.is_empty()
    });
    let verdict = |goal: &&Goal<'p>| {
        let failure: Option<usize> = match goal.claim {
            Claim::Never(_)
                if limit.is_none() && open.iter().any(|it| std::ptr::eq(*it, *goal)) =>
            {
                None
            }
            Claim::Never(_) => search.nearest(|node| goal.is_broken_by(&search, node)),
            Claim::Reachable(_) if limit.is_some() => None,
            Claim::Reachable(state) => {
                let leads_there: Vec<bool> = search.leading_to(state);
                search.nearest(|node| !leads_there[node] && search.is_under_way(node, goal.root))
            }
        };
        match (failure, limit) {
            (Some(node), _) => Verdict::Fails(search.run_to(node)),
            (None, Some(limit)) => Verdict::Unfinished(limit),
            (None, None) => Verdict::Holds,
        }
    };
    goals.iter().map(verdict).collect()
}

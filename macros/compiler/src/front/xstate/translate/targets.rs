//! Targets, initial states and history.

use super::Translator;
use crate::diagnostic::Diagnostics;
use crate::front::xstate::config::{self, Chart, Kind};
use crate::source::Loc;
use crate::syntax::{Destination, History, Path, Target};

/// The states that each state's `initial` names, or each history state's `target`.
pub fn defaults(chart: &Chart, diags: &mut Diagnostics) -> Vec<Vec<usize>> {
    let mut defaults: Vec<Vec<usize>> = (0..chart.states.len())
        .map(|state| default(chart, state, diags))
        .collect();
    // A default that is another history state stands for what that one would enter.
    for (index, state) in chart.states.iter().enumerate() {
        let Some(parent) = state.parent.filter(|_| state.is_history()) else {
            continue;
        };
        let mut at = index;
        for _ in &chart.states[parent].children {
            match defaults[at].first().or(defaults[parent].first()) {
                Some(&next) if chart.states[next].is_history() => at = next,
                _ => break,
            }
            if at == index {
                let message = format!("the history state `{}` is its own default", state.key.text);
                (diags.error(&state.key.loc, message))
                    .help("give it a `target`: the state to enter when there is no history");
                defaults[index].clear();
                defaults[parent].clear();
                break;
            }
        }
    }
    defaults
}

fn default(chart: &Chart, index: usize, diags: &mut Diagnostics) -> Vec<usize> {
    let state = &chart.states[index];
    let Some(transition) = &state.default else {
        return Vec::new();
    };
    if state.kind == Kind::Parallel || (state.children.is_empty() && !state.is_history()) {
        return Vec::new();
    }
    let owner = state.parent.filter(|_| state.is_history()).unwrap_or(index);
    let found = transition.targets.iter().filter_map(|target| {
        let path = target.text.strip_prefix('.').unwrap_or(&target.text);
        let found = chart.find(owner, &config::Text::new(path, &target.loc), diags)?;
        let (allowed, message) = match state.is_history() {
            true => (
                chart.is_below(found, owner),
                "the `target` of a history state must be inside that state's parent",
            ),
            false => (
                chart.states[found].parent == Some(owner) && transition.targets.len() == 1,
                "`initial` must name one child of its state",
            ),
        };
        if !allowed {
            diags.error(&target.loc, message);
        }
        allowed.then_some(found)
    });
    found.collect()
}

impl Translator<'_> {
    pub(super) fn path(&self, state: usize, loc: &Loc) -> Path {
        let above = self.chart.upwards(state).take_while(|&above| above != 0);
        let mut segments: Vec<_> = above
            .map(|above| self.states.get(&self.chart.states[above].key.text, loc))
            .collect();
        segments.reverse();
        Path {
            segments,
            absolute: true,
            loc: loc.clone(),
        }
    }

    /// A target with these states, which may be history states.
    pub(super) fn target(&self, states: &[(usize, &Loc)], reenter: bool) -> Target {
        if states.is_empty() {
            return Target::None;
        }
        let destinations = states.iter().map(|&(state, loc)| {
            let node = &self.chart.states[state];
            let entered = node.parent.filter(|_| node.is_history()).unwrap_or(state);
            Destination {
                path: self.path(entered, loc),
                values: Vec::new(),
                history: self.history(state),
                within: false,
                is_next: false,
            }
        });
        let mut target = Target::States {
            destinations: destinations.collect(),
            reenter,
        };
        // It holds for the default of a history state too.
        target.set_reenter(reenter);
        target
    }

    /// How `state` restores its parent, if it is a history state.
    pub(super) fn history(&self, state: usize) -> Option<History> {
        let node = &self.chart.states[state];
        let Kind::History { deep } = node.kind else {
            return None;
        };
        let plain = self.first_visit(state).into_iter();
        let plain: Vec<_> = plain.map(|state| (state, &node.key.loc)).collect();
        Some(History {
            deep,
            fresh: false,
            otherwise: (!plain.is_empty()).then(|| Box::new(self.target(&plain, false))),
        })
    }

    /// The states that a history state enters while its parent has never been left. Any history
    /// state among its defaults is inside that parent, so it is taken to have no record either.
    pub(super) fn first_visit(&self, history: usize) -> Vec<usize> {
        let mut plain = Vec::new();
        let mut pending = vec![history];
        let mut seen = std::collections::HashSet::new();
        while let Some(state) = pending.pop() {
            let node = &self.chart.states[state];
            match node.parent {
                _ if !seen.insert(state) => {}
                Some(parent) if node.is_history() => {
                    let mut defaults = &self.defaults[state];
                    if defaults.is_empty() {
                        defaults = &self.defaults[parent];
                    }
                    pending.extend(defaults.iter().rev());
                    if defaults.is_empty() && state != history {
                        plain.push(parent);
                    }
                }
                _ => plain.push(state),
            }
        }
        plain
    }
}

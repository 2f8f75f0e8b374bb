//! The ways in which each state can be entered, which decide what its `initial` must be.

use crate::diagnostic::Diagnostics;
use crate::front::xstate::config::{Chart, Kind};

/// For each state, whether it is ever entered with no child chosen, and whether with one.
struct Entries<'a> {
    chart: &'a Chart<'a>,
    defaults: &'a [Vec<usize>],
    by_default: Vec<bool>,
    with_child: Vec<bool>,
    /// Whether XState can enter its initial child without the actions of its `initial`.
    without_actions: Vec<bool>,
}

/// Refuses a state that needs an `initial` and has none, and one whose `initial` has actions that
/// should run on only some of its entries.
pub fn check(chart: &Chart, defaults: &[Vec<usize>], diags: &mut Diagnostics) {
    let mut entries = Entries {
        chart,
        defaults,
        by_default: vec![false; chart.states.len()],
        with_child: vec![false; chart.states.len()],
        without_actions: vec![false; chart.states.len()],
    };
    entries.enter(0);
    for (source, state) in chart.states.iter().enumerate() {
        for transition in state.transitions() {
            let targets: Vec<usize> = (transition.targets.iter())
                .filter_map(|target| chart.target(source, target, &mut Diagnostics::default()))
                .collect();
            entries.take(source, &targets, transition.reenter);
        }
    }

    for (index, state) in chart.states.iter().enumerate() {
        let first = chart.substates(index).next().map(|at| &chart.states[at]);
        match (&state.default, first) {
            (None, Some(first)) if state.kind == Kind::Plain && entries.by_default[index] => {
                let what = match index {
                    0 => "the machine".to_owned(),
                    _ => format!("`{}`", state.key.text),
                };
                let message = format!("{what} has `states` but no `initial`");
                diags.error(&state.key.loc, message).help(format!(
                    "say where it starts, such as `\"initial\": {:?}`",
                    first.key.text
                ));
            }
            (Some(initial), _) if !initial.actions.is_empty() && entries.with_child[index] => {
                let message = format!(
                    "`initial` has actions, but `{}` can also be entered without it",
                    state.key.text
                );
                diags.error(&initial.loc, message).help(
                    "make `initial` a new child that has these actions in an `always` to the \
                     present one",
                );
            }
            (Some(initial), _) if !initial.actions.is_empty() && entries.without_actions[index] => {
                let message = format!(
                    "the actions of this `initial` run whenever `{}` is entered, but XState leaves them out where history or a target in another region enters it",
                    state.key.text
                );
                diags
                    .warning(&initial.loc, message)
                    .help("move them to the `entry` of the state, where XState does the same");
            }
            _ => {}
        }
    }
}

impl Entries<'_> {
    fn take(&mut self, source: usize, targets: &[usize], reenter: bool) {
        let chart = self.chart;
        for &target in targets {
            self.enter(target);
            for above in chart.upwards(target).skip(1) {
                let stays = chart.is_below(source, above) || (source == above && !reenter);
                self.with_child[above] |= !stays;
                if chart.states[above].kind == Kind::Parallel {
                    for region in chart.substates(above) {
                        if !targets.iter().any(|&state| chart.is_within(state, region)) {
                            self.without_actions[region] = true;
                            self.enter(region);
                        }
                    }
                }
                if stays {
                    break;
                }
            }
        }
    }

    fn enter(&mut self, first: usize) {
        let chart = self.chart;
        let mut pending = vec![first];
        while let Some(index) = pending.pop() {
            if std::mem::replace(&mut self.by_default[index], true) {
                continue;
            }
            let state = &chart.states[index];
            pending.extend(&self.defaults[index]);
            match (state.kind, state.parent) {
                (Kind::Parallel, _) => pending.extend(chart.substates(index)),
                (Kind::History { deep: true }, Some(parent)) => {
                    let below = (parent + 1..chart.states.len())
                        .take_while(|&inner| chart.is_below(inner, parent));
                    below.for_each(|inner| self.with_child[inner] = true);
                }
                (Kind::History { deep: false }, Some(parent)) => {
                    pending.extend(chart.substates(parent));
                    chart
                        .substates(parent)
                        .for_each(|it| self.without_actions[it] = true);
                }
                _ => {}
            }
            if state.is_history() && self.defaults[index].is_empty() {
                pending.extend(state.parent);
            }
        }
    }
}

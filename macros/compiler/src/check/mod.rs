//! The checks on the graph as a whole, each named for its rule.
//!
//! Mistakes in names are found earlier, while they are resolved.

mod arbiter;
mod fields;
mod order;
mod reach;
mod reload;

use crate::diagnostic::{Diagnostics, Level};
use crate::limits;
use crate::model::{Lint, Model, ROOT, Trigger};
use crate::plan::Plan;
use crate::source::Loc;

/// Runs every check.
pub fn run(plan: &Plan<'_>, diags: &mut Diagnostics) {
    if plan.budget == 0 {
        diags
            .error(
                &plan.model[ROOT].name.loc,
                format!(
                    "this machine's transitions enter more than {} states in all",
                    limits::PLANNED_ENTRIES
                ),
            )
            .help("split it into several machines");
        return;
    }
    let checks = [
        fields::entered_states_get_their_fields,
        fields::supplied_fields_are_entered,
        fields::taken_fields_depart,
        reach::every_state_is_reachable,
        reach::every_leaf_has_a_way_out,
        order::no_transition_is_shadowed,
        order::always_comes_to_rest,
        done_can_happen,
        reload::rules_can_carry_the_file,
        arbiter::routes_fit,
        arbiter::links_stay_in_their_region,
        arbiter::a_state_has_one_then,
        arbiter::subsets_leave_a_way_out,
    ];
    for check in checks {
        check(plan, diags);
    }
}

fn done_can_happen(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    for transition in model
        .transitions
        .iter()
        .filter(|one| matches!(one.trigger, Trigger::Done) && !model.partial)
    {
        if !model.can_complete(transition.source) {
            let name = model.describe(transition.source);
            let fix = if model.is_parallel(transition.source) {
                "give each of its regions a final state"
            } else {
                "give it a final child"
            };
            diags
                .report(
                    shape_level(model),
                    &transition.loc,
                    format!("`{name}` can never be done, so this transition is never taken"),
                )
                .help(fix);
        }
    }
}

/// The level of a complaint about the graph's shape, which other notations may allow.
fn shape_level(model: &Model) -> Level {
    if model.dialect.lenient {
        Level::Warning
    } else {
        Level::Error
    }
}

/// How to turn a check off. An imported notation has no way to, so the block does it.
fn allowance(model: &Model, lint: Lint, loc: &Loc, what: &str) -> String {
    if model.dialect.lenient {
        how_to_allow(lint, &model.header.name.span().into(), "the machine")
    } else {
        how_to_allow(lint, loc, what)
    }
}

/// How to turn a check off for `what`, in the notation of `loc`.
pub(crate) fn how_to_allow(lint: Lint, loc: &Loc, what: &str) -> String {
    let name = Lint::ALL[lint as usize].0;
    if loc.in_file() {
        format!(r#"put "allow": ["{name}"] on {what}"#)
    } else {
        format!("put `#[allow({name})]` on {what}")
    }
}

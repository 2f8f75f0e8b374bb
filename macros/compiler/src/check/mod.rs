//! The checks on the graph as a whole, each named for its rule.
//!
//! Mistakes in names are found earlier, while they are resolved.

mod arbiter;
mod events;
mod fields;
mod order;
mod reach;
mod spelling;
mod stack;

use crate::diagnostic::Diagnostics;
use crate::limits::PLANNED_ENTRIES;
use crate::model::{Finding, Lint, Model, ROOT, Trigger};
use crate::plan::Plan;
use crate::source::Loc;

/// Runs every check.
pub fn run(plan: &Plan<'_>, diags: &mut Diagnostics) {
    if plan.budget == 0 {
        let message =
            format!("this machine's transitions enter more than {PLANNED_ENTRIES} states in all");
        let fix = "split it into several machines";
        diags.error(&plan.model[ROOT].name.loc, message).help(fix);
        return;
    }
    let checks = [
        fields::entered_states_get_their_fields,
        fields::supplied_fields_are_entered,
        fields::variables_get_their_type,
        fields::taken_fields_depart,
        fields::assigned_fields_are_not_hidden,
        reach::every_state_is_reachable,
        reach::every_leaf_has_a_way_out,
        order::no_transition_is_shadowed,
        order::always_comes_to_rest,
        done_can_happen,
        stack::pushes_stay_in_their_region,
        stack::stacks_fit,
        stack::pops_have_a_stack,
        events::kept_events_do_not_borrow,
        events::every_event_is_handled,
        events::no_event_fires_twice_by_surprise,
        arbiter::links_know_where_they_end,
        spelling::new_names_are_no_slips,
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
    for transition in model.transitions.iter().filter(|_| !model.partial) {
        if matches!(transition.trigger, Trigger::Done)
            && !transition.faulty
            && !model.can_complete(transition.source)
            && let Some(level) = model.dialect.level(Finding::NeverDone)
        {
            let name = model.describe(transition.source);
            let message = format!("`{name}` can never be done, so this transition is never taken");
            let fix = if model.is_parallel(transition.source) {
                "give each of its regions a final state"
            } else {
                "give it a final child"
            };
            diags.report(level, &transition.loc, message).help(fix);
        }
    }
}

/// How to turn `lint` off for `what`, which is at `loc`.
fn how_to_allow(model: &Model, lint: Lint, loc: &Loc, what: &str) -> String {
    if model.dialect.is_fixed_in_block() {
        lint.how_to_allow(false, "the machine")
    } else {
        lint.how_to_allow(loc.in_file(), what)
    }
}

//! The arbiter can do what the graph asks of it.

use crate::diagnostic::Diagnostics;
use crate::limits;
use crate::model::{ROOT, Trigger};
use crate::plan::Plan;

pub(super) fn routes_fit(plan: &Plan<'_>, diags: &mut Diagnostics) {
    if plan
        .routes
        .as_ref()
        .is_some_and(|routes| routes.table.is_empty())
    {
        diags.error(&plan.model[ROOT].name.loc, "this machine has too many routes to work out").help(format!(
            "the limits are {} links, and {} for states and links, times requests, times subsets",
            limits::LINKS,
            limits::ROUTES
        ));
    }
}

pub(super) fn links_stay_in_their_region(plan: &Plan<'_>, diags: &mut Diagnostics) {
    for &link in plan.routes.iter().flat_map(|routes| &routes.strays) {
        diags.error(&plan.model[link].loc, "this link crosses the border of a region, but each region finds its routes alone")
            .help("to leave a parallel state, declare the link on that state; to move inside a region, declare it in that region");
    }
}

pub(super) fn a_state_has_one_then(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    for state in model.state_ids() {
        let mut thens = model
            .transitions_of(state)
            .filter(|&id| matches!(model[id].trigger, Trigger::Link { then: true, .. }));
        if let (Some(first), Some(second)) = (thens.next(), thens.next()) {
            diags
                .error(
                    &model[second].loc,
                    format!("`{}` has two `then` links", model.describe(state)),
                )
                .related(&model[first].loc, "this is the first")
                .help("make one of them an ordinary link");
        }
    }
}

pub(super) fn subsets_leave_a_way_out(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    for &(subset, state) in plan
        .routes
        .iter()
        .flat_map(|routes| &routes.stranded)
        .filter(|_| !model.partial)
    {
        let (subset, state) = (&model.subsets[subset].name, &model[state].name);
        diags
            .error(
                &subset.loc,
                format!(
                    "the subset `{}` would strand a unit in `{}`",
                    subset.text, state.text
                ),
            )
            .related(
                &state.loc,
                "no link leads from here to an available state that is not final",
            )
            .help(format!(
                "add a link out of `{}`, or leave more states available",
                state.text
            ));
    }
}

//! The arbiter can do what the graph asks of it.

use crate::diagnostic::Diagnostics;
use crate::limits::{LINKS, ROUTES};
use crate::model::{ROOT, Trigger};
use crate::plan::Plan;

pub(super) fn routes_fit(plan: &Plan<'_>, diags: &mut Diagnostics) {
    if plan.routes.iter().any(|routes| routes.table.is_empty()) {
        let message = "this machine has too many routes to work out";
        let fix = format!(
            "the limits are {LINKS} links, and {ROUTES} for states and links, times requests, times subsets"
        );
        diags.error(&plan.model[ROOT].name.loc, message).help(fix);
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
            let message = format!("`{}` has two `then` links", model.describe(state));
            diags
                .error(&model[second].loc, message)
                .related(&model[first].loc, "this is the first")
                .help("make one of them an ordinary link");
        }
    }
}

pub(super) fn subsets_leave_a_way_out(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    let stranded = plan.routes.iter().flat_map(|routes| &routes.stranded);
    for &(subset, state) in stranded.filter(|_| !model.partial) {
        let subset = &model.subsets[subset].name;
        let state = &model[state].name;
        let message = format!("the subset `{subset}` would strand a unit in `{state}`");
        let note = "no link leads from here to an available state that is not final";
        let fix = format!("add a link out of `{state}`, or leave more states available");
        let error = diags.error(&subset.loc, message);
        error.related(&state.loc, note).help(fix);
    }
}

pub(super) fn links_know_where_they_end(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    for id in model
        .transition_ids()
        .filter(|&id| matches!(model[id].trigger, Trigger::Link { .. }))
    {
        let mut landings = plan.changes_of(id).map(|it| it.entry.landing());
        if let Some(state) = landings.find(|&it| model.is_compound(it)) {
            let message = format!(
                "routes are found at compile time, but `{}` picks its child at run time",
                model.describe(state)
            );
            diags
                .error(&model[id].loc, message)
                .help("link to one of its children");
        }
    }
}

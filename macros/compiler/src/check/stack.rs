//! Each `push` has a stack to use, and each `pop` something to bring back.

use super::how_to_allow;
use crate::diagnostic::{Diagnostics, Level};
use crate::limits::SUSPENDED;
use crate::model::{HOST, Lint, Stacking, Target};
use crate::plan::{Plan, Scope};

pub(super) fn pushes_stay_in_their_region(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    for transition in &model.transitions {
        transition.target.each_target(&mut |target| {
            let Target::Stacked(Stacking::Push, pushed, loc) = target else { return };
            let leaves_it = |target: &Target| match target {
                Target::States { destinations, reenter } => Scope::of_destinations(model, transition.source, destinations, *reenter).inclusive,
                Target::Previous(previous) => previous.reenter && model.starts_lane(transition.source),
                _ => false,
            };
            if pushed.has(leaves_it) {
                diags
                    .error(loc, "this `push` would suspend the root or a region itself, and no state could own the stack")
                    .help("push a state of the same region with no `reenter`, or declare the `push` on the parallel state");
            }
        });
    }
}

pub(super) fn stacks_fit(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let is_too_large =
        |stack: &&crate::plan::Stack| stack.stride.saturating_mul(stack.room + 1) - 1 > SUSPENDED;
    if let Some(stack) = plan.stacks.iter().find(is_too_large) {
        let name = &plan.model[stack.owner].name;
        let message = format!(
            "the stack of `{name}` and those around it have room for more than {SUSPENDED} interruptions"
        );
        diags.error(&name.loc, message).help(
            "a suspended state keeps its own stack, so sizes multiply: lower `limits { stack }`",
        );
    }
}

/// A machine that is made to be used may count on the `push` of its host.
pub(super) fn pops_have_a_stack(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    if model.partial
        || model.header.is_used
        || model.header.is_reusable()
        || model.header.standalone
    {
        return;
    }
    for transition in &model.transitions {
        let source = transition.source;
        let is_checked = transition.written_in == HOST
            && !transition.faulty
            && !model[source].allow.contains(&Lint::Unused);
        transition.target.each_target(&mut |target| {
            if let Target::Pop(None, loc) = target
                && is_checked
                && plan.owners_from(source).next().is_none()
            {
                let allow = how_to_allow(model, Lint::Unused, loc, "the state");
                diags
                    .report(
                        model.level(source, Lint::Unused, Level::Warning),
                        loc,
                        "no `push` leads here, so this `pop` is never enabled",
                    )
                    .help(format!(
                        "enter the state with `push`, give the `pop` an `else`, or {allow}"
                    ));
            }
        });
    }
}

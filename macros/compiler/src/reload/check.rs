//! A reloadable file says only what rules can carry.

use super::Model;
use crate::diagnostic::Diagnostics;
use crate::limits::RULE_TIMERS;
use crate::model::{Alternative, Cond, Target, Transition, TransitionId, Trigger};
use crate::plan::Plan;
use crate::source::Loc;
use crate::syntax::{Format, Moment};

/// Reports what the file has that rules cannot.
pub fn check(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    let Some(include) = model.include.as_ref().filter(|one| one.reloadable) else {
        return;
    };
    if include.format != Format::Json {
        diags
            .error(&include.loc, "only tickstate's own JSON can be reloadable")
            .help("remove `reloadable`");
    }

    for id in model.transition_ids().filter(|&id| model.is_rule(id)) {
        let takes = plan
            .outcomes_of(id)
            .any(|it| !plan.taken(it, true).is_empty());
        if has_pattern(&model[id]) || takes {
            let message = "a reloadable file cannot use a template that has a pattern or a `take!`";
            let fix = "use that template from the block: `state Name { use template; }`";
            diags.error(&model[id].loc, message).help(fix);
        }
    }
    for state in model.state_ids() {
        let rules = model.transitions_of(state).filter(|&id| model.is_rule(id));
        let mut timers = rules.filter(|&id| matches!(model[id].trigger, Trigger::After(_)));
        if let Some(extra) = timers.nth(RULE_TIMERS) {
            let message = format!(
                "a state of a reloadable file has at most {RULE_TIMERS} `after` transitions"
            );
            diags.error(&model[extra].loc, message);
        }
    }
}

/// Reports a reloadable machine that has something which the interpreter does not run. It is then an
/// ordinary one, so that this is the only error.
pub fn refuse_what_rules_lack(model: &mut Model, diags: &mut Diagnostics) {
    let found = model.is_open().then(|| beyond_rules(model)).flatten();
    if let (Some((what, loc)), Some(include)) = (found, &mut model.include) {
        let message = format!(
            "a reloadable machine cannot have {what}, since the interpreter of its rules does not run that"
        );
        diags
            .error(loc.as_ref().unwrap_or(&include.loc), message)
            .help("remove `reloadable`, or do without it here");
        include.reloadable = false;
    }
}

/// The first such thing, with its place if it has one.
fn beyond_rules(model: &Model) -> Option<(&'static str, Option<Loc>)> {
    let mut hooks = model.states.iter().flat_map(|state| &state.hooks);
    let tells_from = hooks.any(|it| it.moment == Moment::Enter && it.argument.is_some());
    let of_transition = |id: TransitionId| {
        let has = |wanted: fn(&Target) -> bool| model[id].target.has(wanted);
        let is_rule = model.is_rule(id);
        let what = match model[id].trigger {
            _ if model[id].defers() => "`defer`",
            _ if has(|it| matches!(it, Target::Pass)) => "`pass`",
            _ if has(|it| matches!(it, Target::Stacked(..) | Target::Pop(..))) => "a stack",
            _ if is_rule && has(|it| matches!(it, Target::Choice(_))) => {
                "`random` or `best` in its file"
            }
            _ if is_rule && model[id].cooldown.is_some() => "a cooldown in its file",
            Trigger::Initial => "an `initial` with a target",
            Trigger::Every(_) if is_rule => "`every` in its file",
            _ => return None,
        };
        Some((what, Some(model[id].loc.clone())))
    };
    let whole = [
        (model.error.is_some(), "an error type"),
        (model.header.is_async, "`async`"),
        (model.uses.len() > 1, "a machine or a file as a state"),
        (!model.lasting.is_empty(), "a signal that lasts"),
        (model.clock.carry_over.is_some(), "`#[carry_over]`"),
        (
            tells_from && model.lanes.len() > 1,
            "both regions and `enter(from)`",
        ),
    ];
    let whole = whole
        .into_iter()
        .find_map(|(has, what)| has.then_some((what, None)));
    whole.or_else(|| model.transition_ids().find_map(of_transition))
}

/// Whether a transition has a pattern that was written in the block.
fn has_pattern(transition: &Transition) -> bool {
    let mut found = transition.conditions().into_iter().any(has_own_let);
    if let Some(pattern) = transition.trigger.pattern() {
        let has_payload = |one: &Alternative| !one.name.loc.in_file() && !one.payload.is_empty();
        found |= pattern.binder.is_some() || pattern.alternatives.iter().any(has_payload);
    }
    let mut visit = |target: &Target| found |= matches!(target, Target::Match { .. });
    transition.target.each_target(&mut visit);
    found
}

/// Whether a guard has a `let` outside any named condition.
fn has_own_let(cond: &Cond) -> bool {
    matches!(cond, Cond::Let(..))
        || matches!(cond, Cond::All(parts) if parts.iter().any(has_own_let))
}

//! A reloadable file says only what rules can carry.

use crate::diagnostic::Diagnostics;
use crate::limits::RULE_TIMERS;
use crate::model::{Alternative, Cond, Target, Transition, Trigger};
use crate::plan::Plan;
use crate::syntax::Format;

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

//! A reloadable file says only what rules can carry.

use crate::diagnostic::Diagnostics;
use crate::limits;
use crate::model::{Cond, Piece, Target, Trigger};
use crate::plan::Plan;
use crate::syntax::Format;

pub(super) fn rules_can_carry_the_file(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    if let Some(include) = model
        .include
        .as_ref()
        .filter(|include| include.reloadable && include.format != Format::Json)
    {
        diags
            .error(&include.loc, "only tickstate's own JSON can be reloadable")
            .help("remove `reloadable`");
    }
    for id in model.transition_ids().filter(|&id| model.is_rule(id)) {
        let transition = &model[id];
        let has_pattern =
            |one: &crate::model::Alternative| !one.name.loc.in_file() && !one.payload.is_empty();
        let mut binds = matches!(&transition.guard, Some(guard) if has_own_let(guard));
        binds |= transition.trigger.pattern().is_some_and(|pattern| {
            pattern.binder.is_some() || pattern.alternatives.iter().any(has_pattern)
        });
        transition.target.each_target(&mut |target| {
            binds |= matches!(target, Target::Match { .. }) || matches!(target, Target::If { branches, .. } if branches.iter().any(|(cond, _)| has_own_let(cond)));
        });
        let mut takes = |piece: Piece<'_>| {
            binds |= matches!(piece, Piece::Code(code) if !code.takes.is_empty())
        };
        transition
            .effects
            .iter()
            .for_each(|effect| effect.each_piece(&mut takes));
        plan.changes_of(id)
            .flat_map(|change| &change.supplied)
            .for_each(|one| one.value.each_piece(&mut takes));
        if binds {
            diags
                .error(
                    &transition.loc,
                    "a reloadable file cannot use a template that has a pattern or a `take!`",
                )
                .help("use that template from the block: `state Name { use template; }`");
        }
    }
    for state in model.state_ids() {
        if let Some(extra) = model
            .transitions_of(state)
            .filter(|&id| model.is_rule(id) && matches!(model[id].trigger, Trigger::After(_)))
            .nth(limits::RULE_TIMERS)
        {
            diags.error(
                &model[extra].loc,
                format!(
                    "a state of a reloadable file has at most {} `after` transitions",
                    limits::RULE_TIMERS
                ),
            );
        }
    }
}

/// Whether a guard has a `let` outside any named condition.
fn has_own_let(cond: &Cond) -> bool {
    matches!(cond, Cond::Let(..))
        || matches!(cond, Cond::All(parts) if parts.iter().any(has_own_let))
}

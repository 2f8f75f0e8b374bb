//! Turns a target into a decision among outcomes.

use super::entry::Aim;
use super::{
    Below, Change, ChoiceId, Decision, Entry, Fate, Fill, Match, MatchArm, MatchId, MemoryKind,
    Next, Outcome, OutcomeId, Plan, PlannedChoice, Scope, Skip, StackChange, Supplied, Test,
};
use crate::model::{
    Cond, Destination, FieldId, Model, Previous, ROOT, Stacking, StateId, Target, TransitionId,
    Trigger,
};
use crate::source::Loc;

impl<'m> Plan<'m> {
    /// Where there is no `target`, as for an `else` that was left out, the transition is not enabled.
    pub(super) fn decide(&mut self, id: TransitionId, target: Option<&'m Target>) -> Decision {
        let Some(target) = target.filter(|_| self.budget > 0) else {
            return Decision::Nothing;
        };
        let outer = self
            .current_leaf
            .replace((target, OutcomeId(self.outcomes.len())));
        let decision: Decision = self.decide_target(id, target);
        self.current_leaf = outer;
        decision
    }

    fn decide_target(&mut self, id: TransitionId, target: &'m Target) -> Decision {
        match target {
            Target::None => self.take(id, false, None),
            Target::Stay => self.take(id, true, None),
            Target::Pass => self.leave_event(id, Fate::Passed),
            Target::Defer => self.leave_event(id, Fate::Kept),
            Target::Do(inner, effects) => {
                let first = self.outcomes.len();
                let decision = self.decide(id, Some(inner));
                let shared = self.model[id].effects.len();
                for outcome in &mut self.outcomes[first..] {
                    let at = outcome.effects.len() - shared;
                    outcome.effects.splice(at..at, effects);
                }
                decision
            }
            Target::States {
                destinations,
                reenter,
            } => self.decide_states(id, destinations, *reenter),
            Target::Previous(previous) => self.decide_previous(id, previous),
            Target::If {
                branches,
                otherwise,
            } => {
                let branch = |(cond, then): &'m (Cond, Target)| {
                    let test = Test::Cond(self.condition(id, cond));
                    (test, self.decide(id, Some(then)))
                };
                let branches = branches.iter().map(branch).collect();
                Decision::If(branches, Box::new(self.decide(id, otherwise.as_deref())))
            }
            Target::Match { scrutinee, arms } => {
                let place = MatchId(self.matches.len());
                let heads = arms.iter().map(|(pattern, guard, _)| MatchArm {
                    pattern,
                    guard: guard.as_ref(),
                    binds: Vec::new(),
                    guard_binds: Vec::new(),
                });
                self.matches.push(Match {
                    transition: id,
                    scrutinee,
                    bound: Vec::new(),
                    arms: heads.collect(),
                });
                let arms = arms.iter().map(|(_, _, then)| self.decide(id, Some(then)));
                Decision::Match(place, arms.collect())
            }
            Target::Choice(choice) => {
                let place = ChoiceId(self.choices.len());
                self.choices.push(PlannedChoice {
                    transition: id,
                    choice,
                    bound: Vec::new(),
                });
                let mut arms: Vec<Decision> = choice
                    .arms
                    .iter()
                    .map(|(_, then)| self.decide(id, Some(then)))
                    .collect();
                if choice.otherwise.is_some() || !choice.always_picks() {
                    arms.push(self.decide(id, choice.otherwise.as_deref()));
                }
                Decision::Choice(place, arms)
            }
            Target::Stacked(Stacking::Push, inner, _) => {
                let first = self.outcomes.len();
                let decision = self.decide(id, Some(inner));
                let changes = self.outcomes[first..]
                    .iter_mut()
                    .flat_map(|it| &mut it.change);
                // One that would suspend a whole region is reported.
                changes
                    .filter(|it| !it.scope.inclusive)
                    .for_each(|it| it.stack = StackChange::Push);
                decision
            }
            Target::Stacked(Stacking::Unwind, inner, _) => {
                let mut decision = self.decide(id, Some(inner));
                self.unwind(&mut decision);
                decision
            }
            Target::Pop(otherwise, loc) => self.decide_pop(id, otherwise.as_deref(), loc),
        }
    }

    /// There is a branch for each stack at or above the declaring state, the nearest first.
    fn decide_pop(
        &mut self,
        id: TransitionId,
        otherwise: Option<&'m Target>,
        loc: &'m Loc,
    ) -> Decision {
        let mut branches = Vec::new();
        for owner in Vec::from_iter(self.owners_from(self.model[id].source)) {
            let change = Change {
                scope: Scope::below(owner),
                entry: Entry::new(owner, Fill::Default, Below::Resumed),
                supplied: Vec::new(),
                next: Next::Resumed(owner),
                skip: Skip::Never,
                stack: StackChange::Pop,
                loc,
            };
            branches.push((
                Test::Suspends(owner, Vec::new()),
                self.take(id, true, Some(change)),
            ));
        }
        Decision::If(branches, Box::new(self.decide(id, otherwise)))
    }

    /// Gives each change in `decision` a branch for each stack that it may have to empty. A stack whose owner
    /// exits needs none, since it unwinds anyway.
    fn unwind(&mut self, decision: &mut Decision) {
        let plain = match decision {
            Decision::Nothing => return,
            Decision::Take(outcome) => *outcome,
            Decision::If(branches, otherwise) => {
                branches.iter_mut().for_each(|(_, then)| self.unwind(then));
                return self.unwind(otherwise);
            }
            Decision::Match(_, arms) | Decision::Choice(_, arms) => {
                return arms.iter_mut().for_each(|it| self.unwind(it));
            }
        };
        let Some(scope) = self[plain].change.as_ref().map(|it| it.scope) else {
            return;
        };
        let owners = self.owners_from(self.model[self[plain].transition].source);
        let (exiting, staying): (Vec<StateId>, Vec<StateId>) =
            owners.partition(|&it| scope.covers(self.model, it));
        let mut branches = Vec::new();
        for owner in staying {
            let mut outcome = self[plain].clone();
            outcome
                .change
                .iter_mut()
                .for_each(|it| it.stack = StackChange::Unwind(owner));
            branches.push((
                Test::Suspends(owner, exiting.clone()),
                Decision::Take(OutcomeId(self.outcomes.len())),
            ));
            self.outcomes.push(outcome);
        }
        *decision = Decision::If(branches, Box::new(Decision::Take(plain)));
    }

    fn take(&mut self, id: TransitionId, ends_list: bool, change: Option<Change<'m>>) -> Decision {
        let (written, leaf) = self
            .current_leaf
            .unwrap_or((&self.model[id].target, OutcomeId(self.outcomes.len())));
        self.outcomes.push(Outcome {
            transition: id,
            written,
            leaf,
            ends_list,
            fate: Fate::Taken,
            effects: self.model[id].effects.iter().collect(),
            change,
            bound: Vec::new(),
        });
        Decision::Take(OutcomeId(self.outcomes.len() - 1))
    }

    /// An outcome that does not use up its event.
    fn leave_event(&mut self, id: TransitionId, fate: Fate) -> Decision {
        let decision = self.take(id, fate == Fate::Kept, None);
        self.outcomes
            .last_mut()
            .into_iter()
            .for_each(|it| it.fate = fate);
        decision
    }

    /// `skip`, if the transition is of a kind that is skipped where it already leads.
    fn skip(&self, id: TransitionId, skip: Option<Skip>) -> Skip {
        let skips = match self.model[id].trigger {
            Trigger::Tick => true,
            Trigger::Always => !self.model.dialect.always_reenters,
            _ => false,
        };
        skip.filter(|_| skips).unwrap_or(Skip::Never)
    }

    fn decide_states(
        &mut self,
        id: TransitionId,
        all: &'m [Destination],
        reenter: bool,
    ) -> Decision {
        let model = self.model;
        let source = model[id].source;
        let scope = Scope::of_destinations(model, source, all, reenter);
        if scope.range(model).is_empty() {
            return self.take(id, true, None);
        }
        let state = all[0].state;
        let history = all[0].history.as_ref();
        let exits = scope.covers(model, state);
        let deep = history
            .filter(|_| model.is_compound(state))
            .map(|it| it.deep);
        let memory = deep.map(|deep| self.memory(MemoryKind::History { state, deep }));
        let written = history.and_then(|history| history.otherwise.as_deref());
        let otherwise = match written {
            Some(Target::States { destinations, .. }) => destinations[0].state,
            _ if model[state].initial_transition.is_some() => state,
            _ => model[state].initial.unwrap_or(state),
        };
        // A lone history's `else` may lead anywhere, so it is a branch with a scope of its own.
        let branch =
            written.filter(|_| all.len() == 1 && !matches!(model[id].trigger, Trigger::Initial));
        let mut aims: Vec<Aim<'m>> = all.iter().map(Aim::at).collect();
        aims[0].known = branch.is_some();
        let states = all.iter().map(|one| one.state);
        let is_below = states.clone().all(|it| model.is_below(it, source));
        let mut change = Change {
            scope,
            entry: self.enter(scope.top, &aims),
            supplied: Vec::new(),
            next: memory.map_or(Next::State(state), |memory| Next::History {
                memory,
                exits,
                otherwise,
            }),
            skip: self.skip(id, is_below.then(|| Skip::Active(states.collect()))),
            stack: StackChange::Nothing,
            loc: &all[0].loc,
        };
        change.supplied = supply(model, &change, all);
        let taken = self.take(id, true, Some(change));
        if branch.is_none() {
            return taken;
        }
        self.saved[state.0] |= memory.is_none();
        let test = Test::HasHistory {
            state,
            memory,
            exits,
        };
        Decision::If(vec![(test, taken)], Box::new(self.decide(id, branch)))
    }

    /// What exits depends on the leaf, so there is a branch for each level at which it can part
    /// from the declaring state, the deepest first.
    fn decide_previous(&mut self, id: TransitionId, previous: &'m Previous) -> Decision {
        let model = self.model;
        let source = model[id].source;
        let lane = model[source].lane;
        let except = previous.except.clone();
        let memory = self.memory(MemoryKind::Previous { lane, except });
        let fill = match previous.fresh && previous.loc.in_file() {
            true => Fill::AnyDefault,
            false => Fill::recalled(previous.fresh),
        };
        let skip = model.is_compound(source).then_some(Skip::Recalled(memory));
        let mut branches = Vec::new();
        let mut covered = 0;
        for top in model.up_the_lane(source) {
            let cases = &self[memory].cases;
            let inside = cases.partition_point(|case| case.state.0 < model[top].end)
                - cases.partition_point(|case| case.state <= top);
            let inclusive = top == source && previous.reenter;
            if inside == covered || (inclusive && !model.starts_lane(top)) {
                continue;
            }
            covered = inside;
            let below = Below::Restore(self.restore(memory, top, fill), None);
            let own = self.revived(top, previous.fresh || !inclusive, true);
            let change = Change {
                scope: Scope { top, inclusive },
                entry: Entry::new(top, own, below),
                supplied: Vec::new(),
                next: Next::Recalled(memory),
                skip: self.skip(id, skip.clone()),
                stack: StackChange::Nothing,
                loc: &previous.loc,
            };
            branches.push((
                Test::Recalls(memory, top),
                self.take(id, true, Some(change)),
            ));
        }
        let otherwise = self.decide(id, previous.otherwise.as_deref());
        Decision::If(branches, Box::new(otherwise))
    }
}

/// Matches each value with a field: first on its destination's own path, then in any other
/// entered state.
fn supply<'m>(model: &Model, change: &Change<'_>, all: &'m [Destination]) -> Vec<Supplied<'m>> {
    let mut supplied = Vec::new();
    for one in all {
        for (name, value) in &one.values {
            let field = None;
            supplied.push((one.state, Supplied { name, field, value }));
        }
    }
    if supplied.is_empty() {
        return Vec::new();
    }
    let entered = change.entered_states().into_iter().filter(|&it| it != ROOT);
    let mut open: Vec<FieldId> = entered.flat_map(|it| &model[it].fields).copied().collect();
    for anywhere in [false, true] {
        for (owner, one) in supplied.iter_mut().filter(|(_, one)| one.field.is_none()) {
            let fits = |&field: &FieldId| {
                let name = &model[field].name.rust;
                let state = model[field].state;
                (*name == one.name.rust || *name == one.name.text)
                    && (anywhere || model.contains(state, *owner) || model.contains(*owner, state))
            };
            one.field = open.iter().position(fits).map(|at| open.remove(at));
        }
    }
    supplied.into_iter().map(|(_, one)| one).collect()
}

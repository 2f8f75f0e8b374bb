//! Targets, and the values that they supply.

use super::code::Place;
use super::{Resolver, Scope};
use crate::model::{
    Choice, Destination, Finding, History, OperandKind, OriginKind, Previous, StateId, Target,
    Value,
};
use crate::source::Loc;
use crate::syntax::Stacking;
use crate::{names, syntax, tokens};

impl Resolver<'_> {
    /// A target with an error becomes [`Target::None`].
    pub(super) fn target(&mut self, target: &syntax::Target, scope: &Scope<'_>) -> Target {
        self.budget = self.budget.saturating_sub(1);
        match target {
            syntax::Target::None => Target::None,
            syntax::Target::Stay => Target::Stay,
            syntax::Target::Pass => self.passing(scope),
            syntax::Target::Defer => Target::Defer,
            syntax::Target::Do(inner, effects) => Target::Do(
                Box::new(self.target(inner, scope)),
                self.effects_of_do(effects, scope),
            ),
            syntax::Target::States {
                destinations,
                reenter,
            } => {
                let several = destinations.len() > 1
                    || matches!(scope.trigger, Some(syntax::Trigger::Initial));
                let destination = |one| self.destination(one, several, scope);
                let mut found: Vec<Destination> =
                    destinations.iter().filter_map(destination).collect();
                if found.len() == destinations.len()
                    && !found.is_empty()
                    && self.can_coexist(&found)
                    && self.can_stay_within(&found, *reenter, scope.state)
                {
                    self.keep_root_fields(&mut found, *reenter, scope.state);
                    return Target::States {
                        destinations: found,
                        reenter: *reenter,
                    };
                }
                self.model
                    .assumed_reachable
                    .extend(found.iter().map(|one| one.state));
                Target::None
            }
            syntax::Target::Previous(previous) => {
                let mut except = self.states(&previous.except, scope.state);
                except.extend(self.states_of_host(scope.state));
                except.sort_unstable();
                except.dedup();
                let otherwise = self.otherwise(previous.otherwise.as_deref(), scope);
                Target::Previous(Previous {
                    except,
                    fresh: previous.fresh,
                    reenter: previous.reenter,
                    otherwise,
                    loc: previous.loc.clone(),
                })
            }
            syntax::Target::If {
                branches,
                otherwise,
            } => {
                let branches = branches.iter().map(|(cond, target)| {
                    let mut scope = scope.clone();
                    let cond = self.guard(cond, &mut scope);
                    (cond, self.target(target, &scope))
                });
                Target::If {
                    branches: branches.collect(),
                    otherwise: self.otherwise(otherwise.as_deref(), scope),
                }
            }
            syntax::Target::Match { scrutinee, arms } => {
                let scrutinee = self.code(scrutinee, scope, Place::Guard);
                let arms = arms.iter().map(|(pattern, guard, target)| {
                    let mut scope = scope.clone();
                    scope.bind(pattern);
                    let guard = guard.as_ref().map(|guard| self.guard(guard, &mut scope));
                    (pattern.clone(), guard, self.target(target, &scope))
                });
                Target::Match {
                    scrutinee,
                    arms: arms.collect(),
                }
            }
            syntax::Target::Choice(choice) => {
                let roll = choice.roll.as_ref().map(|roll| self.number(roll, scope));
                let arms = choice.arms.iter().map(|(number, target)| {
                    (self.number(number, scope), self.target(target, scope))
                });
                Target::Choice(Choice {
                    roll,
                    arms: arms.collect(),
                    otherwise: self.otherwise(choice.otherwise.as_deref(), scope),
                })
            }
            syntax::Target::Stacked(stacking, inner, loc) => {
                self.stacked(*stacking, inner, loc, scope)
            }
            syntax::Target::Pop(otherwise, loc) => {
                Target::Pop(self.otherwise(otherwise.as_deref(), scope), loc.clone())
            }
        }
    }

    fn stacked(
        &mut self,
        stacking: Stacking,
        written: &syntax::Target,
        loc: &Loc,
        scope: &Scope<'_>,
    ) -> Target {
        let inner = self.target(written, scope);
        let word = stacking.word();
        if inner.has(|it| matches!(it, Target::Stacked(..) | Target::Pop(..))) {
            let message = format!(
                "the target of `{word}` cannot have a `push`, `pop` or `unwind` of its own"
            );
            self.diags
                .error(loc, message)
                .help(format!("move `{word}` to the branches that need it"));
            return inner;
        }
        if matches!(inner, Target::Stay | Target::Pass | Target::Defer) {
            self.diags
                .error(loc, format!("`{word}` needs a state to enter"))
                .help(format!("name one, or remove `{word}`"));
        }
        match inner {
            Target::None => inner,
            _ => Target::Stacked(stacking, Box::new(inner), loc.clone()),
        }
    }

    /// A roll, a weight or a score.
    fn number(&mut self, number: &syntax::Value, scope: &Scope<'_>) -> Value {
        match number {
            syntax::Value::Rust(code) => Value::Rust(self.code(code, scope, Place::Guard)),
            syntax::Value::Data(operand) => Value::Data(self.operand(operand, scope)),
        }
    }

    fn passing(&mut self, scope: &Scope<'_>) -> Target {
        if matches!(
            scope.trigger,
            Some(syntax::Trigger::Event(_) | syntax::Trigger::Error(_))
        ) {
            return Target::Pass;
        }
        self.diags
            .error(&scope.loc, "only an event or an error can be passed on")
            .help("remove `=> pass`: a tick goes on after a transition that has no target");
        Target::Stay
    }

    /// Checks each destination that is written with `within`.
    fn can_stay_within(
        &mut self,
        destinations: &[Destination],
        reenter: bool,
        source: StateId,
    ) -> bool {
        let Some(within) = destinations.iter().find(|it| it.within) else {
            return true;
        };
        let model = &self.model;
        let [name, here] = [within.state, source].map(|it| model.describe(it));
        let (message, fix) = if !model.contains(within.state, source) {
            (
                format!("`{name}` is not an ancestor of `{here}`"),
                format!(
                    "`within` names a state around this one; to go to `{name}`, write `=> {name}`"
                ),
            )
        } else if model[within.state].children.is_empty() {
            (
                format!("`{name}` has no children to start afresh"),
                format!("to leave and enter it again, write `=> {name}`"),
            )
        } else if reenter || destinations.len() > 1 {
            (
                format!("`within` keeps `{name}` active, so it stands alone"),
                format!("write `=> within {name}`, with no `reenter` and no other target"),
            )
        } else {
            return true;
        };
        self.diags.error(&within.loc, message).help(fix);
        false
    }

    fn otherwise(
        &mut self,
        target: Option<&syntax::Target>,
        scope: &Scope<'_>,
    ) -> Option<Box<Target>> {
        target.map(|target| Box::new(self.target(target, scope)))
    }

    fn destination(
        &mut self,
        written: &syntax::Destination,
        several: bool,
        scope: &Scope<'_>,
    ) -> Option<Destination> {
        let value = |one: &syntax::FieldValue| (one.name.clone(), self.value(&one.value, scope));
        let values = written.values.iter().map(value).collect();
        let state = match written.is_next {
            true => self.next_sibling(scope.state, &written.path.loc)?,
            false => self.state(&written.path, scope.state)?,
        };
        let history = written.history.as_ref();
        let mut history = history.map(|history| self.history(history, state, several, scope));
        if self.model[state].children.is_empty() && history.take().is_some() {
            let name = &self.model[state].name;
            let message = format!("`{name}` has no children, so it has no history");
            let fix = format!("go to `{name}` itself, or use the history of the state around it");
            self.diags.error(&written.path.loc, message).help(fix);
        }
        Some(Destination {
            state,
            values,
            history,
            within: written.within,
            loc: written.path.loc.clone(),
        })
    }

    /// With `confined`, the `else` must be plain states inside `state`: the rest of what is
    /// entered cannot depend on it.
    pub(super) fn history(
        &mut self,
        written: &syntax::History,
        state: StateId,
        confined: bool,
        scope: &Scope<'_>,
    ) -> History {
        let mut otherwise = self.otherwise(written.otherwise.as_deref(), scope);
        let fits = |one: &Destination| {
            self.model.is_below(one.state, state)
                && one.values.is_empty()
                && !one.within
                && (one.history.is_none()
                    || !self.model.dialect.reports(Finding::HistoryInFallback))
        };
        match otherwise.as_deref().filter(|_| confined) {
            None => {}
            Some(Target::States { destinations, .. }) if destinations.iter().all(fits) => {}
            Some(Target::None) => otherwise = None,
            Some(other) => {
                let name = &self.model[state].name;
                let mut loc = &name.loc;
                other.each_destination(&mut |destination| loc = &destination.loc);
                let message = format!(
                    "here, the history of `{name}` can only fall back to a plain state inside it"
                );
                let fix = "name a descendant, and give its fields defaults";
                self.diags.error(loc, message).help(fix);
                otherwise = None;
            }
        }
        History {
            deep: written.deep,
            fresh: written.fresh,
            otherwise,
        }
    }

    fn can_coexist(&mut self, destinations: &[Destination]) -> bool {
        let mut sorted: Vec<&Destination> = destinations.iter().collect();
        sorted.sort_by_key(|one| one.state);
        // In written order, any two that clash imply two neighbours that do.
        let clashes = |pair: &&[&Destination]| {
            !self.model.coexist(pair[0].state, pair[1].state)
                || (self.model.contains(pair[0].state, pair[1].state) && pair[0].history.is_some())
        };
        let Some(&[first, second]) = sorted.windows(2).find(clashes) else {
            return true;
        };
        let a = &self.model[first.state].name;
        let b = &self.model[second.state].name;
        let message = format!("`{a}` and `{b}` cannot be entered together");
        self.diags
            .error(&second.loc, message)
            .related(&first.loc, format!("`{a}` is the other target"))
            .help("each of several targets must be in its own region of a parallel state");
        false
    }

    fn value(&mut self, value: &syntax::Value, scope: &Scope<'_>) -> Value {
        match value {
            syntax::Value::Rust(code) => {
                let bare = tokens::lone_name(&code.tokens).as_ref().map(names::unraw);
                let bare = bare.filter(|name| !scope.bound.contains(name));
                match bare.and_then(|name| self.visible_field(&name, scope)) {
                    Some(field) => Value::Field(field, code.loc.clone()),
                    None => Value::Rust(self.code(code, scope, Place::Value)),
                }
            }
            syntax::Value::Data(operand) => {
                let operand = self.operand(operand, scope);
                if let OperandKind::Access(origin, steps) = &operand.kind
                    && let OriginKind::Field(field) = origin.kind
                    && steps.is_empty()
                    && self.model[field].variable.is_none()
                {
                    return Value::Field(field, operand.loc);
                }
                Value::Data(operand)
            }
        }
    }
}

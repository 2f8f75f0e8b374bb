//! Targets, and the values that they supply.

use proc_macro2::TokenTree;

use super::code::Place;
use super::{Resolver, Scope};
use crate::model::{
    Destination, History, OperandKind, Origin, OriginKind, Previous, StateId, Target, Value,
};
use crate::{names, syntax};

impl Resolver<'_> {
    /// A target with an error becomes [`Target::None`].
    pub(super) fn target(&mut self, target: &syntax::Target, scope: &Scope<'_>) -> Target {
        self.budget = self.budget.saturating_sub(1);
        match target {
            syntax::Target::None => Target::None,
            syntax::Target::Stay => Target::Stay,
            syntax::Target::States {
                destinations,
                reenter,
            } => {
                let several = destinations.len() > 1;
                let found: Vec<Destination> = destinations
                    .iter()
                    .filter_map(|one| self.destination(one, several, scope))
                    .collect();
                if found.len() == destinations.len()
                    && !found.is_empty()
                    && self.can_coexist(&found)
                {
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
                let mut except: Vec<StateId> = previous
                    .except
                    .iter()
                    .filter_map(|path| self.state(path, scope.state))
                    .collect();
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
                    (
                        self.condition(cond, &mut scope),
                        self.target(target, &scope),
                    )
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
                    let guard = guard
                        .as_ref()
                        .map(|guard| self.condition(guard, &mut scope));
                    (pattern.clone(), guard, self.target(target, &scope))
                });
                Target::Match {
                    scrutinee,
                    arms: arms.collect(),
                }
            }
        }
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
        let values = written
            .values
            .iter()
            .map(|one| (one.name.clone(), self.value(&one.value, scope)))
            .collect();
        let state = self.state(&written.path, scope.state)?;
        let mut history = written
            .history
            .as_ref()
            .map(|history| self.history(history, state, several, scope));
        if history.is_some() && self.model[state].children.is_empty() {
            let name = &self.model[state].name.text;
            self.diags
                .error(
                    &written.path.loc,
                    format!("`{name}` has no children, so it has no history"),
                )
                .help(format!(
                    "go to `{name}` itself, or use the history of the state around it"
                ));
            history = None;
        }
        Some(Destination {
            state,
            values,
            history,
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
                && (one.history.is_none() || self.model.dialect.lenient)
        };
        match otherwise.as_deref().filter(|_| confined) {
            None => {}
            Some(Target::States { destinations, .. }) if destinations.iter().all(fits) => {}
            Some(Target::None) => otherwise = None,
            Some(other) => {
                let mut loc = self.model[state].name.loc.clone();
                other.each_destination(&mut |destination| loc = destination.loc.clone());
                self.diags.error(&loc, format!("here, the history of `{}` can only fall back to a plain state inside it", self.model[state].name.text))
                    .help("name a descendant, and give its fields defaults");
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
        let (a, b) = (
            &self.model[first.state].name.text,
            &self.model[second.state].name.text,
        );
        self.diags
            .error(
                &second.loc,
                format!("`{a}` and `{b}` cannot be entered together"),
            )
            .related(&first.loc, format!("`{a}` is the other target"))
            .help("each of several targets must be in its own region of a parallel state");
        false
    }

    fn value(&mut self, value: &syntax::Value, scope: &Scope<'_>) -> Value {
        match value {
            syntax::Value::Rust(code) => {
                let bare = match &crate::tokens::list(code.tokens.clone())[..] {
                    [TokenTree::Ident(name)] => {
                        Some(names::unraw(name)).filter(|name| !scope.bound.contains(name))
                    }
                    _ => None,
                };
                match bare.and_then(|name| self.visible_field(&name, scope)) {
                    Some(field) => Value::Field(field, code.loc.clone()),
                    None => Value::Rust(self.code(code, scope, Place::Value)),
                }
            }
            syntax::Value::Data(operand) => {
                let operand = self.operand(operand, scope);
                match &operand.kind {
                    OperandKind::Access(
                        Origin {
                            kind: OriginKind::Field(field),
                            ..
                        },
                        steps,
                    ) if steps.is_empty() => Value::Field(*field, operand.loc),
                    _ => Value::Data(operand),
                }
            }
        }
    }
}

//! Guards and hooks: the same calls of the world that their printed Rust makes.

use super::commit::Built;
use super::{Event, Interpreter};
use crate::chart::{Guard, Hook, Number, Operator, Roll, StateId};
use crate::coverage::Feature;
use crate::world::Line;

/// The local names that a piece of code can see.
#[derive(Default)]
pub struct Bindings {
    pub payload: u32,
    pub bound: Vec<(u32, u32)>,
    /// The fields that an `initial =>` sees before their states are active.
    pub built: Vec<Built>,
    /// The argument of `enter(from)` or `exit(next)`.
    next: StateId,
}

impl Bindings {
    pub fn with_payload(payload: u32) -> Self {
        Self {
            payload,
            ..Self::default()
        }
    }
}

impl Interpreter<'_> {
    pub(super) fn number(&mut self, number: Number, bindings: &Bindings) -> u32 {
        match number {
            Number::Constant(number) => number,
            Number::Field(field) => bindings
                .built
                .iter()
                .find(|it| it.field == field)
                .map_or(self.now.values[field], |it| it.value),
            Number::Bound(label) => {
                let binding = bindings.bound.iter().find(|binding| binding.0 == label);
                binding.expect("only names in scope are read").1
            }
            Number::Count | Number::Gift => {
                self.coverage.note(Feature::PayloadRead);
                bindings.payload
            }
            Number::IsIn(state) => self.now.active[state].into(),
            Number::Dt => self.call.dt,
            Number::From => {
                self.coverage.note(Feature::EnterFrom);
                bindings.next as u32
            }
            Number::Elapsed(state) => {
                self.coverage.note(Feature::Elapsed);
                self.as_step(self.visits[state].age)
            }
            Number::Condition(index) => {
                self.coverage.note(Feature::ConditionInHook);
                self.holds(&Guard::Condition(index), &mut Bindings::default())
                    .into()
            }
            Number::Next => {
                self.coverage.note(Feature::ExitNext);
                bindings.next as u32
            }
        }
    }

    pub(super) fn roll(&mut self, roll: Roll, bindings: &Bindings) -> u32 {
        self.gate();
        let shown = self.number(roll.shown, bindings);
        self.world.roll(roll.label, shown)
    }

    pub(super) fn holds(&mut self, guard: &Guard, bindings: &mut Bindings) -> bool {
        match guard {
            Guard::Roll(roll, operator, right) => {
                let order = self.roll(*roll, bindings).cmp(right);
                match operator {
                    Operator::Less => order.is_lt(),
                    Operator::AtMost => order.is_le(),
                    Operator::Equal => order.is_eq(),
                    Operator::Unequal => order.is_ne(),
                    Operator::AtLeast => order.is_ge(),
                    Operator::Greater => order.is_gt(),
                }
            }
            Guard::Let(label, rest) => {
                self.gate();
                self.world.pick(*label).is_some_and(|number| {
                    self.coverage.note(Feature::LetGuard);
                    bindings.bound.push((*label, number));
                    rest.as_ref().is_none_or(|rest| self.holds(rest, bindings))
                })
            }
            Guard::Flag(flag) => self.world.flag(*flag),
            Guard::IsIn(state) => {
                self.coverage.note(Feature::IsIn);
                self.now.active[*state]
            }
            Guard::Condition(index) => {
                self.coverage.note(Feature::Condition);
                self.holds(&self.chart.conditions[*index], bindings)
            }
            Guard::Not(guard) => !self.holds(guard, bindings),
            Guard::All(guards) => guards.iter().all(|guard| self.holds(guard, bindings)),
            Guard::Any(guards) => guards.iter().any(|guard| self.holds(guard, bindings)),
        }
    }

    pub(super) fn run_hooks(&mut self, hooks: &[Hook], next: StateId) {
        let bindings = Bindings {
            next,
            ..Bindings::default()
        };
        for hook in hooks {
            self.run_hook(hook, &bindings);
        }
    }

    pub(super) fn run_hook(&mut self, hook: &Hook, bindings: &Bindings) {
        let code = match hook {
            Hook::Code(code) => code,
            Hook::Actions(actions) => return self.push_actions(actions, bindings),
        };
        self.gate();
        let shown = self.number(code.shown, bindings);
        self.world.log(Line::Hook(code.label, shown));
        for &field in &code.touched {
            self.world.log(Line::Field(self.now.values[field]));
            self.now.values[field] += 1;
            self.seen[field] = true;
        }
        if let Some((event, chance)) = code.raise
            && self.roll(
                Roll {
                    label: code.label,
                    shown: Number::Constant(0),
                },
                bindings,
            ) < chance
        {
            self.raise(Event::Sent(event));
        }
        if let Some(field) = code.taken {
            self.consume(field);
        }
    }

    fn push_actions(&mut self, actions: &[Number], bindings: &Bindings) {
        for &action in actions {
            let action = self.number(action, bindings);
            if self.call.actions.len() < self.room {
                self.coverage.note(Feature::Actions);
                self.call.actions.push(action);
            } else {
                self.overflow(Feature::ActionLimit);
            }
        }
    }
}

//! Random guards and hooks, which read only what is in scope.

use super::Generator;
use crate::chart::{Clock, Code, FieldId, Guard, Hook, Number, Operator, Roll, StateId};
use crate::generate::ROOT;
use crate::world::{Message, Name};

/// What the code at one place may read.
#[derive(Clone, Default)]
pub struct Scope {
    pub fields: Vec<FieldId>,
    pub locals: Vec<Number>,
}

impl Generator {
    pub(super) fn scope(&self, state: StateId) -> Scope {
        let around = || {
            self.chart
                .upwards(state)
                .filter(|&it| self.chart.holds(self.home, it))
        };
        let fields = around().flat_map(|id| &self.chart.states[id].fields);
        let asks = self.driver.more_numbers && !self.is_picking;
        let times = around().filter(|&it| asks && it % 3 == 0);
        Scope {
            fields: fields.copied().collect(),
            locals: times.map(Number::Elapsed).collect(),
        }
    }

    pub(super) fn scope_of_tick(&self, state: StateId) -> Scope {
        let mut scope = self.scope(state);
        (scope.locals).extend((self.chart.clock != Clock::Ticks).then_some(Number::Dt));
        scope
    }

    fn any_state(&mut self) -> StateId {
        self.home + self.rng.usize(1..=self.chart.below(self.home).len())
    }

    /// How many conditions are in sight. A used machine has none of its host's.
    fn conditions(&self) -> usize {
        if self.home == ROOT {
            self.chart.conditions.len()
        } else {
            0
        }
    }

    fn number(&mut self, scope: &Scope) -> Number {
        let number = match self.rng.u32(..20) {
            0..10 => self.pick(&scope.locals),
            10..16 => self.pick(&scope.fields).map(Number::Field),
            16 if !self.is_picking => Some(Number::IsIn(self.any_state())),
            _ => None,
        };
        let is_rust =
            |number: &Number| matches!(number, Number::IsIn(_) | Number::Dt | Number::Elapsed(_));
        number
            .filter(|number| !(self.in_file && is_rust(number)))
            .unwrap_or(Number::Constant(0))
    }

    pub(super) fn roll(&mut self, scope: &Scope) -> Roll {
        Roll {
            label: self.label(),
            shown: self.number(scope),
        }
    }

    /// A comparison that holds for one to four of the die's eight sides or, rarely, for seven.
    pub(super) fn comparison(&mut self) -> (Operator, u32) {
        let sides = self.rng.u32(1..=4);
        match self.rng.u32(..12) {
            0..3 => (Operator::Less, sides),
            3..5 => (Operator::AtMost, sides - 1),
            5..7 => (Operator::AtLeast, 8 - sides),
            7..9 => (Operator::Greater, 7 - sides),
            9..11 => (Operator::Equal, sides),
            _ => (Operator::Unequal, sides),
        }
    }

    pub(super) fn guard(&mut self, scope: &Scope, depth: u32) -> Guard {
        let conditions = self.conditions();
        let operand = |this: &mut Self| this.guard(scope, depth - 1);
        match self.rng.u32(..20) {
            0 if depth > 0 => Guard::Not(Box::new(operand(self))),
            1..3 if depth > 0 => Guard::All(vec![operand(self), operand(self)]),
            3 if depth > 0 => Guard::Any(vec![operand(self), operand(self)]),
            4..6 if self.style.regions && !self.is_picking => Guard::IsIn(self.any_state()),
            6..9 if conditions > 0 && !self.is_picking => {
                Guard::Condition(self.rng.usize(..conditions))
            }
            _ => {
                let (operator, right) = self.comparison();
                Guard::Roll(self.roll(scope), operator, right)
            }
        }
    }

    /// A guard for a place that allows `let`. What it binds joins the scope.
    pub(super) fn binding_guard(&mut self, scope: &mut Scope) -> Guard {
        if self.in_file || !self.percent(20) {
            return self.guard(scope, 2);
        }
        let label = self.label();
        scope.locals.push(Number::Bound(label));
        let rest = self.percent(40).then(|| Box::new(self.guard(scope, 1)));
        Guard::Let(label, rest)
    }

    pub(super) fn code(&mut self, scope: &Scope) -> Code {
        let raise = (self.style.raise && self.percent(25)).then(|| {
            let event = Message(self.one_of(&Name::ALL), self.rng.u32(..3));
            (event, self.one_of(&[1, 2, 4, 8]))
        });
        let conditions = self.conditions();
        let shows_condition = self.driver.more_numbers && conditions > 0 && self.percent(15);
        Code {
            label: self.label(),
            shown: match shows_condition {
                true => Number::Condition(self.rng.usize(..conditions)),
                false => self.number(scope),
            },
            touched: self.some_of(scope.fields.clone(), 40),
            raise,
            taken: None,
        }
    }

    pub(super) fn actions(&mut self, scope: &Scope) -> Hook {
        let action = |this: &mut Self| match this.number(scope) {
            Number::Constant(_) => Number::Constant(this.label()),
            number => number,
        };
        Hook::Actions((0..self.rng.u32(1..3)).map(|_| action(self)).collect())
    }

    /// Code, if given, and perhaps a list of actions before or after it.
    pub(super) fn hooks(&mut self, code: Option<Code>, scope: &Scope) -> Vec<Hook> {
        let mut hooks = Vec::from_iter(code.map(Hook::Code));
        if self.chart.actions && self.percent(35) {
            let actions = self.actions(scope);
            hooks.insert(self.rng.usize(..=hooks.len()), actions);
        }
        hooks
    }

    pub(super) fn add_hooks(&mut self, state: StateId) {
        let (scope, in_tick) = (self.scope(state), self.scope_of_tick(state));
        let fields = self.chart.states[state].fields.clone();
        // A field's drop is traced only once a hook has seen it.
        let mut enter = (!fields.is_empty() || self.percent(40)).then(|| Code {
            touched: fields,
            ..self.code(&scope)
        });
        if let Some(enter) = enter
            .as_mut()
            .filter(|_| self.driver.more_numbers && self.percent(40))
        {
            enter.shown = Number::From;
        }
        let mut exit = self.percent(45).then(|| self.code(&scope));
        if let Some(exit) = exit.as_mut().filter(|_| self.percent(50)) {
            exit.shown = Number::Next;
        }
        let has_tick = !self.chart.is_final(state) && self.percent(40);
        let tick = has_tick.then(|| self.code(&in_tick));
        self.chart.states[state].enter = self.hooks(enter, &scope);
        self.chart.states[state].exit = self.hooks(exit, &scope);
        if !self.style.is_sleepy {
            self.chart.states[state].tick = self.hooks(tick, &in_tick);
        }
    }
}

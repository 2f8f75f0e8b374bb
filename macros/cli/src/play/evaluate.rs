//! Works out guards and operands. Whatever needs a value that has not been set has none, and a test of it fails.

use serde_json::Value as Json;
use tickstate::__private::operand::{self, Value as Plain};
use tickstate::__private::playing;
use tickstate_compiler::describe;
use tickstate_compiler::model::{
    Builtin, Code, Cond, Delay, Formula, Function, Model, Operand, OperandKind, OriginKind,
    Quantum, Timer, Type, UseId, Value,
};
use tickstate_compiler::syntax::Constant;
use tickstate_compiler::tokens;

use super::turn::Turn;
use super::{clock, names};

/// A fraction is like a literal in Rust: it takes the float type that it meets.
fn plain(value: &Json) -> Plain<'_> {
    match value {
        Json::Null => Plain::Null,
        Json::Bool(it) => Plain::Bool(*it),
        Json::Number(_) => number(value),
        Json::String(it) => Plain::Text(it),
        Json::Array(_) | Json::Object(_) => Plain::Other,
    }
}

fn number(value: &Json) -> Plain<'static> {
    let whole: Option<i128> = value.as_number().and_then(|it| it.as_i128());
    whole
        .map(Plain::Signed)
        .or(value.as_f64().map(Plain::Literal))
        .unwrap_or(Plain::Other)
}

/// JSON has no infinity, so the largest number stands in.
fn from_number(value: Plain<'_>) -> Json {
    match value {
        Plain::Signed(it) => (it.clamp(i64::MIN.into(), i64::MAX.into()) as i64).into(),
        // By way of its shortest digits, so that it equals the literal that a person would write.
        Plain::F32(it) if it.is_finite() => format!("{it:?}").parse().unwrap_or_default(),
        _ => value.rounded().clamp(f64::MIN, f64::MAX).into(),
    }
}

pub(super) fn constant(constant: &Constant) -> Json {
    match constant {
        Constant::Null => Json::Null,
        Constant::Bool(it) => (*it).into(),
        Constant::Integer(it) => {
            serde_json::Number::from_i128(*it).map_or((*it as f64).into(), Json::Number)
        }
        Constant::Float(it) => (*it).into(),
        Constant::Text(it) => it.as_str().into(),
    }
}

/// The value of Rust that is only a literal.
pub(super) fn literal(code: &Code) -> Option<Json> {
    tokens::text(&code.written).replace('_', "").parse().ok()
}

impl Turn<'_, '_> {
    /// What the game would supply under this name.
    pub(super) fn supplied(&mut self, name: &str) -> Option<Json> {
        let value: Option<Json> = self.machine.supplied.get(name).cloned();
        self.outcome.read.push(name.to_owned());
        self.outcome
            .unset
            .extend(value.is_none().then(|| name.to_owned()));
        value
    }

    pub(super) fn is_true(&mut self, name: &str) -> bool {
        let holds: bool = self.supplied(name) == Some(Json::Bool(true));
        self.outcome.tests.push(holds);
        holds
    }

    pub(super) fn holds(&mut self, cond: &Cond) -> bool {
        let model: &Model = self.model;
        let holds: bool = match cond {
            Cond::Named(name, _)
                if names::is_supplied(model, cond)
                    || self.machine.supplied.get(&name.text).is_some() =>
            {
                return self.is_true(&name.text);
            }
            Cond::Named(_, inner) => return self.holds(inner),
            Cond::Not(inner) => return !self.holds(inner),
            Cond::All(parts) => return parts.iter().all(|it| self.holds(it)),
            Cond::Any(parts) => return parts.iter().any(|it| self.holds(it)),
            Cond::Compare(sides, _) => match [&sides.0, &sides.2].map(|it| self.operand(it)) {
                [Some(left), Some(right)] => {
                    operand::compare(plain(&left), playing::op(sides.1), plain(&right))
                }
                _ => false,
            },
            Cond::Truth(value) => self.operand(value) == Some(Json::Bool(true)),
            Cond::In(_) | Cond::Rust(_) | Cond::Let(..) => match Formula::new(model, cond) {
                Formula::Other(_) => return self.is_true(&describe::condition(model, cond)),
                formula => formula.holds(&|state| self.game.is_in(self.machine, state)),
            },
        };
        self.outcome.tests.push(holds);
        holds
    }

    pub(super) fn operand(&mut self, operand: &Operand) -> Option<Json> {
        let model: &Model = self.model;
        match &operand.kind {
            OperandKind::Constant(it) => Some(constant(it)),
            OperandKind::Access(origin, _) => match origin.kind {
                OriginKind::Elapsed(timer) => Some(self.elapsed(timer)),
                OriginKind::Field(field) if model[field].variable.is_some() => {
                    let value: &Json = &self.machine.states.variables[field.0];
                    Some(if model[field].variable == Some(Type::Number) {
                        value.as_f64().into()
                    } else {
                        value.clone()
                    })
                }
                _ if names::is_step(model, origin) => {
                    Some(self.time(self.step, model.clock.quantum))
                }
                _ => self.supplied(&describe::operand(model, operand)),
            },
            OperandKind::Call(function, args) => self.function(operand, function, args),
            OperandKind::Test(cond) => Some(self.holds(cond).into()),
            OperandKind::Arithmetic(sides) => {
                let [left, right] = [&sides.0, &sides.2].map(|it| self.operand(it));
                Some(from_number(playing::calculate(
                    number(&left?),
                    sides.1,
                    number(&right?),
                )))
            }
            OperandKind::Given(..) => None,
        }
    }

    /// A call has the value that is set for it as it is written, or else that for its function. A built-in
    /// needs neither.
    fn function(&mut self, call: &Operand, function: &Function, args: &[Operand]) -> Option<Json> {
        let names: [String; 2] = [
            describe::operand(self.model, call),
            function.name.text.clone(),
        ];
        let name: Option<&String> = names
            .iter()
            .find(|it| self.machine.supplied.get(it).is_some());
        let Some(builtin) = function
            .builtin()
            .filter(|_| name.is_none() && !args.is_empty())
        else {
            return self.supplied(name.unwrap_or(&names[0]));
        };
        let args: Vec<Option<Json>> = args.iter().map(|it| self.operand(it)).collect();
        let args: Vec<Json> = args.into_iter().collect::<Option<_>>()?;
        match (builtin, &args[..]) {
            (Builtin::Distance, [from, to]) if from.is_array() || to.is_array() => {
                let [from, to] = [from, to].map(|it| {
                    it.as_array()
                        .map_or(std::slice::from_ref(it), Vec::as_slice)
                });
                let part =
                    |point: &[Json], at: usize| point.get(at).and_then(Json::as_f64).unwrap_or(0.0);
                let squares =
                    (0..from.len().max(to.len())).map(|at| (part(from, at) - part(to, at)).powi(2));
                Some(squares.sum::<f64>().sqrt().into())
            }
            _ => playing::builtin(builtin, &args, &mut |it| Ok::<_, ()>(number(it)))
                .ok()
                .map(from_number),
        }
    }

    fn elapsed(&self, timer: Timer) -> Json {
        let time: u128 = self.machine.states.times[timer.state.0][usize::from(timer.in_ticks)];
        self.time(
            time,
            if timer.in_ticks {
                Quantum::Count(None)
            } else {
                self.model.clock.quantum
            },
        )
    }

    /// A time as a file reads it: in seconds, or in counts.
    fn time(&self, time: u128, quantum: Quantum) -> Json {
        match quantum {
            Quantum::Nanosecond => (time as f64 / 1e9).into(),
            Quantum::Count(_) => u64::try_from(time).unwrap_or(u64::MAX).into(),
        }
    }

    pub(super) fn value(&mut self, value: &Value) -> Option<Json> {
        match value {
            Value::Field(field, _) if self.model[*field].variable.is_some() => {
                Some(self.machine.states.variables[field.0].clone())
            }
            Value::Field(field, _) => self.supplied(&self.model[*field].name.text),
            Value::Rust(code) => {
                literal(code).or_else(|| self.supplied(&tokens::text(&code.written)))
            }
            Value::Data(operand) => self.operand(operand),
        }
    }

    /// A delay that is set is a time, as for `tick`.
    pub(super) fn delay(&mut self, delay: &Delay, written_in: UseId) -> Option<u128> {
        let value: Json = match delay {
            Delay::Fixed(quanta) => return Some(*quanta),
            Delay::Rust(code) => {
                literal(code).or_else(|| self.supplied(&tokens::text(&code.written)))?
            }
            Delay::Data(operand) => self.operand(operand)?,
        };
        match value {
            Json::String(text) => self.game.clock.parse(&text).ok(),
            _ => Some(clock::quanta(self.model, written_in, value.as_f64()?)),
        }
    }

    /// Lets later guards read an operand under the name `to`. Nothing need be known of it.
    pub(super) fn transfer(&mut self, value: &Operand, to: &str) {
        match &value.kind {
            OperandKind::Access(origin, _) if names::is_supplied_origin(self.model, origin) => self
                .machine
                .supplied
                .copy(&describe::operand(self.model, value), to),
            _ => self
                .operand(value)
                .iter()
                .for_each(|it| self.machine.supplied.set(to, it)),
        }
    }

    /// An argument of an action: its value, or if it has none the way that it is written.
    pub(super) fn shown(&mut self, operand: &Operand) -> String {
        let (read, unset) = (self.outcome.read.len(), self.outcome.unset.clone());
        let value: Option<Json> = self.operand(operand);
        self.outcome.read.truncate(read);
        self.outcome.unset = unset;
        value.map_or_else(
            || describe::operand(self.model, operand),
            |it| it.to_string(),
        )
    }
}

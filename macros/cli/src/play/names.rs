//! The names that `set` takes, each with values that are worth trying.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use tickstate_compiler::describe;
use tickstate_compiler::model::{
    Choice, Cond, Construct, Delay, Effect, Formula, Model, Operand, OperandKind, Origin,
    OriginKind, Piece, Quantum, Timer, TransitionId, Trigger, Type, Value,
};
use tickstate_compiler::plan::Plan;
use tickstate_compiler::tokens;

use super::evaluate::{constant, literal};

/// What a machine reads from outside.
#[derive(Default)]
pub struct Names {
    /// For each name, values on both sides of each test that reads it. A name that only stands for others has none.
    pub values: BTreeMap<String, Vec<Json>>,
    /// The numbers that the time in a state is compared with.
    pub times: Vec<(Timer, f64)>,
}

/// Whether a named condition has its value from `set`, because it is Rust or is not in the file.
pub(super) fn is_supplied(model: &Model, cond: &Cond) -> bool {
    let mut has_rust: bool = false;
    cond.each_piece(&mut |it| has_rust |= matches!(it, Piece::Code(_)));
    let formula: Formula<'_> = Formula::new(model, cond);
    model.is_in_missing_block(cond)
        || has_rust && formula.first_other().is_some() && formula.states().is_empty()
}

pub(super) fn is_step(model: &Model, origin: &Origin) -> bool {
    origin.kind == OriginKind::Copied && origin.parameter.is_none() && !model.header.standalone
}

/// Whether an accessor reads what the game would supply.
pub(super) fn is_supplied_origin(model: &Model, origin: &Origin) -> bool {
    match origin.kind {
        OriginKind::Elapsed(_) => false,
        OriginKind::Field(field) => model[field].variable.is_none(),
        _ => !is_step(model, origin),
    }
}

/// The name under which a payload is said to fit the pattern of a transition.
pub(super) fn of_pattern(model: &Model, id: TransitionId) -> String {
    describe::trigger(model, &model[id].trigger, model[id].written_in).1
}

fn flags() -> Vec<Json> {
    vec![false.into(), true.into()]
}

fn numbers() -> Vec<Json> {
    vec![0.into(), 1.into(), 1000.into()]
}

/// Values that are equal to a constant, below it and above it.
fn around(constant: &Json) -> Vec<Json> {
    match (constant, constant.as_i64(), constant.as_f64()) {
        (_, Some(it), _) => [it, it.saturating_add(1), it.saturating_sub(1), 0]
            .map(Json::from)
            .into(),
        (_, _, Some(it)) => [
            it,
            it.abs() * 2.0 + 1.0,
            if it > 0.0 { 0.0 } else { it - 1.0 },
        ]
        .map(Json::from)
        .into(),
        (Json::String(text), ..) => vec![constant.clone(), format!("{text}?").into(), "".into()],
        (Json::Null, ..) => vec![Json::Null, 1.into()],
        _ => flags(),
    }
}

/// Calls `visit` with an operand and each one in it, but not with those in its conditions.
fn each_operand<'o>(operand: &'o Operand, visit: &mut dyn FnMut(&'o Operand)) {
    visit(operand);
    match &operand.kind {
        OperandKind::Call(function, args) if function.builtin().is_some() => {
            args.iter().for_each(|it| each_operand(it, visit))
        }
        OperandKind::Arithmetic(sides) => [&sides.0, &sides.2]
            .into_iter()
            .for_each(|it| each_operand(it, visit)),
        _ => {}
    }
}

impl Names {
    pub(super) fn new(plan: &Plan<'_>) -> Self {
        let model: &Model = plan.model;
        let mut names: Self = Self::default();
        let busy = model.states.iter().flat_map(|it| &it.busy).map(|it| &it.1);
        let guards = model.transitions.iter().flat_map(|it| it.conditions());
        guards
            .chain(busy)
            .chain(model.subsets.iter().map(|it| &it.condition))
            .for_each(|it| names.condition(model, it));
        for id in model.transition_ids() {
            let transition = &model[id];
            let is_partial = |it: &tickstate_compiler::model::Pattern| {
                it.alternatives.iter().any(|it| !it.is_whole())
            };
            if transition.trigger.pattern().is_some_and(is_partial)
                && !matches!(transition.trigger, Trigger::Error(_))
            {
                names.add(of_pattern(model, id), flags());
            }
            transition
                .trigger
                .delay()
                .into_iter()
                .chain(&transition.cooldown)
                .for_each(|it| names.delay(model, it));
            transition
                .all_effects()
                .into_iter()
                .for_each(|it| names.effect(model, it));
        }
        model
            .lasting
            .iter()
            .for_each(|it| names.delay(model, &it.delay));
        model
            .states
            .iter()
            .flat_map(|it| &it.hooks)
            .for_each(|it| names.effect(model, &it.effect));
        for written in &plan.matches {
            names.add(
                tokens::text(&written.scrutinee.written),
                written
                    .arms
                    .iter()
                    .map(|it| tokens::text(it.pattern).into())
                    .collect(),
            );
        }
        plan.choices
            .iter()
            .for_each(|it| names.choice(model, it.choice));
        for one in plan
            .outcomes
            .iter()
            .flat_map(|it| &it.change)
            .flat_map(|it| &it.supplied)
            .filter(|it| !matches!(it.value, Value::Rust(_)))
        {
            names.value(
                model,
                one.value,
                &for_variable(one.field.and_then(|it| model[it].variable)),
            );
        }
        for field in model.fields.iter().filter(|it| it.variable.is_some()) {
            names.add(field.name.text.clone(), Vec::new());
        }
        names
    }

    fn add(&mut self, name: String, values: Vec<Json>) {
        let known: &mut Vec<Json> = self.values.entry(name).or_default();
        for value in values {
            if !known.contains(&value) {
                known.push(value);
            }
        }
    }

    fn condition(&mut self, model: &Model, cond: &Cond) {
        match cond {
            Cond::Named(name, _) if is_supplied(model, cond) => {
                self.add(name.text.clone(), flags())
            }
            Cond::Named(name, inner) => {
                self.add(name.text.clone(), Vec::new());
                self.condition(model, inner);
            }
            Cond::Not(inner) => self.condition(model, inner),
            Cond::All(parts) | Cond::Any(parts) => {
                parts.iter().for_each(|it| self.condition(model, it))
            }
            Cond::Compare(sides, _) => self.comparison(model, [&sides.0, &sides.2]),
            Cond::Truth(value) => self.operand(model, value, &flags()),
            _ if Formula::new(model, cond).first_other().is_some() => {
                self.add(describe::condition(model, cond), flags())
            }
            _ => {}
        }
    }

    fn comparison(&mut self, model: &Model, sides: [&Operand; 2]) {
        let mut constants: Vec<Json> = Vec::new();
        let mut timers: Vec<Timer> = Vec::new();
        for side in sides {
            each_operand(side, &mut |it| match &it.kind {
                OperandKind::Constant(it) => constants.push(constant(it)),
                OperandKind::Access(
                    Origin {
                        kind: OriginKind::Elapsed(timer),
                        ..
                    },
                    _,
                ) => timers.push(*timer),
                _ => {}
            });
        }
        let numeric: Vec<f64> = constants.iter().filter_map(Json::as_f64).collect();
        self.times.extend(
            timers
                .iter()
                .flat_map(|&timer| numeric.iter().map(move |&it| (timer, it))),
        );
        let mut values: Vec<Json> = constants.iter().flat_map(around).collect();
        // Arithmetic can put the turning point anywhere, but most often between these.
        if numeric.len() > 1 {
            let far: f64 = numeric.iter().map(|it| it.abs().ceil() + 1.0).product();
            values.extend([far as i64, -far as i64].map(Json::from));
        }
        if constants.is_empty() {
            let is_bool: bool = sides.iter().any(|it| model.type_of(it) == Some(Type::Bool));
            values = if is_bool { flags() } else { numbers() };
        }
        sides
            .into_iter()
            .for_each(|it| self.operand(model, it, &values));
    }

    fn operand(&mut self, model: &Model, operand: &Operand, values: &[Json]) {
        each_operand(operand, &mut |it| match &it.kind {
            OperandKind::Access(origin, _) if is_supplied_origin(model, origin) => {
                self.add(describe::operand(model, it), values.into())
            }
            OperandKind::Call(function, _) => {
                self.add(function.name.text.clone(), Vec::new());
                self.add(
                    describe::operand(model, it),
                    if function.builtin().is_some() {
                        Vec::new()
                    } else {
                        values.into()
                    },
                );
            }
            OperandKind::Test(cond) => self.condition(model, cond),
            _ => {}
        });
    }

    fn value(&mut self, model: &Model, value: &Value, values: &[Json]) {
        match value {
            Value::Field(field, _) if model[*field].variable.is_none() => {
                self.add(model[*field].name.text.clone(), values.into())
            }
            Value::Rust(code) if literal(code).is_none() => {
                self.add(tokens::text(&code.written), values.into())
            }
            Value::Data(operand) => self.operand(model, operand, values),
            _ => {}
        }
    }

    fn delay(&mut self, model: &Model, delay: &Delay) {
        let second: Json = match model.clock.quantum {
            Quantum::Count(Some(rate)) => (rate.counts_in(1_000_000_000) as u64).into(),
            _ => 1.into(),
        };
        match delay {
            Delay::Rust(code) if literal(code).is_none() => {
                self.add(tokens::text(&code.written), vec![second])
            }
            Delay::Data(operand) => self.operand(model, operand, &[second]),
            _ => {}
        }
    }

    fn effect(&mut self, model: &Model, effect: &Effect) {
        match effect {
            Effect::Set(
                Origin {
                    kind: OriginKind::Field(field),
                    ..
                },
                value,
            ) => self.operand(model, value, &for_variable(model[*field].variable)),
            Effect::Action(Construct::Data(_, fields))
            | Effect::Raise(Construct::Data(_, fields)) => {
                fields.iter().for_each(|it| self.operand(model, &it.1, &[]))
            }
            Effect::Call(Operand {
                kind: OperandKind::Call(_, args),
                ..
            }) => args.iter().for_each(|it| self.operand(model, it, &[])),
            _ => {}
        }
    }

    fn choice(&mut self, model: &Model, choice: &Choice) {
        let fixed = |value: &Value| match value {
            Value::Rust(code) => literal(code)?.as_f64(),
            Value::Data(Operand {
                kind: OperandKind::Constant(it),
                ..
            }) => constant(it).as_f64(),
            _ => None,
        };
        let weights: Vec<f64> = choice
            .arms
            .iter()
            .map(|it| fixed(&it.0).unwrap_or(1.0).max(0.0))
            .collect();
        let total: f64 = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        // The middle of each arm's share.
        let rolls = (0..weights.len())
            .map(|at| (weights[..at].iter().sum::<f64>() + weights[at] / 2.0) / total);
        let rolls: Vec<Json> = rolls.map(|it| ((it * 1e6).round() / 1e6).into()).collect();
        choice
            .roll
            .iter()
            .for_each(|it| self.value(model, it, &rolls));
        let scores: [Json; 3] = [
            1.into(),
            0.into(),
            (total.ceil() as i64).saturating_add(1).into(),
        ];
        choice
            .arms
            .iter()
            .for_each(|it| self.value(model, &it.0, &scores));
    }
}

fn for_variable(variable: Option<Type>) -> Vec<Json> {
    match variable {
        None => Vec::new(),
        Some(Type::Bool) => flags(),
        Some(_) => numbers(),
    }
}

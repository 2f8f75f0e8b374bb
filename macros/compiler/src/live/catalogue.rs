//! All that a live machine compiles: the pieces of its block and its file, and those that any chart may need.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};

use super::key::{machine_key, type_key};
use super::piece::{Does, Piece, is_split};
use super::place::{Held, Place, Places};
use crate::model::{
    Cond, Construct, Delay, Effect, Enum, FieldId, Function, HOST, Model, Moment, Operand,
    OperandKind, Origin, OriginKind, ROOT, Timer, TransitionId, Type, Value, generated,
};
use crate::names::{Name, unraw};
use crate::plan::{ConditionId, Decision, Plan, Test};
use crate::source::Loc;
use crate::syntax::{Comparison, Constant, Passing};

/// One compiled piece.
pub struct Entry {
    pub piece: Piece,
    pub key: String,
    /// The fields that it is lent.
    pub fields: Vec<FieldId>,
    /// The variant whose payload a file's accessors read in it, and whether that is a signal.
    pub payload: Option<(Name, bool)>,
}

/// The types of fields. Each is a *class*: a value can go to any field of its class.
pub struct Classes {
    /// The first three are those of a file's variables.
    pub types: Vec<TokenStream>,
    /// The class of each spelling of a type, by its key.
    pub of_key: HashMap<String, usize>,
}

impl Classes {
    /// A field that moves between two spellings of a type shows that they are one.
    fn new(plan: &Plan<'_>) -> Self {
        let model: &Model = plan.model;
        let mut classes = Self {
            types: Vec::new(),
            of_key: HashMap::new(),
        };
        let own = [quote!(i32), quote!(f32), quote!(bool)];
        for ty in own.iter().chain(model.fields.iter().map(|it| &it.ty)) {
            classes.of_key.entry(type_key(ty)).or_insert_with(|| {
                classes.types.push(ty.clone());
                classes.types.len() - 1
            });
        }
        let changes = plan.outcomes.iter().flat_map(|it| &it.change);
        for one in changes.flat_map(|it| &it.supplied) {
            if let (Value::Field(from, _), Some(to)) = (
                one.value,
                one.field.filter(|&it| model[it].variable.is_none()),
            ) {
                let both: [usize; 2] =
                    [*from, to].map(|it| classes.of_key[&type_key(&model[it].ty)]);
                let merged = classes.of_key.values_mut().filter(|it| both.contains(it));
                merged.for_each(|it| *it = both[0].min(both[1]));
            }
        }
        classes
    }

    pub fn of(&self, ty: &TokenStream) -> Option<usize> {
        self.of_key.get(&type_key(ty)).copied()
    }
}

pub struct Catalogue<'p> {
    plan: &'p Plan<'p>,
    pub places: Places<'p>,
    pub classes: Classes,
    /// A piece that holds a name comes before those that use it, since rustc infers types in that order.
    pub entries: Vec<Entry>,
    seen: HashSet<String>,
}

impl<'p> Catalogue<'p> {
    pub fn new(plan: &'p Plan<'p>) -> Self {
        let model: &Model = plan.model;
        let mut all = Self {
            plan,
            places: Places::new(plan),
            classes: Classes::new(plan),
            entries: Vec::new(),
            seen: HashSet::new(),
        };
        for state in model.state_ids() {
            for hook in &model[state].hooks {
                let place: Place =
                    Place::state(model, state, hook.moment == Moment::Tick, hook.written_in);
                all.effect(&hook.effect, Piece::hook(model, hook, &place));
            }
            for (written_in, cond) in &model[state].busy {
                all.condition(
                    cond,
                    Vec::new(),
                    false,
                    &Place::state(model, state, true, *written_in),
                );
            }
            let has_code = |it: &&FieldId| {
                state != ROOT && model[**it].default.is_some() && model[**it].variable.is_none()
            };
            for &field in model[state].fields.iter().filter(has_code) {
                all.add(Piece::default(model, field));
            }
        }
        for (at, hook) in model.machine_hooks.iter().enumerate() {
            let place: Place =
                Place::state(model, model[hook.written_in].state, false, hook.written_in);
            all.add(Piece::new(Does::MachineHook(at), &place));
        }
        for subset in &model.subsets {
            let place: Place = Place::state(
                model,
                model[subset.written_in].state,
                true,
                subset.written_in,
            );
            all.condition(&subset.condition, Vec::new(), false, &place);
        }
        for (state, cond) in &model.spare_conditions {
            all.condition(
                cond,
                Vec::new(),
                false,
                &Place::state(model, *state, true, HOST),
            );
        }
        for countdown in &plan.countdowns {
            all.delay(
                countdown.delay,
                &Place::state(model, countdown.state, false, countdown.written_in),
            );
        }
        model.transition_ids().for_each(|id| all.transition(id));
        all.what_any_chart_may_need();
        all
    }

    fn add(&mut self, piece: Piece) {
        let payload = piece
            .payload_of(self.plan.model)
            .map(|(name, is_signal)| (name.clone(), is_signal));
        for argument in piece.arguments.clone() {
            self.operand(&argument.operand, &piece.place);
        }
        self.add_with(piece, payload);
    }

    fn add_with(&mut self, piece: Piece, payload: Option<(Name, bool)>) {
        let model: &Model = self.plan.model;
        let key: String = piece.key(self.plan, payload.as_ref().map(|it| (&it.0, it.1)));
        let fields: Vec<FieldId> = piece.fields(self.plan);
        let looks = |&it: &FieldId| {
            (
                &model[it].name.rust,
                self.classes.of(&model[it].ty),
                machine_key(model, model[it].written_in),
            )
        };
        if self.seen.insert(format!(
            "{key} {:?}",
            Vec::from_iter(fields.iter().map(looks))
        )) {
            self.entries.push(Entry {
                piece,
                key,
                fields,
                payload,
            });
        }
    }

    fn transition(&mut self, id: TransitionId) {
        let plan: &Plan<'_> = self.plan;
        let model: &Model = plan.model;
        let place: Place = Place::transition(model, id);
        if let Some(delay) = model[id].trigger.delay() {
            self.delay(delay, &Place::state(model, place.state, false, place.block));
        }
        if super::looks_at_payload(&model[id].trigger) {
            self.add(Piece::new(Does::Fits, &place));
        }
        let taken: Vec<Held> = self.places.taken(id);
        if !taken.is_empty() {
            self.add(Piece::new(Does::Take(taken), &place));
        }
        plan.guards[id.0].into_iter().for_each(|it| self.test(it));
        self.decision(&plan.decisions[id.0]);
    }

    fn test(&mut self, id: ConditionId) {
        self.condition(
            self.plan[id].cond,
            self.places.binds(id),
            false,
            &self.places.condition(id),
        );
    }

    fn decision(&mut self, decision: &Decision) {
        let plan: &Plan<'_> = self.plan;
        let model: &Model = plan.model;
        match decision {
            Decision::Nothing => {}
            Decision::If(branches, otherwise) => {
                for (test, then) in branches {
                    if let Test::Cond(id) = test {
                        self.test(*id);
                    }
                    self.decision(then);
                }
                self.decision(otherwise);
            }
            Decision::Match(id, arms) => {
                self.add(Piece::new(Does::Match(*id), &self.places.matched(*id)));
                arms.iter().for_each(|it| self.decision(it));
            }
            Decision::Choice(id, arms) => {
                let place: Place = self.places.choice(*id);
                for number in plan[*id].choice.numbers() {
                    if self.needs_piece(number, &place) {
                        self.add(Piece::score(model, number, &place));
                    }
                }
                arms.iter().for_each(|it| self.decision(it));
            }
            Decision::Take(id) => {
                let mut places = self.places.outcome(*id).into_iter();
                for (effect, place) in plan[*id].effects.iter().zip(&mut places) {
                    self.effect(effect, Piece::effect(model, effect, &place));
                }
                for (one, place) in plan[*id]
                    .change
                    .iter()
                    .flat_map(|it| &it.supplied)
                    .zip(places)
                {
                    let is_converted: bool =
                        one.field.is_none_or(|it| model[it].variable.is_some());
                    match one.value {
                        Value::Field(..) => {}
                        Value::Data(value) if is_converted => self.operand(value, &place),
                        value => {
                            self.needs_piece(value, &place);
                            self.add(Piece::value(model, value, one.field, &place));
                        }
                    }
                }
            }
        }
    }

    /// Adds what a file's value is made of, and tells whether the interpreter may be unable to work it out.
    fn needs_piece(&mut self, value: &Value, place: &Place) -> bool {
        let Value::Data(operand) = value else {
            return true;
        };
        self.operand(operand, place);
        is_opaque(self.plan.model, operand)
    }

    fn delay(&mut self, delay: &Delay, place: &Place) {
        let needs_piece: bool = match delay {
            Delay::Fixed(_) => false,
            Delay::Rust(_) => true,
            Delay::Data(operand) => self.needs_piece(&Value::Data(operand.clone()), place),
        };
        if needs_piece {
            self.add(Piece::delay(self.plan.model, delay, place));
        }
    }

    fn effect(&mut self, effect: &Effect, piece: Piece) {
        let place: Place = piece.place.clone();
        match effect {
            Effect::Set(_, value) => return self.operand(value, &place),
            Effect::Call(Operand {
                kind: OperandKind::Call(_, args),
                ..
            }) => args.iter().for_each(|it| self.operand(it, &place)),
            Effect::Action(Construct::Data(_, fields))
            | Effect::Raise(Construct::Data(_, fields)) => {
                fields.iter().for_each(|it| self.operand(&it.1, &place));
            }
            _ => {}
        }
        self.add(piece);
    }

    fn condition(&mut self, cond: &Cond, binds: Vec<Held>, has_others: bool, place: &Place) {
        let model: &Model = self.plan.model;
        if !is_split(cond, !binds.is_empty()) {
            return self.add(Piece::test(cond, binds, has_others, place));
        }
        match cond {
            Cond::Rust(_) | Cond::Let(..) | Cond::In(_) => {}
            Cond::Named(_, inner) | Cond::Not(inner) => {
                self.condition(inner, Vec::new(), has_others, place)
            }
            Cond::All(parts) | Cond::Any(parts) => parts
                .iter()
                .for_each(|it| self.condition(it, Vec::new(), true, place)),
            Cond::Truth(operand) => self.operand(operand, place),
            Cond::Compare(sides, _) => {
                let (left, written, right) = &**sides;
                self.operand(left, place);
                self.operand(right, place);
                for (_, other) in Comparison::ALL {
                    if is_opaque(model, left)
                        && is_opaque(model, right)
                        && (written.orders() || !other.orders())
                    {
                        self.add(Piece::comparison(model, [left, right], other, place));
                    }
                }
            }
        }
    }

    fn operand(&mut self, operand: &Operand, place: &Place) {
        match &operand.kind {
            OperandKind::Constant(_) | OperandKind::Given(..) => return,
            OperandKind::Test(cond) => return self.condition(cond, Vec::new(), true, place),
            OperandKind::Arithmetic(sides) => {
                return [&sides.0, &sides.2]
                    .into_iter()
                    .for_each(|it| self.operand(it, place));
            }
            OperandKind::Access(
                Origin {
                    kind: OriginKind::Field(_),
                    ..
                },
                steps,
            ) if steps.is_empty() => return,
            OperandKind::Access(..) => {}
            OperandKind::Call(_, args) => args.iter().for_each(|it| self.operand(it, place)),
        }
        let piece: Piece = Piece::operand(self.plan.model, operand, place);
        let payload = piece
            .payload_of(self.plan.model)
            .map(|it| (it.0.clone(), it.1));
        self.add_with(piece, payload);
    }

    /// The parameters, the times, the payloads, the actions, the events and the exposed functions.
    fn what_any_chart_may_need(&mut self) {
        let model: &Model = self.plan.model;
        let place: Place = Place::state(model, ROOT, true, HOST);
        let params = model.header.params.iter().enumerate();
        for (at, _) in params.filter(|it| it.1.pattern.is_none()) {
            self.operand(&whole(parameter(model, at)), &place);
        }
        for step in model[HOST].step.iter().cloned() {
            self.operand(&whole(origin(step, OriginKind::Copied)), &place);
        }
        let timer = Timer {
            state: ROOT,
            in_ticks: false,
        };
        self.operand(
            &whole(origin(
                generated::elapsed(timer, Span::call_site()),
                OriginKind::Elapsed(timer),
            )),
            &place,
        );

        for (declared, is_signal) in [(&model.signals, true), (&model.events, false)] {
            for variant in own_variants(declared)
                .iter()
                .filter(|it| !it.fields.is_empty())
            {
                for member in variant.member_names() {
                    let kind = OriginKind::Payload {
                        moves: false,
                        of_signal: is_signal,
                    };
                    let read: Operand = whole(origin(format_ident!("__payload_{member}"), kind));
                    self.add_with(
                        Piece::operand(model, &read, &place),
                        Some((variant.name.clone(), is_signal)),
                    );
                }
                self.add(Piece::new(
                    Does::Open(is_signal, variant.name.rust.clone()),
                    &place,
                ));
            }
        }
        for (declared, is_event) in [(&model.actions, false), (&model.events, true)] {
            for variant in own_variants(declared)
                .iter()
                .filter(|it| it.fields.len() <= super::MOST_ARGUMENTS)
            {
                self.add(Piece::new(
                    Does::Send(is_event, variant.name.rust.clone()),
                    &place,
                ));
            }
        }
        for (index, exposed) in model
            .exposed
            .iter()
            .enumerate()
            .filter(|it| it.1.written_in == HOST)
        {
            let sample = |it: &crate::syntax::ExposedArg| {
                let constant = if it.seen_as == Type::Text {
                    Constant::Text(String::new())
                } else {
                    Constant::Null
                };
                Operand {
                    kind: OperandKind::Constant(constant),
                    loc: Loc::default(),
                }
            };
            let lent: Vec<Origin> = exposed
                .parameters
                .iter()
                .map(|&at| parameter(model, at))
                .collect();
            let function = Function {
                name: exposed.written.name.clone(),
                bound: None,
                exposed: Some((index, lent)),
            };
            let kind =
                OperandKind::Call(function, exposed.written.args.iter().map(sample).collect());
            let call = Operand {
                kind,
                loc: Loc::default(),
            };
            if exposed.written.result.is_some() {
                self.operand(&call, &place);
            }
            self.add(Piece::effect(model, &Effect::Call(call), &place));
        }
    }
}

/// The variants of an enum that the machine declares itself.
pub fn own_variants(declared: &Option<Enum>) -> &[crate::model::Variant] {
    declared
        .as_ref()
        .filter(|it| it.external.is_none())
        .map_or(&[], |it| &it.variants)
}

/// Whether only rustc knows the type of an operand.
fn is_opaque(model: &Model, operand: &Operand) -> bool {
    matches!(
        operand.kind,
        OperandKind::Access(..) | OperandKind::Call(..)
    ) && model.type_of(operand).is_none()
}

fn origin(variable: proc_macro2::Ident, kind: OriginKind) -> Origin {
    Origin {
        text: unraw(&variable),
        variable,
        kind,
        parameter: None,
    }
}

fn parameter(model: &Model, at: usize) -> Origin {
    let param = &model.header.params[at];
    let kind: OriginKind = match param.passing {
        Passing::Value => OriginKind::Copied,
        _ => OriginKind::Reference,
    };
    Origin {
        parameter: Some(at),
        ..origin(param.name.clone(), kind)
    }
}

fn whole(origin: Origin) -> Operand {
    Operand {
        kind: OperandKind::Access(origin, Vec::new()),
        loc: Loc::default(),
    }
}

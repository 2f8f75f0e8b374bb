//! The pieces that a reloadable machine compiles by themselves, for its rules to combine.

use std::collections::HashMap;

use proc_macro2::TokenStream;

use super::key::{Key, Keyed, primitive};
use crate::model::{
    Cond, Construct, Effect, Enum, FieldId, Model, Operand, OperandKind, ROOT, StateId,
    TransitionId, Trigger, Value, Variant,
};
use crate::plan::{Member, Plan};
use crate::syntax::Comparison;
use crate::{names, tokens};

/// One piece, and a place where its names mean what they should.
#[derive(Debug)]
pub struct Compiled<T> {
    /// The piece, which reads any payload by reference.
    pub piece: T,
    /// The innermost state whose fields it reads, or the root.
    pub state: StateId,
    /// The transition whose pattern binds the payload that it reads.
    pub payload: Option<TransitionId>,
}

/// The pieces of one kind.
#[derive(Debug)]
pub struct Shelf<T> {
    /// Each piece once.
    pub pieces: Vec<Compiled<T>>,
    places: HashMap<Key, usize>,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self {
            pieces: Vec::new(),
            places: HashMap::new(),
        }
    }
}

impl<T: Keyed> Shelf<T> {
    /// The index of the piece that says the same as `piece` does in `state`.
    pub fn find(&self, model: &Model, piece: &T, state: StateId) -> Option<usize> {
        self.places.get(&piece.key(model, state)).copied()
    }

    /// Adds a piece for its own state, and for each other whose fields have the same names and types.
    fn add(&mut self, model: &Model, piece: &T, state: StateId, transition: Option<TransitionId>) {
        let key = piece.key(model, state);
        if self.places.contains_key(&key) {
            return;
        }
        let mentions = piece.mentions();
        let binds = |id: &TransitionId| {
            let mut bound = model[*id]
                .trigger
                .pattern()
                .into_iter()
                .flat_map(|it| &it.names);
            bound.any(|it| mentions.has(&names::unraw(&it.name)))
        };
        let looks = |&it: &FieldId| (&model[it].name.rust, tokens::text(&model[it].ty));
        let is_alike = |a: &[FieldId], b: &[FieldId]| {
            a.len() == b.len() && a.iter().map(looks).eq(b.iter().map(looks))
        };
        let innermost = &key.fields[key.fields.len().saturating_sub(1)..];
        let fields = (0..model.fields.len()).map(FieldId);
        let namesakes = fields.filter(|&other| is_alike(innermost, &[other]));
        for state in namesakes.map(|field| model[field].state).chain([state]) {
            let there = piece.key(model, state);
            if is_alike(&there.fields, &key.fields) && !self.places.contains_key(&there) {
                let mut piece = piece.clone();
                piece.detach();
                // Other states share the piece, so it may assume no more than its fields' states.
                let state = there.fields.last().map_or(ROOT, |&it| model[it].state);
                let payload = transition.filter(binds);
                self.places.insert(there, self.pieces.len());
                self.pieces.push(Compiled {
                    piece,
                    state,
                    payload,
                });
            }
        }
    }
}

/// A value that a transition can move: a member of a state, or of a payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Of a state.
    Member(StateId, Member),
    /// Of a signal, by the index of the signal and of its field.
    Signal(usize, usize),
    /// Of an event, likewise.
    Event(usize, usize),
}

/// The class of each type, by its text.
type Classes = HashMap<String, usize>;

fn variants(declared: &Option<Enum>) -> &[Variant] {
    declared.as_ref().map_or(&[], |it| &it.variants)
}

/// Everything that rules can refer to.
#[derive(Debug, Default)]
pub struct Catalogue {
    /// Accessors and whole function calls.
    pub operands: Shelf<Operand>,
    /// Conditions in Rust, and comparisons of two operands.
    pub tests: Shelf<Cond>,
    /// Transfers, each with the class of its type.
    pub values: Shelf<(Value, usize)>,
    /// Actions and raised events.
    pub effects: Shelf<Effect>,
    /// The types of fields. Each is a *class*: a value can go to any field of its class.
    pub types: Vec<TokenStream>,
    /// The class of each field.
    pub classes: Vec<usize>,
    /// Every part with its class, if it is a field or a payload's. Inner states come first, so that
    /// parts drop in the same order as they do in place.
    pub parts: Vec<(Part, Option<usize>)>,
    /// The Rust names of the events that rules can wait for.
    pub events: Vec<String>,
}

impl Catalogue {
    /// The catalogue of the compiled file.
    pub fn new(plan: &Plan<'_>) -> Self {
        let model = plan.model;
        let mut catalogue = Self::default();
        let class_of = catalogue.classify(plan);
        for state in model.state_ids().rev() {
            let of_root = model[ROOT].fields.iter().filter(|_| state == ROOT);
            let members = of_root.copied().map(Member::Field);
            for member in members.chain(plan.layout.own(state).iter().copied()) {
                let class = match member {
                    Member::Below(_) => continue,
                    Member::Field(field) => Some(catalogue.classes[field.0]),
                    _ => None,
                };
                catalogue.parts.push((Part::Member(state, member), class));
            }
        }
        catalogue.add_payloads(variants(&model.signals), Part::Signal, &class_of);
        catalogue.add_payloads(variants(&model.events), Part::Event, &class_of);
        let events = variants(&model.events).iter();
        catalogue.events = events.map(|it| it.name.rust.clone()).collect();
        catalogue.add_plain(model, variants(&model.actions), Effect::Action);
        catalogue.add_plain(model, variants(&model.events), Effect::Raise);
        for id in model.transition_ids().filter(|&id| model.is_rule(id)) {
            catalogue.add_transition(plan, id);
        }
        catalogue
    }

    /// Adds each member of a payload that some field could take.
    fn add_payloads(
        &mut self,
        variants: &[Variant],
        part: fn(usize, usize) -> Part,
        class_of: &Classes,
    ) {
        for (index, variant) in variants.iter().enumerate() {
            for (at, field) in variant.fields.iter().enumerate() {
                let class = class_of.get(&tokens::text(&field.ty));
                self.parts
                    .extend(class.map(|&it| (part(index, at), Some(it))));
            }
        }
    }

    /// Adds an effect for each variant with no payload, whether or not the file uses it.
    fn add_plain(&mut self, model: &Model, variants: &[Variant], effect: fn(Construct) -> Effect) {
        for variant in variants.iter().filter(|it| it.fields.is_empty()) {
            let effect = effect(Construct::Data(variant.name.clone(), Vec::new()));
            self.effects.add(model, &effect, ROOT, None);
        }
    }

    /// Gives each field a class. A transfer between two spellings of a type shows that they are one.
    fn classify(&mut self, plan: &Plan<'_>) -> Classes {
        let model = plan.model;
        let texts = Vec::from_iter(model.fields.iter().map(|it| tokens::text(&it.ty)));
        let mut class_of = Classes::new();
        for (text, field) in texts.iter().zip(&model.fields) {
            class_of.entry(text.clone()).or_insert_with(|| {
                self.types.push(field.ty.clone());
                self.types.len() - 1
            });
        }
        let rules = model.transition_ids().filter(|&id| model.is_rule(id));
        let changes = rules.flat_map(|id| plan.changes_of(id));
        for one in changes.flat_map(|change| &change.supplied) {
            if let (Value::Field(from, _), Some(to)) = (one.value, one.field) {
                let [from, to] = [*from, to].map(|field| class_of[&texts[field.0]]);
                for class in class_of.values_mut().filter(|class| **class == to) {
                    *class = from;
                }
            }
        }
        self.classes = texts.iter().map(|text| class_of[text]).collect();
        class_of
    }

    /// The name of a class's type, if rules can give it any constant.
    pub fn primitive(&self, class: usize) -> Option<String> {
        primitive(&self.types[class])
    }

    /// The index of a part.
    pub fn part(&self, part: Part) -> Option<usize> {
        self.parts.iter().position(|&(other, _)| other == part)
    }

    /// The part of the payload of transition `id` that `value` is, if it is just that, and is of `class`.
    pub fn bare_payload(
        &self,
        model: &Model,
        id: TransitionId,
        value: &Value,
        class: usize,
    ) -> Option<usize> {
        let Value::Data(operand) = value else {
            return None;
        };
        let OperandKind::Access(origin, steps) = &operand.kind else {
            return None;
        };
        let index = model[id].trigger.pattern()?.alternatives.first()?.variant;
        let (declared, part): (_, fn(usize, usize) -> Part) = match &model[id].trigger {
            Trigger::Signal(_) => (&model.signals, Part::Signal),
            _ => (&model.events, Part::Event),
        };
        let is_read = |name: &String| origin.variable == format!("__payload_{name}");
        let at = variants(declared)
            .get(index)?
            .member_names()
            .iter()
            .position(is_read)?;
        let found = self.part(part(index, at))?;
        (steps.is_empty() && self.parts[found].1 == Some(class)).then_some(found)
    }

    fn add_transition(&mut self, plan: &Plan<'_>, id: TransitionId) {
        let model = plan.model;
        let source = model[id].source;
        if let Trigger::Event(pattern) = &model[id].trigger {
            for one in &pattern.alternatives {
                if !self.events.contains(&one.name.rust) {
                    self.events.push(one.name.rust.clone());
                }
            }
        }
        for cond in model[id].conditions() {
            self.add_condition(model, cond, id);
        }
        for effect in model[id].all_effects() {
            self.effects.add(model, effect, source, Some(id));
        }
        for one in plan.changes_of(id).flat_map(|change| &change.supplied) {
            let Some(class) = one.field.map(|field| self.classes[field.0]) else {
                continue;
            };
            if let Value::Data(operand) = one.value {
                self.add_operand(model, operand, id);
            }
            let is_payload = self.bare_payload(model, id, one.value, class).is_some();
            if !is_payload && !matches!(one.value, Value::Field(..)) {
                let piece = (one.value.clone(), class);
                self.values.add(model, &piece, source, Some(id));
            }
        }
    }

    fn add_condition(&mut self, model: &Model, cond: &Cond, id: TransitionId) {
        let source = model[id].source;
        match cond {
            Cond::Not(inner) => self.add_condition(model, inner, id),
            Cond::Named(_, inner) if !inner.binds() => self.add_condition(model, inner, id),
            Cond::Rust(_) | Cond::Let(..) | Cond::Named(..) => {
                self.tests.add(model, cond, source, Some(id))
            }
            Cond::All(parts) | Cond::Any(parts) => parts
                .iter()
                .for_each(|it| self.add_condition(model, it, id)),
            Cond::In(_) => {}
            Cond::Truth(operand) => self.add_operand(model, operand, id),
            Cond::Compare(sides, loc) => {
                let (left, written, right) = &**sides;
                self.add_operand(model, left, id);
                self.add_operand(model, right, id);
                // The two may be of the user's own types, which only compiled code can compare.
                let is_opaque = |it: &Operand| {
                    matches!(it.kind, OperandKind::Access(..) | OperandKind::Call(..))
                };
                for (_, other) in Comparison::ALL {
                    if is_opaque(left) && is_opaque(right) && (written.orders() || !other.orders())
                    {
                        let sides = Box::new((left.clone(), other, right.clone()));
                        let cond = Cond::Compare(sides, loc.clone());
                        self.tests.add(model, &cond, source, Some(id));
                    }
                }
            }
        }
    }

    fn add_operand(&mut self, model: &Model, operand: &Operand, id: TransitionId) {
        match &operand.kind {
            OperandKind::Constant(_) | OperandKind::Given(..) => return,
            OperandKind::Test(cond) => return self.add_condition(model, cond, id),
            OperandKind::Call(_, args) => {
                args.iter().for_each(|arg| self.add_operand(model, arg, id))
            }
            OperandKind::Arithmetic(sides) => {
                self.add_operand(model, &sides.0, id);
                self.add_operand(model, &sides.2, id);
            }
            OperandKind::Access(..) => {}
        }
        self.operands
            .add(model, operand, model[id].source, Some(id));
    }
}

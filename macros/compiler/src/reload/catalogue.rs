//! The pieces that a reloadable machine compiles by themselves, for its rules to combine.

use std::collections::HashMap;

use proc_macro2::TokenStream;

use super::key::{Key, Keyed, primitive};
use crate::model::{
    Cond, Construct, Effect, FieldId, Model, Operand, OperandKind, Origin, OriginKind, ROOT,
    StateId, Target, TransitionId, Trigger, Value,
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
        let (key, mentions) = (piece.key(model, state), piece.mentions());
        if self.places.contains_key(&key) {
            return;
        }
        let binds = |id: &TransitionId| {
            model[*id].trigger.pattern().is_some_and(|pattern| {
                pattern
                    .bindings
                    .iter()
                    .any(|name| mentions.has(&names::unraw(name)))
            })
        };
        let alike = |a: FieldId, b: FieldId| {
            model[a].name.rust == model[b].name.rust
                && tokens::text(&model[a].ty) == tokens::text(&model[b].ty)
        };
        let namesakes = key.fields.last().into_iter().flat_map(|&last| {
            (0..model.fields.len())
                .map(FieldId)
                .filter(move |&other| alike(last, other))
        });
        for state in namesakes.map(|field| model[field].state).chain([state]) {
            let there = piece.key(model, state);
            let same = there.fields.len() == key.fields.len()
                && there
                    .fields
                    .iter()
                    .zip(&key.fields)
                    .all(|(&a, &b)| alike(a, b));
            if same && !self.places.contains_key(&there) {
                let mut piece = piece.clone();
                piece.detach();
                // Other states share the piece, so it may assume no more than its fields' states.
                let owners = there.fields.iter().map(|&field| model[field].state);
                let state = owners.max().unwrap_or(ROOT);
                self.places.insert(there, self.pieces.len());
                self.pieces.push(Compiled {
                    piece,
                    state,
                    payload: transition.filter(binds),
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
            let own = model[state]
                .fields
                .iter()
                .filter(|_| state == ROOT)
                .map(|&field| Member::Field(field));
            for member in own
                .chain(plan.layout.own(state).iter().copied())
                .filter(|member| !matches!(member, Member::Below(_)))
            {
                let class = if let Member::Field(field) = member {
                    Some(catalogue.classes[field.0])
                } else {
                    None
                };
                catalogue.parts.push((Part::Member(state, member), class));
            }
        }
        for (declared, part) in [
            (&model.signals, Part::Signal as fn(usize, usize) -> Part),
            (&model.events, Part::Event),
        ] {
            for (index, variant) in declared
                .iter()
                .flat_map(|declared| declared.variants.iter().enumerate())
            {
                let classes = variant
                    .fields
                    .iter()
                    .map(|field| class_of.get(&tokens::text(&field.ty)).copied());
                catalogue.parts.extend(
                    classes
                        .enumerate()
                        .filter(|(_, class)| class.is_some())
                        .map(|(at, class)| (part(index, at), class)),
                );
            }
        }
        catalogue.events.extend(
            model
                .events
                .iter()
                .flat_map(|events| &events.variants)
                .map(|variant| variant.name.rust.clone()),
        );
        for (declared, effect) in [
            (&model.actions, Effect::Action as fn(Construct) -> Effect),
            (&model.events, Effect::Raise),
        ] {
            for variant in declared
                .iter()
                .flat_map(|declared| &declared.variants)
                .filter(|variant| variant.fields.is_empty())
            {
                catalogue.effects.add(
                    model,
                    &effect(Construct::Data(variant.name.clone(), Vec::new())),
                    ROOT,
                    None,
                );
            }
        }
        model
            .transition_ids()
            .filter(|&id| model.is_rule(id))
            .for_each(|id| catalogue.add_transition(plan, id));
        catalogue
    }

    /// Gives each field a class. A transfer between two spellings of a type shows that they are one.
    fn classify(&mut self, plan: &Plan<'_>) -> HashMap<String, usize> {
        let model = plan.model;
        let texts: Vec<String> = model
            .fields
            .iter()
            .map(|field| tokens::text(&field.ty))
            .collect();
        let mut class_of: HashMap<String, usize> = HashMap::new();
        for (text, field) in texts.iter().zip(&model.fields) {
            class_of.entry(text.clone()).or_insert_with(|| {
                self.types.push(field.ty.clone());
                self.types.len() - 1
            });
        }
        for one in plan
            .outcomes
            .iter()
            .filter(|outcome| model.is_rule(outcome.transition))
            .flat_map(|outcome| &outcome.change)
            .flat_map(|change| &change.supplied)
        {
            if let (Value::Field(from, _), Some(to)) = (one.value, one.field) {
                let (from, to) = (class_of[&texts[from.0]], class_of[&texts[to.0]]);
                class_of
                    .values_mut()
                    .filter(|class| **class == to)
                    .for_each(|class| *class = from);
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
        let Value::Data(Operand {
            kind:
                OperandKind::Access(
                    Origin {
                        variable,
                        kind: OriginKind::Payload { .. },
                        ..
                    },
                    steps,
                ),
            ..
        }) = value
        else {
            return None;
        };
        let (declared, part): (_, fn(usize, usize) -> Part) = match &model[id].trigger {
            Trigger::Signal(_) => (&model.signals, Part::Signal),
            _ => (&model.events, Part::Event),
        };
        let index = model[id]
            .trigger
            .pattern()?
            .alternatives
            .first()
            .filter(|_| steps.is_empty())?
            .variant;
        let mut members = declared
            .as_ref()?
            .variants
            .get(index)?
            .fields
            .iter()
            .enumerate();
        let at = members.position(|(at, field)| {
            *variable
                == format!(
                    "__payload_{}",
                    field.name.as_ref().map_or(at.to_string(), names::unraw)
                )
        })?;
        self.part(part(index, at))
            .filter(|&found| self.parts[found].1 == Some(class))
    }

    fn add_transition(&mut self, plan: &Plan<'_>, id: TransitionId) {
        let (model, transition) = (plan.model, &plan.model[id]);
        if let Trigger::Event(pattern) = &transition.trigger {
            let new: Vec<String> = pattern
                .alternatives
                .iter()
                .map(|one| one.name.rust.clone())
                .filter(|name| !self.events.contains(name))
                .collect();
            self.events.extend(new);
        }
        transition
            .guard
            .iter()
            .for_each(|guard| self.add_condition(model, guard, id));
        transition.target.each_target(&mut |target| {
            if let Target::If { branches, .. } = target {
                branches
                    .iter()
                    .for_each(|(cond, _)| self.add_condition(model, cond, id));
            }
        });
        transition
            .effects
            .iter()
            .for_each(|effect| self.effects.add(model, effect, transition.source, Some(id)));
        for one in plan.changes_of(id).flat_map(|change| &change.supplied) {
            let Some(class) = one.field.map(|field| self.classes[field.0]) else {
                continue;
            };
            if let Value::Data(operand) = one.value {
                self.add_operand(model, operand, id);
            }
            if !matches!(one.value, Value::Field(..))
                && self.bare_payload(model, id, one.value, class).is_none()
            {
                self.values.add(
                    model,
                    &(one.value.clone(), class),
                    transition.source,
                    Some(id),
                );
            }
        }
    }

    fn add_condition(&mut self, model: &Model, cond: &Cond, id: TransitionId) {
        match cond {
            Cond::Rust(_) | Cond::Let(..) => {
                self.tests.add(model, cond, model[id].source, Some(id))
            }
            Cond::Named(_, inner) if inner.binds() => {
                self.tests.add(model, cond, model[id].source, Some(id))
            }
            Cond::Named(_, inner) | Cond::Not(inner) => self.add_condition(model, inner, id),
            Cond::All(parts) | Cond::Any(parts) => parts
                .iter()
                .for_each(|part| self.add_condition(model, part, id)),
            Cond::In(_) => {}
            Cond::Truth(operand) => self.add_operand(model, operand, id),
            Cond::Compare(sides, loc) => {
                let (left, comparison, right) = &**sides;
                [left, right]
                    .into_iter()
                    .for_each(|side| self.add_operand(model, side, id));
                if [left, right].iter().any(|side| {
                    matches!(side.kind, OperandKind::Constant(_) | OperandKind::Test(_))
                }) {
                    return;
                }
                // The two may be of the user's own types, which only compiled code can compare.
                let is_equality =
                    |comparison| matches!(comparison, Comparison::Equal | Comparison::NotEqual);
                for (_, other) in Comparison::ALL
                    .into_iter()
                    .filter(|&(_, other)| is_equality(other) || !is_equality(*comparison))
                {
                    self.tests.add(
                        model,
                        &Cond::Compare(Box::new((left.clone(), other, right.clone())), loc.clone()),
                        model[id].source,
                        Some(id),
                    );
                }
            }
        }
    }

    fn add_operand(&mut self, model: &Model, operand: &Operand, id: TransitionId) {
        match &operand.kind {
            OperandKind::Constant(_) => return,
            OperandKind::Test(cond) => return self.add_condition(model, cond, id),
            OperandKind::Call(_, args) => {
                args.iter().for_each(|arg| self.add_operand(model, arg, id))
            }
            OperandKind::Access(..) => {}
        }
        self.operands
            .add(model, operand, model[id].source, Some(id));
    }
}

//! The pieces of Rust that a live machine compiles by themselves.

use super::place::{Held, Place, mentions_of, used};
use crate::model::{
    self, Code, Cond, Construct, Delay, Effect, FieldId, HOST, Hook, Model, Operand, OperandKind,
    Origin, OriginKind, Type, UseId, Value,
};
use crate::plan::{MatchId, Plan};
use crate::rust::user_code::Asked;
use crate::syntax::{Comparison, Constant};
use crate::tokens::Mentions;

/// The most arguments that the interpreter works out for one piece.
pub const MOST_ARGUMENTS: usize = 16;

/// What a piece does.
#[derive(Clone, Debug)]
pub enum Does {
    /// Answers whether a condition holds. If so, it holds these names.
    Test(Cond, Vec<Held>),
    /// Answers with the arm that matches, and holds its names.
    Match(MatchId),
    /// Answers whether the payload fits the pattern of the transition.
    Fits,
    /// Holds these names of the payload.
    Take(Vec<Held>),
    /// Takes the payload of this signal (`true`) or event apart, into cells.
    Open(bool, String),
    /// Shows an operand's value to the interpreter.
    Operand(Operand),
    /// An effect, with the pattern of `enter(from)` or `exit(next)`.
    Effect(Effect, Option<proc_macro2::TokenStream>),
    /// Returns this action, or raises this event (`true`), with a payload of arguments.
    Send(bool, String),
    /// One of [`Model::machine_hooks`].
    MachineHook(usize),
    /// Gives the value for a field, or drops it if there is none.
    Value(Value, Option<FieldId>),
    /// Gives the default of a field.
    Default(FieldId),
    /// Gives a time.
    Delay(Delay),
    /// Gives a roll, a weight or a score.
    Score(Value),
}

/// A part of an operand that the interpreter works out, so that a chart can change it.
#[derive(Clone, Debug)]
pub struct Argument {
    pub operand: Operand,
    pub seen_as: Type,
    pub given_to: GivenTo,
}

/// What gets an [`Argument`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GivenTo {
    /// A function, a field or a payload, whose type only rustc knows.
    Rust,
    Exposed,
    Builtin,
}

/// One piece at its place.
#[derive(Clone, Debug)]
pub struct Piece {
    pub does: Does,
    pub place: Place,
    pub arguments: Vec<Argument>,
}

/// Whether the parts of a condition are pieces of their own. They are not where one needs a name that
/// another binds.
pub fn is_split(cond: &Cond, binds_for_later: bool) -> bool {
    let is_rust = |it: &Cond| matches!(it, Cond::Rust(_) | Cond::Let(..));
    match cond {
        _ if is_rust(cond) || binds_for_later => false,
        Cond::All(parts) if cond.binds() => !parts.iter().any(is_rust),
        _ => true,
    }
}

impl Piece {
    /// A piece with no operands.
    pub fn new(does: Does, place: &Place) -> Self {
        Self {
            does,
            place: place.clone(),
            arguments: Vec::new(),
        }
    }

    /// A piece that is made of operands. It sees no name of a pattern.
    fn of_operands(
        model: &Model,
        place: &Place,
        make: impl FnOnce(&mut Arguments<'_>) -> Does,
    ) -> Self {
        let mut arguments = Arguments {
            model,
            found: Vec::new(),
        };
        let does: Does = make(&mut arguments);
        let place = Place {
            bound: Vec::new(),
            later: Vec::new(),
            ..place.clone()
        };
        Self {
            does,
            place,
            arguments: arguments.found,
        }
    }

    /// A part of a condition that [`is_split`] leaves whole. With `has_others`, more parts may follow it.
    pub fn test(cond: &Cond, binds: Vec<Held>, has_others: bool, place: &Place) -> Self {
        let mut piece: Self = Self::new(Does::Test(cond.clone(), binds), place);
        if has_others {
            piece.place.later = vec![place.bound.clone()];
        }
        piece
    }

    pub fn operand(model: &Model, operand: &Operand, place: &Place) -> Self {
        Self::of_operands(model, place, |it| Does::Operand(it.inside(operand)))
    }

    /// A comparison of two operands whose types may be the user's own.
    pub fn comparison(
        model: &Model,
        [left, right]: [&Operand; 2],
        comparison: Comparison,
        place: &Place,
    ) -> Self {
        Self::of_operands(model, place, |it| {
            let sides = Box::new((it.inside(left), comparison, it.inside(right)));
            Does::Test(Cond::Compare(sides, left.loc.clone()), Vec::new())
        })
    }

    pub fn hook(model: &Model, hook: &Hook, place: &Place) -> Self {
        let mut piece: Self = Self::effect(model, &hook.effect, place);
        if let Does::Effect(_, argument) = &mut piece.does {
            argument.clone_from(&hook.argument);
        }
        piece
    }

    pub fn effect(model: &Model, effect: &Effect, place: &Place) -> Self {
        let (make, name, fields): (fn(Construct) -> Effect, _, _) = match effect {
            Effect::Action(Construct::Data(name, fields)) => (Effect::Action, name, fields),
            Effect::Raise(Construct::Data(name, fields)) => (Effect::Raise, name, fields),
            Effect::Call(call) => {
                return Self::of_operands(model, place, |it| {
                    Does::Effect(Effect::Call(it.inside(call)), None)
                });
            }
            _ => return Self::new(Does::Effect(effect.clone(), None), place),
        };
        Self::of_operands(model, place, |it| {
            let mut reads: Vec<String> = Vec::new();
            effect.each_piece(&mut |piece| {
                reads.extend(payload_origin(piece).map(|it| it.variable.to_string()))
            });
            let mut given = Vec::from_iter(
                fields
                    .iter()
                    .map(|(name, value)| (name.clone(), it.given(value, GivenTo::Rust))),
            );
            for (_, value) in &mut given {
                move_payload(value, &reads);
            }
            Does::Effect(make(Construct::Data(name.clone(), given)), None)
        })
    }

    pub fn value(model: &Model, value: &Value, field: Option<FieldId>, place: &Place) -> Self {
        let Value::Data(operand) = value else {
            return Self::new(Does::Value(value.clone(), field), place);
        };
        Self::of_operands(model, place, |it| {
            let mut operand: Operand = it.given(operand, GivenTo::Rust);
            move_payload(&mut operand, &[]);
            Does::Value(Value::Data(operand), field)
        })
    }

    pub fn delay(model: &Model, delay: &Delay, place: &Place) -> Self {
        match delay {
            Delay::Data(operand) => Self::of_operands(model, place, |it| {
                Does::Delay(Delay::Data(it.inside(operand)))
            }),
            _ => Self::new(Does::Delay(delay.clone()), place),
        }
    }

    pub fn score(model: &Model, number: &Value, place: &Place) -> Self {
        match number {
            Value::Data(operand) => Self::of_operands(model, place, |it| {
                Does::Score(Value::Data(it.inside(operand)))
            }),
            _ => Self::new(Does::Score(number.clone()), place),
        }
    }

    pub fn default(model: &Model, field: FieldId) -> Self {
        let place: Place = Place::state(model, model[field].state, false, model[field].written_in);
        Self::new(
            Does::Default(field),
            &Place {
                is_in_commit: true,
                ..place
            },
        )
    }

    /// Calls `visit` with each leaf of its code.
    pub fn each_leaf<'s>(&'s self, plan: &'s Plan<'s>, visit: &mut dyn FnMut(model::Piece<'s>)) {
        match &self.does {
            Does::Test(cond, _) => cond.each_piece(visit),
            Does::Match(id) => plan[*id].each_piece(visit),
            Does::Fits | Does::Take(_) | Does::Open(..) | Does::Send(..) => {}
            Does::Operand(operand) => operand.each_piece(visit),
            Does::Effect(effect, _) => effect.each_piece(visit),
            Does::MachineHook(at) => visit(model::Piece::Code(&plan.model.machine_hooks[*at].body)),
            Does::Value(value, _) | Does::Score(value) => value.each_piece(visit),
            Does::Default(field) => plan.model[*field]
                .default
                .iter()
                .for_each(|it| visit(model::Piece::Code(it))),
            Does::Delay(delay) => delay.each_piece(visit),
        }
    }

    pub fn mentions(&self, plan: &Plan<'_>) -> Mentions {
        mentions_of(|visit| self.each_leaf(plan, visit))
    }

    /// The names of patterns that it uses.
    pub fn names(&self, plan: &Plan<'_>) -> Vec<Held> {
        match self.place.bound.is_empty() {
            true => Vec::new(),
            false => used(&self.place.bound, &self.mentions(plan)),
        }
    }

    /// The members of a payload that a file's accessors read in it.
    pub fn payload<'s>(&'s self, plan: &'s Plan<'s>) -> Vec<&'s Origin> {
        let mut origins: Vec<&Origin> = Vec::new();
        self.each_leaf(plan, &mut |leaf| origins.extend(payload_origin(leaf)));
        origins
    }

    /// Whether it moves one of those, and so uses the payload up.
    pub fn moves_payload(&self, plan: &Plan<'_>) -> bool {
        let moves = |it: &&Origin| matches!(it.kind, OriginKind::Payload { moves: true, .. });
        self.payload(plan).iter().any(moves)
    }

    /// The fields that it consumes with `take!`.
    pub fn takes(&self, plan: &Plan<'_>) -> Vec<FieldId> {
        let mut taken: Vec<FieldId> = Vec::new();
        self.each_leaf(plan, &mut |leaf| {
            if let model::Piece::Code(code) = leaf {
                taken.extend(code.takes.iter().map(|it| it.0));
            }
        });
        taken
    }

    /// What it asks, in an order that does not depend on that of the states. Each question is in
    /// the machine whose code asks it.
    pub fn asked(&self, plan: &Plan<'_>) -> Vec<(UseId, Asked)> {
        let mut asked: Vec<(UseId, Asked)> = Vec::new();
        self.each_leaf(plan, &mut |leaf| {
            note_asked(plan.model, self.place.block, leaf, &mut asked)
        });
        asked
    }

    /// Whether it uses the clock's step.
    pub fn ticks(&self, plan: &Plan<'_>) -> bool {
        let step: Option<&proc_macro2::Ident> = plan.model[HOST].step.as_ref();
        self.place.ticks
            && step.is_some_and(|step| {
                self.place.block != HOST || self.mentions(plan).has(&crate::names::unraw(step))
            })
    }

    /// The fields that it is lent.
    pub fn fields(&self, plan: &Plan<'_>) -> Vec<FieldId> {
        let model: &Model = plan.model;
        if let Does::Default(field) = self.does {
            return model[field].reads.clone();
        }
        let mentions: Mentions = self.mentions(plan);
        let mut fields: Vec<FieldId> = model.named_fields(self.place.state, self.place.block);
        fields.retain(|&it| mentions.has(&model[it].name.rust));
        fields.extend(self.takes(plan));
        for (block, asked) in self.asked(plan) {
            if let Asked::Parameter(place) = asked {
                fields.extend(model[block].args.get(place).iter().flat_map(|it| &it.reads));
            }
        }
        fields.retain(|it| !self.place.gone.contains(it));
        fields.sort_unstable();
        fields.dedup();
        fields
    }
}

fn payload_origin(leaf: model::Piece<'_>) -> Option<&Origin> {
    match leaf {
        model::Piece::Origin(origin) if matches!(origin.kind, OriginKind::Payload { .. }) => {
            Some(origin)
        }
        _ => None,
    }
}

/// Makes a value move a whole member of the payload, unless `reads` has that member twice. Whether a
/// later piece needs it is the linker's business, which then has this piece take a copy.
fn move_payload(value: &mut Operand, reads: &[String]) {
    if let OperandKind::Access(origin, steps) = &mut value.kind
        && let OriginKind::Payload { moves, .. } = &mut origin.kind
    {
        *moves = steps.is_empty() && reads.iter().filter(|it| origin.variable == it).count() < 2;
    }
}

fn note_asked(
    model: &Model,
    block: UseId,
    leaf: model::Piece<'_>,
    asked: &mut Vec<(UseId, Asked)>,
) {
    let parameters: &[usize] = match leaf {
        model::Piece::In(state) => return asked.push((block, Asked::In(state))),
        model::Piece::Origin(Origin {
            kind: OriginKind::Elapsed(timer),
            ..
        }) => {
            return asked.push((block, Asked::Elapsed(*timer)));
        }
        model::Piece::Origin(origin) => origin.parameter.as_slice(),
        model::Piece::Code(Code {
            tests,
            timers,
            conditions,
            parameters,
            ..
        }) => {
            asked.extend(tests.iter().map(|&it| (block, Asked::In(it))));
            asked.extend(timers.iter().map(|&it| (block, Asked::Elapsed(it))));
            for (_, cond) in conditions {
                cond.each_piece(&mut |inner| note_asked(model, block, inner, asked));
            }
            parameters
        }
    };
    for &place in parameters {
        if asked.contains(&(block, Asked::Parameter(place))) {
            continue;
        }
        asked.push((block, Asked::Parameter(place)));
        if let Some(argument) = model[block].args.get(place) {
            note_asked(
                model,
                model.block_around(block),
                model::Piece::Code(&argument.value),
                asked,
            );
        }
    }
}

/// Takes the arguments out of operands.
struct Arguments<'m> {
    model: &'m Model,
    found: Vec<Argument>,
}

impl Arguments<'_> {
    /// `operand`, with the arguments of its calls taken out.
    fn inside(&mut self, operand: &Operand) -> Operand {
        let OperandKind::Call(function, args) = &operand.kind else {
            return operand.clone();
        };
        let args = args
            .iter()
            .enumerate()
            .map(|(at, arg)| match &function.exposed {
                Some((index, _)) => match self.model.exposed[*index]
                    .written
                    .args
                    .get(at)
                    .map(|it| it.seen_as)
                {
                    Some(Type::Text) | None => self.given(arg, GivenTo::Exposed),
                    Some(wanted) => self.take(arg, wanted, GivenTo::Exposed),
                },
                None if function.builtin().is_some() => self.given(arg, GivenTo::Builtin),
                None => self.given(arg, GivenTo::Rust),
            });
        let kind = OperandKind::Call(function.clone(), args.collect());
        Operand {
            kind,
            loc: operand.loc.clone(),
        }
    }

    /// An argument for `operand`, if the file knows its type.
    fn given(&mut self, operand: &Operand, given_to: GivenTo) -> Operand {
        let known: Option<Type> = match &operand.kind {
            OperandKind::Constant(it @ Constant::Float(_)) if it.whole().is_some() => {
                Some(Type::Int)
            }
            // Whether that is whole is for rustc to say, and the loader checks it.
            OperandKind::Arithmetic(_) => Some(self.model.type_of(operand).unwrap_or(Type::Int)),
            _ => self.model.type_of(operand),
        };
        match known {
            Some(seen_as) => self.take(operand, seen_as, given_to),
            None => self.inside(operand),
        }
    }

    fn take(&mut self, operand: &Operand, seen_as: Type, given_to: GivenTo) -> Operand {
        if self.found.len() == MOST_ARGUMENTS {
            return operand.clone();
        }
        self.found.push(Argument {
            operand: operand.clone(),
            seen_as,
            given_to,
        });
        let kind = OperandKind::Given(self.found.len() - 1, seen_as);
        Operand {
            kind,
            loc: operand.loc.clone(),
        }
    }
}

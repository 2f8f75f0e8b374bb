//! When two pieces of two versions of a file are the same piece.

use crate::describe;
use crate::model::{
    Code, Cond, Construct, Effect, FieldId, Model, Operand, OperandKind, OriginKind, Piece,
    StateId, Value,
};
use crate::names::{self, Name};
use crate::plan::mention;
use crate::syntax::Constant;
use crate::tokens::{self, Mentions};
use proc_macro2::Ident;

/// What a piece says, and what its names mean where it stands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    /// The piece as text, with named conditions written out.
    pub text: String,
    /// The fields that it reads.
    pub fields: Vec<FieldId>,
}

/// A piece of a transition that can be compiled by itself.
pub trait Keyed: Clone {
    /// Writes named conditions out, and reads payloads by reference.
    fn detach(&mut self);
    /// The text of a detached piece.
    fn text(&self, model: &Model) -> String;
    /// Calls `visit` with each leaf.
    fn pieces(&self, visit: &mut dyn FnMut(Piece<'_>));

    /// The names that it uses.
    fn mentions(&self) -> Mentions {
        let mut mentions = Mentions::default();
        self.pieces(&mut |piece| mention(&mut mentions, piece));
        mentions
    }

    /// Its key when it stands in `state`.
    fn key(&self, model: &Model, state: StateId) -> Key {
        let mentions = self.mentions();
        let mut fields = model.visible_fields(state);
        fields.retain(|&field| mentions.has(&model[field].name.rust));
        let mut detached = self.clone();
        detached.detach();
        let text = detached.text(model);
        Key { text, fields }
    }
}

/// The text of the named conditions that some code uses as values.
fn conditions(model: &Model, code: &Code) -> String {
    let text = |(_, cond): &(Ident, Cond)| {
        let mut cond = cond.clone();
        cond.detach();
        cond.text(model)
    };
    code.conditions.iter().map(text).collect()
}

impl Keyed for Operand {
    fn detach(&mut self) {
        match &mut self.kind {
            OperandKind::Constant(_) | OperandKind::Given(..) => {}
            OperandKind::Access(origin, _) => match origin.kind {
                OriginKind::Payload { of_signal, .. } => {
                    // Any spelling of the signal or the event is the same one.
                    let variant = origin
                        .text
                        .rsplit_once('.')
                        .map_or("", |(variant, _)| variant);
                    let kind = if of_signal { "signal" } else { "event" };
                    let variant = names::pascal_case(variant);
                    origin.text = format!("{kind} {variant}.{}", origin.variable);
                    origin.kind = OriginKind::Reference;
                }
                OriginKind::Field(_) => origin.text = names::unraw(&origin.variable),
                _ => {}
            },
            OperandKind::Call(_, args) => args.iter_mut().for_each(Keyed::detach),
            OperandKind::Test(cond) => cond.detach(),
            OperandKind::Arithmetic(sides) => {
                sides.0.detach();
                sides.2.detach();
            }
        }
    }

    fn text(&self, model: &Model) -> String {
        describe::operand(model, self)
    }

    fn pieces(&self, visit: &mut dyn FnMut(Piece<'_>)) {
        self.each_piece(&mut |piece| visit(piece));
    }
}

impl Keyed for Cond {
    fn detach(&mut self) {
        match self {
            Self::Named(_, inner) => {
                inner.detach();
                *self = Self::All(vec![(**inner).clone()]);
            }
            Self::Not(inner) => inner.detach(),
            Self::All(parts) | Self::Any(parts) => parts.iter_mut().for_each(Keyed::detach),
            Self::Compare(sides, _) => [&mut sides.0, &mut sides.2]
                .into_iter()
                .for_each(Keyed::detach),
            Self::Truth(operand) => operand.detach(),
            Self::Rust(_) | Self::Let(..) | Self::In(_) => {}
        }
    }

    fn text(&self, model: &Model) -> String {
        // The one part of a list may be an `||`.
        let list =
            |parts: &[Self]| Vec::from_iter(parts.iter().map(|it| it.text(model))).join(", ");
        match self {
            Self::All(parts) => format!("all({})", list(parts)),
            Self::Any(parts) => format!("any({})", list(parts)),
            _ => describe::condition(model, self),
        }
    }

    fn pieces(&self, visit: &mut dyn FnMut(Piece<'_>)) {
        self.each_piece(&mut |piece| visit(piece));
    }
}

/// A value, and the class of its field's type.
impl Keyed for (Value, usize) {
    fn detach(&mut self) {
        if let Value::Data(operand) = &mut self.0 {
            operand.detach();
        }
    }

    fn text(&self, model: &Model) -> String {
        let value = match &self.0 {
            Value::Field(field, _) => model[*field].name.rust.clone(),
            Value::Rust(code) => tokens::text(&code.written) + &conditions(model, code),
            Value::Data(operand) => operand.text(model),
        };
        format!("{value} as {}", self.1)
    }

    fn pieces(&self, visit: &mut dyn FnMut(Piece<'_>)) {
        self.0.each_piece(&mut |piece| visit(piece));
    }
}

/// The type and value of a constant in a payload, if rules can change it: its type is a primitive.
pub fn adjustable<'e>(
    model: &Model,
    effect: &Effect,
    field: &'e (Name, Operand),
) -> Option<(String, &'e Constant)> {
    let (declared, name) = match effect {
        Effect::Action(Construct::Data(name, _)) => (&model.actions, name),
        Effect::Raise(Construct::Data(name, _)) => (&model.events, name),
        _ => return None,
    };
    let OperandKind::Constant(constant) = &field.1.kind else {
        return None;
    };
    let mut variants = declared.as_ref()?.variants.iter();
    let variant = variants.find(|it| it.name.rust == name.rust)?;
    let at = variant
        .member_names()
        .iter()
        .position(|it| *it == field.0.rust)?;
    Some((primitive(&variant.fields[at].ty)?, constant))
}

/// The name of a type whose values a file can write out.
pub(super) fn primitive(ty: &proc_macro2::TokenStream) -> Option<String> {
    const NAMES: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool String";
    let text: String = tokens::text(ty).split_whitespace().collect();
    let inner = text
        .strip_prefix("Option<")
        .and_then(|rest| rest.strip_suffix('>'))
        .unwrap_or(&text);
    NAMES.split(' ').any(|name| name == inner).then_some(text)
}

impl Keyed for Effect {
    fn detach(&mut self) {
        match self {
            Self::Action(Construct::Data(_, fields)) | Self::Raise(Construct::Data(_, fields)) => {
                fields.iter_mut().for_each(|(_, value)| value.detach());
            }
            Self::Set(_, value) | Self::Call(value) => value.detach(),
            _ => {}
        }
    }

    fn text(&self, model: &Model) -> String {
        let (path, made) = match self {
            Self::Run(code) => return tokens::text(&code.written) + &conditions(model, code),
            Self::Set(variable, value) => {
                return format!("{} = {}", variable.variable, value.text(model));
            }
            Self::Call(call) => return call.text(model),
            Self::Action(made) => (model.action_path(), made),
            Self::Raise(made) => (model.event_path(), made),
        };
        match made {
            Construct::Rust(code) | Construct::Variant(_, code) => {
                tokens::text(&code.tokens) + &conditions(model, code)
            }
            Construct::Data(name, fields) => {
                let field = |field: &(Name, Operand)| match adjustable(model, self, field) {
                    Some(_) => format!(" {}: _", field.0.rust),
                    None => format!(" {}: {}", field.0.rust, field.1.text(model)),
                };
                let variant = name.ident();
                tokens::text(&quote::quote!(#path::#variant))
                    + &fields.iter().map(field).collect::<String>()
            }
        }
    }

    fn pieces(&self, visit: &mut dyn FnMut(Piece<'_>)) {
        self.each_piece(&mut |piece| visit(piece));
    }
}

//! A file's expressions with their names resolved.

use proc_macro2::{Ident, TokenStream};

use super::{Cond, FieldId, Timer, UseId};
use crate::names::Name;
use crate::source::Loc;
use crate::syntax::{Constant, Operator, Segment, Type};

/// A value in a file's condition, transfer, payload or delay.
#[derive(Clone, Debug)]
pub struct Operand {
    pub kind: OperandKind,
    pub loc: Loc,
}

impl Operand {
    /// The accessor of a whole field, in code of `written_in`.
    pub fn of_field(model: &super::Model, field: FieldId, written_in: UseId, loc: &Loc) -> Self {
        let origin = Origin {
            variable: model.field_name(field, written_in),
            text: model[field].name.text.clone(),
            kind: OriginKind::Field(field),
            parameter: None,
        };
        Self {
            kind: OperandKind::Access(origin, Vec::new()),
            loc: loc.clone(),
        }
    }
}

/// The kinds of operand.
#[derive(Clone, Debug)]
pub enum OperandKind {
    Constant(Constant),
    /// A variable in scope, and the steps from it. Each name among them is an identifier.
    Access(Origin, Vec<Segment>),
    /// A function and its arguments.
    Call(Function, Vec<Operand>),
    Test(Box<Cond>),
    Arithmetic(Box<(Operand, Operator, Operand)>),
    /// In the code of a live machine: an argument that the interpreter works out, by its place among those.
    Given(usize, Type),
}

/// The variable at which an accessor starts.
#[derive(Clone, Debug)]
pub struct Origin {
    /// Its name in generated code.
    pub variable: Ident,
    /// Its name in diagrams and messages.
    pub text: String,
    pub kind: OriginKind,
    /// Its place among the parameters, if it is one.
    pub parameter: Option<usize>,
}

/// What an accessor starts at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OriginKind {
    /// A parameter written as `&T` or `&mut T`.
    Reference,
    /// A parameter passed by value, or the clock's step.
    Copied,
    /// How long a state has been active.
    Elapsed(Timer),
    /// A field, which is in scope as `&mut T`.
    Field(FieldId),
    /// A field of the trigger's payload, which the transition owns. In a guard it can only be
    /// borrowed.
    Payload {
        /// Whether this is the whole field as a value, and nothing reads it afterwards.
        moves: bool,
        /// Whether it is a signal's, which may share its name with an event.
        of_signal: bool,
    },
}

/// A function that a file calls.
#[derive(Clone, Debug)]
pub struct Function {
    /// The file's name for it.
    pub name: Name,
    /// The path that `functions { .. }` binds to that name. Without one it is a built-in, or else
    /// whatever has that name in scope.
    pub bound: Option<TokenStream>,
    /// Its index in [`Model::exposed`](super::Model::exposed), and the parameters that it is lent.
    pub exposed: Option<(usize, Vec<Origin>)>,
}

/// A function of `expose { .. }`.
#[derive(Debug)]
pub struct Exposed {
    pub written: crate::syntax::Exposed,
    pub written_in: UseId,
    /// The places of the parameters that its body names.
    pub parameters: Vec<usize>,
}

/// A function that every file can call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// `distance`
    Distance,
    /// `abs`
    Abs,
    /// `min`
    Min,
    /// `max`
    Max,
}

impl Function {
    /// The built-in that this is, if it has the name of one and the block does not bind it.
    pub fn builtin(&self) -> Option<Builtin> {
        let builtin = match self.name.rust.as_str() {
            "distance" => Builtin::Distance,
            "abs" => Builtin::Abs,
            "min" => Builtin::Min,
            "max" => Builtin::Max,
            _ => return None,
        };
        (self.bound.is_none() && self.exposed.is_none()).then_some(builtin)
    }
}

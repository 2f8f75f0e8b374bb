//! Machines and files that are used as states.

use proc_macro2::{Ident, TokenStream};

use super::{Code, Cond, Item, Operand, Param};
use crate::names::Name;
use crate::source::Loc;

/// The machine that is being compiled, or one use of another inside it. A use comes after the one that it is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UseId(pub usize);

/// The machine that is being compiled.
pub const HOST: UseId = UseId(0);

/// What a state names as its contents.
#[derive(Clone, Debug)]
pub enum Used {
    Machine(UsedMachine),
    File(UsedFile),
}

/// `= path::Name::<GENERICS>(ARGUMENTS)`
#[derive(Clone, Debug)]
pub struct UsedMachine {
    /// The path, without the generic arguments.
    pub path: TokenStream,
    /// Its last segment.
    pub name: Ident,
    pub generics: Vec<TokenStream>,
    pub args: Vec<Code>,
}

/// `"use": PATH, "args": { .. }`
#[derive(Clone, Debug)]
pub struct UsedFile {
    pub path: String,
    pub args: Vec<(Name, Operand)>,
    pub loc: Loc,
}

/// What is left of a used machine or file once its states are in the host.
#[derive(Clone, Debug, Default)]
pub struct Use {
    /// The name of the machine or of the file.
    pub name: String,
    /// Where it is named.
    pub loc: Loc,
    /// What it is used in.
    pub host: UseId,
    /// What only a machine has.
    pub machine: Option<MachineUse>,
    /// The arguments of a file.
    pub operands: Vec<(Name, Operand)>,
    pub conditions: Vec<(Name, Cond)>,
    pub templates: Vec<(Name, Item)>,
    pub functions: Vec<(Name, super::Function)>,
}

/// The parts of a used machine's header that its code relies on.
#[derive(Clone, Debug)]
pub struct MachineUse {
    pub params: Vec<Param>,
    /// One for each parameter.
    pub args: Vec<Code>,
    /// The name of its clock's step, if it has a clock.
    pub step: Option<Ident>,
    /// Whether that clock has `#[carry_over]`.
    pub carries_over: bool,
    /// Its own `NameState`, as the host can name it.
    pub state_type: TokenStream,
}

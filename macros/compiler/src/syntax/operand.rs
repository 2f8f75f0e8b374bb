//! The expressions that a file can write.

use super::{Cond, Path};
use crate::names::Name;
use crate::source::Loc;

/// A value in a file's condition, transfer, payload or delay.
#[derive(Clone, Debug)]
pub struct Operand {
    pub kind: OperandKind,
    pub loc: Loc,
}

/// The kinds of operand.
#[derive(Clone, Debug)]
pub enum OperandKind {
    /// `{ "value": .. }`
    Constant(Constant),
    /// `{ "accessor": [..] }`: the whole path, which is not empty.
    Accessor(Vec<(Segment, Loc)>),
    /// `{ "function": .., "args": [..] }`. The name is an identifier.
    Call(Name, Vec<Operand>),
    /// `{ "elapsed": STATE }`
    Elapsed(Path),
    /// A condition that stands as an operand.
    Test(Box<Cond>),
}

/// A literal.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// `null`
    Null,
    /// `true` or `false`
    Bool(bool),
    /// A number written without a fraction or an exponent.
    Integer(i128),
    /// Any other number, which is finite.
    Float(f64),
    Text(String),
}

/// One step of an accessor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    /// A name. Past the start of the path, it must be an identifier.
    Field(String),
    /// `"len()"`, without the parentheses.
    Method(String),
    /// A number.
    Index(usize),
}

/// The six comparisons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `=`
    Equal,
    /// `!=`
    NotEqual,
    /// `<`
    Less,
    /// `<=`
    LessOrEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterOrEqual,
}

impl Comparison {
    /// Each comparison with its spelling in a file.
    pub const ALL: [(&'static str, Self); 6] = [
        ("=", Self::Equal),
        ("!=", Self::NotEqual),
        ("<", Self::Less),
        ("<=", Self::LessOrEqual),
        (">", Self::Greater),
        (">=", Self::GreaterOrEqual),
    ];

    /// The same comparison with its sides exchanged.
    pub fn flipped(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
        }
    }

    /// Whether it asks for more than equality.
    pub fn orders(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }

    /// Its spelling in a file.
    pub fn symbol(self) -> &'static str {
        Self::ALL[self as usize].0
    }
}

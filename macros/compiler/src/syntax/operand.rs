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
    /// A script's `a + b` and its kin.
    Arithmetic(Box<(Operand, Operator, Operand)>),
}

/// The operators of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    /// Its spelling in a script.
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%"][self as usize]
    }

    /// Whether it binds as loosely as `+`.
    pub fn is_sum(self) -> bool {
        matches!(self, Self::Add | Self::Subtract)
    }
}

/// The types that a file knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// A whole number.
    Int,
    /// A number that may have a fraction.
    Number,
    Bool,
    Text,
}

impl Type {
    /// The type that a file sees in a primitive type of Rust.
    pub fn of_rust(name: &str) -> Option<Self> {
        const WHOLE: &str = "i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";
        match name {
            "f32" | "f64" => Some(Self::Number),
            "bool" => Some(Self::Bool),
            "&str" => Some(Self::Text),
            _ => WHOLE.split(' ').any(|it| it == name).then_some(Self::Int),
        }
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Int | Self::Number)
    }

    /// Whether a place of this type can be given a value of the `other`.
    pub fn takes(self, other: Self) -> bool {
        self == other || (self, other) == (Self::Number, Self::Int)
    }

    /// What a message calls a value of it.
    pub fn noun(self) -> &'static str {
        ["an `int`", "a `number`", "a `bool`", "a string"][self as usize]
    }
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

impl Constant {
    /// Its value, if that is whole. Some exporters write every number with a fraction.
    pub fn whole(&self) -> Option<i128> {
        match *self {
            Self::Integer(whole) => Some(whole),
            Self::Float(float) if float.fract() == 0.0 && float.abs() < i128::MAX as f64 => {
                Some(float as i128)
            }
            _ => None,
        }
    }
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

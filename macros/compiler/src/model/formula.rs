//! A guard as logic over the active states.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

use super::{Code, Cond, Model, OperandKind, StateId, generated};
use crate::syntax::Constant;
use crate::tokens;

/// What can be known of a guard without running any of its Rust.
#[derive(Debug)]
pub enum Formula<'m> {
    Is(bool),
    In(StateId),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
    /// A test of anything but the active states.
    Other(&'m Cond),
}

impl<'m> Formula<'m> {
    pub fn new(model: &Model, cond: &'m Cond) -> Self {
        let each = |parts: &'m [Cond]| parts.iter().map(|it| Self::new(model, it)).collect();
        match cond {
            Cond::In(state) => Self::In(*state),
            Cond::Not(inner) => Self::Not(Box::new(Self::new(model, inner))),
            Cond::All(parts) => Self::All(each(parts)),
            Cond::Any(parts) => Self::Any(each(parts)),
            Cond::Named(..) if model.is_in_missing_block(cond) => Self::Other(cond),
            // The name tells a reader more than the one test that it stands for.
            Cond::Named(_, inner) => match Self::new(model, inner) {
                Self::Other(_) => Self::Other(cond),
                formula => formula,
            },
            Cond::Rust(code) => {
                Self::of_rust(code, code.tokens.clone()).unwrap_or(Self::Other(cond))
            }
            Cond::Truth(operand) => match &operand.kind {
                OperandKind::Constant(Constant::Bool(value)) => Self::Is(*value),
                OperandKind::Test(inner) => Self::new(model, inner),
                _ => Self::Other(cond),
            },
            Cond::Let(..) | Cond::Compare(..) => Self::Other(cond),
        }
    }

    /// The reader has split the guard at each `&&` and `||`, which leaves `!` and parentheses.
    fn of_rust(code: &Code, stream: TokenStream) -> Option<Self> {
        let found: Vec<TokenTree> = stream.into_iter().collect();
        let nots: usize = found
            .iter()
            .take_while(|it| tokens::is_punct(Some(it), '!'))
            .count();
        let inner: Self = match &found[nots..] {
            [TokenTree::Ident(word)] if word == "true" || word == "false" => {
                Self::Is(word == "true")
            }
            [TokenTree::Ident(word)] => {
                let word: String = word.to_string();
                let is_meant =
                    |state: &&StateId| generated::is_in(**state, Span::call_site()) == word;
                Self::In(*code.tests.iter().find(is_meant)?)
            }
            [TokenTree::Group(group)] if group.delimiter() != Delimiter::Bracket => {
                Self::of_rust(code, group.stream())?
            }
            _ => return None,
        };
        Some(if nots % 2 == 1 {
            Self::Not(Box::new(inner))
        } else {
            inner
        })
    }

    /// Calls `visit` with each part that is not made of others.
    fn each_test<'f>(&'f self, visit: &mut dyn FnMut(&'f Self)) {
        match self {
            Self::Not(inner) => inner.each_test(visit),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|it| it.each_test(visit)),
            _ => visit(self),
        }
    }

    /// The states that it asks about.
    pub fn states(&self) -> Vec<StateId> {
        let mut states: Vec<StateId> = Vec::new();
        self.each_test(&mut |it| {
            if let Self::In(state) = it {
                states.push(*state);
            }
        });
        states
    }

    /// Its first test of anything but the active states.
    pub fn first_other(&self) -> Option<&'m Cond> {
        let mut first: Option<&'m Cond> = None;
        self.each_test(&mut |it| {
            if let Self::Other(cond) = it {
                first = first.or(Some(cond));
            }
        });
        first
    }

    /// Its value, where any other test counts as false.
    pub fn holds(&self, is_in: &dyn Fn(StateId) -> bool) -> bool {
        match self {
            Self::Is(value) => *value,
            Self::In(state) => is_in(*state),
            Self::Not(inner) => !inner.holds(is_in),
            Self::All(parts) => parts.iter().all(|it| it.holds(is_in)),
            Self::Any(parts) => parts.iter().any(|it| it.holds(is_in)),
            Self::Other(_) => false,
        }
    }
}

impl Model {
    /// Whether this is a file that is read by itself, and `cond` names a condition that it leaves to the block.
    pub fn is_in_missing_block(&self, cond: &Cond) -> bool {
        self.header.standalone
            && matches!(cond, Cond::Named(_, inner) if matches!(&**inner, Cond::Any(parts) if parts.is_empty()))
    }
}

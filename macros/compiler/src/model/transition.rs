//! Transitions with their names resolved.

use proc_macro2::{Ident, TokenStream};

use super::{Code, Effect, FieldId, Operand, OperandKind, StateId};
use crate::names::Name;
use crate::source::Loc;
use crate::syntax::{Comparison, Constant, Stacking, UseId};
use crate::tokens;
use crate::tokens::LoneName;

/// One transition or link.
#[derive(Clone, Debug)]
pub struct Transition {
    /// The state that declares it.
    pub source: StateId,
    /// What makes it a candidate.
    pub trigger: Trigger,
    /// What must also hold.
    pub guard: Option<Cond>,
    /// Where it leads.
    pub target: Target,
    /// Its `do`.
    pub effects: Vec<Effect>,
    /// The time for which it is not enabled once it has been taken.
    pub cooldown: Option<Delay>,
    /// The final state that an `on done` names.
    pub done_in: Option<StateId>,
    pub written_in: UseId,
    /// It had an error, so it may not be what was meant, and no check builds on it.
    pub faulty: bool,
    /// Where it was written or, for a template, placed.
    pub loc: Loc,
}

/// What makes a transition a candidate.
#[derive(Clone, Debug)]
pub enum Trigger {
    /// Every tick.
    Tick,
    /// A latched signal.
    Signal(Pattern),
    /// Time in the state.
    After(Delay),
    /// Each period in the state.
    Every(Delay),
    /// An error.
    Error(Pattern),
    /// The entry of the state by default.
    Initial,
    /// An event.
    Event(Pattern),
    /// The state's completion.
    Done,
    /// Any settling step.
    Always,
    /// The arbiter.
    Link {
        /// The cost, in millionths, so that sums are exact and ties are ties.
        cost: u64,
        /// Whether the unit also takes it by itself.
        then: bool,
    },
}

impl Trigger {
    /// Whether `tick` checks it.
    pub fn is_polled(&self) -> bool {
        matches!(
            self,
            Self::Tick | Self::Signal(_) | Self::After(_) | Self::Every(_)
        )
    }

    /// Whether it is taken as the machine settles.
    pub fn is_settling(&self) -> bool {
        matches!(self, Self::Always | Self::Done)
    }

    /// Its delay, if it is a timer.
    pub fn delay(&self) -> Option<&Delay> {
        match self {
            Self::After(delay) | Self::Every(delay) => Some(delay),
            _ => None,
        }
    }

    /// Its pattern, if it waits for an event, a signal or an error.
    pub fn pattern(&self) -> Option<&Pattern> {
        match self {
            Self::Signal(pattern) | Self::Event(pattern) | Self::Error(pattern) => Some(pattern),
            _ => None,
        }
    }
}

/// A pattern over events, signals or errors.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// The name bound to the whole event.
    pub binder: Option<Ident>,
    /// The alternatives. With none, it matches everything.
    pub alternatives: Vec<Alternative>,
    /// A pattern over errors that may fail, as it was written. It has no alternatives.
    pub whole: Option<TokenStream>,
    /// Every name that it may bind.
    pub names: Vec<LoneName>,
}

impl Pattern {
    /// Whether it can match the variant with this index.
    pub fn covers(&self, variant: usize) -> bool {
        self.alternatives.is_empty() || self.alternatives.iter().any(|one| one.variant == variant)
    }

    /// Whether some variant can match both.
    pub fn overlaps(&self, other: &Self) -> bool {
        let mut own = self.alternatives.iter();
        self.alternatives.is_empty() || own.any(|one| other.covers(one.variant))
    }
}

/// One variant in a pattern.
#[derive(Clone, Debug)]
pub struct Alternative {
    /// The variant's index in its enum. Those of an existing enum are numbered as they are met.
    pub variant: usize,
    /// Its name, where the pattern has it.
    pub name: Name,
    /// The pattern for its payload, with its brackets, or nothing.
    pub payload: TokenStream,
}

impl Alternative {
    /// If it matches every payload unless one of its names is a constant: those names.
    pub fn names_if_whole(&self) -> Option<Vec<Ident>> {
        let Some(whole) = self.with_payload() else {
            return Some(Vec::new());
        };
        let mut names = tokens::lone_names(&whole);
        names.retain(|it| !it.is_sure && !it.name.to_string().starts_with('_'));
        let is_whole =
            tokens::matches_every_payload(&whole) && !names.iter().any(LoneName::is_capitalised);
        is_whole.then(|| names.into_iter().map(|it| it.name).collect())
    }

    /// Whether it matches every payload, as far as the macro can tell. A file's pattern only reads one.
    pub fn is_whole(&self) -> bool {
        self.name.loc.in_file() || self.names_if_whole().is_some()
    }

    /// The pattern with its name, if it has a payload.
    pub fn with_payload(&self) -> Option<TokenStream> {
        let name = self.name.ident();
        let payload = &self.payload;
        (!payload.is_empty()).then(|| quote::quote!(#name #payload))
    }
}

/// How long an `after` waits, or the period of an `every`.
#[derive(Clone, Debug)]
pub enum Delay {
    /// A number of the clock's [`Quantum`](super::Quantum).
    Fixed(u128),
    /// An expression of the clock's type.
    Rust(Code),
    /// A file's operand: seconds, or counts of an integer clock.
    Data(Operand),
}

/// A guard.
#[derive(Clone, Debug)]
pub enum Cond {
    /// A Rust expression.
    Rust(Code),
    /// `let PATTERN = EXPR`
    Let(TokenStream, Code),
    /// A named condition, with what it stands for at this place.
    Named(Name, Box<Cond>),
    /// Whether a state is active.
    In(StateId),
    Not(Box<Cond>),
    /// `&&`; true when empty.
    All(Vec<Cond>),
    /// `||`; false when empty.
    Any(Vec<Cond>),
    /// A file's comparison.
    Compare(Box<(Operand, Comparison, Operand)>, Loc),
    /// A file's operand that is a `bool`.
    Truth(Box<Operand>),
}

/// Where a transition leads.
#[derive(Clone, Debug)]
pub enum Target {
    /// Nowhere; a polled transition then does not end its list.
    None,
    /// `stay`
    Stay,
    /// `pass`
    Pass,
    /// The event is kept for later.
    Defer,
    /// A part of a tree, with a `do` of its own.
    Do(Box<Target>, Vec<Effect>),
    /// States that can be active together.
    States {
        /// At least one.
        destinations: Vec<Destination>,
        /// `reenter`
        reenter: bool,
    },
    /// The leaf most recently left.
    Previous(Previous),
    /// The target of the first condition that holds.
    If {
        /// Each condition with its target.
        branches: Vec<(Cond, Target)>,
        /// The last `else`. Without it, the transition is not enabled.
        otherwise: Option<Box<Target>>,
    },
    /// The target of the first arm that matches.
    Match {
        scrutinee: Code,
        /// Each pattern, guard and target.
        arms: Vec<(TokenStream, Option<Cond>, Target)>,
    },
    /// The target that some numbers pick.
    Choice(Choice),
    /// `push` or `unwind`, for every change of state in a target.
    Stacked(Stacking, Box<Target>, Loc),
    /// The states that were last suspended, or else the `else`.
    Pop(Option<Box<Target>>, Loc),
}

/// `random` or `best`.
#[derive(Clone, Debug)]
pub struct Choice {
    /// The roll of a `random`. A `best` has none.
    pub roll: Option<Value>,
    /// Each weight or score, with its target. No value here is a bare field.
    pub arms: Vec<(Value, Target)>,
    /// The target if every arm is out.
    pub otherwise: Option<Box<Target>>,
}

impl Choice {
    /// The roll and each weight or score, in the order that they are evaluated.
    pub fn numbers(&self) -> impl Iterator<Item = &Value> {
        self.roll
            .iter()
            .chain(self.arms.iter().map(|(number, _)| number))
    }

    /// Whether some arm is never out, because its number is a literal above zero.
    pub fn always_picks(&self) -> bool {
        self.arms.iter().any(|(number, _)| match number {
            Value::Rust(code) => match tokens::parse(&code.tokens, |input| input.parse()) {
                Some(syn::Lit::Int(it)) => it.base10_parse::<u128>().is_ok_and(|it| it > 0),
                Some(syn::Lit::Float(it)) => it.base10_parse::<f32>().is_ok_and(|it| it > 0.0),
                _ => false,
            },
            Value::Data(Operand {
                kind: OperandKind::Constant(Constant::Integer(it)),
                ..
            }) => *it > 0,
            Value::Data(Operand {
                kind: OperandKind::Constant(Constant::Float(it)),
                ..
            }) => *it > 0.0,
            _ => false,
        })
    }
}

/// A state to enter.
#[derive(Clone, Debug)]
pub struct Destination {
    pub state: StateId,
    /// Values for fields. Which field each one fills depends on what is entered: see the plan.
    pub values: Vec<(Name, Value)>,
    /// Restores what was active inside the state, which has children.
    pub history: Option<History>,
    /// The state, which holds the source, stays active. It is then the only destination.
    pub within: bool,
    pub loc: Loc,
}

/// How a state's history is restored.
#[derive(Clone, Debug)]
pub struct History {
    /// All descendants, and not only the child.
    pub deep: bool,
    /// Fields get their defaults.
    pub fresh: bool,
    /// The target if the state was never left. Beside other destinations, and as a default entry,
    /// it is plain states inside that state.
    pub otherwise: Option<Box<Target>>,
}

/// `previous(except ..)`
#[derive(Clone, Debug)]
pub struct Previous {
    /// States to skip, sorted.
    pub except: Vec<StateId>,
    /// Fields get their defaults. In a file, `Default::default()` fills those that have none.
    pub fresh: bool,
    /// `reenter`
    pub reenter: bool,
    /// The target if there is no such leaf.
    pub otherwise: Option<Box<Target>>,
    pub loc: Loc,
}

/// The value for a field, or a number of a choice.
#[derive(Clone, Debug)]
pub enum Value {
    /// Another field, bare: it moves if its state is left, and is cloned if not.
    Field(FieldId, Loc),
    /// A Rust expression.
    Rust(Code),
    /// A file's operand.
    Data(Operand),
}

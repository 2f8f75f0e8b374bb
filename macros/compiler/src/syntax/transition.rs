//! Transitions as written: triggers, guards and targets.

use proc_macro2::{Ident, TokenStream};

use super::{Code, Comparison, Effect, Operand, UseId};
use crate::names::Name;
use crate::source::Loc;

/// One entry in a state's list.
#[derive(Clone, Debug)]
pub enum Item {
    /// A transition written out.
    Transition(Box<Transition>),
    /// `use name;`
    Use(Name),
    /// A use of a template that replaces parts of it.
    Override(Name, Box<Overrides>),
    /// An entry that a used machine or file has.
    Used(UseId, Box<Item>),
}

impl Item {
    /// The template that it uses, if any.
    pub fn template(&self) -> Option<&Name> {
        match self {
            Self::Transition(_) => None,
            Self::Used(_, inner) => inner.template(),
            Self::Use(name) | Self::Override(name, _) => Some(name),
        }
    }
}

/// The parts of a template that its use replaces.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// Another trigger.
    pub trigger: Option<Trigger>,
    /// Another guard, or none.
    pub guard: Option<Option<Cond>>,
    /// Another target. If it supplies no values, it takes over those of the template's target.
    pub target: Option<Target>,
    /// Other values for the target's fields.
    pub values: Option<Vec<FieldValue>>,
    /// Whether to re-enter.
    pub reenter: Option<bool>,
    /// Other effects.
    pub effects: Option<Vec<Effect>>,
    /// Another cooldown, or none.
    pub cooldown: Option<Option<Delay>>,
}

/// `TRIGGER [if GUARD] [=> TARGET] [do ..];`, or a link.
#[derive(Clone, Debug)]
pub struct Transition {
    /// What makes it a candidate.
    pub trigger: Trigger,
    /// What must also hold. The condition of a `when` is here.
    pub guard: Option<Cond>,
    /// Where it leads.
    pub target: Target,
    /// Its `do`.
    pub effects: Vec<Effect>,
    /// `#[cooldown(DELAY)]`
    pub cooldown: Option<Delay>,
    /// Where it starts.
    pub loc: Loc,
}

impl Transition {
    /// A transition with no guard and no `do`.
    pub fn new(trigger: Trigger, target: Target, loc: Loc) -> Self {
        Self {
            trigger,
            guard: None,
            target,
            effects: Vec::new(),
            cooldown: None,
            loc,
        }
    }
}

impl From<Transition> for Item {
    fn from(transition: Transition) -> Self {
        Self::Transition(Box::new(transition))
    }
}

/// What makes a transition a candidate.
#[derive(Clone, Debug)]
pub enum Trigger {
    /// Every tick: `when` and `decide`.
    Tick,
    /// `on signal PATTERN`
    Signal(Pattern),
    /// `after DELAY`
    After(Delay),
    /// `every DELAY`
    Every(Delay),
    /// `on error PATTERN`
    Error(TokenStream),
    /// `initial`, before `=>`
    Initial,
    /// `on PATTERN`
    Event(Pattern),
    /// `on done`
    Done,
    /// `on done CHILD`
    DoneIn(Path),
    /// `always`
    Always,
    /// `link X cost 2`, or `then X`.
    Link {
        /// The cost, above zero.
        cost: f64,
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
}

/// A pattern over events or signals.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// The name in `name @ ..`, or a name that matches everything.
    pub binder: Option<Ident>,
    /// Each alternative's variant, and the pattern for its payload or nothing. Empty for `_`.
    pub variants: Vec<(Name, TokenStream)>,
}

/// How long an `after` waits.
#[derive(Clone, Debug)]
pub enum Delay {
    /// A time with a unit, in nanoseconds.
    Time(u128),
    /// A bare number: seconds, or counts of an integer clock.
    Number(f64),
    /// An expression of the clock's type.
    Rust(Code),
    /// A file's operand, read as a bare number is.
    Data(Operand),
}

/// A guard.
#[derive(Clone, Debug)]
pub enum Cond {
    /// A Rust expression. A lone name may turn out to be a named condition.
    Rust(Code),
    /// `let PATTERN = EXPR`
    Let(TokenStream, Code),
    /// A named condition, which must exist.
    Named(Name),
    /// Whether a state is active.
    In(Path),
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

/// A reference to a state.
#[derive(Clone, Debug)]
pub struct Path {
    /// One name or more: `Clean.Idle`. It may be empty, for the root, only if `absolute`.
    pub segments: Vec<Name>,
    /// The path starts at the root, and is not searched for.
    pub absolute: bool,
    pub loc: Loc,
}

/// Where a transition leads.
#[derive(Clone, Debug)]
pub enum Target {
    /// No target was written.
    None,
    /// `stay`
    Stay,
    /// `pass`
    Pass,
    /// The target of `defer PATTERN`.
    Defer,
    /// A part of a tree, with a `do` of its own.
    Do(Box<Target>, Vec<Effect>),
    /// One state, or one in each of several regions.
    States {
        /// At least one.
        destinations: Vec<Destination>,
        /// `reenter`
        reenter: bool,
    },
    /// `previous(except ..)`
    Previous(Previous),
    /// `if .. { } else if .. { } else { }`
    If {
        /// Each condition with its target.
        branches: Vec<(Cond, Target)>,
        /// The last `else`. Without it, the transition is not enabled.
        otherwise: Option<Box<Target>>,
    },
    /// `match .. { .. }`
    Match {
        scrutinee: Code,
        /// Each pattern, guard and target.
        arms: Vec<(TokenStream, Option<Cond>, Target)>,
    },
    /// `random(..) { .. }` or `best { .. }`
    Choice(Choice),
    /// `push TARGET` or `unwind TARGET`
    Stacked(Stacking, Box<Target>, Loc),
    /// `pop`, with its `else`.
    Pop(Option<Box<Target>>, Loc),
}

/// What a target does to a stack, besides entering its states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stacking {
    Push,
    Unwind,
}

impl Stacking {
    /// Its keyword.
    pub fn word(self) -> &'static str {
        match self {
            Self::Push => "push",
            Self::Unwind => "unwind",
        }
    }
}

/// A choice among targets by their numbers.
#[derive(Clone, Debug)]
pub struct Choice {
    /// The roll of a `random`. A `best` has none.
    pub roll: Option<Value>,
    /// Each weight or score, with its target.
    pub arms: Vec<(Value, Target)>,
    /// The target if every arm is out.
    pub otherwise: Option<Box<Target>>,
}

/// A state to enter.
#[derive(Clone, Debug)]
pub struct Destination {
    pub path: Path,
    /// Values for the fields of any state that is entered.
    pub values: Vec<FieldValue>,
    /// Restores what was active inside it.
    pub history: Option<History>,
    /// `within`: the state stays active, and only what is below it is entered.
    pub within: bool,
    /// `next`: the state is the next sibling, and the path has no names.
    pub is_next: bool,
}

/// `[fresh] history(X) [else TARGET]`, less the `X`.
#[derive(Clone, Debug)]
pub struct History {
    /// All descendants, and not only the child.
    pub deep: bool,
    /// Fields get their defaults.
    pub fresh: bool,
    /// The target if the state was never left.
    pub otherwise: Option<Box<Target>>,
}

/// `[fresh] previous(except ..) [else TARGET]`
#[derive(Clone, Debug)]
pub struct Previous {
    /// States to skip.
    pub except: Vec<Path>,
    /// Fields get their defaults. In a file, `Default::default()` fills those that have none.
    pub fresh: bool,
    /// `reenter`
    pub reenter: bool,
    /// The target if there is no such leaf.
    pub otherwise: Option<Box<Target>>,
    pub loc: Loc,
}

/// `field: value`
#[derive(Clone, Debug)]
pub struct FieldValue {
    pub name: Name,
    pub value: Value,
}

/// The value for a field, or a number of a choice.
#[derive(Clone, Debug)]
pub enum Value {
    /// A Rust expression.
    Rust(Code),
    /// A file's operand.
    Data(Operand),
}

impl Destination {
    /// A state with no values and no history.
    pub fn new(path: Path) -> Self {
        Self {
            path,
            values: Vec::new(),
            history: None,
            within: false,
            is_next: false,
        }
    }

    /// The next sibling.
    pub fn next(loc: Loc) -> Self {
        let path = Path {
            segments: Vec::new(),
            absolute: false,
            loc,
        };
        Self {
            is_next: true,
            ..Self::new(path)
        }
    }
}

impl Target {
    /// One state, with no values and no history.
    pub fn to(path: Path) -> Self {
        Self::one(Destination::new(path))
    }

    /// A target of one destination.
    pub fn one(destination: Destination) -> Self {
        Self::States {
            destinations: vec![destination],
            reenter: false,
        }
    }

    /// Sets `reenter` on every leaf.
    pub fn set_reenter(&mut self, value: bool) {
        let inner: Vec<&mut Self> = match self {
            Self::None | Self::Stay | Self::Pass | Self::Defer => return,
            Self::Do(inner, _) | Self::Stacked(_, inner, _) => vec![inner],
            Self::Pop(otherwise, _) => Vec::from_iter(otherwise.as_deref_mut()),
            Self::Choice(choice) => {
                let targets = choice.arms.iter_mut().map(|(_, target)| target);
                targets.chain(choice.otherwise.as_deref_mut()).collect()
            }
            Self::States {
                destinations,
                reenter,
            } => {
                *reenter = value;
                let histories = destinations.iter_mut().flat_map(|one| &mut one.history);
                histories
                    .filter_map(|one| one.otherwise.as_deref_mut())
                    .collect()
            }
            Self::Previous(previous) => {
                previous.reenter = value;
                Vec::from_iter(previous.otherwise.as_deref_mut())
            }
            Self::If {
                branches,
                otherwise,
            } => {
                let targets = branches.iter_mut().map(|(_, target)| target);
                targets.chain(otherwise.as_deref_mut()).collect()
            }
            Self::Match { arms, .. } => arms.iter_mut().map(|(_, _, target)| target).collect(),
        };
        for target in inner {
            target.set_reenter(value);
        }
    }
}

//! The machine with typed ids in place of names.
//!
//! A model is well formed even when its input had errors: resolving drops or replaces each bad
//! part. The later stages can therefore run on anything, and an editor still sees the hooks.

mod flow;
mod formula;
pub mod generated;
mod naming;
mod operand;
mod transition;
mod tree;
mod types;
mod used;
mod visit;

use std::ops::Range;

pub use flow::Flow;
pub use formula::Formula;
pub use operand::*;
use proc_macro2::{Ident, TokenStream};
pub use transition::*;
pub use types::Typed;
pub use used::{Argument, Timer, Use};
pub use visit::Piece;

use crate::names::Name;
use crate::source::Loc;
use crate::syntax;
pub use crate::syntax::{
    Attribute, Claim, Dialect, Enum, Finding, HOST, Header, Include, Kind, Lint, MachineMoment,
    Moment, Param, Rate, RequestKind, Stacking, Type, UseId, Variant,
};

/// A state. Ids run in written order, parents first, so a subtree is a range of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(pub usize);

/// A field of a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldId(pub usize);

/// A transition or a link. Ids run state by state, in written order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TransitionId(pub usize);

/// A lane: the root or a region, with the states in it that take turns. A parallel state is a
/// leaf of its lane, and each of its regions starts another. Ids run in written order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LaneId(pub usize);

/// The root state.
pub const ROOT: StateId = StateId(0);

/// One machine.
#[derive(Debug)]
pub struct Model {
    /// Its name, generics and parameters.
    pub header: Header,
    /// How it counts time.
    pub clock: Clock,
    /// The type that its code can fail with.
    pub error: Option<TokenStream>,
    pub events: Option<Enum>,
    pub signals: Option<Enum>,
    pub actions: Option<Enum>,
    /// `on_enter`, `on_exit` and `on_transition`.
    pub machine_hooks: Vec<syntax::MachineHook<Code>>,
    /// The functions that it, and each machine that it uses, offers to a file.
    pub exposed: Vec<Exposed>,
    /// In a live machine: each condition of the block that nothing uses yet, in a state where it can be used.
    pub spare_conditions: Vec<(StateId, Cond)>,
    /// The file that it includes.
    pub include: Option<Include>,
    /// The machine itself, and then each use of a machine or a file.
    pub uses: Vec<Use>,
    /// Each signal with `#[lasts]`.
    pub lasting: Vec<Lasting>,
    /// Every state, the root first.
    pub states: Vec<State>,
    /// The top state of each lane.
    pub lanes: Vec<StateId>,
    pub fields: Vec<Field>,
    /// Every transition and link.
    pub transitions: Vec<Transition>,
    /// Every tag, in order of first use.
    pub tags: Vec<Name>,
    /// Every request.
    pub requests: Vec<Request>,
    /// The attributes of the enum of requests.
    pub request_attrs: Vec<Attribute>,
    /// Every subset, in the order that they are tried.
    pub subsets: Vec<Subset>,
    /// Every `prove`.
    pub proofs: Vec<Proof>,
    /// Whether it gets what the feature `verify` adds.
    pub has_test_tools: bool,
    /// The limits of one call.
    pub limits: Limits,
    /// Where its behaviour differs from the block's.
    pub dialect: Dialect,
    /// The two actions that start and stop each piece of invoked work. They follow the others of a step.
    pub work: Vec<[Name; 2]>,
    /// A second spelling from which an event parses, by the spelling of its variant.
    pub event_aliases: std::collections::HashMap<String, String>,
    /// The names that a pattern hides where a named condition needs their outer meaning. The
    /// condition has them as the macro's own names, under which the printer binds them too.
    pub hidden: std::collections::HashSet<String>,
    /// Whether anything raises an event.
    pub raises: bool,
    /// Part of the graph was lost to an error, so checks that need all of it stay silent.
    pub partial: bool,
    /// States that something with an error may have led to, and that are therefore not reported.
    pub assumed_reachable: Vec<StateId>,
    /// An accessor had an error and became `null`, so the file's operands would not type-check.
    pub unresolved_operands: bool,
}

/// One `prove`.
pub type Proof = syntax::Proof<Cond, StateId>;

/// A signal that waits for more than one tick.
#[derive(Debug)]
pub struct Lasting {
    /// Its index among the signals.
    pub signal: usize,
    pub delay: Delay,
    pub written_in: UseId,
}

/// How a machine counts time.
#[derive(Debug)]
pub struct Clock {
    /// The name and type of `tick`'s first argument. Without it, each tick counts 1.
    pub step: Option<(Ident, TokenStream)>,
    /// The last segment of that type's path: `u32` without a step, and nothing if the type is no
    /// plain path.
    pub type_name: String,
    /// What a fixed delay is a number of.
    pub quantum: Quantum,
    /// Where `#[carry_over]` stands, if it does.
    pub carry_over: Option<Loc>,
}

/// What a clock's fixed delays are a number of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantum {
    /// Nanoseconds, for floats and `Duration`.
    Nanosecond,
    /// Counts of an integer clock, with its rate if it has a unit.
    Count(Option<Rate>),
}

/// One state.
#[derive(Debug)]
pub struct State {
    /// Its name as written.
    pub name: Name,
    /// Its variant of `NameState`.
    pub variant: Ident,
    /// What `name()` returns: unlike `name`, it is unique.
    pub label: String,
    pub attrs: Vec<Attribute>,
    /// A file's description of it.
    pub description: Option<String>,
    /// Checks that are off here, with those of its ancestors.
    pub allow: Vec<Lint>,
    /// Checks that `warn` or `deny` sets here and below.
    pub levels: Vec<(Lint, crate::diagnostic::Level)>,
    /// Plain, parallel or final. A parallel state has children and a final one has none.
    pub kind: Kind,
    /// Its parent, unless it is the root.
    pub parent: Option<StateId>,
    pub children: Vec<StateId>,
    /// The id after its last descendant.
    pub end: usize,
    /// Levels below the root.
    pub depth: usize,
    /// The lane that it is in.
    pub lane: LaneId,
    /// The child entered by default, if its children take turns.
    pub initial: Option<StateId>,
    /// History that default entry restores.
    pub initial_history: Option<History>,
    /// Its `initial =>`. `initial` is then only the first child that this can lead to.
    pub initial_transition: Option<TransitionId>,
    /// Whether any code asks how long it has been active.
    pub is_timed: bool,
    /// The same for code that counts ticks in a machine with a clock.
    pub is_timed_in_ticks: bool,
    /// The event that it raises as it completes.
    pub done_event: Option<Name>,
    /// Timers that send the machine an event. Each is an `after` with no target that is in no
    /// state's list, and whose id comes after all that are.
    pub alarms: Vec<(TransitionId, Name)>,
    /// Its own fields.
    pub fields: Vec<FieldId>,
    /// Its hooks, in written order.
    pub hooks: Vec<Hook>,
    /// The ids of its transitions and links.
    pub transitions: Range<usize>,
    /// Its own tags, as indices of [`Model::tags`].
    pub tags: Vec<usize>,
    /// While any of these holds, the arbiter does not leave it. Each is from another machine or file.
    pub busy: Vec<(UseId, Cond)>,
    pub written_in: UseId,
    /// The use whose root it is.
    pub root_of: Option<UseId>,
}

/// One field.
#[derive(Debug)]
pub struct Field {
    /// The state that it belongs to.
    pub state: StateId,
    pub attrs: Vec<Attribute>,
    pub name: Name,
    pub ty: TokenStream,
    /// Whether its type is `bool`, `char` or a number of at most 64 bits.
    pub is_scalar: bool,
    /// Its type in the file, if it is a file's variable.
    pub variable: Option<Type>,
    pub default: Option<Code>,
    /// The other fields that its default reads.
    pub reads: Vec<FieldId>,
    pub written_in: UseId,
}

/// One part of a hook.
#[derive(Debug)]
pub struct Hook {
    /// When it runs.
    pub moment: Moment,
    /// The name in `enter(from)` or `exit(next)`.
    pub argument: Option<TokenStream>,
    pub effect: Effect,
    /// `#[eager]`
    pub is_eager: bool,
    pub written_in: UseId,
}

/// One thing that a hook or a `do` does.
#[derive(Clone, Debug)]
pub enum Effect {
    /// A block of Rust.
    Run(Code),
    /// An action to return.
    Action(Construct),
    /// An event to queue.
    Raise(Construct),
    /// A variable, and its new value.
    Set(Origin, Operand),
    /// A call whose result is dropped.
    Call(Operand),
}

/// A value of the event or action enum.
#[derive(Clone, Debug)]
pub enum Construct {
    /// A whole Rust expression.
    Rust(Code),
    /// A variant by name. The code is the whole expression, but only its payload is `written`.
    Variant(Name, Code),
    /// A variant, with a file's operand for each of its fields.
    Data(Name, Vec<(Name, Operand)>),
}

/// The user's Rust, with our macros and named conditions replaced.
#[derive(Clone, Debug)]
pub struct Code {
    /// The tokens to emit.
    pub tokens: TokenStream,
    /// The tokens as written, for diagrams.
    pub written: TokenStream,
    /// States that it asks about with `is_in!`.
    pub tests: Vec<StateId>,
    /// States that it asks about with `elapsed!`.
    pub timers: Vec<Timer>,
    /// In a machine that uses another: the places of the parameters that it names.
    pub parameters: Vec<usize>,
    /// The named conditions that it uses as values, each with the word that stands for it.
    pub conditions: Vec<(Ident, Cond)>,
    /// Whether it may fail or await.
    pub flow: Flow,
    /// Fields that it consumes with `take!`, and where.
    pub takes: Vec<(FieldId, Loc)>,
    /// The events that it may raise.
    pub raises: Vec<Raise>,
    /// Where it starts.
    pub loc: Loc,
}

/// One place that raises an event.
#[derive(Clone, Debug)]
pub struct Raise {
    /// The variant's name in Rust, unless the event is any expression.
    pub variant: Option<String>,
    /// Whether it may run more than once each time that its hook or its `do` runs.
    pub repeats: bool,
    /// Whether it runs each time, unless an error ends the code first.
    pub is_sure: bool,
}

/// One request.
#[derive(Debug)]
pub struct Request {
    /// What was declared, with other requests as indices.
    pub rule: syntax::Request<usize>,
    /// The tag that it aims at, unless no state has it.
    pub tag: Option<usize>,
    /// The lane that arbitrates it.
    pub lane: LaneId,
}

/// One subset.
#[derive(Debug)]
pub struct Subset {
    pub name: Name,
    /// The states that it names, or whose tags it names.
    pub without: Vec<StateId>,
    /// When it applies.
    pub condition: Cond,
    pub written_in: UseId,
}

/// The limits of one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Raised events that can wait at once.
    pub queue: usize,
    /// Settling steps.
    pub cascade: usize,
    /// Actions, where the graph gives no bound.
    pub actions: usize,
    /// Deferred events that can wait at once.
    pub deferred: usize,
    /// Interruptions that one stack holds.
    pub stack: usize,
}

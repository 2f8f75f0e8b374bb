//! The tree in which the front ends meet: a machine as written, with names not yet resolved.

mod attribute;
mod declaration;
mod dialect;
mod operand;
mod time;
mod transition;
mod used;

use std::collections::HashMap;

pub use attribute::*;
pub use declaration::*;
pub use dialect::*;
pub use operand::*;
use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
pub use time::*;
pub use transition::*;
pub use used::*;

use crate::names::{self, Name};
use crate::source::Loc;
use crate::tokens;

/// One machine.
#[derive(Clone, Debug)]
pub struct Machine {
    /// What stands before the braces.
    pub header: Header,
    /// What stands inside them, or in a file.
    pub body: Body,
}

/// `VIS machine Name<GENERICS>(PARAMS) where ..`, with its attributes.
#[derive(Clone, Debug)]
pub struct Header {
    pub attrs: Vec<Attribute>,
    /// The visibility, which every public item shares.
    pub vis: TokenStream,
    /// The machine's name.
    pub name: Ident,
    /// Generic parameters and the `where` clause.
    pub generics: Generics,
    /// `async machine`
    pub is_async: bool,
    /// `const machine`
    pub is_const: bool,
    /// What every hook and guard sees.
    pub params: Vec<Param>,
    /// True for a file checked with no block: its parameters, fields and Rust names are unknown.
    pub standalone: bool,
    /// Whether another machine of the same call of the macro uses it.
    pub is_used: bool,
    /// The whole machine as it was written, which a reloadable one carries into the program.
    pub source: TokenStream,
    /// The place of the parameters among the tokens of `source`, if it has any.
    pub params_at: Option<usize>,
}

impl Header {
    /// Whether it is marked `#[reusable]`.
    pub fn is_reusable(&self) -> bool {
        self.attrs.iter().any(|attr| attr.name == "reusable")
    }

    /// The header for a file that is checked by itself.
    pub fn standalone(name: &str) -> Self {
        Self {
            attrs: Vec::new(),
            vis: TokenStream::new(),
            name: names::ident(&names::pascal_case(name), Span::call_site()),
            generics: Generics::default(),
            is_async: false,
            is_const: false,
            params: Vec::new(),
            standalone: true,
            is_used: false,
            source: TokenStream::new(),
            params_at: None,
        }
    }
}

/// The declarations and states of a machine. A file's front end returns one too.
#[derive(Clone, Debug, Default)]
pub struct Body {
    /// `clock dt: f32;`
    pub clock: Option<Clock>,
    /// `error Type;`
    pub error: Option<TokenStream>,
    /// `events { .. }`
    pub events: Option<Enum>,
    /// `signals { .. }`
    pub signals: Option<Enum>,
    /// `actions { .. }`
    pub actions: Option<Enum>,
    /// `condition name = ..;`
    pub conditions: Vec<(Name, Cond)>,
    /// `template name = ..;`
    pub templates: Vec<(Name, Item)>,
    /// `functions { name = path; }` and `expose { fn .. }`
    pub functions: Vec<(Name, Function)>,
    /// `on_enter(state) { .. }` and its kin.
    pub machine_hooks: Vec<MachineHook>,
    /// `include "file";`
    pub include: Option<Include>,
    /// `requests { .. }`
    pub requests: Vec<Request>,
    /// The attributes before `requests`.
    pub request_attrs: Vec<Attribute>,
    /// `subsets { .. }`
    pub subsets: Vec<Subset>,
    /// `prove ..;`
    pub proofs: Vec<Proof>,
    /// `limits { .. }`
    pub limits: Limits,
    /// Where the notation's behaviour differs from the block's.
    pub dialect: Dialect,
    /// The two actions that start and stop each piece of invoked work. They follow the others of a step.
    pub work: Vec<[Name; 2]>,
    /// A second spelling from which an event parses, by the spelling of its variant.
    pub event_aliases: HashMap<String, String>,
    /// The machines and files whose states have been written out into this one, from `UseId(1)` on.
    pub uses: Vec<Use>,
    /// The root state.
    pub root: State,
    /// Part of the input could not be read, so a state or a use of a name may be missing.
    /// Checks that need the whole graph then stay silent.
    pub partial: bool,
    /// What is missing is a used machine or file.
    pub lacks_a_use: bool,
    /// The predicates of `#[cfg]` that are not yet known to be true or false. They were read as true.
    pub unanswered: Vec<TokenStream>,
}

impl Body {
    /// A body with nothing but an empty root at `loc`.
    pub fn new(loc: Loc) -> Self {
        let root = State::new(Name::pascal("Root", loc));
        Self {
            root,
            ..Self::default()
        }
    }
}

/// One `prove`.
#[derive(Clone, Debug)]
pub struct Proof<C = Cond, S = Path> {
    pub claim: Claim<C, S>,
    pub written_in: UseId,
    pub loc: Loc,
}

/// What a `prove` says of the machine.
#[derive(Clone, Debug)]
pub enum Claim<C = Cond, S = Path> {
    /// No call ends with this true.
    Never(C),
    /// Until the machine finishes, some calls can always lead to this state.
    Reachable(S),
}

/// Whether a state's children take turns, run together, or are not allowed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// A leaf, or a state with one active child.
    #[default]
    Plain,
    /// All children are active together.
    Parallel,
    /// Entering it completes its parent.
    Final,
}

/// One state and everything in it.
#[derive(Clone, Debug, Default)]
pub struct State {
    pub name: Name,
    /// Attributes and doc comments, less the checks in `allow`.
    pub attrs: Vec<Attribute>,
    /// A file's description of it, which is plain text.
    pub description: Option<String>,
    /// Checks that are off here and below.
    pub allow: Vec<Lint>,
    /// Checks that `warn` or `deny` sets here and below.
    pub levels: Vec<(Lint, crate::diagnostic::Level)>,
    /// Plain, parallel or final.
    pub kind: Kind,
    /// Where it was marked as its parent's initial child.
    pub initial: Option<Loc>,
    /// Entering it by default restores this history in place of the initial child.
    pub initial_history: Option<History>,
    /// The event that it raises as it completes.
    pub done_event: Option<Name>,
    /// Events that the machine handles once the state has been active so long. A delay in Rust
    /// is in milliseconds here, whatever the clock.
    pub alarms: Vec<(Delay, Name)>,
    pub fields: Vec<Field>,
    /// Its hooks, in written order.
    pub hooks: Vec<Hook>,
    /// Its transitions and links, in written order.
    pub transitions: Vec<Item>,
    /// `tags [..];`
    pub tags: Vec<Name>,
    /// `busy while ..;`
    pub busy: Vec<(UseId, Cond)>,
    /// The machine or file that it names, until that has been written out.
    pub used: Option<Used>,
    /// The use whose root it is, from then on.
    pub root_of: Option<UseId>,
    pub written_in: UseId,
    /// The states inside it.
    pub children: Vec<State>,
}

impl State {
    /// An empty plain state.
    pub fn new(name: Name) -> Self {
        Self {
            name,
            ..Self::default()
        }
    }

    /// Calls `visit` with this state and each one in it.
    pub fn each<'s>(&'s self, visit: &mut dyn FnMut(&'s Self)) {
        visit(self);
        self.children.iter().for_each(|child| child.each(visit));
    }
}

/// `name: Type [= default];`
#[derive(Clone, Debug)]
pub struct Field {
    pub attrs: Vec<Attribute>,
    pub name: Ident,
    pub ty: TokenStream,
    /// Whether its type is `bool`, `char` or a number of at most 64 bits.
    pub is_scalar: bool,
    /// Its type in the file, if it is a file's variable.
    pub variable: Option<Type>,
    pub default: Option<Code>,
    pub written_in: UseId,
}

/// When a hook runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Moment {
    /// As the state is entered.
    Enter,
    /// As it is left.
    Exit,
    /// On each tick that it stays.
    Tick,
    /// As a `push` puts it aside.
    Suspend,
    /// As a `pop` brings it back.
    Resume,
    /// As a call ends, with debug assertions on. Its hooks are the state's invariants.
    Invariant,
}

impl Moment {
    /// Each moment that a hook can be written for, with the word that starts the hook.
    pub const ALL: [(&'static str, Self); 5] = [
        ("enter", Self::Enter),
        ("exit", Self::Exit),
        ("tick", Self::Tick),
        ("suspend", Self::Suspend),
        ("resume", Self::Resume),
    ];

    /// The word that starts its hook.
    pub fn word(self) -> &'static str {
        Self::ALL.get(self as usize).map_or("invariant", |it| it.0)
    }

    /// Whether its hooks can be told where the machine came from, and not where it is going.
    pub fn is_arrival(self) -> bool {
        matches!(self, Self::Enter | Self::Resume)
    }
}

/// A hook of a state, with a block or a list of actions.
#[derive(Clone, Debug)]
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

impl Hook {
    /// A hook with no argument.
    pub fn new(moment: Moment, effect: Effect) -> Self {
        Self {
            moment,
            argument: None,
            effect,
            is_eager: false,
            written_in: HOST,
        }
    }
}

/// One thing that a hook or a `do` does.
#[derive(Clone, Debug)]
pub enum Effect {
    /// A block of Rust, with its braces.
    Run(Code),
    /// An action to return.
    Action(Construct),
    /// An event to queue, as `raise!` does.
    Raise(Construct),
    /// A file gives one of its variables a value.
    Set(Name, Operand),
    /// A file calls a function for what it does.
    Call(Operand),
}

/// A value of the machine's event or action enum.
#[derive(Clone, Debug)]
pub enum Construct {
    /// A variant by name, and its payload as written: `(1)`, `{ x }` or nothing.
    Variant(Name, TokenStream),
    /// A variant by name, with a file's operands for its fields. A tuple's are named `0`, `1`, ..
    Data(Name, Vec<(Name, Operand)>),
    /// Any other expression.
    Rust(Code),
}

impl Construct {
    /// An item of an action list, or the argument of `raise!`. There is at least one token.
    pub fn new(written: &[TokenTree]) -> Self {
        match written {
            [TokenTree::Group(fragment)] if fragment.delimiter() == Delimiter::None => {
                Self::new(&tokens::list(fragment.stream()))
            }
            [TokenTree::Ident(name), payload @ ..]
                if names::is_capitalised(&name.to_string())
                    && matches!(payload, [] | [TokenTree::Group(_)]) =>
            {
                Self::Variant(Name::of(name), tokens::stream(payload))
            }
            _ => Self::Rust(Code::new(written)),
        }
    }
}

/// The user's own Rust, which the compiler passes on unparsed.
#[derive(Clone, Debug)]
pub struct Code {
    pub tokens: TokenStream,
    /// Where they start.
    pub loc: Loc,
}

impl Code {
    /// Some tokens, of which there is at least one.
    pub fn new(written: &[TokenTree]) -> Self {
        Self {
            tokens: tokens::stream(written),
            loc: written[0].span().into(),
        }
    }
}

//! What a machine declares beside its states. The model keeps most of these as they are.

use proc_macro2::{Ident, TokenStream};

use super::{Attribute, Code, Cond, Delay, Path, Rate, Type, UseId};
use crate::names::{Name, unraw};
use crate::source::Loc;

/// Generic parameters and `where` predicates.
#[derive(Clone, Debug, Default)]
pub struct Generics {
    /// The parameters, in written order.
    pub params: Vec<GenericParam>,
    pub predicates: Vec<TokenStream>,
}

/// The three kinds of generic parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GenericKind {
    /// `'a`
    Lifetime,
    /// `T`
    Type,
    /// `const N: usize`
    Const,
}

/// One generic parameter.
#[derive(Clone, Debug)]
pub struct GenericParam {
    pub kind: GenericKind,
    /// Its name, with the `'` of a lifetime.
    pub name: String,
    /// The name as an argument: `'a`, `T` or `N`.
    pub argument: TokenStream,
    /// The declaration, with bounds and without the default.
    pub declaration: TokenStream,
    /// The default, from its `=` on, or nothing.
    pub default: TokenStream,
}

/// One parameter of the machine.
#[derive(Clone, Debug)]
pub struct Param {
    /// Its name, or a made-up one if it was written as a pattern.
    pub name: Ident,
    /// The pattern, if it is more than a name.
    pub pattern: Option<TokenStream>,
    pub ty: TokenStream,
    /// How it is passed.
    pub passing: Passing,
    /// Whether it is a reference to `str`, a slice or a trait object.
    pub referent_is_unsized: bool,
    /// Marked `#[each]`: a slice in `tick_all`.
    pub each: bool,
}

impl Param {
    /// Its pattern, which may be just its name.
    pub fn as_pattern(&self) -> TokenStream {
        self.pattern
            .clone()
            .unwrap_or_else(|| crate::tokens::one(self.name.clone()))
    }

    /// The names by which the user's code knows it.
    pub fn names(&self) -> Vec<Ident> {
        self.pattern
            .as_ref()
            .map_or(vec![self.name.clone()], crate::tokens::bindings)
    }
}

/// How a parameter is passed.
#[derive(Clone, Debug)]
pub enum Passing {
    /// By `Copy`.
    Value,
    /// As `&T`, with the `T`.
    Shared(TokenStream),
    /// As `&mut T`, with the `T`.
    Mutable(TokenStream),
}

/// `clock dt: Type [in unit];`
#[derive(Clone, Debug)]
pub struct Clock {
    /// The name of the step.
    pub name: Ident,
    pub ty: TokenStream,
    /// The last segment of its type's path, or nothing if the type is no plain path.
    pub type_name: String,
    /// How fast it counts, if it is an integer.
    pub rate: Option<Rate>,
    /// Where `#[carry_over]` stands, if it does.
    pub carry_over: Option<Loc>,
}

/// `events`, `signals` or `actions`.
#[derive(Clone, Debug, Default)]
pub struct Enum {
    pub attrs: Vec<Attribute>,
    /// Its own generic parameters: `events<'a>`.
    pub generics: Generics,
    /// The existing type in `events = path::Enum;`.
    pub external: Option<TokenStream>,
    /// The path of that type, without its generic arguments.
    pub external_path: Option<TokenStream>,
    pub variants: Vec<Variant>,
    /// Where it was declared.
    pub loc: Loc,
}

impl Enum {
    /// An enum with no variants yet.
    pub fn new(loc: Loc) -> Self {
        Self {
            loc,
            ..Self::default()
        }
    }
}

/// One event, signal or action. A file lists each that it uses, and the block's declaration of
/// the same name then gives the payload.
#[derive(Clone, Debug, Default)]
pub struct Variant {
    pub attrs: Vec<Attribute>,
    pub name: Name,
    /// The payload as written, with its brackets, or nothing.
    pub payload: TokenStream,
    /// The fields of the payload.
    pub fields: Vec<PayloadField>,
    /// `= 3`, or nothing.
    pub discriminant: TokenStream,
    /// Only a file has it, and only once, so it may be a slip for another.
    pub is_used_once: bool,
    /// A used machine declares it, and reports by itself if nothing uses it.
    pub is_joined: bool,
    /// `#[lasts(DELAY)]`, on a signal.
    pub lasts: Option<(UseId, Delay)>,
}

impl Variant {
    /// A variant with no payload.
    pub fn unit(name: Name) -> Self {
        Self {
            name,
            ..Self::default()
        }
    }

    /// The name of each field, or its position in a tuple.
    pub fn member_names(&self) -> Vec<String> {
        let name =
            |(at, it): (usize, &PayloadField)| it.name.as_ref().map_or(at.to_string(), unraw);
        self.fields.iter().enumerate().map(name).collect()
    }
}

/// One field of a payload.
#[derive(Clone, Debug)]
pub struct PayloadField {
    /// Its name, unless it is in a tuple.
    pub name: Option<Ident>,
    pub ty: TokenStream,
}

/// Which machine-wide hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MachineMoment {
    /// `on_enter(state)`
    Enter,
    /// `on_exit(state)`
    Exit,
    /// `on_transition(from, to)`
    Transition,
}

/// A hook that runs for every state or transition.
#[derive(Clone, Debug)]
pub struct MachineHook<C = Code> {
    pub moment: MachineMoment,
    /// The patterns in its parentheses.
    pub args: Vec<TokenStream>,
    pub body: C,
    pub written_in: UseId,
}

/// What the block says about a function that a file may call.
#[derive(Clone, Debug)]
pub enum Function {
    /// `functions { name = path; }`
    Bound(TokenStream),
    /// `expose { fn .. }`
    Exposed(Exposed),
}

/// A function that sees the machine's parameters.
#[derive(Clone, Debug)]
pub struct Exposed {
    pub attrs: Vec<Attribute>,
    pub name: Name,
    pub args: Vec<ExposedArg>,
    /// Its result, as it is written and as a file sees it.
    pub result: Option<(TokenStream, Type)>,
    /// Its body, without the braces.
    pub body: TokenStream,
}

/// One argument of an exposed function.
#[derive(Clone, Debug)]
pub struct ExposedArg {
    /// `mut`, or nothing.
    pub mutability: TokenStream,
    pub name: Ident,
    pub ty: TokenStream,
    pub seen_as: Type,
}

impl Exposed {
    /// `near(range: f32) -> bool`
    pub fn signature(&self) -> String {
        let arg = |it: &ExposedArg| format!("{}: {}", unraw(&it.name), crate::tokens::text(&it.ty));
        let args: Vec<String> = self.args.iter().map(arg).collect();
        let result = self
            .result
            .as_ref()
            .map(|(ty, _)| format!(" -> {}", crate::tokens::text(ty)));
        format!(
            "{}({}){}",
            self.name,
            args.join(", "),
            result.unwrap_or_default()
        )
    }

    /// Its doc comment, on one line.
    pub fn doc(&self) -> String {
        let text: Vec<String> = self.attrs.iter().filter_map(Attribute::doc).collect();
        Vec::from_iter(text.iter().flat_map(|it| it.split_whitespace())).join(" ")
    }
}

/// The notation of an included file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// tickstate's own JSON.
    Json,
    /// An XState machine config.
    XState,
}

/// `include [xstate] "path" [reloadable | live];`
#[derive(Clone, Debug)]
pub struct Include {
    pub format: Format,
    /// The path as written.
    pub path: String,
    /// Whether the rules can also be read at run time.
    pub reloadable: bool,
    /// Whether whole charts can also be read at run time.
    pub is_live: bool,
    /// The text of a reloadable file, once it has been read.
    pub text: Option<String>,
    /// The path's literal.
    pub loc: Loc,
}

impl Include {
    /// The last part of its path.
    pub fn file_name(&self) -> &str {
        self.path.rsplit(['/', '\\']).next().unwrap_or_default()
    }
}

/// How a request is made and how it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestKind {
    /// Made once; ends on arrival.
    Switch,
    /// Renewed every tick; holds the unit.
    Job,
    /// Renewed every tick; fires once.
    Action,
    /// Made once; holds the unit until cancelled.
    State,
}

/// One request, whose references to others are names here and indices in the model.
#[derive(Clone, Debug)]
pub struct Request<R = Name> {
    pub attrs: Vec<Attribute>,
    /// Its name, which is also the tag that it aims at.
    pub name: Name,
    pub kind: RequestKind,
    /// Higher wins.
    pub priority: i32,
    /// Ticks that a job may go without renewal, and where that was written.
    pub duration: Option<(u32, Loc)>,
    /// The switch that a job requests as it ends.
    pub exit: Option<R>,
    /// Whether it leaves a busy state.
    pub urgent: bool,
    /// What making it cancels.
    pub cancels: Vec<R>,
}

/// `Name without [..] while ..;`
#[derive(Clone, Debug)]
pub struct Subset {
    pub name: Name,
    /// States that it makes unavailable.
    pub states: Vec<Path>,
    /// Tags whose states it makes unavailable.
    pub tags: Vec<Name>,
    /// When it applies.
    pub condition: Cond,
    pub written_in: UseId,
}

/// `limits { .. }`, where each was given.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// Raised events that can wait at once.
    pub queue: Option<usize>,
    /// Settling steps in one call.
    pub cascade: Option<usize>,
    /// Actions in one call, where the graph gives no bound.
    pub actions: Option<usize>,
    /// Deferred events that can wait at once.
    pub deferred: Option<usize>,
    /// Interruptions that one stack holds.
    pub stack: Option<usize>,
}

impl Limits {
    /// Each limit with its name.
    pub fn each(&mut self) -> [(&'static str, &mut Option<usize>); 5] {
        [
            ("queue", &mut self.queue),
            ("cascade", &mut self.cascade),
            ("actions", &mut self.actions),
            ("deferred", &mut self.deferred),
            ("stack", &mut self.stack),
        ]
    }
}

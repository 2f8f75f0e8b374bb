//! A machine as plain data: what the generator makes, the printers write and the interpreter runs.

use crate::world::Name;
mod routes;
mod shape;
mod transition;

pub use shape::Reach;
pub use transition::*;

/// A state's place in written order.
pub type StateId = usize;
/// A field's place in [`Chart::fields`].
pub type FieldId = usize;
pub const ROOT: StateId = 0;

#[derive(Clone, Default)]
pub struct Chart {
    /// Whether its graph is in a JSON file, with the hooks in a block.
    pub has_file: bool,
    /// Whether that file is an XState chart, which follows XState's rules.
    pub is_imported: bool,
    pub is_reloadable: bool,
    pub is_live: bool,
    /// Whether it can be saved and loaded.
    pub is_saved: bool,
    /// Whether it has an error type. Each piece of its code may then fail before it does anything.
    pub fails: bool,
    /// Whether it is `async`. Each piece of its code then waits first, and the future may be dropped there.
    pub waits: bool,
    pub carries_over: bool,
    pub states: Vec<State>,
    pub fields: Vec<Field>,
    pub clock: Clock,
    pub conditions: Vec<Guard>,
    pub limits: Option<Limits>,
    pub on_enter: bool,
    pub on_exit: bool,
    pub on_transition: bool,
    pub events: Events,
    pub signals: bool,
    /// The signals that last, in the order of their names.
    pub lasting: Vec<(Name, Delay)>,
    pub actions: bool,
    /// Whether a crowd shares one world, where otherwise the parameter is `#[each]`.
    pub shared_world: bool,
    /// Request `n` aims at tag `n`.
    pub requests: Vec<Request>,
    /// Subset `n` applies while the world's flag `n` is up.
    pub subsets: Vec<Subset>,
}

#[derive(Clone, Default)]
pub struct State {
    pub parent: Option<StateId>,
    pub children: Vec<StateId>,
    pub kind: Kind,
    pub marked_initial: bool,
    /// Whether it has an `initial =>`. That is then among its transitions, once those have been made.
    pub picks: bool,
    pub fields: Vec<FieldId>,
    pub enter: Vec<Hook>,
    pub exit: Vec<Hook>,
    pub tick: Vec<Hook>,
    /// The places of its `tick` hooks that are eager.
    pub eager: Vec<usize>,
    pub suspend: Vec<Hook>,
    pub resume: Vec<Hook>,
    /// Whether it is the root of a used machine, in which its hooks and all below it are written.
    pub is_used: bool,
    pub transitions: Vec<Transition>,
    pub tags: Vec<usize>,
    pub links: Vec<Link>,
    /// The world's flag that makes this state busy.
    pub busy: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Plain,
    Parallel,
    Final,
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub state: StateId,
    /// The label of the call that makes its default. A root field starts with this as its value.
    pub label: u32,
    pub has_default: bool,
}

/// Time is in milliseconds for every clock but `Ticks`.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Clock {
    #[default]
    Ticks,
    F32,
    F64,
    Duration,
    U8,
    U32,
}

impl Clock {
    /// Steps and computed delays are multiples of this.
    pub fn grain(self) -> u32 {
        if self == Self::Ticks { 1 } else { 30 }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Events {
    #[default]
    None,
    Declared,
    /// `events = Event;`
    Existing,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub queue: usize,
    pub cascade: usize,
    pub actions: usize,
    pub deferred: usize,
    pub stack: usize,
}

#[derive(Clone, Copy)]
pub struct Link {
    pub target: StateId,
    pub cost: u32,
    pub is_then: bool,
}

#[derive(Clone)]
pub struct Request {
    pub kind: RequestKind,
    pub priority: u32,
    pub urgent: bool,
    pub cancels: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RequestKind {
    Switch,
    Job { duration: u32, exit: Option<usize> },
    Action,
    State,
}

impl RequestKind {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Switch => "switch",
            Self::Job { .. } => "job",
            Self::Action => "action",
            Self::State => "state",
        }
    }
}

#[derive(Clone)]
pub struct Subset {
    pub states: Vec<StateId>,
    pub tags: Vec<usize>,
}

impl Chart {
    pub fn limits(&self) -> Limits {
        self.limits.unwrap_or(Limits {
            queue: 8,
            cascade: 64,
            actions: 32,
            deferred: 4,
            stack: 4,
        })
    }

    pub fn transitions(&self) -> impl Iterator<Item = &Transition> {
        self.states.iter().flat_map(|state| &state.transitions)
    }

    /// Whether a call can end in the middle of a transition.
    pub fn can_be_cut(&self) -> bool {
        self.fails || self.waits
    }

    pub fn defers(&self) -> bool {
        self.transitions().any(Transition::defers)
    }

    pub fn pushes(&self) -> bool {
        self.transitions()
            .flat_map(Transition::leaves)
            .any(|leaf| matches!(leaf, Target::Push(_)))
    }

    /// Whether `tick_all` hands over each step.
    pub fn gives_steps(&self) -> bool {
        self.actions || self.fails
    }

    /// Whether the reference knows what `next_wake` and `accepts` give. It does not work out which leaves a
    /// `previous` or a `pop` can return to, nor what the arbiter would do.
    pub fn has_queries(&self) -> bool {
        let recalls = |it: &Transition| {
            it.leaves().iter().any(|leaf| {
                matches!(
                    leaf,
                    Target::Previous { .. } | Target::Push(_) | Target::Pop(_)
                )
            })
        };
        !self.has_file && self.requests.is_empty() && !self.transitions().any(recalls)
    }

    /// Whether one transition can lead to another in the same call. If not, the graph bounds the
    /// number of actions, and a step must have room for them all.
    pub fn can_cascade(&self) -> bool {
        let raises = |hook: &Hook| matches!(hook, Hook::Code(code) if code.raise.is_some());
        let mut hooks = (self.states.iter()).flat_map(|state| {
            [
                &state.enter,
                &state.exit,
                &state.tick,
                &state.suspend,
                &state.resume,
            ]
            .into_iter()
            .flatten()
        });
        self.is_imported
            || hooks.any(raises)
            || self.transitions().any(|transition| {
                matches!(
                    transition.trigger,
                    Trigger::Always | Trigger::Done | Trigger::Every(_)
                ) || transition.defers()
                    || transition.all_effects().into_iter().any(raises)
            })
    }
}

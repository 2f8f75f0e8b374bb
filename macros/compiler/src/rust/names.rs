//! What generated items are called.
//!
//! A private name says what it is and which state it belongs to, such as `__enter_chase`, so that a
//! backtrace reads like the machine.

use std::collections::HashSet;
use std::ops::Range;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::attributes::Attributes;
use super::generics::Parts;
use crate::model::{LaneId, MachineMoment, Model, Moment, StateId};
use crate::names::snake_case;
use crate::plan::{Member, MemoryId, Plan};
use crate::steps::{List, Routine};
use crate::syntax::{HOST, UseId};

/// The names, generics and attributes of one machine's items.
pub struct Names<'p> {
    pub model: &'p Model,
    /// The path of the runtime crate.
    pub runtime: &'p TokenStream,
    /// `NameState`.
    pub state_enum: Ident,
    /// The machine's generics.
    pub generics: Parts,
    /// The machine's attributes.
    pub attrs: Attributes,
    /// Each state's name in snake case. No two are the same.
    labels: Vec<String>,
    /// For each slot, the one that its type is named after.
    memory_types: Vec<MemoryId>,
}

/// A number with no suffix.
pub fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

/// A private name for one of several things that have none, such as `__value3`.
pub fn numbered(stem: &str, index: usize) -> Ident {
    format_ident!("__{stem}{index}")
}

impl<'p> Names<'p> {
    pub fn new(plan: &Plan<'p>, runtime: &'p TokenStream, has_defmt: bool) -> Self {
        let model = plan.model;
        let mut taken = HashSet::new();
        let label = |state: StateId| {
            let mut label = snake_case(&model[state].variant.to_string());
            // The hook of `BelowDeck` must not be taken for what is below `Deck`.
            if label.starts_with("below_") {
                label.insert_str(0, "state_");
            }
            while !taken.insert(label.clone()) {
                label = format!("{label}_{}", state.0);
            }
            label
        };
        Self {
            model,
            runtime,
            state_enum: model.type_name("State"),
            generics: Parts::new(&model.header.generics),
            attrs: Attributes::new(model, has_defmt),
            memory_types: plan
                .memory_ids()
                .map(|it| plan[it].like.unwrap_or(it))
                .collect(),
            labels: model.state_ids().map(label).collect(),
        }
    }

    /// A private name that belongs to a state, such as `__poll_chase`.
    pub fn of(&self, stem: &str, state: StateId) -> Ident {
        format_ident!("__{stem}_{}", self.labels[state.0])
    }

    /// The same for one of several things in a state, such as `__guard_chase_3`.
    pub fn one_of(&self, stem: &str, state: StateId, index: usize) -> Ident {
        format_ident!("__{stem}_{}_{index}", self.labels[state.0])
    }

    /// `NameState::X`.
    pub fn state(&self, state: StateId) -> TokenStream {
        let path = &self.state_enum;
        let variant = &self.model[state].variant;
        quote!(#path::#variant)
    }

    /// The machine's type, with its arguments.
    pub fn machine(&self) -> TokenStream {
        let name = &self.model.header.name;
        let arguments = &self.generics.arguments;
        quote!(#name<#arguments>)
    }

    /// An `impl` of a trait for the machine.
    pub fn implement(&self, path: &TokenStream, items: &TokenStream) -> TokenStream {
        let machine = self.machine();
        let item = self.generics.implement(&quote!(#path for #machine), items);
        quote!(#[automatically_derived] #item)
    }

    /// The method of a routine.
    pub fn routine(&self, routine: Routine) -> Ident {
        let of_state = |stem: &str| self.of(stem, routine.state());
        match routine {
            Routine::Start => format_ident!("__start"),
            Routine::Stop => format_ident!("__stop"),
            Routine::Tick => format_ident!("__tick"),
            Routine::Handle => format_ident!("__handle"),
            Routine::Deadline(true) => format_ident!("__deadline"),
            Routine::Deadline(false) => format_ident!("__deadline_of_block"),
            Routine::Sleep => format_ident!("__may_sleep"),
            Routine::CatchUp => format_ident!("__add_missed"),
            Routine::StartIn => format_ident!("__start_in"),
            Routine::BeginIn => format_ident!("__begin_in"),
            Routine::Invariants => format_ident!("__invariants"),
            Routine::Begin => format_ident!("__begin"),
            Routine::Dispatch => format_ident!("__dispatch"),
            Routine::Settle => format_ident!("__settle"),
            Routine::Settling(at) => numbered("settle", at),
            Routine::Offering(at) => numbered("dispatch", at),
            Routine::Recover => format_ident!("__recover"),
            Routine::RecoverTick => format_ident!("__recover_in_tick"),
            Routine::OfferError => format_ident!("__dispatch_error"),
            Routine::List(List::Errors, _) => of_state("catch"),
            Routine::List(List::Initial, _) => of_state("initial"),
            Routine::AlwaysTogether => format_ident!("__choose_always"),
            Routine::Alarms => format_ident!("__alarms"),
            Routine::Arbitrate => format_ident!("__arbitrate"),
            Routine::Follow | Routine::List(List::Link, _) => format_ident!("__follow"),
            Routine::TickIn(_) => of_state("ticking"),
            Routine::List(List::Polled, _) => of_state("poll"),
            Routine::List(List::Events, _) => of_state("offer"),
            Routine::List(List::Always, _) => of_state("always"),
            Routine::List(List::Done, _) => of_state("done"),
            Routine::Enter(_) => of_state("entering"),
            Routine::Exit(_) => of_state("exiting"),
            Routine::EnterBelow(_) => of_state("enter_below"),
            Routine::ExitBelow(_) => of_state("exit_below"),
            Routine::Move(way, _) => {
                of_state(["suspending", "resuming", "unwinding"][way as usize])
            }
            Routine::MoveBelow(way, _) => {
                of_state(["suspend_below", "resume_below", "unwind_below"][way as usize])
            }
            Routine::BusyBelow(_) => of_state("busy_below"),
            Routine::Condition(state, id) => self.one_of("guard", state, id.0),
            Routine::Effects(state, id) => self.one_of("do", state, id.0),
            Routine::Commit(state, id) => self.one_of("commit", state, id.0),
            Routine::Rows(at) => numbered("rows", at),
        }
    }

    /// The method that holds a group of a state's hooks.
    pub fn hook(&self, state: StateId, moment: Moment, group: usize) -> Ident {
        let word: &str = moment.word();
        match group {
            0 => self.of(word, state),
            _ => self.of(&format!("{word}{group}"), state),
        }
    }

    /// The method that holds `on_enter`, `on_exit` or `on_transition`.
    pub fn machine_hook(&self, written_in: UseId, moment: MachineMoment) -> Ident {
        let word = ["enter", "exit", "transition"][moment as usize];
        match written_in {
            HOST => format_ident!("__on_{word}"),
            _ => self.of(&format!("on_{word}_in"), self.model[written_in].state),
        }
    }

    /// The method that gives the active leaf of a lane.
    pub fn leaf(&self, lane: LaneId) -> Ident {
        self.of("leaf", self.model.lanes[lane.0])
    }

    /// The enum of the states below `owner`, or the outermost one.
    pub fn storage_enum(&self, owner: Option<StateId>) -> Ident {
        let machine = crate::tokens::ours(&self.model.header.name);
        match owner {
            Some(owner) => format_ident!("__{}StatesIn{}", machine, self.model[owner].variant),
            None => format_ident!("__{}States", machine),
        }
    }

    /// The struct for some members of a wide variant. A generic machine has a tuple instead, which needs
    /// no list of the parameters that it uses, but takes rustc longer.
    pub fn group(&self, state: StateId, places: &Range<usize>) -> Option<Ident> {
        let name = format!("Group{}From{}To{}", state.0, places.start, places.end);
        let name = format_ident!("__{}", self.model.type_name(&name));
        self.model.header.generics.params.is_empty().then_some(name)
    }

    /// The enum of what a slot can hold.
    pub fn memory_enum(&self, memory: MemoryId) -> Ident {
        let memory = self.memory_types[memory.0];
        format_ident!(
            "__{}Memory{}",
            crate::tokens::ours(&self.model.header.name),
            memory.0
        )
    }

    /// A member of a variant.
    pub fn member(&self, member: Member) -> Ident {
        match member {
            Member::Field(field) => {
                let field = &self.model[field];
                // Regions share a variant, and their fields may share a name. So may a used machine and its host.
                match self.model.starts_lane(field.state) || field.written_in != HOST {
                    true => format_ident!("__field_{}_{}", field.name.rust, field.state.0),
                    false => crate::tokens::ours(&field.name.ident()),
                }
            }
            Member::Below(state) => self.of("inside", state),
            Member::Time(state) => self.of("time", state),
            Member::Ticks(state) => self.of("ticks", state),
            Member::Stack(state) => self.of("stack", state),
            Member::Offered(state) => self.of("offered", state),
            Member::Marks(state) => self.of("marks", state),
            Member::Limit(id) => numbered("limit", id.0),
            Member::Armed(id) => numbered("armed", id.0),
            Member::Fired(id) => numbered("fired", id.0),
            Member::Spent(id) => numbered("spent", id.0),
            Member::Carried(memory) => numbered("memory", memory.0),
        }
    }
}

//! The machines and files that are used as states, and what the code in each can see.

use proc_macro2::{Ident, TokenStream};

use super::{
    Code, FieldId, HOST, Kind, Model, Param, Quantum, StateId, TransitionId, Trigger, UseId,
};
use crate::names::unraw;
use crate::source::Loc;

/// The machine itself, or one use of a machine or a file in it.
#[derive(Debug)]
pub struct Use {
    /// The name of the machine or of the file.
    pub name: String,
    /// Where it is named.
    pub loc: Loc,
    /// What it is used in, unless it is the machine itself.
    pub host: Option<UseId>,
    /// The state that is its root.
    pub state: StateId,
    /// The machine whose parameters and fields it sees: itself, or for a file the one around it.
    pub block: UseId,
    pub params: Vec<Param>,
    /// One for each parameter of a used machine.
    pub args: Vec<Argument>,
    /// The name of the clock's step in its code.
    pub step: Option<Ident>,
    /// It has no clock, though the machine has one.
    pub counts_ticks: bool,
    /// Whether its clock has `#[carry_over]`.
    pub carries_over: bool,
    /// Its own `NameState`.
    pub state_type: TokenStream,
}

/// An argument of a used machine.
#[derive(Debug)]
pub struct Argument {
    pub value: Code,
    /// The fields that it reads, with those that the arguments behind its parameters read.
    pub reads: Vec<FieldId>,
    /// Whether it, or one of those arguments, has an `is_in!` or an `elapsed!`.
    pub asks_about_states: bool,
}

/// How long a state has been active.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timer {
    pub state: StateId,
    /// It counts ticks, for a used machine with no clock in a host that has one.
    pub in_ticks: bool,
}

impl Model {
    /// The machine itself and every use in it.
    pub fn use_ids(&self) -> impl DoubleEndedIterator<Item = UseId> + use<> {
        (0..self.uses.len()).map(UseId)
    }

    /// Whether it has code of another machine, whose names are then kept apart from its own.
    pub fn uses_machines(&self) -> bool {
        self.uses.iter().any(|it| it.block != HOST)
    }

    /// `id`, then what it is used in, and so on up to the machine itself.
    pub fn uses_around(&self, id: UseId) -> impl Iterator<Item = UseId> {
        std::iter::successors(Some(id), |&id| self[id].host)
    }

    /// The machine in whose code the arguments of the used machine `id` are written.
    pub fn block_around(&self, id: UseId) -> UseId {
        self[id].host.map_or(HOST, |host| self[host].block)
    }

    /// The fields that code of `written_in` can name in `state`, outermost first. They are its own, and
    /// those of the machines that it uses where it has nothing of the same name.
    pub fn named_fields(&self, state: StateId, written_in: UseId) -> Vec<FieldId> {
        let mut fields = self.visible_fields(state);
        if !self.uses_machines() {
            return fields;
        }
        let block = self[written_in].block;
        let params = self[block]
            .params
            .iter()
            .flat_map(Param::names)
            .chain(self[block].step.clone());
        let mut taken: Vec<String> = params.map(|name| unraw(&name)).collect();
        let own = fields
            .iter()
            .map(|&it| &self[it])
            .filter(|it| it.written_in == block);
        taken.extend(own.map(|it| it.name.rust.clone()));
        fields.retain(|&it| {
            let field = &self[it];
            let is_inside = self.uses_around(field.written_in).any(|it| it == block);
            let is_free = is_inside && !taken.contains(&field.name.rust);
            taken.extend(is_free.then(|| field.name.rust.clone()));
            is_free || field.written_in == block
        });
        fields
    }

    /// The name of a field as a variable in the code of `written_in`. That of a used machine may come from
    /// another macro's expansion, where this code could not name it.
    pub fn field_name(&self, field: FieldId, written_in: UseId) -> Ident {
        let mut name = self[field].name.ident();
        let block = self[written_in].block;
        let mut inner = self
            .uses_around(self[field].written_in)
            .take_while(|&it| it != block);
        if let Some(used) = inner.find(|&it| self[it].block == it && self.block_around(it) == block)
        {
            name.set_span(self[used].loc.span().located_at(name.span()));
        }
        name
    }

    /// What the fixed delays of `written_in` are a number of.
    pub fn quantum(&self, written_in: UseId) -> Quantum {
        match self[written_in].counts_ticks {
            true => Quantum::Count(None),
            false => self.clock.quantum,
        }
    }

    /// The timer that an `after` or an `every` goes by.
    pub fn timer(&self, id: TransitionId) -> Timer {
        Timer {
            state: self[id].source,
            in_ticks: self[self[id].written_in].counts_ticks,
        }
    }

    /// The roots of the uses whose end silences what `written_in` has in `state`, as a machine's own end does.
    pub fn silenced_by(&self, state: StateId, written_in: UseId) -> impl Iterator<Item = StateId> {
        let roots = self
            .uses_around(written_in)
            .filter(|&it| it != HOST)
            .map(|it| self[it].state);
        roots.filter(move |&root| self.outlasts(state, root) && self.can_complete(root))
    }

    /// The same for a transition. The `on done` of a root is what can still be taken.
    pub fn transition_silenced_by(&self, id: TransitionId) -> impl Iterator<Item = StateId> {
        let transition = &self[id];
        let is_done = matches!(transition.trigger, Trigger::Done);
        self.silenced_by(transition.source, transition.written_in)
            .filter(move |&root| !(is_done && root == transition.source))
    }

    /// Whether `state` can be active while `root`, which holds it, is complete.
    fn outlasts(&self, state: StateId, root: StateId) -> bool {
        let mut below = self.upwards(state).take_while(|&it| it != root);
        below.all(|it| {
            self[it].kind == Kind::Final
                || self[it].parent.is_some_and(|above| self.is_parallel(above))
        })
    }

    /// Whether a hook of the used machine `id` is told a state, which is then one of its own type.
    pub fn needs_state_type(&self, id: UseId) -> bool {
        let mut hooks = self.subtree(self[id].state).flat_map(|it| &self[it].hooks);
        hooks.any(|it| it.written_in == id && it.argument.is_some())
            || self.machine_hooks.iter().any(|it| it.written_in == id)
    }
}

//! The slots behind history and `previous`.

use super::{Below, Entry, Fill, Plan, previous};
use crate::model::{FieldId, LaneId, Model, StateId};

/// A slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemoryId(pub usize);

/// One way of reading a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RestoreId(pub usize);

/// What a slot remembers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    /// The child of a compound state, or the leaf of its lane, as that state last exited.
    History {
        state: StateId,
        /// The leaf, and not only the child.
        deep: bool,
    },
    /// The leaf most recently left in a lane.
    Previous {
        lane: LaneId,
        /// The states to skip.
        except: Vec<StateId>,
    },
}

/// A slot: empty, or one of its cases.
#[derive(Debug)]
pub struct Memory {
    /// What it remembers.
    pub kind: MemoryKind,
    /// What it can hold, in written order.
    pub cases: Vec<Case>,
    /// Whether any reader wants the fields. If not, they are neither stored nor cloned.
    pub keeps_fields: bool,
    /// For `previous`: the leaves in which the slot can still be read before it is overwritten.
    pub live: Vec<bool>,
    /// All those leaves are skipped ones, so they can carry the slot themselves, in the room that
    /// the other states' fields take anyway.
    pub carriable: bool,
    /// The first of many `previous` slots in one lane, if this is one. They share its type, its cases and
    /// its methods, which would otherwise grow with the square of their number.
    pub like: Option<MemoryId>,
}

impl Memory {
    pub(super) fn new(kind: MemoryKind, cases: Vec<Case>) -> Self {
        Self {
            kind,
            cases,
            keeps_fields: false,
            live: Vec::new(),
            carriable: false,
            like: None,
        }
    }

    /// Whether the slot lives inside its live states, and not beside the states.
    pub fn is_carried(&self) -> bool {
        self.carriable && self.keeps_fields && self.cases.iter().any(|case| !case.fields.is_empty())
    }

    /// The fields that `case` stores.
    pub fn stored<'c>(&self, case: &'c Case) -> &'c [FieldId] {
        if self.keeps_fields { &case.fields } else { &[] }
    }
}

/// One thing that a slot can hold.
#[derive(Clone, Debug)]
pub struct Case {
    pub state: StateId,
    /// Its fields; for history, also those of the states between it and the slot's own.
    pub fields: Vec<FieldId>,
}

impl Case {
    pub(super) fn of_leaf(model: &Model, state: StateId) -> Self {
        let fields = model[state].fields.clone();
        Self { state, fields }
    }
}

/// Turns a slot's case into the states below `top`.
#[derive(Debug)]
pub struct Restore {
    pub memory: MemoryId,
    /// A compound state.
    pub top: StateId,
    /// Whether fields are remembered or get defaults.
    pub fill: Fill,
    /// Each case that is below `top`, with the child of `top` that it enters.
    pub cases: Vec<(usize, Entry)>,
    /// The one that has those cases for it, if its slot shares its type with others.
    pub like: Option<RestoreId>,
}

impl Plan<'_> {
    pub(super) fn memory(&mut self, kind: MemoryKind) -> MemoryId {
        if let Some(at) = self.memories.iter().position(|memory| memory.kind == kind) {
            return MemoryId(at);
        }
        let memory = match kind {
            MemoryKind::History { state, deep } => {
                Memory::new(kind, history(self.model, state, deep))
            }
            MemoryKind::Previous { lane, except } => match self.first_of_many(lane) {
                Some((first, cases)) => {
                    let live = vec![true; self.model.states.len()];
                    let memory = Memory::new(MemoryKind::Previous { lane, except }, cases);
                    Memory {
                        live,
                        like: Some(first),
                        ..memory
                    }
                }
                None => previous::memory(self.model, lane, except, &mut self.budget),
            },
        };
        self.memories.push(memory);
        MemoryId(self.memories.len() - 1)
    }

    /// The first `previous` slot of `lane` and its cases, if the lane has many that can share those.
    fn first_of_many(&mut self, lane: LaneId) -> Option<(MemoryId, Vec<Case>)> {
        let is_here = |id: &MemoryId| matches!(self[*id].kind, MemoryKind::Previous { lane: of, .. } if of == lane);
        if let Some(first) = self.memory_ids().find(is_here) {
            return Some((self[first].like?, self[first].cases.clone()));
        }
        let cases = previous::shared_cases(self.model, lane, &mut self.budget)?;
        Some((MemoryId(self.memories.len()), cases))
    }

    pub(super) fn restore(&mut self, memory: MemoryId, top: StateId, fill: Fill) -> RestoreId {
        let is_same =
            |other: &Restore| (other.memory, other.top, other.fill) == (memory, top, fill);
        if let Some(at) = self.restores.iter().position(is_same) {
            return RestoreId(at);
        }
        let like = self[memory].like.filter(|&first| first != memory);
        let like = like.map(|first| self.restore(first, top, fill));
        self.memories[memory.0].keeps_fields |=
            fill == Fill::Remembered || self[memory].like.is_some();
        let mut cases = Vec::new();
        for at in (0..self[memory].cases.len()).filter(|_| like.is_none()) {
            let state = self[memory].cases[at].state;
            if self.model.is_below(state, top) {
                cases.push((at, self.revive_case(memory, top, state, fill)));
            }
        }
        self.restores.push(Restore {
            memory,
            top,
            fill,
            cases,
            like,
        });
        RestoreId(self.restores.len() - 1)
    }

    fn revive_case(&mut self, memory: MemoryId, top: StateId, state: StateId, fill: Fill) -> Entry {
        let model = self.model;
        let fresh = fill != Fill::Remembered;
        let kind = &self[memory].kind;
        let is_history = matches!(kind, MemoryKind::History { .. });
        let is_deep = !matches!(kind, MemoryKind::History { deep: false, .. });
        let below = if is_deep && model.is_parallel(state) {
            let region = |&it: &StateId| self.enter_history(it, true, fresh, None);
            Below::Regions(model[state].children.iter().map(region).collect())
        } else {
            self.enter(state, &[]).below
        };
        let mut entry = Entry { state, fill, below };
        for above in model.upwards(state).skip(1).take_while(|&it| it != top) {
            // An ancestor may have outlived the leaf, so `previous` takes its fields from its own exit.
            let fill = match is_history || fresh {
                true => fill,
                false => self.revived(above, false, true),
            };
            entry = Entry::new(above, fill, Below::Child(Box::new(entry)));
        }
        entry
    }
}

/// What the history of `top` can hold.
fn history(model: &Model, top: StateId, deep: bool) -> Vec<Case> {
    let case = |state: StateId| {
        let mut fields = model.visible_fields(state);
        fields.retain(|&field| model.is_below(model[field].state, top));
        Case { state, fields }
    };
    match deep {
        true => model.lane_leaves(top).map(case).collect(),
        false => model[top].children.iter().copied().map(case).collect(),
    }
}

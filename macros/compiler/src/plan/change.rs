//! What a change of state exits, what it remembers, and which part of the storage it writes.

use super::{Change, Member, MemoryId, MemoryKind, OutcomeId, Plan, Scope, StackChange};
use crate::model::{FieldId, Piece, ROOT, StateId, Value};

/// With more regions than this, a transition that leaves them all does not list them itself.
const MOST_LISTED_REGIONS: usize = 4;

/// One part of leaving a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Departure {
    /// A state that is known to be active.
    State(StateId),
    /// Whatever is active below a state.
    Below(StateId),
}

/// The one assignment of a commit.
#[derive(Debug, Default)]
pub struct Write {
    /// The state whose enum gets a new value; none for the machine's outermost enum.
    pub owner: Option<StateId>,
    /// The parallel state that stays active, if the new value is again its variant.
    pub parallel: Option<StateId>,
    /// The members that go from the old value to the new one, each with a state that has it.
    pub kept: Vec<(StateId, Member)>,
    /// The departing fields that move into new ones, each with its place among the supplied values.
    pub moved: Vec<(usize, FieldId)>,
    /// The fields that `take!` consumes.
    pub taken: Vec<FieldId>,
    /// Whether the old value goes on the stack of `owner`, or the new one comes off it.
    pub uses_stack: bool,
}

impl Write {
    /// Whether the enum stands empty while data moves out of it.
    pub fn empties(&self) -> bool {
        !(self.kept.is_empty() && self.moved.is_empty() && self.taken.is_empty())
    }
}

impl Plan<'_> {
    /// What leaving `scope` exits while `source` is active, in the order of exit.
    pub fn departures(&self, scope: Scope, source: StateId) -> Vec<Departure> {
        let mut departures = Vec::new();
        self.depart(scope.top, source, &mut departures);
        departures.extend(scope.inclusive.then_some(Departure::State(scope.top)));
        departures
    }

    fn depart(&self, state: StateId, source: StateId, departures: &mut Vec<Departure>) {
        let model = self.model;
        let children = &model[state].children;
        let is_parallel = model.is_parallel(state);
        if !model.is_below(source, state) || (is_parallel && children.len() > MOST_LISTED_REGIONS) {
            departures.extend((!children.is_empty()).then_some(Departure::Below(state)));
            return;
        }
        let toward = [model.child_toward(state, source)];
        let active = if is_parallel { &children[..] } else { &toward };
        for &child in active.iter().rev() {
            self.depart(child, source, departures);
            departures.push(Departure::State(child));
        }
    }

    /// Every slot.
    pub fn memory_ids(&self) -> impl Iterator<Item = MemoryId> + use<> {
        (0..self.memories.len()).map(MemoryId)
    }

    /// The slots that hold the history of `state`.
    pub fn history_of(&self, state: StateId) -> impl Iterator<Item = MemoryId> {
        self.written.iter().copied().filter(move |&id| matches!(self[id].kind, MemoryKind::History { state: of, .. } if of == state),
        )
    }

    /// Whether the machine remembers anything of `state` as it exits.
    pub fn records(&self, state: StateId) -> bool {
        self.saved[state.0] || self.history_of(state).next().is_some()
    }

    /// The fields that are kept from the last exit of `state`. The root's never go away.
    pub fn saved_fields(&self, state: StateId) -> &[FieldId] {
        match state {
            ROOT => &[],
            _ => &self.model[state].fields,
        }
    }

    /// The `previous` slots that a change writes.
    pub fn previous_slots(&self, change: &Change<'_>) -> Vec<MemoryId> {
        let model = self.model;
        let scope = change.scope;
        let writes = |&id: &MemoryId| {
            let MemoryKind::Previous { lane, .. } = self[id].kind else {
                return false;
            };
            let landing = change.entry.landing();
            let is_unread = lane.0 == 0 && !model.is_compound(landing) && !self[id].live[landing.0];
            let in_lane = scope.own_lane(model).is_some_and(|(own, _)| own == lane);
            let below = model.lanes_below(scope.top).contains(&lane.0);
            !self[id].cases.is_empty() && ((in_lane && !is_unread) || below)
        };
        self.written.iter().copied().filter(writes).collect()
    }

    /// Visits the code of an outcome's values, and first that of its `do` if that is wanted.
    pub fn each_piece(&self, id: OutcomeId, with_effects: bool, visit: &mut dyn FnMut(Piece<'_>)) {
        if with_effects {
            for effect in &self[id].effects {
                effect.each_piece(visit);
            }
        }
        for one in self[id].change.iter().flat_map(|change| &change.supplied) {
            one.value.each_piece(visit);
        }
    }

    /// The fields that `take!` names in an outcome's values, and in its `do` if that is wanted.
    pub fn taken(&self, id: OutcomeId, with_effects: bool) -> Vec<FieldId> {
        let mut taken = Vec::new();
        self.each_piece(id, with_effects, &mut |piece| {
            if let Piece::Code(code) = piece {
                taken.extend(code.takes.iter().map(|&(field, _)| field));
            }
        });
        taken
    }

    /// Whether the `do` of an outcome consumes a field, and so runs as a part of the commit.
    pub fn do_takes(&self, id: OutcomeId) -> bool {
        self[id].change.is_some() && self.taken(id, true).len() > self.taken(id, false).len()
    }

    /// The assignment of an outcome that changes state.
    pub fn write(&self, id: OutcomeId) -> Write {
        let model = self.model;
        let mut write = Write::default();
        let Some(change) = &self[id].change else {
            return write;
        };
        let scope = change.scope;
        if !scope.inclusive && (model.is_compound(scope.top) || self.layout.owns_enum(scope.top)) {
            write.owner = self.layout.owner_below(model, scope.top);
            write.kept = self.layout.handed_down(model, scope.top);
        } else if scope != Scope::ALL {
            let source = model[self[id].transition].source;
            let cell = self.layout.cell(model, scope.top);
            write.owner = self.layout.owner(model, cell);
            write.parallel = Some(cell);
            for (state, member) in self.layout.members(model, cell) {
                if !scope.covers(model, state) {
                    let on_path = model.contains(state, source) && model.contains(cell, state);
                    let holder = if on_path { state } else { cell };
                    write.kept.push((holder, member));
                }
            }
        }
        for (at, one) in change.supplied.iter().enumerate() {
            let &Value::Field(field, _) = one.value else {
                continue;
            };
            let mut later = change.supplied[at + 1..].iter();
            let again =
                later.any(|it| matches!(it.value, Value::Field(other, _) if *other == field));
            // A variable is given a converted copy.
            if one.field.is_some_and(|to| model[to].variable.is_none())
                && !again
                && change.drops(model, field)
            {
                write.moved.push((at, field));
            }
        }
        write.taken = self.taken(id, true);
        write.uses_stack = matches!(change.stack, StackChange::Push | StackChange::Pop);
        write
    }
}

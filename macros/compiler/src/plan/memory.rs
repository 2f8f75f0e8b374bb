//! The slots behind history and `previous`.

use super::{Below, Entry, Fill, Plan};
use crate::model::{Destination, FieldId, LaneId, Model, ROOT, StateId, Target, Trigger};

/// A slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemoryId(pub usize);

/// One way of reading a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RestoreId(pub usize);

/// What a slot remembers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    /// The child of a compound state, or the leaf of its lane, as that state last exited.
    History {
        /// The state.
        state: StateId,
        /// The leaf, and not only the child.
        deep: bool,
    },
    /// The leaf most recently left in a lane.
    Previous {
        /// The lane.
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
}

impl Memory {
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
    /// The state.
    pub state: StateId,
    /// Its fields; for history, also those of the states between it and the slot's own.
    pub fields: Vec<FieldId>,
}

/// Turns a slot's case into the states below `top`.
#[derive(Debug)]
pub struct Restore {
    /// The slot.
    pub memory: MemoryId,
    /// A compound state.
    pub top: StateId,
    /// Whether fields are remembered or get defaults.
    pub fill: Fill,
    /// Each case that is below `top`, with the child of `top` that it enters.
    pub cases: Vec<(usize, Entry)>,
}

impl Plan<'_> {
    pub(super) fn memory(&mut self, kind: MemoryKind) -> MemoryId {
        if let Some(at) = self.memories.iter().position(|memory| memory.kind == kind) {
            return MemoryId(at);
        }
        let model = self.model;
        let mut memory = Memory {
            kind: kind.clone(),
            cases: Vec::new(),
            keeps_fields: false,
            live: Vec::new(),
            carriable: false,
        };
        match kind {
            MemoryKind::History { state, deep } => {
                let states: Vec<StateId> = if deep {
                    model.lane_leaves(state).collect()
                } else {
                    model[state].children.clone()
                };
                let own = |&field: &FieldId| model.is_below(model[field].state, state);
                memory.cases = states
                    .into_iter()
                    .map(|state| Case {
                        state,
                        fields: model
                            .visible_fields(state)
                            .into_iter()
                            .filter(own)
                            .collect(),
                    })
                    .collect();
            }
            MemoryKind::Previous { lane, except } => {
                trace_previous(model, lane, &except, &mut memory, &mut self.budget)
            }
        }
        self.memories.push(memory);
        MemoryId(self.memories.len() - 1)
    }

    pub(super) fn restore(&mut self, memory: MemoryId, top: StateId, fill: Fill) -> RestoreId {
        if let Some(at) = self
            .restores
            .iter()
            .position(|other| (other.memory, other.top, other.fill) == (memory, top, fill))
        {
            return RestoreId(at);
        }
        let model = self.model;
        self.memories[memory.0].keeps_fields |= fill == Fill::Remembered;
        let states = self[memory].cases.iter().map(|case| case.state).enumerate();
        let states: Vec<(usize, StateId)> = states
            .filter(|&(_, state)| model.is_below(state, top))
            .collect();
        let cases = states
            .into_iter()
            .map(|(case, state)| (case, self.revive_case(memory, top, state, fill)))
            .collect();
        self.restores.push(Restore {
            memory,
            top,
            fill,
            cases,
        });
        RestoreId(self.restores.len() - 1)
    }

    fn revive_case(&mut self, memory: MemoryId, top: StateId, state: StateId, fill: Fill) -> Entry {
        let model = self.model;
        let fresh = fill != Fill::Remembered;
        let (is_history, deep) = match self[memory].kind {
            MemoryKind::History { deep, .. } => (true, deep),
            MemoryKind::Previous { .. } => (false, true),
        };
        let below = if deep && model.is_parallel(state) {
            Below::Regions(
                model[state]
                    .children
                    .iter()
                    .map(|&region| self.enter_history(region, true, fresh, None))
                    .collect(),
            )
        } else {
            self.enter(state, &[]).below
        };
        let mut entry = Entry { state, fill, below };
        for above in model
            .upwards(state)
            .skip(1)
            .take_while(|&above| above != top)
        {
            // An ancestor may have outlived the leaf, so `previous` takes its fields from its own exit.
            let fill = if is_history || fresh {
                fill
            } else {
                self.revived(above, false, true)
            };
            entry = Entry {
                state: above,
                fill,
                below: Below::Child(Box::new(entry)),
            };
        }
        entry
    }
}

/// Finds the leaves that a `previous` can return to, so that no other needs `Clone`, and the
/// leaves in which its slot matters.
fn trace_previous(
    model: &Model,
    lane: LaneId,
    except: &[StateId],
    memory: &mut Memory,
    budget: &mut usize,
) {
    let top = model.lanes[lane.0];
    let leaves: Vec<StateId> = model.lane_leaves(top).filter(|&leaf| leaf != top).collect();
    let skipped = |leaf: StateId| except.iter().any(|&state| model.contains(state, leaf));
    let maybe_skipped =
        |leaf: StateId| skipped(leaf) || except.iter().any(|&state| model.contains(leaf, state));
    let is_ours =
        |target: &Target| matches!(target, Target::Previous(previous) if previous.except == except);
    // Rules read at run time can send any state anywhere.
    let mut live = vec![model.is_open(); model.states.len()];
    for transition in model
        .transitions
        .iter()
        .filter(|one| model[one.source].lane == lane)
    {
        transition.target.each_target(&mut |target| {
            if is_ours(target) {
                model
                    .lane_leaves(transition.source)
                    .for_each(|leaf| live[leaf.0] = true);
            }
        });
    }
    // The leaves that a transition may end in, for each of its destinations.
    let landings = |one: &Destination| {
        let mut state = one.state;
        while let Some(initial) = model[state]
            .initial
            .filter(|_| one.history.is_none() && model[state].initial_history.is_none())
        {
            state = initial;
        }
        let holder = model
            .upwards(state)
            .find(|&above| model[above].lane == lane);
        holder
            .into_iter()
            .flat_map(|holder| model.lane_leaves(holder))
    };
    // Whether a way out of each leaf leads to a live one. A region can be left from outside, and
    // come back in any state.
    let mut feeds = vec![model.is_open() || top != ROOT; model.states.len()];
    let mut settled = vec![false; model.transitions.len()];
    // Whether this `previous` can itself end in a live leaf.
    let mut returns_live = false;
    loop {
        for (transition, settled) in model
            .transitions
            .iter()
            .zip(&mut settled)
            .filter(|(_, settled)| !**settled)
        {
            // The one live leaf that it ends in. Once there may be two, it is settled.
            let mut only = None;
            transition.target.each_target(&mut |target| match target {
                Target::States { destinations, .. } => {
                    *settled |= destinations
                        .iter()
                        .flat_map(landings)
                        .any(|leaf| live[leaf.0] && *only.get_or_insert(leaf) != leaf);
                }
                Target::Previous(_) if is_ours(target) => *settled |= returns_live,
                Target::Previous(_) => *settled |= model[transition.source].lane == lane,
                _ => {}
            });
            let holder = model
                .upwards(transition.source)
                .find(|&above| model[above].lane == lane);
            if let Some(holder) = holder.filter(|_| *settled || only.is_some()) {
                let ends = |leaf: StateId| {
                    model.ends_machine(leaf) && !matches!(transition.trigger, Trigger::Done)
                };
                // A transition that ends in the leaf where it began records nothing.
                model
                    .lane_leaves(holder)
                    .filter(|&leaf| !ends(leaf) && (*settled || only != Some(leaf)))
                    .for_each(|leaf| feeds[leaf.0] = true);
            }
        }
        let woken: Vec<StateId> = leaves
            .iter()
            .copied()
            .filter(|&leaf| feeds[leaf.0] && !live[leaf.0] && maybe_skipped(leaf))
            .collect();
        let returns = leaves
            .iter()
            .any(|&leaf| feeds[leaf.0] && live[leaf.0] && !skipped(leaf));
        *budget = budget.saturating_sub(1 + (model.transitions.len() + leaves.len()) / 16);
        if (woken.is_empty() && returns == returns_live) || *budget == 0 {
            break;
        }
        returns_live = returns;
        woken.into_iter().for_each(|leaf| live[leaf.0] = true);
    }
    let candidates = leaves
        .iter()
        .copied()
        .filter(|&leaf| feeds[leaf.0] && !skipped(leaf));
    memory.cases = candidates
        .map(|state| Case {
            state,
            fields: model[state].fields.clone(),
        })
        .collect();
    memory.carriable = top == ROOT
        && !model.is_open()
        && leaves.iter().all(|&leaf| !live[leaf.0] || skipped(leaf));
    memory.live = live;
}

//! Questions about the tree of states.

use std::ops::Range;

use super::{
    Field, FieldId, Hook, Kind, LaneId, Lint, Model, State, StateId, Transition, TransitionId, Use,
};
use crate::diagnostic::Level;
use crate::names::Name;
use crate::syntax::{Moment, UseId};

index_by!(Model {
    states[StateId] -> State,
    fields[FieldId] -> Field,
    transitions[TransitionId] -> Transition,
    uses[UseId] -> Use,
});

impl Model {
    /// Every state, in written order.
    pub fn state_ids(&self) -> impl DoubleEndedIterator<Item = StateId> + use<> {
        (0..self.states.len()).map(StateId)
    }

    /// Every transition and link.
    pub fn transition_ids(&self) -> impl Iterator<Item = TransitionId> + use<> {
        (0..self.transitions.len()).map(TransitionId)
    }

    /// The transitions and links that `state` declares.
    pub fn transitions_of(&self, state: StateId) -> impl Iterator<Item = TransitionId> + use<> {
        self[state].transitions.clone().map(TransitionId)
    }

    /// The transitions of `state`, and then its alarms.
    pub fn transitions_and_alarms(&self, state: StateId) -> impl Iterator<Item = TransitionId> {
        let alarms = self[state].alarms.iter().map(|&(id, _)| id);
        self.transitions_of(state).chain(alarms)
    }

    /// Whether `id` is an alarm, and so in no state's list.
    pub fn is_alarm(&self, id: TransitionId) -> bool {
        !self[self[id].source].transitions.contains(&id.0)
    }

    /// Whether the machine can finish, and then runs its exit hooks by itself.
    pub fn exits_on_finish(&self) -> bool {
        self.dialect.finish_exits && self.can_complete(super::ROOT)
    }

    /// `state`, then its parent, and so on up to the root.
    pub fn upwards(&self, state: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(Some(state), |&state| self[state].parent)
    }

    /// The root, and so on down to `state`.
    pub fn downwards(&self, state: StateId) -> Vec<StateId> {
        let mut path: Vec<StateId> = self.upwards(state).collect();
        path.reverse();
        path
    }

    /// `state` and all its descendants, in written order.
    pub fn subtree(&self, state: StateId) -> impl DoubleEndedIterator<Item = StateId> + use<> {
        (state.0..self[state].end).map(StateId)
    }

    /// Whether `inner` is `outer` or one of its descendants.
    pub fn contains(&self, outer: StateId, inner: StateId) -> bool {
        (outer.0..self[outer].end).contains(&inner.0)
    }

    /// Whether `inner` is a descendant of `outer`.
    pub fn is_below(&self, inner: StateId, outer: StateId) -> bool {
        inner != outer && self.contains(outer, inner)
    }

    /// The deepest state that contains both.
    pub fn common_ancestor(&self, a: StateId, b: StateId) -> StateId {
        self.upwards(a)
            .find(|&above| self.contains(above, b))
            .unwrap_or(super::ROOT)
    }

    /// The child of `state` that contains its descendant `inner`.
    pub fn child_toward(&self, state: StateId, inner: StateId) -> StateId {
        self.upwards(inner)
            .find(|&above| self[above].parent == Some(state))
            .unwrap_or(inner)
    }

    /// Whether rules read at run time stand in for this transition: it is a reloadable file's.
    pub fn is_rule(&self, transition: TransitionId) -> bool {
        self.is_open() && self[transition].loc.in_file()
    }

    /// Whether any state may get any transition at run time, since the machine is reloadable.
    pub fn is_open(&self) -> bool {
        self.include
            .as_ref()
            .is_some_and(|include| include.reloadable)
    }

    /// Whether all children of `state` are active together.
    pub fn is_parallel(&self, state: StateId) -> bool {
        self[state].kind == Kind::Parallel
    }

    /// Whether `state` has children that take turns.
    pub fn is_compound(&self, state: StateId) -> bool {
        self[state].initial.is_some()
    }

    /// Whether `state` is the root or a region.
    pub fn starts_lane(&self, state: StateId) -> bool {
        self.lanes[self[state].lane.0] == state
    }

    /// Whether both states can be active at once.
    pub fn coexist(&self, a: StateId, b: StateId) -> bool {
        let above = self.common_ancestor(a, b);
        above == a || above == b || self.is_parallel(above)
    }

    /// The leaves and parallel states at or below `state` in its own lane: one of them is active
    /// whenever `state` is.
    pub fn lane_leaves(&self, state: StateId) -> impl Iterator<Item = StateId> {
        let lane = self[state].lane;
        self.subtree(state)
            .filter(move |&inner| self[inner].lane == lane && !self.is_compound(inner))
    }

    /// The ids of the lanes that start below `state`.
    pub fn lanes_below(&self, state: StateId) -> Range<usize> {
        let first = self.lanes.partition_point(|top| top.0 <= state.0);
        first..self.lanes.partition_point(|top| top.0 < self[state].end)
    }

    /// Every lane.
    pub fn lane_ids(&self) -> impl DoubleEndedIterator<Item = LaneId> + use<> {
        (0..self.lanes.len()).map(LaneId)
    }

    /// The ancestor of `state` that is in `lane`, or `state` itself if it is.
    pub fn holder_in(&self, lane: LaneId, state: StateId) -> Option<StateId> {
        self.upwards(state).find(|&above| self[above].lane == lane)
    }

    /// `state` and its ancestors, as far as its lane goes.
    pub fn up_the_lane(&self, state: StateId) -> impl Iterator<Item = StateId> {
        self.upwards(state)
            .take_while(move |&above| self[above].lane == self[state].lane)
    }

    /// The fields that code in `state` sees, outermost first.
    pub fn visible_fields(&self, state: StateId) -> Vec<FieldId> {
        self.downwards(state)
            .into_iter()
            .flat_map(|above| self[above].fields.iter().copied())
            .collect()
    }

    /// The hooks of `state` for one moment, in groups that always run together.
    pub fn hook_groups(&self, state: StateId, moment: Moment) -> Vec<Vec<&Hook>> {
        let hooks = Vec::from_iter(self[state].hooks.iter().filter(|it| it.moment == moment));
        let together = |a: &&Hook, b: &&Hook| {
            moment != Moment::Tick || (a.is_eager, a.written_in) == (b.is_eager, b.written_in)
        };
        hooks.chunk_by(together).map(<[&Hook]>::to_vec).collect()
    }

    /// Whether any state has an `invariant`.
    pub fn has_invariants(&self) -> bool {
        self.states
            .iter()
            .flat_map(|it| &it.hooks)
            .any(|it| it.moment == Moment::Invariant)
    }

    /// The level that the innermost `warn` or `deny` around `state` gives `lint`, or else `usual`.
    pub fn level(&self, state: StateId, lint: Lint, usual: Level) -> Level {
        let mut levels = self
            .upwards(state)
            .flat_map(|it| self[it].levels.iter().rev());
        levels
            .find(|(set, _)| *set == lint)
            .map_or(usual, |it| it.1)
    }

    /// Whether `state` or an ancestor has the tag.
    pub fn has_tag(&self, state: StateId, tag: usize) -> bool {
        self.upwards(state)
            .any(|above| self[above].tags.contains(&tag))
    }

    /// The names from below the root down to `state`, joined by dots.
    pub fn path(&self, state: StateId) -> String {
        self.spelt_path(state, |name| &name.text)
    }

    /// The same, with each name as `spell` gives it.
    pub fn spelt_path(&self, state: StateId, spell: fn(&Name) -> &str) -> String {
        let names: Vec<&str> = self.downwards(state)[1..]
            .iter()
            .map(|&above| spell(&self[above].name))
            .collect();
        names.join(".")
    }

    /// Whether `state` is a final child of the root.
    pub fn ends_machine(&self, state: StateId) -> bool {
        self[state].kind == Kind::Final && self[state].parent == Some(super::ROOT)
    }

    /// Whether `state` can complete: it has a final child, or each of its regions can complete.
    pub fn can_complete(&self, state: StateId) -> bool {
        let mut children = self[state].children.iter();
        if self.is_parallel(state) {
            children.all(|&region| self[region].kind == Kind::Final || self.can_complete(region))
        } else {
            children.any(|&child| self[child].kind == Kind::Final)
        }
    }

    /// Groups of final states. `state` is complete while one of each group is active.
    pub fn endings(&self, state: StateId) -> Vec<Vec<StateId>> {
        let children = self[state].children.iter().copied();
        match self[state].kind {
            Kind::Final => vec![vec![state]],
            _ if self.is_parallel(state) => {
                children.flat_map(|region| self.endings(region)).collect()
            }
            _ => vec![
                children
                    .filter(|&child| self[child].kind == Kind::Final)
                    .collect(),
            ],
        }
    }

    /// The states that may have completed once the final `state` is entered, innermost first.
    pub fn completed_by(&self, state: StateId) -> impl Iterator<Item = StateId> {
        let parent = self[state]
            .parent
            .filter(|_| self[state].kind == Kind::Final);
        std::iter::successors(parent, |&state| {
            self[state].parent.filter(|&above| self.is_parallel(above))
        })
    }
}

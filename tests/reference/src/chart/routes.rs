//! The arbiter's graph, searched afresh for every question.

use super::{Chart, Link, ROOT, StateId, Subset};
use crate::world::World;

impl Chart {
    pub fn has_tag(&self, state: StateId, tag: usize) -> bool {
        (self.upwards(state)).any(|id| self.states[id].tags.contains(&tag))
    }

    /// The links out of a leaf with the states that declare them, in the order that breaks ties.
    pub fn links(&self, leaf: StateId) -> impl Iterator<Item = (StateId, Link)> {
        let ends_machine = self.is_final(leaf) && self.states[leaf].parent == Some(ROOT);
        (self.upwards(leaf).filter(move |_| !ends_machine))
            .flat_map(|id| self.states[id].links.iter().map(move |&link| (id, link)))
    }

    pub fn then(&self, leaf: StateId) -> Option<(StateId, Link)> {
        self.links(leaf).find(|(_, link)| link.is_then)
    }

    /// The leaf in which a link ends.
    pub fn landing(&self, link: Link) -> StateId {
        let mut state = link.target;
        while !self.is_leaf(state) {
            state = self.initial_child(state);
        }
        state
    }

    /// The first subset whose condition holds.
    pub fn subset(&self, world: &World) -> Option<&Subset> {
        let index = (0..self.subsets.len()).find(|&flag| world.flag(flag));
        index.map(|index| &self.subsets[index])
    }

    pub fn is_available(&self, leaf: StateId, subset: Option<&Subset>) -> bool {
        let Some(subset) = subset else { return true };
        let onwards = |&leaf: &StateId| self.then(leaf).map(|(_, link)| self.landing(link));
        // A chain of `then` may be a ring, so it is cut at a length that has seen every state.
        let mut chain = std::iter::successors(Some(leaf), onwards).take(self.states.len());
        !chain.any(|leaf| {
            subset.states.iter().any(|&state| self.holds(state, leaf))
                || subset.tags.iter().any(|&tag| self.has_tag(leaf, tag))
        })
    }

    /// The first link of the cheapest way from a leaf to a goal, through leaves that are `open`.
    pub fn first_link(
        &self,
        from: StateId,
        open: &dyn Fn(StateId) -> bool,
        goal: &dyn Fn(StateId) -> bool,
    ) -> Option<(StateId, Link)> {
        let leaves = self.ids().filter(|&id| self.is_leaf(id) && open(id));
        let leaves: Vec<_> = leaves.collect();
        let mut distance = vec![None; self.states.len()];
        for &leaf in &leaves {
            distance[leaf] = goal(leaf).then_some(0);
        }
        let cheapest = |leaf, distance: &[Option<u32>]| {
            self.links(leaf)
                .filter_map(|way| Some((way.1.cost + distance[self.landing(way.1)]?, way)))
                .min_by_key(|&(cost, _)| cost)
        };
        loop {
            let before = distance.clone();
            for &leaf in leaves.iter().filter(|&&leaf| before[leaf] != Some(0)) {
                distance[leaf] = cheapest(leaf, &distance).map(|(cost, _)| cost);
            }
            if distance == before {
                return cheapest(from, &distance).map(|(_, way)| way);
            }
        }
    }

    /// The first link by which a unit leaves the states that a subset takes away.
    pub fn way_out(&self, from: StateId, subset: Option<&Subset>) -> Option<(StateId, Link)> {
        let is_refuge = |leaf| self.is_available(leaf, subset) && !self.is_final(leaf);
        self.first_link(from, &|_| true, &is_refuge)
    }
}

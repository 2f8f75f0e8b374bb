//! Questions about the tree of states, each answered by walking it.

use super::{Chart, Kind, ROOT, StateId};

/// What a transition exits and enters: everything below `top`, and perhaps `top` too.
#[derive(Clone, Copy)]
pub struct Reach {
    pub top: StateId,
    pub with_top: bool,
}

impl Reach {
    pub const EVERYTHING: Self = Self {
        top: ROOT,
        with_top: true,
    };

    pub fn covers(self, chart: &Chart, state: StateId) -> bool {
        chart.holds(self.top, state) && (self.with_top || state != self.top)
    }
}

impl Chart {
    pub fn ids(&self) -> std::ops::Range<StateId> {
        0..self.states.len()
    }

    /// The state and then its ancestors.
    pub fn upwards(&self, state: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(Some(state), |&state| self.states[state].parent)
    }

    /// Whether `inner` is `outer` or lies below it.
    pub fn holds(&self, outer: StateId, inner: StateId) -> bool {
        self.upwards(inner).any(|state| state == outer)
    }

    pub fn is_below(&self, inner: StateId, outer: StateId) -> bool {
        inner != outer && self.holds(outer, inner)
    }

    pub fn below(&self, outer: StateId) -> Vec<StateId> {
        self.ids().filter(|&id| self.is_below(id, outer)).collect()
    }

    pub fn is_leaf(&self, state: StateId) -> bool {
        self.states[state].children.is_empty()
    }

    pub fn is_parallel(&self, state: StateId) -> bool {
        self.states[state].kind == Kind::Parallel
    }

    pub fn is_final(&self, state: StateId) -> bool {
        self.states[state].kind == Kind::Final
    }

    /// The nearest region around a state, which may be that state; outside any, the root.
    pub fn region(&self, state: StateId) -> StateId {
        let is_region = |&id: &StateId| self.states[id].parent.is_some_and(|p| self.is_parallel(p));
        self.upwards(state).find(is_region).unwrap_or(ROOT)
    }

    pub fn initial_child(&self, state: StateId) -> StateId {
        let children = &self.states[state].children;
        let marked = children.iter().find(|&&id| self.states[id].marked_initial);
        *marked.unwrap_or(&children[0])
    }

    pub fn reach(&self, source: StateId, targets: &[StateId], reenter: bool) -> Reach {
        if self.is_imported {
            // XState exits what is below the source, or else below a state around all of them.
            let stays = !reenter && targets.iter().all(|&target| self.holds(source, target));
            let is_around = |&outer: &StateId| {
                outer != source && targets.iter().all(|&target| self.is_below(target, outer))
            };
            let around = self.upwards(source).find(is_around);
            let top = if stays {
                source
            } else {
                around.expect("the root is no target")
            };
            return Reach {
                top,
                with_top: false,
            };
        }
        let top = (self.upwards(source))
            .find(|&outer| targets.iter().all(|&target| self.holds(outer, target)))
            .expect("the root holds everything");
        let with_top = targets.contains(&top)
            || if top == source {
                reenter
            } else {
                self.is_parallel(top)
            };
        Reach { top, with_top }
    }

    /// The states entered on the way to `wanted`, with default children, in written order.
    pub fn entered(&self, reach: Reach, wanted: &[StateId]) -> Vec<StateId> {
        let leads_on = |state| wanted.iter().any(|&target| self.holds(state, target));
        let mut entered = vec![reach.top];
        for state in self.below(reach.top) {
            let parent = self.states[state].parent.expect("it is below something");
            let by_default = || {
                !self.states[parent].children.iter().any(|&c| leads_on(c))
                    && self.initial_child(parent) == state
            };
            if entered.contains(&parent)
                && (self.is_parallel(parent) || leads_on(state) || by_default())
            {
                entered.push(state);
            }
        }
        entered.retain(|&state| reach.covers(self, state));
        entered
    }

    /// Whether the `initial =>` of `state` decides what is entered below it, on the way to `wanted`.
    pub fn is_left_to_pick(&self, state: StateId, wanted: &[StateId]) -> bool {
        self.states[state].picks && !wanted.iter().any(|&target| self.is_below(target, state))
    }

    /// Whether a state is complete while just the states that pass `is_active` are active.
    pub fn is_complete(&self, state: StateId, is_active: &dyn Fn(StateId) -> bool) -> bool {
        let mut children = self.states[state].children.iter();
        if self.is_parallel(state) {
            children.all(|&region| self.is_complete(region, is_active))
        } else {
            children.any(|&child| self.is_final(child) && is_active(child))
        }
    }
}

impl Chart {
    /// The roots of the used machines that hold `state`, innermost first.
    pub fn uses_around(&self, state: StateId) -> impl Iterator<Item = StateId> {
        self.upwards(state).filter(|&id| self.states[id].is_used)
    }

    /// The root of the machine in which the hooks of `state` are written.
    pub fn home(&self, state: StateId) -> StateId {
        self.uses_around(state).next().unwrap_or(ROOT)
    }

    /// What a `push` suspends in place of what `reach` exits. Its top owns the stack. The root and a region
    /// cannot be suspended alone.
    pub fn suspended_by(&self, reach: Reach) -> Option<Reach> {
        let top = match reach.with_top {
            true => self.states[reach.top]
                .parent
                .filter(|&it| !self.is_parallel(it))?,
            false => reach.top,
        };
        Some(Reach {
            top,
            with_top: false,
        })
    }
}

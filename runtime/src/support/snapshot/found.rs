//! What a snapshot says beside its values, and whether the machine can be in that configuration.

use super::{After, Fault, Layout, Phase, Standing, Timer};
use crate::__private::Completion;
use crate::graph::StateKind;

/// The memory behind a [`Found`], with the sizes of one machine's [`Layout`].
pub struct Room<
    T,
    const STATES: usize,
    const AFTERS: usize,
    const SLOTS: usize,
    const SIGNALS: usize,
    const REQUESTS: usize,
    const CELLS: usize,
    const COUNTDOWNS: usize,
> {
    active: [bool; STATES],
    elapsed: [Option<T>; STATES],
    taken: [u32; STATES],
    offered: [bool; STATES],
    afters: [Option<After<T>>; AFTERS],
    cases: [Option<usize>; SLOTS],
    latched: [bool; SIGNALS],
    requests: [Standing; REQUESTS],
    filled: [bool; CELLS],
    countdowns: [T; COUNTDOWNS],
}

impl<
    T: Timer,
    const STATES: usize,
    const AFTERS: usize,
    const SLOTS: usize,
    const SIGNALS: usize,
    const REQUESTS: usize,
    const CELLS: usize,
    const COUNTDOWNS: usize,
> Room<T, STATES, AFTERS, SLOTS, SIGNALS, REQUESTS, CELLS, COUNTDOWNS>
{
    pub const EMPTY: Self = Self {
        active: [false; STATES],
        elapsed: [None; STATES],
        taken: [0; STATES],
        offered: [false; STATES],
        afters: [None; AFTERS],
        cases: [None; SLOTS],
        latched: [false; SIGNALS],
        requests: [Standing::IDLE; REQUESTS],
        filled: [false; CELLS],
        countdowns: [T::ZERO; COUNTDOWNS],
    };

    pub fn found(&mut self) -> Found<'_, T> {
        Found {
            phase: Phase::New,
            active: &mut self.active,
            elapsed: &mut self.elapsed,
            taken: &mut self.taken,
            offered: &mut self.offered,
            afters: &mut self.afters,
            cases: &mut self.cases,
            latched: &mut self.latched,
            requests: &mut self.requests,
            filled: &mut self.filled,
            countdowns: &mut self.countdowns,
            owner: None,
        }
    }
}

/// The same for a layout that is known only at run time.
#[cfg(feature = "reload")]
pub(crate) struct HeapRoom<T> {
    /// Which states are active, which have been offered their completion, which signals wait and which cells are filled.
    flags: [std::vec::Vec<bool>; 4],
    elapsed: std::vec::Vec<Option<T>>,
    taken: std::vec::Vec<u32>,
    afters: std::vec::Vec<Option<After<T>>>,
    cases: std::vec::Vec<Option<usize>>,
    requests: std::vec::Vec<Standing>,
    countdowns: std::vec::Vec<T>,
}

#[cfg(feature = "reload")]
impl<T: Timer> HeapRoom<T> {
    pub fn new(layout: &Layout<'_>, cells: usize) -> Self {
        use std::vec;
        let states: usize = layout.states.len();
        Self {
            flags: [states, states, layout.signals.len(), cells].map(|count| vec![false; count]),
            elapsed: vec![None; states],
            taken: vec![0; states],
            afters: vec![None; layout.afters.len()],
            cases: vec![None; layout.slots.len()],
            requests: vec![Standing::IDLE; layout.requests.len()],
            countdowns: vec![T::ZERO; layout.cooldowns.len() + layout.lasting.len()],
        }
    }

    pub fn found(&mut self) -> Found<'_, T> {
        let [active, offered, latched, filled] = &mut self.flags;
        Found {
            phase: Phase::New,
            active,
            elapsed: &mut self.elapsed,
            taken: &mut self.taken,
            offered,
            afters: &mut self.afters,
            cases: &mut self.cases,
            latched,
            requests: &mut self.requests,
            filled,
            countdowns: &mut self.countdowns,
            owner: None,
        }
    }
}

/// What has been read so far. Every index is one of the [`Layout`].
pub struct Found<'a, T> {
    pub phase: Phase,
    pub active: &'a mut [bool],
    pub(super) elapsed: &'a mut [Option<T>],
    pub taken: &'a mut [u32],
    pub(super) offered: &'a mut [bool],
    pub(super) afters: &'a mut [Option<After<T>>],
    pub cases: &'a mut [Option<usize>],
    pub latched: &'a mut [bool],
    pub requests: &'a mut [Standing],
    pub(super) filled: &'a mut [bool],
    pub countdowns: &'a mut [T],
    /// The state on whose stack these states are, unless they are the active ones.
    pub(super) owner: Option<usize>,
}

impl<T: Timer> Found<'_, T> {
    /// The same room, for a shorter time.
    pub(super) fn reborrow(&mut self) -> Found<'_, T> {
        Found {
            phase: self.phase,
            active: self.active,
            elapsed: self.elapsed,
            taken: self.taken,
            offered: self.offered,
            afters: self.afters,
            cases: self.cases,
            latched: self.latched,
            requests: self.requests,
            filled: self.filled,
            countdowns: self.countdowns,
            owner: self.owner,
        }
    }

    pub fn elapsed(&self, state: usize) -> T {
        self.elapsed[state].unwrap_or(T::ZERO)
    }

    pub fn after(&self, after: usize) -> After<T> {
        self.afters[after].unwrap_or(After::FRESH)
    }

    pub fn completion(&self, state: usize) -> Completion {
        match self.offered[state] {
            true => Completion::Offered,
            false => Completion::Owed,
        }
    }

    pub fn was_offered_when_suspended(&self, state: usize) -> bool {
        self.owner.is_some() && self.offered[state]
    }

    /// As [`Self::check`], for one level of the stack of `owner`.
    pub(super) fn check_level<'l>(
        &mut self,
        layout: &Layout<'l>,
        owner: usize,
    ) -> Result<(), Fault<'l>> {
        self.active[owner] = true;
        for state in owner..layout.states[owner].end {
            self.check_state(layout, state)?;
            self.offered[state] = self.offered[state] && self.is_complete(layout, state);
        }
        Ok(())
    }

    fn is_complete(&self, layout: &Layout<'_>, index: usize) -> bool {
        let is_final =
            |child: usize| self.active[child] && layout.states[child].kind == StateKind::Final;
        match layout.states[index].kind {
            StateKind::Parallel => {
                children(layout, index).all(|it| is_final(it) || self.is_complete(layout, it))
            }
            _ => children(layout, index).any(is_final),
        }
    }

    /// Refuses whatever the machine could not have got into by running, since its code relies on that.
    pub(super) fn check<'l>(&mut self, layout: &Layout<'l>) -> Result<(), Fault<'l>> {
        self.active[0] = self.phase == Phase::Running;
        (0..layout.states.len()).try_for_each(|state| self.check_state(layout, state))?;
        while self.supply_a_need(layout)? {}
        for state in 0..layout.states.len() {
            self.offered[state] = self.offered[state] && self.is_complete(layout, state);
        }
        for (at, request) in self.requests.iter().enumerate() {
            let same =
                |other: &Standing| request.place().is_some() && other.place() == request.place();
            if let Some(other) = self.requests[..at].iter().position(same) {
                return Err(Fault::SamePlace(
                    layout.requests[other],
                    layout.requests[at],
                ));
            }
        }
        Ok(())
    }

    fn check_state<'l>(&self, layout: &Layout<'l>, index: usize) -> Result<(), Fault<'l>> {
        let name = |state: usize| layout.states[state].record.name;
        let state = &layout.states[index];
        let mut children = children(layout, index);
        let fault = if !self.active[index] {
            let orphan = children
                .find(|&child| self.active[child])
                .map(|child| match index {
                    0 => Fault::NotRunning(name(child)),
                    _ => Fault::Orphan(name(child), name(index)),
                });
            orphan.or(self.elapsed[index].map(|_| Fault::InactiveTimer(name(index))))
        } else if state.kind == StateKind::Parallel {
            let missing = children.find(|&region| !self.active[region]);
            missing.map(|region| Fault::MissingRegion(name(region)))
        } else {
            let mut active = children.filter(|&child| self.active[child]);
            match (active.next(), active.next()) {
                (Some(one), Some(other)) => Some(Fault::Rivals(name(one), name(other))),
                (None, _) if state.kind == StateKind::Compound => {
                    Some(Fault::Childless(name(index)))
                }
                _ => None,
            }
        };
        fault.map_or(Ok(()), Err)
    }

    /// Finds an empty slot that another would read, and has defaults fill it if they can.
    fn supply_a_need<'l>(&mut self, layout: &Layout<'l>) -> Result<bool, Fault<'l>> {
        let unmet = layout.needs.iter().find(|need| {
            let arises =
                self.cases[need.slot].is_some_and(|case| need.case.is_none_or(|only| only == case));
            // An active state fills its slots as it exits, which is before anything can read them.
            arises
                && self.cases[need.reads].is_none()
                && !self.active[layout.slots[need.reads].state]
        });
        let Some(need) = unmet else { return Ok(false) };
        let empty = &layout.slots[need.reads];
        if !empty.fields_only {
            return Err(Fault::Forgotten(
                layout.slots[need.slot].names[0],
                empty.names[0],
            ));
        }
        self.cases[need.reads] = Some(0);
        Ok(true)
    }
}

fn children(layout: &Layout<'_>, state: usize) -> impl Iterator<Item = usize> {
    let inside = move |child: usize| (child < layout.states[state].end).then_some(child);
    core::iter::successors(inside(state + 1), move |&child| {
        inside(layout.states[child].end)
    })
}

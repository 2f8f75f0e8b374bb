//! What lives for one call of a machine, on the stack, so that the machine itself stays small.

use super::Probe;
use crate::__private::Kept;
use crate::{ActionStep, Step};

/// The scratch space of one call. Each array is empty in a machine that has no use for it.
pub struct Call<
    P,
    A,
    E,
    K,
    const ACTIONS: usize,
    const QUEUE: usize,
    const LANES: usize,
    const INITIALS: usize,
> {
    /// Generated code calls this directly where it can: rustc checks such a call much faster than
    /// one of a method with all the generics above.
    pub probe: P,
    step: ActionStep<A, ACTIONS>,
    /// Raised events, as a ring.
    queue: [Option<E>; QUEUE],
    head: usize,
    queued: usize,
    /// Settling steps so far.
    cascade: usize,
    /// For each lane, the depth from which its states were entered in this tick. As bytes, these
    /// would be packed into one register, where the optimiser loses track of them.
    new_from: [usize; LANES],
    /// How many of the queued events were raised before the step under way.
    older: usize,
    /// How many of the actions belong to steps that have ended.
    settled: usize,
    /// Whether anything has happened since the machine last came to rest.
    awake: bool,
    /// Whether a final state that may finish the machine has been entered.
    finishing: bool,
    /// The deferred event that there was no room for.
    pub refused: Option<K>,
    /// The place of the kept event that is being offered, or else one past any.
    offered_from: usize,
    /// For each `initial` with a `do`, the outcome that it has picked and not yet run, plus one.
    pub picked: [u32; INITIALS],
    /// Whether an error is being offered, or has been and was not taken.
    pub recovering: bool,
    /// The state that `start_in` is given.
    #[cfg(feature = "verify")]
    pub wanted: usize,
}

impl<
    P: Probe,
    A,
    E,
    K,
    const ACTIONS: usize,
    const QUEUE: usize,
    const LANES: usize,
    const INITIALS: usize,
> Call<P, A, E, K, ACTIONS, QUEUE, LANES, INITIALS>
{
    #[inline(always)]
    pub fn new(probe: P) -> Self {
        Self {
            probe,
            step: ActionStep::new(),
            queue: [const { None }; QUEUE],
            head: 0,
            queued: 0,
            cascade: 0,
            new_from: [usize::MAX; LANES],

            older: 0,
            settled: 0,
            awake: false,
            finishing: false,
            refused: None,
            offered_from: usize::MAX,
            picked: [0; INITIALS],
            recovering: false,
            #[cfg(feature = "verify")]
            wanted: 0,
        }
    }

    #[inline(always)]
    pub fn step(self) -> Step {
        self.step.step
    }

    #[inline(always)]
    pub fn action_step(self) -> ActionStep<A, ACTIONS> {
        self.step
    }

    /// A transition that changes no state is taken.
    #[inline(always)]
    pub fn stayed(&mut self, transition: usize) {
        self.step.step.handled = true;
        self.awake = true;
        self.probe.transition(transition);
    }

    /// A transition that changes state is taken.
    #[inline(always)]
    pub fn took(&mut self, transition: usize) {
        self.changed();
        self.stayed(transition);
    }

    /// Three reports in one call, which rustc checks faster: the guard of a transition between two
    /// leaves and, if it has passed, the exit and the transition.
    #[inline(always)]
    pub fn departs(&mut self, from: usize, transition: usize, passed: bool) -> bool {
        self.probe.guard(transition, passed);
        if passed {
            self.probe.exit(from);
            self.took(transition);
        }
        passed
    }

    #[inline(always)]
    pub fn changed(&mut self) {
        self.step.step.changed = true;
    }

    #[inline(always)]
    pub fn act(&mut self, action: A) {
        self.step.push(action);
    }

    #[inline(always)]
    pub fn overflowed(&self) -> bool {
        self.step.step.overflowed
    }

    /// Counts a settling step, unless it would be one more than `limit`.
    #[inline]
    pub fn admit(&mut self, limit: usize) -> bool {
        self.cascade += 1;
        self.older = self.queued;
        self.step.step.overflowed |= self.cascade > limit;
        !self.overflowed()
    }

    /// Whether a settling step has been one too many.
    #[inline(always)]
    pub fn was_refused(&self, limit: usize) -> bool {
        self.cascade > limit
    }

    #[inline]
    pub fn raise(&mut self, event: E) {
        if self.queued < QUEUE {
            self.queue[(self.head + self.queued) % QUEUE] = Some(event);
            self.queued += 1;
        } else {
            self.step.step.overflowed = true;
        }
    }

    /// Whether the step has room for so many more actions. If not, the call has run into a limit.
    #[inline]
    pub fn has_room_for(&mut self, actions: usize) -> bool {
        self.step.step.overflowed |= self.step.len as usize + actions > ACTIONS;
        !self.overflowed()
    }

    /// Passes on whether a stack has room. If not, the `push` is refused as a step past the limit is.
    #[inline(always)]
    pub fn can_push(&mut self, has_room: bool) -> bool {
        if !has_room {
            self.step.step.overflowed = true;
            self.cascade = usize::MAX / 2;
        }
        has_room
    }

    /// Keeps the event of a `defer`, if there is room. One that was kept before goes back to its place.
    #[inline]
    pub fn keep<const N: usize>(&mut self, kept: &mut Kept<K, N>, transition: usize, event: K) {
        match kept.insert(self.offered_from, event, false) {
            Ok(()) => self.stayed(transition),
            Err(event) => {
                self.refused = Some(event);
                self.step.step.overflowed = true;
            }
        }
    }

    /// Begins the offer of the oldest kept event that is due.
    #[inline]
    pub fn take_kept<const N: usize>(&mut self, kept: &mut Kept<K, N>) -> Option<K> {
        let (place, event) = kept.take_due()?;
        self.offered_from = place;
        self.awake = true;
        Some(event)
    }

    #[inline(always)]
    pub fn end_kept_offer(&mut self) {
        self.offered_from = usize::MAX;
    }

    /// Forgets the work that an error has ended.
    #[inline(always)]
    pub fn begin_recovery(&mut self) {
        self.recovering = true;
        self.picked = [0; INITIALS];
        self.end_kept_offer();
    }

    /// Takes back an event that was raised in the step under way, if there is one.
    pub fn withdraw(&mut self, is_it: impl Fn(&E) -> bool) {
        let head = self.head;
        let slot = |at: usize| (head + at) % QUEUE;
        let found =
            (self.older..self.queued).find(|&at| self.queue[slot(at)].as_ref().is_some_and(&is_it));
        let Some(first) = found else { return };
        self.queue[slot(first)] = None;
        self.queued -= 1;
        for at in first..self.queued {
            self.queue.swap(slot(at), slot(at + 1));
        }
    }

    /// Ends a step. `work` tells which work an action is about, and whether it starts it. Those actions
    /// go last, and a start that is stopped again is left out with its stop.
    pub fn defer(&mut self, work: impl Fn(&A) -> Option<(usize, bool)>) {
        let work = |slot: &Option<A>| slot.as_ref().and_then(&work);
        let mut len = self.step.len as usize;
        // The actions from here on have been moved.
        let mut moved = len;
        let mut at = self.settled;
        while at < moved {
            let slots = &mut self.step.slots[..len];
            let Some((id, starts)) = work(&slots[at]) else {
                at += 1;
                continue;
            };
            slots[at..].rotate_left(1);
            moved -= 1;
            let start = (moved..len).rfind(|&it| work(&slots[it]) == Some((id, true)));
            if let Some(start) = start.filter(|_| !starts) {
                slots[start..].rotate_left(1);
                len -= 2;
                slots[len..].fill_with(|| None);
            }
        }
        self.step.len = len as u32;
        self.settled = len;
    }

    #[inline(always)]
    pub fn set_at_rest(&mut self, at_rest: bool) {
        self.awake = !at_rest;
    }

    #[inline(always)]
    pub fn is_at_rest(&self) -> bool {
        !self.awake
    }

    #[inline(always)]
    pub fn mark_finishing(&mut self) {
        self.finishing = true;
    }

    #[inline(always)]
    pub fn take_finishing(&mut self) -> bool {
        core::mem::take(&mut self.finishing)
    }

    /// The oldest raised event.
    #[inline]
    pub fn raised(&mut self) -> Option<E> {
        let event = self.queue.get_mut(self.head)?.take()?;
        self.head = (self.head + 1) % QUEUE;
        self.queued -= 1;
        self.awake = true;
        Some(event)
    }

    /// The states of `lane` from `depth` down were just entered.
    #[inline(always)]
    pub fn mark_new(&mut self, lane: usize, depth: usize) {
        self.new_from[lane] = self.new_from[lane].min(depth);
    }

    /// Every state of these lanes was just entered, or is inactive.
    #[inline(always)]
    pub fn mark_lanes_new(&mut self, first: usize, end: usize) {
        self.new_from[first..end].fill(0);
    }

    /// Whether the active state of `lane` at `depth` was active when the tick began.
    #[inline(always)]
    pub fn is_old(&self, lane: usize, depth: usize) -> bool {
        depth < self.new_from[lane]
    }

    /// Whether no state of `lane` has exited or entered since the tick began.
    #[inline(always)]
    pub fn is_untouched(&self, lane: usize) -> bool {
        self.new_from[lane] == usize::MAX
    }

    /// The tick begins here: what starting the machine entered counts as old.
    #[inline(always)]
    pub fn begin_tick(&mut self, elapsed: f64) {
        self.new_from = [usize::MAX; LANES];
        self.probe.tick(elapsed);
    }
}

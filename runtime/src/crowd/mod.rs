//! A collection of machines that ticks only those with something to do.

mod alarms;
mod order;

use alloc::vec::Vec;
use core::fmt;

use alarms::Alarms;
use order::{BLOCK, Order};

use crate::{Machine, Timed};

/// A machine that a [`Crowd`] can hold. With the feature `alloc`, every machine is one.
pub trait CrowdMember: Machine + Timed {
    /// A step of its clock, in a unit that adds up exactly.
    #[doc(hidden)]
    fn __length(step: Self::Time) -> u128;

    /// A number for its state.
    #[doc(hidden)]
    fn __group(&self) -> usize;

    /// For how long ticks would only advance its timers, if they would. `u128::MAX` is for good.
    #[doc(hidden)]
    fn __sleep(&self) -> Option<u128>;

    /// Advances its timers as so many ticks of that length in all would have.
    #[doc(hidden)]
    fn __catch_up(&mut self, time: u128, ticks: u64);
}

/// The name of one machine in a [`Crowd`]. Once that machine is removed, it names none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CrowdKey {
    index: u32,
    generation: u32,
}

impl CrowdKey {
    /// A number that no other machine in the crowd has, to index your own data. It is less than the
    /// most machines that the crowd has held at one time, and a later machine may get it again.
    #[inline]
    #[must_use]
    pub const fn index(self) -> usize {
        self.index as usize
    }
}

/// Machines of one type, of which a tick visits only those that are awake.
///
/// A machine *sleeps* while a tick would do nothing but advance its timers. The crowd wakes it for the
/// tick in which a timer falls due, or when you take it with [`get_mut`](Self::get_mut). Its timers
/// are brought up to date before anyone sees it, which is why [`get`](Self::get) and
/// [`iter`](Self::iter) take `&mut self`. Only an insertion allocates, and only if the crowd grows.
///
/// ```
/// tickstate::state_machine! {
///     machine Trap(bangs: &mut u32) {
///         clock dt: u32 in ms;
///         events { Step }
///
///         state Set { on Step => Sprung; }
///         state Sprung { enter { *bangs += 1; } after 1s => Set; }
///     }
/// }
///
/// let mut bangs = 0;
/// let mut traps = tickstate::Crowd::new();
/// let keys: Vec<_> = (0..100).map(|_| traps.insert(Trap::new())).collect();
/// traps.tick(16, |_, trap| { trap.tick(16, &mut bangs); });
/// assert_eq!(traps.awake(), 0);
///
/// traps.get_mut(keys[7]).unwrap().handle(TrapEvent::Step, &mut bangs);
/// for _ in 0..50 {
///     traps.tick(16, |_, trap| { trap.tick(16, &mut bangs); });
/// }
/// assert_eq!(traps.get(keys[7]).unwrap().next_deadline(), Some(200));
/// ```
pub struct Crowd<M> {
    machines: Vec<Option<M>>,
    /// For each place, how many machines have been removed from it.
    generations: Vec<u32>,
    /// For each sleeper, when its timers were last right.
    seen: Vec<Moment>,
    /// The places with no machine.
    free: Vec<u32>,
    /// The places that the next tick visits. Any other machine sleeps.
    order: Order,
    alarms: Alarms,
    sleepers: usize,
    now: Moment,
}

/// A point in the life of a crowd.
#[derive(Clone, Copy, Default)]
struct Moment {
    time: u128,
    ticks: u64,
}

/// The clock starts again before it gets here, so that it never overflows.
const END_OF_TIME: u128 = u128::MAX / 2;

impl<M: CrowdMember> Crowd<M> {
    /// A crowd with no machines.
    #[must_use]
    pub const fn new() -> Self {
        Self {
            machines: Vec::new(),
            generations: Vec::new(),
            seen: Vec::new(),
            free: Vec::new(),
            order: Order::EMPTY,
            alarms: Alarms::EMPTY,
            sleepers: 0,
            now: Moment { time: 0, ticks: 0 },
        }
    }

    /// A crowd that can hold so many machines before it allocates again.
    #[must_use]
    pub fn with_capacity(machines: usize) -> Self {
        let mut crowd: Self = Self::new();
        crowd.make_room(machines);
        crowd
    }

    /// How many machines it holds.
    #[must_use]
    pub fn len(&self) -> usize {
        self.machines.len() - self.free.len()
    }

    /// Whether it holds none.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many of them are awake.
    #[must_use]
    pub fn awake(&self) -> usize {
        self.len() - self.sleepers
    }

    /// Adds a machine, which is awake for the next tick.
    ///
    /// # Panics
    ///
    /// If the crowd would hold more than `u32::MAX` machines.
    pub fn insert(&mut self, machine: M) -> CrowdKey {
        let index: usize = self
            .free
            .pop()
            .map_or_else(|| self.add_place(), |it| it as usize);
        self.order.add(index, machine.__group());
        self.machines[index] = Some(machine);
        key_at(&self.generations, index)
    }

    /// Takes a machine out.
    pub fn remove(&mut self, key: CrowdKey) -> Option<M> {
        self.get_mut(key)?;
        self.generations[key.index()] = key.generation.wrapping_add(1);
        self.free.push(key.index);
        self.machines[key.index()].take()
    }

    /// The state of a machine, as its own `state` gives it.
    #[must_use]
    pub fn state(&self, key: CrowdKey) -> Option<M::State> {
        self.stale(key).map(M::state)
    }

    /// Whether the crowd has this machine, and `state` is active in it.
    #[must_use]
    pub fn is_in(&self, key: CrowdKey, state: M::State) -> bool {
        self.stale(key).is_some_and(|machine| machine.is_in(state))
    }

    /// A machine, to look at. If it sleeps, it sleeps on.
    pub fn get(&mut self, key: CrowdKey) -> Option<&M> {
        self.stale(key)?;
        self.catch_up(key.index());
        self.machines[key.index()].as_ref()
    }

    /// A machine, to give it an event, a signal or a request. It is awake for the next tick.
    #[inline]
    pub fn get_mut(&mut self, key: CrowdKey) -> Option<&mut M> {
        self.stale(key)?;
        if !self.order.has(key.index()) {
            self.wake(key.index());
        }
        self.machines[key.index()].as_mut()
    }

    /// Every machine, by the index of its key. Those that sleep sleep on.
    pub fn iter(&mut self) -> impl Iterator<Item = (CrowdKey, &M)> {
        (0..self.machines.len()).for_each(|index| self.catch_up(index));
        let generations: &[u32] = &self.generations;
        let places = self.machines.iter().enumerate();
        places.filter_map(|(index, it)| Some((key_at(generations, index), it.as_ref()?)))
    }

    /// The same, to change them. All are awake for the next tick.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (CrowdKey, &mut M)> {
        self.wake_all();
        let generations: &[u32] = &self.generations;
        let places = self.machines.iter_mut().enumerate();
        places.filter_map(|(index, it)| Some((key_at(generations, index), it.as_mut()?)))
    }

    /// Lets `dt` pass. `tick` gets each machine that is awake or falls due, and must tick it once by
    /// that same `dt`. For machines with no clock, `dt` is 1.
    ///
    /// The order is repeatable, and machines in one state mostly come together.
    #[inline]
    pub fn tick(&mut self, dt: M::Time, mut tick: impl FnMut(CrowdKey, &mut M)) {
        self.advance(M::__length(dt));
        for (block, first) in (0..self.machines.len()).step_by(BLOCK).enumerate() {
            let end: usize = self.machines.len().min(first + BLOCK);
            let machines: &mut [Option<M>] = &mut self.machines[first..end];
            let generations: &[u32] = &self.generations;
            let any_changed: bool = self.order.visit(
                block,
                #[inline(always)]
                |place| {
                    let machine: &mut M = machines.get_mut(place)?.as_mut()?;
                    tick(key_at(generations, first + place), machine);
                    machine.__sleep().is_none().then(|| machine.__group())
                },
            );
            if any_changed {
                self.regroup(block);
            }
        }
    }

    /// Wakes the machines that fall due in a step of this length, and moves the clock on.
    fn advance(&mut self, step: u128) {
        let mut end: u128 = self.now.time.saturating_add(step);
        if end >= END_OF_TIME {
            self.wake_all();
            end = 0;
        }
        while let Some(index) = self.alarms.due_by(end) {
            self.wake(index);
        }
        self.now = Moment {
            time: end,
            ticks: self.now.ticks + 1,
        };
    }

    /// Finds a new place for each machine of a block that has changed state, or can now sleep.
    fn regroup(&mut self, block: usize) {
        self.order.regroup(block, |index| {
            let machine: &M = self.machines[index].as_ref()?;
            let Some(length) = machine.__sleep() else {
                return Some(machine.__group());
            };
            if length < END_OF_TIME {
                self.alarms.set(index, self.now.time + length);
            }
            self.seen[index] = self.now;
            self.sleepers += 1;
            None
        });
    }

    /// A machine whose timers may be out of date.
    #[inline]
    fn stale(&self, key: CrowdKey) -> Option<&M> {
        let is_current: bool = self.generations.get(key.index()) == Some(&key.generation);
        self.machines
            .get(key.index())?
            .as_ref()
            .filter(|_| is_current)
    }

    fn catch_up(&mut self, index: usize) {
        if let (Some(machine), false) = (&mut self.machines[index], self.order.has(index)) {
            let then: Moment = core::mem::replace(&mut self.seen[index], self.now);
            machine.__catch_up(self.now.time - then.time, self.now.ticks - then.ticks);
        }
    }

    fn wake(&mut self, index: usize) {
        self.catch_up(index);
        if let (Some(machine), false) = (&self.machines[index], self.order.has(index)) {
            self.order.add(index, machine.__group());
            self.alarms.clear(index);
            self.sleepers -= 1;
        }
    }

    fn wake_all(&mut self) {
        (0..self.machines.len()).for_each(|index| self.wake(index));
    }

    fn add_place(&mut self) -> usize {
        let index: usize = self.machines.len();
        assert!(
            index < u32::MAX as usize,
            "a crowd holds at most u32::MAX machines"
        );
        self.make_room(index + 1);
        self.machines.push(None);
        self.generations.push(0);
        self.seen.push(self.now);
        self.order.add_place();
        self.alarms.add_place();
        index
    }

    /// Allocates all that so many machines can come to need.
    fn make_room(&mut self, machines: usize) {
        make_room(&mut self.machines, machines);
        make_room(&mut self.generations, machines);
        make_room(&mut self.seen, machines);
        make_room(&mut self.free, machines);
        self.order.make_room(machines);
        self.alarms.make_room(machines);
    }
}

#[inline(always)]
fn key_at(generations: &[u32], index: usize) -> CrowdKey {
    CrowdKey {
        index: index as u32,
        // With no way to panic, this is not even read where only the index is used.
        generation: generations.get(index).copied().unwrap_or(0),
    }
}

fn make_room<T>(items: &mut Vec<T>, total: usize) {
    items.reserve(total.saturating_sub(items.len()));
}

impl<M: CrowdMember> Default for Crowd<M> {
    fn default() -> Self {
        Self::new()
    }
}

/// The same keys name the copies.
impl<M: CrowdMember + Clone> Clone for Crowd<M> {
    fn clone(&self) -> Self {
        let mut crowd: Self = Self {
            machines: self.machines.clone(),
            generations: self.generations.clone(),
            seen: self.seen.clone(),
            free: self.free.clone(),
            order: self.order.clone(),
            alarms: self.alarms.clone(),
            ..*self
        };
        crowd.make_room(self.machines.len());
        crowd
    }
}

/// Shows no machines, since their timers may be out of date.
impl<M: CrowdMember> fmt::Debug for Crowd<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crowd")
            .field("len", &self.len())
            .field("awake", &self.awake())
            .finish_non_exhaustive()
    }
}

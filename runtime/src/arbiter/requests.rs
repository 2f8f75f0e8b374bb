//! The requests that are pending in one machine, and the choice among them.

#[cfg(any(feature = "serde", feature = "reload"))]
#[path = "saved.rs"]
pub(super) mod saved;

use super::Status;
use super::routes::{HERE, NONE, Routes, Row, Rule};
use crate::graph::RequestKind;

/// What a lane should do in this tick.
#[derive(Clone, Copy, Debug)]
pub enum Intent {
    /// Nothing.
    Rest,
    /// Fire this action where the unit stands, unless it is busy.
    Fire(u8),
    /// Take a link, unless a state that it leaves is busy and it is not urgent.
    Follow {
        link: u16,
        urgent: bool,
        request: Option<u8>,
    },
}

impl Intent {
    /// The link to follow, or one that no machine has.
    #[inline(always)]
    pub fn link(self) -> u16 {
        match self {
            Self::Follow { link, .. } => link,
            _ => u16::MAX,
        }
    }
}

/// The state of a machine's `N` requests. `AGES` is `N` too, or 0 if none of them can lapse.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Requests<const N: usize, const AGES: usize> {
    status: [Status; N],
    /// Ticks since each pending request was last renewed.
    age: Ages<AGES>,
    /// The pending requests in the order that they win among equals, and then zeros.
    queue: [u8; N],
    work: Work,
}

/// What the next tick has to do. The two lie side by side, so that one comparison asks about both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
struct Work {
    pending: u8,
    /// Some status is `Done`, and the next tick must clear it.
    any_done: bool,
}

/// As bytes, they need no alignment, even where there are none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Ages<const N: usize>([[u8; 4]; N]);

impl<const N: usize> Ages<N> {
    const NONE: Self = Self([[0; 4]; N]);

    #[inline]
    fn get(&self, request: usize) -> u32 {
        self.0
            .get(request)
            .map_or(0, |&age| u32::from_ne_bytes(age))
    }

    #[inline]
    fn set(&mut self, request: usize, age: u32) {
        if let Some(place) = self.0.get_mut(request) {
            *place = age.to_ne_bytes();
        }
    }
}

impl<const N: usize> core::fmt::Debug for Ages<N> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.0.map(u32::from_ne_bytes).fmt(f)
    }
}

// `any_done` may outlast the last `Done`, so it must not tell equal machines apart.
impl<const N: usize, const AGES: usize> PartialEq for Requests<N, AGES> {
    fn eq(&self, other: &Self) -> bool {
        (self.status, self.age, self.queue) == (other.status, other.age, other.queue)
    }
}

impl<const N: usize, const AGES: usize> core::hash::Hash for Requests<N, AGES> {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        (self.status, self.age, self.queue).hash(state);
    }
}

impl<const N: usize, const AGES: usize> Requests<N, AGES> {
    pub const NONE: Self = Self {
        status: [Status::Idle; N],
        age: Ages::NONE,
        queue: [0; N],
        work: Work {
            pending: 0,
            any_done: false,
        },
    };

    #[inline]
    pub fn status(&self, request: u8) -> Status {
        self.status[usize::from(request)]
    }

    /// Makes or renews a request. `tagged` tells whether the unit is in a request's tagged state.
    #[inline]
    pub fn make(&mut self, rules: &[Rule<'_>], request: u8, tagged: impl Fn(u8) -> bool) -> Status {
        let at = usize::from(request);
        let rule = &rules[at];
        if rule.kind == RequestKind::Action && self.status[at] == Status::Done {
            self.status[at] = Status::Idle;
            return Status::Done;
        }
        if rule.kind == RequestKind::Switch || !self.status[at].is_pending() {
            for &other in rule.cancels {
                self.cancel(rules, other, &tagged);
            }
            self.enqueue(request, false);
        }
        self.age.set(at, 0);
        self.status[at]
    }

    pub fn cancel(&mut self, rules: &[Rule<'_>], request: u8, tagged: impl Fn(u8) -> bool) {
        if self.status(request).is_pending() {
            self.remove(request, Status::Idle);
            if let Some(exit) = rules[usize::from(request)].exit.filter(|_| tagged(request)) {
                self.enqueue(exit, true);
            }
        }
    }

    /// Whether [`Self::age`] has nothing to do.
    #[inline]
    pub fn is_quiet(&self) -> bool {
        u16::from_ne_bytes([self.work.pending, self.work.any_done.into()]) == 0
    }

    /// Starts a tick: forgets completions, and lets unrenewed jobs and actions lapse.
    #[inline]
    pub fn age(&mut self, rules: &[Rule<'_>], tagged: impl Fn(u8) -> bool) {
        if self.work.any_done {
            self.work.any_done = false;
            for status in &mut self.status {
                *status = if *status == Status::Done {
                    Status::Idle
                } else {
                    *status
                };
            }
        }
        if AGES == 0 {
            return;
        }
        let oldest_first = self.queue;
        for &request in &oldest_first[..usize::from(self.work.pending)] {
            let at = usize::from(request);
            if matches!(rules[at].kind, RequestKind::Job | RequestKind::Action) {
                if self.age.get(at) > rules[at].duration {
                    self.cancel(rules, request, &tagged);
                } else {
                    self.age.set(at, self.age.get(at).saturating_add(1));
                }
            }
        }
    }

    /// Picks the winner of a lane whose active leaf is `state`.
    #[inline]
    pub fn choose(
        &mut self,
        routes: &Routes<'_>,
        lane: u16,
        subset: usize,
        state: usize,
    ) -> Intent {
        let row = routes.row(subset, state);
        let Some(request) = self.winner(routes.rules, lane, row) else {
            let link = if row.escape() == NONE {
                row.then()
            } else {
                row.escape()
            };
            return if link == NONE {
                Intent::Rest
            } else {
                Intent::Follow {
                    link,
                    urgent: false,
                    request: None,
                }
            };
        };
        let rule = &routes.rules[usize::from(request)];
        let link = match row.toward(request) {
            HERE if rule.kind != RequestKind::Action => {
                self.arrive(rule, request);
                return Intent::Rest;
            }
            HERE if row.then() == NONE => return Intent::Fire(request),
            HERE => row.then(),
            link => link,
        };
        Intent::Follow {
            link,
            urgent: rule.urgent,
            request: Some(request),
        }
    }

    /// Marks each request of the lane as waiting or blocked, and returns the best with a route.
    #[inline]
    fn winner(&mut self, rules: &[Rule<'_>], lane: u16, row: Row<'_>) -> Option<u8> {
        let caught = row.escape() != NONE;
        let mut best: Option<(u8, i32)> = None;
        for &request in &self.queue[..usize::from(self.work.pending)] {
            let rule = &rules[usize::from(request)];
            if rule.lane != lane {
                continue;
            }
            let routed = row.toward(request) != NONE;
            self.status[usize::from(request)] = if routed {
                Status::Waiting
            } else {
                Status::Blocked
            };
            if routed
                && (rule.urgent || !caught)
                && best.is_none_or(|(_, priority)| rule.priority > priority)
            {
                best = Some((request, rule.priority));
            }
        }
        best.map(|(request, _)| request)
    }

    /// The unit took a link for `request`, and `state` is now its leaf.
    #[inline]
    pub fn moved(&mut self, routes: &Routes<'_>, request: u8, subset: usize, state: usize) {
        if routes.row(subset, state).toward(request) == HERE {
            self.arrive(&routes.rules[usize::from(request)], request);
        } else {
            self.status[usize::from(request)] = Status::Moving;
        }
    }

    /// Whether a tick would move a lane whose active leaf is `state`, or change how one of its requests
    /// stands. Only a tick can tell which subset applies, so a blocked request is taken to stay so, and
    /// a `then` counts only if every subset has it.
    pub fn has_step(&self, routes: &Routes<'_>, lane: u16, subsets: usize, state: usize) -> bool {
        let mut trial = *self;
        for request in (0..N as u8).filter(|&it| self.status(it) == Status::Blocked) {
            trial.remove(request, Status::Blocked);
        }
        let before = trial.status;
        match trial.choose(routes, lane, 0, state) {
            Intent::Follow { request: None, .. } => {
                let rows = (0..=subsets).map(|subset| routes.row(subset, state));
                trial.status != before
                    || rows
                        .into_iter()
                        .all(|row| row.then() != NONE || row.escape() != NONE)
            }
            Intent::Rest => trial.status != before,
            Intent::Fire(_) | Intent::Follow { .. } => true,
        }
    }

    /// The lane is not active, so none of its requests has a route.
    #[inline]
    pub fn block(&mut self, rules: &[Rule<'_>], lane: u16) {
        for &request in &self.queue[..usize::from(self.work.pending)] {
            if rules[usize::from(request)].lane == lane {
                self.status[usize::from(request)] = Status::Blocked;
            }
        }
    }

    /// Completes a switch or an action.
    #[inline]
    pub fn complete(&mut self, request: u8) {
        self.remove(request, Status::Done);
        self.work.any_done = true;
    }

    #[inline]
    fn arrive(&mut self, rule: &Rule<'_>, request: u8) {
        match rule.kind {
            RequestKind::Switch | RequestKind::Action => self.complete(request),
            RequestKind::Job | RequestKind::State => {
                self.status[usize::from(request)] = Status::Holding
            }
        }
    }

    fn enqueue(&mut self, request: u8, at_front: bool) {
        self.remove(request, Status::Waiting);
        let end = usize::from(self.work.pending);
        self.queue[end] = request;
        self.work.pending += 1;
        if at_front {
            self.queue[..=end].rotate_right(1);
        }
    }

    fn remove(&mut self, request: u8, status: Status) {
        let end = usize::from(self.work.pending);
        if let Some(place) = self.queue[..end].iter().position(|&other| other == request) {
            for at in place + 1..end {
                self.queue[at - 1] = self.queue[at];
            }
            self.queue[end - 1] = 0;
            self.work.pending -= 1;
        }
        self.status[usize::from(request)] = status;
        self.age.set(usize::from(request), 0);
    }
}

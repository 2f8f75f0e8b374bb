//! A live machine: what `NameLive` wraps.

use core::fmt::{self, Formatter};

use super::ask::Asking;
use super::catalogue::{Compiled, Events};
use super::chart::{Chart, FieldDefault, Offset, Shared, State};
use super::run::{Code, Done, Run};
use super::storage::{Cell, Storage};
use super::work::{Call, Sent, Work};
use crate::__private::{Clock, shown};
use crate::graph::StateKind;
use crate::{ActionStep, Graph, Observer, Status, Step};
use tickstate_compiler::interpret::{FAILED, Next, YES};

pub struct Live<M: Compiled> {
    pub(super) chart: Shared,
    pub(super) storage: Storage<M>,
}

/// A call.
pub enum Start<'c, M: Compiled, E> {
    Start,
    Stop,
    Tick(<M::Clock as Clock>::Step),
    Handle(E),
    /// The number of an event with no payload.
    Send(u32),
    Switch(&'c Shared),
}

/// What a call did, the deferred event that there was no room for, and its error.
type Outcome<M, const N: usize> = (
    ActionStep<<M as Compiled>::Action, N>,
    Option<<M as Compiled>::Kept>,
    Result<(), <M as Compiled>::Error>,
);

impl<M: Compiled> Live<M> {
    /// `fields` are those of the compiled machine's root, which have the first cells in any chart.
    pub fn new<const N: usize>(chart: &Shared, fields: [Cell<M>; N]) -> Self {
        let mut storage: Storage<M> = Storage::new(chart);
        storage
            .cells
            .iter_mut()
            .zip(fields)
            .for_each(|(cell, field)| *cell = field);
        for field in &chart.fields[chart.states[0].fields.clone()] {
            if let FieldDefault::Value(value) = field.default {
                storage.cells[field.cell] =
                    Cell::from_value(field.class, value).unwrap_or(Cell::Empty);
            }
        }
        Self {
            chart: chart.clone(),
            storage,
        }
    }

    #[inline(always)]
    pub fn call<E, F, const ACTIONS: usize, const QUEUE: usize>(
        &mut self,
        start: Start<'_, M, E>,
        observer: Option<&mut dyn Observer>,
        code: F,
    ) -> Outcome<M, ACTIONS>
    where
        M: Events<E>,
        F: Code<M, E>,
    {
        let mut step: ActionStep<M::Action, ACTIONS> = ActionStep::new();
        let old: Shared;
        let (chart, switched): (&Chart, Option<&mut Shared>) = match start {
            Start::Switch(_) => {
                old = self.chart.clone();
                (&old, Some(&mut self.chart))
            }
            _ => (&self.chart, None),
        };
        let mut room: [Option<Sent<E>>; QUEUE];
        let queue: &mut [Option<Sent<E>>] = if chart.room.queue > 0 || switched.is_some() {
            room = [const { None }; QUEUE];
            &mut room
        } else {
            &mut []
        };
        let call = Call {
            step: Step::default(),
            actions: &mut step.slots,
            acted: 0,
            queue,
            head: 0,
            queued: 0,
            limits: &chart.room,
            cascade: 0,
        };
        let mut run = Run {
            chart,
            storage: &mut self.storage,
            work: Work::new(call),
            observer,
            code,
        };
        let [after_tick, after_others] = chart.starts.recover;
        let (done, recovery): (Done<bool>, Option<Next>) = match start {
            Start::Start => (run.routine(chart.starts.start), after_others),
            Start::Stop => (run.routine(chart.starts.stop), None),
            Start::Tick(elapsed) => {
                run.work.step = elapsed;
                (run.routine(chart.starts.tick), after_tick)
            }
            Start::Handle(event) => (run.handle(M::number(&event), Some(event)), after_others),
            Start::Send(number) => (
                run.handle(number, M::plain_event(number).and_then(M::from_kept)),
                after_others,
            ),
            Start::Switch(new) => (run.switch(new, switched), None),
        };
        if let Err(end) = done {
            run.recover(end, recovery);
        } else {
            run.work.error = None;
        }
        if let Some(check) = run
            .chart
            .starts
            .invariants
            .filter(|_| cfg!(debug_assertions) && run.work.error.is_none())
        {
            let _ = run.routine(check);
        }
        let Work {
            call,
            refused,
            error,
            ..
        } = run.work;
        (step.step, step.len) = (call.step, call.acted as u32);
        (step, refused, error.map_or(Ok(()), Err))
    }

    pub fn graph(&self) -> Graph<'_> {
        self.chart.graph()
    }

    /// The active states in written order, the root first.
    pub(super) fn states(&self) -> impl Iterator<Item = (usize, &State)> {
        let all = core::iter::once(0).chain(self.storage.below(&self.chart, 0, Offset::default()));
        all.take_while(|_| self.storage.is_running())
            .map(|at| (at, &self.chart.states[at]))
    }

    /// The active leaf; with regions, the deepest state that holds all active leaves.
    fn leaf(&self) -> &State {
        let chart: &Chart = &self.chart;
        let mut leaf: usize = 0;
        if self.storage.is_running() {
            leaf = self.storage.leaf(chart, 0, Offset::default());
            // A parallel state with one region does not part the active leaves.
            while chart.states[leaf].kind == StateKind::Parallel
                && chart.children(leaf).count() == 1
            {
                leaf = self.storage.leaf(chart, leaf + 1, Offset::default());
            }
        }
        &chart.states[leaf]
    }

    pub fn state(&self) -> &str {
        &self.leaf().names[0]
    }

    /// The number of the compiled state that `state` is or lies in.
    pub fn known_state(&self) -> usize {
        self.leaf().known
    }

    /// Whether the compiled state with this number is active.
    pub fn is_in_known(&self, state: usize) -> bool {
        self.states().any(|(_, it)| it.known == state)
    }

    pub fn is_in(&self, name: &str) -> bool {
        let ends_path = |it: &State| {
            it.path
                .strip_suffix(name)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        !name.is_empty()
            && self
                .states()
                .any(|(_, it)| ends_path(it) || it.names.iter().any(|it| it == name))
    }

    pub fn active(&self) -> impl Iterator<Item = &str> {
        self.states()
            .skip(1)
            .map(|(_, state)| state.names[0].as_str())
    }

    pub fn has_tag(&self, tag: usize) -> bool {
        self.states().any(|(_, state)| state.tags.contains(&tag))
    }

    fn ask(&self, start: Next, is_waking: bool) -> (Next, Option<<M::Clock as Clock>::Step>) {
        let mut asking = Asking {
            chart: &self.chart,
            storage: &self.storage,
            is_waking,
            nearest: None,
        };
        (self.chart.steps.run(&mut asking, start), asking.nearest)
    }

    pub fn is_finished(&self) -> bool {
        self.ask(self.chart.starts.is_finished, false).0 == YES
    }

    pub fn deadline(&self, is_waking: bool) -> Option<<M::Clock as Clock>::Step> {
        self.ask(self.chart.starts.deadline, is_waking).1
    }

    pub fn event_named(&self, name: &str) -> Option<u32> {
        let found = self
            .chart
            .events
            .iter()
            .position(|it| it.can_be_sent && it.names.iter().any(|it| it == name));
        found.map(|number| number as u32)
    }

    #[inline]
    pub fn signal(&mut self, signal: M::Signal) {
        let slot: usize = M::slot(&signal);
        self.storage.signals[slot] = Some(signal);
        for countdown in self.chart.countdowns.iter().filter(|it| it.of == Err(slot)) {
            self.storage.cells[countdown.cell] = Cell::Empty;
        }
    }

    pub fn request(&mut self, request: usize) -> Status {
        let chart: &Chart = &self.chart;
        let make = |request: u8| {
            self.storage
                .change_requests(chart, |all, holds| all.make(&chart.rules, request, holds))
        };
        chart.known_requests[request]
            .and_then(make)
            .unwrap_or_default()
    }

    pub fn cancel(&mut self, request: usize) {
        let chart: &Chart = &self.chart;
        if let Some(request) = chart.known_requests[request] {
            self.storage
                .change_requests(chart, |all, holds| all.cancel(&chart.rules, request, holds));
        }
    }

    pub fn status(&self, request: usize) -> Status {
        let found = self
            .storage
            .requests()
            .zip(self.chart.known_requests[request]);
        found.map_or(Status::Idle, |(all, request)| all.status(request))
    }

    /// The cells of some fields of the compiled machine, if their states are active.
    fn cells<const N: usize>(&self, fields: [usize; N]) -> Option<[usize; N]> {
        let is_there = |&(_, state): &(usize, usize)| {
            state == 0 || self.storage.is_running() && self.storage.is_in(&self.chart, state)
        };
        let found: [Option<usize>; N] =
            fields.map(|it| self.chart.known_fields[it].filter(is_there).map(|it| it.0));
        found
            .iter()
            .all(Option::is_some)
            .then(|| found.map(Option::unwrap_or_default))
    }

    pub fn fields<const N: usize>(&self, fields: [usize; N]) -> Option<[&Cell<M>; N]> {
        Some(self.cells(fields)?.map(|it| &self.storage.cells[it]))
    }

    pub fn fields_mut<const N: usize>(&mut self, fields: [usize; N]) -> Option<[&mut Cell<M>; N]> {
        let cells: [usize; N] = self.cells(fields)?;
        self.storage.cells.get_disjoint_mut(cells).ok()
    }

    /// The fields of a state, by name.
    pub(super) fn named_fields(
        &self,
        state: &State,
    ) -> impl Iterator<Item = (&str, impl fmt::Debug)> {
        self.chart.fields[state.fields.clone()].iter().map(|field| {
            let show = |f: &mut Formatter<'_>| match &self.storage.cells[field.cell] {
                Cell::Int(it) => write!(f, "{it:?}"),
                Cell::Number(it) => write!(f, "{it:?}"),
                Cell::Bool(it) => write!(f, "{it:?}"),
                Cell::Rust(it) => it.show(f),
                _ => Ok(()),
            };
            (field.name.as_str(), shown(show))
        })
    }

    /// As the `Debug` of a compiled machine: the root's fields, and the active states with theirs.
    pub fn show(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let one = |state: &State, f: &mut Formatter<'_>| {
            let mut all = f.debug_struct(&state.names[0]);
            for (name, value) in self.named_fields(state) {
                all.field(name, &value);
            }
            all.finish()
        };
        let states = || {
            self.states()
                .skip(1)
                .map(|(_, state)| shown(move |f| one(state, f)))
        };
        let mut all = f.debug_struct(self.graph().name());
        for (name, value) in self.named_fields(&self.chart.states[0]) {
            all.field(name, &value);
        }
        all.field(
            "states",
            &shown(|f| f.debug_list().entries(states()).finish()),
        )
        .finish()
    }
}

impl<M: Events<E>, E, F: Code<M, E>> Run<'_, '_, M, E, F> {
    #[inline]
    pub(super) fn handle(&mut self, number: u32, event: Option<E>) -> Done<bool> {
        self.work.incoming = Some(Sent { number, event });
        self.routine(self.chart.starts.handle)
    }

    /// Follows a call that did not run to its end. An error that nothing takes stays in the work.
    #[cold]
    pub(super) fn recover(&mut self, mut end: Next, recovery: Option<Next>) {
        self.end_broken_commit();
        if let Some(recovery) = recovery.filter(|_| end == FAILED) {
            end = self.routine(recovery).err().unwrap_or(YES);
            self.end_broken_commit();
        }
        if end != FAILED {
            self.work.error = None;
            self.work.call.step.overflowed |= end != YES;
        }
    }
}

//! Builds a live machine from what the snapshot reader finds.

use std::vec::Vec;

use serde::{Deserialize, Deserializer};

use super::super::catalogue::{Compiled, Events};
use super::super::chart::{
    Chart, FieldDefault, NEW, OFFERED, Offset, PHASE, RUNNING, STOPPED, Shared, State,
};
use super::super::machine::Live;
use super::super::plain::lasting;
use super::super::storage::{AllRequests, Cell, Storage};
use super::super::work::Sent;
use super::{Indices, Loads, Timer, Value, with_layout};
use crate::__private::snapshot::{self, Draft, Fault, Found, HeapRoom, Layout, Phase};
use crate::__private::{Completion, Time};
use crate::graph::StateKind;
use crate::snapshot::{Error, with_cause};

type Loaded<T> = Result<T, Fault<'static>>;

impl<'de, M: Loads<'de> + Events<<M as Compiled>::Kept>> Live<M>
where
    Time<M::Clock>: snapshot::Timer,
{
    #[allow(clippy::result_large_err)]
    pub fn restore<D: Deserializer<'de>>(chart: &Shared, from: D) -> Result<Self, Error<D::Error>> {
        with_layout(chart, &<M as Loads<'de>>::NAMES, |layout, indices| {
            let mut room = HeapRoom::new(layout, indices.values.len());
            let mut draft: Loading<'_, 'de, M> = Loading::new(chart, layout, indices);
            let storage: Storage<M> =
                with_cause(|cause| snapshot::read(&mut draft, layout, room.found(), from, cause))?;
            Ok(Self {
                chart: chart.clone(),
                storage,
            })
        })
    }
}

/// The active states of a snapshot, or one level of a stack.
struct Loading<'a, 'de, M: Loads<'de>> {
    chart: &'a Chart,
    layout: &'a Layout<'a>,
    indices: &'a Indices<'a>,
    /// The fields that have been read, by their indices.
    values: Vec<Cell<M>>,
    payloads: M::Payloads,
    kept: Vec<(Sent<M::Kept>, bool)>,
    /// Each level that has been read: its owner, and the words and cells below that.
    levels: Vec<(usize, Vec<u32>, Vec<Cell<M>>)>,
}

impl<'a, 'de, M: Loads<'de>> Loading<'a, 'de, M>
where
    Time<M::Clock>: snapshot::Timer,
{
    fn new(chart: &'a Chart, layout: &'a Layout<'a>, indices: &'a Indices<'a>) -> Self {
        let values: Vec<Cell<M>> = indices.values.iter().map(|_| Cell::Empty).collect();
        Self {
            chart,
            layout,
            indices,
            values,
            payloads: M::NO_PAYLOADS,
            kept: Vec::new(),
            levels: Vec::new(),
        }
    }

    /// Puts the `count` fields of a record into their cells. One that the snapshot lacks gets its default.
    fn fields(
        &mut self,
        storage: &mut Storage<M>,
        record: usize,
        count: usize,
        state: &State,
    ) -> Loaded<()> {
        let first: usize = self.indices.firsts[record];
        for index in first..first + count {
            let Value::Field { id, cell, .. } = self.indices.values[index] else {
                continue;
            };
            let field = &self.chart.fields[id];
            let value: Option<Cell<M>> = match (self.values[index].take(), &field.default) {
                (Cell::Empty, FieldDefault::Value(value)) => Cell::from_value(field.class, *value),
                (Cell::Empty, _) => field.known.and_then(M::default),
                (read, _) => Some(read),
            };
            storage.cells[cell] = value
                .ok_or_else(|| Fault::MissingField(lasting(&state.key), lasting(&field.name)))?;
        }
        Ok(())
    }

    /// Fills in the states from `first` on that were found active, up to the end of `top`.
    fn states(
        &mut self,
        storage: &mut Storage<M>,
        found: &Found<'_, Time<M::Clock>>,
        [top, first]: [usize; 2],
    ) -> Loaded<()> {
        let chart: &Chart = self.chart;
        let is_active =
            |state: usize| (first..chart.states[top].end).contains(&state) && found.active[state];
        for (index, state) in chart.states.iter().enumerate().filter(|it| is_active(it.0)) {
            if index != 0 {
                self.fields(storage, index, state.fields.len(), state)?;
            }
            let parent: &State = &chart.states[state.parent];
            if index != 0 && parent.kind == StateKind::Compound {
                storage.words[parent.below.start.word] = index as u32;
            }
            state.times[0]
                .into_iter()
                .for_each(|it| storage.cells[it] = Cell::Time(found.elapsed(index)));
            state.offered[1]
                .into_iter()
                .for_each(|it| storage.words[it] = found.was_offered_when_suspended(index).into());
        }
        // The ticks come last in the list, and an `every` that is new starts from them.
        for (index, &(_, timer)) in self
            .indices
            .timers
            .iter()
            .enumerate()
            .rev()
            .filter(|it| is_active(it.1.0))
        {
            let saved = found.after(index);
            let (cell, time): (Option<usize>, Option<Time<M::Clock>>) = match timer {
                Timer::Ticks(cell) => (Some(cell), saved.delay),
                Timer::Spent(after) => (
                    after.spent,
                    saved.delay.or(Some(storage.cells[after.time].time())),
                ),
                Timer::After(after) => {
                    after
                        .fired
                        .into_iter()
                        .for_each(|it| storage.words[it] = saved.fired.into());
                    (after.limit, saved.delay)
                }
            };
            cell.zip(time)
                .into_iter()
                .for_each(|(cell, time)| storage.cells[cell] = Cell::Time(time));
        }
        for (owner, words, cells) in self.levels.drain(..).filter(|it| is_active(it.0)) {
            let owner: &State = &chart.states[owner];
            let Some(stack) = owner.stack else { continue };
            let height: usize = storage.words[stack.height] as usize;
            if height == stack.room {
                return Err(Fault::TooDeep(lasting(&owner.key), stack.room));
            }
            let shift: Offset = owner.to_level(stack, height);
            storage.words[owner.below.moved(shift).words()].copy_from_slice(&words);
            storage.cells[owner.below.moved(shift).cells()]
                .iter_mut()
                .zip(cells)
                .for_each(|(cell, value)| *cell = value);
            storage.words[stack.height] += 1;
        }
        Ok(())
    }
}

impl<'de, M: Loads<'de> + Events<<M as Compiled>::Kept>> Draft<'de> for Loading<'_, 'de, M>
where
    Time<M::Clock>: snapshot::Timer,
{
    type Time = Time<M::Clock>;
    type Machine = Storage<M>;

    fn value<D: Deserializer<'de>>(&mut self, index: usize, from: D) -> Result<(), D::Error> {
        let compiled: usize = match self.indices.values[index] {
            Value::Signal(_, cell) | Value::Event(cell) => cell,
            Value::Field { id, .. } => {
                let field = &self.chart.fields[id];
                let Some(cell) = field
                    .known
                    .and_then(|it| <M as Loads<'de>>::NAMES.fields[it])
                else {
                    self.values[index] = match field.class {
                        0 => Cell::Int(i32::deserialize(from)?),
                        1 => Cell::Number(f32::deserialize(from)?),
                        _ => Cell::Bool(bool::deserialize(from)?),
                    };
                    return Ok(());
                };
                cell
            }
        };
        self.values[index] = M::read(compiled, &mut self.payloads, from)?;
        Ok(())
    }

    fn keep(&mut self, index: usize, is_due: bool) -> Loaded<()> {
        if self.kept.len() == self.chart.room.kept {
            return Err(Fault::TooManyEvents(self.chart.room.kept));
        }
        let kind = self.indices.events[index];
        let plain: u32 = kind.number.unwrap_or_default() as u32;
        let event: Option<M::Kept> = kind
            .compiled
            .map(|it| M::event(it, &mut self.payloads))
            .transpose()?
            .or_else(|| M::plain_event(plain));
        self.kept.push((
            Sent {
                number: event.as_ref().map_or(plain, M::number),
                event,
            },
            is_due,
        ));
        Ok(())
    }

    fn level<E>(
        &mut self,
        owner: usize,
        read: impl for<'f> FnOnce(&mut Self, Found<'f, Self::Time>) -> Result<Found<'f, Self::Time>, E>,
    ) -> Result<Loaded<()>, E> {
        let state: &State = &self.chart.states[owner];
        let room: usize = state.stack.map_or(0, |it| it.room);
        if self.levels.iter().filter(|it| it.0 == owner).count() == room {
            return Ok(Err(Fault::TooDeep(lasting(&state.key), room)));
        }
        let mut inner: Self = Self::new(self.chart, self.layout, self.indices);
        let mut room = HeapRoom::new(self.layout, self.indices.values.len());
        let found: Found<'_, Self::Time> = read(&mut inner, room.found())?;
        let mut storage: Storage<M> = Storage::new(self.chart);
        Ok(inner
            .states(&mut storage, &found, [owner, owner + 1])
            .map(|()| {
                let cells: Vec<Cell<M>> = storage.cells[state.below.cells()]
                    .iter_mut()
                    .map(Cell::take)
                    .collect();
                self.levels
                    .push((owner, storage.words[state.below.words()].to_vec(), cells));
            }))
    }

    fn finish(&mut self, found: &Found<'_, Self::Time>) -> Loaded<Storage<M>> {
        let chart: &Chart = self.chart;
        let mut storage: Storage<M> = Storage::new(chart);
        storage.words[PHASE] = match found.phase {
            Phase::New => NEW,
            Phase::Running => RUNNING,
            Phase::Stopped => STOPPED,
        };
        self.fields(
            &mut storage,
            0,
            chart.states[0].fields.len(),
            &chart.states[0],
        )?;
        // A variable of the compiled root has its cell even in a chart that lacks it.
        for &(cell, _) in chart.known_fields.iter().flatten().filter(|it| it.1 == 0) {
            if storage.cells[cell].is_empty() {
                storage.cells[cell] = M::default(cell).unwrap_or(Cell::Empty);
            }
        }
        self.states(&mut storage, found, [0, 0])?;
        let mut record: usize = chart.states.len();
        for (slot, case) in chart.slots.iter().zip(&*found.cases) {
            if let Some(case) = *case {
                let (state, fields) = &slot.cases[case];
                self.fields(
                    &mut storage,
                    record + case,
                    fields.len(),
                    &chart.states[*state],
                )?;
                storage.words[slot.at.word] = *state as u32 + 1;
            }
            record += slot.cases.len();
        }
        for (_, state) in chart
            .states
            .iter()
            .enumerate()
            .filter(|it| found.completion(it.0) == Completion::Offered)
        {
            state.offered[0]
                .into_iter()
                .for_each(|it| storage.words[it] = OFFERED);
        }
        for slot in (0..chart.signals.len()).filter(|&it| found.latched[it]) {
            storage.signals[slot] = Some(M::signal(slot, &mut self.payloads)?);
        }
        for (countdown, &left) in chart.countdowns.iter().zip(&*found.countdowns) {
            storage.cells[countdown.cell] = Cell::Time(left);
        }
        if let Some(extra) = &mut storage.extra {
            extra.kept.append(&mut self.kept);
            extra
                .requests
                .iter_mut()
                .for_each(|it| **it = AllRequests::restored(found.requests));
        }
        Ok(storage)
    }
}

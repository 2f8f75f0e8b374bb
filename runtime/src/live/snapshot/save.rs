//! Answers the snapshot writer's questions about a live machine.

use serde::ser::{Error, Serializer};

use super::super::chart::{Chart, NEW, OFFERED, Offset, PHASE, RUNNING};
use super::super::machine::Live;
use super::super::storage::{Cell, Storage};
use super::{Indices, Saved, Saves, Timer, Value, with_layout};
use crate::__private::Time;
use crate::__private::snapshot::{self, After, Phase, Save, Standing};

impl<M: Saves> Live<M>
where
    Time<M::Clock>: snapshot::Timer,
{
    pub fn save<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        with_layout(&self.chart, &M::NAMES, |layout, indices| {
            let saving = Saving {
                chart: &self.chart,
                storage: &self.storage,
                indices,
            };
            let kept: usize = self.storage.extra.as_ref().map_or(0, |it| it.kept.len());
            if (0..kept).any(|place| saving.kept(place).is_none()) {
                return Err(S::Error::custom(
                    "cannot save a deferred event with a payload, which the compiled file never defers",
                ));
            }
            snapshot::write(&saving, layout, to)
        })
    }
}

struct Saving<'a, M: Saves> {
    chart: &'a Chart,
    storage: &'a Storage<M>,
    indices: &'a Indices<'a>,
}

impl<M: Saves> Saving<'_, M> {
    /// How far a state lies from its own cells, if it is there at `place`.
    fn shift(&self, state: usize, place: usize) -> Option<Offset> {
        let (shift, digits) = self.way_to(state, place)?;
        (digits == place).then_some(shift)
    }

    /// The same, with what the digits of the stacks around it are worth.
    fn way_to(&self, state: usize, place: usize) -> Option<(Offset, usize)> {
        if state == 0 {
            return self.storage.is_running().then_some((Offset::default(), 0));
        }
        let parent = &self.chart.states[self.chart.states[state].parent];
        let (mut shift, mut digits) = self.way_to(self.chart.states[state].parent, place)?;
        if let Some(stack) = parent.stack
            && let digit @ 1.. = place / stack.stride % (stack.room + 1)
        {
            (digit <= self.storage.words[stack.height.wrapping_add(shift.word)] as usize)
                .then_some(())?;
            shift = shift.plus(parent.to_level(stack, digit - 1));
            digits += digit * stack.stride;
        }
        self.storage
            .has_child(parent, state, shift)
            .then_some((shift, digits))
    }

    fn cell(&self, cell: usize, shift: Offset) -> &Cell<M> {
        &self.storage.cells[cell.wrapping_add(shift.cell)]
    }
}

impl<M: Saves> Save for Saving<'_, M>
where
    Time<M::Clock>: snapshot::Timer,
{
    type Time = Time<M::Clock>;

    fn phase(&self) -> Phase {
        match self.storage.words[PHASE] {
            NEW => Phase::New,
            RUNNING => Phase::Running,
            _ => Phase::Stopped,
        }
    }

    fn is_active(&self, state: usize, place: usize) -> bool {
        self.shift(state, place).is_some()
    }

    fn value<S: Serializer>(&self, index: usize, place: usize, to: S) -> Result<S::Ok, S::Error> {
        let found: Option<(usize, Saved<'_, M>)> = match self.indices.values[index] {
            Value::Signal(slot, cell) => self.storage.signals[slot]
                .as_ref()
                .map(|it| (cell, Saved::Signal(it))),
            Value::Event(cell) => self
                .storage
                .extra
                .as_ref()
                .and_then(|it| it.kept[place].0.event.as_ref())
                .map(|it| (cell, Saved::Event(it))),
            Value::Field { id, cell, in_slot } => {
                let field = &self.chart.fields[id];
                let shift: Option<Offset> = self.shift(field.state, place).filter(|_| !in_slot);
                match (field.known, self.cell(cell, shift.unwrap_or_default())) {
                    (Some(known), cell) => {
                        M::NAMES.fields[known].map(|it| (it, Saved::Field(cell)))
                    }
                    (_, Cell::Int(it)) => return to.serialize_i32(*it),
                    (_, Cell::Number(it)) => return to.serialize_f32(*it),
                    (_, Cell::Bool(it)) => return to.serialize_bool(*it),
                    _ => None,
                }
            }
        };
        let (cell, from) = found.ok_or_else(|| {
            S::Error::custom("cannot save a field that the compiled machine lacks")
        })?;
        M::write(cell, from, to)
    }

    fn elapsed(&self, state: usize, place: usize) -> Option<Self::Time> {
        let shift: Offset = self.shift(state, place)?;
        let [time, ticks] = self.chart.states[state].times;
        time.map(|it| self.cell(it, shift).time())
            .or(ticks.map(|_| Time::ZERO))
    }

    fn after(&self, index: usize, place: usize) -> Option<After<Self::Time>> {
        let (state, timer) = self.indices.timers[index];
        let shift: Offset = self.shift(state, place)?;
        let time = |cell: usize| self.cell(cell, shift).time();
        Some(match timer {
            Timer::After(after) => After {
                fired: after
                    .fired
                    .is_some_and(|it| self.storage.words[it.wrapping_add(shift.word)] != 0),
                delay: after
                    .limit
                    .filter(|&it| !self.cell(it, shift).is_empty())
                    .map(time),
            },
            Timer::Spent(after) => After {
                fired: false,
                delay: after.spent.map(time),
            },
            Timer::Ticks(cell) => After {
                fired: false,
                delay: Some(time(cell)),
            },
        })
    }

    fn is_offered(&self, state: usize, place: usize) -> bool {
        match self.chart.states[state].offered {
            [_, Some(held)] if place > 0 => self
                .shift(state, place)
                .is_some_and(|it| self.storage.words[held.wrapping_add(it.word)] != 0),
            [word, _] => word.is_some_and(|it| self.storage.words[it] == OFFERED),
        }
    }

    fn countdown(&self, index: usize) -> Option<Self::Time> {
        Some(self.storage.cells[self.chart.countdowns[index].cell].time())
            .filter(|it| !it.is_zero())
    }

    fn case(&self, slot: usize) -> Option<usize> {
        let slot = &self.chart.slots[slot];
        let is_carried: bool = slot
            .carriers
            .as_ref()
            .is_none_or(|all| all.iter().any(|&it| self.is_active(it, 0)));
        let held: usize = (self.storage.words[slot.at.word] as usize)
            .checked_sub(1)
            .filter(|_| is_carried)?;
        slot.cases.binary_search_by_key(&held, |it| it.0).ok()
    }

    fn is_latched(&self, signal: usize) -> bool {
        self.storage.signals[signal].is_some()
    }

    fn kept(&self, place: usize) -> Option<(usize, bool)> {
        let (sent, is_due) = self.storage.extra.as_ref()?.kept.get(place)?;
        let index: usize = self
            .indices
            .events
            .iter()
            .position(|it| it.number.is_none_or(|it| it == sent.number as usize))?;
        Some((index, *is_due))
    }

    fn request(&self, request: usize) -> Standing {
        self.storage
            .requests()
            .map_or(Standing::IDLE, |it| it.standing(request))
    }
}

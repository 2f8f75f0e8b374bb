//! Changes of state: building the new states, making them active, stacks, and what history remembers.
//!
//! A commit builds in an area of its own, and then exchanges that with the active states. So an error
//! or a panic finds the machine either before a transition or after it.

use core::ops::Range;
use std::vec::Vec;

use super::catalogue::Events;
use super::chart::{
    Area, Below, Chart, Entry, Field, FieldDefault, Fill, Holds, IS_ENTERING, Offset, PHASE,
    RUNNING, STOPPED, Slot, State, TAKING,
};
use super::op::Target;
use super::run::{Code, Done, Run};
use super::storage::Cell;
use crate::__private::UnlessDone;
use crate::graph::StateKind;
use tickstate_compiler::interpret::CUT;

/// The first cell of a slot that is being restored, and the fields that it holds.
type Restored<'c> = Option<(usize, &'c [usize])>;

impl<M: Events<E>, E, F: Code<M, E>> Run<'_, '_, M, E, F> {
    pub(super) fn begin_commit(&mut self) {
        self.clear_entering();
        self.storage.words[IS_ENTERING] = 1;
    }

    fn clear_entering(&mut self) {
        if self.storage.words[IS_ENTERING] != 0 {
            self.storage
                .clear(self.chart.states[0].whole.moved(self.chart.entering));
            self.storage.words[IS_ENTERING] = 0;
        }
    }

    /// Drops what a commit that did not end has built. After a `take!`, the machine cannot go on.
    pub(super) fn end_broken_commit(&mut self) {
        self.clear_entering();
        if self.storage.words[PHASE] == TAKING {
            self.storage.words[PHASE] = STOPPED;
            self.storage.clear(self.chart.states[0].whole);
        }
    }

    /// Builds a state: each field that has been given no value, and then what is below it.
    pub(super) fn enter(&mut self, entry: &Entry, restored: Restored<'_>) -> Done<()> {
        let chart: &Chart = self.chart;
        let state: &State = &chart.states[entry.state];
        let parent: &State = &chart.states[state.parent];
        if entry.state != 0 && parent.kind == StateKind::Compound {
            self.storage.words[parent.below.start.word + chart.entering.word] = entry.state as u32;
        }
        for id in state.fields.clone().filter(|_| entry.state != 0) {
            let cell: usize = chart.fields[id].cell + chart.entering.cell;
            if self.storage.cells[cell].is_empty() {
                self.storage.cells[cell] = self.fill(id, entry.fill, restored)?;
            }
        }
        self.enter_below(&entry.below, restored)
    }

    fn fill(&mut self, id: usize, fill: Fill, restored: Restored<'_>) -> Done<Cell<M>> {
        let chart: &Chart = self.chart;
        let field: &Field = &chart.fields[id];
        let state: &State = &chart.states[field.state];
        let remembered: Option<usize> = match fill {
            Fill::Remembered => restored
                .and_then(|(first, fields)| Some(first + fields.iter().position(|&it| it == id)?)),
            Fill::Saved => state
                .saved
                .map(|it| chart.slots[it].at)
                .filter(|at| self.storage.words[at.word] != 0)
                .map(|at| at.cell + id - state.fields.start),
            Fill::Default | Fill::AnyDefault => None,
        };
        match (remembered, &field.default) {
            (Some(cell), _) => self.storage.cells[cell].try_clone().ok_or(CUT),
            (_, FieldDefault::Value(value)) => Cell::from_value(field.class, *value).ok_or(CUT),
            (_, FieldDefault::Piece(piece)) => self.run_piece(piece).map(|_| self.work.made.take()),
            (_, FieldDefault::None) => Cell::try_default(field.class).ok_or(CUT),
        }
    }

    pub(super) fn enter_below(&mut self, below: &Below, restored: Restored<'_>) -> Done<()> {
        let chart: &Chart = self.chart;
        match below {
            Below::Entries(entries) => entries.iter().try_for_each(|it| self.enter(it, restored)),
            Below::Initial(state) => self.routine(chart.initials[*state]).map(drop),
            Below::IfLeft(slot, left, never) => {
                let has_left: bool = self.storage.words[chart.slots[*slot].at.word] != 0;
                self.enter_below(if has_left { left } else { never }, restored)
            }
            Below::Restore(slot, restore, fallback) => {
                let slot: &Slot = &chart.slots[*slot];
                let (top, cases) = &chart.restores[*restore];
                let held: usize = (self.storage.words[slot.at.word] as usize).wrapping_sub(1);
                match (cases.binary_search_by_key(&held, |it| it.0), fallback) {
                    (Ok(case), _) => self.enter(
                        &cases[case].1,
                        slot.fields(held).map(|it| (slot.at.cell, it)),
                    ),
                    (Err(_), Some(fallback)) => self.enter_below(fallback, restored),
                    // Only a change of chart can have emptied a slot that is counted on.
                    (Err(_), None) => {
                        self.enter_below(&chart.states[*top].entry.as_ref().ok_or(CUT)?.below, None)
                    }
                }
            }
        }
    }

    /// No code of the user's runs here until the old fields drop.
    pub(super) fn commit(&mut self, area: Area, pushes: Option<usize>) {
        let chart: &Chart = self.chart;
        let storage = &mut *self.storage;
        let built: Area = area.moved(chart.entering);
        for cell in built.cells() {
            if let Cell::Moved(from) = storage.cells[cell] {
                storage.cells[cell] = storage.cells[from].take();
            }
        }
        if let Some((owner, stack)) =
            pushes.and_then(|it| Some((&chart.states[it], chart.states[it].stack?)))
        {
            storage.swap(
                area,
                owner.to_level(stack, storage.words[stack.height] as usize),
            );
            storage.words[stack.height] += 1;
        }
        storage.swap(area, chart.entering);
        storage.words[PHASE] = RUNNING;
        storage.clear(built);
        storage.words[IS_ENTERING] = 0;
    }

    pub(super) fn pop(&mut self, owner: usize) {
        let owner: &State = &self.chart.states[owner];
        let Some(stack) = owner.stack.filter(|it| self.storage.words[it.height] > 0) else {
            return;
        };
        self.storage.words[stack.height] -= 1;
        let distance: Offset = owner.to_level(stack, self.storage.words[stack.height] as usize);
        self.storage.swap(owner.below, distance);
        self.storage.words[PHASE] = RUNNING;
        self.storage.clear(owner.below.moved(distance));
    }

    /// Hooks find their fields in the active states, so each level stands in for those while it exits. They
    /// are put back however that ends.
    pub(super) fn exit_suspended(&mut self, owner: usize) -> Done<()> {
        let owner: &State = &self.chart.states[owner];
        let Some(stack) = owner.stack else {
            return Ok(());
        };
        for level in (0..self.storage.words[stack.height] as usize).rev() {
            let swap = |run: &mut Self| run.storage.swap(owner.below, owner.to_level(stack, level));
            swap(self);
            let guard = UnlessDone(&mut *self, swap);
            guard.0.routine(owner.routines.unwind)?;
        }
        Ok(())
    }

    /// The active state that a slot would hold, if it can hold that.
    fn active_case<'c>(&self, slot: &'c Slot) -> Option<(usize, &'c [usize])> {
        let state: usize = match slot.holds {
            _ if !self.storage.is_in(self.chart, slot.state) => return None,
            Holds::Itself => slot.state,
            Holds::Child => {
                self.storage.words[self.chart.states[slot.state].below.start.word] as usize
            }
            Holds::Leaf => self.storage.leaf(self.chart, slot.state, Offset::default()),
        };
        Some((state, slot.fields(state)?))
    }

    /// The word is written last, so a panic in a clone leaves the slot empty.
    pub(super) fn record(&mut self, slot: &Slot, to: Offset, unless: &[usize]) -> Done<()> {
        let is_skipped: bool = unless.iter().any(|&it| self.storage.is_in(self.chart, it));
        let case: Option<(usize, &[usize])> = self.active_case(slot).filter(|_| !is_skipped);
        self.empty(slot, to);
        let Some((state, fields)) = case else {
            return Ok(());
        };
        for (at, &field) in fields.iter().enumerate() {
            self.storage.cells[to.cell + at] = self.storage.cells[self.chart.fields[field].cell]
                .try_clone()
                .ok_or(CUT)?;
        }
        self.storage.words[to.word] = state as u32 + 1;
        Ok(())
    }

    /// Empties a slot, or the place beside it.
    fn empty(&mut self, slot: &Slot, at: Offset) {
        let held: usize = (self.storage.words[at.word] as usize).wrapping_sub(1);
        let cell: usize = slot.fields(held).map_or(0, <[usize]>::len);
        self.storage.clear(Area {
            start: at,
            end: at.plus(Offset { word: 1, cell }),
        });
    }

    pub(super) fn keep(&mut self, from: Offset, slots: &[(usize, Vec<Range<usize>>)]) -> Done<()> {
        let chart: &Chart = self.chart;
        let word: u32 = self.storage.words[from.word];
        let Some(leaf) = (word as usize).checked_sub(1) else {
            return Ok(());
        };
        let is_left: bool = !self.storage.is_in(chart, leaf);
        for (slot, _) in slots
            .iter()
            .filter(|it| is_left && !it.1.iter().any(|skipped| skipped.contains(&leaf)))
        {
            let slot: &Slot = &chart.slots[*slot];
            self.empty(slot, slot.at);
            for at in 0..slot.fields(leaf).map_or(0, <[usize]>::len) {
                let cell: &mut Cell<M> = &mut self.storage.cells[from.cell + at];
                self.storage.cells[slot.at.cell + at] = if slots.len() == 1 {
                    cell.take()
                } else {
                    cell.try_clone().ok_or(CUT)?
                };
            }
            self.storage.words[slot.at.word] = word;
        }
        slots
            .iter()
            .take(1)
            .for_each(|it| self.empty(&chart.slots[it.0], from));
        Ok(())
    }

    pub(super) fn target(&self, target: &Target) -> usize {
        let chart: &Chart = self.chart;
        match *target {
            Target::Slot(slot, exits, otherwise) => {
                let slot: &Slot = &chart.slots[slot];
                let about_to_record: Option<usize> =
                    self.active_case(slot).filter(|_| exits).map(|it| it.0);
                about_to_record
                    .or((self.storage.words[slot.at.word] as usize).checked_sub(1))
                    .unwrap_or(otherwise)
            }
            Target::Resumed(owner) => {
                let state: &State = &chart.states[owner];
                let last = state.stack.and_then(|it| {
                    Some(
                        state
                            .to_level(it, (self.storage.words[it.height] as usize).checked_sub(1)?),
                    )
                });
                last.map_or(owner, |shift| self.storage.leaf(chart, owner, shift))
            }
        }
    }
}

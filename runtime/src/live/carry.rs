//! Moves what a machine holds from the layout of one chart to that of another. Everything goes by name.

use std::collections::HashMap;
use std::vec::Vec;

use super::catalogue::Compiled;
use super::chart::{Chart, Field, FieldDefault, Offset, PHASE, Slot, State};
use super::storage::{AllRequests, Cell, Storage};
use super::work::Sent;
use crate::arbiter::Standing;
use crate::graph::StateKind;

/// How the states of two charts go together.
pub(super) struct Pair<'c> {
    pub old: &'c Chart,
    pub new: &'c Chart,
    /// For each old state, the new one with its path.
    namesakes: Vec<Option<usize>>,
}

/// A state that stays, with those that stay below it. It is active, or on a stack.
pub(super) struct Staying {
    pub old: usize,
    pub new: usize,
    pub children: Vec<Staying>,
    /// What stays of each level of its stack, unless the stack cannot stay whole.
    pub levels: Option<Vec<Vec<Staying>>>,
}

impl<'c> Pair<'c> {
    pub fn new(old: &'c Chart, new: &'c Chart) -> Self {
        let by_key: HashMap<&str, usize> = new
            .states
            .iter()
            .enumerate()
            .skip(1)
            .map(|(at, it)| (it.key.as_str(), at))
            .collect();
        let mut namesakes: Vec<Option<usize>> = old
            .states
            .iter()
            .map(|it| by_key.get(it.key.as_str()).copied())
            .collect();
        namesakes[0] = Some(0);
        Self {
            old,
            new,
            namesakes,
        }
    }

    /// Which of the old `fields` a new field is.
    fn same_field(&self, field: &Field, mut fields: impl Iterator<Item = usize>) -> Option<usize> {
        fields.position(|it| {
            let old: &Field = &self.old.fields[it];
            (&old.name, old.class, &old.machine) == (&field.name, field.class, &field.machine)
                && self.namesakes[old.state] == Some(field.state)
        })
    }

    /// Whether each of the `new` fields is among the `old`, or is a variable that can start afresh.
    fn can_fill(
        &self,
        new: impl IntoIterator<Item = usize>,
        old: impl Iterator<Item = usize> + Clone,
    ) -> bool {
        let mut fields = new.into_iter().map(|it| &self.new.fields[it]);
        fields.all(|it| {
            matches!(it.default, FieldDefault::Value(_))
                || self.same_field(it, old.clone()).is_some()
        })
    }

    /// What stays of the old `state`, which lies `shift` from its own place. One that is suspended stays only
    /// if all below it does.
    pub fn staying<M: Compiled>(
        &self,
        storage: &Storage<M>,
        state: usize,
        shift: Offset,
        is_suspended: bool,
    ) -> Option<Staying> {
        let new: usize = self.namesakes[state]?;
        let [was, now] = [&self.old.states[state], &self.new.states[new]];
        if state != 0 && !self.can_fill(now.fields.clone(), was.fields.clone()) {
            return None;
        }
        let children: Vec<Staying> = self.children(storage, [state, new], shift, is_suspended)?;
        let height: usize = was.stack.map_or(0, |it| {
            storage.words[it.height.wrapping_add(shift.word)] as usize
        });
        let level = |level: usize| {
            now.stack.filter(|it| level < it.room)?;
            self.children(
                storage,
                [state, new],
                shift.plus(was.to_level(was.stack?, level)),
                true,
            )
        };
        let levels: Option<Vec<Vec<Staying>>> = (0..height).map(level).collect();
        (levels.is_some() || !is_suspended).then_some(Staying {
            old: state,
            new,
            children,
            levels,
        })
    }

    fn children<M: Compiled>(
        &self,
        storage: &Storage<M>,
        [old, new]: [usize; 2],
        shift: Offset,
        is_suspended: bool,
    ) -> Option<Vec<Staying>> {
        let active: Vec<usize> = self
            .old
            .children(old)
            .filter(|&it| storage.has_child(&self.old.states[old], it, shift))
            .collect();
        let mut children: Vec<Staying> = active
            .iter()
            .filter_map(|&it| self.staying(storage, it, shift, is_suspended))
            .collect();
        let now: &State = &self.new.states[new];
        if now.kind == StateKind::Compound {
            children.truncate(1);
        }
        let missing: Vec<usize> = self.missing(new, &children);
        let is_whole: bool = missing.is_empty() && children.len() == active.len();
        let can_enter: bool = !is_suspended
            && missing
                .iter()
                .all(|&it| self.new.states[it].entry.is_some());
        (is_whole || can_enter).then_some(children)
    }

    /// What must be entered below the new `state`: its regions that are not among `children`, or the state
    /// itself if it needs a child.
    pub fn missing(&self, state: usize, children: &[Staying]) -> Vec<usize> {
        match self.new.states[state].kind {
            StateKind::Parallel => self
                .new
                .children(state)
                .filter(|&it| children.iter().all(|child| child.new != it))
                .collect(),
            StateKind::Compound if children.is_empty() => std::vec![state],
            _ => Vec::new(),
        }
    }

    /// The storage for the new chart, with all that stays moved out of `old`.
    pub fn carry<M: Compiled>(&self, old: &mut Storage<M>, root: Option<&Staying>) -> Storage<M> {
        let mut moving = Moving {
            pair: self,
            old,
            new: Storage::new(self.new),
        };
        moving.root_fields();
        root.into_iter()
            .for_each(|it| moving.state(it, [Offset::default(); 2]));
        self.new
            .slots
            .iter()
            .for_each(|it| moving.slot(it).unwrap_or_default());
        moving.rest();
        moving.new
    }
}

struct Moving<'a, M: Compiled> {
    pair: &'a Pair<'a>,
    old: &'a mut Storage<M>,
    new: Storage<M>,
}

impl<M: Compiled> Moving<'_, M> {
    /// The value for a new field: that of one of the old `fields`, which is in the cell that `cell` gives
    /// for its place among them, or else its default.
    fn field(
        &mut self,
        field: &Field,
        fields: impl Iterator<Item = usize>,
        cell: impl Fn(usize) -> usize,
    ) -> Cell<M> {
        match (self.pair.same_field(field, fields), &field.default) {
            (Some(place), _) => self.old.cells[cell(place)].take(),
            (_, FieldDefault::Value(value)) => {
                Cell::from_value(field.class, *value).unwrap_or(Cell::Empty)
            }
            _ => Cell::Empty,
        }
    }

    fn fields(&mut self, [was, now]: [&State; 2], [from, to]: [Offset; 2]) {
        let Pair { old, new, .. } = *self.pair;
        for field in &new.fields[now.fields.clone()] {
            let cell = |place: usize| {
                old.fields[was.fields.start + place]
                    .cell
                    .wrapping_add(from.cell)
            };
            self.new.cells[field.cell.wrapping_add(to.cell)] =
                self.field(field, was.fields.clone(), cell);
        }
    }

    /// A variable of the compiled root keeps its cell even in a chart that lacks it.
    fn root_fields(&mut self) {
        let Pair { old, new, .. } = *self.pair;
        self.fields([&old.states[0], &new.states[0]], [Offset::default(); 2]);
        for &(cell, _) in new.known_fields.iter().flatten().filter(|it| it.1 == 0) {
            if self.new.cells[cell].is_empty() {
                self.new.cells[cell] = self.old.cells[cell].take();
            }
        }
    }

    fn state(&mut self, staying: &Staying, [from, to]: [Offset; 2]) {
        let [was, now] = [
            &self.pair.old.states[staying.old],
            &self.pair.new.states[staying.new],
        ];
        if staying.new != 0 {
            self.fields([was, now], [from, to]);
        }
        let mut cell = |was: Option<usize>, now: Option<usize>| {
            if let Some((was, now)) = was.zip(now) {
                self.new.cells[now.wrapping_add(to.cell)] = self.old.cells
                    [was.wrapping_add(from.cell)]
                .try_clone()
                .unwrap_or(Cell::Empty);
            }
        };
        was.times
            .into_iter()
            .zip(now.times)
            .for_each(|(was, now)| cell(was, now));
        let mut words: Vec<[Option<usize>; 2]> = std::vec![[was.offered[1], now.offered[1]]];
        for after in &now.afters {
            let same = was.afters.iter().find(|it| it.name == after.name);
            cell(same.and_then(|it| it.limit), after.limit);
            // An `every` that is new, or whose period has been tuned, starts now and owes nothing.
            let counts_ticks: bool = now.times[1] == Some(after.time);
            cell(
                same.map_or(was.times[usize::from(counts_ticks)], |it| it.spent),
                after.spent,
            );
            words.push([same.and_then(|it| it.fired), after.fired]);
        }
        for (was, now) in words.into_iter().filter_map(|[was, now]| was.zip(now)) {
            self.new.words[now.wrapping_add(to.word)] = self.old.words[was.wrapping_add(from.word)];
        }
        self.children(now, &staying.children, [from, to]);
        for (level, children) in staying.levels.iter().flatten().enumerate() {
            if let Some((old, new)) = was.stack.zip(now.stack) {
                self.children(
                    now,
                    children,
                    [
                        from.plus(was.to_level(old, level)),
                        to.plus(now.to_level(new, level)),
                    ],
                );
                self.new.words[new.height.wrapping_add(to.word)] += 1;
            }
        }
        // A completion that has been offered stays so only if the same states still make it.
        let is_same: bool =
            self.pair.missing(staying.new, &staying.children).is_empty() && to == Offset::default();
        if let Some((was, now)) = was.offered[0].zip(now.offered[0]).filter(|_| is_same) {
            self.new.words[now] = self.old.words[was];
        }
    }

    fn children(&mut self, parent: &State, children: &[Staying], shifts: [Offset; 2]) {
        for child in children {
            if parent.kind == StateKind::Compound {
                self.new.words[parent.below.start.plus(shifts[1]).word] = child.new as u32;
            }
            self.state(child, shifts);
        }
    }

    /// Fills a new slot from the old one of its name, if it can hold the same.
    fn slot(&mut self, slot: &Slot) -> Option<()> {
        let pair: &Pair<'_> = self.pair;
        let was: &Slot = pair
            .old
            .slots
            .iter()
            .find(|it| it.names.iter().any(|name| slot.names.contains(name)))?;
        let held: usize = (self.old.words[was.at.word] as usize).checked_sub(1)?;
        let state: usize = pair.namesakes[held]?;
        let [old, new] = [was.fields(held)?, slot.fields(state)?];
        pair.can_fill(new.iter().copied(), old.iter().copied())
            .then_some(())?;
        for (at, &field) in new.iter().enumerate() {
            self.new.cells[slot.at.cell + at] =
                self.field(&pair.new.fields[field], old.iter().copied(), |place| {
                    was.at.cell + place
                });
        }
        self.old.words[was.at.word] = 0;
        self.new.words[slot.at.word] = state as u32 + 1;
        Some(())
    }

    /// What belongs to no state.
    fn rest(&mut self) {
        let Pair { old, new, .. } = *self.pair;
        self.new.words[PHASE] = self.old.words[PHASE];
        core::mem::swap(&mut self.new.signals, &mut self.old.signals);
        for countdown in &new.countdowns {
            if let Some(was) = old
                .countdowns
                .iter()
                .find(|it| it.name == countdown.name && it.of.is_ok() == countdown.of.is_ok())
            {
                self.new.cells[countdown.cell] = self.old.cells[was.cell].take();
            }
        }
        let Some((from, to)) = self.old.extra.as_mut().zip(self.new.extra.as_mut()) else {
            return;
        };
        if let Some((from, to)) = from.requests.as_ref().zip(to.requests.as_mut()) {
            let standing = |at: usize| {
                let is_same = |was: usize| {
                    old.requests[was].names[1] == new.requests[at].names[1]
                        && old.rules[was].kind == new.rules[at].kind
                };
                (0..old.requests.len())
                    .find(|&it| is_same(it))
                    .map_or(Standing::IDLE, |it| from.standing(it))
            };
            **to = AllRequests::restored(&Vec::from_iter((0..new.requests.len()).map(standing)));
        }
        for (Sent { number, event }, _) in from.kept.drain(..) {
            // Only the events that a chart adds can have other numbers now.
            let renumbered: Option<u32> =
                match old.events.get(number as usize).filter(|it| it.is_new) {
                    Some(was) => new
                        .events
                        .iter()
                        .position(|it| it.names[1] == was.names[1])
                        .map(|it| it as u32),
                    None => Some(number),
                };
            let is_deferred = |number: &u32| {
                new.events
                    .get(*number as usize)
                    .is_none_or(|it| it.is_deferred)
            };
            if let Some(number) = renumbered
                .filter(is_deferred)
                .filter(|_| to.kept.len() < new.room.kept)
            {
                to.kept.push((Sent { number, event }, true));
            }
        }
    }
}

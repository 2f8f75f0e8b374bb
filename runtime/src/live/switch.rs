//! `switch_to`: the states that are gone exit, the rest is carried over, and what is then missing enters.

use std::sync::Arc;
use std::vec::Vec;

use super::carry::{Pair, Staying};
use super::catalogue::Events;
use super::chart::{Chart, FROM, NEXT, Offset, PHASE, Shared, State, TAKING};
use super::run::{Code, Done, Run};
use super::work::Sent;
use crate::graph::StateKind;
use tickstate_compiler::interpret::CUT;

impl<'a, M: Events<E>, E, F: Code<M, E>> Run<'a, '_, M, E, F> {
    /// `own` is where the machine keeps its chart. If an exit fails, that stays the old one.
    #[inline(never)]
    pub(super) fn switch(&mut self, new: &'a Shared, own: Option<&mut Shared>) -> Done<bool> {
        let Some(own) = own.filter(|own| !Arc::ptr_eq(own, new)) else {
            return Ok(false);
        };
        self.end_broken_commit();
        let pair: Pair<'_> = Pair::new(self.chart, new);
        let mut root: Option<Staying> = None;
        if self.storage.is_running() {
            let bare = || Staying {
                old: 0,
                new: 0,
                children: Vec::new(),
                levels: None,
            };
            let staying: &Staying = root.insert(
                pair.staying(self.storage, 0, Offset::default(), false)
                    .unwrap_or_else(bare),
            );
            self.storage.words[NEXT] = 0;
            self.exit_gone(staying)?;
        }
        // The old fields drop once the machine is whole again.
        let carried = pair.carry(self.storage, root.as_ref());
        let old = core::mem::replace(self.storage, carried);
        *own = new.clone();
        self.chart = new;
        self.work.call.limits = &new.room;
        let mut raised: Vec<Sent<E>> = self.renumbered_raised(pair.old);
        if new.room.queue > 0 {
            raised
                .drain(..)
                .for_each(|sent| self.work.call.queue_up(sent));
        }
        let mut missing: Vec<(usize, bool)> = Vec::new();
        root.iter()
            .for_each(|it| note_missing(&pair, it, &mut missing));
        missing.sort_unstable();
        self.build(&missing)?;
        drop(old);
        match self
            .enter_missing(&missing)
            .and_then(|_| self.handle_each(raised))
        {
            Err(end) => {
                self.recover(end, new.starts.recover[1]);
                if self.work.error.is_some() {
                    Err(end)
                } else {
                    Ok(false)
                }
            }
            done => done,
        }
    }

    /// Innermost first, and regions last to first.
    fn exit_gone(&mut self, staying: &Staying) -> Done<()> {
        let chart: &Chart = self.chart;
        let state: &State = &chart.states[staying.old];
        let active = chart
            .children(staying.old)
            .filter(|&it| self.storage.has_child(state, it, Offset::default()));
        for child in Vec::from_iter(active).into_iter().rev() {
            if let Some(inner) = staying.children.iter().find(|it| it.old == child) {
                self.exit_gone(inner)?;
                continue;
            }
            self.routine(chart.states[child].routines.exit_below)?;
            self.routine(chart.states[child].routines.exit)?;
            self.work.call.step.changed = true;
        }
        if staying.levels.is_none() {
            self.exit_suspended(staying.old)?;
            self.work.call.step.changed = true;
        }
        Ok(())
    }

    /// The exits may have raised events that only the old chart knew.
    fn renumbered_raised(&mut self, old: &Chart) -> Vec<Sent<E>> {
        let chart: &Chart = self.chart;
        let renumbered = |mut sent: Sent<E>| {
            if let Some(was) = old.events.get(sent.number as usize).filter(|it| it.is_new) {
                sent.number = chart
                    .events
                    .iter()
                    .position(|it| it.names[1] == was.names[1])?
                    as u32;
            }
            Some(sent)
        };
        core::iter::from_fn(|| self.work.call.raised())
            .filter_map(renumbered)
            .collect()
    }

    /// A chart that raises no event has no queue, so it is given those of the old one as if by `handle`.
    fn handle_each(&mut self, events: Vec<Sent<E>>) -> Done<bool> {
        events
            .into_iter()
            .try_fold(false, |_, sent| self.handle(sent.number, sent.event))
    }

    /// Until all that is missing has been built, an error or a panic leaves the machine stopped.
    fn build(&mut self, missing: &[(usize, bool)]) -> Done<()> {
        for &(state, inclusive) in missing {
            let state: &State = &self.chart.states[state];
            self.storage.words[PHASE] = TAKING;
            let entry = state.entry.as_ref().ok_or(CUT)?;
            self.begin_commit();
            match inclusive {
                true => self.enter(entry, None)?,
                false => self.enter_below(&entry.below, None)?,
            }
            self.commit(if inclusive { state.whole } else { state.below }, None);
        }
        Ok(())
    }

    fn enter_missing(&mut self, missing: &[(usize, bool)]) -> Done<bool> {
        let chart: &Chart = self.chart;
        for &(state, inclusive) in missing {
            self.work.call.step.changed = true;
            self.storage.words[FROM] = 0;
            if inclusive {
                self.routine(chart.states[state].routines.enter)?;
            }
            self.routine(chart.states[state].routines.enter_below)?;
        }
        match self.work.call.step.changed {
            true => self.routine(chart.starts.settle),
            false => Ok(false),
        }
    }
}

/// Adds each state below which something must be entered, with `true` if it is a region that is itself new.
fn note_missing(pair: &Pair<'_>, staying: &Staying, missing: &mut Vec<(usize, bool)>) {
    let is_region: bool = pair.new.states[staying.new].kind == StateKind::Parallel;
    missing.extend(
        pair.missing(staying.new, &staying.children)
            .into_iter()
            .map(|it| (it, is_region)),
    );
    staying
        .children
        .iter()
        .for_each(|it| note_missing(pair, it, missing));
}

//! The steps that only ask, and the interpreter's host for the calls that take `&self`.

use super::catalogue::Compiled;
use super::chart::{Chart, Offset};
use super::op::{Op, Question};
use super::storage::Storage;
use crate::__private::{Clock, Time, sooner};
use tickstate_compiler::interpret::{Host, Step, Way};

impl<M: Compiled> Storage<M> {
    #[inline(always)]
    pub(super) fn is_within(&self, word: usize, least: u32, more: u32) -> bool {
        self.words[word].wrapping_sub(least) <= more
    }

    pub(super) fn answer(&self, chart: &Chart, question: Question) -> bool {
        match question {
            Question::Active(state) => self.is_running() && self.is_in(chart, state),
            Question::RecallsActive(word) => {
                self.is_in(chart, (self.words[word] as usize).saturating_sub(1))
            }
            Question::Reached(timer) => {
                let [time, limit] = self.timer(chart, timer);
                time.reached(limit)
            }
            Question::Filled(cell) => !self.cells[cell].is_empty(),
            Question::Running(cell) => !self.cells[cell].time().is_zero(),
            Question::KeptDue => self.extra.iter().flat_map(|it| &it.kept).any(|it| it.1),
            Question::HasRequests => self.requests().is_some_and(|it| !it.is_quiet()),
            Question::HasStep(lane, top) => {
                let leaf: usize = self.leaf(chart, top, Offset::default());
                self.requests()
                    .is_some_and(|it| it.has_step(&chart.routes(), lane, chart.subsets, leaf))
            }
            Question::Waking
            | Question::Deadline(_)
            | Question::DueNow
            | Question::CountdownDeadline(_) => false,
        }
    }
}

/// One question to a machine.
pub(super) struct Asking<'a, M: Compiled> {
    pub chart: &'a Chart,
    pub storage: &'a Storage<M>,
    /// Whether the question is `next_wake`.
    pub is_waking: bool,
    pub nearest: Option<<M::Clock as Clock>::Step>,
}

impl<M: Compiled> Host for Asking<'_, M> {
    type Op = Op;

    fn step(&mut self, step: &Step<Op>) -> Way {
        let Self { chart, storage, .. } = *self;
        let wait = match step.op {
            Op::Within(word, least, more) => return step.way(storage.is_within(word, least, more)),
            Op::Switch(word, ref table) => {
                return table
                    .get(storage.words[word])
                    .map_or(step.way(false), Way::to);
            }
            Op::Signal(slot) => return step.way(storage.signals[slot].is_some()),
            Op::Ask(Question::Waking) => return step.way(self.is_waking),
            Op::Ask(Question::DueNow) => Time::<M::Clock>::ZERO.elapsed(),
            Op::Ask(Question::CountdownDeadline(cell)) => storage.cells[cell].time().until_zero(),
            Op::Ask(Question::Deadline(timer)) => {
                let [time, limit] = storage.timer(chart, timer);
                time.until(limit)
            }
            Op::Ask(question) => return step.way(storage.answer(chart, question)),
            _ => return step.way(true),
        };
        sooner(&mut self.nearest, wait);
        step.way(true)
    }

    fn is_observed(&self) -> bool {
        false
    }

    fn checked(&mut self, _: usize, _: bool) {}
}

//! Links the compiler's routines for a player. Steps that would change nothing are left out, so a hook that
//! cannot affect the graph costs a search nothing.

mod change;
mod routine;
mod step;

use std::collections::HashMap;
use std::ops::Range;

use super::host::Op;
use super::layout::{Layout, Word};
use super::{Player, World};
use crate::interpret::{CUT, FAILED, NO, Next};
use crate::model::{LaneId, Model, StateId, TransitionId};
use crate::plan::{Plan, RestoreId};
use crate::steps::{self, Routine, Var};

/// A player while its steps are added, from the end of each routine backwards.
pub struct Linker<'p, W: World<'p>> {
    pub plan: &'p Plan<'p>,
    pub model: &'p Model,
    pub player: Player<'p, W>,
    /// Where the code that is being linked goes on if it fails, and if its future is dropped.
    pub early_ends: [Next; 2],
    /// The routine that is being linked.
    pub routine: Routine,
    /// The event that it is offered, if that is known.
    event: Option<usize>,
    routines: HashMap<Routine, Next>,
    restores: HashMap<RestoreId, Next>,
    variables: HashMap<Variable, usize>,
}

/// A word that a routine needs for a part of a call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Of(Var),
    /// The leaf that a lane had before a commit, for `previous`, or before a round of `always`.
    Captured(usize),
    Noted(LaneId),
    Picked(TransitionId),
    /// The level of this state's stack that is exiting.
    Level(StateId),
}

impl<'p, W: World<'p>> Linker<'p, W> {
    pub(super) fn new(plan: &'p Plan<'p>, mut player: Player<'p, W>) -> Self {
        let words: Range<usize> = player.layout.take(plan.model.lanes.len());
        player.code.new_states = words.map(|word| (word, 0)).collect();
        Self {
            plan,
            model: plan.model,
            player,
            early_ends: [FAILED, CUT],
            routine: Routine::Start,
            event: None,
            routines: HashMap::new(),
            restores: HashMap::new(),
            variables: HashMap::new(),
        }
    }

    pub fn layout(&self) -> &Layout {
        &self.player.layout
    }

    /// Pauses for `question`. Each answer goes on to one of `ways`.
    pub fn ask(&mut self, question: W::Question, ways: Vec<Next>) -> Next {
        self.player.questions.push((question, ways));
        self.then(Op::Ask(self.player.questions.len() - 1), NO)
    }

    fn then(&mut self, op: Op, next: Next) -> Next {
        self.player.code.steps.then(op, next)
    }

    pub fn set(&mut self, word: usize, value: usize, next: Next) -> Next {
        self.then(Op::Set(word, value as u32), next)
    }

    pub fn set_own(&mut self, word: Word, value: usize, next: Next) -> Next {
        self.set(self.layout().word(word), value, next)
    }

    pub fn clear(&mut self, words: Range<usize>, next: Next) -> Next {
        match words.len() {
            0 => next,
            1 => self.set(words.start, 0, next),
            _ => self.then(Op::Clear(words), next),
        }
    }

    /// Tells the world of `op`, with no pause.
    pub fn report(&mut self, op: steps::Op, next: Next) -> Next {
        self.then(Op::Report(op), next)
    }

    /// Goes on to the first way if the value of a word is from `least` to `most`, and otherwise to the second.
    pub fn within(
        &mut self,
        word: usize,
        [least, most]: [u32; 2],
        [then, otherwise]: [Next; 2],
    ) -> Next {
        match then == otherwise {
            true => then,
            false => self
                .player
                .code
                .steps
                .ask(Op::Within(word, least, most), then, otherwise),
        }
    }

    pub fn is_set(&mut self, word: usize, ways: [Next; 2]) -> Next {
        self.within(word, [1, u32::MAX], ways)
    }

    pub fn is_in(&mut self, state: StateId, ways: [Next; 2]) -> Next {
        self.holds_from(self.layout().leaf_word(self.model[state].lane), state, ways)
    }

    /// Whether a word holds `state` or one of its descendants.
    fn holds_from(&mut self, word: usize, state: StateId, ways: [Next; 2]) -> Next {
        self.within(
            word,
            [state.0 as u32 + 1, self.model[state].end as u32],
            ways,
        )
    }

    /// Goes on by the value of a word, or else to `last`.
    pub fn by_value(
        &mut self,
        word: usize,
        arms: impl IntoIterator<Item = (usize, Next)>,
        last: Next,
    ) -> Next {
        let arms: Vec<(usize, Next)> = arms.into_iter().filter(|it| it.1 != last).collect();
        let values = || arms.iter().map(|it| it.0);
        let Some((first, end)) = values().min().zip(values().max()) else {
            return last;
        };
        let mut table: Vec<Next> = vec![last; end + 1 - first];
        arms.iter()
            .for_each(|&(value, start)| table[value - first] = start);
        self.then(Op::Switch(word, first as u32, table.into()), last)
    }

    /// A loop. `round` links its steps, and is given the way back to their start.
    pub fn repeat(&mut self, round: impl FnOnce(&mut Self, Next) -> Next) -> Next {
        let again: Next = self.player.code.steps.begin_loop();
        let start: Next = round(self, again);
        self.player.code.steps.end_loop(again, start);
        start
    }

    /// Adds one to a word, and goes on to the second way if that makes it more than `most`.
    pub fn count(&mut self, word: usize, most: usize, [then, otherwise]: [Next; 2]) -> Next {
        self.player
            .code
            .steps
            .ask(Op::Count(word, most as u32), then, otherwise)
    }

    /// Notes that the call has run into a limit.
    pub fn overflow(&mut self, next: Next) -> Next {
        self.set_own(Word::Overflowed, 1, next)
    }

    /// The same, where a step of settling or a `push` is what it refuses.
    pub fn refuse(&mut self, next: Next) -> Next {
        let next: Next = self.overflow(next);
        self.set_own(Word::Cascade, self.model.limits.cascade + 1, next)
    }

    /// [`Test::Admit`](steps::Test::Admit). `count` links the counting itself, with ways for a step within the limit and past it.
    pub fn admit(
        &mut self,
        [then, otherwise]: [Next; 2],
        count: impl FnOnce(&mut Self, [Next; 2]) -> Next,
    ) -> Next {
        let within: Next = self.is_set(self.layout().word(Word::Overflowed), [otherwise, then]);
        let past: Next = self.refuse(otherwise);
        let start: Next = count(self, [within, past]);
        match self.model.states.iter().any(|it| it.done_event.is_some()) {
            true => self.then(
                Op::Copy(
                    self.layout().word(Word::Queued),
                    self.layout().word(Word::Older),
                ),
                start,
            ),
            false => start,
        }
    }

    /// Counts one step of settling.
    pub fn count_step(&mut self, ways: [Next; 2]) -> Next {
        self.count(
            self.layout().word(Word::Cascade),
            self.model.limits.cascade,
            ways,
        )
    }

    /// Queues an event.
    pub fn raise(&mut self, event: usize, next: Next) -> Next {
        let full: Next = self.overflow(next);
        self.player
            .code
            .steps
            .ask(Op::Raise(event as u32 + 1), next, full)
    }

    /// The word of a variable of the steps.
    pub fn var(&mut self, var: Var) -> usize {
        self.variable(Variable::Of(var))
    }

    fn variable(&mut self, variable: Variable) -> usize {
        let player: &mut Player<'p, W> = &mut self.player;
        *self.variables.entry(variable).or_insert_with(|| {
            player.code.variables.push(player.layout.size);
            player.layout.take(1).start
        })
    }
}

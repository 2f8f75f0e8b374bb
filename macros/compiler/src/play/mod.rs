//! Plays a machine without its Rust: the interpreter's host for proofs and for `tickstate run`.
//!
//! A machine is one array of numbers, its *words*. The [`Player`] does all that follows from the graph: states,
//! history, stacks, raised and kept events. Whatever depends on code, time or the caller is left to a
//! [`World`], which links it as a question. A call pauses at each question, and since the words are all that
//! there is to it, it can be taken up again from there once for each answer.

mod events;
mod host;
mod layout;
mod link;

pub use events::Events;
pub use layout::{Layout, Word};
pub use link::Linker;

use crate::interpret::{END, FAILED, NO, Next, YES};
use crate::model::{Code, Effect, StateId, TransitionId};
use crate::plan::{Fill, MemoryId, OutcomeId, Plan};
use crate::steps::{self, Routine, Subject, Test};

/// Links the steps that the graph does not decide. Each function gives the first step of what it has added.
pub trait World<'p>: Sized {
    /// What a call pauses for.
    type Question;

    /// Whether a state, with all its transitions, is to be ignored.
    fn leaves_out(&self, state: StateId) -> bool;
    /// An operation on time, signals or requests, or a report.
    fn op(linker: &mut Linker<'p, Self>, op: steps::Op, next: Next) -> Next;
    fn test(linker: &mut Linker<'p, Self>, test: &Test, ways: [Next; 2]) -> Next;
    fn switch(
        linker: &mut Linker<'p, Self>,
        subject: Subject,
        arms: &[(usize, Next)],
        last: Next,
    ) -> Next;
    /// Whether the payload of an event, a signal or an error fits the pattern of a transition.
    fn fits(linker: &mut Linker<'p, Self>, transition: TransitionId, ways: [Next; 2]) -> Next;
    /// A part of a hook or of a `do`.
    fn effect(linker: &mut Linker<'p, Self>, effect: &'p Effect, next: Next) -> Next;
    /// A block of Rust.
    fn code(linker: &mut Linker<'p, Self>, code: &'p Code, next: Next) -> Next;
    fn data(linker: &mut Linker<'p, Self>, data: Data, next: Next) -> Next;
}

/// What happens to the fields and the timers of states, which a player does not hold.
#[derive(Clone, Copy, Debug)]
pub enum Data {
    /// The values of an outcome are evaluated, or with `None` those of the start. No state has changed yet.
    Values(Option<OutcomeId>),
    /// The states that follow come from this slot.
    Recall(MemoryId),
    /// A state gets its fields, and its timers start.
    Enter(StateId, Fill),
    /// What is active below a state changes places with a level of its stack. The word says which.
    Swap(StateId, usize),
}

/// A call that runs the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    Start,
    Stop,
    Tick,
    /// By the event's number in [`Events`].
    Handle(usize),
}

/// The steps of one machine, linked for one world.
pub struct Player<'p, W: World<'p>> {
    pub world: W,
    pub layout: Layout,
    pub events: Events,
    /// Each question, with where each of its answers leads.
    pub questions: Vec<(W::Question, Vec<Next>)>,
    code: host::Code,
    /// Where `start`, `stop` and `tick` begin, and the test of whether the machine has finished.
    starts: [Next; 4],
    /// Where `handle` begins for each event.
    handles: Vec<Next>,
}

/// What some steps have left besides their words.
#[derive(Default)]
pub struct Trace {
    /// The operations that the world has asked to hear of.
    pub reports: Vec<steps::Op>,
    /// How many steps have run.
    pub steps: usize,
}

impl<'p, W: World<'p>> Player<'p, W> {
    /// There is none if the machine takes more than [`PLAYED_WORDS`](crate::limits::PLAYED_WORDS).
    pub fn new(plan: &'p Plan<'p>, world: W) -> Option<Self> {
        let player: Self = Self {
            world,
            layout: Layout::new(plan)?,
            events: Events::new(plan.model),
            questions: Vec::new(),
            code: host::Code::default(),
            starts: [NO; 4],
            handles: Vec::new(),
        };
        let mut linker: Linker<'p, W> = Linker::new(plan, player);
        let [start, stop, tick] =
            [Routine::Start, Routine::Stop, Routine::Tick].map(|it| linker.public(it));
        let handles: Vec<Next> = linker.handles();
        let finished: Next = linker.finished(YES, NO);
        linker.player.layout.zeros = linker.player.new_words();
        Some(Self {
            starts: [start, stop, tick, finished],
            handles,
            ..linker.player
        })
    }

    /// The words of a machine that has never started.
    pub fn new_words(&self) -> Box<[u32]> {
        vec![0; self.layout.size].into()
    }

    /// Readies `words` for a call, and tells where it begins.
    pub fn begin(&self, call: Call, words: &mut [u32]) -> Next {
        words[self.layout.lasting..].copy_from_slice(&self.layout.zeros[self.layout.lasting..]);
        match call {
            Call::Start => self.starts[0],
            Call::Stop => self.starts[1],
            Call::Tick => self.starts[2],
            Call::Handle(event) => self.handles[event],
        }
    }

    /// Runs from `at` to the next question, and gives its index. With `None`, the call has ended.
    pub fn run(&self, words: &mut [u32], mut at: Next, trace: &mut Trace) -> Option<usize> {
        let mut host = host::Run {
            code: &self.code,
            layout: &self.layout,
            words,
            trace,
            question: 0,
        };
        loop {
            let end: Next = self.code.steps.run(&mut host, at);
            if end == END {
                return Some(host.question);
            }
            let ways: &[Next; 4] = &self.code.sites[host.pop_frame()?];
            at = ways[match end {
                NO => 0,
                YES => 1,
                FAILED => 2,
                _ => 3,
            }];
        }
    }

    /// Whether the machine has been stopped, or its root is complete.
    pub fn is_finished(&self, words: &mut [u32]) -> bool {
        let mut host = host::Run {
            code: &self.code,
            layout: &self.layout,
            words,
            trace: &mut Trace::default(),
            question: 0,
        };
        self.code.steps.run(&mut host, self.starts[3]) == YES
    }
}

//! The world of a proof, in which code, time and the caller can do whatever the graph allows.

use std::collections::{BTreeSet, HashMap};

use crate::interpret::{NO, Next};
use crate::model::{
    Code, Cond, Construct, Delay, Effect, Flow, Formula, LaneId, Model, Raise, StateId,
    TransitionId, Trigger,
};
use crate::plan::{self, ChoiceId, CountdownId, Counted, MatchId, Plan};
use crate::play::{self, Data, Word, World};
use crate::steps::{List, Op, Routine, Subject, Test, Var};
use crate::tokens;

use super::search::Watched;

type Linker<'p> = play::Linker<'p, Anything>;

/// One answer that a run relies on.
#[derive(Clone, Copy, Debug)]
pub enum Assumed<'p> {
    Guard(&'p Cond, bool),
    /// Whether the payload fits the pattern of a transition.
    Fits(TransitionId, bool),
    /// Whether the pattern of an arm matches.
    Arm(MatchId, usize, bool),
    Picks(ChoiceId, usize),
    /// A `raise!` runs, with this event.
    Raises(usize),
    /// A `raise!` does not run.
    Skips(&'p Raise),
    Fails(Culprit<'p>),
    /// The future is dropped.
    Dropped(Culprit<'p>),
    /// A request is pending beside one of another lane, though they cancel each other.
    Pending(usize),
    /// The periods of an `every` have used up what the call has room for.
    Limit,
    /// Whether a timer is due.
    Due(TransitionId, bool),
    /// An `every` has more periods to make up.
    DueAgain(TransitionId),
    /// Whether a cooldown is still running.
    Cools(CountdownId, bool),
    /// The signal with this index has been sent.
    Signal(usize),
}

impl Assumed<'_> {
    /// Whether the caller can bring it about, by the steps of its ticks.
    pub fn is_about_time(&self) -> bool {
        matches!(self, Self::Due(..) | Self::DueAgain(_) | Self::Cools(..))
    }
}

/// The code that ends a call early.
#[derive(Clone, Copy, Debug)]
pub enum Culprit<'p> {
    Code(&'p Code),
    /// A guard, a delay or a value of this state.
    In(StateId),
}

/// What a search pauses for.
pub enum Question<'p> {
    /// What each answer assumes.
    Either(Vec<Option<Assumed<'p>>>),
    /// Which request wins in a lane. Every answer goes on to the one way, with the [`Arbiter`]'s words set.
    Request(LaneId, Arbiter),
}

/// The words that the arbiter's steps read.
#[derive(Clone, Copy)]
pub struct Arbiter {
    pub subset: usize,
    /// The link plus one.
    pub link: usize,
    pub is_urgent: usize,
    pub fires: usize,
}

/// A word that lives for a part of one call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Note {
    /// 0 until a step has asked about this signal, and then 1 if it is absent and 2 if it is waiting.
    Signal(usize),
    /// The `every` that has just spent a period, plus one.
    Spent,
    /// Whether an `every` has spent several periods, so that the steps of this call can no longer be counted.
    UnknownSteps,
    /// The same for its actions.
    UnknownActions,
    Actions,
    Link,
    Urgent,
    Fires,
}

/// The values of the word of a cooldown. With 0 it is over.
const JUST_STARTED: u32 = 1;
const MAY_BE_OVER: u32 = 2;

pub struct Anything {
    left_out: Vec<bool>,
    watched: Watched,
    notes: HashMap<Note, usize>,
    /// The signals that one tick can ask about twice.
    shared_signals: BTreeSet<usize>,
    has_every: bool,
}

impl Anything {
    pub fn new(model: &Model, left_out: Vec<bool>, watched: Watched) -> Self {
        let mut askers: Vec<Vec<StateId>> =
            vec![Vec::new(); model.signals.as_ref().map_or(0, |it| it.variants.len())];
        let mut shared_signals: BTreeSet<usize> = BTreeSet::new();
        for transition in model.transitions.iter().filter(|it| !left_out[it.source.0]) {
            let Trigger::Signal(pattern) = &transition.trigger else {
                continue;
            };
            for (signal, sources) in askers
                .iter_mut()
                .enumerate()
                .filter(|it| pattern.covers(it.0))
            {
                // Sources come in written order, so if any two can be active together, two neighbours can.
                if sources
                    .last()
                    .is_some_and(|&it| model.coexist(it, transition.source))
                {
                    shared_signals.insert(signal);
                }
                sources.push(transition.source);
            }
        }
        let has_every: bool = model
            .transitions
            .iter()
            .any(|it| matches!(it.trigger, Trigger::Every(_)));
        Self {
            left_out,
            watched,
            notes: HashMap::new(),
            shared_signals,
            has_every,
        }
    }
}

fn note(linker: &mut Linker<'_>, note: Note) -> usize {
    let player = &mut linker.player;
    *player
        .world
        .notes
        .entry(note)
        .or_insert_with(|| player.layout.take(1).start)
}

/// Follows each of `answers`. If they all lead to the same steps, nothing is asked.
fn either<'p>(linker: &mut Linker<'p>, answers: Vec<(Option<Assumed<'p>>, Next)>) -> Next {
    if answers.iter().all(|it| it.1 == answers[0].1) {
        return answers.first().map_or(NO, |it| it.1);
    }
    let (assumed, ways) = answers.into_iter().unzip();
    linker.ask(Question::Either(assumed), ways)
}

fn yes_or_no<'p>(
    linker: &mut Linker<'p>,
    assumed: impl Fn(bool) -> Assumed<'p>,
    [then, otherwise]: [Next; 2],
) -> Next {
    either(
        linker,
        vec![
            (Some(assumed(true)), then),
            (Some(assumed(false)), otherwise),
        ],
    )
}

/// Code with this `flow` runs to its end, fails, or has its future dropped.
fn may_end<'p>(linker: &mut Linker<'p>, flow: Flow, culprit: Culprit<'p>, next: Next) -> Next {
    // An `initial =>` runs inside a commit, which has had these answers before it changed anything.
    if matches!(linker.routine, Routine::List(List::Initial, _)) {
        return next;
    }
    let [failed, dropped] = linker.early_ends;
    let mut answers: Vec<(Option<Assumed<'p>>, Next)> = vec![(None, next)];
    answers.extend(
        flow.fails
            .then_some((Some(Assumed::Fails(culprit)), failed)),
    );
    answers.extend(
        flow.awaits
            .then_some((Some(Assumed::Dropped(culprit)), dropped)),
    );
    either(linker, answers)
}

fn condition<'p>(linker: &mut Linker<'p>, cond: &'p Cond, state: StateId, ways: [Next; 2]) -> Next {
    formula(linker, &Formula::new(linker.model, cond), state, ways)
}

fn formula<'p>(
    linker: &mut Linker<'p>,
    part: &Formula<'p>,
    state: StateId,
    [then, otherwise]: [Next; 2],
) -> Next {
    match part {
        Formula::Is(true) => then,
        Formula::Is(false) => otherwise,
        Formula::In(state) => linker.is_in(*state, [then, otherwise]),
        Formula::Not(inner) => formula(linker, inner, state, [otherwise, then]),
        Formula::All(parts) => parts.iter().rfold(then, |then, it| {
            formula(linker, it, state, [then, otherwise])
        }),
        Formula::Any(parts) => parts.iter().rfold(otherwise, |otherwise, it| {
            formula(linker, it, state, [then, otherwise])
        }),
        Formula::Other(cond) => {
            let start: Next = yes_or_no(
                linker,
                |holds| Assumed::Guard(cond, holds),
                [then, otherwise],
            );
            may_end(linker, cond.flow(), Culprit::In(state), start)
        }
    }
}

/// The answers in which `raise` runs, one for each event that it can be.
fn raising<'p>(
    linker: &mut Linker<'p>,
    raise: &Raise,
    next: Next,
) -> Vec<(Option<Assumed<'p>>, Next)> {
    let events: &play::Events = &linker.player.events;
    let possible: Vec<usize> = match &raise.variant {
        Some(name) => vec![events.number(name)],
        None => (0..events.names.len()).collect(),
    };
    possible
        .into_iter()
        .map(|event| (Some(Assumed::Raises(event)), linker.raise(event, next)))
        .collect()
}

/// Goes on to `exact` while what `unknown` stands for can be counted, and otherwise to either of `ways`.
fn counted(linker: &mut Linker<'_>, unknown: Note, exact: Next, [within, past]: [Next; 2]) -> Next {
    if !linker.player.world.has_every {
        return exact;
    }
    let any: Next = either(linker, vec![(None, within), (Some(Assumed::Limit), past)]);
    let word: usize = note(linker, unknown);
    linker.is_set(word, [any, exact])
}

fn act(linker: &mut Linker<'_>, next: Next) -> Next {
    // A machine that does not settle has room for all its actions.
    if !linker.plan.settles {
        return next;
    }
    let full: Next = linker.overflow(next);
    // Work that is started and stopped in one step gives its room back.
    let past: Next = if linker.model.work.is_empty() {
        full
    } else {
        either(linker, vec![(None, next), (Some(Assumed::Limit), full)])
    };
    let word: usize = note(linker, Note::Actions);
    let exact: Next = linker.count(word, linker.plan.action_capacity, [next, past]);
    counted(linker, Note::UnknownActions, exact, [next, full])
}

fn timer(linker: &mut Linker<'_>, id: TransitionId, [then, otherwise]: [Next; 2]) -> Next {
    let plan: &Plan<'_> = linker.plan;
    let model: &Model = linker.model;
    if let Some(Delay::Fixed(0)) = model[id].trigger.delay() {
        return then;
    }
    let first: Next = yes_or_no(linker, |is_due| Assumed::Due(id, is_due), [then, otherwise]);
    if !matches!(model[id].trigger, Trigger::Every(_)) {
        return first;
    }
    // A second period stands for any number of them.
    let acts: bool = plan.outcomes_of(id).any(|it| {
        plan[it].change.is_some() || plan::count_actions(plan[it].effects.iter().copied()) > 0
    });
    let mut again: Next = then;
    for unknown in [Note::UnknownSteps]
        .into_iter()
        .chain(acts.then_some(Note::UnknownActions))
    {
        let word: usize = note(linker, unknown);
        again = linker.set(word, 1, again);
    }
    let spent: usize = note(linker, Note::Spent);
    let later: Next = either(
        linker,
        vec![(None, otherwise), (Some(Assumed::DueAgain(id)), again)],
    );
    let later: Next = linker.set(spent, 0, later);
    linker.within(spent, [id.0 as u32 + 1; 2], [later, first])
}

fn signal(linker: &mut Linker<'_>, index: usize, ways: [Next; 2]) -> Next {
    let ask = |linker: &mut Linker<'_>, [then, otherwise]: [Next; 2]| {
        either(
            linker,
            vec![(None, otherwise), (Some(Assumed::Signal(index)), then)],
        )
    };
    if ways[0] == ways[1] || !linker.player.world.shared_signals.contains(&index) {
        return ask(linker, ways);
    }
    let word: usize = note(linker, Note::Signal(index));
    let noted: [Next; 2] = [linker.set(word, 2, ways[0]), linker.set(word, 1, ways[1])];
    let first: Next = ask(linker, noted);
    linker.by_value(word, [(2, ways[0]), (1, ways[1])], first)
}

fn arbiter(linker: &mut Linker<'_>) -> Arbiter {
    let [link, is_urgent, fires] =
        [Note::Link, Note::Urgent, Note::Fires].map(|it| note(linker, it));
    Arbiter {
        subset: linker.var(Var::Subset),
        link,
        is_urgent,
        fires,
    }
}

impl<'p> World<'p> for Anything {
    type Question = Question<'p>;

    fn leaves_out(&self, state: StateId) -> bool {
        self.left_out[state.0]
    }

    fn op(linker: &mut Linker<'p>, op: Op, next: Next) -> Next {
        let plan: &'p Plan<'p> = linker.plan;
        match op {
            Op::Arm(id) => may_end(
                linker,
                plan.delay_flow(id),
                Culprit::In(plan.model[id].source),
                next,
            ),
            Op::Spend(id) => {
                let word: usize = note(linker, Note::Spent);
                linker.set(word, id.0 + 1, next)
            }
            Op::StartCountdown(id) => {
                let next: Next = match (plan[id].of, plan[id].delay) {
                    (Counted::Signal(_), _) | (_, Delay::Fixed(0)) => next,
                    (_, Delay::Fixed(_)) => {
                        linker.set(linker.layout().countdown(id), JUST_STARTED as usize, next)
                    }
                    _ => linker.set(linker.layout().countdown(id), MAY_BE_OVER as usize, next),
                };
                may_end(
                    linker,
                    plan[id].delay.flow(),
                    Culprit::In(plan[id].state),
                    next,
                )
            }
            Op::RunDown(id) if matches!(plan[id].of, Counted::Cooldown(_)) => {
                let word: usize = linker.layout().countdown(id);
                let older: Next = linker.set(word, MAY_BE_OVER as usize, next);
                linker.is_set(word, [older, next])
            }
            // Any alarm can be the first, so the first that is due stands for it.
            Op::RankAlarm(id) => linker.set_own(Word::Alarm, id.0 + 1, next),
            Op::PickRequest(lane) => {
                let words: Arbiter = arbiter(linker);
                linker.ask(Question::Request(lane, words), vec![next])
            }
            Op::MovedRequest(_) | Op::CompleteRequest => linker.report(op, next),
            _ if linker.player.world.watched.has(op) => linker.report(op, next),
            _ => next,
        }
    }

    fn test(linker: &mut Linker<'p>, test: &Test, ways: [Next; 2]) -> Next {
        let plan: &'p Plan<'p> = linker.plan;
        let model: &'p Model = linker.model;
        let [then, otherwise] = ways;
        match *test {
            Test::Condition(id) => condition(
                linker,
                plan[id].cond,
                model[plan[id].transition].source,
                ways,
            ),
            Test::Busy(state) => model[state]
                .busy
                .iter()
                .rfold(otherwise, |otherwise, (_, cond)| {
                    condition(linker, cond, state, [then, otherwise])
                }),
            Test::Subset(at) => {
                let root: StateId = model[model.subsets[at].written_in].state;
                let holds: Next = condition(linker, &model.subsets[at].condition, root, ways);
                linker.is_in(root, [holds, otherwise])
            }
            Test::Signal(index) => signal(linker, index, ways),
            // A signal can be sent again before any tick, which starts its time afresh.
            Test::Running(id) if matches!(plan[id].of, Counted::Signal(_)) => otherwise,
            Test::Running(id) => {
                let word: usize = linker.layout().countdown(id);
                let over: Next = linker.set(word, 0, otherwise);
                let unknown: Next =
                    yes_or_no(linker, |cools| Assumed::Cools(id, cools), [then, over]);
                linker.by_value(
                    word,
                    [
                        (JUST_STARTED as usize, then),
                        (MAY_BE_OVER as usize, unknown),
                    ],
                    otherwise,
                )
            }
            Test::Reached(id) if model.is_alarm(id) => {
                let first: Next = yes_or_no(linker, |is_due| Assumed::Due(id, is_due), ways);
                linker.is_set(linker.layout().word(Word::Alarm), [otherwise, first])
            }
            Test::Reached(id) => timer(linker, id, ways),
            // An entry that was cut short may have left the delay for now, where it can fail again.
            Test::Armed(_) => otherwise,
            Test::Admit => linker.admit(ways, |linker, ways| {
                let exact: Next = linker.count_step(ways);
                counted(linker, Note::UnknownSteps, exact, ways)
            }),
            Test::HasRoomFor(actions) => {
                let fits: Next =
                    linker.is_set(linker.layout().word(Word::Overflowed), [otherwise, then]);
                let full: Next = linker.overflow(otherwise);
                let word: usize = note(linker, Note::Actions);
                let exact: Next = match plan.action_capacity.checked_sub(actions) {
                    Some(most) => linker.within(word, [0, most as u32], [fits, full]),
                    None => full,
                };
                counted(linker, Note::UnknownActions, exact, [fits, full])
            }
            Test::WantsToFire | Test::WantsToMove | Test::Urgent => {
                let words: Arbiter = arbiter(linker);
                let word: usize = match test {
                    Test::WantsToFire => words.fires,
                    Test::WantsToMove => words.link,
                    _ => words.is_urgent,
                };
                linker.is_set(word, ways)
            }
            _ => otherwise,
        }
    }

    fn switch(
        linker: &mut Linker<'p>,
        subject: Subject,
        arms: &[(usize, Next)],
        last: Next,
    ) -> Next {
        let plan: &'p Plan<'p> = linker.plan;
        match subject {
            Subject::Match(id) => {
                let state: StateId = plan.model[plan[id].transition].source;
                // rustc has checked that some arm matches, so the last one does if none before it has.
                let end: Next = arms.last().map_or(last, |it| it.1);
                let start: Next = arms.iter().rfold(end, |otherwise, &(at, then)| {
                    let arm: &plan::MatchArm<'p> = &plan[id].arms[at];
                    let then: Next = arm
                        .guard
                        .map_or(then, |it| condition(linker, it, state, [then, otherwise]));
                    match tokens::lone_name(arm.pattern).is_some_and(|it| it == "_") {
                        true => then,
                        false => yes_or_no(
                            linker,
                            |matches| Assumed::Arm(id, at, matches),
                            [then, otherwise],
                        ),
                    }
                });
                may_end(
                    linker,
                    plan[id].scrutinee.flow,
                    Culprit::Code(plan[id].scrutinee),
                    start,
                )
            }
            Subject::Choice(id) => {
                let ways = arms.iter().map(|it| it.1).chain([last]);
                let start: Next = either(
                    linker,
                    ways.enumerate()
                        .map(|(at, way)| (Some(Assumed::Picks(id, at)), way))
                        .collect(),
                );
                may_end(
                    linker,
                    plan[id].choice.flow(),
                    Culprit::In(plan.model[plan[id].transition].source),
                    start,
                )
            }
            _ => {
                let word: usize = arbiter(linker).link;
                linker.by_value(
                    word,
                    arms.iter().map(|&(link, start)| (link + 1, start)),
                    last,
                )
            }
        }
    }

    fn fits(linker: &mut Linker<'p>, transition: TransitionId, ways: [Next; 2]) -> Next {
        yes_or_no(linker, |fits| Assumed::Fits(transition, fits), ways)
    }

    fn effect(linker: &mut Linker<'p>, effect: &'p Effect, mut next: Next) -> Next {
        if let Effect::Action(_) = effect {
            next = act(linker, next);
        }
        match effect {
            Effect::Run(code)
            | Effect::Action(Construct::Rust(code) | Construct::Variant(_, code))
            | Effect::Raise(Construct::Rust(code) | Construct::Variant(_, code)) => {
                return Self::code(linker, code, next);
            }
            Effect::Raise(Construct::Data(name, _)) => {
                next = linker.raise(linker.player.events.number(&name.rust), next)
            }
            _ => {}
        }
        may_end(
            linker,
            effect.flow(),
            Culprit::In(linker.routine.state()),
            next,
        )
    }

    /// Each `raise!` has its place in written order, but for those in a loop or a closure. Those can run any
    /// number of times, and the code can end, before and after each of the others.
    fn code(linker: &mut Linker<'p>, code: &'p Code, next: Next) -> Next {
        let between = |linker: &mut Linker<'p>, next: Next| {
            let next: Next = may_end(linker, code.flow, Culprit::Code(code), next);
            if !code.raises.iter().any(|it| it.repeats) {
                return next;
            }
            linker.repeat(|linker, again| {
                let mut answers: Vec<(Option<Assumed<'p>>, Next)> = Vec::new();
                for raise in code.raises.iter().filter(|it| it.repeats) {
                    answers.extend(raising(linker, raise, again));
                }
                answers.push((
                    code.raises.iter().find(|it| it.repeats).map(Assumed::Skips),
                    next,
                ));
                either(linker, answers)
            })
        };
        let mut next: Next = between(linker, next);
        for raise in code.raises.iter().filter(|it| !it.repeats).rev() {
            let mut answers: Vec<(Option<Assumed<'p>>, Next)> = raising(linker, raise, next);
            answers.extend((!raise.is_sure).then_some((Some(Assumed::Skips(raise)), next)));
            let start: Next = either(linker, answers);
            next = between(linker, start);
        }
        next
    }

    fn data(linker: &mut Linker<'p>, data: Data, next: Next) -> Next {
        let plan: &'p Plan<'p> = linker.plan;
        match data {
            Data::Values(None) => may_end(
                linker,
                plan.entry_flow(&plan.start, true),
                Culprit::In(plan.start.state),
                next,
            ),
            Data::Values(Some(id)) => may_end(
                linker,
                plan.commit_flow(id, false),
                Culprit::In(plan.model[plan[id].transition].source),
                next,
            ),
            Data::Recall(_) | Data::Enter(..) | Data::Swap(..) => next,
        }
    }
}

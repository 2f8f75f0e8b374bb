//! The calls that lead to a configuration, and their text.

use std::fmt::Write as _;

use super::requests::{self, Before, Turn};
use super::search::{Search, note_intent};
use super::world::{Assumed, Culprit, Question};
use crate::interpret::Next;
use crate::model::{Model, StateId, TransitionId};
use crate::plan::{Counted, Intent, Plan};
use crate::play::{Call, Trace, Word};
use crate::{describe, tokens};

/// A longer run is shown without its middle.
const MOST_LINES: usize = 200;

/// Something that the caller does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Call(Call),
    Signal(usize),
    Request(usize),
    Cancel(usize),
}

/// One input, and what has come of it.
#[derive(Debug)]
pub struct Line<'p> {
    pub input: Input,
    /// The active states that have no active child.
    pub leaves: Vec<StateId>,
    pub assumed: Vec<Assumed<'p>>,
    /// Whether the call ran into a limit.
    pub overflowed: bool,
}

/// The inputs from a new machine on.
#[derive(Debug)]
pub struct Run<'p> {
    pub lines: Vec<Line<'p>>,
    /// The name of each event, by its number.
    pub events: Vec<String>,
}

impl<'p> Search<'p> {
    /// The shortest run to a configuration. It is played again, since the search has kept only its choices.
    pub fn run_to(&self, mut node: usize) -> Run<'p> {
        let mut choices: Vec<usize> = Vec::new();
        while node != 0 {
            choices.push(self.nodes[node].choice as usize);
            node = self.nodes[node].parent as usize;
        }
        let mut words: Box<[u32]> = self.player.new_words();
        let mut calls: Vec<(Line<'p>, Vec<Turn>)> = Vec::new();
        while let Some(choice) = choices.pop() {
            calls.push(self.play_again(self.calls[choice], &mut choices, &mut words));
        }
        let turns: Vec<&[Turn]> = calls.iter().map(|it| &it.1[..]).collect();
        let requests: Vec<Before> = requests::inputs(self.plan, &turns);
        let mut lines: Vec<Line<'p>> = Vec::new();
        for ((mut line, _), before) in calls.into_iter().zip(requests) {
            let mut inputs: Vec<Input> = before.inputs;
            (line.assumed).extend(before.cancelled.into_iter().map(Assumed::Pending));
            for assumed in &line.assumed {
                if let &Assumed::Signal(signal) = assumed
                    && !inputs.contains(&Input::Signal(signal))
                {
                    inputs.push(Input::Signal(signal));
                }
            }
            line.assumed.retain(|it| !matches!(it, Assumed::Signal(_)));
            let leaves: Vec<StateId> = lines.last().map(|it| it.leaves.clone()).unwrap_or_default();
            lines.extend(inputs.into_iter().map(|input| Line {
                input,
                leaves: leaves.clone(),
                assumed: Vec::new(),
                overflowed: false,
            }));
            lines.push(line);
        }
        let events = &self.player.events;
        Run {
            lines,
            events: (0..events.names.len())
                .map(|it| events.text(it).to_owned())
                .collect(),
        }
    }

    /// One call, whose answers are at the end of `choices`.
    fn play_again(
        &self,
        call: Call,
        choices: &mut Vec<usize>,
        words: &mut [u32],
    ) -> (Line<'p>, Vec<Turn>) {
        let model: &Model = self.plan.model;
        let layout = &self.player.layout;
        let mut assumed: Vec<Assumed<'p>> = Vec::new();
        let mut turns: Vec<Turn> = Vec::new();
        let mut trace: Trace = Trace::default();
        let mut at: Next = self.player.begin(call, words);
        while let Some(question) = self.player.run(words, at, &mut trace) {
            let choice: usize = choices.pop().unwrap_or_default();
            let (question, ways) = &self.player.questions[question];
            at = match *question {
                Question::Either(ref answers) => {
                    assumed.extend(answers[choice]);
                    ways[choice]
                }
                Question::Request(lane, arbiter) => {
                    let intent: Option<Intent> =
                        self.intent(words, lane, arbiter, choice.checked_sub(1));
                    let all = [None]
                        .into_iter()
                        .chain((0..model.requests.len()).map(Some));
                    turns.push(Turn {
                        lane,
                        subset: words[arbiter.subset] as usize,
                        leaf: layout.leaf(words, lane).unwrap_or(model.lanes[lane.0]),
                        intent: intent.unwrap_or(Intent::Rest),
                        requests: all
                            .filter(|&it| self.intent(words, lane, arbiter, it) == intent)
                            .collect(),
                        first_report: trace.reports.len(),
                        is_carried_out: false,
                    });
                    note_intent(words, arbiter, intent.unwrap_or(Intent::Rest));
                    ways[0]
                }
            };
        }
        requests::note_what_was_carried_out(&mut turns, &trace.reports);
        let overflowed: bool = words[layout.word(Word::Overflowed)] != 0;
        (
            Line {
                input: Input::Call(call),
                leaves: layout.leaves(model, words),
                assumed,
                overflowed,
            },
            turns,
        )
    }
}

impl Run<'_> {
    /// Whether it relies on anything but the caller.
    pub fn assumes_code(&self) -> bool {
        self.lines
            .iter()
            .flat_map(|it| &it.assumed)
            .any(|it| !it.is_about_time())
    }

    /// A line for each input with the states after it, and one for each assumption.
    pub fn text(&self, plan: &Plan<'_>) -> String {
        let model: &Model = plan.model;
        let inputs: Vec<String> = self
            .lines
            .iter()
            .map(|it| self.input(model, it.input))
            .collect();
        let width: usize = inputs
            .iter()
            .map(|it| it.chars().count())
            .max()
            .unwrap_or(0);
        let left_out = MOST_LINES / 2..self.lines.len().saturating_sub(MOST_LINES / 2);
        let mut text: String = String::new();
        for (at, (line, input)) in self.lines.iter().zip(&inputs).enumerate() {
            if left_out.contains(&at) {
                text.extend(
                    (at == left_out.start).then(|| format!("    ({} more)\n", left_out.len())),
                );
                continue;
            }
            let leaves: Vec<&str> = line
                .leaves
                .iter()
                .map(|&it| model[it].label.as_str())
                .collect();
            let _ = writeln!(
                text,
                "{}",
                format!("    {input:width$}  {}", leaves.join(", ")).trim_end()
            );
            let mut assumed: Vec<String> = line
                .assumed
                .iter()
                .filter_map(|it| self.assumption(plan, it))
                .collect();
            assumed.dedup();
            for assumption in assumed {
                let _ = writeln!(text, "      assuming that {assumption}");
            }
            if line.overflowed {
                text.push_str("      this call runs into a limit, and is cut short\n");
            }
        }
        text.trim_end().to_owned()
    }

    fn input(&self, model: &Model, input: Input) -> String {
        match input {
            Input::Call(Call::Start) => "start".to_owned(),
            Input::Call(Call::Stop) => "stop".to_owned(),
            Input::Call(Call::Tick) => "tick".to_owned(),
            Input::Call(Call::Handle(event)) => format!("handle({})", self.events[event]),
            Input::Signal(at) => format!(
                "signal({})",
                model
                    .signals
                    .as_ref()
                    .map_or("", |it| &it.variants[at].name.text)
            ),
            Input::Request(at) => format!("request({})", model.requests[at].rule.name.text),
            Input::Cancel(at) => format!("cancel({})", model.requests[at].rule.name.text),
        }
    }

    fn assumption(&self, plan: &Plan<'_>, assumed: &Assumed<'_>) -> Option<String> {
        let model: &Model = plan.model;
        let named = |id: TransitionId| {
            format!(
                "`{}` in `{}`",
                describe::trigger_words(model, id),
                model.describe(model[id].source)
            )
        };
        let does = |it: bool| if it { "matches" } else { "does not match" };
        let code = |culprit: Culprit<'_>| match culprit {
            Culprit::Code(code) => format!("`{}`", shortened(&tokens::text(&code.written))),
            Culprit::In(state) => {
                format!("a guard, a delay or a value in `{}`", model.describe(state))
            }
        };
        Some(match *assumed {
            Assumed::Guard(cond, holds) => format!(
                "`{}` is {holds}",
                shortened(&describe::condition(model, cond))
            ),
            Assumed::Fits(id, fits) => format!("the payload {} {}", does(fits), named(id)),
            Assumed::Arm(id, at, matches) => {
                let value: String = shortened(&tokens::text(&plan[id].scrutinee.written));
                format!(
                    "`{value}` {} `{}`",
                    does(matches),
                    tokens::text(plan[id].arms[at].pattern)
                )
            }
            Assumed::Picks(id, at) if at < plan[id].choice.arms.len() => {
                format!("{} picks its arm {}", named(plan[id].transition), at + 1)
            }
            Assumed::Picks(id, _) => format!("{} finds every arm out", named(plan[id].transition)),
            Assumed::Raises(event) => format!("`raise!({})` runs", self.events[event]),
            Assumed::Skips(raise) => format!(
                "`raise!({})` does not run{}",
                raise.variant.as_deref().unwrap_or(".."),
                if raise.repeats { " any more" } else { "" }
            ),
            Assumed::Fails(culprit) => format!("{} fails", code(culprit)),
            Assumed::Dropped(culprit) => {
                format!("the future is dropped while {} waits", code(culprit))
            }
            Assumed::Pending(request) => format!(
                "`{}` is pending, though another request cancels it",
                model.requests[request].rule.name.text
            ),
            Assumed::Limit => "the call has no room for more".to_owned(),
            Assumed::Due(id, true) => format!("{} is due", named(id)),
            Assumed::DueAgain(id) => format!("the tick spans several periods of {}", named(id)),
            Assumed::Cools(id, cools) => match plan[id].of {
                Counted::Cooldown(of) => format!(
                    "the cooldown of {} is {}",
                    named(of),
                    if cools { "running" } else { "over" }
                ),
                Counted::Signal(_) => return None,
            },
            Assumed::Due(_, false) | Assumed::Signal(_) => return None,
        })
    }
}

/// The start of a piece of code, on one line.
fn shortened(text: &str) -> String {
    const MOST: usize = 80;
    let start = text
        .chars()
        .take(MOST)
        .map(|it| if it.is_control() { ' ' } else { it });
    start.chain(text.chars().nth(MOST).map(|_| '…')).collect()
}

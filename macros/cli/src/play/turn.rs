//! One line of a script: the answers to the player's questions.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use tickstate::__private::{self as runtime, Intent, Requests, Routes, Rule, Score, Time, playing};
use tickstate::Status;
use tickstate_compiler::describe;
use tickstate_compiler::interpret::Next;
use tickstate_compiler::model::{
    Construct, Effect, FieldId, LaneId, Model, OperandKind, OriginKind, ROOT, StateId,
    TransitionId, Value,
};
use tickstate_compiler::plan::{ChoiceId, Counted, Fill, MatchId, MemoryId, OutcomeId, Plan};
use tickstate_compiler::play::{Call, Data, Word};
use tickstate_compiler::steps::{Op, Subject, Test};
use tickstate_compiler::tokens;

use super::data::{Machine, first_value};
use super::world::Question;
use super::{Game, Outcome, names};

/// The most actions of one call that are put in XState's order.
const MOST_ORDERED: usize = 4096;

/// A machine while it plays a line.
pub struct Turn<'g, 'p> {
    pub game: &'g Game<'p>,
    pub model: &'p Model,
    pub machine: &'g mut Machine,
    pub outcome: Outcome,
    /// The step of the tick under way.
    pub step: u128,
    /// The actions of the step under way, each with its name in Rust, and how many the call has had.
    actions: Vec<(String, String)>,
    acted: usize,
    /// The variables that the commit under way supplies, and the slot that it restores.
    given: BTreeMap<FieldId, Json>,
    recalled: Option<MemoryId>,
    /// The variables before the commit, for a `previous`.
    captured: Vec<Json>,
    late: u128,
    alarm: Option<((u128, Time<u128>), usize)>,
    intent: Intent,
}

impl<'g, 'p> Turn<'g, 'p> {
    pub fn new(game: &'g Game<'p>, machine: &'g mut Machine) -> Self {
        Self {
            game,
            model: game.model,
            machine,
            outcome: Outcome::default(),
            step: 0,
            actions: Vec::new(),
            acted: 0,
            given: BTreeMap::new(),
            recalled: None,
            captured: Vec::new(),
            late: 0,
            alarm: None,
            intent: Intent::Rest,
        }
    }

    pub fn call(&mut self, call: Call, step: u128) {
        let player = &self.game.player;
        self.step = step;
        self.acted = 0;
        let mut at: Next = player.begin(call, &mut self.machine.words);
        while let Some(question) = player.run(&mut self.machine.words, at, &mut self.outcome.trace)
        {
            let (question, ways) = &player.questions[question];
            at = ways[self.answer(question)];
        }
        self.end_step();
        self.outcome.overflowed |= self.machine.words[player.layout.word(Word::Overflowed)] != 0;
    }

    pub fn signal(&mut self, signal: usize) {
        self.machine.signals[signal] = true;
        self.game
            .plan
            .countdown(Counted::Signal(signal))
            .iter()
            .for_each(|id| self.machine.countdowns[id.0] = 0);
    }

    /// To ask for an action that has just fired only reports that, which a script has no use for.
    pub fn request(&mut self, request: usize) {
        self.with_requests(|requests, routes, holds| {
            if requests.make(routes.rules, request as u8, holds) == Status::Done {
                requests.make(routes.rules, request as u8, holds);
            }
        });
    }

    pub fn cancel(&mut self, request: usize) {
        self.with_requests(|requests, routes, holds| {
            requests.cancel(routes.rules, request as u8, holds)
        });
    }

    /// Gives a value to each active variable of this name, or else to what the game would supply.
    pub fn set(&mut self, name: &str, value: &Json) {
        let model: &Model = self.model;
        let is_meant = |at: &usize| {
            let field = &model.fields[*at];
            field.variable.is_some()
                && field.name.text == name
                && (field.state == ROOT || self.game.is_in(self.machine, field.state))
        };
        for at in Vec::from_iter((0..model.fields.len()).filter(is_meant)) {
            self.machine.states.variables[at] = value.clone();
        }
        self.machine.supplied.set(name, value);
    }

    fn answer(&mut self, question: &Question<'p>) -> usize {
        let passed: bool = match *question {
            Question::Do(op) => {
                self.operate(op);
                true
            }
            Question::Data(data) => {
                self.data(data);
                true
            }
            Question::Test(ref test) => self.test(test),
            Question::Fits(id) => self.is_true(&names::of_pattern(self.model, id)),
            Question::Effect(effect) => self.effect(effect),
            Question::Switch(subject, ref keys) => {
                let key: usize = match subject {
                    Subject::Match(id) => self.arm(id),
                    Subject::Choice(id) => self.choose(id),
                    _ => self.intent.link().into(),
                };
                return keys.iter().position(|&it| it == key).unwrap_or(keys.len());
            }
        };
        usize::from(!passed)
    }

    fn operate(&mut self, op: Op) {
        let plan: &Plan<'_> = self.game.plan;
        let model: &Model = self.model;
        let Machine {
            states,
            countdowns,
            signals,
            remembered,
            saved,
            ..
        } = &mut *self.machine;
        match op {
            Op::AdvanceTimer(state) => {
                let [time, ticks] = states.times[state.0];
                states.times[state.0] = [time.saturating_add(self.step), ticks + 1];
            }
            Op::Arm(id) => {
                let delay: Option<u128> = model[id]
                    .trigger
                    .delay()
                    .and_then(|it| self.delay(it, model[id].written_in));
                self.machine.states.timers.entry(id).or_default().0 = delay;
            }
            Op::Spend(id) => {
                states.timers.entry(id).or_default().1 =
                    states.timer(model, id).map_or(0, |it| it[1])
            }
            Op::NoteLate(id, may_be_held) => {
                let [time, limit] = states
                    .timer(model, id)
                    .unwrap_or_default()
                    .map(Time::<u128>);
                self.late = if may_be_held {
                    time.late_by_step(limit, self.step)
                } else {
                    time.minus(limit)
                }
                .0;
            }
            Op::StartLate(state) => states.times[state.0][0] = self.late,
            Op::StartCountdown(id) => {
                self.machine.countdowns[id.0] =
                    self.delay(plan[id].delay, plan[id].written_in).unwrap_or(0)
            }
            Op::RunDown(id) => {
                countdowns[id.0] =
                    countdowns[id.0].saturating_sub(if model[plan[id].written_in].counts_ticks {
                        1
                    } else {
                        self.step
                    })
            }
            Op::EndCountdown(id) => countdowns[id.0] = 0,
            Op::ClearSignals => signals.fill(false),
            Op::ExpireSignals => {
                for (signal, is_waiting) in signals.iter_mut().enumerate() {
                    *is_waiting &= plan
                        .countdown(Counted::Signal(signal))
                        .is_some_and(|id| countdowns[id.0] > 0);
                }
            }
            Op::Record(state) => {
                remembered.extend(
                    plan.history_of(state)
                        .map(|slot| (slot, states.variables.clone())),
                );
                saved.extend(
                    model[state]
                        .fields
                        .iter()
                        .map(|&it| (it, states.variables[it.0].clone())),
                );
            }
            Op::Capture(_) => self.captured.clone_from(&states.variables),
            Op::Keep(slot) => drop(remembered.insert(slot, self.captured.clone())),
            Op::ClearAlarm => self.alarm = None,
            Op::RankAlarm(id) => {
                let [time, limit] = states
                    .timer(model, id)
                    .unwrap_or_default()
                    .map(Time::<u128>);
                time.rank(limit, id.0, &mut self.alarm);
                self.machine.words[self.game.player.layout.word(Word::Alarm)] =
                    self.alarm.map_or(0, |it| it.1 as u32 + 1);
            }
            Op::DeferWork => self.end_step(),
            Op::AgeRequests
            | Op::BlockRequests(_)
            | Op::PickRequest(_)
            | Op::CompleteRequest
            | Op::MovedRequest(_) => self.arbitrate(op),
            _ => {}
        }
    }

    fn test(&mut self, test: &Test) -> bool {
        let plan: &'p Plan<'p> = self.game.plan;
        let model: &'p Model = self.model;
        let timer = |id: TransitionId| self.machine.states.timer(model, id);
        match *test {
            Test::Condition(id) => self.holds(plan[id].cond),
            Test::Busy(state) => model[state].busy.iter().any(|(_, cond)| self.holds(cond)),
            Test::Subset(at) => {
                self.game
                    .is_in(self.machine, model[model.subsets[at].written_in].state)
                    && self.holds(&model.subsets[at].condition)
            }
            Test::Signal(signal) => self.machine.signals[signal],
            Test::Running(id) => self.machine.countdowns[id.0] > 0,
            Test::Reached(id) => timer(id).is_some_and(|[time, limit]| time >= limit),
            Test::Armed(id) => timer(id).is_some(),
            Test::HasRoomFor(actions) => {
                let overflowed: &mut u32 =
                    &mut self.machine.words[self.game.player.layout.word(Word::Overflowed)];
                *overflowed |= u32::from(self.acted + actions > plan.action_capacity);
                *overflowed == 0
            }
            Test::HasRequests => self.machine.requests.is_some(),
            Test::WantsToFire => matches!(self.intent, Intent::Fire(_)),
            Test::WantsToMove => matches!(self.intent, Intent::Follow { .. }),
            Test::Urgent => matches!(self.intent, Intent::Follow { urgent: true, .. }),
            _ => false,
        }
    }

    /// The first arm whose pattern is spelt as the value has been set, and whose guard holds.
    fn arm(&mut self, id: MatchId) -> usize {
        let written = &self.game.plan[id];
        let value: Option<String> = self
            .supplied(&tokens::text(&written.scrutinee.written))
            .map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned));
        let mut arms = written.arms.iter();
        let found = arms.position(|arm| {
            let pattern: String = tokens::text(arm.pattern);
            let matches: bool = pattern == "_" || value.as_ref() == Some(&pattern);
            self.outcome.tests.push(matches);
            matches && arm.guard.is_none_or(|it| self.holds(it))
        });
        found.unwrap_or(written.arms.len().saturating_sub(1))
    }

    fn choose(&mut self, id: ChoiceId) -> usize {
        let choice = self.game.plan[id].choice;
        let scores: Vec<Score> = choice
            .numbers()
            .map(|it| {
                runtime::Number::score(&self.value(it).and_then(|it| it.as_f64()).unwrap_or(0.0))
            })
            .collect();
        let picked: usize = match scores.split_first().filter(|_| choice.roll.is_some()) {
            Some((&roll, weights)) => runtime::random(roll, weights),
            None => runtime::best(&scores),
        };
        self.outcome
            .tests
            .extend((0..=picked).map(|it| it == picked));
        picked
    }

    /// It answers whether there was room.
    fn effect(&mut self, effect: &Effect) -> bool {
        let model: &Model = self.model;
        match effect {
            Effect::Set(variable, value) => {
                if let (OriginKind::Field(field), Some(value)) =
                    (&variable.kind, self.operand(value))
                {
                    self.machine.states.variables[field.0] = value;
                }
            }
            Effect::Call(call) => {
                if let OperandKind::Call(function, args) = &call.kind {
                    let args: Vec<String> = args.iter().map(|it| self.shown(it)).collect();
                    self.actions.push((
                        String::new(),
                        format!("{}({})", function.name.text, args.join(", ")),
                    ));
                }
            }
            Effect::Raise(Construct::Data(name, fields)) => {
                for (field, value) in fields {
                    self.transfer(value, &format!("{}.{}", name.text, field.text));
                }
            }
            Effect::Action(_) if self.acted == self.game.plan.action_capacity => return false,
            Effect::Action(action) => {
                self.acted += 1;
                let shown: (String, String) = match action {
                    Construct::Data(name, fields) if !fields.is_empty() => {
                        let values: Vec<String> =
                            fields.iter().map(|(_, value)| self.shown(value)).collect();
                        (
                            name.rust.clone(),
                            format!("{}({})", name.text, values.join(", ")),
                        )
                    }
                    Construct::Data(name, _) | Construct::Variant(name, _) => (
                        name.rust.clone(),
                        describe::action(model, effect).unwrap_or_default(),
                    ),
                    Construct::Rust(code) => (String::new(), tokens::text(&code.written)),
                };
                self.actions.push(shown);
            }
            Effect::Run(_) | Effect::Raise(_) => {}
        }
        true
    }

    /// Hands over the actions of a step. Those that start and stop an XState chart's work go last.
    fn end_step(&mut self) {
        let actions: Vec<(String, String)> = std::mem::take(&mut self.actions);
        if self.model.work.is_empty() || actions.is_empty() || actions.len() > MOST_ORDERED {
            return self
                .outcome
                .actions
                .extend(actions.into_iter().map(|it| it.1));
        }
        let mut call = runtime::Call::<(), u16, (), (), MOST_ORDERED, 0, 0, 0>::new(());
        (0..actions.len()).for_each(|at| call.act(at as u16));
        call.defer(|&at| {
            let mut work = self.model.work.iter().enumerate();
            work.find_map(|(id, names)| {
                Some((
                    id,
                    names
                        .iter()
                        .position(|it| it.rust == actions[usize::from(at)].0)?
                        == 0,
                ))
            })
        });
        self.outcome.actions.extend(
            call.action_step()
                .actions()
                .map(|&at| actions[usize::from(at)].1.clone()),
        );
    }

    fn data(&mut self, data: Data) {
        let model: &Model = self.model;
        match data {
            Data::Values(outcome) => outcome.into_iter().for_each(|it| self.supply(it)),
            Data::Recall(slot) => self.recalled = Some(slot),
            Data::Enter(state, fill) => self.enter(state, fill),
            Data::Swap(owner, level) => {
                self.machine
                    .states
                    .swap_level(model, owner, self.machine.words[level])
            }
        }
    }

    /// Evaluates the values of an outcome. One for a field of the block can be read as if it had been set.
    fn supply(&mut self, id: OutcomeId) {
        let model: &Model = self.model;
        for one in self.game.plan[id].change.iter().flat_map(|it| &it.supplied) {
            match (
                one.field.filter(|&it| model[it].variable.is_some()),
                one.value,
            ) {
                (Some(variable), value) => {
                    let value: Option<Json> = self.value(value);
                    self.given.extend(value.map(|it| (variable, it)));
                }
                (None, Value::Data(value)) => self.transfer(value, &one.name.text),
                (None, Value::Field(from, _)) if model[*from].variable.is_some() => self
                    .machine
                    .supplied
                    .set(&one.name.text, &self.machine.states.variables[from.0]),
                (None, Value::Field(from, _)) => self
                    .machine
                    .supplied
                    .copy(&model[*from].name.text, &one.name.text),
                (None, Value::Rust(_)) => {}
            }
        }
    }

    fn enter(&mut self, state: StateId, fill: Fill) {
        let model: &Model = self.model;
        let machine: &mut Machine = self.machine;
        machine.states.times[state.0] = [0; 2];
        machine
            .states
            .timers
            .retain(|&id, _| model[id].source != state);
        for &field in model[state].fields.iter().filter(|_| state != ROOT) {
            let earlier: Option<&Json> = match fill {
                Fill::Remembered => self
                    .recalled
                    .and_then(|slot| machine.remembered.get(&slot))
                    .map(|it| &it[field.0]),
                Fill::Saved | Fill::SavedOrDefault => machine.saved.get(&field),
                Fill::Default | Fill::AnyDefault => None,
            };
            machine.states.variables[field.0] = self
                .given
                .remove(&field)
                .or(earlier.cloned())
                .unwrap_or_else(|| first_value(model, field));
        }
    }

    fn arbitrate(&mut self, op: Op) {
        let layout = &self.game.player.layout;
        let subset: usize = self.machine.words[self.game.player.world.subset] as usize;
        let leaf = |lane: LaneId| layout.leaf(&self.machine.words, lane).map_or(0, |it| it.0);
        match (op, self.intent) {
            (Op::AgeRequests, _) => {
                self.with_requests(|requests, routes, holds| requests.age(routes.rules, holds))
            }
            (Op::BlockRequests(lane), _) => self
                .with_requests(|requests, routes, _| requests.block(routes.rules, lane.0 as u16)),
            (Op::PickRequest(lane), _) => {
                let leaf: usize = leaf(lane);
                self.intent = self.with_requests(|requests, routes, _| {
                    requests.choose(routes, lane.0 as u16, subset, leaf)
                });
            }
            (Op::CompleteRequest, Intent::Fire(request)) => {
                self.with_requests(|requests, _, _| requests.complete(request))
            }
            (
                Op::MovedRequest(lane),
                Intent::Follow {
                    request: Some(request),
                    ..
                },
            ) => {
                let leaf: usize = leaf(lane);
                self.with_requests(|requests, routes, _| {
                    requests.moved(routes, request, subset, leaf)
                });
            }
            _ => {}
        }
    }

    /// `change` is also told whether the unit is in the tag of a request.
    fn with_requests<T>(
        &mut self,
        change: impl FnOnce(&mut Requests<255, 255>, &Routes<'_>, &dyn Fn(u8) -> bool) -> T,
    ) -> T {
        let Self { game, model, .. } = *self;
        let rules: Vec<Rule<'_>> = model
            .requests
            .iter()
            .zip(&game.cancels)
            .map(|(it, cancels)| playing::rule_of(it, cancels))
            .collect();
        let Machine {
            requests, words, ..
        } = &mut *self.machine;
        let holds = |request: u8| {
            let tag: Option<usize> = model.requests[usize::from(request)].tag;
            game.player
                .layout
                .leaves(model, words)
                .into_iter()
                .any(|leaf| tag.is_some_and(|it| model.has_tag(leaf, it)))
        };
        change(
            requests.get_or_insert_with(|| Box::new(Requests::NONE)),
            &Routes {
                rules: &rules,
                states: model.states.len(),
                table: &game.routes,
            },
            &holds,
        )
    }
}

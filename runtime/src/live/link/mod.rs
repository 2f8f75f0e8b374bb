//! Links the steps of a chart with the pieces that were compiled, and refuses what is not among them.

mod branch;
mod change;
mod condition;
mod effect;
mod layout;
mod piece;
mod steps;

use std::collections::HashMap;
use std::format;
use std::rc::Rc;
use std::string::String;
use std::vec::Vec;

use tickstate_compiler::diagnostic::Diagnostics;
use tickstate_compiler::live::Places;
use tickstate_compiler::lower;
use tickstate_compiler::model::{Model, Quantum, ROOT, RequestKind, StateId, Trigger};
use tickstate_compiler::names::Name;
use tickstate_compiler::plan::{self, Member, MemoryId, Plan};
use tickstate_compiler::source::{Loc, SourceFile};
use tickstate_compiler::steps::{List, Move, Program, Routine, Var};

use super::catalogue::Catalogue;
use super::chart::{Chart, Event, Offset, Request, Room, Routines};
use super::op::{Deed, Op};
use super::plain::for_good;
use crate::__private::Rule;
use crate::graph;
use tickstate_compiler::interpret::{Link, NO, Next, YES};

struct Linker<'a> {
    catalogue: &'a Catalogue,
    /// The indices of the compiled pieces with each key.
    pieces: HashMap<&'a str, Vec<usize>>,
    plan: &'a Plan<'a>,
    model: &'a Model,
    places: Places<'a>,
    program: &'a Program,
    diags: &'a mut Diagnostics,
    /// The start of the file, for a mistake that has no other place in it.
    top: Loc,
    chart: Chart,
    /// The word or the cell of each member of a state.
    members: HashMap<Member, usize>,
    /// The index of each timer in the chart, by its transition.
    timers: HashMap<usize, usize>,
    /// Where a `previous` slot is captured before a commit.
    captured: HashMap<MemoryId, Offset>,
    /// The slot of each of the chart's signals.
    signals: Vec<usize>,
    /// The routines that have been linked by themselves.
    routines: HashMap<Routine, Next>,
    /// The routine that is being linked, and the word of each of its variables.
    routine: Routine,
    vars: Vec<(Var, usize)>,
    /// For each lane, the word in which it holds the state that `enter(from)` is told.
    held_from: HashMap<usize, usize>,
}

/// `entries` are the default entries of the states.
pub(super) fn chart(
    catalogue: &Catalogue,
    plan: &Plan<'_>,
    entries: &[plan::Entry],
    file: &Rc<SourceFile>,
    diags: &mut Diagnostics,
) -> Option<Chart> {
    let model: &Model = plan.model;
    let mut pieces: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, piece) in catalogue.pieces.iter().enumerate() {
        pieces.entry(piece.key).or_default().push(index);
    }
    let program: Program = lower::program(plan);
    let seconds: f64 = if let Quantum::Count(Some(rate)) = model.clock.quantum {
        rate.seconds()
    } else {
        1.0
    };
    let mut linker = Linker {
        catalogue,
        pieces,
        plan,
        model,
        places: Places::new(plan),
        program: &program,
        diags,
        top: file.loc(0..0),
        chart: Chart {
            graph: crate::reload::load::OwnedGraph::new(plan),
            seconds,
            ..Chart::default()
        },
        members: HashMap::new(),
        timers: HashMap::new(),
        captured: HashMap::new(),
        signals: Vec::new(),
        routines: HashMap::new(),
        routine: Routine::Start,
        vars: Vec::new(),
        held_from: HashMap::new(),
    };
    linker.events_and_signals();
    linker.room();
    linker.lay_out()?;
    let known = |it: tickstate_compiler::model::StateId| {
        linker.is_known(it).then(|| linker.chart.states[it.0].known)
    };
    linker.chart.graph.known = model.state_ids().map(known).collect();
    linker.arbiter();
    linker.entries(entries);
    linker.starts();
    Some(linker.chart)
}

/// A request as the arbiter reads it, with the requests that it `cancels` as bytes.
pub fn rule_of<'a>(request: &tickstate_compiler::model::Request, cancels: &'a [u8]) -> Rule<'a> {
    let rule = &request.rule;
    Rule {
        kind: match rule.kind {
            RequestKind::Switch => graph::RequestKind::Switch,
            RequestKind::Job => graph::RequestKind::Job,
            RequestKind::Action => graph::RequestKind::Action,
            RequestKind::State => graph::RequestKind::State,
        },
        priority: rule.priority,
        duration: rule.duration.as_ref().map_or(0, |it| it.0),
        urgent: rule.urgent,
        exit: rule.exit.map(|it| it as u8),
        cancels,
        lane: request.lane.0 as u16,
    }
}

impl Linker<'_> {
    /// Reports a mistake at `loc` or, if that is in the block, at the `state` that it belongs to.
    fn refuse(&mut self, loc: &Loc, state: StateId, message: String, fix: &str) {
        let loc: &Loc = [loc, &self.model[state].name.loc]
            .into_iter()
            .find(|it| it.in_file())
            .unwrap_or(&self.top);
        // Several steps may need the same piece.
        let is_same = |it: &tickstate_compiler::diagnostic::Diagnostic| it.message == message;
        if !self.diags.iter().rev().take(8).any(is_same) {
            self.diags.error(loc, message).help(fix);
        }
    }

    fn rebuild(&mut self, loc: &Loc, state: StateId, what: &str) {
        let fix = "the running program has no code for it: declare or expose it in the block and build again, or undo this edit";
        self.refuse(loc, state, format!("{what} needs a rebuild"), fix);
    }

    fn ask(&mut self, op: Op, then: Next, otherwise: Next) -> Next {
        self.chart.steps.ask(op, then, otherwise)
    }

    fn deed(&mut self, deed: Deed, next: Next) -> Next {
        self.chart.steps.then(Op::Do(deed.into()), next)
    }

    fn set(&mut self, word: usize, value: usize, next: Next) -> Next {
        self.deed(Deed::Fill(word..word + 1, value as u32), next)
    }

    /// Makes room for one more word in each machine.
    fn new_word(&mut self) -> usize {
        self.chart.size.word += 1;
        self.chart.size.word - 1
    }

    fn events_and_signals(&mut self) {
        let model: &Model = self.model;
        let [events, signals, actions] = self.catalogue.written.variants;
        let event = |&(rust, text): &(&str, &str)| Event {
            names: [text.into(), rust.into()],
            can_be_sent: false,
            is_new: false,
            is_deferred: false,
        };
        self.chart.events = events.iter().map(event).collect();
        for variant in model
            .events
            .iter()
            .filter(|it| it.external.is_none())
            .flat_map(|it| &it.variants)
        {
            let Name { text, rust, .. } = &variant.name;
            let at: usize = events
                .iter()
                .position(|it| it.0 == rust)
                .unwrap_or(self.chart.events.len());
            if at == self.chart.events.len() {
                self.chart.events.push(Event {
                    is_new: true,
                    ..event(&(rust, text))
                });
            }
            self.chart.events[at].names[0].clone_from(text);
            self.chart.events[at].can_be_sent = variant.fields.is_empty();
        }
        for transition in model.transitions.iter().filter(|it| it.defers()) {
            let Trigger::Event(pattern) = &transition.trigger else {
                continue;
            };
            let is_named = |it: &&mut Event| {
                pattern.alternatives.is_empty()
                    || pattern
                        .alternatives
                        .iter()
                        .any(|one| one.name.rust == it.names[1])
            };
            self.chart
                .events
                .iter_mut()
                .filter(is_named)
                .for_each(|it| it.is_deferred = true);
            if self.catalogue.whole_event_borrows {
                self.rebuild(
                    &transition.loc,
                    transition.source,
                    "deferring an event that may borrow",
                );
            }
        }
        self.chart.signals = signals.iter().map(|it| it.1.into()).collect();
        for name in model
            .signals
            .iter()
            .flat_map(|it| &it.variants)
            .map(|it| &it.name)
        {
            let slot: usize = self.known("signal", name, signals);
            self.signals.push(slot);
            self.chart
                .signals
                .get_mut(slot)
                .into_iter()
                .for_each(|it| it.clone_from(&name.text));
        }
        for variant in model
            .actions
            .iter()
            .filter(|it| it.external.is_none())
            .flat_map(|it| &it.variants)
        {
            self.known("action", &variant.name, actions);
        }
    }

    /// The index of a signal or an action among the compiled ones. The program could not send or take any other.
    fn known(&mut self, kind: &str, name: &Name, compiled: &[(&str, &str)]) -> usize {
        compiled
            .iter()
            .position(|it| it.0 == name.rust)
            .unwrap_or_else(|| {
                let fix = format!(
                    "the program has no such {kind}: declare it in the block, and build again"
                );
                self.diags.unknown(
                    &name.loc,
                    kind,
                    &name.text,
                    compiled.iter().map(|it| it.1),
                    &fix,
                );
                0
            })
    }

    /// The number of an event.
    fn event(&mut self, name: &Name) -> u32 {
        let found: Option<usize> = self
            .chart
            .events
            .iter()
            .position(|it| it.names[1] == name.rust);
        if found.is_none() {
            self.rebuild(&name.loc, ROOT, &format!("the new event `{name}`"));
        }
        found.unwrap_or_default() as u32
    }

    /// A chart that raises no event has no queue, which saves each call from readying one.
    fn room(&mut self) {
        let plan: &Plan<'_> = self.plan;
        let limits = self.model.limits;
        let groups = [
            &plan.dispatch.events,
            &plan.dispatch.always,
            &plan.dispatch.errors,
        ];
        self.chart.room = Room {
            actions: plan.action_capacity,
            queue: if self.model.raises { limits.queue } else { 0 },
            cascade: limits.cascade,
            kept: if plan.kept.is_some() {
                limits.deferred
            } else {
                0
            },
            choices: if groups.iter().any(|it| it.can_conflict) {
                plan.dispatch.most_choices
            } else {
                0
            },
            scores: plan
                .choices
                .iter()
                .map(|it| it.choice.arms.len().max(1))
                .max()
                .unwrap_or(0),
            signals: self.chart.signals.len(),
        };
        let has_actions: bool = self.catalogue.most_actions > 0;
        for (name, needed, room) in [
            (
                "actions",
                if has_actions { plan.action_capacity } else { 0 },
                self.catalogue.most_actions,
            ),
            ("queue", limits.queue, self.catalogue.most_queued),
        ] {
            if needed > room {
                let message = format!(
                    "a call of this chart needs room for `{name}: {needed}`, but the program has {room}"
                );
                self.refuse(
                    &Loc::default(),
                    ROOT,
                    message,
                    &format!("write `limits {{ {name}: {needed} }}` in the block, and build again"),
                );
            }
        }
    }

    fn arbiter(&mut self) {
        let model: &Model = self.model;
        let find = |name: &&str| {
            model
                .requests
                .iter()
                .position(|it| it.rule.name.rust == *name)
                .map(|it| it as u8)
        };
        self.chart.known_requests = self.catalogue.requests.iter().map(find).collect();
        self.chart.routes = self
            .plan
            .routes
            .as_ref()
            .map(plan::Routes::bytes)
            .unwrap_or_default();
        self.chart.subsets = model.subsets.len();
        for request in &model.requests {
            let rule = &request.rule;
            let has_tag = |it: &StateId| {
                rule.exit
                    .and(request.tag)
                    .is_some_and(|tag| model[*it].tags.contains(&tag))
            };
            self.chart.requests.push(Request {
                names: [rule.name.text.clone(), rule.name.rust.clone()],
                holds_in: model.state_ids().filter(has_tag).map(|it| it.0).collect(),
            });
            let cancels: Vec<u8> = rule.cancels.iter().map(|&it| it as u8).collect();
            let cancels: Option<&'static [u8]> = super::plain::bytes_for_good(&cancels);
            if cancels.is_none() {
                self.out_of_texts(&rule.name.loc);
            }
            self.chart
                .rules
                .push(rule_of(request, cancels.unwrap_or_default()));
        }
    }

    /// A text that a field or a payload may keep.
    fn lasting(&mut self, text: &str, loc: &Loc) -> &'static str {
        for_good(text).unwrap_or_else(|| {
            self.out_of_texts(loc);
            ""
        })
    }

    fn out_of_texts(&mut self, loc: &Loc) {
        let message = format!(
            "the charts of this program have given it more than {} MiB of strings to keep",
            super::plain::MOST_KEPT >> 20
        );
        self.refuse(loc, ROOT, message, "start the program again");
    }

    /// Links each call, and the routines that a change of chart may need.
    fn starts(&mut self) {
        let program: &Program = self.program;
        let has = |routine: Routine| program.routines.contains_key(&routine).then_some(routine);
        self.chart.starts.tick = self.alone(Routine::Tick);
        self.chart.starts.start = self.alone(Routine::Start);
        self.chart.starts.stop = self.alone(Routine::Stop);
        self.chart.starts.invariants = has(Routine::Invariants).map(|it| self.alone(it));
        self.chart.starts.deadline = self.alone(Routine::Deadline(true));
        self.chart.starts.handle = has(Routine::Handle).map_or(NO, |it| self.alone(it));
        self.chart.starts.settle = if self.plan.settles {
            self.alone(Routine::Settle)
        } else {
            NO
        };
        self.chart.starts.is_finished = self.test(&program.finished, YES, NO);
        let recover = [Routine::Tick, Routine::Handle].map(|it| it.recovery(self.plan));
        self.chart.starts.recover = recover.map(|it| it.map(|it| self.alone(it)));
        for state in self.model.state_ids() {
            let is_parent: bool = !self.model[state].children.is_empty();
            let has_stack: bool = self.plan.stack(state).is_some();
            let mut link = |is_needed: bool, routine: Routine| {
                if is_needed { self.alone(routine) } else { NO }
            };
            let routines = Routines {
                enter: link(true, Routine::Enter(state)),
                exit: link(true, Routine::Exit(state)),
                enter_below: link(is_parent, Routine::EnterBelow(state)),
                exit_below: link(is_parent, Routine::ExitBelow(state)),
                unwind: link(has_stack, Routine::MoveBelow(Move::Unwind, state)),
            };
            self.chart.states[state.0].routines = routines;
            let picks: Option<Next> =
                has(Routine::List(List::Initial, state)).map(|it| self.alone(it));
            self.chart.initials.push(picks.unwrap_or(NO));
        }
    }
}

//! Writes the plan of an edited file out as a [`Program`], over the pieces that were compiled.

mod change;
mod condition;

use std::format;
use std::vec::Vec;

use tickstate_compiler::describe;
use tickstate_compiler::diagnostic::Diagnostics;
use tickstate_compiler::model::{Construct, Delay, Effect, Model, StateId, TransitionId, Trigger};
use tickstate_compiler::plan::{self, Decision, Plan, Skip, Test};
use tickstate_compiler::reload::{self, Catalogue, Keyed};
use tickstate_compiler::source::Loc;

use super::bound::Constant;
use super::load::Compiled;
use super::program::{
    Atom, FAIL, Limit, Lists, Next, Outcome, PASS, Program, Rule, SKIP, Scope, Step, TAKE,
};

struct Lowering<'a, 'm> {
    shapes: &'a Compiled,
    compiled: &'a Plan<'m>,
    catalogue: Catalogue,
    plan: &'a Plan<'m>,
    model: &'m Model,
    diags: &'a mut Diagnostics,
    program: Program,
    /// The place in the program of each of the plan's restores that has been written.
    restores: Vec<Option<usize>>,
    /// How many conditions have stood as operands.
    branches: usize,
}

fn id(state: StateId) -> u16 {
    state.0 as u16
}

/// The descendants of `state`.
fn below(model: &Model, state: StateId) -> Scope {
    Scope(id(state) + 1, model[state].end as u16)
}

pub(super) fn program<'m>(
    shapes: &Compiled,
    compiled: &Plan<'m>,
    plan: &Plan<'m>,
    diags: &mut Diagnostics,
) -> Program {
    let model = plan.model;
    let lists = |state: StateId| {
        let path = model
            .downwards(state)
            .into_iter()
            .filter(|&above| model[above].lane == model[state].lane);
        Lists {
            path: path.map(id).collect(),
            lane: model[state].lane.0,
            ..Lists::default()
        }
    };
    let mut program = Program {
        states: model.state_ids().map(lists).collect(),
        settles: plan.settles(),
        graph: describe::graph(plan),
        ..Program::default()
    };
    program
        .transitions
        .resize(compiled.model.transitions.len(), usize::MAX);
    for state in model.state_ids() {
        let own = |model: &'m Model| {
            model
                .transitions_of(state)
                .filter(move |&id| !model.is_rule(id))
        };
        own(compiled.model)
            .zip(own(model))
            .for_each(|(old, new)| program.transitions[old.0] = new.0);
    }
    program.transitions.extend(0..model.transitions.len());
    let (catalogue, restores) = (
        Catalogue::new(compiled),
        std::vec![None; plan.restores.len()],
    );
    let mut lowering = Lowering {
        shapes,
        compiled,
        catalogue,
        plan,
        model,
        diags,
        program,
        restores,
        branches: 0,
    };
    model
        .transition_ids()
        .filter(|&id| model.is_rule(id))
        .for_each(|id| lowering.rule(id));
    lowering.arbiter();
    lowering.program
}

impl Lowering<'_, '_> {
    fn rebuild(&mut self, loc: &Loc, what: &str) {
        reload::rebuild(self.diags, loc, what);
    }

    /// Adds a step. Steps are written from the end backwards, so each knows where it leads.
    fn ask(&mut self, atom: Atom, then: Next, otherwise: Next) -> Next {
        self.program.steps.push(Step {
            atom,
            then,
            otherwise,
        });
        (self.program.steps.len() - 1) as Next
    }

    /// What the probe is told of a transition.
    fn reported(&self, transition: TransitionId) -> usize {
        self.compiled.model.transitions.len() + transition.0
    }

    fn rule(&mut self, transition: TransitionId) {
        let (model, written) = (self.model, &self.model[transition]);
        if matches!(written.trigger, Trigger::Link { .. }) {
            return;
        }
        let (state, mut events, mut mark) = (written.source, Vec::new(), None);
        let mut guard = written
            .guard
            .as_ref()
            .map_or(PASS, |guard| self.condition(guard, transition, PASS, FAIL));
        match &written.trigger {
            Trigger::Signal(pattern) => {
                let signals = (0..model
                    .signals
                    .as_ref()
                    .map_or(0, |signals| signals.variants.len()))
                    .filter(|&signal| pattern.covers(signal));
                let passed = guard;
                guard = signals.fold(FAIL, |otherwise, signal| {
                    self.ask(Atom::Latched(signal as u32), passed, otherwise)
                });
            }
            Trigger::After(delay) => {
                let bit = 1 << self.program.states[state.0].timers.len();
                let due = self.due(transition, delay);
                self.program.states[state.0].timers.push((due.clone(), bit));
                guard = self.ask(due, guard, FAIL);
                if self
                    .plan
                    .outcomes_of(transition)
                    .any(|outcome| !self.plan.leaves_source(&self.plan[outcome]))
                {
                    (guard, mark) = (
                        self.ask(Atom::Marked(id(state), bit), FAIL, guard),
                        Some((id(state), bit)),
                    );
                }
            }
            Trigger::Event(pattern) => {
                for one in &pattern.alternatives {
                    match self
                        .catalogue
                        .events
                        .iter()
                        .position(|name| *name == one.name.rust)
                    {
                        Some(event) => events.push(event as u32),
                        None => self
                            .rebuild(&one.name.loc, &format!("the new event `{}`", one.name.text)),
                    }
                }
            }
            _ => {}
        }
        let rule = Rule {
            id: self.reported(transition),
            events: events.into(),
            guard,
            decision: self.decision(&self.plan.decisions[transition.0], transition, mark),
        };
        let lists = &mut self.program.states[state.0];
        match written.trigger {
            Trigger::Event(_) => &mut lists.events,
            Trigger::Always => &mut lists.always,
            Trigger::Done => &mut lists.done,
            _ => &mut lists.polled,
        }
        .push(rule);
    }

    fn due(&mut self, transition: TransitionId, delay: &Delay) -> Atom {
        let (old, state) = (self.compiled.model, self.model[transition].source);
        if let Delay::Fixed(quanta) = *delay {
            return Atom::Due(
                id(state),
                Limit {
                    quanta,
                    seconds: quanta as f64 / 1e9,
                },
            );
        }
        let text = |model: &Model, id: TransitionId| describe::trigger(model, &model[id].trigger);
        let same = old
            .transitions_of(state)
            .find(|&other| old.is_rule(other) && text(old, other) == text(self.model, transition));
        if same.is_none() {
            self.rebuild(
                &self.model[transition].loc,
                "a delay that this state does not yet work out on entry",
            );
        }
        Atom::Evaluated(same.map_or(0, |same| same.0 as u32))
    }

    fn decision(
        &mut self,
        decision: &Decision<'_>,
        transition: TransitionId,
        mark: Option<(u16, u32)>,
    ) -> Next {
        let (model, plan, loc) = (self.model, self.plan, &self.model[transition].loc);
        match decision {
            // The checks refuse a `match` in a rule.
            Decision::Nothing | Decision::Match(..) => FAIL,
            Decision::Take(outcome) => {
                let take = TAKE + self.outcome(&plan[*outcome], mark) as Next;
                match plan[*outcome].change.as_ref().map(|change| &change.skip) {
                    Some(Skip::Active(states)) => states.iter().fold(SKIP, |then, &state| {
                        self.ask(Atom::In(id(state)), then, take)
                    }),
                    Some(Skip::Recalled(memory)) => {
                        let memory = self.memory(*memory, loc);
                        let active = self.ask(Atom::RecallsActive(memory), SKIP, take);
                        self.ask(
                            Atom::Recalls(memory, below(model, model[transition].source)),
                            active,
                            take,
                        )
                    }
                    Some(Skip::Never) | None => take,
                }
            }
            Decision::If(branches, otherwise) => {
                let last = self.decision(otherwise, transition, mark);
                branches.iter().rev().fold(last, |otherwise, (test, then)| {
                    let then = self.decision(then, transition, mark);
                    let (atom, otherwise) = match *test {
                        Test::Cond(cond) => {
                            return self.condition(cond, transition, then, otherwise);
                        }
                        Test::Recalls(memory, state) => (
                            Atom::Recalls(self.memory(memory, loc), below(model, state)),
                            otherwise,
                        ),
                        Test::HasHistory {
                            state,
                            memory,
                            exits,
                        } => {
                            let recorded = match memory {
                                Some(memory) => {
                                    Atom::Recalls(self.memory(memory, loc), below(model, state))
                                }
                                None => Atom::HasLeft(self.saved(state, loc)),
                            };
                            (
                                recorded,
                                if exits {
                                    self.ask(Atom::In(id(state)), then, otherwise)
                                } else {
                                    otherwise
                                },
                            )
                        }
                    };
                    self.ask(atom, then, otherwise)
                })
            }
        }
    }

    /// Adds an outcome, and returns its index.
    fn outcome(&mut self, outcome: &plan::Outcome<'_>, mark: Option<(u16, u32)>) -> usize {
        let written = &self.model[outcome.transition];
        let lowered = Outcome {
            id: self.reported(outcome.transition),
            source: Scope(id(written.source), self.model[written.source].end as u16),
            ends_list: outcome.ends_list || !written.trigger.is_polled(),
            settles: matches!(written.trigger, Trigger::Always | Trigger::Done),
            mark,
            effects: written
                .effects
                .iter()
                .filter_map(|effect| self.effect(effect, outcome.transition))
                .collect(),
            change: outcome
                .change
                .as_ref()
                .map(|change| self.change(change, outcome.transition)),
        };
        self.program.outcomes.push(lowered);
        self.program.outcomes.len() - 1
    }

    fn effect(
        &mut self,
        effect: &Effect,
        transition: TransitionId,
    ) -> Option<(u32, Vec<Constant>)> {
        let (model, written) = (self.model, &self.model[transition]);
        let found = self
            .catalogue
            .effects
            .find(model, effect, written.source)
            .filter(|_| self.sees_step(effect, transition));
        if found.is_none() {
            self.rebuild(
                &written.loc,
                "an action or a raised event with a new payload",
            );
        }
        let mut constants = Vec::new();
        if let Effect::Action(Construct::Data(_, fields))
        | Effect::Raise(Construct::Data(_, fields)) = effect
        {
            for field in fields {
                constants.extend(
                    reload::adjustable(model, effect, field)
                        .map(|(ty, constant)| self.constant(constant, &ty, &field.1.loc)),
                );
            }
        }
        Some((found? as u32, constants))
    }

    /// A constant for a place of the primitive type `ty`.
    fn constant(
        &mut self,
        constant: &tickstate_compiler::syntax::Constant,
        ty: &str,
        loc: &Loc,
    ) -> Constant {
        let constant = Constant(constant.clone());
        if !constant.is_a(ty) {
            self.diags.error(
                loc,
                format!("this value is not a `{ty}`, which its place needs"),
            );
        }
        constant
    }

    /// False if a piece of Rust reads the clock's step, which this transition does not have.
    fn sees_step(&self, piece: &impl Keyed, transition: TransitionId) -> bool {
        let step = self
            .model
            .clock
            .step
            .as_ref()
            .map(|(name, _)| tickstate_compiler::names::unraw(name));
        self.model[transition].trigger.is_polled()
            || step.is_none_or(|step| !piece.mentions().has(&step))
    }

    fn arbiter(&mut self) {
        let (model, plan) = (self.model, self.plan);
        let rules = self
            .shapes
            .requests
            .iter()
            .zip(&model.requests)
            .map(|(compiled, request)| crate::__private::Rule {
                priority: request.rule.priority,
                duration: request
                    .rule
                    .duration
                    .as_ref()
                    .map_or(0, |(ticks, _)| *ticks),
                urgent: request.rule.urgent,
                lane: request.lane.0 as u16,
                ..*compiled
            });
        self.program.requests = rules.collect();
        // With its last link removed, a machine has two columns of "no link" for each state.
        self.program.routes = plan.routes.as_ref().map_or_else(
            || std::vec![u8::MAX; 4 * model.states.len()],
            plan::Routes::bytes,
        );
        for outcome in plan
            .routes
            .iter()
            .flat_map(|routes| &routes.links)
            .filter_map(|&link| plan.outcomes_of(link).next())
        {
            let index = self.outcome(&plan[outcome], None);
            self.program.links.push(index);
        }
    }
}

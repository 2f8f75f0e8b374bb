//! Links the steps of an edited file with the pieces that were compiled, and refuses what is not
//! among them.

mod change;
pub(crate) mod condition;
mod steps;

use core::ops::Range;
use std::collections::HashMap;
use std::vec::Vec;

use tickstate_compiler::describe;
use tickstate_compiler::diagnostic::Diagnostics;
use tickstate_compiler::lower::{list_of, rules};
use tickstate_compiler::model::{
    self, Construct, Effect, HOST, Model, StateId, TransitionId, Trigger,
};
use tickstate_compiler::plan::{self, Plan};
use tickstate_compiler::reload::{self, Catalogue, Keyed};
use tickstate_compiler::source::Loc;

use super::bound::Constant;
use super::load::Compiled;
use super::program::{Delay, Program, Scope, State, Test};
use tickstate_compiler::interpret::{END, Jumps, Link, NO, Next, YES};

struct Linker<'a, 'm> {
    shapes: &'a Compiled,
    compiled: &'a Plan<'m>,
    catalogue: Catalogue,
    /// The index of each step that the machine has compiled for its rules.
    compiled_steps: HashMap<tickstate_compiler::steps::Step, u32>,
    plan: &'a Plan<'m>,
    model: &'m Model,
    diags: &'a mut Diagnostics,
    program: Program,
    /// The transition that is being linked.
    transition: TransitionId,
    /// The place in the program of each of the plan's restores that has been written.
    restores: Vec<Option<usize>>,
    /// How many conditions have stood as operands.
    branches: usize,
}

fn id(state: StateId) -> u16 {
    state.0 as u16
}

fn states(ids: Range<usize>) -> Scope {
    Scope(ids.start as u16, ids.end as u16)
}

pub(super) fn program<'m>(
    shapes: &Compiled,
    compiled: &Plan<'m>,
    plan: &Plan<'m>,
    diags: &mut Diagnostics,
) -> Program {
    let model = plan.model;
    let state = |state: StateId| State {
        lists: Default::default(),
        timers: Vec::new(),
        lane: model[state].lane.0,
        subtree: states(state.0..model[state].end),
    };
    let mut transitions = std::vec![usize::MAX; compiled.model.transitions.len()];
    for state in model.state_ids() {
        let own = |model: &'m Model| model.transitions_of(state).filter(|&id| !model.is_rule(id));
        for (old, new) in own(compiled.model).zip(own(model)) {
            transitions[old.0] = new.0;
        }
    }
    transitions.extend(0..model.transitions.len());
    let mut linker = Linker {
        shapes,
        compiled,
        catalogue: Catalogue::new(compiled),
        compiled_steps: rules::compiled_steps(compiled)
            .into_iter()
            .zip(0..)
            .collect(),
        plan,
        model,
        diags,
        program: Program {
            states: model.state_ids().map(state).collect(),
            settles: plan.settles,
            transitions,
            graph: crate::reload::load::OwnedGraph::new(plan),
            ..Program::default()
        },
        transition: TransitionId(0),
        restores: std::vec![None; plan.restores.len()],
        branches: 0,
    };
    for id in model.transition_ids().filter(|&id| model.is_rule(id)) {
        linker.rule(id);
    }
    linker.arbiter();
    linker.program
}

impl Linker<'_, '_> {
    fn rebuild(&mut self, loc: &Loc, what: &str) {
        reload::rebuild(self.diags, loc, what);
    }

    fn ask(&mut self, test: Test, then: Next, otherwise: Next) -> Next {
        self.program.steps.ask(test, then, otherwise)
    }

    /// The steps of a transition, or of one of its phases.
    fn whole(&mut self, steps: &[tickstate_compiler::steps::Step]) -> Next {
        self.steps(steps, END, &Jumps::answering(NO, YES))
    }

    fn rule(&mut self, transition: TransitionId) {
        let written = &self.model[transition];
        self.transition = transition;
        match &written.trigger {
            Trigger::Link { .. } => return,
            Trigger::After(delay) => {
                let bit = plan::mark(self.model, transition).unwrap_or(0);
                let timer = (self.delay(delay), bit);
                self.program.states[written.source.0].timers.push(timer);
            }
            _ => {}
        }
        let start = self.whole(&rules::transition(self.plan, transition));
        let lists = &mut self.program.states[written.source.0].lists;
        lists[list_of(&written.trigger) as usize].push(start);
    }

    /// An operand is evaluated by the compiled `after` of the same state that has the same delay.
    fn delay(&mut self, delay: &model::Delay) -> Delay {
        if let model::Delay::Fixed(quanta) = *delay {
            let seconds = quanta as f64 / 1e9;
            return Delay::Fixed { quanta, seconds };
        }
        let old = self.compiled.model;
        let written = &self.model[self.transition];
        let text = describe::trigger(self.model, &written.trigger, HOST);
        let mut rules = old
            .transitions_of(written.source)
            .filter(|&id| old.is_rule(id));
        let same = rules.find(|&id| describe::trigger(old, &old[id].trigger, HOST) == text);
        if same.is_none() {
            self.rebuild(
                &written.loc,
                "a delay that this state does not yet work out on entry",
            );
        }
        Delay::Evaluated(same.map_or(0, |same| same.0 as u32))
    }

    /// An effect of the catalogue, with the constants of its payload.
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
                match effect {
                    Effect::Set(..) | Effect::Call(_) => "a new `set` or `call`",
                    _ => "an action or a raised event with a new payload",
                },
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
                std::format!("this value is not a `{ty}`, which its place needs"),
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
        for &link in plan.routes.iter().flat_map(|routes| &routes.links) {
            self.transition = link;
            let start = self.whole(&rules::link(plan, link));
            self.program.links.push(start);
        }
    }
}

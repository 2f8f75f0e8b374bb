//! How much code some steps become once rustc has inlined all that they call.

use std::collections::BTreeMap;

use crate::model::{Effect, Moment};
use crate::plan::Plan;
use crate::steps::{self, Op, Program, Routine, Step, Test};
use crate::tokens;

const TOKENS_IN_A_LINE: usize = 24;

/// Weighs steps in lines of code.
pub struct Scale<'p> {
    plan: &'p Plan<'p>,
    program: &'p Program,
    routines: BTreeMap<Routine, usize>,
}

impl<'p> Scale<'p> {
    pub fn new(plan: &'p Plan<'p>, program: &'p Program) -> Self {
        let routines = BTreeMap::new();
        Self {
            plan,
            program,
            routines,
        }
    }

    pub fn weigh(&mut self, steps: &[Step]) -> usize {
        let mut weight = 0;
        steps::each_step(steps, &mut |step| {
            if let Step::Do(op) = step {
                weight += self.op(*op);
            }
            step.each_test(&mut |test| weight += usize::from(matches!(test, Test::Condition(_))));
        });
        for routine in steps::calls(steps) {
            if !self.routines.contains_key(&routine) {
                let own = self.weigh(&self.program.routines[&routine]);
                self.routines.insert(routine, own);
            }
            weight = weight.saturating_add(self.routines[&routine]);
        }
        weight
    }

    fn op(&self, op: Op) -> usize {
        let model = self.plan.model;
        let lines = |effect: &Effect| match effect {
            Effect::Run(code) => 1 + tokens::count(&code.tokens) / TOKENS_IN_A_LINE,
            _ => 1,
        };
        match op {
            Op::Hook(state, Moment::Tick) => {
                let hooks = model[state].hooks.iter();
                let hooks = hooks.filter(|hook| hook.moment == Moment::Tick);
                hooks.map(|hook| lines(&hook.effect)).sum()
            }
            Op::Effects(id) | Op::EffectsAndCommit(id) => {
                self.plan[id].effects.iter().copied().map(lines).sum()
            }
            Op::Hook(..)
            | Op::TickHooks(..)
            | Op::MachineHook(..)
            | Op::UsedHook(..)
            | Op::Commit(_)
            | Op::Arm(_)
            | Op::Record(_) => 1,
            _ => 0,
        }
    }
}

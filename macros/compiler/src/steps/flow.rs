//! Whether each routine can fail, and whether it can await.

use std::collections::BTreeMap;

use super::{Move, Op, Program, Routine, Step, Subject, Test, each_step};
use crate::model::{Flow, HOST, Moment, ROOT};
use crate::plan::Plan;

/// The flow of each routine: that of its own code, and of the routines that it calls.
pub fn flows(plan: &Plan<'_>, program: &Program) -> BTreeMap<Routine, Flow> {
    let mut search = Search {
        plan,
        program,
        flows: BTreeMap::new(),
    };
    if plan.model.flow() != Flow::PLAIN {
        for &routine in program.routines.keys() {
            search.routine(routine);
        }
    }
    search.flows
}

struct Search<'p> {
    plan: &'p Plan<'p>,
    program: &'p Program,
    flows: BTreeMap<Routine, Flow>,
}

impl Search<'_> {
    /// No routine calls itself, and calls nest only as deep as states do.
    fn routine(&mut self, routine: Routine) -> Flow {
        if let Some(&flow) = self.flows.get(&routine) {
            return flow;
        }
        let mut flow = Flow::PLAIN;
        each_step(&self.program.routines[&routine], &mut |step| {
            flow = flow
                | match *step {
                    Step::Do(op) => self.op(op),
                    Step::Switch(Subject::Match(id), ..) => self.plan.match_flow(id),
                    Step::Switch(Subject::Choice(id), ..) => self.plan[id].choice.flow(),
                    Step::Fail => Flow {
                        fails: true,
                        awaits: false,
                    },
                    _ => Flow::PLAIN,
                };
            step.each_test(&mut |test| flow = flow | self.test(test));
        });
        self.flows.insert(routine, flow);
        flow
    }

    fn op(&mut self, op: Op) -> Flow {
        let plan = self.plan;
        match op {
            Op::Call(routine) => self.routine(routine),
            Op::Hook(state, moment) => plan.hook_flow(state, moment, 0),
            Op::TickHooks(state, group) => plan.hook_flow(state, Moment::Tick, group),
            Op::ExitSuspended(owner) => self.routine(Routine::MoveBelow(Move::Unwind, owner)),
            Op::StartCountdown(id) => plan[id].delay.flow(),
            Op::UsedHook(id, moment, _) => plan.machine_hook_flow(id, moment),
            Op::MachineHook(moment, _) => plan.machine_hook_flow(HOST, moment),
            Op::Effects(id) => plan.effects_flow(id),
            Op::Commit(id) => plan.commit_flow(id, false),
            Op::EffectsAndCommit(id) => plan.commit_flow(id, true),
            Op::CommitInitial => plan.entry_flow(&plan.start, true),
            Op::CommitWanted => plan.flow_below(ROOT),
            Op::Pick(id) => plan.initial_flow(plan[id].transition),
            Op::Arm(id) => plan.delay_flow(id),
            _ => Flow::PLAIN,
        }
    }

    fn test(&mut self, test: &Test) -> Flow {
        let plan = self.plan;
        match *test {
            Test::Call(routine) => self.routine(routine),
            Test::Fails(routine) => Flow {
                fails: false,
                ..self.routine(routine)
            },
            Test::Condition(id) => plan[id].cond.flow(),
            Test::Busy(state) => plan.busy_flow(state),
            Test::Subset(at) => plan.model.subsets[at].condition.flow(),
            _ => Flow::PLAIN,
        }
    }
}

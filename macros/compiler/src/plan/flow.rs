//! Whether the code behind each id can fail, and whether it can await.

use super::{Entry, MatchId, OutcomeId, Plan};
use crate::model::{
    Cond, Delay, Flow, MachineMoment, Moment, ROOT, StateId, Target, TransitionId, UseId,
};

impl Plan<'_> {
    /// One group of the hooks of `state`.
    pub fn hook_flow(&self, state: StateId, moment: Moment, group: usize) -> Flow {
        if self.model.flow() == Flow::PLAIN {
            return Flow::PLAIN;
        }
        let groups = self.model.hook_groups(state, moment);
        groups[group].iter().map(|it| it.effect.flow()).collect()
    }

    /// `on_enter`, `on_exit` or `on_transition`.
    pub fn machine_hook_flow(&self, written_in: UseId, moment: MachineMoment) -> Flow {
        let hooks = self
            .model
            .machine_hooks
            .iter()
            .filter(|it| it.moment == moment && it.written_in == written_in);
        hooks.map(|it| it.body.flow).collect()
    }

    /// The `busy` of a state.
    pub fn busy_flow(&self, state: StateId) -> Flow {
        self.model[state]
            .busy
            .iter()
            .map(|(_, cond)| cond.flow())
            .collect()
    }

    /// The delay of a timer.
    pub fn delay_flow(&self, id: TransitionId) -> Flow {
        self.model[id]
            .trigger
            .delay()
            .map(Delay::flow)
            .unwrap_or_default()
    }

    /// The value and the guards of a `match`.
    pub fn match_flow(&self, id: MatchId) -> Flow {
        let guards = self[id].arms.iter().filter_map(|arm| arm.guard);
        guards.map(Cond::flow).collect::<Flow>() | self[id].scrutinee.flow
    }

    /// The `do` of an outcome.
    pub fn effects_flow(&self, id: OutcomeId) -> Flow {
        self[id].effects.iter().map(|it| it.flow()).collect()
    }

    /// The values and the defaults of an outcome, and first its `do` if that is wanted.
    pub fn commit_flow(&self, id: OutcomeId, with_effects: bool) -> Flow {
        let Some(change) = self[id]
            .change
            .as_ref()
            .filter(|_| self.model.flow() != Flow::PLAIN)
        else {
            return Flow::PLAIN;
        };
        Flow::of_pieces(|visit| self.each_piece(id, with_effects, visit))
            | self.entry_flow(&change.entry, change.scope.inclusive)
    }

    /// The defaults and each `initial =>` of what `top` may enter.
    pub fn entry_flow(&self, top: &Entry, inclusive: bool) -> Flow {
        let mut flow = Flow::PLAIN;
        for entry in top.certain() {
            if inclusive || entry.state != top.state {
                flow = flow | self.defaults_flow(entry.state);
            }
            if entry.below.is_dynamic() {
                flow = flow | self.flow_below(entry.state);
            }
        }
        flow
    }

    /// The same for whatever may be entered below `top`.
    pub fn flow_below(&self, top: StateId) -> Flow {
        let model = self.model;
        if model.flow() == Flow::PLAIN {
            return Flow::PLAIN;
        }
        let defaults = model.subtree(top).skip(1).map(|it| self.defaults_flow(it));
        let initials = model
            .subtree(top)
            .filter_map(|it| model[it].initial_transition);
        defaults
            .chain(initials.map(|id| self.initial_flow(id)))
            .collect()
    }

    fn defaults_flow(&self, state: StateId) -> Flow {
        let fields = self.model[state].fields.iter().filter(|_| state != ROOT);
        fields
            .filter_map(|&it| Some(self.model[it].default.as_ref()?.flow))
            .collect()
    }

    /// The tree and the values of an `initial =>`.
    pub fn initial_flow(&self, id: TransitionId) -> Flow {
        let transition = &self.model[id];
        let mut flow: Flow = transition
            .conditions()
            .into_iter()
            .map(Cond::flow)
            .collect();
        transition.target.each_target(&mut |target| {
            if let Target::Match { scrutinee, .. } = target {
                flow = flow | scrutinee.flow;
            } else if let Target::Choice(choice) = target {
                flow = flow | choice.flow();
            }
        });
        let values = |it: OutcomeId| Flow::of_pieces(|visit| self.each_piece(it, false, visit));
        flow | self.outcomes_of(id).map(values).collect()
    }
}

//! The actions that one step returns, and the events that it may raise.

use std::collections::HashMap;

use crate::model::{Code, Construct, Effect, HOST, Moment, StateId, Trigger};
use crate::plan::{Plan, count_actions};
use crate::steps::Op;

/// Stands for a count that has no bound.
pub const ANY_NUMBER: usize = usize::MAX;

/// The variant of an event, where that is known.
pub type Variant = Option<usize>;

/// What a step puts out.
#[derive(Default)]
pub struct Output {
    pub actions: usize,
    /// Each event, and how often at most.
    pub raised: Vec<(Variant, usize)>,
}

/// Tells the output of each step.
pub struct Outputs<'p> {
    plan: &'p Plan<'p>,
    /// The variants that patterns name.
    variants: HashMap<&'p str, usize>,
}

impl<'p> Outputs<'p> {
    pub fn new(plan: &'p Plan<'p>) -> Self {
        let mut variants = HashMap::new();
        for transition in plan.model.transitions.iter().filter(|_| plan.model.raises) {
            if let Trigger::Event(pattern) = &transition.trigger {
                let named = pattern.alternatives.iter();
                variants.extend(named.map(|one| (one.name.rust.as_str(), one.variant)));
            }
        }
        Self { plan, variants }
    }

    /// The output of `op` itself, without that of a routine which it calls.
    pub fn of(&self, op: Op) -> Output {
        let model = self.plan.model;
        if !model.raises && model.actions.is_none() {
            return Output::default();
        }
        let hooks = |state: StateId, moment: Moment, group: usize| {
            let groups = model.hook_groups(state, moment);
            self.of_effects(groups[group].iter().map(|hook| &hook.effect).collect())
        };
        let (written_in, moment) = match op {
            Op::Hook(state, moment) => return hooks(state, moment, 0),
            Op::TickHooks(state, group) => return hooks(state, Moment::Tick, group),
            Op::Effects(id) | Op::EffectsAndCommit(id) => {
                return self.of_effects(self.plan[id].effects.clone());
            }
            Op::MachineHook(moment, _) => (HOST, moment),
            Op::UsedHook(id, moment, _) => (id, moment),
            _ => return Output::default(),
        };
        let hooks = model.machine_hooks.iter();
        let hooks = hooks.filter(|it| it.moment == moment && it.written_in == written_in);
        Output {
            actions: 0,
            raised: hooks.flat_map(|it| self.raised_by(&it.body)).collect(),
        }
    }

    fn of_effects(&self, effects: Vec<&Effect>) -> Output {
        let mut raised = Vec::new();
        for effect in &effects {
            match effect {
                Effect::Raise(Construct::Data(name, _)) => {
                    raised.push((self.variant(&name.rust), 1));
                }
                Effect::Action(Construct::Data(..)) | Effect::Set(..) | Effect::Call(_) => {}
                Effect::Run(code)
                | Effect::Action(Construct::Rust(code) | Construct::Variant(_, code))
                | Effect::Raise(Construct::Rust(code) | Construct::Variant(_, code)) => {
                    raised.extend(self.raised_by(code));
                }
            }
        }
        let actions = count_actions(effects);
        Output { actions, raised }
    }

    fn raised_by(&self, code: &Code) -> impl Iterator<Item = (Variant, usize)> {
        code.raises.iter().map(|raise| {
            let variant = raise.variant.as_ref().and_then(|name| self.variant(name));
            (variant, if raise.repeats { ANY_NUMBER } else { 1 })
        })
    }

    /// A name that no pattern has may be a constant, and so any variant.
    fn variant(&self, name: &str) -> Variant {
        self.variants.get(name).copied()
    }
}

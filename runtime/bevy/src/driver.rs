//! Tells the world what the calls of a machine do.

use bevy_ecs::prelude::*;
use bevy_ecs::system::{ParallelCommands, SystemParam};
use tickstate::graph::{State, Transition};
use tickstate::{Machine, Observer};

use crate::changes::{Change, Changes};
use crate::{Entered, Exited, Outcome};

/// The `NameState` of each state in `M::GRAPH`.
#[derive(Resource)]
pub(crate) struct States<M: Machine + Component>(Vec<Option<M::State>>);

impl<M: Machine + Component> Default for States<M> {
    fn default() -> Self {
        Self(M::GRAPH.states().map(|it| it.name().parse().ok()).collect())
    }
}

/// The system parameter through which machines of the type `M` are called. It needs only `&self`,
/// so it also serves `par_iter_mut`.
#[derive(SystemParam)]
pub struct Driver<'w, 's, M: Machine + Component> {
    #[system_param(validation_message = "add a `MachinePlugin` for this machine to the app")]
    states: Res<'w, States<M>>,
    #[cfg(feature = "egui")]
    panels: Res<'w, crate::EntityPanels<M>>,
    changes: Deferred<'s, Changes<M>>,
    commands: ParallelCommands<'w, 's>,
}

impl<M: Machine + Component> Driver<'_, '_, M> {
    /// Makes one call of the machine of `entity`, such as `|it| machine.observed(it).tick(..)`, and returns
    /// its step without the actions.
    ///
    /// As with `Commands`, the rest happens after the system: [`Exited`] and [`Entered`] are triggered in the order that
    /// the states changed, and each action is written as an [`Action`](crate::Action).
    #[inline(always)]
    pub fn run<O: Outcome>(
        &self,
        entity: Entity,
        call: impl FnOnce(&mut Reporter<'_, M>) -> O,
    ) -> O::Rest {
        let mut reporter = Reporter {
            entity,
            states: &self.states,
            changes: &self.changes,
            #[cfg(feature = "egui")]
            panels: self.panels.of(entity),
        };
        call(&mut reporter).__send(entity, &self.commands)
    }
}

/// The observer that a [`Driver`] lends to one call.
pub struct Reporter<'a, M: Machine + Component> {
    entity: Entity,
    states: &'a States<M>,
    changes: &'a Changes<M>,
    #[cfg(feature = "egui")]
    panels: Option<&'a crate::EntityPanels<M>>,
}

impl<M: Machine + Component> Reporter<'_, M> {
    /// Notes a change of `state`, unless that is new in a chart and so has no `NameState`.
    #[inline(always)]
    fn note(&self, state: State<'_>, change: impl FnOnce(Entity, M::State) -> Change<M>) {
        if let Some(state) = state.compiled_index().and_then(|it| self.states.0[it]) {
            self.changes.push(change(self.entity, state));
        }
    }

    /// Lets `tell` report to the panels, if they follow this entity.
    #[inline(always)]
    fn to_panels(&self, _tell: impl FnOnce(&mut dyn Observer)) {
        #[cfg(feature = "egui")]
        if let Some(panels) = self.panels {
            panels.tell(_tell);
        }
    }
}

impl<M: Machine + Component> Observer for Reporter<'_, M> {
    #[inline(always)]
    fn exit(&mut self, state: State<'_>) {
        self.note(state, |entity, state| {
            Change::Exited(Exited { entity, state })
        });
        self.to_panels(|it| it.exit(state));
    }

    #[inline(always)]
    fn enter(&mut self, state: State<'_>) {
        self.note(state, |entity, state| {
            Change::Entered(Entered { entity, state })
        });
        self.to_panels(|it| it.enter(state));
    }

    #[inline(always)]
    fn tick(&mut self, elapsed: f64) {
        self.to_panels(|it| it.tick(elapsed));
    }

    #[inline(always)]
    fn guard(&mut self, transition: Transition<'_>, passed: bool) {
        self.to_panels(|it| it.guard(transition, passed));
    }

    #[inline(always)]
    fn transition(&mut self, transition: Transition<'_>) {
        self.to_panels(|it| it.transition(transition));
    }

    #[inline(always)]
    fn suspend(&mut self, state: State<'_>) {
        self.to_panels(|it| it.suspend(state));
    }

    #[inline(always)]
    fn resume(&mut self, state: State<'_>) {
        self.to_panels(|it| it.resume(state));
    }

    #[inline(always)]
    fn score(&mut self, transition: Transition<'_>, arm: &str, value: f64) {
        self.to_panels(|it| it.score(transition, arm, value));
    }
}

//! The egui panels, for one entity at a time.

use std::marker::PhantomData;
use std::sync::{Mutex, PoisonError};

use bevy_ecs::prelude::*;
use tickstate::inspect::Inspect;
use tickstate::{Graph, Observer};
use tickstate_egui::Panels;
use tickstate_egui::egui::Context;

/// The debug overlay and the live graph of one chosen machine of the type `M`. A
/// [`MachinePlugin`](crate::MachinePlugin) adds this resource, and a [`Driver`](crate::Driver) reports to it.
#[derive(Resource)]
pub struct EntityPanels<M: Component> {
    entity: Option<Entity>,
    // A driver reports through a shared reference, from any thread.
    panels: Mutex<Panels<Entity>>,
    machine: PhantomData<M>,
}

impl<M: Component> EntityPanels<M> {
    /// Follows `entity` from now on, or nothing. What was recorded of another entity is forgotten.
    pub fn follow(&mut self, entity: impl Into<Option<Entity>>) {
        let entity: Option<Entity> = entity.into();
        if std::mem::replace(&mut self.entity, entity) != entity {
            self.panels().clear();
        }
    }

    /// The entity that is followed.
    #[must_use]
    pub fn followed(&self) -> Option<Entity> {
        self.entity
    }

    /// The panels themselves, to open them, change their keys or show an error. A contributor is told the entity.
    pub fn panels(&mut self) -> &mut Panels<Entity> {
        self.panels
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads the keys and shows each open panel, if the followed entity is among `machines`. `graph` is
    /// `Name::GRAPH`, or that of the rules or the chart that the machine runs.
    pub fn show(&mut self, ctx: &Context, graph: Graph<'_>, machines: &Query<&M>)
    where
        M: Inspect,
    {
        let Some(entity) = self.entity else { return };
        if let Ok(machine) = machines.get(entity) {
            self.panels().show(ctx, graph, machine, &entity);
        }
    }

    /// These panels, if they follow `entity`.
    #[inline]
    pub(crate) fn of(&self, entity: Entity) -> Option<&Self> {
        (self.entity == Some(entity)).then_some(self)
    }

    #[cold]
    pub(crate) fn tell(&self, tell: impl FnOnce(&mut dyn Observer)) {
        tell(&mut *self.panels.lock().unwrap_or_else(PoisonError::into_inner));
    }
}

impl<M: Component> Default for EntityPanels<M> {
    fn default() -> Self {
        Self {
            entity: None,
            panels: Mutex::default(),
            machine: PhantomData,
        }
    }
}

//! The entity events of states, and the list in which they wait for the end of a system.

use std::sync::{Mutex, PoisonError};

use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemBuffer, SystemMeta};
use bevy_ecs::world::DeferredWorld;
use tickstate::Machine;

/// Triggered on an entity whose machine has entered a state.
#[derive(EntityEvent)]
pub struct Entered<M: Machine + Component> {
    /// The entity that was given to the driver.
    pub entity: Entity,
    /// The state. The machine may have left it again by now.
    pub state: M::State,
}

/// Triggered on an entity whose machine has left a state.
#[derive(EntityEvent)]
pub struct Exited<M: Machine + Component> {
    /// The entity that was given to the driver.
    pub entity: Entity,
    /// The state. The machine may have entered it again by now.
    pub state: M::State,
}

pub(crate) enum Change<M: Machine + Component> {
    Entered(Entered<M>),
    Exited(Exited<M>),
}

/// What the machines have done in one run of a system. All threads share the list, since two parallel
/// passes may call one machine on different threads.
pub(crate) struct Changes<M: Machine + Component>(Mutex<Vec<Change<M>>>);

impl<M: Machine + Component> Changes<M> {
    /// Most calls change no state, so this stays out of their code.
    #[cold]
    #[inline(never)]
    pub fn push(&self, change: Change<M>) {
        (self.0.lock().unwrap_or_else(PoisonError::into_inner)).push(change);
    }

    fn list(&mut self) -> &mut Vec<Change<M>> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<M: Machine + Component> Default for Changes<M> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<M: Machine + Component> SystemBuffer for Changes<M> {
    fn apply(&mut self, _: &SystemMeta, world: &mut World) {
        trigger(self.list(), world);
    }

    fn queue(&mut self, _: &SystemMeta, mut world: DeferredWorld) {
        let mut list: Vec<Change<M>> = std::mem::take(self.list());
        (world.commands()).queue(move |world: &mut World| trigger(&mut list, world));
    }
}

/// Empties the list.
fn trigger<M: Machine + Component>(list: &mut Vec<Change<M>>, world: &mut World) {
    // An event gets its key with its first observer.
    if world.event_key::<Entered<M>>().is_none() && world.event_key::<Exited<M>>().is_none() {
        return list.clear();
    }
    for change in list.drain(..) {
        match change {
            Change::Entered(event) => world.trigger(event),
            Change::Exited(event) => world.trigger(event),
        }
        // As after a command, so that the next observer sees what this one has done.
        world.flush();
    }
}

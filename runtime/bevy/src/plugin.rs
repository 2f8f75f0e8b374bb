//! What an app needs for one type of machine.

use bevy_app::{App, Plugin, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use tickstate::Machine;

use crate::driver::States;
use crate::{Action, marker};

/// A part of the plugin that is generic over a type of its own. It is told the schedule of the markers.
type Part = Box<dyn Fn(&mut App, InternedScheduleLabel) + Send + Sync>;

/// Readies an app for machines of the type `M`, a `Name` or a `NameLive`. It ticks none of them:
/// your own system does that, through a [`Driver`](crate::Driver).
#[must_use]
pub struct MachinePlugin<M> {
    schedule: InternedScheduleLabel,
    parts: Vec<Part>,
    machine: std::marker::PhantomData<fn() -> M>,
}

impl<M: Machine + Component> MachinePlugin<M> {
    /// A plugin with no markers and no actions.
    pub fn new() -> Self {
        Self {
            schedule: PostUpdate.intern(),
            parts: Vec::new(),
            machine: std::marker::PhantomData,
        }
    }

    /// Registers the message [`Action<A>`], where `A` is the machine's `NameAction`.
    pub fn with_actions<A: Send + Sync + 'static>(mut self) -> Self {
        self.parts
            .push(Box::new(|app, _| _ = app.add_message::<Action<A>>()));
        self
    }

    /// Keeps the component `C` on exactly those entities whose machine is in `state`, as a leaf or
    /// as a parent. A marker that is given for several states stands for any of them.
    pub fn with_marker<C: Component + Default>(mut self, state: M::State) -> Self {
        self.parts.push(Box::new(move |app, schedule| {
            marker::add::<M, C>(app, schedule, state);
        }));
        self
    }

    /// Runs [`MarkerSystems`](crate::MarkerSystems) in `schedule`, in place of `PostUpdate`.
    pub fn with_schedule(mut self, schedule: impl ScheduleLabel) -> Self {
        self.schedule = schedule.intern();
        self
    }
}

impl<M: Machine + Component> Default for MachinePlugin<M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<M: Machine + Component> Plugin for MachinePlugin<M> {
    fn build(&self, app: &mut App) {
        app.init_resource::<States<M>>();
        #[cfg(feature = "egui")]
        app.init_resource::<crate::EntityPanels<M>>();
        for part in &self.parts {
            part(app, self.schedule);
        }
    }
}

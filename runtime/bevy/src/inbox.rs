//! Events that wait on an entity, since a machine can handle one only where its parameters are at hand.

use std::any::type_name;
use std::collections::VecDeque;

use bevy_ecs::prelude::*;

/// The events that have been sent to an entity, oldest first. Give it to each machine with
/// `#[require(Inbox<NameEvent>)]`, and empty it in the system that ticks the machine.
#[derive(Component, Clone, Debug)]
pub struct Inbox<E: Send + Sync + 'static>(VecDeque<E>);

impl<E: Send + Sync + 'static> Inbox<E> {
    /// Adds an event after those that are waiting.
    pub fn push(&mut self, event: E) {
        self.0.push_back(event);
    }

    /// Takes the events one at a time. Any that the loop does not come to stay in the inbox.
    #[inline]
    pub fn drain(&mut self) -> impl Iterator<Item = E> {
        std::iter::from_fn(|| self.0.pop_front())
    }
}

impl<E: Send + Sync + 'static> Default for Inbox<E> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

/// Sends events through `Commands`.
pub trait SendEvent {
    /// Puts `event` in the entity's [`Inbox`]. If the entity is gone or has no inbox for such events, Bevy logs a warning.
    fn send_event<E: Send + Sync + 'static>(&mut self, event: E) -> &mut Self;
}

impl SendEvent for EntityCommands<'_> {
    fn send_event<E: Send + Sync + 'static>(&mut self, event: E) -> &mut Self {
        let send = move |mut entity: EntityWorldMut| -> Result {
            let id: Entity = entity.id();
            let lacking = || {
                let event: &str = type_name::<E>();
                format!(
                    "{id} has no inbox for `{event}`; write `#[require(Inbox<{event}>)]` on its machine"
                )
            };
            entity
                .get_mut::<Inbox<E>>()
                .ok_or_else(lacking)?
                .push(event);
            Ok(())
        };
        self.queue_handled(send, bevy_ecs::error::warn)
    }
}

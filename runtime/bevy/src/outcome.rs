//! Takes the actions out of what a call returns.

use bevy_ecs::prelude::*;
use bevy_ecs::system::ParallelCommands;
use tickstate::{ActionStep, DeferStep, Failed, Step};

/// An action that the machine of an entity has returned. `A` is its `NameAction`.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
pub struct Action<A: Send + Sync + 'static> {
    /// The entity that was given to the driver.
    pub entity: Entity,
    /// What its machine asks for.
    pub action: A,
}

/// What a call of a machine returns: a step, or a `Result` or an `Option` of one.
pub trait Outcome {
    /// The same without its actions.
    type Rest;

    #[doc(hidden)]
    fn __send(self, entity: Entity, commands: &ParallelCommands) -> Self::Rest;
}

impl Outcome for Step {
    type Rest = Self;

    #[inline]
    fn __send(self, _: Entity, _: &ParallelCommands) -> Self {
        self
    }
}

impl<A: Send + Sync + 'static, const N: usize> Outcome for ActionStep<A, N> {
    type Rest = Step;

    #[inline]
    fn __send(self, entity: Entity, commands: &ParallelCommands) -> Step {
        let rest: Step = tickstate::__private::flags(&self);
        if self.actions().len() > 0 {
            let messages = self
                .into_iter()
                .map(move |action| Action { entity, action });
            let write = |world: &mut World| _ = world.write_message_batch(messages);
            commands.command_scope(|mut commands| commands.queue(write));
        }
        rest
    }
}

impl<S: Outcome, E> Outcome for DeferStep<S, E> {
    type Rest = DeferStep<S::Rest, E>;

    #[inline]
    fn __send(self, entity: Entity, commands: &ParallelCommands) -> Self::Rest {
        tickstate::__private::map_deferring(self, |step| step.__send(entity, commands))
    }
}

/// Implements [`Outcome`] for the results that a step can be in, first without actions and then with them.
macro_rules! results {
    ($(<$($kept:ident)?> $plain:ty, $acting:ty;)*) => {$(
        impl<E, $($kept)?> Outcome for Result<$plain, E> {
            type Rest = Self;

            #[inline]
            fn __send(self, _: Entity, _: &ParallelCommands) -> Self {
                self
            }
        }

        /// The actions from before an error are sent too.
        impl<A: Send + Sync + 'static, const N: usize, E, $($kept)?> Outcome
            for Result<$acting, Failed<E, $acting>>
        {
            type Rest = Result<$plain, Failed<E, $plain>>;

            #[inline]
            fn __send(self, entity: Entity, commands: &ParallelCommands) -> Self::Rest {
                match self {
                    Ok(step) => Ok(step.__send(entity, commands)),
                    Err(Failed { error, step }) => {
                        let step: $plain = step.__send(entity, commands);
                        Err(Failed { error, step })
                    }
                }
            }
        }
    )*};
}

results! {
    <> Step, ActionStep<A, N>;
    <V> DeferStep<Step, V>, DeferStep<ActionStep<A, N>, V>;
}

impl<S: Outcome> Outcome for Option<S> {
    type Rest = Option<S::Rest>;

    #[inline]
    fn __send(self, entity: Entity, commands: &ParallelCommands) -> Self::Rest {
        self.map(|step| step.__send(entity, commands))
    }
}

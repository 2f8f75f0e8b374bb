//! Components that stand for states, so that a query can filter by them.

use std::marker::PhantomData;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::InternedScheduleLabel;
use tickstate::Machine;

/// The systems that add and remove markers. They ask each machine that has changed, so it does not
/// matter whether a driver, a plain call or a scene changed it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MarkerSystems;

/// The states of `M` that the marker `C` stands for.
#[derive(Resource)]
struct Marked<M: Machine + Component, C: Component>(Vec<M::State>, PhantomData<C>);

impl<M: Machine + Component, C: Component> Marked<M, C> {
    fn holds(&self, machine: &M) -> bool {
        self.0.iter().any(|&state| machine.is_in(state))
    }
}

pub(crate) fn add<M: Machine + Component, C: Component + Default>(
    app: &mut App,
    schedule: InternedScheduleLabel,
    state: M::State,
) {
    if let Some(mut marked) = app.world_mut().get_resource_mut::<Marked<M, C>>() {
        return marked.0.push(state);
    }
    app.insert_resource(Marked::<M, C>(vec![state], PhantomData))
        .add_systems(schedule, update::<M, C>.in_set(MarkerSystems))
        .add_observer(|removed: On<Remove<M>>, mut commands: Commands| {
            commands.entity(removed.entity).try_remove::<C>();
        });
}

fn update<M: Machine + Component, C: Component + Default>(
    marked: Res<Marked<M, C>>,
    machines: Query<(Entity, &M, Has<C>), Changed<M>>,
    mut commands: Commands,
) {
    let each = |(entity, machine, has_marker): (Entity, &M, bool)| {
        if marked.holds(machine) != has_marker {
            match has_marker {
                true => commands.entity(entity).try_remove::<C>(),
                false => commands.entity(entity).try_insert(C::default()),
            };
        }
    };
    machines.iter().for_each(each);
}

//! The robot in Bevy, one entity each. The argument names the variant, and
//! `benches/suite/src/workloads/robot/engines.rs` has the protocol.

use std::hint::black_box;
use std::time::Instant;

use bevy_app::prelude::*;
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use tickstate::{Graph, Machine};
use tickstate_benches::{Brain, DELTA, by_hand, checksum, words};
use tickstate_bevy::{Driver, Entered, Exited, MachinePlugin};
use tickstate_examples::Vec2;
use tickstate_examples::robot::block::{Robot, RobotState};
use tickstate_examples::robot::{self, Character, Waste};

#[derive(Component)]
struct Body(Character);

#[derive(Resource, Default)]
struct Places(robot::World);

/// The robots of the other workloads, as components.
#[derive(Component, Default)]
struct Unit<R: Send + Sync + 'static>(R);

type Ours = Unit<Robot>;

impl Machine for Ours {
    type State = RobotState;
    const GRAPH: Graph<'static> = Robot::GRAPH;

    fn state(&self) -> RobotState {
        self.0.state()
    }

    fn is_in(&self, state: RobotState) -> bool {
        self.0.is_in(state)
    }

    fn is_finished(&self) -> bool {
        self.0.is_finished()
    }
}

/// One marker for each state.
#[derive(Component, Default)]
struct In<const PLACE: usize>;

fn by_hand(places: Res<Places>, robots: Query<(&mut Unit<by_hand::Robot>, &mut Body)>) {
    for (mut robot, mut body) in robots {
        robot.0.tick(DELTA, &mut body.0, &places.0);
    }
}

fn plain(places: Res<Places>, robots: Query<(&mut Ours, &mut Body)>) {
    for (mut robot, mut body) in robots {
        robot.0.tick(DELTA, &mut body.0, &places.0);
    }
}

fn driven(
    places: Res<Places>,
    driver: Driver<Ours>,
    robots: Query<(Entity, &mut Ours, &mut Body)>,
) {
    for (entity, mut robot, mut body) in robots {
        driver.run(entity, |it| {
            robot.0.observed(it).tick(DELTA, &mut body.0, &places.0)
        });
    }
}

/// Runs one job, and returns the answer.
fn answer<R>(mut app: App, numbers: &[f32]) -> String
where
    R: Brain + Default + Send + Sync + 'static,
    Unit<R>: Component<Mutability = Mutable>,
{
    let [ticks_per_signal, warm_up, frames] = [1, 2, 3].map(|at| numbers[at] as usize);
    let (wastes, starts) = numbers[4..].split_at(128);
    let waste = |it: &[f32]| Waste {
        position: Vec2::new(it[0], it[1]),
    };
    let spawn = |start: &[f32]| {
        let mut robot = R::default();
        if start[3] > 0.0 {
            robot.tell(waste(&start[4..]));
        }
        let body = Body(Character {
            position: Vec2::new(start[0], start[1]),
            battery_charge: start[2],
        });
        app.world_mut().spawn((Unit(robot), body)).id()
    };
    let robots: Vec<Entity> = starts.chunks(6).map(spawn).collect();

    let (mut wastes, mut turn) = (wastes.chunks(2).map(waste).cycle(), 0);
    let mut run = |frames: usize| {
        for _ in 0..frames {
            while let Some(&robot) = robots.get(turn) {
                let unit = app.world_mut().get_mut::<Unit<R>>(robot);
                if let (Some(mut unit), Some(waste)) = (unit, wastes.next()) {
                    unit.0.tell(waste);
                }
                turn += ticks_per_signal;
            }
            turn -= robots.len();
            app.update();
        }
    };
    run(warm_up);
    let start: Instant = Instant::now();
    run(frames);
    let nanos: u128 = start.elapsed().as_nanos();
    let sum: u32 = checksum(robots.iter().flat_map(|&robot| {
        let (unit, body) = app.world().entity(robot).components::<(&Unit<R>, &Body)>();
        words(unit.0.place(), &body.0)
    }));
    format!("{nanos} {sum}")
}

fn run(variant: &str, numbers: &[f32]) -> Result<String> {
    let mut app = App::new();
    app.init_resource::<Places>();
    let plugin = MachinePlugin::<Ours>::new();
    match variant {
        "by-hand" => {
            app.add_systems(Update, by_hand);
            return Ok(answer::<by_hand::Robot>(app, numbers));
        }
        "plain" => app.add_systems(Update, plain),
        "plugin" => app.add_plugins(plugin).add_systems(Update, driven),
        "observers" => (app.add_plugins(plugin).add_systems(Update, driven))
            .add_observer(|it: On<Entered<Ours>>| _ = black_box(it.state))
            .add_observer(|it: On<Exited<Ours>>| _ = black_box(it.state)),
        "markers" => {
            let plugin = plugin
                .with_marker::<In<0>>(RobotState::Idle)
                .with_marker::<In<1>>(RobotState::PickupTrash)
                .with_marker::<In<2>>(RobotState::ThrowTrashAway)
                .with_marker::<In<3>>(RobotState::GoToBattery)
                .with_marker::<In<4>>(RobotState::RechargeBattery);
            app.add_plugins(plugin).add_systems(Update, driven)
        }
        _ => return Err(format!("`{variant}` is not a variant").into()),
    };
    Ok(answer::<Robot>(app, numbers))
}

fn main() -> Result {
    let variant: String = std::env::args().nth(1).unwrap_or_default();
    for line in std::io::stdin().lines() {
        let numbers: Result<Vec<f32>, _> = line?.split(' ').map(str::parse).collect();
        println!("{}", run(&variant, &numbers?)?);
    }
    Ok(())
}

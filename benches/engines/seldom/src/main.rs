//! The robot in seldom_state, one entity each. `benches/suite/src/workloads/robot/engines.rs` has
//! the protocol.

use std::time::Instant;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use seldom_state::prelude::*;
use tickstate_benches::{DELTA, checksum, words};
use tickstate_examples::Vec2;
use tickstate_examples::robot::{self, Character};

#[derive(Component)]
struct Body(Character);

/// The signal.
#[derive(Component)]
struct Told(Option<Vec2>);

#[derive(Component)]
struct Job {
    /// The place of its state in the last frame. It does not act in the frame in which that changes.
    place: u32,
    /// The place and waste of the state that a low battery interrupts.
    resume: (u32, Vec2),
}

#[derive(Resource)]
struct Places(robot::World);

// Sparse sets, as seldom_state advises for states.
#[derive(Clone, Component)]
#[component(storage = "SparseSet")]
struct Idle;

#[derive(Clone, Component)]
#[component(storage = "SparseSet")]
struct PickupTrash(Vec2);

#[derive(Clone, Component)]
#[component(storage = "SparseSet")]
struct ThrowTrashAway(Vec2);

#[derive(Clone, Component)]
#[component(storage = "SparseSet")]
struct GoToBattery;

#[derive(Clone, Component)]
#[component(storage = "SparseSet")]
struct RechargeBattery;

fn machine(world: robot::World) -> StateMachine {
    let low = |In(robot): In<Entity>, bodies: Query<&Body>| {
        (bodies.get(robot)).is_ok_and(|body| body.0.battery_charge < 20.0)
    };
    let told = |In(robot): In<Entity>, told: Query<&Told>| told.get(robot).ok()?.0;
    let at_waste = |In(robot): In<Entity>, robots: Query<(&Body, &PickupTrash)>| {
        (robots.get(robot)).is_ok_and(|(body, waste)| body.0.position.distance(waste.0) <= 0.5)
    };
    let near = |goal: Vec2| {
        move |In(robot): In<Entity>, bodies: Query<&Body>| {
            (bodies.get(robot)).is_ok_and(|body| body.0.position.distance(goal) <= 0.5)
        }
    };
    // seldom_state has no history, so there is one transition for each state to resume.
    let resume = |place: u32| {
        move |In(robot): In<Entity>, robots: Query<(&Body, &Job)>| {
            let (body, job) = robots.get(robot).ok()?;
            (body.0.battery_charge >= 100.0 && job.resume.0 == place).then_some(job.resume.1)
        }
    };
    StateMachine::default()
        .trans::<OneOfState<(Idle, PickupTrash, ThrowTrashAway)>, _>(low, GoToBattery)
        .trans_builder(told, |from: Trans<Idle, Vec2>| PickupTrash(from.out))
        .trans_builder(at_waste, |from: Trans<PickupTrash, ()>| ThrowTrashAway(from.prev.0))
        .trans::<ThrowTrashAway, _>(near(world.trash_bin), Idle)
        .trans::<GoToBattery, _>(near(world.battery), RechargeBattery)
        .trans::<RechargeBattery, _>(resume(0), Idle)
        .trans_builder(resume(1), |from: Trans<RechargeBattery, Vec2>| PickupTrash(from.out))
        .trans_builder(resume(2), |from: Trans<RechargeBattery, Vec2>| ThrowTrashAway(from.out))
}

type States<'a> = AnyOf<(&'a Idle, &'a PickupTrash, &'a ThrowTrashAway, &'a GoToBattery, &'a RechargeBattery)>;

/// The work of every state, and the clearing of the signal.
fn act(mut robots: Query<(&mut Body, &mut Job, &mut Told, States)>, places: Res<Places>) {
    for (mut body, mut job, mut told, states) in &mut robots {
        let (place, waste) = match states {
            (Some(_), ..) => (0, Vec2::default()),
            (_, Some(state), ..) => (1, state.0),
            (_, _, Some(state), ..) => (2, state.0),
            (.., Some(_), _) => (3, Vec2::default()),
            _ => (4, Vec2::default()),
        };
        told.0 = None;
        if place < 3 {
            job.resume = (place, waste);
        }
        match (std::mem::replace(&mut job.place, place) == place, place) {
            (true, 1) => body.0.move_towards(waste, DELTA),
            (true, 2) => body.0.move_towards(places.0.trash_bin, DELTA),
            (true, 3) => body.0.move_towards(places.0.battery, DELTA),
            (true, 4) => body.0.recharge(DELTA),
            _ => {}
        }
    }
}

/// Runs one job, and returns the answer.
fn answer(numbers: &[f32]) -> String {
    let [ticks_per_signal, warm_up, frames] = [1, 2, 3].map(|at| numbers[at] as usize);
    let (wastes, starts) = numbers[4..].split_at(128);
    let world = robot::World::default();
    let mut app = App::new();
    app.add_plugins(StateMachinePlugin::default());
    app.insert_resource(Places(world)).add_systems(Last, act);
    let spawn = |start: &[f32]| {
        let body = Body(Character {
            position: Vec2::new(start[0], start[1]),
            battery_charge: start[2],
        });
        let told = Told((start[3] > 0.0).then(|| Vec2::new(start[4], start[5])));
        let job = Job {
            place: 0,
            resume: (0, Vec2::default()),
        };
        app.world_mut().spawn((body, told, job, Idle, machine(world))).id()
    };
    let robots: Vec<Entity> = starts.chunks(6).map(spawn).collect();

    let (mut wastes, mut turn) = (wastes.chunks(2).cycle(), 0);
    let mut run = |frames| {
        for _ in 0..frames {
            while let Some(&robot) = robots.get(turn) {
                let waste = wastes.next().map(|waste| Vec2::new(waste[0], waste[1]));
                app.world_mut().entity_mut(robot).insert(Told(waste));
                turn += ticks_per_signal;
            }
            turn -= robots.len();
            app.update();
        }
    };
    run(warm_up);
    let start = Instant::now();
    run(frames);
    let nanos = start.elapsed().as_nanos();
    let sum = checksum(robots.iter().flat_map(|&robot| {
        let (job, body) = app.world().entity(robot).components::<(&Job, &Body)>();
        words(job.place, &body.0)
    }));
    format!("{nanos} {sum}")
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for line in std::io::stdin().lines() {
        let numbers: Result<Vec<f32>, _> = line?.split(' ').map(str::parse).collect();
        println!("{}", answer(&numbers?));
    }
    Ok(())
}

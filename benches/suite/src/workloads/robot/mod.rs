//! The cleaning robot, alone and in crowds.

mod boxed;
pub mod engines;
mod in_crowd;
mod live;
pub mod sharing;
mod tables;
mod walker;

use std::hint::black_box;
use std::rc::Rc;

use tickstate_benches::{
    Brain, Brains, DELTA, Mix, Robots, Scenario, Solo, TICKS_PER_SIGNAL, by_hand, from_file,
};
use tickstate_examples::robot::{Character, Robot, RobotRules, Waste, World, block};

use super::{AGAIN, FILE, HAND, OURS, Size, crowd_title, frames_for};
use crate::measure::{Variant, Workload};

pub const BOXED: &str = "`Box<dyn State>`";
pub const TABLES: &str = "tuned tables";
pub const RULES: &str = "tickstate `tick_with`";
pub const LIVE: &str = "tickstate, live";
pub const WALKER: &str = "JSON tree walker";

const SIGNALS: usize = 200;

fn solo<R: Brain + Default + 'static>(
    name: &'static str,
    tick: impl Fn(&mut R, &mut Character, &World) + 'static,
) -> Variant {
    Variant::new(
        name,
        || Solo::new(R::default(), SIGNALS),
        move |job| job.run(&tick),
        Solo::checksum,
    )
}

/// The hand-written robot under another type, so that its code is a second copy.
#[derive(Default)]
struct Again(by_hand::Robot);

impl Brain for Again {
    fn tell(&mut self, waste: Waste) {
        // Once per signal, and enough to keep the compiler from merging the copies.
        self.0.tell(black_box(waste));
    }

    fn place(&self) -> u32 {
        self.0.place()
    }
}

pub fn tick() -> Workload {
    let (table, rules) = (tables::Table::default(), RobotRules::default());
    let variants = vec![
        solo::<by_hand::Robot>(HAND, |robot, body, world| robot.tick(DELTA, body, world)),
        solo::<Again>(AGAIN, |robot, body, world| robot.0.tick(DELTA, body, world)),
        solo::<block::Robot>(OURS, |robot, body, world| {
            robot.tick(DELTA, body, world);
        }),
        solo::<from_file::Robot>(FILE, |robot, body, world| {
            robot.tick(DELTA, body, world);
        }),
        solo::<Robot>(RULES, move |robot, body, world| {
            robot.tick_with(&rules, DELTA, body, world);
        }),
        solo(LIVE, live::Robot::tick),
        solo::<boxed::Robot>(BOXED, |robot, body, world| robot.tick(DELTA, body, world)),
        solo::<tables::Robot>(TABLES, move |robot, body, world| {
            robot.tick(&table, DELTA, body, world);
        }),
        solo::<walker::Robot>(WALKER, |robot, body, world| robot.tick(DELTA, body, world)),
    ];
    Workload {
        id: "tick-robot".into(),
        title: "`tick`, flat: the robot".into(),
        calls: SIGNALS * TICKS_PER_SIGNAL,
        variants,
    }
}

fn crowd<R: Brain + Default + 'static>(
    name: &'static str,
    scenario: &Rc<Scenario>,
    frame: impl Fn(&mut [R], &mut [Character], &World) + 'static,
) -> Variant {
    robots(
        name,
        scenario,
        move |robots: &mut Vec<R>, characters, world| frame(robots, characters, world),
    )
}

fn robots<B: Brains<Robot: Default> + 'static>(
    name: &'static str,
    scenario: &Rc<Scenario>,
    frame: impl Fn(&mut B, &mut [Character], &World) + 'static,
) -> Variant {
    let (scenario, frames) = (Rc::clone(scenario), scenario.frames);
    let frame = Rc::new(frame);
    let warm_up = Rc::clone(&frame);
    Variant::new(
        name,
        move || Robots::new(&scenario, B::Robot::default, &*warm_up),
        move |crowd| crowd.run(frames, &*frame),
        Robots::checksum,
    )
}

/// A crowd that a plain loop ticks.
fn looped<R: Brain + Default + 'static>(
    name: &'static str,
    scenario: &Rc<Scenario>,
    tick: impl Fn(&mut R, &mut Character, &World) + 'static,
) -> Variant {
    crowd(name, scenario, move |robots, characters, world| {
        for (robot, character) in robots.iter_mut().zip(characters) {
            tick(robot, character, world);
        }
    })
}

/// The hand-written loop twice, `tick_all`, and any others.
fn crowds(
    id: &str,
    mix: Mix,
    scenario: Scenario,
    others: impl FnOnce(&Rc<Scenario>) -> Vec<Variant>,
) -> Workload {
    let (robots, frames) = (scenario.starts.len(), scenario.frames);
    let scenario = &Rc::new(scenario);
    let mut variants = vec![
        crowd(HAND, scenario, by_hand::Robot::tick_each),
        looped::<Again>(AGAIN, scenario, |robot, body, world| {
            robot.0.tick(DELTA, body, world);
        }),
        crowd(OURS, scenario, |robots, characters, world| {
            block::Robot::tick_all(robots, DELTA, characters, world);
        }),
    ];
    variants.extend(others(scenario));
    Workload {
        id: id.into(),
        title: crowd_title("robots", mix, robots),
        calls: robots * frames,
        variants,
    }
}

pub fn plain(id: &str, mix: Mix, robots: usize) -> Workload {
    let scenario: Scenario = Scenario::new(mix, robots, frames_for(robots));
    crowds(id, mix, scenario, |it| vec![in_crowd::variant(it)])
}

/// In each frame, one robot of fifty is told of waste.
pub fn signalled() -> Workload {
    let scenario: Scenario = Scenario {
        ticks_per_signal: 50,
        ..Scenario::new(Mix::Mixed, 100_000, 2)
    };
    let mut workload: Workload = crowds("robots-signalled", Mix::Mixed, scenario, |it| {
        vec![in_crowd::variant(it)]
    });
    workload.title += ", 2% signalled";
    workload
}

pub fn against_dynamic_designs() -> Workload {
    let table = tables::Table::default();
    crowds(
        "robots-mixed",
        Mix::Mixed,
        Scenario::new(Mix::Mixed, 100_000, 2),
        |scenario| {
            vec![
                crowd(FILE, scenario, |robots, characters, world| {
                    from_file::Robot::tick_all(robots, DELTA, characters, world);
                }),
                looped::<boxed::Robot>(BOXED, scenario, |robot, body, world| {
                    robot.tick(DELTA, body, world);
                }),
                looped::<tables::Robot>(TABLES, scenario, move |robot, body, world| {
                    robot.tick(&table, DELTA, body, world);
                }),
                looped::<walker::Robot>(WALKER, scenario, |robot, body, world| {
                    robot.tick(DELTA, body, world);
                }),
            ]
        },
    )
}

pub fn against_engines() -> Workload {
    crowds(
        "robots-engines",
        Mix::Mixed,
        Scenario::new(Mix::Mixed, 2_000, 20),
        |scenario| {
            let live: Variant = looped(LIVE, scenario, live::Robot::tick);
            [live]
                .into_iter()
                .chain(engines::variants(scenario))
                .collect()
        },
    )
}

/// The workload that has a table of its own.
pub const IN_BEVY: &str = "bevy";

pub fn in_bevy() -> Workload {
    let scenario: Scenario = Scenario::new(Mix::Mixed, 100_000, 20);
    Workload {
        id: IN_BEVY.into(),
        title: "100,000 robots in Bevy".into(),
        calls: scenario.starts.len() * scenario.frames,
        variants: engines::in_bevy(&scenario),
    }
}

pub const SIZES: [Size; 2] = [
    Size::of::<by_hand::Robot, block::Robot>("Robot: a signal and `previous`"),
    Size::of::<by_hand::Robot, from_file::Robot>("Robot from JSON"),
];

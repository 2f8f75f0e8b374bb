//! The three ways to run the robot's file: compiled, as rules, and as a live machine.

use std::path::Path;

use tickstate::Observer;
use tickstate::reload::{Error, Watcher};
use tickstate_examples::robot::live::{self, RobotChart, RobotLive};
use tickstate_examples::robot::{Robot, RobotRules, RobotSignal, RobotState, Room, Waste};

use crate::app::STEP;

pub enum Brain {
    /// With a watcher, it takes its transitions from the file of `--rules`.
    Compiled(Robot, Option<Watcher<RobotRules>>),
    /// It takes its states too from the file of `--live`.
    Live(RobotLive, Watcher<RobotChart>),
}

impl Brain {
    pub fn compiled() -> Self {
        Self::Compiled(Robot::new(), None)
    }

    pub fn with_rules(file: &Path) -> Self {
        Self::Compiled(Robot::new(), Some(RobotRules::watch(file)))
    }

    pub fn live(file: &Path) -> Self {
        let watcher: Watcher<RobotChart> = RobotChart::watch(file);
        Self::Live(RobotLive::new(watcher.chart()), watcher)
    }

    /// Takes in any change to the file, and tells what is wrong with that.
    pub fn poll(&mut self, room: &mut Room, observer: &mut impl Observer) -> Option<&Error> {
        match self {
            Self::Compiled(_, watcher) => {
                let watcher: &mut Watcher<RobotRules> = watcher.as_mut()?;
                watcher.poll();
                watcher.error()
            }
            Self::Live(robot, watcher) => {
                if watcher.poll() {
                    robot.observed(observer).switch_to(
                        watcher.chart(),
                        &mut room.character,
                        &room.world,
                    );
                }
                watcher.error()
            }
        }
    }

    pub fn tick(&mut self, waste: Option<Waste>, room: &mut Room, observer: &mut impl Observer) {
        let Room {
            character, world, ..
        } = room;
        match self {
            Self::Compiled(robot, watcher) => {
                if let Some(waste) = waste {
                    robot.signal(RobotSignal::WasteDetected { waste });
                }
                let mut robot = robot.observed(observer);
                match watcher {
                    Some(watcher) => robot.tick_with(watcher.rules(), STEP, character, world),
                    None => robot.tick(STEP, character, world),
                };
            }
            Self::Live(robot, _) => {
                if let Some(waste) = waste {
                    robot.signal(live::RobotSignal::WasteDetected { waste });
                }
                robot.observed(observer).tick(STEP, character, world);
            }
        }
    }

    /// The active state, or `Root` in one that only the file knows.
    pub fn state(&self) -> RobotState {
        match self {
            Self::Compiled(robot, _) => robot.state(),
            Self::Live(robot, _) => {
                let mut all = RobotState::ALL.iter().copied();
                all.rfind(|state| robot.is_in(state.name()))
                    .unwrap_or(RobotState::Root)
            }
        }
    }
}

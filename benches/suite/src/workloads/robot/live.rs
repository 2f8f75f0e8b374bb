//! The robot as a live machine. All of them share one chart.

use std::sync::LazyLock;

use tickstate_benches::{Brain, DELTA};
use tickstate_examples::robot::live::{RobotChart, RobotLive, RobotSignal, RobotState};
use tickstate_examples::robot::{Character, Waste, World};

static CHART: LazyLock<RobotChart> = LazyLock::new(RobotChart::default);

pub struct Robot(RobotLive);

impl Default for Robot {
    fn default() -> Self {
        Self(RobotLive::new(&CHART))
    }
}

impl Robot {
    #[inline]
    pub fn tick(&mut self, character: &mut Character, world: &World) {
        self.0.tick(DELTA, character, world);
    }
}

impl Brain for Robot {
    fn tell(&mut self, waste: Waste) {
        self.0.signal(RobotSignal::WasteDetected { waste });
    }

    fn place(&self) -> u32 {
        // `Root` comes first.
        let place = RobotState::ALL[1..]
            .iter()
            .position(|it| it.name() == self.0.state());
        place.map_or(u32::MAX, |it| it as u32)
    }
}

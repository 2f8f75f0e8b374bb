//! The robots in a `tickstate::Crowd`. None of them ever sleeps.

use std::rc::Rc;

use tickstate::{Crowd, CrowdKey};
use tickstate_benches::{Brains, DELTA, Scenario};
use tickstate_examples::robot::block::Robot;

use crate::measure::Variant;
use crate::workloads::IN_CROWD;

struct Keyed {
    crowd: Crowd<Robot>,
    keys: Vec<CrowdKey>,
}

impl From<Vec<Robot>> for Keyed {
    fn from(robots: Vec<Robot>) -> Self {
        let mut crowd: Crowd<Robot> = Crowd::with_capacity(robots.len());
        let keys: Vec<CrowdKey> = robots.into_iter().map(|it| crowd.insert(it)).collect();
        Self { crowd, keys }
    }
}

impl Brains for Keyed {
    type Robot = Robot;

    #[inline]
    fn robot(&mut self, index: usize) -> &mut Robot {
        self.crowd
            .get_mut(self.keys[index])
            .expect("no robot is removed")
    }

    fn place(&self, index: usize) -> u32 {
        // `Root` comes first.
        self.crowd
            .state(self.keys[index])
            .map_or(u32::MAX, |it| it as u32 - 1)
    }
}

pub fn variant(scenario: &Rc<Scenario>) -> Variant {
    super::robots(
        IN_CROWD,
        scenario,
        |robots: &mut Keyed, characters, world| {
            robots.crowd.tick(DELTA, |key, robot| {
                robot.tick(DELTA, &mut characters[key.index()], world);
            });
        },
    )
}

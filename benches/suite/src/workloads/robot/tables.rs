//! The robot as an interpreter tuned for it: rows of data with every name resolved, and no
//! allocation, string or indirect call in a tick.

use tickstate_benches::Brain;
use tickstate_examples::Vec2;
use tickstate_examples::robot::{Character, Waste, World};

#[derive(Clone, Copy)]
enum Spot {
    Waste,
    Bin,
    Charger,
}

enum Test {
    ChargeBelow(f32),
    ChargeAtLeast(f32),
    Near(Spot, f32),
    /// Takes the signal's waste.
    Told,
}

enum Hook {
    Nothing,
    MoveTo(Spot),
    Recharge,
}

struct Row {
    /// A test, and its target or `None` for the state to resume.
    transitions: Vec<(Test, Option<u8>)>,
    hook: Hook,
    resumable: bool,
}

pub struct Table(Vec<Row>);

impl Default for Table {
    fn default() -> Self {
        let low = || (Test::ChargeBelow(20.0), Some(3));
        let near = |spot, target| (Test::Near(spot, 0.5), Some(target));
        let row = |transitions, hook, resumable| Row {
            transitions,
            hook,
            resumable,
        };
        Self(vec![
            row(vec![low(), (Test::Told, Some(1))], Hook::Nothing, true),
            row(
                vec![low(), near(Spot::Waste, 2)],
                Hook::MoveTo(Spot::Waste),
                true,
            ),
            row(
                vec![low(), near(Spot::Bin, 0)],
                Hook::MoveTo(Spot::Bin),
                true,
            ),
            row(
                vec![near(Spot::Charger, 4)],
                Hook::MoveTo(Spot::Charger),
                false,
            ),
            row(
                vec![(Test::ChargeAtLeast(100.0), None)],
                Hook::Recharge,
                false,
            ),
        ])
    }
}

#[derive(Default)]
pub struct Robot {
    state: u8,
    resume: u8,
    waste: Vec2,
    told: Option<Waste>,
}

impl Robot {
    #[inline(always)]
    pub fn tick(&mut self, table: &Table, delta: f32, body: &mut Character, world: &World) {
        let row = &table.0[usize::from(self.state)];
        let told = self.told.take();
        let spots = [self.waste, world.trash_bin, world.battery];
        for (test, target) in &row.transitions {
            let passed = match *test {
                Test::ChargeBelow(charge) => body.battery_charge < charge,
                Test::ChargeAtLeast(charge) => body.battery_charge >= charge,
                Test::Near(spot, reach) => body.position.distance(spots[spot as usize]) <= reach,
                Test::Told => told.inspect(|waste| self.waste = waste.position).is_some(),
            };
            if passed {
                let target = target.unwrap_or(self.resume);
                if row.resumable {
                    self.resume = self.state;
                }
                self.state = target;
                return;
            }
        }
        match row.hook {
            Hook::Nothing => {}
            Hook::MoveTo(spot) => body.move_towards(spots[spot as usize], delta),
            Hook::Recharge => body.recharge(delta),
        }
    }
}

impl Brain for Robot {
    fn tell(&mut self, waste: Waste) {
        self.told = Some(waste);
    }

    fn place(&self) -> u32 {
        self.state.into()
    }
}

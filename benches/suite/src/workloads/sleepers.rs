//! A village in which one villager of twenty works. The others wait, in equal parts, for a timer, a
//! signal or an event.

use std::hint::black_box;

use tickstate::{Crowd, CrowdKey, state_machine};
use tickstate_benches::checksum;
use tickstate_examples::Random;

use super::{HAND, IN_CROWD, OURS, Work};
use crate::measure::{Variant, Workload};

const VILLAGERS: usize = 100_000;
const FRAMES: usize = 20;
const DT: u32 = 16;

/// Work lasts 64 frames on average, and a wait 19 times as long. So a timer runs for up to twice that,
/// and each villager gets two signals and two events, at random, in as many frames.
const LONGEST_WAIT: usize = 2 * 19 * 64;

#[inline(always)]
fn rest(work: &Work) -> u32 {
    (work.0 >> 8) % (LONGEST_WAIT as u32 * DT)
}

/// Works a little, and tells whether the job is done.
#[inline(always)]
fn toil(work: &mut Work) -> bool {
    work.0 = work.0.wrapping_mul(0x2c92_77b5).wrapping_add(1);
    work.0 >> 26 == 0
}

state_machine! {
    machine Villager(#[each] work: &mut Work) {
        clock dt: u32 in ms;
        signals { Bell }
        events { Call, Dismiss }

        state Working { when toil(work) => Choosing; on Dismiss => Choosing; }
        state Choosing {
            always if work.0.is_multiple_of(3) => Resting;
            always if work.0 % 3 == 1 => Listening;
            always => Waiting;
        }
        state Resting { after rest(work) => Working; }
        state Listening { on signal Bell => Working; }
        state Waiting { on Call => Working; }
    }
}

#[derive(Clone, Copy)]
enum State {
    Working,
    Resting { left: u32 },
    Listening,
    Waiting,
}

#[derive(Clone, Copy)]
struct ByHand {
    state: State,
    has_bell: bool,
}

impl ByHand {
    #[inline(always)]
    fn wait(&mut self, work: &Work) {
        self.state = match work.0 % 3 {
            0 => State::Resting { left: rest(work) },
            1 => State::Listening,
            _ => State::Waiting,
        };
    }

    #[inline(always)]
    fn tick(&mut self, dt: u32, work: &mut Work) {
        match &mut self.state {
            State::Working if toil(work) => self.wait(work),
            State::Resting { left } if *left > dt => *left -= dt,
            State::Resting { .. } => self.state = State::Working,
            State::Listening if self.has_bell => self.state = State::Working,
            _ => {}
        }
        self.has_bell = false;
    }
}

/// The villagers, however they are kept.
trait Village: 'static {
    fn new() -> Self;
    fn add(&mut self, is_working: bool, work: &mut Work);
    fn ring(&mut self, index: usize);
    fn call(&mut self, index: usize, work: &mut Work);
    fn tick(&mut self, works: &mut [Work]);
}

impl Village for Vec<ByHand> {
    fn new() -> Self {
        Self::new()
    }

    fn add(&mut self, is_working: bool, work: &mut Work) {
        let mut villager: ByHand = ByHand {
            state: State::Working,
            has_bell: false,
        };
        if !is_working {
            villager.wait(work);
        }
        self.push(villager);
    }

    fn ring(&mut self, index: usize) {
        self[index].has_bell = true;
    }

    fn call(&mut self, index: usize, _: &mut Work) {
        if let State::Waiting = self[index].state {
            self[index].state = State::Working;
        }
    }

    fn tick(&mut self, works: &mut [Work]) {
        for (villager, work) in self.iter_mut().zip(works) {
            villager.tick(DT, work);
        }
    }
}

fn villager(is_working: bool, work: &mut Work) -> Villager {
    let mut villager: Villager = Villager::new();
    villager.start(work);
    if !is_working {
        villager.handle(VillagerEvent::Dismiss, work);
    }
    villager
}

impl Village for Vec<Villager> {
    fn new() -> Self {
        Self::new()
    }

    fn add(&mut self, is_working: bool, work: &mut Work) {
        self.push(villager(is_working, work));
    }

    fn ring(&mut self, index: usize) {
        self[index].signal(VillagerSignal::Bell);
    }

    fn call(&mut self, index: usize, work: &mut Work) {
        self[index].handle(VillagerEvent::Call, work);
    }

    fn tick(&mut self, works: &mut [Work]) {
        Villager::tick_all(self, DT, works);
    }
}

impl Village for (Crowd<Villager>, Vec<CrowdKey>) {
    fn new() -> Self {
        Self::default()
    }

    fn add(&mut self, is_working: bool, work: &mut Work) {
        self.1.push(self.0.insert(villager(is_working, work)));
    }

    fn ring(&mut self, index: usize) {
        if let Some(villager) = self.0.get_mut(self.1[index]) {
            villager.signal(VillagerSignal::Bell);
        }
    }

    fn call(&mut self, index: usize, work: &mut Work) {
        if let Some(villager) = self.0.get_mut(self.1[index]) {
            villager.handle(VillagerEvent::Call, work);
        }
    }

    fn tick(&mut self, works: &mut [Work]) {
        self.0.tick(DT, |key, villager| {
            villager.tick(DT, &mut works[key.index()]);
        });
    }
}

/// A village, each villager's work, and the dice that pick who is addressed.
type Scene<V> = (V, Vec<Work>, Random);

fn run<V: Village>((village, works, random): &mut Scene<V>, frames: usize) {
    for _ in 0..frames {
        for _ in 0..2 * VILLAGERS / LONGEST_WAIT {
            village.ring(random.bits() as usize % VILLAGERS);
            let index: usize = random.bits() as usize % VILLAGERS;
            village.call(index, &mut works[index]);
        }
        black_box(&mut *village).tick(works);
    }
}

fn variant<V: Village>(name: &'static str) -> Variant {
    let setup = || {
        let mut random: Random = Random::new(6);
        let mut works: Vec<Work> = (0..VILLAGERS).map(|_| Work(random.bits() as u32)).collect();
        let mut village: V = V::new();
        for work in &mut works {
            village.add(random.bits().is_multiple_of(20), work);
        }
        let mut scene: Scene<V> = (village, works, random);
        // In their first tick, all are awake.
        run(&mut scene, 2);
        scene
    };
    Variant::new(
        name,
        setup,
        |scene| run(scene, FRAMES),
        |(_, works, _)| checksum(works.iter().map(|work| work.0)),
    )
}

pub fn workload() -> Workload {
    Workload {
        id: "sleepers".into(),
        title: "100,000 villagers, 95% of them waiting".into(),
        calls: VILLAGERS * FRAMES,
        variants: vec![
            variant::<Vec<ByHand>>(HAND),
            variant::<Vec<Villager>>(OURS),
            variant::<(Crowd<Villager>, Vec<CrowdKey>)>(IN_CROWD),
        ],
    }
}

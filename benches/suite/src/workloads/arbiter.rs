//! The arbiter's tick on a small graph and a large one, beside a search on every tick. Every few
//! ticks the request is cancelled and another is made, so the unit is nearly always on its way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::black_box;

use tickstate_examples::Random;

use super::Work;
use crate::measure::{Variant, Workload};

pub const SMALL: &str = "tickstate, 20 states";
pub const LARGE: &str = "tickstate, 200 states";
pub const SEARCH: &str = "search per tick, 200 states";

const ORDERS: usize = 1_000;
const TICKS_PER_ORDER: usize = 4;

/// The target and cost of each link of one state, in written order.
type Links = [(usize, u32); 3];

/// `order` replaces the goal of the first index by that of the second.
fn variant<U>(
    name: &'static str,
    states: usize,
    unit: impl Fn() -> U + 'static,
    order: impl Fn(&mut U, usize, usize) + 'static,
    tick: impl Fn(&mut U, &mut Work) + 'static,
) -> Variant {
    let mut random = Random::new(6);
    let goals: Vec<usize> = (0..=ORDERS).map(|_| random.bits() as usize % 10).collect();
    let run = move |(unit, work): &mut (U, Work)| {
        for pair in goals.windows(2) {
            order(unit, pair[0], pair[1]);
            for _ in 0..TICKS_PER_ORDER {
                tick(black_box(unit), work);
            }
        }
    };
    Variant {
        job: states,
        ..Variant::new(name, move || (unit(), Work(0)), run, |(_, work)| work.0)
    }
}

/// A unit that runs Dijkstra's search from its goal until it meets itself. It keeps its buffers.
#[derive(Default)]
struct Searcher {
    links: &'static [Links],
    /// The source and cost of the links into each state.
    incoming: Vec<Vec<(usize, u32)>>,
    distances: Vec<u32>,
    frontier: BinaryHeap<Reverse<(u32, usize)>>,
    state: usize,
    goal: usize,
}

impl Searcher {
    fn new(links: &'static [Links]) -> Self {
        let mut incoming = vec![Vec::new(); links.len()];
        for (source, own) in links.iter().enumerate() {
            for &(target, cost) in own {
                incoming[target].push((source, cost));
            }
        }
        Self {
            links,
            incoming,
            distances: vec![0; links.len()],
            ..Self::default()
        }
    }

    fn tick(&mut self, work: &mut Work) {
        if self.state == self.goal {
            return;
        }
        self.distances.fill(u32::MAX);
        self.distances[self.goal] = 0;
        self.frontier.clear();
        self.frontier.push(Reverse((0, self.goal)));
        while let Some(Reverse((distance, state))) = self.frontier.pop() {
            if state == self.state {
                break;
            }
            for &(source, cost) in &self.incoming[state] {
                if distance + cost < self.distances[source] {
                    self.distances[source] = distance + cost;
                    self.frontier.push(Reverse((distance + cost, source)));
                }
            }
        }
        let total = |&(target, cost): &(usize, u32)| self.distances[target].saturating_add(cost);
        if let Some((target, _)) = self.links[self.state].into_iter().min_by_key(total) {
            self.state = target;
            work.visit(target);
        }
    }
}

macro_rules! graph {
    ($module:ident, $file:literal) => {
        mod $module {
            use super::*;

            include!(concat!(env!("OUT_DIR"), $file));

            pub fn variants(ours: &'static str, search: &'static str) -> [Variant; 2] {
                let order = |unit: &mut Unit, old: usize, new: usize| {
                    unit.cancel(REQUESTS[old]);
                    unit.request(REQUESTS[new]);
                };
                let tick = |unit: &mut Unit, work: &mut Work| {
                    unit.tick(work);
                };
                let searcher = || Searcher::new(&LINKS);
                let aim = |unit: &mut Searcher, _, new: usize| unit.goal = GOALS[new];
                [
                    variant(ours, LINKS.len(), Unit::new, order, tick),
                    variant(search, LINKS.len(), searcher, aim, Searcher::tick),
                ]
            }
        }
    };
}

graph!(small, "/arbiter_20.rs");
graph!(large, "/arbiter_200.rs");

pub fn workload() -> Workload {
    let small = small::variants(SMALL, "search per tick, 20 states");
    let large = large::variants(LARGE, SEARCH);
    Workload {
        id: "arbiter".into(),
        title: "The arbiter's tick".into(),
        calls: ORDERS * TICKS_PER_ORDER,
        variants: small.into_iter().chain(large).collect(),
    }
}

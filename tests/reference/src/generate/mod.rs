//! Random machines that the compiler must accept.

mod arbiter;
mod code;
mod edit;
mod game;
mod imported;
mod transitions;

use fastrand::Rng;
use game::Game;

use crate::batch::{self, Group};
use crate::chart::{
    Chart, Clock, Events, Field, Kind, Limits, ROOT, Reach, State, StateId, Transition,
};

pub fn chart(seed: u64) -> Chart {
    generate(seed).chart
}

/// The same machine after a designer has changed its file.
pub fn edited(seed: u64) -> Chart {
    let mut generator = generate(seed);
    generator.edit();
    Chart {
        is_reloadable: false,
        is_saved: false,
        ..generator.chart
    }
}

fn generate(seed: u64) -> Generator {
    let mut rng = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let mut generator = Generator {
        style: Style::new(&mut rng, batch::is_sleepy(seed)),
        rng,
        driver: if batch::is_driver(seed) {
            Driver::new(seed)
        } else {
            Driver::default()
        },
        is_picking: false,
        game: if batch::is_game(seed) {
            Game::new(seed)
        } else {
            Game::default()
        },
        home: ROOT,
        chart: Chart {
            has_file: seed.is_multiple_of(5),
            is_reloadable: seed.is_multiple_of(20) && !batch::is_game(seed),
            is_live: batch::is_live(seed),
            is_saved: batch::is_saved(seed),
            ..Chart::default()
        },
        in_file: false,
        labels: 0,
        templates: Vec::new(),
    };
    let Generator { chart, driver, .. } = &mut generator;
    // A file's calls of the world can neither fail nor wait.
    chart.fails = driver.fails && !chart.has_file;
    chart.waits = driver.waits && !chart.has_file;
    match Group::of(seed) {
        Group::Arbiters => generator.arbiter(),
        _ if batch::is_imported(seed) => generator.imported(),
        _ => generator.statechart(),
    }
    generator
}

struct Generator {
    rng: Rng,
    style: Style,
    chart: Chart,
    driver: Driver,
    game: Game,
    /// The root of the machine in which the part that is being made is written.
    home: StateId,
    /// Whether the tree of an `initial =>` is being made, which cannot ask about states.
    is_picking: bool,
    labels: u32,
    templates: Vec<Transition>,
    /// Whether what is being made must keep to what JSON can say.
    in_file: bool,
}

/// The features that one machine may use. The compiler emits less for a machine that does without
/// a feature, so machines that all had everything would leave those paths untested.
#[derive(Clone, Copy, Default)]
struct Style {
    regions: bool,
    finals: bool,
    fields: bool,
    polled: bool,
    timers: bool,
    always: bool,
    raise: bool,
    history: bool,
    previous: bool,
    trees: bool,
    take: bool,
    templates: bool,
    is_sleepy: bool,
}

/// The same for the features that drivers need.
#[derive(Clone, Copy, Default)]
struct Driver {
    fails: bool,
    waits: bool,
    defers: bool,
    passes: bool,
    within: bool,
    initial: bool,
    leaf_do: bool,
    more_numbers: bool,
    every: bool,
    carry_over: bool,
}

impl Driver {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(!seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let mut percent = |share| rng.u32(..100) < share;
        Self {
            fails: percent(60),
            waits: percent(35),
            defers: percent(50),
            passes: percent(40),
            within: percent(40),
            initial: percent(40),
            leaf_do: percent(50),
            more_numbers: percent(50),
            every: percent(40),
            carry_over: percent(30),
        }
    }
}

impl Style {
    fn new(rng: &mut Rng, is_sleepy: bool) -> Self {
        let mut percent = |share| rng.u32(..100) < share;
        Self {
            regions: percent(65),
            finals: percent(50),
            fields: percent(70),
            polled: percent(85) && !is_sleepy,
            timers: percent(50) || is_sleepy,
            always: percent(35) && !is_sleepy,
            is_sleepy,
            raise: percent(40),
            history: percent(45),
            previous: percent(45),
            trees: percent(50),
            take: percent(50),
            templates: percent(25),
        }
    }
}

impl Generator {
    fn percent(&mut self, share: u32) -> bool {
        self.rng.u32(..100) < share
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        self.rng.choice(items).cloned()
    }

    fn one_of<T: Clone>(&mut self, items: &[T]) -> T {
        self.pick(items).expect("there is something to choose from")
    }

    /// Some of the items, in their order.
    fn some_of<T>(&mut self, items: impl IntoIterator<Item = T>, share: u32) -> Vec<T> {
        items.into_iter().filter(|_| self.percent(share)).collect()
    }

    fn label(&mut self) -> u32 {
        self.labels += 1;
        self.labels
    }

    fn statechart(&mut self) {
        use Clock::{Duration, F32, F64, Ticks, U8, U32};
        self.chart.clock = self.one_of(&[Ticks, F32, F64, Duration, U8, U32]);
        self.chart.events = match self.rng.u32(..10) {
            0..2 if self.style.polled => Events::None,
            0..5 => Events::Declared,
            _ => Events::Existing,
        };
        self.style.raise &= self.chart.events != Events::None;
        self.chart.signals = self.percent(35) || self.game.lasting;
        self.chart.actions = self.percent(35);
        self.chart.shared_world = self.percent(10);
        self.chart.on_enter = self.percent(50);
        self.chart.on_exit = self.percent(50);
        self.chart.on_transition = self.percent(60);
        if self.percent(55) {
            self.chart.limits = Some(Limits {
                queue: self.rng.usize(1..4),
                cascade: self.rng.usize(1..6),
                actions: self.rng.usize(3..12),
                deferred: if self.driver.defers {
                    self.rng.usize(1..4)
                } else {
                    4
                },
                stack: if self.game.stacks {
                    self.rng.usize(1..4)
                } else {
                    4
                },
            });
        }
        let size = self.rng.usize(3..=9) + if self.style.regions { 3 } else { 0 };
        self.add_state(None, size);
        self.prepare_game();
        // In `f32`, rounding decides whether a timer with time carried over is due.
        self.chart.carries_over =
            self.driver.carry_over && !matches!(self.chart.clock, Ticks | F32);
        self.style.previous &= !self.chart.carries_over;
        self.style.timers |= self.chart.carries_over;
        for state in self.chart.ids() {
            self.chart.states[state].picks = self.driver.initial
                && !self.chart.is_leaf(state)
                && !self.chart.is_parallel(state)
                && self.percent(50);
            if self.chart.states[state].picks {
                for child in self.chart.states[state].children.clone() {
                    self.chart.states[child].marked_initial = false;
                }
            }
        }
        self.add_behaviour(&[1, 1, 2, 2, 3]);
    }

    /// Adds a state with `size` states below it.
    fn add_state(&mut self, parent: Option<StateId>, size: usize) -> StateId {
        let id = self.chart.states.len();
        self.chart.states.push(State {
            parent,
            ..State::default()
        });
        if let Some(parent) = parent {
            self.chart.states[parent].children.push(id);
        }
        let share = if parent.is_none() { 20 } else { 80 };
        let parallel = self.style.regions && size >= 4 && self.percent(share);
        if parallel && self.style.finals && size >= 6 && self.percent(75) {
            return self.add_regions_that_end(id, size);
        }
        let mut left = size;
        while left > 0 {
            let most = if left == size { left - 1 } else { left };
            let taken = match self.rng.u32(..10) {
                0..9 if parallel && left == size => size / 2 + self.rng.usize(..2) * (size / 7),
                0..8 if parallel => left,
                0..7 if self.style.regions && most >= 5 => {
                    self.rng.usize(5..=most).max(most.min(7))
                }
                0..4 if most >= 2 => self.rng.usize(2..=most),
                _ => 1,
            };
            self.add_state(Some(id), taken - 1);
            left -= taken;
        }
        let children = self.chart.states[id].children.clone();
        if parallel {
            self.chart.states[id].kind = Kind::Parallel;
        } else if children.len() > 1 {
            let ending = children[1..].iter().rfind(|&&id| self.chart.is_leaf(id));
            let share = if parent.is_none() { 70 } else { 85 };
            if let Some(&ending) = ending.filter(|_| self.style.finals && self.percent(share)) {
                self.chart.states[ending].kind = Kind::Final;
            }
            let initial = self.one_of(&children);
            let starts_finished = self.chart.is_final(initial) && self.percent(80);
            self.chart.states[initial].marked_initial = !starts_finished && self.percent(30);
        }
        id
    }

    /// Makes a parallel state that can complete, which chance alone seldom does.
    fn add_regions_that_end(&mut self, parallel: StateId, size: usize) -> StateId {
        self.chart.states[parallel].kind = Kind::Parallel;
        let regions = if size >= 9 { 3 } else { 2 };
        for _ in 0..regions {
            let region = self.add_state(Some(parallel), 0);
            self.add_state(Some(region), size / regions - 3);
            let ending = self.add_state(Some(region), 0);
            self.chart.states[ending].kind = Kind::Final;
        }
        parallel
    }

    /// Gives the states their fields, hooks and a number of transitions from `counts`.
    fn add_behaviour(&mut self, counts: &[usize]) {
        for state in self.chart.ids() {
            self.add_fields(state);
        }
        self.need_defaults(&self.chart.entered(Reach::EVERYTHING, &[]));
        for state in self.chart.ids() {
            if self.chart.states[state].picks {
                self.need_defaults(&self.chart.below(state));
            }
            if self.chart.states[state].is_used {
                self.need_defaults(&self.chart.entered(
                    Reach {
                        top: state,
                        with_top: false,
                    },
                    &[],
                ));
            }
        }
        self.in_file = self.chart.has_file;
        for _ in 0..self.one_of(&[0, 0, 1, 2]) {
            let condition = self.guard(&self.scope(ROOT), 1);
            self.chart.conditions.push(condition);
        }
        for state in self.chart.ids() {
            self.in_file = false;
            self.home = self.chart.home(state);
            self.add_hooks(state);
            self.add_game_hooks(state);
            if !self.chart.is_final(state) {
                let count = self.one_of(counts);
                self.add_transitions(state, count);
            }
        }
    }

    fn add_fields(&mut self, state: StateId) {
        // The default of a root's field cannot call the world.
        if !self.style.fields || self.chart.states[state].is_used {
            return;
        }
        for slot in ["a", "b"].iter().take(self.one_of(&[0, 0, 1, 1, 1, 2])) {
            // Siblings share names, as `State { field }` needs; states active together never do.
            let (region, depth) = (self.chart.region(state), self.chart.upwards(state).count());
            let field = Field {
                name: format!("r{region}d{depth}{slot}"),
                state,
                label: self.label(),
                has_default: self.percent(50),
            };
            self.chart.states[state]
                .fields
                .push(self.chart.fields.len());
            self.chart.fields.push(field);
        }
    }

    /// Notes that these states can be entered with no values supplied.
    fn need_defaults(&mut self, states: &[StateId]) {
        for field in &mut self.chart.fields {
            field.has_default |= field.state != ROOT && states.contains(&field.state);
        }
    }
}

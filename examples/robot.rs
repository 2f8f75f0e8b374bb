//! A cleaning robot whose graph is `machines/robot.json`. Its hooks are in `src/robot/mod.rs`.
//!
//! `cargo run --example robot` prints its story. With `-- --rules examples/machines/robot.json` it
//! runs in real time, and follows your edits to that file.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;
use std::{env, fmt, thread};

use tickstate::reload::Watcher;
use tickstate_examples::robot::{Robot, RobotRules, RobotSignal, RobotState, Room, Waste};

const FRAMES_PER_SECOND: u64 = 60;
const DELTA: f32 = 1.0 / FRAMES_PER_SECOND as f32;
const SEED: u64 = 7;
const SECONDS: u32 = 120;

fn main() -> ExitCode {
    let Some((rules, seconds)) = options() else {
        eprintln!("usage: robot [--rules FILE] [--seconds WHOLE_NUMBER]");
        return ExitCode::from(2);
    };
    let mut watcher = rules.map(RobotRules::watch);
    if let Some(watcher) = &watcher {
        println!("Following the file for {seconds} seconds; --seconds sets another length.");
        report(watcher);
    }

    let mut game = Game::new(SEED);
    for _ in 0..u64::from(seconds) * FRAMES_PER_SECOND {
        if let Some(watcher) = &mut watcher {
            thread::sleep(Duration::from_secs_f32(DELTA));
            if watcher.poll() {
                report(watcher);
            }
        }
        if let Some(change) = game.frame(watcher.as_ref().map(Watcher::rules)) {
            println!("{change}");
        }
    }
    println!("\n{game}");

    match watcher.as_ref().and_then(Watcher::error) {
        Some(_) => ExitCode::FAILURE,
        None => ExitCode::SUCCESS,
    }
}

/// The file to follow and the seconds to run, unless the command line is wrong.
fn options() -> Option<(Option<PathBuf>, u32)> {
    let (mut rules, mut seconds) = (None, SECONDS);
    let mut arguments = env::args_os().skip(1);
    while let Some(option) = arguments.next() {
        match option.to_str()? {
            "--rules" => rules = Some(arguments.next()?.into()),
            "--seconds" => seconds = arguments.next()?.to_str()?.parse().ok()?,
            _ => return None,
        }
    }
    Some((rules, seconds))
}

fn report(watcher: &Watcher<RobotRules>) {
    match watcher.error() {
        Some(error) => eprintln!("{error}\nThe robot keeps the rules that it had."),
        None => println!("The rules are loaded."),
    }
}

struct Game {
    robot: Robot,
    room: Room,
    frames: u32,
    recharges: u32,
    resumed_jobs: u32,
}

impl Game {
    fn new(seed: u64) -> Self {
        let mut room = Room::new(seed);
        let mut robot = Robot::new();
        robot.start(&mut room.character, &room.world);
        Self {
            robot,
            room,
            frames: 0,
            recharges: 0,
            resumed_jobs: 0,
        }
    }

    /// Runs one frame, by `rules` or else as compiled, and tells of the transition if there was one.
    fn frame(&mut self, rules: Option<&RobotRules>) -> Option<Change> {
        let Self { robot, room, .. } = self;
        let from = robot.state();

        if let Some(waste) = room.advance(DELTA) {
            robot.signal(RobotSignal::WasteDetected { waste });
        }
        let step = match rules {
            Some(rules) => robot.tick_with(rules, DELTA, &mut room.character, &room.world),
            None => robot.tick(DELTA, &mut room.character, &room.world),
        };
        room.follow(robot.state());

        self.frames += 1;
        step.changed().then(|| self.record(from))
    }

    fn record(&mut self, from: RobotState) -> Change {
        let job = self.job();
        if from == RobotState::RechargeBattery {
            self.recharges += 1;
            self.resumed_jobs += u32::from(job.is_some());
        }
        Change {
            seconds: self.seconds(),
            charge: self.room.character.battery_charge,
            from,
            to: self.robot.state(),
            job,
        }
    }

    /// The waste that the robot is dealing with. Only two of its states have such a field.
    fn job(&self) -> Option<Waste> {
        let fetched = self.robot.as_pickup_trash().map(|state| *state.waste);
        let carried = self.robot.as_throw_trash_away().map(|state| *state.waste);
        fetched.or(carried)
    }

    fn seconds(&self) -> f32 {
        self.frames as f32 * DELTA
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "After {:.0} seconds:", self.seconds())?;
        writeln!(f, "  waste in the bin    {:>3}", self.room.binned)?;
        writeln!(f, "  waste on the floor  {:>3}", self.room.litter.len())?;
        writeln!(f, "  recharges           {:>3}", self.recharges)?;
        write!(f, "  jobs resumed        {:>3}", self.resumed_jobs)
    }
}

struct Change {
    seconds: f32,
    charge: f32,
    from: RobotState,
    to: RobotState,
    job: Option<Waste>,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:6.1}s  battery {:3.0}%  ", self.seconds, self.charge)?;
        write!(f, "{:>15} -> {}", self.from.name(), self.to)?;
        match self.job {
            Some(job) if self.from == RobotState::RechargeBattery => {
                write!(f, ", back to the waste from {}", job.position)
            }
            Some(job) => write!(f, ", for the waste from {}", job.position),
            None => Ok(()),
        }
    }
}

#[test]
fn it_bins_waste_and_after_a_recharge_resumes_the_very_job_that_it_left() {
    use RobotState::{GoToBattery, Idle, PickupTrash, RechargeBattery, ThrowTrashAway};

    let mut game = Game::new(SEED);
    let changes: Vec<_> = (0..SECONDS * 60).filter_map(|_| game.frame(None)).collect();

    let first: Vec<_> = changes[..3].iter().map(|change| change.to).collect();
    assert_eq!(first, [PickupTrash, ThrowTrashAway, Idle]);
    let deliveries = changes
        .iter()
        .filter(|change| change.from == ThrowTrashAway && change.to == Idle);
    assert_eq!(deliveries.count(), game.room.binned as usize);

    let mut resumed = 0;
    for four in changes.windows(4).filter(|four| four[1].to == GoToBattery) {
        let [before, low, docked, after] = four else {
            unreachable!()
        };
        assert!(low.charge < 20.0 && after.charge == 100.0);
        assert_eq!(docked.to, RechargeBattery);
        assert_eq!((after.to, after.job), (before.to, before.job));
        resumed += u32::from(after.job.is_some());
    }
    assert!(resumed >= 2);
    assert_eq!(resumed, game.resumed_jobs);
}

#[test]
fn an_edited_threshold_takes_effect_in_mid_job() {
    let mut game = Game::new(SEED);
    let job = (0..600).find_map(|_| game.frame(None)).unwrap().job;

    let file = include_str!("machines/robot.json");
    let cautious = RobotRules::parse(file.replace(": 20 }", ": 99 }")).unwrap();
    let low = (0..600).find_map(|_| game.frame(Some(&cautious))).unwrap();
    assert_eq!(low.to, RobotState::GoToBattery);
    assert!(low.charge > 98.0);

    let back = (0..600).filter_map(|_| game.frame(Some(&cautious))).nth(1);
    assert!(job.is_some() && back.unwrap().job == job);
}

//! A scripted scene in which outside systems ask a soldier for conflicting things, and his arbiter
//! finds the way. A mech then plays the same scene. The machine is in `src/soldier/mod.rs`.
//!
//! `cargo run --example soldier`

use std::error::Error;

use tickstate::Status;
use tickstate_examples::soldier::SoldierRequest::{
    Die, Holster, Lie, Reload, Repair, Sit, Stand, Throw,
};
use tickstate_examples::soldier::{Mech, Soldier, SoldierRequest, SoldierState, Trooper, Unit};

const TICKS_PER_SECOND: u32 = 10;

fn main() -> Result<(), Box<dyn Error>> {
    println!("=== A trooper ===");
    print(&play(Trooper::load()?));
    println!("\n=== A mech: the same machine, with its own handler and clips ===");
    print(&play(Mech::load()?));
    Ok(())
}

fn play(unit: impl Unit) -> Vec<Beat> {
    let mut scene = Scene::new(unit);

    scene.cue("Told once to lie down, he gets there by way of kneeling.");
    scene.soldier.request(Lie);
    scene.until(Lie, Status::Done, &[]);

    scene.cue("A truck needs repair. That is a job, so it is asked for on every tick.");
    scene.until(Repair, Status::Holding, &[Repair]);
    scene.wait(1, &[Repair]);

    scene.cue("A grenade throw outranks the repair.");
    scene.until(Throw, Status::Done, &[Repair, Throw]);

    scene.cue("The grenade is away, and the repair resumes.");
    scene.until(Repair, Status::Holding, &[Repair]);
    scene.wait(1, &[Repair]);

    scene.cue("Nobody asks any more. The job lapses, and its exit switch stands him up.");
    scene.until(Stand, Status::Done, &[]);

    scene.cue("At a wall he holsters, and stays so although he is told to lie down.");
    scene.soldier.request(Holster);
    scene.soldier.request(Lie);
    scene.wait(2, &[]);
    scene.report(&[Holster, Lie]);

    scene.cue("He leaves the wall, and the order that waited is carried out.");
    scene.soldier.cancel(Holster);
    scene.until(Lie, Status::Done, &[]);

    scene.cue("Handed a canister, he cannot stay down, and gets up by himself.");
    scene.unit.hold_canister(true);
    scene.wait(2, &[]);

    scene.cue("With the canister in hand he can neither lie, sit nor repair.");
    for posture in [Lie, Sit] {
        scene.soldier.request(posture);
        scene.wait(1, &[Repair]);
        scene.report(&[posture, Repair]);
    }

    scene.cue("He drops it, and the last order is still pending.");
    scene.soldier.cancel(Repair);
    scene.unit.hold_canister(false);
    scene.until(Sit, Status::Done, &[]);

    scene.cue("He is shot as he reloads. That request is urgent, and waits for no clip.");
    scene.until(Reload, Status::Done, &[Reload]);
    scene.wait(1, &[]);
    scene.soldier.request(Die);
    scene.tick(&[]);

    scene.beats
}

/// One part of the scene, and what happened in it at which tick.
struct Beat {
    cue: &'static str,
    timeline: Vec<(u32, Entry)>,
}

#[derive(Debug, PartialEq)]
enum Entry {
    /// With the clips that then play.
    Entered(SoldierState, Vec<String>),
    CutShort(String),
    Request(SoldierRequest, Status),
}

fn print(beats: &[Beat]) {
    for beat in beats {
        println!("\n{}", beat.cue);
        for (tick, entry) in &beat.timeline {
            print!("{:6.1}s  ", f64::from(*tick) / f64::from(TICKS_PER_SECOND));
            match entry {
                Entry::Entered(state, clips) => {
                    println!("{:<13} {}", state.name(), clips.join(" + "))
                }
                Entry::CutShort(clip) => println!("({clip} is cut short)"),
                Entry::Request(request, status) => println!("({request:?} is {status:?})"),
            }
        }
    }
}

struct Scene<U> {
    soldier: Soldier,
    unit: U,
    ticks: u32,
    beats: Vec<Beat>,
}

impl<U: Unit> Scene<U> {
    fn new(mut unit: U) -> Self {
        let mut soldier = Soldier::new();
        soldier.start(&mut unit);
        Self {
            soldier,
            unit,
            ticks: 0,
            beats: Vec::new(),
        }
    }

    /// One frame of the game, in which the requests in `renewed` are made again.
    fn tick(&mut self, renewed: &[SoldierRequest]) {
        self.ticks += 1;
        self.unit
            .rig()
            .engine
            .advance(1.0 / TICKS_PER_SECOND as f32);
        for &request in renewed {
            self.soldier.request(request);
        }
        if self.soldier.tick(&mut self.unit).changed() {
            for clip in std::mem::take(&mut self.unit.rig().engine.cut_short) {
                self.note(Entry::CutShort(clip));
            }
            let playing = self.unit.rig().engine.playing.iter();
            let clips = playing.map(|clip| clip.name.clone()).collect();
            self.note(Entry::Entered(self.soldier.state(), clips));
        }
    }

    fn wait(&mut self, seconds: u32, renewed: &[SoldierRequest]) {
        for _ in 0..seconds * TICKS_PER_SECOND {
            self.tick(renewed);
        }
    }

    /// Ticks until `request` has `status`, or for a minute if an edit has made that impossible.
    fn until(&mut self, request: SoldierRequest, status: Status, renewed: &[SoldierRequest]) {
        for _ in 0..60 * TICKS_PER_SECOND {
            self.tick(renewed);
            if self.soldier.status(request) == status {
                break;
            }
        }
        self.report(&[request]);
    }

    fn cue(&mut self, cue: &'static str) {
        let timeline = Vec::new();
        self.beats.push(Beat { cue, timeline });
    }

    fn report(&mut self, requests: &[SoldierRequest]) {
        for &request in requests {
            self.note(Entry::Request(request, self.soldier.status(request)));
        }
    }

    fn note(&mut self, entry: Entry) {
        if let Some(beat) = self.beats.last_mut() {
            beat.timeline.push((self.ticks, entry));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each beat on a line, without the times and the clips, which differ from unit to unit.
    fn outline(beats: &[Beat]) -> Vec<String> {
        let word = |(_, entry): &(u32, Entry)| match entry {
            Entry::Entered(state, _) => state.to_string(),
            Entry::CutShort(_) => "cut".to_owned(),
            Entry::Request(request, status) => format!("{request:?}:{status:?}"),
        };
        let line = |beat: &Beat| beat.timeline.iter().map(word).collect::<Vec<_>>().join(" ");
        beats.iter().map(line).collect()
    }

    #[test]
    fn both_units_do_what_the_cues_say() {
        let story = [
            "KneelingDown Kneeling LyingDown Lying Lie:Done",
            "GettingUp Kneeling Unpacking Repairing Repair:Holding",
            "Packing Kneeling StandingUp Standing Throwing Throw:Done",
            "Standing KneelingDown Kneeling Unpacking Repairing Repair:Holding",
            "Packing Kneeling StandingUp Standing Stand:Done",
            "Holstering Holstered Holster:Holding Lie:Waiting",
            "Drawing Standing KneelingDown Kneeling LyingDown Lying Lie:Done",
            "GettingUp Kneeling",
            "Lie:Blocked Repair:Blocked Sit:Blocked Repair:Blocked",
            "StandingUp Standing SittingDown Sitting Sit:Done",
            "Rising Standing Reloading Reload:Done cut Dead",
        ];
        assert_eq!(outline(&play(Trooper::load().unwrap())), story);
        assert_eq!(outline(&play(Mech::load().unwrap())), story);
    }

    #[test]
    fn each_unit_waits_for_its_own_clips() {
        let entered = |state, clip: &str| Entry::Entered(state, vec![clip.to_owned()]);
        assert_eq!(
            play(Trooper::load().unwrap())[0].timeline[..2],
            [
                (1, entered(SoldierState::KneelingDown, "kneel_down")),
                (6, entered(SoldierState::Kneeling, "kneel")),
            ]
        );
        assert_eq!(
            play(Mech::load().unwrap())[0].timeline[..2],
            [
                (1, entered(SoldierState::KneelingDown, "servos")),
                (11, entered(SoldierState::Kneeling, "crouch")),
            ]
        );
    }
}

//! The arbiter, with tracks of clips.

use tickstate::animation::{Clip, Player, Tracks};
use tickstate::{state_machine, Status};

/// Finishes each move in two ticks.
#[derive(Debug, Default)]
pub struct Servo {
    now: u32,
}

impl Player for Servo {
    type Handle = u32;

    fn start(&mut self, _: Clip<'_>) -> u32 {
        self.now + 2
    }

    fn stop(&mut self, _: u32) {}

    fn is_finished(&self, end: &u32) -> bool {
        self.now >= *end
    }
}

state_machine! {
    /// A robot arm.
    #[derive(Clone, Debug)]
    pub machine Arm(servo: &mut impl Player<Handle = u32>, fenced: bool) {
        tracks: Tracks<ArmState, u32, 1> = Tracks::new();

        requests {
            switch Park { cancels: [Hold] }
            job Weld { priority: 1, duration: 2, exit: Park }
            action Tap { priority: 2 }
            state Hold { urgent }
        }
        subsets { Fence without [Tapping, tag Weld] while fenced; }

        state Parked { tags [Park]; link Reaching, Holding cost 2; }
        state Holding { tags [Hold]; link Parked; }
        state Reaching {
            enter { let _ = tracks.start(servo, ArmState::Reaching, Clip::once("reach")); }
            exit { tracks.stop(servo, ArmState::Reaching); }
            busy while tracks.any_playing(servo);
            then Welding;
        }
        state Welding { tags [Weld]; link Parked, Tapping; }
        state Tapping { tags [Tap]; then Welding; }
    }
}

/// Whether a job reaches its state.
#[must_use]
pub fn run() -> bool {
    let (mut arm, mut servo) = (Arm::new(), Servo::default());
    for now in 0..4 {
        servo.now = now;
        arm.request(ArmRequest::Weld);
        arm.tick(&mut servo, false);
    }
    arm.has_tag(ArmTag::Weld) && arm.status(ArmRequest::Weld) == Status::Holding
}

//! An arbiter that is asked for something in one tick of 256.

use tickstate::{Status, state_machine};

use super::Pair;
use crate::workloads::{Work, stream};

state_machine! {
    machine Stance(work: &mut Work) {
        requests {
            switch Stand { cancels: [Lie] }
            switch Lie { cancels: [Stand] }
        }

        state Standing { tags [Stand]; link Kneeling; tick { work.act(1); } }
        state Kneeling { link Standing, Lying; enter { work.act(2); } }
        state Lying { tags [Lie]; link Kneeling; tick { work.act(3); } }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Pose {
    #[default]
    Standing,
    Kneeling,
    Lying,
}

/// Each request cancels the other, so one goal and its status tell how both stand.
#[derive(Default)]
struct ByHand {
    pose: Pose,
    request: Option<(Pose, Status)>,
}

impl ByHand {
    #[inline(always)]
    fn tick(&mut self, work: &mut Work) {
        match self.request {
            None => {}
            Some((_, Status::Done)) => self.request = None,
            Some((goal, _)) if goal == self.pose => self.request = Some((goal, Status::Done)),
            Some((goal, _)) if self.pose == Pose::Kneeling => {
                self.pose = goal;
                return self.request = Some((goal, Status::Done));
            }
            Some((goal, _)) => {
                self.pose = Pose::Kneeling;
                work.act(2);
                return self.request = Some((goal, Status::Moving));
            }
        }
        match self.pose {
            Pose::Standing => work.act(1),
            Pose::Kneeling => {}
            Pose::Lying => work.act(3),
        }
    }
}

pub fn pair() -> Pair {
    Pair::new(
        ["stance", "Stance: an arbiter that is mostly idle"],
        &stream::bytes(),
        |stance: &mut ByHand, sense, work| {
            if sense == 0 {
                let goal: Pose = [Pose::Standing, Pose::Lying][work.0 as usize >> 9 & 1];
                stance.request = Some((goal, Status::Waiting));
            }
            stance.tick(work);
        },
        |stance: &mut Stance, sense, work| {
            if sense == 0 {
                stance
                    .request([StanceRequest::Stand, StanceRequest::Lie][work.0 as usize >> 9 & 1]);
            }
            stance.tick(work);
        },
    )
}

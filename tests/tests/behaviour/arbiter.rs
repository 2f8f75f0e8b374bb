//! The four kinds of request, as a caller sees them.

use tickstate::{Status, state_machine};

trait Crane {
    fn is_moving(&self) -> bool;
}

impl Crane for bool {
    fn is_moving(&self) -> bool {
        *self
    }
}

state_machine! {
    machine Rig(crane: &mut impl Crane, windy: bool) {
        requests {
            switch Park { cancels: [Hold] },
            job Weld { priority: 2, duration: 1, exit: Park };
            action Drop { priority: 3 }
            state Hold { priority: 1 }
            switch Halt { priority: 9, urgent }
        }
        subsets { Wind without [Raised, tag Weld] while windy; }
        state Powered {
            link Halted;
            state Parked { tags [Park]; link Raised, Dropping; }
            state Raised { tags [Hold]; link Parked, Welding cost 2; }
            state Welding { tags [Weld]; link Raised; }
            state Dropping { tags [Drop]; busy while crane.is_moving(); then Parked; }
        }
        final state Halted { tags [Halt]; }
    }
}

use RigRequest::{Drop, Halt, Hold, Park, Weld};
use RigState::{Dropping, Halted, Parked, Raised, Welding};

fn tick(rig: &mut Rig, request: RigRequest) -> (RigState, Status) {
    rig.tick(&mut false, false);
    (rig.state(), rig.status(request))
}

#[test]
fn a_state_request_holds_until_it_is_cancelled() {
    let mut rig = Rig::new();
    assert_eq!(rig.request(Hold), Status::Waiting);
    tick(&mut rig, Hold);
    assert_eq!(tick(&mut rig, Hold), (Raised, Status::Holding));
    assert!(rig.has_tag(RigTag::Hold) && !rig.has_tag(RigTag::Park));
    rig.cancel(Hold);
    assert_eq!(tick(&mut rig, Hold), (Raised, Status::Idle));
}

#[test]
fn a_job_lapses_and_its_exit_switch_takes_over() {
    let mut rig = Rig::new();
    for _ in 0..2 {
        rig.request(Weld);
        tick(&mut rig, Weld);
    }
    assert_eq!(tick(&mut rig, Weld), (Welding, Status::Holding));
    assert_eq!(tick(&mut rig, Weld), (Raised, Status::Idle));
    assert_eq!(tick(&mut rig, Park), (Parked, Status::Done));
    assert_eq!(tick(&mut rig, Park), (Parked, Status::Idle));
}

#[test]
fn an_action_fires_once_and_only_an_urgent_request_cuts_it_short() {
    let mut rig = Rig::new();
    rig.request(Drop);
    rig.tick(&mut true, false);
    assert_eq!(rig.request(Drop), Status::Done);
    rig.request(Hold);
    rig.tick(&mut true, false);
    assert_eq!(
        (rig.state(), rig.status(Drop), rig.status(Hold)),
        (Dropping, Status::Idle, Status::Waiting)
    );
    rig.request(Halt);
    rig.tick(&mut true, false);
    assert_eq!(rig.state(), Halted);
}

#[test]
fn a_subset_drives_the_unit_out_and_blocks_the_way_back() {
    let mut rig = Rig::new();
    rig.request(Hold);
    tick(&mut rig, Hold);
    rig.tick(&mut false, true);
    assert_eq!((rig.state(), rig.status(Hold)), (Parked, Status::Blocked));
    assert_eq!(tick(&mut rig, Hold).0, Raised);
}

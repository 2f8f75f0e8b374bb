//! Requests, links and subsets in a file, beside the block that says the same.

use crate::Dice;

mod file {
    tickstate::state_machine! {
        pub machine Unit(animating: bool, canister: bool) {
            include "machines/arbiter.json";
        }
    }
}

mod block {
    tickstate::state_machine! {
        pub machine Unit(animating: bool, canister: bool) {
            requests {
                switch Stand { cancels: [Lie] }
                switch Lie { cancels: [Stand] }
                job Repair { priority: 2, duration: 3, exit: Stand }
                action Throw { priority: 3 }
                state Holster { priority: -1 }
                switch Fall { priority: 9, urgent }
            }
            subsets { Canister without [Kneeling, tag Lie, tag Repair] while canister; }

            state Alive {
                link Down;
                state Standing { tags [Stand, Upright]; link Kneeling, Throwing, Holstered, Repairing cost 3.5; }
                state Holstered { tags [Holster, Upright]; link Standing; }
                state Throwing { tags [Throw]; busy while animating; then Standing; }
                state Kneeling { link Standing, LyingDown, Repairing cost 2; }
                state Repairing { tags [Repair]; link Kneeling; }
                state LyingDown { busy while animating; then Lying; }
                state Lying { tags [Lie]; link Kneeling; }
            }
            state Down { tags [Fall]; then Standing; }
        }
    }
}

macro_rules! trace {
    ($module:ident) => {{
        use $module::{Unit, UnitRequest::*, UnitTag};
        let requests = [Stand, Lie, Repair, Throw, Holster, Fall];
        let mut unit = Unit::new();
        let mut dice = Dice(3);
        let mut log = Vec::new();
        for tick in 0..10_000 {
            match dice.below(6) {
                0 | 1 => drop(unit.request(dice.pick(&requests))),
                2 => unit.cancel(dice.pick(&requests)),
                _ => {}
            }
            unit.tick(dice.below(2) == 0, tick % 100 > 80);
            let statuses = requests.map(|request| unit.status(request));
            log.push(format!(
                "{} {} {statuses:?}",
                unit.state(),
                unit.has_tag(UnitTag::Upright)
            ));
        }
        log
    }};
}

#[test]
fn the_file_and_the_block_give_one_trace() {
    let from_file = trace!(file);
    let from_block = trace!(block);
    crate::assert_same(&from_file, &from_block);
    for state in ["Holstered", "Throwing", "Repairing", "Lying ", "Down"] {
        let visited = from_file.iter().any(|line| line.starts_with(state));
        assert!(visited, "the requests never led to `{state}`");
    }
}

//! A solar vacuum cleaner in a corridor. One transition on `Clean` lets low power pre-empt any of
//! its three steps, and history brings that step back with its fields.
//!
//! `cargo run --example vacuum`

use tickstate::state_machine;

state_machine! {
    machine Vacuum(corridor: &mut Corridor) {
        state Clean {
            when corridor.power == 0 => Charge;
            when corridor.dirt.is_empty() => Off;
            tick { corridor.power -= 1; }

            state Search {
                looking_at: u32 = corridor.position;
                when corridor.dirt.contains(looking_at) => Move { spot: *looking_at };
                tick { *looking_at += 1; }
            }
            state Move {
                spot: u32;
                when corridor.position == *spot => Collect;
                tick { corridor.position += 1; }
            }
            state Collect {
                passes: u32 = 0;
                when *passes == 3 => Search do { corridor.clean_here(); };
                tick { *passes += 1; }
            }
        }
        state Charge {
            when corridor.power == Corridor::FULL_POWER => history(Clean);
            tick { corridor.power += 1; }
        }
        final state Off {}
    }
}

struct Corridor {
    /// The tiles that are dirty.
    dirt: Vec<u32>,
    /// The tile that the vacuum is on.
    position: u32,
    power: u32,
}

impl Corridor {
    const FULL_POWER: u32 = 8;

    fn clean_here(&mut self) {
        self.dirt.retain(|&tile| tile != self.position);
    }
}

/// The active step and its field.
fn describe(vacuum: &Vacuum) -> String {
    if let Some(search) = vacuum.as_search() {
        format!("Search, looking at tile {}", search.looking_at)
    } else if let Some(moving) = vacuum.as_move() {
        format!("Move, bound for tile {}", moving.spot)
    } else if let Some(collect) = vacuum.as_collect() {
        format!("Collect, {} of 3 passes made", collect.passes)
    } else {
        vacuum.state().to_string()
    }
}

/// Cleans a corridor, and returns it with what was left and what was entered at each transition.
fn clean() -> (Corridor, Vec<(String, String)>) {
    let mut corridor = Corridor {
        dirt: vec![2, 5, 10, 14],
        position: 0,
        power: Corridor::FULL_POWER,
    };
    let mut vacuum = Vacuum::new();
    vacuum.start(&mut corridor);
    let mut transitions = Vec::new();
    while !vacuum.is_finished() {
        let before = describe(&vacuum);
        if vacuum.tick(&mut corridor).changed() {
            transitions.push((before, describe(&vacuum)));
        }
    }
    (corridor, transitions)
}

fn main() {
    let (corridor, transitions) = clean();
    for (left, entered) in transitions {
        println!("{left:>28}  ->  {entered}");
    }
    println!("\nDirty tiles left: {}", corridor.dirt.len());
}

#[test]
fn low_power_pre_empts_every_step_and_cleaning_resumes_where_it_stopped() {
    let (corridor, transitions) = clean();
    assert!(corridor.dirt.is_empty());

    let breaks = transitions.windows(2).filter(|pair| pair[0].1 == "Charge");
    for pair in breaks.clone() {
        assert_eq!(pair[0].0, pair[1].1);
    }
    for step in ["Search", "Move", "Collect"] {
        assert!(
            breaks.clone().any(|pair| pair[0].0.starts_with(step)),
            "{step}"
        );
    }
}

//! A guard in a turn-based game. His machine only reads the world: a decision tree picks his
//! answer to an intruder, and each tick returns actions for the game to carry out.
//!
//! `cargo run --example guard`

use tickstate::state_machine;

state_machine! {
    machine Guard(wall: &Wall) {
        #[derive(Debug, PartialEq)]
        actions { StepTowards(i32), Draw(Weapon), Use(Weapon), PutAway(Weapon), Say(&'static str) }

        condition wounded = wall.guard.health < 50;
        condition in_reach = wall.distance_to_intruder() == Some(1);

        state Calm {
            // A parent is asked before its children, so this breaks off whatever he is doing.
            decide if wall.intruder.is_some() {
                if wounded {
                    Flee
                } else if in_reach {
                    Attack { weapon: Weapon::Sword }
                } else {
                    Attack { weapon: Weapon::Bow }
                }
            } do [Say("Who goes there?")];

            state Idle {
                enter [Say("All quiet.")];
                after 2 => Patrol;
            }
            state Patrol {
                post: i32 = wall.far_post();
                when wall.guard.position == *post => Idle;
                tick [StepTowards(*post)];
            }
        }
        state Attack {
            weapon: Weapon;
            enter [Draw(*weapon)];
            tick [Use(*weapon)];
            exit [PutAway(*weapon)];

            when wall.intruder.is_none() => Idle;
            when in_reach && *weapon == Weapon::Bow => Attack { weapon: Weapon::Sword };
        }
        final state Flee {
            enter [Say("Not again. Help!")];
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Weapon {
    Bow,
    Sword,
}

struct Fighter {
    position: i32,
    health: i32,
}

/// The top of a castle wall, with a post at each end.
struct Wall {
    guard: Fighter,
    intruder: Option<Fighter>,
}

impl Wall {
    const LENGTH: i32 = 4;

    fn far_post(&self) -> i32 {
        if self.guard.position < Self::LENGTH / 2 {
            Self::LENGTH
        } else {
            0
        }
    }

    fn distance_to_intruder(&self) -> Option<i32> {
        Some((self.intruder.as_ref()?.position - self.guard.position).abs())
    }

    fn carry_out(&mut self, action: &GuardAction) {
        match (action, &mut self.intruder) {
            (GuardAction::StepTowards(post), _) => {
                self.guard.position += (post - self.guard.position).signum();
            }
            (GuardAction::Use(Weapon::Bow), Some(intruder)) => intruder.health -= 15,
            (GuardAction::Use(Weapon::Sword), Some(intruder)) => intruder.health -= 40,
            _ => {}
        }
    }

    /// An intruder falls, strikes or comes nearer; or a new one climbs up.
    fn intruders_turn(&mut self, turn: u32) {
        self.intruder.take_if(|intruder| intruder.health <= 0);
        if let Some(intruder) = &mut self.intruder {
            match self.guard.position - intruder.position {
                -1..=1 => self.guard.health -= 30,
                gap => intruder.position += gap.signum(),
            }
        } else if turn.is_multiple_of(11) {
            self.intruder = Some(Fighter {
                position: -1,
                health: 100,
            });
        }
    }
}

/// Plays until the guard flees, and returns his state and his actions in each turn.
fn play() -> Vec<(GuardState, Vec<GuardAction>)> {
    let mut wall = Wall {
        guard: Fighter {
            position: 0,
            health: 100,
        },
        intruder: None,
    };
    let mut guard = Guard::new();
    let mut turns = Vec::new();
    for turn in 1..100 {
        wall.intruders_turn(turn);
        let step = guard.tick(&wall);
        for action in step.actions() {
            wall.carry_out(action);
        }
        turns.push((guard.state(), step.into_iter().collect()));
        if guard.is_finished() {
            break;
        }
    }
    turns
}

fn main() {
    for (turn, (state, actions)) in (1..).zip(play()) {
        println!("{turn:>2}  {:<6}  {actions:?}", state.name());
    }
}

#[test]
fn he_patrols_then_fights_by_range_and_flees_once_wounded() {
    use GuardAction::{Draw, PutAway, Say, Use};
    use GuardState::{Attack, Flee, Idle, Patrol};
    use Weapon::{Bow, Sword};

    let (mut states, actions): (Vec<_>, Vec<_>) = play().into_iter().unzip();
    let fight = states.iter().position(|&state| state == Attack).unwrap();
    states.dedup();
    assert_eq!(states[..6], [Idle, Patrol, Idle, Patrol, Attack, Idle]);
    assert_eq!(states.last(), Some(&Flee));

    // A turn gives either the actions of a transition or those of the active state.
    assert_eq!(actions[fight], [Say("Who goes there?"), Draw(Bow)]);
    assert_eq!(actions[fight + 1], [Use(Bow)]);
    assert!(actions.contains(&vec![PutAway(Bow), Draw(Sword)]));
}

//! A machine with one of everything that a snapshot holds. The fixtures were saved from it.

use serde::{Deserialize, Serialize};
use tickstate::state_machine;

/// What the hooks did, and what the guards read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Field {
    pub log: Vec<String>,
    pub hurt: bool,
    pub patience: f32,
}

state_machine! {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    pub machine Scout(field: &mut Field) {
        clock dt: f32;
        events { Step, Camp, Resume, Retire }
        signals { Spotted { at: (i32, i32) }, Whistle(u8), Rain }
        requests {
            switch Stand {}
            switch Crouch {}
            job Dig { priority: 1, duration: 3, exit: Stand }
        }

        name: String;
        steps: u32 = 0;

        on_enter(state) { field.log.push(format!("enter {state}")); }
        on_exit(state) { field.log.push(format!("exit {state}")); }
        on signal Whistle(times) do { field.log.push(format!("whistle {times}")); };
        on Retire => Retired;

        parallel state Out {
            rations: u8 = 3;
            on Camp => Camping;

            state Mind {
                state Roaming {
                    waypoint: u32 = 0;
                    on Step do { *waypoint += 1; *steps += 1; };
                    on signal Spotted { at } => Watching { at };
                    when field.hurt => Mending;
                }
                state Watching {
                    at: (i32, i32);
                    enter { field.log.push(format!("watch {at:?}")); }
                    when field.hurt => Mending;
                    after 500ms do { *rations = rations.saturating_sub(1); field.log.push(format!("eat {rations}")); };
                    after field.patience => Roaming;
                }
                state Mending { when !field.hurt => previous(except Mending) else Roaming; }
            }
            state Body {
                state Standing { tags [Stand]; link Crouching; }
                state Crouching { tags [Crouch]; link Standing, Digging; }
                state Digging { tags [Dig]; link Crouching; }
            }
        }
        state Camping {
            on Resume => deep_history(Out);
            on signal Rain => Out;
            after 3s => deep_history(Out);
        }
        final state Retired {}
    }
}

/// A scout who has camped once, is watching again, and has signals and requests waiting.
pub fn seasoned() -> (Scout, Field) {
    let mut field = Field {
        patience: 2.5,
        ..Field::default()
    };
    let mut scout = Scout::new("Ada".to_owned());
    scout.handle(ScoutEvent::Step, &mut field);
    scout.signal(ScoutSignal::Spotted { at: (4, -2) });
    scout.tick(0.25, &mut field);
    scout.handle(ScoutEvent::Camp, &mut field);
    scout.handle(ScoutEvent::Resume, &mut field);
    scout.request(ScoutRequest::Dig);
    scout.tick(0.75, &mut field);
    scout.request(ScoutRequest::Crouch);
    scout.signal(ScoutSignal::Whistle(2));
    field.log.clear();
    (scout, field)
}

/// Does the one of a dozen things that `dice` picks, and logs all that a caller can see.
pub fn act(scout: &mut Scout, field: &mut Field, dice: u64) {
    let requests = ScoutRequest::ALL;
    let request = requests[(dice >> 8) as usize % requests.len()];
    match dice % 32 {
        0 | 1 => _ = scout.handle(ScoutEvent::Step, field),
        2 => _ = scout.handle(ScoutEvent::Camp, field),
        3 | 4 => _ = scout.handle(ScoutEvent::Resume, field),
        5 | 6 => scout.signal(ScoutSignal::Spotted {
            at: ((dice >> 8) as i32, 1),
        }),
        7 => scout.signal(ScoutSignal::Whistle((dice >> 8) as u8)),
        8 => scout.signal(ScoutSignal::Rain),
        9..=12 => _ = scout.request(request),
        13 => scout.cancel(request),
        14 | 15 => field.hurt ^= true,
        16 => field.patience = ((dice >> 8) % 30) as f32 / 10.0,
        17 => match (dice >> 8) % 8 {
            0 => _ = scout.stop(field),
            1 => _ = scout.handle(ScoutEvent::Retire, field),
            _ => _ = scout.start(field),
        },
        _ => _ = scout.tick(((dice >> 8) % 40) as f32 / 97.0, field),
    }
    let seen = (
        Vec::from_iter(scout.active()),
        scout.is_finished(),
        scout.next_deadline(),
        requests.map(|request| scout.status(request)),
    );
    field.log.push(format!("{seen:?}"));
}

/// Seeded dice.
pub fn dice(seed: u64) -> impl Iterator<Item = u64> + Clone {
    let next = |state: &u64| {
        Some(
            state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407),
        )
    };
    std::iter::successors(Some(seed), next)
        .skip(2)
        .map(|state| state >> 33)
}

//! `Crowd`, and `tick_all` with `#[any_order]`. The random machines compare a crowd with single ticks too.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use tickstate::{Crowd, CrowdKey, state_machine};

state_machine! {
    #[derive(Clone, Debug, PartialEq)]
    machine Mole(dug: &mut u64) {
        clock dt: u32 in ms;
        events { Poke(u32), Bury }
        signals { Rain }
        on Bury => Buried;

        state Waiting {
            on Poke(nap) => Napping { nap };
            #[cooldown(700ms)]
            on signal Rain => Digging;
        }
        state Napping {
            nap: u32;
            every 300ms do { *dug += 1000; };
            after *nap => Digging;
        }
        state Digging { tick { *dug += 1; } after 50ms => Waiting; }
        final state Buried {}
    }
}

/// Ticks the crowd, and returns the indices of the machines that it visited.
fn tick(moles: &mut Crowd<Mole>, dt: u32) -> Vec<usize> {
    let mut visited = Vec::new();
    moles.tick(dt, |key, mole| {
        mole.tick(dt, &mut 0);
        visited.push(key.index());
    });
    visited
}

fn sleeping(count: usize) -> (Crowd<Mole>, Vec<CrowdKey>) {
    let mut moles = Crowd::new();
    let keys = (0..count).map(|_| moles.insert(Mole::new())).collect();
    assert_eq!(tick(&mut moles, 10).len(), count);
    (moles, keys)
}

fn poke(moles: &mut Crowd<Mole>, key: CrowdKey, nap: u32) {
    moles
        .get_mut(key)
        .unwrap()
        .handle(MoleEvent::Poke(nap), &mut 0);
}

#[test]
fn a_sleeper_is_visited_only_when_it_is_addressed_or_due() {
    let (mut moles, keys) = sleeping(3);
    assert_eq!((moles.len(), moles.awake()), (3, 0));
    poke(&mut moles, keys[1], 100);
    let visits: Vec<usize> = (0..17).map(|_| tick(&mut moles, 10).len()).collect();
    assert_eq!(visits, [1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0]);

    moles.get_mut(keys[2]).unwrap().signal(MoleSignal::Rain);
    assert_eq!(tick(&mut moles, 10), [2]);
    assert_eq!(moles.state(keys[2]), Some(MoleState::Digging));
    assert!(moles.is_in(keys[2], MoleState::Digging) && !moles.is_in(keys[0], MoleState::Digging));
}

#[test]
fn every_way_to_a_machine_shows_its_true_time() {
    let (mut moles, keys) = sleeping(1);
    poke(&mut moles, keys[0], 250);
    let wait = |moles: &mut Crowd<Mole>| (0..2).for_each(|_| drop(tick(moles, 10)));
    wait(&mut moles);
    assert_eq!(moles.get(keys[0]).unwrap().next_deadline(), Some(230));
    wait(&mut moles);
    assert_eq!(moles.iter().next().unwrap().1.next_deadline(), Some(210));
    assert_eq!(moles.awake(), 0);
    wait(&mut moles);
    assert_eq!(
        moles.clone().get(keys[0]).unwrap().next_deadline(),
        Some(190)
    );
    assert_eq!(
        moles.iter_mut().next().unwrap().1.next_deadline(),
        Some(190)
    );
    assert_eq!(moles.awake(), 1);
    wait(&mut moles);
    assert_eq!(moles.get_mut(keys[0]).unwrap().next_deadline(), Some(170));
    wait(&mut moles);
    assert_eq!(format!("{moles:?}"), "Crowd { len: 1, awake: 0, .. }");
    assert_eq!(moles.remove(keys[0]).unwrap().next_deadline(), Some(150));
}

#[test]
fn the_key_of_a_removed_machine_names_no_other() {
    let (mut moles, keys) = sleeping(2);
    poke(&mut moles, keys[0], 20);
    tick(&mut moles, 10);
    assert!(moles.remove(keys[0]).is_some());
    let next = moles.insert(Mole::new());
    assert_eq!(next.index(), keys[0].index());
    assert!(moles.get(keys[0]).is_none() && moles.get_mut(keys[0]).is_none());
    assert!(moles.state(keys[0]).is_none() && moles.remove(keys[0]).is_none());
    assert_eq!(tick(&mut moles, 1), [0]);
    // The alarm went with the machine that had set it.
    assert!(tick(&mut moles, 100).is_empty());
    assert!(Crowd::<Mole>::new().get(next).is_none());
}

#[test]
fn thousands_that_come_and_go_do_what_single_ticks_do_and_allocate_nothing() {
    const MOLES: usize = 2500;
    let mut seed = 1_u64;
    let mut roll = |below: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % below
    };
    let mut moles = Crowd::with_capacity(MOLES);
    let mut keys = vec![None; MOLES];
    let mut twins: Vec<Option<Mole>> = vec![None; MOLES];
    let mut dug = vec![[0_u64; 2]; MOLES];
    let mut most_asleep = 0;
    let used = allocation_counter::measure(|| {
        for frame in 0..400 {
            for _ in 0..if frame % 100 == 0 { 2 * MOLES } else { 60 } {
                let at = roll(MOLES);
                let (Some(key), Some(twin)) = (keys[at], &mut twins[at]) else {
                    let key = moles.insert(Mole::new());
                    (keys[key.index()], twins[key.index()]) = (Some(key), Some(Mole::new()));
                    continue;
                };
                let [choice, nap] = [roll(12), roll(2000)];
                let act = |mole: &mut Mole, dug: &mut u64| match choice {
                    0 => drop(mole.handle(MoleEvent::Bury, dug)),
                    1..5 => mole.signal(MoleSignal::Rain),
                    _ => drop(mole.handle(MoleEvent::Poke(nap as u32), dug)),
                };
                match choice {
                    10 => assert_eq!(moles.get(key), Some(&*twin)),
                    11 => assert_eq!(moles.remove(key), twins[at].take()),
                    _ => {
                        act(moles.get_mut(key).unwrap(), &mut dug[at][0]);
                        act(twin, &mut dug[at][1]);
                    }
                }
            }
            let dt = roll(40) as u32;
            moles.tick(dt, |key, mole| {
                mole.tick(dt, &mut dug[key.index()][0]);
            });
            for (twin, dug) in twins.iter_mut().zip(&mut dug) {
                twin.as_mut().map(|twin| twin.tick(dt, &mut dug[1]));
                assert_eq!(dug[0], dug[1]);
            }
            most_asleep = most_asleep.max(moles.len() - moles.awake());
        }
    });
    assert_eq!(used.count_total, 0);
    assert!(most_asleep > MOLES / 2, "{most_asleep}");
    assert!(moles.iter().map(|it| it.1).eq(twins.iter().flatten()));
}

#[test]
fn machines_in_one_state_come_together() {
    state_machine! {
        machine Coin(flips: bool) {
            state Heads { when flips => Tails; }
            state Tails { when flips => Heads; }
        }
    }
    let mut coins: Crowd<Coin> = (0..500).fold(Crowd::new(), |mut coins, _| {
        coins.insert(Coin::new());
        coins
    });
    // First many change state, and then few.
    for one_in in [3, 100, 7] {
        coins.tick(1, |key, coin| {
            coin.tick(key.index() % one_in == 0);
        });
        let mut order = Vec::new();
        coins.tick(1, |key, coin| order.push((coin.state(), key.index())));
        assert!(order.len() == 500 && order.is_sorted(), "{order:?}");
    }
}

#[test]
fn a_panic_in_a_tick_loses_no_machine() {
    let (mut moles, keys) = sleeping(4);
    keys.iter().for_each(|&key| poke(&mut moles, key, 30));
    let panics = AssertUnwindSafe(|| {
        moles.tick(10, |key, mole| {
            assert!(key != keys[2]);
            mole.tick(10, &mut 0);
        });
    });
    assert!(catch_unwind(panics).is_err());
    assert_eq!(tick(&mut moles, 10), [0, 1, 2, 3]);
    assert_eq!(tick(&mut moles, 10), [0, 1]);
    assert_eq!(tick(&mut moles, 10), [2, 3, 0, 1]);
}

/// Checks that a machine with this clock rings in the same ticks in a crowd as alone.
macro_rules! rings_alike {
    ($($test:ident: [$($clock:tt)*], $delay:tt, $steps:expr;)*) => {$(
        #[test]
        fn $test() {
            state_machine! {
                machine Bell(rings: &mut Vec<usize>, frame: usize) {
                    clock dt: $($clock)*;
                    state Silent { after $delay => Silent do { rings.push(frame); }; }
                }
            }
            let (mut alone, mut crowd) = (Bell::new(), Crowd::new());
            crowd.insert(Bell::new());
            let (mut expected, mut found, mut visits) = (Vec::new(), Vec::new(), 0);
            for (frame, dt) in $steps.into_iter().cycle().take(2000).enumerate() {
                alone.tick(dt, &mut expected, frame);
                crowd.tick(dt, |_, bell| {
                    bell.tick(dt, &mut found, frame);
                    visits += 1;
                });
            }
            assert_eq!(found, expected);
            assert!(expected.len() > 10 && visits <= 1 + 2 * expected.len(), "{visits}");
        }
    )*};
}

rings_alike! {
    sixtieths_of_a_second_add_up: [f32], 1s, [1.0 / 60.0];
    hundredths_add_up: [f64], 1s, [0.01];
    odd_float_steps_count_as_they_do_alone: [f32], 1s, [0.3, -1.0, f32::NAN, 0.3, 0.3, 0.3, 0.1, f32::INFINITY];
    durations_add_up: [Duration], 1s, [Duration::from_micros(16_667)];
    a_sleep_may_be_longer_than_a_step_can_be: [u8 in ms], 10s, [255, 1];
    the_longest_steps_do_not_overflow: [u128 in ms], 5ms, [1, 1, 1, u128::MAX, 1, u128::MAX / 2, 1];
}

#[test]
fn any_order_groups_machines_that_share_a_parameter() {
    macro_rules! order {
        ($(#[$mark:ident])?) => {{
            state_machine! {
                $(#[$mark])?
                machine Ant(#[each] id: usize, trail: &mut Vec<usize>) {
                    tick { trail.push(id); }
                    state Out { when id % 2 == 0 => Home; }
                    state Home { when false => Out; }
                }
            }
            let ids: Vec<usize> = (0..1000).collect();
            let mut ants: Vec<Ant> = ids.iter().map(|_| Ant::new()).collect();
            Ant::tick_all(&mut ants, &ids, &mut Vec::new());
            let mut trail = Vec::new();
            Ant::tick_all(&mut ants, &ids, &mut trail);
            trail
        }};
    }
    let (in_order, mut grouped) = (order!(), order!(#[any_order]));
    assert!(in_order.is_sorted());
    assert_eq!(grouped.chunk_by(|a, b| a % 2 == b % 2).count(), 2);
    grouped.sort_unstable();
    assert_eq!(grouped, in_order);
}

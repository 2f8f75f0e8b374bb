//! The user's Rust means in a machine what it means anywhere else.

use std::sync::Mutex;

use tickstate::state_machine;

use crate::Log;

#[test]
fn no_binding_changes_a_named_condition() {
    state_machine! {
        machine Tank(level: u8, reading: Option<u8>) {
            events { Fill(u8), Read, Sort }
            condition low = level < 5;
            condition shown = format!("{level}") == "1";
            state Watch {
                on Fill(level) if low && level > 50 => Seen { litres: level };
                on Read if let Some(level) = reading && shown => Seen { litres: level };
                on Sort => match reading {
                    Some(level) if low => Seen { litres: level },
                    _ => stay,
                };
            }
            final state Seen { litres: u8; }
        }
    }
    for event in [
        || TankEvent::Fill(90),
        || TankEvent::Read,
        || TankEvent::Sort,
    ] {
        let seen = |level| {
            let mut tank = Tank::new();
            tank.handle(event(), level, Some(90));
            tank.as_seen().map(|seen| *seen.litres)
        };
        assert_eq!([seen(1), seen(9)], [Some(90), None]);
    }
}

#[test]
#[allow(non_snake_case, non_upper_case_globals)]
fn a_name_in_a_pattern_binds_unless_it_is_a_constant() {
    const start_byte: u8 = 2;
    state_machine! {
        machine Gauge(P: u8, sample: Option<u8>) {
            events { Byte(u8) }
            state Idle {
                on Byte(start_byte) => Read { bar: P };
                on Byte(N) if N > 100 => Read { bar: N };
                when let Some(P) = sample => Read { bar: P };
            }
            final state Read { bar: u8; }
        }
    }
    let after = |byte| {
        let mut gauge = Gauge::new();
        gauge.handle(GaugeEvent::Byte(byte), 7, None);
        gauge.tick(7, Some(40));
        *gauge.as_read().unwrap().bar
    };
    assert_eq!([after(2), after(101), after(3)], [7, 101, 40]);
}

#[test]
#[allow(non_snake_case)]
fn any_name_that_rust_takes_is_a_name() {
    state_machine! {
        machine Wärme(r#type: u8) {
            clock Δt: f32;
            events { Größe { r#match: u8 } }
            condition r#loop = r#type > 0;
            state Kühl {
                Σ: f32 = 0.0;
                tick { *Σ += Δt; }
                on Größe { r#match } if r#loop => Heiß { r#in: r#match + r#type };
            }
            final state Heiß { r#in: u8; }
        }
    }
    let mut machine = Wärme::new();
    machine.tick(0.5, 1);
    assert_eq!(*machine.as_kühl().unwrap().Σ, 0.5);
    machine.handle(WärmeEvent::Größe { r#match: 2 }, 1);
    assert_eq!(*machine.as_heiß().unwrap().r#in, 3);
}

#[test]
fn a_return_in_a_macro_ends_only_its_guard_or_value() {
    macro_rules! or_else {
        ($option:expr, $otherwise:expr) => {
            match $option {
                Some(value) => value,
                None => return $otherwise,
            }
        };
    }
    state_machine! {
        machine Scale(weight: Option<u8>) {
            state Empty {
                when or_else!(weight, false) > 9 => Shown { grams: 9 };
                when true => Shown { grams: or_else!(weight, 1) };
            }
            final state Shown { grams: u8; }
        }
    }
    let mut scale = Scale::new();
    scale.tick(None);
    assert_eq!(*scale.as_shown().unwrap().grams, 1);
}

#[test]
fn a_guard_keeps_only_the_bindings_that_the_transition_names() {
    state_machine! {
        machine Vault(lock: &Mutex<u8>, log: &mut Log) {
            events { Peek, Use }
            state Shut {
                on Peek if let Ok(_held) = lock.try_lock() do { log.push(lock.try_lock().is_ok()); };
                on Use if let Ok(held) = lock.try_lock() do {
                    log.push(lock.try_lock().is_ok());
                    log.push(*held);
                };
                after 9 => Shut;
            }
        }
    }
    let (mut vault, lock, mut log) = (Vault::new(), Mutex::new(4), Log::default());
    vault.handle(VaultEvent::Peek, &lock, &mut log);
    vault.handle(VaultEvent::Use, &lock, &mut log);
    assert_eq!(log.take(), "true, false, 4");
}

#[test]
fn defaults_read_earlier_fields_and_debug_shows_them() {
    state_machine! {
        #[derive(Debug)]
        machine Tree() {
            height: u8;
            state Grown {
                limbs: u8 = *height * 2;
                state Budding {
                    buds: u8 = *limbs + 1;
                    seeds: Vec<Self> = Vec::with_capacity(usize::from(*buds));
                    after 1 => Budding;
                }
            }
        }
    }
    let mut tree = Tree::new(3);
    tree.start();
    assert_eq!(
        format!("{tree:?}"),
        "Tree { height: 3, states: [Grown { limbs: 6 }, Budding { buds: 7, seeds: [] }] }"
    );
}

#[test]
#[forbid(unused, nonstandard_style, unreachable_patterns, clippy::all)]
fn lints_may_be_forbidden() {
    state_machine! {
        machine Kettle(hot: bool) {
            events { Press(u8) }
            state Off { on Press(cups) => On { cups }; }
            state On { cups: u8; when hot => Off; after 3 => previous; on _ do { todo!() }; }
        }
    }
    let mut kettle = Kettle::new();
    kettle.handle(KettleEvent::Press(2), false);
    assert_eq!(*kettle.as_on().unwrap().cups, 2);
}

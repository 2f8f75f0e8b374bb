//! Rust whose commas, braces, arrows and operators could be taken for the machine's.

use tickstate::state_machine;

#[test]
fn a_guard_may_cast_to_a_function_pointer() {
    state_machine! {
        machine Filter(items: &[u8]) {
            state Empty { when items.iter().any(|item| -> bool { *item > 3 }) => Full; }
            state Full {
                pick: fn(u8) -> u8 = |item: u8| -> u8 { item + 1 };
                when (|item: u8| -> u8 { item }) as fn(u8) -> u8 as usize == 0 => Empty;
            }
        }
    }
    let mut filter = Filter::new();
    filter.tick(&[5]);
    filter.tick(&[]);
    assert_eq!((filter.as_full().unwrap().pick)(1), 2);
}

#[test]
fn braces_in_a_bound_are_not_the_body() {
    trait Channels<const N: usize> {
        fn live(&self) -> bool;
    }
    impl Channels<2> for bool {
        fn live(&self) -> bool {
            *self
        }
    }
    state_machine! {
        machine Mixer<T>(input: &T) where T: Channels<{ 1 + 1 }> {
            state Quiet { when input.live() => Loud; }
            final state Loud {}
        }
    }
    let mut mixer = Mixer::new();
    mixer.tick(&true);
    assert!(mixer.is_finished());
}

#[test]
#[expect(clippy::partialeq_to_none)]
fn a_named_condition_may_follow_a_turbofish() {
    state_machine! {
        machine Slot(item: Option<u8>, power: u8) {
            condition ready = power > 0;
            state Held { when item == None::<u8> && ready => Free; }
            final state Free {}
        }
    }
    let mut slot = Slot::new();
    assert!(!slot.tick(None, 0).handled());
    slot.tick(None, 1);
    assert!(slot.is_finished());
}

#[test]
#[expect(clippy::match_like_matches_macro, clippy::needless_bool)]
fn the_condition_of_a_tree_may_hold_braces() {
    state_machine! {
        machine Sorter(size: u8, strict: bool) {
            condition careful = strict;
            state Waiting {
                decide if match size { 0 => false, _ => true } && careful { Checked }
                else if if strict && size == 0 { false } else { true } { Passed };
            }
            final state Checked {}
            final state Passed {}
        }
    }
    let after = |size, strict| {
        let mut sorter = Sorter::new();
        sorter.tick(size, strict);
        [SorterState::Checked, SorterState::Passed].map(|state| sorter.is_in(state))
    };
    assert_eq!(after(1, true), [true, false]);
    assert_eq!(after(1, false), [false, true]);
    assert_eq!(after(0, true), [false, false]);
}

#[test]
fn a_cast_in_a_value_keeps_the_commas_of_its_type() {
    type First<A, B> = <(A, B) as Pair>::First;
    trait Pair {
        type First;
    }
    impl<A, B> Pair for (A, B) {
        type First = A;
    }
    state_machine! {
        machine Narrow(wide: u16) {
            state Start { after 1 => Done { low: wide as First<u8, bool>, high: wide >> 8 }; }
            final state Done { low: u8; high: u16; }
        }
    }
    let mut narrow = Narrow::new();
    narrow.tick(0x0102);
    let done = narrow.as_done().unwrap();
    assert_eq!((*done.low, *done.high), (2, 1));
}

#[test]
fn a_macro_in_a_pattern_binds_its_arguments() {
    macro_rules! present {
        ($name:ident) => {
            Some($name)
        };
    }
    state_machine! {
        machine Keeper(offer: Option<u8>) {
            state Empty { when let present!(value) = offer => Kept { value }; }
            final state Kept { value: u8; }
        }
    }
    let mut keeper = Keeper::new();
    keeper.tick(Some(7));
    assert_eq!(*keeper.as_kept().unwrap().value, 7);
}

#[test]
fn an_expression_that_is_too_long_for_syn_ends_where_rust_ends_it() {
    fn second<A, B>(_: A, b: B) -> B {
        b
    }
    macro_rules! with_many {
        ($($n:literal)*) => {
            state_machine! {
                machine Long(x: u32) {
                    condition odd = x % 2 == 1;
                    state Start {
                        when if $(x != $n &&)* x < 99 { true } else { false } && odd => Done {
                            sum: $(u32::from(x < $n) +)* second::<u8, u32>(0, 7),
                            pick: $(if x < $n { None } else)* { Some(|a, b| a + b) },
                        };
                    }
                    final state Done { sum: u32; pick: Option<fn(u8, u8) -> u8>; }
                }
            }
        };
    }
    with_many!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30
        31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60);
    let mut long = Long::new();
    for (x, passes) in [(59, false), (62, false), (61, true)] {
        assert_eq!(long.tick(x).handled(), passes);
    }
    assert_eq!(*long.as_done().unwrap().sum, 7);
}

//! A clean machine is clean under strict lints.

#![forbid(unsafe_code)]
#![deny(
    missing_docs,
    missing_debug_implementations,
    missing_copy_implementations,
    unreachable_pub,
    unused,
    unused_qualifications,
    unused_results,
    unused_lifetimes,
    trivial_casts,
    trivial_numeric_casts,
    rust_2018_idioms,
    nonstandard_style,
    let_underscore_drop,
    variant_size_differences,
    clippy::pedantic
)]

use tickstate::state_machine;

state_machine! {
    /// Uses every part of the language.
    #[derive(Debug, Clone)]
    pub machine Strict<T: Clone + Default>(#[each] level: &mut u8, name: &str) {
        clock dt: f32;
        /// Events.
        #[derive(Debug, Clone, Copy)]
        events { Go(u8), Back }
        /// Signals.
        #[derive(Debug, Clone, Copy)]
        signals { Ping { from: u8 } }
        actions { Out }
        requests { switch Rest }
        subsets { Tired without [tag Rest] while name.is_empty(); }
        kept: T = T::default();
        condition high = *level > 3;
        on_enter(_) { *level += 1; }
        on_transition(from, to) { *level += u8::from(from == to); }
        parallel state Both {
            on Back => Away;
            link Away;
            state Left {
                state A { on Go(n) if let Some(n) = n.checked_add(1) => B { n } do { raise!(Back); }; }
                state B { n: u8; tick { *n += 1; } after f32::from(*n) => A; }
            }
            state Right {
                state C { on Go(n) if n > *level && is_in!(A) => D; exit [Out]; }
                state D { on signal Ping { from } if from > 0 => C; decide if high { C }; }
            }
        }
        state Away { tags [Rest]; busy while high; link Both; after 1s => deep_history(Both); when high => previous; }
    }
}

#[test]
fn the_strict_machine_runs() {
    let mut strict = Strict::<u8>::new();
    assert!(strict.handle(StrictEvent::Go(9), &mut 0, "a").changed());
    assert_eq!(strict.state(), StrictState::Away);
}

//! The macro under another name, and inside `macro_rules!`.

use tickstate::state_machine;

use crate::Log;

#[test]
fn the_macro_can_be_reexported() {
    mod engine {
        pub use tickstate::state_machine as brain;
    }
    engine::brain!(machine Tiny() { state Only {} });
    assert!(Tiny::new().start().changed());
}

#[test]
fn every_kind_of_fragment_can_be_passed_in() {
    macro_rules! timer {
        (
            $(#[$meta:meta])* $vis:vis $name:ident<$life:lifetime>($param:ident: $param_ty:ty, $pair:pat_param),
            clock $clock:ty, $($state:ident)*, $field:ident: $ty:ty = $default:expr, $hook:block, $stmt:stmt,
            $pattern:pat, $guard:expr, $delay:literal, $later:expr, $target:ident, $value:expr, $action:expr, $path:path, $limit:literal
        ) => {
            state_machine! {
                $(#[$meta])*
                $vis machine $name<$life>($param: $param_ty, $pair: (u8, u8)) {
                    clock dt: $clock;
                    events = $path;
                    actions { Ring(u8) }
                    limits { cascade: $limit }
                    label: &$life str;
                    state Idle {
                        $field: $ty = $default;
                        enter $hook
                        exit { $stmt }
                        on $pattern if $guard => $target { n: $value } do [$action];
                    }
                    $(state $state { n: u8; after $delay => Idle; after $later if false => Idle; })*
                }
            }
        };
    }
    enum Input {
        Set(u8),
        Reset(u8),
    }
    timer! {
        /// Documented.
        #[derive(Debug, Clone)]
        pub(crate) Egg<'a>(log: &mut Log, (low, high)),
        clock f32, Running, count: Option<u8> = Some(low + 1), { log.push(format!("{count:?}")); }, log.push("exit"),
        Set(n) | Reset(n), n > low || n == high, 1.5, 1.0 + 2.0, Running, n * 2, Ring(n), Input, 4
    }
    let (mut egg, mut log) = (Egg::new("egg"), Log::default());
    assert!(!egg.handle(Input::Reset(1), &mut log, (1, 9)).handled());
    assert_eq!(
        egg.handle(Input::Set(2), &mut log, (1, 9)).actions().len(),
        1
    );
    assert_eq!(*egg.clone().as_running().unwrap().n, 4);
    assert_eq!(
        (egg.next_deadline(), log.take().as_str()),
        (Some(1.5), "Some(2), exit")
    );
}

#[test]
fn an_expression_fragment_keeps_its_precedence() {
    macro_rules! gate {
        ($a:ident, $b:ident, $either:expr, $sum:expr) => {
            state_machine! {
                machine Gate($a: bool, $b: bool) {
                    state Shut { enter { assert_eq!([$sum * 2, 4 - $sum, $sum.pow(2)], [6, 1, 9]); } when !$either => Shut; when $either && $b => Open { n: $sum * 2 }; }
                    final state Open { n: u8; }
                }
            }
        };
    }
    gate!(a, b, a || b, 1_u8 + 2);
    let mut gate = Gate::new();
    assert!(!gate.tick(true, false).handled());
    gate.tick(false, true);
    assert_eq!(*gate.as_open().unwrap().n, 6);
}

#[test]
fn names_written_inside_and_outside_a_macro_stay_apart() {
    macro_rules! counter {
        ($name:ident, $outer:ident, $($body:tt)*) => {
            state_machine! {
                machine $name(log: &mut Log, $outer: u8) {
                    events { Go(u8) }
                    total: u8 = 0;
                    condition positive = *total > 0;
                    state A {
                        own: u8 = 1;
                        on Go(n) if !positive => B { own } do { *total += n; log.push($outer); raise!(Go(0)); };
                    }
                    state B { own: u8; on Go(_) if is_in!(B) => C { kept: take!(own) }; }
                    state C { kept: u8; $($body)* }
                }
            }
        };
    }
    counter!(Counter, given, extra: u8 = given; on Go(n) if n == *extra => A;);
    let (mut counter, mut log) = (Counter::new(), Log::default());
    counter.handle(CounterEvent::Go(1), &mut log, 7);
    assert_eq!(
        (*counter.as_c().unwrap().extra, log.take().as_str()),
        (7, "7")
    );
}

#[test]
fn a_unit_of_time_and_a_visibility_may_be_fragments() {
    macro_rules! pulse {
        ($vis:vis $name:ident, $delay:literal, $by:expr, $ty:ty, $bound:path) => {
            state_machine! {
                $vis machine $name<T: $bound>(_input: &mut $ty) {
                    clock dt: u32 in ms;
                    state On { after $delay => Off; }
                    state Off { after $by => On; }
                }
            }
        };
    }
    pulse!(Pulse, 250, 2s, dyn Send + Sync, Copy);
    let mut pulse = Pulse::<u8>::new();
    pulse.tick(250, &mut 0);
    assert_eq!(pulse.next_deadline(), Some(2000));
}

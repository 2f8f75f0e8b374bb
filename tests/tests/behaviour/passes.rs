//! Shapes that a pass or the layout treats specially, and that the random machines seldom have. Each
//! machine must do what its twin does, which differs only in something idle that rules that out.

use tickstate::graph::{State, Transition};
use tickstate::{Observer, state_machine};
use tickstate_compiler::optimise::{self, Pass};
use tickstate_compiler::{diagnostic::Diagnostics, front, lower, plan::Plan, resolve, steps::text};

use crate::Log;

/// As `state_machine!`. It also binds the text of the machine's steps, once the passes have run.
macro_rules! with_steps {
    ($steps:ident: $($machine:tt)*) => {
        state_machine! { $($machine)* }
        let $steps = steps(stringify!($($machine)*));
    };
}

/// As `state_machine!`, with none of the passes.
macro_rules! without_passes {
    ($($machine:tt)*) => {
        tickstate::__private::features::json! { json [compile_without_passes] [] tickstate { $($machine)* } }
    };
}

fn steps(block: &str) -> String {
    let mut diags = Diagnostics::default();
    let machine = front::block::parse(block.parse().unwrap(), &mut diags).remove(0);
    let model = resolve::resolve(machine, &mut diags);
    assert_eq!(diags.errors(), 0, "{diags:?}");
    let plan = Plan::new(&model);
    let mut program = lower::program(&plan);
    optimise::run(&plan, &mut program, Pass::ALL);
    let routines = program.routines.values();
    routines.map(|it| text(&model, it) + "\n").collect()
}

/// Every report, with the number of its transition.
#[derive(Default)]
struct Seen(Log);

impl Observer for Seen {
    fn guard(&mut self, transition: Transition<'_>, passed: bool) {
        self.0.push(format!("{} {passed}", transition.index()));
    }
    fn exit(&mut self, state: State<'_>) {
        self.0.push(format!("exit {}", state.name()));
    }
    fn transition(&mut self, transition: Transition<'_>) {
        self.0.push(format!("take {}", transition.index()));
    }
    fn enter(&mut self, state: State<'_>) {
        self.0.push(format!("enter {}", state.name()));
    }
}

/// The same bytes on every run.
fn dice() -> impl Iterator<Item = u8> {
    let next = |seed: &u32| Some(seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    let seeds = std::iter::successors(Some(1), next);
    seeds.map(|seed| (seed >> 24) as u8).take(3000)
}

/// For each die, what the hooks and the observer saw of one call, and where it left the machine.
macro_rules! trace {
    ($machine:ident, |$observed:ident, $die:ident, $log:ident| $call:expr) => {{
        let mut machine = $machine::new();
        let turn = |$die: u8| {
            let ($log, mut seen) = (&mut Log::default(), Seen::default());
            let mut $observed = machine.observed(&mut seen);
            let step = $call;
            format!(
                "{} / {} / {step:?} {:?}",
                $log.take(),
                seen.0.take(),
                machine.active()
            )
        };
        Vec::from_iter(dice().map(turn))
    }};
}

#[track_caller]
fn assert_twins(short: &[String], long: &[String], must_show: &[&str]) {
    for (turn, (short, long)) in short.iter().zip(long).enumerate() {
        assert_eq!(short, long, "turn {turn}");
    }
    for wanted in must_show {
        assert!(short.iter().any(|turn| turn.contains(wanted)), "{wanted}");
    }
}

#[test]
fn leaves_hold_their_parents_scalars_and_timers() {
    macro_rules! sentry {
        ($name:ident, $byte:tt) => {
            state_machine! {
                machine $name(die: u8, log: &mut Log) {
                    state Calm { when die < 40 => Fight { enemy: die }; }
                    state Fight {
                        enemy: $byte;
                        tick { *enemy = enemy.wrapping_add(1); log.push(*enemy); }
                        after 30 => Flee { enemy };

                        state Aim {
                            name: String = die.to_string();
                            when die < 60 => Fire { name };
                            when die < 90 => Fire { name: take!(name) + "!" } do { *enemy ^= 7; };
                        }
                        state Volley {
                            shots: $byte = 0;
                            exit { log.push(format!("{shots} shots")); }
                            when die > 240 => Aim;

                            state Fire {
                                name: String;
                                enter { *shots += 1; log.push(name); }
                                when die < 100 => Both;
                            }
                            parallel state Both {
                                when die < 20 => Fire { name: format!("{enemy} again") };
                                state Left { when die > 200 => Left; state Up { when die < 99 => Down; } state Down {} }
                                state Right { tick { *enemy ^= *shots; } }
                            }
                        }
                    }
                    state Flee {
                        enemy: $byte;
                        enter { log.push(format!("flee {enemy}")); }
                        after 2 => Calm;
                    }
                }
            }
        };
    }
    type Byte = u8;
    sentry!(Flat, u8);
    sentry!(Nested, Byte);
    assert!(size_of::<Flat>() < size_of::<Nested>());
    assert_twins(
        &trace!(Flat, |machine, die, log| machine.tick(die, log)),
        &trace!(Nested, |machine, die, log| machine.tick(die, log)),
        &["!", "again", "flee", "2 shots", "exit Left, take"],
    );
}

#[test]
fn a_parent_with_a_scalar_costs_no_second_tag() {
    state_machine! {
        machine Archer(seen: u8) {
            clock dt: f32;
            state Rest { after 1s => Fight { enemy: seen }; }
            state Fight {
                enemy: u8;
                when *enemy == 0 => Rest;
                state Aim { after 1s => Fire; }
                state Fire { when seen == 0 => Aim; }
            }
        }
    }
    assert_eq!(size_of::<Archer>(), 16);
    let mut archer = Archer::new();
    archer.tick(1.0, 7);
    *archer.as_fight_mut().unwrap().enemy += 1;
    archer.tick(1.0, 7);
    assert_eq!(
        (archer.state(), *archer.as_fight().unwrap().enemy),
        (ArcherState::Fire, 8)
    );
}

#[test]
fn regions_are_all_polled_before_any_hook_runs() {
    macro_rules! body {
        ($compile:ident, $name:ident $(, $steps:ident)?) => {
            $compile! { $($steps:)?
                machine $name(die: u8, log: &mut Log) {
                    tick { log.push("root"); }
                    #[deny(unreachable_code)]
                    parallel state Awake {
                        tick { log.push("awake"); }
                        when die == 1 => Asleep;
                        state Legs {
                            tick { log.push("legs"); }
                            when die == 2 => Legs;
                            state Stand { when die < 90 => Walk; }
                            state Move {
                                tick { log.push("move"); }
                                when die % 16 == 3 => Stand;
                                state Walk { tick { log.push("walk"); } when die < 50 => Run; }
                                state Run { when die < 70 => Walk; when die > 250 => Ready; }
                            }
                        }
                        state Arms {
                            state Empty { when is_in!(Run) => Ready; }
                            state Ready {
                                tick { log.push("ready"); }
                                when die % 8 == 0 => Empty;
                                when die % 32 == 5 => Asleep;
                            }
                        }
                        state Head { tick { log.push("head"); } when die % 4 == 1 do { log.push("nod"); }; }
                    }
                    state Asleep { tick { log.push("zzz"); } when die < 99 => Awake; }
                }
            }
        };
    }
    body!(with_steps, Once, once_steps);
    body!(without_passes, Twice);
    // Only folded copies share their tails.
    assert!(once_steps.contains("block Tail"), "{once_steps}");
    let twice = trace!(Twice, |machine, die, log| machine.tick(die, log));
    assert_twins(
        &trace!(Once, |machine, die, log| machine.tick(die, log)),
        &twice,
        &[
            "nod, root, awake, legs, move, walk, ready, head",
            "exit Ready, exit Arms",
            "zzz",
        ],
    );
}

#[test]
fn many_plain_leaves_share_one_match() {
    macro_rules! ring {
        ($name:ident $steps:ident, $(#[$idle:meta])? ;) => {
            ring! {
                @ $name $steps, [$(#[$idle])?],
                bare: A B, B C, C D, D E, E F, F G, G H, H I, I J;
                coded: J K, K L, L M, M N, N O, O P, P Q, Q Hooked;
            }
        };
        (@ $name:ident $steps:ident, $idle:tt, bare: $($a:ident $b:ident),*; coded: $($c:ident $d:ident),*;) => {
            ring! { @@ $name $steps, $([$idle $a $b])* ; $([$idle $c $d])* }
        };
        (@@ $name:ident $steps:ident, $([[$($p:tt)*] $a:ident $b:ident])* ; $([[$($q:tt)*] $c:ident $d:ident])*) => {
            with_steps! { $steps:
                machine $name(die: u8, log: &mut Log) {
                    events = Input;
                    turns: u32 = 0;
                    on Other(text) do { log.push(text); };
                    on Next do { log.push("refused"); };
                    state Ring {
                        $($($p)* state $a { on Next => $b; on Back | Other(_) => A; })*
                        $($($q)* state $c {
                            on Next if die < 200 && is_in!(Ring) => $d do { *turns += 1; log.push(*turns); return; };
                            on Back => $c;
                        })*
                        state Hooked { exit { log.push("round"); } on Next => A; }
                    }
                }
            }
        };
    }
    enum Input {
        Next,
        Back,
        Other(String),
    }
    let input = |die: u8| match die % 32 {
        0 => Input::Back,
        1 => Input::Other("other".to_owned()),
        _ => Input::Next,
    };
    ring!(Rows row_steps, ;);
    // A state with a lint attribute keeps a method of its own.
    ring!(Methods method_steps, #[allow(unused_braces)] ;);
    assert_eq!(row_steps.matches("each row").count(), 1, "{row_steps}");
    assert!(!method_steps.contains("each row") && method_steps.contains("Departs"));
    assert_twins(
        &trace!(Rows, |machine, die, log| machine.handle(
            input(die),
            die,
            log
        )),
        &trace!(Methods, |machine, die, log| machine.handle(
            input(die),
            die,
            log
        )),
        &["refused", "other", "round", "exit K, take 23, enter K"],
    );
}

#[test]
fn rows_with_no_code_report_as_the_plain_steps_do() {
    macro_rules! ring {
        ($($from:ident $to:ident),*) => {
            with_steps! { steps:
                machine Rows() {
                    events { Next, Back }
                    $(state $from { on Next => $to; on Back => A; })*
                }
            }
            assert!(steps.contains("RowDeparts"), "{steps}");
            tickstate::__private::features::compile_without_passes! { compile [] [] tickstate {
                machine Plain() {
                    events = RowsEvent;
                    $(state $from { on Next => $to; on Back => A; })*
                }
            }}
        };
    }
    ring!(A B, B C, C D, D E, E F, F G, G H, H I, I J, J K, K L, L M, M N, N O, O P, P A);
    let event = |die: u8| {
        if die < 8 {
            RowsEvent::Back
        } else {
            RowsEvent::Next
        }
    };
    assert_twins(
        &trace!(Rows, |machine, die, _log| machine.handle(event(die))),
        &trace!(Plain, |machine, die, _log| machine.handle(event(die))),
        &[
            "30 true, exit P, take 30, enter A",
            "exit A, take 1, enter A",
        ],
    );
}

/// The passes count each `raise!` once, unless it may run more often.
#[test]
fn a_raise_that_repeats_keeps_its_room() {
    macro_rules! thrice {
        ($($code:tt)*) => { $($code)*; $($code)*; $($code)*; };
    }
    macro_rules! echoes {
        ($($code:tt)*) => {{
            state_machine! {
                machine Cave() {
                    events { Shout, Echo }
                    actions { Hear }
                    state Open { on Shout do { $($code)* }; on Echo do [Hear]; }
                }
            }
            let step = Cave::new().handle(CaveEvent::Shout);
            (step.actions().count(), step.overflowed())
        }};
    }
    let found = [
        echoes!(raise!(Echo); raise!(Echo); raise!(Echo);),
        echoes!(for _ in 0..3 {
            let _first = ();
            raise!(Echo);
        }),
        echoes!(let mut left = 3; while { raise!(Echo); left -= 1; left > 0 } {}),
        echoes!(let mut left = 3; loop { if left == 0 { break; } left -= 1; raise!(Echo); }),
        echoes!((0..3).for_each(|_| raise!(Echo));),
        echoes!(let mut echo = || { raise!(Echo); }; echo(); echo(); echo();),
        echoes!(thrice! { raise!(Echo) }),
        echoes!(thrice!(if true { raise!(Echo) });),
    ];
    assert_eq!(found, [(3, false); 8]);
}

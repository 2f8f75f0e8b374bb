//! Whatever compiles in a function compiles in a hook, a guard or a value.

use std::collections::HashMap;

use tickstate::state_machine;

use crate::Log;

#[test]
fn return_leaves_only_its_hook() {
    macro_rules! bail {
        () => {
            return
        };
    }
    state_machine! {
        machine Early(leave: bool, log: &mut Log) {
            events { Go }
            actions { Entered, Went }
            on_enter(state) { if leave { return; } log.push(state); }
            on_transition(_, _) { if leave { bail!(); } log.push("never"); }
            state A {
                enter { if leave { return; } log.push("never"); }
                enter [Entered];
                exit { if leave { bail!() } log.push("never"); }
                exit { log.push("exit"); }
                on Go if { if leave { return true; } false } => B { n: { if leave { return 1; } 2 } } do { if leave { return; } log.push("never"); } do [Went];
            }
            state B { n: u8; enter { log.push(*n); } tick { if leave { return; } log.push("never"); } on Go => A; }
        }
    }
    let (mut early, mut log) = (Early::new(), Log::default());
    let actions: Vec<_> = early
        .handle(EarlyEvent::Go, true, &mut log)
        .into_iter()
        .collect();
    assert_eq!(actions, [EarlyAction::Entered, EarlyAction::Went]);
    assert!(!early.tick(true, &mut log).changed());
    assert_eq!(log.take(), "exit, 1");
}

#[test]
fn hooks_hold_items_closures_loops_and_labels() {
    state_machine! {
        machine Busy(log: &mut Log) {
            events { Count(u8) }
            state A {
                enter {
                    use std::fmt::Write;
                    const STEP: u8 = 2;
                    fn double(n: u8) -> Option<u8> { Some(n.checked_mul(STEP)?.max(1)) }
                    let mut text = String::new();
                    'outer: for n in 1.. {
                        let Some(n) = double(n) else { continue };
                        if n > 4 { break 'outer; }
                        write!(text, "{n}").unwrap();
                    }
                    [1, 2].into_iter().for_each(|n| raise!(Count(n)));
                    #[cfg(any())]
                    log.push("never");
                    log.push(text)
                }
                on Count(mut n) do { n += 1; log.push(n) };
            }
        }
    }
    let mut log = Log::default();
    Busy::new().start(&mut log);
    assert_eq!(log.take(), "24, 2, 3");
}

#[test]
fn expressions_keep_their_commas_arrows_and_bars() {
    fn pick<A: Default, B>() -> A {
        let _: Option<B> = None;
        A::default()
    }
    #[derive(PartialEq)]
    struct Pair {
        a: u8,
        b: u8,
    }
    state_machine! {
        machine Tricky(items: &[u8], flag: &bool) {
            state A {
                map: HashMap<u8, Vec<u8>> = HashMap::<u8, Vec<u8>>::new();
                add: fn(u8, u8) -> u8 = |a, b| a + b;
                typed: fn(u8) -> u8 = |a: u8| -> u8 { a };
                cast: u8 = <u8 as TryFrom<u16>>::try_from(1).unwrap();
                both: Result<u8, u8> = <Result<u8, u8>>::Ok(1);
                choice: u8 = if *flag { 1 } else { 2 } * items[0];
                boxed: Box<dyn Fn(u8) -> Option<u8>> = Box::new(Some);
                raw: *const u8 = &raw const items[0];
                when items.iter().any(|n| *n == 0 || *n > 200) || pick::<u8, bool>() > 0 => A;
                when Pair { a: 1, b: 2 } == Pair { a: *cast, b: 0 } => A;
                when (items.len() as u8) < 1 && *flag => A;
                when match items { [] => true, [..] => false } => A;
                when if *flag { items.is_empty() } else { *cast > 1 } && !(!is_in!(A)) => A;
                when matches!(items, [9, ..] if *flag) => A;
                when let [first, .., last] = *items && let 1 | 2 = first && last >= 3 => B { sum: add(first, last), pair: Pair { a: pick::<u8, u8>(), b: typed(*choice) }, f: |a, b| a - b };
            }
            state B { sum: u8; pair: Pair; f: fn(u8, u8) -> u8; after if *flag { 1 } else { 2 } if *sum > 0 => A; }
        }
    }
    let mut tricky = Tricky::new();
    tricky.tick(&[1, 3], &true);
    let view = tricky.as_b().unwrap();
    assert_eq!((*view.sum, view.pair.b, (view.f)(3, 1)), (4, 1, 2));
}

#[test]
fn a_guard_may_bind_a_borrow_of_a_shared_parameter_or_of_a_temporary() {
    state_machine! {
        machine Finder(names: &HashMap<u8, String>, log: &mut Log) {
            state A {
                key: u8 = 1;
                when let Some(name) = names.get(key) && let Some(first) = name.to_uppercase().get(..1) && first == "X" => B { name: name.clone() } do { log.push(name); };
            }
            state B { name: String; decide match name.as_str() { "x" | "y" => A, other if other.is_empty() => stay, _ => stay }; }
        }
    }
    let (mut finder, mut log) = (Finder::new(), Log::default());
    let names = HashMap::from([(1, "x".to_owned())]);
    finder.tick(&names, &mut log);
    assert_eq!(finder.as_b().unwrap().name, "x");
    finder.tick(&names, &mut log);
    assert_eq!((finder.state(), log.take().as_str()), (FinderState::A, "x"));
}

#[test]
fn a_tree_may_read_the_event_and_the_fields() {
    #[derive(Clone, Copy)]
    enum Mood {
        Calm,
        Angry { level: u8 },
    }
    use Mood::*;
    state_machine! {
        machine Judge(mood: Mood) {
            events { Say(String) }
            state Listening {
                heard: Option<u8> = None;
                on Say(text) => match mood {
                    Calm if text.is_empty() => stay,
                    Calm => if let Ok(number) = text.parse::<u8>() { Counting { number } } else if let Some(number) = *heard { Counting { number } } else { Quoting { text } },
                    Angry { level: number @ 1.. } => { Counting { number } }
                    Angry { .. } => Quoting { text },
                };
            }
            state Counting { number: u8; after 1 => Listening; }
            state Quoting { text: String; after 1 => Listening; }
        }
    }
    let after = |text: &str, mood| {
        let mut judge = Judge::new();
        assert!(judge.handle(JudgeEvent::Say(text.into()), mood).handled());
        (
            judge.as_counting().map(|view| *view.number),
            judge.as_quoting().map(|view| view.text.len()),
        )
    };
    assert_eq!(after("", Calm), (None, None));
    assert_eq!(after("7", Calm), (Some(7), None));
    assert_eq!(after("ab", Calm), (None, Some(2)));
    assert_eq!(after("", Angry { level: 3 }), (Some(3), None));
}

#[test]
fn a_binding_keeps_its_type_for_method_calls_in_the_do() {
    state_machine! {
        machine Typed(source: &dyn Fn() -> Option<String>, log: &mut Log) {
            events { Go(String) }
            parallel state Both {
                state Left { on Go(text) if let Some(mut more) = source() && more.len() > text.len() do { more.push('!'); log.push(more.to_uppercase()); }; }
                state Right { on Go(ref text) do { log.push(text.len()); }; }
            }
        }
    }
    let mut log = Log::default();
    Typed::new().handle(TypedEvent::Go("a".into()), &|| Some("bc".into()), &mut log);
    assert_eq!(log.take(), "BC!, 1");
}

#[test]
#[allow(clippy::diverging_sub_expression)]
fn a_hook_may_call_the_machines_own_functions_and_never_return() {
    state_machine! {
        machine Own(log: &mut Log) {
            events { Crash, Later }
            state A {
                limit: u8 = Self::LIMIT;
                enter { log.push(Self::twice(*limit)); }
                on Crash => B { n: unimplemented!() } do { todo!() };
                on Later if unreachable!() => A;
            }
            state B { n: u8; enter { panic!("{n}") } on Later => A; }
        }
    }
    impl Own {
        const LIMIT: u8 = 2;
        fn twice(n: u8) -> u8 {
            2 * n
        }
    }
    let mut log = Log::default();
    Own::new().start(&mut log);
    assert_eq!(log.take(), "4");
}

#[test]
fn a_default_may_read_parameters_and_earlier_fields_of_the_machine() {
    state_machine! {
        machine Sized(scale: &mut u8) {
            width: u8;
            area: u8 = width * width;
            state A { first: u8 = { *scale += 1; *scale }; second: u8 = *scale * 2; after 1 => A; }
        }
    }
    let (mut sized, mut scale) = (Sized::new(3), 0);
    sized.tick(&mut scale);
    let view = sized.as_a().unwrap();
    assert_eq!((*sized.data().area, *view.first, *view.second), (9, 2, 4));
}

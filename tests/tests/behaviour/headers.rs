//! Generics, parameters and the enums that a machine declares or borrows.

use std::fmt::Debug;

use tickstate::state_machine;

use crate::Log;

#[test]
fn a_field_may_use_an_associated_type_whose_bound_names_another_parameter() {
    trait Source<K> {
        type Item;
        fn get(&self, key: &K) -> Option<Self::Item>;
    }
    impl Source<usize> for Vec<char> {
        type Item = char;
        fn get(&self, key: &usize) -> Option<char> {
            self[..].get(*key).copied()
        }
    }
    state_machine! {
        machine Reader<K, S: Source<K>>(source: &S, key: &K) {
            actions { Read(S::Item) }
            signals { Put(S::Item) }
            state Empty {
                when let Some(item) = source.get(key) => Full { item };
                on signal Put(item) => Full { item };
            }
            state Full { item: S::Item; after 1 => Empty do [Read(take!(item))]; }
        }
    }
    let (mut reader, source) = (Reader::new(), vec!['a']);
    assert!(reader.tick(&source, &0).changed());
    assert_eq!(*reader.as_full().unwrap().item, 'a');
    assert_eq!(reader.tick(&source, &0).actions().count(), 1);
}

#[test]
fn where_clauses_defaults_and_unsized_parameters() {
    state_machine! {
        #[derive(Debug, Clone, PartialEq)]
        machine Sum<I, F, T = u32, const N: usize = 2>(items: &mut I, keep: &F)
        where
            I: Iterator<Item = T> + ?Sized,
            F: for<'x> Fn(&'x T) -> bool,
            T: Copy + Default + std::ops::AddAssign,
        {
            total: T = T::default();
            state Adding {
                seen: usize = 0;
                when *seen == N => Full;
                when let Some(item) = items.next() && keep(&item) do { *total += item; *seen += 1; };
            }
            final state Full {}
        }
    }
    let (mut sum, mut items) = (Sum::<_, _>::new(), 1..);
    let even = |item: &u32| item & 1 == 0;
    while !sum.is_finished() {
        sum.tick(&mut items, &even);
    }
    assert_eq!(*sum.data().total, 6);
}

#[test]
fn derives_ask_nothing_of_a_type_that_is_only_a_parameter() {
    struct Motor(u8);
    state_machine! {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        machine Drive(motor: &mut impl AsMut<u8>) {
            state On { tick { *motor.as_mut() += 1; } }
        }
    }
    impl AsMut<u8> for Motor {
        fn as_mut(&mut self) -> &mut u8 {
            &mut self.0
        }
    }
    let (mut drive, mut motor) = (Drive::new(), Motor(0));
    drive.tick(&mut motor);
    let copy = drive;
    assert_eq!((copy, motor.0), (drive, 1));
}

#[test]
fn parameters_are_ordinary_rust() {
    #[derive(Clone, Copy)]
    struct Point {
        x: i32,
        y: i32,
    }
    struct View<'a>(&'a str);
    state_machine! {
        machine Many(
            Point { x, y: height }: Point,
            &(a, b): &(u8, u8),
            mut scratch: u8,
            _: bool,
            view: &View<'_>,
            out: &mut dyn std::fmt::Write,
            shown: &(dyn Debug + Sync),
            twice: impl Fn(u8) -> u8 + Copy,
            call: &mut impl FnMut(&str) -> usize,
            pointer: fn(u8, u8) -> u8,
            words: &[&str],
            maybe: Option<&str>,
        ) {
            state Only {
                first: u8 = a + b;
                enter { scratch += 1; write!(out, "{scratch} ").unwrap(); }
                tick {
                    let sum = pointer(twice(*first), scratch);
                    write!(out, "{x} {height} {} {shown:?} {sum} {} {maybe:?}", view.0, call(words[0])).unwrap();
                }
            }
        }
    }
    let mut out = String::new();
    Many::new().tick(
        Point { x: 1, y: 2 },
        &(3, 4),
        5,
        true,
        &View("v"),
        &mut out,
        &'s',
        |n| 2 * n,
        &mut |word: &str| word.len(),
        |a, b| a + b,
        &["abc"],
        None,
    );
    assert_eq!(out, "6 1 2 v 's' 19 3 None");
}

#[test]
fn a_parameter_may_lend_for_the_machines_lifetime() {
    state_machine! {
        #[derive(Debug, Clone)]
        machine Lexer<'s>(text: &'s str, found: &mut Vec<&'s str>) {
            events { Word(&'s str) }
            actions { Saw(&'s str) }
            state Start { when let Some(word) = text.split(' ').next() => Word { word }; }
            #[allow(dead_end)]
            state Word { word: &'s str; exit { found.push(word); } on Word(word) => Word { word } do [Saw(word)]; }
        }
    }
    let (text, mut found) = (String::from("a b"), Vec::new());
    let mut lexer = Lexer::new();
    assert!(lexer.tick(&text, &mut found).changed());
    assert_eq!(
        lexer
            .handle(LexerEvent::Word(&text[2..]), &text, &mut found)
            .actions()
            .len(),
        1
    );
    assert_eq!((found, *lexer.as_word().unwrap().word), (vec!["a"], "b"));
}

#[test]
fn a_borrowed_event_need_not_outlive_its_call() {
    state_machine! {
        machine Port(log: &mut Log) {
            events<'a> { Rx(&'a [u8]), Fill { into: &'a mut Vec<u8> }, Echo(&'a [u8]) }
            state Open {
                on Rx([0, rest @ ..]) do { raise!(Echo(rest)); };
                on Echo(bytes) do { log.push(bytes.len()); };
                on Fill { into } do { into.push(1); };
            }
        }
    }
    let (mut port, mut log) = (Port::new(), Log::default());
    for length in 1..3 {
        let mut bytes = vec![0; length];
        port.handle(PortEvent::Fill { into: &mut bytes }, &mut log);
        port.handle(PortEvent::Rx(&bytes), &mut log);
    }
    assert_eq!(log.take(), "1, 2");
}

#[test]
fn an_existing_enum_serves_as_events_and_actions() {
    mod wire {
        pub enum Input<'a, T> {
            Key(char),
            Paste { text: &'a str },
            Custom(T),
            Quit,
        }
        #[derive(Debug, PartialEq)]
        pub enum Output {
            Beep,
            Show(String),
        }
    }
    state_machine! {
        machine Editor() {
            events = wire::Input<'_, u8>;
            actions = wire::Output;
            state Open {
                on Key('q') | Custom(0) do { raise!(Quit); };
                on Key(key @ 'a'..='z') do [Show(key.into())];
                on wire::Input::Paste { text } do [Show(text.into())];
                on Quit => Closed;
                on _ do [Beep];
            }
            final state Closed {}
        }
    }
    use wire::{Input, Output};
    let mut editor = Editor::new();
    let inputs = [
        Input::Key('a'),
        Input::Custom(1),
        Input::Paste { text: "bc" },
        Input::Key('q'),
    ];
    let outputs: Vec<_> = inputs
        .into_iter()
        .flat_map(|input| editor.handle(input))
        .collect();
    assert_eq!(
        outputs,
        [
            Output::Show("a".into()),
            Output::Beep,
            Output::Show("bc".into())
        ]
    );
    assert!(editor.is_finished());
}

#[test]
fn one_call_holds_several_machines_and_one_may_drive_another() {
    state_machine! {
        machine Blinker() {
            state Off { after 1 => On; }
            state On { after 1 => Off; }
        }
        pub(crate) machine Car(log: &mut Log) {
            name: &'static str;
            wheels: u8 = 4;
            seats: u8;
            state Turning {
                blinker: Blinker = Blinker::new();
                tick { blinker.tick(); log.push(format!("{name} {wheels} {seats} {}", blinker.state())); }
            }
        }
    }
    let (mut car, mut log) = (Car::new("van", 2), Log::default());
    car.tick(&mut log);
    car.tick(&mut log);
    assert_eq!(log.take(), "van 4 2 On, van 4 2 Off");
}

#[test]
fn a_machine_is_send_and_sync_when_its_fields_are() {
    fn shareable<T: Send + Sync + Unpin + 'static>(_: &T) {}
    state_machine! {
        machine Shared<P>(local: &std::rc::Rc<P>) {
            events { Poke(std::rc::Rc<u8>) }
            state Idle { on Poke(_) => Idle do { raise!(Poke(0.into())); }; }
        }
    }
    let machine = Shared::<*const u8>::new();
    shareable(&machine);
    assert_eq!(
        std::thread::spawn(move || machine.state()).join().unwrap(),
        SharedState::Root
    );
}

#[test]
fn a_type_keeps_the_bounds_that_it_needs_and_no_other_parameter() {
    struct Copied<T: Copy>(T);
    state_machine! {
        machine Convert<T: Copy + From<U>, U: Copy>(input: U) {
            actions { Made(Copied<T>) }
            state A { held: Copied<T> = Copied(input.into()); tick [Made(Copied(held.0))]; }
        }
    }
    let made: Option<ConvertAction<u32>> = Convert::new().tick(7_u8).into_iter().next();
    assert!(matches!(made, Some(ConvertAction::Made(Copied(7)))));
}

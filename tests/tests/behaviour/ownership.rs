//! Payloads and fields move, and need `Clone` only where two copies must exist.

use tickstate::state_machine;

/// Neither `Clone` nor `Debug`.
struct Token(u8);

#[test]
fn a_failed_guard_leaves_the_payload_for_the_next_transition_and_the_parent() {
    state_machine! {
        machine Sorter(out: &mut Vec<(char, Token)>) {
            events { Put(Token) }
            on Put(token) do { out.push(('r', token)); };
            state Outer {
                on Put(token) if let 3 = token.0 do { out.push(('o', token)); };
                state Inner {
                    on Put(token) if token.0 == 1 do { out.push(('a', token)); };
                    on Put(token) if token.0 == 2 => Inner do { out.push(('b', token)); };
                }
            }
        }
    }
    let (mut sorter, mut out) = (Sorter::new(), Vec::new());
    for n in 1..5 {
        sorter.handle(SorterEvent::Put(Token(n)), &mut out);
    }
    assert_eq!(out.iter().map(|(by, _)| by).collect::<String>(), "abor");
}

#[test]
fn regions_share_an_event_without_clone_when_one_binds_it() {
    state_machine! {
        parallel machine Split() {
            events { Put(Token), Other(Token) }
            state Keeper {
                state Empty { on Put(token) => Full { token }; }
                state Full { token: Token; on Put(token) => Full { token }; on Other(_) => Empty; }
            }
            state Counter { seen: u8 = 0; on Put(_) do { *seen += 1; }; on Other(token) do { *seen += token.0; }; }
        }
    }
    let mut split = Split::new();
    split.handle(SplitEvent::Put(Token(4)));
    assert_eq!(split.as_full().unwrap().token.0, 4);
    split.handle(SplitEvent::Other(Token(4)));
    assert_eq!(*split.as_counter().unwrap().seen, 5);
}

#[test]
fn a_region_and_the_state_around_it_need_no_clone_if_they_conflict() {
    state_machine! {
        machine Nested() {
            events { Put(Token) }
            parallel state Both {
                on Put(token) => Out { token };
                state Left { state Empty { on Put(token) if token.0 == 1 => Full { token }; } state Full { token: Token; } }
                state Right {}
            }
            final state Out { token: Token; }
        }
    }
    let mut nested = Nested::new();
    nested.handle(NestedEvent::Put(Token(1)));
    assert_eq!(nested.as_full().unwrap().token.0, 1);
    nested.handle(NestedEvent::Put(Token(2)));
    assert_eq!(nested.as_out().unwrap().token.0, 2);
}

#[test]
fn a_signal_moves_into_the_one_transition_that_takes_it() {
    state_machine! {
        machine Inbox() {
            signals { Mail(Token) }
            on signal Mail(token) if token.0 == 9 => Holding { token };
            state Waiting {
                on signal Mail(token) if token.0 == 1 => Holding { token };
                on signal Mail(token) if token.0 == 2 => Holding { token: Token(token.0 * 10) };
            }
            state Holding { token: Token; on signal Mail(_) => Waiting; }
        }
    }
    let mut inbox = Inbox::new();
    inbox.signal(InboxSignal::Mail(Token(3)));
    assert!(!inbox.tick().handled());
    inbox.signal(InboxSignal::Mail(Token(1)));
    inbox.signal(InboxSignal::Mail(Token(2)));
    inbox.tick();
    assert_eq!(inbox.as_holding().unwrap().token.0, 20);
    assert!(!inbox.tick().handled());
}

#[test]
fn a_bare_field_moves_from_a_state_that_is_left_and_is_cloned_from_one_that_stays() {
    state_machine! {
        machine Carry() {
            name: String;
            state Job {
                token: Token = Token(1);
                label: String = "job".into();
                state A { inner: Token = Token(2); after 1 => B { moved: inner, label2: label, name2: name, n: inner.0 }; }
                state B { moved: Token; label2: String; name2: String; n: u8; after 1 => End { token, moved }; }
            }
            final state End { token: Token; moved: Token; }
        }
    }
    let mut carry = Carry::new("me".into());
    carry.tick();
    assert_eq!(carry.as_b().unwrap().label2, carry.as_job().unwrap().label);
    assert_eq!(carry.as_b().unwrap().name2, carry.data().name);
    carry.tick();
    let end = carry.as_end().unwrap();
    assert_eq!((end.token.0, end.moved.0), (1, 2));
}

#[test]
fn fresh_history_and_fresh_previous_clone_nothing() {
    state_machine! {
        machine Fresh() {
            events { Next, Pause, History, Previous }
            state Work {
                token: Token = Token(0);
                on Pause => Paused;
                state A { on Next => B { inner: Token(5) }; }
                state B { inner: Token = Token(1); }
            }
            state Paused { on History => fresh deep_history(Work); on Previous => fresh previous; }
        }
    }
    for back in [FreshEvent::History, FreshEvent::Previous] {
        let mut fresh = Fresh::new();
        for event in [FreshEvent::Next, FreshEvent::Pause, back] {
            fresh.handle(event);
        }
        assert_eq!(fresh.as_b().unwrap().inner.0, 1);
    }
}

#[test]
fn only_the_fields_that_come_back_need_clone() {
    state_machine! {
        machine Partial() {
            events { Next, Back }
            owner: Token = Token(0);
            state Shallow {
                on Next => Away;
                state Child { n: u8 = 1; state Leaf { token: Token = Token(2); } }
            }
            state Away { token: Token = Token(3); on Back => history(Shallow); }
        }
        machine Skipping() {
            events { Next, Back }
            state Work { n: u8 = 1; on Next => Dock; }
            state Dock { token: Token = Token(4); on Next => Charge; }
            state Charge { token: Token = Token(5); on Back => previous(except Dock, Charge); }
        }
        machine Pausing() {
            events { Next, Back }
            on Next => Paused;
            state Work { n: u8 = 1; }
            state Paused { token: Token = Token(6); on Back => previous; }
        }
    }
    let (mut partial, mut skipping, mut pausing) =
        (Partial::new(), Skipping::new(), Pausing::new());
    partial.handle(PartialEvent::Next);
    partial.handle(PartialEvent::Back);
    assert_eq!(partial.as_leaf().unwrap().token.0, 2);
    for event in [
        SkippingEvent::Next,
        SkippingEvent::Next,
        SkippingEvent::Back,
    ] {
        skipping.handle(event);
    }
    assert_eq!(skipping.state(), SkippingState::Work);
    pausing.handle(PausingEvent::Next);
    pausing.handle(PausingEvent::Back);
    assert_eq!(pausing.state(), PausingState::Work);
}

#[test]
fn actions_and_raised_events_own_their_payloads() {
    state_machine! {
        machine Relay() {
            events { In(Token), Inner { token: Token } }
            actions { Out(Token), Size { of: u8 } }
            state A { on In(token) => B do { raise!(Inner { token }); }; }
            state B { on Inner { token } => A do [Size { of: token.0 }, Out(token)]; }
        }
    }
    let actions: Vec<_> = Relay::new()
        .handle(RelayEvent::In(Token(3)))
        .into_iter()
        .collect();
    assert!(matches!(
        actions[..],
        [RelayAction::Size { of: 3 }, RelayAction::Out(Token(3))]
    ));
}

#[test]
fn a_guard_may_take_a_value_out_of_a_parameter_or_a_field() {
    state_machine! {
        machine Taker(queue: &mut Vec<Token>) {
            state Idle { when let Some(token) = queue.pop() => Busy { slot: Some(token) }; }
            state Busy { slot: Option<Token>; always if let Some(token) = slot.take() => Done { token }; }
            final state Done { token: Token; }
        }
    }
    let mut taker = Taker::new();
    taker.tick(&mut vec![Token(8)]);
    assert_eq!(taker.as_done().unwrap().token.0, 8);
}

#[test]
fn a_whole_event_can_be_bound() {
    state_machine! {
        machine Defer(kept: &mut Vec<DeferEvent>) {
            events { A(Token), B, C }
            state Busy { on event @ (A(_) | B) do { kept.push(event); }; on other if matches!(other, DeferEvent::C) => Busy; }
        }
    }
    let (mut defer, mut kept) = (Defer::new(), Vec::new());
    for event in [DeferEvent::A(Token(1)), DeferEvent::C, DeferEvent::B] {
        assert!(defer.handle(event, &mut kept).handled());
    }
    assert!(matches!(kept[..], [DeferEvent::A(Token(1)), DeferEvent::B]));
}

#[test]
fn a_machine_may_implement_drop() {
    state_machine! {
        machine Guarded() {
            count: std::rc::Rc<std::cell::Cell<u8>>;
            state A { token: Token = Token(1); after 1 => B { token: take!(token) }; }
            state B { token: Token; after 1 => A { token }; }
        }
    }
    impl Drop for Guarded {
        fn drop(&mut self) {
            self.data()
                .count
                .set(self.as_b().map_or(0, |view| view.token.0));
        }
    }
    let count = std::rc::Rc::new(std::cell::Cell::new(0));
    Guarded::new(count.clone()).tick();
    assert_eq!(count.get(), 1);
}

#[test]
fn a_guard_may_bind_a_borrow_of_the_payload() {
    state_machine! {
        machine Shell() {
            events { Line(String) }
            signals { Later(String) }
            state Prompt {
                on Line(line) if let Some(name) = line.strip_prefix("run ") => Running { name: name.into() };
                on Line(name) => Running { name };
            }
            state Running {
                name: String;
                on signal Later(line) if let Some((_, last)) = line.split_once(' ') do { name.push_str(last); };
                after 2 => Prompt;
            }
        }
    }
    for line in ["run a", "a"] {
        let mut shell = Shell::new();
        shell.handle(ShellEvent::Line(line.into()));
        shell.signal(ShellSignal::Later("and b".into()));
        shell.tick();
        assert_eq!(shell.as_running().unwrap().name, "ab");
    }
}

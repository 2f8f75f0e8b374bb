//! What a file puts into fields, payloads and delays.

struct Bag {
    at: [f32; 2],
    home: [f32; 2],
    weight: u16,
    label: String,
    kind: &'static str,
    spare: Option<String>,
    charge: Option<f32>,
    patience: u8,
}

impl Bag {
    fn new() -> Self {
        Self {
            at: [1.0, 1.0],
            home: [0.0, 0.0],
            weight: 500,
            label: "tools".to_owned(),
            kind: "sack",
            spare: Some("strap".to_owned()),
            charge: Some(0.5),
            patience: 2,
        }
    }

    fn charge(&self) -> &Option<f32> {
        &self.charge
    }
}

fn widen(weight: u16) -> u64 {
    weight.into()
}

/// Not `Clone`, so it can only move.
#[derive(Debug, PartialEq)]
struct Item(u8);

tickstate::state_machine! {
    machine Porter(bag: &Bag) {
        include "machines/values.json";
        clock dt: f32;
        events { Hit(u8) }
        signals { ItemFound { item: Item } }
        #[derive(Debug, PartialEq)]
        actions { Hurt(u8, &'static str), Drop { number: u8 } }

        state Filled {
            float: f32;
            small: i8;
            large: u64;
            owned: String;
            borrowed: &'static str;
            none: Option<String>;
            some: Option<f32>;
            flag: bool;
        }
        state Holding { item: Item; number: u8; }
        state Keeping { kept: Item; }
    }
}

fn filled_by(event: PorterEvent) -> Porter {
    let mut porter = Porter::new();
    assert!(porter.handle(event, &Bag::new()).handled());
    porter
}

#[test]
fn a_constant_takes_the_type_of_its_field() {
    let porter = filled_by(PorterEvent::Constants);
    let filled = porter.as_filled().unwrap();
    assert_eq!(
        (*filled.float, *filled.small, *filled.large),
        (100.0, -3, u64::MAX)
    );
    assert_eq!((filled.owned.as_str(), *filled.borrowed), ("x", "y"));
    assert_eq!(
        (filled.none, *filled.some, *filled.flag),
        (&None, Some(0.1), true)
    );
}

#[test]
fn places_are_cloned_and_a_built_in_saturates() {
    let porter = filled_by(PorterEvent::Places);
    let filled = porter.as_filled().unwrap();
    assert_eq!(
        (*filled.float, *filled.small, *filled.large),
        (2_f32.sqrt(), i8::MAX, 500)
    );
    assert_eq!((filled.owned.as_str(), *filled.borrowed), ("tools", "sack"));
    assert_eq!(
        (filled.none.as_deref(), *filled.some, *filled.flag),
        (Some("strap"), Some(0.5), true)
    );
}

#[test]
fn an_accessor_can_be_a_delay() {
    let mut porter = filled_by(PorterEvent::Constants);
    assert_eq!(porter.next_deadline(), Some(2.0));
    assert!(!porter.tick(1.5, &Bag::new()).changed());
    assert!(porter.tick(0.5, &Bag::new()).changed());
}

#[test]
fn a_payload_moves_into_a_field_after_other_values_have_read_it() {
    let mut porter = Porter::new();
    let bag = Bag::new();
    for (number, state) in [(0, PorterState::Idle), (4, PorterState::Holding)] {
        porter.signal(PorterSignal::ItemFound { item: Item(number) });
        let _ = porter.tick(0.0, &bag);
        assert_eq!(porter.state(), state);
    }
    let actions: Vec<_> = porter
        .handle(PorterEvent::Hit(9), &bag)
        .into_iter()
        .collect();
    assert_eq!(
        actions,
        [
            PorterAction::Hurt(9, "ouch"),
            PorterAction::Drop { number: 4 }
        ]
    );
    assert_eq!(*porter.as_keeping().unwrap().kept, Item(4));
}

//! Fields with serde's attributes, generic types and borrowed text.

use serde::{Deserialize, Serialize};
use serde_json::json;
use tickstate::state_machine;

use crate::{json, reloaded};

/// Neither `Serialize` nor `Deserialize`.
#[derive(Clone, Debug, Default, PartialEq)]
struct Handle(u8);

mod as_text {
    use super::Handle;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(handle: &Handle, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&handle.0)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Handle, D::Error> {
        String::deserialize(from)?
            .parse()
            .map(Handle)
            .map_err(serde::de::Error::custom)
    }
}

fn nine() -> Handle {
    Handle(9)
}

state_machine! {
    #[derive(Serialize, Deserialize)]
    machine Attributes(seed: u8) {
        #[serde(skip)]
        cache: Handle = Handle(1);
        #[serde(skip, default = "nine")]
        socket: Handle = Handle(2);
        #[serde(with = "as_text")]
        file: Handle = Handle(3);
        #[serde(serialize_with = "as_text::serialize")]
        #[serde(deserialize_with = "as_text::deserialize", rename = "other-file")]
        other: Handle = Handle(4);
        r#type: u8 = 5;

        state Only {
            #[serde(skip)]
            scratch: Handle = Handle(seed);
            #[serde(default, alias = "health")]
            hp: u8 = seed;
            enter { cache.0 += 10; }
        }
    }
}

fn attributes() -> Attributes {
    let mut machine = Attributes::new();
    machine.start(6);
    machine
}

#[test]
fn attributes_shape_what_is_saved() {
    let saved = json(&attributes());
    assert_eq!(
        saved["root"],
        json!({"file": "3", "other-file": "4", "type": 5})
    );
    assert_eq!(saved["states"], json!({"Only": {"hp": 6}}));
    for loaded in reloaded::<Attributes>(&attributes()) {
        let (root, only) = (loaded.data(), loaded.as_only().unwrap());
        assert_eq!(
            [root.cache.0, root.socket.0, root.file.0, root.other.0],
            [1, 9, 3, 4]
        );
        assert_eq!([only.scratch.0, *only.hp], [0, 6]);
    }
}

#[test]
fn a_field_loads_by_its_alias_or_its_default() {
    for (fields, hp) in [(json!({"health": 8}), 8), (json!({}), 0)] {
        let mut saved = json(&attributes());
        saved["states"]["Only"] = fields;
        let loaded: Attributes = serde_json::from_value(saved).unwrap();
        assert_eq!(*loaded.as_only().unwrap().hp, hp);
    }
}

#[test]
fn a_generic_machine_needs_serde_only_for_what_it_saves() {
    state_machine! {
        #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        machine Crate<D: Clone, S: Default, const N: usize>(source: &D) where D: PartialEq {
            signals { Extra(D) }
            #[serde(skip)]
            tool: S;
            state Empty { after 1 => Full { items: vec![source.clone(); N] }; }
            state Full { items: Vec<D>; on signal Extra(_) => Aside; }
            state Aside { after 1 => previous; }
        }
    }
    let mut machine = Crate::<String, Handle, 2>::new(Handle(0));
    machine.tick(&"nail".to_owned());
    machine.signal(CrateSignal::Extra("screw".to_owned()));
    assert_eq!(
        json(&machine)["states"],
        json!({"Full": {"items": ["nail", "nail"]}})
    );
    assert!(
        reloaded::<Crate<String, Handle, 2>>(&machine)
            .iter()
            .all(|loaded| *loaded == machine)
    );
}

#[test]
fn a_field_may_borrow_from_the_input() {
    state_machine! {
        #[derive(Serialize, Deserialize)]
        machine Greeter<'de>() {
            who: &'de str;
            state Only {}
        }
    }
    let text = serde_json::to_string(&Greeter::new("world")).unwrap();
    let loaded: Greeter<'_> = serde_json::from_str(&text).unwrap();
    assert_eq!(*loaded.data().who, "world");
}

#[test]
fn a_derive_may_be_conditional() {
    state_machine! {
        #[cfg_attr(test, derive(Debug, PartialEq, Serialize, Deserialize))]
        machine On() {
            #[cfg_attr(test, serde(skip))]
            handle: Handle = Handle(0);
            state Only {}
        }
        #[cfg_attr(not(test), derive(Serialize, Deserialize))]
        machine Off() {
            handle: Handle = Handle(0);
            state Only {}
        }
    }
    assert!(
        reloaded::<On>(&On::new())
            .iter()
            .all(|loaded| *loaded == On::new())
    );
    assert_eq!(Off::new().data().handle.0, 0);
}

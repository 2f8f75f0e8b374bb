//! A damaged snapshot is an error that names the cause, or else a machine that still runs.

use serde_json::{Value, json};

use crate::format::{JSON, POSTCARD};
use crate::scout::{Field, Scout, act, dice};

fn fixture() -> Value {
    serde_json::from_str(JSON).unwrap()
}

/// The fixture with the value at `pointer` set, or removed.
fn edited(pointer: &str, value: Option<Value>) -> Value {
    let mut snapshot = fixture();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    let object = snapshot
        .pointer_mut(parent)
        .unwrap()
        .as_object_mut()
        .unwrap();
    match value {
        Some(value) => _ = object.insert(key.to_owned(), value),
        None => _ = object.remove(key).unwrap(),
    }
    snapshot
}

#[test]
fn each_edit_is_named() {
    let set = |pointer, value| edited(pointer, Some(value));
    let remove = |pointer| edited(pointer, None);
    for (snapshot, cause) in [
        (
            set("/format_version", json!(3)),
            "it has format version 3, which is newer than the version 2 that this program reads",
        ),
        (
            set("/format_version", json!(0)),
            "there is no format version 0",
        ),
        (remove("/format_version"), "`format_version` is missing"),
        (remove("/history"), "`history` is missing"),
        (set("/extra", json!(1)), "unknown key `extra`"),
        (set("/phase", json!("paused")), "unknown phase `paused`"),
        (
            set("/phase", json!("new")),
            "`Out` is active, but the machine is not running",
        ),
        (
            set("/states", json!({})),
            "`Root` is active, but none of its children is",
        ),
        (set("/states/Flying", json!({})), "unknown state `Flying`"),
        (set("/states/Root", json!({})), "unknown state `Root`"),
        (
            set("/states/Camping", json!({})),
            "`Out` and `Camping` cannot both be active",
        ),
        (
            remove("/states/Out.Body"),
            "the region `Out.Body` is not active, but its parallel state is",
        ),
        (
            remove("/states/Out.Body.Crouching"),
            "`Out.Body` is active, but none of its children is",
        ),
        (
            remove("/states/Out.Mind.Watching/at"),
            "missing field `at` of `Out.Mind.Watching`",
        ),
        (remove("/root/name"), "missing field `name` of `Root`"),
        (
            set("/states/Out/gold", json!(1)),
            "unknown field `gold` of `Out`",
        ),
        (
            set("/states/Out/rations", json!(300)),
            "field `rations` of `Out`: invalid value: integer `300`, expected u8",
        ),
        (
            set("/timers/Camping", json!({})),
            "`Camping` has a timer running, but is not active",
        ),
        (
            set("/timers/Out.Mind.Watching/elapsed", json!("-1")),
            "`-1` is not a time that the machine's clock can show",
        ),
        (
            set("/timers/Out.Mind.Watching/elapsed", json!("NaN")),
            "`NaN` is not a time that the machine's clock can show",
        ),
        (
            set("/history/history(Camping)", json!({})),
            "unknown history `history(Camping)`",
        ),
        (
            set("/history/deep_history(Out.Body)", json!({"Camping": {}})),
            "`deep_history(Out.Body)` cannot return to `Camping`",
        ),
        (
            set("/history/deep_history(Out.Body)", json!({"Flying": {}})),
            "unknown state `Flying`",
        ),
        (
            set("/history/deep_history(Out.Body)", json!({})),
            "`deep_history(Out.Body)` must hold one state",
        ),
        (
            set(
                "/history/deep_history(Out.Body)/Out.Body.Digging",
                json!({}),
            ),
            "`deep_history(Out.Body)` must hold one state",
        ),
        (set("/signals/Snow", json!({})), "unknown signal `Snow`"),
        (
            set("/signals/Spotted", json!({})),
            "missing field `at` of `Spotted`",
        ),
        (set("/requests/Fly", json!({})), "unknown request `Fly`"),
        (
            set("/requests/Dig/status", json!("idle")),
            "unknown status `idle`",
        ),
        (
            set("/requests/Dig/place", json!(1)),
            "the requests `Crouch` and `Dig` have the same place",
        ),
    ] {
        let error = serde_json::from_value::<Scout>(snapshot).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("cannot load this snapshot of `Scout`: {cause}")
        );
    }
}

#[test]
fn an_active_state_needs_its_parent() {
    let mut snapshot = edited("/states/Out", None);
    snapshot["states"]["Camping"] = json!({});
    let error = serde_json::from_value::<Scout>(snapshot)
        .unwrap_err()
        .to_string();
    assert!(
        error.ends_with("`Out.Mind` is active, but its parent `Out` is not"),
        "{error}"
    );
}

#[test]
fn a_repeated_key_is_refused() {
    for entry in [
        r#""phase": "running","#,
        r#""Out.Mind": {},"#,
        r#""name": "Ada","#,
    ] {
        let error =
            serde_json::from_str::<Scout>(&JSON.replacen(entry, &entry.repeat(2), 1)).unwrap_err();
        let key = entry.split('"').nth(1).unwrap();
        assert!(
            error
                .to_string()
                .contains(&format!("`{key}` is there twice")),
            "{error}"
        );
    }
}

#[test]
fn a_newer_version_is_named_whatever_else_has_changed() {
    let mut snapshot = json!({"format_version": 3, "history": 5, "states": [], "new": true});
    snapshot.sort_all_objects();
    let error = serde_json::from_value::<Scout>(snapshot).unwrap_err();
    assert!(error.to_string().contains("format version 3"), "{error}");
    let error =
        tickstate::snapshot::load::<Scout, _>(&mut postcard::Deserializer::from_bytes(&[3]))
            .unwrap_err();
    assert!(error.to_string().contains("format version 3"), "{error}");
}

#[test]
fn every_truncation_is_an_early_end() {
    for end in 0..JSON.trim_end().len() {
        let error = serde_json::from_str::<Scout>(&JSON[..end]).unwrap_err();
        assert!(error.is_eof(), "{end}: {error}");
    }
    for end in 0..POSTCARD.len() {
        let error = postcard::from_bytes::<Scout>(&POSTCARD[..end]).unwrap_err();
        assert_eq!(error, postcard::Error::DeserializeUnexpectedEnd, "{end}");
    }
}

fn run(mut scout: Scout, seed: u64) {
    let mut field = Field::default();
    dice(seed)
        .take(60)
        .for_each(|dice| act(&mut scout, &mut field, dice));
}

#[test]
fn whatever_loads_after_a_changed_byte_still_runs() {
    let (mut loaded, mut refused) = (0, 0);
    for at in 0..POSTCARD.len() {
        for change in [1, 2, 0x80, 0xFF] {
            let mut bytes = POSTCARD.to_vec();
            bytes[at] ^= change;
            match postcard::from_bytes(&bytes) {
                Ok(scout) => {
                    run(scout, at as u64);
                    loaded += 1;
                }
                Err(_) => refused += 1,
            }
        }
    }
    assert!(
        loaded > 20 && refused > loaded,
        "{loaded} loaded, {refused} refused"
    );
}

tickstate::state_machine! {
    /// Each way back reads several slots, which therefore must agree.
    #[derive(serde::Serialize, serde::Deserialize)]
    machine Nest() {
        events { A, B, C, D, E }

        state Outer {
            depth: u8 = 1;
            on A => Away;
            state Plain { on B => Split; }
            parallel state Split {
                width: u8 = 2;
                on E => Plain;
                state Left { size: u8 = 3; state L1 { on C => L2 { n: 4 }; } state L2 { n: u8; } }
                state Right { state R1 { on D => R2; } state R2 {} }
            }
        }
        state Away {
            on A => Further;
            on B => deep_history(Outer) else Further;
            on C => history(Split) else Further;
            on D => deep_history(Split) else Further;
            on E => previous(except Away, Further);
        }
        state Further { on A => Away; }
    }
}

#[test]
fn whatever_loads_with_part_of_its_history_still_runs() {
    use NestEvent::{A, B, C, D, E};
    let mut nest = Nest::new();
    [B, C, D, A]
        .into_iter()
        .for_each(|event| _ = nest.handle(event));
    let whole = crate::json(&nest);
    let slots = Vec::from_iter(whole["history"].as_object().unwrap().keys());
    let (mut loaded, mut refused) = (0, 0);
    for dropped in 0..1_u32 << slots.len() {
        let mut snapshot = whole.clone();
        for (at, slot) in slots
            .iter()
            .enumerate()
            .filter(|(at, _)| dropped >> at & 1 == 1)
        {
            assert!(
                snapshot["history"]
                    .as_object_mut()
                    .unwrap()
                    .remove(*slot)
                    .is_some(),
                "{at}"
            );
        }
        for event in [B, C, D, E] {
            match serde_json::from_value::<Nest>(snapshot.clone()) {
                Ok(mut nest) => {
                    nest.handle(event);
                    loaded += 1;
                }
                Err(error) => {
                    assert!(
                        error
                            .to_string()
                            .contains("cannot be restored without `deep_history(Outer.Split."),
                        "{error}"
                    );
                    refused += 1;
                }
            }
        }
    }
    assert!(
        loaded > 4 && refused > 4,
        "{loaded} loaded, {refused} refused"
    );
}

//! Snapshots of kept events and of periods.

use serde::{Deserialize, Serialize};
use serde_json::json;
use tickstate::state_machine;

use crate::Log;

state_machine! {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    machine Outbox(log: &mut Log) {
        clock dt: u32 in 32768hz;
        limits { deferred: 3 }
        events<'a> { Send { text: String, ttl: Option<u8> }, Flush, Raw(&'a str), Connect }
        every 1s do { log.push("beat"); };
        state Offline { defer Send { .. } | Flush; on Connect | Raw(_) => Online; }
        #[allow(dead_end)]
        state Online { on Send { text, ttl } do { log.push(format!("{text} {ttl:?}")); }; on Flush do { log.push("flush"); }; }
    }
}

fn outbox() -> Outbox {
    let mut outbox = Outbox::new();
    let send = |text: &str, ttl| OutboxEvent::Send {
        text: text.into(),
        ttl,
    };
    for event in [send("a", Some(1)), OutboxEvent::Flush, send("b", None)] {
        outbox.handle(event, &mut Log::default());
    }
    outbox.tick(40_000, &mut Log::default());
    outbox
}

const JSON: &str = include_str!("../snapshots/fixtures/outbox-2.json");

#[test]
fn kept_events_and_periods_are_saved() {
    let loaded: [Outbox; 3] = [
        serde_json::from_str(JSON).unwrap(),
        postcard::from_bytes(include_bytes!("../snapshots/fixtures/outbox-2.postcard")).unwrap(),
        toml::from_str(&toml::to_string(&outbox()).unwrap()).unwrap(),
    ];
    for mut machine in loaded {
        assert_eq!(machine, outbox());
        let mut log = Log::default();
        machine.handle(OutboxEvent::Connect, &mut log);
        assert_eq!(
            (log.take().as_str(), machine.next_deadline()),
            ("a Some(1), flush, b None", Some(25_536))
        );
    }
    assert_eq!(
        serde_json::to_value(outbox()).unwrap(),
        serde_json::from_str::<serde_json::Value>(JSON).unwrap()
    );
}

fn edited(path: &str, value: serde_json::Value) -> Result<Outbox, String> {
    let mut snapshot: serde_json::Value = serde_json::from_str(JSON).unwrap();
    *snapshot.pointer_mut(path).unwrap() = value;
    serde_json::from_value(snapshot).map_err(|error| error.to_string())
}

#[test]
fn wrong_kept_events_are_refused_with_the_cause() {
    let flush = json!({ "Flush": {} });
    for (events, cause) in [
        (
            json!([flush, flush, flush, flush]),
            "more deferred events than the limit of 3",
        ),
        (
            json!([{ "Connect": {} }]),
            "unknown deferred event `Connect`",
        ),
        (json!([{}]), "must hold one event"),
        (json!([{ "Flush": {}, "Send": {} }]), "must hold one event"),
        (
            json!([{ "Send": { "ttl": 1 } }]),
            "missing field `text` of `Send`",
        ),
        (json!({ "Flush": {} }), "a list of deferred events"),
    ] {
        let error = edited("/signals/$deferred", events).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert!(
        edited("/clock", json!("1024hz"))
            .unwrap_err()
            .contains("counts in `32768hz`")
    );
}

#[test]
fn a_period_that_the_snapshot_lacks_starts_at_the_load() {
    let machine = edited("/timers/Root/after", json!({})).unwrap();
    assert_eq!(machine.next_deadline(), Some(32_768));
}

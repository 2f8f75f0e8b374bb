//! Saving and loading, in a self-describing format and in a compact one.

mod exact;
mod faults;
mod fields;
mod format;
mod resume;
mod scout;
mod upgrades;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

fn json(machine: &impl Serialize) -> Value {
    serde_json::to_value(machine).unwrap()
}

fn bytes(machine: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(machine).unwrap()
}

/// `machine` loaded as a `To` along every route that a program might take.
fn reloaded<To: DeserializeOwned>(machine: &impl Serialize) -> [To; 4] {
    let text = serde_json::to_string(machine).unwrap();
    let mut sorted = json(machine);
    sorted.sort_all_objects();
    [
        serde_json::from_str(&text).unwrap(),
        serde_json::from_reader(text.as_bytes()).unwrap(),
        serde_json::from_value(sorted).unwrap(),
        postcard::from_bytes(&bytes(machine)).unwrap(),
    ]
}

/// Asserts that `$machine` does not load as a `$to`, for the same cause in both formats.
macro_rules! assert_refused {
    ($machine:expr, $to:ty, $cause:expr) => {{
        let expected = format!(
            "cannot load this snapshot of `{}`: {}",
            <$to>::GRAPH.name(),
            $cause
        );
        let error = serde_json::from_value::<$to>(crate::json(&$machine))
            .err()
            .unwrap();
        assert_eq!(error.to_string(), expected);
        let bytes = crate::bytes(&$machine);
        assert!(postcard::from_bytes::<$to>(&bytes).is_err());
        let from = &mut postcard::Deserializer::from_bytes(&bytes);
        let error = tickstate::snapshot::load::<$to, _>(from).err().unwrap();
        assert_eq!(error.to_string(), expected);
    }};
}
use assert_refused;

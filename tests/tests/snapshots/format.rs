//! Each format stays what it is. Never save these fixtures again: add new ones beside them.

use crate::scout::{Scout, ScoutSignal, ScoutState, seasoned};
use crate::{bytes, json};

pub const JSON: &str = include_str!("fixtures/scout-1.json");
pub const POSTCARD: &[u8] = include_bytes!("fixtures/scout-1.postcard");
const JSON_2: &str = include_str!("fixtures/scout-2.json");
const POSTCARD_2: &[u8] = include_bytes!("fixtures/scout-2.postcard");

#[test]
fn the_fixtures_open_and_go_on() {
    let from_json = [JSON, JSON_2].map(|text| serde_json::from_str::<Scout>(text).unwrap());
    let from_postcard = [POSTCARD, POSTCARD_2].map(|bytes| postcard::from_bytes(bytes).unwrap());
    for mut scout in from_json.into_iter().chain(from_postcard) {
        let (original, mut field) = seasoned();
        assert_eq!(scout, original);
        assert_eq!(scout.next_deadline(), Some(1.75));
        scout.signal(ScoutSignal::Rain);
        scout.tick(1.75, &mut field);
        assert!(scout.is_in(ScoutState::Roaming));
        assert_eq!(
            field.log,
            [
                "whistle 2",
                "exit Watching",
                "enter Roaming",
                "exit Crouching",
                "enter Digging"
            ]
        );
    }
}

#[test]
fn a_save_is_the_fixture() {
    let (scout, _) = seasoned();
    assert_eq!(
        json(&scout),
        serde_json::from_str::<serde_json::Value>(JSON_2).unwrap()
    );
    assert_eq!(bytes(&scout), POSTCARD_2);
}

#[test]
fn a_save_fits_a_fixed_buffer() {
    let mut buffer = [0; 1024];
    assert_eq!(
        postcard::to_slice(&seasoned().0, &mut buffer).unwrap(),
        POSTCARD_2
    );
}

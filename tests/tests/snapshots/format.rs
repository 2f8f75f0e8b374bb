//! Format 1 stays what it is. Never save these fixtures again: add new ones beside them.

use crate::scout::{Scout, ScoutSignal, ScoutState, seasoned};
use crate::{bytes, json};

pub const JSON: &str = include_str!("fixtures/scout-1.json");
pub const POSTCARD: &[u8] = include_bytes!("fixtures/scout-1.postcard");

#[test]
fn the_fixtures_open_and_go_on() {
    let from_json: Scout = serde_json::from_str(JSON).unwrap();
    for mut scout in [from_json, postcard::from_bytes(POSTCARD).unwrap()] {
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
        serde_json::from_str::<serde_json::Value>(JSON).unwrap()
    );
    assert_eq!(bytes(&scout), POSTCARD);
}

#[test]
fn a_save_fits_a_fixed_buffer() {
    let mut buffer = [0; 1024];
    assert_eq!(
        postcard::to_slice(&seasoned().0, &mut buffer).unwrap(),
        POSTCARD
    );
}

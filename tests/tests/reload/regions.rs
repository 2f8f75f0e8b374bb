//! Edited rules in a machine with regions.

tickstate::state_machine! {
    machine Room() {
        include "regions.json" reloadable;
        #[allow(unused)]
        events { Press, Clap }
    }
}

#[test]
fn rules_can_take_an_event_that_the_compiled_file_never_names() {
    let text = crate::edited(include_str!("regions.json"), "press", "clap");
    let (mut room, rules) = (Room::new(), RoomRules::parse(text).unwrap());
    assert!(!room.handle_with(&rules, RoomEvent::Press).handled());
    assert!(room.handle_with(&rules, RoomEvent::Clap).handled());
    assert!(room.is_in(RoomState::Lit));
}

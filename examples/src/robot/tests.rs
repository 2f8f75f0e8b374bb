use super::{Robot, RobotSignal, Room, block};

#[test]
fn the_block_and_the_file_give_the_same_trace() {
    const DELTA: f32 = 1.0 / 30.0;
    let mut room = Room::new(42);
    let mut from_file = Robot::new();
    let (mut written, mut its_character) = (block::Robot::new(), room.character);
    let mut transitions = std::collections::BTreeSet::new();

    for tick in 0..100_000 {
        if let Some(waste) = room.advance(DELTA) {
            from_file.signal(RobotSignal::WasteDetected { waste });
            written.signal(block::RobotSignal::WasteDetected { waste });
        }
        // Driving alone never lets the battery run low in `Idle`.
        if tick % 1_009 == 0 {
            room.character.battery_charge *= 0.3;
            its_character.battery_charge *= 0.3;
        }
        let from = from_file.state();
        let step = from_file.tick(DELTA, &mut room.character, &room.world);
        let its_step = written.tick(DELTA, &mut its_character, &room.world);
        room.follow(from_file.state());

        assert_eq!(
            (step, from_file.state().name(), room.character),
            (its_step, written.state().name(), its_character),
            "at tick {tick}"
        );
        assert_eq!(
            from_file.as_pickup_trash().map(|state| state.waste),
            written.as_pickup_trash().map(|state| state.waste),
        );
        assert_eq!(
            from_file.as_throw_trash_away().map(|state| state.waste),
            written.as_throw_trash_away().map(|state| state.waste),
        );
        if tick > 0 && step.changed() {
            transitions.insert((from, from_file.state()));
        }
    }
    // Three for the job, three to the charger, one to dock, and three back.
    assert_eq!(transitions.len(), 10, "{transitions:?}");
}

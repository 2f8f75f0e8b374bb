//! The same in JSON.

use tickstate::state_machine;

struct Npc {
    distance: u8,
    luck: f32,
}

state_machine! {
    machine Orc(npc: &Npc) {
        clock dt: f32;
        include "orc.json";
    }
}

#[test]
fn a_file_uses_another_and_is_interrupted() {
    for (luck, end) in [(0.7, OrcState::Patrol), (0.8, OrcState::FightFled)] {
        let (mut orc, far) = (Orc::new(), Npc { distance: 3, luck });
        assert_eq!(Vec::from_iter(orc.tick(1.0, &far)), [OrcAction::Step]);
        orc.signal(OrcSignal::Stun);
        assert_eq!(Vec::from_iter(orc.tick(1.0, &far)), [OrcAction::Pause]);
        orc.signal(OrcSignal::Stun);
        assert_eq!(
            Vec::from_iter(orc.tick(1.0, &far)),
            [OrcAction::GoOn, OrcAction::Step]
        );
        let _ = orc.tick(1.0, &Npc { distance: 2, luck });
        assert_eq!(orc.state(), end);
    }
}

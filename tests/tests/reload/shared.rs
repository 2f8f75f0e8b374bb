//! Transitions of different states that use one compiled piece.

tickstate::state_machine! {
    machine Swing() {
        include "shared.json" reloadable;
        #[derive(Debug, PartialEq)]
        actions { Say(u8) }

        state Left { pushes: u8 = 0; }
    }
}

#[test]
fn a_piece_runs_outside_the_state_that_first_used_it() {
    let (mut swing, rules) = (Swing::new(), SwingRules::default());
    let said = (0..2).flat_map(|_| swing.tick_with(&rules));
    assert_eq!(Vec::from_iter(said), [1, 2].map(SwingAction::Say));
}

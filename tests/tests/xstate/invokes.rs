//! When invoked work starts and stops.

use crate::{actions, send};

tickstate::state_machine! {
    machine Camera() {
        include xstate "charts/camera.json";
        actions { XstateAssign }
    }
}

#[test]
fn work_starts_and_stops_after_the_other_actions_of_the_step() {
    let mut camera = Camera::new();
    assert_eq!(
        send!(camera, "film"),
        "xstate.assign, light, xstate.start.feed"
    );
    assert_eq!(send!(camera, "cut"), "dim, save, xstate.stop.feed");
}

#[test]
fn the_work_of_a_state_that_is_only_passed_through_never_starts() {
    let mut camera = Camera::new();
    assert_eq!(send!(camera, "glance"), "peek");
}

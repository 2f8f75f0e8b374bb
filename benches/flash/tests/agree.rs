//! The three forms of each driver make the same accesses, so their sizes can be compared.

use tickstate_flash::{Bus, Driver, modem, motor, sensor, turn};

fn accesses<D: Driver>() -> Bus {
    let mut bus = Bus::default();
    let mut driver = D::new(&mut bus);
    for _ in 0..200_000 {
        turn(&mut driver, &mut bus);
    }
    bus
}

fn agree<Hand: Driver, Ours: Driver, Statig: Driver>() {
    assert_eq!(
        [accesses::<Ours>(), accesses::<Statig>()],
        [accesses::<Hand>(); 2]
    );
}

#[test]
fn the_sensors_agree() {
    agree::<sensor::ByHand, sensor::Sensor, sensor::InStatig>();
}

#[test]
fn the_modems_agree() {
    agree::<modem::ByHand, modem::Modem, modem::InStatig>();
}

#[test]
fn the_motors_agree() {
    agree::<motor::ByHand, motor::Motor, motor::InStatig>();
}

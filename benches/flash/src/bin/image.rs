//! The firmware for the driver whose number is in `DRIVER` as this is built.

#![cfg_attr(target_os = "none", no_std, no_main)]

#[cfg(target_os = "none")]
#[allow(unsafe_code)]
mod firmware {
    use tickstate_flash::{Bus, Driver, modem, motor, sensor, turn};

    fn run<D: Driver>() -> ! {
        let mut bus: Bus = Bus::default();
        let mut driver: D = D::new(&mut bus);
        loop {
            // A real driver lives in memory between interrupts, not in registers.
            turn(core::hint::black_box(&mut driver), &mut bus);
        }
    }

    #[unsafe(no_mangle)]
    extern "C" fn reset() -> ! {
        match const { env!("DRIVER").as_bytes()[0] - b'0' } {
            0 => run::<sensor::ByHand>(),
            1 => run::<sensor::Sensor>(),
            2 => run::<sensor::InStatig>(),
            3 => run::<modem::ByHand>(),
            4 => run::<modem::Modem>(),
            5 => run::<modem::InStatig>(),
            6 => run::<motor::ByHand>(),
            7 => run::<motor::Motor>(),
            _ => run::<motor::InStatig>(),
        }
    }

    #[panic_handler]
    fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
        loop {}
    }
}

#[cfg(not(target_os = "none"))]
fn main() {
    eprintln!("This is firmware for thumbv7em. `tickstate-suite` builds it.");
}

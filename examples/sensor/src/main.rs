//! A sensor driver as firmware runs it: one task on the embassy executor, which sleeps until a
//! command comes or a timer is due. The executor is the `std` port, and the bus is simulated.
//!
//! `cargo run -p tickstate-sensor`

mod bus;
mod driver;

use std::sync::mpsc::{self, Receiver, Sender};

use embassy_executor::Executor;
use embassy_futures::select::{Either, select};
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::channel::Channel;
use embassy_time::{Instant, Timer};
use tickstate::{Failed, Timed};

use bus::{Bus, Measurement};
use driver::{Fault, Sensor, SensorAction, SensorEvent, SensorStep};

static COMMANDS: Channel<CriticalSectionRawMutex, SensorEvent, 4> = Channel::new();

const SCRIPT: &[Measurement] = &[
    Measurement::Raw(0x6666),
    Measurement::Garbled,
    Measurement::Raw(0x6ac9),
    Measurement::BusLost,
    Measurement::Hung,
    Measurement::Raw(0x3333),
];

#[embassy_executor::task]
async fn drive(mut bus: Bus, reports: Sender<SensorAction>) {
    let report = |result: Result<SensorStep, Failed<Fault, SensorStep>>| {
        // An error comes this far only if `on error` fails too. The step still has its actions.
        let step: SensorStep = result.unwrap_or_else(|failed| failed.step);
        step.into_iter()
            .try_for_each(|action| reports.send(action))
            .ok();
    };
    let mut sensor: Sensor<Bus> = Sensor::new();
    report(sensor.start(&mut bus).await);
    let mut last: u64 = Instant::now().as_millis();
    while let Some(wake) = sensor.next_wake() {
        let alarm: Timer = Timer::at(Instant::from_millis(last + u64::from(wake)));
        let woken = select(COMMANDS.receive(), alarm).await;

        // Time passes first, so that a state which the command enters starts its timers from now.
        let now: u64 = Instant::now().as_millis();
        report(sensor.tick((now - last) as u32, &mut bus).await);
        last = now;
        if let Either::First(command) = woken {
            report(sensor.handle(command, &mut bus).await);
        }
    }
}

/// Starts the firmware on a thread of its own. Gives the driver's reports, and the chip's commands.
fn power_up() -> (Receiver<SensorAction>, Receiver<Vec<u8>>) {
    // Both come too early: the first during the reset, and the second during the conversion.
    for command in [SensorEvent::Measure, SensorEvent::Heat(true)] {
        assert!(COMMANDS.try_send(command).is_ok());
    }
    let (reports, commands) = (mpsc::channel(), mpsc::channel());
    std::thread::spawn(move || {
        let task = drive(Bus::new(SCRIPT, commands.0), reports.0).expect("it is spawned once");
        Box::leak(Box::new(Executor::new())).run(|spawner| spawner.spawn(task))
    });
    (reports.1, commands.1)
}

fn main() {
    let (reports, commands) = power_up();
    for report in reports.iter().take(SCRIPT.len()) {
        let sent: Vec<Vec<u8>> = commands.try_iter().collect();
        println!(
            "{:>5} ms  {report:?}, after the commands {sent:02x?}",
            Instant::now().as_millis()
        );
    }
}

#[test]
fn it_keeps_early_commands_measures_and_recovers_from_each_fault() {
    use SensorAction::{Celsius, Trouble};
    use driver::{HEATER_ON, MEASURE, RESET};
    use embedded_hal_async::i2c::ErrorKind::ArbitrationLoss;

    let (reports, commands) = power_up();
    for expected in [
        Celsius(25),
        Trouble(Fault::Checksum),
        Celsius(28),
        Trouble(Fault::Bus(ArbitrationLoss)),
        Trouble(Fault::Silent),
        Celsius(-10),
    ] {
        assert_eq!(
            reports.recv_timeout(std::time::Duration::from_secs(30)),
            Ok(expected)
        );
    }
    let commands: Vec<_> = commands.try_iter().take(11).collect();
    assert_eq!(
        commands,
        [
            RESET, MEASURE, HEATER_ON, MEASURE, RESET, MEASURE, MEASURE, RESET, MEASURE, RESET,
            MEASURE
        ]
    );
}

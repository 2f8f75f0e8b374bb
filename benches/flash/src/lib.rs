//! Three drivers for a microcontroller, each by hand, in tickstate and in statig. The suite links each
//! into an image of its own, and reports how much flash that takes.

#![no_std]

mod bus;
pub mod modem;
pub mod motor;
pub mod sensor;

pub use bus::Bus;

/// What the main loop needs of a driver.
pub trait Driver {
    /// Its events.
    type Event;

    /// The event for an interrupt's number and its byte of data, if there is one.
    fn event(number: u32, data: u8) -> Option<Self::Event>;
    /// A driver that is ready for its first event.
    fn new(bus: &mut Bus) -> Self;
    /// Takes an event.
    fn handle(&mut self, event: Self::Event, bus: &mut Bus);
    /// Lets `dt` milliseconds pass.
    fn tick(&mut self, dt: u32, bus: &mut Bus);
}

/// One turn of the main loop: the driver gets an event if there is one, and otherwise a tick.
#[inline(always)]
pub fn turn<D: Driver>(driver: &mut D, bus: &mut Bus) {
    let input: u32 = bus.read(0);
    match D::event(input & 7, (input >> 8) as u8) {
        Some(event) => driver.handle(event, bus),
        None => driver.tick(input >> 24, bus),
    }
}

/// Adds `dt` to `time`, and tells whether that has reached `delay`.
#[inline(always)]
fn is_due(time: &mut u32, dt: u32, delay: u32) -> bool {
    *time = time.saturating_add(dt);
    *time >= delay
}

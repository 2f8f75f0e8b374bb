//! The driver of an SHT3x thermometer on an I²C bus. Nothing here needs `std` or an executor.

use crc::{CRC_8_NRSC_5, Crc};
use embedded_hal_async::i2c::{Error, ErrorKind, I2c};
use tickstate::state_machine;

pub const ADDRESS: u8 = 0x44;
pub const RESET: [u8; 2] = [0x30, 0xa2];
pub const MEASURE: [u8; 2] = [0x24, 0x00];
pub const HEATER_ON: [u8; 2] = [0x30, 0x6d];
pub const HEATER_OFF: [u8; 2] = [0x30, 0x66];
pub const CHECKSUM: Crc<u8> = Crc::<u8>::new(&CRC_8_NRSC_5);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Bus(ErrorKind),
    Checksum,
    Silent,
}

impl<E: Error> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::Bus(error.kind())
    }
}

state_machine! {
    #[deny(unhandled_event)]
    pub async machine Sensor<B: I2c>(bus: &mut B) {
        error Fault;
        clock dt: u32 in ms;
        events { Measure, Heat(bool) }
        #[derive(Debug, PartialEq)]
        actions { Celsius(i32), Trouble(Fault) }

        on error fault => Resting do [Trouble(fault)];
        // The chip takes a command only while it is idle. In every other state, they wait.
        defer Measure | Heat(_);

        state Resetting {
            enter { bus.write(ADDRESS, &RESET).await?; }
            after 2ms => Running;
        }
        state Running {
            every 200ms do { raise!(Measure); };

            state Idle {
                on Measure => Converting;
                on Heat(on) do { bus.write(ADDRESS, if on { &HEATER_ON } else { &HEATER_OFF }).await?; };
            }
            state Converting {
                enter { bus.write(ADDRESS, &MEASURE).await?; }
                every 8ms if let Some(degrees) = read(bus).await? => Idle do [Celsius(degrees)];
                after 100ms do { return Err(Fault::Silent); };
                // The answer is already on its way.
                on Measure => stay;
            }
        }
        state Resting {
            after 50ms => Resetting;
        }
    }
}

/// The temperature in whole degrees, or `None` while the chip is still converting.
async fn read(bus: &mut impl I2c) -> Result<Option<i32>, Fault> {
    let mut bytes: [u8; 3] = [0; 3];
    match bus.read(ADDRESS, &mut bytes).await {
        Err(error) if matches!(error.kind(), ErrorKind::NoAcknowledge(_)) => return Ok(None),
        result => result?,
    }
    let [high, low, checksum] = bytes;
    if CHECKSUM.checksum(&[high, low]) != checksum {
        return Err(Fault::Checksum);
    }
    let raw: i32 = u16::from_be_bytes([high, low]).into();
    Ok(Some((175 * raw + 32_767) / 65_535 - 45))
}

//! A simulated bus with the chip on it. Each transfer takes time, and some measurements go wrong.

use std::sync::mpsc::Sender;

use embassy_time::Timer;
use embedded_hal_async::i2c::{ErrorKind, ErrorType, I2c, NoAcknowledgeSource, Operation};

use crate::driver::{ADDRESS, CHECKSUM, MEASURE, RESET};

const REFUSED: ErrorKind = ErrorKind::NoAcknowledge(NoAcknowledgeSource::Address);

/// How one measurement goes.
#[derive(Clone, Copy)]
pub enum Measurement {
    Raw(u16),
    Garbled,
    BusLost,
    Hung,
}

pub struct Bus {
    script: std::slice::Iter<'static, Measurement>,
    converting: Option<Measurement>,
    /// A conversion is too slow for the first read.
    was_asked: bool,
    /// Gets each command that the chip accepts.
    commands: Sender<Vec<u8>>,
}

impl Bus {
    pub fn new(script: &'static [Measurement], commands: Sender<Vec<u8>>) -> Self {
        Self {
            script: script.iter(),
            converting: None,
            was_asked: false,
            commands,
        }
    }

    fn command(&mut self, bytes: &[u8]) -> Result<(), ErrorKind> {
        if self.converting.is_some() && bytes != RESET {
            return Err(REFUSED);
        }
        self.was_asked = false;
        self.converting =
            (bytes == MEASURE).then(|| *self.script.next().unwrap_or(&Measurement::Hung));
        self.commands
            .send(bytes.to_vec())
            .map_err(|_| ErrorKind::Other)
    }

    fn answer(&mut self, buffer: &mut [u8]) -> Result<(), ErrorKind> {
        let is_ready: bool = std::mem::replace(&mut self.was_asked, true);
        let (raw, noise): (u16, u8) = match self.converting.filter(|_| is_ready) {
            None | Some(Measurement::Hung) => return Err(REFUSED),
            Some(Measurement::BusLost) => return Err(ErrorKind::ArbitrationLoss),
            Some(Measurement::Garbled) => (0x6666, 0x10),
            Some(Measurement::Raw(raw)) => (raw, 0),
        };
        let [high, low] = raw.to_be_bytes();
        buffer.copy_from_slice(&[high ^ noise, low, CHECKSUM.checksum(&[high, low])]);
        self.converting = None;
        Ok(())
    }
}

impl ErrorType for Bus {
    type Error = ErrorKind;
}

impl I2c for Bus {
    async fn transaction(
        &mut self,
        address: u8,
        operations: &mut [Operation<'_>],
    ) -> Result<(), ErrorKind> {
        Timer::after_micros(300).await;
        operations
            .iter_mut()
            .try_for_each(|operation| match operation {
                _ if address != ADDRESS => Err(REFUSED),
                Operation::Write(bytes) => self.command(bytes),
                Operation::Read(buffer) => self.answer(buffer),
            })
    }
}

//! A driver that takes its own errors, and has a choice state.

use tickstate::state_machine;

use super::Pair;
use crate::workloads::Work;
use crate::workloads::stream::alphabet;
use crate::workloads::work::Fault;

state_machine! {
    machine Sensor(work: &mut Work) {
        error Fault;
        events { Measure, Sample, Reset }
        on error _ => Broken;

        state Asleep { on Measure => Measuring; }
        state Measuring { enter { work.try_act(1)?; } on Sample => Judging do { work.try_act(2)?; }; }
        state Judging { always if work.0 & 2 == 0 => Asleep do { work.act(3); }; always => Measuring; }
        state Broken { enter { work.act(4); } on Reset => Asleep; }
    }
}

#[derive(Clone, Copy, Default)]
enum ByHand {
    #[default]
    Asleep,
    Measuring,
    Broken,
}

impl ByHand {
    #[inline(always)]
    fn try_handle(&mut self, event: SensorEvent, work: &mut Work) -> Result<(), Fault> {
        match (*self, event) {
            (Self::Asleep, SensorEvent::Measure) => {
                *self = Self::Measuring;
                work.try_act(1)?;
            }
            (Self::Measuring, SensorEvent::Sample) => {
                work.try_act(2)?;
                if work.0 & 2 == 0 {
                    work.act(3);
                    *self = Self::Asleep;
                } else {
                    work.try_act(1)?;
                }
            }
            (Self::Broken, SensorEvent::Reset) => *self = Self::Asleep,
            _ => {}
        }
        Ok(())
    }
}

pub fn pair() -> Pair {
    Pair::new(
        ["sensor", "Sensor: `on error` and a choice state"],
        alphabet!(SensorEvent: Measure Sample Reset),
        |sensor: &mut ByHand, event, work| {
            if sensor.try_handle(event, work).is_err() {
                *sensor = ByHand::Broken;
                work.act(4);
            }
        },
        |sensor: &mut Sensor, event, work| {
            if let Err(fault) = sensor.handle(event, work) {
                work.visit(fault.0.into());
            }
        },
    )
}

//! Ticks for a nested machine with fields and timers, whose guards read a random byte.

use tickstate::state_machine;

use super::stream::{self, started};
use super::{AGAIN, HAND, OURS, Size, Work};
use crate::measure::{Variant, Workload};

state_machine! {
    machine Sentry(work: &mut Work, sense: u8) {
        clock dt: f32;

        when sense == 255 => Down;

        state Calm {
            enter { work.act(1); }
            tick { work.act(2); }
            when sense < 8 => Alert;

            state Patrol {
                steps: u32 = 0;
                tick { *steps += 1; work.act(3); }
                when *steps >= 20 => Rest;
            }
            state Rest {
                enter { work.act(4); }
                after 250ms => Patrol;
            }
        }
        state Alert {
            exit { work.act(5); }
            when sense == 8 => Calm;

            state Search {
                tick { work.act(6); }
                when sense >= 224 => Fight { enemy: sense };
                after 500ms => Calm;
            }
            state Fight {
                enemy: u8;
                exit { work.act(7); }
                when sense / 8 == *enemy / 16 => Search;

                state Aim {
                    tick { work.act(8); }
                    after 125ms => Fire;
                }
                state Fire {
                    enter { work.act(9); }
                    when sense & 3 == 0 => Aim;
                }
            }
        }
        state Down {
            after 500ms => Calm;
        }
    }
}

/// The sentry with one variant for each leaf. Times add up in `f64`, so that they do not drift.
#[derive(Clone, Copy)]
enum ByHand {
    Patrol { steps: u32 },
    Rest { time: f64 },
    Search { time: f64 },
    Aim { enemy: u8, time: f64 },
    Fire { enemy: u8 },
    Down { time: f64 },
}

impl ByHand {
    #[inline(always)]
    fn calm(work: &mut Work) -> Self {
        work.act(1);
        Self::Patrol { steps: 0 }
    }

    #[inline(always)]
    fn tick(&mut self, dt: f32, work: &mut Work, sense: u8) {
        let elapsed = |time: &mut f64, limit| {
            *time += f64::from(dt);
            *time >= limit
        };
        match self {
            Self::Down { time } => {
                if elapsed(time, 0.5) {
                    *self = Self::calm(work);
                }
            }
            Self::Patrol { .. } | Self::Rest { .. } if sense == 255 => {
                *self = Self::Down { time: 0.0 };
            }
            Self::Patrol { .. } | Self::Rest { .. } if sense < 8 => {
                *self = Self::Search { time: 0.0 };
            }
            Self::Patrol { steps } if *steps >= 20 => {
                *self = Self::Rest { time: 0.0 };
                work.act(4);
                work.act(2);
            }
            Self::Patrol { steps } => {
                *steps += 1;
                work.act(2);
                work.act(3);
            }
            Self::Rest { time } => {
                if elapsed(time, 0.25) {
                    *self = Self::Patrol { steps: 0 };
                }
                work.act(2);
            }
            Self::Search { .. } if sense == 255 || sense == 8 => self.stand_down(work, sense),
            Self::Search { .. } if sense >= 224 => {
                *self = Self::Aim {
                    enemy: sense,
                    time: 0.0,
                }
            }
            Self::Search { time } => {
                if elapsed(time, 0.5) {
                    work.act(5);
                    *self = Self::calm(work);
                } else {
                    work.act(6);
                }
            }
            Self::Aim { .. } | Self::Fire { .. } if sense == 255 || sense == 8 => {
                work.act(7);
                self.stand_down(work, sense);
            }
            Self::Aim { enemy, .. } | Self::Fire { enemy } if sense / 8 == *enemy / 16 => {
                work.act(7);
                *self = Self::Search { time: 0.0 };
            }
            Self::Aim { enemy, time } => {
                if elapsed(time, 0.125) {
                    *self = Self::Fire { enemy: *enemy };
                    work.act(9);
                } else {
                    work.act(8);
                }
            }
            Self::Fire { enemy } => {
                if sense & 3 == 0 {
                    *self = Self::Aim {
                        enemy: *enemy,
                        time: 0.0,
                    };
                }
            }
        }
    }

    #[inline(always)]
    fn stand_down(&mut self, work: &mut Work, sense: u8) {
        work.act(5);
        *self = if sense == 255 {
            Self::Down { time: 0.0 }
        } else {
            Self::calm(work)
        };
    }
}

const DT: f32 = 1.0 / 64.0;

fn by_hand<const COPY: u8>(name: &'static str) -> Variant {
    stream::with_work::<COPY, _, _>(
        name,
        &stream::bytes(),
        ByHand::calm,
        #[inline(always)]
        |sentry, sense, work| sentry.tick(DT, work, sense),
    )
}

pub fn workload() -> Workload {
    let ours = stream::with_work::<0, _, _>(
        OURS,
        &stream::bytes(),
        started!(Sentry, 0),
        |sentry, sense, work| {
            sentry.tick(DT, work, sense);
        },
    );
    let variants = vec![by_hand::<0>(HAND), by_hand::<1>(AGAIN), ours];
    stream::workload("tick-nested", "`tick`, 3 levels, with timers", variants)
}

pub const SIZE: Size = Size::of::<ByHand, Sentry>("Sentry: 3 levels, fields, timers");

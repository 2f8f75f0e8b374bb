//! Two regions that must both finish before an `on done`.

use tickstate::state_machine;

use super::Pair;
use crate::workloads::Work;
use crate::workloads::stream::alphabet;

state_machine! {
    machine Launch(work: &mut Work) {
        events { Begin, Fuel, Check, Land }

        state Parked { on Begin => Preparing; }
        parallel state Preparing {
            on done => Flying;

            state Tank {
                state Empty { on Fuel => Full do { work.act(1); }; }
                final state Full {}
            }
            state Crew {
                state Waiting { on Check => Seated do { work.act(2); }; }
                final state Seated {}
            }
        }
        state Flying { enter { work.act(3); } on Land => Parked do { work.act(4); }; }
    }
}

#[derive(Clone, Copy, Default)]
enum ByHand {
    #[default]
    Parked,
    Preparing {
        is_full: bool,
        is_seated: bool,
    },
    Flying,
}

impl ByHand {
    #[inline(always)]
    fn handle(&mut self, event: LaunchEvent, work: &mut Work) {
        let is_ready: bool = match (&mut *self, event) {
            (Self::Parked, LaunchEvent::Begin) => {
                return *self = Self::Preparing {
                    is_full: false,
                    is_seated: false,
                };
            }
            (
                Self::Preparing {
                    is_full: is_full @ false,
                    is_seated,
                },
                LaunchEvent::Fuel,
            ) => {
                work.act(1);
                *is_full = true;
                *is_seated
            }
            (
                Self::Preparing {
                    is_full,
                    is_seated: is_seated @ false,
                },
                LaunchEvent::Check,
            ) => {
                work.act(2);
                *is_seated = true;
                *is_full
            }
            (Self::Flying, LaunchEvent::Land) => {
                work.act(4);
                return *self = Self::Parked;
            }
            _ => return,
        };
        if is_ready {
            *self = Self::Flying;
            work.act(3);
        }
    }
}

pub fn pair() -> Pair {
    Pair::new(
        ["launch", "Launch: regions that join in `on done`"],
        alphabet!(LaunchEvent: Begin Fuel Check Land),
        ByHand::handle,
        |launch: &mut Launch, event, work| {
            launch.handle(event, work);
        },
    )
}

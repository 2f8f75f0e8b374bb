//! A machine that fails, waits and keeps events, and that `defmt` can log.

use core::future::Future;
use core::pin::pin;
use core::task::{Context, Poll, Waker};

use tickstate::{state_machine, Handles, Timed};

/// What the pump is attached to.
pub trait Bus {
    /// Why a write failed.
    type Error;

    /// Sets the speed.
    fn write(&mut self, speed: u8) -> impl Future<Output = Result<(), Self::Error>>;
}

state_machine! {
    /// Runs a pump.
    #[derive(Debug)]
    #[deny(unhandled_event)]
    pub async machine Pump<B: Bus>(bus: &mut B) where B::Error: core::fmt::Debug {
        error B::Error;
        #[carry_over]
        clock dt: u32 in 32768hz;
        /// What it is told.
        #[derive(Debug)]
        events {
            /// Run at this speed.
            Run(u8),
            /// Start again.
            Reset,
            /// No build has this.
            #[cfg(any())]
            Dump,
        }
        on error cause => Faulted { cause };
        on Reset => within Root;

        state Priming {
            defer Run(_);
            after 1s => Working;
        }
        state Working {
            /// Periods so far.
            beats: u8 = 0;
            initial => if *beats == 0 { Slow } else { Fast };
            every 500ms do { *beats += 1; };
            on Run(speed) do { bus.write(speed).await?; };

            state Slow {
                on Run(speed) if speed > 9 => pass do { *beats = 0; };
                when elapsed!(Working) > 65_536 => Fast;
            }
            state Fast {
                enter(from) { bus.write(from as u8).await?; }
            }
        }
        state Faulted {
            /// What the bus said.
            cause: B::Error;
            on _ => stay;
        }
    }

    /// Has every kind of storage, for `defmt` to write.
    #[derive(Debug, defmt::Format)]
    pub const machine Logged() {
        clock dt: u32 in ms;
        /// What it is told at once.
        #[derive(Debug, defmt::Format)]
        events {
            /// A byte came in.
            Byte(u8),
        }
        /// What it is told for the next tick.
        #[derive(defmt::Format)]
        signals {
            /// The button.
            Press,
        }
        /// What it may be asked for.
        requests {
            /// Go dark.
            switch Rest;
        }
        /// Bytes seen.
        count: u8 = 0;

        parallel state Up {
            on done => Dark;
            state Line {
                state Busy { defer Byte(_); after 5ms => Open; }
                state Open { on Byte(byte) => Shut do { *count += byte; }; }
                final state Shut {}
            }
            state Lamp {
                state Lit { every 1s do { *count += 1; }; on signal Press => previous else Out; }
                final state Out {}
            }
        }
        state Dark { tags [Rest]; on signal Press => deep_history(Up); }
    }
}

/// Refuses to run fast.
#[derive(Debug)]
struct Weak;

impl Bus for Weak {
    type Error = u8;

    fn write(&mut self, speed: u8) -> impl Future<Output = Result<(), u8>> {
        core::future::ready(if speed > 9 { Err(speed) } else { Ok(()) })
    }
}

fn succeeds<T, E>(call: impl Future<Output = Result<T, E>>) -> bool {
    let poll = pin!(call).poll(&mut Context::from_waker(Waker::noop()));
    matches!(poll, Poll::Ready(Ok(_)))
}

/// Whether a kept event is answered later, and its error reaches `on error`.
#[must_use]
pub fn run() -> bool {
    let mut pump = Pump::new();
    succeeds(pump.handle(PumpEvent::Run(12), &mut Weak))
        && pump.accepts(&PumpEvent::Reset)
        && pump.next_wake() == Some(32_768)
        && succeeds(pump.tick(32_768, &mut Weak))
        && pump
            .as_faulted()
            .is_some_and(|faulted| *faulted.cause == 12)
}

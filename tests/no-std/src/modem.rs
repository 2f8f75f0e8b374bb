//! Every kind of state, hook, trigger and target.

use tickstate::{state_machine, Observer};

/// Cannot be cloned, so it has to move from state to state.
#[derive(Debug)]
pub struct Channel(u8);

/// What the modem reads and drives.
#[derive(Debug, Default)]
pub struct Board {
    volts: u8,
    changes: u32,
    last: Option<ModemState>,
}

state_machine! {
    /// A modem with a lamp.
    #[derive(Debug)]
    pub machine Modem<T: Copy + Into<u32>>(board: &mut Board, carrier: Option<u8>) {
        /// Milliseconds between tries.
        patience: T;
        /// Bytes seen.
        received: usize = 0;

        clock dt: u32 in ms;
        limits { queue: 2, cascade: 16, actions: 24 }
        /// What it is told at once.
        #[derive(Debug)]
        events<'a> {
            /// Bytes came in.
            Data(&'a [u8]),
            /// Change the channel.
            Hop {
                /// By how many.
                by: u8
            },
            /// End the call.
            HangUp,
        }
        /// What it is told for the next tick.
        #[derive(Debug)]
        signals {
            /// The button.
            Press,
            /// Dim the lamp.
            Dim {
                /// To this.
                level: u8
            },
        }
        /// What it asks for.
        #[derive(Debug)]
        actions {
            /// Sound the buzzer.
            Beep,
            /// Set the lamp.
            Shine(u8),
        }

        condition flat = board.volts < 3;
        template rest = when flat => Asleep;

        on_enter(state) { board.last = Some(state); }
        on_exit(_state) { board.last = None; }
        on_transition(from, to) { board.changes += u32::from(from != to); }

        on Data(bytes) if !bytes.is_empty() do { *received += bytes.len(); };

        state Asleep {
            when !flat => deep_history(Lamp) else Awake;
        }
        /// Both halves run together.
        initial parallel state Awake {
            use rest;
            on done => Off do [Beep];

            state Line {
                state Searching {
                    waited: u32 = 0;
                    tick { *waited += dt; }
                    when let Some(number) = carrier && number > 0 => Plain { channel: Channel(number) };
                    after (*patience).into() => Searching;
                }
                state Plain {
                    /// The channel in use.
                    channel: Channel;
                    enter [Beep];
                    on Hop { by } => match by {
                        0 => stay,
                        _ => Secure { channel: Channel(take!(channel).0 + by) },
                    };
                    after 2s if channel.0 > 1 => Secure { channel };
                }
                state Secure {
                    channel: Channel;
                    exit(next) { board.last = Some(next); }
                    on HangUp => Closing;
                    after 500ms do { raise!(HangUp); };
                }
                state Closing { always => Closed; }
                final state Closed {}
            }
            state Lamp {
                on signal Dim { level } => reenter Lit { level };
                state Dark {
                    decide if is_in!(Closed) { Out } else if is_in!(Plain) { Lit };
                    on signal Press => previous(except Dark) else [Lit, Searching];
                }
                state Lit {
                    level: u8 = 9;
                    tick [Shine(*level)];
                    exit [Shine(0)];
                    after 1s => Dark;
                    on signal Press => fresh history(Lamp);
                }
                final state Out {}
            }
        }
        final state Off {}
    }
}

struct Entries(usize);

impl Observer for Entries {
    fn enter(&mut self, _: tickstate::graph::State<'_>) {
        self.0 += 1;
    }
}

/// Whether a call runs to its end.
#[must_use]
pub fn run() -> bool {
    let mut board = Board {
        volts: 5,
        ..Board::default()
    };
    let mut entries = Entries(0);
    let mut modem = Modem::new(100_u16);
    let mut actions = modem.tick(0, &mut board, Some(1)).actions().count();
    for event in [ModemEvent::Data(b"hi"), ModemEvent::Hop { by: 2 }] {
        actions += modem.handle(event, &mut board, None).into_iter().count();
    }
    modem.signal(ModemSignal::Dim { level: 1 });
    for _ in 0..4 {
        let dt = modem.next_deadline().unwrap_or(1);
        let step = modem.observed(&mut entries).tick(dt, &mut board, None);
        actions += step.actions().count();
    }
    modem.state() == ModemState::Off && *modem.data().received == 2 && actions > 0 && entries.0 > 0
}

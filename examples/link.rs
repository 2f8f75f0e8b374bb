//! A radio link as firmware would keep it: time-outs, back-off and a keep-alive, on a millisecond
//! clock. Nothing polls. The loop sleeps until `next_deadline()` or a frame, whichever is first.
//!
//! `cargo run --example link`

use tickstate::state_machine;

state_machine! {
    machine Link() {
        clock elapsed: u32 in ms;
        // An event borrows its frame, so nothing is copied.
        events<'a> { Frame(&'a [u8]) }
        actions { Send(&'static str) }

        state Offline {
            failures: u32 = 0;

            state Calling {
                enter [Send("HELLO")];
                on Frame(b"WELCOME") => Online;
                after 500ms if *failures == 4 => GaveUp;
                after 500ms => BackingOff do { *failures += 1; };
            }
            state BackingOff {
                after (250 << *failures) => Calling;
            }
        }
        state Online {
            // Any frame re-enters `Listening`, which restarts its timer.
            on Frame(_) => Listening;

            state Listening {
                after 5s => Pinging;
            }
            state Pinging {
                enter [Send("PING")];
                after 1s => Offline;
            }
        }
        final state GaveUp {}
    }
}

/// Stands in for the hardware, and for a peer that is in range for a while.
#[derive(Default)]
struct Radio {
    now: u32,
    /// A reply on its way, and when it arrives.
    reply: Option<(u32, &'static str)>,
}

impl Radio {
    const PEER_IN_RANGE: std::ops::Range<u32> = 2_000..15_000;
    const ROUND_TRIP: u32 = 40;

    fn send(&mut self, frame: &str) {
        if Self::PEER_IN_RANGE.contains(&self.now) {
            let reply = if frame == "HELLO" { "WELCOME" } else { "PONG" };
            self.reply = Some((self.now + Self::ROUND_TRIP, reply));
        }
    }

    /// Sleeps for `limit` milliseconds, unless a frame comes first.
    fn sleep(&mut self, limit: u32) -> Option<&'static [u8]> {
        let alarm = self.now + limit;
        let reply = self.reply.take_if(|(arrival, _)| *arrival <= alarm);
        self.now = reply.map_or(alarm, |(arrival, _)| arrival);
        reply.map(|(_, frame)| frame.as_bytes())
    }

    fn carry_out(&mut self, step: LinkStep) {
        for LinkAction::Send(frame) in step {
            self.send(frame);
        }
    }
}

/// Runs the link until it gives up, and returns the time and the state after each waking.
fn run() -> Vec<(u32, LinkState)> {
    let mut radio = Radio::default();
    let mut link = Link::new();
    radio.carry_out(link.start());

    let mut wakings = vec![(radio.now, link.state())];
    while let Some(deadline) = link.next_deadline() {
        let fell_asleep = radio.now;
        let frame = radio.sleep(deadline);

        // Time passes first, so that a state which the frame enters starts its timers from now.
        radio.carry_out(link.tick(radio.now - fell_asleep));
        if let Some(frame) = frame {
            radio.carry_out(link.handle(LinkEvent::Frame(frame)));
        }
        wakings.push((radio.now, link.state()));
    }
    wakings
}

fn main() {
    let wakings = run();
    for (now, state) in &wakings {
        println!("{now:>6} ms  {state}");
    }
    println!("\nThe processor woke {} times.", wakings.len());
}

#[test]
fn it_backs_off_connects_keeps_alive_and_wakes_only_when_something_is_due() {
    use LinkState::{BackingOff, Calling, GaveUp, Listening, Pinging};

    let wakings = run();
    assert_eq!(
        wakings[..8],
        [
            (0, Calling),
            (500, BackingOff),
            (1_000, Calling),
            (1_500, BackingOff),
            (2_500, Calling),
            (2_540, Listening),
            (7_540, Pinging),
            (7_580, Listening),
        ]
    );
    let pairs = wakings.windows(2);
    assert!(pairs.clone().all(|pair| pair[0].1 != pair[1].1));

    // The back-off starts afresh once the link has been up.
    let rests = pairs.filter(|pair| pair[0].1 == BackingOff);
    let rests: Vec<_> = rests.map(|pair| pair[1].0 - pair[0].0).collect();
    assert_eq!(rests, [500, 1_000, 500, 1_000, 2_000, 4_000]);
    assert_eq!(wakings.last(), Some(&(28_620, GaveUp)));
}

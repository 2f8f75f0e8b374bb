//! Snapshots and diagrams, written to fixed buffers.

use core::fmt::{self, Write};

use serde::{Deserialize, Serialize};

tickstate::state_machine! {
    /// Has a field, a timer, history, a signal and a request to save.
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    pub machine Oven() {
        signals {
            /// The door moved.
            Door
        }
        requests { switch Hot }

        state Shut {
            on signal Door => Open;
            state Cold { link Baking; }
            state Baking { tags [Hot]; degrees: u16 = 180; after 90 => Cold; }
        }
        state Open { on signal Door => history(Shut); }
    }
}

struct Length(usize);

impl Write for Length {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text.len();
        Ok(())
    }
}

/// Whether a machine comes back as it was saved, and draws itself.
#[must_use]
pub fn run() -> bool {
    let mut oven = Oven::new();
    oven.request(OvenRequest::Hot);
    oven.tick();
    oven.signal(OvenSignal::Door);
    oven.tick();

    let mut buffer = [0; 256];
    let loaded =
        postcard::to_slice(&oven, &mut buffer).and_then(|bytes| postcard::from_bytes(bytes));
    let mut length = Length(0);
    let drawn = write!(length, "{}{}", Oven::GRAPH.mermaid(), Oven::GRAPH.dot());
    loaded == Ok(oven) && drawn.is_ok() && length.0 > 0
}

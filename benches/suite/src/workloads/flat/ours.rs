//! The connection in tickstate, as a block and from a file.

use tickstate::state_machine;

use crate::workloads::Work;

state_machine! {
    pub machine Link(work: &mut Work) {
        events { Connect, Ack, Data, Pause, Close, Timeout }

        state Closed {
            enter { work.act(1); }
            on Connect => Opening;
        }
        state Opening {
            enter { work.act(2); }
            on Ack => Open;
            on Close => Closed;
            on Timeout => Closed;
        }
        state Open {
            enter { work.act(3); }
            on Data do { work.act(6); };
            on Pause => Paused;
            on Close => Closing;
        }
        state Paused {
            enter { work.act(4); }
            on Ack => Open;
            on Data do { work.act(7); };
            on Close => Closing;
            on Timeout => Closing;
        }
        state Closing {
            enter { work.act(5); }
            on Ack => Closed;
            on Connect => Opening;
            on Timeout => Closed;
        }
    }

    pub machine FileLink(work: &mut Work) {
        include "link.json";
        events = LinkEvent;

        state Closed { enter { work.act(1); } }
        state Opening { enter { work.act(2); } }
        state Open { enter { work.act(3); } on Data do { work.act(6); }; }
        state Paused { enter { work.act(4); } on Data do { work.act(7); }; }
        state Closing { enter { work.act(5); } }
    }
}

//! The connection in rust-fsm, whose machines return an output for the caller to act on.

use crate::workloads::Work;

rust_fsm::state_machine! {
    #[derive(Clone, Copy)]
    pub link(Closed)

    Closed => {
        Connect => Opening [EnterOpening]
    },
    Opening => {
        Ack => Open [EnterOpen],
        Close => Closed [EnterClosed],
        Timeout => Closed [EnterClosed]
    },
    Open => {
        Data => Open [DataWhenOpen],
        Pause => Paused [EnterPaused],
        Close => Closing [EnterClosing]
    },
    Paused => {
        Ack => Open [EnterOpen],
        Data => Paused [DataWhenPaused],
        Close => Closing [EnterClosing],
        Timeout => Closing [EnterClosing]
    },
    Closing => {
        Ack => Closed [EnterClosed],
        Connect => Opening [EnterOpening],
        Timeout => Closed [EnterClosed]
    }
}

#[inline(always)]
pub fn handle(machine: &mut link::StateMachine, input: link::Input, work: &mut Work) {
    if let Ok(Some(output)) = machine.consume(&input) {
        match output {
            link::Output::EnterClosed => work.act(1),
            link::Output::EnterOpening => work.act(2),
            link::Output::EnterOpen => work.act(3),
            link::Output::EnterPaused => work.act(4),
            link::Output::EnterClosing => work.act(5),
            link::Output::DataWhenOpen => work.act(6),
            link::Output::DataWhenPaused => work.act(7),
        }
    }
}

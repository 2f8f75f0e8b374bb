//! The connection in smlang.

use crate::workloads::Work;

smlang::statemachine! {
    derive_events: [Clone],
    transitions: {
        *Closed + Connect = Opening,
        Opening + Ack = Open,
        Opening + Close = Closed,
        Opening + Timeout = Closed,
        Open + Data / data_when_open,
        Open + Pause = Paused,
        Open + Close = Closing,
        Paused + Ack = Open,
        Paused + Data / data_when_paused,
        Paused + Close = Closing,
        Paused + Timeout = Closing,
        Closing + Ack = Closed,
        Closing + Connect = Opening,
        Closing + Timeout = Closed,
    }
}

impl StateMachineContext for Work {
    fn on_entry_closed(&mut self) {
        self.act(1);
    }

    fn on_entry_opening(&mut self) {
        self.act(2);
    }

    fn on_entry_open(&mut self) {
        self.act(3);
    }

    fn on_entry_paused(&mut self) {
        self.act(4);
    }

    fn on_entry_closing(&mut self) {
        self.act(5);
    }

    fn data_when_open(&mut self) -> Result<(), ()> {
        self.act(6);
        Ok(())
    }

    fn data_when_paused(&mut self) -> Result<(), ()> {
        self.act(7);
        Ok(())
    }
}

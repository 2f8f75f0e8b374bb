//! The other clocks, crowds, and machines that are private or as small as can be.

use core::time::Duration;

use tickstate::state_machine;

#[derive(Clone, Copy)]
enum Key {
    Down,
    Up,
}

state_machine! {
    /// A lamp on a float clock.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub machine Blinker(#[each] flashes: &mut u32, period: f32) {
        clock dt: f32;
        state On { enter { *flashes += 1; } after 250ms => Off; }
        state Off { after period => On; }
    }

    machine Debouncer() {
        clock dt: Duration;
        events = Key;
        state Released { on Down => Bouncing; }
        state Bouncing { on Up => Released; after 20ms => Pressed; }
        state Pressed { on Up => previous(except Bouncing); }
    }

    /// One state and nothing else.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub machine Still() { state Only {} }
}

/// Whether each timer fires.
#[must_use]
pub fn run() -> bool {
    let (mut blinkers, mut flashes) = ([Blinker::new(); 3], [0; 3]);
    for _ in 0..2 {
        Blinker::tick_all(&mut blinkers, 0.25, &mut flashes, 0.25);
    }

    let mut key = Debouncer::new();
    for event in [Key::Down, Key::Up, Key::Down] {
        key.handle(event);
    }
    key.tick(Duration::from_millis(20));

    flashes == [2; 3] && key.is_in(DebouncerState::Pressed) && Still::GRAPH.states().len() == 2
}

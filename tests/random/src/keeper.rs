//! A `tickstate::Crowd` of random machines. They are boxed, so that it is compiled once for all of them.

use tickstate::{CrowdKey, CrowdMember, Graph, Machine, Timed};
use tickstate_reference::compare::{Crowd, Keeper};

struct Boxed(Box<dyn Crowd>);

tickstate::state_machine! {
    machine Unasked() { state Only {} }
}

// The comparison asks the machine itself about its states.
impl Machine for Boxed {
    type State = UnaskedState;
    const GRAPH: Graph<'static> = Unasked::GRAPH;

    fn state(&self) -> UnaskedState {
        unreachable!()
    }

    fn is_in(&self, _: UnaskedState) -> bool {
        unreachable!()
    }

    fn is_finished(&self) -> bool {
        unreachable!()
    }
}

impl Timed for Boxed {
    type Time = u128;

    fn next_wake(&self) -> Option<u128> {
        unreachable!()
    }
}

impl CrowdMember for Boxed {
    fn __length(length: u128) -> u128 {
        length
    }

    fn __group(&self) -> usize {
        self.0.group()
    }

    fn __sleep(&self) -> Option<u128> {
        self.0.sleep()
    }

    fn __catch_up(&mut self, time: u128, ticks: u64) {
        self.0.catch_up(time, ticks);
    }
}

struct Kept {
    crowd: tickstate::Crowd<Boxed>,
    /// By their indices.
    keys: Vec<CrowdKey>,
}

/// An empty crowd.
pub fn keeper() -> Box<dyn Keeper> {
    Box::new(Kept {
        crowd: tickstate::Crowd::new(),
        keys: Vec::new(),
    })
}

impl Keeper for Kept {
    fn put(&mut self, index: usize, machine: Box<dyn Crowd>) {
        if let Some(&old) = self.keys.get(index) {
            assert!(self.crowd.remove(old).is_some());
        }
        let key: CrowdKey = self.crowd.insert(Boxed(machine));
        assert_eq!(key.index(), index);
        self.keys.resize(self.crowd.len(), key);
        self.keys[index] = key;
    }

    fn get(&mut self, index: usize) -> &dyn Crowd {
        &*self.crowd.get(self.keys[index]).unwrap().0
    }

    fn get_mut(&mut self, index: usize) -> &mut dyn Crowd {
        &mut *self.crowd.get_mut(self.keys[index]).unwrap().0
    }

    fn tick(&mut self, length: u128, tick: &mut dyn FnMut(usize, &mut dyn Crowd)) {
        self.crowd
            .tick(length, |key, machine| tick(key.index(), &mut *machine.0));
    }
}

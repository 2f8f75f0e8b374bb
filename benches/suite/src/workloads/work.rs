//! The work that the synthetic machines do in their hooks.

use std::future::poll_fn;
use std::task::Poll;

/// The number of the action that failed.
#[derive(Clone, Copy, Debug)]
pub struct Fault(pub u8);

/// A running checksum. Any missing, surplus or reordered action changes it.
#[derive(Clone, Copy, Default)]
pub struct Work(pub u32);

impl Work {
    /// Action number `n`: two or three instructions once `n` is known. The actions are unlike each
    /// other, as real ones are, so the optimiser cannot fold a machine's branches into a table.
    #[inline(always)]
    pub fn act(&mut self, n: u32) {
        let x = self.0;
        self.0 = match n % 8 {
            0 => x.wrapping_mul(2 * n + 3).wrapping_add(1),
            1 => x ^ (x >> (n % 13 + 1)),
            2 => x.rotate_left(n % 29 + 1).wrapping_add(n),
            3 => n.wrapping_sub(x),
            4 => x ^ (x << (n % 11 + 1)),
            5 => x.swap_bytes() ^ n,
            6 => (x ^ n).wrapping_mul(9),
            _ => x.wrapping_add(n).rotate_right(n % 7 + 1),
        };
    }

    /// Does an action, and then fails about one time in 64.
    #[inline(always)]
    pub fn try_act(&mut self, n: u32) -> Result<(), Fault> {
        self.act(n);
        match self.0 % 64 {
            1 => Err(Fault(n as u8)),
            _ => Ok(()),
        }
    }

    /// Does an action, and then has to wait about one time in 16.
    #[inline(always)]
    pub fn act_and_wait(&mut self, n: u32) -> impl Future<Output = ()> + Send + use<> {
        self.act(n);
        let mut is_busy: bool = self.0.is_multiple_of(16);
        poll_fn(move |_| match std::mem::take(&mut is_busy) {
            true => Poll::Pending,
            false => Poll::Ready(()),
        })
    }

    /// Adds a state that is known only at run time.
    #[inline(always)]
    pub fn visit(&mut self, state: usize) {
        self.0 = self.0.wrapping_mul(31).wrapping_add(state as u32);
    }
}

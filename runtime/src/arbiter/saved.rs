//! Requests on their way into a snapshot and out of it.

use super::{Requests, Status};

/// All that is saved of one request.
#[derive(Clone, Copy)]
pub struct Standing {
    pub(crate) status: Status,
    pub(crate) age: u32,
    /// Among equals in priority, the lowest wins.
    pub(crate) place: u32,
}

impl Standing {
    pub const IDLE: Self = Self {
        status: Status::Idle,
        age: 0,
        place: 0,
    };

    /// Its place, if it is in the queue.
    pub(crate) fn place(self) -> Option<u32> {
        self.status.is_pending().then_some(self.place)
    }
}

impl<const N: usize, const AGES: usize> Requests<N, AGES> {
    pub fn standing(&self, request: usize) -> Standing {
        let queue = &self.queue[..usize::from(self.work.pending)];
        let place = queue
            .iter()
            .position(|&other| usize::from(other) == request);
        Standing {
            status: self.status[request],
            age: self.age.get(request),
            place: place.unwrap_or(0) as u32,
        }
    }

    /// The inverse of [`Self::standing`]. No two pending requests have the same place.
    pub fn restored(standings: &[Standing]) -> Self {
        let mut requests = Self::NONE;
        for (at, standing) in standings.iter().enumerate() {
            requests.status[at] = standing.status;
            requests.work.any_done |= standing.status == Status::Done;
            if let Some(place) = standing.place() {
                let ahead = standings
                    .iter()
                    .filter_map(|other| other.place())
                    .filter(|&other| other < place);
                requests.queue[ahead.count()] = at as u8;
                requests.age.set(at, standing.age);
                requests.work.pending += 1;
            }
        }
        requests
    }
}

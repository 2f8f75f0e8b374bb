//! Deferred events.

use super::{Event, Interpreter};
use crate::coverage::Feature;
use crate::world::Message;

pub struct Kept {
    event: Message,
    /// Whether it has yet to be offered since the last change of state.
    pub is_due: bool,
}

impl Interpreter<'_> {
    pub(super) fn keep(&mut self, event: Message) {
        if self.kept.len() == self.chart.limits().deferred {
            self.call.refused = Some(event.without_idle_number());
            return self.overflow(Feature::Refused);
        }
        self.coverage.note(match self.call.offered_from {
            Some(_) => Feature::DeferredAgain,
            None => Feature::Deferred,
        });
        let place = self.call.offered_from.unwrap_or(self.kept.len());
        self.kept.insert(
            place,
            Kept {
                event,
                is_due: false,
            },
        );
        self.call.handled = true;
    }

    /// Offers the oldest kept event that is due, and says whether there was one.
    pub(super) fn offer_kept(&mut self) -> bool {
        let Some(place) = self.kept.iter().position(|it| it.is_due) else {
            return false;
        };
        self.coverage.note(Feature::Reoffered);
        self.call.offered_from = Some(place);
        let event = self.kept.remove(place).event;
        self.offer(Event::Sent(event));
        self.call.offered_from = None;
        true
    }
}

//! An observer that emits `tracing` events.

use tracing::{debug, info, trace};

use crate::Observer;
use crate::graph::{State, Transition};

/// An [`Observer`] that emits a [`tracing`] event, with the target `tickstate`, for each
/// transition (`INFO`), exit, entry, suspension and resumption (`DEBUG`), and guard
/// result and score (`TRACE`).
///
/// To tell the machines of a crowd apart, tick each inside a span.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tracer;

const TARGET: &str = "tickstate";

impl Observer for Tracer {
    fn guard(&mut self, transition: Transition<'_>, passed: bool) {
        let state = transition.source();
        trace!(target: TARGET, machine = state.graph().name(), state = state.name(), %transition, passed, "guard");
    }

    fn exit(&mut self, state: State<'_>) {
        debug!(target: TARGET, machine = state.graph().name(), state = state.name(), "exit");
    }

    fn transition(&mut self, transition: Transition<'_>) {
        let state = transition.source();
        info!(target: TARGET, machine = state.graph().name(), state = state.name(), %transition, targets = ?Targets(transition), "transition");
    }

    fn enter(&mut self, state: State<'_>) {
        debug!(target: TARGET, machine = state.graph().name(), state = state.name(), "enter");
    }

    fn suspend(&mut self, state: State<'_>) {
        debug!(target: TARGET, machine = state.graph().name(), state = state.name(), "suspend");
    }

    fn resume(&mut self, state: State<'_>) {
        debug!(target: TARGET, machine = state.graph().name(), state = state.name(), "resume");
    }

    fn score(&mut self, transition: Transition<'_>, arm: &str, value: f64) {
        let state = transition.source();
        trace!(target: TARGET, machine = state.graph().name(), state = state.name(), %transition, arm, value, "score");
    }
}

/// Where a transition can lead.
struct Targets<'a>(Transition<'a>);

impl core::fmt::Debug for Targets<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_list().entries(self.0.edges()).finish()
    }
}

//! Passes from steps to steps. Each changes only speed, size or build time, and can be left out.

mod branch_once;
mod first_call;
mod flatten;
mod fold;
mod idle_arbiter;
mod inline;
mod known;
mod one_future;
mod output;
mod pending;
mod reports;
mod room;
mod rows;
mod settle;
mod tails;
#[cfg(test)]
mod tests;
mod unread;
mod weight;

use std::collections::BTreeSet;

use crate::plan::Plan;
use crate::steps::Program;

/// One pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pass {
    /// Writes the entry or exit of a state in place, where it is short.
    Inline,
    /// Drops what nothing reads or calls.
    Unread,
    /// Joins the reports of a plain transition into one call.
    Reports,
    /// Turns transitions that differ only in their states into rows of one table.
    Rows,
    /// Makes an arbiter with nothing to do cost one test.
    IdleArbiter,
    /// Keeps the start of a new machine off the path of later calls.
    FirstCall,
    /// Makes an event branch on each lane's state once.
    DispatchOnce,
    /// Settles only what may be left to settle at each place in a call.
    SettleKnown,
    /// Makes a tick branch on each lane's state once.
    TickOnce,
    /// Makes `handle` branch before it offers an event, and settle by what it has learnt.
    HandleOnce,
    /// Gives a call only the room for actions and raised events that it can use.
    Room,
    /// Joins a branch on the state with those directly inside it.
    Flatten,
    /// Writes the lists that await into the future of the call.
    OneFuture,
    /// Makes rustc inline the routines that every call runs.
    ForceInline,
}

impl Pass {
    /// Every pass, in order. The passes that fold tests away leave more that is unread.
    pub const ALL: &[Self] = &[
        Self::Inline,
        Self::Unread,
        Self::Reports,
        Self::Rows,
        Self::IdleArbiter,
        Self::FirstCall,
        Self::DispatchOnce,
        Self::SettleKnown,
        Self::Room,
        Self::TickOnce,
        Self::HandleOnce,
        Self::Room,
        Self::Flatten,
        Self::Unread,
        Self::OneFuture,
        Self::ForceInline,
    ];
}

/// Runs `passes` in turn, and returns those that changed something.
pub fn run(plan: &Plan<'_>, program: &mut Program, passes: &[Pass]) -> BTreeSet<Pass> {
    let changes = |pass: &Pass| match pass {
        Pass::Inline => inline::short_routines(program),
        Pass::Unread => unread::run(program),
        Pass::Reports => reports::run(plan, program),
        Pass::Rows => rows::run(plan, program),
        Pass::FirstCall => first_call::run(plan, program),
        Pass::TickOnce => branch_once::tick(plan, program),
        Pass::DispatchOnce => branch_once::dispatch(plan, program),
        Pass::IdleArbiter => idle_arbiter::run(plan, program),
        Pass::SettleKnown => settle::run(plan, program),
        Pass::HandleOnce => branch_once::handle(plan, program),
        Pass::Room => room::run(plan, program),
        Pass::Flatten => flatten::run(program),
        Pass::OneFuture => one_future::run(plan, program),
        Pass::ForceInline => inline::force(plan, program),
    };
    passes.iter().copied().filter(changes).collect()
}

//! Requests, and the arbiter's part of a tick.

use std::cmp::Reverse;

use super::Interpreter;
use super::choose::Choice;
use super::code::Bindings;
use crate::chart::{Chart, Link, ROOT, RequestKind, StateId, Subset};
use crate::coverage::Feature;
use crate::world::{Line, Status};

pub struct Requests {
    /// Oldest first.
    pending: Vec<usize>,
    /// The ticks that each has seen since it was last renewed.
    ages: Vec<u32>,
    statuses: Vec<Status>,
}

impl Requests {
    pub fn new(chart: &Chart) -> Self {
        Self {
            pending: Vec::new(),
            ages: vec![0; chart.requests.len()],
            statuses: vec![Status::Idle; chart.requests.len()],
        }
    }

    fn remove(&mut self, request: usize, status: Status) {
        self.pending.retain(|&other| other != request);
        self.statuses[request] = status;
    }
}

impl<'c> Interpreter<'c> {
    pub(super) fn show_requests(&self) {
        for (request, &status) in self.requests.statuses.iter().enumerate() {
            self.world.log(Line::Status(request, status));
            if self.is_tagged(request) {
                self.world.log(Line::Tag(request));
            }
        }
    }

    fn is_tagged(&self, tag: usize) -> bool {
        let has_tag = |id| self.now.active[id] && self.chart.has_tag(id, tag);
        self.chart.ids().any(has_tag)
    }

    pub(super) fn request(&mut self, request: usize) -> Status {
        let declared = &self.chart.requests[request];
        if declared.kind == RequestKind::Action && self.requests.statuses[request] == Status::Done {
            self.requests.statuses[request] = Status::Idle;
            return Status::Done;
        }
        if declared.kind == RequestKind::Switch || !self.requests.pending.contains(&request) {
            for &other in &declared.cancels {
                self.cancel(other, Feature::Cancels);
            }
            self.requests.remove(request, Status::Waiting);
            self.requests.pending.push(request);
        }
        self.requests.ages[request] = 0;
        self.requests.statuses[request]
    }

    pub(super) fn cancel(&mut self, request: usize, cause: Feature) {
        if !self.requests.pending.contains(&request) {
            return;
        }
        self.coverage.note(cause);
        self.requests.remove(request, Status::Idle);
        if let RequestKind::Job { exit, .. } = self.chart.requests[request].kind
            && let Some(exit) = exit
            && self.is_tagged(request)
        {
            self.coverage.note(Feature::ExitSwitch);
            self.requests.remove(exit, Status::Waiting);
            self.requests.pending.insert(0, exit);
        }
    }

    pub(super) fn arbitrate(&mut self) {
        let chart = self.chart;
        for status in &mut self.requests.statuses {
            if *status == Status::Done {
                *status = Status::Idle;
            }
        }
        for request in self.requests.pending.clone() {
            let age = self.requests.ages[request];
            self.requests.ages[request] += 1;
            match chart.requests[request].kind {
                RequestKind::Job { duration, .. } if age > duration => {
                    self.cancel(request, Feature::JobLapsed);
                }
                RequestKind::Action if age > 0 => self.cancel(request, Feature::ActionLapsed),
                _ => {}
            }
        }
        let subset = chart.subset(&self.world);
        for region in chart.ids().filter(|&id| chart.region(id) == id) {
            let mut requests = self.requests.pending.clone();
            requests.retain(|tag| {
                let mut tagged = chart
                    .ids()
                    .filter(|&id| chart.states[id].tags.contains(tag));
                tagged.any(|state| chart.region(state) == region)
            });
            let leaf = self.leaf(&self.now, region);
            if !self.now.active[region] || !chart.is_leaf(leaf) {
                for request in requests {
                    self.requests.statuses[request] = Status::Blocked;
                }
            } else if self.has_stayed(leaf) && self.may_start_transition() {
                self.steer(leaf, requests, subset);
            } else {
                (self.coverage).note_if(!requests.is_empty(), Feature::ArbiterSkipped);
            }
        }
    }

    /// Picks the winner among one region's requests, and takes at most one link.
    fn steer(&mut self, leaf: StateId, mut requests: Vec<usize>, subset: Option<&Subset>) {
        let chart = self.chart;
        let is_available = |leaf| chart.is_available(leaf, subset);
        let is_goal = |leaf, request| chart.has_tag(leaf, request) && is_available(leaf);
        let route = |request| chart.first_link(leaf, &is_available, &|id| is_goal(id, request));

        requests.retain(|&request| {
            let has_route = is_goal(leaf, request) || route(request).is_some();
            self.coverage.note_if(!has_route, Feature::Blocked);
            self.requests.statuses[request] = match has_route {
                true => Status::Waiting,
                false => Status::Blocked,
            };
            has_route
        });
        (self.coverage).note_if(requests.len() > 1, Feature::Outranked);
        let is_caught = !is_available(leaf);
        requests.retain(|&request| !is_caught || chart.requests[request].urgent);
        let winner = (requests.into_iter()).min_by_key(|&id| Reverse(chart.requests[id].priority));

        let then = chart.then(leaf);
        let Some(winner) = winner else {
            let way = if is_caught {
                chart.way_out(leaf, subset)
            } else {
                then
            };
            if let Some(way) = way
                && self.follow(way, false)
            {
                self.coverage
                    .note(match (is_caught, is_available(chart.landing(way.1))) {
                        (false, _) => Feature::Then,
                        (true, true) => Feature::WayOut,
                        (true, false) => Feature::WayOutThroughUnavailable,
                    });
            }
            return;
        };
        let is_action = chart.requests[winner].kind == RequestKind::Action;
        let way = match is_goal(leaf, winner) {
            true => then.filter(|_| is_action),
            false => route(winner),
        };
        let Some(way) = way else {
            if !(is_action && chart.upwards(leaf).any(|state| self.is_busy(state))) {
                self.arrive(winner, Feature::ActionAtOnce);
            }
            return;
        };
        if self.follow(way, chart.requests[winner].urgent) {
            self.coverage
                .note_if(is_goal(leaf, winner), Feature::ActionGoesRound);
            self.requests.statuses[winner] = Status::Moving;
            if is_goal(chart.landing(way.1), winner) {
                self.arrive(winner, Feature::ActionOnArrival);
            }
        }
    }

    fn is_busy(&self, state: StateId) -> bool {
        self.chart.states[state]
            .busy
            .is_some_and(|flag| self.world.flag(flag))
    }

    fn arrive(&mut self, request: usize, firing: Feature) {
        let kind = self.chart.requests[request].kind;
        self.coverage.note(match kind {
            RequestKind::Switch => Feature::SwitchDone,
            RequestKind::Action => firing,
            RequestKind::Job { .. } => Feature::JobHolds,
            RequestKind::State => Feature::StateHolds,
        });
        match kind {
            RequestKind::Switch | RequestKind::Action => {
                self.requests.remove(request, Status::Done)
            }
            _ => self.requests.statuses[request] = Status::Holding,
        }
    }

    /// Takes a link, unless it must wait for a state that it would leave.
    fn follow(&mut self, (source, link): (StateId, Link), is_urgent: bool) -> bool {
        let choice = Choice {
            source,
            transition: None,
            bindings: Bindings::default(),
            target: None,
            effects: Vec::new(),
            late: 0,
            change: Some(self.change_to(source, &[link.target], false)),
        };
        let is_busy = self.exits(&choice).iter().any(|&state| self.is_busy(state));
        if is_busy && !is_urgent {
            self.coverage.note(Feature::Busy);
            return false;
        }
        self.coverage.note(Feature::Link);
        self.coverage.note_if(is_busy, Feature::Urgent);
        self.coverage.note_if(link.cost > 1, Feature::CostlyLink);
        self.coverage
            .note_if(!self.chart.is_leaf(source), Feature::InheritedLink);
        self.coverage
            .note_if(self.chart.region(source) != ROOT, Feature::LinkInRegion);
        self.take(vec![choice]);
        true
    }
}

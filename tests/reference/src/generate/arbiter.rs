//! Random graphs of links, with requests and subsets.

use super::{Driver, Generator, Style};
use crate::chart::{Events, Kind, Link, ROOT, Request, RequestKind, State, StateId, Subset};

/// Flags below this number turn subsets on; the next few make states busy.
const SUBSETS: usize = 2;

impl Generator {
    pub(super) fn arbiter(&mut self) {
        let is_sleepy: bool = self.style.is_sleepy;
        self.style = Style {
            finals: self.percent(20),
            fields: self.percent(20),
            polled: !is_sleepy,
            timers: self.percent(30) || is_sleepy,
            always: self.percent(10) && !is_sleepy,
            is_sleepy,
            ..Style::default()
        };
        self.driver = Driver::default();
        (self.chart.on_enter, self.chart.on_exit) = (true, true);
        self.chart.on_transition = true;
        self.chart.events = self.one_of(&[Events::None, Events::Existing]);
        self.chart.actions = self.percent(15);

        let regions = self.add_regions();
        for tag in 0..self.rng.usize(3..7) {
            let region = self.one_of(&regions);
            for _ in 0..self.one_of(&[1, 1, 2, 3]) {
                let state = self.one_of(&self.chart.below(region));
                let tags = &mut self.chart.states[state].tags;
                if !tags.contains(&tag) {
                    tags.push(tag);
                }
            }
            self.add_request();
        }
        self.relate_requests();
        self.add_behaviour(if is_sleepy {
            &[0, 1]
        } else {
            &[0, 0, 0, 0, 0, 0, 1]
        });
        for region in regions {
            self.add_links(region);
        }
        for _ in 0..self.rng.usize(..=SUBSETS) * usize::from(!is_sleepy) {
            self.add_subset();
        }
    }

    /// One region, or two under a parallel root, or two under a parallel state that can be left.
    fn add_regions(&mut self) -> Vec<StateId> {
        if self.percent(65) {
            let size = self.rng.usize(4..=10);
            return vec![self.add_state(None, size)];
        }
        self.chart.states.push(State::default());
        let mut parallel = ROOT;
        if self.percent(40) {
            self.add_state(Some(ROOT), 0);
            parallel = self.add_state(Some(ROOT), 0);
            self.chart.states[parallel].marked_initial = true;
        }
        self.chart.states[parallel].kind = Kind::Parallel;
        self.style.finals = false;
        let sizes = [self.rng.usize(3..6), self.rng.usize(2..5)];
        sizes
            .map(|size| self.add_state(Some(parallel), size))
            .into()
    }

    fn add_request(&mut self) {
        let job = RequestKind::Job {
            duration: self.one_of(&[0, 0, 1, 3]),
            exit: None,
        };
        let (switch, action) = (RequestKind::Switch, RequestKind::Action);
        let request = Request {
            kind: self.one_of(&[switch, switch, job, job, action, action, RequestKind::State]),
            priority: self.one_of(&[0, 0, 0, 1, 1, 2]),
            urgent: self.percent(20),
            cancels: Vec::new(),
        };
        self.chart.requests.push(request);
    }

    fn relate_requests(&mut self) {
        let all = 0..self.chart.requests.len();
        let mut switches: Vec<_> = all.clone().collect();
        switches.retain(|&id| self.chart.requests[id].kind == RequestKind::Switch);
        for id in all.clone() {
            let switch = self.pick(&switches).filter(|_| self.percent(75));
            let cancels = self.some_of(all.clone().filter(|&other| other != id), 12);
            let request = &mut self.chart.requests[id];
            request.cancels = cancels;
            if let RequestKind::Job { exit, .. } = &mut request.kind {
                *exit = switch;
            }
        }
    }

    fn add_links(&mut self, region: StateId) {
        let inside = self.chart.below(region);
        for state in inside.iter().copied().chain([region]) {
            if self.chart.is_final(state) {
                continue;
            }
            let is_leaf = self.chart.is_leaf(state);
            let mut targets = inside.clone();
            targets.retain(|&target| target != state || self.percent(25));
            self.rng.shuffle(&mut targets);
            targets.truncate(self.one_of(if is_leaf {
                &[1, 2, 2, 3]
            } else {
                &[0, 0, 1, 1]
            }));
            let then =
                (is_leaf && self.percent(30)).then(|| self.rng.usize(..targets.len().max(1)));
            for (place, target) in targets.into_iter().enumerate() {
                let is_then = then == Some(place);
                let link = Link {
                    target,
                    cost: if is_then { 1 } else { self.cost() },
                    is_then,
                };
                self.chart.states[state].links.push(link);
                let reach = self.chart.reach(state, &[target], false);
                self.need_defaults(&self.chart.entered(reach, &[target]));
            }
            if self.chart.has_file {
                // A file has no way to write a `then` before a link.
                self.chart.states[state]
                    .links
                    .sort_by_key(|link| link.is_then);
            }
            if self.percent(if is_leaf { 35 } else { 10 }) {
                self.chart.states[state].busy = Some(SUBSETS + self.rng.usize(..3));
            }
        }
    }

    pub(super) fn cost(&mut self) -> u32 {
        self.one_of(&[1, 1, 1, 2, 2, 3, 5])
    }

    /// Adds a subset that strands no unit, if a few tries find one.
    fn add_subset(&mut self) {
        for _ in 0..20 {
            let subset = Subset {
                states: self.some_of(self.chart.below(ROOT), 18),
                tags: self.some_of(0..self.chart.requests.len(), 10),
            };
            let chart = &self.chart;
            let mut caught = (chart.ids())
                .filter(|&id| chart.is_leaf(id) && !chart.is_available(id, Some(&subset)))
                .peekable();
            if caught.peek().is_some()
                && caught.all(|id| chart.way_out(id, Some(&subset)).is_some())
            {
                return self.chart.subsets.push(subset);
            }
        }
    }
}

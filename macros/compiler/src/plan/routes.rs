//! The arbiter's routes: the next link toward every goal, from every leaf, in every subset.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::{Change, Plan};
use crate::limits;
use crate::model::{Kind, LaneId, Model, RequestKind, StateId, TransitionId, Trigger};

/// No link leads there.
const NONE: u16 = u16::MAX;
/// The state is a goal.
const HERE: u16 = u16::MAX - 1;

/// The arbiter's tables.
#[derive(Debug, Default)]
pub struct Routes {
    /// The links, which the table refers to by their places here.
    pub links: Vec<TransitionId>,
    /// The lanes that have links or requests.
    pub lanes: BTreeSet<LaneId>,
    /// By subset (none first), then state, then column: the state's `then`, its way out of the
    /// subset, and its next link for each request. Empty if it would pass the limits.
    pub table: Vec<u16>,
    /// Each subset that has one, with an unavailable leaf that has no way out.
    pub stranded: Vec<(usize, StateId)>,
    /// Links that lead out of their lane, or into a region of their own state.
    pub strays: Vec<TransitionId>,
}

/// What a lane does in a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Rest,
    /// An action fires where the unit stands.
    Fire,
    /// It takes the link at this place in [`Routes::links`]. With `true`, it does not wait for a busy state.
    Follow(usize, bool),
}

/// A link as it leads from one leaf.
#[derive(Clone, Copy)]
struct Edge {
    link: u16,
    /// The state that declares it.
    source: StateId,
    to: StateId,
    cost: u64,
    then: bool,
}

/// The links between leaves.
struct Network<'p, 'm> {
    model: &'m Model,
    changes: Vec<&'p Change<'m>>,
    /// For each leaf, in the order that breaks ties: innermost state first, then as written.
    edges: Vec<Vec<Edge>>,
    arriving: Vec<Vec<(StateId, Edge)>>,
}

impl Routes {
    pub(super) fn new(plan: &Plan<'_>) -> Option<Self> {
        let model = plan.model;
        let mut routes = Self::default();
        let mut changes = Vec::new();
        let mut own: Vec<Vec<Edge>> = vec![Vec::new(); model.states.len()];
        for id in model.transition_ids() {
            let Trigger::Link { cost, then } = model[id].trigger else {
                continue;
            };
            // A link that does not know where it ends is reported.
            let Some(change) = plan
                .changes_of(id)
                .find(|it| !model.is_compound(it.entry.landing()))
            else {
                continue;
            };
            let source = model[id].source;
            if change
                .scope
                .own_lane(model)
                .is_none_or(|(lane, _)| lane != model[source].lane)
            {
                routes.strays.push(id);
                continue;
            }
            own[source.0].push(Edge {
                link: routes.links.len() as u16,
                source,
                to: change.entry.landing(),
                cost,
                then,
            });
            routes.links.push(id);
            routes.lanes.insert(model[source].lane);
            changes.push(change);
        }
        if routes.links.len() + routes.strays.len() + model.requests.len() + model.subsets.len()
            == 0
        {
            return None;
        }
        routes.lanes.extend(model.requests.iter().map(|it| it.lane));
        routes
            .lanes
            .extend(model.lane_ids().filter(|_| model.is_open()));

        // Once the root is complete, nothing moves.
        let moves = |leaf: StateId| !model.is_compound(leaf) && !model.ends_machine(leaf);
        let inherited = |leaf: StateId| {
            let above = model.up_the_lane(leaf).filter(move |_| moves(leaf));
            above.map(|it| &own[it.0])
        };
        let edges: usize = model.state_ids().flat_map(inherited).map(Vec::len).sum();
        let searches = (1 + model.subsets.len()) * (2 + model.requests.len());
        if routes.links.len() <= limits::LINKS
            && searches * (model.states.len() + edges) <= limits::ROUTES
        {
            let edges = |leaf: StateId| inherited(leaf).flatten().copied().collect();
            routes.fill_table(&Network::new(
                model,
                changes,
                model.state_ids().map(edges).collect(),
            ));
        }
        Some(routes)
    }

    fn fill_table(&mut self, network: &Network<'_, '_>) {
        let model = network.model;
        let subsets = model.subsets.iter().map(|it| &it.without[..]);
        for (at, without) in [&[][..]].into_iter().chain(subsets).enumerate() {
            let (states, links) = network.available(without);
            let columns = network.columns(&states, &links);
            let is_stranded = |&state: &StateId| {
                // A state whose whole region is unavailable is left by a link of the parallel state.
                let parallel = model[model.lanes[model[state].lane.0]].parent;
                !states[state.0]
                    && columns[1][state.0] == NONE
                    && model[state].kind != Kind::Final
                    && !model.is_compound(state)
                    && parallel.is_none_or(|it| states[it.0])
            };
            let stranded = model.state_ids().find(is_stranded);
            self.stranded.extend(stranded.map(|state| (at - 1, state)));
            for state in model.state_ids() {
                self.table.extend(columns.iter().map(|it| it[state.0]));
            }
        }
    }

    /// The leaves that the arbiter leaves with no request, where no subset applies.
    pub fn leaves_with_then(&self, model: &Model) -> Vec<StateId> {
        let rows = self.table.chunks(2 + model.requests.len());
        let moves =
            |(state, row): &(StateId, &[u16])| !model.is_compound(*state) && row[..2] != [NONE; 2];
        let leaves = model.state_ids().zip(rows).filter(moves);
        leaves.map(|(state, _)| state).collect()
    }

    /// What the lane of `leaf` does if `request` is all that is pending. `subset` counts from 1, with 0 for none.
    pub fn intent(
        &self,
        model: &Model,
        subset: usize,
        leaf: StateId,
        request: Option<usize>,
    ) -> Intent {
        let row: &[u16] = self.row(model, subset, leaf);
        let [then, escape] = [row[0], row[1]];
        let competes =
            |&at: &usize| row[2 + at] != NONE && (escape == NONE || model.requests[at].rule.urgent);
        let Some(at) = request.filter(competes) else {
            let link: Option<u16> = [escape, then].into_iter().find(|&it| it != NONE);
            return link.map_or(Intent::Rest, |it| Intent::Follow(it.into(), false));
        };
        let rule = &model.requests[at].rule;
        match row[2 + at] {
            HERE if rule.kind != RequestKind::Action => Intent::Rest,
            HERE if then == NONE => Intent::Fire,
            HERE => Intent::Follow(then.into(), rule.urgent),
            link => Intent::Follow(link.into(), rule.urgent),
        }
    }

    /// Whether `leaf` is a goal of `request`.
    pub fn is_goal(&self, model: &Model, subset: usize, leaf: StateId, request: usize) -> bool {
        self.row(model, subset, leaf)[2 + request] == HERE
    }

    fn row(&self, model: &Model, subset: usize, leaf: StateId) -> &[u16] {
        let width: usize = 2 + model.requests.len();
        &self.table[(subset * model.states.len() + leaf.0) * width..][..width]
    }

    /// The table as the runtime reads it.
    pub fn bytes(&self) -> Vec<u8> {
        self.table.iter().flat_map(|it| it.to_le_bytes()).collect()
    }
}

impl<'p, 'm> Network<'p, 'm> {
    fn new(model: &'m Model, changes: Vec<&'p Change<'m>>, edges: Vec<Vec<Edge>>) -> Self {
        let mut arriving = vec![Vec::new(); edges.len()];
        for leaf in model.state_ids() {
            for &edge in &edges[leaf.0] {
                arriving[edge.to.0].push((leaf, edge));
            }
        }
        Self {
            model,
            changes,
            edges,
            arriving,
        }
    }

    /// A parent's `then` has done its job in the leaf where it ends. A leaf's own starts it again.
    fn then(&self, leaf: StateId) -> Option<u16> {
        let mut thens = self.edges[leaf.0].iter().filter(|edge| edge.then);
        Some(thens.find(|it| it.to != leaf || it.source == leaf)?.link)
    }

    /// Which states and which links are available without these states.
    fn available(&self, without: &[StateId]) -> (Vec<bool>, Vec<bool>) {
        let model = self.model;
        let mut states = vec![true; model.states.len()];
        let mut links = vec![true; self.changes.len()];
        let mut entering: Vec<Vec<usize>> = vec![Vec::new(); model.states.len()];
        for link in (0..links.len()).filter(|_| !without.is_empty()) {
            for state in self.changes[link].entered_states() {
                entering[state.0].push(link);
            }
        }
        let mut lost: Vec<StateId> = without.to_vec();
        while let Some(state) = lost.pop() {
            if !std::mem::replace(&mut states[state.0], false) {
                continue;
            }
            lost.extend(&model[state].children);
            for &link in &entering[state.0] {
                if std::mem::replace(&mut links[link], false) {
                    // A leaf whose `then` is lost is lost with it.
                    let arriving = &self.arriving[self.changes[link].entry.landing().0];
                    let users = arriving.iter().map(|&(from, _)| from);
                    lost.extend(users.filter(|&from| self.then(from) == Some(link as u16)));
                }
            }
        }
        (states, links)
    }

    fn columns(&self, states: &[bool], links: &[bool]) -> Vec<Vec<u16>> {
        let model = self.model;
        let open = |state: StateId| states[state.0] && !model.is_compound(state);
        let then = |state: StateId| self.then(state).filter(|_| open(state));
        let then = model.state_ids().map(|it| then(it).unwrap_or(NONE));
        let is_refuge = |state: StateId| open(state) && model[state].kind != Kind::Final;
        let mut escape = self.search(&is_refuge, &vec![true; links.len()]);
        for state in model.state_ids().filter(|state| states[state.0]) {
            escape[state.0] = NONE;
        }
        let toward = model.requests.iter().map(|request| {
            let is_tagged = |state: StateId| request.tag.is_some_and(|it| model.has_tag(state, it));
            let is_goal = |it: StateId| open(it) && model[it].lane == request.lane && is_tagged(it);
            self.search(&is_goal, links)
        });
        [then.collect(), escape].into_iter().chain(toward).collect()
    }

    /// For each leaf, the first link of the cheapest way to a goal: Dijkstra's search, backwards.
    fn search(&self, is_goal: &dyn Fn(StateId) -> bool, usable: &[bool]) -> Vec<u16> {
        let mut distance = vec![u64::MAX; self.edges.len()];
        let goals = self.model.state_ids().filter(|&state| is_goal(state));
        let mut open = BinaryHeap::from_iter(goals.map(|state| Reverse((0, state))));
        while let Some(Reverse((cost, state))) = open.pop() {
            if distance[state.0] == u64::MAX {
                distance[state.0] = cost;
                let ways = self.arriving[state.0].iter().filter(|(from, edge)| {
                    usable[usize::from(edge.link)] && distance[from.0] == u64::MAX
                });
                open.extend(ways.map(|&(from, edge)| Reverse((cost + edge.cost, from))));
            }
        }
        let first = |(edges, &own): (&Vec<Edge>, &u64)| {
            let cheapest = |edge: &&Edge| {
                usable[usize::from(edge.link)]
                    && own != u64::MAX
                    && distance[edge.to.0].checked_add(edge.cost) == Some(own)
            };
            match own {
                0 => HERE,
                _ => edges.iter().find(cheapest).map_or(NONE, |edge| edge.link),
            }
        };
        self.edges.iter().zip(&distance).map(first).collect()
    }
}

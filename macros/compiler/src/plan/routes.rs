//! The arbiter's routes: the next link toward every goal, from every leaf, in every subset.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Change, Plan};
use crate::limits;
use crate::model::{Kind, LaneId, Model, StateId, TransitionId, Trigger};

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
    pub lanes: Vec<LaneId>,
    /// By subset (none first), then state, then column: the state's `then`, its way out of the
    /// subset, and its next link for each request. Empty if it would pass the limits.
    pub table: Vec<u16>,
    /// Each subset that has one, with an unavailable leaf that has no way out.
    pub stranded: Vec<(usize, StateId)>,
    /// Links that lead out of their lane, or into a region of their own state.
    pub strays: Vec<TransitionId>,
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
        let mut network = Network {
            model,
            changes: Vec::new(),
            edges: vec![Vec::new(); model.states.len()],
            arriving: vec![Vec::new(); model.states.len()],
        };
        let mut own: Vec<Vec<Edge>> = vec![Vec::new(); model.states.len()];
        for id in model.transition_ids() {
            let (&Trigger::Link { cost, then }, Some(change)) =
                (&model[id].trigger, plan.changes_of(id).next())
            else {
                continue;
            };
            let (source, scope) = (model[id].source, change.scope);
            if model[scope.top].lane != model[source].lane
                || (model.is_parallel(scope.top) && !scope.inclusive)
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
            routes.lanes.push(model[source].lane);
            network.changes.push(change);
        }
        if routes.links.is_empty()
            && routes.strays.is_empty()
            && model.requests.is_empty()
            && model.subsets.is_empty()
        {
            return None;
        }
        routes
            .lanes
            .extend(model.requests.iter().map(|request| request.lane));
        routes
            .lanes
            .extend(model.lane_ids().filter(|_| model.is_open()));
        routes.lanes.sort_unstable();
        routes.lanes.dedup();
        let width = 2 + model.requests.len();
        let searches = (1 + model.subsets.len()) * width;
        let inherited = |leaf: StateId| {
            model
                .upwards(leaf)
                .take_while(move |&above| model[above].lane == model[leaf].lane)
                .map(|above| &own[above.0])
        };
        // Once the root is complete, nothing moves.
        let moves = |&leaf: &StateId| !model.is_compound(leaf) && !model.ends_machine(leaf);
        let edges: usize = model
            .state_ids()
            .filter(moves)
            .flat_map(inherited)
            .map(Vec::len)
            .sum();
        if routes.links.len() > limits::LINKS
            || searches * (model.states.len() + edges) > limits::ROUTES
        {
            return Some(routes);
        }
        for leaf in model.state_ids().filter(moves) {
            network.edges[leaf.0] = inherited(leaf).flatten().copied().collect();
            network.edges[leaf.0]
                .iter()
                .for_each(|&edge| network.arriving[edge.to.0].push((leaf, edge)));
        }
        for subset in 0..=model.subsets.len() {
            let without = subset
                .checked_sub(1)
                .map_or(&[][..], |subset| &model.subsets[subset].without);
            let (states, links) = network.available(without);
            let columns = network.columns(&states, &links);
            let caught = |state: &StateId| {
                columns[1][state.0] == NONE
                    && model[*state].kind != Kind::Final
                    && !model.is_compound(*state)
            };
            let stranded = model
                .state_ids()
                .filter(|state| !states[state.0])
                .filter(caught)
                .find(|&state| network.is_own_concern(state, &states));
            routes
                .stranded
                .extend(stranded.map(|state| (subset - 1, state)));
            routes.table.extend(
                model
                    .state_ids()
                    .flat_map(|state| columns.iter().map(move |column| column[state.0])),
            );
        }
        Some(routes)
    }

    /// The table as the runtime reads it.
    pub fn bytes(&self) -> Vec<u8> {
        self.table
            .iter()
            .flat_map(|entry| entry.to_le_bytes())
            .collect()
    }
}

impl Network<'_, '_> {
    /// A parent's `then` has done its job in the leaf where it ends. A leaf's own starts it again.
    fn then(&self, leaf: StateId) -> Option<Edge> {
        self.edges[leaf.0]
            .iter()
            .copied()
            .find(|edge| edge.then && (edge.to != leaf || edge.source == leaf))
    }

    /// Which states and which links are available without these states.
    fn available(&self, without: &[StateId]) -> (Vec<bool>, Vec<bool>) {
        let model = self.model;
        let mut states = vec![true; model.states.len()];
        let mut links = vec![true; self.changes.len()];
        let mut entering: Vec<Vec<usize>> = vec![Vec::new(); model.states.len()];
        for (link, change) in self
            .changes
            .iter()
            .enumerate()
            .filter(|_| !without.is_empty())
        {
            change.each_entered(&mut |entry| entering[entry.state.0].push(link));
        }
        let mut lost: Vec<StateId> = without.to_vec();
        while let Some(state) = lost.pop() {
            if !std::mem::replace(&mut states[state.0], false) {
                continue;
            }
            lost.extend(&model[state].children);
            for &link in &entering[state.0] {
                if std::mem::replace(&mut links[link], false) {
                    let users = self.arriving[self.changes[link].entry.landing().0]
                        .iter()
                        .filter(|(_, edge)| edge.then && usize::from(edge.link) == link);
                    lost.extend(
                        users
                            .filter(|&&(from, edge)| {
                                self.then(from).is_some_and(|then| then.link == edge.link)
                            })
                            .map(|&(from, _)| from),
                    );
                }
            }
        }
        (states, links)
    }

    /// Whether it is up to the lane of `state` to get out of it: its region is still available.
    fn is_own_concern(&self, state: StateId, available: &[bool]) -> bool {
        self.model[self.model.lanes[self.model[state].lane.0]]
            .parent
            .is_none_or(|parallel| available[parallel.0])
    }

    fn columns(&self, states: &[bool], links: &[bool]) -> Vec<Vec<u16>> {
        let model = self.model;
        let open = |state: StateId| states[state.0] && !model.is_compound(state);
        let then = model.state_ids().map(|state| {
            self.then(state)
                .filter(|_| open(state))
                .map_or(NONE, |edge| edge.link)
        });
        let mut escape = self.search(
            &|state| open(state) && model[state].kind != Kind::Final,
            &vec![true; links.len()],
        );
        model
            .state_ids()
            .filter(|state| states[state.0])
            .for_each(|state| escape[state.0] = NONE);
        let toward = model.requests.iter().map(|request| {
            self.search(
                &|state| {
                    open(state)
                        && model[state].lane == request.lane
                        && request.tag.is_some_and(|tag| model.has_tag(state, tag))
                },
                links,
            )
        });
        [then.collect(), escape].into_iter().chain(toward).collect()
    }

    /// For each leaf, the first link of the cheapest way to a goal: Dijkstra's search, backwards.
    fn search(&self, is_goal: &dyn Fn(StateId) -> bool, usable: &[bool]) -> Vec<u16> {
        let mut distance = vec![u64::MAX; self.edges.len()];
        let mut open: BinaryHeap<Reverse<(u64, StateId)>> = self
            .model
            .state_ids()
            .filter(|&state| is_goal(state))
            .map(|state| Reverse((0, state)))
            .collect();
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
            if own == 0 {
                HERE
            } else {
                edges.iter().find(cheapest).map_or(NONE, |edge| edge.link)
            }
        };
        self.edges.iter().zip(&distance).map(first).collect()
    }
}

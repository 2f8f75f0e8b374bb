//! Looks for lines that reach each goal.
//!
//! The search is breadth first, but a move that has brought about something new gets its turn sooner. So the
//! goals of many regions are found without trying each combination of their states.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use tickstate_compiler::describe::Goal;
use tickstate_compiler::model::StateId;

use super::moves::{self, Move};
use crate::play::{Game, Line, Machine};

/// The work that a search may do, in steps of the machine.
const MOST_WORK: usize = 20_000_000;

/// A place that some lines lead to.
struct Node {
    parent: usize,
    /// The lines from there.
    lines: Vec<Line>,
    leaves: Vec<StateId>,
    covered: BTreeSet<Goal>,
}

fn hash(value: impl std::hash::Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// What tells a machine from others, in parts. Of its times, only the order in which they run out counts.
fn features(game: &Game<'_>, machine: &Machine) -> Vec<u64> {
    let words = machine.words[..game.player.layout.lasting]
        .iter()
        .enumerate()
        .map(hash);
    let fields = game
        .model
        .fields
        .iter()
        .zip(&machine.states.variables)
        .enumerate();
    let variables = fields
        .filter(|(_, (field, _))| field.variable.is_some() && game.is_in(machine, field.state));
    let waits: Vec<u128> = moves::waits(game, machine);
    let order: Vec<usize> = waits
        .iter()
        .map(|&own| waits.iter().filter(|&&it| it > 0 && it <= own).count())
        .collect();
    let others: [u64; 3] = [
        hash(("time", order)),
        hash(("signals", &machine.signals)),
        hash(("requests", moves::pending(game, machine))),
    ];
    words
        .chain(variables.map(|(at, (_, value))| hash((at, value.to_string()))))
        .chain(others)
        .collect()
}

/// Scripts that cover `wanted`, and the goals that none of them does.
pub fn scripts(game: &Game<'_>, mut wanted: BTreeSet<Goal>) -> (Vec<Vec<Line>>, BTreeSet<Goal>) {
    let mut nodes: Vec<Node> = vec![Node {
        parent: 0,
        lines: Vec::new(),
        leaves: Vec::new(),
        covered: BTreeSet::new(),
    }];
    // The nodes that were the first to cover a goal, with those goals.
    let mut ends: Vec<(usize, Vec<Goal>)> = Vec::new();
    let mut seen: HashSet<u64> = HashSet::new();
    let mut seen_features: HashSet<u64> = HashSet::new();
    // Those with something new, and the others.
    let mut open: [VecDeque<(usize, Machine)>; 2] =
        [VecDeque::from([(0, Machine::new(game))]), VecDeque::new()];
    let mut work: usize = 0;
    for turn in 0_usize.. {
        // A counter is new each time, and must not keep the others waiting for ever.
        let first: usize = usize::from(turn % 4 == 3);
        let Some((parent, from)) = open[first]
            .pop_front()
            .or_else(|| open[1 - first].pop_front())
            .filter(|_| !wanted.is_empty() && work < MOST_WORK)
        else {
            break;
        };
        for call in moves::calls(game, &from) {
            let (played, spent) = moves::with_values(game, &from, &call);
            work += spent;
            for Move {
                lines,
                machine,
                covered,
            } in played
            {
                let first_covered: Vec<Goal> = covered
                    .iter()
                    .copied()
                    .filter(|it| wanted.remove(it))
                    .collect();
                let features: Vec<u64> = features(game, &machine);
                let is_unseen: bool = seen.insert(hash(&features));
                if !is_unseen && first_covered.is_empty() {
                    continue;
                }
                let new_features: usize = features
                    .into_iter()
                    .filter(|&it| seen_features.insert(it))
                    .count();
                let is_new: bool = new_features > 0 || !first_covered.is_empty();
                ends.extend((!first_covered.is_empty()).then_some((nodes.len(), first_covered)));
                nodes.push(Node {
                    parent,
                    lines,
                    leaves: game.leaves(&machine),
                    covered,
                });
                open[usize::from(!is_new)].push_back((nodes.len() - 1, machine));
            }
        }
    }
    (fewest_scripts(&nodes, &ends), wanted)
}

/// The way to each end, but for those whose goals the way to a later end covers.
fn fewest_scripts(nodes: &[Node], ends: &[(usize, Vec<Goal>)]) -> Vec<Vec<Line>> {
    let mut covered: BTreeSet<Goal> = BTreeSet::new();
    let mut scripts: Vec<Vec<Line>> = Vec::new();
    for (end, goals) in ends.iter().rev() {
        if goals.iter().all(|it| covered.contains(it)) {
            continue;
        }
        let way: Vec<usize> = std::iter::successors(Some(*end), |&it| Some(nodes[it].parent))
            .take_while(|&it| it != 0)
            .collect();
        let mut script: Vec<Line> = Vec::new();
        for node in way.into_iter().rev().map(|it| &nodes[it]) {
            covered.extend(&node.covered);
            script.extend(node.lines.iter().filter(|it| **it != Line::Start).cloned());
            let before: &[StateId] = &nodes[node.parent].leaves;
            script.extend(
                node.leaves
                    .iter()
                    .filter(|it| !before.contains(it))
                    .map(|&it| Line::Expect(it)),
            );
        }
        scripts.push(script);
    }
    scripts.reverse();
    scripts
}

//! Ordering a directed graph without recursion, since its paths can be thousands long.

/// The nodes, each after those that it points to, and the cycles that prevent that.
///
/// Removing the nodes of the returned cycles leaves none. A cycle that shares a node with one
/// already found is not returned.
pub fn topological(edges: &[Vec<usize>]) -> (Vec<usize>, Vec<Vec<usize>>) {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        /// On the current path, at this depth.
        Open(usize),
        Closed,
    }
    let mut marks = vec![Mark::New; edges.len()];
    let (mut order, mut cycles) = (Vec::new(), Vec::new());
    for start in 0..edges.len() {
        if marks[start] != Mark::New {
            continue;
        }
        marks[start] = Mark::Open(0);
        let mut path = vec![(start, edges[start].iter())];
        while let Some((node, rest)) = path.last_mut() {
            let node = *node;
            match rest.next().map(|&next| (next, marks[next])) {
                Some((next, Mark::New)) => {
                    marks[next] = Mark::Open(path.len());
                    path.push((next, edges[next].iter()));
                }
                Some((_, Mark::Open(depth))) => {
                    let cycle: Vec<usize> = path.drain(depth..).map(|(node, _)| node).collect();
                    cycle.iter().for_each(|&node| marks[node] = Mark::Closed);
                    order.extend(&cycle);
                    cycles.push(cycle);
                }
                Some((_, Mark::Closed)) => {}
                None => {
                    marks[node] = Mark::Closed;
                    order.push(node);
                    path.pop();
                }
            }
        }
    }
    (order, cycles)
}

#[cfg(test)]
mod tests {
    use super::topological;

    #[test]
    fn orders_a_chain_and_finds_each_cycle() {
        assert_eq!(
            topological(&[vec![1], vec![2], vec![]]),
            (vec![2, 1, 0], vec![])
        );
        assert_eq!(
            topological(&[vec![1], vec![2], vec![1], vec![3]]).1,
            [vec![1, 2], vec![3]]
        );
    }
}

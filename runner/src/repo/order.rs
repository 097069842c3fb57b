//! The order of deploys, from `dependsOn` and phases.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque, hash_map::Entry},
};

use petgraph::{
    Direction::Incoming,
    algo::kosaraju_scc,
    graph::{DiGraph, NodeIndex},
};
use sluiceway_wire::StackId;

use super::Stack;

/// An edge leads from a node to one that it waits for. A node with no stack is the gate of a
/// phase: gates keep the edges linear in the stacks, where every pair would be quadratic.
pub(super) struct Graph<'a>(DiGraph<Option<&'a StackId>, ()>);

impl<'a> Graph<'a> {
    /// `stacks` are by id, and so are their nodes.
    pub fn of(stacks: &'a [Stack]) -> Self {
        let mut graph = DiGraph::new();
        let phases: BTreeSet<_> = stacks.iter().filter_map(|stack| stack.phase).collect();
        let gates: BTreeMap<_, _> = phases.into_iter().map(|p| (p, graph.add_node(None))).collect();
        let nodes: HashMap<_, _> =
            stacks.iter().map(|stack| (&stack.id, graph.add_node(Some(&stack.id)))).collect();
        for stack in stacks {
            let Some(&node) = nodes.get(&stack.id) else { continue };
            let named = stack.depends_on.iter().filter_map(|id| nodes.get(id));
            for &awaited in named.chain(stack.phase.and_then(|phase| gates.get(&phase))) {
                graph.add_edge(node, awaited, ());
            }
            if let Some((_, &next)) = stack.phase.and_then(|phase| gates.range(phase + 1..).next())
            {
                graph.add_edge(next, node, ());
            }
        }
        Self(graph)
    }

    pub fn deploy_order(&self) -> Vec<StackId> {
        let graph = &self.0;
        let mut waits: HashMap<_, _> =
            graph.node_indices().map(|node| (node, graph.neighbors(node).count())).collect();
        let mut ready: BinaryHeap<_> = waits
            .iter()
            .filter(|(_, count)| **count == 0)
            .map(|(node, _)| Reverse(*node))
            .collect();
        let mut order = Vec::new();
        while let Some(Reverse(node)) = ready.pop() {
            order.push(node);
            waits.remove(&node);
            for waiting in graph.neighbors_directed(node, Incoming) {
                let Some(count) = waits.get_mut(&waiting) else { continue };
                *count -= 1;
                if *count == 0 {
                    ready.push(Reverse(waiting));
                }
            }
        }
        order.extend(waits.into_keys().collect::<BTreeSet<_>>());
        order.into_iter().filter_map(|node| self.stack(node)).cloned().collect()
    }

    /// One shortest cycle for each knot of stacks, from its smallest id and back to it.
    pub fn cycles(&self) -> Vec<Vec<&'a StackId>> {
        let knots = kosaraju_scc(&self.0);
        let mut cycles: Vec<_> = knots.iter().filter_map(|knot| self.cycle_in(knot)).collect();
        cycles.sort();
        cycles
    }

    fn cycle_in(&self, knot: &[NodeIndex]) -> Option<Vec<&'a StackId>> {
        let start = *knot.iter().filter(|node| self.stack(**node).is_some()).min()?;
        let knot: HashSet<_> = knot.iter().copied().collect();
        let mut reached_from = HashMap::new();
        let mut queue = VecDeque::from([start]);
        while let Some(node) = queue.pop_front() {
            for next in self.0.neighbors(node).filter(|next| knot.contains(next)) {
                if next == start {
                    let back = std::iter::successors(Some(node), |n| reached_from.get(n).copied());
                    let mut path: Vec<_> = [start].into_iter().chain(back).collect();
                    path.reverse();
                    return Some(path.into_iter().filter_map(|node| self.stack(node)).collect());
                }
                if let Entry::Vacant(unseen) = reached_from.entry(next) {
                    unseen.insert(node);
                    queue.push_back(next);
                }
            }
        }
        None
    }

    fn stack(&self, node: NodeIndex) -> Option<&'a StackId> {
        *self.0.node_weight(node)?
    }
}

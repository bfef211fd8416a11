//! A directed graph, with walks whose total cost is bounded.

/// A node of a [`Graph`]. Nodes are ordered as they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Node(usize);

/// A graph in which some nodes hold a `T`.
pub(super) struct Graph<T> {
    entries: Vec<Entry<T>>,
}

struct Entry<T> {
    value: Option<T>,
    successors: Vec<Node>,
    predecessors: Vec<Node>,
}

impl<T> Graph<T> {
    pub(super) fn new() -> Self {
        Self {
            entries: Vec::new(),
        }
    }

    pub(super) fn add_node(&mut self, value: Option<T>) -> Node {
        self.entries.push(Entry {
            value,
            successors: Vec::new(),
            predecessors: Vec::new(),
        });
        Node(self.entries.len() - 1)
    }

    /// Adds an edge, unless it repeats the last edge into `to`. A function's edges are added
    /// together, so naming a variable a thousand times makes one edge.
    pub(super) fn add_edge(&mut self, from: Node, to: Node) {
        let predecessors = &mut self.entries[to.0].predecessors;
        if predecessors.last() != Some(&from) {
            predecessors.push(from);
            self.entries[from.0].successors.push(to);
        }
    }

    pub(super) fn value_mut(&mut self, node: Node) -> Option<&mut T> {
        self.entries[node.0].value.as_mut()
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().filter_map(|entry| entry.value.as_ref())
    }

    /// Drops the edges that lead to no value. Most functions have no shared memory, and walks then
    /// spend nothing on them.
    pub(super) fn prune(&mut self) {
        let has_value = |entry: &Entry<T>| entry.value.is_some();
        let mut leads_to_value: Vec<bool> = self.entries.iter().map(has_value).collect();
        let mut pending: Vec<usize> = (0..self.entries.len())
            .filter(|&index| leads_to_value[index])
            .collect();

        while let Some(index) = pending.pop() {
            for &Node(predecessor) in &self.entries[index].predecessors {
                if !leads_to_value[predecessor] {
                    leads_to_value[predecessor] = true;
                    pending.push(predecessor);
                }
            }
        }

        for entry in &mut self.entries {
            entry.successors.retain(|node| leads_to_value[node.0]);
        }
    }

    /// A walker that follows at most `steps` edges over all its walks.
    pub(super) fn walker(&self, steps: usize) -> Walker<'_, T> {
        Walker {
            graph: self,
            steps_left: steps,
            walk: 0,
            last_visit: vec![0; self.entries.len()],
        }
    }
}

/// Finds what one node after another reaches.
pub(super) struct Walker<'g, T> {
    graph: &'g Graph<T>,
    steps_left: usize,
    /// The number of the current walk, from 1.
    walk: usize,
    /// For each node, the last walk that came to it. Flags would have to be cleared for each walk.
    last_visit: Vec<usize>,
}

impl<'g, T> Walker<'g, T> {
    /// The values that `root` reaches, each once; `None` if the steps run out.
    pub(super) fn values_from(&mut self, root: Node) -> Option<Vec<&'g T>> {
        self.walk += 1;
        self.last_visit[root.0] = self.walk;

        let mut values = Vec::new();
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            let entry = &self.graph.entries[node.0];
            self.steps_left = self.steps_left.checked_sub(entry.successors.len())?;
            values.extend(&entry.value);
            for &successor in &entry.successors {
                if self.last_visit[successor.0] != self.walk {
                    self.last_visit[successor.0] = self.walk;
                    pending.push(successor);
                }
            }
        }
        Some(values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_is_walked_once() {
        let mut graph = Graph::new();
        let first = graph.add_node(Some('a'));
        let second = graph.add_node(Some('b'));
        graph.add_edge(first, second);
        graph.add_edge(second, first);

        let mut walker = graph.walker(100);
        assert_eq!(walker.values_from(first), Some(vec![&'a', &'b']));
        assert_eq!(walker.values_from(second), Some(vec![&'b', &'a']));
    }

    #[test]
    fn walks_share_their_steps_and_a_repeated_edge_costs_one() {
        let mut graph = Graph::new();
        let root = graph.add_node(None);
        let leaf = graph.add_node(Some('a'));
        graph.add_edge(root, leaf);
        graph.add_edge(root, leaf);

        let mut walker = graph.walker(1);
        assert_eq!(walker.values_from(root), Some(vec![&'a']));
        assert_eq!(walker.values_from(root), None);
    }

    #[test]
    fn pruning_keeps_only_paths_to_values() {
        let mut graph = Graph::new();
        let root = graph.add_node(None);
        let dead_end = graph.add_node(None);
        let middle = graph.add_node(None);
        let leaf = graph.add_node(Some('a'));
        graph.add_edge(root, dead_end);
        graph.add_edge(root, middle);
        graph.add_edge(middle, leaf);

        graph.prune();
        assert_eq!(graph.walker(2).values_from(root), Some(vec![&'a']));
    }
}

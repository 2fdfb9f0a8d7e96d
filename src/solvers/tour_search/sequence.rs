//! A sequence of distinct nodes, and its elementary edits.

use crate::board::Node;

const ABSENT: usize = usize::MAX;

#[derive(Clone, Copy, Debug)]
pub enum Edit {
    /// Reverses the nodes at `start..end`: a 2-opt exchange, or at an end of a path a Pósa rotation.
    Reverse {
        start: usize,
        end: usize,
    },
    Insert {
        index: usize,
        node: Node,
    },
    Remove {
        index: usize,
    },
    /// Makes the node at `index` the first of a cycle.
    Rotate {
        index: usize,
    },
}

/// Two consecutive nodes. `None` is beyond an end of a path.
pub type Pair = [Option<Node>; 2];

/// The consecutive pairs that an edit separates, and those that it forms.
#[derive(Default)]
pub struct Exchange {
    pub removed: [Pair; 2],
    pub added: [Pair; 2],
}

pub struct Sequence {
    pub nodes: Vec<Node>,
    /// The index of each node in `nodes`, or [`ABSENT`].
    indices: Vec<usize>,
    is_cyclic: bool,
}

impl Sequence {
    pub fn new(nodes: Vec<Node>, node_count: usize, is_cyclic: bool) -> Self {
        let mut sequence = Self { nodes, indices: vec![ABSENT; node_count], is_cyclic };
        sequence.update_indices(0..sequence.nodes.len());
        sequence
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn find_index(&self, node: Node) -> Option<usize> {
        Some(self.indices[node]).filter(|&index| index != ABSENT)
    }

    /// The nodes on both sides of the boundary before `index`, which is at most the length.
    pub fn get_pair(&self, index: usize) -> Pair {
        let wrap = |node: Option<&Node>| node.filter(|_| self.is_cyclic).copied();
        let before = self.nodes.get(index.wrapping_sub(1)).copied();
        let after = self.nodes.get(index).copied();
        [before.or_else(|| wrap(self.nodes.last())), after.or_else(|| wrap(self.nodes.first()))]
    }

    /// Whether `edit` changes the order, and leaves a cycle three nodes and a path one.
    pub fn is_proper(&self, edit: Edit) -> bool {
        let spare_count = 2 * usize::from(self.is_cyclic);
        match edit {
            Edit::Reverse { start, end } => (2..=self.len() - spare_count).contains(&(end - start)),
            Edit::Remove { .. } => self.len() > spare_count + 1,
            Edit::Insert { .. } | Edit::Rotate { .. } => true,
        }
    }

    pub fn get_exchange(&self, edit: Edit) -> Exchange {
        match edit {
            Edit::Reverse { start, end } => {
                let removed @ [[a, b], [c, d]] = [self.get_pair(start), self.get_pair(end)];
                Exchange { removed, added: [[a, c], [b, d]] }
            }
            Edit::Insert { index, node } => {
                let ([a, b], node) = (self.get_pair(index), Some(node));
                Exchange { removed: [[a, b], [None; 2]], added: [[a, node], [node, b]] }
            }
            Edit::Remove { index } => {
                let removed @ [[a, _], [_, b]] = [self.get_pair(index), self.get_pair(index + 1)];
                Exchange { removed, added: [[a, b], [None; 2]] }
            }
            Edit::Rotate { .. } => Exchange::default(),
        }
    }

    /// The length after `edit`.
    pub fn get_new_len(&self, edit: Edit) -> usize {
        match edit {
            Edit::Insert { .. } => self.len() + 1,
            Edit::Remove { .. } => self.len() - 1,
            Edit::Reverse { .. } | Edit::Rotate { .. } => self.len(),
        }
    }

    /// The node that is at `position` after `edit`.
    pub fn get_new_node(&self, edit: Edit, position: usize) -> Node {
        self.nodes[match edit {
            Edit::Reverse { start, end } if (start..end).contains(&position) => {
                start + end - 1 - position
            }
            Edit::Insert { index, node } if position == index => return node,
            Edit::Insert { index, .. } if position > index => position - 1,
            Edit::Remove { index } if position >= index => position + 1,
            Edit::Rotate { index } => (position + index) % self.len(),
            _ => position,
        }]
    }

    /// The positions at which `edit` puts another node.
    pub fn get_changed_range(&self, edit: Edit) -> std::ops::Range<usize> {
        match edit {
            Edit::Reverse { start, end } => start..end,
            Edit::Insert { index, .. } | Edit::Remove { index } => index..self.get_new_len(edit),
            Edit::Rotate { .. } => 0..self.len(),
        }
    }

    pub fn apply(&mut self, edit: Edit) {
        let changed = self.get_changed_range(edit);
        match edit {
            Edit::Reverse { start, end } => self.nodes[start..end].reverse(),
            Edit::Insert { index, node } => self.nodes.insert(index, node),
            Edit::Remove { index } => self.indices[self.nodes.remove(index)] = ABSENT,
            Edit::Rotate { index } => self.nodes.rotate_left(index),
        }
        self.update_indices(changed);
    }

    fn update_indices(&mut self, range: std::ops::Range<usize>) {
        for (index, &node) in range.clone().zip(&self.nodes[range]) {
            self.indices[node] = index;
        }
    }
}

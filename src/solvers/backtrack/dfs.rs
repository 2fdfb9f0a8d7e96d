//! Depth-first search with an explicit stack, so that it can be suspended and has no depth limit.

use crate::board::Square;
use crate::model::Placement;
use crate::search::Assumption;
use crate::util::cancellation::Work;

/// A search tree with a cursor on one of its nodes.
pub trait Tree: Clone + Send + Sync {
    type Decision: Copy + Send + Sync;

    /// Appends the branches of the current node in search order. Their subtrees are disjoint.
    fn append_decisions(&mut self, decisions: &mut Vec<Self::Decision>);

    /// Applies `decision`, and returns false on a conflict. In both cases, [`Self::pop_decision`]
    /// undoes it.
    fn push_decision(&mut self, decision: Self::Decision) -> bool;

    fn pop_decision(&mut self);

    /// The solution at the current node, if there is one. Such a node is a leaf.
    fn get_solution(&self) -> Option<Placement>;

    /// Prunes all later nodes whose objective cannot reach `cutoff`.
    fn set_cutoff(&mut self, cutoff: Option<i64>);

    /// The square and kind that `decision` assigns, or `None` if it places no piece.
    fn get_placed_piece(&self, decision: Self::Decision) -> Option<(Square, usize)>;

    /// The assumption for `decision`, which follows `previous` on a path from the root.
    fn to_assumption(
        &self,
        previous: Option<Self::Decision>,
        decision: Self::Decision,
    ) -> Assumption;

    /// The inverse of [`Self::to_assumption`].
    fn to_decision(&self, assumption: Assumption) -> Self::Decision;

    /// The memory in use for undoing decisions, if it grows faster than the depth.
    fn get_trail_bytes(&self) -> usize {
        0
    }

    /// The estimated cost of the propagation since the last call, if the tree measures it.
    fn take_work(&mut self) -> Work {
        0
    }

    /// The placed pieces that conflict with `decision` at the current node, if they are known.
    fn explain_conflict(&self, _decision: Self::Decision) -> Vec<Square> {
        Vec::new()
    }
}

pub enum DfsEvent<Decision> {
    /// The decision was applied without a conflict.
    Descended(Decision),
    /// The decision caused a conflict, and is undone.
    Rejected(Decision),
    /// The decision's subtree is exhausted, and the decision is undone.
    Backtracked(Decision),
    Solution(Placement),
}

/// The move and backtrack counts that the textbook strategies report.
pub struct SearchStatistics {
    /// Alfeld's count includes one move for each exhausted column.
    counts_backtracks_as_moves: bool,
    is_at_solution: bool,
    pub move_count: u64,
    pub backtrack_count: u64,
}

impl SearchStatistics {
    pub fn new(counts_backtracks_as_moves: bool) -> Self {
        Self {
            counts_backtracks_as_moves,
            is_at_solution: false,
            move_count: 0,
            backtrack_count: 0,
        }
    }

    /// Counts `event`. `None` is the end of the search.
    #[inline]
    pub fn record_event<T: Tree>(&mut self, tree: &T, event: Option<&DfsEvent<T::Decision>>) {
        match event {
            Some(DfsEvent::Descended(decision) | DfsEvent::Rejected(decision)) => {
                self.move_count += u64::from(tree.get_placed_piece(*decision).is_some())
            }
            Some(DfsEvent::Solution(_)) => self.is_at_solution = true,
            Some(DfsEvent::Backtracked(_)) | None => {
                // Leaving a solution does not count as a backtrack.
                let is_backtrack = !std::mem::take(&mut self.is_at_solution);
                self.move_count += u64::from(is_backtrack && self.counts_backtracks_as_moves);
                self.backtrack_count += u64::from(is_backtrack);
            }
        }
    }
}

/// The events of a search of the subtree at the cursor of `tree`. When the iterator is exhausted,
/// the cursor is back at the root of that subtree.
pub struct DfsIterator<T: Tree> {
    pub tree: T,
    /// The decisions from the root of the subtree to the cursor.
    pub path: Vec<T::Decision>,
    /// The stack of the untried decisions of all expanded nodes on the path.
    pending: Vec<T::Decision>,
    /// For each expanded node on the path, its first index in `pending`.
    level_starts: Vec<usize>,
}

impl<T: Tree> DfsIterator<T> {
    pub fn new(tree: T) -> Self {
        Self { tree, path: Vec::new(), pending: Vec::new(), level_starts: Vec::new() }
    }

    /// Skips the subtree of the last [`DfsEvent::Descended`].
    pub fn skip_subtree(&mut self) {
        self.level_starts.push(self.pending.len());
    }
}

impl<T: Tree> Iterator for DfsIterator<T> {
    type Item = DfsEvent<T::Decision>;

    fn next(&mut self) -> Option<Self::Item> {
        let is_unexpanded = self.level_starts.len() == self.path.len();
        if is_unexpanded {
            let start = self.pending.len();
            self.level_starts.push(start);
            if let Some(placement) = self.tree.get_solution() {
                return Some(DfsEvent::Solution(placement));
            }
            self.tree.append_decisions(&mut self.pending);
            self.pending[start..].reverse();
        }
        if self.level_starts.last() == Some(&self.pending.len()) {
            let decision = self.path.pop()?;
            self.level_starts.pop();
            self.tree.pop_decision();
            return Some(DfsEvent::Backtracked(decision));
        }
        let decision = self.pending.pop()?;
        if self.tree.push_decision(decision) {
            self.path.push(decision);
            return Some(DfsEvent::Descended(decision));
        }
        self.tree.pop_decision();
        Some(DfsEvent::Rejected(decision))
    }
}

//! Splits a search tree into subproblems, and searches the subtree of a subproblem.
//!
//! The assumptions of a subproblem are the decisions on the path to its subtree, in order.

use super::dfs::{DfsEvent, DfsIterator, Tree};
use crate::search::Subproblem;
use crate::util::cancellation::Stop;
use crate::util::error::Result;

/// The maximum number of placed pieces in a subproblem.
const MAX_SPLIT_DEPTH: usize = 24;

/// Calls `search`, which must exhaust its iterator, on the subtree of `subproblem`, unless the
/// assumptions cause a conflict. The cursor of `tree` is at the root on entry and on return.
pub fn search_subtree<T: Tree>(
    mut tree: T,
    subproblem: &Subproblem,
    search: impl FnOnce(&mut DfsIterator<T>) -> Result<()>,
) -> Result<T> {
    let mut depth = 0;
    let is_consistent = subproblem.assumptions.iter().all(|&assumption| {
        depth += 1;
        tree.push_decision(tree.to_decision(assumption))
    });
    if is_consistent {
        let mut dfs = DfsIterator::new(tree);
        search(&mut dfs)?;
        tree = dfs.tree;
    }
    for _ in 0..depth {
        tree.pop_decision();
    }
    Ok(tree)
}

/// Partitions the solutions of `root` by breadth-first expansion, until there are at least
/// `min_count` subproblems or the depth limit is reached. `event_work` is the argument of
/// [`Stop::poll`] for each search event.
pub fn split_tree<T: Tree>(
    root: &T,
    min_count: usize,
    stop: &Stop,
    event_work: u64,
) -> Result<Vec<Subproblem>> {
    let mut subproblems = vec![Subproblem::default()];
    if min_count <= 1 {
        return Ok(subproblems);
    }
    let mut tree = root.clone();
    for _ in 0..MAX_SPLIT_DEPTH {
        if subproblems.len() >= min_count {
            break;
        }
        let parents = std::mem::take(&mut subproblems);
        for parent in &parents {
            tree = search_subtree(tree, parent, |dfs| {
                while let Some(event) = dfs.next() {
                    stop.poll(event_work.max(dfs.tree.take_work()))?;
                    match event {
                        DfsEvent::Descended(decision)
                            if dfs.tree.get_placed_piece(decision).is_some() =>
                        {
                            dfs.skip_subtree()
                        }
                        DfsEvent::Solution(_) => {}
                        _ => continue,
                    }
                    subproblems.push(extend_subproblem(&dfs.tree, parent, &dfs.path));
                }
                Ok(())
            })?;
        }
        // At a fixpoint, every subproblem is a leaf.
        if subproblems == parents {
            break;
        }
    }
    Ok(subproblems)
}

/// `parent` with the assumptions for `decisions` appended.
fn extend_subproblem<T: Tree>(
    tree: &T,
    parent: &Subproblem,
    decisions: &[T::Decision],
) -> Subproblem {
    let mut child = parent.clone();
    let mut previous = parent.assumptions.last().map(|&assumption| tree.to_decision(assumption));
    for &decision in decisions {
        child.assumptions.push(tree.to_assumption(previous, decision));
        previous = Some(decision);
    }
    child
}

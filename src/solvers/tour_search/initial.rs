//! The sequence from which the search starts.

use std::cmp::Reverse;

use crate::board::{Board, MoveGraph, Node};
use crate::model::Tour;
use crate::util::cancellation::Stop;
use crate::util::error::Result;

/// Extends `nodes` to `min_len` nodes by Warnsdorff's rule. At a dead end it leaves a gap, and
/// continues at a free node whose neighbor it visited last, or else at any.
pub fn extend_greedily(
    mut nodes: Vec<Node>,
    min_len: usize,
    graph: &MoveGraph,
    tour: &Tour,
    board: &Board,
    stop: &Stop,
) -> Result<Vec<Node>> {
    let mut is_free = vec![true; graph.len()];
    for &node in &nodes {
        is_free[node] = false;
    }
    let mut stack = nodes.clone();
    while nodes.len() < min_len {
        stop.poll(200)?;
        let list_free = |node| graph.successors(node).iter().copied().filter(|&it| is_free[it]);
        let get_sort_key = |&node: &Node| {
            (list_free(node).count(), Reverse(board.squared_center_distance(graph.square(node))))
        };
        let next = match stack.last() {
            Some(&head) => list_free(head).min_by_key(get_sort_key),
            None => graph
                .nodes()
                .filter(|&node| is_free[node])
                .min_by_key(|node| (!tour.start.contains(graph.square(*node)), get_sort_key(node))),
        };
        if let Some(next) = next {
            is_free[next] = false;
            nodes.push(next);
            stack.push(next);
        } else {
            stack.pop();
        }
    }
    Ok(nodes)
}

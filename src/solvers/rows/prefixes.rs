//! Splits the search into subproblems by the pieces on the border of the board.
//!
//! Every symmetry maps the border onto itself, so it is enough to complete one border assignment
//! per orbit and to weight it by the orbit's size. This exploits the whole symmetry group.

use std::ops::ControlFlow;

use super::problem::{RowMasks, RowProblem, list_squares, to_square};
use crate::board::{Board, Square, Symmetry};
use crate::symmetry::{get_stabilizer, is_orbit_minimum};
use crate::util::cancellation::{Stop, Work};
use crate::util::error::Result;

/// The last row that is assigned only to obtain more subproblems.
const MAX_SPLIT_ROW: i32 = 5;
/// The number of search steps between two cancellation checks.
const POLL_INTERVAL: u64 = 4096;
const WORK_PER_STEP: Work = 10;

/// A partial assignment that defines one subproblem.
pub struct Prefix {
    pub pieces: Vec<Square>,
    /// The number of images of the pieces on the border.
    pub orbit_size: usize,
}

/// One level of the depth-first search in [`Prefix::for_each_completion`].
#[derive(Clone)]
struct Frame {
    domains: RowMasks,
    untried_cols: u32,
}

impl Prefix {
    pub fn compute_domains(&self, problem: &RowProblem) -> RowMasks {
        let mut domains = problem.domains.clone();
        for &square in &self.pieces {
            problem.place_piece(&mut domains, square);
        }
        domains
    }

    /// Returns the zero-based indices of the rows without a piece.
    pub fn list_unassigned_rows(&self, problem: &RowProblem) -> Vec<usize> {
        (0..problem.domains.len())
            .filter(|&row| self.pieces.iter().all(|piece| piece.row as usize != row + 1))
            .collect()
    }

    /// Calls `visit` with each solution that extends the prefix, by scalar forward checking, until
    /// it returns `Break`.
    pub fn for_each_completion(
        &self,
        problem: &RowProblem,
        stop: &Stop,
        visit: &mut dyn FnMut(&[Square]) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let rows = self.list_unassigned_rows(problem);
        let mut pieces = self.pieces.clone();
        let root = Frame { domains: self.compute_domains(problem), untried_cols: u32::MAX };
        let mut frames = vec![root; rows.len() + 1];
        for step in 0u64.. {
            if step % POLL_INTERVAL == 0 {
                stop.poll(POLL_INTERVAL * WORK_PER_STEP)?;
            }
            let depth = pieces.len() - self.pieces.len();
            if let [frame, child, ..] = &mut frames[depth..] {
                let candidates = frame.domains[rows[depth]] & frame.untried_cols;
                if candidates != 0 {
                    let col = candidates.trailing_zeros();
                    frame.untried_cols &= !(1 << col);
                    let square = to_square(rows[depth], col as usize);
                    child.domains.copy_from_slice(&frame.domains);
                    problem.place_piece(&mut child.domains, square);
                    child.untried_cols = if child.domains.contains(&0) { 0 } else { u32::MAX };
                    pieces.push(square);
                    continue;
                }
            } else if visit(&pieces)?.is_break() {
                break;
            }
            if depth == 0 {
                break;
            }
            pieces.pop();
        }
        Ok(())
    }
}

/// Returns one border assignment per orbit under `group`. While there are fewer than
/// `target_count` prefixes, further rows are assigned too.
pub fn generate_prefixes(
    problem: &RowProblem,
    board: &Board,
    group: &[Symmetry],
    target_count: usize,
) -> Vec<Prefix> {
    let mut prefixes = vec![Prefix { pieces: Vec::new(), orbit_size: 1 }];
    for row in [1, board.rows()] {
        prefixes = branch_on_line(prefixes, problem, &|square| square.row == row);
    }
    if problem.is_permutation() {
        for col in [1, board.cols()] {
            prefixes = branch_on_line(prefixes, problem, &|square| square.col == col);
        }
    }
    prefixes.retain(|prefix| is_orbit_minimum(&prefix.pieces, group, board));
    for prefix in &mut prefixes {
        prefix.pieces.sort_unstable();
        prefix.orbit_size = group.len() / get_stabilizer(&prefix.pieces, group, board).len();
    }
    for row in 2..board.rows().min(MAX_SPLIT_ROW + 1) {
        if prefixes.len() < target_count {
            prefixes = branch_on_line(prefixes, problem, &|square| square.row == row);
        }
    }
    prefixes
}

/// Extends each prefix in all possible ways by a piece on a line that holds exactly one.
fn branch_on_line(
    prefixes: Vec<Prefix>,
    problem: &RowProblem,
    is_on_line: &dyn Fn(&Square) -> bool,
) -> Vec<Prefix> {
    let mut children = Vec::new();
    for prefix in prefixes {
        if prefix.pieces.iter().any(is_on_line) {
            children.push(prefix);
            continue;
        }
        let domains = prefix.compute_domains(problem);
        for square in list_squares(&domains).filter(is_on_line) {
            children.push(Prefix {
                pieces: [&prefix.pieces[..], &[square]].concat(),
                orbit_size: prefix.orbit_size,
            });
        }
    }
    children
}

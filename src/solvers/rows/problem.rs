//! A placement puzzle with exactly one piece per row, as bit masks.

use crate::analysis::{AttackRange, ConflictTable, LineLimit, Structure};
use crate::board::{Board, Offset, Square, Symmetry};
use crate::search::Instance;

/// A row must fit in one 32-bit lane.
pub const MAX_SIDE: usize = 32;
/// The random paths from which the size of the search tree is estimated.
const PROBE_COUNT: u32 = 256;

/// A set of squares: one column mask per row, with column 1 in bit 0.
pub type RowMasks = Vec<u32>;

#[derive(Debug)]
pub struct RowProblem {
    pub cols: u32,
    /// The squares that may hold a piece.
    pub domains: RowMasks,
    /// For each cell, the squares that a piece there excludes, including the others in its row.
    conflicts: Vec<RowMasks>,
    /// The symmetry group of the problem, with the identity first.
    pub symmetries: Vec<Symmetry>,
    /// Whether each column holds at most one piece.
    pub has_column_limit: bool,
    /// Whether some line other than a row or a column holds at most one piece.
    pub has_oblique_limit: bool,
}

impl RowProblem {
    /// Returns `None` unless the problem is equivalent to `instance`.
    pub fn new(instance: &Instance) -> Option<Self> {
        let (board, ground) = (&instance.puzzle.board, &instance.ground);
        let structure = instance.structure().ok()?;
        if !is_supported_puzzle(instance) || !are_supported_rules(instance, structure) {
            return None;
        }
        let table = ConflictTable::new(board, structure);
        let conflicts = table.map_cells(|_, squares| build_row_masks(squares, board));
        let get_domain = |square| structure.get_domain(square, ground);
        let mut domains = build_row_masks(
            board.squares().filter(|&square| get_domain(square).contains(0)),
            board,
        );
        for given in board.squares().filter(|&square| !get_domain(square).has_vacant()) {
            remove_squares(&mut domains, &conflicts[board.index(given)]);
        }

        let is_allowed =
            |square: Square| domains[square.row as usize - 1] >> (square.col - 1) & 1 == 1;
        let preserves_problem = |&symmetry: &Symmetry| {
            let is_invariant =
                |square| is_allowed(square) == is_allowed(symmetry.map_square(square, board));
            symmetry.preserves(board)
                && table.get_moves().is_invariant_under(symmetry)
                && board.squares().all(is_invariant)
        };
        let is_oblique = |line: &LineLimit| line.offset.cols != 0 && line.offset.rows != 0;
        Some(Self {
            cols: board.cols() as u32,
            symmetries: Symmetry::ALL.into_iter().filter(preserves_problem).collect(),
            has_column_limit: structure.line_limit(ground.piece_domain(), Offset::UP).is_some(),
            has_oblique_limit: structure.lines.iter().any(is_oblique),
            domains,
            conflicts,
        })
    }

    /// Whether each column also holds exactly one piece.
    pub fn is_permutation(&self) -> bool {
        self.has_column_limit && self.cols as usize == self.domains.len()
    }

    /// The squares that a piece in the zero-based `row` and `col` excludes.
    pub fn get_conflicts(&self, row: usize, col: usize) -> &RowMasks {
        &self.conflicts[row * self.cols as usize + col]
    }

    /// Removes the conflicts of a piece on `square` from `domains`. Its row keeps only `square`.
    pub fn place_piece(&self, domains: &mut RowMasks, square: Square) {
        let conflicts = self.get_conflicts(square.row as usize - 1, square.col as usize - 1);
        remove_squares(domains, conflicts);
    }

    /// Knuth's estimate of the nodes of a search with forward checking ("Estimating the efficiency
    /// of backtrack programs", 1975). It depends on the problem alone.
    pub fn estimate_node_count(&self) -> f64 {
        let mut random = fastrand::Rng::with_seed(0);
        let mut node_count = 0.0;
        for _ in 0..PROBE_COUNT {
            let (mut domains, mut level_size) = (self.domains.clone(), 1.0);
            for row in 0..domains.len() {
                if domains.contains(&0) {
                    break;
                }
                let cols: Vec<usize> = list_bits(domains[row]).collect();
                level_size *= cols.len() as f64;
                node_count += level_size;
                let col = cols[random.u32(..cols.len() as u32) as usize];
                remove_squares(&mut domains, self.get_conflicts(row, col));
            }
        }
        node_count / f64::from(PROBE_COUNT)
    }
}

fn is_supported_puzzle(instance: &Instance) -> bool {
    let (puzzle, board) = (&instance.puzzle, &instance.puzzle.board);
    puzzle.tour.is_none()
        && puzzle.kind_count() == 1
        && !puzzle.has_objective()
        && board.holes().is_empty()
        && board.cols().max(board.rows()) <= MAX_SIDE as i32
}

fn are_supported_rules(instance: &Instance, structure: &Structure) -> bool {
    let board = &instance.puzzle.board;
    // If there are as many lines as pieces, at most one per line implies exactly one.
    let is_at_most_one = |line: &LineLimit| {
        line.max_count == 1
            && (line.min_count == 0
                || board.run_count(line.offset).is_ok_and(|count| count == board.rows() as u64))
    };
    let row_limit = structure.line_limit(instance.ground.piece_domain(), Offset::RIGHT);
    structure.residual_constraints.is_empty()
        && structure.totals.is_empty()
        && row_limit.is_some_and(|line| line.min_count == 1)
        && structure.lines.iter().all(is_at_most_one)
        && structure.exclusions.iter().all(|exclusion| exclusion.range != AttackRange::Next)
}

fn build_row_masks(squares: impl IntoIterator<Item = Square>, board: &Board) -> RowMasks {
    let mut masks = vec![0; board.rows() as usize];
    for square in squares {
        masks[square.row as usize - 1] |= 1 << (square.col - 1);
    }
    masks
}

fn remove_squares(masks: &mut RowMasks, removed: &RowMasks) {
    for (mask, removed) in masks.iter_mut().zip(removed) {
        *mask &= !removed;
    }
}

/// Returns the indices of the set bits of `mask` in ascending order.
#[inline]
pub fn list_bits(mut mask: u32) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then_some(mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}

/// Converts a zero-based `row` and `col`.
pub fn to_square(row: usize, col: usize) -> Square {
    Square::new(col as i32 + 1, row as i32 + 1)
}

/// Returns the squares of `masks` in row-major order.
pub fn list_squares(masks: &RowMasks) -> impl Iterator<Item = Square> {
    let rows = masks.iter().enumerate();
    rows.flat_map(|(row, &mask)| list_bits(mask).map(move |col| to_square(row, col)))
}

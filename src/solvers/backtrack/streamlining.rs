//! Streamliners (Gomes and Sellmann 2004): extra constraints under which a numbered tour may be much
//! easier to find. A search under one proves nothing.

use std::sync::Arc;

use itertools::Itertools;

use super::expression::Constraint;
use super::step_set::StepSet;
use super::step_tree::StepTree;
use crate::board::bitboard::Bitboard;
use crate::board::{Board, Square};

/// The length of the shortest cycles in the graph of a leaper.
const CYCLE_LENGTH: usize = 4;
/// With more links at one cell, the cycles are too many to list.
const MAX_DEGREE: i64 = 16;

type Cycle = [usize; CYCLE_LENGTH];

#[derive(Clone)]
pub enum Streamliner<const W: usize> {
    /// No extra constraint.
    Unrestricted,
    /// The cells are partitioned into short cycles of the move graph, and the tour visits all cells
    /// of one before the next. It holds the cycle index of each cell.
    ShortCycles(Vec<usize>),
    /// This operand replaces the disjunction with this index among the propagator's constraints.
    Disjunct(usize, Arc<Constraint<W>>),
}

impl<const W: usize> Streamliner<W> {
    pub fn list_all(root: &StepTree<W>, board: &Board) -> Vec<Self> {
        let neighbors = root.propagator.step_adjacency.as_ref().map(|it| it.get_neighbors());
        let partition = neighbors.and_then(|it| partition_cells(it, root.domains.board, board));
        let mut streamliners = Vec::from_iter(partition.map(Self::ShortCycles));
        if let Some((index, negated_operands)) = root.propagator.find_longest_disjunction() {
            let negate = |operand: &Arc<_>| Arc::new(Constraint::Not(Arc::clone(operand)));
            streamliners
                .extend(negated_operands.iter().map(|it| Self::Disjunct(index, negate(it))));
        }
        streamliners.push(Self::Unrestricted);
        streamliners
    }

    /// `root` under this streamliner, or `None` if propagation refutes it.
    pub fn restrict_tree(&self, root: &StepTree<W>) -> Option<StepTree<W>> {
        let mut tree = root.clone();
        let propagator = Arc::make_mut(&mut tree.propagator);
        match self {
            Self::Unrestricted => {}
            Self::ShortCycles(cycle_indices) => {
                let all_steps = StepSet::up_to(tree.domains.board.len());
                let exits: StepSet<W> =
                    all_steps.iter().filter(|step| step % CYCLE_LENGTH as i64 == 0).collect();
                propagator.step_adjacency.as_mut()?.restrict_moves(|from, to| {
                    if cycle_indices[from] == cycle_indices[to] { all_steps - exits } else { exits }
                });
            }
            Self::Disjunct(index, operand) => {
                propagator.replace_constraint(*index, operand.clone(), tree.domains.board)
            }
        }
        tree.domains.changed = tree.domains.board;
        propagator.simplify(&mut tree.domains).ok()?;
        Some(tree)
    }
}

/// A greedy partition of `cells` into cycles, as the index of each cell's cycle. The first free cell
/// takes its most compact cycle, and among those the one that is nearest to the first corner.
fn partition_cells<const W: usize>(
    neighbors: &[Bitboard<W>],
    mut cells: Bitboard<W>,
    board: &Board,
) -> Option<Vec<usize>> {
    if neighbors.iter().any(|targets| targets.len() > MAX_DEGREE) {
        return None;
    }
    let squares: Vec<Square> = board.cells().collect();
    let get_sort_key = |cycle: &Cycle| {
        let get_range = |get_coordinate: fn(Square) -> i32| {
            let coordinates = cycle.map(|cell| get_coordinate(squares[cell]));
            coordinates.into_iter().minmax().into_option().unwrap_or_default()
        };
        let (cols, rows) = (get_range(|square| square.col), get_range(|square| square.row));
        ((cols.1 - cols.0).max(rows.1 - rows.0), cols.1 + rows.1)
    };
    let mut cycle_indices = vec![0; neighbors.len()];
    while let Some(first) = cells.first() {
        cells.remove(first);
        let sides = (neighbors[first] & cells).cells().collect_vec();
        let cycles = sides.into_iter().array_combinations().flat_map(|[second, fourth]| {
            let thirds = neighbors[second] & neighbors[fourth] & cells;
            thirds.cells().map(move |third| [first, second, third, fourth])
        });
        for cell in cycles.min_by_key(get_sort_key)? {
            cells.remove(cell);
            cycle_indices[cell] = first;
        }
    }
    Some(cycle_indices)
}

#[cfg(test)]
mod tests {
    use super::partition_cells;
    use crate::board::bitboard::Bitboard;
    use crate::board::{Board, Square, Wrap};

    #[test]
    fn knight_cycles_stay_within_quadrants() {
        let board = Board::new(8, 8, Wrap::default());
        let list_neighbors = |from: Square| {
            let is_leap = |to: &Square| ((to.col - from.col) * (to.row - from.row)).abs() == 2;
            Bitboard::<1>::from_squares(board.squares().filter(is_leap), &board)
        };
        let neighbors: Vec<_> = board.cells().map(list_neighbors).collect();
        let cells = Bitboard::from_squares(board.squares(), &board);
        let first_cells = partition_cells(&neighbors, cells, &board).unwrap();
        for (cell, first_cell) in first_cells.into_iter().enumerate() {
            assert_eq!((cell / 32, cell % 8 / 4), (first_cell / 32, first_cell % 8 / 4));
        }
    }
}

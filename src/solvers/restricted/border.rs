//! Restricts a puzzle to the border around a periodic interior.

use itertools::{Itertools, iproduct};

use crate::board::{Board, Offset, Square, SquareSet, Symmetry};
use crate::model::{Placement, Puzzle};
use crate::symmetry::{GroupElement, Restrictor};

/// Along an edge, the squares repeat with the least multiple of the tile's period that is this long.
const MIN_EDGE_PERIOD: i32 = 5;
/// The corners, which are not periodic, extend this far beyond the margin.
const CORNER_EXTENSION: i32 = 2;

/// Fixes the squares that are more than `margin` away from each edge and each hole to `tiling`, and
/// makes the edges periodic between the corners.
pub fn restrict_to_border(
    puzzle: &Puzzle,
    tiling: &Placement,
    periods: Offset,
    margin: i32,
) -> Puzzle {
    let board = &puzzle.board;
    let mut restrictor = Restrictor::new(puzzle);
    let near_holes = list_squares_near_holes(board, margin);
    let is_inner = |coordinate: i32, side: i32, margin: i32| {
        coordinate > margin && coordinate <= side - margin
    };
    let interior: SquareSet = board
        .squares()
        .filter(|square| {
            is_inner(square.col, board.cols(), margin) && is_inner(square.row, board.rows(), margin)
        })
        .collect();
    restrictor.require_pieces(&interior.difference(&near_holes), tiling);

    let identity = GroupElement::new(Symmetry::IDENTITY, (0..puzzle.kind_count()).collect());
    let extend = |period: i32| period * num_integer::div_ceil(MIN_EDGE_PERIOD, period);
    for translation in [Offset::new(extend(periods.cols), 0), Offset::new(0, extend(periods.rows))]
    {
        let is_periodic = |square: Square| {
            let (coordinate, side) = match translation.rows {
                0 => (square.col, board.cols()),
                _ => (square.row, board.rows()),
            };
            is_inner(coordinate, side, margin + CORNER_EXTENSION) && !near_holes.contains(square)
        };
        let is_source = |&square: &Square| {
            let image = board.neighbor(square, translation);
            is_periodic(square) && image.is_some_and(|image| image > square && is_periodic(image))
        };
        let sources = board.squares().filter(is_source).collect();
        restrictor.require_images(&GroupElement { translation, ..identity.clone() }, &sources);
    }
    restrictor.into_puzzle()
}

/// The squares within `distance` king moves of a hole.
fn list_squares_near_holes(board: &Board, distance: i32) -> SquareSet {
    let offsets = iproduct!(-distance..=distance, -distance..=distance).collect_vec();
    iproduct!(board.holes(), offsets)
        .filter_map(|(&hole, (cols, rows))| board.neighbor(hole, Offset::new(cols, rows)))
        .collect()
}

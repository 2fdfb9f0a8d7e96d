//! A permutation of squares and kinds: an element of a group that acts on placements.

use crate::board::{Board, Offset, Square, Symmetry};

/// A board symmetry followed by a translation, together with a permutation of the kinds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GroupElement {
    pub symmetry: Symmetry,
    /// Its component along an axis that does not wrap must be 0.
    pub translation: Offset,
    /// The image of each kind.
    pub kinds: Vec<usize>,
}

impl GroupElement {
    /// `symmetry` and the permutation `kinds`, without a translation.
    pub fn new(symmetry: Symmetry, kinds: Vec<usize>) -> Self {
        Self { symmetry, translation: Offset::new(0, 0), kinds }
    }

    pub fn has_translation(&self) -> bool {
        self.translation != Offset::new(0, 0)
    }

    /// The image of `square` in the board's rectangle. It may be a hole.
    pub fn map_square(&self, square: Square, board: &Board) -> Square {
        let Square { col, row } = self.symmetry.map_square(square, board);
        Square::new(
            (col - 1 + self.translation.cols).rem_euclid(board.cols()) + 1,
            (row - 1 + self.translation.rows).rem_euclid(board.rows()) + 1,
        )
    }
}

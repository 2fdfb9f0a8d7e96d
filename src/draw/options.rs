//! What a drawing shows beside the solutions.

use crate::board::{Square, SquareSet};
use crate::model::{Placement, Puzzle, SetExpression};
use crate::util::error::Result;

/// Highlights and a caption. The default has neither, as the functions of this module.
///
/// ```
/// # fn main() -> queenside::Result<()> {
/// use queenside::draw::DrawOptions;
/// use queenside::{Model, Options};
///
/// let puzzle = Model::load("queens")?.set("n", 4)?.puzzle()?;
/// let report = puzzle.solve(&Options::default())?;
/// let options = DrawOptions {
///     highlighted_set: Some(puzzle.parse_set("Q & dark")?),
///     caption: Some(report.format_caption()),
///     ..DrawOptions::default()
/// };
/// assert_eq!(options.draw_text(&puzzle, &report.solutions[0], false)?.matches("<Q>").count(), 2);
/// assert!(options.draw_tikz(&puzzle, &report.solutions)?.contains("n = 4: solved"));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Default)]
pub struct DrawOptions {
    /// Squares to highlight on every board.
    pub highlighted_squares: Vec<Square>,
    /// A set to evaluate on each solution, and to highlight.
    pub highlighted_set: Option<SetExpression>,
    /// A line of plain text under an image.
    pub caption: Option<String>,
}

impl DrawOptions {
    /// The highlighted squares of the board that shows `placement`.
    pub(super) fn evaluate_highlight(
        &self,
        puzzle: &Puzzle,
        placement: &Placement,
    ) -> Result<SquareSet> {
        let squares = self.highlighted_squares.iter().copied();
        let fixed: SquareSet = squares.filter(|&square| puzzle.board.contains(square)).collect();
        match &self.highlighted_set {
            Some(set) => Ok(fixed.union(&set.evaluate_placement(puzzle, placement)?)),
            None => Ok(fixed),
        }
    }
}

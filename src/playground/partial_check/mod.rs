//! Checks a partial placement: each violation is either permanent or may still be repaired.
//!
//! A rule is permanently violated if it is false on every extension of the placement.
//! [`BoundsEvaluator`] decides that conservatively, with bounds on each set and each number.

mod cases;
mod findings;
mod interval;
mod numbers;
mod rules;
mod sets;
#[cfg(test)]
mod tests;

use itertools::Itertools;

pub use self::findings::PartialCheck;
use crate::board::{Square, SquareSet};
use crate::model::eval::{Evaluator, Member};
use crate::model::expr::{Expr, Family, FamilyForm};
use crate::model::position::Position;
use crate::model::{Ends, Placement, Puzzle, Tour};
use crate::util::error::Result;

/// A loop over a set lists its undecided squares only up to this number.
const MAX_UNDECIDED_MEMBERS: u64 = 400;

/// The squares that the tour's piece reaches from `from` in one move.
pub fn list_destinations(puzzle: &Puzzle, tour: &Tour, from: Square) -> Vec<Square> {
    let moves = tour.moves.iter();
    moves.flat_map(|tour_move| puzzle.board.destinations(from, tour_move)).unique().collect()
}

/// A three-valued truth over all extensions of the placement. `None` is undecided.
type Truth = Option<bool>;

/// Evaluates expressions over all extensions of a placement: by more pieces, or by more steps.
struct BoundsEvaluator<'a> {
    puzzle: &'a Puzzle,
    placement: &'a Placement,
    /// Evaluates on the placement itself, and holds the loop variables.
    evaluator: Evaluator<'a>,
    unoccupied: SquareSet,
}

/// The results of a loop body.
struct Iterations<T> {
    /// Each result, with whether its member belongs to the family in every extension.
    results: Vec<(T, bool)>,
    /// Whether every possible member was evaluated.
    is_exhaustive: bool,
}

impl<'a> BoundsEvaluator<'a> {
    fn new(puzzle: &'a Puzzle, placement: &'a Placement) -> Self {
        let mut position = Position::new(placement);
        if let Some(tour) = &puzzle.tour {
            // A partial tour has no closing link yet.
            position = position.with_tour(&Tour { ends: Ends::Any, ..tour.clone() }, &placement[0]);
        }
        let unoccupied = position.occupied().complement();
        let evaluator = Evaluator::new(&puzzle.board, &puzzle.pieces, position);
        Self { puzzle, placement, evaluator, unoccupied }
    }

    /// Evaluates `body` with the loop variable bound to each possible member of `families`.
    fn iterate<T>(
        &mut self,
        families: &[Family],
        mut body: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Iterations<T>> {
        let mut iterations = Iterations { results: Vec::new(), is_exhaustive: true };
        for family in families {
            let mut undecided: Vec<Member> = Vec::new();
            let certain = match &*family.form {
                FamilyForm::Squares(set) => {
                    let bounds = self.evaluate_set(set)?;
                    let squares = bounds.upper.difference(&bounds.lower);
                    if squares.len(&self.puzzle.board) <= MAX_UNDECIDED_MEMBERS {
                        undecided = self.evaluator.list_singletons(&squares, &family.span)?;
                    } else {
                        iterations.is_exhaustive = false;
                    }
                    self.evaluator.list_singletons(&bounds.lower, &family.span)?
                }
                _ => self.evaluator.list_members(family)?,
            };
            let certain_count = certain.len();
            let member_count = (certain_count + undecided.len()) as u64;
            let iteration_count =
                self.evaluator.check_iteration_count(member_count, &family.span)?;
            for (index, member) in certain.into_iter().chain(undecided).enumerate() {
                self.evaluator.bind(member, iteration_count);
                iterations.results.push((body(self)?, index < certain_count));
                self.evaluator.unbind();
            }
        }
        Ok(iterations)
    }

    fn is_closed_tour(&self) -> bool {
        self.puzzle.tour.as_ref().is_some_and(|tour| tour.ends == Ends::Closed)
    }
}

/// An expression with `form`, at the location of `original`.
fn replace_form<T, U>(original: &Expr<T>, form: U) -> Expr<U> {
    Expr { form: Box::new(form), span: original.span.clone(), constant: false }
}

//! The squares whose contents the rules state outright.

use serde::Serialize;

use crate::board::{Square, SquareSet};
use crate::model::eval::Evaluator;
use crate::model::expr::{Rule, RuleForm, SetForm};
use crate::model::{Placement, Puzzle};
use crate::util::error::Result;

#[derive(Serialize)]
pub struct Givens {
    /// The pieces that every solution has. A tour has none.
    pieces: Placement,
    /// The squares that must stay empty.
    blocked: Vec<Square>,
}

impl Givens {
    /// No givens.
    pub fn new(puzzle: &Puzzle) -> Self {
        Self { pieces: vec![Vec::new(); puzzle.kind_count()], blocked: Vec::new() }
    }

    /// The givens of the rules `A in Q`, `A in Q[i]`, `A in empty` and `not a1 in Q`, where `A` is
    /// constant.
    pub fn find(puzzle: &Puzzle) -> Result<Self> {
        let mut givens = Self::new(puzzle);
        for rule in puzzle.rules.iter().filter(|_| puzzle.tour.is_none()) {
            givens.add_rule(puzzle, rule)?;
        }
        for squares in givens.pieces.iter_mut().chain([&mut givens.blocked]) {
            squares.sort_unstable();
            squares.dedup();
        }
        Ok(givens)
    }

    fn add_rule(&mut self, puzzle: &Puzzle, rule: &Rule) -> Result<()> {
        let (is_negated, rule) = match &*rule.form {
            RuleForm::Not(operand) => (true, operand),
            _ => (false, rule),
        };
        let RuleForm::Subset(subset, superset) = &*rule.form else { return Ok(()) };
        if !subset.constant {
            return Ok(());
        }
        let (board, mut evaluator) = (&puzzle.board, Evaluator::for_constants(&puzzle.board));
        let squares: SquareSet = evaluator.evaluate_set(subset)?;
        let list = match (&*superset.form, is_negated) {
            (SetForm::Empty, false) => Some(&mut self.blocked),
            (SetForm::Kinds(kinds), false) if kinds.len() == 1 => self.pieces.get_mut(kinds.start),
            (SetForm::Kinds(kinds), true)
                if kinds.len() == puzzle.kind_count() && squares.len(board) == 1 =>
            {
                Some(&mut self.blocked)
            }
            (SetForm::Color(kinds, color), false) => {
                let index = usize::try_from(evaluator.evaluate_number(color)? - 1).ok();
                index.and_then(|index| self.pieces[kinds.clone()].get_mut(index))
            }
            _ => None,
        };
        if let Some(list) = list {
            list.extend(squares.iter(board));
        }
        Ok(())
    }
}

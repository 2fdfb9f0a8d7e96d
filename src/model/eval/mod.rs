//! The semantics of the rule language: a tree-walking evaluator on one complete placement.

mod families;
mod graph;
mod numbers;
mod sets;

pub use families::has_symbolic_lines;
pub use graph::find_reachable;
pub use numbers::{apply_operator, check_divisor};

use super::expr::{Rule, RuleForm, Set};
use super::position::{Line, Position};
use super::puzzle::Piece;
use crate::board::{Board, Square, SquareSet};
use crate::util::error::Result;

/// The value of a loop variable.
#[derive(Clone, Debug)]
pub enum Member {
    Number(i64),
    Squares(SquareSet),
    /// A line whose squares are not listed, if the board [`has_symbolic_lines`].
    Line(Line),
    Kind(usize),
}

struct Binding {
    member: Member,
    /// The size of this loop times the sizes of the enclosing loops.
    iteration_count: u64,
}

pub struct Evaluator<'a> {
    board: &'a Board,
    pieces: &'a [Piece],
    position: Position,
    /// The loop variables, outermost first.
    bindings: Vec<Binding>,
}

impl<'a> Evaluator<'a> {
    pub fn new(board: &'a Board, pieces: &'a [Piece], position: Position) -> Self {
        Self { board, pieces, position, bindings: Vec::new() }
    }

    /// An evaluator for constant expressions only.
    pub fn for_constants(board: &'a Board) -> Self {
        Self::new(board, &[], Position::default())
    }

    /// Evaluates `rule`. Connectives and quantifiers short-circuit from the left.
    pub fn evaluate_rule(&mut self, rule: &Rule) -> Result<bool> {
        Ok(match &*rule.form {
            RuleForm::Compare(left, comparison, right) => {
                comparison.holds(self.evaluate_number(left)?, self.evaluate_number(right)?)
            }
            RuleForm::Subset(subset, superset) => self
                .evaluate_set(subset)?
                .difference(&self.evaluate_set(superset)?)
                .is_empty(self.board),
            RuleForm::SetEquality { left, right, equal } => {
                self.get_symmetric_difference(left, right)?.is_empty(self.board) == *equal
            }
            RuleForm::NoAttack(attackers, targets) => {
                self.find_attacks(attackers, targets)?.is_empty()
            }
            RuleForm::Not(operand) => !self.evaluate_rule(operand)?,
            RuleForm::Or(operands) => self.find_operand(operands, true)?.is_some(),
            RuleForm::And(operands) => self.find_operand(operands, false)?.is_none(),
            RuleForm::For(families, body) => {
                let mut all_hold = true;
                self.for_each_member(families, |inner| {
                    all_hold = all_hold && inner.evaluate_rule(body)?;
                    Ok(())
                })?;
                all_hold
            }
            RuleForm::Exists(families, body) => {
                let mut any_holds = false;
                self.for_each_member(families, |inner| {
                    any_holds = any_holds || inner.evaluate_rule(body)?;
                    Ok(())
                })?;
                any_holds
            }
            RuleForm::Connected(set, moves) => {
                let squares = self.evaluate_set(set)?;
                let first = squares.iter(self.board).take(1).collect();
                let component = find_reachable(&first, &squares, moves, self.board)
                    .map_err(|error| error.at(&rule.span))?;
                squares.difference(&component).is_empty(self.board)
            }
            RuleForm::AllDifferent { families, condition, body } => {
                let mut values = self.collect_values(families, condition.as_ref(), body)?;
                values.sort_unstable();
                values.windows(2).all(|pair| pair[0] != pair[1])
            }
        })
    }

    /// The first of `operands` that evaluates to `value`. Later operands are not evaluated.
    pub fn find_operand<'r>(
        &mut self,
        operands: &'r [Rule],
        value: bool,
    ) -> Result<Option<&'r Rule>> {
        for operand in operands {
            if self.evaluate_rule(operand)? == value {
                return Ok(Some(operand));
            }
        }
        Ok(None)
    }

    pub fn get_symmetric_difference(&mut self, left: &Set, right: &Set) -> Result<SquareSet> {
        let (left, right) = (self.evaluate_set(left)?, self.evaluate_set(right)?);
        Ok(left.difference(&right).union(&right.difference(&left)))
    }

    /// Each attack from one set on another, as (attacker, target).
    pub fn find_attacks(
        &mut self,
        attackers: &Set,
        targets: &Set,
    ) -> Result<Vec<(Square, Square)>> {
        let (attackers, targets) = (self.evaluate_set(attackers)?, self.evaluate_set(targets)?);
        self.position.find_attacks(&attackers, &targets, self.board, self.pieces)
    }
}

//! Sets of squares in words.

use super::Describer;
use super::moves::describe_moves;
use super::tour::describe_symmetry;
use super::words::{Noun, join_list};
use crate::board::SquareSet;
use crate::model::expr::{Set, SetForm, SetOperator};

impl Describer<'_> {
    /// The whole set, such as "row 3" or "the queens".
    pub(super) fn describe_set(&self, set: &Set) -> Option<String> {
        self.describe_location(set)
            .or_else(|| Some(format!("the {}", self.get_member_noun(set)?.plural)))
    }

    /// Some member of the set, such as "a queen".
    pub(super) fn describe_any_member(&self, set: &Set) -> Option<String> {
        if self.is_single_square(set) {
            return self.describe_set(set);
        }
        Some(self.get_member_noun(set)?.format_indefinite())
    }

    /// The name of a set that is a part of the board, as opposed to a selection of pieces.
    pub(super) fn describe_location(&self, set: &Set) -> Option<String> {
        let describe = |number| self.describe_number(number);
        Some(match &*set.form {
            SetForm::Fixed(squares) => self.describe_fixed_set(squares),
            SetForm::Shade { dark: true } => "the dark squares".into(),
            SetForm::Shade { dark: false } => "the light squares".into(),
            SetForm::Variable(variable) if self.variables[*variable].kinds.is_none() => {
                self.variables[*variable].name.clone()
            }
            SetForm::At(col, row) => format!("square ({}, {})", describe(col)?, describe(row)?),
            SetForm::Row(row) => format!("row {}", describe(row)?),
            SetForm::Col(col) => format!("column {}", describe(col)?),
            SetForm::Box(corners) => {
                let [left, bottom, right, top] = corners.each_ref().map(describe);
                format!("the box from ({}, {}) to ({}, {})", left?, bottom?, right?, top?)
            }
            SetForm::AtStep(step) => format!("the square of step {}", describe(step)?),
            SetForm::Union(operands) if set.constant => {
                let names = operands.iter().map(|operand| self.describe_set(operand));
                join_list(names.collect::<Option<Vec<_>>>()?, "and")
            }
            _ => return None,
        })
    }

    /// What one square of the set is, such as "queen in row 3".
    pub(super) fn get_member_noun(&self, set: &Set) -> Option<Noun> {
        let square = Noun::new("square");
        Some(match &*set.form {
            SetForm::Fixed(squares) if squares.is_all(&self.puzzle.board) => square,
            SetForm::Fixed(squares) if self.is_clue_set(squares) => square.append("with a clue"),
            SetForm::Shade { dark } => {
                Noun::new(if *dark { "dark square" } else { "light square" })
            }
            SetForm::Kinds(kinds) => self.get_kinds_noun(kinds),
            SetForm::Color(kinds, color) => self
                .get_kinds_noun(kinds)
                .append(&format!("of color {}", self.describe_number(color)?)),
            SetForm::Variable(variable) if let Some(kinds) = &self.variables[*variable].kinds => {
                self.get_kinds_noun(kinds).append(&format!("of {}", self.variables[*variable].name))
            }
            SetForm::Empty => Noun::new("empty square"),
            SetForm::Turns => Noun::new("turn"),
            SetForm::Straights => square.append("passed straight through"),
            SetForm::Attacked(attackers) => {
                square.append(&format!("attacked by {}", self.describe_any_member(attackers)?))
            }
            SetForm::Attackers(targets) => Noun::new("piece")
                .append(&format!("attacking {}", self.describe_any_member(targets)?)),
            SetForm::Neighbors(origins, moves) => {
                let (origin, moves) = (self.describe_any_member(origins)?, describe_moves(moves));
                square.append(&format!("reached from {origin} by moving {moves}"))
            }
            SetForm::Reachable { from, through, moves } => {
                let (from, through) =
                    (self.describe_any_member(from)?, self.describe_set(through)?);
                let moves = describe_moves(moves);
                square.append(&format!("reachable from {from} through {through} by moving {moves}"))
            }
            SetForm::Shift(origins, cols, rows) => {
                let (cols, rows) = (self.describe_number(cols)?, self.describe_number(rows)?);
                let origin = self.describe_any_member(origins)?;
                square.append(&format!("{cols} right and {rows} up from {origin}"))
            }
            SetForm::Transformed(origins, symmetry) => {
                let (origin, map) =
                    (self.describe_any_member(origins)?, describe_symmetry(*symmetry));
                square.append(&format!("to which {map} takes {origin}"))
            }
            SetForm::Union(operands) if !set.constant => {
                let nouns = operands.iter().map(|operand| self.get_member_noun(operand));
                nouns.collect::<Option<Vec<_>>>()?.into_iter().reduce(Noun::add_alternative)?
            }
            SetForm::Chain(first, operations) => self.get_chain_noun(first, operations)?,
            _ => square.append(&format!("of {}", self.describe_location(set)?)),
        })
    }

    pub(super) fn is_single_square(&self, set: &Set) -> bool {
        match &*set.form {
            SetForm::At(..) | SetForm::AtStep(_) => true,
            SetForm::Fixed(squares) => squares.len(&self.puzzle.board) == 1,
            SetForm::Union(operands) => {
                matches!(&operands[..], [only] if self.is_single_square(only))
            }
            SetForm::Variable(variable) => self.variables[*variable].is_single_square,
            _ => false,
        }
    }

    /// Such as "in row 3" or "on a1".
    pub(super) fn describe_position(&self, set: &Set) -> Option<String> {
        let is_area = matches!(
            *set.form,
            SetForm::Row(_) | SetForm::Col(_) | SetForm::Box(_) | SetForm::Variable(_)
        );
        let preposition = if is_area && !self.is_single_square(set) { "in" } else { "on" };
        Some(format!("{preposition} {}", self.describe_set(set)?))
    }

    fn get_chain_noun(&self, first: &Set, operations: &[(SetOperator, Set)]) -> Option<Noun> {
        // Without parentheses, words cannot show where a union among other operators ends.
        let is_union = |(operator, _): &(SetOperator, Set)| *operator == SetOperator::Union;
        let first_is_union = match &*first.form {
            SetForm::Chain(_, inner) => inner.iter().any(is_union),
            form => matches!(form, SetForm::Union(_)) && !first.constant,
        };
        if (first_is_union || operations.iter().any(is_union)) && !operations.iter().all(is_union) {
            return None;
        }
        let mut noun = self.get_member_noun(first)?;
        for (operator, operand) in operations {
            noun = match operator {
                SetOperator::Union => noun.add_alternative(self.get_member_noun(operand)?),
                SetOperator::Intersection => noun.append(&self.describe_position(operand)?),
                SetOperator::Difference => {
                    let preposition = if operand.constant { "outside" } else { "other than" };
                    noun.append(&format!("{preposition} {}", self.describe_set(operand)?))
                }
            };
        }
        Some(noun)
    }

    pub(super) fn describe_fixed_set(&self, squares: &SquareSet) -> String {
        let board = &self.puzzle.board;
        let region = self.puzzle.regions.iter().find(|(_, region)| *region == squares);
        match (squares.len(board), region) {
            (0, _) => "no square".into(),
            (_, Some((name, _))) => format!("region {name}"),
            (2.., _) if squares.is_all(board) => "the board".into(),
            (2.., _) if self.is_clue_set(squares) => "the squares with a clue".into(),
            _ => join_list(squares.iter(board), "and"),
        }
    }

    fn is_clue_set(&self, squares: &SquareSet) -> bool {
        let clues = &self.puzzle.clue_numbers;
        squares.len(&self.puzzle.board) == clues.len() as u64
            && clues.keys().all(|&square| squares.contains(square))
    }
}

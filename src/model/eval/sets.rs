//! Evaluates sets of squares.

use std::ops::{Range, RangeInclusive};

use super::graph::{find_neighbors, find_reachable};
use super::{Evaluator, Member, has_symbolic_lines};
use crate::board::{Offset, Square, SquareSet, Transform, check_square_count};
use crate::model::expr::{Number, Set, SetForm, SetOperator};
use crate::model::position::Line;
use crate::util::error::Result;

impl Evaluator<'_> {
    pub fn evaluate_set(&mut self, set: &Set) -> Result<SquareSet> {
        self.evaluate_set_form(&set.form).map_err(|error| error.at(&set.span))
    }

    fn evaluate_set_form(&mut self, form: &SetForm) -> Result<SquareSet> {
        let board = self.board;
        let (col_count, row_count) = (i64::from(board.cols()), i64::from(board.rows()));
        Ok(match form {
            SetForm::Fixed(squares) => squares.clone(),
            SetForm::Kinds(kinds) => self.position.get_squares_of_kinds(kinds.clone()),
            SetForm::Color(kinds, color) => {
                let kind = self.evaluate_color(kinds, color)?;
                self.position.get_squares_of_kinds(kind..kind + 1)
            }
            SetForm::Empty => self.position.occupied().complement(),
            SetForm::Shade { dark } => {
                SquareSet::all().try_iter(board)?.filter(|s| s.is_dark() == *dark).collect()
            }
            SetForm::Variable(variable) => match self.get_member(*variable) {
                Member::Squares(squares) => squares.clone(),
                Member::Line(line) => {
                    // The loop would list every square of the board.
                    check_square_count(board.area() as u64)?;
                    board.get_run(line.square, line.direction).squares.into_iter().collect()
                }
                Member::Kind(kind) => self.position.get_squares_of_kinds(*kind..kind + 1),
                Member::Number(_) => unreachable!("types are checked"),
            },
            SetForm::At(col, row) => {
                let col = self.evaluate_coordinate(col, "column", col_count)?;
                let row = self.evaluate_coordinate(row, "row", row_count)?;
                self.build_rectangle(col..=col, row..=row)?
            }
            SetForm::Row(row) => {
                let row = self.evaluate_coordinate(row, "row", row_count)?;
                self.build_rectangle(1..=col_count, row..=row)?
            }
            SetForm::Col(col) => {
                let col = self.evaluate_coordinate(col, "column", col_count)?;
                self.build_rectangle(col..=col, 1..=row_count)?
            }
            SetForm::Box([left, bottom, right, top]) => {
                let cols = self.evaluate_number(left)?.max(1)
                    ..=self.evaluate_number(right)?.min(col_count);
                let rows = self.evaluate_number(bottom)?.max(1)
                    ..=self.evaluate_number(top)?.min(row_count);
                self.build_rectangle(cols, rows)?
            }
            SetForm::Shift(inner, cols, rows) => {
                self.evaluate_set(inner)?.transform(self.evaluate_shift(cols, rows)?, board)?
            }
            SetForm::Transformed(inner, symmetry) => {
                self.evaluate_set(inner)?.transform(Transform::Symmetry(*symmetry), board)?
            }
            SetForm::Union(parts) => SquareSet::union_of(
                parts.iter().map(|part| self.evaluate_set(part)).collect::<Result<Vec<_>>>()?,
            ),
            SetForm::Chain(first, operations) => self.evaluate_set_chain(first, operations)?,
            SetForm::Attacked(attackers) => {
                let (attackers, targets) = (self.evaluate_set(attackers)?, SquareSet::all());
                let attacks =
                    self.position.find_attacks(&attackers, &targets, board, self.pieces)?;
                attacks.into_iter().map(|(_, target)| target).collect()
            }
            SetForm::Attackers(targets) => {
                let (attackers, targets) = (SquareSet::all(), self.evaluate_set(targets)?);
                let attacks =
                    self.position.find_attacks(&attackers, &targets, board, self.pieces)?;
                attacks.into_iter().map(|(attacker, _)| attacker).collect()
            }
            SetForm::UnionOver(families, body) => {
                let mut accumulator = UnionAccumulator::default();
                self.for_each_member(families, |inner| accumulator.add(inner.evaluate_set(body)?))?;
                SquareSet::union_of(accumulator.parts)
            }
            SetForm::If(condition, body) => {
                if self.evaluate_rule(condition)? {
                    self.evaluate_set(body)?
                } else {
                    SquareSet::default()
                }
            }
            SetForm::Neighbors(sources, moves) => {
                find_neighbors(&self.evaluate_set(sources)?, moves, board)?
            }
            SetForm::Reachable { from, through, moves } => find_reachable(
                &self.evaluate_set(from)?,
                &self.evaluate_set(through)?,
                moves,
                board,
            )?,
            SetForm::Straights => self.position.get_interior_squares(true),
            SetForm::Turns => self.position.get_interior_squares(false),
            SetForm::AtStep(step) => {
                let step = self.evaluate_number(step)?;
                self.position.get_square_at_step(step).map(SquareSet::single).unwrap_or_default()
            }
        })
    }

    fn evaluate_set_chain(
        &mut self,
        first: &Set,
        operations: &[(SetOperator, Set)],
    ) -> Result<SquareSet> {
        // Only the occupied squares of a line matter in its intersection with pieces.
        let is_pieces = |set: &Set| matches!(*set.form, SetForm::Kinds(_) | SetForm::Color(..));
        if let [(SetOperator::Intersection, second)] = operations
            && has_symbolic_lines(self.board)
        {
            for (pieces, other) in [(first, second), (second, first)] {
                if is_pieces(pieces)
                    && let Some(line) = self.evaluate_line(other)?
                {
                    let occupied = self.position.get_occupied_on(line);
                    return Ok(self.evaluate_set(pieces)?.intersection(&occupied));
                }
            }
        }
        let mut squares = self.evaluate_set(first)?;
        for (operator, operand) in operations {
            let operand = self.evaluate_set(operand)?;
            squares = match operator {
                SetOperator::Union => squares.union(&operand),
                SetOperator::Intersection => squares.intersection(&operand),
                SetOperator::Difference => squares.difference(&operand),
            };
        }
        Ok(squares)
    }

    /// The line that `set` names, if it is `row`, `col` or a variable for a symbolic line.
    fn evaluate_line(&mut self, set: &Set) -> Result<Option<Line>> {
        let (square, direction) = match &*set.form {
            SetForm::Variable(variable) if let Member::Line(line) = self.get_member(*variable) => {
                return Ok(Some(*line));
            }
            SetForm::Row(row) => {
                let row = self.evaluate_coordinate(row, "row", self.board.rows().into())?;
                (Square::new(1, row as i32), Offset::RIGHT)
            }
            SetForm::Col(col) => {
                let col = self.evaluate_coordinate(col, "column", self.board.cols().into())?;
                (Square::new(col as i32, 1), Offset::UP)
            }
            _ => return Ok(None),
        };
        Ok(Some(Line { square, direction }))
    }

    /// The kind that `Q[color]` names, where `kinds` are those of `Q`.
    pub fn evaluate_color(&mut self, kinds: &Range<usize>, color: &Number) -> Result<usize> {
        let (value, color_count) = (self.evaluate_number(color)?, kinds.len());
        if !(1..=color_count as i64).contains(&value) {
            let message = format!("there is no color {value}: colors run from 1 to {color_count}");
            return Err(color.span.value_error(message));
        }
        Ok(kinds.start + value as usize - 1)
    }

    /// Evaluates a shift, reduced to an equivalent one that fits an [`Offset`].
    pub fn evaluate_shift(&mut self, cols: &Number, rows: &Number) -> Result<Transform> {
        let reduce = |delta: i64, side: i32, wraps: bool| {
            let side = i64::from(side);
            (if wraps { delta % side } else { delta.clamp(-side, side) }) as i32
        };
        let board = self.board;
        Ok(Transform::Shift(Offset::new(
            reduce(self.evaluate_number(cols)?, board.cols(), board.wrap().cols),
            reduce(self.evaluate_number(rows)?, board.rows(), board.wrap().rows),
        )))
    }

    fn evaluate_coordinate(&mut self, number: &Number, axis: &str, side: i64) -> Result<i64> {
        let value = self.evaluate_number(number)?;
        if !(1..=side).contains(&value) {
            let size = self.board.describe_size();
            return Err(number
                .span
                .value_error(format!("{axis} {value} is outside the board, {size}"))
                .help(format!("{axis}s run from 1 to {side}")));
        }
        Ok(value)
    }

    fn build_rectangle(
        &self,
        cols: RangeInclusive<i64>,
        rows: RangeInclusive<i64>,
    ) -> Result<SquareSet> {
        if cols.is_empty() || rows.is_empty() {
            return Ok(SquareSet::default());
        }
        let area = (cols.end() - cols.start() + 1) * (rows.end() - rows.start() + 1);
        check_square_count(area as u64)?;
        let mut squares = Vec::with_capacity(area as usize);
        for row in rows {
            squares.extend(cols.clone().map(|col| Square::new(col as i32, row as i32)));
        }
        if !self.board.holes().is_empty() {
            squares.retain(|&square| self.board.contains(square));
        }
        Ok(squares.into_iter().collect())
    }
}

/// The operands of a large union, merged periodically so that memory stays near the result's size.
#[derive(Default)]
struct UnionAccumulator {
    parts: Vec<SquareSet>,
    merged_length: u64,
    pending_length: u64,
}

impl UnionAccumulator {
    fn add(&mut self, part: SquareSet) -> Result<()> {
        const MIN_BATCH_LENGTH: u64 = 1 << 16;
        self.pending_length += part.stored_len() + 1;
        self.parts.push(part);
        if self.pending_length > self.merged_length.max(MIN_BATCH_LENGTH) {
            let merged = SquareSet::union_of(self.parts.drain(..));
            (self.merged_length, self.pending_length) = (merged.stored_len(), 0);
            self.parts.push(merged);
        }
        check_square_count(self.merged_length)
    }
}

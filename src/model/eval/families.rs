//! Iterates over the families of a loop.

use super::{Binding, Evaluator, Member};
use crate::board::{Board, Offset, Square, SquareSet};
use crate::model::expr::{Family, FamilyForm, Variable};
use crate::model::position::Line;
use crate::util::error::{Result, Span};
use crate::util::limits;

/// On a rectangle with a greater area, rules about lines are treated without listing their squares.
const MAX_LISTED_AREA: usize = 1 << 16;

/// Whether a loop over the lines of `board` binds a [`Member::Line`].
pub fn has_symbolic_lines(board: &Board) -> bool {
    board.is_rectangle() && board.area() > MAX_LISTED_AREA
}

impl Evaluator<'_> {
    /// The variable that a loop binds at this point.
    pub fn get_next_variable(&self) -> Variable {
        self.bindings.len()
    }

    pub fn get_member(&self, variable: Variable) -> &Member {
        &self.bindings[variable].member
    }

    /// Calls `body` with the loop's variable bound to each member in turn.
    pub fn for_each_member(
        &mut self,
        families: &[Family],
        mut body: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        for family in families {
            let members = self.list_members(family)?;
            let iteration_count = self.check_iteration_count(members.len() as u64, &family.span)?;
            for member in members {
                self.bind(member, iteration_count);
                body(self)?;
                self.unbind();
            }
        }
        Ok(())
    }

    pub fn bind(&mut self, member: Member, iteration_count: u64) {
        self.bindings.push(Binding { member, iteration_count });
    }

    pub fn unbind(&mut self) {
        self.bindings.pop();
    }

    /// Multiplies `member_count` by the sizes of the enclosing loops, and checks the limit.
    pub fn check_iteration_count(&self, member_count: u64, span: &Span) -> Result<u64> {
        let outer_count = self.bindings.last().map_or(1, |binding| binding.iteration_count);
        let (count, limit) = (member_count.saturating_mul(outer_count), limits::LOOP_ITERATIONS);
        if count > limit {
            let message = format!("this loop runs {count} times, past the limit of {limit}");
            return Err(span.value_error(message));
        }
        Ok(count)
    }

    pub fn list_members(&mut self, family: &Family) -> Result<Vec<Member>> {
        let sets = match &*family.form {
            FamilyForm::Lines(directions) if has_symbolic_lines(self.board) => {
                return self.list_symbolic_lines(directions, &family.span);
            }
            FamilyForm::Lines(directions) => self.board.lines(directions),
            FamilyForm::StraightLines => self.board.straight_lines(),
            FamilyForm::Sets(regions) => Ok(regions.clone()),
            FamilyForm::Colors(kinds) => return Ok(kinds.clone().map(Member::Kind).collect()),
            FamilyForm::List(values) => {
                return Ok(values.iter().copied().map(Member::Number).collect());
            }
            FamilyForm::Range(first, last) => {
                let (first, last) = (self.evaluate_number(first)?, self.evaluate_number(last)?);
                let length = last.saturating_sub(first).saturating_add(1).max(0);
                self.check_iteration_count(length as u64, &family.span)?;
                return Ok((first..=last).map(Member::Number).collect());
            }
            FamilyForm::Squares(set) => {
                let squares = self.evaluate_set(set)?;
                return self.list_singletons(&squares, &family.span);
            }
        };
        let sets = sets.map_err(|error| error.at(&family.span))?;
        Ok(sets.into_iter().map(Member::Squares).collect())
    }

    /// The lines along the forward `directions`, each by its first square.
    fn list_symbolic_lines(&self, directions: &[Offset], span: &Span) -> Result<Vec<Member>> {
        let (board, mut members) = (self.board, Vec::new());
        for &direction in directions {
            self.check_iteration_count(members.len() as u64 + board.run_count(direction)?, span)?;
            let bottom_cols = (1..=board.cols()).filter(|_| direction.rows > 0);
            let side_rows = (1 + direction.rows..=board.rows()).filter(|_| direction.cols != 0);
            let side_col = if direction.cols < 0 { board.cols() } else { 1 };
            let starts = bottom_cols
                .map(|col| Square::new(col, 1))
                .chain(side_rows.map(|row| Square::new(side_col, row)));
            members.extend(starts.map(|square| Member::Line(Line { square, direction })));
        }
        Ok(members)
    }

    /// Each of `squares` as a singleton member of a loop.
    pub fn list_singletons(&self, squares: &SquareSet, span: &Span) -> Result<Vec<Member>> {
        self.check_iteration_count(squares.len(self.board), span)?;
        let singletons = squares.iter(self.board).map(SquareSet::single);
        Ok(singletons.map(Member::Squares).collect())
    }
}

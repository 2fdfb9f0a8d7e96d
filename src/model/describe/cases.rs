//! One case of a rule in words: the values of its loop variables, and of its numbers.

use itertools::Itertools;

use super::loops::get_line_noun;
use super::{Describer, NamedVariable};
use crate::board::{SquareSet, column_letter};
use crate::model::eval::{Evaluator, Member};
use crate::model::expr::{Family, FamilyForm, Number, NumberForm};
use crate::util::error::Result;

impl Describer<'_> {
    /// A describer in which the next loop variable is `member` of `family`.
    pub fn bind_member(&self, family: &Family, member: &Member) -> Self {
        let (name, kinds) = match member {
            Member::Number(value) => (value.to_string(), None),
            Member::Squares(squares) => (self.describe_member_set(family, squares), None),
            Member::Line(line) => (format!("the line from {}", line.square), None),
            &Member::Kind(kind) => {
                let color = self.puzzle.kind_color(kind).unwrap_or(1);
                (format!("color {color}"), Some(kind..kind + 1))
            }
        };
        let is_single_square = matches!(*family.form, FamilyForm::Squares(_));
        self.with_variable(NamedVariable { name, is_single_square, kinds })
    }

    /// The bound members, such as "row 3". `None` outside any loop.
    pub fn describe_members(&self) -> Option<String> {
        let names = self.variables.iter().map(|variable| &variable.name).join(" with ");
        (!names.is_empty()).then_some(names)
    }

    /// A clause that gives the value of `number`, such as "row 3 has 2 stars".
    pub fn describe_value(
        &self,
        number: &Number,
        evaluator: &mut Evaluator,
    ) -> Result<Option<String>> {
        let value = evaluator.evaluate_number(number)?;
        Ok(match &*number.form {
            NumberForm::Count(set) => self.describe_count(set, "", value),
            NumberForm::Steps(set) if value == 0 && self.is_single_square(set) => {
                self.describe_set(set).map(|square| format!("{square} is not visited"))
            }
            _ => self.describe_number(number).map(|phrase| format!("{phrase} is {value}")),
        })
    }

    fn describe_member_set(&self, family: &Family, squares: &SquareSet) -> String {
        let board = &self.puzzle.board;
        let line_noun = match *family.form {
            FamilyForm::Lines(directions) => get_line_noun(directions),
            FamilyForm::StraightLines => "line",
            FamilyForm::Squares(_) => return squares.iter(board).join(""),
            _ => return self.describe_fixed_set(squares),
        };
        let Some((first, last)) = squares.iter(board).minmax().into_option() else {
            return format!("a {line_noun} of holes");
        };
        match (line_noun, column_letter(board.cols()).and(column_letter(first.col))) {
            ("row", _) => format!("row {}", first.row),
            ("column", Some(letter)) => format!("column {letter}"),
            ("column", None) => format!("column {}", first.col),
            _ => format!("the {line_noun} from {first} to {last}"),
        }
    }
}

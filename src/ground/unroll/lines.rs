//! Grounds "at most one piece on each line" without listing the lines, so that it has constant size on
//! a board of any size. The analysis gives the same facts as for the unrolled rule.

use std::ops::Range;

use super::Unroller;
use crate::board::{Move, Offset};
use crate::ground::{ConstraintId, Domain, Sum, Term};
use crate::model::eval::has_symbolic_lines;
use crate::model::expr::*;
use crate::util::error::Result;

/// Each line along `direction` has at most one piece of `kinds`, or exactly one if `is_exact`.
struct LineRule {
    kinds: Range<usize>,
    direction: Offset,
    is_exact: bool,
}

impl Unroller<'_> {
    /// Returns `None` if the board is small, or `rule` is no conjunction of [`LineRule`]s.
    pub(super) fn ground_line_rule(&mut self, rule: &Rule) -> Result<Option<ConstraintId>> {
        let board = &self.puzzle.board;
        if !has_symbolic_lines(board) || self.puzzle.tour.is_some() {
            return Ok(None);
        }
        let matcher = Matcher {
            variable: self.constants.get_next_variable(),
            sides: [board.cols(), board.rows()].map(i64::from),
        };
        let Some(line_rules) = matcher.match_rule(rule) else { return Ok(None) };
        let mut conjuncts = Vec::new();
        for LineRule { kinds, direction, is_exact } in line_rules {
            let pieces = self.ground.make_board_filter(Domain::of_kinds(kinds));
            let moves = [Move::ride(direction)].into_iter().collect();
            let reached = self.ground.make_neighbors(pieces, moves)?;
            let violations = self.ground.make_intersection([pieces, reached]);
            conjuncts.push(self.ground.make_empty(violations));
            if is_exact {
                let (total, line_count) =
                    (Sum::term(Term::Count(pieces)), board.run_count(direction)? as i64);
                conjuncts.push(self.ground.make_linear(total, line_count, line_count)?);
            }
        }
        Ok(Some(self.ground.make_all(conjuncts)))
    }
}

struct Matcher {
    /// The variable of the rule's loop.
    variable: Variable,
    /// The numbers of columns and of rows.
    sides: [i64; 2],
}

impl Matcher {
    fn match_rule(&self, rule: &Rule) -> Option<Vec<LineRule>> {
        match &*rule.form {
            RuleForm::For(families, body) => self.match_body(families, body),
            RuleForm::Compare(..) => {
                let (number, false) = match_limit(rule)? else { return None };
                let NumberForm::ExtremumOver {
                    extremum: Extremum::Max,
                    families,
                    condition: None,
                    body,
                } = &*number.form
                else {
                    return None;
                };
                self.match_count(families, body, false)
            }
            RuleForm::AllDifferent { families, condition: None, body } => {
                let [family] = &families[..] else { return None };
                let FamilyForm::Squares(set) = &*family.form else { return None };
                let SetForm::Kinds(kinds) = &*set.form else { return None };
                let gradient = self.match_gradient(body)?;
                let direction = Offset::new(gradient.rows, -gradient.cols).forward();
                let line_rule = LineRule { kinds: kinds.clone(), direction, is_exact: false };
                Offset::LINES.contains(&direction).then(|| vec![line_rule])
            }
            _ => None,
        }
    }

    fn match_body(&self, families: &[Family], body: &Rule) -> Option<Vec<LineRule>> {
        if let RuleForm::And(operands) = &*body.form {
            let matches = operands.iter().map(|operand| self.match_body(families, operand));
            return Some(matches.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect());
        }
        let (number, is_exact) = match_limit(body)?;
        self.match_count(families, number, is_exact)
    }

    /// Matches `count(Q & line)`, where `line` runs over all lines of some directions.
    fn match_count(
        &self,
        families: &[Family],
        number: &Number,
        is_exact: bool,
    ) -> Option<Vec<LineRule>> {
        let NumberForm::Count(set) = &*number.form else { return None };
        let SetForm::Chain(first, operations) = &*set.form else { return None };
        let [(SetOperator::Intersection, second)] = &operations[..] else { return None };
        let ((SetForm::Kinds(kinds), line) | (line, SetForm::Kinds(kinds))) =
            (&*first.form, &*second.form)
        else {
            return None;
        };
        let mut line_rules = Vec::new();
        for family in families {
            for &direction in self.match_directions(family, line)? {
                line_rules.push(LineRule { kinds: kinds.clone(), direction, is_exact });
            }
        }
        Some(line_rules)
    }

    /// The directions whose lines `line` runs over, as the variable runs over `family`.
    fn match_directions(&self, family: &Family, line: &SetForm) -> Option<&'static [Offset]> {
        let (index, side, directions): (_, _, &[Offset]) = match (&*family.form, line) {
            (FamilyForm::Lines(directions), SetForm::Variable(variable)) => {
                return (*variable == self.variable).then_some(directions);
            }
            (_, SetForm::Col(index)) => (index, self.sides[0], &[Offset::UP]),
            (_, SetForm::Row(index)) => (index, self.sides[1], &[Offset::RIGHT]),
            _ => return None,
        };
        let FamilyForm::Range(first, last) = &*family.form else { return None };
        let is_complete = matches!(*index.form, NumberForm::Variable(it) if it == self.variable)
            && (as_literal(first), as_literal(last)) == (Some(1), Some(side));
        is_complete.then_some(directions)
    }

    /// The coefficients of the variable's column and row in a sum of those and of literals.
    fn match_gradient(&self, number: &Number) -> Option<Offset> {
        match &*number.form {
            NumberForm::Literal(_) => Some(Offset::new(0, 0)),
            NumberForm::WeightedCount(weights, set) => match (weights, &*set.form) {
                (_, SetForm::Variable(variable)) if *variable != self.variable => None,
                (Weights::Column, SetForm::Variable(_)) => Some(Offset::RIGHT),
                (Weights::Row, SetForm::Variable(_)) => Some(Offset::UP),
                _ => None,
            },
            NumberForm::Chain(first, operations) => {
                let mut sum = self.match_gradient(first)?;
                for (operator, operand) in operations {
                    let addend = match operator {
                        Operator::Add => self.match_gradient(operand)?,
                        Operator::Subtract => -self.match_gradient(operand)?,
                        _ => return None,
                    };
                    sum = Offset::new(sum.cols + addend.cols, sum.rows + addend.rows);
                }
                Some(sum)
            }
            _ => None,
        }
    }
}

/// The number that `rule` limits to at most 1, and whether it must also be at least 1.
fn match_limit(rule: &Rule) -> Option<(&Number, bool)> {
    let RuleForm::Compare(left, comparison, right) = &*rule.form else { return None };
    let (number, allowed) = match (as_literal(left), as_literal(right)) {
        (None, Some(bound)) => (left, [0, 1, 2].map(|value| comparison.holds(value, bound))),
        (Some(bound), None) => (right, [0, 1, 2].map(|value| comparison.holds(bound, value))),
        _ => return None,
    };
    let [allows_zero, true, false] = allowed else { return None };
    (*comparison != Comparison::Unequal).then_some((number, !allows_zero))
}

fn as_literal(number: &Number) -> Option<i64> {
    if let NumberForm::Literal(value) = *number.form { Some(value) } else { None }
}

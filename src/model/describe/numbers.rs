//! Numbers in words.

use super::Describer;
use super::moves::describe_moves;
use super::words::join_list;
use crate::model::eval::apply_operator;
use crate::model::expr::{Extremum, Family, Number, NumberForm, Operator, Set, Weights};

impl Describer<'_> {
    pub(super) fn describe_number(&self, number: &Number) -> Option<String> {
        if let Some(value) = fold_constant(number) {
            return Some(value.to_string());
        }
        Some(match &*number.form {
            NumberForm::Variable(variable) => self.variables[*variable].name.clone(),
            NumberForm::Chain(first, operations) => {
                let mut phrase = self.describe_operand(first)?;
                for (operator, operand) in operations {
                    let word = get_operator_word(*operator);
                    phrase += &format!(" {word} {}", self.describe_operand(operand)?);
                }
                phrase
            }
            NumberForm::Count(set) => {
                format!("the number of {}", self.get_member_noun(set)?.plural)
            }
            NumberForm::Steps(set) => self.describe_total("step number", set)?,
            NumberForm::WeightedCount(weights, set) => {
                let weight = match weights {
                    Weights::Column => "column number",
                    Weights::Row => "row number",
                    Weights::Grid(_) => "clue",
                };
                self.describe_total(weight, set)?
            }
            NumberForm::Abs(operand) => {
                format!("the absolute value of {}", self.describe_operand(operand)?)
            }
            NumberForm::Extremum(extremum, operands) => {
                let phrases = operands.iter().map(|operand| self.describe_operand(operand));
                let word = get_extremum_word(*extremum);
                format!("the {word} of {}", join_list(phrases.collect::<Option<Vec<_>>>()?, "and"))
            }
            NumberForm::LinksByMove(moves) => {
                format!("the number of moves that go {}, either way", describe_moves(moves))
            }
            NumberForm::LinksBetween(first, second) => {
                let (first, second) = (self.describe_set(first)?, self.describe_set(second)?);
                format!("the number of moves between {first} and {second}")
            }
            NumberForm::Indicator(rule) => format!("(1 if {}, else 0)", self.describe_rule(rule)?),
            NumberForm::If(condition, body) => {
                let (number, clause) =
                    (self.describe_number(body)?, self.describe_rule(condition)?);
                format!("({number} if {clause}, else 0)")
            }
            NumberForm::Sum(families, body) => self.describe_aggregate("sum", families, body)?,
            NumberForm::ExtremumOver { extremum, families, condition: None, body } => {
                let noun = format!("{} value", get_extremum_word(*extremum));
                self.describe_aggregate(&noun, families, body)?
            }
            NumberForm::Element(values, index) => {
                let (index, list) = (self.describe_number(index)?, join_list(values.iter(), "and"));
                format!("item {index} of the list {list}")
            }
            _ => return None,
        })
    }

    /// `operand`, in parentheses unless it is atomic or a product.
    fn describe_operand(&self, operand: &Number) -> Option<String> {
        let phrase = self.describe_number(operand)?;
        let needs_parentheses = fold_constant(operand).is_none()
            && match &*operand.form {
                NumberForm::Chain(_, operations) => {
                    operations.iter().any(|(operator, _)| *operator != Operator::Multiply)
                }
                NumberForm::Sum(..)
                | NumberForm::ExtremumOver { .. }
                | NumberForm::Extremum(..)
                | NumberForm::Abs(_) => true,
                _ => false,
            };
        Some(if needs_parentheses { format!("({phrase})") } else { phrase })
    }

    fn describe_aggregate(&self, noun: &str, families: &[Family], body: &Number) -> Option<String> {
        let scope = self.enter_loop(families, "and")?;
        let term = scope.inner.describe_operand(body)?;
        Some(format!("the {noun}, over each {}, of {term}", scope.members))
    }

    fn describe_total(&self, weight: &str, set: &Set) -> Option<String> {
        let squares = self.describe_set(set)?;
        Some(if self.is_single_square(set) {
            format!("the {weight} of {squares}")
        } else {
            format!("the sum of the {weight}s of {squares}")
        })
    }
}

/// The value of `number`, if it is arithmetic on literals and parameters.
pub fn fold_constant(number: &Number) -> Option<i64> {
    match &*number.form {
        NumberForm::Literal(value) => Some(*value),
        NumberForm::Chain(first, operations) => {
            operations.iter().try_fold(fold_constant(first)?, |value, (operator, operand)| {
                apply_operator(value, *operator, fold_constant(operand)?).ok()
            })
        }
        _ => None,
    }
}

fn get_extremum_word(extremum: Extremum) -> &'static str {
    if extremum == Extremum::Min { "least" } else { "greatest" }
}

fn get_operator_word(operator: Operator) -> &'static str {
    match operator {
        Operator::Add => "plus",
        Operator::Subtract => "minus",
        Operator::Multiply => "times",
        Operator::DivideExactly => "divided by",
        Operator::FloorDivide => "divided, rounding down, by",
        Operator::Remainder => "modulo",
    }
}

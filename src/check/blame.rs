//! Explains why a rule is violated, and collects the squares involved.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{MAX_REPORTED_SQUARES, Violation, join_truncated};
use crate::board::{Board, Moves, Square, SquareSet};
use crate::model::eval::{Evaluator, Member, find_reachable};
use crate::model::expr::{Family, Number, NumberForm, Rule, RuleForm, Set};
use crate::util::error::Result;

/// `rule` must be false under `evaluator`, which has the variables of `depth` loops bound.
pub fn explain_violation(
    evaluator: &mut Evaluator,
    board: &Board,
    rule: &Rule,
    depth: usize,
) -> Result<Violation> {
    let mut explainer = Explainer { board, details: Vec::new(), squares: Vec::new(), depth };
    explainer.explain_rule(evaluator, rule)?;
    let detail = join_truncated(explainer.details.into_iter().unique(), "; ");
    Ok(Violation::new(rule.span.text(), detail, explainer.squares.into_iter().sorted().dedup()))
}

struct Explainer<'a> {
    board: &'a Board,
    details: Vec<String>,
    squares: Vec<Square>,
    /// The number of enclosing loops.
    depth: usize,
}

impl Explainer<'_> {
    /// `rule` must be false.
    fn explain_rule(&mut self, evaluator: &mut Evaluator, rule: &Rule) -> Result<()> {
        let detail = match &*rule.form {
            RuleForm::For(families, body) => {
                self.depth += 1;
                evaluator.for_each_member(families, |inner| {
                    if inner.evaluate_rule(body)? { Ok(()) } else { self.explain_rule(inner, body) }
                })?;
                self.depth -= 1;
                return Ok(());
            }
            RuleForm::And(operands) => {
                // The first false operand guards the others, which may be errors.
                let operand = evaluator.find_operand(operands, false)?;
                return self.explain_rule(evaluator, operand.expect("the conjunction is false"));
            }
            RuleForm::Or(operands) => match operands.as_slice() {
                // An implication, or the body of a loop with `where`.
                [premise, conclusion] if matches!(*premise.form, RuleForm::Not(_)) => {
                    return self.explain_rule(evaluator, conclusion);
                }
                _ => "none of its alternatives holds".into(),
            },
            RuleForm::NoAttack(attackers, targets) => {
                self.explain_attacks(evaluator.find_attacks(attackers, targets)?);
                return Ok(());
            }
            RuleForm::Compare(left, _, right) => self
                .describe_operands(evaluator, left, right)?
                .unwrap_or_else(|| "it is false".into()),
            RuleForm::Subset(subset, superset) => {
                let missing =
                    evaluator.evaluate_set(subset)?.difference(&evaluator.evaluate_set(superset)?);
                format!("`{}` lacks {}", superset.span.text(), self.report_squares(&missing))
            }
            RuleForm::SetEquality { equal: false, .. } => "the two sets are equal".into(),
            RuleForm::SetEquality { left, right, .. } => {
                let difference = evaluator.get_symmetric_difference(left, right)?;
                format!("they differ at {}", self.report_squares(&difference))
            }
            RuleForm::Not(operand) => self.describe_true_rule(evaluator, operand)?,
            RuleForm::Exists(families, _) => {
                let names = families.iter().map(|family| family.span.text()).join(", ");
                format!("no member of `{names}` satisfies it")
            }
            RuleForm::Connected(set, moves) => self.describe_components(evaluator, set, moves)?,
            RuleForm::AllDifferent { families, condition, body } => {
                self.describe_duplicates(evaluator, families, condition.as_ref(), body)?
            }
        };
        let members = (0..self.depth)
            .filter_map(|variable| self.describe_member(evaluator.get_member(variable)))
            .join(", ");
        self.details.push(if members.is_empty() {
            detail
        } else {
            format!("for {members}, {detail}")
        });
        Ok(())
    }

    fn explain_attacks(&mut self, mut attacks: Vec<(Square, Square)>) {
        attacks.sort_unstable();
        attacks.dedup();
        for &(attacker, target) in &attacks {
            self.squares.extend([attacker, target]);
            let is_mutual = attacks.binary_search(&(target, attacker)).is_ok();
            if !is_mutual {
                self.details.push(format!("{attacker} attacks {target}"));
            } else if attacker < target {
                self.details.push(format!("{attacker} and {target} attack each other"));
            }
        }
    }

    /// Describes the operand of a violated `not`.
    fn describe_true_rule(&mut self, evaluator: &mut Evaluator, rule: &Rule) -> Result<String> {
        let mut detail = format!("`{}` holds", rule.span.text());
        match &*rule.form {
            RuleForm::Compare(left, _, right) => {
                if let Some(values) = self.describe_operands(evaluator, left, right)? {
                    detail = format!("{detail}, as {values}");
                }
            }
            RuleForm::Subset(set, _) | RuleForm::Connected(set, _) => {
                self.report_squares(&evaluator.evaluate_set(set)?);
            }
            _ => {}
        }
        Ok(detail)
    }

    fn describe_components(
        &mut self,
        evaluator: &mut Evaluator,
        set: &Set,
        moves: &Moves,
    ) -> Result<String> {
        let squares = evaluator.evaluate_set(set)?;
        let root = squares.iter(self.board).next().expect("an empty set is connected");
        let component = find_reachable(&SquareSet::single(root), &squares, moves, self.board)?;
        let unreachable = self.report_squares(&squares.difference(&component));
        Ok(format!("no path in `{}` leads from {root} to {unreachable}", set.span.text()))
    }

    fn describe_duplicates(
        &mut self,
        evaluator: &mut Evaluator,
        families: &[Family],
        condition: Option<&Rule>,
        body: &Number,
    ) -> Result<String> {
        let mut members_by_value: BTreeMap<i64, Vec<Member>> = BTreeMap::new();
        evaluator.for_each_member(families, |inner| {
            if condition.map_or(Ok(true), |condition| inner.evaluate_rule(condition))? {
                let member = inner.get_member(self.depth).clone();
                members_by_value.entry(inner.evaluate_number(body)?).or_default().push(member);
            }
            Ok(())
        })?;
        let mut details = Vec::new();
        for (value, members) in members_by_value.iter().filter(|(_, members)| members.len() > 1) {
            let names = members.iter().filter_map(|member| self.describe_member(member));
            let names = match names.collect_vec() {
                names if names.is_empty() => format!("{} colors", members.len()),
                names => join_truncated(names, " and "),
            };
            details.push(format!("`{}` is {value} for {names}", body.span.text()));
        }
        Ok(join_truncated(details, "; "))
    }

    /// The values of the sides of a comparison, unless both are literals.
    fn describe_operands(
        &mut self,
        evaluator: &mut Evaluator,
        left: &Number,
        right: &Number,
    ) -> Result<Option<String>> {
        let mut descriptions = Vec::new();
        for number in [left, right] {
            if let NumberForm::Count(set)
            | NumberForm::Steps(set)
            | NumberForm::WeightedCount(_, set) = &*number.form
            {
                self.report_squares(&evaluator.evaluate_set(set)?);
            }
            let (text, value) =
                (number.span.text(), evaluator.evaluate_number(number)?.to_string());
            if text != value {
                descriptions.push(format!("`{text}` is {value}"));
            }
        }
        Ok(if descriptions.is_empty() { None } else { Some(descriptions.join(" and ")) })
    }

    fn describe_member(&mut self, member: &Member) -> Option<String> {
        match member {
            Member::Number(value) => Some(value.to_string()),
            Member::Squares(squares) if squares.len(self.board) == 1 => {
                Some(self.report_squares(squares))
            }
            Member::Squares(squares) => {
                let (first, last) = squares.iter(self.board).minmax().into_option()?;
                Some(format!("the squares from {first} to {last}"))
            }
            Member::Line(line) => Some(format!("the line from {}", line.square)),
            Member::Kind(_) => None,
        }
    }

    /// Adds `squares` to the violation, and returns their names.
    fn report_squares(&mut self, squares: &SquareSet) -> String {
        self.squares.extend(squares.iter(self.board).take(MAX_REPORTED_SQUARES));
        join_truncated(squares.iter(self.board), ", ")
    }
}

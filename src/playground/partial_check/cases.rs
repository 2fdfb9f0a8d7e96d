//! Splits a violated rule into its violated cases, one for each iteration of its loops.

use super::BoundsEvaluator;
use crate::board::Square;
use crate::check::explain_violation;
use crate::model::describe::Describer;
use crate::model::eval::{Evaluator, Member};
use crate::model::expr::{Family, FamilyForm, Rule, RuleForm};
use crate::model::{Placement, Puzzle};
use crate::util::error::Result;

pub struct Case {
    /// Whether the case is violated on every extension of the placement.
    pub is_permanent: bool,
    /// The members of the loops, such as "row 3".
    pub members: Option<String>,
    /// What the board has instead, such as "row 3 has 3 stars".
    pub clause: Option<String>,
    pub squares: Vec<Square>,
}

/// `rule` must be false on `placement`.
pub fn list_violated_cases(
    puzzle: &Puzzle,
    placement: &Placement,
    rule: &Rule,
) -> Result<Vec<Case>> {
    let mut collector = CaseCollector {
        puzzle,
        evaluator: puzzle.create_evaluator(placement),
        bounds: BoundsEvaluator::new(puzzle, placement),
        depth: 0,
        cases: Vec::new(),
    };
    collector.visit_rule(rule, &Describer::new(puzzle), true)?;
    Ok(collector.cases)
}

/// Keeps the same loop variables bound in both of its evaluators.
struct CaseCollector<'a> {
    puzzle: &'a Puzzle,
    evaluator: Evaluator<'a>,
    bounds: BoundsEvaluator<'a>,
    /// The number of enclosing loops.
    depth: usize,
    cases: Vec<Case>,
}

impl CaseCollector<'_> {
    /// `rule` must be false. `is_required` says that it applies to every extension.
    fn visit_rule(&mut self, rule: &Rule, describer: &Describer, is_required: bool) -> Result<()> {
        match &*rule.form {
            RuleForm::For(families, body) => {
                for family in families {
                    self.visit_family(family, body, describer, is_required)?;
                }
            }
            RuleForm::And(operands) => {
                for operand in operands {
                    if !self.evaluator.evaluate_rule(operand)? {
                        self.visit_rule(operand, describer, is_required)?;
                        // A constant operand guards those after it, which may be errors.
                        if operand.constant {
                            break;
                        }
                    }
                }
            }
            // An implication, or the body of a loop with `where`.
            RuleForm::Or(operands)
                if let [negation, conclusion] = operands.as_slice()
                    && matches!(*negation.form, RuleForm::Not(_)) =>
            {
                let is_premise_certain = self.bounds.evaluate_rule(negation)? == Some(false);
                self.visit_rule(conclusion, describer, is_required && is_premise_certain)?;
            }
            _ => self.add_case(rule, describer, is_required)?,
        }
        Ok(())
    }

    fn visit_family(
        &mut self,
        family: &Family,
        body: &Rule,
        describer: &Describer,
        is_required: bool,
    ) -> Result<()> {
        let certain_squares = match &*family.form {
            FamilyForm::Squares(set) => Some(self.bounds.evaluate_set(set)?.lower),
            _ => None,
        };
        let members = self.evaluator.list_members(family)?;
        let iteration_count =
            self.evaluator.check_iteration_count(members.len() as u64, &family.span)?;
        self.depth += 1;
        for member in members {
            self.evaluator.bind(member.clone(), iteration_count);
            if !self.evaluator.evaluate_rule(body)? {
                let is_certain = match (&member, &certain_squares) {
                    (Member::Squares(single), Some(certain)) => {
                        single.iter(&self.puzzle.board).all(|square| certain.contains(square))
                    }
                    _ => true,
                };
                let inner = describer.bind_member(family, &member);
                self.bounds.evaluator.bind(member, iteration_count);
                self.visit_rule(body, &inner, is_required && is_certain)?;
                self.bounds.evaluator.unbind();
            }
            self.evaluator.unbind();
        }
        self.depth -= 1;
        Ok(())
    }

    fn add_case(&mut self, rule: &Rule, describer: &Describer, is_required: bool) -> Result<()> {
        let violation =
            explain_violation(&mut self.evaluator, &self.puzzle.board, rule, self.depth)?;
        let clause = match &*rule.form {
            RuleForm::NoAttack(..) => Some(violation.detail),
            RuleForm::Compare(left, _, right) => {
                let mut clauses = Vec::new();
                for number in [left, right].into_iter().filter(|number| !number.constant) {
                    clauses.extend(describer.describe_value(number, &mut self.evaluator)?);
                }
                (!clauses.is_empty()).then(|| clauses.join(", and "))
            }
            _ => None,
        };
        self.cases.push(Case {
            is_permanent: is_required && self.bounds.evaluate_rule(rule)? == Some(false),
            members: describer.describe_members(),
            clause,
            squares: violation.squares,
        });
        Ok(())
    }
}

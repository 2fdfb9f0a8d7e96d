//! Grounds rules. Negations are pushed inward, so that equivalent wordings share a normal form.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Unroller;
use crate::ground::{ConstraintId, Sum, Term};
use crate::model::expr::{Family, Number, Rule, RuleForm};
use crate::util::error::{Result, Span};

/// An operand of `all_different`, which counts only if `is_member` holds.
struct OptionalOperand {
    is_member: ConstraintId,
    value: Sum,
    lower_bound: i64,
    upper_bound: i64,
}

impl Unroller<'_> {
    /// The constraint that `rule` has the value `truth`.
    pub(super) fn ground_rule(&mut self, rule: &Rule, truth: bool) -> Result<ConstraintId> {
        if rule.constant {
            return Ok(ConstraintId::from_bool(self.constants.evaluate_rule(rule)? == truth));
        }
        if truth && let Some(constraint) = self.ground_line_rule(rule)? {
            return Ok(constraint);
        }
        // `constraint` states that `rule` has the value `polarity`.
        let (constraint, polarity) = match &*rule.form {
            RuleForm::Compare(left, comparison, right) => {
                let constraint = self.ground_comparison(left, *comparison, right, truth);
                (constraint.map_err(|error| error.at(&rule.span))?, truth)
            }
            RuleForm::Subset(inner, outer) => {
                let (inner, outer) = (self.ground_set(inner)?, self.ground_set(outer)?);
                match self.ground.as_constant(inner) {
                    Some(square) if !truth && square.len(&self.puzzle.board) == 1 => {
                        (self.make_disjoint(square.clone(), outer), false)
                    }
                    _ => (self.ground.make_subset(inner, outer), true),
                }
            }
            RuleForm::SetEquality { left, right, equal } => {
                let (left, right) = (self.ground_set(left)?, self.ground_set(right)?);
                let inclusions =
                    [self.ground.make_subset(left, right), self.ground.make_subset(right, left)];
                (self.ground.make_all(inclusions), *equal)
            }
            RuleForm::NoAttack(attackers, targets) => {
                let (attackers, targets) = (self.ground_set(attackers)?, self.ground_set(targets)?);
                (self.ground.make_no_attack(attackers, targets), true)
            }
            RuleForm::Not(inner) => (self.ground_rule(inner, !truth)?, truth),
            RuleForm::Or(operands) if truth => (self.ground_disjunction(operands, true)?, true),
            RuleForm::Or(operands) => (self.ground_conjunction(operands, false)?, false),
            RuleForm::And(operands) if truth => (self.ground_conjunction(operands, true)?, true),
            RuleForm::And(operands) => (self.ground_disjunction(operands, false)?, false),
            RuleForm::For(families, body) => (self.ground_for_all(families, body, true)?, true),
            RuleForm::Exists(families, body) => {
                (self.ground_for_all(families, body, false)?, false)
            }
            RuleForm::Connected(set, moves) => {
                let set = self.ground_set(set)?;
                let constraint = self.ground.make_connected(set, moves.clone());
                (constraint.map_err(|error| error.at(&rule.span))?, true)
            }
            RuleForm::AllDifferent { families, condition, body } => {
                let constraint =
                    self.ground_all_different(families, condition.as_ref(), body, &rule.span);
                (constraint.map_err(|error| error.at(&rule.span))?, true)
            }
        };
        Ok(if polarity == truth { constraint } else { self.ground.negate(constraint) })
    }

    /// Some operand has the value `truth`. It short-circuits, as in `i == n or at(i + 1, 1) in Q`.
    fn ground_disjunction(&mut self, operands: &[Rule], truth: bool) -> Result<ConstraintId> {
        let mut disjuncts = Vec::new();
        for operand in operands {
            match self.ground_rule(operand, truth)? {
                ConstraintId::TRUE => return Ok(ConstraintId::TRUE),
                disjunct => disjuncts.push(disjunct),
            }
        }
        Ok(self.ground.make_any(&disjuncts))
    }

    /// Every operand has the value `truth`. It short-circuits too.
    fn ground_conjunction(&mut self, operands: &[Rule], truth: bool) -> Result<ConstraintId> {
        let mut conjuncts = Vec::new();
        for operand in operands {
            match self.ground_rule(operand, truth)? {
                ConstraintId::FALSE => return Ok(ConstraintId::FALSE),
                conjunct => conjuncts.push(conjunct),
            }
        }
        Ok(self.ground.make_all(conjuncts))
    }

    /// `body` has the value `truth` for every member of `families`.
    fn ground_for_all(
        &mut self,
        families: &[Family],
        body: &Rule,
        truth: bool,
    ) -> Result<ConstraintId> {
        let mut conjuncts = Vec::new();
        self.for_each_member(families, |unroller, is_absent| {
            let constraint = unroller.ground_rule(body, truth)?;
            conjuncts.push(match is_absent {
                ConstraintId::FALSE => constraint,
                _ => unroller.ground.make_any(&[is_absent, constraint]),
            });
            Ok(())
        })?;
        Ok(self.ground.merge_all(conjuncts))
    }

    fn ground_all_different(
        &mut self,
        families: &[Family],
        condition: Option<&Rule>,
        body: &Number,
        span: &Span,
    ) -> Result<ConstraintId> {
        let mut operands = Vec::new();
        self.for_each_member(families, |unroller, is_absent| {
            let condition = unroller.ground_condition(condition)?;
            if condition != ConstraintId::FALSE {
                let is_present = unroller.ground.make_not(is_absent);
                let is_member = unroller.ground.make_all([is_present, condition]);
                let value = unroller.ground_number(body)?;
                let value = unroller.ground.simplify_sum(value)?;
                let (lower_bound, upper_bound) = unroller.ground.get_range(&value)?;
                operands.push(OptionalOperand { is_member, value, lower_bound, upper_bound });
            }
            Ok(())
        })?;
        let pair_count = (operands.len() as u64).pow(2) / 2;
        let domain_sizes =
            operands.iter().map(|operand| (operand.upper_bound - operand.lower_bound + 1) as u64);
        let value_count = domain_sizes.fold(0, u64::saturating_add);
        if value_count <= 4 * pair_count {
            self.constants.check_iteration_count(value_count, span)?;
            self.limit_each_value(&operands)
        } else {
            self.constants.check_iteration_count(pair_count, span)?;
            self.separate_each_pair(&operands)
        }
    }

    /// `all_different` as one at-most-one constraint per value.
    fn limit_each_value(&mut self, operands: &[OptionalOperand]) -> Result<ConstraintId> {
        let mut occurrences: BTreeMap<i64, Sum> = BTreeMap::new();
        for operand in operands {
            for value in operand.lower_bound..=operand.upper_bound {
                self.check_size()?;
                let is_equal = self.ground.make_linear(operand.value.clone(), value, value)?;
                let occurs = self.ground.make_all([operand.is_member, is_equal]);
                occurrences.entry(value).or_default().terms.push((Term::Indicator(occurs), 1));
            }
        }
        let mut conjuncts = Vec::new();
        for occurrence_count in occurrences.into_values() {
            conjuncts.push(self.ground.make_linear(occurrence_count, i64::MIN, 1)?);
        }
        Ok(self.ground.make_all(conjuncts))
    }

    /// `all_different` as one disequality per pair.
    fn separate_each_pair(&mut self, operands: &[OptionalOperand]) -> Result<ConstraintId> {
        let mut conjuncts = Vec::new();
        for [first, second] in operands.iter().array_combinations() {
            self.check_size()?;
            let is_equal =
                self.ground.make_linear(first.value.clone().plus(-1, &second.value)?, 0, 0)?;
            let is_violated = self.ground.make_all([first.is_member, second.is_member, is_equal]);
            conjuncts.push(self.ground.make_not(is_violated));
        }
        Ok(self.ground.make_all(conjuncts))
    }

    /// The `where` condition of a loop, or true if it has none.
    pub(super) fn ground_condition(&mut self, condition: Option<&Rule>) -> Result<ConstraintId> {
        condition.map_or(Ok(ConstraintId::TRUE), |condition| self.ground_rule(condition, true))
    }
}

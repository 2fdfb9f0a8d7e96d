//! Rules in words.

use super::moves::describe_moves;
use super::numbers::fold_constant;
use super::words::format_sentence;
use super::{Describer, Statement};
use crate::model::expr::{
    Comparison, Family, Number, NumberForm, Rule, RuleForm, Set, SetForm, SetOperator,
};

impl Describer<'_> {
    pub fn create_statement(&self, rule: &Rule) -> Statement {
        let sentence = self.describe_rule(rule).map(|clause| format_sentence(&clause));
        Statement { code: rule.span.text().into(), sentence }
    }

    /// A clause that is true exactly if `rule` is.
    pub(super) fn describe_rule(&self, rule: &Rule) -> Option<String> {
        Some(match &*rule.form {
            RuleForm::Compare(left, comparison, right) => {
                self.describe_comparison(left, *comparison, right)?
            }
            RuleForm::Subset(subset, superset) => self.describe_subset(subset, superset)?,
            RuleForm::SetEquality { left, right, equal } => match &*right.form {
                SetForm::Fixed(squares) if *equal && squares.is_all(&self.puzzle.board) => {
                    self.describe_subset(right, left)?
                }
                _ => {
                    let (left, right) = (self.describe_set(left)?, self.describe_set(right)?);
                    let verb = if *equal { "cover" } else { "do not cover" };
                    format!("{left} and {right} {verb} the same squares")
                }
            },
            RuleForm::NoAttack(attackers, targets) => {
                let attacker = self.get_member_noun(attackers)?.singular;
                let target = match self.get_member_noun(targets)? {
                    noun if noun.singular == attacker => "another".into(),
                    _ => self.describe_any_member(targets)?,
                };
                format!("no {attacker} attacks {target}")
            }
            RuleForm::Not(operand) => {
                format!("it is not true that {}", self.describe_nested_rule(operand)?)
            }
            RuleForm::Or(operands) => match operands.as_slice() {
                [negation, conclusion] if let RuleForm::Not(premise) = &*negation.form => {
                    let premise = self.describe_nested_rule(premise)?;
                    format!("if {premise}, then {}", self.describe_rule(conclusion)?)
                }
                _ => self.join_rules(operands, ", or ")?,
            },
            RuleForm::And(operands) => self.join_rules(operands, ", and ")?,
            RuleForm::For(families, body) => self.describe_universal(families, body)?,
            RuleForm::Exists(families, body) => {
                let scope = self.enter_loop(families, "or")?;
                format!("for some {}, {}", scope.members, scope.inner.describe_rule(body)?)
            }
            RuleForm::Connected(set, moves) => {
                let (set, moves) = (self.describe_set(set)?, describe_moves(moves));
                format!("{set} form one group, connected by moving {moves}")
            }
            RuleForm::AllDifferent { condition: Some(_), .. } => return None,
            RuleForm::AllDifferent { families, body, .. } => {
                let scope = self.enter_loop(families, "and")?;
                let number = scope.inner.describe_number(body)?;
                format!("for each {}, {number} is different", scope.members)
            }
        })
    }

    /// An operand of a connective, in parentheses if it has operands itself.
    fn describe_nested_rule(&self, rule: &Rule) -> Option<String> {
        let clause = self.describe_rule(rule)?;
        let is_compound = matches!(
            *rule.form,
            RuleForm::Or(_) | RuleForm::And(_) | RuleForm::For(..) | RuleForm::Exists(..)
        );
        Some(if is_compound { format!("({clause})") } else { clause })
    }

    fn join_rules(&self, rules: &[Rule], separator: &str) -> Option<String> {
        let clauses = rules.iter().map(|rule| self.describe_nested_rule(rule));
        Some(clauses.collect::<Option<Vec<_>>>()?.join(separator))
    }

    fn describe_universal(&self, families: &[Family], body: &Rule) -> Option<String> {
        let scope = self.enter_loop(families, "and")?;
        let clause = scope.inner.describe_rule(body)?;
        let inlined = match *body.form {
            RuleForm::Compare(..) => scope.inline_quantifier(&clause),
            _ => None,
        };
        Some(inlined.unwrap_or_else(|| format!("for each {}, {clause}", scope.members)))
    }

    fn describe_comparison(
        &self,
        left: &Number,
        comparison: Comparison,
        right: &Number,
    ) -> Option<String> {
        let (count_prefix, number_prefix) = match comparison {
            Comparison::Equal => ("exactly ", ""),
            Comparison::Unequal => ("not exactly ", "not "),
            Comparison::Less => ("fewer than ", "less than "),
            Comparison::AtMost => ("at most ", "at most "),
            Comparison::Greater => ("more than ", "more than "),
            Comparison::AtLeast => ("at least ", "at least "),
        };
        if let (NumberForm::Count(set), Some(count)) = (&*left.form, fold_constant(right)) {
            return self.describe_count(set, count_prefix, count);
        }
        let (left, right) = (self.describe_number(left)?, self.describe_number(right)?);
        Some(format!("{left} is {number_prefix}{right}"))
    }

    /// Says that `set` has `count` squares, with a `prefix` such as "at most ".
    pub(super) fn describe_count(&self, set: &Set, prefix: &str, count: i64) -> Option<String> {
        if let SetForm::Chain(first, operations) = &*set.form
            && let [(SetOperator::Intersection, second)] = operations.as_slice()
        {
            let (area, contents) = if first.constant { (first, second) } else { (second, first) };
            if matches!(*area.form, SetForm::Variable(_) | SetForm::Row(_) | SetForm::Col(_))
                && let Some(location) = self.describe_location(area)
            {
                let quantity = self.get_member_noun(contents)?.format_count(count);
                return Some(format!("{location} has {prefix}{quantity}"));
            }
        }
        let verb = if count == 1 { "is" } else { "are" };
        Some(format!("there {verb} {prefix}{}", self.get_member_noun(set)?.format_count(count)))
    }

    fn describe_subset(&self, subset: &Set, superset: &Set) -> Option<String> {
        let subject = match &*subset.form {
            _ if self.is_single_square(subset) => self.describe_set(subset)?,
            SetForm::Union(operands) if operands.iter().all(|set| self.is_single_square(set)) => {
                format!("each of {}", self.describe_set(subset)?)
            }
            _ => format!("every {}", self.get_member_noun(subset)?.singular),
        };
        let predicate = match &*superset.form {
            SetForm::Empty => "is empty".into(),
            SetForm::Kinds(_) if self.puzzle.tour.is_some() => "is visited".into(),
            SetForm::Kinds(_) | SetForm::Color(..) => {
                format!("has {}", self.describe_any_member(superset)?)
            }
            SetForm::Attacked(attackers) => {
                format!("is attacked by {}", self.describe_any_member(attackers)?)
            }
            _ if self.describe_location(superset).is_some() => {
                format!("is {}", self.describe_position(superset)?)
            }
            _ => format!("is {}", self.describe_any_member(superset)?),
        };
        Some(format!("{subject} {predicate}"))
    }
}

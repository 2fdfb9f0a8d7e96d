//! Simplifies a formula under a partial assignment, by unit propagation.

use crate::encode::{Formula, Gates, Linear, Lit, WeightedSum};
use crate::util::cancellation::{Stop, Work};
use crate::util::error::Result;

const WORK_PER_LITERAL: Work = 5;
const CONSTRAINTS_PER_POLL: usize = 1 << 14;

pub struct PartialAssignment {
    values: Vec<Option<bool>>,
    assigned_count: usize,
}

impl PartialAssignment {
    /// Only variable 0, the constant, has a value.
    pub fn new(variable_count: u32) -> Self {
        let values = (0..=variable_count).map(|variable| (variable == 0).then_some(true));
        Self { values: values.collect(), assigned_count: 0 }
    }

    /// Makes `lit` true. Its variable must have no value.
    pub fn assign(&mut self, lit: Lit) {
        self.values[lit.variable() as usize] = Some(!lit.is_negative());
        self.assigned_count += 1;
    }

    /// The constant value of `lit`, or else `lit` itself.
    #[inline]
    pub fn substitute(&self, lit: Lit) -> Lit {
        let value = self.values[lit.variable() as usize];
        value.map_or(lit, |value| Lit::constant(value != lit.is_negative()))
    }

    pub fn substitute_sum(&self, mut constant: i64, terms: &[(Lit, i64)]) -> WeightedSum {
        let mut open_terms = Vec::new();
        for &(lit, weight) in terms {
            match self.substitute(lit) {
                Lit::TRUE => constant += weight,
                Lit::FALSE => {}
                _ => open_terms.push((lit, weight)),
            }
        }
        WeightedSum { constant, terms: open_terms }
    }

    /// Extends this assignment by what it implies, and returns the clauses and linear constraints that
    /// remain. They keep the numbering of `formula`, and have no assigned variable.
    pub fn reduce(&mut self, formula: &Formula, stop: &Stop) -> Result<Formula> {
        let mut reduced = None;
        loop {
            let previous_count = self.assigned_count;
            let next = self.run_pass(reduced.as_ref().unwrap_or(formula), stop)?;
            if self.assigned_count == previous_count {
                return Ok(next);
            }
            reduced = Some(next);
        }
    }

    /// Gates are in topological order, so the first pass evaluates nearly all whose inputs have values.
    fn run_pass(&mut self, formula: &Formula, stop: &Stop) -> Result<Formula> {
        let mut reduced = Formula::default();
        reduced.variable_count = formula.variable_count;
        let mut open_literals = Vec::new();
        for (index, clause) in formula.clauses().enumerate() {
            if index.is_multiple_of(CONSTRAINTS_PER_POLL) {
                stop.check()?;
            }
            let literals = clause.iter().map(|&lit| self.substitute(lit));
            if literals.clone().any(|lit| lit == Lit::TRUE) {
                continue;
            }
            open_literals.clear();
            open_literals.extend(literals.filter(|&lit| lit != Lit::FALSE));
            match open_literals[..] {
                [unit] => self.assign(unit),
                _ => reduced.push_clause(&open_literals),
            }
        }
        for (index, linear) in formula.linears.iter().enumerate() {
            if index.is_multiple_of(CONSTRAINTS_PER_POLL) {
                stop.check()?;
            }
            self.reduce_linear(linear, &mut reduced);
        }
        stop.poll(formula.literal_count() * WORK_PER_LITERAL)?;
        Ok(reduced)
    }

    fn reduce_linear(&mut self, linear: &Linear, reduced: &mut Formula) {
        let condition = self.substitute(linear.condition);
        if condition == Lit::FALSE {
            return;
        }
        let sum = self.substitute_sum(0, &linear.terms);
        if condition == Lit::TRUE {
            let max_value = sum.max_value();
            for &(lit, weight) in &sum.terms {
                if sum.constant + weight > linear.upper {
                    self.assign(!lit);
                } else if max_value - weight < linear.lower {
                    self.assign(lit);
                }
            }
        }
        reduced.require(condition, sum, linear.lower, linear.upper);
    }
}

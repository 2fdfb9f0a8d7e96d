//! Removes the duplicate constraints and the large weights that contracting variables leaves.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Formula, Gates, Linear, Lit, WeightedSum};
use crate::util::cancellation::Stop;
use crate::util::error::Result;

/// A term is replaced by binary clauses only in a constraint with at most this many terms.
const MAX_EXPANDED_TERM_COUNT: usize = 32;
/// The number of constraints between two checks for cancellation.
const POLL_INTERVAL: usize = 64;

impl Formula {
    /// Keeps the set of models. The formula must have no valid inequalities.
    pub(super) fn remove_redundancy(&mut self, stop: &Stop) -> Result<()> {
        let (clauses, linears) = self.take_constraints();
        let mut known_clauses = FxHashSet::default();
        for index in 0..clauses.list_count() {
            if index.is_multiple_of(POLL_INTERVAL) {
                stop.check()?;
            }
            let clause = clauses.get(index);
            if known_clauses.insert(clause.iter().copied().sorted_unstable().collect_vec()) {
                self.push_clause(clause);
            }
        }
        let mut known_linears = FxHashSet::default();
        for (index, linear) in linears.into_iter().enumerate() {
            if index.is_multiple_of(POLL_INTERVAL) {
                stop.check()?;
            }
            let terms = linear.terms.iter().copied().sorted_unstable().collect_vec();
            if known_linears.insert((linear.condition, terms, linear.lower, linear.upper)) {
                self.add_with_reduced_weights(linear);
            }
        }
        Ok(())
    }

    /// Adds `linear`, as a cardinality constraint if clauses and a common divisor make it one.
    fn add_with_reduced_weights(&mut self, linear: Linear) {
        let Linear { condition, mut terms, lower, upper } = linear;
        for (lit, _) in terms.extract_if(.., |&mut (_, weight)| weight > upper) {
            self.add_clause(&[!condition, !lit]);
        }
        // A term that reaches the upper bound by itself excludes each of the others.
        while lower == 0
            && upper > 1
            && terms.len() <= MAX_EXPANDED_TERM_COUNT
            && let Some(index) = terms.iter().position(|&(_, weight)| weight == upper)
        {
            let (lit, _) = terms.remove(index);
            for &(other, _) in &terms {
                self.add_clause(&[!condition, !lit, !other]);
            }
        }
        let divisor = terms.iter().map(|&(_, weight)| weight).fold(0, num_integer::gcd).max(1);
        let divide = |(lit, weight): (Lit, i64)| (lit, weight / divisor);
        let sum = WeightedSum::new(0, terms.into_iter().map(divide));
        self.require(condition, sum, num_integer::div_ceil(lower, divisor), upper / divisor);
    }
}

//! Bounds propagation for linear sums.

use super::domains::{Bound, Conflict, Domains, Interval, PropagationResult};
use super::expression::{Set, Sum, Term};
use super::step_set::StepSet;
use super::step_sums::SummedCells;
use crate::board::bitboard::Bitboard;

/// How far a value may be from each of its current bounds.
#[derive(Clone, Copy)]
struct Slack {
    above_min: i64,
    below_max: i64,
}

impl<const W: usize> Sum<W> {
    pub fn get_bounds(&self, domains: &Domains<W>) -> Interval {
        let mut bounds = Interval { min: self.constant, max: self.constant };
        for (term, coefficient) in &self.terms {
            let Interval { min, max } = term.get_bounds(domains);
            bounds.min += (min * coefficient).min(max * coefficient);
            bounds.max += (min * coefficient).max(max * coefficient);
        }
        bounds
    }

    /// Propagates `lower <= self <= upper`.
    pub fn propagate_bounds(
        &self,
        domains: &mut Domains<W>,
        lower: i64,
        upper: i64,
    ) -> PropagationResult {
        let Interval { min, max } = self.get_bounds(domains);
        if min.max(lower) > max.min(upper) {
            return Err(Conflict);
        }
        if lower <= min && max <= upper {
            return Ok(());
        }
        let slack = Slack { above_min: upper.min(max) - min, below_max: max - lower.max(min) };
        let negated_slack = Slack { above_min: slack.below_max, below_max: slack.above_min };
        for (term, coefficient) in &self.terms {
            let term_slack = if *coefficient > 0 { slack } else { negated_slack };
            term.propagate_slack(domains, term_slack, coefficient.abs())?;
        }
        Ok(())
    }

    /// Propagates that the sum is outside `forbidden`.
    pub fn exclude_range(
        &self,
        domains: &mut Domains<W>,
        forbidden: Interval,
    ) -> PropagationResult {
        let Interval { min, max } = self.get_bounds(domains);
        if min >= forbidden.min {
            return self.propagate_bounds(domains, forbidden.max + 1, max);
        }
        if max <= forbidden.max {
            return self.propagate_bounds(domains, min, forbidden.min - 1);
        }
        if let Some(cell) = self.as_step_variable(domains) {
            let allowed = (domains.step_sets[cell] - StepSet::up_to(forbidden.max))
                | StepSet::up_to(forbidden.min - 1);
            return domains.restrict_step_set(cell, allowed);
        }
        Ok(())
    }

    /// The cell whose step number equals the sum, if it has a step set.
    pub fn as_step_variable(&self, domains: &Domains<W>) -> Option<usize> {
        let ([(Term::Steps(set), 1)], 0) = (&self.terms[..], self.constant) else { return None };
        let SummedCells { required, possible } = get_summed_cells(set, domains);
        let is_variable = !domains.step_sets.is_empty() && required == possible;
        required.first().filter(|_| is_variable && required.len() == 1)
    }

    /// The cells whose domains can affect the value.
    pub fn get_scope(&self, board: Bitboard<W>) -> Bitboard<W> {
        let mut scope = Bitboard::EMPTY;
        for (term, _) in &self.terms {
            scope |= match term {
                Term::Count(set) | Term::Steps(set) => set.get_scope(board, board),
                Term::Indicator(constraint) => constraint.get_scope(board),
            };
        }
        scope
    }
}

impl<const W: usize> Term<W> {
    fn get_bounds(&self, domains: &Domains<W>) -> Interval {
        match self {
            Self::Count(set) => Interval {
                min: set.get_bound(domains, Bound::Lower).len(),
                max: set.get_bound(domains, Bound::Upper).len(),
            },
            Self::Steps(set) => get_summed_cells(set, domains).get_bounds(domains),
            Self::Indicator(constraint) => match constraint.evaluate(domains) {
                Some(value) => Interval { min: value.into(), max: value.into() },
                None => Interval { min: 0, max: 1 },
            },
        }
    }

    /// Propagates that `weight * self` is within `slack` of its bounds. `weight` is positive.
    fn propagate_slack(
        &self,
        domains: &mut Domains<W>,
        slack: Slack,
        weight: i64,
    ) -> PropagationResult {
        let is_at_max = slack.below_max < weight;
        let is_at_min = slack.above_min < weight;
        match self {
            Self::Steps(set) => {
                let cells = get_summed_cells(set, domains);
                let Interval { min, max } = cells.get_bounds(domains);
                let (min, max) = (max - slack.below_max / weight, min + slack.above_min / weight);
                cells.propagate_bounds(domains, Interval { min, max })
            }
            _ if !is_at_min && !is_at_max => Ok(()),
            Self::Count(set) => {
                let undetermined =
                    set.get_bound(domains, Bound::Upper) - set.get_bound(domains, Bound::Lower);
                set.force(domains, undetermined, is_at_max)
            }
            Self::Indicator(constraint) => match constraint.evaluate(domains) {
                Some(_) => Ok(()),
                None => constraint.enforce(domains, is_at_max),
            },
        }
    }
}

fn get_summed_cells<const W: usize>(set: &Set<W>, domains: &Domains<W>) -> SummedCells<W> {
    SummedCells {
        required: set.get_bound(domains, Bound::Lower),
        possible: set.get_bound(domains, Bound::Upper),
    }
}

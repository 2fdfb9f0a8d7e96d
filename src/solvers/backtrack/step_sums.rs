//! Bounds on the sum of the step numbers of a set of cells, which are all different.

use super::domains::{Domains, Interval, PropagationResult};
use super::step_set::StepSet;
use crate::board::bitboard::Bitboard;

/// The extreme sums of a relaxation, in which each cell keeps only one of its bounds, and takes a
/// distinct step that some cell of its parity can have. A greedy choice in any order is optimal.
struct DistinctSums {
    total: Interval,
    /// The greatest step in the least sum, and the least step in the greatest, of unassigned cells.
    max_low_step: i64,
    min_high_step: i64,
}

impl DistinctSums {
    /// Requires step sets. Both sums tighten monotonically with the domains.
    fn new<const W: usize>(domains: &Domains<W>, cells: Bitboard<W>) -> Self {
        let (mut unassigned, mut assigned_total, mut assigned_steps) = (cells, 0, StepSet::EMPTY);
        let (mut unions, mut has_mixed_parity) = ([StepSet::<W>::EMPTY; 2], false);
        for cell in cells.cells() {
            let (steps, Interval { min, max }) = (domains.step_sets[cell], domains.steps[cell]);
            if min == max {
                unassigned.remove(cell);
                assigned_total += min;
                assigned_steps |= steps;
            } else {
                has_mixed_parity |= steps.intersects(StepSet::ODD) && steps & StepSet::ODD != steps;
                unions[min as usize % 2] |= steps;
            }
        }
        if has_mixed_parity {
            unions = [unions[0] | unions[1]; 2];
        }
        let total = Interval { min: assigned_total, max: assigned_total };
        let mut sums = Self { total, max_low_step: 0, min_high_step: i64::from(u32::MAX) };
        let (mut low_steps, mut high_steps) = (assigned_steps, assigned_steps);
        for cell in unassigned.cells() {
            let Interval { min, max } = domains.steps[cell];
            let available = unions[min as usize % 2];
            // If no step is left, the domains have no solution, and any bound is valid.
            let low = (available - low_steps - StepSet::up_to(min - 1)).min().unwrap_or(max);
            let high = ((available - high_steps) & StepSet::up_to(max)).max().unwrap_or(min);
            low_steps |= StepSet::single(low);
            high_steps |= StepSet::single(high);
            sums.total = Interval { min: sums.total.min + low, max: sums.total.max + high };
            sums.max_low_step = sums.max_low_step.max(low);
            sums.min_high_step = sums.min_high_step.min(high);
        }
        sums
    }
}

/// The visited cells that a sum must include, and those that it may include.
#[derive(Clone, Copy)]
pub struct SummedCells<const W: usize> {
    pub required: Bitboard<W>,
    pub possible: Bitboard<W>,
}

impl<const W: usize> SummedCells<W> {
    pub fn get_bounds(self, domains: &Domains<W>) -> Interval {
        if self.has_distinct_sums(domains) {
            DistinctSums::new(domains, self.required).total
        } else {
            self.sum_cell_bounds(domains)
        }
    }

    /// Propagates that the sum is in `allowed`.
    pub fn propagate_bounds(
        self,
        domains: &mut Domains<W>,
        allowed: Interval,
    ) -> PropagationResult {
        let total = self.sum_cell_bounds(domains);
        let mut limits = Interval { min: i64::MIN, max: i64::MAX };
        if self.has_distinct_sums(domains) {
            // Without one cell, the least sum falls by at most its greatest step.
            let sums = DistinctSums::new(domains, self.required);
            limits.max = allowed.max - sums.total.min + sums.max_low_step;
            limits.min = allowed.min - sums.total.max + sums.min_high_step;
        }
        for cell in self.required.cells() {
            let Interval { min, max } = domains.steps[cell];
            let (lower, upper) = (allowed.min - total.max + max, allowed.max - total.min + min);
            if min < max {
                domains.restrict_step(cell, lower.max(limits.min), upper.min(limits.max))?;
            }
        }
        Ok(())
    }

    fn has_distinct_sums(self, domains: &Domains<W>) -> bool {
        !domains.step_sets.is_empty() && self.required == self.possible
    }

    fn sum_cell_bounds(self, domains: &Domains<W>) -> Interval {
        Interval {
            min: self.required.cells().map(|cell| domains.steps[cell].min).sum(),
            max: self.possible.cells().map(|cell| domains.steps[cell].max).sum(),
        }
    }
}

//! The Lagrangian upper bound on all completions of a partial packing.
//!
//! Each strip (a column of windows) is solved exactly by dynamic programming from the last row
//! backward. The bound is the sum over the strips, and is updated incrementally as cells are fixed.
//! All values are integers in units of `1 / FIXED_POINT_SCALE`, so there is no rounding error.

use super::multipliers::{FIXED_POINT_SCALE, LagrangeMultipliers};
use super::packing::PackingProblem;
use super::windows::Windows;
use crate::util::cancellation::{Stop, Work};
use crate::util::error::Result;

const WORK_PER_LEAF: Work = 2;

/// The bound of a prefix that has no completion. Up to 64 such values can be added without overflow.
pub const INFEASIBLE: i64 = -(1 << 56);
/// A sum of bounds and reduced costs is below this exactly if one of its terms is infeasible.
pub const MIN_FEASIBLE: i64 = -(1 << 54);

/// Returns the highest objective that the fixed-point `bound` allows, or `None` if it is infeasible.
pub fn to_objective(bound: i64) -> Option<i64> {
    (bound >= MIN_FEASIBLE).then(|| bound.div_euclid(FIXED_POINT_SCALE))
}

fn add_bounds(first: i64, second: i64) -> i64 {
    if first.min(second) == INFEASIBLE { INFEASIBLE } else { first + second }
}

/// The effort spent on computing a [`DualBound`].
#[derive(Clone, Copy)]
pub struct DualBoundConfig {
    /// The side length of a window, at most 4.
    pub window_size: usize,
    /// The number of message passing iterations.
    pub iteration_count: usize,
}

pub struct DualBound {
    multipliers: LagrangeMultipliers,
    /// For each window, the optimum of the later windows of its strip, indexed by the overlap's pattern.
    value_to_go: Vec<Vec<i64>>,
    /// The bound with no cell fixed.
    pub root_bound: i64,
}

/// The optimum of the suffix of a strip, for each prefix of the pattern of its first window. It is
/// an implicit binary tree: a prefix of k bits has index `1 << k | bits`, and its children are at
/// twice that index (vacant) and at the index after (occupied).
pub struct PrefixBounds(pub Vec<i64>);

impl DualBound {
    pub fn new(problem: &PackingProblem, config: DualBoundConfig, stop: &Stop) -> Result<Self> {
        let windows = Windows::new(problem, config.window_size, stop)?;
        let (window_count, strip_count) = (windows.window_count(), windows.strip_count);
        let overlap_count = 1 << windows.vertical_overlap_size();
        let mut bound = Self {
            multipliers: LagrangeMultipliers::new(problem, windows, config.iteration_count, stop)?,
            value_to_go: vec![vec![0; overlap_count]; window_count],
            root_bound: problem.objective_constant * FIXED_POINT_SCALE,
        };
        for window in (0..window_count).rev() {
            stop.poll(WORK_PER_LEAF << bound.windows().cell_count())?;
            let PrefixBounds(tree) = bound.compute_prefix_bounds(window);
            match window.checked_sub(strip_count) {
                Some(previous) => bound.value_to_go[previous]
                    .copy_from_slice(&tree[overlap_count..2 * overlap_count]),
                None => bound.root_bound = add_bounds(bound.root_bound, tree[1]),
            }
        }
        Ok(bound)
    }

    pub fn windows(&self) -> &Windows {
        &self.multipliers.windows
    }

    fn compute_prefix_bounds(&self, window: usize) -> PrefixBounds {
        let leaf_count = 1 << self.multipliers.windows.cell_count();
        let value_to_go = &self.value_to_go[window];
        let mut tree = vec![INFEASIBLE; 2 * leaf_count];
        for (bits, value) in self.multipliers.get_pattern_values(window) {
            tree[leaf_count + bits] =
                add_bounds(value, value_to_go[bits & (value_to_go.len() - 1)]);
        }
        for node in (1..leaf_count).rev() {
            tree[node] = tree[2 * node].max(tree[2 * node + 1]);
        }
        PrefixBounds(tree)
    }

    /// Returns, for each strip, the prefix bounds of the first window that contains `row`.
    pub fn compute_row_bounds(&self, row: usize) -> Vec<PrefixBounds> {
        let Windows { strip_count, rows, .. } = self.multipliers.windows;
        let first = (row + 1).saturating_sub(rows) * strip_count;
        (first..first + strip_count).map(|window| self.compute_prefix_bounds(window)).collect()
    }
}

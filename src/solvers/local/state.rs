//! An assignment to a network, whose sums are updated incrementally when an input flips.

use std::collections::VecDeque;

use fastrand::Rng;

use super::network::{Network, RowId, Variable};
use crate::util::cancellation::Work;

/// A tick is one visit of a term.
pub const WORK_PER_TICK: Work = 3;
/// The ticks between two polls.
pub const TICKS_PER_BATCH: u64 = 1 << 16;

pub struct State<'a> {
    pub network: &'a Network,
    pub sums: Vec<i64>,
    pub values: Vec<bool>,
    /// The rows that changed since the last commit, each with its previous sum.
    pub trail: Vec<(RowId, i64)>,
    /// The variables that flipped since the last commit.
    pub flipped_variables: Vec<Variable>,
    /// The ticks since the owner last reset this.
    pub tick_count: u64,
    /// The gates whose value may disagree with their sum.
    propagation_queue: VecDeque<Variable>,
    /// For each variable, the last traversal that visited it.
    visit_stamps: Vec<u64>,
    traversal_count: u64,
    traversal_stack: Vec<Variable>,
}

impl<'a> State<'a> {
    pub fn new(network: &'a Network, input_values: &[bool]) -> Self {
        let (mut values, mut sums) = (input_values.to_vec(), network.constants.clone());
        let mut tick_count = 0;
        for row in network.input_count..=network.objective_row() {
            let terms = network.get_terms(row);
            let true_terms = terms.iter().filter(|&&(variable, _)| values[variable as usize]);
            sums[row as usize] += true_terms.map(|&(_, coefficient)| coefficient).sum::<i64>();
            if row < network.variable_count {
                values.push(sums[row as usize] >= 0);
            }
            tick_count += terms.len() as u64;
        }
        Self {
            network,
            sums,
            visit_stamps: vec![0; values.len()],
            values,
            trail: Vec::new(),
            flipped_variables: Vec::new(),
            tick_count,
            propagation_queue: VecDeque::new(),
            traversal_count: 0,
            traversal_stack: Vec::new(),
        }
    }

    pub fn get_input_values(&self) -> &[bool] {
        &self.values[..self.network.input_count as usize]
    }

    #[inline]
    pub fn get_objective(&self) -> i64 {
        self.sums[self.network.objective_row() as usize]
    }

    /// The change of a sum in which `variable` has `coefficient`, if it flips.
    #[inline]
    pub fn get_flip_delta(&self, variable: Variable, coefficient: i64) -> i64 {
        if self.values[variable as usize] { -coefficient } else { coefficient }
    }

    /// Flips `input` and propagates through the gates. Calls `on_sign_change` for each later row whose
    /// sum becomes, or ceases to be, negative, with its new sum.
    #[inline]
    pub fn flip(&mut self, input: Variable, mut on_sign_change: impl FnMut(RowId, i64)) {
        let mut next_variable = Some(input);
        while let Some(variable) = next_variable {
            let sign = self.get_flip_delta(variable, 1);
            self.values[variable as usize] ^= true;
            self.flipped_variables.push(variable);
            let occurrences = self.network.occurrences.get(variable as usize);
            self.tick_count += 4 + occurrences.len() as u64;
            self.trail.extend(occurrences.iter().map(|&(row, coefficient)| {
                let old_sum = self.sums[row as usize];
                let new_sum = old_sum + sign * coefficient;
                self.sums[row as usize] = new_sum;
                if (old_sum < 0) != (new_sum < 0) {
                    if row < self.network.variable_count {
                        self.propagation_queue.push_back(row);
                    } else {
                        on_sign_change(row, new_sum);
                    }
                }
                (row, old_sum)
            }));
            next_variable = self.pop_stale_gate();
        }
    }

    #[inline]
    fn pop_stale_gate(&mut self) -> Option<Variable> {
        loop {
            let gate = self.propagation_queue.pop_front()?;
            if self.values[gate as usize] != (self.sums[gate as usize] >= 0) {
                return Some(gate);
            }
        }
    }

    #[inline]
    pub fn commit(&mut self) {
        self.trail.clear();
        self.flipped_variables.clear();
    }

    /// Reverts all flips since the last commit.
    pub fn undo(&mut self) {
        for (row, sum) in self.trail.drain(..).rev() {
            self.sums[row as usize] = sum;
        }
        for variable in self.flipped_variables.drain(..) {
            self.values[variable as usize] ^= true;
        }
    }

    /// Replaces `inputs` by up to `max_count` inputs whose flip increases the sum of `row`, or moves
    /// a gate in it toward that. An input may be listed more than once.
    pub fn collect_repairs(
        &mut self,
        row: RowId,
        max_count: usize,
        rng: &mut Rng,
        inputs: &mut Vec<Variable>,
    ) {
        let network = self.network;
        inputs.clear();
        self.traversal_count += 1;
        self.traversal_stack.clear();
        self.traversal_stack.push(row);
        while let Some(row) = self.traversal_stack.pop() {
            let must_increase = row >= network.variable_count || !self.values[row as usize];
            let terms = network.get_terms(row);
            let (head, tail) = terms.split_at(rng.usize(..terms.len().max(1)));
            self.tick_count += 4;
            for &(variable, coefficient) in tail.iter().chain(head) {
                self.tick_count += 1;
                if (self.get_flip_delta(variable, coefficient) > 0) != must_increase {
                    continue;
                }
                if variable < network.input_count {
                    inputs.push(variable);
                    if inputs.len() == max_count {
                        return;
                    }
                } else if self.visit_stamps[variable as usize] != self.traversal_count {
                    self.visit_stamps[variable as usize] = self.traversal_count;
                    self.traversal_stack.push(variable);
                }
            }
        }
    }
}

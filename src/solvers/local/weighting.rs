//! Tabu search with constraint weighting, after RWLS (Gao, Yao, Weise and Li 2015).
//!
//! The objective is a constraint that demands an improvement. A step repairs one violated constraint,
//! restores the totals by the flips of least cost, and increases the weights of what is still violated.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::best::BestAssignment;
use super::network::{Network, RowId, Variable};
use super::scores::Scores;
use super::sparse_set::SparseSet;
use super::state::{State, TICKS_PER_BATCH};
use crate::util::adjacency::AdjacencyLists;
use crate::util::limits;

/// The most inputs that are compared to repair a constraint, and to restore a total.
const MAX_REPAIR_CANDIDATES: usize = 256;
const MAX_TOTAL_CANDIDATES: usize = 1024;
/// The most flips that one step makes to restore totals.
const MAX_TOTAL_FLIPS: usize = 5;
/// The most weights that one step increases.
const MAX_WEIGHT_UPDATES: usize = 64;

pub struct WeightingSearch<'a> {
    pub state: State<'a>,
    pub best: BestAssignment,
    scores: Scores,
    /// The violated rows other than totals.
    violated_rows: SparseSet,
    violated_totals: SparseSet,
    /// For each input, the totals in which it occurs, with its coefficient.
    total_occurrences: AdjacencyLists<(RowId, i64)>,
    /// For each total, the inputs whose flip increases its sum.
    improving_inputs: FxHashMap<RowId, SparseSet>,
    inputs: Vec<InputData>,
    /// The required objective value. The sum of the last row is the objective minus this.
    objective_target: i64,
    step_count: u64,
    candidates: Vec<Variable>,
    rng: Rng,
}

#[derive(Clone, Copy)]
struct InputData {
    /// The inverse of the input's relative weight in the objective. It scales the score.
    score_factor: f32,
    /// The input may not flip before this step.
    tabu_end: u64,
}

impl<'a> WeightingSearch<'a> {
    pub fn new(network: &'a Network, input_values: &[bool], rng: Rng) -> Self {
        let list_totals = |input| {
            let occurrences = network.occurrences.get(input).iter().copied();
            occurrences.filter(|&(row, _)| network.is_total[row as usize])
        };
        let objective_row = network.objective_row();
        let mut inputs = vec![InputData { score_factor: 1.0, tabu_end: 0 }; input_values.len()];
        if network.is_total[objective_row as usize] {
            let median = network.get_median_coefficient(objective_row) as f32;
            for &(input, coefficient) in network.get_terms(objective_row) {
                inputs[input as usize].score_factor = median / coefficient.abs() as f32;
            }
        }
        let totals = (0..=objective_row).filter(|&row| network.is_total[row as usize]);
        let mut search = Self {
            state: State::new(network, input_values),
            best: BestAssignment { input_values: input_values.to_vec(), objective: None },
            scores: Scores::new(network),
            violated_rows: SparseSet::new(network.row_count()),
            violated_totals: SparseSet::new(network.row_count()),
            total_occurrences: (0..input_values.len()).map(list_totals).collect(),
            improving_inputs: totals.map(|row| (row, SparseSet::new(input_values.len()))).collect(),
            inputs,
            objective_target: 0,
            step_count: 0,
            candidates: Vec::new(),
            rng,
        };
        network.constraint_rows().for_each(|row| search.update_violation(row));
        (0..network.input_count).for_each(|input| search.update_improving_inputs(input));
        // The first solution may have any objective value.
        search.set_objective_target(-limits::MAGNITUDE);
        search
    }

    /// Makes steps for about [`TICKS_PER_BATCH`], and returns their number.
    pub fn run_batch(&mut self) -> u64 {
        let (first_step, last_tick) = (self.step_count, self.state.tick_count + TICKS_PER_BATCH);
        while self.state.tick_count < last_tick {
            self.step();
        }
        self.step_count - first_step
    }

    fn step(&mut self) {
        self.step_count += 1;
        if let Some(&row) = self.rng.choice(self.violated_rows.as_slice()) {
            self.repair_constraint(row);
        }
        for _ in 0..MAX_TOTAL_FLIPS {
            let Some(&row) = self.rng.choice(self.violated_totals.as_slice()) else { break };
            self.restore_total(row);
        }
        self.state.tick_count += 20;
        if self.record_if_feasible() {
            return;
        }
        let violated = self.violated_totals.as_slice().iter().chain(self.violated_rows.as_slice());
        for &row in violated.take(MAX_WEIGHT_UPDATES) {
            self.scores.increase_weight(row);
        }
        self.scores.update(&mut self.state);
    }

    /// Moves to `input_values`, and keeps the weights.
    pub fn assign_inputs(&mut self, input_values: &[bool]) {
        for (input, &value) in (0..).zip(input_values) {
            if self.state.values[input as usize] != value {
                self.flip(input);
            }
        }
        self.record_if_feasible();
    }

    /// If no row is violated, records the solution, demands a better one, and returns true.
    fn record_if_feasible(&mut self) -> bool {
        let is_feasible =
            self.violated_rows.as_slice().is_empty() && self.violated_totals.as_slice().is_empty();
        if is_feasible {
            let objective = self.objective_target + self.state.get_objective();
            self.best.record(&mut self.state, objective);
            self.set_objective_target(objective + 1);
        }
        is_feasible
    }

    fn set_objective_target(&mut self, target: i64) {
        let row = self.state.network.objective_row();
        self.state.sums[row as usize] -= target - self.objective_target;
        self.objective_target = target;
        self.update_violation(row);
        self.scores.enqueue(row);
        self.scores.update(&mut self.state);
    }

    fn update_violation(&mut self, row: RowId) {
        let is_total = self.state.network.is_total[row as usize];
        let violated = if is_total { &mut self.violated_totals } else { &mut self.violated_rows };
        violated.set_membership(row, self.state.sums[row as usize] < 0);
    }

    fn update_improving_inputs(&mut self, input: Variable) {
        for &(row, coefficient) in self.total_occurrences.get(input as usize) {
            let inputs = self.improving_inputs.get_mut(&row).expect("each total has an entry");
            inputs.set_membership(input, self.state.get_flip_delta(input, coefficient) > 0);
        }
    }

    /// Makes the best flip that increases the sum of the constraint `row`.
    fn repair_constraint(&mut self, row: RowId) {
        self.state.collect_repairs(row, MAX_REPAIR_CANDIDATES, &mut self.rng, &mut self.candidates);
        self.flip_best_candidate();
    }

    /// Makes the best flip that increases the sum of the total `row`.
    fn restore_total(&mut self, row: RowId) {
        let inputs = self.improving_inputs[&row].as_slice();
        let window_size = inputs.len().min(MAX_TOTAL_CANDIDATES);
        let start = self.rng.usize(..inputs.len().max(1)).saturating_sub(window_size / 2);
        self.candidates.clear();
        self.candidates.extend(&inputs[start.min(inputs.len() - window_size)..][..window_size]);
        self.flip_best_candidate();
    }

    /// The input stays tabu for this step and, at random, the next.
    fn flip_best_candidate(&mut self) {
        if let Some(input) = self.select_candidate() {
            self.inputs[input as usize].tabu_end = self.step_count + self.rng.u64(1..=2);
            self.flip(input);
        }
    }

    #[inline]
    fn flip(&mut self, input: Variable) {
        let network = self.state.network;
        self.state.flip(input, |row, sum| {
            let is_total = network.is_total[row as usize];
            let violated =
                if is_total { &mut self.violated_totals } else { &mut self.violated_rows };
            violated.set_membership(row, sum < 0);
        });
        self.update_improving_inputs(input);
        self.scores.update(&mut self.state);
    }

    /// The candidate with the best score that is not tabu, and the oldest of equals. If all are tabu,
    /// it is the oldest.
    fn select_candidate(&mut self) -> Option<Variable> {
        let (state, scores) = (&self.state, &self.scores);
        let violated_totals = self.violated_totals.as_slice().iter();
        let max_total_score: f32 = violated_totals
            .map(|&row| scores.get_max_change(row, state.sums[row as usize]) as f32)
            .sum();
        let (mut selected, mut best_score, mut best_tabu_end) = (None, f32::MIN, u64::MAX);
        for &input in &self.candidates {
            let InputData { score_factor, tabu_end } = self.inputs[input as usize];
            let mut score = scores.get_score(input) as f32 * score_factor;
            if (score + max_total_score, best_tabu_end) <= (best_score, tabu_end) {
                continue;
            }
            for &(row, coefficient) in self.total_occurrences.get(input as usize) {
                let delta = state.get_flip_delta(input, coefficient);
                score += scores.score_change(row, state.sums[row as usize], delta) as f32;
            }
            if tabu_end > self.step_count {
                score = f32::MIN;
            }
            if (score, best_tabu_end) > (best_score, tabu_end) {
                (selected, best_score, best_tabu_end) = (Some(input), score, tabu_end);
            }
        }
        self.state.tick_count += self.candidates.len() as u64;
        selected
    }
}

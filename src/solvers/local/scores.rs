//! The decrease in weighted violation that each flip would cause, maintained incrementally.
//!
//! A gate passes its score to each variable whose flip alone would toggle it, as in critical path
//! tracing. The scores are exact unless two paths from one input meet. They only guide the search,
//! so their arithmetic wraps.

use std::collections::VecDeque;

use super::network::{Network, RowId, Variable};
use super::state::State;

/// The initial cost of violating a row by its median coefficient, and the increment of that cost.
const WEIGHT_UNIT: i64 = 1 << 10;

#[derive(Clone, Copy)]
struct RowData {
    weight: i64,
    weight_increment: i64,
    max_coefficient: i64,
    /// The index of the row's first term in [`Scores::contributions`].
    first_term: usize,
    /// Whether some term of the row may have a nonzero contribution.
    is_active: bool,
    is_queued: bool,
}

/// Totals have weights but contribute to no score, because each flip would change all of theirs.
pub struct Scores {
    scores: Vec<i64>,
    rows: Vec<RowData>,
    /// The part of its variable's score that each term accounts for.
    contributions: Vec<i64>,
    /// The rows whose contributions may be out of date.
    queue: VecDeque<RowId>,
}

impl Scores {
    /// The scores are valid after the first [`Self::update`].
    pub fn new(network: &Network) -> Self {
        let mut rows = Vec::with_capacity(network.row_count());
        let mut term_count = 0;
        for row in 0..=network.objective_row() {
            let terms = network.get_terms(row);
            let weight = (WEIGHT_UNIT / network.get_median_coefficient(row)).max(1);
            rows.push(RowData {
                weight,
                weight_increment: weight,
                max_coefficient: terms.iter().map(|(_, value)| value.abs()).max().unwrap_or(0),
                first_term: term_count,
                is_active: false,
                is_queued: false,
            });
            term_count += terms.len();
        }
        let mut scores = Self {
            scores: vec![0; network.variable_count as usize],
            rows,
            contributions: vec![0; term_count],
            queue: VecDeque::new(),
        };
        for row in network.variable_count..=network.objective_row() {
            scores.enqueue(row);
        }
        scores
    }

    #[inline]
    pub fn get_score(&self, variable: Variable) -> i64 {
        self.scores[variable as usize]
    }

    /// The decrease in the weighted violation of `row` if its `sum` changes by `delta`.
    #[inline]
    pub fn score_change(&self, row: RowId, sum: i64, delta: i64) -> i64 {
        self.rows[row as usize].weight.wrapping_mul((sum + delta).min(0) - sum.min(0))
    }

    /// The greatest [`Self::score_change`] of one flip.
    #[inline]
    pub fn get_max_change(&self, row: RowId, sum: i64) -> i64 {
        self.score_change(row, sum, self.rows[row as usize].max_coefficient)
    }

    #[inline]
    pub fn increase_weight(&mut self, row: RowId) {
        let data = &mut self.rows[row as usize];
        data.weight += data.weight_increment;
        self.enqueue(row);
    }

    /// Schedules the contributions of `row` for the next [`Self::update`].
    #[inline]
    pub fn enqueue(&mut self, row: RowId) {
        if !std::mem::replace(&mut self.rows[row as usize].is_queued, true) {
            self.queue.push_back(row);
        }
    }

    /// Accounts for the flips in `state` since its last commit, and commits them.
    pub fn update(&mut self, state: &mut State) {
        for &(row, _) in &state.trail {
            if self.rows[row as usize].is_active || self.is_critical(row, state) {
                self.enqueue(row);
            }
        }
        state.tick_count += state.trail.len() as u64;
        state.commit();
        while let Some(row) = self.queue.pop_front() {
            if state.network.is_total[row as usize] {
                // It stays marked as queued, so that it is never queued again.
                continue;
            }
            let is_critical = self.is_critical(row, state);
            let data = &mut self.rows[row as usize];
            data.is_queued = false;
            if std::mem::replace(&mut data.is_active, is_critical) || is_critical {
                self.update_contributions(row, state);
            }
        }
    }

    /// Whether one flip may change the violation of a constraint, or toggle a gate that has a score.
    #[inline]
    fn is_critical(&self, row: RowId, state: &State) -> bool {
        let (sum, limit) = (state.sums[row as usize], self.rows[row as usize].max_coefficient);
        sum < limit
            && self.scores.get(row as usize).is_none_or(|&score| score != 0 && sum >= -limit)
    }

    fn update_contributions(&mut self, row: RowId, state: &mut State) {
        let network = state.network;
        let (terms, sum) = (network.get_terms(row), state.sums[row as usize]);
        let gate_score = self.scores.get(row as usize).copied();
        state.tick_count += 4 + 2 * terms.len() as u64;
        let RowData { weight, first_term, .. } = self.rows[row as usize];
        let contributions = &mut self.contributions[first_term..];
        let (scores, values) = (&mut self.scores[..], &state.values[..]);
        for (cached, &(variable, coefficient)) in contributions.iter_mut().zip(terms) {
            let new_sum = sum + coefficient * (1 - 2 * i64::from(values[variable as usize]));
            let contribution = match gate_score {
                Some(score) => score * i64::from((sum < 0) != (new_sum < 0)),
                None => weight.wrapping_mul(new_sum.min(0) - sum.min(0)),
            };
            let change = contribution.wrapping_sub(std::mem::replace(cached, contribution));
            scores[variable as usize] = scores[variable as usize].wrapping_add(change);
            if variable >= network.input_count
                && change != 0
                && !std::mem::replace(&mut self.rows[variable as usize].is_queued, true)
            {
                self.queue.push_back(variable);
            }
        }
    }
}

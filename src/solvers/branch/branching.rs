//! Selects the branching column by pseudocosts and strong branching (Achterberg, Koch and Martin
//! 2005).

use itertools::Itertools;

use super::batch::Batch;
use super::lanes::LANE_COUNT;
use super::matrix::Matrix;
use super::node::Node;
use crate::util::cancellation::Stop;
use crate::util::error::Result;

/// Shorter distances give noisy pseudocosts.
const MIN_DISTANCE: f32 = 0.02;
/// Keeps a degradation of 0 in one child from hiding the degradation in the other.
const MIN_DEGRADATION: f32 = 1e-4;
/// The factors by which each observation discounts the earlier ones.
const COLUMN_DECAY: f32 = 0.98;
const TOTAL_DECAY: f32 = 0.999;
/// A column without observations is predicted to lose this multiple of the mean, so that it is tried.
const PRIOR_FACTOR: f32 = 2.0;
const STRONG_BRANCHING_CANDIDATES: usize = 32;
const STRONG_BRANCHING_ITERATIONS: usize = 40;

/// A branching decision, with what its pseudocost update needs from the parent.
#[derive(Clone, Copy)]
pub struct Decision {
    column: usize,
    value: bool,
    /// How far the decision moves the column from its relaxed value.
    distance: f32,
    parent_estimate: f32,
}

impl Decision {
    pub fn new(parent: &Node, column: usize, value: bool) -> Self {
        let distance = (f32::from(value) - parent.primal_values[column]).abs();
        Self { column, value, distance, parent_estimate: parent.estimate }
    }
}

/// Decaying sums of observations.
#[derive(Clone, Copy, Default)]
struct Observations {
    degradation: f32,
    distance: f32,
}

impl Observations {
    fn add(&mut self, degradation: f32, distance: f32, decay: f32) {
        self.degradation = decay * self.degradation + degradation;
        self.distance = decay * self.distance + distance;
    }
}

/// The objective that branching has lost for each unit of distance, down and up.
#[derive(Clone)]
pub struct Pseudocosts {
    columns: Vec<[Observations; 2]>,
    totals: [Observations; 2],
}

impl Pseudocosts {
    pub fn new(matrix: &Matrix) -> Self {
        Self {
            columns: vec![Default::default(); matrix.column_count()],
            totals: [Observations { degradation: 1.0, distance: 1.0 }; 2],
        }
    }

    /// Returns the degradation of the child, whose relaxation has the value `estimate`.
    pub fn record_degradation(&mut self, decision: Decision, estimate: f32) -> f32 {
        let Decision { column, value, distance, parent_estimate } = decision;
        let degradation = (parent_estimate - estimate).max(0.0);
        if distance >= MIN_DISTANCE {
            self.columns[column][usize::from(value)].add(degradation, distance, COLUMN_DECAY);
            self.totals[usize::from(value)].add(degradation, distance, TOTAL_DECAY);
        }
        degradation
    }

    pub fn predict_degradation(&self, decision: Decision) -> f32 {
        let direction = usize::from(decision.value);
        let (own, total) = (self.columns[decision.column][direction], self.totals[direction]);
        let prior = PRIOR_FACTOR * total.degradation / total.distance;
        decision.distance * (own.degradation + MIN_DISTANCE * prior) / (own.distance + MIN_DISTANCE)
    }

    /// The mean degradation of a child when a column at 1/2 is branched on.
    pub fn get_typical_degradation(&self) -> f32 {
        self.totals.iter().map(|total| total.degradation / total.distance).sum::<f32>() / 4.0
    }

    fn predict_score(&self, node: &Node, column: usize) -> f32 {
        let predict = |value| self.predict_degradation(Decision::new(node, column, value));
        compute_score([predict(false), predict(true)])
    }

    /// The one of `columns` with the best predicted score.
    pub fn select_column(
        &self,
        node: &Node,
        columns: impl Iterator<Item = usize>,
    ) -> Option<usize> {
        let scores = columns.map(|column| (self.predict_score(node, column), column));
        scores.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, column)| column)
    }

    /// Solves both children of the most promising of `columns`, and returns the one with the best score.
    pub fn select_by_strong_branching(
        &mut self,
        matrix: &Matrix,
        node: &Node,
        columns: impl Iterator<Item = usize>,
        batch: &mut Batch,
        stop: &Stop,
    ) -> Result<Option<usize>> {
        let candidates = columns
            .map(|column| (self.predict_score(node, column), column))
            .sorted_by(|a, b| b.0.total_cmp(&a.0))
            .map(|(_, column)| column)
            .take(STRONG_BRANCHING_CANDIDATES)
            .collect_vec();
        let mut scores = Vec::new();
        for chunk in candidates.chunks(LANE_COUNT / 2) {
            for (index, &column) in chunk.iter().enumerate() {
                for value in [false, true] {
                    let Some(child) = node.create_child(matrix, column, value) else {
                        return Ok(Some(column));
                    };
                    batch.load_node(2 * index + usize::from(value), &child);
                }
            }
            batch.run_round(STRONG_BRANCHING_ITERATIONS, stop)?;
            for (index, &column) in chunk.iter().enumerate() {
                let degradations = [false, true].map(|value| {
                    let estimate = batch.estimates[2 * index + usize::from(value)];
                    self.record_degradation(Decision::new(node, column, value), estimate)
                });
                scores.push((compute_score(degradations), column));
            }
        }
        Ok(scores.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, column)| column))
    }
}

fn compute_score([down_degradation, up_degradation]: [f32; 2]) -> f32 {
    (down_degradation + MIN_DEGRADATION) * (up_degradation + MIN_DEGRADATION)
}

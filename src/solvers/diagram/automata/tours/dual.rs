//! A Lagrangian decomposition into longest-path problems, and a first-order method for its dual.
//!
//! The method descends the dual function with each maximum replaced by a softmax, while the
//! temperature falls (Nesterov 2005, "Smooth minimization of non-smooth functions").

use crate::util::adjacency::AdjacencyLists;
use crate::util::cancellation::{Stop, Work};
use crate::util::error::Result;

/// The fixed-point value of 1.
pub const SCALE: i64 = 1 << 10;
/// The potential of a node that has no path to the sink. Thousands of them add up without overflow.
const UNREACHABLE: i64 = -(1 << 52);
/// The node in which all paths end.
pub const SINK: usize = 0;

/// The temperatures relative to a typical weight.
const INITIAL_TEMPERATURE: f64 = 0.5;
const FINAL_TEMPERATURE: f64 = 0.02;
const MOMENTUM: f64 = 0.9;
/// The step size relative to the temperature.
const STEP_SIZE: f64 = 0.4;
const MAX_ITERATION_COUNT: u64 = 2_000;
const WORK_PER_ARC: Work = 25;

/// A multiplier with the coefficient 1 or -1.
#[derive(Clone, Copy)]
pub struct DualTerm {
    pub multiplier: usize,
    pub sign: i8,
}

pub struct Arc {
    /// [`SINK`], or a node after the source.
    pub target: usize,
    pub weight: i64,
    pub terms: Vec<DualTerm>,
}

/// Its value is the total of the longest paths from all roots, plus `constant_terms`.
#[derive(Default)]
pub struct DualProblem {
    /// The outgoing arcs of each node.
    pub arcs: AdjacencyLists<Arc>,
    pub roots: Vec<usize>,
    pub constant_terms: Vec<usize>,
    /// For each multiplier, whether it belongs to an inequality and so must not be negative.
    pub is_nonnegative: Vec<bool>,
}

impl DualProblem {
    fn iter_arcs(&self) -> impl Iterator<Item = &Arc> {
        (0..self.arcs.list_count()).flat_map(|node| self.arcs.get(node))
    }

    /// Returns fixed-point multipliers, after at most about `work` nanoseconds.
    pub fn choose_multipliers(&self, work: Work, stop: &Stop) -> Result<Vec<i64>> {
        let magnitudes =
            self.iter_arcs().map(|arc| arc.weight.abs() as f64).filter(|&value| value > 0.0);
        let (count, total) =
            magnitudes.fold((0.0, 0.0), |(count, total), value| (count + 1.0, total + value));
        let typical_weight = if count > 0.0 { total / count } else { 1.0 };
        let iteration_work = WORK_PER_ARC * (self.iter_arcs().count() as Work + 1);
        let iteration_count = (work / iteration_work).min(MAX_ITERATION_COUNT);

        let mut multipliers = vec![0.0; self.is_nonnegative.len()];
        let mut velocities = multipliers.clone();
        for iteration in 0..iteration_count {
            stop.poll(iteration_work)?;
            let cooling = (FINAL_TEMPERATURE / INITIAL_TEMPERATURE)
                .powf(iteration as f64 / iteration_count as f64);
            let temperature = typical_weight * INITIAL_TEMPERATURE * cooling;
            for (index, slope) in
                self.compute_gradient(&multipliers, temperature).into_iter().enumerate()
            {
                let step = -STEP_SIZE * temperature * slope.clamp(-1.0, 1.0);
                velocities[index] = MOMENTUM * velocities[index] + step;
                multipliers[index] += MOMENTUM * velocities[index] + step;
                if self.is_nonnegative[index] && multipliers[index] < 0.0 {
                    (multipliers[index], velocities[index]) = (0.0, 0.0);
                }
            }
        }
        // The limit excludes overflow where an infeasible relaxation makes the multipliers diverge.
        let limit = f64::from(u32::MAX);
        Ok(multipliers
            .iter()
            .map(|value| (value.clamp(-limit, limit) * SCALE as f64).round() as i64)
            .collect())
    }

    fn compute_gradient(&self, multipliers: &[f64], temperature: f64) -> Vec<f64> {
        let node_count = self.arcs.list_count();
        // The probability of each arc given its source, for the nodes in descending order.
        let (mut values, mut probabilities) = (vec![0.0; node_count], Vec::new());
        for node in (1..node_count).rev() {
            let start = probabilities.len();
            probabilities.extend(self.arcs.get(node).iter().map(|arc| {
                let terms = arc
                    .terms
                    .iter()
                    .map(|term| f64::from(term.sign) * multipliers[term.multiplier]);
                arc.weight as f64 + terms.sum::<f64>() + values[arc.target]
            }));
            let scores = &mut probabilities[start..];
            let best = scores.iter().copied().fold(UNREACHABLE as f64, f64::max);
            scores.iter_mut().for_each(|score| *score = ((*score - best) / temperature).exp());
            let total = scores.iter().sum::<f64>().max(1.0);
            scores.iter_mut().for_each(|score| *score /= total);
            values[node] = best + temperature * total.ln();
        }

        let (mut flows, mut gradient) = (vec![0.0; node_count], vec![0.0; multipliers.len()]);
        self.roots.iter().for_each(|&root| flows[root] = 1.0);
        self.constant_terms.iter().for_each(|&multiplier| gradient[multiplier] += 1.0);
        for node in 1..node_count {
            let arcs = self.arcs.get(node);
            for (arc, probability) in
                arcs.iter().zip(probabilities.drain(probabilities.len() - arcs.len()..))
            {
                let flow = flows[node] * probability;
                flows[arc.target] += flow;
                arc.terms
                    .iter()
                    .for_each(|term| gradient[term.multiplier] += f64::from(term.sign) * flow);
            }
        }
        gradient
    }

    /// Returns the fixed-point length of the longest path from each node, computed in integers.
    pub fn compute_potentials(&self, multipliers: &[i64]) -> Vec<i64> {
        let mut potentials = vec![0; self.arcs.list_count()];
        for node in (1..potentials.len()).rev() {
            let lengths = self.arcs.get(node).iter().map(|arc| {
                let terms = arc
                    .terms
                    .iter()
                    .map(|term| i64::from(term.sign) * multipliers[term.multiplier]);
                arc.weight * SCALE + terms.sum::<i64>() + potentials[arc.target]
            });
            potentials[node] = lengths.fold(UNREACHABLE, i64::max);
        }
        potentials
    }
}

//! Compiles a rule on several squares to a minimal layered automaton, whose states are the rule's
//! residuals: what remains of it after the choices so far.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::circuit::{Assignment, Circuit, GateId, SumId};
use super::table::{Transition, TransitionTable, Weight};

/// A constraint, with terms of the objective and of the statistic.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Residual {
    pub constraint: GateId,
    pub objective: SumId,
    pub statistic: SumId,
}

/// The part of a rule's automaton that reads one square.
pub struct RuleLayer {
    pub square: usize,
    /// The input for each port pair of the square.
    pub inputs: Vec<usize>,
    pub table: TransitionTable,
}

/// The first layer has only the state 0, and all transitions of the last lead to the state 0.
pub struct Rule {
    pub layers: Vec<RuleLayer>,
}

impl Rule {
    /// `leaves` are those of `root`, sorted by step. Returns `None` if the automaton is too large.
    pub fn new(circuit: &mut Circuit, root: Residual, leaves: &[GateId]) -> Option<Self> {
        let by_square = leaves.iter().map(|&leaf| (circuit.get_first_step(leaf), leaf));
        let by_square = by_square.collect_vec();
        let (mut residuals, mut layers) = (vec![root], Vec::new());
        for leaves in by_square.chunk_by(|a, b| a.0 == b.0) {
            let square = leaves[0].0;
            let get_values = |pair_index| {
                leaves.iter().map(|leaf| circuit.evaluate(leaf.1, square, pair_index)).collect_vec()
            };
            let inputs =
                number_classes((0..circuit.graph.port_pairs[square].len()).map(get_values));
            let mut layer = RuleLayer { square, inputs, table: Vec::new() };
            residuals = layer.fill_table(circuit, &residuals)?;
            layers.push(layer);
        }
        let mut targets = vec![Some(0); residuals.len()];
        for layer in layers.iter_mut().rev() {
            targets = layer.merge_states(&targets);
            layer.merge_inputs();
        }
        Some(Self { layers })
    }
}

impl RuleLayer {
    /// Adds a row for each of `residuals`, and returns the residuals of the next layer.
    fn fill_table(
        &mut self,
        circuit: &mut Circuit,
        residuals: &[Residual],
    ) -> Option<Vec<Residual>> {
        let representatives = (0..self.inputs.len()).unique_by(|&index| self.inputs[index]);
        let mut assignments =
            representatives.map(|index| Assignment::new(self.square, index)).collect_vec();
        let mut successors: IndexSet<Residual, FxBuildHasher> = IndexSet::default();
        for residual in residuals {
            circuit.charge_work(assignments.len())?;
            let find_transition = |assignment: &mut Assignment| {
                let constraint = circuit.compute_cofactor(residual.constraint, assignment);
                if constraint == GateId::FALSE {
                    return None;
                }
                let [objective, statistic] = [residual.objective, residual.statistic]
                    .map(|sum| circuit.compute_sum_cofactor(sum, assignment));
                let successor =
                    Residual { constraint, objective: objective.1, statistic: statistic.1 };
                let weight = Weight { objective: objective.0, statistic: statistic.0 };
                Some(Transition { target: successors.insert_full(successor).0, weight })
            };
            self.table.push(assignments.iter_mut().map(find_transition).collect());
        }
        Some(successors.into_iter().collect())
    }

    /// Renumbers the targets by `targets`, merges equal rows and deletes those without a
    /// transition. Returns the new number of each state.
    fn merge_states(&mut self, targets: &[Option<usize>]) -> Vec<Option<usize>> {
        let mut rows: IndexSet<Vec<Option<Transition>>, FxBuildHasher> = IndexSet::default();
        let renumber = |transition: &Option<Transition>| {
            let Transition { target, weight } = (*transition)?;
            Some(Transition { target: targets[target]?, weight })
        };
        let mut states = Vec::new();
        for row in &self.table {
            let row = row.iter().map(renumber).collect_vec();
            states.push(row.iter().any(Option::is_some).then(|| rows.insert_full(row).0));
        }
        self.table = rows.into_iter().collect();
        states
    }

    fn merge_inputs(&mut self) {
        let get_column = |&input: &usize| self.table.iter().map(|row| row[input]).collect_vec();
        let inputs = number_classes(self.inputs.iter().map(get_column));
        let representatives = (0..inputs.len()).unique_by(|&index| inputs[index]);
        let kept = representatives.map(|index| self.inputs[index]).collect_vec();
        for row in &mut self.table {
            *row = kept.iter().map(|&input| row[input]).collect();
        }
        self.inputs = inputs;
    }

    /// Whether some state has a transition on the port pair with this index.
    pub fn allows_pair(&self, pair_index: usize) -> bool {
        self.table.iter().any(|row| row[self.inputs[pair_index]].is_some())
    }
}

/// Numbers the distinct `keys` in the order of their first occurrence.
fn number_classes<K: Eq + std::hash::Hash>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut classes: IndexSet<K, FxBuildHasher> = IndexSet::default();
    keys.map(|key| classes.insert_full(key).0).collect()
}

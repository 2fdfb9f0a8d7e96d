//! Evaluates a model's rules and objective incrementally, as a sequence of nodes is edited.

use super::sequence::{Edit, Exchange, Pair, Sequence};
use crate::board::Node;
use crate::encode::circuit::Circuit;
use crate::encode::ilp::{Affine, Program};
use crate::encode::{Formula, Lit};
use crate::solvers::local::network::{Network, RowId};
use crate::solvers::local::state::State;
use crate::util::cancellation::Stop;
use crate::util::error::Result;
use crate::util::memory;

/// Estimated memory for a literal of the formula, which the network stores by row and by column.
const BYTES_PER_LITERAL: usize = 96;

/// The network of a formula with threshold gates. Its variables keep their numbers.
pub fn build_network(formula: &Formula, stop: &Stop) -> Result<Network> {
    memory::check_available(formula.literal_count() as usize * BYTES_PER_LITERAL)?;
    let program = Program::from_formula(formula, stop)?;
    let (input_count, variable_count) =
        (formula.variable_map.len() + 1, formula.variable_count + 1);
    let mut network = Network { input_count, variable_count, ..Network::default() };
    for _ in 0..network.input_count {
        network.push_row(0, []);
    }
    for gate in formula.threshold_gates.iter().flatten() {
        stop.poll(10 * gate.terms.len() as u64)?;
        let Affine { constant, terms } = Affine::from_literals(gate.constant, gate.terms.clone());
        network.push_row(constant, terms);
    }
    for row in program.rows {
        if row.is_equality {
            let negated_terms = row.terms.iter().map(|&(column, weight)| (column, -weight));
            network.push_row(row.bound, negated_terms);
        }
        network.push_row(-row.bound, row.terms);
    }
    let objective = program.objective.unwrap_or_default();
    network.push_row(objective.constant, objective.terms);
    network.finish();
    Ok(network)
}

pub struct Evaluator<'a> {
    state: State<'a>,
    circuit: &'a Circuit,
    /// For each row, the amount by which it was violated at the last update. Only constraints have one.
    row_violations: Vec<i64>,
    /// The changes to `row_violations` since the last commit, each with the previous value.
    violation_trail: Vec<(RowId, i64)>,
    /// The total of `row_violations`. A sum of many large weights may exceed 64 bits.
    pub violation: i128,
}

impl<'a> Evaluator<'a> {
    /// The evaluator of the empty sequence.
    pub fn new(network: &'a Network, circuit: &'a Circuit) -> Self {
        let state = State::new(network, &vec![false; network.input_count as usize]);
        let mut row_violations = vec![0; network.row_count()];
        for row in network.constraint_rows() {
            row_violations[row as usize] = -state.sums[row as usize].min(0);
        }
        let violation = row_violations.iter().copied().map(i128::from).sum();
        Self { state, circuit, row_violations, violation_trail: Vec::new(), violation }
    }

    pub fn get_objective(&self) -> i64 {
        self.state.get_objective()
    }

    /// The number of terms visited since the last call.
    pub fn take_tick_count(&mut self) -> u64 {
        std::mem::take(&mut self.state.tick_count)
    }

    /// Whether `pair` is two nodes with no move between them.
    #[inline]
    pub fn is_gap(&self, pair: Pair) -> bool {
        matches!(pair, [Some(a), Some(b)] if self.circuit.get_edge(a, b) == Lit::FALSE)
    }

    /// Adds or removes all of `sequence`, and commits.
    pub fn set_sequence(&mut self, sequence: &Sequence, is_present: bool) {
        for (index, &node) in sequence.nodes.iter().enumerate() {
            self.set_link(sequence.get_pair(index), is_present);
            self.set_step(node, if is_present { index + 1 } else { 0 });
            self.update_violation();
            self.commit();
        }
    }

    /// Evaluates the result of `edit`. [`Self::commit`] or [`Self::undo`] must follow.
    pub fn apply_edit(&mut self, sequence: &Sequence, edit: Edit) {
        let Exchange { removed, added } = sequence.get_exchange(edit);
        for (pairs, is_used) in [(removed, false), (added, true)] {
            for pair in pairs {
                self.set_link(pair, is_used);
            }
        }
        match edit {
            Edit::Insert { index, node } => self.set_step(node, index + 1),
            Edit::Remove { index } => self.set_step(sequence.nodes[index], 0),
            Edit::Reverse { .. } | Edit::Rotate { .. } => {}
        }
        if !self.circuit.step_bits.is_empty() {
            for position in sequence.get_changed_range(edit) {
                self.set_step(sequence.get_new_node(edit, position), position + 1);
            }
        }
        self.update_violation();
    }

    pub fn commit(&mut self) {
        self.state.commit();
        self.violation_trail.clear();
    }

    pub fn undo(&mut self) {
        self.state.undo();
        for (row, old) in self.violation_trail.drain(..).rev() {
            let new = std::mem::replace(&mut self.row_violations[row as usize], old);
            self.violation += i128::from(old - new);
        }
    }

    fn update_violation(&mut self) {
        let constraint_rows = self.state.network.constraint_rows();
        for &(row, _) in self.state.trail.iter().filter(|(row, _)| constraint_rows.contains(row)) {
            let new = -self.state.sums[row as usize].min(0);
            let old = std::mem::replace(&mut self.row_violations[row as usize], new);
            if new != old {
                self.violation_trail.push((row, old));
                self.violation += i128::from(new - old);
            }
        }
    }

    fn set_link(&mut self, pair: Pair, is_used: bool) {
        if let [Some(a), Some(b)] = pair {
            self.set_input(self.circuit.get_edge(a, b), is_used);
        }
    }

    /// A `step` of 0 means that `node` is not visited.
    fn set_step(&mut self, node: Node, step: usize) {
        let circuit = self.circuit;
        self.set_input(circuit.visited[node], step > 0);
        for (position, &bit) in circuit.step_bits.get(node).into_iter().flatten().enumerate() {
            self.set_input(bit, step >> position & 1 == 1);
        }
    }

    /// `input` is a constant or a positive literal.
    #[inline]
    fn set_input(&mut self, input: Lit, value: bool) {
        if !input.is_constant() && self.state.values[input.variable() as usize] != value {
            self.state.flip(input.variable(), |_, _| {});
        }
    }
}

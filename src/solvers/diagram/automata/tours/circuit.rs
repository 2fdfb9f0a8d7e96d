//! Hash-consed Boolean expressions over the port pairs of the squares, and their cofactors.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::graph::{Pair, PortPair, TourGraph};

/// The work that one circuit may take: a base plus an amount per square.
const BASE_WORK: usize = 1 << 21;
const WORK_PER_SQUARE: usize = 1 << 9;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GateId(usize);

impl GateId {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn from_bool(value: bool) -> Self {
        Self(value.into())
    }
}

/// A weighted sum of gates, as a linked list, so that a cofactor shares the unaffected tail.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SumId(Option<usize>);

impl SumId {
    pub const ZERO: Self = Self(None);
}

pub type WeightedGate = (GateId, i64);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Gate {
    Constant(bool),
    Linked(Pair),
    /// Any function of one square, with a value for each of its port pairs.
    Local {
        square: usize,
        values: Vec<bool>,
    },
    Not(GateId),
    InRange {
        sum: SumId,
        lower: i64,
        upper: i64,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SumCell {
    term: WeightedGate,
    tail: SumId,
    summary: SumSummary,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SumSummary {
    min_value: i64,
    max_value: i64,
    first_step: usize,
}

/// The port pair of the earliest square that the gates depend on, with the cofactors so far.
pub struct Assignment {
    square: usize,
    pair_index: usize,
    cofactors: FxHashMap<GateId, GateId>,
}

impl Assignment {
    pub fn new(square: usize, pair_index: usize) -> Self {
        Self { square, pair_index, cofactors: FxHashMap::default() }
    }
}

pub struct Circuit<'a> {
    pub graph: &'a TourGraph,
    gates: IndexSet<Gate, FxBuildHasher>,
    cells: IndexSet<SumCell, FxBuildHasher>,
    work: usize,
}

impl<'a> Circuit<'a> {
    pub fn new(graph: &'a TourGraph) -> Self {
        let gates = IndexSet::from_iter([false, true].map(Gate::Constant));
        Self { graph, gates, cells: IndexSet::default(), work: 0 }
    }

    /// Counts `amount` steps of work. Returns `None` once the circuit is past its limit.
    pub fn charge_work(&mut self, amount: usize) -> Option<()> {
        self.work += amount;
        (self.work <= BASE_WORK + WORK_PER_SQUARE * self.graph.squares.len()).then_some(())
    }

    fn intern_gate(&mut self, gate: Gate) -> GateId {
        self.work += 1;
        GateId(self.gates.insert_full(gate).0)
    }

    pub fn make_linked(&mut self, first: Option<usize>, second: Option<usize>) -> GateId {
        match first.zip(second).and_then(|(first, second)| self.graph.find_link(first, second)) {
            Some(index) => self.intern_gate(Gate::Linked(self.graph.links[index].ends)),
            None => GateId::FALSE,
        }
    }

    pub fn make_local(&mut self, square: usize, predicate: impl Fn(&PortPair) -> bool) -> GateId {
        self.make_truth_table(square, self.graph.port_pairs[square].iter().map(predicate).collect())
    }

    fn make_truth_table(&mut self, square: usize, values: Vec<bool>) -> GateId {
        if values.iter().all_equal() {
            return GateId::from_bool(values.contains(&true));
        }
        self.intern_gate(Gate::Local { square, values })
    }

    pub fn make_not(&mut self, gate: GateId) -> GateId {
        match self.gates[gate.0] {
            Gate::Constant(value) => GateId::from_bool(!value),
            Gate::Not(inner) => inner,
            _ => self.intern_gate(Gate::Not(gate)),
        }
    }

    pub fn make_all(&mut self, gates: impl IntoIterator<Item = GateId>) -> GateId {
        let gates = gates.into_iter().filter(|&gate| gate != GateId::TRUE);
        match gates.sorted().dedup().map(|gate| (gate, 1)).collect_vec()[..] {
            [(only, _)] => only,
            ref terms => self.make_linear(terms, terms.len() as i64, i64::MAX),
        }
    }

    pub fn make_any(&mut self, gates: impl IntoIterator<Item = GateId>) -> GateId {
        let negations = gates.into_iter().map(|gate| self.make_not(gate)).collect_vec();
        let none = self.make_all(negations);
        self.make_not(none)
    }

    /// `lower <= terms <= upper`. If one square determines all terms, the result is local to it.
    pub fn make_linear(&mut self, terms: &[WeightedGate], lower: i64, upper: i64) -> GateId {
        let is_local =
            |square: &usize| terms.iter().all(|&(gate, _)| self.is_determined_by(gate, *square));
        let first_variable = terms.iter().find(|&&(gate, _)| gate > GateId::TRUE);
        let squares = first_variable.and_then(|&(gate, _)| self.get_squares(gate));
        if let Some(square) = squares.into_iter().flatten().find(is_local) {
            let is_in_range = |pair_index| {
                let true_terms =
                    terms.iter().filter(|term| self.evaluate(term.0, square, pair_index));
                (lower..=upper).contains(&true_terms.map(|term| term.1).sum())
            };
            let values = (0..self.graph.port_pairs[square].len()).map(is_in_range).collect();
            return self.make_truth_table(square, values);
        }
        let (constant, sum) = self.make_sum(terms);
        self.make_range(sum, lower.saturating_sub(constant), upper.saturating_sub(constant))
    }

    /// Returns the constant part and the rest.
    pub fn make_sum(&mut self, terms: &[WeightedGate]) -> (i64, SumId) {
        let sorted = terms.iter().copied().sorted_by_key(|term| self.get_first_step(term.0));
        self.prepend_terms(sorted.collect(), SumId::ZERO)
    }

    fn prepend_terms(&mut self, terms: Vec<WeightedGate>, mut tail: SumId) -> (i64, SumId) {
        let mut constant = 0;
        self.work += terms.len();
        for (gate, weight) in terms.into_iter().rev() {
            if let Gate::Constant(value) = self.gates[gate.0] {
                constant += i64::from(value) * weight;
                continue;
            }
            let mut summary = self.get_summary(tail);
            summary.min_value += weight.min(0);
            summary.max_value += weight.max(0);
            summary.first_step = summary.first_step.min(self.get_first_step(gate));
            let cell = SumCell { term: (gate, weight), tail, summary };
            tail = SumId(Some(self.cells.insert_full(cell).0));
        }
        (constant, tail)
    }

    fn make_range(&mut self, sum: SumId, lower: i64, upper: i64) -> GateId {
        let SumSummary { min_value, max_value, .. } = self.get_summary(sum);
        let (lower, upper) = (lower.max(min_value), upper.min(max_value));
        if lower > upper || (lower, upper) == (min_value, max_value) {
            return GateId::from_bool(lower <= upper);
        }
        self.intern_gate(Gate::InRange { sum, lower, upper })
    }

    fn get_summary(&self, sum: SumId) -> SumSummary {
        let empty = SumSummary { min_value: 0, max_value: 0, first_step: usize::MAX };
        sum.0.map_or(empty, |index| self.cells[index].summary)
    }

    fn iter_terms(&self, sum: SumId) -> impl Iterator<Item = WeightedGate> {
        let indices = std::iter::successors(sum.0, |&index| self.cells[index].tail.0);
        indices.map(|index| self.cells[index].term)
    }

    /// The earliest step whose choice `gate` reads. A link is read at its earlier end.
    pub fn get_first_step(&self, gate: GateId) -> usize {
        match self.gates[gate.0] {
            Gate::Constant(_) => usize::MAX,
            Gate::Linked([square, _]) | Gate::Local { square, .. } => square,
            Gate::Not(inner) => self.get_first_step(inner),
            Gate::InRange { sum, .. } => self.get_summary(sum).first_step,
        }
    }

    /// The squares each of which determines `gate` alone. A local gate has its square twice.
    fn get_squares(&self, gate: GateId) -> Option<Pair> {
        match self.gates[gate.0] {
            Gate::Linked(ends) => Some(ends),
            Gate::Local { square, .. } => Some([square; 2]),
            Gate::Not(inner) => self.get_squares(inner),
            Gate::Constant(_) | Gate::InRange { .. } => None,
        }
    }

    fn is_determined_by(&self, gate: GateId, square: usize) -> bool {
        gate <= GateId::TRUE || self.get_squares(gate).is_some_and(|ends| ends.contains(&square))
    }

    /// Returns a square that determines `gate`. Any square determines a constant.
    pub fn find_determining_square(&self, gate: GateId) -> Option<usize> {
        if gate <= GateId::TRUE { Some(0) } else { Some(self.get_squares(gate)?[0]) }
    }

    /// Evaluates a gate that `square` determines.
    pub fn evaluate(&self, gate: GateId, square: usize, pair_index: usize) -> bool {
        match &self.gates[gate.0] {
            Gate::Constant(value) => *value,
            Gate::Linked(ends) => {
                let mut ports = self.graph.port_pairs[square][pair_index].into_iter().flatten();
                ports.any(|port| self.graph.get_ends(port) == Some(*ends))
            }
            Gate::Local { values, .. } => values[pair_index],
            Gate::Not(inner) => !self.evaluate(*inner, square, pair_index),
            Gate::InRange { .. } => unreachable!("a range depends on several squares"),
        }
    }

    /// Appends gates whose conjunction is `gate`.
    pub fn split_conjunction(&mut self, gate: GateId, conjuncts: &mut Vec<GateId>) {
        match self.gates[gate.0] {
            Gate::InRange { sum, lower, .. } if lower == self.get_summary(sum).max_value => {
                for (operand, weight) in self.iter_terms(sum).collect_vec() {
                    let forced = if weight > 0 { operand } else { self.make_not(operand) };
                    self.split_conjunction(forced, conjuncts);
                }
            }
            _ => conjuncts.push(gate),
        }
    }

    /// Returns the links and local gates under `root`, sorted by their steps.
    pub fn list_leaves(&mut self, root: GateId) -> Vec<GateId> {
        let (mut pending, mut seen, mut leaves) = (vec![root], FxHashSet::default(), Vec::new());
        while let Some(gate) = pending.pop() {
            self.work += 1;
            match self.gates[gate.0] {
                _ if !seen.insert(gate) => {}
                Gate::Constant(_) => {}
                Gate::Linked(_) | Gate::Local { .. } => leaves.push(gate),
                Gate::Not(inner) => pending.push(inner),
                Gate::InRange { sum, .. } => {
                    pending.extend(self.iter_terms(sum).map(|term| term.0))
                }
            }
        }
        leaves.sort_by_key(|&leaf| (self.get_first_step(leaf), leaf));
        leaves
    }

    /// Substitutes `assignment` into `gate`, which must not read an earlier step.
    pub fn compute_cofactor(&mut self, gate: GateId, assignment: &mut Assignment) -> GateId {
        if self.get_first_step(gate) > assignment.square {
            return gate;
        }
        match self.gates[gate.0] {
            Gate::Not(inner) => {
                let inner = self.compute_cofactor(inner, assignment);
                self.make_not(inner)
            }
            Gate::InRange { sum, lower, upper } => {
                if let Some(&cofactor) = assignment.cofactors.get(&gate) {
                    return cofactor;
                }
                let (constant, rest) = self.compute_sum_cofactor(sum, assignment);
                let cofactor = self.make_range(rest, lower - constant, upper - constant);
                assignment.cofactors.insert(gate, cofactor);
                cofactor
            }
            _ => GateId::from_bool(self.evaluate(gate, assignment.square, assignment.pair_index)),
        }
    }

    /// Returns the total of the terms that `assignment` decides, and the rest.
    pub fn compute_sum_cofactor(
        &mut self,
        sum: SumId,
        assignment: &mut Assignment,
    ) -> (i64, SumId) {
        let (mut terms, mut rest) = (Vec::new(), sum);
        while let Some(index) = rest.0
            && self.cells[index].summary.first_step <= assignment.square
        {
            let SumCell { term: (gate, weight), tail, .. } = self.cells[index];
            terms.push((self.compute_cofactor(gate, assignment), weight));
            rest = tail;
        }
        self.prepend_terms(terms, rest)
    }
}

//! The intermediate representation that all back ends share. Lowering produces only:
//!
//! - clauses;
//! - half-reified linear constraints `condition -> lower <= sum <= upper`;
//! - lazy constraints: the [`Circuit`] of a tour, and [`Connectivity`];
//! - an objective to maximize.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::circuit::Circuit;
use super::connectivity::Connectivity;
use super::lazy::{Cut, LazyConstraint};
use super::variable_map::VariableMap;
use super::{Assignment, Gates, Lit};
use crate::ground::Atom;
use crate::util::adjacency::AdjacencyLists;

/// A constant plus positive weights on literals of distinct variables.
#[derive(Clone, Debug, Default)]
pub struct WeightedSum {
    pub constant: i64,
    pub terms: Vec<(Lit, i64)>,
}

impl WeightedSum {
    /// Normalizes arbitrary `terms`. If their variables are distinct, they keep their order, which
    /// determines the structure of counters.
    pub fn new(mut constant: i64, terms: impl IntoIterator<Item = (Lit, i64)>) -> Self {
        let mut terms = terms.into_iter().collect_vec();
        let is_ascending = terms.is_sorted_by(|a, b| a.0.variable() < b.0.variable());
        if !is_ascending && !terms.iter().map(|(lit, _)| lit.variable()).all_unique() {
            terms.sort_unstable();
            terms.dedup_by(|&mut (lit, weight), (merged_lit, merged_weight)| {
                if lit == *merged_lit {
                    *merged_weight += weight;
                } else if lit == !*merged_lit {
                    constant += weight;
                    *merged_weight -= weight;
                }
                lit.variable() == merged_lit.variable()
            });
        }
        terms.retain_mut(|(lit, weight)| {
            if *weight < 0 {
                constant += *weight;
                (*lit, *weight) = (!*lit, -*weight);
            }
            if *lit == Lit::TRUE {
                constant += *weight;
            }
            !lit.is_constant() && *weight != 0
        });
        Self { constant, terms }
    }

    /// The number of true literals.
    pub fn count(lits: impl IntoIterator<Item = Lit>) -> Self {
        Self::new(0, lits.into_iter().map(|lit| (lit, 1)))
    }

    pub fn max_value(&self) -> i64 {
        self.constant + self.terms.iter().map(|&(_, weight)| weight).sum::<i64>()
    }
}

/// `condition -> lower <= the weight of the true terms <= upper`.
/// Both bounds are between 0 and the total weight.
#[derive(Clone, Debug)]
pub struct Linear {
    pub condition: Lit,
    pub terms: Vec<(Lit, i64)>,
    pub lower: i64,
    pub upper: i64,
}

impl Linear {
    pub fn total_weight(&self) -> i64 {
        self.terms.iter().map(|&(_, weight)| weight).sum()
    }
}

#[derive(Debug, Default)]
pub struct Formula {
    /// The decision variables, which precede all auxiliary variables.
    pub variable_map: VariableMap,
    pub variable_count: u32,
    clause_literals: AdjacencyLists<Lit>,
    pub linears: Vec<Linear>,
    pub circuit: Option<Circuit>,
    pub connectivity: Vec<Connectivity>,
    pub objective: Option<WeightedSum>,
    /// Whether all solutions have the same number of true decision variables.
    pub has_fixed_size: bool,
    /// If present, gates get no clauses. Auxiliary variable i is true if and only if sum i is
    /// nonnegative.
    pub threshold_gates: Option<Vec<WeightedSum>>,
    /// The indices in `linears` of the valid inequalities, which the other constraints imply.
    pub(super) cut_indices: Range<usize>,
    /// The ascending indices of the clauses that those inequalities imply.
    pub(super) subsumed_clauses: Vec<usize>,
    clause_literal_count: usize,
    linear_term_count: usize,
    /// The output of each OR gate by its inputs, for structural hashing.
    or_gates: FxHashMap<Vec<Lit>, Lit>,
}

impl Formula {
    pub fn new(uses_threshold_gates: bool) -> Self {
        Self { threshold_gates: uses_threshold_gates.then(Vec::new), ..Self::default() }
    }

    /// A new decision variable. There must be no auxiliary variable yet.
    pub fn declare(&mut self, atom: Atom) -> Lit {
        assert_eq!(self.variable_map.len(), self.variable_count);
        self.variable_map.0.push(atom);
        self.new_variable()
    }

    /// The output of a gate for `terms >= threshold`, if this formula uses threshold gates.
    fn add_threshold_gate(
        &mut self,
        terms: impl IntoIterator<Item = (Lit, i64)>,
        threshold: i64,
    ) -> Option<Lit> {
        let gates = self.threshold_gates.as_mut()?;
        let sum = WeightedSum::new(-threshold, terms);
        self.linear_term_count += sum.terms.len();
        gates.push(sum);
        Some(self.new_variable())
    }

    pub fn clauses(&self) -> impl ExactSizeIterator<Item = &[Lit]> {
        (0..self.clause_literals.list_count()).map(|index| self.clause_literals.get(index))
    }

    /// Removes and returns the clauses and the linear constraints. There must be no valid inequality.
    pub(super) fn take_constraints(&mut self) -> (AdjacencyLists<Lit>, Vec<Linear>) {
        (self.clause_literal_count, self.linear_term_count, self.cut_indices) = (0, 0, 0..0);
        (std::mem::take(&mut self.clause_literals), std::mem::take(&mut self.linears))
    }

    /// Removes the valid inequalities, and keeps their variables.
    pub fn remove_cuts(&mut self) {
        self.subsumed_clauses.clear();
        self.linears.drain(std::mem::take(&mut self.cut_indices));
    }

    /// The clauses that the valid inequalities do not subsume.
    pub fn irredundant_clauses(&self) -> impl Iterator<Item = &[Lit]> {
        let mut subsumed = self.subsumed_clauses.iter().peekable();
        let clauses = self.clauses().enumerate();
        clauses.filter_map(move |(index, clause)| {
            subsumed.next_if_eq(&&index).is_none().then_some(clause)
        })
    }

    /// The output and the inputs of each OR gate, in topological order.
    pub fn list_or_gates(&self) -> Vec<(Lit, &[Lit])> {
        self.or_gates.iter().map(|(inputs, &output)| (output, inputs.as_slice())).sorted().collect()
    }

    /// The number of literal occurrences in all constraints.
    pub fn literal_count(&self) -> u64 {
        (self.clause_literal_count + self.linear_term_count) as u64
    }

    /// The approximate size of the formula on the heap.
    pub fn estimate_bytes(&self) -> u64 {
        const ALLOCATION_OVERHEAD: usize = 16;
        let gate_count = self.threshold_gates.as_ref().map_or(0, Vec::len);
        let bytes = self.variable_map.0.len() * size_of::<Atom>()
            + self.clause_literal_count * size_of::<Lit>()
            + self.clause_literals.list_count() * size_of::<usize>()
            + self.linear_term_count * size_of::<(Lit, i64)>()
            + self.linears.len() * (size_of::<Linear>() + ALLOCATION_OVERHEAD)
            + gate_count * (size_of::<WeightedSum>() + ALLOCATION_OVERHEAD)
            + self.or_gates.capacity() * size_of::<(Vec<Lit>, Lit)>()
            + self.or_gates.len() * 2 * ALLOCATION_OVERHEAD;
        bytes as u64
    }

    /// Adds `condition -> lower <= sum <= upper`.
    pub fn require(&mut self, condition: Lit, sum: WeightedSum, lower: i64, upper: i64) {
        let (lower, upper) = (lower.max(sum.constant), upper.min(sum.max_value()));
        if lower > upper {
            self.add_clause(&[!condition]);
        } else if (lower, upper) != (sum.constant, sum.max_value()) && condition != Lit::FALSE {
            self.linear_term_count += sum.terms.len();
            self.linears.push(Linear {
                condition,
                lower: lower - sum.constant,
                upper: upper - sum.constant,
                terms: sum.terms,
            });
        }
    }

    /// Adds `condition -> min_count <= the number of true lits <= max_count`.
    pub fn require_count(
        &mut self,
        condition: Lit,
        lits: impl IntoIterator<Item = Lit>,
        min_count: i64,
        max_count: i64,
    ) {
        self.require(condition, WeightedSum::count(lits), min_count, max_count);
    }

    /// A literal that is equivalent to `sum >= bound`.
    pub fn reify_at_least(&mut self, sum: &WeightedSum, bound: i64) -> Lit {
        if bound <= sum.constant || bound > sum.max_value() {
            return Lit::constant(bound <= sum.constant);
        }
        if let Some(output) =
            self.add_threshold_gate(sum.terms.iter().copied(), bound - sum.constant)
        {
            return output;
        }
        let output = self.new_variable();
        self.require(output, sum.clone(), bound, i64::MAX);
        self.require(!output, sum.clone(), i64::MIN, bound - 1);
        output
    }

    /// Adds `objective >= lower`.
    pub fn require_objective(&mut self, lower: i64) {
        self.require(Lit::TRUE, self.objective.clone().unwrap_or_default(), lower, i64::MAX);
    }

    /// The cuts of all lazy constraints that `assignment` violates. It must satisfy the clauses and
    /// the linear constraints, and is a solution if and only if there is no cut.
    pub fn separate(&self, assignment: &Assignment) -> Vec<Cut> {
        let circuit = self.circuit.iter().map(|it| it as &dyn LazyConstraint);
        let connectivity = self.connectivity.iter().map(|it| it as &dyn LazyConstraint);
        circuit.chain(connectivity).flat_map(|it| it.separate(assignment)).collect()
    }

    /// A cube over the decision variables that only the solution of `assignment` satisfies.
    /// Positive literals come first.
    pub fn get_projected_literals(&self, assignment: &Assignment) -> Vec<Lit> {
        let (mut cube, false_lits): (Vec<Lit>, Vec<Lit>) =
            self.variable_map.lits().partition(|&lit| assignment.is_true(lit));
        if !self.has_fixed_size {
            cube.extend(false_lits.into_iter().map(|lit| !lit));
        }
        cube
    }
}

impl Gates for Formula {
    fn new_variable(&mut self) -> Lit {
        self.variable_count += 1;
        Lit::positive(self.variable_count)
    }

    fn push_clause(&mut self, clause: &[Lit]) {
        self.clause_literal_count += clause.len();
        self.clause_literals.push(clause.iter().copied());
    }

    fn or_gate(&mut self, inputs: Vec<Lit>) -> Lit {
        if let Some(&output) = self.or_gates.get(&inputs) {
            return output;
        }
        let output = self
            .add_threshold_gate(inputs.iter().map(|&input| (input, 1)), 1)
            .unwrap_or_else(|| self.new_or_gate(inputs.clone()));
        self.or_gates.insert(inputs, output);
        output
    }

    fn or_and_gate(&mut self, a: Lit, b: Lit, c: Lit) -> Lit {
        self.add_threshold_gate([(a, 2), (b, 1), (c, 1)], 2)
            .unwrap_or_else(|| self.new_or_and_gate(a, b, c))
    }
}

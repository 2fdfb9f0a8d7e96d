//! The gates of a circuit, with their variables as bitsets.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::circuit::{Circuit, GateId, Literal, Signal, WeightedLiteral};
use crate::board::bitboard::Bitboard;

/// Fewer or shorter disjunctions in a sum are evaluated one by one.
const MIN_DISJUNCTION_COUNT: usize = 24;
const MIN_DISJUNCTION_SIZE: usize = 3;

/// Disjunctions of variables with one weight in a sum, such as "this square is attacked". They are
/// evaluated together, with one union for each true variable.
pub struct Disjunctions<const W: usize> {
    pub weight: i64,
    /// The variables of each disjunction, and of all.
    pub operands: Vec<Bitboard<W>>,
    pub support: Bitboard<W>,
    /// For each variable, the indices of its disjunctions.
    pub incidences: Vec<Bitboard<W>>,
}

impl<const W: usize> Disjunctions<W> {
    /// Removes the largest such group from `children`, if it is large enough.
    fn extract(circuit: &Circuit, children: &mut Vec<(GateId, i64)>) -> Option<Self> {
        if children.len() < MIN_DISJUNCTION_COUNT {
            return None;
        }
        let get_operands = |gate| {
            let count = circuit
                .as_cardinality(Literal { signal: Signal::Gate(gate), is_positive: true })?;
            let is_disjunction =
                count.is_unweighted() && (count.lower, count.upper) == (1, count.variables.len());
            (is_disjunction && count.upper >= MIN_DISJUNCTION_SIZE).then_some(count.variables)
        };
        let weights = children.iter().filter(|it| get_operands(it.0).is_some()).map(|it| it.1);
        let (count, weight) = weights.sorted_unstable().dedup_with_count().max()?;
        if count < MIN_DISJUNCTION_COUNT {
            return None;
        }
        let (mut operands, mut incidences) = (Vec::new(), vec![Bitboard::EMPTY; 64 * W]);
        children.retain(|&(gate, child_weight)| {
            let is_eligible = child_weight == weight && operands.len() < 64 * W;
            let Some(variables) = get_operands(gate).filter(|_| is_eligible) else { return true };
            for &variable in &variables {
                incidences[variable].insert(operands.len());
            }
            operands.push(Bitboard::from_iter(variables));
            false
        });
        let support = operands.iter().fold(Bitboard::EMPTY, |all, &mask| all | mask);
        Some(Self { weight, operands, support, incidences })
    }

    /// The indices of the disjunctions that have one of `variables`.
    #[inline(always)]
    pub fn find_satisfied(&self, variables: Bitboard<W>) -> Bitboard<W> {
        let mut satisfied = Bitboard::EMPTY;
        for variable in (variables & self.support).cells() {
            satisfied |= self.incidences[variable];
        }
        satisfied
    }
}

/// A gate with signed weights, whose variables are grouped by weight.
pub struct MaskGate<const W: usize> {
    pub masks: Vec<(Bitboard<W>, i64)>,
    /// The indices of other gates, with their weights.
    pub children: Vec<(usize, i64)>,
    pub disjunctions: Option<Box<Disjunctions<W>>>,
    /// All variables that the gate depends on.
    pub support: Bitboard<W>,
    pub constant: i64,
    /// The range of the constant plus the weights of the true children.
    pub min_without_masks: i64,
    pub max_without_masks: i64,
    pub lower: i64,
    pub upper: i64,
}

impl<const W: usize> MaskGate<W> {
    #[inline(always)]
    pub fn is_linear(&self) -> bool {
        self.children.is_empty() && self.disjunctions.is_none()
    }
}

#[derive(Default)]
pub struct Network<const W: usize> {
    pub gates: Vec<MaskGate<W>>,
    indices: FxHashMap<GateId, usize>,
}

impl<const W: usize> Network<W> {
    /// Adds the gate `lower <= constant + terms <= upper`, and returns its index.
    pub fn add_gate(
        &mut self,
        circuit: &Circuit,
        mut constant: i64,
        terms: &[WeightedLiteral],
        [lower, upper]: [i64; 2],
    ) -> usize {
        let (mut masks, mut children) = (BTreeMap::new(), Vec::new());
        let mut support = Bitboard::EMPTY;
        for &(literal, weight) in terms {
            constant += if literal.is_positive { 0 } else { weight };
            let weight = if literal.is_positive { weight } else { -weight };
            match literal.signal {
                Signal::True => constant += weight,
                Signal::Variable(variable) => {
                    masks.entry(weight).or_insert(Bitboard::EMPTY).insert(variable as usize);
                    support.insert(variable as usize);
                }
                Signal::Gate(gate) => children.push((gate, weight)),
            }
        }
        let disjunctions = Disjunctions::extract(circuit, &mut children).map(Box::new);
        let children =
            children.into_iter().map(|(gate, weight)| (self.import_gate(circuit, gate), weight));
        let children = children.collect_vec();
        support |= disjunctions.as_ref().map_or(Bitboard::EMPTY, |it| it.support);
        for &(child, _) in &children {
            support |= self.gates[child].support;
        }
        let sum_children = |clamp: fn(i64, i64) -> i64| {
            constant + children.iter().map(|&(_, weight)| clamp(weight, 0)).sum::<i64>()
        };
        self.gates.push(MaskGate {
            masks: masks.into_iter().map(|(weight, mask)| (mask, weight)).collect(),
            min_without_masks: sum_children(i64::min),
            max_without_masks: sum_children(i64::max),
            children,
            disjunctions,
            support,
            constant,
            lower,
            upper,
        });
        self.gates.len() - 1
    }

    /// Adds a gate that is equivalent to the signal of `literal`, and returns its index.
    pub fn add_signal(&mut self, circuit: &Circuit, literal: Literal) -> usize {
        match literal.signal {
            Signal::Gate(gate) => self.import_gate(circuit, gate),
            signal => {
                self.add_gate(circuit, 0, &[(Literal { signal, is_positive: true }, 1)], [1, 1])
            }
        }
    }

    fn import_gate(&mut self, circuit: &Circuit, id: GateId) -> usize {
        if let Some(&index) = self.indices.get(&id) {
            return index;
        }
        let gate = &circuit[id];
        let index =
            self.add_gate(circuit, 0, &gate.terms, [gate.lower, gate.upper.unwrap_or(i64::MAX)]);
        self.indices.insert(id, index);
        index
    }
}

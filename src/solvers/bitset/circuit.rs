//! A hash-consed circuit of threshold gates over the search variables.

use std::ops::{Index, Not};

use indexmap::IndexSet;
use itertools::Itertools;
use num_integer::Integer;
use rustc_hash::FxBuildHasher;

const MAX_CARDINALITY_WEIGHT: i64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GateId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Signal {
    True,
    Variable(u32),
    Gate(GateId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal {
    pub signal: Signal,
    pub is_positive: bool,
}

impl Literal {
    pub const TRUE: Self = Self::from_bool(true);
    pub const FALSE: Self = Self::from_bool(false);

    pub const fn from_bool(value: bool) -> Self {
        Self { signal: Signal::True, is_positive: value }
    }

    pub fn from_variable(variable: usize) -> Self {
        Self { signal: Signal::Variable(variable as u32), is_positive: true }
    }

    /// The variable of a positive literal.
    pub fn as_variable(self) -> Option<usize> {
        match self.signal {
            Signal::Variable(variable) if self.is_positive => Some(variable as usize),
            _ => None,
        }
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self { is_positive: !self.is_positive, ..self }
    }
}

/// A literal with its weight.
pub type WeightedLiteral = (Literal, i64);

/// A constant plus positive weights on literals of distinct, sorted signals.
#[derive(Clone, Debug, Default)]
pub struct LiteralSum {
    pub constant: i64,
    pub terms: Vec<WeightedLiteral>,
}

impl LiteralSum {
    /// Normalizes arbitrary `terms`.
    pub fn new(mut constant: i64, mut terms: Vec<WeightedLiteral>) -> Self {
        for (literal, weight) in terms.iter_mut().filter(|(literal, _)| !literal.is_positive) {
            constant += *weight;
            (*literal, *weight) = (!*literal, -*weight);
        }
        terms.sort_unstable();
        let merged = terms
            .into_iter()
            .coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) });
        let mut sum = Self { constant, terms: Vec::new() };
        for (literal, weight) in merged {
            if literal == Literal::TRUE {
                sum.constant += weight;
            } else if weight > 0 {
                sum.terms.push((literal, weight));
            } else if weight < 0 {
                sum.constant += weight;
                sum.terms.push((!literal, -weight));
            }
        }
        sum
    }

    /// The number of true `literals`.
    pub fn from_literals(literals: impl IntoIterator<Item = Literal>) -> Self {
        Self::new(0, literals.into_iter().map(|literal| (literal, 1)).collect())
    }
}

pub fn sum_weights(terms: &[WeightedLiteral]) -> i64 {
    terms.iter().map(|&(_, weight)| weight).sum()
}

/// True if the true `terms` weigh from `lower` to `upper`. The weights and `lower` are positive.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Gate {
    pub terms: Vec<WeightedLiteral>,
    pub lower: i64,
    /// `None` if the gate is monotone in its terms.
    pub upper: Option<i64>,
}

/// A range for the number of true `variables`, each of which counts as often as its weight.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cardinality {
    /// Sorted.
    pub variables: Vec<usize>,
    /// From 1 to [`MAX_CARDINALITY_WEIGHT`]. A class of symmetric pieces weighs more than 1.
    pub weights: Vec<usize>,
    pub lower: usize,
    pub upper: usize,
}

impl Cardinality {
    pub fn is_unweighted(&self) -> bool {
        self.weights.iter().all(|&weight| weight == 1)
    }

    /// Each variable with its weight.
    pub fn iter_terms(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.variables.iter().copied().zip(self.weights.iter().copied())
    }

    /// The most variables that can be true together.
    pub fn get_max_true_count(&self) -> usize {
        let mut sum = 0;
        let fits = |weight: &&usize| {
            sum += **weight;
            sum <= self.upper
        };
        self.weights.iter().sorted_unstable().take_while(fits).count()
    }
}

#[derive(Clone, Default)]
pub struct Circuit {
    gates: IndexSet<Gate, FxBuildHasher>,
    /// For each gate, the number of gates in its expansion to a tree.
    tree_sizes: Vec<u64>,
    /// The number of terms in all gates.
    pub term_count: usize,
}

impl Circuit {
    pub fn get_tree_size(&self, literal: Literal) -> u64 {
        if let Signal::Gate(gate) = literal.signal { self.tree_sizes[gate.0 as usize] } else { 0 }
    }

    fn intern_gate(&mut self, gate: Gate) -> Literal {
        let child_sizes = gate.terms.iter().map(|&(literal, _)| self.get_tree_size(literal));
        let (tree_size, term_count) = (child_sizes.fold(1, u64::saturating_add), gate.terms.len());
        let (index, is_new) = self.gates.insert_full(gate);
        if is_new {
            self.tree_sizes.push(tree_size);
            self.term_count += term_count;
        }
        Literal { signal: Signal::Gate(GateId(index as u32)), is_positive: true }
    }

    /// The gate of a positive literal.
    pub fn as_gate(&self, literal: Literal) -> Option<&Gate> {
        match literal.signal {
            Signal::Gate(gate) if literal.is_positive => Some(&self[gate]),
            _ => None,
        }
    }

    fn as_disjunction(&self, literal: Literal) -> Option<&Gate> {
        self.as_gate(literal).filter(|gate| gate.lower == 1 && gate.upper.is_none())
    }

    /// The operands of a disjunction, or else `literal` alone. False has none.
    pub fn get_disjuncts(&self, literal: Literal) -> Vec<Literal> {
        match self.as_disjunction(literal) {
            Some(gate) => gate.terms.iter().map(|&(operand, _)| operand).collect(),
            None if literal == Literal::FALSE => Vec::new(),
            None => vec![literal],
        }
    }

    /// `literal` as a range for a number of variables.
    pub fn as_cardinality(&self, literal: Literal) -> Option<Cardinality> {
        if let Some(variable) = literal.as_variable() {
            return Some(Cardinality {
                variables: vec![variable],
                weights: vec![1],
                lower: 1,
                upper: 1,
            });
        }
        let Signal::Gate(gate) = literal.signal else { return None };
        let Gate { terms, lower, upper } = &self[gate];
        let total_weight = sum_weights(terms);
        let (lower, upper) = match (literal.is_positive, upper) {
            (true, _) => (*lower, upper.unwrap_or(total_weight)),
            (false, None) => (0, lower - 1),
            (false, Some(_)) => return None,
        };
        let is_complemented = !terms[0].0.is_positive;
        let get_variable = |&(term, weight): &WeightedLiteral| {
            (if is_complemented { !term } else { term })
                .as_variable()
                .filter(|_| weight <= MAX_CARDINALITY_WEIGHT)
        };
        let variables = terms.iter().map(get_variable).collect::<Option<_>>()?;
        let (lower, upper) = if is_complemented {
            (total_weight - upper, total_weight - lower)
        } else {
            (lower, upper)
        };
        let weights = terms.iter().map(|&(_, weight)| weight as usize).collect();
        Some(Cardinality { variables, weights, lower: lower as usize, upper: upper as usize })
    }

    pub fn make_or(&mut self, operands: impl IntoIterator<Item = Literal>) -> Literal {
        let mut terms = Vec::new();
        for operand in operands {
            match self.as_disjunction(operand) {
                Some(gate) => terms.extend(&gate.terms),
                None if operand == Literal::TRUE => return operand,
                None if operand == Literal::FALSE => {}
                None => terms.push((operand, 1)),
            }
        }
        terms.sort_unstable();
        terms.dedup();
        match terms[..] {
            [] => Literal::FALSE,
            [(only, _)] => only,
            _ if terms.iter().tuple_windows().any(|(a, b)| a.0 == !b.0) => Literal::TRUE,
            _ => self.intern_gate(Gate { terms, lower: 1, upper: None }),
        }
    }

    pub fn make_and(&mut self, operands: impl IntoIterator<Item = Literal>) -> Literal {
        !self.make_or(operands.into_iter().map(Literal::not))
    }

    /// `lower <= sum <= upper`
    pub fn make_range(&mut self, sum: LiteralSum, lower: i64, upper: i64) -> Literal {
        let LiteralSum { constant, mut terms } = sum;
        let divisor = terms.iter().fold(0, |divisor, (_, weight)| weight.gcd(&divisor)).max(1);
        for (_, weight) in &mut terms {
            *weight /= divisor;
        }
        let total_weight = sum_weights(&terms);
        let lower = Integer::div_ceil(&lower.saturating_sub(constant).max(0), &divisor);
        let upper = upper.saturating_sub(constant).div_euclid(divisor).min(total_weight);
        if lower > upper {
            return Literal::FALSE;
        }
        if upper == total_weight {
            return self.make_at_least(terms, lower);
        }
        if lower == 0 {
            return !self.make_at_least(terms, upper + 1);
        }
        let excessive = terms.extract_if(.., |&mut (_, weight)| weight > upper).collect_vec();
        if excessive.is_empty() {
            return self.intern_gate(Gate { terms, lower, upper: Some(upper) });
        }
        let others = self.make_range(LiteralSum { constant: 0, terms }, lower, upper);
        self.make_and(excessive.into_iter().map(|(literal, _)| !literal).chain([others]))
    }

    /// The true `terms` weigh at least `lower`, which is at most their total weight.
    fn make_at_least(&mut self, mut terms: Vec<WeightedLiteral>, lower: i64) -> Literal {
        if lower == 0 {
            return Literal::TRUE;
        }
        if lower == sum_weights(&terms) {
            return self.make_and(terms.into_iter().map(|(literal, _)| literal));
        }
        let sufficient = terms.extract_if(.., |&mut (_, weight)| weight >= lower).collect_vec();
        if sufficient.is_empty() {
            return self.intern_gate(Gate { terms, lower, upper: None });
        }
        let others = self.make_range(LiteralSum { constant: 0, terms }, lower, i64::MAX);
        self.make_or(sufficient.into_iter().map(|(literal, _)| literal).chain([others]))
    }
}

impl Index<GateId> for Circuit {
    type Output = Gate;

    fn index(&self, gate: GateId) -> &Gate {
        &self.gates[gate.0 as usize]
    }
}

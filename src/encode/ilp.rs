//! Translates a [`Formula`] to an integer linear program.

use super::circuit::{Circuit, DirectedEdge};
use super::{Connect, Formula, Linear, Lit, reserve_memory};
use crate::util::cancellation::Stop;
use crate::util::error::{Error, Result};

/// Solvers accept a value within 1e-6 of an integer. With at most this much excess weight in a
/// row, rounding all its values cannot change its activity by a whole unit.
pub const MAX_ROW_WEIGHT: i64 = 100_000;
/// Estimated memory for a row, with the minimum allocation for its terms.
const BYTES_PER_ROW: u64 = 120;
const BYTES_PER_NONZERO: u64 = 24;

/// A column index, from 1. The formula's variables keep their numbers, and continuous ones follow.
pub type Column = u32;

/// An affine expression over columns.
#[derive(Clone, Debug, Default)]
pub struct Affine {
    pub constant: i64,
    pub terms: Vec<(Column, i64)>,
}

impl Affine {
    /// Substitutes `1 - x` for each negative literal, and folds the constant literals.
    pub fn from_literals(constant: i64, terms: impl IntoIterator<Item = (Lit, i64)>) -> Self {
        let mut sum = Self { constant, terms: Vec::new() };
        for (lit, mut weight) in terms {
            if lit.is_negative() {
                sum.constant += weight;
                weight = -weight;
            }
            if lit.is_constant() {
                sum.constant += weight;
            } else {
                sum.terms.push((lit.variable(), weight));
            }
        }
        sum
    }

    fn with_terms(mut self, terms: impl IntoIterator<Item = (Column, i64)>) -> Self {
        self.terms.extend(terms);
        self
    }
}

/// `terms >= bound`, or `terms == bound`. The columns are distinct.
#[derive(Clone, Debug)]
pub struct Row {
    pub terms: Vec<(Column, i64)>,
    pub is_equality: bool,
    pub bound: i64,
}

impl Row {
    /// `sum >= 0`, or `sum == 0`.
    fn new(sum: Affine, is_equation: bool) -> Self {
        let mut terms = sum.terms;
        terms.sort_unstable();
        terms.dedup_by(|&mut (column, weight), (merged_column, merged_weight)| {
            if column == *merged_column {
                *merged_weight += weight;
            }
            column == *merged_column
        });
        terms.retain(|&(_, weight)| weight != 0);
        Self { terms, is_equality: is_equation, bound: -sum.constant }
    }

    pub fn nonnegative(sum: Affine) -> Self {
        Self::new(sum, false)
    }

    pub fn from_clause(lits: &[Lit]) -> Self {
        Self::nonnegative(Affine::from_literals(-1, lits.iter().map(|&lit| (lit, 1))))
    }
}

#[derive(Debug)]
pub struct Program {
    /// The number of binary columns, which come first.
    pub binary_count: u32,
    /// The upper bound of each continuous column. The lower bound is 0.
    pub continuous_upper_bounds: Vec<i64>,
    pub rows: Vec<Row>,
    pub objective: Option<Affine>,
}

impl Program {
    /// Fails on cancellation, or if the program does not fit in memory.
    pub fn from_formula(formula: &Formula, stop: &Stop) -> Result<Self> {
        let arc_count = formula.circuit.as_ref().map_or(0, |circuit| circuit.arcs.len());
        let row_count = formula.clauses().len() + 2 * formula.linears.len() + 2 * arc_count;
        let _reservation = reserve_memory(
            row_count as u64 * BYTES_PER_ROW + formula.literal_count() * BYTES_PER_NONZERO,
        )?;
        let objective = formula.objective.as_ref();
        let mut program = Self {
            binary_count: formula.variable_count,
            continuous_upper_bounds: Vec::new(),
            rows: Vec::with_capacity(row_count),
            objective: objective
                .map(|sum| Affine::from_literals(sum.constant, sum.terms.iter().copied())),
        };
        for clause in formula.irredundant_clauses() {
            program.add_row(Row::from_clause(clause), stop)?;
        }
        for linear in &formula.linears {
            program.add_linear(linear, stop)?;
        }
        match &formula.circuit {
            Some(circuit) if circuit.connect == Connect::Mtz => program.add_mtz(circuit, stop)?,
            Some(circuit) if circuit.connect == Connect::Flow => program.add_flow(circuit, stop)?,
            _ => {}
        }
        Ok(program)
    }

    pub fn column_count(&self) -> u32 {
        self.binary_count + self.continuous_upper_bounds.len() as u32
    }

    /// Whether some row has no terms and is violated.
    pub fn has_infeasible_row(&self) -> bool {
        self.rows
            .iter()
            .any(|row| row.terms.is_empty() && (row.bound > 0 || row.is_equality && row.bound != 0))
    }

    /// Refuses a program whose coefficients are too large for a floating-point solver.
    pub fn check_weights(&self) -> Result<()> {
        let rows = self.rows.iter().map(|row| &row.terms);
        for terms in rows.chain(self.objective.iter().map(|objective| &objective.terms)) {
            let weight =
                terms.iter().map(|(_, weight)| weight.abs() - 1).fold(0, i64::saturating_add);
            if weight > MAX_ROW_WEIGHT {
                return Err(Error::unsupported(format!(
                    "weights that add up to {weight} are past the limit of {MAX_ROW_WEIGHT}, \
                     below which an ILP solver's tolerances are safe"
                )));
            }
        }
        Ok(())
    }

    fn add_row(&mut self, row: Row, stop: &Stop) -> Result<()> {
        self.rows.push(row);
        if self.rows.len().is_multiple_of(256) { stop.check() } else { Ok(()) }
    }

    fn add_continuous_column(&mut self, upper: i64) -> Column {
        self.continuous_upper_bounds.push(upper);
        self.column_count()
    }

    /// Relaxes each side by the smallest valid big-M if the condition is false.
    fn add_linear(&mut self, linear: &Linear, stop: &Stop) -> Result<()> {
        let &Linear { condition, lower, upper, .. } = linear;
        let build_side = |sign: i64, bound: i64, big_m: i64| {
            let terms = linear.terms.iter().map(|&(lit, weight)| (lit, sign * weight));
            Affine::from_literals(-sign * bound, terms.chain([(!condition, big_m)]))
        };
        if lower == upper && condition == Lit::TRUE {
            return self.add_row(Row::new(build_side(1, lower, 0), true), stop);
        }
        if lower > 0 {
            self.add_row(Row::nonnegative(build_side(1, lower, lower)), stop)?;
        }
        if upper < linear.total_weight() {
            let big_m = linear.total_weight() - upper;
            self.add_row(Row::nonnegative(build_side(-1, upper, big_m)), stop)?;
        }
        Ok(())
    }

    /// Miller-Tucker-Zemlin: each used arc, except into the root, increases the step number.
    fn add_mtz(&mut self, circuit: &Circuit, stop: &Stop) -> Result<()> {
        let node_count = circuit.graph.len() as i64;
        let steps: Vec<Column> =
            circuit.graph.nodes().map(|_| self.add_continuous_column(node_count - 1)).collect();
        for &DirectedEdge { from, to, lit } in &circuit.arcs {
            let sum =
                Affine::from_literals(-1, [(!lit, node_count), (circuit.roots[to], node_count)])
                    .with_terms([(steps[to], 1), (steps[from], -1)]);
            self.add_row(Row::nonnegative(sum), stop)?;
        }
        Ok(())
    }

    /// Single-commodity flow: the root sends one unit along the used arcs to each visited node.
    fn add_flow(&mut self, circuit: &Circuit, stop: &Stop) -> Result<()> {
        let node_count = circuit.graph.len() as i64;
        let mut balances: Vec<Affine> = std::iter::zip(&circuit.visited, &circuit.roots)
            .map(|(&visited, &root)| Affine::from_literals(0, [(visited, -1), (root, node_count)]))
            .collect();
        for &DirectedEdge { from, to, lit } in &circuit.arcs {
            let flow = self.add_continuous_column(node_count - 1);
            let capacity = Affine::from_literals(0, [(lit, node_count - 1)]);
            self.add_row(Row::nonnegative(capacity.with_terms([(flow, -1)])), stop)?;
            balances[from].terms.push((flow, -1));
            balances[to].terms.push((flow, 1));
        }
        balances.into_iter().try_for_each(|balance| self.add_row(Row::nonnegative(balance), stop))
    }
}

//! A puzzle as a network of linear sums over Boolean variables.

use std::ops::Range;

use crate::util::adjacency::AdjacencyLists;

/// An input or a gate. Each is also the row that defines it.
pub type Variable = u32;
pub type RowId = u32;

/// Each row is a constant plus weighted variables. The first rows are the inputs, which have no
/// terms. The gates follow in topological order: each is true if its sum is nonnegative. Then come
/// the constraints, whose sums must be nonnegative, and last the objective.
#[derive(Default)]
pub struct Network {
    pub constants: Vec<i64>,
    pub terms: AdjacencyLists<(Variable, i64)>,
    /// For each variable, the rows in which it occurs, with its coefficient.
    pub occurrences: AdjacencyLists<(RowId, i64)>,
    /// For each row, whether it is a total: a sum over the inputs of much of the board.
    pub is_total: Vec<bool>,
    pub input_count: Variable,
    pub variable_count: Variable,
}

impl Network {
    /// Appends a row that is not a total. Its `terms` are in ascending order of variable.
    pub fn push_row(&mut self, constant: i64, terms: impl IntoIterator<Item = (Variable, i64)>) {
        self.constants.push(constant);
        self.terms.push(terms);
        self.is_total.push(false);
    }

    /// Computes `occurrences`, after the last row.
    pub fn finish(&mut self) {
        self.occurrences = self.terms.transpose(self.variable_count as usize);
    }

    #[inline]
    pub fn row_count(&self) -> usize {
        self.constants.len()
    }

    #[inline]
    pub fn objective_row(&self) -> RowId {
        self.row_count() as RowId - 1
    }

    pub fn constraint_rows(&self) -> Range<RowId> {
        self.variable_count..self.objective_row()
    }

    #[inline]
    pub fn get_terms(&self, row: RowId) -> &[(Variable, i64)] {
        self.terms.get(row as usize)
    }

    /// The median magnitude of the coefficients of `row`, or 1 if it has none.
    pub fn get_median_coefficient(&self, row: RowId) -> i64 {
        let terms = self.get_terms(row).iter();
        let mut magnitudes: Vec<i64> = terms.map(|(_, coefficient)| coefficient.abs()).collect();
        match magnitudes.len() {
            0 => 1,
            count => *magnitudes.select_nth_unstable((count - 1) / 2).1,
        }
    }
}

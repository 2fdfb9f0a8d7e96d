//! Lists the placements on a block: some rows of one parity, and the free columns of one parity.

use std::array::from_fn;

use itertools::Itertools;

use super::super::problem::{RowProblem, list_bits, to_square};
use super::join::MAX_ROW_PAIRS;
use crate::board::Square;
use crate::util::adjacency::AdjacencyLists;
use crate::util::cancellation::{Stop, Work};
use crate::util::error::Result;
use crate::util::memory;

/// The most free rows or columns of one parity.
pub const MAX_LINES: usize = 2 * MAX_ROW_PAIRS;
/// The partial placements that are extended between two cancellation checks.
const POLL_INTERVAL: usize = 1 << 14;
const WORK_PER_PLACEMENT: Work = 30;

/// A piece in each row of a block, as four bits per row: an index into [`Block::cols`].
#[derive(Clone, Copy, Default)]
pub struct PackedPlacement(pub u64);

impl PackedPlacement {
    pub fn get_col_index(self, row_index: usize) -> usize {
        (self.0 >> (4 * row_index) & 15) as usize
    }
}

/// Each row of a block holds one piece, and each column at most one.
pub struct Block {
    pub rows: Vec<usize>,
    pub cols: Vec<usize>,
}

#[derive(Clone, Copy)]
struct PartialPlacement {
    placement: PackedPlacement,
    /// A bit for each index into [`Block::cols`].
    used_cols: u16,
}

impl Block {
    pub fn new(row_mask: u32, col_mask: u32) -> Self {
        Self { rows: list_bits(row_mask).collect(), cols: list_bits(col_mask).collect() }
    }

    /// Converts a set of the board's columns to a set of indices into [`Self::cols`].
    pub fn compress_cols(&self, col_mask: u32) -> u16 {
        self.cols.iter().rev().fold(0, |indices, col| indices << 1 | (col_mask >> col & 1) as u16)
    }

    pub fn list_squares(&self, placement: PackedPlacement) -> impl Iterator<Item = Square> {
        let rows = self.rows.iter().enumerate();
        rows.map(move |(index, &row)| to_square(row, self.cols[placement.get_col_index(index)]))
    }

    /// Returns the placements that use exactly the columns of each of `col_masks`.
    pub fn list_placements(
        &self,
        problem: &RowProblem,
        col_masks: impl Iterator<Item = u32>,
        stop: &Stop,
    ) -> Result<AdjacencyLists<PackedPlacement>> {
        let mut partials = vec![PartialPlacement { placement: PackedPlacement(0), used_cols: 0 }];
        for row_index in 0..self.rows.len() {
            partials = self.assign_row(problem, row_index, &partials, stop)?;
        }
        // A counting sort by the used columns, which moves each offset from an end to a start.
        let mut offsets = vec![0; (1 << self.cols.len()) + 1];
        for partial in &partials {
            offsets[usize::from(partial.used_cols)] += 1;
        }
        for index in 1..offsets.len() {
            offsets[index] += offsets[index - 1];
        }
        memory::check_available(3 * partials.len() * size_of::<PackedPlacement>())?;
        let mut sorted = vec![PackedPlacement(0); partials.len()];
        for partial in partials {
            let offset = &mut offsets[usize::from(partial.used_cols)];
            *offset -= 1;
            sorted[*offset] = partial.placement;
        }
        let keys = col_masks.map(|mask| usize::from(self.compress_cols(mask)));
        Ok(keys.map(|key| sorted[offsets[key]..offsets[key + 1]].iter().copied()).collect())
    }

    /// Extends the placements of the rows before `row_index` in all possible ways.
    fn assign_row(
        &self,
        problem: &RowProblem,
        row_index: usize,
        parents: &[PartialPlacement],
        stop: &Stop,
    ) -> Result<Vec<PartialPlacement>> {
        let row = self.rows[row_index];
        let list_excluded_cols = |&earlier_row: &usize| -> [u16; 16] {
            let get_excluded =
                |&col| self.compress_cols(problem.get_conflicts(earlier_row, col)[row]);
            from_fn(|col_index| self.cols.get(col_index).map_or(0, get_excluded))
        };
        let excluded_cols = self.rows[..row_index].iter().map(list_excluded_cols).collect_vec();
        let domain = self.compress_cols(problem.domains[row]);
        let get_candidates = |parent: &PartialPlacement| {
            excluded_cols.iter().enumerate().fold(domain, |cols, (index, excluded)| {
                cols & !excluded[parent.placement.get_col_index(index)]
            })
        };
        let mut children = Vec::new();
        for parents in parents.chunks(POLL_INTERVAL) {
            stop.poll(parents.len() as Work * WORK_PER_PLACEMENT)?;
            memory::check_available(2 * size_of_val(children.as_slice()))?;
            children.reserve(parents.len() * (self.cols.len().saturating_sub(row_index)));
            for parent in parents {
                for col_index in list_bits(get_candidates(parent).into()) {
                    let bits = parent.placement.0 | (col_index as u64) << (4 * row_index);
                    let used_cols = parent.used_cols | 1 << col_index;
                    children.push(PartialPlacement { placement: PackedPlacement(bits), used_cols });
                }
            }
        }
        Ok(children)
    }
}

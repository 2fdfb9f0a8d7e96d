//! An upper bound on the number of pieces in a filter, from a partition of its cells into blocks
//! of small capacity: rows for queens, 2 x 2 squares for kings.
//!
//! A block is a cardinality constraint, or a clique in the conflict graph. That graph comes from
//! probing and not from the analysis, so the backtracker remains an independent cross-check.

use std::cmp::Ordering;

use super::domains::{Bound, CellFilter, Conflict, Domains, PropagationResult};
use crate::board::bitboard::Bitboard;

#[derive(Clone)]
pub struct CardinalityConstraint<const W: usize> {
    pub filter: CellFilter<W>,
    pub min_count: i64,
    pub max_count: i64,
}

/// At most `capacity` of `cells` are in the filter.
#[derive(Clone, Copy)]
pub struct Block<const W: usize> {
    pub cells: Bitboard<W>,
    pub capacity: i64,
}

/// The minimum number of cells in the filter.
#[derive(Clone)]
pub enum RequiredCount {
    Constant(i64),
    /// The minimum `count` with `constant + coefficient * count >= cutoff`.
    FromCutoff {
        constant: i64,
        coefficient: i64,
    },
}

#[derive(Clone)]
pub struct CliqueCoverBound<const W: usize> {
    pub filter: CellFilter<W>,
    required_count: RequiredCount,
    /// Each is a partition of the filter's upper bound at the root.
    covers: Vec<Vec<Block<W>>>,
}

impl<const W: usize> CliqueCoverBound<W> {
    /// `conflicts` is the adjacency matrix of the conflict graph. Returns `None` if no cover gives
    /// a bound below the number of candidate cells.
    pub fn new(
        filter: CellFilter<W>,
        required_count: RequiredCount,
        cardinalities: &[CardinalityConstraint<W>],
        mut conflicts: Vec<Bitboard<W>>,
        domains: &Domains<W>,
    ) -> Option<Self> {
        let candidates = domains.get_filter_bound(&filter, Bound::Upper);
        let mut cardinality_blocks: Vec<Block<W>> = cardinalities
            .iter()
            .filter(|other| {
                other.filter.included_values == filter.included_values
                    && other.filter.cells != filter.cells
            })
            .map(|other| Block {
                cells: other.filter.cells & candidates,
                capacity: other.max_count,
            })
            .collect();
        let first = build_greedy_cover(candidates, &cardinality_blocks, &conflicts);

        // The second cover reuses no block and no conflict edge of the first.
        cardinality_blocks.retain(|block| first.iter().all(|used| used.cells != block.cells));
        for block in &first {
            for cell in block.cells.cells() {
                conflicts[cell] = conflicts[cell] - block.cells;
            }
        }
        let second = build_greedy_cover(candidates, &cardinality_blocks, &conflicts);

        let min_capacity = get_capacity(&first, candidates).min(get_capacity(&second, candidates));
        if min_capacity >= candidates.len() {
            return None;
        }
        let mut covers = vec![first, second];
        covers.retain(|cover| get_capacity(cover, candidates) == min_capacity);
        Some(Self { filter, required_count, covers })
    }

    fn get_required_count(&self, cutoff: Option<i64>) -> i64 {
        match self.required_count {
            RequiredCount::Constant(count) => count,
            RequiredCount::FromCutoff { constant, coefficient } => {
                cutoff.map_or(0, |cutoff| num_integer::div_ceil(cutoff - constant, coefficient))
            }
        }
    }

    pub fn propagate(&self, domains: &mut Domains<W>, cutoff: Option<i64>) -> PropagationResult {
        for cover in &self.covers {
            let candidates = domains.get_filter_bound(&self.filter, Bound::Upper);
            match get_capacity(cover, candidates).cmp(&self.get_required_count(cutoff)) {
                Ordering::Less => return Err(Conflict),
                Ordering::Greater => {}
                Ordering::Equal => {
                    let mut forced = Bitboard::EMPTY;
                    for block in cover {
                        let cells = block.cells & candidates;
                        if cells.len() <= block.capacity {
                            forced |= cells;
                        }
                    }
                    domains.force_filter(&self.filter, forced, true)?;
                }
            }
        }
        Ok(())
    }

    /// The blocks of the covers with zero slack. Each must be filled to its capacity.
    pub fn get_tight_blocks(
        &self,
        domains: &Domains<W>,
        cutoff: Option<i64>,
    ) -> impl Iterator<Item = Block<W>> {
        let candidates = domains.get_filter_bound(&self.filter, Bound::Upper);
        let required_count = self.get_required_count(cutoff);
        let is_tight =
            move |cover: &&Vec<Block<W>>| get_capacity(cover, candidates) == required_count;
        self.covers.iter().filter(is_tight).flatten().copied()
    }
}

/// The upper bound that `cover` gives on the number of `candidates` in the filter.
fn get_capacity<const W: usize>(cover: &[Block<W>], candidates: Bitboard<W>) -> i64 {
    cover.iter().map(|block| (block.cells & candidates).len().min(block.capacity)).sum()
}

/// Repeatedly covers the first uncovered cell with the block that has the most cells per capacity.
fn build_greedy_cover<const W: usize>(
    mut uncovered: Bitboard<W>,
    cardinality_blocks: &[Block<W>],
    conflicts: &[Bitboard<W>],
) -> Vec<Block<W>> {
    let mut cover = Vec::new();
    while let Some(cell) = uncovered.first() {
        let mut clique = Bitboard::EMPTY;
        let mut candidates = Bitboard::single(cell) | (uncovered & conflicts[cell]);
        while let Some(member) = candidates.first() {
            clique.insert(member);
            candidates = candidates & conflicts[member];
        }
        let mut best = Block { cells: clique, capacity: 1 };
        for block in cardinality_blocks.iter().filter(|block| block.cells.contains(cell)) {
            let cells = block.cells & uncovered;
            if cells.len() * best.capacity > best.cells.len() * block.capacity {
                best = Block { cells, capacity: block.capacity };
            }
        }
        uncovered = uncovered - best.cells;
        cover.push(best);
    }
    cover
}

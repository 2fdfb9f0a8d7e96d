//! Counts the completions of a prefix by depth-first search on SIMD vectors of search nodes.
//!
//! A node is the domains of its unassigned rows, and each depth has a small stack of nodes. A pass
//! branches on the next candidate column of each node in a batch, checks all later rows forward,
//! and compresses the feasible children onto the next stack.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::problem::{MAX_SIDE, RowMasks, RowProblem};
use crate::util::cancellation::{Stop, Work};
use crate::util::error::Result;

/// Nodes per pass: enough to amortize branch mispredictions, few enough for the L1 cache.
const BATCH_SIZE: usize = 128;
/// Includes padding for one vector of the widest instruction set.
const STACK_CAPACITY: usize = 2 * BATCH_SIZE + 16;
/// The number of passes between two cancellation checks.
const POLL_INTERVAL: u64 = 1 << 10;
const WORK_PER_PASS: Work = 500;

/// A stack of search nodes in structure-of-arrays layout.
struct NodeStack {
    /// One array per unassigned row. The first holds the columns that are still to be tried.
    domains: Vec<[u32; STACK_CAPACITY]>,
    len: usize,
}

/// The columns that a piece in one row excludes in another. Without holes, they move with the piece.
#[derive(Clone, Copy)]
struct AttackPattern {
    /// Bit `i` is the column `i` to the east of the piece.
    east: u32,
    /// Bit `31 - i` is the column `i` to the west of the piece.
    west: u32,
}

pub struct Kernel<'a> {
    problem: &'a RowProblem,
    level: Level,
    stop: &'a Stop,
    /// In descending order of the number of unassigned rows, down to one.
    stacks: Vec<NodeStack>,
}

impl<'a> Kernel<'a> {
    pub fn new(problem: &'a RowProblem, level: Level, stop: &'a Stop) -> Self {
        let create_stack =
            |row_count| NodeStack { domains: vec![[0; STACK_CAPACITY]; row_count], len: 0 };
        let stacks = (1..=problem.domains.len()).rev().map(create_stack).collect();
        Self { problem, level, stop, stacks }
    }

    /// Counts the ways to assign `rows` within `domains`.
    pub fn count_completions(&mut self, domains: &RowMasks, mut rows: Vec<usize>) -> Result<u64> {
        if rows.is_empty() {
            return Ok(1);
        }
        // The pieces in the middle rows exclude the most squares.
        rows.sort_by_key(|row| (2 * row + 1).abs_diff(domains.len()));
        let last_col = self.problem.cols as usize - 1;
        let get_pattern = |source: usize, target: usize| AttackPattern {
            east: self.problem.get_conflicts(source, 0)[target],
            west: self.problem.get_conflicts(source, last_col)[target] << (31 - last_col),
        };
        let list_patterns = |depth: usize| {
            rows[depth + 1..].iter().map(|&row| get_pattern(rows[depth], row)).collect()
        };
        let patterns: Vec<Vec<AttackPattern>> = (0..rows.len()).map(list_patterns).collect();

        let stacks = &mut self.stacks[domains.len() - rows.len()..];
        for (array, &row) in stacks[0].domains.iter_mut().zip(&rows) {
            array[0] = domains[row];
        }
        stacks[0].len = 1;
        let (has_column_limit, stop) = (self.problem.has_column_limit, self.stop);
        dispatch!(self.level, simd => run_search(simd, stacks, &patterns, has_column_limit, stop))
    }
}

/// Repeatedly expands the deepest stack that holds a full batch, or else the shallowest nonempty one.
#[inline(always)]
fn run_search<S: Simd>(
    simd: S,
    stacks: &mut [NodeStack],
    patterns: &[Vec<AttackPattern>],
    has_column_limit: bool,
    stop: &Stop,
) -> Result<u64> {
    let (mut count, mut min_depth, mut depth) = (0, 0, 0);
    let mut child_domains = [S::u32s::splat(simd, 0); MAX_SIDE];
    for pass_count in 1u64.. {
        if pass_count % POLL_INTERVAL == 0 {
            stop.poll(POLL_INTERVAL * WORK_PER_PASS)?;
        }
        if let [stack, next_stack, ..] = &mut stacks[depth..] {
            let patterns = &patterns[depth];
            let min_col_count = if has_column_limit { patterns.len() as u32 } else { 0 };
            expand_batch(simd, patterns, min_col_count, stack, next_stack, &mut child_domains);
            depth += usize::from(next_stack.len >= BATCH_SIZE);
        } else {
            let last = &mut stacks[depth];
            for candidates in &last.domains[0][..std::mem::take(&mut last.len)] {
                count += u64::from(candidates.count_ones());
            }
        }
        while depth > min_depth && stacks[depth].len < BATCH_SIZE {
            depth -= 1;
        }
        while depth == min_depth && stacks[min_depth].len == 0 {
            (min_depth, depth) = (min_depth + 1, depth + 1);
            if min_depth == stacks.len() {
                return Ok(count);
            }
        }
    }
    unreachable!("no search takes 2^64 passes")
}

/// Expands the top batch of `stack` onto `next_stack`, which must hold less than a batch. A child is
/// feasible if none of its domains is empty, and their union has `min_col_count` columns.
#[inline(always)]
fn expand_batch<S: Simd>(
    simd: S,
    patterns: &[AttackPattern],
    min_col_count: u32,
    stack: &mut NodeStack,
    next_stack: &mut NodeStack,
    child_domains: &mut [S::u32s],
) {
    let (lane_count, zero) = (S::u32s::LEN, S::u32s::splat(simd, 0));
    let end = stack.len;
    let (mut len, mut next_len) = (end.saturating_sub(BATCH_SIZE), next_stack.len);
    let (untried, later_rows) = stack.domains.split_first_mut().expect("a row is unassigned");
    // Equal lengths spare the loops their bounds checks.
    let later_rows = &mut later_rows[..patterns.len()];
    let next_arrays = &mut next_stack.domains[..patterns.len()];
    let child_domains = &mut child_domains[..patterns.len()];
    zero.store_slice(&mut untried[end..end + lane_count]);
    for start in (len..end).step_by(lane_count) {
        let (source, target) = (start..start + lane_count, len..len + lane_count);
        let candidates = S::u32s::from_slice(simd, &untried[source.clone()]);
        let remaining = candidates & (candidates - 1);
        let piece = candidates ^ remaining;
        let east_shift = (piece - 1).count_ones() & 31;
        let west_shift = east_shift ^ 31;
        let has_remaining = remaining.simd_ne(zero);
        remaining.compress(has_remaining).store_slice(&mut untried[target.clone()]);

        let (mut min_domain, mut open_cols) = (piece, zero);
        for (index, pattern) in patterns.iter().enumerate() {
            let (array, child) = (&mut later_rows[index], &mut child_domains[index]);
            let domain = S::u32s::from_slice(simd, &array[source.clone()]);
            domain.compress(has_remaining).store_slice(&mut array[target.clone()]);
            let east = S::u32s::splat(simd, pattern.east) << east_shift;
            let west = S::u32s::splat(simd, pattern.west) >> west_shift;
            *child = domain & !(east | west);
            (min_domain, open_cols) = (min_domain.min(*child), open_cols | *child);
        }
        let is_feasible = min_domain.simd_ne(zero) & open_cols.count_ones().simd_ge(min_col_count);
        for (index, array) in next_arrays.iter_mut().enumerate() {
            let domain = child_domains[index].compress(is_feasible);
            domain.store_slice(&mut array[next_len..next_len + lane_count]);
        }
        len += has_remaining.to_bitmask().count_ones() as usize;
        next_len += is_feasible.to_bitmask().count_ones() as usize;
    }
    (stack.len, next_stack.len) = (len, next_len);
}

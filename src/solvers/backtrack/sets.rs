//! Bounds propagation for set expressions. Under a complete assignment, the lower and upper bounds
//! of a set are equal.

use std::sync::Arc;

use super::domains::{Bound, Conflict, Domains, Interval, PropagationResult, VISITED};
use super::expression::Set;
use super::move_table::MoveRelation;
use super::step_set::StepSet;
use crate::board::bitboard::Bitboard;

impl<const W: usize> Set<W> {
    pub fn get_bound(&self, domains: &Domains<W>, bound: Bound) -> Bitboard<W> {
        match self {
            Self::Filter(filter) => domains.get_filter_bound(filter, bound),
            Self::Not(operand) => domains.board - operand.get_bound(domains, bound.opposite()),
            Self::Intersection(operands) => operands
                .iter()
                .fold(domains.board, |cells, operand| cells & operand.get_bound(domains, bound)),
            Self::Transformed { operand, transform, .. } => {
                transform.apply(operand.get_bound(domains, bound))
            }
            Self::Attacked(sources, moves) => moves
                .forward
                .get_targets(sources.get_bound(domains, bound), domains.get_vacant_bound(bound)),
            Self::When(condition, operand) => {
                if condition.evaluate(domains).unwrap_or(bound == Bound::Upper) {
                    operand.get_bound(domains, bound)
                } else {
                    Bitboard::EMPTY
                }
            }
            Self::Neighbors(sources, moves) => {
                moves.forward.get_neighbors(sources.get_bound(domains, bound))
            }
            Self::Reachable(reachable) => reachable.get_bound(domains, bound),
            Self::Linked(_, direction) => match bound {
                Bound::Lower => domains.get_links().required[*direction],
                Bound::Upper => domains.get_links().possible[*direction],
            },
            Self::LinkTable(table) => table.get_bound(domains, bound),
            Self::AtStep(step) => get_step_bound(domains, *step, bound),
        }
    }

    /// Propagates that the membership of all `cells` is `is_member`. Under a complete assignment,
    /// it returns a conflict unless that already holds.
    pub fn force(
        &self,
        domains: &mut Domains<W>,
        cells: Bitboard<W>,
        is_member: bool,
    ) -> PropagationResult {
        if cells.is_empty() {
            return Ok(());
        }
        match (self, is_member) {
            (Self::Filter(filter), _) => domains.force_filter(filter, cells, is_member),
            (Self::Not(operand), _) => operand.force(domains, cells, !is_member),
            (Self::Intersection(operands), true) => {
                operands.iter().try_for_each(|operand| operand.force(domains, cells, true))
            }
            (Self::Intersection(operands), false) => {
                exclude_from_intersection(operands, domains, cells)
            }
            (Self::Transformed { operand, inverse, .. }, _) => {
                let preimage = inverse.apply(cells);
                if is_member && preimage.len() < cells.len() {
                    return Err(Conflict);
                }
                operand.force(domains, preimage, is_member)
            }
            (Self::Attacked(..), true) => {
                let upper = self.get_bound(domains, Bound::Upper);
                if cells.is_subset(upper) { Ok(()) } else { Err(Conflict) }
            }
            (Self::Attacked(sources, moves), false) => {
                let vacant = domains.get_vacant_bound(Bound::Lower);
                sources.force(domains, moves.backward.get_targets(cells, vacant), false)
            }
            (Self::When(condition, operand), true) => {
                condition.enforce(domains, true)?;
                operand.force(domains, cells, true)
            }
            (Self::When(condition, operand), false) => match condition.evaluate(domains) {
                Some(true) => operand.force(domains, cells, false),
                None if operand.get_bound(domains, Bound::Lower).intersects(cells) => {
                    condition.enforce(domains, false)
                }
                _ => Ok(()),
            },
            (Self::Neighbors(sources, moves), true) => {
                include_in_neighbors(sources, moves, domains, cells)
            }
            (Self::Neighbors(sources, moves), false) => {
                sources.force(domains, moves.backward.get_neighbors(cells), false)
            }
            (Self::Reachable(reachable), true) => reachable.include(domains, cells),
            (Self::Reachable(reachable), false) => reachable.exclude(domains, cells),
            (Self::Linked(graph, direction), _) => {
                domains.force_links(graph, *direction, cells, is_member)
            }
            (Self::LinkTable(table), _) => table.force(domains, cells, is_member),
            (Self::AtStep(step), true) => assign_step(domains, *step, cells),
            (Self::AtStep(step), false) => exclude_step(domains, *step, cells),
        }
    }

    /// The cells whose domains can affect the membership of `cells`.
    pub fn get_scope(&self, cells: Bitboard<W>, board: Bitboard<W>) -> Bitboard<W> {
        match self {
            Self::Filter(filter) => filter.cells & cells,
            Self::Not(operand) => operand.get_scope(cells, board),
            Self::Intersection(operands) => {
                let mut candidates = cells;
                for operand in operands {
                    if let Self::Filter(filter) = &**operand {
                        candidates = candidates & filter.cells;
                    }
                }
                operands.iter().fold(Bitboard::EMPTY, |scope, operand| {
                    scope | operand.get_scope(candidates, board)
                })
            }
            Self::Transformed { operand, inverse, .. } => {
                operand.get_scope(inverse.apply(cells), board)
            }
            Self::Attacked(sources, moves) | Self::Neighbors(sources, moves) => {
                let predecessors = moves.backward.get_targets(cells, board);
                let scope = sources.get_scope(predecessors, board);
                // Every potential blocker is a predecessor too.
                if moves.forward.blocked_rides.is_empty() { scope } else { scope | predecessors }
            }
            Self::When(condition, operand) => {
                condition.get_scope(board) | operand.get_scope(cells, board)
            }
            Self::Reachable(reachable) => {
                reachable.sources.get_scope(board, board)
                    | reachable.through.get_scope(board, board)
            }
            Self::Linked(..) | Self::LinkTable(_) => cells,
            Self::AtStep(_) => board,
        }
    }
}

/// Unit propagation: a cell that is in all operands but one is excluded from that one.
fn exclude_from_intersection<const W: usize>(
    operands: &[Arc<Set<W>>],
    domains: &mut Domains<W>,
    cells: Bitboard<W>,
) -> PropagationResult {
    if let [a, b] = operands {
        a.force(domains, cells & b.get_bound(domains, Bound::Lower), false)?;
        return b.force(domains, cells & a.get_bound(domains, Bound::Lower), false);
    }
    let lower_bounds: Vec<Bitboard<W>> =
        operands.iter().map(|operand| operand.get_bound(domains, Bound::Lower)).collect();
    let (mut in_all, mut in_all_but_one) = (cells, cells);
    for &lower in &lower_bounds {
        in_all_but_one = in_all | (in_all_but_one & lower);
        in_all = in_all & lower;
    }
    if !in_all.is_empty() {
        return Err(Conflict);
    }
    for (operand, lower) in operands.iter().zip(lower_bounds) {
        operand.force(domains, in_all_but_one - lower, false)?;
    }
    Ok(())
}

/// Each of `cells` needs a predecessor in `sources`. A unique support is forced into `sources`.
fn include_in_neighbors<const W: usize>(
    sources: &Set<W>,
    moves: &MoveRelation<W>,
    domains: &mut Domains<W>,
    cells: Bitboard<W>,
) -> PropagationResult {
    let possible_sources = sources.get_bound(domains, Bound::Upper);
    let mut unique_supports = Bitboard::EMPTY;
    for cell in cells.cells() {
        let supports = moves.backward.get_cell_neighbors(cell) & possible_sources;
        match supports.len() {
            0 => return Err(Conflict),
            1 => unique_supports |= supports,
            _ => {}
        }
    }
    sources.force(domains, unique_supports, true)
}

/// A bound on the set of cells with the number `step`.
fn get_step_bound<const W: usize>(domains: &Domains<W>, step: i64, bound: Bound) -> Bitboard<W> {
    let visited = domains.get_visited_bound(Bound::Lower);
    let upper = domains.find_cells_with_step(domains.possible[VISITED], step);
    let mut lower = Bitboard::EMPTY;
    for cell in (upper & visited).cells().filter(|&cell| domains.has_assigned_step(cell)) {
        lower.insert(cell);
    }
    // Step numbers are distinct, so one assigned cell excludes all others.
    if bound == Bound::Upper && lower.is_empty() { upper } else { lower }
}

fn assign_step<const W: usize>(
    domains: &mut Domains<W>,
    step: i64,
    cells: Bitboard<W>,
) -> PropagationResult {
    if cells.len() > 1 {
        return Err(Conflict);
    }
    domains.force_value(VISITED, cells, true)?;
    cells.cells().try_for_each(|cell| domains.restrict_step(cell, step, step))
}

/// Removes `step` from the step domains of `cells`. Without step sets, an interior value stays
/// until it becomes a bound, which wakes the constraint again.
pub fn exclude_step<const W: usize>(
    domains: &mut Domains<W>,
    step: i64,
    cells: Bitboard<W>,
) -> PropagationResult {
    for cell in (cells & domains.possible[VISITED]).cells() {
        let Interval { min, max } = domains.steps[cell];
        if let Some(&steps) = domains.step_sets.get(cell) {
            domains.restrict_step_set(cell, steps - StepSet::single(step))?;
        } else if min == step {
            domains.restrict_step(cell, step + 1, max)?;
        } else if max == step {
            domains.restrict_step(cell, min, step - 1)?;
        }
    }
    Ok(())
}

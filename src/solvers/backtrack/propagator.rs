//! Propagates all constraints of a puzzle to a fixpoint.

use std::sync::Arc;

use super::clique_cover::{CardinalityConstraint, CliqueCoverBound, RequiredCount};
use super::compile::Compiler;
use super::degree::propagate_degrees;
use super::domains::{Bound, CellFilter, Conflict, Domains, Interval, PropagationResult};
use super::expression::{Constraint, Sum};
use super::links::{LinkDomains, LinkGraph};
use super::sets::exclude_step;
use super::step_adjacency::StepAdjacency;
use super::step_matching::propagate_all_different;
use crate::board::bitboard::Bitboard;
use crate::ground::{Ground, SetId, Term};
use crate::model::Puzzle;
use crate::util::cancellation::{Stop, Work};
use crate::util::error::Result;

/// A filter with fewer cells gets no clique cover bound.
const MIN_COVERED_CELLS: i64 = 9;
/// Each clique cover bound probes every cell, so their number is limited.
const MAX_COVER_BOUNDS: usize = 16;
/// The estimated cost of compiling one constraint or probing one cell, per bitboard word, in the
/// scheduler's work units.
const WORK_PER_WORD: u64 = 1000;
/// The size of a constraint as a tree can be exponential, so its estimated cost is limited.
const MAX_CONSTRAINT_WORK: Work = 1_000_000;

/// The maximum area on which a numbered tour of all cells gets step sets, whose size is quadratic.
const MAX_STEP_SET_AREA: usize = 625;

#[derive(Clone)]
struct WatchedConstraint<const W: usize> {
    /// A domain reduction on one of these cells wakes the constraint.
    scope: Bitboard<W>,
    constraint: Arc<Constraint<W>>,
    /// The estimated cost of one propagation.
    work: Work,
}

#[derive(Clone)]
pub struct Propagator<const W: usize> {
    constraints: Vec<WatchedConstraint<W>>,
    /// The normalized objective, which is maximized.
    pub objective: Option<Arc<Sum<W>>>,
    /// The subset of `constraints` that bound the number of pieces in a filter.
    pub cardinalities: Vec<CardinalityConstraint<W>>,
    pub cover_bounds: Vec<CliqueCoverBound<W>>,
    /// `None` if the domains have no links.
    pub link_graph: Option<Arc<LinkGraph>>,
    /// `None` if the domains have no step sets.
    pub step_adjacency: Option<StepAdjacency<W>>,
}

impl<const W: usize> Propagator<W> {
    /// The propagator and the propagated root domains, or `None` if the root has a conflict.
    pub fn new(
        puzzle: &Puzzle,
        ground: &Ground,
        stop: &Stop,
    ) -> Result<Option<(Self, Domains<W>)>> {
        let mut domains = create_root_domains(puzzle, ground);
        let link_graph = domains.links.as_ref().map(|links| links.graph.clone());
        let mut compiler = Compiler::new(puzzle, ground, link_graph.clone());
        let mut propagator = Self {
            constraints: Vec::new(),
            objective: ground.objective.as_ref().map(|sum| Arc::new(compiler.compile_sum(sum))),
            cardinalities: Vec::new(),
            cover_bounds: Vec::new(),
            link_graph,
            step_adjacency: None,
        };
        if let (Some(tour), Some(graph)) = (&puzzle.tour, &propagator.link_graph)
            && !domains.step_sets.is_empty()
        {
            let board = &puzzle.board;
            propagator.step_adjacency = Some(StepAdjacency::new(tour, board, graph));
            for (step, squares) in [(1, &tour.start), (board.len() as i64, &tour.end)] {
                let cells = domains.board - Bitboard::from_squares(squares.iter(board), board);
                if exclude_step(&mut domains, step, cells).is_err() {
                    return Ok(None);
                }
            }
        }
        domains.memo.resize(compiler.memo_entry_count);
        compiler.take_work();
        for id in ground.top_level_constraints() {
            let constraint = compiler.compile_constraint(id);
            let work = compiler.take_work().min(MAX_CONSTRAINT_WORK);
            stop.poll(WORK_PER_WORD * W as u64 + work)?;
            domains.memo.resize(compiler.memo_entry_count);
            if constraint.enforce(&mut domains, true).is_err() {
                return Ok(None);
            }
            let scope = constraint.get_scope(domains.board);
            propagator.constraints.push(WatchedConstraint { scope, constraint, work });
            if let Some((set, min_count, max_count)) = ground.as_cardinality(id)
                && let Some(filter) = compile_piece_filter(&compiler, ground, set)
            {
                propagator.cardinalities.push(CardinalityConstraint {
                    filter,
                    min_count,
                    max_count,
                });
            }
        }
        if propagator.simplify(&mut domains).is_err() {
            return Ok(None);
        }
        if puzzle.tour.is_none() {
            propagator.cover_bounds =
                propagator.build_cover_bounds(&compiler, ground, &mut domains, stop)?;
        }
        Ok(Some((propagator, domains)))
    }

    /// Propagates the root `domains`. With step sets, it then drops the entailed constraints, such
    /// as clues.
    pub fn simplify(&mut self, domains: &mut Domains<W>) -> PropagationResult {
        self.propagate(domains, None)?;
        if self.step_adjacency.is_some() {
            self.constraints.retain(|watched| watched.constraint.evaluate(domains) != Some(true));
        }
        Ok(())
    }

    /// The index of the constraint that is the longest disjunction, and its negated operands.
    pub fn find_longest_disjunction(&self) -> Option<(usize, &[Arc<Constraint<W>>])> {
        let disjunctions = self.constraints.iter().enumerate().filter_map(|(index, watched)| {
            let Constraint::Not(negation) = &*watched.constraint else { return None };
            let Constraint::All(operands) = &**negation else { return None };
            Some((index, operands.as_slice()))
        });
        disjunctions.max_by_key(|(_, operands)| operands.len())
    }

    pub fn replace_constraint(
        &mut self,
        index: usize,
        constraint: Arc<Constraint<W>>,
        board: Bitboard<W>,
    ) {
        let watched = &mut self.constraints[index];
        (watched.scope, watched.constraint) = (constraint.get_scope(board), constraint);
    }

    /// The bounds for an objective that counts one filter, and for the cardinality constraints.
    fn build_cover_bounds(
        &self,
        compiler: &Compiler<W>,
        ground: &Ground,
        domains: &mut Domains<W>,
        stop: &Stop,
    ) -> Result<Vec<CliqueCoverBound<W>>> {
        let mut candidates = Vec::new();
        if let Some(objective) = &ground.objective
            && let [(Term::Count(set), coefficient @ 1..)] = objective.terms[..]
            && let Some(filter) = compile_piece_filter(compiler, ground, set)
        {
            let constant = objective.constant;
            candidates.push((filter, RequiredCount::FromCutoff { constant, coefficient }));
        }
        for cardinality in self.cardinalities.iter().filter(|constraint| constraint.min_count > 2) {
            let required_count = RequiredCount::Constant(cardinality.min_count);
            candidates.push((cardinality.filter.clone(), required_count));
        }
        candidates.retain(|(filter, _)| filter.cells.len() >= MIN_COVERED_CELLS);
        candidates.truncate(MAX_COVER_BOUNDS);

        let mut bounds = Vec::new();
        for (filter, required_count) in candidates {
            let conflicts = self.probe_conflicts(&filter, domains, stop)?;
            let cardinalities = &self.cardinalities;
            if let Some(bound) =
                CliqueCoverBound::new(filter, required_count, cardinalities, conflicts, domains)
            {
                bounds.push(bound);
            }
        }
        Ok(bounds)
    }

    /// For each cell, the cells that propagation excludes from `filter` once it is in `filter`.
    fn probe_conflicts(
        &self,
        filter: &CellFilter<W>,
        domains: &mut Domains<W>,
        stop: &Stop,
    ) -> Result<Vec<Bitboard<W>>> {
        let candidates = domains.get_filter_bound(filter, Bound::Upper);
        let mut conflicts = vec![Bitboard::EMPTY; 64 * W];
        for cell in candidates.cells() {
            stop.poll(WORK_PER_WORD * W as u64 + std::mem::take(&mut domains.work))?;
            domains.push_level();
            let result = domains
                .force_filter(filter, Bitboard::single(cell), true)
                .and_then(|()| self.propagate(domains, None));
            let compatible = match result {
                Ok(()) => domains.get_filter_bound(filter, Bound::Upper),
                Err(Conflict) => Bitboard::single(cell),
            };
            conflicts[cell] = candidates - compatible;
            domains.pop_level();
        }
        Ok(conflicts)
    }

    /// Propagates the constraints and `objective >= cutoff` to a fixpoint.
    pub fn propagate(&self, domains: &mut Domains<W>, cutoff: Option<i64>) -> PropagationResult {
        loop {
            let changed = match (&self.link_graph, &self.step_adjacency) {
                (Some(graph), Some(adjacency)) => adjacency.propagate(graph, domains)?,
                (Some(graph), None) => propagate_degrees(graph, domains)?,
                (None, _) => std::mem::replace(&mut domains.changed, Bitboard::EMPTY),
            };
            for WatchedConstraint { scope, constraint, work } in &self.constraints {
                if scope.intersects(changed) {
                    domains.work = domains.work.saturating_add(*work);
                    constraint.enforce(domains, true)?;
                }
            }
            for bound in &self.cover_bounds {
                bound.propagate(domains, cutoff)?;
            }
            match (&self.objective, cutoff) {
                (Some(objective), Some(cutoff)) => {
                    objective.propagate_bounds(domains, cutoff, i64::MAX)?
                }
                // Without an objective, every solution has the value 0.
                (None, Some(1..)) => return Err(Conflict),
                _ => {}
            }
            if domains.changed.is_empty() && self.step_adjacency.is_some() {
                propagate_all_different(domains)?;
            }
            if domains.changed.is_empty() {
                return Ok(());
            }
        }
    }
}

fn create_root_domains<const W: usize>(puzzle: &Puzzle, ground: &Ground) -> Domains<W> {
    let board = Bitboard::from_squares(puzzle.board.squares(), &puzzle.board);
    let mut possible = vec![board; puzzle.kind_count()];
    possible.push(if ground.full_domain().has_vacant() { board } else { Bitboard::EMPTY });
    let mut steps = Vec::new();
    if ground.uses_steps() {
        steps.resize(puzzle.board.area(), Interval { min: 1, max: board.len() });
    }
    let has_step_sets = ground.uses_steps()
        && !ground.full_domain().has_vacant()
        && board.len() >= 3
        && puzzle.board.area() <= MAX_STEP_SET_AREA;
    let links = match &puzzle.tour {
        Some(tour) if has_step_sets || ground.uses_links() => {
            Some(Box::new(LinkDomains::new(tour, &puzzle.board)))
        }
        _ => None,
    };
    let mut domains = Domains::new(board, possible, steps, links);
    if has_step_sets {
        domains.create_step_sets();
    }
    domains
}

/// The compiled form of `set`, if it is a filter that excludes vacant cells.
fn compile_piece_filter<const W: usize>(
    compiler: &Compiler<W>,
    ground: &Ground,
    set: SetId,
) -> Option<CellFilter<W>> {
    let filter = ground.as_filter(set)?;
    (!filter.domain.has_vacant()).then(|| compiler.compile_filter(filter))
}

//! The search tree of a placement, with binary branching on `cell = value`.

use std::sync::Arc;

use super::dfs::Tree;
use super::domains::{Bound, CellFilter, Domains, PropagationResult};
use super::expression::Term;
use super::lex_leader::{LexLeader, PermutationGroup};
use super::propagator::Propagator;
use crate::board::bitboard::Bitboard;
use crate::board::{Board, Square};
use crate::model::Placement;
use crate::search::{Assumption, Atom};
use crate::util::cancellation::Work;

/// The literal `cell = kind` if `is_equal`, and otherwise its negation.
#[derive(Clone, Copy, Debug)]
pub struct PlacementDecision {
    cell: usize,
    kind: usize,
    is_equal: bool,
}

/// A candidate for branching. The derived order prefers the fewest alternatives.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct BranchCandidate {
    alternative_count: i64,
    cell: usize,
    kind: usize,
}

#[derive(Clone)]
pub struct PlacementTree<const W: usize> {
    board: Board,
    propagator: Arc<Propagator<W>>,
    domains: Domains<W>,
    lex_leader: Option<LexLeader>,
    cutoff: Option<i64>,
    /// Whether the negative branch comes first, because the objective minimizes counts.
    prefers_false: bool,
}

impl<const W: usize> PlacementTree<W> {
    pub fn new(
        board: Board,
        propagator: Propagator<W>,
        domains: Domains<W>,
        group: Option<Arc<PermutationGroup>>,
    ) -> Self {
        let is_cost = |(term, coefficient): &(Term<W>, i64)| {
            matches!(term, Term::Count(_)) && *coefficient < 0
        };
        let prefers_false =
            propagator.objective.as_ref().is_some_and(|sum| sum.terms.iter().all(is_cost));
        Self {
            board,
            propagator: Arc::new(propagator),
            domains,
            lex_leader: group.map(LexLeader::new),
            cutoff: None,
            prefers_false,
        }
    }

    /// The cell and kind to branch on: by symmetry breaking, then first-fail, then cell order.
    fn select_branch(&self) -> Option<(usize, usize)> {
        if let Some(lex_leader) = &self.lex_leader
            && let Some(cell) = lex_leader.find_blocking_cell(&self.domains)
        {
            return Some((cell, self.domains.get_min_value(cell)?));
        }
        if let Some(candidate) = self.select_first_fail() {
            return Some((candidate.cell, candidate.kind));
        }
        let cell = self.domains.get_unassigned().first()?;
        Some((cell, self.domains.get_min_value(cell)?))
    }

    /// Selects from the unsatisfied at-least constraint with the fewest undetermined cells.
    fn select_first_fail(&self) -> Option<BranchCandidate> {
        let from_constraints = self
            .propagator
            .cardinalities
            .iter()
            .filter(|constraint| constraint.min_count > 0)
            .filter_map(|constraint| {
                let filter = &constraint.filter;
                self.find_candidate(filter, filter.cells, constraint.min_count)
            });
        let from_covers = self.propagator.cover_bounds.iter().flat_map(|bound| {
            bound
                .get_tight_blocks(&self.domains, self.cutoff)
                .filter_map(|block| self.find_candidate(&bound.filter, block.cells, block.capacity))
        });
        from_constraints.chain(from_covers).min()
    }

    /// The first undetermined cell of `cells`, unless `min_count` of them are already in `filter`.
    #[inline]
    fn find_candidate(
        &self,
        filter: &CellFilter<W>,
        cells: Bitboard<W>,
        min_count: i64,
    ) -> Option<BranchCandidate> {
        let members = self.domains.get_filter_bound(filter, Bound::Lower) & cells;
        if members.len() >= min_count {
            return None;
        }
        let undetermined = (self.domains.get_filter_bound(filter, Bound::Upper) & cells) - members;
        let cell = undetermined.first()?;
        let is_possible = |&kind: &usize| self.domains.possible[kind].contains(cell);
        let kind = filter.included_values.iter().copied().find(is_possible)?;
        Some(BranchCandidate { alternative_count: undetermined.len(), cell, kind })
    }

    fn propagate_decision(&mut self, decision: PlacementDecision) -> PropagationResult {
        let PlacementDecision { cell, kind, is_equal } = decision;
        self.domains.force_value(kind, Bitboard::single(cell), is_equal)?;
        self.propagator.propagate(&mut self.domains, self.cutoff)?;
        match &mut self.lex_leader {
            Some(lex_leader) => lex_leader.check(&self.domains),
            None => Ok(()),
        }
    }
}

impl<const W: usize> Tree for PlacementTree<W> {
    type Decision = PlacementDecision;

    fn append_decisions(&mut self, decisions: &mut Vec<PlacementDecision>) {
        if let Some((cell, kind)) = self.select_branch() {
            let polarities = [!self.prefers_false, self.prefers_false];
            decisions.extend(polarities.map(|is_equal| PlacementDecision { cell, kind, is_equal }));
        }
    }

    fn push_decision(&mut self, decision: PlacementDecision) -> bool {
        self.domains.push_level();
        if let Some(lex_leader) = &mut self.lex_leader {
            lex_leader.push_level();
        }
        self.propagate_decision(decision).is_ok()
    }

    fn pop_decision(&mut self) {
        self.domains.pop_level();
        if let Some(lex_leader) = &mut self.lex_leader {
            lex_leader.pop_level();
        }
    }

    fn get_solution(&self) -> Option<Placement> {
        if !self.domains.get_unassigned().is_empty() {
            return None;
        }
        let to_squares =
            |cells: &Bitboard<W>| cells.cells().map(|cell| self.board.square_at(cell)).collect();
        Some(self.domains.possible[..self.domains.vacant_value()].iter().map(to_squares).collect())
    }

    fn set_cutoff(&mut self, cutoff: Option<i64>) {
        self.cutoff = cutoff;
    }

    fn take_work(&mut self) -> Work {
        std::mem::take(&mut self.domains.work)
    }

    fn get_trail_bytes(&self) -> usize {
        self.domains.get_trail_bytes()
    }

    fn to_assumption(
        &self,
        _: Option<PlacementDecision>,
        decision: PlacementDecision,
    ) -> Assumption {
        Assumption::piece(self.board.square_at(decision.cell), decision.kind, decision.is_equal)
    }

    fn to_decision(&self, assumption: Assumption) -> PlacementDecision {
        let Atom::Occupied(square, kind) = assumption.atom else {
            unreachable!("a placement's assumptions are about pieces")
        };
        let cell = self.board.index(square);
        PlacementDecision { cell, kind: kind as usize, is_equal: assumption.holds }
    }

    fn get_placed_piece(&self, decision: PlacementDecision) -> Option<(Square, usize)> {
        decision.is_equal.then(|| (self.board.square_at(decision.cell), decision.kind))
    }
}

//! Beam search as a repair method of large neighborhood search.
//!
//! A beam search is least accurate in its first rows, where the bound does not yet distinguish the
//! colorings. Each iteration therefore applies a random symmetry to the current solution, fixes its
//! first rows, and solves for the others with a narrow beam.

use fastrand::Rng;
use itertools::Itertools;

use super::beam::BeamSearch;
use super::relaxation::BeamAutomaton;
use crate::board::{Board, Symmetry};
use crate::bounds::dual_bound::{DualBound, DualBoundConfig};
use crate::bounds::packing::PackingProblem;
use crate::ground::Domain;
use crate::search::{Outcome, SearchContext, Subsolver};
use crate::solvers::lns::{
    Neighborhood, NeighborhoodSearch, RepairMethod, RepairResult, ScoredPlacement, Shape,
    wait_for_incumbent,
};
use crate::util::error::Result;

const BEAM_WIDTH: usize = 3000;
const DUAL_BOUND_CONFIG: DualBoundConfig = DualBoundConfig { window_size: 3, iteration_count: 100 };

/// Improves the incumbent until it is cancelled. It proves no bound.
pub struct Lns(pub PackingProblem);

impl Subsolver for Lns {
    fn optimize(&self, context: &SearchContext) -> Result<Outcome> {
        let dual_bound = DualBound::new(&self.0, DUAL_BOUND_CONFIG, &context.stop)?;
        wait_for_incumbent(context)?;
        run_lns(&self.0, &dual_bound, usize::MAX, context)?;
        Ok(Outcome::Cancelled)
    }
}

/// Runs `iteration_count` iterations, or none if there is no incumbent. `problem` must be exact.
pub fn run_lns(
    problem: &PackingProblem,
    dual_bound: &DualBound,
    iteration_count: usize,
    context: &SearchContext,
) -> Result<()> {
    let method = BeamRepair { problem, dual_bound, context };
    let seed = context.config.seed ^ iteration_count as u64;
    NeighborhoodSearch::new(method, &context.puzzle().board, seed)
        .improve_incumbent(context, iteration_count)
}

struct BeamRepair<'a> {
    problem: &'a PackingProblem,
    dual_bound: &'a DualBound,
    context: &'a SearchContext,
}

impl RepairMethod for BeamRepair<'_> {
    const ACCEPTANCE_THRESHOLD: i64 = 2;

    fn list_shapes(&self) -> Vec<Shape> {
        vec![Shape::Suffix]
    }

    fn solve(&mut self, neighborhood: &Neighborhood, rng: &mut Rng) -> Result<RepairResult> {
        let Self { problem, dual_bound, context } = *self;
        let group = &context.instance.symmetries().board;
        let symmetry = *rng.choice(group).expect("the identity is a symmetry");
        let result = BeamAutomaton::LineMasks.run_search(&BeamSearch {
            problem: &fix_cells(problem, neighborhood, symmetry, &context.puzzle().board),
            dual_bound,
            width: BEAM_WIDTH,
            min_objective: neighborhood.min_objective,
            context,
        })?;
        Ok(RepairResult {
            best: result
                .best
                .map(|(placement, objective)| ScoredPlacement { placement, objective }),
            is_exhaustive: result.dropped_bound.is_none(),
        })
    }
}

/// Returns `problem` with each cell that is not free fixed to the image of the current solution under
/// `symmetry`.
fn fix_cells(
    problem: &PackingProblem,
    neighborhood: &Neighborhood,
    symmetry: Symmetry,
    board: &Board,
) -> PackingProblem {
    let mut restricted = PackingProblem { has_interchangeable_kinds: false, ..problem.clone() };
    let domains = &mut restricted.grid.domains;
    for cell in neighborhood.is_free.iter().positions(|&is_free| !is_free) {
        domains[cell] = domains[cell] & Domain::VACANT;
    }
    for (kind, squares) in neighborhood.current.iter().enumerate() {
        for &square in squares {
            let cell = board.index(symmetry.map_square(square, board));
            if !neighborhood.is_free[cell] {
                domains[cell] = Domain::kind(kind);
            }
        }
    }
    restricted
}

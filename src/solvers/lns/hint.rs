//! Repairs an invalid hint: both heuristics maximize the number of atoms that agree with it.

use std::sync::atomic::Ordering::Relaxed;

use super::sat_repair::{SatRepair, list_true_literals};
use super::search::{Neighborhood, NeighborhoodSearch, RepairMethod};
use crate::encode::{Formula, Target, WeightedSum};
use crate::model::Placement;
use crate::search::{Cost, Instance, Outcome, Prepared, Query, Role, SearchContext, Subsolver};
use crate::solvers::encoded::{self, SolutionSet};
use crate::solvers::local;
use crate::util::cancellation::Work;
use crate::util::error::{Error, ErrorKind, Result};

/// The repair delays all other subsolvers, so it takes at most this many squares times kinds.
const MAX_ATOMS: usize = 1 << 18;
/// The budget of local search, and of the SAT call that follows if that fails.
const MAX_WORK: Work = 1_000_000_000;
/// Neighborhood search ends after this many iterations without an improvement.
const MAX_STALL_ITERATIONS: usize = 32;

pub fn prepare(instance: &Instance, query: Query) -> Result<Prepared> {
    query.require_optimize("local")?;
    let puzzle = &instance.puzzle;
    let atom_count = puzzle.board.area().saturating_mul(puzzle.kind_count());
    let needs_repair = match &instance.options.hint {
        Some(hint) if puzzle.tour.is_none() && atom_count <= MAX_ATOMS => {
            !puzzle.check_placement(&puzzle.to_placement(hint)?)?.is_valid()
        }
        _ => false,
    };
    if !needs_repair {
        return Err(Error::unsupported("the local engine has no invalid hint that it can repair"));
    }
    // It must precede the constructions, whose solutions are unrelated to the hint.
    Ok(Prepared { role: Role::Heuristic, ..Prepared::new(HintRepair, Cost::Presolve) })
}

struct HintRepair;

impl Subsolver for HintRepair {
    fn optimize(&self, context: &SearchContext) -> Result<Outcome> {
        let hint = context.instance.hint.as_ref().expect("`prepare` requires a hint");
        let placement = match repair_by_local_search(context, hint) {
            Ok(Some(placement)) => Some(placement),
            Err(error) if error.kind() != ErrorKind::Unsupported => return Err(error),
            _ => repair_by_sat(context, hint)?,
        };
        if let Some(placement) = placement {
            context.instance.is_hint_repaired.store(true, Relaxed);
            context.submit_solution(placement)?;
        }
        Ok(Outcome::Cancelled)
    }
}

fn set_agreement_objective(formula: &mut Formula, hint: &Placement) {
    formula.objective = Some(WeightedSum::count(list_true_literals(formula, hint)));
}

fn repair_by_local_search(context: &SearchContext, hint: &Placement) -> Result<Option<Placement>> {
    let mut formula = local::build_formula(context)?;
    set_agreement_objective(&mut formula, hint);
    local::search_from(context, &formula, hint, MAX_WORK)
}

/// Finds any solution, and moves it toward `hint` by neighborhood search.
fn repair_by_sat(context: &SearchContext, hint: &Placement) -> Result<Option<Placement>> {
    let (board, seed) = (&context.puzzle().board, context.config.seed);
    let mut formula =
        encoded::build_formula(context, Target::Cnf, SolutionSet::All { cutoff: None })?;
    set_agreement_objective(&mut formula, hint);
    let whole_board =
        Neighborhood { current: hint, is_free: &vec![true; board.area()], min_objective: None };
    let mut method = SatRepair::new(context, &formula)?;
    method.max_work = MAX_WORK;
    let result = method.solve(&whole_board, &mut fastrand::Rng::with_seed(seed))?;
    let Some(mut best) = result.best else { return Ok(None) };
    let mut search = NeighborhoodSearch::new(SatRepair::new(context, &formula)?, board, seed);
    let mut stall_count = 0;
    while !result.is_exhaustive && stall_count < MAX_STALL_ITERATIONS {
        stall_count += 1;
        if let Some(solution) = search.run_iteration(&best.placement, best.objective)? {
            if solution.objective > best.objective {
                stall_count = 0;
            }
            best = solution;
        }
    }
    Ok(Some(best.placement))
}

//! The construct engine: constructive heuristics and local search for boards of any size.
//! It is incomplete, so it never proves infeasibility.

mod blockers;
mod blocks;
mod queens;
mod rotations;

use fastrand::Rng;

use crate::search::{Cost, Instance, Outcome, Prepared, Query, Role, SearchContext, Subsolver};
use crate::util::error::{Error, Result};

pub fn prepare(instance: &Instance, query: Query) -> Result<Prepared> {
    query.require_optimize("construct")?;
    if !queens::is_queens_instance(instance)
        && blockers::BlockedQueens::recognize(instance).is_none()
        && !is_unconstrained_tour(instance)
    {
        return Err(Error::unsupported(
            "the construct engine takes n queens, with or without given squares or blockers, and tours of the whole board \
             with no other rules, up to a limit of 200000000 possible moves",
        ));
    }
    Ok(Prepared { role: Role::Heuristic, ..Prepared::new(ConstructiveSolver, Cost::Minimal) })
}

/// Whether `instance` asks only for a Hamiltonian path or cycle of an undirected graph.
fn is_unconstrained_tour(instance: &Instance) -> bool {
    let Some(tour) = &instance.puzzle.tour else { return false };
    tour.visits_all
        && tour.has_no_shape_constraint()
        && tour.moves.are_reversible()
        && instance.has_graph()
        && instance.ground.top_level_constraints().is_empty()
        && !instance.puzzle.has_objective()
}

struct ConstructiveSolver;

impl Subsolver for ConstructiveSolver {
    fn optimize(&self, context: &SearchContext) -> Result<Outcome> {
        let (instance, stop) = (&*context.instance, &context.stop);
        let mut rng = Rng::with_seed(context.config.seed);
        // A valid solution that closes the gap cancels the search.
        let submit = |squares| context.submit_if_valid(vec![squares]);
        if let Some(tour) = &instance.puzzle.tour {
            blocks::generate_tours(instance, tour, &mut rng, stop, submit)?;
            rotations::generate_tours(instance, tour, &mut rng, stop, submit)?;
        } else if let Some(problem) = blockers::BlockedQueens::recognize(instance) {
            if let Some(placement) = problem.place_pieces(&mut rng, stop)? {
                context.submit_if_valid(placement)?;
            }
        } else {
            if let Some(upper_bound) = queens::compute_upper_bound(instance)? {
                context.submit_bound(upper_bound)?;
            }
            if let Some(squares) = queens::place_queens(instance, &mut rng, stop)? {
                submit(squares)?;
            }
        }
        let message =
            "the construct engine found no solution, which does not show that there is none";
        Ok(Outcome::BudgetExhausted(message.into()))
    }
}

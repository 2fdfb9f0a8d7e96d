//! Large neighborhood search around the incumbent, for placements under any rules. It proves nothing.

mod hint;
mod neighborhood;
mod reduction;
mod sat_repair;
mod search;
#[cfg(test)]
mod tests;

pub use hint::prepare as prepare_repair;
pub use neighborhood::Shape;
use sat_repair::SatRepair;
pub use search::{
    Neighborhood, NeighborhoodSearch, RepairMethod, RepairResult, ScoredPlacement,
    wait_for_incumbent,
};

use super::encoded::{self, SolutionSet};
use crate::encode::{Lowering, Target};
use crate::search::{Cost, Instance, Outcome, Prepared, Query, Role, SearchContext, Subsolver};
use crate::util::error::{Error, Result};

/// On fewer squares, a neighborhood would be the whole board.
const MIN_AREA: usize = 37;

pub fn prepare(instance: &Instance, query: Query) -> Result<Prepared> {
    query.require_optimize("local")?;
    let puzzle = &instance.puzzle;
    if puzzle.tour.is_some() || !puzzle.has_objective() || puzzle.board.area() < MIN_AREA {
        return Err(Error::unsupported(format!(
            "neighborhood search needs a placement with an objective, on at least {MIN_AREA} squares"
        )));
    }
    Lowering::check_size_limit(puzzle)?;
    Ok(Prepared {
        role: Role::Auxiliary,
        can_replicate: true,
        has_unmetered_memory: true,
        ..Prepared::new(SatLns, Cost::Low)
    })
}

/// Improves the incumbent until it is cancelled.
struct SatLns;

impl Subsolver for SatLns {
    fn optimize(&self, context: &SearchContext) -> Result<Outcome> {
        wait_for_incumbent(context)?;
        let formula =
            encoded::build_formula(context, Target::Cnf, SolutionSet::All { cutoff: None })?;
        let method = SatRepair::new(context, &formula)?;
        NeighborhoodSearch::new(method, &context.puzzle().board, context.config.seed)
            .improve_incumbent(context, usize::MAX)?;
        Ok(Outcome::Cancelled)
    }
}

//! The frontier engine: dynamic programming over the squares, which merges partial solutions that
//! have the same completions. Its time is exponential in the board's width, and independent of the
//! number of solutions.

mod open_tours;
mod placements;
mod tour_beam;
mod tours;

use crate::search::{Instance, Prepared, Query};
use crate::util::error::{Error, Result};

pub fn prepare(instance: &Instance, query: Query) -> Result<Prepared> {
    let message = match query {
        Query::Enumerate { .. } => "the frontier engine cannot enumerate all solutions",
        Query::Count { .. } if instance.options.distinct => {
            "the frontier engine cannot count symmetry classes"
        }
        // The variant with closed tours has a lower limit on the moves, so it alone may be refused.
        _ if open_tours::is_applicable(instance, query) => {
            return open_tours::prepare(instance, query)
                .or_else(|_| tours::prepare(instance, query));
        }
        _ if instance.puzzle.tour.is_some() => return tours::prepare(instance, query),
        _ => return placements::prepare(instance, query),
    };
    Err(Error::unsupported(message))
}

//! Statistics and progress of a search.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::model::Solution;

/// The size of the encoding, and the work of the search.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Statistics {
    /// Variables in the encoding, before the search added any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variables: Option<u64>,
    /// Clauses, or rows of the linear program.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clauses: Option<u64>,
    /// The part of the time that went into encoding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encode_seconds: Option<f64>,
    /// CaDiCaL's conflicts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conflicts: Option<u64>,
    /// With a strategy: each time that a piece is put on a square, safe or not. The classic one
    /// also counts each time that a piece leaves the board at the end of its column.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moves: Option<u64>,
    /// With a strategy: each time that all choices were used up, and the search went back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backtracks: Option<u64>,
}

impl Statistics {
    pub(crate) fn record_encoding(&mut self, variables: u32, clauses: u64, start: Instant) {
        (self.variables, self.clauses) = (Some(variables.into()), Some(clauses));
        self.encode_seconds = Some(seconds_since(start));
    }
}

/// To the microsecond.
pub fn seconds_since(start: Instant) -> f64 {
    start.elapsed().as_micros() as f64 / 1e6
}

/// The state of a running search.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Progress {
    /// The objective's value at the best solution so far.
    pub objective: Option<i64>,
    /// A proven value that no solution beats.
    pub bound: Option<i64>,
    /// The solutions counted so far.
    pub found: u64,
    /// An estimate, where the search is split into subproblems.
    pub time_left: Option<Duration>,
    /// The improvements since the previous call of the hook, in order.
    pub improvements: Vec<Improvement>,
    /// The best solution, if `improvements` includes a solution.
    pub solution: Option<Solution>,
}

/// A better solution or a tighter bound.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Improvement {
    /// The time since the search began.
    pub elapsed: Duration,
    /// The engine that made it.
    pub subsolver: String,
    /// Whether the solution improved, and not the bound.
    pub is_solution: bool,
    /// The objective of the best solution afterwards.
    pub objective: Option<i64>,
    /// The proven bound afterwards.
    pub bound: Option<i64>,
}

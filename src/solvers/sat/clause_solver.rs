//! An incremental SAT solver for a native solver's own clauses. Literals are in DIMACS form.

use itertools::Itertools;

use super::backend::Backend;
use crate::encode::Lit;
use crate::encode::cnf::Sink;
use crate::search::SearchContext;
use crate::util::cancellation::Stop;
use crate::util::error::Result;

pub enum ClauseResult {
    /// The value of each requested variable, starting with variable 1.
    Satisfiable(Vec<bool>),
    /// The failed assumptions, in their original order.
    Unsatisfiable(Vec<i32>),
}

pub struct ClauseSolver(Box<dyn Backend>);

impl ClauseSolver {
    pub fn new(context: &SearchContext) -> Self {
        Self::with_stop(&context.stop, context.config.seed)
    }

    /// A solver whose calls fail once `stop` is raised.
    #[cfg_attr(not(feature = "cadical"), allow(unused_variables))]
    pub fn with_stop(stop: &Stop, seed: u64) -> Self {
        #[cfg(feature = "cadical")]
        let backend = super::cadical::Cadical::new(stop, seed);
        #[cfg(not(feature = "cadical"))]
        let backend = super::varisat::Varisat::new(stop);
        Self(Box::new(backend))
    }

    pub fn add_clause(&mut self, clause: &[i32]) {
        self.0.add_clause(&convert_literals(clause));
    }

    /// Solves under `assumptions`. A model covers the first `variable_count` variables.
    pub fn solve(&mut self, assumptions: &[i32], variable_count: u32) -> Result<ClauseResult> {
        let assumptions = convert_literals(assumptions);
        let Some(model) = self.0.solve(&assumptions, variable_count)? else {
            let core = self.0.get_core(&assumptions);
            let failed = assumptions.into_iter().filter(|literal| core.contains(literal));
            return Ok(ClauseResult::Unsatisfiable(failed.map(Lit::to_dimacs).collect()));
        };
        let values = (1..=variable_count).map(|variable| model.is_true(Lit::positive(variable)));
        Ok(ClauseResult::Satisfiable(values.collect()))
    }
}

fn convert_literals(literals: &[i32]) -> Vec<Lit> {
    let convert = |literal: &i32| Lit::positive(literal.unsigned_abs()).negated_if(*literal < 0);
    literals.iter().map(convert).collect_vec()
}

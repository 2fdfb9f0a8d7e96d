//! A derived puzzle, on which subsolvers run within a budget of work.

use std::sync::Arc;

use crate::encode::Search;
use crate::model::{Placement, Puzzle};
use crate::search::{Engine, Instance, Options, Outcome, Prepared, Query, SearchContext};
use crate::solvers::sat;
use crate::util::cancellation::Work;
use crate::util::error::{ErrorKind, Result};

/// The configuration of one run of a subsolver.
#[derive(Clone, Copy)]
pub struct Run {
    pub work_limit: Work,
    pub seed: u64,
    /// 0 runs the subsolver's default configuration, and any other value a randomized one.
    pub replica_index: usize,
    /// The strategy of SAT-based optimization, if not the default.
    pub search: Option<Search>,
}

/// It has its own incumbent and bound. Only solutions reach the parent, through its checker.
pub struct Subinstance(Arc<Instance>);

impl Subinstance {
    /// Returns `None` if `puzzle` exceeds a limit, or has an error that the parent's does not.
    pub fn new(context: &SearchContext, puzzle: Puzzle) -> Result<Option<Self>> {
        let (stop, solver) = (context.stop.clone(), context.options().solver);
        // Under `auto`, the bitset engine takes only what it compiles at once. Here it is selected.
        let options = Options { engine: Engine::Bitset, stop, solver, ..Options::default() };
        match Instance::new(puzzle, options) {
            Ok(instance) => Ok(Some(Self(Arc::new(instance)))),
            Err(error) if matches!(error.kind(), ErrorKind::Input | ErrorKind::Unsupported) => {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    pub fn instance(&self) -> &Instance {
        &self.0
    }

    /// The best solution with its normalized objective.
    pub fn get_incumbent(&self) -> Option<(Placement, i64)> {
        let incumbent = self.0.bounds.get_state().incumbent?;
        Some((incumbent.placement.to_vec(), incumbent.objective))
    }

    /// Returns whether the subsolver was interrupted, so that a larger budget could achieve more.
    pub fn optimize(&self, context: &SearchContext, prepared: &Prepared, run: Run) -> Result<bool> {
        let mut inner = SearchContext::standalone(&self.0, context.engine);
        inner.stop = context.stop.child_with_work_limit(run.work_limit);
        inner.portfolio_stop = inner.stop.clone();
        inner.config.seed = run.seed;
        inner.config.replica_index = run.replica_index;
        inner.config.encodings.search = run.search;
        let is_interrupted = match prepared.subsolver.optimize(&inner) {
            Ok(outcome) => {
                self.0.bounds.record_outcome(&outcome, context.engine)?;
                outcome == Outcome::Cancelled
            }
            Err(error) if error.kind() == ErrorKind::Stopped => true,
            Err(error) if error.kind() == ErrorKind::Unsupported => false,
            Err(error) => return Err(error),
        };
        Ok(is_interrupted)
    }

    /// [`Self::optimize`] with the SAT engine, followed by a poll for cancellation.
    pub fn optimize_by_sat(
        &self,
        context: &SearchContext,
        search: Search,
        work_limit: Work,
    ) -> Result<()> {
        let run =
            Run { work_limit, seed: context.config.seed, replica_index: 0, search: Some(search) };
        self.optimize(context, &sat::prepare(&self.0, Query::Optimize)?, run)?;
        context.stop.check()
    }

    /// Submits the incumbent if it beats the parent's, and polls for cancellation. The puzzle must be
    /// a restriction of the parent's.
    pub fn submit_incumbent(&self, context: &SearchContext) -> Result<()> {
        match self.get_incumbent() {
            Some((placement, objective)) if Some(objective) > context.bounds().get_objective() => {
                context.submit_solution(placement)
            }
            _ => context.stop.check(),
        }
    }
}

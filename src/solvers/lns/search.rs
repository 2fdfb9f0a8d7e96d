//! The loop of large neighborhood search (Shaw 1998), for any method of solving a neighborhood.

use fastrand::Rng;

use super::neighborhood::{NeighborhoodSelector, Shape};
use crate::board::Board;
use crate::model::Placement;
use crate::search::SearchContext;
use crate::util::cancellation::Work;
use crate::util::error::Result;

/// The work charged for each poll while there is no incumbent, so that other workers are scheduled.
const IDLE_WORK: Work = 1_000_000;

pub struct ScoredPlacement {
    pub placement: Placement,
    pub objective: i64,
}

/// The solutions that agree with `current` outside the free cells, and reach `min_objective`.
pub struct Neighborhood<'a> {
    pub current: &'a Placement,
    pub is_free: &'a [bool],
    pub min_objective: Option<i64>,
}

pub struct RepairResult {
    pub best: Option<ScoredPlacement>,
    /// Whether the search ended within its budget.
    pub is_exhaustive: bool,
}

pub trait RepairMethod {
    /// A solution is accepted if its objective is at most this far below the best.
    const ACCEPTANCE_THRESHOLD: i64;

    /// The shapes that suit this method. There is at least one.
    fn list_shapes(&self) -> Vec<Shape>;

    fn solve(&mut self, neighborhood: &Neighborhood, rng: &mut Rng) -> Result<RepairResult>;
}

pub struct NeighborhoodSearch<'a, Method> {
    method: Method,
    selector: NeighborhoodSelector<'a>,
    rng: Rng,
}

impl<'a, Method: RepairMethod> NeighborhoodSearch<'a, Method> {
    pub fn new(method: Method, board: &'a Board, seed: u64) -> Self {
        let selector = NeighborhoodSelector::new(board, &method.list_shapes());
        Self { method, selector, rng: Rng::with_seed(seed) }
    }

    /// An acceptable solution from one neighborhood of `current`, if the method finds any.
    pub fn run_iteration(
        &mut self,
        current: &Placement,
        best_objective: i64,
    ) -> Result<Option<ScoredPlacement>> {
        let is_free = &self.selector.sample(current, &mut self.rng);
        let min_objective = Some(best_objective - Method::ACCEPTANCE_THRESHOLD);
        let neighborhood = Neighborhood { current, is_free, min_objective };
        let RepairResult { best, is_exhaustive } =
            self.method.solve(&neighborhood, &mut self.rng)?;
        let is_improvement = best.as_ref().is_some_and(|best| best.objective > best_objective);
        self.selector.update(is_improvement, is_exhaustive);
        Ok(best)
    }

    /// Runs `iteration_count` iterations, or none if there is no incumbent, and submits each
    /// improvement. The search moves to each new incumbent of another worker.
    pub fn improve_incumbent(
        &mut self,
        context: &SearchContext,
        iteration_count: usize,
    ) -> Result<()> {
        let (mut current, mut best_objective) = (Placement::new(), None);
        for _ in 0..iteration_count {
            let Some(incumbent) = context.bounds().get_state().incumbent else { break };
            if best_objective.replace(incumbent.objective) != Some(incumbent.objective) {
                current = incumbent.placement.to_vec();
            }
            if let Some(solution) = self.run_iteration(&current, incumbent.objective)? {
                current = solution.placement;
                if solution.objective > incumbent.objective {
                    context.submit_solution(current.clone())?;
                }
            }
        }
        Ok(())
    }
}

pub fn wait_for_incumbent(context: &SearchContext) -> Result<()> {
    while context.bounds().get_objective().is_none() {
        context.stop.poll(IDLE_WORK)?;
    }
    Ok(())
}

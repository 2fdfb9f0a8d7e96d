//! Builds the search tree for a puzzle and a strategy, with the narrowest bitboards that fit.

use std::sync::Arc;

use super::classic::ClassicTree;
use super::dfs::Tree;
use super::lex_leader::PermutationGroup;
use super::placement::PlacementTree;
use super::propagator::Propagator;
use super::step_tree::StepTree;
use super::tour::TourTree;
use super::tour_config::TourConfig;
use super::tour_propagator::TourPropagator;
use crate::board::{MoveGraph, Node};
use crate::search::{Query, SearchContext, Strategy};
use crate::util::error::{Error, Result};
use crate::util::memory;

/// The maximum area of a board with constraints to propagate.
pub const MAX_AREA: usize = 128 * 128;
/// The maximum number of edges in a tour's move graph.
const MAX_EDGE_COUNT: u64 = 50_000_000;

/// A callback that is generic over the type of the search tree.
pub trait TreeVisitor: Sized {
    type Output;

    /// Whether the decisions of a tour may number its squares in any order.
    const ACCEPTS_STEP_TREE: bool = false;

    fn visit<T: Tree + 'static>(self, tree: T) -> Result<Self::Output>;

    fn visit_step_tree<const W: usize>(self, tree: StepTree<W>) -> Result<Self::Output> {
        self.visit(tree)
    }

    /// The group for lex-leader symmetry breaking in a placement, if any.
    fn get_symmetry_group(&self) -> Option<Arc<PermutationGroup>> {
        None
    }
}

/// Builds the puzzle's tree and passes it to `visitor`. Returns `None` if the root has a conflict.
/// Unless `is_exhaustive`, the tree may contain an unnumbered tour in both directions.
pub fn build_tree<V: TreeVisitor>(
    context: &SearchContext,
    is_exhaustive: bool,
    visitor: V,
) -> Result<Option<V::Output>> {
    let (puzzle, strategy) = (context.puzzle(), context.options().strategy);
    if strategy == Some(Strategy::Classic) {
        return visitor.visit(ClassicTree::new(&context.instance)?).map(Some);
    }
    if let Some(tour) = &puzzle.tour {
        let edge_count = MoveGraph::max_edge_count(&puzzle.board, &tour.moves);
        if edge_count > MAX_EDGE_COUNT {
            return Err(create_limit_error(edge_count, MAX_EDGE_COUNT, "moves"));
        }
        // The successor lists and the neighbor lists each have one entry per edge.
        memory::check_available(edge_count as usize * 2 * size_of::<Node>())?;
        if context.ground().top_level_constraints().is_empty() && !puzzle.has_objective() {
            let config = TourConfig::new(tour, &puzzle.board, strategy, is_exhaustive);
            return visitor.visit(TourTree::<1>::new(config, None)).map(Some);
        }
    } else if let Some(strategy) = strategy {
        return Err(Error::input(format!("the {strategy} strategy is for tours")));
    }
    match puzzle.board.area() {
        ..=64 => build_tree_with_width::<1, V>(context, is_exhaustive, visitor),
        65..=128 => build_tree_with_width::<2, V>(context, is_exhaustive, visitor),
        129..=256 => build_tree_with_width::<4, V>(context, is_exhaustive, visitor),
        257..=1024 => build_tree_with_width::<16, V>(context, is_exhaustive, visitor),
        1025..=MAX_AREA => {
            build_tree_with_width::<{ MAX_AREA / 64 }, V>(context, is_exhaustive, visitor)
        }
        area => Err(create_limit_error(area as u64, MAX_AREA as u64, "squares")),
    }
}

fn create_limit_error(size: u64, limit: u64, unit: &str) -> Error {
    Error::unsupported(format!(
        "the board has {size} {unit}, past the backtracker's limit of {limit}"
    ))
}

/// [`build_tree`] with bitboards of `W` words.
fn build_tree_with_width<const W: usize, V: TreeVisitor>(
    context: &SearchContext,
    is_exhaustive: bool,
    visitor: V,
) -> Result<Option<V::Output>> {
    let puzzle = context.puzzle();
    let Some((propagator, mut domains)) =
        Propagator::<W>::new(puzzle, context.ground(), &context.stop)?
    else {
        return Ok(None);
    };
    // No decision tests the optimum if the root is already a solution.
    if let Query::Count { optimum } | Query::Enumerate { optimum } = context.query
        && propagator.propagate(&mut domains, optimum).is_err()
    {
        return Ok(None);
    }
    if let Some(objective) = &propagator.objective {
        context.submit_bound(objective.get_bounds(&domains).max)?;
    }
    let output = match &puzzle.tour {
        None => {
            let group = visitor.get_symmetry_group();
            visitor.visit(PlacementTree::new(puzzle.board.clone(), propagator, domains, group))?
        }
        Some(tour) => {
            let config =
                TourConfig::new(tour, &puzzle.board, context.options().strategy, is_exhaustive);
            let is_permutation =
                !domains.step_sets.is_empty() && tour.numbered && tour.has_no_shape_constraint();
            if V::ACCEPTS_STEP_TREE && is_permutation && config.strategy.is_none() {
                return visitor
                    .visit_step_tree(StepTree::new(config, propagator, domains))
                    .map(Some);
            }
            let propagator = TourPropagator::new(&config, propagator, domains);
            visitor.visit(TourTree::new(config, Some(propagator)))?
        }
    };
    Ok(Some(output))
}

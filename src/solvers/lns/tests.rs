//! Neighborhood search alone, from a poor incumbent.

use std::sync::Arc;

use super::sat_repair::SatRepair;
use super::search::NeighborhoodSearch;
use crate::encode::Target;
use crate::model::Model;
use crate::search::{Instance, Options, SearchContext};
use crate::solvers::encoded::{SolutionSet, build_formula};

const MAX_ITERATIONS: usize = 300;

/// Starts with every square occupied by the first kind if `starts_full`, and otherwise with none.
#[track_caller]
fn assert_reaches_objective(model: &str, starts_full: bool, expected: i64) {
    let puzzle = Model::parse("test", model).unwrap().puzzle().unwrap();
    let mut start = vec![Vec::new(); puzzle.kind_count()];
    start[0].extend(puzzle.board.squares().filter(|_| starts_full));
    let instance = Arc::new(Instance::new(puzzle, Options::default()).unwrap());
    // With the optimum as the bound, reaching it cancels the search.
    instance.bounds.record_bound(instance.puzzle.normalize_objective(expected), "test").unwrap();
    let context = SearchContext::standalone(&instance, "local");
    context.submit_solution(start).unwrap();
    let formula = build_formula(&context, Target::Cnf, SolutionSet::All { cutoff: None }).unwrap();
    let method = SatRepair::new(&context, &formula).unwrap();
    let result = NeighborhoodSearch::new(method, &instance.puzzle.board, 0)
        .improve_incumbent(&context, MAX_ITERATIONS);
    let objective = instance.bounds.get_objective().and_then(|it| instance.denormalize(it));
    assert_eq!(objective, Some(expected), "{result:?}");
}

/// Each 2 x 2 block holds at most one king.
#[test]
fn packs_weighted_kinds() {
    let model = "board.size = 8\npieces = { A = 'king', B = 'king' }\n\
                 rules = ['no occupied attacks occupied', 'count(B) <= 3']\n\
                 maximize = 'count(A) + 2 * count(B)'";
    assert_reaches_objective(model, false, 19);
}

/// A king covers at most 3 x 3 squares.
#[test]
fn frees_equivalent_squares_together() {
    let model = "board.size = 9\npieces.K = 'king'\n\
                 rules = ['empty in attacked(K)', 'K == rot90(K)']\nminimize = 'count(K)'";
    assert_reaches_objective(model, true, 9);
}

/// The shortest connection between two corners is the diagonal.
#[test]
fn keeps_lazy_connectivity() {
    let model = "board.size = 9\npieces.K = 'king'\n\
                 rules = ['connected(K, king)', 'a1 in K', 'i9 in K']\nminimize = 'count(K)'";
    assert_reaches_objective(model, true, 9);
}

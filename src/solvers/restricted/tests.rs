//! Each worker by itself. No option selects these workers, so integration tests cannot.

use std::sync::Arc;

use super::lattices::list_lattices;
use super::subgroups::{Diagonals, list_subgroups};
use super::{prepare, prepare_periodic};
use crate::Model;
use crate::board::{Board, Wrap};
use crate::model::Puzzle;
use crate::search::{BoundsState, Instance, Options, Outcome, Prepared, Query, SearchContext};
use crate::util::error::{ErrorKind, Result};

fn parse_puzzle(text: &str) -> Puzzle {
    Model::parse("test", text).and_then(|model| model.puzzle()).unwrap()
}

/// Runs a worker until its incumbent reaches the normalized objective `target`, or it ends.
fn run_worker(
    prepare: fn(&Instance, Query) -> Result<Prepared>,
    text: &str,
    target: i64,
) -> BoundsState {
    const WORK_LIMIT: u64 = 3_000_000_000;
    let instance = Arc::new(Instance::new(parse_puzzle(text), Options::default()).unwrap());
    let mut context = SearchContext::standalone(&instance, "test");
    context.stop = context.stop.child_with_work_limit(WORK_LIMIT);
    context.portfolio_stop = context.stop.clone();
    instance.bounds.record_bound(target, "test").unwrap();
    match prepare(&instance, Query::Optimize).unwrap().subsolver.optimize(&context) {
        Ok(outcome) => assert!(matches!(outcome, Outcome::BudgetExhausted(_)), "{outcome:?}"),
        Err(error) => assert_eq!(error.kind(), ErrorKind::Stopped, "{error}"),
    }
    instance.bounds.get_state()
}

#[test]
fn symmetric_search_solves_placements_and_tours() {
    let queens = "pieces = { Q = \"queen\" }\nrules = [\"no Q attacks Q\", \"count(Q) == 25\"]";
    let points = "pieces = { P = \"none\" }
        rules = [\"count(P) == 20\", \"for line in lines: count(P & line) <= 2\"]";
    for text in [
        format!("board = {{ size = 25, wrap = \"both\" }}\n{queens}"),
        format!("board = {{ size = 10 }}\n{points}"),
        "board = { size = 10 }\ntour = { moves = \"knight\", ends = \"closed\" }".into(),
    ] {
        assert_eq!(run_worker(prepare, &text, 0).get_objective(), Some(0), "{text}");
    }
}

#[test]
fn symmetric_search_proves_nothing() {
    let text = "board = { size = 9 }\npieces = { R = \"rook\" }
        rules = [\"count(R) == 1\", \"b1 in R\"]";
    let bounds = run_worker(prepare, text, 0);
    assert_eq!((bounds.get_objective(), bounds.is_infeasible()), (None, false));
}

#[test]
fn exempt_diagonals_admit_a_count_of_two_modulo_four() {
    let puzzle = parse_puzzle("board = { size = 5 }\npieces = { P = \"none\" }");
    let subgroups = list_subgroups(&puzzle);
    let subgroup =
        subgroups.iter().find(|subgroup| subgroup.diagonals == Diagonals::Exempt).unwrap();
    let restricted = subgroup.restrict_puzzle(&puzzle).unwrap();
    for (names, expected) in
        [("a1 e5 b1 e2 d5 a4", true), ("a1 b1 e2 d5 a4", false), ("a1 e5 b1 d5", false)]
    {
        let squares = names.split(' ').filter_map(crate::Square::from_name).collect();
        assert_eq!(restricted.check_placement(&vec![squares]).unwrap().is_valid(), expected);
    }
}

#[test]
fn lattices_are_the_subgroups_of_the_translations() {
    // OEIS A060724 counts the subgroups of the square of a cyclic group.
    for (side, expected_count) in [(4, 15), (6, 30), (7, 10), (12, 90)] {
        let torus = Board::new(side, side, Wrap { cols: true, rows: true });
        assert_eq!(list_lattices(&torus).len(), expected_count);
    }
    assert_eq!(list_lattices(&Board::new(12, 5, Wrap { cols: true, rows: false })).len(), 6);
}

#[test]
fn periodic_search_reaches_known_optima() {
    // OEIS A260090 gives the first value. In the others, each 2 x 2 block holds one king.
    for (board, rule, expected) in [
        ("size = 20", "for s in K: count(attackers(s)) <= 1", 146),
        ("cols = 21, rows = 18", "no K attacks K", 99),
        ("size = 21, holes = \"j10\"", "no K attacks K", 121),
    ] {
        let text = format!(
            "board = {{ {board} }}\npieces = {{ K = \"king\" }}\nrules = [{rule:?}]\nmaximize = \"count(K)\""
        );
        assert_eq!(run_worker(prepare_periodic, &text, expected).get_objective(), Some(expected));
    }
}

#[test]
fn periodic_search_repairs_an_infeasible_border() {
    let text = "board = { size = 20 }\npieces = { K = \"king\" }
        rules = [\"empty in attacked(K)\"]\nminimize = \"count(K)\"";
    assert_eq!(run_worker(prepare_periodic, text, -49).get_objective(), Some(-49));
}

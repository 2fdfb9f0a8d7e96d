//! Local search, large neighborhood search, and the repair of hints.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::Arc;

use queenside::{Engine, Model, Options, Progress, ProgressHook, Report, Stop};
use serde_json::Value;

use crate::common::{TIMEOUT, TestDirectory};
use crate::variants::Variant;

/// Runs `engine` on one thread until the objective equals `target`.
fn search_until(model: Model, engine: Engine, target: i64) -> Report {
    let stop = Stop::default();
    let options = Options {
        engine,
        threads: NonZeroUsize::new(1),
        time_limit: Some(TIMEOUT),
        stop: stop.clone(),
        on_progress: Some(ProgressHook(Arc::new(move |progress: &Progress| {
            if progress.objective == Some(target) {
                stop.raise();
            }
        }))),
        ..Options::default()
    };
    model.puzzle().unwrap().solve(&options).unwrap()
}

#[test]
fn local_search_reaches_published_optima() {
    // OEIS A006075, A250000 and A075458.
    for (name, size, expected) in
        [("knight-domination", 12, 24), ("peaceable-queens", 9, 12), ("queen-domination", 10, 5)]
    {
        let model = Model::load(name).unwrap().set("n", size).unwrap();
        assert_eq!(
            search_until(model, Engine::Local, expected).objective,
            Some(expected),
            "{name}"
        );
    }
}

#[test]
fn local_search_matches_sat() {
    for keys in [
        // Weights, holes and a given piece.
        "board = { size = 4, holes = '[b2]' }\npieces = { R = 'rook', N = 'knight' }\n\
         rules = ['no occupied attacks occupied', 'a1 in N']\nmaximize = '3 * count(R) + 2 * count(N)'",
        // A fixed total, and an objective over gates.
        "board.size = 5\npieces.Q = 'queen'\nrules = ['count(Q) == 3']\n\
         maximize = 'count(empty - attacked(Q))'",
        // Equivalent atoms on a torus.
        "board = { size = 6, wrap = 'both' }\npieces.N = 'knight'\n\
         rules = ['empty in attacked(N)', 'N == rot180(N)']\nminimize = 'count(N)'",
        // Equivalent atoms of two kinds, of which one is forbidden.
        "board.size = 4\npieces = { A = 'king', B = 'king' }\n\
         rules = ['no A attacks B', 'A == rot180(B)', 'not d4 in B']\nmaximize = 'count(A)'",
        // Conditional counts.
        "board.size = 5\npieces.Q = 'queen'\nrules = ['for s in Q: count(attackers(s)) == 1']\n\
         maximize = 'count(Q)'",
        "board.size = 5\npieces.K = 'king'\nrules = ['empty in attacked(K)', 'connected(K, king)']\n\
         minimize = 'count(K)'",
    ] {
        let [actual, expected] = ["local", "sat"].map(|engine| {
            let command = format!("solve --threads 1 --engine {engine}");
            Variant("", keys, "").run(&command).parse_json()["objective"].as_i64()
        });
        assert!(expected.is_some(), "{keys}");
        assert_eq!(actual, expected, "{keys}");
    }
}

#[test]
fn local_search_is_deterministic_on_one_thread() {
    let variant = Variant("knight-domination", "", "-D n=7 --seed 5");
    let [first, second] = [(); 2].map(|()| {
        variant.run("solve --engine local --threads 1").parse_json()["solutions"][0].clone()
    });
    assert!(first.is_object());
    assert_eq!(first, second);
}

/// Solves `model` from a hint with pieces of kind `Q` on `squares`.
fn solve_from_hint(model: &str, options: &str, squares: &[[i64; 2]]) -> Value {
    let directory = TestDirectory::new();
    directory.write("model.toml", model);
    directory.write("hint.json", &serde_json::json!({ "pieces": { "Q": squares } }).to_string());
    directory.run(&format!("solve model.toml --hint hint.json --json {options}")).parse_json()
}

/// The number of squares on which the solution in `report` differs from `squares`.
fn count_changed_squares(report: &Value, squares: &[[i64; 2]]) -> usize {
    let actual: BTreeSet<[i64; 2]> =
        serde_json::from_value(report["solutions"][0]["pieces"]["Q"].clone()).unwrap();
    actual.symmetric_difference(&squares.iter().copied().collect()).count()
}

#[test]
fn repair_restores_displaced_queens() {
    // A linear solution modulo 13, in which one queen is displaced and another is missing.
    let mut squares: Vec<[i64; 2]> = (0..13).map(|col| [col + 1, 5 * col % 13 + 1]).collect();
    squares[3][1] += 1;
    squares.pop();
    let report = solve_from_hint("extends = 'queens'", "-D n=13", &squares);
    assert_eq!([&report["status"], &report["hint"]], ["solved", "repaired"]);
    assert_eq!(count_changed_squares(&report, &squares), 3);
}

/// Local search refuses `connected` on more than 400 squares, so neighborhood search repairs this.
#[test]
fn repair_joins_components_on_a_large_board() {
    let model = "board.size = 21\npieces.Q = 'king'\n\
                 rules = ['connected(Q, king)', 'a1 in Q', 'u21 in Q']";
    let squares: Vec<[i64; 2]> = (1..=21).filter(|&col| col != 9).map(|col| [col, col]).collect();
    let report = solve_from_hint(model, "--threads 1", &squares);
    assert_eq!([&report["status"], &report["hint"]], ["solved", "repaired"]);
    assert_eq!(count_changed_squares(&report, &squares), 1);
}

#[test]
fn repaired_hint_is_optimized() {
    let model = "extends = 'queen-domination'";
    let report = solve_from_hint(model, "-D n=6", &[[1, 1], [2, 2]]);
    assert_eq!([&report["status"], &report["hint"]], ["optimal", "repaired"]);
    assert_eq!(report["objective"], 3);
}

#[test]
fn hint_for_an_infeasible_puzzle_stays_invalid() {
    let report = solve_from_hint("extends = 'queens'", "-D n=3", &[[1, 1], [2, 3]]);
    assert_eq!([&report["status"], &report["hint"]], ["impossible", "invalid"]);
}

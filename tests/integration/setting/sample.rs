//! `sample`.

use itertools::Itertools;
use queenside::{Engine, Model, Options, Puzzle, Solution};

use crate::common::run;

fn bind(name: &str, params: &[(&str, i64)]) -> Puzzle {
    let set = |model: Model, &(name, value): &(&str, i64)| model.set(name, value).unwrap();
    params.iter().fold(Model::load(name).unwrap(), set).puzzle().unwrap()
}

/// Asserts that `frequencies` cover all categories, and pass a chi-square test at about four standard deviations.
fn assert_uniform(frequencies: &[usize], category_count: usize) {
    assert_eq!(frequencies.len(), category_count);
    let mean = frequencies.iter().sum::<usize>() as f64 / category_count as f64;
    let chi_square: f64 =
        frequencies.iter().map(|&count| (count as f64 - mean).powi(2) / mean).sum();
    let freedom = (category_count - 1) as f64;
    assert!(
        chi_square < freedom + 4.0 * (2.0 * freedom).sqrt(),
        "{chi_square} with {freedom} degrees"
    );
}

/// The same for all listings of one closed tour.
fn get_key(solution: &Solution) -> String {
    match solution {
        Solution::Tour(path) => {
            let links = path.iter().circular_tuple_windows().map(|(a, b)| (a.min(b), a.max(b)));
            format!("{:?}", links.sorted().collect_vec())
        }
        Solution::Pieces(pieces) => format!("{pieces:?}"),
    }
}

#[test]
fn samples_are_uniform() {
    let cases = [
        (bind("queens", &[]), 92, Engine::Auto),
        (bind("knights-tour", &[("m", 5), ("n", 6)]), 8, Engine::Auto),
        (bind("knights-tour", &[("m", 5), ("n", 6)]), 8, Engine::Frontier),
        (bind("kings", &[("n", 4)]), 314, Engine::Auto),
        (bind("kings", &[("n", 4)]), 314, Engine::Frontier),
    ];
    for (puzzle, solution_count, engine) in cases {
        let options = Options { engine, seed: 1, ..Options::default() };
        let report = puzzle.sample(100 * solution_count, &options).unwrap();
        assert_eq!(report.uniform, Some(true));
        let frequencies = report.solutions.iter().map(get_key).counts().into_values().collect_vec();
        assert_uniform(&frequencies, solution_count);
    }
}

#[test]
fn samples_by_counting_branches_are_uniform() {
    // Three rooks of 2,400 placements, so that one sample splits the search. By symmetry, each
    // column holds equally many.
    let text = "board = { rows = 6, cols = 6 }\npieces = { R = 'rook' }\nrules = ['count(R) == 3', 'no R attacks R']";
    let puzzle = Model::parse("rooks", text).unwrap().puzzle().unwrap();
    let mut columns = Vec::new();
    for seed in 0..40 {
        let options = Options { engine: Engine::Bitset, seed, ..Options::default() };
        let Solution::Pieces(pieces) = &puzzle.sample(1, &options).unwrap().solutions[0] else {
            panic!("the model places pieces");
        };
        columns.extend(pieces["R"].iter().map(|square| square.col));
    }
    assert_uniform(&columns.into_iter().counts().into_values().collect_vec(), 6);
}

#[test]
fn samples_of_a_model_with_an_objective_are_optimal() {
    let puzzle = bind("queen-domination", &[("n", 4)]);
    let report = puzzle.sample(200, &Options::default()).unwrap();
    assert_eq!(report.objective, Some(2));
    assert_eq!(report.solutions.iter().unique().count(), 12);
}

#[test]
fn samples_of_an_uncountable_model_are_varied_and_say_so() {
    let output = run("sample queens -D n=40 --solutions 3 --time-limit 6s --json");
    let report = output.assert_exit_code(0).parse_json();
    assert_eq!(report["uniform"], false);
    assert!(report["solutions"].as_array().unwrap().iter().map(ToString::to_string).all_unique());
}

#[test]
fn model_without_solutions_has_no_samples() {
    run("sample queens -D n=3").assert_exit_code(0).assert_stdout_contains("impossible");
    run("sample queens --distinct").assert_exit_code(2);
}

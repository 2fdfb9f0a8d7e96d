//! Saving and resuming an optimization with `--checkpoint`.

use std::sync::Arc;

use itertools::Itertools;
use queenside::{Engine, Model, Options, Progress, ProgressHook, Report, Status, Stop};
use serde_json::{Value, json};

use crate::common::{TIMEOUT, TestDirectory};

const CHECKPOINT_FILE: &str = "saved.json";

/// A puzzle whose optimum is 19.
const SMALL_PUZZLE: &str = "colored-queens -D n=5";

fn solve_with_checkpoint(directory: &TestDirectory, puzzle: &str) -> crate::common::CommandOutput {
    directory.run(&format!("solve {puzzle} --checkpoint {CHECKPOINT_FILE} --json"))
}

fn read_checkpoint(directory: &TestDirectory) -> Value {
    serde_json::from_str(&directory.read(CHECKPOINT_FILE)).unwrap()
}

/// Returns a directory with the checkpoint of a finished run on the small puzzle.
fn create_finished_checkpoint() -> TestDirectory {
    let directory = TestDirectory::new();
    solve_with_checkpoint(&directory, SMALL_PUZZLE).assert_exit_code(0);
    directory
}

/// Solves an instance that is too large to finish, and stops at the first incumbent.
fn stop_at_first_incumbent(directory: &TestDirectory, engine: Engine) -> Report {
    let stop = Stop::default();
    let options = Options {
        engine,
        checkpoint: Some(directory.get_path(CHECKPOINT_FILE)),
        time_limit: Some(TIMEOUT),
        stop: stop.clone(),
        on_progress: Some(ProgressHook(Arc::new(move |progress: &Progress| {
            if progress.objective.is_some() {
                stop.raise();
            }
        }))),
        ..Options::default()
    };
    let model = Model::load("colored-queens").unwrap().set("n", 20).unwrap();
    model.puzzle().unwrap().solve(&options).unwrap()
}

#[test]
fn resume_keeps_incumbent_and_bound() {
    let directory = TestDirectory::new();
    let first = stop_at_first_incumbent(&directory, Engine::Sweep);
    assert_eq!(first.status, Status::Feasible);
    let instance = &read_checkpoint(&directory)["instances"][0];
    assert_eq!(instance["objective"].as_i64(), first.objective);
    assert_eq!(instance["bound"].as_i64(), first.bound);
    assert_eq!(instance["best"], json!(first.solutions[0]));

    // Without the checkpoint, the backtracker reaches neither the incumbent nor the bound.
    let second = stop_at_first_incumbent(&directory, Engine::Backtrack);
    assert!(second.objective >= first.objective, "{second:?}");
    assert!(second.bound.unwrap() <= first.bound.unwrap(), "{second:?}");
}

#[test]
fn resume_reaches_optimum() {
    let directory = create_finished_checkpoint();
    let mut unfinished = read_checkpoint(&directory);
    let instance = &mut unfinished["instances"][0];
    instance["best"] = json!({ "pieces": { "Q[1]": [[1, 1]] } });
    instance["objective"] = 1.into();
    instance["bound"] = 22.into();
    // Only a file of version 1 has no checksum.
    instance["proof"] = json!(null);
    (unfinished["queenside_checkpoint"], unfinished["checksum"]) = (json!(1), json!(null));
    directory.write(CHECKPOINT_FILE, &unfinished.to_string());

    assert_eq!(
        solve_with_checkpoint(&directory, SMALL_PUZZLE).assert_exit_code(0).parse_json()["status"],
        "optimal"
    );
    let instance = &read_checkpoint(&directory)["instances"][0];
    assert_eq!([&instance["objective"], &instance["bound"]], [19, 19]);
}

#[test]
fn checkpoint_stores_all_instances_of_a_parameter_range() {
    for (model, optima) in [("colored-queens", [7, 12, 19]), ("queen-domination", [1, 2, 3])] {
        let directory = TestDirectory::new();
        let first = solve_with_checkpoint(&directory, &format!("{model} -D n=3..4"))
            .assert_exit_code(0)
            .parse_json_lines();
        let second = solve_with_checkpoint(&directory, &format!("{model} -D n=3..5 --seed 1"))
            .assert_exit_code(0)
            .parse_json_lines();
        for (before, after) in first.iter().zip(&second) {
            assert_eq!(before["solutions"], after["solutions"], "{model}");
        }
        let file = read_checkpoint(&directory);
        let instances = file["instances"].as_array().unwrap();
        let bounds = instances.iter().map(|instance| instance["bound"].clone()).collect_vec();
        assert_eq!(bounds, optima, "{model}");
    }
}

#[track_caller]
fn assert_checkpoint_error(text: &str, puzzle: &str, expected_message: &str) {
    let directory = TestDirectory::new();
    directory.write(CHECKPOINT_FILE, text);
    assert_eq!(
        solve_with_checkpoint(&directory, puzzle)
            .assert_exit_code(2)
            .assert_stderr_contains(CHECKPOINT_FILE)
            .assert_stderr_contains(expected_message)
            .stdout,
        ""
    );
    assert_eq!(directory.read(CHECKPOINT_FILE), text);
}

#[test]
fn checkpoint_of_different_model_is_rejected() {
    let text = create_finished_checkpoint().read(CHECKPOINT_FILE);
    assert_checkpoint_error(&text, "queen-domination -D n=5", "another model");
    assert_checkpoint_error(&text, &format!("{SMALL_PUZZLE} --rule 'a1 in empty'"), "other rules");
}

#[test]
fn corrupted_checkpoint_is_rejected() {
    let original = read_checkpoint(&create_finished_checkpoint());
    let all_squares = original["instances"][0]["best"]["pieces"].as_object().unwrap().values();
    let all_squares = all_squares.flat_map(|squares| squares.as_array().unwrap()).collect_vec();
    for (pointer, value, expected_message) in [
        ("/instances/0/objective", json!(18), "is damaged"),
        ("/instances/0/bound", json!(18), "is damaged"),
        ("/instances/0/best", json!(null), "is damaged"),
        ("/instances/0/best/pieces", json!({ "Q[1]": all_squares }), "is damaged"),
        ("/queenside_checkpoint", json!(1000), "newer"),
    ] {
        let mut corrupted = original.clone();
        *corrupted.pointer_mut(pointer).unwrap() = value;
        assert_checkpoint_error(&corrupted.to_string(), SMALL_PUZZLE, expected_message);
    }
    assert_checkpoint_error(&original.to_string()[..100], SMALL_PUZZLE, "is not a checkpoint");
}

#[test]
fn non_checkpoint_file_is_rejected() {
    for text in ["Milk, eggs, flour.\n", r#"{"model": "colored-queens"}"#] {
        assert_checkpoint_error(text, SMALL_PUZZLE, "is not a checkpoint");
    }
}

#[test]
fn checkpoint_requires_objective() {
    solve_with_checkpoint(&TestDirectory::new(), "queens")
        .assert_exit_code(2)
        .assert_stderr_contains("or a model with an objective");
}

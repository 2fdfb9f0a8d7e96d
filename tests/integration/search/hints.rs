//! `solve --hint`.

use serde_json::json;

use crate::common::{TestDirectory, run_in};

#[test]
fn valid_hint_is_the_solution() {
    let directory = TestDirectory::new();
    for (hint, expected) in [("b1 d2 a3 c4", json!([2, 1])), ("1Q2/3Q/Q3/2Q1", json!([3, 1]))] {
        let output = run_in(&directory.get_path(""), "solve queens -D n=4 --hint - --json", hint);
        let report = output.assert_exit_code(0).parse_json();
        assert_eq!(report["hint"], "valid");
        assert_eq!(report["solutions"][0]["pieces"]["Q"][0], expected);
    }
}

#[test]
fn hint_that_cannot_be_repaired_is_reported() {
    let directory = TestDirectory::new();
    directory.write("hint.txt", "a1 b2 c3");
    let output = directory.run("solve queens -D n=3 --hint hint.txt --json").assert_exit_code(0);
    let report = output.assert_stderr_contains("The hint violates `no Q attacks Q`").parse_json();
    assert_eq!((&report["hint"], &report["status"]), (&json!("invalid"), &json!("impossible")));
}

#[test]
fn hint_is_not_overwritten_by_an_output() {
    let directory = TestDirectory::new();
    directory.write("hint.json", "a1");
    let output = directory.run("solve colored-queens --hint hint.json --checkpoint hint.json");
    output.assert_exit_code(2);
    assert_eq!(directory.read("hint.json"), "a1");
}

//! Local search for tours with rules and objectives.

use crate::common::TestDirectory;
use crate::variants::Variant;

/// A board, the keys of a tour, and its rules or objective.
const MODELS: [(&str, &str, &str); 8] = [
    ("size = 4", "moves = 'wazir', ends = 'closed'", "maximize = 'count(turns)'"),
    ("size = 4", "moves = 'wazir', start = 'a1', end = 'd1'", "minimize = 'count(turns)'"),
    (
        "size = 4",
        "moves = 'knight', visit = 'some', crossing = false",
        "maximize = 'count(visited)'",
    ),
    (
        "size = 4, holes = '[b2]'",
        "moves = 'king', ends = 'closed', visit = 'some'",
        "rules = ['[a1, d4] in visited']\nminimize = '2*count(visited) + links(ferz)'",
    ),
    ("rows = 3, cols = 4", "moves = 'wazir', ends = 'open'", "maximize = 'step(row(2))'"),
    (
        "rows = 3, cols = 3, wrap = 'both'",
        "moves = 'wazir', ends = 'closed'",
        "rules = ['at_step(3) in col(1)']\nminimize = 'step(b2) + 3*links(step(1, 0))'",
    ),
    ("size = 3", "moves = 'king', visit = 'some'", "maximize = 'step(b2) - 2*step(row(1))'"),
    ("size = 6", "moves = 'wazir', ends = 'closed'", "rules = ['links(step(1, 0)) == 18']"),
];

#[test]
fn local_search_reaches_the_optimum_of_small_tours() {
    for (board, tour, keys) in MODELS {
        let model = format!("board = {{ {board} }}\ntour = {{ {tour} }}\n{keys}");
        let variant = Variant("", &model, "--threads 1");
        let expected = variant.get_report("solve --engine sat");
        let actual = variant.run("solve --engine local").parse_json();
        assert_eq!(actual["solutions"].as_array().map(Vec::len), Some(1), "{model}");
        assert_eq!(actual["objective"], expected["objective"], "{model}");
    }
}

#[test]
fn local_search_never_reports_infeasibility() {
    Variant("knights-path", "", "-D n=3")
        .run("solve --engine local")
        .assert_exit_code(2)
        .assert_stderr_contains("does not show that there is none");
}

#[test]
fn local_search_refuses_irreversible_moves() {
    Variant("", "board = { size = 3 }\ntour = { moves = 'wazir + step(1, 1)' }", "")
        .run("solve --engine local")
        .assert_exit_code(2)
        .assert_stderr_contains("reversible moves");
}

#[test]
fn local_search_completes_a_partial_hint() {
    let directory = TestDirectory::new();
    directory
        .write("path.toml", "board = { size = 3 }\ntour = { moves = 'wazir', numbered = true }");
    directory.write("hint.txt", "3 4 5\n2 . .\n1 . .\n");
    directory
        .run("solve path.toml --engine local --hint hint.txt --threads 1")
        .assert_exit_code(0)
        .assert_stdout_contains("3 4 5");
}

#[test]
fn auto_proves_the_most_straight_angles() {
    let variant = Variant("knights-tour", "maximize = 'count(straights)'", "-D n=6");
    let expected = variant.get_report("solve --engine backtrack");
    let actual = variant.get_report("solve");
    assert_eq!(actual["status"], "optimal");
    assert_eq!(actual["objective"], expected["objective"]);
}

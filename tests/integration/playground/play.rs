//! The queries behind the Play tab: checking and completing a partial placement.

use serde_json::{Value, json};

use super::client::{Playground, make_model};

const DATA: &str = r#"data = { limits = [1, 2], clues = ". . . .\n. . . .\n. -1 . .\n2 . 3 ." }"#;
const KINGS: &str = "board = { size = 4 }\npieces = { K = 'king' }";
const PATH: &str = "board = { size = 4 }\ntour = { moves = 'wazir' }";
const CYCLE: &str = "board = { size = 4 }\ntour = { moves = 'wazir', ends = 'closed' }";

/// Parses squares such as `a1 b3` as a placement with one kind.
fn parse_placement(squares: &str) -> Value {
    let squares = squares.split(' ').map(str::as_bytes);
    json!([squares.map(|name| [name[0] - b'a' + 1, name[1] - b'0']).collect::<Vec<_>>()])
}

/// Asserts the list of the check, `violated` or `pending`, in which each case's rule appears.
fn assert_classifications(base: &str, cases: &[(&str, &str, &str)]) {
    let playground = Playground::start("");
    for &(rule, squares, expected_list) in cases {
        let model = format!("{base}\n{DATA}\nrules = ['{rule}']");
        let query = json!({ "check": parse_placement(squares) });
        let result = playground.start_job(&model, query).read_field("result");
        let violations = result[expected_list].as_array().unwrap();
        let is_listed = violations.iter().any(|violation| violation["code"] == rule);
        assert!(is_listed, "`{rule}` on {squares} is not {expected_list}: {result}");
    }
}

#[test]
fn violations_are_permanent_or_pending() {
    let playground = Playground::start("");
    let count_results = |text: &str, squares: Value| {
        let result = playground.start_job(text, json!({ "check": [squares] })).read_field("result");
        ["violated", "pending", "successors"].map(|key| result[key].as_array().unwrap().len())
    };
    let (queens, tour) = (make_model("queens", 8), make_model("knights-tour", 6));
    assert_eq!(count_results(&queens, json!([[1, 1], [2, 3]])), [0, 1, 0]);
    assert_eq!(count_results(&queens, json!([[1, 1], [2, 2]])), [1, 1, 0]);
    assert_eq!(count_results(&queens, json!([[0, i32::MAX]])), [1, 0, 0]);
    let limited = format!("{queens}\nrules = ['1 >= count(Q)', 'count(Q) > 2']");
    assert_eq!(count_results(&limited, json!([[1, 1], [2, 3]])), [1, 2, 0]);
    assert_eq!(count_results(&tour, json!([[1, 1]])), [0, 2, 2]);
    assert_eq!(count_results(&tour, json!([[1, 1], [1, 2]])), [1, 2, 3]);
}

#[test]
fn broken_cases_of_a_loop_are_separate_from_open_ones() {
    let query = json!({ "check": parse_placement("a9 c9 a7 e2") });
    let result =
        Playground::start("").start_job("extends = 'star-battle'", query).read_field("result");
    let (broken, open) = (&result["violated"][0], &result["pending"][0]);
    assert_eq!(broken["sentence"], "Each row, column and region has exactly 2 stars.");
    assert_eq!(broken["detail"], "But region A has 3 stars.");
    assert_eq!(broken["squares"], json!([[1, 7], [1, 9], [3, 9]]));
    assert_eq!(open["code"], broken["code"]);
    assert!(open["detail"].as_str().unwrap().starts_with("Not yet for row 1, row 2"), "{open}");
}

#[test]
fn completion_extends_partial_placement() {
    let playground = Playground::start("");
    let complete = |text: &str, squares: Value| {
        playground.start_job(text, json!({ "complete": [squares] })).read_field("result")
    };
    let (queens, tour) = (make_model("queens", 4), make_model("knights-tour", 6));
    assert_eq!(complete(&queens, json!([[1, 1]]))["status"], "impossible");
    assert_eq!(complete(&queens, json!([[2, 1]]))["hint"], json!([[4, 2], 0]));
    // From b3, a closed tour must go on to the corner or end there.
    assert_eq!(complete(&tour, json!([[4, 4], [2, 3], [1, 5]]))["status"], "impossible");
    for text in [tour.clone(), format!("{tour}\nrules = ['step(a1) == 1']")] {
        let completion = complete(&text, json!([[1, 1], [2, 3]]));
        assert_eq!(completion["placement"][0][35], json!([3, 2]));
        assert_eq!(completion["hint"][0], completion["placement"][0][2]);
    }
}

#[test]
fn placement_rules_are_classified_by_bounds() {
    assert_classifications(
        KINGS,
        &[
            ("not a1 in K", "a1", "violated"),
            ("a1 in K and b1 in K", "a1", "pending"),
            ("a1 in K => b1 in empty", "a1 b1", "violated"),
            ("a1 in empty => b1 in empty", "b1", "pending"),
            ("exists s in row(1): s in K", "a2", "pending"),
            ("exists s in a1 | b1: s in empty", "a1 b1", "violated"),
            ("for s in K where s in dark: s in row(1)", "b2", "violated"),
            ("for s in K: count(neighbors(s, king) & K) == 1", "a1", "pending"),
            ("for s in K: count(neighbors(s, king) & K) == 1", "a1 a2 b1", "violated"),
            ("count(union(s in K: neighbors(s, wazir))) <= limits[2]", "b2", "violated"),
            ("count(reachable(a1, K, wazir)) <= 2", "b1 c1", "violated"),
            ("clues[K] <= 1", "a1", "pending"),
            ("clues[K] <= 1", "c1", "violated"),
            ("col_of(K) < 4", "d1", "violated"),
            ("abs(count(K) - 3) == 0", "a1", "pending"),
            ("max(r in rows: count(K & r)) <= 1", "a1 c1", "violated"),
            ("min(count(K), 1) == 0", "a1", "violated"),
            ("count(K) % 2 == 0", "a1", "pending"),
            ("sum(s in K: 0 - 1) + 3 <= 1", "a1", "pending"),
            ("all_different(s in K: row_of(s))", "a1 c1", "violated"),
            ("all_different(r in rows: count(K & r))", "a1", "pending"),
            ("connected(K, wazir)", "a1 d4", "pending"),
            ("connected(K - row(2), wazir)", "a1 d4", "violated"),
            ("connected(empty, wazir)", "a2 b1", "pending"),
        ],
    );
}

#[test]
fn tour_rules_are_classified_by_bounds() {
    assert_classifications(
        PATH,
        &[
            ("at_step(3) == c1", "a1 b1", "pending"),
            ("at_step(3) == c1", "a1 b1 b2", "violated"),
            ("step(c1) == clues[c1]", "a1 b1", "pending"),
            ("step(c1) == clues[c1]", "a1 b1 b2", "violated"),
            ("step(c1) == clues[c1]", "c1", "violated"),
            ("links(step(1, 0)) == 3", "a1 b1", "pending"),
            ("links(step(1, 0)) <= 1", "a1 b1 c1", "violated"),
            ("links(row(1), row(2)) == 0", "a1 a2", "violated"),
            ("b1 in turns", "a1 b1", "pending"),
            ("b1 in turns", "a1 b1 c1", "violated"),
            ("count(straights) == 0", "a1 b1 c1", "violated"),
        ],
    );
}

#[test]
fn partial_cycle_has_no_closing_link() {
    assert_classifications(
        CYCLE,
        &[
            ("count(turns) <= 2", "a1 b1 b2 a2", "pending"),
            ("count(turns) <= 1", "a1 b1 b2 a2", "violated"),
            ("links(step(0, 1)) <= 1", "a1 b1 b2 a2", "pending"),
            ("links(row(1), row(2)) == 0", "a1 b1 b2", "violated"),
        ],
    );
    // A segment from c1 back to a3 would pass through b2.
    let model = "board = { size = 4 }\n\
                 tour = { moves = 'wazir', ends = 'closed', visit = 'some', crossing = false }";
    let query = json!({ "complete": parse_placement("a3 b3 b2 c2 c1") });
    assert_eq!(
        Playground::start("").start_job(model, query).read_field("result")["status"],
        "solved"
    );
}

#[test]
fn completion_respects_connectivity_steps_and_ranges() {
    let playground = Playground::start("");
    let complete = |model: &str, squares: &str| {
        let query = json!({ "complete": parse_placement(squares) });
        playground.start_job(model, query).read_field("result")
    };
    let connected = format!("{KINGS}\nrules = ['connected(K, leap(1, 1))', 'count(K) == 3']");
    assert_eq!(complete(&connected, "a1 c3")["hint"], json!([[2, 2], 0]));
    assert_eq!(complete(&connected, "a1 b1")["status"], "impossible");

    let clued = format!("{PATH}\nrules = ['at_step(4) == d1']");
    assert_eq!(complete(&clued, "a1 b1")["hint"], json!([[3, 1], 0]));
    assert_eq!(complete(&clued, "a1 a2")["status"], "impossible");

    // A ride passes over visited squares, up to its range.
    let make_rider = |range: u32| {
        format!("board = {{ cols = 4, rows = 1 }}\ntour = {{ moves = 'ride(0, 1, {range})' }}")
    };
    assert_eq!(complete(&make_rider(3), "b1 c1 d1")["hint"], json!([[1, 1], 0]));
    assert_eq!(complete(&make_rider(2), "b1 c1 d1")["status"], "impossible");
    assert_eq!(complete(&make_rider(2), "c1 b1 d1")["status"], "impossible");
    assert_eq!(complete(&make_rider(2), "b1 d1 c1")["hint"], json!([[1, 1], 0]));
}

#[test]
fn completion_accepts_explicitly_unnumbered_tour() {
    let model = "board = { size = 3 }\ntour = { moves = 'rook', numbered = false }";
    let query = json!({ "complete": parse_placement("a1 c1") });
    assert_eq!(
        Playground::start("").start_job(model, query).read_field("result")["status"],
        "solved"
    );
}

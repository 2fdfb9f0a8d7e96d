//! Large boards that symmetric searches and constructions solve.

use queenside::{Engine, Model, Options, Puzzle, Solution, Square, Status};

use crate::common::TIMEOUT;

fn parse_puzzle(text: &str) -> Puzzle {
    Model::parse("test", text).unwrap().puzzle().unwrap()
}

fn find_solution(puzzle: &Puzzle, engine: Engine) -> Solution {
    let options = Options { engine, time_limit: Some(TIMEOUT), ..Options::default() };
    let mut report = puzzle.solve(&options).unwrap();
    assert_eq!(report.status, Status::Solved);
    report.solutions.remove(0)
}

#[test]
fn auto_solves_queens_on_a_large_torus() {
    let puzzle =
        parse_puzzle("extends = \"queens\"\nparams = { n = 67 }\nboard = { wrap = \"both\" }");
    assert!(puzzle.check(&find_solution(&puzzle, Engine::Auto)).unwrap().is_valid());
}

#[test]
fn construction_applies_to_limits_on_lines() {
    let header = "params = { n = 10000 }\nboard = { size = \"n\" }\npieces = { Q = \"none\" }";
    let queens = Model::load("queens").unwrap().set("n", 10000).unwrap().puzzle().unwrap();
    for rules in [
        r#""for line in rows, cols: count(Q & line) == 1", "for d in diagonals: count(d & Q) <= 1""#,
        r#""count(Q) == n", "max(line in rows, cols, diagonals: count(Q & line)) <= 1""#,
    ] {
        let puzzle = parse_puzzle(&format!("{header}\nrules = [{rules}]"));
        assert!(queens.check(&find_solution(&puzzle, Engine::Construct)).unwrap().is_valid());
    }
}

#[test]
fn checker_finds_each_full_line_of_a_large_board() {
    let puzzle = parse_puzzle(
        "board = { cols = 9000, rows = 8000 }\npieces = { Q = \"none\" }
        rules = [\"for line in rows, cols, diagonals: count(Q & line) <= 1\"]",
    );
    for (first, second, expected) in [
        ([1, 8000], [9000, 8000], false),
        ([9000, 1], [9000, 8000], false),
        ([1, 7999], [2, 8000], false),
        ([8999, 1], [9000, 2], false),
        ([9000, 7999], [8999, 8000], false),
        ([1, 2], [2, 1], false),
        ([1, 1], [9000, 8000], true),
    ] {
        let squares = vec![Square::from(first), Square::from(second)];
        let solution = Solution::Pieces([("Q".to_string(), squares)].into());
        assert_eq!(puzzle.check(&solution).unwrap().is_valid(), expected, "{first:?} {second:?}");
    }
}

#[test]
fn construction_separates_extra_queens_by_blockers() {
    for (side, extra_queen_count, blocker_count) in [(20, 1, 1), (60, 1, 4), (300, 20, 20)] {
        let puzzle = parse_puzzle(&format!(
            "board = {{ size = {side} }}\npieces = {{ P = \"none\", Q = \"queen\" }}
            rules = [\"count(Q) == {side} + {extra_queen_count}\", \"count(P) == {blocker_count}\", \"no Q attacks Q\"]"
        ));
        assert!(puzzle.check(&find_solution(&puzzle, Engine::Construct)).unwrap().is_valid());
    }
}

//! Equivalent wordings of a rule give the same facts and symmetries.

use crate::Model;
use crate::analysis::Structure;
use crate::ground::Ground;
use crate::symmetry::Symmetries;
use crate::util::cancellation::Stop;

const SHIFTED_QUEENS: &str = "shift(Q, d, 0) | shift(Q, 0, d) | shift(Q, d, d) | shift(Q, d, -d)";

fn analyze(board: &str, moves: &str, rule: &str) -> (Structure, Symmetries) {
    let text = format!("board = {{ {board} }}\npieces = {{ Q = {moves:?} }}\nrules = [{rule:?}]");
    let puzzle = Model::parse("test", &text).and_then(|model| model.puzzle()).unwrap();
    let ground = Ground::new(&puzzle, &Stop::default()).unwrap();
    (Structure::new(&puzzle, &ground).unwrap(), Symmetries::new(&puzzle, &ground))
}

/// Asserts that `rule`, for a piece without moves, has the analysis of `no Q attacks Q` with `moves`.
fn assert_is_no_attack(board: &str, moves: &str, rule: &str) {
    assert_eq!(
        analyze(board, "none", rule),
        analyze(board, moves, "no Q attacks Q"),
        "{board}: {rule}"
    );
}

#[test]
fn logic_wordings_equal_no_attack() {
    let expected = analyze("size = 6", "queen", "no Q attacks Q");
    for rule in [
        "not (exists s in Q: s in attacked(Q))",
        "not (exists s in Q: count(attackers(s)) > 0)",
        "for s in board where s in Q: no s attacks Q",
        "for s in board: s in Q => no s attacks Q and count(attackers(s)) == 0",
        "for s in Q: for t in Q where s != t: not t in attacked(s)",
        "count(Q & neighbors(Q, queen)) == 0",
    ] {
        assert_eq!(analyze("size = 6", "queen", rule), expected, "{rule}");
    }
}

#[test]
fn shift_wordings_equal_no_attack() {
    for (board, max_distance) in [
        ("size = 7", 7),
        ("size = 7, wrap = \"both\"", 6),
        ("size = 6, wrap = \"cols\"", 5),
        ("size = 6, holes = \"a1\"", 6),
    ] {
        for rule in [
            format!("for d in 1..{max_distance}: count(Q & ({SHIFTED_QUEENS})) == 0"),
            format!("union(d in 1..{max_distance}: {SHIFTED_QUEENS}) in empty"),
            format!("sum(d in 1..{max_distance}: count(Q & ({SHIFTED_QUEENS}))) == 0"),
            format!(
                "for s in Q: for d in 1..{max_distance}: ({}) in empty",
                SHIFTED_QUEENS.replace('Q', "s")
            ),
        ] {
            assert_is_no_attack(board, "queen", &rule);
        }
    }
}

#[test]
fn neighbor_wordings_equal_no_attack() {
    for board in ["size = 7", "size = 7, wrap = \"both\"", "size = 7, holes = \"c4\""] {
        for moves in ["queen", "king", "amazon"] {
            assert_is_no_attack(board, moves, &format!("count(Q & neighbors(Q, {moves})) == 0"));
            assert_is_no_attack(
                board,
                moves,
                &format!("for s in Q: neighbors(s, {moves}) in empty"),
            );
            assert_is_no_attack(
                board,
                moves,
                &format!("union(s in Q: neighbors(s, {moves})) in empty"),
            );
        }
    }
}

#[test]
fn coordinate_wordings_equal_no_attack() {
    let pairwise = "for s in Q: for t in Q where s != t: abs(col_of(s) - col_of(t)) != abs(row_of(s) - row_of(t))";
    assert_is_no_attack("size = 6", "bishop", pairwise);
    let diagonals = "all_different(s in Q: col_of(s) + row_of(s)) and all_different(s in Q: col_of(s) - row_of(s))";
    assert_is_no_attack("size = 6", "bishop", diagonals);
    assert_is_no_attack("size = 6", "rook", "max(line in rows, cols: count(Q & line)) <= 1");
}

#[test]
fn line_wordings_on_a_large_board_equal_no_attack() {
    let board = "size = 100000";
    for (moves, rule) in [
        ("queen", "for line in rows, cols, diagonals: count(Q & line) <= 1"),
        ("bishop", "2 > max(line in diagonals: count(line & Q))"),
        ("rook", "for i in 1..100000: count(Q & row(i)) < 2 and count(Q & col(i)) <= 1"),
        (
            "bishop",
            "all_different(s in Q: col_of(s) - row_of(s)) and all_different(s in Q: 1 + row_of(s) + col_of(s))",
        ),
    ] {
        assert_is_no_attack(board, moves, rule);
    }
}

#[test]
fn exists_over_a_line_is_a_line_limit() {
    let expected = analyze("size = 5", "rook", "for r in rows: count(Q & r) >= 1");
    assert_eq!(analyze("size = 5", "rook", "for r in rows: exists s in r: s in Q"), expected);
}

#[test]
fn missing_multiple_is_not_a_line() {
    let (structure, _) = analyze("size = 6", "none", "for d in 1..3: shift(Q, d, 0) in empty");
    assert_eq!((structure.lines.len(), structure.exclusions.len()), (0, 3));
}

#[test]
fn limited_ride_is_leaps_only_without_holes() {
    assert_eq!(
        analyze("size = 6", "ride(0, 1, 2)", "no Q attacks Q"),
        analyze("size = 6", "wazir + leap(0, 2)", "no Q attacks Q")
    );
    let (structure, _) = analyze("size = 6, holes = \"c3\"", "ride(0, 1, 2)", "no Q attacks Q");
    assert_eq!((structure.exclusions.len(), structure.residual_constraints.len()), (0, 1));
}

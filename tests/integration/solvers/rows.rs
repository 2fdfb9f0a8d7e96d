//! The rows engine, compared with the backtracker.

use crate::variants::Variant;

const QUEENS_BY_LINE_COUNTS: &str = "
params = { n = 8 }
board  = { size = 'n' }
pieces = { Q = 'none' }
rules  = ['for l in rows, cols: count(Q & l) == 1', 'for l in diagonals: count(Q & l) <= 1']";

const QUEENS_BY_ATTACKED_SQUARES: &str = "
params = { n = 8 }
board  = { size = 'n' }
pieces = { Q = 'rook + bishop' }
rules  = ['count(Q) >= n', 'count(Q & attacked(Q)) == 0']";

#[test]
fn rows_counts_match_backtrack() {
    for variant in [
        Variant("queens", "", "-D n=7..9"),
        Variant("", QUEENS_BY_LINE_COUNTS, "-D n=7..9"),
        Variant("", QUEENS_BY_ATTACKED_SQUARES, "-D n=7..9"),
        Variant("torus-queens", "", "-D n=7..9"),
        Variant("queens", "board.wrap = 'cols'", "-D n=7..9"),
        // Amazons have solutions only for n = 10 and n = 11 in this range.
        Variant("amazons", "", "-D n=7..11"),
        Variant("semi-queens", "", "-D n=7..9"),
        Variant("queens", "", "-D n=7..9 --rule '[a1, c2] in empty'"),
        Variant("queens", "", "-D n=7..9 --rule 'for i in 1..n: at(i, i) in empty'"),
        Variant("queens", "", "-D n=7..9 --rule 'b4 in Q'"),
        Variant("queens", "", "-D n=7..9 --rule 'at((n + 1) // 2, (n + 1) // 2) in Q'"),
        Variant("queens", "board = { rows = 'n', cols = 'n + 1' }", "-D n=7..9"),
    ] {
        for command in ["count", "count --distinct"] {
            variant.assert_agreement(command, ["rows", "backtrack"]);
        }
    }
}

#[test]
fn shade_split_matches_backtrack_under_each_subgroup() {
    for rule in [
        "Q in dark",
        "[a1, b1] in Q",
        "[a3, c4] in Q",
        "[a2, b1] in empty",
        "row(2) in empty",
        "row(2) - at(3, 2) in empty",
        "[at(2, 1), at(n + 1 - 2, 1)] in empty",
        "[at(2, 1), at(2, n)] in empty",
        "[at(2, 1), at(n - 1, n)] in empty",
        "[at(2, 1), at(n, n - 1)] in empty",
        "[at(2, 1), at(n - 1, n), at(2, n), at(n - 1, 1)] in empty",
        "[at(2, 1), at(n, 2), at(n - 1, n), at(1, n - 1)] in empty",
        "[at(2, 1), at(n, 2), at(n - 1, n), at(1, n - 1)] in Q",
    ] {
        let options = format!("-D n=5..9 --rule '{rule}'");
        Variant("queens", "", &options).assert_agreement("count", ["rows", "backtrack"]);
    }
}

#[test]
fn rows_takes_any_leaper_rider_and_wrap() {
    for piece in [
        "rook",
        "rook + ride(1, 1, 2)",
        "rook + ride(1, 1, 3)",
        "rook + ride(1, 3)",
        "rook + ride(1, 2)",
        "queen + leap(2, 4)",
        "rook + ray(2, 3) + leap(1, 4)",
        "ride(0, 1) + ray(1, 1, 2)",
    ] {
        for wrap in ["", "board.wrap = 'cols'", "board.wrap = 'rows'", "board.wrap = 'both'"] {
            let keys = format!("pieces.Q = '{piece}'\n{wrap}");
            Variant("queens", &keys, "-D n=5..6").assert_agreement("count", ["rows", "backtrack"]);
        }
    }
}

#[test]
fn rows_counts_match_published_values() {
    for (variant, expected) in [
        (Variant("queens", "", "-D n=14"), "365596"),
        // OEIS A099152.
        (Variant("semi-queens", "", "-D n=12"), "4698655"),
        // 12!, whose largest term needs several passes and several transfers of the counters.
        (Variant("queens", "pieces.Q = 'rook'", "-D n=12"), "479001600"),
    ] {
        assert_eq!(variant.get_report("count --engine rows")["count"], expected, "{variant:?}");
    }
}

#[test]
fn rows_rejects_connectivity() {
    for variant in [
        Variant("queens", "", "-D n=5 --rule 'connected(Q, knight)'"),
        Variant("queens", "", "-D n=5 --rule 'Q in reachable(Q & row(1), Q, knight)'"),
    ] {
        variant
            .run("count --engine rows")
            .assert_exit_code(2)
            .assert_stderr_contains("rows engine");
    }
}

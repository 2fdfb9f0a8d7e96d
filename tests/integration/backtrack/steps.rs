//! The propagators and the search for step numbers.

use itertools::iproduct;

use crate::variants::Variant;

/// The boards and the keys of tours that visit all squares.
const TOURS: [(&str, &str); 9] = [
    ("rows = 3, cols = 4", "moves = 'wazir'"),
    ("rows = 3, cols = 4", "moves = 'wazir', ends = 'open', start = 'row(1)'"),
    ("rows = 3, cols = 4", "moves = 'wazir', ends = 'closed'"),
    ("rows = 3, cols = 4", "moves = 'knight + step(1, 0)', end = 'dark'"),
    ("rows = 2, cols = 4, wrap = 'both'", "moves = 'wazir', ends = 'closed', end = 'row(2)'"),
    ("size = 3, holes = '[c3, c2]'", "moves = 'king'"),
    ("rows = 2, cols = 4", "moves = 'king', crossing = false, start = 'col(1)'"),
    ("size = 3, wrap = 'both'", "moves = 'step(1, 0) + step(0, 1)', ends = 'closed'"),
    ("rows = 3, cols = 4", "moves = 'wazir', symmetry = 'rot180'"),
];

const RULES: [&str; 7] = [
    "rules = ['step(b2) == 4', 'step(a1) != 2']",
    "rules = ['step(row(1)) > step(row(2))', 'step(col(2)) % 3 == 0']",
    "rules = ['2 * step(a1 | b2 | c1) - step(a2) <= 20', 'step(b1) == 2 or step(b1) == 5']",
    "rules = ['exists q in board: for k in 2..3: at_step(2 * k) in neighbors(q, king)']",
    "rules = ['step(neighbors(at_step(1), wazir)) >= 12', 'links(step(0, 1)) >= 3']",
    "maximize = 'step(col(1)) - 2 * step(b2)'",
    "minimize = 'step(row(2))'",
];

#[test]
fn step_rules_agree_with_sat() {
    // The stride is coprime to the number of rules, so each rule meets several tours.
    for ((board, tour), rules) in iproduct!(TOURS, RULES).step_by(4) {
        let model = format!("board = {{ {board} }}\ntour = {{ {tour} }}\n{rules}");
        let variant = Variant("", &model, "--threads 1");
        let expected = variant.get_report("count --engine sat");
        let actual = variant.get_report("count --engine backtrack");
        assert_eq!(actual["count"], expected["count"], "{model}");
        assert_eq!(actual["objective"], expected["objective"], "{model}");
        let solved = variant.get_report("solve --engine backtrack");
        assert_eq!(solved["status"] == "impossible", expected["count"] == "0", "{model}");
    }
}

#[test]
fn step_sets_span_several_words() {
    // On a cycle of 70 squares, the direction is the only choice.
    let model = "board = { rows = 2, cols = 35 }\ntour = { moves = 'wazir', ends = 'closed' }
        rules = ['step(c1) == 64']";
    assert_eq!(Variant("", model, "").get_report("count --engine backtrack")["count"], "2");
}

#[test]
fn restarts_solve_the_prime_queen_problem() {
    // CSPLib 029.
    let model = "board = { size = 7 }\ntour = { moves = 'knight' }
        data = { primes = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47] }
        rules = ['exists q in board: for p in primes: at_step(p) in neighbors(q, queen)']";
    assert_eq!(Variant("", model, "").get_report("solve --engine backtrack")["status"], "solved");
}

#[test]
fn root_solution_below_the_optimum_is_not_counted() {
    // Some symmetries fix only the empty board, which propagation finds without a decision.
    let count_classes = |engine: &str| {
        let variant = Variant("colored-queens", "", "-D n=3 --distinct");
        variant.get_report(&format!("count --engine {engine}"))["count"].clone()
    };
    assert_eq!(count_classes("backtrack"), count_classes("sat"));
}

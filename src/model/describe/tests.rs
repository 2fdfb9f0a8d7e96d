//! The wording of rules and parameters.

use crate::model::Model;

fn describe_rule(model: &str, rule: &str) -> Option<String> {
    let puzzle = Model::load(model).unwrap().rule(rule).puzzle().unwrap();
    puzzle.describe().unwrap().rules.pop().unwrap().sentence
}

#[test]
fn every_built_in_rule_and_objective_has_a_sentence() {
    for name in Model::built_in_names() {
        let description = Model::load(name).unwrap().puzzle().unwrap().describe().unwrap();
        for statement in description.rules.iter().chain(&description.objective) {
            assert!(statement.sentence.is_some(), "`{}` of {name}", statement.code);
        }
    }
}

#[test]
fn rules_have_expected_wording() {
    for (rule, expected) in [
        ("count(Q) == n - 1", "There are exactly 7 queens."),
        ("for x in rows, cols: count(x & Q) <= 1", "Each row and column has at most 1 queen."),
        ("[b4, d5] in Q", "Each of b4 and d5 has a queen."),
        ("[b3] in empty", "b3 is empty."),
        ("empty in attacked(Q)", "Every empty square is attacked by a queen."),
        ("a1 in Q => h8 in empty", "If a1 has a queen, then h8 is empty."),
        (
            "sum(s in Q: row_of(s)) > 3",
            "The sum, over each queen, of the row number of that square is more than 3.",
        ),
        ("no Q attacks Q - row(1)", "No queen attacks a queen outside row 1."),
        ("not (a1 in Q or b1 in Q)", "It is not true that (a1 has a queen, or b1 has a queen)."),
    ] {
        assert_eq!(describe_rule("queens", rule).as_deref(), Some(expected));
    }
}

#[test]
fn ambiguous_rules_have_no_sentence() {
    for rule in [
        "for s in Q: for t in Q: s in t",
        "count(Q - dark | a1) == 2",
        "count((Q | a1) & dark) == 2",
    ] {
        assert_eq!(describe_rule("queens", rule), None, "{rule}");
    }
}

#[test]
fn parameter_meanings_follow_from_their_uses() {
    for (model, name, expected) in [
        ("queens", "n", "the side of the board, and the number of queens"),
        ("colored-queens", "k", "the number of colors"),
        ("exact-attacks", "k", "the number of pieces attacking each queen"),
        ("leaper-tour", "a", "a number in the moves"),
    ] {
        let description = Model::load(model).unwrap().puzzle().unwrap().describe().unwrap();
        let param = description.params.iter().find(|param| param.name == name).unwrap();
        assert_eq!(param.meaning, expected);
    }
}

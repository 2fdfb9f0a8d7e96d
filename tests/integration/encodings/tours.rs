//! `links`, `turns` and `at_step`.
//!
//! The expected values come from an independent implementation of the language.

use super::harness::assert_encodings_agree;
use crate::variants::Variant;

#[test]
fn link_counts_include_the_closing_move_of_a_numbered_tour() {
    let model = r#"
        board = { rows = 2, cols = 3 }
        tour = { moves = "king", ends = "closed", numbered = true }
        rules = ["links(ferz) == 0"]
    "#;
    assert_encodings_agree(model, 12, None);
}

#[test]
fn links_between_sets_constrain_a_cycle() {
    let model = r#"
        board = { rows = 3, cols = 4 }
        tour = { moves = "wazir", ends = "closed" }
        rules = ["links(col(2), col(3)) == 2", "links(row(1), row(2)) == 4"]
    "#;
    assert_encodings_agree(model, 1, None);
}

#[test]
fn subtour_merging_preserves_a_link_objective() {
    let model = r#"
        board = { size = 4 }
        tour = { moves = "wazir", ends = "closed" }
        rules = []
        maximize = "count(turns)"
    "#;
    assert_encodings_agree(model, 2, Some(12));
}

#[test]
fn path_endpoints_are_not_turns() {
    let model = r#"
        board = { size = 3 }
        tour = { moves = "wazir" }
        rules = []
        minimize = "count(turns)"
    "#;
    assert_encodings_agree(model, 12, Some(4));
}

#[test]
fn symmetry_breaking_preserves_a_directional_objective() {
    let model = r#"
        board = { size = 3 }
        tour = { moves = "wazir" }
        rules = []
        maximize = "links(step(0, 1))"
    "#;
    assert_encodings_agree(model, 2, Some(6));
}

#[test]
fn at_step_selects_one_square() {
    let model = r#"
        board = { rows = 2, cols = 3 }
        tour = { moves = "wazir" }
        rules = ["at_step(3) in row(1)"]
    "#;
    assert_encodings_agree(model, 8, None);
}

#[test]
fn at_step_is_empty_beyond_the_tour() {
    let model = r#"
        board = { size = 2 }
        tour = { moves = "wazir", visit = "some" }
        rules = ["count(at_step(0) | at_step(3) | at_step(9)) == 0"]
    "#;
    // The 4 paths of one square, and the 8 directed paths of two.
    assert_encodings_agree(model, 12, None);
}

#[test]
fn clues_narrow_binary_step_numbers() {
    let count_solutions = |model: &str, options: &str| {
        Variant("", model, options).get_report("count")["count"].clone()
    };
    for tour in ["moves = 'wazir'", "moves = 'wazir + step(1, 1)', visit = 'some'"] {
        for clues in ["'step(a1) == 3', 'step(c2) == 8'", "'step(a1) == 1', 'step(d3) == 3'"] {
            let model =
                format!("board = {{ rows = 3, cols = 4 }}\ntour = {{ {tour} }}\nrules = [{clues}]");
            let expected = count_solutions(&model, "--engine backtrack");
            assert_eq!(count_solutions(&model, "--encoding connect=binary"), expected, "{model}");
        }
    }
}

#[test]
fn link_pair_cuts_keep_every_tour() {
    for tour in ["ends = 'closed'", "ends = 'closed', start = 'a1'", "visit = 'some'"] {
        let model = format!(
            "board = {{ rows = 2, cols = 3 }}\ntour = {{ moves = 'king', {tour} }}
             rules = ['count(turns) >= 2 * count(straights) + 1']"
        );
        let count_solutions =
            |options| Variant("", &model, options).get_report("count")["count"].clone();
        let expected = count_solutions("--engine backtrack");
        assert_eq!(count_solutions("--encoding cuts=rays"), expected, "{model}");
    }
}

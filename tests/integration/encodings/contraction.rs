//! Contracted atoms and implied line constraints change no count and no optimum.

use queenside::{Engine, Model, Options};

use super::harness::assert_encodings_agree;

fn assert_agrees_with_backtracker(model: &str) {
    let puzzle = Model::parse("test", model).unwrap().puzzle().unwrap();
    let options = Options { engine: Engine::Backtrack, ..Options::default() };
    let count = puzzle.count(&options).unwrap().count.unwrap();
    let optimum = puzzle.solve(&options).unwrap().objective;
    assert_encodings_agree(model, count.try_into().unwrap(), optimum);
}

#[test]
fn imposed_symmetries_are_contracted_exactly() {
    for model in [
        r#"board = { size = 6 }
        pieces = { P = "none" }
        rules = ["P == rot90(P)", "count(P) == 12", "for line in lines: count(P & line) <= 2"]"#,
        r#"board = { size = 5 }
        pieces = { P = "none" }
        rules = ["P == transpose(P)", "for line in lines: count(P & line) <= 2", "a2 in P"]
        maximize = "count(P)""#,
        r#"board = { size = 5, wrap = "both" }
        pieces = { Q = "queen" }
        rules = ["Q == shift(Q, 1, 2)", "no Q attacks Q", "count(Q) == 5"]"#,
        r#"board = { size = 4, holes = "a2" }
        pieces = { K = { moves = "king", colors = 2 } }
        rules = ["K[1] == rot180(K[2])", "no K[1] attacks K", "b1 in empty"]
        maximize = "count(K)""#,
    ] {
        assert_agrees_with_backtracker(model);
    }
}

#[test]
fn full_lines_imply_each_color_exactly() {
    for rule in ["Q == board", "board - a1 - b3 in Q and count(Q) >= 15"] {
        assert_agrees_with_backtracker(&format!(
            r#"board = {{ size = 4 }}
            pieces = {{ Q = {{ moves = "rook", colors = 4, blocked = false }} }}
            rules = [
              "{rule}",
              "for c in colors(Q): no c attacks c",
              "for i in 2..4: at(i, 1) in Q[i] and at(1, i) in Q[i]",
            ]"#
        ));
    }
}

//! Text, SVG, TikZ and FEN output, and the round trip from text output to the parser.

use queenside::draw::{self, DrawOptions};
use queenside::{Model, Puzzle};

use super::fixtures::*;

#[test]
fn text_output_has_coordinates() {
    let drawn = draw::text(&load_built_in("queens", 4), &to_queens(FOUR_QUEENS), false);
    assert_eq!(drawn, "4  . Q . .\n3  . . . Q\n2  Q . . .\n1  . . Q .\n   a b c d\n");
    let drawn = draw::text(&create_closed_tour_puzzle(), &to_tour(CLOSED_TOUR), false);
    assert_eq!(drawn, "3  3 8 5\n2  6 # 2\n1  1 4 7\n   a b c\n");
}

#[test]
fn glyph_depends_on_moves_and_is_unique() {
    let drawn = draw::text(&create_puzzle(2, "Q = 'knight'"), &to_queens("a1"), true);
    assert!(drawn.contains('♞') && !drawn.contains('♛'));
    let drawn = draw::text(&create_puzzle(2, "Q = 'queen', W = 'queen'"), &to_queens("a1"), true);
    assert!(drawn.contains('Q') && !drawn.contains('♛'));
}

#[test]
fn all_board_sizes_round_trip() {
    for n in [1, 2, 10, 26, 27, 100, 101, 20_000] {
        assert_round_trips(&load_built_in("queens", n.into()), create_diagonal(n));
    }
    assert_round_trips(&load_built_in("queens", 100_000_000), create_diagonal(3));
}

#[test]
fn all_label_styles_round_trip() {
    let colored = to_pieces(&[("Q[1]", "c1"), ("Q[2]", "c2 a1"), ("Q[3]", "c3")]);
    assert_round_trips(&load_built_in("colored-queens", 3), colored.clone());
    assert_round_trips(&load_built_in("colored-queens", 200), colored);
    let mixed = create_puzzle(2, "Q = { moves = 'queen', colors = 2 }, X = 'none'");
    assert_round_trips(&mixed, to_pieces(&[("Q[1]", "a2"), ("Q[2]", "b2"), ("X", "a1")]));
    let similar_names =
        create_puzzle(2, "Ab = { moves = 'camel', colors = 1 }, Ab1 = 'none', AB = 'none'");
    assert_round_trips(&similar_names, to_pieces(&[("Ab[1]", "a2"), ("Ab1", "b2"), ("AB", "a1")]));
}

#[test]
fn tours_round_trip() {
    assert_round_trips(&create_closed_tour_puzzle(), to_tour(CLOSED_TOUR));
    assert_round_trips(&create_partial_tour_puzzle(), to_tour("b1 b2 a1"));
    assert_round_trips(&load_built_in("knights-path", 30), to_tour("a1 b3 c5"));
    assert_round_trips(&load_built_in("knights-path", 300), to_tour("a1 b3 c5"));
}

#[test]
fn oversized_solution_prints_summary() {
    let drawn = draw::text(&load_built_in("queens", 20_001), &create_diagonal(20_001), false);
    assert!(drawn.lines().count() == 1 && drawn.contains("--json"), "{drawn}");
}

#[test]
fn parses_complete_solve_output() {
    let solutions = [to_queens(FOUR_QUEENS), to_queens("b1 d2 a3 c4")];
    for (n, color) in [(4, false), (4, true), (400, false)] {
        let puzzle = load_built_in("queens", n);
        let [first, second] =
            solutions.each_ref().map(|solution| draw::text(&puzzle, solution, color));
        let (heading, status) = (format!("== N queens (n={n}) =="), "solved: 2 solutions");
        let numbered =
            format!("{heading}\n\nSolution 1:\n{first}\nSolution 2:\n{second}\n{status}\n");
        let unnumbered = format!("{heading}\n\n{first}\n{second}\n{status}\n");
        assert_parses(&puzzle, &[&numbered, &unnumbered], &solutions);
    }
}

#[test]
fn svg_escapes_title() {
    let title = r#"title = "<script>alert(1)</script> & \u0007co""#;
    let puzzle = parse_puzzle(&format!("extends = 'queens'\n{title}"));
    let image = draw::svg(&puzzle, &[create_diagonal(8)]).unwrap();
    assert!(!image.contains("<script"));
    assert!(image.contains("&lt;script&gt;alert(1)&lt;/script&gt; &amp; co"));
}

#[test]
fn svg_gallery_contains_every_solution() {
    let image = draw::svg(&load_built_in("queens", 4), &vec![to_queens(FOUR_QUEENS); 3]).unwrap();
    assert_eq!(image.matches("\"#board\"").count(), 3);
    assert_eq!(image.matches("\"#kind0\"").count(), 12);
}

#[test]
fn svg_splits_move_across_wrapped_edge() {
    let puzzle = parse_puzzle("board = { size = 5, wrap = 'cols' }\ntour = { moves = 'wazir' }");
    let image = draw::svg(&puzzle, &[to_tour("e1 a1")]).unwrap();
    assert!(image.contains("M450 450l100 0M-50 450l100 0"), "{image}");
}

#[test]
fn svg_size_depends_on_piece_count_and_is_limited() {
    let puzzle = load_built_in("queens", 100_000_000);
    assert!(draw::svg(&puzzle, &[create_diagonal(3)]).unwrap().len() < 20_000);
    let error = draw::svg(&puzzle, &[create_diagonal(5_000_001)]).unwrap_err();
    assert!(error.message().contains("past the limit"));
}

fn create_highlight(puzzle: &Puzzle, set: &str) -> DrawOptions {
    DrawOptions { highlighted_set: Some(puzzle.parse_set(set).unwrap()), ..DrawOptions::default() }
}

#[test]
fn highlighted_text_round_trips() {
    let solution = to_queens(FOUR_QUEENS);
    let puzzle = load_built_in("queens", 4);
    let drawn = create_highlight(&puzzle, "row(1)").draw_text(&puzzle, &solution, false).unwrap();
    assert!(drawn.ends_with("2  Q  .  .  .\n1 <.><.><Q><.>\n   a  b  c  d\n"), "{drawn}");
    for (n, color) in [(4, false), (4, true), (101, false)] {
        let puzzle = load_built_in("queens", n);
        let drawn = create_highlight(&puzzle, "row(1)").draw_text(&puzzle, &solution, color);
        assert_parses(&puzzle, &[&drawn.unwrap()], std::slice::from_ref(&solution));
    }
}

#[test]
fn set_expression_is_evaluated_on_solution_of_its_puzzle() {
    let puzzle = load_built_in("queens", 3);
    let set = puzzle.parse_set("board - attacked(Q) - Q").unwrap();
    let mut expected = parse_squares("c2 b3");
    expected.sort();
    assert_eq!(set.evaluate(&puzzle, &to_queens("a1")).unwrap(), expected);
    let error = set.evaluate(&puzzle, &to_queens("d4")).unwrap_err();
    assert!(error.message().contains("d4 is off the board"), "{error}");
    let error = set.evaluate(&load_built_in("queens", 4), &to_queens("a1")).unwrap_err();
    assert!(error.message().contains("another puzzle"), "{error}");
}

#[test]
fn two_colors_are_white_and_black() {
    let puzzle = create_two_color_puzzle();
    let solution = to_pieces(&[("Q[1]", "a1"), ("Q[2]", "b2")]);
    let drawn = draw::text(&puzzle, &solution, true);
    assert!(drawn.contains("♕ ") && drawn.contains("♛ "), "{drawn}");
    let image = draw::svg(&puzzle, std::slice::from_ref(&solution)).unwrap();
    let document = roxmltree::Document::parse(&image).unwrap();
    let list_fills = |id| {
        let symbol = document.descendants().find(|node| node.attribute("id") == Some(id)).unwrap();
        symbol.descendants().filter_map(|node| node.attribute("fill")).collect::<Vec<_>>()
    };
    assert_eq!([list_fills("kind0"), list_fills("kind1")], [["#ffffff"], ["#1c1c1c"]]);
    assert_round_trips(&puzzle, solution);
}

#[test]
fn title_and_caption_stay_text() {
    let puzzle = parse_puzzle("extends = 'queens'\ntitle = '\\input{x} 5% $a^^5c_#&~'");
    let options = DrawOptions { caption: Some("<b>\n\n}--".into()), ..DrawOptions::default() };
    assert!(options.draw_svg(&puzzle, &[]).unwrap().contains("&lt;b&gt; }--"));
    let document = options.draw_tikz(&puzzle, &[]).unwrap();
    for expected in [
        r"{\textbackslash{}input\{x\} 5\% \$a\textasciicircum{}\textasciicircum{}5c\_\#\&\textasciitilde{}}",
        r"{\textless{}b\textgreater{} \}-{}-{}}",
    ] {
        assert!(document.contains(expected), "{document}");
    }
}

#[test]
fn tikz_draws_every_built_in_model() {
    for name in Model::built_in_names() {
        let document = draw::tikz(&Model::load(name).unwrap().puzzle().unwrap(), &[]).unwrap();
        assert_eq!(document.matches("{board};").count(), 1, "{name}");
    }
}

#[test]
fn tikz_places_pieces_and_links_in_units_of_squares() {
    let document = draw::tikz(&load_built_in("queens", 4), &[to_queens(FOUR_QUEENS)]).unwrap();
    assert_eq!(document.matches("{kind0};").count(), 4);
    assert!(document.contains(r"\pic at (2,3) {kind0};"), "{document}");
    let document = draw::tikz(&create_closed_tour_puzzle(), &[to_tour(CLOSED_TOUR)]).unwrap();
    assert!(document.contains("(0.5,2.5) -- (2.5,1.5)"), "{document}");
    let error = draw::tikz(&load_built_in("queens", 101), &[]).unwrap_err();
    assert!(error.message().contains("past the limit"), "{error}");
}

#[test]
fn fen_uses_chess_letters_and_round_trips() {
    let mixed = create_puzzle(12, "K = 'knight', W = { moves = 'king', colors = 2 }, Z = 'zebra'");
    let pieces = to_pieces(&[("K", "a12"), ("W[1]", "l12"), ("W[2]", "b1"), ("Z", "c1")]);
    for (puzzle, solution, expected) in [
        (load_built_in("queens", 4), to_queens(FOUR_QUEENS), "1Q2/3Q/Q3/2Q1".into()),
        (mixed, pieces, format!("N10K/{}1kZ9", "12/".repeat(10))),
    ] {
        assert_eq!(puzzle.format_fen(&solution).unwrap(), expected);
        assert_parses(&puzzle, &[&expected], &[solution]);
    }
}

#[test]
fn fen_rejects_unrepresentable_puzzles() {
    for (puzzle, cause) in [
        (create_partial_tour_puzzle(), "a tour"),
        (parse_puzzle("extends = 'queens'\nboard.holes = 'a1'"), "holes"),
        (load_built_in("colored-queens", 3), "3 colors"),
        (create_puzzle(2, "A = 'queen', B = 'queen'"), "the letter Q"),
        (create_puzzle(2, "Camel = 'camel'"), "`Camel` is no chess piece"),
    ] {
        let error = puzzle.check_fen_support().unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

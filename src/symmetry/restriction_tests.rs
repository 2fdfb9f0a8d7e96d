//! A restricted puzzle and its atom classes, compared with brute force through the checker.

use itertools::{Itertools, iproduct};

use super::canonical::normalize_squares;
use super::{GroupElement, restrict_to_fixed};
use crate::Model;
use crate::analysis::{AtomClasses, Structure};
use crate::board::{Offset, Symmetry};
use crate::ground::Ground;
use crate::model::{Placement, Puzzle};
use crate::util::cancellation::Stop;

fn parse_puzzle(text: &str) -> Puzzle {
    Model::parse("test", text).and_then(|model| model.puzzle()).unwrap()
}

fn is_solution(puzzle: &Puzzle, placement: &Placement) -> bool {
    puzzle.check_placement(placement).unwrap().is_valid()
}

fn list_solutions(puzzle: &Puzzle) -> Vec<Placement> {
    let squares = puzzle.board.squares().collect_vec();
    let candidates: Vec<Placement> = if puzzle.tour.is_some() {
        let paths = (1..=squares.len()).flat_map(|length| squares.iter().permutations(length));
        paths.map(|path| vec![path.into_iter().copied().collect()]).collect()
    } else {
        let kinds = 0..puzzle.kind_count();
        let to_placement = |values: Vec<usize>| {
            let get_squares = |kind| values.iter().positions(move |&value| value == kind);
            kinds.clone().map(|kind| get_squares(kind).map(|i| squares[i]).collect()).collect()
        };
        squares.iter().map(|_| 0..=kinds.end).multi_cartesian_product().map(to_placement).collect()
    };
    candidates.into_iter().filter(|placement| is_solution(puzzle, placement)).collect()
}

fn list_elements(puzzle: &Puzzle) -> Vec<GroupElement> {
    let kind_count = puzzle.kind_count();
    let shifts = 0..=i32::from(puzzle.board.wrap().cols);
    iproduct!(
        Symmetry::of_rectangle(&puzzle.board),
        shifts,
        (0..kind_count).permutations(kind_count)
    )
    .map(|(symmetry, cols, kinds)| GroupElement {
        symmetry,
        translation: Offset::new(cols, 0),
        kinds,
    })
    .collect()
}

fn is_fixed(puzzle: &Puzzle, placement: &Placement, element: &GroupElement) -> bool {
    placement.iter().zip(&element.kinds).all(|(squares, &kind)| {
        let image = squares.iter().map(|&square| element.map_square(square, &puzzle.board));
        normalize_squares(puzzle, image.collect())
            == normalize_squares(puzzle, placement[kind].clone())
    })
}

fn find_classes(puzzle: &Puzzle) -> Option<(AtomClasses, Structure)> {
    let ground = Ground::new(puzzle, &Stop::default()).unwrap();
    let structure = Structure::new(puzzle, &ground).unwrap();
    Some((structure.find_atom_classes(&puzzle.board, &ground)?, structure))
}

fn respects_classes(placement: &Placement, classes: &AtomClasses) -> bool {
    placement.iter().enumerate().all(|(kind, squares)| {
        squares.iter().all(|&square| {
            classes.get_class(square, kind).is_some_and(|class| {
                classes.members[class]
                    .iter()
                    .all(|atom| placement[atom.kind].contains(&atom.square))
            })
        })
    })
}

const BOARDS: [&str; 4] = [
    "size = 2",
    "cols = 3, rows = 2, holes = \"a1\"",
    "size = 3, holes = \"a1 | b2 | c3 | a3\"",
    "cols = 3, rows = 2, wrap = \"cols\"",
];

#[test]
fn restricted_placements_are_the_fixed_ones_and_respect_the_classes() {
    for board in BOARDS {
        let pieces = "pieces = { K = { moves = \"king\", colors = 3 } }";
        let puzzle = parse_puzzle(&format!("board = {{ {board} }}\n{pieces}"));
        let solutions = list_solutions(&puzzle);
        let mut elements = list_elements(&puzzle);
        elements
            .retain(|element| element.symmetry != Symmetry::IDENTITY || element.has_translation());
        for element in elements {
            let restricted = restrict_to_fixed(&puzzle, std::slice::from_ref(&element)).unwrap();
            let (classes, structure) = find_classes(&restricted).unwrap();
            assert_eq!(classes.subsumed.len(), structure.residual_constraints.len());
            for (index, placement) in solutions.iter().enumerate() {
                let expected = is_fixed(&puzzle, placement, &element);
                if expected || index % 17 == 0 {
                    assert_eq!(is_solution(&restricted, placement), expected, "{element:?}");
                }
                assert_eq!(respects_classes(placement, &classes), expected, "{board}: {element:?}");
            }
        }
    }
}

#[test]
fn restricted_tours_are_the_fixed_ones() {
    let keys = ["", ", numbered = true", ", symmetry = \"mirror\""];
    for (board, ends, key) in iproduct!(BOARDS, ["closed", "any"], keys) {
        let tour = format!("moves = \"king\", visit = \"some\", ends = {ends:?}{key}");
        let puzzle = parse_puzzle(&format!("board = {{ {board} }}\ntour = {{ {tour} }}"));
        let solutions = list_solutions(&puzzle);
        for element in list_elements(&puzzle) {
            let restricted = restrict_to_fixed(&puzzle, std::slice::from_ref(&element)).unwrap();
            for placement in &solutions {
                let expected = is_fixed(&puzzle, placement, &element);
                assert_eq!(is_solution(&restricted, placement), expected, "{tour}: {element:?}");
            }
        }
    }
}

#[test]
fn written_symmetries_give_classes() {
    for (board, rule, expected_count) in [
        ("size = 5", "Q == rot180(Q)", Some(13)),
        ("size = 5", "Q in mirror(Q)", Some(15)),
        ("size = 4", "rot90(Q) == Q and Q == transpose(Q)", Some(3)),
        ("size = 5, wrap = \"both\"", "Q == shift(Q, 1, 2)", Some(5)),
        ("size = 4", "for s in Q: mirror(s) in Q", Some(8)),
        ("size = 4", "Q == shift(Q, 1, 0)", Some(0)),
        ("size = 4", "shift(Q, 1, 0) in Q", None),
        ("size = 4", "no Q attacks Q", None),
    ] {
        let text =
            format!("board = {{ {board} }}\npieces = {{ Q = \"queen\" }}\nrules = [{rule:?}]");
        let classes = find_classes(&parse_puzzle(&text));
        assert_eq!(classes.map(|(classes, _)| classes.members.len()), expected_count, "{rule}");
    }
}

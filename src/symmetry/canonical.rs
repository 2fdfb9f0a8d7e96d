//! Images of solutions under symmetries, and the canonical representative of each orbit.

use itertools::Itertools;

use crate::board::{Board, Square, Symmetry};
use crate::model::{Placement, Puzzle};
use crate::util::cancellation::Stop;
use crate::util::error::Result;

/// The sorted image of a set of squares.
fn map_squares(squares: &[Square], symmetry: Symmetry, board: &Board) -> Vec<Square> {
    squares.iter().map(|&square| symmetry.map_square(square, board)).sorted_unstable().collect()
}

/// The elements of `group` that map the set `squares` onto itself.
pub fn get_stabilizer(squares: &[Square], group: &[Symmetry], board: &Board) -> Vec<Symmetry> {
    let original = map_squares(squares, Symmetry::IDENTITY, board);
    let is_fixed = |&symmetry: &Symmetry| map_squares(squares, symmetry, board) == original;
    group.iter().copied().filter(is_fixed).collect()
}

/// Whether the set `squares` is the lexicographic minimum of its orbit under `group`.
pub fn is_orbit_minimum(squares: &[Square], group: &[Symmetry], board: &Board) -> bool {
    let original = map_squares(squares, Symmetry::IDENTITY, board);
    group.iter().all(|&symmetry| map_squares(squares, symmetry, board) >= original)
}

/// The image of `placement` in normal form, so that equal solutions compare equal.
fn map_placement(puzzle: &Puzzle, placement: &Placement, symmetry: Symmetry) -> Placement {
    let map_kind = |squares: &Vec<Square>| {
        let image = squares.iter().map(|&square| symmetry.map_square(square, &puzzle.board));
        normalize_squares(puzzle, image.collect())
    };
    placement.iter().map(map_kind).collect()
}

/// The minimum of [`map_placement`] over all permutations of each piece's colors.
fn map_with_sorted_colors(puzzle: &Puzzle, placement: &Placement, symmetry: Symmetry) -> Placement {
    let mut image = map_placement(puzzle, placement, symmetry);
    for piece in &puzzle.pieces {
        image[piece.kinds.clone()].sort_unstable();
    }
    image
}

/// The minimum image under all symmetries of the rectangle and all color permutations. It
/// identifies the class that `--distinct` counts, but need not be a solution.
pub fn get_canonical_image(puzzle: &Puzzle, placement: &Placement) -> Placement {
    Symmetry::of_rectangle(&puzzle.board)
        .map(|symmetry| map_with_sorted_colors(puzzle, placement, symmetry))
        .min()
        .expect("the identity is a symmetry")
}

/// The number of distinct images of a placement of pieces under the direct product of `group`
/// and `kind_permutations`. Both must be groups; a permutation maps each kind to its new index.
pub fn get_orbit_size(
    puzzle: &Puzzle,
    placement: &Placement,
    group: &[Symmetry],
    kind_permutations: &[Vec<usize>],
) -> u64 {
    let original = map_placement(puzzle, placement, Symmetry::IDENTITY);
    let mut stabilizer_size = 0;
    for &symmetry in group {
        let image = map_placement(puzzle, placement, symmetry);
        let restores_original = |permutation: &&Vec<usize>| {
            image.iter().zip(*permutation).all(|(squares, &kind)| *squares == original[kind])
        };
        stabilizer_size += kind_permutations.iter().filter(restores_original).count();
    }
    (group.len() * kind_permutations.len() / stabilizer_size) as u64
}

/// A lexicographically smaller image of `placement` that is a solution with the same normalized
/// `objective`. The checker tests each image, so the model need not be symmetric. With
/// `keep_colors`, only the symmetries of the board apply.
pub fn find_smaller_image(
    puzzle: &Puzzle,
    placement: &Placement,
    objective: i64,
    keep_colors: bool,
    stop: &Stop,
) -> Result<Option<Placement>> {
    let original = map_placement(puzzle, placement, Symmetry::IDENTITY);
    let get_first_image = if keep_colors { map_placement } else { map_with_sorted_colors };
    for symmetry in Symmetry::of_rectangle(&puzzle.board) {
        let mut image = get_first_image(puzzle, placement, symmetry);
        // Color permutations come in lexicographic order, so `image` only increases.
        while image < original {
            stop.check()?;
            let verdict = puzzle.check_placement(&image)?;
            if verdict.is_valid()
                && puzzle.normalize_objective(verdict.objective.unwrap_or(0)) == objective
            {
                return Ok(Some(image));
            }
            let mut pieces = puzzle.pieces.iter().rev();
            if keep_colors || !pieces.any(|piece| next_permutation(&mut image[piece.kinds.clone()]))
            {
                break;
            }
        }
    }
    Ok(None)
}

/// The normal form of one kind's squares: sorted for pieces; for an unnumbered tour, the minimum
/// over its directions and, if it is a cycle, its rotations.
pub fn normalize_squares(puzzle: &Puzzle, mut squares: Vec<Square>) -> Vec<Square> {
    match &puzzle.tour {
        None => squares.sort_unstable(),
        Some(tour) if tour.numbered => {}
        Some(tour) => {
            let mut fixed_count = 0;
            if tour.is_cycle()
                && let Some(min_index) = squares.iter().position_min()
            {
                squares.rotate_left(min_index);
                fixed_count = 1;
            }
            let reversible = &mut squares[fixed_count..];
            if reversible.first() > reversible.last() {
                reversible.reverse();
            }
        }
    }
    squares
}

/// Advances `items` to the next lexicographic permutation. After the last one, it sorts `items`
/// and returns false.
fn next_permutation<T: Ord>(items: &mut [T]) -> bool {
    let pivot = items.windows(2).rposition(|pair| pair[0] < pair[1]);
    if let Some(pivot) = pivot {
        let successor = items.iter().rposition(|item| *item > items[pivot]).unwrap_or(pivot);
        items.swap(pivot, successor);
    }
    items[pivot.map_or(0, |pivot| pivot + 1)..].reverse();
    pivot.is_some()
}

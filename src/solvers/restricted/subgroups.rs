//! The groups whose invariant solutions are searched.

use itertools::Itertools;

use super::lattices::list_lattices;
use crate::board::{Square, SquareSet, Symmetry};
use crate::model::Puzzle;
use crate::symmetry::{GroupElement, Restrictor, preserves_geometry, restrict_to_fixed};
use crate::util::error::Result;

const MAX_LATTICE_COUNT: usize = 64;

/// Generators of the subgroups of a square's symmetries, each with its weight. A larger group leaves a
/// smaller search, but a reflection puts each piece on a line with its image, which many rules forbid.
fn list_dihedral_subgroups() -> [(Vec<Symmetry>, f64); 9] {
    let antitranspose = Symmetry::TRANSPOSE.compose(Symmetry::ROT180);
    [
        (vec![Symmetry::ROT90], 16.0),
        (vec![Symmetry::ROT90, Symmetry::MIRROR], 4.0),
        (vec![Symmetry::TRANSPOSE, antitranspose], 2.0),
        (vec![Symmetry::MIRROR, Symmetry::FLIP], 2.0),
        (vec![Symmetry::ROT180], 2.0),
        (vec![Symmetry::TRANSPOSE], 1.0),
        (vec![Symmetry::MIRROR], 1.0),
        (vec![antitranspose], 1.0),
        (vec![Symmetry::FLIP], 1.0),
    ]
}

/// What a subgroup requires of the two long diagonals. Only a quarter turn has a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diagonals {
    Invariant,
    /// No orbit then has two pieces on one row, which keeps the limits on rows unweighted.
    Empty,
    /// Invariant only under the half turn. On an odd board, that admits a number of pieces that is 2
    /// modulo 4 (Prellberg 2026).
    Exempt,
}

#[derive(Clone, Debug)]
pub struct Subgroup {
    pub generators: Vec<GroupElement>,
    pub diagonals: Diagonals,
    /// The share of the search, relative to other subgroups.
    pub weight: f64,
}

impl Subgroup {
    /// The puzzle whose solutions are the invariant ones of `puzzle`. For a tour, these are the
    /// solutions whose set of links is invariant.
    pub fn restrict_puzzle(&self, puzzle: &Puzzle) -> Result<Puzzle> {
        let (board, generator) = (&puzzle.board, &self.generators[0]);
        if puzzle.tour.is_some() {
            let mut restricted = puzzle.clone();
            restricted.tour.as_mut().expect("a tour").symmetry = Some(generator.symmetry);
            return Ok(restricted);
        }
        if self.diagonals == Diagonals::Invariant {
            return restrict_to_fixed(puzzle, &self.generators);
        }
        let is_on_diagonal =
            |&Square { col, row }: &Square| col == row || col + row == board.cols() + 1;
        let diagonals: SquareSet = board.squares().filter(is_on_diagonal).collect();
        let mut restrictor = Restrictor::new(puzzle);
        restrictor.require_images(generator, &diagonals.complement());
        if self.diagonals == Diagonals::Empty {
            restrictor.require_pieces(&diagonals, &vec![Vec::new(); puzzle.kind_count()]);
        } else {
            let kinds = generator.kinds.iter().map(|&kind| generator.kinds[kind]).collect();
            restrictor.require_images(&GroupElement::new(Symmetry::ROT180, kinds), &diagonals);
        }
        Ok(restrictor.into_puzzle())
    }
}

/// Subgroups that preserve the board and the moves. The rules need not be invariant, because detection
/// is incomplete, and a restriction that contradicts them is soon refuted.
pub fn list_subgroups(puzzle: &Puzzle) -> Vec<Subgroup> {
    let board = &puzzle.board;
    let mut subgroups = Vec::new();
    let mut add_subgroup = |generators: Vec<GroupElement>, diagonals, weight| {
        subgroups.push(Subgroup { generators, diagonals, weight })
    };
    let symmetries =
        Symmetry::ALL.into_iter().filter(|&it| preserves_geometry(puzzle, it)).collect_vec();
    let mut conjugates = Vec::new();
    for (generators, weight) in list_dihedral_subgroups() {
        let is_supported = match &puzzle.tour {
            Some(tour) => tour.symmetry.is_none() && generators.len() == 1,
            None => true,
        };
        if !is_supported
            || !generators.iter().all(|generator| symmetries.contains(generator))
            || conjugates.contains(&generators)
        {
            continue;
        }
        for &other in &symmetries {
            conjugates.push(generators.iter().map(|it| it.conjugate_by(other)).collect_vec());
        }
        let variant = match board.cols() % 2 {
            _ if generators != [Symmetry::ROT90] || puzzle.tour.is_some() => None,
            0 => (!puzzle.has_objective()).then_some(Diagonals::Empty),
            _ => Some(Diagonals::Exempt),
        };
        for elements in list_color_actions(puzzle, &generators) {
            if let Some(diagonals) = variant {
                add_subgroup(elements.clone(), diagonals, 2.0 * weight);
            }
            add_subgroup(elements, Diagonals::Invariant, weight);
        }
    }
    if puzzle.tour.is_none() && board.holes().is_empty() && board.wraps() {
        for (rank, lattice) in list_lattices(board).into_iter().take(MAX_LATTICE_COUNT).enumerate()
        {
            let generators = lattice.get_generators(board, puzzle.kind_count());
            if !generators.is_empty() {
                let order = board.area() as f64 / f64::from(lattice.get_index());
                add_subgroup(generators, Diagonals::Invariant, 8.0 * order / (8.0 + rank as f64));
            }
        }
    }
    subgroups
}

/// `generators` with the colors fixed, and then with the colors of each piece permuted: in blocks of
/// four under a group of order 4, and otherwise in pairs. A remaining color is fixed.
fn list_color_actions(puzzle: &Puzzle, generators: &[Symmetry]) -> Vec<Vec<GroupElement>> {
    let identity = (0..puzzle.kind_count()).collect_vec();
    let has_order_four = Symmetry::generate_group(generators).len() == 4;
    let (mut fixing, mut permuting) = (Vec::new(), Vec::new());
    for (index, &symmetry) in generators.iter().enumerate() {
        let mut kinds = identity.clone();
        for piece in &puzzle.pieces {
            let block_size = if has_order_four { 4 } else { 2 };
            for block in kinds[piece.kinds.clone()].chunks_mut(block_size) {
                match (block.len(), generators.len(), index) {
                    (4, 1, _) => block.rotate_left(1),
                    (4, _, 0) => block.rotate_left(2),
                    (4, ..) => block.reverse(),
                    (2.., ..) => block.swap(0, 1),
                    _ => {}
                }
            }
        }
        fixing.push(GroupElement::new(symmetry, identity.clone()));
        permuting.push(GroupElement::new(symmetry, kinds));
    }
    [fixing, permuting].into_iter().dedup().collect()
}

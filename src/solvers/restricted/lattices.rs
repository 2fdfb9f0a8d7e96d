//! The subgroups of the translations of a wrapped board.

use itertools::{Itertools, iproduct};

use crate::board::{Board, Offset, Symmetry};
use crate::symmetry::GroupElement;

/// The lattice with the basis (`width`, 0) and (`shear`, `height`), in Hermite normal form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lattice {
    pub width: i32,
    pub height: i32,
    pub shear: i32,
}

impl Lattice {
    /// The number of orbits of squares.
    pub fn get_index(self) -> i32 {
        self.width * self.height
    }

    /// The least multiple of (1, 0), and of (0, 1), that is in the lattice.
    pub fn get_periods(self) -> Offset {
        Offset::new(self.width, self.height * self.width / num_integer::gcd(self.shear, self.width))
    }

    /// Whether `symmetry` maps this lattice onto `other`.
    pub fn is_mapped_to(self, other: Self, symmetry: Symmetry) -> bool {
        let is_in_other = |Offset { cols, rows }: Offset| {
            rows % other.height == 0
                && (cols - rows / other.height * other.shear) % other.width == 0
        };
        self.get_index() == other.get_index()
            && self.get_basis().into_iter().all(|vector| is_in_other(symmetry.map_offset(vector)))
    }

    fn get_basis(self) -> [Offset; 2] {
        [Offset::new(self.width, 0), Offset::new(self.shear, self.height)]
    }

    /// Generators of the lattice, reduced modulo the sides of `board`.
    pub fn get_generators(self, board: &Board, kind_count: usize) -> Vec<GroupElement> {
        let identity = GroupElement::new(Symmetry::IDENTITY, (0..kind_count).collect());
        self.get_basis()
            .map(|Offset { cols, rows }| Offset::new(cols % board.cols(), rows % board.rows()))
            .map(|translation| GroupElement { translation, ..identity.clone() })
            .into_iter()
            .filter(GroupElement::has_translation)
            .collect()
    }
}

/// The lattices of translations of `board`, by ascending index. The last is the trivial one.
pub fn list_lattices(board: &Board) -> Vec<Lattice> {
    let list_periods = |side: i32, wraps: bool| {
        (1..=side).filter(|&period| side % period == 0 && (wraps || period == side)).collect_vec()
    };
    let widths = list_periods(board.cols(), board.wrap().cols);
    let heights = list_periods(board.rows(), board.wrap().rows);
    let mut lattices = Vec::new();
    for (height, width) in iproduct!(heights, widths) {
        let shear_count = if board.wrap().cols { width } else { 1 };
        let shears = (0..shear_count).filter(|shear| shear * (board.rows() / height) % width == 0);
        lattices.extend(shears.map(|shear| Lattice { width, height, shear }));
    }
    lattices.sort_by_key(|lattice| lattice.get_index());
    lattices
}

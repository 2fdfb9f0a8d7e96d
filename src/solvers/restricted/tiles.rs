//! Finds periodic solutions of a model's rules on small tori.

use itertools::iproduct;

use super::lattices::{Lattice, list_lattices};
use super::subinstance::Subinstance;
use crate::board::{Board, Offset, Square, SquareSet};
use crate::encode::Search;
use crate::model::{Placement, Puzzle};
use crate::search::{Instance, SearchContext};
use crate::symmetry::Restrictor;
use crate::util::cancellation::Work;
use crate::util::error::Result;

/// The sides of the tori, in the order of the search. Every period up to 16 divides one.
pub const TORUS_SIDES: [i32; 11] = [6, 8, 12, 10, 7, 9, 14, 16, 15, 11, 13];
/// The maximum number of squares in the fundamental domain of a tile.
const MAX_LATTICE_INDEX: i32 = 36;
const WORK_PER_LATTICE: Work = 50_000_000;
/// An upper bound on the rounding error of a density times an area.
const TOLERANCE: f64 = 1e-6;

/// A solution on a torus, which repeats over the plane.
pub struct Tile {
    /// The least periods along the two axes that the lattice implies.
    pub periods: Offset,
    /// The normalized objective for each square.
    pub density: f64,
    /// The pieces within one period along each axis.
    pieces: Placement,
}

impl Tile {
    /// The pieces that the tiling has on `board`, after a translation by `phase`.
    pub fn cover_board(&self, board: &Board, phase: Offset) -> Placement {
        let list_copies = |square: &Square| {
            let get_coordinates = |coordinate: i32, period: i32, side: i32| {
                ((coordinate - 1) % period + 1..=side).step_by(period as usize)
            };
            let cols = get_coordinates(square.col + phase.cols, self.periods.cols, board.cols());
            let rows = get_coordinates(square.row + phase.rows, self.periods.rows, board.rows());
            iproduct!(cols, rows).map(|(col, row)| Square::new(col, row))
        };
        let cover_kind = |squares: &Vec<Square>| {
            squares.iter().flat_map(list_copies).filter(|&copy| board.contains(copy)).collect()
        };
        self.pieces.iter().map(cover_kind).collect()
    }
}

/// The model of `puzzle` on a square torus, or `None` if it has no meaning there. A parameter that
/// equals a side of the original board becomes `side`.
fn bind_on_torus(puzzle: &Puzzle, side: i32) -> Option<Puzzle> {
    let mut snapshot = puzzle.snapshot.clone();
    let layer = format!("board = {{ size = {side}, wrap = \"both\", holes = \"board - board\" }}");
    snapshot.sources.insert(0, vec![layer]);
    let sides = [puzzle.board.cols(), puzzle.board.rows()].map(i64::from);
    for value in snapshot.params.values_mut().filter(|value| sides.contains(value)) {
        *value = side.into();
    }
    // Such a parameter may be a number of colors.
    snapshot.puzzle().ok().filter(|torus| torus.kind_count() == puzzle.kind_count())
}

/// A model on a square torus.
pub struct Torus {
    subinstance: Subinstance,
    /// The model on twice the side. There a piece attacks its own copies, as it does on the plane.
    doubled: Puzzle,
}

impl Torus {
    /// Returns `None` if the model has no meaning there.
    pub fn new(context: &SearchContext, side: i32) -> Result<Option<Self>> {
        let [Some(puzzle), Some(doubled)] =
            [side, 2 * side].map(|side| bind_on_torus(context.puzzle(), side))
        else {
            return Ok(None);
        };
        Ok(Subinstance::new(context, puzzle)?.map(|subinstance| Self { subinstance, doubled }))
    }

    /// The lattices with a small index that no torus of `earlier_sides` has, up to the symmetries of
    /// the model that preserve the rectangle of `board`.
    pub fn list_new_lattices(&self, earlier_sides: &[i32], board: &Board) -> Vec<Lattice> {
        let instance = self.subinstance.instance();
        let symmetries =
            instance.symmetries().board.iter().filter(|it| it.preserves_rectangle(board));
        let mut lattices: Vec<Lattice> = Vec::new();
        for lattice in list_lattices(&instance.puzzle.board) {
            let Offset { cols, rows } = lattice.get_periods();
            if lattice.get_index() <= MAX_LATTICE_INDEX
                && !earlier_sides.iter().any(|side| side % cols == 0 && side % rows == 0)
                && !iproduct!(&lattices, symmetries.clone())
                    .any(|(&known, &symmetry)| lattice.is_mapped_to(known, symmetry))
            {
                lattices.push(lattice);
            }
        }
        // Rectangular tiles are the fewest, and fit the edges best.
        lattices.sort_by_key(|lattice| lattice.shear != 0);
        lattices
    }

    /// The best solution with the periods of `lattice` that a short search finds, if it reaches any
    /// `min_density`.
    pub fn find_tile(
        &self,
        context: &SearchContext,
        lattice: Lattice,
        min_density: Option<f64>,
    ) -> Result<Option<Tile>> {
        let Instance { puzzle, ground, .. } = self.subinstance.instance();
        let area = puzzle.board.area() as f64;
        let constant = ground.objective.as_ref().map_or(0, |sum| sum.constant);
        let mut restrictor = Restrictor::new(puzzle);
        for generator in lattice.get_generators(&puzzle.board, puzzle.kind_count()) {
            restrictor.require_images(&generator, &SquareSet::all());
        }
        if let Some(density) = min_density {
            restrictor.require_objective(constant + (density * area - TOLERANCE).ceil() as i64);
        }
        let Some(quotient) = Subinstance::new(context, restrictor.into_puzzle())? else {
            return Ok(None);
        };
        quotient.optimize_by_sat(context, Search::Linear, WORK_PER_LATTICE)?;
        let Some((mut pieces, objective)) = quotient.get_incumbent() else { return Ok(None) };
        let periods = lattice.get_periods();
        for squares in &mut pieces {
            squares.retain(|square| square.col <= periods.cols && square.row <= periods.rows);
        }
        let tile = Tile { periods, density: (objective - constant) as f64 / area, pieces };
        let verdict =
            self.doubled.check_placement(&tile.cover_board(&self.doubled.board, Offset::new(0, 0)));
        Ok(verdict.is_ok_and(|verdict| verdict.is_valid()).then_some(tile))
    }
}

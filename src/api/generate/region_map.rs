//! A partition of the board into connected regions, each with equally many pieces of a target solution.

use fastrand::Rng;
use itertools::Itertools;

use crate::board::{Board, Square};

/// The squares of a board by index, and which of them share an edge.
pub struct SquareGraph {
    pub squares: Vec<Square>,
    pub neighbors: Vec<Vec<usize>>,
}

impl SquareGraph {
    pub fn new(board: &Board) -> Self {
        let mut graph = Self { squares: board.squares().sorted().collect(), neighbors: Vec::new() };
        let list_neighbors = |&Square { col, row }: &Square| {
            let adjacent = [(col, row - 1), (col - 1, row), (col + 1, row), (col, row + 1)];
            let indices = adjacent.map(|(col, row)| graph.get_index(Square::new(col, row)));
            indices.into_iter().flatten().collect()
        };
        graph.neighbors = graph.squares.iter().map(list_neighbors).collect();
        graph
    }

    pub fn get_index(&self, square: Square) -> Option<usize> {
        self.squares.binary_search(&square).ok()
    }
}

/// The region of each square.
pub struct RegionMap<'a> {
    graph: &'a SquareGraph,
    pub regions: Vec<usize>,
}

impl<'a> RegionMap<'a> {
    /// Grows a cell around each of `pieces`, and joins adjacent cells in groups of `group_size`.
    /// `None` if that fails on this attempt.
    pub fn generate(
        graph: &'a SquareGraph,
        pieces: &[usize],
        group_size: usize,
        rng: &mut Rng,
    ) -> Option<Self> {
        let cells = grow_cells(graph, pieces, rng)?;
        let mut adjacent_cells = vec![Vec::new(); pieces.len()];
        for (square, neighbors) in graph.neighbors.iter().enumerate() {
            adjacent_cells[cells[square]].extend(neighbors.iter().map(|&other| cells[other]));
        }
        for adjacent in &mut adjacent_cells {
            adjacent.sort_unstable();
            adjacent.dedup();
            rng.shuffle(adjacent);
        }
        let groups = group_cells(&adjacent_cells, group_size)?;
        Some(Self { graph, regions: cells.iter().map(|&cell| groups[cell]).collect() })
    }

    /// The other regions that `square` can join, such that its own stays connected.
    pub fn list_destinations(&self, square: usize) -> Vec<usize> {
        let (region, neighbors) = (self.regions[square], &self.graph.neighbors[square]);
        let adjacent_regions = neighbors.iter().map(|&other| self.regions[other]);
        let destinations = adjacent_regions.filter(|&other| other != region).unique().collect_vec();
        let own =
            neighbors.iter().copied().filter(|&other| self.regions[other] == region).collect_vec();
        if destinations.is_empty() || own.len() <= 1 {
            return destinations;
        }
        let (mut is_reached, mut pending) = (vec![false; self.regions.len()], vec![own[0]]);
        is_reached[square] = true;
        while let Some(next) = pending.pop() {
            if self.regions[next] == region && !std::mem::replace(&mut is_reached[next], true) {
                pending.extend(&self.graph.neighbors[next]);
            }
        }
        if own.iter().all(|&other| is_reached[other]) { destinations } else { Vec::new() }
    }
}

/// The index of the piece whose cell holds each square. `None` if no piece reaches some square.
fn grow_cells(graph: &SquareGraph, pieces: &[usize], rng: &mut Rng) -> Option<Vec<usize>> {
    let (mut cells, mut boundary) = (vec![None; graph.squares.len()], Vec::new());
    for (cell, &square) in pieces.iter().enumerate() {
        cells[square] = Some(cell);
        boundary.extend(graph.neighbors[square].iter().map(|&other| (other, cell)));
    }
    while !boundary.is_empty() {
        let (square, cell) = boundary.swap_remove(rng.usize(..boundary.len()));
        if cells[square].is_none() {
            cells[square] = Some(cell);
            boundary.extend(graph.neighbors[square].iter().map(|&other| (other, cell)));
        }
    }
    cells.into_iter().collect()
}

/// The group of each cell. The cell with the fewest ungrouped neighbors is always taken first.
fn group_cells(adjacent_cells: &[Vec<usize>], group_size: usize) -> Option<Vec<usize>> {
    let mut groups = vec![None; adjacent_cells.len()];
    for group in 0..adjacent_cells.len() / group_size {
        let mut candidates = (0..adjacent_cells.len()).collect_vec();
        for member_index in 0..group_size {
            let is_ungrouped = |cell: &&usize| groups[**cell].is_none();
            let count_ungrouped =
                |cell: &&usize| adjacent_cells[**cell].iter().filter(is_ungrouped).count();
            let cell = *candidates.iter().filter(is_ungrouped).min_by_key(count_ungrouped)?;
            groups[cell] = Some(group);
            if member_index == 0 {
                candidates.clear();
            }
            candidates.extend(&adjacent_cells[cell]);
        }
    }
    groups.into_iter().collect()
}

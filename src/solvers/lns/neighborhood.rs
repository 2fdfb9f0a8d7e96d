//! Neighborhoods shaped by the board, and their adaptive selection (Ropke and Pisinger 2006).

use fastrand::Rng;

use crate::board::Board;
use crate::model::Placement;

const INITIAL_CELL_COUNT: f64 = 36.0;
const MIN_CELL_COUNT: f64 = 4.0;
/// A shape's size is multiplied by this after an exhaustive search, and otherwise divided.
const SIZE_FACTOR: f64 = 1.1;
/// The weight of the last iteration in a shape's success rate.
const SUCCESS_SMOOTHING: f64 = 0.1;
/// Added to each success rate, so that every shape is still tried.
const EXPLORATION_RATE: f64 = 0.02;
const MAX_ASPECT_RATIO: f64 = 4.0;
const MAX_FIXED_ROWS: usize = 3;

#[derive(Clone, Copy)]
pub enum Shape {
    Rectangle,
    /// Two rectangles, between which pieces can move.
    RectanglePair,
    /// Random rows, random columns, or both.
    Lines,
    /// The vacant squares of a rectangle, and a random sample of its pieces.
    Pieces,
    /// The vacant squares of a rectangle, and its pieces of one kind.
    Kind,
    /// Every square after the first one to three rows. Its size is not adapted.
    Suffix,
}

impl Shape {
    /// For each cell, whether it is free. `fraction` is the approximate size, relative to the board.
    fn sample(self, board: &Board, current: &Placement, fraction: f64, rng: &mut Rng) -> Vec<bool> {
        let (col_count, area) = (board.cols() as usize, board.area());
        let mut is_free = vec![false; area];
        match self {
            Self::Rectangle => mark_rectangle(&mut is_free, board, fraction, rng),
            Self::RectanglePair => {
                mark_rectangle(&mut is_free, board, fraction / 2.0, rng);
                mark_rectangle(&mut is_free, board, fraction / 2.0, rng);
            }
            Self::Lines => {
                let row_fraction = fraction * f64::from(rng.u8(..=2)) / 2.0;
                let rows = sample_lines(area / col_count, row_fraction, rng);
                let cols = sample_lines(col_count, fraction - row_fraction, rng);
                for (cell, is_free) in is_free.iter_mut().enumerate() {
                    *is_free = rows[cell / col_count] || cols[cell % col_count];
                }
            }
            Self::Pieces | Self::Kind => {
                mark_rectangle(&mut is_free, board, 3.0 * fraction, rng);
                let free_kind = rng.usize(..current.len());
                for (kind, squares) in current.iter().enumerate() {
                    for &square in squares {
                        is_free[board.index(square)] &= match self {
                            Self::Kind => kind == free_kind,
                            _ => rng.f64() < fraction.max(1.0 / 3.0),
                        };
                    }
                }
            }
            Self::Suffix => {
                is_free[rng.usize(col_count..=MAX_FIXED_ROWS * col_count).min(area)..].fill(true);
            }
        }
        is_free
    }
}

/// For each of `line_count` lines, whether it is in a random sample of about `fraction` of them.
fn sample_lines(line_count: usize, fraction: f64, rng: &mut Rng) -> Vec<bool> {
    let sample_size = (fraction * line_count as f64).ceil() as usize;
    let mut is_sampled: Vec<bool> = (0..line_count).map(|line| line < sample_size).collect();
    rng.shuffle(&mut is_sampled);
    is_sampled
}

/// Frees a random rectangle of about `fraction` of the board. It wraps around the sides, so that all
/// squares are equally likely.
fn mark_rectangle(is_free: &mut [bool], board: &Board, fraction: f64, rng: &mut Rng) {
    let (col_count, row_count) = (board.cols() as usize, board.rows() as usize);
    let area = fraction * board.area() as f64;
    let aspect_ratio = MAX_ASPECT_RATIO.powf(2.0 * rng.f64() - 1.0);
    let width = ((area * aspect_ratio).sqrt().ceil() as usize).min(col_count);
    let height = ((area / width as f64).ceil() as usize).min(row_count);
    let width = ((area / height as f64).ceil() as usize).min(col_count);
    let (first_col, first_row) = (rng.usize(..col_count), rng.usize(..row_count));
    for row in first_row..first_row + height {
        for col in first_col..first_col + width {
            is_free[row % row_count * col_count + col % col_count] = true;
        }
    }
}

struct ShapeStatistics {
    shape: Shape,
    /// The size of its neighborhoods, relative to the board.
    fraction: f64,
    /// The moving average of whether an iteration improved the objective.
    success_rate: f64,
}

pub struct NeighborhoodSelector<'a> {
    board: &'a Board,
    shapes: Vec<ShapeStatistics>,
    /// The shape of the last neighborhood.
    selected_index: usize,
}

impl<'a> NeighborhoodSelector<'a> {
    pub fn new(board: &'a Board, shapes: &[Shape]) -> Self {
        let fraction = (INITIAL_CELL_COUNT / board.area() as f64).min(1.0);
        let shapes =
            shapes.iter().map(|&shape| ShapeStatistics { shape, fraction, success_rate: 0.5 });
        Self { board, shapes: shapes.collect(), selected_index: 0 }
    }

    /// For each cell, whether it is free. A shape is drawn in proportion to its success rate.
    pub fn sample(&mut self, current: &Placement, rng: &mut Rng) -> Vec<bool> {
        let weights = self.shapes.iter().map(|shape| shape.success_rate + EXPLORATION_RATE);
        let mut remainder = rng.f64() * weights.clone().sum::<f64>();
        let preceding = weights.take_while(|weight| {
            remainder -= weight;
            remainder > 0.0
        });
        self.selected_index = preceding.count().min(self.shapes.len() - 1);
        let selected = &self.shapes[self.selected_index];
        selected.shape.sample(self.board, current, selected.fraction, rng)
    }

    /// Records the result of searching the last neighborhood.
    pub fn update(&mut self, is_improvement: bool, is_exhaustive: bool) {
        let selected = &mut self.shapes[self.selected_index];
        selected.success_rate +=
            SUCCESS_SMOOTHING * (f64::from(u8::from(is_improvement)) - selected.success_rate);
        let factor = if is_exhaustive { SIZE_FACTOR } else { 1.0 / SIZE_FACTOR };
        let min_fraction = MIN_CELL_COUNT / self.board.area() as f64;
        selected.fraction = (selected.fraction * factor).max(min_fraction).min(1.0);
    }
}

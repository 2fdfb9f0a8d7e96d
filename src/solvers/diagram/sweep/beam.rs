//! Beam search: a restricted decision diagram that keeps the nodes with the highest dual bounds.
//! The search is exact if it drops no node whose bound exceeds the best objective.
//!
//! Merging keeps the bound of only one path to a state. The automaton must therefore enforce every
//! constraint that the bound's windows do.

use super::history::{OccupancyHistory, ReducedCosts};
use crate::bounds::dual_bound::{DualBound, MIN_FEASIBLE, to_objective};
use crate::bounds::multipliers::FIXED_POINT_SCALE;
use crate::bounds::packing::PackingProblem;
use crate::model::Placement;
use crate::search::SearchContext;
use crate::solvers::diagram::automaton::CellAutomaton;
use crate::solvers::diagram::layers::{Layer, LayerBuilder, Merge, Node};
use crate::util::error::Result;
use crate::util::memory::{self, Reservation};

/// The width is reduced so that one search needs at most this much memory.
const MAX_MEMORY_BYTES: usize = 6 << 30;
/// The sizes of an [`OccupancyHistory`] in words.
const SHORT_HISTORY: usize = 2;
const LONG_HISTORY: usize = 6;
pub const MAX_COLS: usize = OccupancyHistory::<LONG_HISTORY>::MAX_COLS;

/// The best path to a state.
#[derive(Clone, Copy)]
struct Path<const WORDS: usize> {
    history: OccupancyHistory<WORDS>,
    /// A fixed-point upper bound on the objective of all completions.
    bound: i64,
    /// The labels of the current segment of steps, the first in the lowest bits.
    labels: u64,
    /// The index of this path's prefix among the previous segment's [`BackPointer`]s.
    parent: u32,
    /// The weight of the pieces placed so far.
    objective: i32,
}

impl<const WORDS: usize> Merge for Path<WORDS> {
    /// The higher objective dominates. On a tie both bounds are valid for the same completions, so
    /// the tighter one is kept.
    fn merge(&mut self, other: &Self) {
        if (other.objective, self.bound) > (self.objective, other.bound) {
            *self = *other;
        }
    }
}

/// What is kept of a path at the end of a segment, to reconstruct the solution.
#[derive(Clone, Copy)]
struct BackPointer {
    labels: u64,
    parent: u32,
}

pub struct BeamResult {
    /// The best solution of the automaton, with its objective.
    pub best: Option<(Placement, i64)>,
    /// The highest upper bound among the nodes dropped because of the width limit.
    pub dropped_bound: Option<i64>,
}

pub struct BeamSearch<'a> {
    pub problem: &'a PackingProblem,
    pub dual_bound: &'a DualBound,
    /// The maximum number of nodes in a layer.
    pub width: usize,
    /// Solutions with a lower objective are pruned.
    pub min_objective: Option<i64>,
    pub context: &'a SearchContext,
}

impl BeamSearch<'_> {
    /// The board must have at most [`MAX_COLS`] columns.
    pub fn run(&self, automaton: &impl CellAutomaton) -> Result<BeamResult> {
        if self.problem.grid.cols <= OccupancyHistory::<SHORT_HISTORY>::MAX_COLS {
            self.search_layers::<_, SHORT_HISTORY>(automaton)
        } else {
            self.search_layers::<_, LONG_HISTORY>(automaton)
        }
    }

    fn search_layers<A: CellAutomaton, const WORDS: usize>(
        &self,
        automaton: &A,
    ) -> Result<BeamResult> {
        let (cols, step_count) = (self.problem.grid.cols, automaton.step_count());
        let label_bits = automaton.max_label().ilog2() as usize + 1;
        let segment_length = u64::BITS as usize / label_bits;
        let (width, _reservation) = self.reserve_memory(
            (self.problem.kind_count + 3) * size_of::<Node<A::State, Path<WORDS>>>()
                + step_count.div_ceil(segment_length) * size_of::<BackPointer>(),
        );
        let cutoff = self.min_objective.map_or(MIN_FEASIBLE, |value| value * FIXED_POINT_SCALE);
        let mut layer = Layer::new_root(Path {
            history: OccupancyHistory::<WORDS>::EMPTY,
            bound: self.dual_bound.root_bound,
            labels: 0,
            parent: 0,
            objective: 0,
        });
        let mut builder = LayerBuilder::new(self.context);
        let mut segments = Vec::new();
        let (mut dropped_bound, mut next_cell) = (None, 0);
        let mut row_bounds = Vec::new();
        for step in 0..step_count {
            let cell = automaton.get_cell(step);
            if step == 0 || (next_cell - 1) / cols != cell / cols {
                row_bounds = self.dual_bound.compute_row_bounds(cell / cols);
            }
            // A skipped cell is a hole, which is vacant at no cost.
            for _ in next_cell..cell {
                layer.values_mut().for_each(|path| path.history = path.history.append(false));
            }
            next_cell = cell + 1;

            let reduced_costs = ReducedCosts::new(self.dual_bound.windows(), &row_bounds, cell);
            let label_shift = step % segment_length * label_bits;
            builder.advance_layer(&mut layer, |Node { state, value: path }, successors| {
                let costs = reduced_costs.compute(&path.history);
                automaton.for_each_successor(step, state, |state, weight, label| {
                    let bound = path.bound - costs[usize::from(label != 0)];
                    if bound >= cutoff {
                        let successor = Path {
                            history: path.history.append(label != 0),
                            bound,
                            labels: path.labels | label << label_shift,
                            parent: path.parent,
                            objective: path.objective + weight as i32,
                        };
                        successors.push(state, successor);
                    }
                });
            })?;
            dropped_bound = dropped_bound.max(layer.truncate(width, |path| path.bound));
            if layer.node_count() == 0 {
                break;
            }
            if (step + 1).is_multiple_of(segment_length) || step + 1 == step_count {
                segments.push(finish_segment(layer.values_mut()));
            }
        }

        let mut result =
            BeamResult { best: None, dropped_bound: dropped_bound.and_then(to_objective) };
        if let Some(path) = layer.iter().map(|node| node.value).max_by_key(|path| path.objective) {
            let labels = reconstruct_labels(&segments, path.parent, label_bits);
            let placement = automaton.decode_labels(&labels[..step_count], &self.context.stop)?;
            let objective = self.problem.objective_constant + i64::from(path.objective);
            result.best = Some((placement, objective));
        }
        Ok(result)
    }

    /// Halves the width until the search fits in the memory budget, and returns the resulting width
    /// with its reservation.
    fn reserve_memory(&self, bytes_per_node: usize) -> (usize, Reservation) {
        let mut width = self.width.min(MAX_MEMORY_BYTES / bytes_per_node);
        // The budget grants every small request, so this terminates.
        loop {
            match memory::reserve(width * bytes_per_node) {
                Ok(reservation) => return (width, reservation),
                Err(_) => width /= 2,
            }
        }
    }
}

/// Returns the back pointers of a completed segment, and starts the next segment in each path.
fn finish_segment<'a, const WORDS: usize>(
    paths: impl Iterator<Item = &'a mut Path<WORDS>>,
) -> Box<[BackPointer]> {
    let finish_path = |(index, path): (u32, &mut Path<WORDS>)| BackPointer {
        labels: std::mem::take(&mut path.labels),
        parent: std::mem::replace(&mut path.parent, index),
    };
    (0..).zip(paths).map(finish_path).collect()
}

/// Returns the labels of the path at `index` in the last segment, padded to whole segments.
fn reconstruct_labels(
    segments: &[Box<[BackPointer]>],
    mut index: u32,
    label_bits: usize,
) -> Vec<u64> {
    let mut all_labels = Vec::new();
    for segment in segments.iter().rev() {
        let BackPointer { labels, parent } = segment[index as usize];
        let positions = (0..u64::BITS as usize / label_bits).rev();
        let mask = (1 << label_bits) - 1;
        all_labels.extend(positions.map(|position| labels >> (position * label_bits) & mask));
        index = parent;
    }
    all_labels.reverse();
    all_labels
}

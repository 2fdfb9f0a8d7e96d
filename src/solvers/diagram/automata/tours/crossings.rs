//! The bits that keep links from crossing: one for each undecided link near the frontier, which is
//! set once the link can no longer be used.

use itertools::Itertools;

use super::graph::{Pair, TourGraph};
use super::squares::SquareAutomaton;
use super::state::{BitMask, Field};
use crate::board::find_crossings;
use crate::solvers::diagram::automata::layout::LiveRange;

/// The maximum number of pairs of links that cross.
const MAX_CROSSING_COUNT: usize = 1 << 20;

/// The default has no bits, and is that of a tour whose links may or cannot cross.
#[derive(Default)]
pub struct Crossings {
    pub pairs: Vec<Pair>,
    /// For each pair, the later pairs that it crosses.
    pub crossed: Vec<Vec<usize>>,
    /// For each square, its pairs.
    incident: Vec<Vec<usize>>,
    /// The position of each pair's bit in the state.
    pub offsets: Vec<u32>,
}

impl Crossings {
    /// Leaves the offsets to be allocated. Returns `None` if there are too many crossings.
    pub fn new(graph: &TourGraph) -> Option<Self> {
        let pairs = graph.iter_pairs().collect_vec();
        let segments =
            pairs.iter().map(|&[a, b]| (graph.squares[a], graph.squares[b])).collect_vec();
        let mut crossed = vec![Vec::new(); pairs.len()];
        for (count, (first, second)) in find_crossings(&segments).enumerate() {
            if count == MAX_CROSSING_COUNT {
                return None;
            }
            crossed[first.min(second)].push(first.max(second));
        }
        if crossed.iter().all(Vec::is_empty) {
            return Some(Self::default());
        }
        let mut incident = vec![Vec::new(); graph.squares.len()];
        for (index, pair) in pairs.iter().enumerate() {
            pair.iter().for_each(|&end| incident[end].push(index));
        }
        Some(Self { pairs, crossed, incident, offsets: Vec::new() })
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    /// A bit is live from the first step that can cross its link or saturate one of its ends.
    pub fn list_live_ranges(&self, squares: &[SquareAutomaton]) -> Vec<LiveRange> {
        let get_range = |&[earlier, later]: &Pair| {
            let layers = [earlier, later].into_iter().filter_map(|end| squares[end].layers.first());
            let first_step = layers.map(|layer| layer.neighbor).fold(earlier, usize::min);
            LiveRange { first_step, last_step: earlier, width: 1 }
        };
        let mut ranges = self.pairs.iter().map(get_range).collect_vec();
        for (&[step, _], crossed) in self.pairs.iter().zip(&self.crossed) {
            for &index in crossed {
                ranges[index].first_step = ranges[index].first_step.min(step);
            }
        }
        ranges
    }

    pub fn get_bit(&self, pair: Pair) -> Field {
        let index = self.pairs.binary_search(&pair);
        index.map_or(Field::default(), |index| Field::new(self.offsets[index], 1))
    }

    /// The bits of the later links that cross `pair`.
    pub fn get_crossed_mask(&self, pair: Pair) -> BitMask {
        let crossed =
            self.pairs.binary_search(&pair).into_iter().flat_map(|index| &self.crossed[index]);
        self.build_mask(crossed.copied())
    }

    /// The bits of the links of `square` that are decided at `step` or later.
    pub fn get_incident_mask(&self, square: usize, step: usize) -> BitMask {
        let incident = self.incident.get(square).into_iter().flatten().copied();
        self.build_mask(incident.filter(|&index| self.pairs[index][0] >= step))
    }

    pub fn build_mask(&self, pair_indices: impl Iterator<Item = usize>) -> BitMask {
        let mut mask = BitMask::default();
        for offset in pair_indices.map(|index| self.offsets[index]) {
            mask[offset as usize / 64] |= 1 << (offset % 64);
        }
        mask
    }
}

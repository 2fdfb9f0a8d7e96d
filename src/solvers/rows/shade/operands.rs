//! The two operands of a join: the placements of one shade on the even columns and on the odd ones.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use itertools::Itertools;

use super::super::problem::{RowProblem, list_bits};
use super::block::{Block, MAX_LINES, PackedPlacement};
use super::join::{
    BATCH_SIZE, Batch, LANE_BITS, LANE_COUNT, LaneCounts, MAX_ROW_PAIRS, MAX_TABLES, PADDING_INDEX,
    PairTable, Vector, count_compatible,
};
use crate::board::Square;
use crate::util::adjacency::AdjacencyLists;
use crate::util::cancellation::{Stop, Work};
use crate::util::error::Result;
use crate::util::memory;

const WORK_PER_STEP: Work = 3;

/// Placements on the even columns, which the join reads one at a time.
pub struct EvenOperand {
    block: Block,
    /// The placements of each column set.
    groups: AdjacencyLists<PackedPlacement>,
    batches: AdjacencyLists<Batch>,
}

impl EvenOperand {
    pub fn new(block: Block, groups: AdjacencyLists<PackedPlacement>) -> Result<Self> {
        const LOW_NIBBLES: u64 = 0x0f0f_0f0f_0f0f_0f0f;
        let lists = (0..groups.list_count()).map(|index| groups.get(index));
        memory::check_available(2 * lists.clone().map(size_of_val).sum::<usize>())?;
        let to_indices = |&PackedPlacement(bits): &PackedPlacement| {
            let (first_cols, second_cols) = (bits & LOW_NIBBLES, bits >> 4 & LOW_NIBBLES);
            (first_cols + second_cols * block.cols.len() as u64).to_le_bytes()
        };
        let to_batch = |placements: &[PackedPlacement]| -> Batch {
            from_fn(|index| placements.get(index).map_or([PADDING_INDEX; _], to_indices))
        };
        let batches = lists.map(|group| group.chunks(BATCH_SIZE).map(to_batch)).collect();
        Ok(Self { block, groups, batches })
    }
}

/// Placements on the odd columns, as bit planes.
pub struct OddOperand {
    block: Block,
    groups: AdjacencyLists<PackedPlacement>,
    /// The free rows of the even operand, all of whose squares have a plane.
    even_block: Block,
    /// For each [`LANE_COUNT`] column sets, one slice per [`LANE_BITS`] placements of the largest. A
    /// slice has a plane of the placements compatible with each square, and last one of all of them.
    chunks: Vec<Vec<Vector>>,
}

impl OddOperand {
    pub fn new(
        problem: &RowProblem,
        block: Block,
        groups: AdjacencyLists<PackedPlacement>,
        even_block: Block,
    ) -> Result<Self> {
        let mut attackers = AdjacencyLists::new();
        for (&row, &col) in even_block.rows.iter().cartesian_product(&even_block.cols) {
            let conflicts = problem.get_conflicts(row, col);
            attackers.push(block.rows.iter().enumerate().flat_map(|(row_index, &row)| {
                let col_indices = list_bits(block.compress_cols(conflicts[row]).into());
                col_indices.map(move |col_index| row_index * MAX_LINES + col_index)
            }));
        }
        let build_chunk = |groups: &[&[PackedPlacement]]| {
            let max_length = groups.iter().map(|group| group.len()).max().unwrap_or(0);
            let slice_count = max_length.div_ceil(LANE_BITS);
            let plane_count = slice_count * (attackers.list_count() + 1);
            memory::check_available(plane_count * size_of::<Vector>())?;
            let mut planes = Vec::with_capacity(plane_count);
            for slice_index in 0..slice_count {
                push_slice(&mut planes, groups, slice_index, block.rows.len(), &attackers);
            }
            Ok(planes)
        };
        let lists = (0..groups.list_count()).map(|index| groups.get(index)).collect_vec();
        let chunks = lists.chunks(LANE_COUNT).map(build_chunk).collect::<Result<_>>()?;
        Ok(Self { block, groups, even_block, chunks })
    }

    fn get_slice_length(&self) -> usize {
        self.even_block.rows.len() * self.even_block.cols.len() + 1
    }
}

/// Appends one slice of a chunk. `attackers` lists, for each plane, the squares that conflict with it.
fn push_slice(
    planes: &mut Vec<Vector>,
    groups: &[&[PackedPlacement]],
    slice_index: usize,
    row_count: usize,
    attackers: &AdjacencyLists<usize>,
) {
    let (mut present, mut occupied) =
        (Vector::default(), [Vector::default(); MAX_LINES * MAX_LINES]);
    for (lane, group) in groups.iter().enumerate() {
        let placements = group.iter().skip(slice_index * LANE_BITS).take(LANE_BITS);
        for (bit, placement) in placements.enumerate() {
            present.0[lane] |= 1 << bit;
            for row_index in 0..row_count {
                let square = row_index * MAX_LINES + placement.get_col_index(row_index);
                occupied[square].0[lane] |= 1 << bit;
            }
        }
    }
    let remove_occupants = |plane: Vector, &square: &usize| {
        Vector(from_fn(|lane| plane.0[lane] & !occupied[square].0[lane]))
    };
    let build_plane = |index| attackers.get(index).iter().fold(present, remove_occupants);
    planes.extend((0..attackers.list_count()).map(build_plane));
    planes.push(present);
}

/// The placements of one shade in one row set.
pub struct Join<'a> {
    even: &'a EvenOperand,
    odd: &'a OddOperand,
    /// For each row of `even`, the index of its first plane within a slice.
    plane_offsets: Vec<usize>,
}

/// Memory that the joins of one thread share.
pub struct JoinBuffer(Vec<PairTable>);

impl JoinBuffer {
    /// For blocks of up to `row_count` rows.
    pub fn new(row_count: usize) -> Self {
        Self(vec![[Vector::default(); _]; MAX_TABLES * row_count.div_ceil(2).max(1)])
    }
}

impl<'a> Join<'a> {
    pub fn new(even: &'a EvenOperand, odd: &'a OddOperand) -> Self {
        let get_offset =
            |row| odd.even_block.rows.partition_point(|other| other < row) * even.block.cols.len();
        Self { even, odd, plane_offsets: even.block.rows.iter().map(get_offset).collect() }
    }

    /// Sets `counts[even_index][lane]` to the number of placements on that set of even columns and
    /// that set of odd columns in the chunk.
    pub fn count_chunk(
        &self,
        chunk_index: usize,
        counts: &mut [LaneCounts],
        buffer: &mut JoinBuffer,
        level: Level,
        stop: &Stop,
    ) -> Result<()> {
        counts.fill([0; LANE_COUNT]);
        let batch_count: usize =
            (0..counts.len()).map(|index| self.even.batches.get(index).len()).sum();
        let pass_length = MAX_TABLES * self.odd.get_slice_length();
        for planes in self.odd.chunks[chunk_index].chunks(pass_length) {
            stop.poll((batch_count * MAX_TABLES) as Work * WORK_PER_STEP)?;
            dispatch!(level, simd => match self.plane_offsets.len().div_ceil(2) {
                0 | 1 => self.run_pass::<_, 1>(simd, planes, counts, buffer),
                2 => self.run_pass::<_, 2>(simd, planes, counts, buffer),
                3 => self.run_pass::<_, 3>(simd, planes, counts, buffer),
                4 => self.run_pass::<_, 4>(simd, planes, counts, buffer),
                5 => self.run_pass::<_, 5>(simd, planes, counts, buffer),
                6 => self.run_pass::<_, 6>(simd, planes, counts, buffer),
                _ => self.run_pass::<_, MAX_ROW_PAIRS>(simd, planes, counts, buffer),
            });
        }
        Ok(())
    }

    /// Adds to `counts` the matches in `planes`, which has at most [`MAX_TABLES`] slices.
    #[inline(always)]
    fn run_pass<S: Simd, const ROW_PAIRS: usize>(
        &self,
        simd: S,
        planes: &[Vector],
        counts: &mut [LaneCounts],
        buffer: &mut JoinBuffer,
    ) {
        let slice_length = self.odd.get_slice_length();
        let tables = &mut buffer.0.as_chunks_mut::<ROW_PAIRS>().0[..planes.len() / slice_length];
        for (slice_index, table) in tables.iter_mut().enumerate() {
            let slice = &planes[slice_index * slice_length..][..slice_length];
            for (pair_index, entries) in table.iter_mut().enumerate() {
                let first_planes = self.get_row_planes(slice, 2 * pair_index);
                let second_planes = self.get_row_planes(slice, 2 * pair_index + 1);
                for (second_index, second) in second_planes.iter().enumerate() {
                    let (second, length) = (second.load(simd), first_planes.len());
                    let entries = &mut entries[second_index * length..][..length];
                    for (index, entry) in entries.iter_mut().enumerate() {
                        (first_planes[index].load(simd) & second).store_array(&mut entry.0);
                    }
                }
            }
        }
        for (even_index, counts) in counts.iter_mut().enumerate() {
            count_compatible(simd, self.even.batches.get(even_index), tables, counts);
        }
    }

    /// The plane of each square in a row of the even operand. A row after the last excludes nothing.
    #[inline(always)]
    fn get_row_planes<'s>(&self, slice: &'s [Vector], row_index: usize) -> &'s [Vector] {
        match self.plane_offsets.get(row_index) {
            Some(&offset) => &slice[offset..offset + self.even.block.cols.len()],
            None => &slice[slice.len() - 1..],
        }
    }

    /// Reads from the planes one of the placements on the column sets with these indices.
    pub fn find_placement(&self, even_index: usize, odd_index: usize) -> Option<Vec<Square>> {
        let (chunk, lane) = (&self.odd.chunks[odd_index / LANE_COUNT], odd_index % LANE_COUNT);
        let slices = chunk.chunks(self.odd.get_slice_length()).enumerate();
        let mut pairs = self.even.groups.get(even_index).iter().cartesian_product(slices);
        pairs.find_map(|(&placement, (slice_index, slice))| {
            let rows = self.plane_offsets.iter().enumerate();
            let planes =
                rows.map(|(index, offset)| &slice[offset + placement.get_col_index(index)]);
            let bits = planes.fold(slice.last()?.0[lane], |bits, plane| bits & plane.0[lane]);
            let bit = list_bits(bits.into()).next()?;
            let partner = self.odd.groups.get(odd_index)[slice_index * LANE_BITS + bit];
            let squares = self.even.block.list_squares(placement);
            Some(squares.chain(self.odd.block.list_squares(partner)).collect())
        })
    }
}

//! Counts the pairs of compatible placements from two blocks, 256 pairs per vector.
//!
//! Each lane of a vector is one set of odd columns, and each of its bits is one placement on those
//! columns. A square on an even column has a vector of the placements that do not attack it, so the
//! conjunction over the squares of a placement leaves those that are compatible with it. Carry-save
//! adders count the remaining bits (Mula, Kurz and Lemire, "Faster population counts using AVX2
//! instructions", 2018).

use fearless_simd::prelude::*;
use fearless_simd::{u16x16, u64x4};

pub const LANE_COUNT: usize = 16;
pub const LANE_BITS: usize = u16::BITS as usize;
/// The placements that one step of the adder takes.
pub const BATCH_SIZE: usize = 4;
/// The most tables in one pass, so that they fit the L1 cache.
pub const MAX_TABLES: usize = 4;
/// The most pairs of rows in a block.
pub const MAX_ROW_PAIRS: usize = 7;
/// An entry of a [`PairTable`] that is always zero.
pub const PADDING_INDEX: u8 = u8::MAX;
/// The batches between two transfers from the 16-bit counters to the 64-bit ones.
const MAX_BATCHES: usize = 128;
const _: () = assert!(MAX_BATCHES * BATCH_SIZE * MAX_TABLES * LANE_BITS <= u16::MAX as usize);

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Vector(pub [u16; LANE_COUNT]);

impl Vector {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> u16x16<S> {
        u16x16::load_array_ref(simd, &self.0)
    }
}

/// For each pair of columns, the conjunction of the vectors of their squares in two rows. Any `u8`
/// is a valid index, and the excess length spreads consecutive tables over the cache sets.
pub type PairTable = [Vector; 256 + 100];

/// A placement, as the index into the [`PairTable`] of each pair of its rows.
pub type PairIndices = [u8; MAX_ROW_PAIRS + 1];
pub type Batch = [PairIndices; BATCH_SIZE];

/// A count for each lane. It is less than the product of two list lengths, so it cannot overflow.
pub type LaneCounts = [u64; LANE_COUNT];

/// Adds to `counts` the placements in `tables` that are compatible with each one in `batches`.
/// `tables` has at most [`MAX_TABLES`] elements.
#[inline(always)]
pub fn count_compatible<S: Simd, const ROW_PAIRS: usize>(
    simd: S,
    batches: &[Batch],
    tables: &[[PairTable; ROW_PAIRS]],
    counts: &mut LaneCounts,
) {
    for batches in batches.chunks(MAX_BATCHES) {
        let [mut ones, mut twos, mut four_count] = [u16x16::splat(simd, 0); 3];
        for batch in batches {
            for table in tables {
                let [first, second, third, fourth] = batch;
                let first_carries =
                    add_bits(&mut ones, look_up(simd, table, first), look_up(simd, table, second));
                let second_carries =
                    add_bits(&mut ones, look_up(simd, table, third), look_up(simd, table, fourth));
                four_count += add_bits(&mut twos, first_carries, second_carries).count_ones();
            }
        }
        let sums = (four_count << 2) + (twos.count_ones() << 1) + ones.count_ones();
        let (low, high) = sums.widen();
        let ((first, second), (third, fourth)) = (low.widen(), high.widen());
        for (index, sums) in [(0, first), (4, second), (8, third), (12, fourth)] {
            let counts = &mut counts[index..index + 4];
            (u64x4::from_slice(simd, counts) + sums).store_slice(counts);
        }
    }
}

/// The placements in `table` that are compatible with the one that has these `indices`.
#[inline(always)]
fn look_up<S: Simd, const ROW_PAIRS: usize>(
    simd: S,
    table: &[PairTable; ROW_PAIRS],
    indices: &PairIndices,
) -> u16x16<S> {
    let mut compatible = u16x16::splat(simd, u16::MAX);
    for pair_index in 0..ROW_PAIRS {
        compatible &= table[pair_index][usize::from(indices[pair_index])].load(simd);
    }
    compatible
}

/// A carry-save adder: adds `first` and `second` to `sums` bit by bit, and returns the carries.
#[inline(always)]
fn add_bits<S: Simd>(sums: &mut u16x16<S>, first: u16x16<S>, second: u16x16<S>) -> u16x16<S> {
    let parity = first ^ second;
    let carries = (first & second) | (parity & *sums);
    *sums ^= parity;
    carries
}

//! A transposition table of counts, which is consulted only for the node sizes at which it pays.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::board::bitboard::Bitboard;
use crate::util::cancellation::Work;
use crate::util::memory;

const INITIAL_ENTRY_COUNT: usize = 1 << 8;
/// The size up to which the table grows even if it has saved no work.
const TRIAL_BYTES: usize = 4 << 20;
const MAX_BYTES: usize = 256 << 20;
const LOOKUP_WORK: Work = 80;
/// The lookups that each size class gets at first.
const TRIAL_LOOKUPS: Work = 512;
/// Each size class may spend this fraction of all work on lookups that do not pay.
const EXPLORATION_DIVISOR: Work = 128;
const SIZE_CLASS_COUNT: usize = 32;

/// Nodes with equal keys have the same completions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key<const W: usize> {
    pub candidates: Bitboard<W>,
    pub open_covers: Bitboard<W>,
    /// The placed variables whose effect the other fields do not describe.
    pub placed: Bitboard<W>,
    /// The values of the counters, as the digits of one number.
    pub counters: u128,
}

#[derive(Clone, Copy)]
struct Entry<const W: usize> {
    key: Key<W>,
    count: u128,
    /// What it took to compute `count`.
    work: Work,
}

pub struct Cache<const W: usize> {
    /// Direct-mapped. The length is a power of two.
    entries: Vec<Option<Entry<W>>>,
    /// The insertions since the table last tried to grow.
    insertion_count: usize,
    /// For each size class, the work that its lookups took and the work that its hits saved.
    spent_work: [Work; SIZE_CLASS_COUNT],
    saved_work: [Work; SIZE_CLASS_COUNT],
    pub total_saved_work: Work,
}

impl<const W: usize> Cache<W> {
    pub fn new() -> Self {
        Self {
            entries: vec![None; INITIAL_ENTRY_COUNT],
            insertion_count: 0,
            spent_work: [0; SIZE_CLASS_COUNT],
            saved_work: [TRIAL_LOOKUPS * LOOKUP_WORK; SIZE_CLASS_COUNT],
            total_saved_work: 0,
        }
    }

    /// Whether to look up a node with `candidate_count` candidates, after `total_work`.
    #[inline(always)]
    pub fn is_profitable(&self, candidate_count: i64, total_work: Work) -> bool {
        let class = get_size_class(candidate_count);
        self.spent_work[class]
            < self.saved_work[class].saturating_add(total_work / EXPLORATION_DIVISOR)
    }

    #[inline(always)]
    pub fn get_count(&mut self, key: &Key<W>) -> Option<u128> {
        let class = get_size_class(key.candidates.len());
        self.spent_work[class] += LOOKUP_WORK;
        let entry = self.entries[self.get_index(key)].as_ref().filter(|entry| entry.key == *key)?;
        self.saved_work[class] = self.saved_work[class].saturating_add(entry.work);
        self.total_saved_work = self.total_saved_work.saturating_add(entry.work);
        Some(entry.count)
    }

    /// Stores a `count` that took `work`, unless that is less than a lookup.
    pub fn insert_count(&mut self, key: Key<W>, count: u128, work: Work, total_work: Work) {
        if work < LOOKUP_WORK {
            return;
        }
        self.insertion_count += 1;
        if 2 * self.insertion_count > self.entries.len() {
            self.grow_table(total_work);
        }
        let index = self.get_index(&key);
        self.entries[index] = Some(Entry { key, count, work });
    }

    #[cold]
    fn grow_table(&mut self, total_work: Work) {
        self.insertion_count = 0;
        let bytes = 2 * size_of_val(&self.entries[..]);
        let max_bytes =
            if self.total_saved_work > total_work / 8 { MAX_BYTES } else { TRIAL_BYTES };
        if bytes <= max_bytes && memory::check_available(2 * bytes).is_ok() {
            // The low bits of a hash are its index, so each entry is valid in one of the two copies.
            self.entries.extend_from_within(..);
        }
    }

    #[inline(always)]
    fn get_index(&self, key: &Key<W>) -> usize {
        FxBuildHasher.hash_one(key) as usize & (self.entries.len() - 1)
    }
}

/// Two classes for each power of two.
#[inline(always)]
fn get_size_class(candidate_count: i64) -> usize {
    (candidate_count * candidate_count + 1).ilog2() as usize % SIZE_CLASS_COUNT
}

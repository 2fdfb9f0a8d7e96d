//! The storage of a layer: buckets of small chunks, which are recycled as they are consumed.

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::format::{Degrees, Format, Node};
use crate::solvers::diagram::automaton::hash_words;
use crate::util::error::Result;
use crate::util::memory;
use crate::util::sync::lock;

/// The capacity of a chunk in words.
pub const CHUNK_LENGTH: usize = 1 << 11;
/// The memory budget is asked once for this many allocated words.
const WORDS_PER_REQUEST: usize = 1 << 19;

/// Consecutive nodes.
pub struct Chunk {
    pub format: Format,
    pub words: Vec<u64>,
}

impl Chunk {
    pub fn node_count(&self) -> usize {
        self.words.len() / self.format.node_length()
    }
}

/// The division of a layer into buckets by a hash of some bits of the state.
#[derive(Clone, Serialize, Deserialize)]
pub struct Partition {
    pub mask: Vec<u64>,
    /// A power of two, of at most 16 bits.
    pub bucket_count: usize,
    /// The number of steps that each bucket takes alone. Only the last may change a bit of `mask`.
    pub step_count: usize,
}

/// Bounds on the nodes of a layer, which determine the format that holds their sums.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LayerSize {
    /// The number of nodes before they are merged.
    pub node_count: usize,
    /// The sum of all counts is below 2 to this power.
    pub count_bits: u64,
    /// No dense polynomial has a higher degree.
    pub max_degree: usize,
}

/// The nodes after `step` steps. A state may have several nodes, which are in the same bucket.
pub struct Layer {
    pub step: usize,
    pub partition: Partition,
    pub size: LayerSize,
    pub buckets: Vec<Vec<Chunk>>,
}

#[derive(Default)]
pub struct ChunkPool {
    free_chunks: Mutex<Vec<Vec<u64>>>,
    /// The number of words allocated since the memory budget was last asked.
    new_word_count: AtomicUsize,
}

impl ChunkPool {
    pub fn take(&self) -> Vec<u64> {
        lock(&self.free_chunks).pop().unwrap_or_else(|| {
            self.new_word_count.fetch_add(CHUNK_LENGTH, Relaxed);
            Vec::with_capacity(CHUNK_LENGTH)
        })
    }

    /// Returns a copy of `words` for permanent storage, without spare capacity.
    pub fn copy_words(&self, words: &[u64]) -> Vec<u64> {
        self.new_word_count.fetch_add(words.len(), Relaxed);
        words.to_vec()
    }

    pub fn recycle(&self, mut words: Vec<u64>) {
        words.clear();
        lock(&self.free_chunks).push(words);
    }

    /// Fails if the pool grows and the memory is nearly exhausted.
    pub fn check_memory(&self) -> Result<()> {
        if self.new_word_count.load(Relaxed) < WORDS_PER_REQUEST {
            return Ok(());
        }
        self.new_word_count.store(0, Relaxed);
        memory::check_available(4 * WORDS_PER_REQUEST * size_of::<u64>())
    }
}

/// The sums from which a [`LayerSize`] is computed.
#[derive(Default)]
pub struct SizeAccumulator {
    pub node_count: usize,
    /// The sum of the most significant limbs of all coefficients.
    top_limb_sum: u128,
    max_degree: usize,
}

impl SizeAccumulator {
    #[inline(always)]
    fn add_node(&mut self, format: Format, node: Node) {
        self.node_count += 1;
        if format.degrees != Degrees::Dense {
            self.top_limb_sum += u128::from(node.counts.last().copied().unwrap_or(0));
            return;
        }
        let mut index = format.limb_count - 1;
        while let Some(&top_limb) = node.counts.get(index) {
            self.top_limb_sum += u128::from(top_limb);
            index += format.limb_count;
        }
        if self.max_degree + 1 < format.coefficient_count {
            let last_limb = node.counts.iter().rposition(|&limb| limb != 0).unwrap_or(0);
            let degree = node.degree as usize + last_limb / format.limb_count;
            self.max_degree = self.max_degree.max(degree);
        }
    }

    pub fn add_all(&mut self, other: &Self) {
        self.node_count += other.node_count;
        self.top_limb_sum += other.top_limb_sum;
        self.max_degree = self.max_degree.max(other.max_degree);
    }

    /// `format` is that of the added nodes.
    pub fn get_size(&self, format: Format) -> LayerSize {
        let lower_limb_count = format.limb_count.saturating_sub(1) as u64;
        // The lower limbs of a coefficient are worth less than 1 in its top limb.
        let carry_bound = match lower_limb_count {
            0 => 0,
            _ => self.node_count * format.coefficient_count,
        };
        let top_bits = (BigUint::from(self.top_limb_sum) + carry_bound).bits();
        LayerSize {
            node_count: self.node_count,
            count_bits: lower_limb_count * u64::from(u64::BITS) + top_bits,
            max_degree: self.max_degree,
        }
    }
}

/// Distributes the nodes from one thread to the buckets of the next layer.
pub struct LayerWriter<'a> {
    pool: &'a ChunkPool,
    mask: &'a [u64],
    /// The chunk that each bucket is filling.
    open_chunks: Vec<Vec<u64>>,
    /// Each with the index of its bucket.
    full_chunks: Vec<(usize, Vec<u64>)>,
    pub size: SizeAccumulator,
}

impl<'a> LayerWriter<'a> {
    pub fn new(partition: &'a Partition, pool: &'a ChunkPool) -> Self {
        Self {
            pool,
            mask: &partition.mask,
            open_chunks: vec![Vec::new(); partition.bucket_count],
            full_chunks: Vec::new(),
            size: SizeAccumulator::default(),
        }
    }

    /// `WORDS` is the length of a state.
    #[inline(always)]
    pub fn push<const WORDS: usize>(&mut self, format: Format, node: Node) {
        let mut key = [0; WORDS];
        for (index, word) in key.iter_mut().enumerate() {
            *word = node.state[index] & self.mask[index];
        }
        let bucket = (hash_words(&key) >> 48) as usize & (self.open_chunks.len() - 1);
        let words = &self.open_chunks[bucket];
        if words.capacity() - words.len() < format.node_length() {
            self.open_chunk(bucket);
        }
        format.append_node(node, &mut self.open_chunks[bucket]);
        self.size.add_node(format, node);
    }

    #[cold]
    fn open_chunk(&mut self, bucket: usize) {
        let words = std::mem::replace(&mut self.open_chunks[bucket], self.pool.take());
        self.full_chunks.push((bucket, words));
    }

    /// Appends all chunks, which have `format`, to `buckets`.
    pub fn finish(self, format: Format, buckets: &mut [Vec<Chunk>]) {
        let chunks = self.full_chunks.into_iter().chain(self.open_chunks.into_iter().enumerate());
        for (bucket, words) in chunks.filter(|(_, words)| !words.is_empty()) {
            buckets[bucket].push(Chunk { format, words });
        }
    }
}

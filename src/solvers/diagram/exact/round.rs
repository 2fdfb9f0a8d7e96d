//! One round of the forward pass: each bucket of a layer is merged, takes the steps of its
//! partition, and is distributed to the buckets of the next layer.

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::format::Format;
use super::kernel::{Expansion, Kernel};
use super::layer::{
    CHUNK_LENGTH, Chunk, ChunkPool, Layer, LayerWriter, Partition, SizeAccumulator,
};
use super::planning::{fit_format, plan_format};
use super::table::NodeTable;
use crate::search::SearchContext;
use crate::util::cancellation::Work;
use crate::util::error::Result;
use crate::util::memory;
use crate::util::sync::lock;

/// The next layer is merged whenever this much has been added to it.
const MAX_UNMERGED_BYTES: usize = 3 << 30;

/// Removes nodes from a merged bucket.
pub type BucketFilter<'a> = &'a (dyn Fn(&mut NodeTable, Format) + Sync);

/// The buffers of one thread.
#[derive(Default)]
struct Workspace {
    table: NodeTable,
    successors: NodeTable,
    converted_words: Vec<u64>,
}

/// What all rounds of one pass share.
pub struct RoundRunner<'a> {
    kernel: &'a dyn Kernel,
    context: &'a SearchContext,
    base_format: Format,
    min_objective: Option<i64>,
    /// The merged nodes before each step, if they are stored. States are then not canonicalized.
    history: Option<Vec<Mutex<Vec<Chunk>>>>,
    pool: ChunkPool,
    workspaces: Vec<Mutex<Workspace>>,
}

impl<'a> RoundRunner<'a> {
    pub fn new(
        kernel: &'a dyn Kernel,
        context: &'a SearchContext,
        base_format: Format,
        min_objective: Option<i64>,
        stores_history: bool,
    ) -> Self {
        let create_history = || (0..kernel.get_step_count()).map(|_| Mutex::default()).collect();
        Self {
            kernel,
            context,
            base_format,
            min_objective,
            history: stores_history.then(create_history),
            pool: ChunkPool::default(),
            workspaces: (0..context.threads).map(|_| Mutex::default()).collect(),
        }
    }

    pub fn into_history(self) -> Vec<Vec<Chunk>> {
        self.history.iter().flatten().map(|chunks| std::mem::take(&mut *lock(chunks))).collect()
    }

    /// Takes the steps of the partition of `layer`, and divides the result by `partition`.
    pub fn advance_layer(
        &self,
        layer: Layer,
        partition: Partition,
        filter: BucketFilter,
    ) -> Result<Layer> {
        let format = plan_format(self.kernel, self.base_format, &layer);
        let steps = layer.step..layer.step + layer.partition.step_count;
        let thread_count = self.context.threads.min(layer.buckets.len());
        let inputs = Mutex::new(layer.buckets);
        let mut buckets: Vec<Vec<Chunk>> =
            (0..partition.bucket_count).map(|_| Vec::new()).collect();
        let mut size = SizeAccumulator::default();
        loop {
            let (outputs, unmerged_bytes) =
                (Mutex::new((&mut buckets, &mut size)), AtomicUsize::new(0));
            self.context.run_parallel(thread_count, |thread| {
                let workspace = &mut *lock(&self.workspaces[thread]);
                let mut writer = LayerWriter::new(&partition, &self.pool);
                while unmerged_bytes.load(Relaxed) < MAX_UNMERGED_BYTES {
                    let Some(chunks) = lock(&inputs).pop() else { break };
                    let previous_count = writer.size.node_count;
                    self.load_bucket(chunks, format, workspace)?;
                    filter(&mut workspace.table, format);
                    self.expand_bucket(steps.clone(), format, workspace, &mut writer)?;
                    let word_count =
                        (writer.size.node_count - previous_count) * format.node_length();
                    unmerged_bytes.fetch_add(word_count * size_of::<u64>(), Relaxed);
                }
                let (buckets, size) = &mut *lock(&outputs);
                size.add_all(&writer.size);
                writer.finish(format, buckets);
                Ok(())
            })?;
            let size = size.get_size(format);
            if lock(&inputs).is_empty() {
                return Ok(Layer { step: steps.end, partition, size, buckets });
            }
            self.merge_buckets(&mut buckets, fit_format(self.base_format, &size), &|_, _| {})?;
        }
    }

    /// Merges and filters each of `buckets`. `format` must hold their sums.
    pub fn merge_buckets(
        &self,
        buckets: &mut [Vec<Chunk>],
        format: Format,
        filter: BucketFilter,
    ) -> Result<()> {
        let thread_count = self.context.threads.min(buckets.len());
        let pending = Mutex::new(buckets.iter_mut());
        self.context.run_parallel(thread_count, |thread| {
            let workspace = &mut *lock(&self.workspaces[thread]);
            loop {
                let Some(chunks) = lock(&pending).next() else { return Ok(()) };
                self.load_bucket(std::mem::take(chunks), format, workspace)?;
                filter(&mut workspace.table, format);
                for batch in split_into_batches(&workspace.table, format) {
                    let mut words = self.pool.take();
                    words.extend_from_slice(batch);
                    chunks.push(Chunk { format, words });
                }
            }
        })
    }

    /// Merges `chunks` into the table of `workspace`.
    fn load_bucket(
        &self,
        chunks: Vec<Chunk>,
        format: Format,
        workspace: &mut Workspace,
    ) -> Result<()> {
        let Workspace { table, converted_words, .. } = workspace;
        let node_count = chunks.iter().map(Chunk::node_count).sum();
        memory::check_available(node_count * format.node_length() * size_of::<u64>())?;
        table.reset(node_count);
        for chunk in chunks {
            if chunk.format == format {
                self.kernel.merge_nodes(format, &chunk.words, table);
            } else {
                format.convert_nodes(chunk.format, &chunk.words, converted_words);
                self.kernel.merge_nodes(format, converted_words, table);
            }
            self.poll(chunk.node_count(), format)?;
            self.pool.recycle(chunk.words);
        }
        Ok(())
    }

    /// Takes `steps` from the table of `workspace`, and pushes the last successors to `writer`.
    fn expand_bucket(
        &self,
        steps: std::ops::Range<usize>,
        format: Format,
        workspace: &mut Workspace,
        writer: &mut LayerWriter,
    ) -> Result<()> {
        let Workspace { table, successors, .. } = workspace;
        let (is_canonicalized, min_objective) = (self.history.is_none(), self.min_objective);
        for step in steps.clone() {
            let expansion = Expansion { step, format, is_canonicalized, min_objective };
            let is_last = step + 1 == steps.end;
            if !is_last {
                memory::check_available(2 * size_of_val(&table.words[..]))?;
                successors.reset(2 * table.node_count());
            }
            for batch in split_into_batches(table, format) {
                if let Some(history) = &self.history {
                    let words = self.pool.copy_words(batch);
                    lock(&history[step]).push(Chunk { format, words });
                }
                let successor_count = match is_last {
                    true => self.kernel.expand_into_layer(expansion, batch, writer),
                    false => self.kernel.expand_into_table(expansion, batch, successors),
                };
                self.poll(batch.len() / format.node_length() + successor_count, format)?;
            }
            std::mem::swap(table, successors);
        }
        Ok(())
    }

    /// Accounts for the time and memory of `node_count` nodes.
    fn poll(&self, node_count: usize, format: Format) -> Result<()> {
        self.pool.check_memory()?;
        self.context.stop.poll((node_count * (6 + format.node_length())) as Work)
    }
}

/// Splits the nodes of `table` into slices that each fit in a chunk, or are one node.
fn split_into_batches(table: &NodeTable, format: Format) -> impl Iterator<Item = &[u64]> {
    table.words.chunks((CHUNK_LENGTH / format.node_length()).max(1) * format.node_length())
}

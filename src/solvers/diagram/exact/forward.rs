//! The forward pass, which computes the paths to each state from the root to the last layer.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::format::Format;
use super::kernel::Kernel;
use super::layer::{Chunk, Layer, LayerSize};
use super::layer_file::LayerCheckpoint;
use super::planning::{fit_format, plan_partition};
use super::round::RoundRunner;
use super::table::NodeTable;
use crate::search::{SearchContext, Shard, hash_json};
use crate::solvers::diagram::automaton::hash_words;
use crate::util::error::{Error, ErrorKind, Result};

/// A count is split at the first layer that has this many nodes per shard, or else halfway.
const MIN_NODES_PER_SHARD: usize = 512;
/// The maximum factor by which a layer is expected to exceed the previous one.
const MAX_EXPECTED_GROWTH: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Keeps only the last layer. It honors the shard and the checkpoint of the context.
    Count,
    /// Stores every layer.
    Store,
    /// Stores a pseudorandom part of every layer, of about `width` nodes.
    StoreRestricted { width: usize },
}

pub struct ForwardPass<'a> {
    pub kernel: &'a dyn Kernel,
    pub context: &'a SearchContext,
    /// The format of the root.
    pub format: Format,
    /// Paths of a lower weight may be dropped.
    pub min_objective: Option<i64>,
}

pub struct Diagram {
    /// The nodes before each step, if they are stored.
    pub layers: Vec<Vec<Chunk>>,
    /// The nodes after the last step whose states are accepting.
    pub accepted: Vec<Chunk>,
    /// The number of nodes in the widest layer, before they were merged.
    pub max_width: usize,
}

impl ForwardPass<'_> {
    pub fn run(&self, mode: Mode) -> Result<Diagram> {
        let Self { kernel, context, format, min_objective } = *self;
        let runner = RoundRunner::new(kernel, context, format, min_objective, mode != Mode::Count);
        let max_step_count = if let Mode::StoreRestricted { .. } = mode { 1 } else { usize::MAX };
        let mut layer = self.create_root(max_step_count);
        let mut pending_shard = context.shard.filter(|_| mode == Mode::Count);
        let layer_file = context.get_layer_file().filter(|_| mode == Mode::Count);
        let mut checkpoint = layer_file.map(|file| LayerCheckpoint::new(file, kernel, format));
        if let Some(checkpoint) = &checkpoint
            && let Some(stored) = checkpoint.read_layer(context)?
        {
            (layer, pending_shard) = (stored, None);
        }

        let (mut previous_count, mut max_width) = (layer.size.node_count, 0);
        loop {
            let node_count = layer.size.node_count;
            max_width = max_width.max(node_count);
            let is_halfway = 2 * layer.step >= kernel.get_step_count();
            if let Some(shard) = pending_shard
                .take_if(|shard| is_halfway || node_count >= MIN_NODES_PER_SHARD * shard.count)
            {
                self.restrict_to_shard(&mut layer, shard, &runner)?;
            }
            if layer.step == kernel.get_step_count() {
                break;
            }
            if max_step_count > 1 {
                context.counters.set_progress(layer.step, kernel.get_step_count());
            }
            // The split must not depend on where an earlier run stopped, so it precedes all writes.
            if let (Some(checkpoint), None) = (&mut checkpoint, pending_shard) {
                checkpoint.write_layer_if_due(&layer, context)?;
            }
            context.stop.check()?;
            let growth = (node_count / previous_count.max(1)).clamp(1, MAX_EXPECTED_GROWTH);
            let partition = plan_partition(
                kernel,
                layer.step + layer.partition.step_count,
                max_step_count,
                node_count * growth,
                fit_format(format, &layer.size),
            );
            let (step, bucket_count) = (layer.step, layer.buckets.len());
            let filter = |table: &mut NodeTable, format| {
                if let Mode::StoreRestricted { width } = mode {
                    subsample_nodes(table, format, width.div_ceil(bucket_count), step);
                }
            };
            layer = runner
                .advance_layer(layer, partition, &filter)
                .map_err(|error| add_node_count(error, node_count))?;
            previous_count = node_count;
        }
        runner.merge_buckets(
            &mut layer.buckets,
            fit_format(format, &layer.size),
            &|table, format| {
                table.retain(format, |state| kernel.accepts_state(state));
            },
        )?;
        let accepted = layer.buckets.into_iter().flatten().collect();
        Ok(Diagram { layers: runner.into_history(), accepted, max_width })
    }

    fn create_root(&self, max_step_count: usize) -> Layer {
        let mut words = vec![0; self.format.node_length() - self.format.limb_count];
        words.resize(self.format.node_length(), 1);
        Layer {
            step: 0,
            partition: plan_partition(self.kernel, 0, max_step_count, 1, self.format),
            size: LayerSize { node_count: 1, count_bits: 1, max_degree: 0 },
            buckets: vec![vec![Chunk { format: self.format, words }]],
        }
    }

    /// Keeps the states of `shard`, and records a hash of the whole layer as that of the split.
    fn restrict_to_shard(
        &self,
        layer: &mut Layer,
        shard: Shard,
        runner: &RoundRunner,
    ) -> Result<()> {
        let checksum = AtomicU64::new(0);
        let format = fit_format(self.format, &layer.size);
        runner.merge_buckets(&mut layer.buckets, format, &|table, format| {
            table.retain(format, |state| {
                let hash = hash_words(state);
                checksum.fetch_add(hash, Relaxed);
                shard.contains((hash >> 32) as usize)
            });
        })?;
        let split = (layer.step, layer.size.node_count, checksum.into_inner());
        self.context.counters.record_split(hash_json(&split));
        Ok(())
    }
}

/// Keeps about `width` nodes of `table`, by a hash that `seed` varies.
fn subsample_nodes(table: &mut NodeTable, format: Format, width: usize, seed: usize) {
    let node_count = table.node_count() as u64;
    table.retain(format, |state| {
        (hash_words(&[hash_words(state), seed as u64]) >> 32) % node_count < width as u64
    });
}

/// Adds the size of the current layer to a refusal of memory.
fn add_node_count(error: Error, node_count: usize) -> Error {
    if error.kind() != ErrorKind::Unsupported {
        return error;
    }
    Error::unsupported(format!("the frontier has reached {node_count} states: {}", error.message()))
}

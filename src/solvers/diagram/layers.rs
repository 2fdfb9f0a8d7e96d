//! Builds a restricted decision diagram one layer at a time, merging equal states after each step
//! (Bergman, Cire, van Hoeve and Hooker 2016, "Decision Diagrams for Optimization").
//!
//! A layer is partitioned into buckets by hash, so that each merge stays in the cache and threads
//! share no hash table.

use std::sync::Mutex;

use super::automaton::State;
use crate::search::SearchContext;
use crate::util::cancellation::Work;
use crate::util::error::{Error, Result};
use crate::util::memory::{self, Reservation};
use crate::util::sync::lock;

const TARGET_BUCKET_SIZE: usize = 1 << 14;
const MAX_BUCKETS: usize = 1 << 11;

/// The value that a node keeps of the paths to its state.
pub trait Merge: Clone + Send + Sync {
    /// Combines this with the value of other paths to the same state.
    fn merge(&mut self, other: &Self);
}

/// A state, with the merged value of the paths to it.
#[derive(Clone)]
pub struct Node<S, T> {
    pub state: S,
    pub value: T,
}

type Buckets<S, T> = Vec<Vec<Node<S, T>>>;

/// The nodes after some number of steps. Their states are distinct.
#[derive(Clone)]
pub struct Layer<S, T>(Buckets<S, T>);

impl<S: State, T> Layer<S, T> {
    pub fn new_root(value: T) -> Self {
        Self(vec![vec![Node { state: S::INITIAL, value }]])
    }

    pub fn iter(&self) -> impl Iterator<Item = &Node<S, T>> {
        self.0.iter().flatten()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().flatten().map(|node| &mut node.value)
    }

    pub fn node_count(&self) -> usize {
        count_nodes(&self.0)
    }

    pub fn retain(&mut self, mut predicate: impl FnMut(&Node<S, T>) -> bool) {
        for bucket in &mut self.0 {
            bucket.retain(&mut predicate);
        }
    }

    /// Keeps the `width` nodes with the highest priorities, and returns the highest one dropped.
    pub fn truncate(&mut self, width: usize, get_priority: impl Fn(&T) -> i64) -> Option<i64> {
        if self.node_count() <= width {
            return None;
        }
        let mut priorities = Vec::with_capacity(self.node_count());
        self.iter().for_each(|node| priorities.push(get_priority(&node.value)));
        let (kept, &mut threshold, _) = priorities.select_nth_unstable_by(width, |a, b| b.cmp(a));
        let mut remaining_ties = kept.iter().filter(|&&priority| priority == threshold).count();
        self.retain(|node| {
            let priority = get_priority(&node.value);
            let is_kept_tie = priority == threshold && remaining_ties > 0;
            remaining_ties -= usize::from(is_kept_tie);
            is_kept_tie || priority > threshold
        });
        Some(threshold)
    }
}

fn count_nodes<S, T>(buckets: &Buckets<S, T>) -> usize {
    buckets.iter().map(Vec::len).sum()
}

/// The unmerged successors from one thread. The number of buckets is a power of two.
pub struct Successors<S, T>(Buckets<S, T>);

impl<S: State, T> Successors<S, T> {
    #[inline(always)]
    pub fn push(&mut self, state: S, value: T) {
        let mask = self.0.len() - 1;
        let index = if mask == 0 { 0 } else { (state.compute_hash() >> 48) as usize & mask };
        self.0[index].push(Node { state, value });
    }
}

pub struct LayerBuilder<'a, S, T> {
    context: &'a SearchContext,
    /// One buffer for each thread. The allocations are reused across steps.
    buffers: Vec<Mutex<Successors<S, T>>>,
    /// The number of nodes that the last step put in `buffers`.
    buffered_count: usize,
    /// The highest ratio of successors to nodes so far.
    max_branching_factor: f64,
}

impl<'a, S: State, T: Merge> LayerBuilder<'a, S, T> {
    /// The estimated work to expand one node, and to merge the successors that yield one node.
    const WORK_PER_NODE: Work = 20 + size_of::<Node<S, T>>() as Work / 3;

    pub fn new(context: &'a SearchContext) -> Self {
        let buffers = (0..context.threads).map(|_| Mutex::new(Successors(Vec::new()))).collect();
        Self { context, buffers, buffered_count: 0, max_branching_factor: 2.0 }
    }

    /// Reserves memory for one step from `node_count` nodes: the successors, slack for vector
    /// growth, and the merged layer.
    pub fn reserve_memory(&self, node_count: usize) -> Result<Reservation> {
        let growth_factor = 1.5 * self.max_branching_factor;
        let peak_count = (node_count as f64 * growth_factor) as usize;
        // Even a step that reuses the buffers may grow a vector.
        let new_count = peak_count.saturating_sub(self.buffered_count).max(node_count / 2);
        memory::reserve(new_count * size_of::<Node<S, T>>()).map_err(|error| {
            let cause = error.message();
            Error::unsupported(format!("the frontier has reached {node_count} states: {cause}"))
        })
    }

    /// Replaces `layer` by the merged successors that `expand` pushes for each of its nodes.
    pub fn advance_layer(
        &mut self,
        layer: &mut Layer<S, T>,
        expand: impl Fn(&Node<S, T>, &mut Successors<S, T>) + Sync,
    ) -> Result<()> {
        let (context, node_count) = (self.context, layer.node_count());
        let bucket_count =
            (2 * node_count / TARGET_BUCKET_SIZE).next_power_of_two().min(MAX_BUCKETS);
        let thread_count = context.threads.min(bucket_count);
        context.run_parallel(thread_count, |thread| {
            let mut buffer = lock(&self.buffers[thread]);
            buffer.0.resize_with(bucket_count, Vec::new);
            buffer.0.iter_mut().for_each(Vec::clear);
            for bucket in layer.0.iter().skip(thread).step_by(thread_count) {
                context.stop.poll(bucket.len() as Work * Self::WORK_PER_NODE)?;
                for node in bucket {
                    expand(node, &mut buffer);
                }
            }
            Ok(())
        })?;

        let guards: Vec<_> = self.buffers[..thread_count].iter().map(lock).collect();
        let buffers: Vec<&Buckets<S, T>> = guards.iter().map(|guard| &guard.0).collect();
        self.buffered_count = buffers.iter().map(|buffer| count_nodes(buffer)).sum();
        // The constant keeps the small first layers from dominating the estimate.
        let branching_factor = self.buffered_count as f64 / (node_count + 1000) as f64;
        self.max_branching_factor = self.max_branching_factor.max(branching_factor);

        layer.0.resize_with(bucket_count, Vec::new);
        let outputs: Vec<_> = layer.0.iter_mut().map(Mutex::new).collect();
        context.run_parallel(bucket_count, |index| {
            let mut output = lock(&outputs[index]);
            merge_nodes(buffers.iter().map(|buffer| &buffer[index][..]), &mut output);
            context.stop.poll(output.len() as Work * Self::WORK_PER_NODE)
        })
    }
}

/// Replaces `output` by the nodes of `inputs`, merging the values of equal states with a linear
/// probing table.
fn merge_nodes<'a, S: State + 'a, T: Merge + 'a>(
    inputs: impl Iterator<Item = &'a [Node<S, T>]> + Clone,
    output: &mut Vec<Node<S, T>>,
) {
    const EMPTY_SLOT: u32 = u32::MAX;
    let table_size = (2 * inputs.clone().map(<[_]>::len).sum::<usize>()).next_power_of_two();
    let mut table = vec![EMPTY_SLOT; table_size];
    output.clear();
    for node in inputs.flatten() {
        let mut slot = (node.state.compute_hash() >> 16) as usize & (table_size - 1);
        while output.get(table[slot] as usize).is_some_and(|other| other.state != node.state) {
            slot = (slot + 1) & (table_size - 1);
        }
        match output.get_mut(table[slot] as usize) {
            Some(existing) => existing.value.merge(&node.value),
            None => {
                table[slot] = output.len() as u32;
                output.push(node.clone());
            }
        }
    }
}

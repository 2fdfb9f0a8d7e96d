//! Chooses the partition of a layer and the format of its nodes.
//!
//! States that differ in a bit cannot merge while no step changes that bit. So if a layer is
//! partitioned by such bits, each bucket takes several steps within the cache (Jensen 2003, "A
//! parallel algorithm for the enumeration of self-avoiding polygons on the square lattice").

use super::format::{Degrees, Format};
use super::kernel::Kernel;
use super::layer::{Layer, LayerSize, Partition};
use crate::solvers::diagram::automaton::Grading;

const TARGET_BUCKET_BYTES: usize = 1 << 18;
pub const MAX_BUCKET_COUNT: usize = 1 << 11;
/// The maximum factor by which a bucket can grow before its nodes are distributed again.
const MAX_BUCKET_GROWTH: usize = 64;

/// Partitions a layer of about `node_count` nodes before `step`, for at most `max_step_count` steps.
pub fn plan_partition(
    kernel: &dyn Kernel,
    step: usize,
    max_step_count: usize,
    node_count: usize,
    format: Format,
) -> Partition {
    let byte_count = node_count * format.node_length() * size_of::<u64>();
    let bucket_count = (byte_count / TARGET_BUCKET_BYTES).next_power_of_two().min(MAX_BUCKET_COUNT);
    let max_step_count = max_step_count.min(kernel.get_step_count() - step);
    let mask = vec![u64::MAX; format.state_length];
    let mut partition = Partition { mask, bucket_count, step_count: max_step_count.min(1) };
    let mut growth = 1;
    while partition.step_count < max_step_count
        && let Some(first) = kernel.get_summary(step)
        && let Some(last) = kernel.get_summary(step + partition.step_count - 1)
    {
        let pairs = partition.mask.iter().zip(&last.changed_bits);
        let mask: Vec<u64> = pairs.map(|(kept, changed)| kept & !changed).collect();
        let live_count: u32 = first.live_bits.iter().map(|live| live.count_ones()).sum();
        let kept_count: u32 =
            first.live_bits.iter().zip(&mask).map(|(live, kept)| (live & kept).count_ones()).sum();
        // Each live bit is assumed to have an equal share of the entropy of the layer.
        let is_balanced =
            kept_count * node_count.max(1).ilog2() >= live_count * bucket_count.ilog2();
        growth *= last.max_branching.max(1);
        if !is_balanced || growth > MAX_BUCKET_GROWTH {
            break;
        }
        partition = Partition { mask, bucket_count, step_count: partition.step_count + 1 };
    }
    partition
}

/// Returns the least extension of `base` that holds the nodes of `layer` during the steps of its partition.
pub fn plan_format(kernel: &dyn Kernel, base: Format, layer: &Layer) -> Format {
    let steps = layer.step..layer.step + layer.partition.step_count;
    let mut size = layer.size.clone();
    for step in steps.clone() {
        let Some(summary) = kernel.get_summary(step) else { continue };
        size.max_degree += summary.max_degree;
        // The successors of the last step are stored without being added.
        if step + 1 < steps.end {
            size.count_bits += u64::from(summary.max_branching.next_power_of_two().ilog2());
        }
    }
    if let Grading::Total { upper, .. } = kernel.get_path_grading() {
        size.max_degree = size.max_degree.min(upper);
    }
    fit_format(base, &size)
}

/// Returns the least extension of `base` that holds the merged nodes of a layer of `size`.
pub fn fit_format(base: Format, size: &LayerSize) -> Format {
    let limb_count = size.count_bits.div_ceil(u64::BITS.into()).max(1) as usize;
    Format {
        coefficient_count: if base.degrees == Degrees::Dense { size.max_degree + 1 } else { 1 },
        limb_count: if base.limb_count == 0 { 0 } else { limb_count },
        ..base
    }
}

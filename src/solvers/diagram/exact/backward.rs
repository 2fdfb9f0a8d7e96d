//! The backward pass, which finds the paths of given ranks in a diagram with stored layers.

use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::format::{Degrees, Format, Node};
use super::forward::Diagram;
use super::kernel::Kernel;
use crate::solvers::diagram::automaton::Grading;
use crate::util::cancellation::{Stop, Work};
use crate::util::error::Result;

/// The estimated work to expand one node, and to move one path back by one step.
const WORK_PER_NODE: Work = 30;
const WORK_PER_PATH: Work = 200;

/// The accepted paths with one state, objective and degree.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Terminal<'a> {
    pub objective: i64,
    pub degree: i64,
    state: &'a [u64],
    pub count: BigUint,
}

/// Returns the terminals with the highest objective, in an order that depends on no thread.
pub fn list_best_terminals<'a>(kernel: &dyn Kernel, diagram: &'a Diagram) -> Vec<Terminal<'a>> {
    let accepted_degrees = match kernel.get_path_grading() {
        Grading::Total { lower, upper } => lower as i64..=upper as i64,
        Grading::Statistic | Grading::DenseStatistic { .. } => i64::MIN..=i64::MAX,
    };
    let mut terminals = Vec::new();
    for chunk in &diagram.accepted {
        for node in chunk.format.read_nodes(&chunk.words) {
            for degree in
                (0..chunk.format.coefficient_count).map(|index| node.degree + index as i64)
            {
                let count = chunk.format.get_count(node, degree);
                if count != BigUint::ZERO && accepted_degrees.contains(&degree) {
                    terminals.push(Terminal {
                        objective: node.objective,
                        degree,
                        state: node.state,
                        count,
                    });
                }
            }
        }
    }
    terminals.into_iter().sorted().max_set_by_key(|terminal| terminal.objective)
}

/// An accepted path.
pub struct Path<'a> {
    pub terminal: &'a Terminal<'a>,
    pub labels: Vec<u64>,
}

/// The unknown prefix of a path: the one with `rank` among those with its state, objective and degree.
struct Prefix<'a> {
    state: &'a [u64],
    objective: i64,
    degree: i64,
    rank: BigUint,
}

/// A transition from a stored node.
struct Edge<'a> {
    source: Node<'a>,
    format: Format,
    label: u64,
    weight: i64,
    degree: i64,
}

/// Returns the path of each of `ranks`, which must be below the total count of `terminals`.
pub fn find_paths<'a>(
    kernel: &dyn Kernel,
    diagram: &'a Diagram,
    terminals: &'a [Terminal<'a>],
    ranks: Vec<BigUint>,
    stop: &Stop,
) -> Result<Vec<Path<'a>>> {
    let (mut paths, mut prefixes) = (Vec::new(), Vec::new());
    for mut rank in ranks {
        stop.poll(WORK_PER_PATH)?;
        let terminal = terminals.iter().find(|terminal| is_rank_within(&mut rank, &terminal.count));
        let terminal = terminal.expect("the rank is below the total count");
        let Terminal { state, objective, degree, .. } = *terminal;
        prefixes.push(Prefix { state, objective, degree, rank });
        paths.push(Path { terminal, labels: vec![0; diagram.layers.len()] });
    }
    for step in (0..diagram.layers.len()).rev() {
        let edges = find_incoming_edges(kernel, diagram, step, &prefixes, stop)?;
        for (prefix, path) in prefixes.iter_mut().zip(&mut paths) {
            stop.poll(WORK_PER_PATH)?;
            let edge = edges[prefix.state].iter().find(|edge| {
                let count = edge.format.get_count(edge.source, prefix.degree - edge.degree);
                edge.source.objective + edge.weight == prefix.objective
                    && is_rank_within(&mut prefix.rank, &count)
            });
            let edge = edge.expect("the count of a node is the sum over its predecessors");
            (prefix.state, prefix.objective) = (edge.source.state, edge.source.objective);
            prefix.degree -= edge.degree;
            path.labels[step] = edge.label;
        }
    }
    Ok(paths)
}

/// Whether `rank` is below `count`. If not, it becomes the rank among the remaining paths.
fn is_rank_within(rank: &mut BigUint, count: &BigUint) -> bool {
    let is_within = *rank < *count;
    if !is_within {
        *rank -= count;
    }
    is_within
}

/// Returns the edges at `step` to the state of each of `prefixes`, in a canonical order.
fn find_incoming_edges<'a>(
    kernel: &dyn Kernel,
    diagram: &'a Diagram,
    step: usize,
    prefixes: &[Prefix<'a>],
    stop: &Stop,
) -> Result<FxHashMap<&'a [u64], Vec<Edge<'a>>>> {
    let mut edges: FxHashMap<&[u64], Vec<Edge>> =
        prefixes.iter().map(|prefix| (prefix.state, Vec::new())).collect();
    for chunk in &diagram.layers[step] {
        stop.poll(chunk.node_count() as Work * WORK_PER_NODE)?;
        let format = chunk.format;
        for source in format.read_nodes(&chunk.words) {
            kernel.for_each_transition(step, source.state, &mut |transition| {
                let Some(incoming) = edges.get_mut(transition.target) else { return };
                let (label, is_graded) = (transition.label, format.degrees != Degrees::Absent);
                let weight = if format.has_objective { transition.weight } else { 0 };
                let degree = if is_graded { kernel.get_label_degree(step, label) } else { 0 };
                incoming.push(Edge { source, format, label, weight, degree });
            });
        }
    }
    for incoming in edges.values_mut() {
        incoming.sort_unstable_by_key(|edge| (edge.source.state, edge.source.degree, edge.label));
    }
    Ok(edges)
}

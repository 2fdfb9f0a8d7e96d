//! What the state must remember about one frontier square.
//!
//! The links from earlier squares are the inputs of a minimal automaton. Its states are classes of
//! those inputs that have the same completions. Without rules a class is just a degree.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::graph::{Port, TourGraph};
use super::problem::Visit;
use super::state::{get_end_class, get_other_class};
use super::table::{Transition, TransitionTable, Weight};

/// The rest of a [`Visit`].
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Completion {
    /// The undecided ports.
    pub ports: Vec<Port>,
    /// The weight that no transition has charged yet.
    pub weight: Weight,
    pub inputs: Vec<usize>,
}

/// Reads the link from one earlier square. The input 0 means that there is none, and the input
/// `1 + i` is `links[i]`.
pub struct SquareLayer {
    pub neighbor: usize,
    pub links: Vec<usize>,
    pub table: TransitionTable,
}

/// The first layer has only the class 0.
pub struct SquareAutomaton {
    pub layers: Vec<SquareLayer>,
    /// The completions of each class before each layer, and after the last. An unused class has none.
    pub classes: Vec<Vec<Vec<Completion>>>,
}

impl SquareAutomaton {
    /// `incoming_links` are the sorted links from earlier squares.
    pub fn new(graph: &TourGraph, visits: &[Visit], incoming_links: &[usize]) -> Self {
        let to_completion = |visit: &Visit| Completion {
            ports: visit.ports.into_iter().flatten().collect(),
            weight: visit.weight,
            inputs: visit.inputs.clone(),
        };
        let mut classes = vec![vec![visits.iter().map(to_completion).sorted().collect_vec()]];
        let mut layers = Vec::new();
        let get_neighbor = |link: usize| graph.links[link].ends[0];
        for links in incoming_links.chunk_by(|&a, &b| get_neighbor(a) == get_neighbor(b)) {
            let (table, successors) = build_layer(&classes[layers.len()], links);
            layers.push(SquareLayer {
                neighbor: get_neighbor(links[0]),
                links: links.into(),
                table,
            });
            classes.push(successors);
        }
        Self { layers, classes }
    }

    /// The number of layers that have been read before `step`.
    pub fn get_level(&self, step: usize) -> usize {
        self.layers.partition_point(|layer| layer.neighbor < step)
    }

    /// The completions of each class when the square itself is processed.
    pub fn get_final_classes(&self) -> &[Vec<Completion>] {
        &self.classes[self.layers.len()]
    }
}

/// Returns the transitions from `classes` on `links`, and the classes that they reach.
fn build_layer(
    classes: &[Vec<Completion>],
    links: &[usize],
) -> (TransitionTable, Vec<Vec<Completion>>) {
    let mut distinct: IndexSet<Vec<Completion>, FxBuildHasher> = IndexSet::default();
    let mut table: TransitionTable = Vec::new();
    for completions in classes {
        let find_transition = |input: usize| {
            let (residual, weight) = compute_residual(completions, links, input)?;
            Some(Transition { target: distinct.insert_full(residual).0, weight })
        };
        table.push((0..=links.len()).map(find_transition).collect());
    }

    // The numbering depends on the degree first, so that mirror images number their classes alike.
    let count_open_ports = |index: usize| distinct[index].iter().map(|rest| rest.ports.len()).max();
    let (mut numbers, mut successors) = (vec![0; distinct.len()], Vec::new());
    let (ends, others): (Vec<usize>, Vec<usize>) = (0..distinct.len())
        .sorted_by_key(|&index| std::cmp::Reverse(count_open_ports(index)))
        .partition(|&index| count_open_ports(index) == Some(1));
    let numbered_ends = ends.into_iter().zip((0..).map(get_end_class));
    for (index, class) in numbered_ends.chain(others.into_iter().zip((0..).map(get_other_class))) {
        numbers[index] = class;
        successors.resize(successors.len().max(class + 1), Vec::new());
        successors[class] = distinct[index].clone();
    }
    for transition in table.iter_mut().flatten().flatten() {
        transition.target = numbers[transition.target];
    }
    (table, successors)
}

/// Returns the completions that agree with `input`, and the weight that is moved out of them to
/// make their greatest weight 0.
fn compute_residual(
    completions: &[Completion],
    links: &[usize],
    input: usize,
) -> Option<(Vec<Completion>, Weight)> {
    let get_input = |completion: &Completion| {
        let is_first_port = |&link: &usize| completion.ports.first() == Some(&Port::Link(link));
        links.iter().position(is_first_port).map_or(0, |index| index + 1)
    };
    let mut residual = completions
        .iter()
        .filter(|completion| get_input(completion) == input)
        .cloned()
        .collect_vec();
    let weight = residual.iter().map(|rest| rest.weight).reduce(Weight::max_componentwise)?;
    for completion in &mut residual {
        completion.ports.drain(..input.min(1));
        completion.weight = completion.weight - weight;
    }
    Some((residual, weight))
}

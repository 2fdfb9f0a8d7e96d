//! Heuristic separation of subtour elimination cuts (Dantzig, Fulkerson and Johnson 1954).
//!
//! The candidates are the components that arise as the edges are added in descending order of value.

use itertools::Itertools;

use crate::board::Node;
use crate::encode::Lit;
use crate::encode::circuit::Circuit;
use crate::encode::ilp::{Affine, Row};
use crate::util::cancellation::Stop;
use crate::util::error::Result;

const MIN_VIOLATION: f64 = 0.05;

/// The violated cuts for the `values` of a program whose first columns are the decision variables.
/// A row's columns are numbered from 1, as variables are.
pub fn separate_subtours(circuit: &Circuit, values: &[f64], stop: &Stop) -> Result<Vec<Row>> {
    let point = FractionalTour { circuit, values };
    let mut edges = circuit.edges().collect_vec();
    edges.sort_by(|a, b| point.get_value(b.lit).total_cmp(&point.get_value(a.lit)));
    let mut labels = circuit.graph.nodes().collect_vec();
    let mut components = circuit.graph.nodes().map(|node| vec![node]).collect_vec();
    let mut is_tested = vec![false; labels.len()];
    let mut cuts = Vec::new();
    for edge in edges {
        let (mut kept, mut merged) = (labels[edge.from], labels[edge.to]);
        if kept == merged {
            // A component violates its cut only if the edges of positive value form a cycle in it.
            if point.get_value(edge.lit) > MIN_VIOLATION && !is_tested[kept] {
                is_tested[kept] = true;
                stop.poll(50 * components[kept].len() as u64 + labels.len() as u64)?;
                cuts.extend(point.find_cut(&components[kept], |node| labels[node] == kept));
            }
            continue;
        }
        if components[kept].len() < components[merged].len() {
            (kept, merged) = (merged, kept);
        }
        is_tested[kept] = false;
        for node in std::mem::take(&mut components[merged]) {
            labels[node] = kept;
            components[kept].push(node);
        }
    }
    Ok(cuts)
}

struct FractionalTour<'a> {
    circuit: &'a Circuit,
    values: &'a [f64],
}

impl FractionalTour<'_> {
    /// `lit` is a constant or a decision variable.
    fn get_value(&self, lit: Lit) -> f64 {
        match lit.variable() {
            0 => f64::from(lit == Lit::TRUE),
            variable => self.values[variable as usize - 1],
        }
    }

    /// The cut for a set of nodes, if it is violated. A tour that visits the set enters it and leaves
    /// it, by edges or by its ends, unless it is a cycle that visits nothing else.
    fn find_cut(&self, nodes: &[Node], is_inside: impl Fn(Node) -> bool) -> Option<Row> {
        let Circuit { graph, incident_edges, visited, first, last, .. } = self.circuit;
        let compare = |a: &Lit, b: &Lit| self.get_value(*a).total_cmp(&self.get_value(*b));
        let mut terms = vec![(nodes.iter().map(|&node| visited[node]).max_by(compare)?, -2)];
        if first.iter().all(|&lit| lit == Lit::FALSE) {
            let outside = graph.nodes().filter(|&node| !is_inside(node));
            terms
                .extend([(outside.map(|node| visited[node]).max_by(compare)?, -2), (Lit::TRUE, 2)]);
        }
        for &node in nodes {
            let boundary = incident_edges[node].iter().filter(|&&(other, _)| !is_inside(other));
            let lits = boundary.map(|&(_, lit)| lit).chain([first[node], last[node]]);
            terms.extend(lits.map(|lit| (lit, 1)));
        }
        let slack: f64 =
            terms.iter().map(|&(lit, weight)| weight as f64 * self.get_value(lit)).sum();
        (slack < -MIN_VIOLATION).then(|| Row::nonnegative(Affine::from_literals(0, terms)))
    }
}

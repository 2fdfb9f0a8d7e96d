//! The variables of a tour, and the subtour elimination cuts that its degree constraints lack.

use itertools::Itertools;

use super::lazy::{Cut, LazyConstraint};
use super::{Assignment, Connect, Lit};
use crate::board::{MoveGraph, Node, PathCover};

/// A pair of nodes, and the literal for whether the tour uses it.
#[derive(Clone, Copy, Debug)]
pub struct DirectedEdge {
    pub from: Node,
    pub to: Node,
    pub lit: Lit,
}

#[derive(Debug)]
pub struct Circuit {
    pub graph: MoveGraph,
    /// For each node, its neighbors in ascending order, each with the undirected edge's literal.
    pub incident_edges: Vec<Vec<(Node, Lit)>>,
    pub visited: Vec<Lit>,
    /// Whether each node is the first of the path. All false for a cycle.
    pub first: Vec<Lit>,
    /// Whether each node is the last of the path. All false for a cycle.
    pub last: Vec<Lit>,
    /// The directed moves. Empty if the encoding is undirected.
    pub arcs: Vec<DirectedEdge>,
    /// Whether each node has step number 1. Empty if the encoding is undirected.
    pub roots: Vec<Lit>,
    /// For local search only, the inputs for each node's step number in binary, lowest bit first.
    /// Empty if no rule uses step numbers.
    pub step_bits: Vec<Vec<Lit>>,
    pub connect: Connect,
    /// Whether the tour is a numbered closed path, whose closing move has no edge variable.
    pub has_closing_edge: bool,
    /// Whether a 2-opt exchange preserves all rules and the objective value.
    pub allows_swaps: bool,
}

impl Circuit {
    /// The literal of the undirected edge, which is false if the graph has no such edge.
    pub fn get_edge(&self, a: Node, b: Node) -> Lit {
        let index = self.incident_edges[a].binary_search_by_key(&b, |&(node, _)| node);
        index.map_or(Lit::FALSE, |index| self.incident_edges[a][index].1)
    }

    /// Each undirected edge once, from its lesser node, in ascending order.
    pub fn edges(&self) -> impl Iterator<Item = DirectedEdge> {
        self.incident_edges
            .iter()
            .enumerate()
            .flat_map(|(from, edges)| {
                edges.iter().map(move |&(to, lit)| DirectedEdge { from, to, lit })
            })
            .filter(|edge| edge.from < edge.to)
    }

    /// The path and the cycles of `assignment`, which must satisfy the degree constraints.
    pub fn decode_cover(&self, assignment: &Assignment) -> PathCover<'_> {
        let get_neighbors = |edges: &Vec<(Node, Lit)>| {
            edges
                .iter()
                .filter(|&&(_, lit)| assignment.is_true(lit))
                .map(|&(node, _)| node)
                .collect()
        };
        PathCover::new(
            &self.graph,
            self.incident_edges.iter().map(get_neighbors).collect(),
            self.first.iter().position(|&lit| assignment.is_true(lit)),
        )
    }

    /// A subtour elimination cut for each component of `cover`, if it has at least two: if nodes
    /// inside and outside the component are visited, then an edge leaves it.
    pub fn build_cuts(&self, cover: &PathCover) -> Vec<Cut> {
        let components = cover.components().collect_vec();
        if components.len() < 2 {
            return Vec::new();
        }
        let build_cut = |(component, other): (&[Node], &[Node])| {
            let inner = component[0];
            let mut cut = component
                .iter()
                .flat_map(|&node| &self.incident_edges[node])
                .filter(|&&(neighbor, _)| !cover.are_connected(neighbor, inner))
                .map(|&(_, lit)| lit)
                .collect_vec();
            cut.push(!self.visited[inner]);
            let starts_outside =
                cover.start.is_some_and(|start| !cover.are_connected(start, inner));
            if starts_outside && self.visited[inner] != Lit::TRUE {
                // "The path starts outside" is a weaker premise than "this outer node is visited".
                cut.extend(component.iter().map(|&node| self.first[node]));
            } else {
                cut.push(!self.visited[other[0]]);
            }
            cut
        };
        components.into_iter().circular_tuple_windows().map(build_cut).collect()
    }
}

impl LazyConstraint for Circuit {
    fn separate(&self, assignment: &Assignment) -> Vec<Cut> {
        self.build_cuts(&self.decode_cover(assignment))
    }
}

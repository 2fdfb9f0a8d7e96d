//! Narrows binary step numbers by the distances from clues in the move graph, and by its parity.
//! With unary numbers, unit propagation already implies all this.

use itertools::Itertools;

use super::Lowerer;
use crate::board::{MoveGraph, Node};
use crate::encode::circuit::{Circuit, DirectedEdge};
use crate::encode::{Gates, Lit};
use crate::ground::{Constraint, Term};
use crate::util::error::Result;

/// The limit on the number of nodes times the number of arcs.
const MAX_WORK: usize = 50_000_000;

/// A node that must have a step number, counted from 0.
struct Clue {
    node: Node,
    index: usize,
}

impl Lowerer<'_> {
    /// Excludes the arcs, and fixes the bits and the range of each number, as the clues imply.
    pub(super) fn propagate_clues(&mut self, circuit: &Circuit) -> Result<()> {
        let Circuit { graph, arcs, visited, .. } = circuit;
        let clues = self.list_clues(graph);
        if clues.is_empty() || graph.len() * arcs.len().max(graph.len()) > MAX_WORK {
            return Ok(());
        }
        let layers = self.compute_layers(circuit, &clues)?;
        for &DirectedEdge { from, to, lit } in arcs {
            self.check_limits(0)?;
            if !layers.array_windows().any(|[layer, next]| layer[from] && next[to]) {
                self.formula.add_clause(&[!lit]);
            }
        }
        for node in graph.nodes() {
            self.check_limits(0)?;
            let steps = (1..).zip(&layers).filter(|(_, layer)| layer[node]).map(|(step, _)| step);
            let steps: Vec<i64> = steps.collect();
            let number = self.step_numbers[self.board.index(graph.square(node))].clone();
            for &(bit, weight) in &number.terms {
                if let Ok(is_clear) = steps.iter().map(|step| step & weight == 0).all_equal_value()
                {
                    self.formula.add_clause(&[!visited[node], bit.negated_if(is_clear)]);
                }
            }
            match steps.iter().minmax().into_option() {
                Some((&min, &max)) => self.formula.require(visited[node], number, min, max),
                None => self.formula.add_clause(&[!visited[node]]),
            }
        }
        Ok(())
    }

    fn list_clues(&self, graph: &MoveGraph) -> Vec<Clue> {
        let to_clue = |id| {
            let Constraint::Linear { sum, lower, upper } = &self.ground[id] else { return None };
            let [(Term::Steps(set), 1)] = sum.terms[..] else { return None };
            let square = self.ground.as_constant(set)?.iter(self.board).exactly_one().ok()?;
            (lower == upper && (1..=graph.len() as i64).contains(lower))
                .then(|| Clue { node: graph.node(square), index: *lower as usize - 1 })
        };
        self.ground.top_level_constraints().into_iter().filter_map(to_clue).collect()
    }

    /// For each step, whether each node has it in some walk that passes through all clues in time.
    fn compute_layers(&mut self, circuit: &Circuit, clues: &[Clue]) -> Result<Vec<Vec<bool>>> {
        let node_count = circuit.graph.len();
        let mut is_unclued = vec![true; node_count];
        for clue in clues {
            is_unclued[clue.node] = false;
        }
        let mut layers = vec![is_unclued; node_count];
        for clue in clues {
            layers[clue.index] = circuit.graph.nodes().map(|node| node == clue.node).collect();
        }
        // A tour that may skip squares may end at its last clue.
        let visits_all = circuit.visited.iter().all(|&lit| lit == Lit::TRUE);
        let last_clue_index = clues.iter().map(|clue| clue.index).max().unwrap_or(0);
        let last_required_index = if visits_all { node_count - 1 } else { last_clue_index };
        let forward = (1..node_count).map(|index| (index, index - 1));
        let backward = (0..last_required_index).rev().map(|index| (index, index + 1));
        for (index, adjacent_index) in forward.chain(backward) {
            self.check_limits(0)?;
            let mut is_supported = vec![false; node_count];
            for &DirectedEdge { from, to, .. } in &circuit.arcs {
                let (node, adjacent) = if adjacent_index < index { (to, from) } else { (from, to) };
                is_supported[node] |= layers[index][node] && layers[adjacent_index][adjacent];
            }
            layers[index] = is_supported;
        }
        Ok(layers)
    }
}

//! The products of a tour's degree rows with its links (Sherali and Adams 1990).
//!
//! A visited square uses exactly one pair of its incident edges and ends. With a variable for each
//! pair, every gate that depends on one square's links alone, such as a turn, is a sum of those
//! variables. That is the convex hull at the square.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Lowerer;
use crate::board::Node;
use crate::encode::circuit::Circuit;
use crate::encode::{Formula, Gates, Lit, WeightedSum};
use crate::util::error::Result;

/// With more edges and ends, a node's patterns do not fit in a [`TruthTable`].
const MAX_SLOTS: usize = 16;
/// The rows for larger graphs would slow the relaxation too much.
const MAX_NODES: usize = 4096;

/// The value of a literal in each pattern of a node. Bit 0 is the unvisited node, and the pairs of
/// its slots follow in the order of `array_combinations`.
type TruthTable = u128;

/// The gates that are functions of one node's pattern.
type LocalGates = Vec<(Lit, TruthTable)>;

impl Lowerer<'_> {
    pub(super) fn add_link_pair_cuts(&mut self) -> Result<()> {
        let Some(circuit) = &self.formula.circuit else { return Ok(()) };
        if circuit.graph.len() > MAX_NODES || !self.ground.uses_links() {
            return Ok(());
        }
        let slots = circuit.graph.nodes().map(|node| list_slots(circuit, node)).collect_vec();
        let visited = circuit.visited.clone();
        let local_gates = find_local_gates(&self.formula, &slots, &visited);
        for (slots, visited, gates) in itertools::izip!(slots, visited, local_gates) {
            self.check_limits(0)?;
            if gates.is_empty() {
                continue;
            }
            let pairs = slots.iter().copied().array_combinations::<2>();
            let mut patterns = vec![!visited];
            patterns.extend(pairs.map(|pair| self.formula.and(pair)));
            for (lit, table) in list_slot_tables(&slots).chain(gates) {
                let selected = (0..).zip(&patterns).filter(|&(bit, _)| table >> bit & 1 == 1);
                let terms = selected.map(|(_, &pattern)| (pattern, 1)).chain([(lit, -1)]);
                self.formula.require(Lit::TRUE, WeightedSum::new(0, terms), 0, 0);
            }
        }
        Ok(())
    }
}

/// The literals of which a visited `node` uses exactly two, or none if they are too many.
fn list_slots(circuit: &Circuit, node: Node) -> Vec<Lit> {
    let edges = circuit.incident_edges[node].iter().map(|&(_, lit)| lit);
    let mut slots = edges.chain([circuit.first[node], circuit.last[node]]).collect_vec();
    slots.retain(|&lit| lit != Lit::FALSE);
    if slots.len() <= MAX_SLOTS { slots } else { Vec::new() }
}

fn list_slot_tables(slots: &[Lit]) -> impl Iterator<Item = (Lit, TruthTable)> {
    slots.iter().map(|slot| {
        let pairs = (1..).zip(slots.iter().array_combinations::<2>());
        (*slot, pairs.filter(|(_, pair)| pair.contains(&slot)).map(|(bit, _)| 1u128 << bit).sum())
    })
}

/// For each node, the gates whose inputs depend only on its slots and on whether it is visited.
fn find_local_gates(formula: &Formula, slots: &[Vec<Lit>], visited: &[Lit]) -> Vec<LocalGates> {
    // For each variable, the nodes whose pattern determines it.
    let mut tables: FxHashMap<u32, Vec<(Node, TruthTable)>> = FxHashMap::default();
    for (node, slots) in slots.iter().enumerate().filter(|(_, slots)| !slots.is_empty()) {
        for (lit, table) in list_slot_tables(slots).chain([(visited[node], !1)]) {
            tables.entry(lit.variable()).or_default().push((node, table));
        }
    }
    let mut local_gates = vec![Vec::new(); slots.len()];
    for (output, inputs) in formula.list_or_gates() {
        let get_table = |input: Lit, node: Node| {
            let &(_, table) = tables.get(&input.variable())?.iter().find(|it| it.0 == node)?;
            Some(if input.is_negative() { !table } else { table })
        };
        let candidates = tables.get(&inputs[0].variable()).into_iter().flatten();
        let local = candidates.into_iter().find_map(|&(node, _)| {
            let mut input_tables = inputs.iter().map(|&input| get_table(input, node));
            Some((node, input_tables.try_fold(0, |union, table| Some(union | table?))?))
        });
        if let Some((node, table)) = local {
            tables.insert(output.variable(), vec![(node, table)]);
            local_gates[node].push((output, table));
        }
    }
    local_gates
}

//! Splits the search tree into units, and keeps one of each set of symmetric subtrees.
//!
//! A node whose solutions are invariant under a group assigns one orbit of variables. Only the least
//! assignment of each class is kept, with the size of its class as a weight, under its stabilizer.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::group::Permutation;
use super::propagator::{Branching, Propagator};
use super::tables::{Node, Tables};
use crate::board::bitboard::Bitboard;
use crate::util::cancellation::Stop;
use crate::util::error::Result;

/// The most units, and the most expansions, that are spent on symmetry before any on balance.
const MAX_SYMMETRY_STEPS: usize = 4096;
/// A proper subgroup of at most this order is exploited only as far as the balance needs.
const MAX_MINOR_ORDER: usize = 8;
/// An expansion may add no unit, so their number has a limit of its own.
const EXPANSIONS_PER_UNIT: usize = 8;

pub struct Unit<'a, const W: usize> {
    pub node: Node<W>,
    /// The number of subtrees that this one stands for.
    pub weight: u64,
    /// A group under which the solutions below `node` are invariant.
    stabilizer: Vec<&'a Permutation>,
}

struct Splitter<'a, const W: usize> {
    propagator: Propagator<'a, W>,
    stop: &'a Stop,
    /// The units by their number of candidates, and then from the newest to the oldest.
    queue: BTreeMap<(i64, usize), Unit<'a, W>>,
    insertion_count: usize,
}

/// Returns about `min_count` units or more, unless the tree is smaller. Larger ones come first.
pub fn split_tree<'a, const W: usize>(
    tables: &'a Tables<W>,
    group: &'a [Permutation],
    min_count: usize,
    stop: &'a Stop,
) -> Result<Vec<Unit<'a, W>>> {
    let Some(node) = tables.root else { return Ok(Vec::new()) };
    let propagator = Propagator::new(tables);
    let mut splitter = Splitter { propagator, stop, queue: BTreeMap::new(), insertion_count: 0 };
    // The blockers are placed first, so an orbit must not mix them with other variables.
    let preserves_blockers = |permutation: &&Permutation| {
        tables.blockers.cells().all(|blocker| tables.blockers.contains(permutation[blocker]))
    };
    let stabilizer = group.iter().filter(preserves_blockers).collect_vec();
    let min_major_order = stabilizer.len().clamp(2, MAX_MINOR_ORDER + 1);
    let mut symmetric_units = vec![Unit { node, weight: 1, stabilizer }];
    let mut step_count = 0;
    while let Some(unit) = symmetric_units.pop() {
        step_count += 1;
        let is_major = unit.stabilizer.len() >= min_major_order && step_count <= MAX_SYMMETRY_STEPS;
        if is_major && !unit.node.candidates.is_empty() {
            symmetric_units.extend(splitter.expand_unit(unit)?);
        } else {
            splitter.enqueue_unit(unit);
        }
    }
    let unit_count = splitter.queue.len() + min_count;
    for _ in 0..EXPANSIONS_PER_UNIT * min_count {
        let is_complete = splitter.queue.len() >= unit_count;
        let Some(largest) = splitter.queue.last_entry().filter(|it| it.key().0 > 0 && !is_complete)
        else {
            break;
        };
        let unit = largest.remove();
        for child in splitter.expand_unit(unit)? {
            splitter.enqueue_unit(child);
        }
    }
    Ok(splitter.queue.into_values().rev().collect())
}

impl<'a, const W: usize> Splitter<'a, W> {
    fn enqueue_unit(&mut self, unit: Unit<'a, W>) {
        self.insertion_count += 1;
        self.queue.insert((unit.node.candidates.len(), usize::MAX - self.insertion_count), unit);
    }

    fn expand_unit(&mut self, mut unit: Unit<'a, W>) -> Result<Vec<Unit<'a, W>>> {
        self.propagator.reset_agenda(&unit.node);
        let branching = self.propagator.select_branching(&mut unit.node, 0);
        self.stop
            .poll(5_000 + 10 * std::mem::take(&mut self.propagator.evaluator.evaluation_count))?;
        let Some(branching) = branching else { return Ok(Vec::new()) };
        let mut children = Vec::new();
        match branching.variables.first() {
            Some(variable) if unit.stabilizer.len() > 1 => {
                let orbit = Bitboard::from_iter(
                    unit.stabilizer.iter().map(|permutation| permutation[variable]),
                );
                self.assign_orbit(&unit, unit.node, orbit, &mut children)?;
            }
            _ => self.append_children(&unit, branching, &mut children),
        }
        Ok(children)
    }

    fn append_children(
        &self,
        unit: &Unit<W>,
        branching: Branching<W>,
        children: &mut Vec<Unit<'a, W>>,
    ) {
        let create_unit = |node| Unit { node, weight: unit.weight, stabilizer: Vec::new() };
        let mut node = unit.node;
        for variable in branching.variables.cells().take(branching.width as usize) {
            children.push(create_unit(self.propagator.place_variable(&node, variable)));
            node.candidates.remove(variable);
        }
        children.extend(branching.has_remainder.then(|| create_unit(node)));
    }

    /// Appends the least assignments of `orbit` that extend `node`, a descendant of `parent`.
    fn assign_orbit(
        &self,
        parent: &Unit<'a, W>,
        mut node: Node<W>,
        orbit: Bitboard<W>,
        children: &mut Vec<Unit<'a, W>>,
    ) -> Result<()> {
        for variable in (node.candidates & orbit).cells() {
            self.assign_orbit(
                parent,
                self.propagator.place_variable(&node, variable),
                orbit,
                children,
            )?;
            node.candidates.remove(variable);
        }
        self.stop.poll(100 * parent.stabilizer.len() as u64)?;
        let (assignment, mut stabilizer) = (node.placed & orbit, Vec::new());
        for &permutation in &parent.stabilizer {
            let image =
                Bitboard::from_iter(assignment.cells().map(|variable| permutation[variable]));
            if image == assignment {
                stabilizer.push(permutation);
            } else if image.cells().lt(assignment.cells()) {
                return Ok(());
            }
        }
        let weight = parent.weight * (parent.stabilizer.len() / stabilizer.len()) as u64;
        children.push(Unit { node, weight, stabilizer });
        Ok(())
    }
}

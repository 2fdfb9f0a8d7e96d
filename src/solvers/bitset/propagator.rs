//! Places a variable with forward checking, bounds a node, and selects its branches.
//!
//! A constraint that holds if no further variable becomes true can be violated only by placing one
//! of its variables. So a node examines the constraints of its last variable, and those that its
//! parent left unsatisfied. Each unsatisfied one is a demand: a set of candidates to branch on.

use std::ops::Range;

use super::conflicts::{ConflictGraph, MIN_PARTITIONED_COUNT};
use super::evaluator::Evaluator;
use super::tables::{Node, Tables};
use crate::board::bitboard::Bitboard;

/// Each child places one of the first `width` of `variables`, and excludes the earlier ones.
#[derive(Clone, Copy)]
pub struct Branching<const W: usize> {
    pub variables: Bitboard<W>,
    pub width: i64,
    /// Whether one more child excludes all of `variables`.
    pub has_remainder: bool,
    /// Whether the placed variables alone are a solution.
    pub is_satisfied: bool,
}

impl<const W: usize> Branching<W> {
    #[inline(always)]
    fn new(variables: Bitboard<W>, has_remainder: bool) -> Self {
        Self { variables, width: variables.len(), has_remainder, is_satisfied: false }
    }
}

pub struct Propagator<'a, const W: usize> {
    pub tables: &'a Tables<W>,
    pub graph: ConflictGraph<W>,
    pub evaluator: Evaluator<'a, W>,
    /// A stack with the gate constraints to examine at each node of the current path.
    pub agenda: Vec<usize>,
    /// Whether to branch on the first open cover, and not on the narrowest.
    pub has_static_order: bool,
    /// For each gate constraint, the last `stamp` at which it was pending.
    stamps: Vec<u64>,
    stamp: u64,
    scratch: Vec<i64>,
}

impl<'a, const W: usize> Propagator<'a, W> {
    pub fn new(tables: &'a Tables<W>) -> Self {
        Self {
            tables,
            graph: ConflictGraph::new(tables, Bitboard::EMPTY),
            evaluator: Evaluator::new(&tables.network),
            agenda: Vec::new(),
            has_static_order: false,
            stamps: vec![0; tables.constraints.len()],
            stamp: 0,
            scratch: Vec::new(),
        }
    }

    /// The child of `node` in which the candidate `variable` is true.
    #[inline(always)]
    pub fn place_variable(&self, node: &Node<W>, variable: usize) -> Node<W> {
        let (tables, incidence) = (self.tables, &self.tables.incidences[variable]);
        let placed = node.placed | incidence.singleton;
        let mut excluded = self.graph.neighbors[variable];
        let mut open_covers = node.open_covers - incidence.covers;
        for &index in &incidence.counters {
            let counter = &tables.counters[index];
            let count = counter.mask.sum_weights(placed);
            excluded |= counter.mask.get_heavy_variables(counter.max_count - count + 1);
            if count >= counter.min_count {
                open_covers = open_covers - counter.cover;
            }
        }
        if let Some(&partners) = tables.triples.partners.get(variable) {
            for other in (partners & node.placed).cells() {
                excluded |=
                    tables.triples.get_completions([other.min(variable), other.max(variable)]);
            }
        }
        if let Some(&partners) = tables.quadruples.partners.get(variable) {
            let partners = partners & node.placed;
            let mut earlier = Bitboard::<W>::EMPTY;
            for high in partners.cells() {
                for low in earlier.cells() {
                    let triple =
                        [low.min(variable), variable.max(low).min(high), high.max(variable)];
                    excluded |= tables.quadruples.get_completions(triple);
                }
                earlier |= tables.incidences[high].singleton;
            }
        }
        Node {
            placed,
            candidates: node.candidates - excluded,
            open_covers,
            capacity: node.capacity - 1,
        }
    }

    /// Makes the agenda that of a node without a known parent.
    pub fn reset_agenda(&mut self, node: &Node<W>) {
        let constraints = self.tables.constraints.iter().enumerate();
        self.agenda.clear();
        self.agenda
            .extend(constraints.filter(|(_, it)| it.premise.is_subset(node.placed)).map(|it| it.0));
    }

    /// Replaces what follows the parent's `pending` constraints by the agenda of `child`, which has
    /// placed any `variable`.
    #[inline(always)]
    pub fn push_agenda(&mut self, pending: Range<usize>, child: &Node<W>, variable: Option<usize>) {
        self.agenda.truncate(pending.end);
        self.stamp += 1;
        for &index in &self.agenda[pending.clone()] {
            self.stamps[index] = self.stamp;
        }
        self.agenda.extend_from_within(pending);
        let Some(variable) = variable else { return };
        for &index in &self.tables.incidences[variable].constraints {
            if self.tables.constraints[index].premise.is_subset(child.placed)
                && self.stamps[index] != self.stamp
            {
                self.agenda.push(index);
            }
        }
    }

    /// Removes candidates of `node` that are in no solution, and leaves only its unsatisfied
    /// constraints in the agenda from `agenda_start` on. Returns `None` if it has no solution.
    #[inline(always)]
    pub fn select_branching(
        &mut self,
        node: &mut Node<W>,
        agenda_start: usize,
    ) -> Option<Branching<W>> {
        let tables = self.tables;
        let mut demand = None;
        if self.agenda.len() > agenda_start {
            self.propagate_agenda(node, agenda_start)?;
            demand = self
                .evaluator
                .demands
                .smallest
                .map(|it| Branching::new(it & node.candidates, false));
        }
        if !tables.blockable_pairs.is_empty() {
            if node.candidates.intersects(tables.blockers) {
                return Some(Branching::new(node.candidates & tables.blockers, true));
            }
            if node.placed & tables.blockers != self.graph.placed_blockers {
                self.graph = ConflictGraph::new(tables, node.placed & tables.blockers);
            }
        }
        if !node.open_covers.is_empty() {
            if tables.is_set_cover {
                self.bound_coverage(node)?;
                demand = demand.map(|it| Branching::new(it.variables & node.candidates, false));
            }
            let branching = self.select_cover(node)?;
            demand = demand.filter(|demand| demand.width < branching.width).or(Some(branching));
        }
        let Some(branching) = demand else {
            return Some(Branching { is_satisfied: true, ..Branching::new(node.candidates, true) });
        };
        if branching.variables.intersects(tables.auxiliaries) {
            return Some(Branching::new(branching.variables & tables.auxiliaries, true));
        }
        (branching.width > 0).then_some(branching)
    }

    #[inline(always)]
    fn propagate_agenda(&mut self, node: &mut Node<W>, agenda_start: usize) -> Option<()> {
        self.evaluator.load_assignment(node.placed, node.candidates);
        let mut pending_end = agenda_start;
        for position in agenda_start..self.agenda.len() {
            let index = self.agenda[position];
            let constraint = &self.tables.constraints[index];
            let value = self.evaluator.evaluate_gate(constraint.gate_index);
            if value.is_final && value.default != constraint.value {
                return None;
            }
            if !value.is_final
                && self.evaluator.enforce_value(constraint.gate_index, constraint.value)
            {
                self.agenda[pending_end] = index;
                pending_end += 1;
            }
        }
        self.agenda.truncate(pending_end);
        node.candidates = self.evaluator.candidates;
        if node.capacity == 1 {
            node.candidates = node.candidates & self.evaluator.demands.intersection;
        }
        Some(())
    }

    /// The further weight that the open cover at `index` needs.
    #[inline(always)]
    pub fn get_deficit(&self, node: &Node<W>, index: usize) -> i64 {
        let cover = &self.tables.covers[index];
        if cover.min_count == 1 { 1 } else { cover.min_count - cover.mask.sum_weights(node.placed) }
    }

    /// A lower bound on the number of further variables that the open cover at `index` needs.
    #[inline(always)]
    fn get_needed_count(&self, node: &Node<W>, index: usize) -> i64 {
        let cover = &self.tables.covers[index];
        if cover.min_count == 1 {
            1
        } else {
            cover.mask.bound_needed_count(node.candidates, self.get_deficit(node, index))
        }
    }

    /// The narrowest branching of an open cover, or `None` if one of them cannot be satisfied.
    #[inline(always)]
    fn select_cover(&self, node: &Node<W>) -> Option<Branching<W>> {
        let (mut best_index, mut min_width) = (0, i64::MAX);
        let mut best_clique: Option<Branching<W>> = None;
        for index in node.open_covers.cells() {
            let needed_count = self.get_needed_count(node, index);
            let width = (self.tables.covers[index].mask.variables & node.candidates).len()
                - needed_count
                + 1;
            if width <= 0 || needed_count > node.capacity {
                return None;
            }
            if width < min_width {
                (best_index, min_width) = (index, if self.has_static_order { 0 } else { width });
            }
            if needed_count >= MIN_PARTITIONED_COUNT {
                for partition in &self.graph.partitions[index] {
                    select_clique(partition, node.candidates, needed_count, &mut best_clique)?;
                }
            }
        }
        let variables = self.tables.covers[best_index].mask.variables & node.candidates;
        let width = variables.len() - self.get_needed_count(node, best_index) + 1;
        let branching = Branching { variables, width, has_remainder: false, is_satisfied: false };
        best_clique.filter(|clique| score_clique(clique) < width).or(Some(branching))
    }

    /// Removes the candidates that satisfy too few open covers, even together with the best others.
    #[inline(always)]
    fn bound_coverage(&mut self, node: &mut Node<W>) -> Option<()> {
        // A candidate does not satisfy a cover by itself if that has a counter.
        let mut open_covers = node.open_covers;
        for counter in &self.tables.counters {
            open_covers = open_covers - counter.cover;
        }
        let incidences = &self.tables.incidences;
        self.scratch.clear();
        // A histogram of the coverages, followed by the coverage of each candidate.
        let histogram_size = open_covers.len() as usize + 1;
        self.scratch.resize(histogram_size, 0);
        for variable in node.candidates.cells() {
            let coverage = (incidences[variable].covers & open_covers).len();
            self.scratch[coverage as usize] += 1;
            self.scratch.push(coverage);
        }
        let (histogram, coverages) = self.scratch.split_at(histogram_size);
        let (mut other_count, mut min_coverage) = ((node.capacity - 1).max(0), open_covers.len());
        for (coverage, &count) in histogram.iter().enumerate().rev() {
            min_coverage -= coverage as i64 * count.min(other_count);
            other_count -= count;
            if other_count < 0 {
                // The best candidate that remains has this coverage.
                if (coverage as i64) < min_coverage {
                    return None;
                }
                break;
            }
        }
        if min_coverage > 0 {
            for (variable, &coverage) in node.candidates.cells().zip(coverages) {
                if coverage < min_coverage {
                    node.candidates = node.candidates - incidences[variable].singleton;
                }
            }
        }
        Some(())
    }
}

/// Returns `None` if fewer than `needed_count` cliques of `partition` have candidates. If at most one of
/// those can stay empty, the smallest competes with `best`.
#[inline(always)]
fn select_clique<const W: usize>(
    partition: &[Bitboard<W>],
    candidates: Bitboard<W>,
    needed_count: i64,
    best: &mut Option<Branching<W>>,
) -> Option<()> {
    let (mut slack, mut min_key) = (-needed_count, u64::MAX);
    for (index, &clique) in partition.iter().enumerate() {
        let size = (clique & candidates).len() as u64;
        slack += i64::from(size > 0);
        // An empty clique wraps around to the greatest keys.
        min_key = min_key.min(size.wrapping_sub(1) << 32 | index as u64);
    }
    if (0..=1).contains(&slack) {
        let branching = Branching::new(partition[min_key as u32 as usize] & candidates, slack > 0);
        if best.is_none_or(|best| score_clique(&branching) < score_clique(&best)) {
            *best = Some(branching);
        }
    }
    (slack >= 0).then_some(())
}

/// The remainder of a branching on a clique costs about as much as all its other children.
#[inline(always)]
fn score_clique<const W: usize>(branching: &Branching<W>) -> i64 {
    branching.width << u32::from(branching.has_remainder)
}

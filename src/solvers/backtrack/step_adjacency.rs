//! Propagates that consecutive step numbers are one move apart, and channels them with the links.
//!
//! A cell keeps step k only if one neighbor can have k - 1 and another k + 1. The fixpoint implies
//! the distances in the move graph from every clue, and the parity that a bipartite graph forces.

use super::degree::propagate_degrees;
use super::domains::{Conflict, Domains, PropagationResult};
use super::links::{HalfLink, LinkGraph};
use super::step_set::StepSet;
use crate::board::bitboard::Bitboard;
use crate::board::{Board, MoveGraph};
use crate::model::{Ends, Tour};

/// A link, with the step numbers from which the tour may move along it in each direction.
#[derive(Clone)]
struct StepLink<const W: usize> {
    link: HalfLink,
    outgoing_steps: StepSet<W>,
    incoming_steps: StepSet<W>,
}

/// The steps of a cell for which some neighbors can be its predecessor, and its successor.
#[derive(Clone, Copy)]
struct Support<const W: usize> {
    predecessor: StepSet<W>,
    successor: StepSet<W>,
}

impl<const W: usize> Support<W> {
    const EMPTY: Self = Self { predecessor: StepSet::EMPTY, successor: StepSet::EMPTY };

    /// The steps with a predecessor in one operand and a successor in the other.
    fn join(self, other: Self) -> StepSet<W> {
        (self.predecessor & other.successor) | (self.successor & other.predecessor)
    }

    fn add(&mut self, other: Self) {
        self.predecessor |= other.predecessor;
        self.successor |= other.successor;
    }
}

/// The propagator for a tour of all cells, of which there are at least three.
#[derive(Clone)]
pub struct StepAdjacency<const W: usize> {
    /// Indexed by cell.
    links: Vec<Vec<StepLink<W>>>,
    neighbors: Vec<Bitboard<W>>,
    last_step: i64,
    is_closed: bool,
}

impl<const W: usize> StepAdjacency<W> {
    pub fn new(tour: &Tour, board: &Board, link_graph: &LinkGraph) -> Self {
        let (graph, last_step) = (MoveGraph::new(board, &tour.moves), board.len() as i64);
        let is_closed = tour.ends == Ends::Closed;
        let mut nodes = vec![0; board.area()];
        for node in graph.nodes() {
            nodes[board.index(graph.square(node))] = node;
        }
        let get_departures = |from: usize, to: usize| match graph.has_move(nodes[from], nodes[to]) {
            true => StepSet::up_to(last_step - i64::from(!is_closed)),
            false => StepSet::EMPTY,
        };
        let mut links = vec![Vec::new(); board.area()];
        let mut neighbors = vec![Bitboard::EMPTY; board.area()];
        for cell in 0..board.area() {
            for &link in link_graph.get_incident_links(cell) {
                neighbors[cell].insert(link.target());
                links[cell].push(StepLink {
                    link,
                    outgoing_steps: get_departures(cell, link.target()),
                    incoming_steps: get_departures(link.target(), cell),
                });
            }
        }
        Self { links, neighbors, last_step, is_closed }
    }

    /// For each cell, the other ends of its links.
    pub fn get_neighbors(&self) -> &[Bitboard<W>] {
        &self.neighbors
    }

    /// Allows the move between two cells only from the steps that `get_steps` gives for them.
    pub fn restrict_moves(&mut self, get_steps: impl Fn(usize, usize) -> StepSet<W>) {
        for StepLink { link, outgoing_steps, incoming_steps } in self.links.iter_mut().flatten() {
            *outgoing_steps = *outgoing_steps & get_steps(link.source(), link.target());
            *incoming_steps = *incoming_steps & get_steps(link.target(), link.source());
        }
    }

    /// Propagates adjacency and degrees to a fixpoint. Clears `domains.changed`, and returns the
    /// union of its values.
    pub fn propagate(
        &self,
        graph: &LinkGraph,
        domains: &mut Domains<W>,
    ) -> Result<Bitboard<W>, Conflict> {
        let mut all_changed = Bitboard::EMPTY;
        while !domains.changed.is_empty() {
            remove_assigned_steps(domains)?;
            let changed = propagate_degrees(graph, domains)?;
            all_changed |= changed;
            let pending = changed.cells().fold(changed, |cells, cell| cells | self.neighbors[cell]);
            for cell in pending.cells() {
                self.revise_cell(domains, cell)?;
            }
            if !self.is_closed {
                self.channel_endpoints(domains)?;
            }
        }
        Ok(all_changed)
    }

    #[inline]
    fn get_support(&self, link: &StepLink<W>, neighbor_steps: StepSet<W>) -> Support<W> {
        let departures = neighbor_steps & link.incoming_steps;
        let (mut predecessor, mut successor) = (departures.increment(), neighbor_steps.decrement());
        if self.is_closed {
            if departures.contains(self.last_step) {
                predecessor |= StepSet::single(1);
            }
            if neighbor_steps.contains(1) {
                successor |= StepSet::single(self.last_step);
            }
        }
        Support { predecessor, successor: successor & link.outgoing_steps }
    }

    /// Removes the steps and the links of `cell` that have no support.
    fn revise_cell(&self, domains: &mut Domains<W>, cell: usize) -> PropagationResult {
        let (steps, is_assigned) = (domains.step_sets[cell], domains.has_assigned_step(cell));
        let (mut required, mut optional) = (Support::EMPTY, Support::EMPTY);
        if !self.is_closed {
            (optional.predecessor, optional.successor) =
                (StepSet::single(1), StepSet::single(self.last_step));
        }
        let (mut required_pairs, mut optional_pairs) = (StepSet::EMPTY, StepSet::EMPTY);
        let mut required_count = 0;
        for step_link in &self.links[cell] {
            let link = step_link.link;
            let value = domains.get_links().get_value(link);
            if value == Some(false) {
                continue;
            }
            let support = self.get_support(step_link, domains.step_sets[link.target()]);
            if !steps.intersects(support.predecessor | support.successor) {
                domains.force_link(link, false)?;
            } else if value.is_some() || is_assigned && domains.has_assigned_step(link.target()) {
                domains.force_link(link, true)?;
                required_pairs |= required.join(support);
                required.add(support);
                required_count += 1;
            } else {
                optional_pairs |= optional.join(support);
                optional.add(support);
            }
        }
        let supported = match required_count {
            0 => optional_pairs,
            1 => required.join(optional),
            _ => required_pairs,
        };
        domains.restrict_step_set(cell, supported)
    }

    /// Restricts the endpoints of the links to the cells that can have the first and the last step.
    fn channel_endpoints(&self, domains: &mut Domains<W>) -> PropagationResult {
        let endpoints = domains.get_links().endpoints;
        let first = domains.find_cells_with_step(endpoints.first, 1);
        let last = domains.find_cells_with_step(endpoints.last, self.last_step);
        domains.restrict_first_cell(first)?;
        domains.restrict_last_cell(last)
    }
}

/// Removes the steps of the changed cells that are assigned from all unassigned cells.
fn remove_assigned_steps<const W: usize>(domains: &mut Domains<W>) -> PropagationResult {
    let assigned = domains.changed.cells().filter(|&cell| domains.has_assigned_step(cell));
    let taken = assigned.fold(StepSet::EMPTY, |taken, cell| taken | domains.step_sets[cell]);
    if taken.is_empty() {
        return Ok(());
    }
    for cell in domains.board.cells() {
        if !domains.has_assigned_step(cell) {
            domains.restrict_step_set(cell, domains.step_sets[cell] - taken)?;
        }
    }
    Ok(())
}

//! Domain consistency for the all-different constraint on the step numbers of a tour of all cells
//! (Régin 1994): a cell keeps a step only if some perfect matching pairs them.

use super::domains::{Conflict, Domains, PropagationResult};
use super::step_set::StepSet;
use crate::board::bitboard::Bitboard;

pub fn propagate_all_different<const W: usize>(domains: &mut Domains<W>) -> PropagationResult {
    repair_matching(domains)?;
    let unassigned = domains.board.cells().filter(|&cell| !domains.has_assigned_step(cell));
    let mut remaining = unassigned.fold(StepSet::EMPTY, |all, cell| all | domains.step_sets[cell]);
    while let Some(root) = remaining.min() {
        let component = find_component(domains, root, remaining);
        for step in component.iter() {
            domains.restrict_step_set(domains.matched_cells[step as usize], component)?;
        }
        remaining = remaining - component;
    }
    Ok(())
}

/// Makes `domains.matched_cells` a perfect matching, and keeps the pairs that are still possible.
fn repair_matching<const W: usize>(domains: &mut Domains<W>) -> PropagationResult {
    let (mut free_cells, mut free_steps): (Bitboard<W>, _) = (domains.board, StepSet::EMPTY);
    for (step, &cell) in (1..).zip(&domains.matched_cells[1..]) {
        if free_cells.contains(cell) && domains.step_sets[cell].contains(step) {
            free_cells.remove(cell);
        } else {
            free_steps |= StepSet::single(step);
        }
    }
    for cell in free_cells.cells() {
        let mut explored = StepSet::EMPTY;
        let step = augment_matching(domains, cell, free_steps, &mut explored).ok_or(Conflict)?;
        free_steps = free_steps - StepSet::single(step);
    }
    Ok(())
}

/// Matches `cell` along an augmenting path, and returns the member of `free_steps` at its end.
fn augment_matching<const W: usize>(
    domains: &mut Domains<W>,
    cell: usize,
    free_steps: StepSet<W>,
    explored: &mut StepSet<W>,
) -> Option<i64> {
    let candidates = domains.step_sets[cell] - *explored;
    if let Some(step) = (candidates & free_steps).min() {
        domains.matched_cells[step as usize] = cell;
        return Some(step);
    }
    *explored |= candidates;
    candidates.iter().find_map(|step| {
        let owner = domains.matched_cells[step as usize];
        let end = augment_matching(domains, owner, free_steps, explored)?;
        domains.matched_cells[step as usize] = cell;
        Some(end)
    })
}

/// The strongly connected component of `root` among `steps`, where each step has an edge to all
/// steps that its matched cell can have.
fn find_component<const W: usize>(
    domains: &Domains<W>,
    root: i64,
    steps: StepSet<W>,
) -> StepSet<W> {
    let get_successors = |step: i64| domains.step_sets[domains.matched_cells[step as usize]];
    let mut component = StepSet::single(root);
    let (mut reached, mut frontier) = (component, component);
    while !frontier.is_empty() {
        let next = frontier.iter().fold(StepSet::EMPTY, |next, step| next | get_successors(step));
        frontier = (next & steps) - reached;
        reached |= frontier;
    }
    loop {
        let previous = component;
        for step in (reached - component).iter() {
            if get_successors(step).intersects(component) {
                component |= StepSet::single(step);
            }
        }
        if component == previous {
            return component;
        }
    }
}

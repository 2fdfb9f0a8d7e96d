//! The domains of the search variables, with checkpoints for backtracking.
//!
//! Each cell has a value variable: a kind of piece, or vacant. A tour has one kind, visited, and
//! may also have a step variable for each cell and a Boolean variable for each link.

use super::links::{HalfLink, LinkDomains, LinkGraph};
use super::memo::MemoTable;
use super::step_set::StepSet;
use crate::board::bitboard::Bitboard;
use crate::util::cancellation::Work;

/// The value of a cell that a tour visits.
pub const VISITED: usize = 0;

/// No assignment within the current domains satisfies the constraints.
pub struct Conflict;

pub type PropagationResult = Result<(), Conflict>;

/// Selects a bound of a set variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    /// The cells that are in the set in every solution.
    Lower,
    /// The cells that are not excluded from the set.
    Upper,
}

impl Bound {
    pub fn opposite(self) -> Self {
        match self {
            Self::Lower => Self::Upper,
            Self::Upper => Self::Lower,
        }
    }
}

/// An inclusive range of integers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Interval {
    pub min: i64,
    pub max: i64,
}

/// The subset of `cells` whose value is in `included_values`. Values index [`Domains::possible`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CellFilter<const W: usize> {
    pub cells: Bitboard<W>,
    pub included_values: Vec<usize>,
    /// All other values.
    pub excluded_values: Vec<usize>,
}

#[derive(Clone)]
pub struct Domains<const W: usize> {
    pub board: Bitboard<W>,
    /// For each value, the cells whose domain contains it. The last value is vacant.
    pub possible: Vec<Bitboard<W>>,
    /// The bounds on each cell's step number, conditional on its being visited. Empty if no
    /// constraint uses step numbers.
    pub steps: Vec<Interval>,
    /// The steps that each cell can have, of which `steps` are the extremes. Empty unless the tour
    /// visits all cells of a small board.
    pub step_sets: Vec<StepSet<W>>,
    /// The cell of each step in the last matching. It is a warm start, so no level restores it.
    pub matched_cells: Vec<usize>,
    /// `None` if there are no step sets, and no constraint uses links.
    pub links: Option<Box<LinkDomains<W>>>,
    /// The cells with a domain reduction that has not been propagated. A link counts for both ends.
    pub changed: Bitboard<W>,
    /// Every change of a domain invalidates it.
    pub memo: MemoTable,
    /// The estimated cost of the constraints that were propagated since it was last reset.
    pub work: Work,
    saved_possible: Vec<Bitboard<W>>,
    saved_steps: Vec<Interval>,
    saved_step_sets: Vec<StepSet<W>>,
}

impl<const W: usize> Domains<W> {
    pub fn new(
        board: Bitboard<W>,
        possible: Vec<Bitboard<W>>,
        steps: Vec<Interval>,
        links: Option<Box<LinkDomains<W>>>,
    ) -> Self {
        let (saved_possible, saved_steps) = (Vec::new(), Vec::new());
        Self {
            board,
            possible,
            steps,
            step_sets: Vec::new(),
            matched_cells: Vec::new(),
            links,
            changed: board,
            memo: MemoTable::default(),
            work: 0,
            saved_possible,
            saved_steps,
            saved_step_sets: Vec::new(),
        }
    }

    /// Gives each cell the set of all steps. Requires root domains with steps, and no vacant cell.
    pub fn create_step_sets(&mut self) {
        self.step_sets = vec![StepSet::up_to(self.board.len()); self.steps.len()];
        self.matched_cells = vec![0; self.board.len() as usize + 1];
    }

    /// Saves the domains, which must be at a propagation fixpoint.
    pub fn push_level(&mut self) {
        self.saved_possible.extend_from_slice(&self.possible);
        self.saved_steps.extend_from_slice(&self.steps);
        self.saved_step_sets.extend_from_slice(&self.step_sets);
        if let Some(links) = &mut self.links {
            links.push_level();
        }
    }

    /// Restores the domains of the matching [`Self::push_level`].
    pub fn pop_level(&mut self) {
        fn pop_into<T: Copy>(saved: &mut Vec<T>, current: &mut [T]) {
            let start = saved.len() - current.len();
            current.copy_from_slice(&saved[start..]);
            saved.truncate(start);
        }
        pop_into(&mut self.saved_possible, &mut self.possible);
        pop_into(&mut self.saved_steps, &mut self.steps);
        pop_into(&mut self.saved_step_sets, &mut self.step_sets);
        if let Some(links) = &mut self.links {
            links.pop_level();
        }
        self.changed = Bitboard::EMPTY;
        self.memo.invalidate();
    }

    /// The size of the saved levels.
    pub fn get_trail_bytes(&self) -> usize {
        size_of_val(self.saved_possible.as_slice())
            + size_of_val(self.saved_steps.as_slice())
            + size_of_val(self.saved_step_sets.as_slice())
    }

    pub fn vacant_value(&self) -> usize {
        self.possible.len() - 1
    }

    /// The minimum value in the domain of `cell`.
    pub fn get_min_value(&self, cell: usize) -> Option<usize> {
        self.possible.iter().position(|cells| cells.contains(cell))
    }

    /// The cells whose domain intersects `values`.
    fn get_cells_with_any(&self, values: &[usize]) -> Bitboard<W> {
        values.iter().fold(Bitboard::EMPTY, |cells, &value| cells | self.possible[value])
    }

    pub fn get_filter_bound(&self, filter: &CellFilter<W>, bound: Bound) -> Bitboard<W> {
        match bound {
            Bound::Lower => filter.cells - self.get_cells_with_any(&filter.excluded_values),
            Bound::Upper => filter.cells & self.get_cells_with_any(&filter.included_values),
        }
    }

    pub fn get_vacant_bound(&self, bound: Bound) -> Bitboard<W> {
        let (vacant, kinds) = self.possible.split_last().expect("vacant is always a value");
        match bound {
            Bound::Lower => kinds.iter().fold(self.board, |cells, &kind| cells - kind),
            Bound::Upper => *vacant,
        }
    }

    /// A bound on the set of cells that a tour visits.
    pub fn get_visited_bound(&self, bound: Bound) -> Bitboard<W> {
        self.board - self.get_vacant_bound(bound.opposite())
    }

    /// The cells whose domain has more than one value.
    pub fn get_unassigned(&self) -> Bitboard<W> {
        let (mut at_least_one, mut at_least_two) = (Bitboard::EMPTY, Bitboard::EMPTY);
        for &cells in &self.possible {
            at_least_two |= at_least_one & cells;
            at_least_one |= cells;
        }
        at_least_two
    }

    /// Sets the membership of `cells` in `filter` to `is_member`.
    pub fn force_filter(
        &mut self,
        filter: &CellFilter<W>,
        cells: Bitboard<W>,
        is_member: bool,
    ) -> PropagationResult {
        let (supported, removed_values) = if is_member {
            let supported = self.get_cells_with_any(&filter.included_values) & filter.cells;
            (supported, &filter.excluded_values)
        } else {
            let supported =
                self.get_cells_with_any(&filter.excluded_values) | (cells - filter.cells);
            (supported, &filter.included_values)
        };
        if !cells.is_subset(supported) {
            return Err(Conflict);
        }
        for &value in removed_values {
            self.remove_value(value, cells & filter.cells);
        }
        Ok(())
    }

    /// Assigns `value` to `cells` if `is_equal`, and otherwise removes it from their domains.
    pub fn force_value(
        &mut self,
        value: usize,
        cells: Bitboard<W>,
        is_equal: bool,
    ) -> PropagationResult {
        for other in 0..self.possible.len() {
            if (other == value) != is_equal {
                self.remove_value(other, cells);
            }
        }
        let wiped_out = self.possible.iter().fold(cells, |cells, &possible| cells - possible);
        if wiped_out.is_empty() { Ok(()) } else { Err(Conflict) }
    }

    fn remove_value(&mut self, value: usize, cells: Bitboard<W>) {
        if !self.memo.is_empty() && self.possible[value].intersects(cells) {
            self.memo.invalidate();
        }
        self.changed |= self.possible[value] & cells;
        self.possible[value] = self.possible[value] - cells;
    }

    /// Intersects the step bounds of `cell` with `min..=max`. If that is empty, `cell` is vacant.
    pub fn restrict_step(&mut self, cell: usize, min: i64, max: i64) -> PropagationResult {
        let old = self.steps[cell];
        let new = Interval { min: old.min.max(min), max: old.max.min(max) };
        if new.min > new.max {
            return self.force_value(self.vacant_value(), Bitboard::single(cell), true);
        }
        if new == old {
            return Ok(());
        }
        if !self.step_sets.is_empty() {
            let allowed = StepSet::up_to(new.max) - StepSet::up_to(new.min - 1);
            return self.restrict_step_set(cell, allowed);
        }
        self.set_step_bounds(cell, new);
        Ok(())
    }

    /// Intersects the step set of `cell` with `allowed`.
    #[inline]
    pub fn restrict_step_set(&mut self, cell: usize, allowed: StepSet<W>) -> PropagationResult {
        let steps = self.step_sets[cell] & allowed;
        if steps != self.step_sets[cell] {
            let (min, max) = steps.min().zip(steps.max()).ok_or(Conflict)?;
            self.step_sets[cell] = steps;
            self.set_step_bounds(cell, Interval { min, max });
        }
        Ok(())
    }

    fn set_step_bounds(&mut self, cell: usize, bounds: Interval) {
        self.steps[cell] = bounds;
        self.changed.insert(cell);
        self.memo.invalidate();
    }

    pub fn has_assigned_step(&self, cell: usize) -> bool {
        self.steps[cell].min == self.steps[cell].max
    }

    /// The members of `cells` whose domain contains `step`, which is at most the number of cells.
    pub fn find_cells_with_step(&self, mut cells: Bitboard<W>, step: i64) -> Bitboard<W> {
        for cell in cells.cells() {
            let has_step = match self.step_sets.get(cell) {
                Some(steps) => steps.contains(step),
                None => (self.steps[cell].min..=self.steps[cell].max).contains(&step),
            };
            if !has_step {
                cells.remove(cell);
            }
        }
        cells
    }

    /// The link domains. Requires a model that uses links.
    pub fn get_links(&self) -> &LinkDomains<W> {
        self.links.as_ref().expect("the model uses links")
    }

    fn get_links_mut(&mut self) -> &mut LinkDomains<W> {
        self.links.as_mut().expect("the model uses links")
    }

    /// Assigns `is_used` to the variable of `link`.
    pub fn force_link(&mut self, link: HalfLink, is_used: bool) -> PropagationResult {
        match self.get_links().get_value(link) {
            Some(value) if value == is_used => {}
            Some(_) => return Err(Conflict),
            None => {
                self.get_links_mut().assign(link, is_used);
                self.changed.insert(link.source());
                self.changed.insert(link.target());
                self.memo.invalidate();
            }
        }
        Ok(())
    }

    /// Assigns `is_used` to the link in `direction` at each of `cells`.
    pub fn force_links(
        &mut self,
        graph: &LinkGraph,
        direction: usize,
        cells: Bitboard<W>,
        is_used: bool,
    ) -> PropagationResult {
        let links = self.get_links();
        let pending = if is_used {
            cells - links.required[direction]
        } else {
            cells & links.possible[direction]
        };
        for cell in pending.cells() {
            let link = graph.find_link_in_direction(cell, direction).ok_or(Conflict)?;
            self.force_link(link, is_used)?;
        }
        Ok(())
    }

    /// Restricts the first cell of a tour that is not closed to `cells`.
    pub fn restrict_first_cell(&mut self, cells: Bitboard<W>) -> PropagationResult {
        let old = self.get_links().endpoints.first;
        self.get_links_mut().endpoints.first = old & cells;
        self.record_endpoint_change(old, old & cells)
    }

    /// Restricts the last cell of a tour that is not closed to `cells`.
    pub fn restrict_last_cell(&mut self, cells: Bitboard<W>) -> PropagationResult {
        let old = self.get_links().endpoints.last;
        self.get_links_mut().endpoints.last = old & cells;
        self.record_endpoint_change(old, old & cells)
    }

    fn record_endpoint_change(&mut self, old: Bitboard<W>, new: Bitboard<W>) -> PropagationResult {
        if new != old {
            self.changed |= old;
            self.memo.invalidate();
        }
        if new.is_empty() { Err(Conflict) } else { Ok(()) }
    }
}

//! Lowers each ground constraint, once, into the [`Formula`].

mod attack_counts;
mod attacks;
mod connectivity;
mod constraints;
mod contraction;
mod cuts;
mod elimination;
mod rays;
mod sets;
mod steps;
mod steps_clues;
mod structure;
mod symmetry;
mod tour;
mod tour_cuts;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::limits::{check_memory, check_size};
use super::{Encodings, Formula, Gates, Lit, WeightedSum};
use crate::analysis::{PairExclusion, Structure};
use crate::board::{Board, Move, MoveGraph, Square, SquareSet};
use crate::ground::Atom;
use crate::ground::{ConstraintId, Domain, Ground, SetId};
use crate::model::Puzzle;
use crate::symmetry::Symmetries;
use crate::util::cancellation::Stop;
use crate::util::error::Result;

/// The limit on decision variables: squares times kinds, or the edges of a tour's move graph.
const MAX_ATOMS: u64 = 10_000_000;
/// The limit on literal occurrences in all constraints.
const MAX_LITERALS: u64 = 150_000_000;
/// Estimated memory for a literal occurrence, with its share of the clause and gate tables.
const BYTES_PER_LITERAL: u64 = 12;
/// Estimated memory for a decision variable, and for an entry of a cache or a graph.
const BYTES_PER_ENTRY: u64 = 48;
/// [`Lowerer::poll`] checks the limits once in this many calls.
const POLL_INTERVAL: u32 = 1024;

/// The back end that consumes the formula. Some default encodings depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Cnf,
    Ilp,
    /// A network of threshold gates and linear constraints, for local search on placements.
    Network,
}

/// The inputs that determine a formula.
#[derive(Clone, Copy)]
pub struct Lowering<'a> {
    pub puzzle: &'a Puzzle,
    pub ground: &'a Ground,
    pub structure: &'a Structure,
    /// Symmetries that may be broken. The formula keeps at least one solution of each orbit.
    pub symmetries: Option<&'a Symmetries>,
    pub encodings: Encodings,
    pub target: Target,
    /// Whether the solver adds the cuts of [`Formula::separate`].
    pub allows_cuts: bool,
    pub stop: &'a Stop,
}

/// The membership literal of each square. An absent square is not a member.
type Members = FxHashMap<Square, Lit>;

struct Lowerer<'a> {
    input: Lowering<'a>,
    board: &'a Board,
    ground: &'a Ground,
    formula: Formula,
    /// The literal of each kind on each cell, at `cell index * kind count + kind`.
    cell_literals: Vec<Lit>,
    /// The step number of each cell, if a rule or the objective uses step numbers.
    step_numbers: Vec<WeightedSum>,
    reified_constraints: FxHashMap<ConstraintId, Lit>,
    supports: FxHashMap<SetId, SquareSet>,
    intersection_members: FxHashMap<(SetId, Square), Lit>,
    /// The sets that are encoded for all squares at once: attacks, neighbors and reachability.
    materialized_sets: FxHashMap<SetId, Rc<Members>>,
    /// The squares that a blocked move reaches from the pieces of a domain.
    move_targets: FxHashMap<(Move, Domain), Members>,
    /// The index of each clause that forbids a pair of an exclusion, if cuts may subsume it.
    conflict_clauses: Vec<(PairExclusion, usize)>,
    /// The total number of entries in the membership caches above and in move graphs.
    table_entry_count: u64,
    /// The memory use up to which no further memory check is needed.
    approved_bytes: u64,
    poll_count: u32,
}

impl Lowering<'_> {
    /// Refuses a board that is too large to encode, in constant time.
    pub fn check_size_limit(puzzle: &Puzzle) -> Result<()> {
        check_size(estimate_atom_count(puzzle), MAX_ATOMS, "variables")
    }

    pub fn build_formula(self) -> Result<Formula> {
        Self::check_size_limit(self.puzzle)?;
        check_memory(estimate_atom_count(self.puzzle) * BYTES_PER_ENTRY)?;
        let mut lowerer = Lowerer::new(self);
        lowerer.declare_cells()?;
        let classes = lowerer.contract_classes()?;
        match &self.puzzle.tour {
            Some(tour) => lowerer.lower_tour(tour)?,
            None => lowerer.require_at_most_one_kind()?,
        }
        lowerer.lower_structure()?;
        for &constraint in &self.structure.residual_constraints {
            if classes.as_ref().is_none_or(|classes| !classes.subsumed.contains(&constraint)) {
                lowerer.require(Lit::TRUE, constraint, true)?;
            }
        }
        if let Some(objective) = &self.ground.objective {
            lowerer.formula.objective = Some(lowerer.lower_sum(objective)?);
        }
        lowerer.strengthen_connectivity()?;
        lowerer.add_cuts()?;
        if let Some(symmetries) = self.symmetries {
            lowerer.break_symmetries(symmetries);
        }
        if classes.is_some() {
            lowerer.formula.remove_redundancy(self.stop)?;
        }
        Ok(lowerer.formula)
    }
}

fn estimate_atom_count(puzzle: &Puzzle) -> u64 {
    match &puzzle.tour {
        Some(tour) => MoveGraph::max_edge_count(&puzzle.board, &tour.moves),
        None => (puzzle.board.area() as u64).saturating_mul(puzzle.kind_count() as u64),
    }
}

impl<'a> Lowerer<'a> {
    fn new(input: Lowering<'a>) -> Self {
        Self {
            input,
            board: &input.puzzle.board,
            ground: input.ground,
            formula: Formula::new(input.target == Target::Network),
            cell_literals: Vec::new(),
            step_numbers: Vec::new(),
            reified_constraints: FxHashMap::default(),
            supports: FxHashMap::default(),
            intersection_members: FxHashMap::default(),
            materialized_sets: FxHashMap::default(),
            move_targets: FxHashMap::default(),
            conflict_clauses: Vec::new(),
            table_entry_count: 0,
            approved_bytes: 0,
            poll_count: 0,
        }
    }
}

impl Lowerer<'_> {
    fn declare_cells(&mut self) -> Result<()> {
        let is_constant = !self.ground.full_domain().has_vacant();
        for square in self.board.cells() {
            self.poll()?;
            let is_on_board = self.board.contains(square);
            for kind in 0..self.input.puzzle.kind_count() as u32 {
                let lit = if is_on_board && !is_constant {
                    self.formula.declare(Atom::Occupied(square, kind))
                } else {
                    Lit::constant(is_on_board)
                };
                self.cell_literals.push(lit);
            }
        }
        Ok(())
    }

    fn require_at_most_one_kind(&mut self) -> Result<()> {
        let kind_count = self.input.puzzle.kind_count();
        if kind_count < 2 {
            return Ok(());
        }
        for start in (0..self.cell_literals.len()).step_by(kind_count) {
            self.poll()?;
            let lits = self.cell_literals[start..start + kind_count].iter().copied();
            self.formula.require_count(Lit::TRUE, lits, 0, 1);
        }
        Ok(())
    }

    /// The literals of `kinds` on `square`. At most one is true.
    fn get_kind_literals(
        &self,
        square: Square,
        kinds: Domain,
    ) -> impl Iterator<Item = Lit> + use<'_> {
        let start = self.board.index(square) * self.input.puzzle.kind_count();
        kinds.kinds().map(move |kind| self.cell_literals[start + kind])
    }

    /// A literal that is true if and only if the value of `square` is in `domain`.
    fn encode_in_domain(&mut self, square: Square, domain: Domain) -> Lit {
        let kinds = if domain.has_vacant() { self.ground.full_domain() - domain } else { domain };
        let lits: Vec<Lit> = self.get_kind_literals(square, kinds).collect();
        self.formula.or(lits).negated_if(domain.has_vacant())
    }

    /// Fails on cancellation, or if `planned_literals` more would exceed the size or memory limit.
    fn check_limits(&mut self, planned_literals: u64) -> Result<()> {
        self.input.stop.check()?;
        let literal_count = self.formula.literal_count().saturating_add(planned_literals);
        check_size(literal_count, MAX_LITERALS, "literals")?;
        let bytes = self.formula.estimate_bytes()
            + self.table_entry_count * BYTES_PER_ENTRY
            + planned_literals * BYTES_PER_LITERAL;
        if bytes > self.approved_bytes {
            // A full vector or table doubles, which takes as much memory again.
            check_memory(bytes)?;
            self.approved_bytes = bytes + bytes / 4;
        }
        Ok(())
    }

    /// An amortized [`Self::check_limits`], for loops whose iterations are cheap.
    fn poll(&mut self) -> Result<()> {
        self.poll_count = self.poll_count.wrapping_add(1);
        if self.poll_count.is_multiple_of(POLL_INTERVAL) { self.check_limits(0) } else { Ok(()) }
    }
}

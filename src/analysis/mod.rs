//! The analysis of a puzzle's structure, from which every fast path is chosen.
//!
//! It restates the ground constraints as facts that do not depend on their wording. The conjunction
//! of the facts and the residual constraints is equivalent to the rules.

mod attacks;
mod classes;
mod conflicts;
mod exclusion;
mod lines;
mod pair_patterns;
mod pairs;
mod relations;

pub use classes::{AtomClasses, PieceAtom};
pub use conflicts::ConflictTable;
pub use exclusion::{AttackRange, PairExclusion};
pub use pairs::PairAnalysis;

use crate::board::{Offset, Square};
use crate::ground::{Constraint, ConstraintId, Domain, DomainFilter, Ground};
use crate::model::Puzzle;
use crate::util::error::Result;

/// Every run along `offset` holds from `min_count` to `max_count` pieces in `kinds`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LineLimit {
    pub kinds: Domain,
    /// Always forward.
    pub offset: Offset,
    pub min_count: i64,
    pub max_count: i64,
}

/// The board holds from `min_count` to `max_count` pieces in `kinds`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Total {
    pub kinds: Domain,
    pub min_count: i64,
    pub max_count: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Structure {
    /// Filters that must be empty: forbidden squares, and given pieces.
    pub forbidden: Vec<DomainFilter>,
    pub exclusions: Vec<PairExclusion>,
    pub lines: Vec<LineLimit>,
    /// Only those that `lines` does not imply.
    pub totals: Vec<Total>,
    /// The constraints that the facts above do not subsume.
    pub residual_constraints: Vec<ConstraintId>,
}

impl Structure {
    pub fn new(puzzle: &Puzzle, ground: &Ground) -> Result<Self> {
        let mut structure = Self::default();
        for constraint in ground.top_level_constraints() {
            if let Constraint::Empty(set) = ground[constraint]
                && let Some(filter) = ground.as_filter(set)
            {
                structure.forbidden.push(filter.clone());
            } else {
                structure.residual_constraints.push(constraint);
            }
        }
        structure.extract_limits(&puzzle.board, ground);

        let residual = &mut structure.residual_constraints;
        let mut exclusions = attacks::extract_exclusions(puzzle, ground, residual);
        let pairs = PairAnalysis::new(puzzle, ground, residual);
        residual.retain(|constraint| !pairs.subsumed.contains(constraint));
        exclusions.extend(pairs.exclusions);
        structure.add_exclusions(ground, exclusions);

        structure.tighten_limits(&puzzle.board)?;
        Ok(structure)
    }

    /// The values of `square` that `forbidden` allows.
    pub fn get_domain(&self, square: Square, ground: &Ground) -> Domain {
        let filters = self.forbidden.iter().filter(|filter| filter.squares.contains(square));
        filters.fold(ground.full_domain(), |domain, filter| domain - filter.domain)
    }

    /// `exclusions`, and the at-most-one line limits as exclusions too.
    pub fn all_exclusions(&self) -> impl Iterator<Item = PairExclusion> {
        let at_most_one = self.lines.iter().filter(|line| line.max_count == 1);
        let to_exclusion = |line: &LineLimit| PairExclusion {
            offset: line.offset,
            range: AttackRange::Run,
            first: line.kinds,
            second: line.kinds,
        };
        self.exclusions.iter().copied().chain(at_most_one.map(to_exclusion))
    }

    /// Whether `forbidden` and [`Self::all_exclusions`] are equivalent to the rules.
    pub fn has_only_exclusions(&self) -> bool {
        self.residual_constraints.is_empty()
            && self.totals.is_empty()
            && self.lines.iter().all(|line| (line.min_count, line.max_count) == (0, 1))
    }

    /// The structure in which every constraint is residual.
    pub fn without_inference(ground: &Ground) -> Self {
        Self { residual_constraints: ground.top_level_constraints(), ..Self::default() }
    }
}

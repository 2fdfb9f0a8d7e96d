//! Lowers the [`Structure`](crate::analysis::Structure), so that equivalent models of a puzzle get
//! the same encoding.

use super::Lowerer;
use crate::analysis::{AttackRange, LineLimit, PairExclusion};
use crate::board::{Move, Run, Square};
use crate::encode::{Gates, Lit, Sight};
use crate::ground::Domain;
use crate::util::error::Result;

impl Lowerer<'_> {
    pub(super) fn lower_structure(&mut self) -> Result<()> {
        let structure = self.input.structure;
        for filter in &structure.forbidden {
            for square in filter.squares.iter(self.board) {
                self.poll()?;
                let is_forbidden = self.encode_in_domain(square, filter.domain);
                self.formula.add_clause(&[!is_forbidden]);
            }
        }
        // The union of disjoint groups of kinds that each have the same count in all solutions.
        let mut fixed_kinds = Domain::EMPTY;
        for line in &structure.lines {
            for run in self.board.runs(line.offset) {
                self.check_limits(0)?;
                let min_count = line.min_count.max(self.get_pigeonhole_bound(line, &run));
                let lits = self.encode_count_on(run.squares, line.kinds)?;
                self.formula.require_count(Lit::TRUE, lits, min_count, line.max_count);
            }
            if line.min_count == line.max_count && !fixed_kinds.intersects(line.kinds) {
                fixed_kinds |= line.kinds;
            }
        }
        for total in &structure.totals {
            let lits = self.encode_total_count(total.kinds)?;
            self.formula.require_count(Lit::TRUE, lits, total.min_count, total.max_count);
            if total.min_count == total.max_count && !fixed_kinds.intersects(total.kinds) {
                fixed_kinds |= total.kinds;
            }
        }
        self.formula.has_fixed_size =
            fixed_kinds == self.ground.piece_domain() || !self.ground.full_domain().has_vacant();
        structure.exclusions.iter().try_for_each(|exclusion| self.lower_exclusion(exclusion))
    }

    /// A lower bound on the pieces of `line.kinds` on `run`: the squares that cannot be vacant, less
    /// the most that the limits on the other kinds let those occupy.
    fn get_pigeonhole_bound(&self, line: &LineLimit, run: &Run) -> i64 {
        let structure = self.input.structure;
        let (mut limited_kinds, mut other_capacity) = (line.kinds, 0);
        for other in structure.lines.iter().filter(|other| other.offset == line.offset) {
            if !limited_kinds.intersects(other.kinds) {
                limited_kinds |= other.kinds;
                other_capacity += other.max_count;
            }
        }
        if other_capacity == 0 || structure.forbidden.is_empty() {
            return 0;
        }
        let is_limited = |&&square: &&Square| {
            limited_kinds.is_superset(structure.get_domain(square, self.ground))
        };
        run.squares.iter().filter(is_limited).count() as i64 - other_capacity
    }

    fn lower_exclusion(&mut self, exclusion: &PairExclusion) -> Result<()> {
        if exclusion.range == AttackRange::Leap {
            for from in self.board.squares() {
                self.poll()?;
                for to in self.board.destinations(from, Move::leap(exclusion.offset)) {
                    let first = self.encode_in_domain(from, exclusion.first);
                    let second = self.encode_in_domain(to, exclusion.second);
                    self.forbid_pair(exclusion, first, second);
                }
            }
            return self.check_limits(0);
        }
        let is_mutual = self.is_mutual_exclusion(exclusion);
        for run in self.board.runs(exclusion.offset).iter().filter(|run| run.squares.len() > 1) {
            if is_mutual {
                let first = self.encode_any_on(&run.squares, exclusion.first)?;
                let second = self.encode_any_on(&run.squares, exclusion.second)?;
                self.forbid_pair(exclusion, first, second);
            } else {
                self.lower_exclusion_on_run(run, exclusion)?;
            }
        }
        self.check_limits(0)
    }

    fn forbid_pair(&mut self, exclusion: &PairExclusion, first: Lit, second: Lit) {
        let index = self.formula.clauses().len();
        self.formula.add_clause(&[!first, !second]);
        if self.input.encodings.cuts.is_some() && self.formula.clauses().len() > index {
            self.conflict_clauses.push((*exclusion, index));
        }
    }

    /// Whether the two domains never share a run, so that one variable per run and domain suffices.
    fn is_mutual_exclusion(&self, exclusion: &PairExclusion) -> bool {
        if exclusion.range != AttackRange::Run
            || self.input.encodings.sight.is_some()
            || exclusion.first.intersects(exclusion.second)
        {
            return false;
        }
        let mut excluded_in_reverse = Domain::EMPTY;
        for other in &self.input.structure.exclusions {
            if (other.offset, other.range) == (exclusion.offset, AttackRange::Run)
                && other.second.is_superset(exclusion.first)
            {
                excluded_in_reverse |= other.first;
            }
        }
        excluded_in_reverse.is_superset(exclusion.second)
    }

    fn lower_exclusion_on_run(&mut self, run: &Run, exclusion: &PairExclusion) -> Result<()> {
        let [firsts, seconds] = [exclusion.first, exclusion.second].map(|domain| {
            let squares = run.squares.iter();
            squares.map(|&square| self.encode_in_domain(square, domain)).collect::<Vec<_>>()
        });
        let ray = self.build_ray(run, Move::UNLIMITED, exclusion.range == AttackRange::Next);
        if self.input.encodings.sight == Some(Sight::Pairwise) {
            return self.for_each_pair(&ray, |formula, from, to, between| {
                let pair = [firsts[from], seconds[to]];
                let clause: Vec<Lit> = between.iter().chain(&pair).map(|&lit| !lit).collect();
                formula.add_clause(&clause);
            });
        }
        for (is_reached, second) in self.encode_ray(&ray, &firsts)?.into_iter().zip(seconds) {
            self.forbid_pair(exclusion, is_reached, second);
        }
        Ok(())
    }
}

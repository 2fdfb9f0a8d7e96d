//! Places n + k queens on an n x n board, with at least k pieces that block their lines (Chatham and
//! others 2006). Each of k blockers gets a queen on all four sides, and the rest is a completion.

use fastrand::Rng;
use itertools::{Itertools, iproduct};
use rustc_hash::FxHashSet;

use super::queens::complete_queens;
use crate::analysis::AttackRange;
use crate::board::{Offset, Square};
use crate::ground::Domain;
use crate::model::Placement;
use crate::search::Instance;
use crate::util::cancellation::Stop;
use crate::util::error::Result;

/// The completion needs this many rows, and [`ROWS_PER_EXTRA_QUEEN`] more for each extra queen.
const MIN_SIDE: i64 = 10;
const ROWS_PER_EXTRA_QUEEN: i64 = 6;
/// The number of random crosses that are tried for each extra queen.
const MAX_TRIES: usize = 100;

pub struct BlockedQueens {
    side: i32,
    /// The other of the two kinds is the blocker.
    queen_kind: usize,
    extra_queen_count: usize,
    blocker_count: usize,
}

impl BlockedQueens {
    /// Requires two kinds, of which one must not attack itself along lines, and no rule but totals.
    pub fn recognize(instance: &Instance) -> Option<Self> {
        let (structure, board) = (instance.structure().ok()?, &instance.puzzle.board);
        let queens = structure.exclusions.first()?.first;
        let queen_kind = queens.kinds().exactly_one().ok()?;
        let has_expected_rules = instance.puzzle.kind_count() == 2
            && board.is_rectangle()
            && board.cols() == board.rows()
            && structure.residual_constraints.is_empty()
            && structure.forbidden.is_empty()
            && structure.lines.is_empty()
            && structure.exclusions.iter().all(|exclusion| {
                (exclusion.first, exclusion.second) == (queens, queens)
                    && exclusion.range == AttackRange::Next
                    && Offset::LINES.contains(&exclusion.offset)
            });
        if !has_expected_rules {
            return None;
        }
        let get_min_count = |kind| {
            let total = structure.totals.iter().find(|total| total.kinds == Domain::kind(kind));
            total.map_or(0, |total| total.min_count)
        };
        let side = i64::from(board.rows());
        let extra_queen_count = get_min_count(queen_kind) - side;
        let blocker_count = get_min_count(1 - queen_kind).max(extra_queen_count);
        let is_sparse = extra_queen_count >= 0
            && MIN_SIDE + ROWS_PER_EXTRA_QUEEN * extra_queen_count <= side
            && blocker_count <= side;
        is_sparse.then_some(Self {
            side: board.rows(),
            queen_kind,
            extra_queen_count: extra_queen_count as usize,
            blocker_count: blocker_count as usize,
        })
    }

    /// Returns a candidate solution, which the caller must check.
    pub fn place_pieces(&self, rng: &mut Rng, stop: &Stop) -> Result<Option<Placement>> {
        let (mut given, mut blockers) = (Vec::new(), Vec::new());
        // The rows, the columns and the two families of diagonals that hold a queen.
        let mut used_lines = FxHashSet::default();
        for _ in 0..self.extra_queen_count {
            stop.check()?;
            let mut crosses = std::iter::repeat_with(|| self.draw_cross(rng)).take(MAX_TRIES);
            let is_free = |cross: &Cross| {
                let lines = cross.list_lines();
                lines.iter().all_unique() && !lines.iter().any(|line| used_lines.contains(line))
            };
            let Some(cross) = crosses.find(is_free) else { return Ok(None) };
            used_lines.extend(cross.list_lines());
            given.extend(cross.list_queens());
            blockers.push(Square::new(cross.cols[1], cross.rows[1]));
        }
        let Some(queens) = complete_queens(self.side, given, |_| true, rng, stop)? else {
            return Ok(None);
        };
        let occupied: FxHashSet<Square> = queens.iter().chain(&blockers).copied().collect();
        let squares =
            iproduct!(1..=self.side, 1..=self.side).map(|(row, col)| Square::new(col, row));
        let vacant = squares.filter(|square| !occupied.contains(square));
        blockers.extend(vacant.take(self.blocker_count - self.extra_queen_count));
        let mut placement = vec![queens, blockers];
        placement.swap(0, self.queen_kind);
        Ok(Some(placement))
    }

    fn draw_cross(&self, rng: &mut Rng) -> Cross {
        let [cols, rows] = [(); 2].map(|()| {
            let mut coordinates = [(); 3].map(|()| rng.i32(1..=self.side));
            coordinates.sort_unstable();
            coordinates
        });
        Cross { cols, rows }
    }
}

/// A blocker on the middle column and row, with a queen on each side of it along both.
struct Cross {
    cols: [i32; 3],
    rows: [i32; 3],
}

impl Cross {
    fn list_queens(&self) -> [Square; 4] {
        [(0, 1), (2, 1), (1, 0), (1, 2)]
            .map(|(col, row)| Square::new(self.cols[col], self.rows[row]))
    }

    /// The lines that the queens occupy, each as its direction and its coordinate.
    fn list_lines(&self) -> Vec<(Offset, i32)> {
        let mut lines = Vec::new();
        lines.extend(self.cols.map(|col| (Offset::UP, col)));
        lines.extend(self.rows.map(|row| (Offset::RIGHT, row)));
        for Square { col, row } in self.list_queens() {
            lines.extend([(Offset::DIAGONAL, col - row), (Offset::ANTIDIAGONAL, col + row)]);
        }
        lines
    }
}

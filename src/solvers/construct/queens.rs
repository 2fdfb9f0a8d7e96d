//! Places n pieces on an n x n board with no two on a row, column or diagonal.

use fastrand::Rng;
use itertools::Itertools;

use crate::board::{Offset, Square, SquareSet};
use crate::ground::{Domain, Term};
use crate::search::Instance;
use crate::util::cancellation::{Stop, Work};
use crate::util::error::Result;

/// The number of random columns that the greedy initialization tries before it accepts a conflict.
const MAX_GREEDY_TRIES: usize = 200;
const MAX_RESTARTS: usize = 10;
/// The number of swaps between two cancellation checks.
const POLL_INTERVAL: usize = 4096;
const WORK_PER_SWAP: Work = 50;

/// Whether the rules allow any n-queens solution that respects the given and forbidden squares.
pub fn is_queens_instance(instance: &Instance) -> bool {
    let Ok(structure) = instance.structure() else { return false };
    let board = &instance.puzzle.board;
    let side = i64::from(board.rows());
    instance.puzzle.tour.is_none()
        && instance.puzzle.kind_count() == 1
        && board.cols() == board.rows()
        && !board.wraps()
        && structure.residual_constraints.is_empty()
        && structure.exclusions.is_empty()
        && !structure.lines.is_empty()
        && structure
            .lines
            .iter()
            .all(|line| line.max_count == 1 && Offset::LINES.contains(&line.offset))
        && structure.totals.iter().all(|total| (total.min_count..=total.max_count).contains(&side))
        && structure
            .forbidden
            .iter()
            .all(|filter| filter.squares.stored_len() == filter.squares.len(board))
}

/// If the objective counts pieces, returns its upper bound from one piece per line.
/// Requires [`is_queens_instance`].
pub fn compute_upper_bound(instance: &Instance) -> Result<Option<i64>> {
    let ground = &instance.ground;
    let Some(objective) = &ground.objective else { return Ok(None) };
    let [(Term::Count(set), weight @ 1..)] = objective.terms[..] else { return Ok(None) };
    if ground.as_filter(set).is_none() {
        return Ok(None);
    }
    let mut max_count = ground.max_size(set);
    for line in &instance.structure()?.lines {
        max_count = max_count.min(instance.puzzle.board.run_count(line.offset)? as i64);
    }
    Ok(Some(objective.constant + weight * max_count))
}

/// Returns a candidate solution, which the caller must check. Requires [`is_queens_instance`].
pub fn place_queens(
    instance: &Instance,
    rng: &mut Rng,
    stop: &Stop,
) -> Result<Option<Vec<Square>>> {
    let (board, structure) = (&instance.puzzle.board, instance.structure()?);
    if structure.forbidden.is_empty() && board.holes().is_empty() {
        return Ok(Some(build_explicit_solution(board.rows())));
    }
    let get_squares_without = |value: Domain| {
        let filters = structure.forbidden.iter().filter(|filter| filter.domain.intersects(value));
        SquareSet::union_of(filters.map(|filter| filter.squares.clone()))
    };
    let given = get_squares_without(Domain::VACANT).iter(board).collect_vec();
    let forbidden = get_squares_without(Domain::kind(0));
    let is_allowed = |square| board.contains(square) && !forbidden.contains(square);
    let are_lines_distinct = given.iter().map(|square| square.row).all_unique()
        && given.iter().map(|square| square.col).all_unique();
    if !are_lines_distinct {
        return Ok(None);
    }
    complete_queens(board.rows(), given, is_allowed, rng, stop)
}

/// `given`, and a queen on each row and column that it leaves free, with no two on a diagonal.
pub fn complete_queens(
    side: i32,
    given: Vec<Square>,
    is_allowed: impl Fn(Square) -> bool,
    rng: &mut Rng,
    stop: &Stop,
) -> Result<Option<Vec<Square>>> {
    for _ in 0..MAX_RESTARTS {
        let Some(mut search) = MinConflicts::new(side, &given, &is_allowed) else { break };
        search.assign_greedily(rng);
        if search.repair_conflicts(rng, stop)? {
            let queens = (0..search.rows.len()).map(|queen| search.get_square(queen));
            return Ok(Some(queens.chain(given).collect()));
        }
    }
    Ok(None)
}

/// The explicit solution of Pauls (1874): the even columns and then the odd ones, with a few moved
/// if `side` is 2 or 3 modulo 6.
fn build_explicit_solution(side: i32) -> Vec<Square> {
    let mut even_cols = (2..=side).step_by(2).collect_vec();
    let mut odd_cols = (1..=side).step_by(2).collect_vec();
    match side % 6 {
        2 if side > 2 => {
            odd_cols.swap(0, 1);
            odd_cols[2..].rotate_left(1);
        }
        3 => {
            even_cols.rotate_left(1);
            odd_cols.rotate_left(2);
        }
        _ => {}
    }
    even_cols.into_iter().chain(odd_cols).zip(1..).map(|(col, row)| Square::new(col, row)).collect()
}

/// The number of queens on each diagonal. A forbidden square counts as one conflict.
struct ConflictCounter<F> {
    side: i32,
    queen_counts: Vec<i32>,
    is_allowed: F,
}

impl<F: Fn(Square) -> bool> ConflictCounter<F> {
    fn get_diagonals(&self, square: Square) -> [usize; 2] {
        [square.col + square.row, 3 * self.side + square.col - square.row]
            .map(|diagonal| diagonal as usize)
    }

    /// Returns the number of conflicts that an additional queen on `square` would have.
    fn count_conflicts(&self, square: Square) -> i32 {
        let [falling, rising] = self.get_diagonals(square);
        self.queen_counts[falling]
            + self.queen_counts[rising]
            + i32::from(!(self.is_allowed)(square))
    }

    /// Returns the number of conflicts added.
    fn add_queen(&mut self, square: Square) -> i32 {
        let conflict_count = self.count_conflicts(square);
        for diagonal in self.get_diagonals(square) {
            self.queen_counts[diagonal] += 1;
        }
        conflict_count
    }

    /// Returns the number of conflicts removed.
    fn remove_queen(&mut self, square: Square) -> i32 {
        for diagonal in self.get_diagonals(square) {
            self.queen_counts[diagonal] -= 1;
        }
        self.count_conflicts(square)
    }

    /// Returns the change in the number of conflicts.
    fn move_queens(&mut self, old: [Square; 2], new: [Square; 2]) -> i32 {
        let removed = self.remove_queen(old[0]) + self.remove_queen(old[1]);
        self.add_queen(new[0]) + self.add_queen(new[1]) - removed
    }
}

/// Local search over the permutations of the free columns (Sosič and Gu 1994).
struct MinConflicts<F> {
    /// The column and the row of each queen that is not given.
    cols: Vec<i32>,
    rows: Vec<i32>,
    counter: ConflictCounter<F>,
    /// Contains at least one queen of each conflict, and possibly others.
    worklist: Vec<usize>,
}

impl<F: Fn(Square) -> bool> MinConflicts<F> {
    /// Returns `None` if two `given` queens share a diagonal, or the free lines cannot be paired.
    fn new(side: i32, given: &[Square], is_allowed: F) -> Option<Self> {
        let list_free_lines = |get_line: fn(&Square) -> i32| {
            let occupied = given.iter().map(get_line).sorted().collect_vec();
            (1..=side).filter(|line| occupied.binary_search(line).is_err()).collect_vec()
        };
        let cols = list_free_lines(|square| square.col);
        let rows = list_free_lines(|square| square.row);
        if cols.len() != rows.len() {
            return None;
        }
        let queen_counts = vec![0; 4 * side as usize + 1];
        let mut counter = ConflictCounter { side, queen_counts, is_allowed };
        for &square in given {
            if counter.add_queen(square) > 0 {
                return None;
            }
        }
        Some(Self { cols, rows, counter, worklist: Vec::new() })
    }

    fn get_square(&self, queen: usize) -> Square {
        Square::new(self.cols[queen], self.rows[queen])
    }

    /// Gives each queen in turn a random unused column, without a conflict if possible.
    fn assign_greedily(&mut self, rng: &mut Rng) {
        for queen in 0..self.rows.len() {
            let mut donor = queen;
            for _ in 0..MAX_GREEDY_TRIES {
                donor = rng.usize(queen..self.rows.len());
                if self.counter.count_conflicts(Square::new(self.cols[donor], self.rows[queen]))
                    == 0
                {
                    break;
                }
            }
            self.cols.swap(queen, donor);
            if self.counter.add_queen(self.get_square(queen)) > 0 {
                self.worklist.push(queen);
            }
        }
    }

    /// Swaps the columns of two queens whenever that adds no conflict. Returns whether all
    /// conflicts were removed within the step limit.
    fn repair_conflicts(&mut self, rng: &mut Rng, stop: &Stop) -> Result<bool> {
        for step in 0..10_000 + 100 * self.rows.len() {
            if step % POLL_INTERVAL == 0 {
                stop.poll(POLL_INTERVAL as Work * WORK_PER_SWAP)?;
            }
            if self.worklist.is_empty() {
                return Ok(true);
            }
            let queen = self.worklist.swap_remove(rng.usize(..self.worklist.len()));
            let other = rng.usize(..self.rows.len());
            let old = [self.get_square(queen), self.get_square(other)];
            // A placed queen counts itself once on each of its two diagonals.
            if self.counter.count_conflicts(old[0]) == 2 {
                continue;
            }
            self.worklist.push(queen);
            if other == queen {
                continue;
            }
            let new = [Square::new(old[1].col, old[0].row), Square::new(old[0].col, old[1].row)];
            if self.counter.move_queens(old, new) > 0 {
                self.counter.move_queens(new, old);
            } else {
                self.cols.swap(queen, other);
                self.worklist.push(other);
            }
        }
        Ok(false)
    }
}

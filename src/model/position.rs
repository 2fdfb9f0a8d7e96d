//! An index of a complete placement: its occupied squares, its attacks and a tour's links.

use std::ops::Range;
use std::sync::OnceLock;

use itertools::Itertools;

use super::puzzle::{Piece, Tour};
use super::solution::Placement;
use crate::board::{Board, Move, Offset, Segment, Square, SquareSet, check_square_count};
use crate::util::error::Result;

#[derive(Default)]
pub struct Position {
    /// Each occupied square with its index in its kind's list, sorted by square.
    entries: Vec<(Square, u32)>,
    squares_by_kind: Vec<SquareSet>,
    occupied: SquareSet,
    /// A tour's first square.
    start: Option<Square>,
    /// A tour's moves in order, the closing move included.
    links: Vec<Segment>,
    /// For each of [`Offset::LINES`], the occupied squares sorted by their line.
    squares_by_line: [OnceLock<Vec<Square>>; 4],
}

/// The row, column or diagonal through `square`, on a board without holes or wrap-around.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub square: Square,
    /// One of [`Offset::LINES`].
    pub direction: Offset,
}

/// A piece or a hole, with the line through it in some direction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Obstacle {
    line_id: (i64, i32),
    square: Square,
}

impl Position {
    /// The squares of `placement` must be on the board. A tour also needs [`Self::with_tour`].
    pub fn new(placement: &Placement) -> Self {
        let mut entries = Vec::with_capacity(placement.iter().map(Vec::len).sum());
        for squares in placement {
            entries.extend(squares.iter().copied().zip(0..));
        }
        entries.sort_unstable();
        let occupied: SquareSet = entries.iter().map(|&(square, _)| square).collect();
        let squares_by_kind = match placement.len() {
            1 => vec![occupied.clone()],
            _ => placement.iter().map(|squares| squares.iter().copied().collect()).collect(),
        };
        Self { entries, squares_by_kind, occupied, ..Self::default() }
    }

    /// Adds the links of `path`, which `links`, `turns`, `straights` and `at_step` read.
    pub fn with_tour(self, tour: &Tour, path: &[Square]) -> Self {
        Self { start: path.first().copied(), links: tour.segments(path).collect(), ..self }
    }

    /// A square that the placement uses more than once.
    pub fn find_duplicate(&self) -> Option<Square> {
        self.entries.windows(2).find(|pair| pair[0].0 == pair[1].0).map(|pair| pair[0].0)
    }

    pub fn occupied(&self) -> &SquareSet {
        &self.occupied
    }

    /// The squares of the pieces of `kinds`.
    pub fn get_squares_of_kinds(&self, kinds: Range<usize>) -> SquareSet {
        if kinds.len() == self.squares_by_kind.len() {
            return self.occupied.clone();
        }
        SquareSet::union_of(self.squares_by_kind[kinds].iter().cloned())
    }

    /// The occupied squares of `line`, in a time that does not depend on its length.
    pub fn get_occupied_on(&self, Line { square, direction }: Line) -> SquareSet {
        let get_line_id =
            |square: &Square| direction.rows * square.col - direction.cols * square.row;
        let index = Offset::LINES.iter().position(|&other| other == direction).expect("a line");
        let squares = self.squares_by_line[index].get_or_init(|| {
            self.entries.iter().map(|entry| entry.0).sorted_unstable_by_key(get_line_id).collect()
        });
        let line_id = get_line_id(&square);
        let start = squares.partition_point(|other| get_line_id(other) < line_id);
        squares[start..].iter().copied().take_while(|other| get_line_id(other) == line_id).collect()
    }

    /// The step number of `square` on the tour, or 0.
    pub fn get_step(&self, square: Square) -> i64 {
        let found = self.entries.binary_search_by_key(&square, |&(square, _)| square);
        found.map_or(0, |index| i64::from(self.entries[index].1) + 1)
    }

    pub fn links(&self) -> &[Segment] {
        &self.links
    }

    pub fn get_square_at_step(&self, step: i64) -> Option<Square> {
        match step {
            1 => self.start,
            _ if (2..=self.entries.len() as i64).contains(&step) => {
                self.links.get(step as usize - 2).map(|&(_, target)| target)
            }
            _ => None,
        }
    }

    /// The squares with two links: those where the direction is kept if `is_straight`, and
    /// otherwise those where it changes.
    pub fn get_interior_squares(&self, is_straight: bool) -> SquareSet {
        let get_direction = |(from, to): Segment| {
            let (cols, rows) = (to.col - from.col, to.row - from.row);
            let divisor = num_integer::gcd(cols, rows).max(1);
            (cols / divisor, rows / divisor)
        };
        let mut squares = Vec::new();
        for (index, &incoming) in self.links.iter().enumerate() {
            let outgoing = self.links[(index + 1) % self.links.len()];
            // Only in a closed tour does the first link continue the last.
            if incoming.1 == outgoing.0
                && (get_direction(incoming) == get_direction(outgoing)) == is_straight
            {
                squares.push(incoming.1);
            }
        }
        squares.into_iter().collect()
    }

    /// Each attack of a piece in `attackers` on a square of `targets`, as (attacker, target).
    pub fn find_attacks(
        &self,
        attackers: &SquareSet,
        targets: &SquareSet,
        board: &Board,
        pieces: &[Piece],
    ) -> Result<Vec<(Square, Square)>> {
        if targets.len(board) == 1 && attackers.len(board) > 1 && self.is_dense(board) {
            let target = targets.iter(board).next().expect("there is one target");
            return Ok(self.find_attacks_on_square(attackers, target, board, pieces));
        }
        let visits_few_squares = attackers.len(board) == 1 && self.is_dense(board);
        if !board.wraps()
            && !visits_few_squares
            && targets.difference(&self.occupied).is_empty(board)
        {
            return Ok(self.find_attacks_on_pieces(attackers, targets, board, pieces));
        }
        let mut attacks = Vec::new();
        for piece in pieces {
            for attacker in
                self.get_squares_of_kinds(piece.kinds.clone()).intersection(attackers).iter(board)
            {
                for piece_move in piece.moves.iter() {
                    for target in board.destinations(attacker, piece_move) {
                        if targets.contains(target) {
                            attacks.push((attacker, target));
                            check_square_count(attacks.len() as u64)?;
                        }
                        if piece.blocked && self.occupied.contains(target) {
                            break;
                        }
                    }
                }
            }
        }
        Ok(attacks)
    }

    /// Whether walking along a line costs less than sorting the pieces.
    fn is_dense(&self, board: &Board) -> bool {
        board.cols().max(board.rows()) as usize <= 4 * self.entries.len()
    }

    /// [`Self::find_attacks`] for one target, by reversing each move from it.
    fn find_attacks_on_square(
        &self,
        attackers: &SquareSet,
        target: Square,
        board: &Board,
        pieces: &[Piece],
    ) -> Vec<(Square, Square)> {
        let mut attacks = Vec::new();
        for piece in pieces {
            let squares_by_color = &self.squares_by_kind[piece.kinds.clone()];
            for piece_move in piece.moves.iter() {
                let sources = board.destinations(target, piece_move.reversed());
                for source in sources.filter(|&source| self.occupied.contains(source)) {
                    let is_piece = squares_by_color.iter().any(|squares| squares.contains(source));
                    if is_piece && attackers.contains(source) {
                        attacks.push((source, target));
                    }
                    if piece.blocked {
                        break;
                    }
                }
            }
        }
        attacks
    }

    /// [`Self::find_attacks`] for occupied `targets` on a board that does not wrap. It visits no empty
    /// square, so its cost does not depend on the board's size.
    fn find_attacks_on_pieces(
        &self,
        attackers: &SquareSet,
        targets: &SquareSet,
        board: &Board,
        pieces: &[Piece],
    ) -> Vec<(Square, Square)> {
        let mut attacks = Vec::new();
        let moves_by_direction = pieces
            .iter()
            .flat_map(|piece| piece.moves.iter().map(move |piece_move| (piece, piece_move)))
            .into_group_map_by(|(_, piece_move)| piece_move.offset.forward());
        for (direction, moves) in moves_by_direction {
            let obstacles = self.sort_obstacles(direction, board);
            for (piece, piece_move) in moves {
                let attackers =
                    self.get_squares_of_kinds(piece.kinds.clone()).intersection(attackers);
                if !piece_move.is_ride() {
                    for attacker in attackers.iter(board) {
                        if let Some(target) = board.neighbor(attacker, piece_move.offset)
                            && targets.contains(target)
                        {
                            attacks.push((attacker, target));
                        }
                    }
                    continue;
                }
                let lines = obstacles.chunk_by(|a, b| a.line_id == b.line_id);
                for line in lines.filter(|line| line.len() > 1) {
                    let mut line = line.iter().map(|obstacle| obstacle.square).collect_vec();
                    if piece_move.offset != direction {
                        line.reverse();
                    }
                    for (index, &attacker) in line.iter().enumerate() {
                        if !board.contains(attacker) || !attackers.contains(attacker) {
                            continue;
                        }
                        for &target in &line[index + 1..] {
                            if !board.contains(target) || !is_in_range(attacker, target, piece_move)
                            {
                                break;
                            }
                            if targets.contains(target) {
                                attacks.push((attacker, target));
                            }
                            if piece.blocked {
                                break;
                            }
                        }
                    }
                }
            }
        }
        attacks
    }

    /// The pieces and holes, sorted by their line in the forward `direction` and then along it.
    fn sort_obstacles(&self, direction: Offset, board: &Board) -> Vec<Obstacle> {
        // A line's id is its point, on the board or off, that is less than one step from an axis.
        let to_obstacle = |square: Square| {
            let step_count = match direction.rows {
                0 => square.col / direction.cols,
                rows => square.row / rows,
            };
            let col = i64::from(square.col) - i64::from(step_count) * i64::from(direction.cols);
            Obstacle { line_id: (col, square.row - step_count * direction.rows), square }
        };
        let squares = self.entries.iter().map(|entry| entry.0).chain(board.holes().iter().copied());
        squares.map(to_obstacle).sorted_unstable().collect()
    }
}

/// Whether `target`, which is on the ray of `ride` from `source`, is within its range.
fn is_in_range(source: Square, target: Square, ride: Move) -> bool {
    let step_count = match ride.offset.rows {
        0 => (target.col - source.col) / ride.offset.cols,
        rows => (target.row - source.row) / rows,
    };
    step_count.unsigned_abs() <= ride.range
}

//! A tour, as a polyline through its squares.

use itertools::iproduct;
use rustc_hash::FxHashMap;
use svg::node::element::Group;

use super::elements::{draw_badge, draw_segments, serialize_all};
use super::{CELL, Canvas, MAX_DETAILED_SIDE, Point};
use crate::board::{Segment, Square};
use crate::draw::palette::{self, BACKGROUND, Rgb};
use crate::model::Tour;
use crate::model::position::Position;

/// The maximum board side at which step numbers are drawn.
const MAX_NUMBERED_SIDE: i64 = 31;
/// The radius of a marked square that has no step number.
const MARK_RADIUS: i64 = 24;

impl Canvas<'_> {
    pub(super) fn draw_tour(&self, tour: &Tour, path: &[Square]) -> Group {
        let segments = tour.segments(path).flat_map(|link| self.split_link(tour, link));
        let has_step_numbers = self.side <= MAX_NUMBERED_SIDE;
        let line = draw_segments(segments, palette::TOUR, if has_step_numbers { 7 } else { 16 });
        let radius = if has_step_numbers { 24 } else { self.font_size / 3 };
        let marks = self.find_marks(tour, path);
        let badges = path.iter().zip(1_usize..).filter_map(|(&square, step)| {
            let end = palette::get_endpoint_color(step, path.len());
            let mark = marks.get(&square).copied();
            let center = self.get_center(square);
            Some(match (has_step_numbers, end) {
                (true, _) => draw_badge(
                    &step.to_string(),
                    center,
                    radius,
                    mark.or(end).unwrap_or(BACKGROUND),
                ),
                (false, Some(end)) => {
                    draw_badge(if step == 1 { "S" } else { "E" }, center, radius, end)
                }
                (false, None) => draw_badge("", center, MARK_RADIUS, mark?),
            })
        });
        Group::new().add(line.set("clip-path", "url(#edge)")).add(serialize_all(badges))
    }

    /// The color of each turn and straight if the model mentions those, and of each step that a clue gives.
    fn find_marks(&self, tour: &Tour, path: &[Square]) -> FxHashMap<Square, Rgb> {
        let (mut marks, angles) = (FxHashMap::default(), self.puzzle.used_angles);
        if self.side > MAX_DETAILED_SIDE {
            return marks;
        }
        let position = Position::new(&vec![path.to_vec()]).with_tour(tour, path);
        for (is_used, is_straight, color) in
            [(angles.turns, false, palette::TURN), (angles.straights, true, palette::STRAIGHT)]
        {
            if is_used {
                let squares = position.get_interior_squares(is_straight);
                marks.extend(squares.iter(self.board).map(|square| (square, color)));
            }
        }
        let clues = self.puzzle.clue_numbers();
        // A grid of weights may agree with a few step numbers by chance.
        let given = (1..).zip(path).filter(|(step, square)| clues.get(square) == Some(step));
        if given.clone().count() == clues.keys().filter(|&&it| self.board.contains(it)).count() {
            marks.extend(given.map(|(_, &square)| (square, palette::CLUE)));
        }
        marks
    }

    /// A link as one segment or, across a wrapped edge, as one that leaves and one that enters.
    fn split_link(&self, tour: &Tour, (from, to): Segment) -> Vec<[Point; 2]> {
        let (start, end) = (self.get_center(from), self.get_center(to));
        let list_shifts = |wraps: bool, length: i64| {
            [0, -length, length].into_iter().take(if wraps { 3 } else { 1 })
        };
        let wrap = self.board.wrap();
        let is_move = |&(x, y): &Point| {
            is_move_offset(tour, (end.0 + x - start.0) / CELL, (start.1 - end.1 - y) / CELL)
        };
        let mut shifts =
            iproduct!(list_shifts(wrap.cols, self.width), list_shifts(wrap.rows, self.height));
        match shifts.find(is_move) {
            None | Some((0, 0)) => vec![[start, end]],
            Some((x, y)) => {
                vec![[start, (end.0 + x, end.1 + y)], [(start.0 - x, start.1 - y), end]]
            }
        }
    }
}

/// Whether one move of the tour goes `cols` to the right and `rows` up, on an unbounded board.
fn is_move_offset(tour: &Tour, cols: i64, rows: i64) -> bool {
    tour.moves.iter().any(|tour_move| {
        let (right, up) = (i64::from(tour_move.offset.cols), i64::from(tour_move.offset.rows));
        let repetitions = if right == 0 { rows.checked_div(up) } else { Some(cols / right) };
        repetitions.is_some_and(|count| {
            (1..=i64::from(tour_move.range)).contains(&count)
                && (cols, rows) == (count * right, count * up)
        })
    })
}

//! The empty board.

use itertools::Itertools;
use svg::node::Blob;
use svg::node::element::{Group, Path, Pattern};

use super::elements::{draw_label, draw_rectangle, draw_segments, serialize_all};
use super::{CELL, Canvas, MAX_DETAILED_SIDE};
use crate::board::{Square, SquareSet};
use crate::draw::labels::format_column_label;
use crate::draw::palette::{self, FOREGROUND, Rgb};

impl Canvas<'_> {
    pub(super) fn draw_empty_board(&self) -> Group {
        let bounds = draw_rectangle(self.width, self.height);
        let mut background = Group::new().add(bounds.clone().set("fill", palette::LIGHT_SQUARE));
        if self.side <= MAX_DETAILED_SIDE {
            background = background.add(bounds.clone().set("fill", "url(#checkerboard)"));
        }
        let regions = self.puzzle.regions.values();
        let tints = regions.clone().zip(palette::cycle_region_colors());
        background
            .add(serialize_all(tints.map(|(region, tint)| {
                self.fill_squares(region.iter(self.board), tint).set("fill-opacity", 0.8)
            })))
            .add(self.fill_squares(self.board.holes().iter().copied(), palette::HOLE))
            .add(serialize_all(regions.map(|region| self.draw_border(region))))
            .add(
                bounds
                    .set("fill", "none")
                    .set("stroke", FOREGROUND)
                    .set("stroke-width", self.font_size / 8),
            )
            .add(self.draw_coordinates())
    }

    /// A 2 x 2 tile with two dark squares, aligned with the bottom edge so that `a1` is dark.
    pub(super) fn draw_checkerboard(&self) -> Pattern {
        let dark = || draw_rectangle(CELL, CELL).set("fill", palette::DARK_SQUARE);
        Pattern::new()
            .set("patternUnits", "userSpaceOnUse")
            .set("y", self.height % (2 * CELL))
            .set("width", 2 * CELL)
            .set("height", 2 * CELL)
            .add(dark().set("x", CELL))
            .add(dark().set("y", CELL))
    }

    /// An outline within each square keeps the highlight visible in grayscale.
    pub(super) fn draw_highlight(&self, squares: &SquareSet) -> Path {
        const INSET: i64 = 6;
        let side = CELL - 2 * INSET;
        let corners = squares.iter(self.board).map(|square| self.get_corner(square));
        let outlines =
            corners.map(|(x, y)| format!("M{} {}h{side}v{side}h-{side}z", x + INSET, y + INSET));
        Path::new()
            .set("d", outlines.collect::<String>())
            .set("fill", palette::HIGHLIGHT)
            .set("stroke", FOREGROUND)
            .set("stroke-width", 2)
    }

    fn fill_squares(&self, squares: impl Iterator<Item = Square>, fill: Rgb) -> Path {
        let corners = squares.map(|square| self.get_corner(square));
        let outline = corners.map(|(x, y)| format!("M{x} {y}h{CELL}v{CELL}h-{CELL}z")).join("");
        Path::new().set("d", outline).set("fill", fill)
    }

    fn draw_border(&self, region: &SquareSet) -> Path {
        let is_inside = |square: Square| self.board.contains(square) && region.contains(square);
        let sides = region.iter(self.board).flat_map(|square| {
            let (left, top) = self.get_corner(square);
            let (right, bottom) = (left + CELL, top + CELL);
            let Square { col, row } = square;
            [
                (Square::new(col - 1, row), [(left, top), (left, bottom)]),
                (Square::new(col + 1, row), [(right, top), (right, bottom)]),
                (Square::new(col, row + 1), [(left, top), (right, top)]),
                (Square::new(col, row - 1), [(left, bottom), (right, bottom)]),
            ]
        });
        draw_segments(
            sides.filter(|&(neighbor, _)| !is_inside(neighbor)).map(|(_, side)| side),
            FOREGROUND,
            5,
        )
    }

    /// Labels every line, or where they would collide every 5th, 10th, 50th and so on.
    fn draw_coordinates(&self) -> Blob {
        let mut strides =
            (0..9).flat_map(|power| [1, 5].map(|multiplier| multiplier * 10_i32.pow(power)));
        let stride = strides.find(|&stride| i64::from(stride) * CELL >= self.margin).unwrap_or(1);
        let list_labeled = |last: i32| (stride.min(last)..=last).step_by(stride as usize);
        let cols = list_labeled(self.board.cols()).map(|col| {
            let (x, _) = self.get_center(Square::new(col, 1));
            draw_label(
                &format_column_label(self.board, col),
                (x, self.height + self.font_size),
                self.font_size,
                FOREGROUND,
            )
        });
        let rows = list_labeled(self.board.rows()).map(|row| {
            let (_, y) = self.get_center(Square::new(1, row));
            draw_label(&row.to_string(), (-self.font_size / 2, y), self.font_size, FOREGROUND)
                .set("text-anchor", "end")
        });
        serialize_all(cols.chain(rows))
    }
}

//! Pieces, as chess shapes, stars, discs or dots.

use svg::node::element::{Group, Path, Use};

use super::elements::{draw_badge, draw_segments, serialize_all};
use super::{CELL, Canvas, MAX_DETAILED_SIDE};
use crate::board::Square;
use crate::draw::palette::{self, BACKGROUND, FOREGROUND};

const STAR_OUTLINE: &str = "M50 12L60 39L89 40L66 58L74 86L50 70L26 86L34 58L11 40L40 39z";

impl Canvas<'_> {
    pub(super) fn draw_pieces(&self, kind: usize, squares: &[Square]) -> Group {
        if self.side > MAX_DETAILED_SIDE {
            let fill = palette::get_kind_color(self.puzzle, kind).unwrap_or(FOREGROUND);
            let dots = squares.iter().map(|&square| [self.get_center(square); 2]);
            return Group::new().add(draw_segments(
                dots,
                fill,
                self.scale_for_visibility(CELL / 2),
            ));
        }
        Group::new().add(serialize_all(squares.iter().map(|&square| {
            let (x, y) = self.get_corner(square);
            Use::new().set("href", format!("#kind{kind}")).set("x", x).set("y", y)
        })))
    }

    /// A kind in the square at the origin: a star, its chess shape, or a disc with its label.
    pub(super) fn draw_symbol(&self, kind: usize) -> Group {
        let fill = palette::get_kind_color(self.puzzle, kind).unwrap_or(BACKGROUND);
        let outline = match self.puzzle.get_piece(kind).noun.as_deref() {
            Some("star") => Some(STAR_OUTLINE.to_string()),
            _ => (self.puzzle.kind_glyph(kind).and_then(get_chess_outline))
                .map(|outline| format!("{outline}M25 75h50v11h-50z")),
        };
        let Some(outline) = outline else {
            return draw_badge(&self.puzzle.kind_label(kind), (CELL / 2, CELL / 2), 38, fill);
        };
        let shape = Path::new().set("d", outline).set("fill", fill);
        let symbol = Group::new().add(shape.set("stroke", FOREGROUND).set("stroke-width", 3));
        match self.puzzle.kind_color(kind) {
            Some(color) if !palette::is_white_or_black(self.puzzle, kind) => {
                symbol.add(draw_badge(&color.to_string(), (78, 78), 18, BACKGROUND))
            }
            _ => symbol,
        }
    }
}

/// The shape of a chess piece without its base, as path data, so that no font needs the glyph.
fn get_chess_outline(glyph: char) -> Option<&'static str> {
    Some(match glyph {
        '♚' => {
            "M30 75C10 46 34 30 50 46C66 30 90 46 70 75zM46 42V28h-8v-8h8v-8h8v8h8v8h-8v14l-4 4z"
        }
        '♛' => concat!(
            "M29 75L18 36L35 55L37 26L50 52L63 26L65 55L82 36L71 75z",
            "M12 31a5 5 0 1 1 10 0a5 5 0 1 1-10 0zM32 21a5 5 0 1 1 10 0a5 5 0 1 1-10 0z",
            "M58 21a5 5 0 1 1 10 0a5 5 0 1 1-10 0zM78 31a5 5 0 1 1 10 0a5 5 0 1 1-10 0z",
        ),
        '♜' => "M32 75L35 40L28 34V18h10v8h7v-8h10v8h7v-8h10v16L65 40L68 75z",
        '♝' => concat!(
            "M36 75L40 63C22 50 40 32 50 24C60 32 78 50 60 63L64 75z",
            "M45 18a5 5 0 1 1 10 0a5 5 0 1 1-10 0zM50 48L58 33",
        ),
        '♞' => "M32 75C32 60 46 56 48 44L30 54L20 46L38 24L40 13L49 21C72 24 74 52 70 75z",
        '♟' => "M34 75C42 64 44 56 44 47A14 14 0 1 1 56 47C56 56 58 64 66 75z",
        _ => return None,
    })
}

//! A solution as text, in a form that `check` reads back.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use super::labels::{count_digits, format_column_label};
use super::options::DrawOptions;
use super::palette::{self, Rgb};
use crate::board::{Square, SquareSet};
use crate::model::{Placement, Puzzle, Solution};
use crate::util::error::Result;

/// The maximum number of rows or columns that are drawn.
const MAX_GRID_SIDE: i32 = 100;
/// The maximum length of a piece's name in a grid cell.
const MAX_NAME_LENGTH: usize = 16;
/// The maximum number of columns at which cells are padded on both sides.
const MAX_PADDED_COLS: i32 = 26;
/// The maximum number of squares that are listed.
const MAX_LISTED_SQUARES: usize = 20_000;
/// The width at which a list wraps.
const LIST_WIDTH: usize = 80;

/// Draws a solution for a terminal, ending in a newline.
///
/// With `color`, the board has a checkerboard background and pieces are chess glyphs. A clue number
/// follows its square's mark in parentheses, as in `Q(2)`. A board too large to read becomes a list
/// of squares, and a list too long to read becomes a summary line.
pub fn text(puzzle: &Puzzle, solution: &Solution, color: bool) -> String {
    let drawing = DrawOptions::default().draw_text(puzzle, solution, color);
    drawing.unwrap_or_else(|error| format!("cannot draw this: {error}\n"))
}

impl DrawOptions {
    /// [`text()`] with each highlighted square in angle brackets, as in `<Q>`. It has no caption.
    pub fn draw_text(&self, puzzle: &Puzzle, solution: &Solution, color: bool) -> Result<String> {
        let placement = puzzle.to_placement(solution)?;
        let highlight = self.evaluate_highlight(puzzle, &placement)?;
        let (cols, rows) = (puzzle.board.cols(), puzzle.board.rows());
        let names_fit =
            puzzle.pieces.iter().all(|piece| piece.name.chars().count() <= MAX_NAME_LENGTH);
        let square_count: usize = placement.iter().map(Vec::len).sum();
        Ok(if cols.max(rows) <= MAX_GRID_SIDE && names_fit {
            format_grid(puzzle, &collect_marks(puzzle, &placement, color), &highlight, color)
        } else if square_count <= MAX_LISTED_SQUARES {
            format_lists(puzzle, &placement) + &format_highlight_line(puzzle, &highlight)
        } else {
            let noun = if puzzle.tour.is_some() { "steps" } else { "pieces" };
            format!(
                "{square_count} {noun} on a {cols} x {rows} board: too many to show; use --json\n"
            )
        })
    }
}

/// Draws the marks of a [`Report`](crate::Report)'s reason, unless the board is too large.
pub fn marked(
    puzzle: &Puzzle,
    marked: &BTreeMap<String, Vec<Square>>,
    color: bool,
) -> Option<String> {
    if marked.is_empty() || puzzle.board.cols().max(puzzle.board.rows()) > MAX_GRID_SIDE {
        return None;
    }
    let mut marks = collect_marks(puzzle, &Placement::new(), color);
    for (label, squares) in marked {
        marks.extend(
            squares.iter().map(|&square| (square, Mark { label: label.clone(), fill: None })),
        );
    }
    Some(format_grid(puzzle, &marks, &SquareSet::default(), color))
}

/// The label of a square, and a fill that overrides the board's background.
#[derive(Clone)]
struct Mark {
    label: String,
    fill: Option<Rgb>,
}

/// The marks of the holes and of the occupied squares.
fn collect_marks(puzzle: &Puzzle, placement: &Placement, color: bool) -> HashMap<Square, Mark> {
    let hole = Mark { label: "#".into(), fill: Some(palette::HOLE) };
    let mut marks: HashMap<Square, Mark> =
        puzzle.board.holes().iter().map(|&square| (square, hole.clone())).collect();
    for (kind, squares) in placement.iter().enumerate() {
        if puzzle.tour.is_some() {
            marks.extend(squares.iter().zip(1_usize..).map(|(&square, step)| {
                let fill = palette::get_endpoint_color(step, squares.len());
                (square, Mark { label: step.to_string(), fill })
            }));
        } else {
            let mark = create_piece_mark(puzzle, kind, color);
            marks.extend(squares.iter().map(|&square| (square, mark.clone())));
        }
    }
    marks
}

fn create_piece_mark(puzzle: &Puzzle, kind: usize, color: bool) -> Mark {
    let glyphs = puzzle.kind_glyph(kind).and(puzzle.kind_chess_glyphs(kind));
    match glyphs.zip(puzzle.kind_color(kind)) {
        Some((glyphs, number)) if color && palette::is_white_or_black(puzzle, kind) => {
            Mark { label: glyphs[number - 1].into(), fill: None }
        }
        _ => Mark {
            label: if color { puzzle.kind_glyph_label(kind) } else { puzzle.kind_label(kind) },
            fill: palette::get_kind_color(puzzle, kind),
        },
    }
}

/// The clue of each square in parentheses. It directly follows the square's mark.
fn collect_clues(puzzle: &Puzzle) -> HashMap<Square, String> {
    let clues = puzzle.clue_numbers().iter().filter(|&(&square, _)| puzzle.board.contains(square));
    clues.map(|(&square, number)| (square, format!("({number})"))).collect()
}

fn format_grid(
    puzzle: &Puzzle,
    marks: &HashMap<Square, Mark>,
    highlight: &SquareSet,
    color: bool,
) -> String {
    let board = &puzzle.board;
    let clues = collect_clues(puzzle);
    let label_widths = marks.values().map(|mark| mark.label.chars().count());
    let label_width = label_widths.fold(format_column_label(board, board.cols()).len(), usize::max);
    let clue_width = clues.values().map(String::len).max().unwrap_or(0);
    let margin = if color && board.cols() <= MAX_PADDED_COLS { " " } else { "" };
    let has_highlight = !highlight.is_empty(board);
    let pad = |label: &str, clue: &str, is_highlighted: bool| {
        let [before, after] = match (has_highlight, is_highlighted) {
            (true, true) => ["<", ">"],
            (true, false) => [" ", " "],
            (false, _) => [" ", margin],
        };
        format!("{before}{label:>label_width$}{clue:clue_width$}{after}")
    };
    // An empty square needs a mark even on a colored background, or copied text would lose it.
    let empty = Mark { label: if color { "·" } else { "." }.into(), fill: None };
    let format_cell = |square: Square| {
        let mark = marks.get(&square).unwrap_or(&empty);
        let is_highlighted = board.contains(square) && highlight.contains(square);
        let cell = pad(&mark.label, clues.get(&square).map_or("", String::as_str), is_highlighted);
        if !color {
            return cell;
        }
        let fill = mark.fill.or(is_highlighted.then_some(palette::HIGHLIGHT));
        let style = fill.unwrap_or_else(|| get_background(puzzle, square)).as_background();
        format!("{style}{cell}{style:#}")
    };
    let gutter_width = count_digits(board.rows());
    let format_line =
        |number: &str, cells: String| format!("{number:>gutter_width$} {}\n", cells.trim_end());

    let mut grid = String::new();
    for row in (1..=board.rows()).rev() {
        let cells = (1..=board.cols()).map(|col| format_cell(Square::new(col, row)));
        grid += &format_line(&row.to_string(), cells.collect());
    }
    let column_labels =
        (1..=board.cols()).map(|col| pad(&format_column_label(board, col), "", false));
    grid + &format_line("", column_labels.collect())
}

fn get_background(puzzle: &Puzzle, square: Square) -> Rgb {
    let mut tinted = puzzle.regions.values().zip(palette::cycle_region_colors());
    match tinted.find(|(region, _)| region.contains(square)) {
        Some((_, tint)) => tint,
        None if square.is_dark() => palette::DARK_SQUARE,
        None => palette::LIGHT_SQUARE,
    }
}

fn format_lists(puzzle: &Puzzle, placement: &Placement) -> String {
    let label = |kind| if puzzle.tour.is_some() { "tour".into() } else { puzzle.kind_name(kind) };
    placement.iter().enumerate().map(|(kind, squares)| format_list(&label(kind), squares)).collect()
}

/// The highlighted squares of a board that is too large to draw, on one line.
fn format_highlight_line(puzzle: &Puzzle, highlight: &SquareSet) -> String {
    match highlight.len(&puzzle.board) {
        0 => String::new(),
        count if count > MAX_LISTED_SQUARES as u64 => format!("highlighted: {count} squares\n"),
        _ => format!("highlighted: {}\n", highlight.iter(&puzzle.board).join(" ")),
    }
}

fn format_list(label: &str, squares: &[Square]) -> String {
    let mut text = format!("{label}:");
    let mut line_start = 0;
    for name in squares.iter().map(Square::to_string) {
        if text.len() - line_start + name.len() >= LIST_WIDTH {
            line_start = text.len() + 1;
            text += "\n ";
        }
        text.push(' ');
        text += &name;
    }
    text + "\n"
}

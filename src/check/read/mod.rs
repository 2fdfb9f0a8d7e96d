//! Parses user-supplied solutions: JSON, matrices, drawings, square lists, permutations and FEN.
//!
//! Rule violations are left to the checker: a square may be a hole, out of bounds or repeated.

mod cells;
mod drawing;
mod fen;
mod grid;
mod json;
mod legend;
mod list;
mod marks;
mod matrix;
mod number;
mod permutation;
mod placement;
mod reader;

use itertools::Itertools;

use crate::model::{Placement, Puzzle, Solution};
use crate::util::error::{Result, Span};
use legend::Legend;
use number::is_digits;
use reader::Reader;

/// The words that start the status lines of `solve`.
const STATUS_PREFIXES: [&str; 8] =
    ["highlighted", "reason", "solved", "optimal", "feasible", "claimed", "impossible", "unknown"];

/// Parses every solution in `source`. Fails if there is none.
pub(crate) fn parse_solutions(puzzle: &Puzzle, source: &Span) -> Result<Vec<Solution>> {
    let mut source = strip_invisible_characters(source);
    if !puzzle.clue_numbers().is_empty() {
        source = erase_clue_numbers(&source);
    }
    if source.text().contains('<') {
        // The brackets of a highlighted square, as in `<Q>`.
        source = Span::from_text(&source.source.name, &source.text().replace(['<', '>'], " "));
    }
    let legend = Legend::new(puzzle);
    let mut placements = Vec::new();
    for block in split_code_blocks(&source) {
        placements.extend(parse_block(&Reader { puzzle, source: &block, legend: &legend })?);
    }
    if placements.is_empty() {
        let help = "give a drawn board, a list of squares, or the JSON of `solve --json`";
        return Err(source.slice(0..0).error("there is no solution here").help(help));
    }
    Ok(placements.into_iter().map(|placement| puzzle.to_solution(placement)).collect())
}

/// Removes ANSI escape codes and variation selectors, so that error columns match the display.
fn strip_invisible_characters(source: &Span) -> Span {
    const VARIATION_SELECTORS: [char; 2] = ['\u{fe0e}', '\u{fe0f}'];
    let text = source.text();
    if !text.contains('\u{1b}') && !text.contains(VARIATION_SELECTORS) {
        return source.clone();
    }
    // Line by line, so that an unterminated escape code does not consume the rest of the file.
    let stripped = text.lines().map(anstream::adapter::strip_str).join("\n");
    Span::from_text(&source.source.name, &stripped.replace(VARIATION_SELECTORS, ""))
}

/// Replaces the clue numbers that `solve` draws, as in `Q(2)`, by spaces. A clue without a mark
/// before it becomes an empty square. The checker takes the clues from the model.
fn erase_clue_numbers(source: &Span) -> Span {
    let mut fragments = source.text().split('(');
    let mut text = fragments.next().unwrap_or_default().to_owned();
    for fragment in fragments {
        match fragment.split_once(')') {
            Some((number, suffix)) if is_digits(number.trim_prefix('-')) => {
                let is_separator = |c: char| c.is_whitespace() || ",;|".contains(c);
                text.push(if text.chars().next_back().is_none_or(is_separator) {
                    '.'
                } else {
                    ' '
                });
                text += &" ".repeat(number.len() + 1);
                text += suffix;
            }
            _ => text.extend(["(", fragment]),
        }
    }
    Span::from_text(&source.source.name, &text)
}

/// Returns the contents of the Markdown code fences, or the whole text if it has none.
fn split_code_blocks(source: &Span) -> Vec<Span> {
    let mut boundaries = Vec::new();
    let mut end = 0;
    for line in source.text().split_inclusive('\n') {
        let start = end;
        end += line.len();
        if matches!(line.trim_start().get(..3), Some("```" | "~~~")) {
            let is_opening = boundaries.len().is_multiple_of(2);
            boundaries.push(if is_opening { end } else { start });
        }
    }
    if boundaries.is_empty() {
        return vec![source.clone()];
    }
    // As in Markdown, an unclosed fence extends to the end of the text.
    let to_block = |pair: &[usize]| source.slice(pair[0]..pair.get(1).copied().unwrap_or(end));
    boundaries.chunks(2).map(to_block).collect()
}

fn parse_block(reader: &Reader) -> Result<Vec<Placement>> {
    let text = reader.source.text();
    if let Some(placements) = matrix::try_parse(reader, text)? {
        return Ok(placements);
    }
    if json::is_json(text) {
        return json::parse(reader);
    }
    let lines = text.lines().collect_vec();
    let mut placements = Vec::new();
    for section in lines.split(|line| is_caption(line.trim())) {
        placements.extend(parse_section(reader, section)?);
    }
    Ok(placements)
}

/// Parses the lines between two captions. The first paragraph determines the format.
fn parse_section(reader: &Reader, section: &[&str]) -> Result<Vec<Placement>> {
    let paragraphs = section
        .split(|line| line.trim().is_empty())
        .filter(|lines| !lines.is_empty())
        .collect_vec();
    let Some(first_paragraph) = paragraphs.first() else { return Ok(Vec::new()) };
    let lines: Vec<&str> = paragraphs.concat();
    if fen::is_fen(reader, lines[0]) {
        lines.iter().map(|line| fen::parse(reader, line)).collect()
    } else if permutation::are_permutations(reader, &lines) {
        lines.iter().map(|line| permutation::parse(reader, line)).collect()
    } else if list::is_list(reader, first_paragraph) {
        list::parse(reader, &paragraphs)
    } else {
        drawing::parse(reader, &paragraphs)
    }
}

/// Whether `line` is a heading, solution number or status line that `solve` prints.
fn is_caption(line: &str) -> bool {
    let is_heading = line.starts_with("== ") && line.ends_with(" ==");
    let is_solution_number = line.strip_circumfix("Solution ", ':').is_some_and(is_digits);
    let is_status = line.split_once(':').is_some_and(|(word, _)| STATUS_PREFIXES.contains(&word));
    is_heading || is_solution_number || is_status
}

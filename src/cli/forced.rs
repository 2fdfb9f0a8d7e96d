//! The output of `solve --forced`.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use queenside::draw::{self, DrawOptions};
use queenside::{Puzzle, Report, Result, Solution, Square, Stop};

use super::exit::Exit;
use super::output::BoardPrinter;
use super::sweep::InstanceResult;
use super::{output, terminal, text};

type Marks = BTreeMap<String, Vec<Square>>;

const UNDECIDED: &str = "?";

pub fn print_forced(printer: &BoardPrinter, report: Report, stop: &Stop) -> Result<InstanceResult> {
    let Some(forced) = &report.forced else {
        printer.print_report(&report)?;
        return Ok(report.into());
    };
    let puzzle = printer.puzzle;
    let marks = collect_marks(puzzle, &report, forced);
    if printer.args.format.json {
        terminal::print_json(&report)?;
    } else {
        print_backbone(puzzle, &report, &marks)?;
    }
    let mut pieces = forced.clone();
    pieces.remove("empty");
    let drawn = match report.forced_links {
        Some(_) => Solution::Tour(Vec::new()),
        None => Solution::Pieces(pieces),
    };
    let options =
        DrawOptions { highlighted_squares: marks[UNDECIDED].clone(), ..DrawOptions::default() };
    let caption = puzzle.format_caption("the solutions differ on the highlighted squares");
    let is_drawn = BoardPrinter { options, ..*printer }.save_image(&[drawn], &caption, stop)?;
    Ok(InstanceResult { exit: if is_drawn { Exit::Success } else { Exit::Incomplete }, report })
}

/// The squares of each mark. Squares that are always empty have none.
fn collect_marks(puzzle: &Puzzle, report: &Report, forced: &Marks) -> Marks {
    let mut marks = forced.clone();
    // With step numbers, a visited square whose number varies is still undecided.
    let visited = marks.remove("visited").filter(|_| report.forced_steps.is_none());
    marks.extend(visited.map(|squares| ("o".into(), squares)));
    for (square, step) in report.forced_steps.iter().flatten() {
        marks.insert(step.to_string(), vec![*square]);
    }
    let decided: BTreeSet<Square> = marks.values().flatten().copied().collect();
    let undecided = puzzle.board().squares().filter(|square| !decided.contains(square));
    marks.insert(UNDECIDED.into(), undecided.collect());
    marks.remove("empty");
    marks
}

fn print_backbone(puzzle: &Puzzle, report: &Report, marks: &Marks) -> Result<()> {
    output::print_heading(puzzle)?;
    if let Some(board) = draw::marked(puzzle, marks, terminal::has_color()) {
        terminal::print_line(board)?;
    }
    let undecided_count = marks[UNDECIDED].len();
    terminal::print_line(format_args!(
        "All solutions agree on {} squares, and differ on the {undecided_count} marked {UNDECIDED}.",
        puzzle.board().squares().count() - undecided_count
    ))?;
    if let Some(links) = &report.forced_links {
        let list = links.iter().map(|(a, b)| format!("{a}-{b}")).join(" ");
        terminal::print_line(format_args!("They have {} links in common. {list}", links.len()))?;
    }
    terminal::print_line(text::format_status(report, None))
}

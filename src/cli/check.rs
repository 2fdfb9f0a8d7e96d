//! `check`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Args;
use itertools::Itertools;
use queenside::{Puzzle, Result, Stop, Verdict, Violation};
use serde::Serialize;

use super::args::{ModelArgs, OutputArgs};
use super::exit::Exit;
use super::parsers::check_single_stdin;
use super::sweep::Sweep;
use super::{terminal, text};

const MAX_LISTED_CLUES: usize = 10;

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    model: ModelArgs,
    /// The solution's file, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
}

/// The JSON object for one solution.
#[derive(Serialize)]
struct CheckReport<'a> {
    model: &'a str,
    params: &'a BTreeMap<String, i64>,
    valid: bool,
    #[serde(flatten)]
    verdict: Verdict,
}

pub fn run(args: &CheckArgs) -> Result<Exit> {
    check_single_stdin("MODEL and FILE", [Path::new(&args.model.model), args.file.as_path()])?;
    let stop = Stop::default();
    let sweep = Sweep::load(&args.model, &stop, None)?;
    let mut guard = sweep.create_file_guard();
    guard.add_input(&args.file);
    guard.add_standard_output();
    args.output.add_image_file(&mut guard)?;
    terminal::ignore_broken_pipe();

    let (puzzle, _) = sweep.bind_single_instance("check", &stop, None)?;
    let solutions = puzzle.load_solutions(&args.file)?;
    let printer = args.output.create_printer(&puzzle)?;
    let shows_boards = args.output.fen || args.output.highlight.is_some();
    let mut exit = Exit::Success;
    for (number, solution) in (1..).zip(&solutions) {
        let verdict = puzzle.check(solution)?;
        let valid = verdict.is_valid();
        if !valid {
            exit = Exit::VerificationFailed;
        }
        if shows_boards && !args.output.format.json {
            printer.print_board(solution)?;
        }
        if args.output.format.json {
            let (model, params) = (puzzle.name(), puzzle.params());
            terminal::print_json(&CheckReport { model, params, valid, verdict })?;
        } else if solutions.len() > 1 {
            terminal::print_line(format_args!(
                "Solution {number}: {}",
                format_verdict(&puzzle, &verdict)
            ))?;
        } else {
            terminal::print_line(format_verdict(&puzzle, &verdict))?;
        }
    }
    let caption = puzzle.format_caption(if exit == Exit::Success { "valid" } else { "invalid" });
    printer.save_image(&solutions, &caption, &stop)?;
    Ok(exit)
}

fn format_verdict(puzzle: &Puzzle, verdict: &Verdict) -> String {
    if !verdict.is_valid() {
        let mut lines =
            verdict.violations.iter().map(|violation| format_violation(puzzle, violation));
        return format!("invalid: this breaks\n  {}", lines.join("\n  "));
    }
    match verdict.objective {
        Some(objective) => format!("valid: every rule holds; the objective is {objective}"),
        None => "valid: every rule holds".into(),
    }
}

/// The violation, followed by the clue numbers on its squares.
fn format_violation(puzzle: &Puzzle, violation: &Violation) -> String {
    let line = text::sanitize(&violation.to_string());
    let mut clues = Vec::new();
    for square in violation.squares.iter().unique() {
        if let Some(number) = puzzle.clue_numbers().get(square) {
            clues.push(format!("clue {number} on {square}"));
        }
    }
    if clues.len() > MAX_LISTED_CLUES {
        clues.truncate(MAX_LISTED_CLUES);
        clues.push("...".into());
    }
    if clues.is_empty() { line } else { format!("{line} ({})", clues.join(", ")) }
}

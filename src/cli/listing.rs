//! `solve --solutions` and `solve --all`: prints each solution when it is found.

use queenside::{Options, Puzzle, Report, Result, Solution};

use super::args::OutputArgs;
use super::exit::Exit;
use super::output::BoardPrinter;
use super::progress::ProgressDisplay;
use super::sweep::InstanceResult;
use super::text::ListingSummary;
use super::{output, terminal, text};

/// Lists up to `solution_limit` solutions, then prints the report and draws the gallery.
pub fn list_solutions(
    puzzle: &Puzzle,
    options: &Options,
    solution_limit: usize,
    args: &OutputArgs,
    is_verbose: bool,
) -> Result<InstanceResult> {
    let boards = args.create_printer(puzzle)?;
    let progress = ProgressDisplay::start(puzzle, is_verbose);
    let mut printer = ListingPrinter { boards: &boards, solution_count: 0, gallery: Vec::new() };
    let mut solutions = puzzle.solutions(&progress.attach(options))?;
    for solution in solutions.by_ref().take(solution_limit) {
        match solution {
            Ok(solution) => progress.suspend(|| printer.print_solution(solution))?,
            Err(error) => {
                // The next instance of a sweep must start on a new line.
                if args.format.json && printer.solution_count > 0 {
                    terminal::print_line("")?;
                }
                return Err(error);
            }
        }
    }
    let mut report = solutions.report()?;
    progress.finish(&report);
    for incumbent in report.solutions.drain(..) {
        printer.print_solution(incumbent)?;
    }
    printer.print_report(&report, options.distinct)?;

    let caption = report.format_caption();
    let mut result = InstanceResult::from(report);
    if !boards.save_image(&printer.gallery, &caption, &options.stop)? {
        result.exit = Exit::Incomplete;
    }
    Ok(result)
}

struct ListingPrinter<'a> {
    boards: &'a BoardPrinter<'a>,
    solution_count: usize,
    /// The solutions for `--image`.
    gallery: Vec<Solution>,
}

impl ListingPrinter<'_> {
    /// In JSON, `solutions` is the first field, so that it can be streamed.
    fn print_header(&self) -> Result<()> {
        if self.boards.args.format.json {
            terminal::print("{\"solutions\":[")
        } else {
            output::print_heading(self.boards.puzzle)
        }
    }

    fn print_solution(&mut self, solution: Solution) -> Result<()> {
        if self.solution_count == 0 {
            self.print_header()?;
        }
        self.solution_count += 1;
        if self.boards.args.format.json {
            let separator = if self.solution_count > 1 { "," } else { "" };
            terminal::print(format_args!("{separator}{}", terminal::to_json(&solution)))?;
        } else {
            terminal::print_line(format_args!("Solution {}:", self.solution_count))?;
            self.boards.print_board(&solution)?;
        }
        if self.boards.args.image.is_some() {
            self.gallery.push(solution);
        }
        Ok(())
    }

    fn print_report(&self, report: &Report, is_distinct: bool) -> Result<()> {
        if self.solution_count == 0 {
            self.print_header()?;
        }
        if self.boards.args.format.json {
            // The report's fields continue the object that the header opened.
            return terminal::print_line(format_args!("],{}", &terminal::to_json(report)[1..]));
        }
        let summary = ListingSummary { solution_count: self.solution_count, is_distinct };
        terminal::print_line(text::format_status(report, Some(summary)))
    }
}

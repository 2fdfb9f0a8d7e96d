//! `decode`.

use std::path::PathBuf;

use clap::Args;
use queenside::{FileGuard, Result, Status, Stop};

use super::args::OutputArgs;
use super::exit::Exit;
use super::parsers::check_single_stdin;
use super::terminal;

#[derive(Args)]
pub struct DecodeArgs {
    /// The file that `export` wrote, or - for standard input
    file: PathBuf,
    /// The solver's output or solution file, or - for standard input
    answer: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &DecodeArgs) -> Result<Exit> {
    check_single_stdin("FILE and ANSWER", [&args.file, &args.answer])?;
    let mut guard = FileGuard::default();
    guard.add_input(&args.file);
    guard.add_input(&args.answer);
    guard.add_standard_output();
    args.output.add_image_file(&mut guard)?;
    terminal::ignore_broken_pipe();

    let (puzzle, report) = queenside::decode(&args.file, &args.answer)?;
    let printer = args.output.create_printer(&puzzle)?;
    printer.print_report(&report)?;
    printer.save_report_image(&report, &Stop::default())?;
    // A verified solution is a success here, even if it is not proven optimal.
    Ok(if report.status == Status::Unknown { Exit::Incomplete } else { Exit::Success })
}

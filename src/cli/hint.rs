//! Reads the board of `solve --hint`.

use std::path::Path;

use queenside::{Puzzle, Result, Solution, Stop};

use super::background::BackgroundTask;
use super::exit::usage_error;
use super::{terminal, text};

/// Reads the only board in the file, and reports each rule that it violates.
pub fn load_hint(puzzle: &Puzzle, path: &Path, stop: &Stop) -> Result<Solution> {
    let (task_puzzle, task_path) = (puzzle.clone(), path.to_path_buf());
    let boards =
        BackgroundTask::spawn(move || task_puzzle.load_solutions(&task_path))?.wait(stop)?;
    let [hint] = <[Solution; 1]>::try_from(boards).map_err(|boards| {
        usage_error(format!(
            "{} holds {} boards, but --hint takes one",
            path.display(),
            boards.len()
        ))
    })?;
    for violation in puzzle.check(&hint)?.violations {
        let violation = text::sanitize(&violation.to_string());
        terminal::print_diagnostic(format_args!("The hint violates {violation}"));
    }
    Ok(hint)
}

//! Parsers and checks for the values of command-line options.

use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use queenside::Result;

use super::exit::usage_error;

/// Fails if `option` sets one of `names` twice.
pub fn check_no_duplicates<'a>(option: &str, names: impl Iterator<Item = &'a str>) -> Result<()> {
    match names.duplicates().next() {
        Some(name) => Err(usage_error(format!("{option} sets `{name}` twice"))),
        None => Ok(()),
    }
}

/// Whether a path is `-`, which stands for standard input or output.
pub fn is_standard_stream(path: impl AsRef<Path>) -> bool {
    path.as_ref() == Path::new("-")
}

/// Fails if more than one of `paths` is `-`. `arguments` names them in the message.
pub fn check_single_stdin(
    arguments: &str,
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    if paths.into_iter().filter(|path| is_standard_stream(path)).count() < 2 {
        return Ok(());
    }
    let message = format!("{arguments} are both `-`, but standard input can be read only once");
    Err(usage_error(message).help("give one of them as a file"))
}

/// Parses the path of a file that is rewritten or read back, and so cannot be a stream.
pub fn parse_file_path(text: &str) -> Result<PathBuf, String> {
    if text.is_empty() || is_standard_stream(text) {
        return Err("this needs a name, and cannot be standard input or output".into());
    }
    Ok(text.into())
}

pub fn parse_image_path(text: &str) -> Result<PathBuf, String> {
    let lowercase = text.to_lowercase();
    if ![".svg", ".png", ".tex", ".html"].iter().any(|extension| lowercase.ends_with(extension)) {
        return Err("the name must end in .svg, .png or .tex, or .html for a replay".into());
    }
    Ok(text.into())
}

/// A program and its arguments. The alias makes clap parse one value, not a list.
pub type CommandLine = Vec<String>;

pub fn parse_command_line(text: &str) -> Result<CommandLine, String> {
    shlex::split(text)
        .filter(|words| !words.is_empty())
        .ok_or("the command is empty, or a quote is not closed".into())
}

/// Parses a duration such as `30s`. A bare number is in seconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string()),
        Err(_) => humantime::parse_duration(text).map_err(|error| error.to_string()),
    }
}

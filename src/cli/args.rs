//! Groups of options that several commands share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum, ValueHint};
use queenside::{Encodings, Engine, FileGuard, Options, ParamSetting, Result, Solver, Strategy};

use super::parsers::{
    CommandLine, check_no_duplicates, parse_command_line, parse_duration, parse_file_path,
    parse_image_path,
};
use super::signals;

#[derive(Args, Clone)]
pub struct ModelArgs {
    /// A built-in model's name, a file's path, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub model: String,
    /// Set a parameter (n=10), or sweep a range or a list (n=4..12, n=4,6,8, k=0..n)
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    pub settings: Vec<ParamSetting>,
    /// Add a rule
    #[arg(long = "rule", value_name = "RULE", allow_hyphen_values = true)]
    pub rules: Vec<String>,
}

#[derive(Args)]
pub struct EncodingArgs {
    /// Select an encoding, such as amo=ladder; `queenside encodings` lists them
    #[arg(long = "encoding", value_name = "KEY=VALUE")]
    pub choices: Vec<String>,
}

impl EncodingArgs {
    pub fn to_encodings(&self) -> Result<Encodings> {
        let mut encodings = Encodings::default();
        for choice in &self.choices {
            encodings = encodings.with(choice)?;
        }
        let keys = self.choices.iter().filter_map(|choice| choice.split('=').next());
        check_no_duplicates("--encoding", keys.map(str::trim))?;
        Ok(encodings)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum SymmetryGroup {
    /// Rotations, reflections and permutations of colors
    All,
    /// Rotations and reflections only
    Board,
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub struct SearchArgs {
    /// The embedded solver; it implies its engine
    #[arg(long)]
    pub solver: Option<Solver>,
    #[command(flatten)]
    pub encoding: EncodingArgs,
    /// One solution, or one count, for each symmetry class
    #[arg(long, value_name = "GROUP", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub distinct: Option<SymmetryGroup>,
    /// If there is no solution, search for an explanation
    #[arg(long)]
    pub explain: bool,
    /// Stop each instance after this long, such as 30s or 5m
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub time_limit: Option<Duration>,
    /// The number of search threads [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// The random seed; with one thread, a seed fixes the output
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// Log each new incumbent and bound, with its subsolver, to standard error
    #[arg(long)]
    pub verbose: bool,
}

impl SearchArgs {
    /// Also installs the signal handlers that raise [`Options::stop`].
    pub fn to_options(&self) -> Result<Options> {
        Ok(Options {
            solver: self.solver,
            encodings: self.encoding.to_encodings()?,
            distinct: self.distinct.is_some(),
            keep_colors: self.distinct == Some(SymmetryGroup::Board),
            explain: self.explain,
            time_limit: self.time_limit,
            threads: self.threads,
            seed: self.seed,
            stop: signals::install_handlers(),
            ..Options::default()
        })
    }
}

/// The options of the commands that run one engine or the portfolio: `solve` and `count`.
#[derive(Args)]
#[command(next_help_heading = "Search")]
pub struct EngineArgs {
    /// The engine; a named one runs alone, or reports why it cannot
    #[arg(long, default_value_t)]
    pub engine: Engine,
    /// A textbook branching order for the backtracker, which then reports its moves
    #[arg(long, conflicts_with = "solver_command")]
    pub strategy: Option<Strategy>,
    /// Run an external SAT solver, such as "kissat -q", with no shell
    #[arg(long, value_name = "COMMAND", value_parser = parse_command_line, conflicts_with_all = ["engine", "solver"])]
    pub solver_command: Option<CommandLine>,
    /// Save the progress of a proof or a count in this file, and resume from it
    #[arg(long, value_name = "FILE", value_parser = parse_file_path)]
    pub checkpoint: Option<PathBuf>,
    /// Merge the proven terms of a sweep into this OEIS b-file
    #[arg(long, value_name = "FILE", value_parser = parse_file_path)]
    pub b_file: Option<PathBuf>,
    /// Print only the proven terms, joined by commas as the OEIS takes them
    #[arg(long, conflicts_with_all = ["json", "shard", "explain"])]
    pub terms: bool,
    #[command(flatten)]
    pub search: SearchArgs,
}

impl EngineArgs {
    pub fn to_options(&self) -> Result<Options> {
        Ok(Options {
            engine: self.engine,
            strategy: self.strategy,
            checkpoint: self.checkpoint.clone(),
            solver_command: self.solver_command.clone(),
            ..self.search.to_options()?
        })
    }

    pub fn has_output_files(&self) -> bool {
        self.checkpoint.is_some() || self.b_file.is_some()
    }

    /// Adds the files that these options name to `guard`. Call it before adding other outputs.
    pub fn add_files(&self, guard: &mut FileGuard) -> Result<()> {
        for word in self.solver_command.iter().flatten() {
            guard.add_input(Path::new(word));
        }
        if let Some(path) = &self.checkpoint {
            guard.add_output("--checkpoint", path)?;
        }
        if let Some(path) = &self.b_file {
            guard.add_output("--b-file", path)?;
        }
        Ok(())
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct FormatArgs {
    /// Print one JSON object a line, and nothing else
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    #[command(flatten)]
    pub format: FormatArgs,
    /// Draw the solutions to a .svg, .png or .tex (TikZ) file; with `solve`, .html replays the search
    #[arg(long, value_name = "FILE", value_parser = parse_image_path)]
    pub image: Option<PathBuf>,
    /// Mark this set of squares on each board, such as 'board - attacked(Q) - Q'
    #[arg(long, value_name = "SET")]
    pub highlight: Option<String>,
    /// Print each placement as FEN
    #[arg(long, conflicts_with = "json")]
    pub fen: bool,
}

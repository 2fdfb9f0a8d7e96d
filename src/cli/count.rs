//! `count`, and `merge` for its shards.

use std::path::PathBuf;

use clap::Args;
use queenside::{Options, Result, Shard};
use serde_json::json;

use super::args::{EngineArgs, FormatArgs, ModelArgs};
use super::exit::Exit;
use super::parsers::check_single_stdin;
use super::progress::ProgressDisplay;
use super::sweep::{Sweep, SweepOutput};
use super::{output, terminal, text};

#[derive(Args)]
pub struct CountArgs {
    #[command(flatten)]
    model: ModelArgs,
    /// Count the solutions for each value of this number, such as 'count(Q & dark)'
    #[arg(long, value_name = "NUMBER", allow_hyphen_values = true)]
    by: Option<String>,
    /// Count only shard I of N; `merge` adds up the shards' JSON
    #[arg(long, value_name = "I/N", conflicts_with_all = ["b_file", "explain"])]
    shard: Option<Shard>,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    format: FormatArgs,
}

#[derive(Args)]
pub struct MergeArgs {
    /// Files with one or more shards each, or - for standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: &CountArgs) -> Result<Exit> {
    let options = Options { shard: args.shard, by: args.by.clone(), ..args.engine.to_options()? };
    let mut sweep = Sweep::load(&args.model, &options.stop, options.time_limit)?;
    if args.shard.is_some() {
        sweep.require_single_instance("--shard")?;
    }
    let mut guard = sweep.create_file_guard();
    guard.add_standard_output();
    args.engine.add_files(&mut guard)?;
    if let Some(path) = &args.engine.b_file {
        sweep.open_b_file(path, &options)?;
    }
    if args.engine.has_output_files() {
        terminal::ignore_broken_pipe();
    }

    let sweep_output = if args.format.json {
        let stopped_fields = args.shard.map_or(json!({}), |shard| json!({ "shard": shard }));
        SweepOutput::Json { stopped_fields }
    } else if args.engine.terms {
        SweepOutput::Terms
    } else if sweep.is_single_instance() || args.by.is_some() {
        SweepOutput::Text
    } else {
        SweepOutput::Table
    };
    sweep.run(&sweep_output, &options, |puzzle, options| {
        let progress = ProgressDisplay::start(puzzle, args.engine.search.verbose);
        let report = puzzle.count(&progress.attach(options))?;
        progress.finish(&report);
        match sweep_output {
            SweepOutput::Table | SweepOutput::Terms => {}
            SweepOutput::Json { .. } => terminal::print_json(&report)?,
            SweepOutput::Text => {
                output::print_heading(puzzle)?;
                output::print_summary(puzzle, &report)?;
            }
        }
        Ok(report.into())
    })
}

pub fn merge_shards(args: &MergeArgs) -> Result<Exit> {
    check_single_stdin("two of the files", &args.files)?;
    let report = queenside::merge(&args.files)?;
    if args.format.json {
        terminal::print_json(&report)?;
    } else {
        output::print_distribution(&report)?;
        terminal::print_line(text::format_status(&report, None))?;
    }
    Ok(Exit::Success)
}

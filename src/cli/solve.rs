//! `solve`: one solution or a listing, with its proof, trace or replay.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use queenside::{
    Encodings, Engine, Options, Puzzle, Report, Result, Shard, Status, Step, playground,
};
use serde_json::json;

use super::args::{EngineArgs, ModelArgs, OutputArgs};
use super::background::BackgroundTask;
use super::exit::{Exit, reject_options, usage_error};
use super::parsers::{check_single_stdin, parse_file_path};
use super::progress::ProgressDisplay;
use super::sweep::{InstanceResult, Sweep, SweepOutput};
use super::{forced, hint, listing, terminal};

const DEFAULT_REPLAY_STEPS: u32 = 50_000;

#[derive(Args)]
pub struct SolveArgs {
    #[command(flatten)]
    model: ModelArgs,
    /// List up to K solutions; 2 tells whether a solution is unique
    #[arg(long, value_name = "K")]
    solutions: Option<NonZeroUsize>,
    /// List all solutions
    #[arg(long, conflicts_with = "solutions")]
    all: bool,
    /// Show what all solutions have in common
    #[arg(long, conflicts_with_all = ["solutions", "all", "proof", "shard", "b_file", "highlight", "fen"])]
    forced: bool,
    /// Start from this board, in any form that `check` reads; an invalid one is repaired if possible
    #[arg(long, value_name = "FILE", conflicts_with_all = ["solutions", "all", "forced"])]
    hint: Option<PathBuf>,
    /// Print each step of the backtracker's search
    #[arg(long, conflicts_with = "image")]
    trace: bool,
    /// The maximum number of steps that `--image FILE.html` records [default: 50000]
    #[arg(long, value_name = "N", requires = "image", value_parser = clap::value_parser!(u32).range(1..=5_000_000))]
    steps: Option<u32>,
    /// Write the CNF and a proof of `impossible` or `optimal` into this directory
    #[arg(long, value_name = "DIR", value_parser = parse_file_path, conflicts_with_all = ["solutions", "all"])]
    proof: Option<PathBuf>,
    /// Search only shard I of N; `merge` combines the shards' JSON into a proof
    #[arg(long, value_name = "I/N", conflicts_with_all = ["solutions", "all", "trace", "proof", "b_file", "image"])]
    shard: Option<Shard>,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl SolveArgs {
    /// The maximum number of solutions to list, if a listing was requested.
    fn get_solution_limit(&self) -> Option<usize> {
        if self.all { Some(usize::MAX) } else { self.solutions.map(usize::from) }
    }

    /// Rejects the options that the selected mode would ignore.
    fn check_option_conflicts(&self) -> Result<()> {
        if self.output.get_replay_path().is_some() {
            let mode = "--image FILE.html";
            self.reject_search_options(mode)?;
            return reject_options(
                mode,
                &[
                    ("--solutions", self.solutions.is_some()),
                    ("--all", self.all),
                    ("--json", self.output.format.json),
                    ("--highlight", self.output.highlight.is_some()),
                    ("--fen", self.output.fen),
                    ("--terms", self.engine.terms),
                ],
            );
        }
        if self.steps.is_some() {
            return Err(usage_error("--steps needs --image FILE.html"));
        }
        if self.engine.terms {
            reject_options(
                "--terms",
                &[
                    ("--solutions", self.solutions.is_some()),
                    ("--all", self.all),
                    ("--forced", self.forced),
                    ("--trace", self.trace),
                    ("--highlight", self.output.highlight.is_some()),
                    ("--fen", self.output.fen),
                ],
            )?;
        }
        if self.trace { self.reject_search_options("--trace") } else { Ok(()) }
    }

    /// For the modes that step through the single-threaded backtracker.
    fn reject_search_options(&self, mode: &str) -> Result<()> {
        let EngineArgs { engine, solver_command, checkpoint, b_file, search, .. } = &self.engine;
        reject_options(
            mode,
            &[
                (
                    &format!("--engine {engine}"),
                    !matches!(engine, Engine::Auto | Engine::Backtrack),
                ),
                ("--solver", search.solver.is_some()),
                ("--solver-command", solver_command.is_some()),
                ("--encoding", !search.encoding.choices.is_empty()),
                ("--distinct", search.distinct.is_some()),
                ("--hint", self.hint.is_some()),
                ("--forced", self.forced),
                ("--explain", search.explain),
                ("--threads above 1", search.threads.is_some_and(|threads| threads.get() > 1)),
                ("--verbose", search.verbose),
                ("--proof", self.proof.is_some()),
                ("--checkpoint", checkpoint.is_some()),
                ("--b-file", b_file.is_some()),
            ],
        )
    }

    /// Validates every output path, and opens the b-file.
    fn prepare_outputs(&self, sweep: &mut Sweep, options: &Options) -> Result<()> {
        let mut guard = sweep.create_file_guard();
        guard.add_standard_output();
        if let Some(path) = &self.hint {
            sweep.require_single_instance("--hint")?;
            check_single_stdin("the model and the hint", [Path::new(&self.model.model), path])?;
            guard.add_input(path);
        }
        self.engine.add_files(&mut guard)?;
        if let Some(path) = &self.output.image {
            sweep.require_single_instance("--image")?;
            guard.add_output("--image", path)?;
        }
        if let Some(directory) = &self.proof {
            sweep.require_single_instance("--proof")?;
            let paths = queenside::check_proof_directory(directory)?;
            guard.add_output_directory("--proof", directory, &paths)?;
        }
        if let Some(path) = &self.engine.b_file {
            if !sweep.has_objective() {
                return Err(usage_error("--b-file needs a count, or a model with an objective"));
            }
            sweep.open_b_file(path, options)?;
        }
        if self.engine.terms && !sweep.has_objective() {
            return Err(usage_error("--terms needs a count, or a model with an objective"));
        }
        if self.engine.has_output_files() || self.output.image.is_some() || self.proof.is_some() {
            terminal::ignore_broken_pipe();
        }
        Ok(())
    }
}

pub fn run(args: &SolveArgs) -> Result<Exit> {
    args.check_option_conflicts()?;
    let options = Options { shard: args.shard, ..args.engine.to_options()? };
    let mut sweep = Sweep::load(&args.model, &options.stop, options.time_limit)?;
    if args.shard.is_some() {
        sweep.require_single_instance("--shard")?;
    }
    args.prepare_outputs(&mut sweep, &options)?;

    let replay_path = args.output.get_replay_path();
    if args.trace || replay_path.is_some() {
        let option = if args.trace { "--trace" } else { "--image" };
        let (puzzle, stop) =
            sweep.bind_single_instance(option, &options.stop, options.time_limit)?;
        let options = Options { stop, ..options };
        match replay_path {
            Some(path) => save_replay(&puzzle, &options, args.steps, path)?,
            None => print_trace(&puzzle, &options, args)?,
        }
        return Ok(Exit::Success);
    }

    let solution_limit = args.get_solution_limit();
    let needs_boards = args.forced || args.output.fen || args.output.highlight.is_some();
    let sweep_output = match (args.output.format.json, solution_limit) {
        (true, Some(_)) => {
            SweepOutput::Json { stopped_fields: json!({ "solutions": [], "complete": false }) }
        }
        (true, None) => SweepOutput::Json {
            stopped_fields: args.shard.map_or(json!({}), |shard| json!({ "shard": shard })),
        },
        (false, None) if args.engine.terms => SweepOutput::Terms,
        (false, None) if !sweep.is_single_instance() && !needs_boards => SweepOutput::Table,
        (false, _) => SweepOutput::Text,
    };
    let is_verbose = args.engine.search.verbose;
    sweep.run(&sweep_output, &options, |puzzle, options| match solution_limit {
        Some(limit) => listing::list_solutions(puzzle, options, limit, &args.output, is_verbose),
        None => solve_instance(puzzle, options, args, &sweep_output),
    })
}

fn solve_instance(
    puzzle: &Puzzle,
    options: &Options,
    args: &SolveArgs,
    sweep_output: &SweepOutput,
) -> Result<InstanceResult> {
    let printer = args.output.create_printer(puzzle)?;
    let progress = ProgressDisplay::start(puzzle, args.engine.search.verbose);
    let mut search_options = progress.attach(options);
    if args.proof.is_some() && !uses_encodings(options) {
        // The encodings then select only the proof's CNF.
        search_options.encodings = Encodings::default();
    }
    if let Some(path) = &args.hint {
        search_options.hint = Some(hint::load_hint(puzzle, path, &options.stop)?);
    }
    if args.forced {
        let report = puzzle.forced(&search_options)?;
        progress.finish(&report);
        return forced::print_forced(&printer, report, &options.stop);
    }
    let report = puzzle.solve(&search_options)?;
    progress.finish(&report);

    if !matches!(sweep_output, SweepOutput::Table | SweepOutput::Terms) {
        printer.print_report(&report)?;
    }
    let mut result = InstanceResult::from(report);
    if !printer.save_report_image(&result.report, &options.stop)? {
        result.exit = Exit::Incomplete;
    }
    if let Some(directory) = &args.proof {
        write_proof(puzzle, &result.report, options, directory)?;
    }
    Ok(result)
}

fn uses_encodings(options: &Options) -> bool {
    options.strategy.is_none() && matches!(options.engine, Engine::Auto | Engine::Sat | Engine::Ilp)
}

fn write_proof(
    puzzle: &Puzzle,
    report: &Report,
    options: &Options,
    directory: &Path,
) -> Result<()> {
    let message = match report.claim.unwrap_or(report.status) {
        Status::Impossible | Status::Optimal => puzzle.prove(report, options, directory)?,
        status => {
            format!("No proof was written: the answer is {status}, not impossible or optimal.")
        }
    };
    terminal::print_diagnostic(message);
    Ok(())
}

/// Without a listing, the trace ends at the first solution, or with an objective at the optimum.
fn print_trace(puzzle: &Puzzle, options: &Options, args: &SolveArgs) -> Result<()> {
    let printer = args.output.create_printer(puzzle)?;
    let default_limit = if puzzle.has_objective() { usize::MAX } else { 1 };
    let mut remaining_solutions = args.get_solution_limit().unwrap_or(default_limit);
    let (task_puzzle, task_options) = (puzzle.clone(), options.clone());
    let mut trace =
        BackgroundTask::spawn(move || task_puzzle.trace(&task_options))?.wait(&options.stop)?;
    while remaining_solutions > 0
        && let Some(step) = trace.next().transpose()?
    {
        if args.output.format.json {
            terminal::print_json(&step)?;
        } else {
            terminal::print_line(&step)?;
        }
        if let Step::Solution { solution } = &step {
            remaining_solutions -= 1;
            if !args.output.format.json {
                printer.print_board(solution)?;
            }
        }
    }
    terminal::print_diagnostic(format_args!("{} moves", trace.moves()));
    Ok(())
}

fn save_replay(puzzle: &Puzzle, options: &Options, steps: Option<u32>, path: &Path) -> Result<()> {
    let max_steps = steps.unwrap_or(DEFAULT_REPLAY_STEPS) as usize;
    let extent = if playground::save_replay(puzzle, options, max_steps, path)? {
        "the whole search".into()
    } else {
        format!("the first {max_steps} steps of the search; --steps sets how many")
    };
    terminal::print_diagnostic(format_args!("{} replays {extent}.", path.display()));
    Ok(())
}

//! The command line. No other module prints, and this one uses only the library's public API.

mod args;
mod background;
mod bench;
mod catalog;
mod check;
mod count;
mod crosscheck;
mod decode;
mod examples;
mod exit;
mod export;
mod forced;
mod generate;
mod hint;
mod listing;
mod manual;
mod output;
mod parsers;
mod progress;
mod sample;
mod serve;
mod signals;
mod solve;
mod sweep;
mod terminal;
mod text;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use queenside::Result;

use self::exit::Exit;

/// Solves, counts and proves chessboard puzzles that are posed in small model files.
#[derive(Parser)]
#[command(name = "queenside", version, after_help = examples::START)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find a solution, or the optimum with its proof, or show that there is none
    #[command(after_help = examples::SOLVE)]
    Solve(solve::SolveArgs),
    /// Count solutions exactly; with an objective, the optimal ones
    #[command(after_help = examples::COUNT)]
    Count(count::CountArgs),
    /// Draw random solutions, uniformly wherever the model can be counted
    #[command(after_help = examples::SAMPLE)]
    Sample(sample::SampleArgs),
    /// Write a puzzle that has exactly one solution, and no clue to spare
    #[command(after_help = examples::GENERATE)]
    Generate(generate::GenerateArgs),
    /// Run one query on independent engines, and compare their results
    #[command(after_help = examples::CROSSCHECK)]
    Crosscheck(crosscheck::CrosscheckArgs),
    /// Check a solution: our JSON, a drawn board, a list of squares, a permutation or FEN
    #[command(after_help = examples::CHECK)]
    Check(check::CheckArgs),
    /// Write the puzzle as a file for another solver
    #[command(after_help = examples::EXPORT)]
    Export(export::ExportArgs),
    /// Turn another solver's answer to an exported file into a checked board
    #[command(after_help = examples::DECODE)]
    Decode(decode::DecodeArgs),
    /// Compare encodings, engines and external solvers
    #[command(after_help = examples::BENCH)]
    Bench(bench::BenchArgs),
    /// Combine the JSON of `count --shard` or `solve --shard` runs
    #[command(after_help = examples::MERGE)]
    Merge(count::MergeArgs),
    /// Open the playground: watch, play and pose in a browser
    #[command(after_help = examples::SERVE)]
    Serve(serve::ServeArgs),
    #[command(name = serve::WORKER_COMMAND, hide = true)]
    ServeWorker,
    /// List the built-in models, or print one as a start for a variant
    #[command(after_help = examples::MODELS)]
    Models(catalog::ModelsArgs),
    /// List the encodings, with their sizes and sources
    #[command(after_help = examples::ENCODINGS)]
    Encodings(args::FormatArgs),
    /// Print the JSON Schema of model files, for editors
    #[command(after_help = examples::SCHEMA)]
    Schema,
    /// Print a script that completes commands and options in a shell
    #[command(after_help = examples::COMPLETIONS)]
    Completions {
        /// The shell that will read the script
        shell: Shell,
    },
    /// Print the manual page, in roff
    #[command(after_help = examples::MAN)]
    Man,
}

pub fn run() -> Exit {
    Exit::from_result(match Cli::try_parse() {
        Ok(cli) => run_command(cli.command),
        Err(error) if error.use_stderr() => error.exit(),
        Err(help) => print_help(&help),
    })
}

fn run_command(command: Command) -> Result<Exit> {
    match command {
        Command::Solve(args) => solve::run(&args),
        Command::Count(args) => count::run(&args),
        Command::Sample(args) => sample::run(&args),
        Command::Generate(args) => generate::run(&args),
        Command::Crosscheck(args) => crosscheck::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Decode(args) => decode::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Merge(args) => count::merge_shards(&args),
        Command::Models(args) => catalog::print_models(&args),
        Command::Encodings(args) => catalog::print_encodings(&args),
        Command::Serve(args) => serve::run(&args),
        Command::ServeWorker => serve::run_worker(),
        Command::Schema => catalog::print_schema(),
        Command::Completions { shell } => manual::print_completions(&Cli::command(), shell),
        Command::Man => manual::print_man_page(Cli::command()),
    }
}

/// Prints `--help` or `--version`, which clap returns as errors.
fn print_help(help: &clap::Error) -> Result<Exit> {
    let text = help.render();
    if terminal::has_color() {
        terminal::print(text.ansi())?;
    } else {
        terminal::print(text)?;
    }
    Ok(Exit::Success)
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::Cli;

    #[test]
    fn help_examples_of_every_command_parse() {
        let mut program = Cli::command().disable_help_subcommand(true);
        program.build();
        for command in program.get_subcommands().filter(|command| !command.is_hide_set()) {
            let name = command.get_name();
            let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(examples.matches(&format!("queenside {name}")).count() >= 2, "{name}");
            let stages = examples.split(['\n', '|']).filter_map(|stage| stage.split('>').next());
            for call in stages.filter(|stage| stage.trim().starts_with("queenside ")) {
                let error = Cli::try_parse_from(shlex::split(call).unwrap()).err();
                assert_eq!(error.map(|error| error.to_string()), None, "{call}");
            }
        }
    }
}

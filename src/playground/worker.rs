//! The worker process, which runs one job.

use std::io::{BufRead, Write};
use std::num::NonZeroUsize;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use serde_json::json;

use super::completion::Completion;
use super::partial_check::PartialCheck;
use super::protocol::{JobCommand, JobQuery, JobRequest, MessageWriter};
use super::reporter::Reporter;
use super::scene::Scene;
use super::source::replace_defaults;
use super::stepper::{Frame, Stepper};
use crate::api::{GenerateOptions, Generated};
use crate::draw;
use crate::format::Export;
use crate::model::{Model, Placement, Puzzle};
use crate::search::{Engine, Options};
use crate::util::cancellation::Stop;
use crate::util::error::{Error, Result};
use crate::util::files;

/// Each thread's stack counts toward the memory limit.
const MAX_THREADS: usize = 4;
const MAX_EXPORT_BYTES: u64 = 128 << 20;

/// Runs one job for a [`Server`](super::Server), which writes `input` and reads `output`.
pub fn work(
    mut input: impl BufRead + Send + 'static,
    output: impl Write + Send + 'static,
) -> Result<()> {
    let writer = MessageWriter::new(output);
    let mut line = String::new();
    input.read_line(&mut line).map_err(make_request_error)?;
    let request: JobRequest = match serde_json::from_str(&line) {
        Ok(request) => request,
        Err(error) => return writer.send_error(&make_request_error(error), ""),
    };
    let stop = Stop::default();
    let commands = spawn_command_reader(input, stop.clone());
    let options = Options {
        threads: NonZeroUsize::new(Options::default().get_thread_count().min(MAX_THREADS)),
        stop,
        ..Options::default()
    };
    execute_request(&request, options, &commands, &writer)
        .or_else(|error| writer.send_error(&error, &request.text))
}

fn make_request_error(error: impl std::fmt::Display) -> Error {
    Error::input(format!("cannot read the request: {error}"))
}

/// Forwards commands from `input` to a channel. `Halt` or end of input also raises `stop`.
fn spawn_command_reader(input: impl BufRead + Send + 'static, stop: Stop) -> Receiver<JobCommand> {
    let (sender, commands) = mpsc::channel();
    thread::spawn(move || {
        let received =
            input.lines().map_while(|line| serde_json::from_str::<JobCommand>(&line.ok()?).ok());
        for command in received.chain([JobCommand::Halt]) {
            if command == JobCommand::Halt {
                stop.raise();
            }
            sender.send(command).ok();
        }
    });
    commands
}

fn execute_request(
    request: &JobRequest,
    options: Options,
    commands: &Receiver<JobCommand>,
    writer: &MessageWriter,
) -> Result<()> {
    let model = Model::parse(&request.name, &request.text)?;
    let params = request.select_params(&model)?;
    let puzzle = &model.set_all(&params)?.puzzle()?;
    let reporter = Reporter::new(puzzle, writer);
    let observed_options = Options { on_progress: Some(reporter.create_hook()), ..options.clone() };
    // With one thread, a construction gives the same board each time.
    let construct = || {
        let threads = Some(NonZeroUsize::MIN);
        puzzle.solve(&Options { engine: Engine::Construct, threads, ..options.clone() })
    };
    let result = match &request.query {
        &JobQuery::Search(strategy) => {
            let stepper = Stepper::new(puzzle, &Options { strategy, ..Options::default() })?;
            return stepper.run_commands(commands, &|frame: &Frame| writer.send(frame));
        }
        JobQuery::Scene => json!(Scene::new(puzzle)?),
        JobQuery::Source => json!(replace_defaults(&request.text, &params)?),
        JobQuery::Construct => json!(reporter.summarize(vec![construct()?])?),
        JobQuery::ConstructImage => json!(draw::svg(puzzle, &construct()?.solutions)?),
        JobQuery::Solve => {
            let report = puzzle.solve(&Options { explain: true, ..observed_options })?;
            json!(reporter.summarize(vec![report])?)
        }
        JobQuery::Count => json!(reporter.summarize(vec![puzzle.count(&observed_options)?])?),
        JobQuery::Crosscheck => {
            json!(reporter.summarize_crosscheck(puzzle.crosscheck(false, &observed_options)?)?)
        }
        JobQuery::Check(placement) => {
            json!(PartialCheck::new(puzzle, &resize_placement(puzzle, placement))?)
        }
        JobQuery::Complete(placement) => {
            json!(Completion::new(puzzle, &resize_placement(puzzle, placement), &options)?)
        }
        JobQuery::Image(placement) => {
            json!(draw::svg(puzzle, &[puzzle.to_solution(resize_placement(puzzle, placement))])?)
        }
        JobQuery::Generate { seed, clues } => {
            let options = Options { seed: *seed, ..options.clone() };
            let generated = puzzle.generate(&options, &GenerateOptions { clues: clues.clone() })?;
            let Generated { text, difficulty, clue_count, .. } = generated;
            json!({ "text": text, "difficulty": difficulty, "clue_count": clue_count })
        }
        &JobQuery::Export { format, bound } => {
            let export = Export { format, bound, stop: options.stop.clone(), ..Export::default() };
            let mut contents = Vec::new();
            puzzle.export(&export, &mut contents)?;
            files::check_size("the export", contents.len() as u64, MAX_EXPORT_BYTES)?;
            json!(String::from_utf8_lossy(&contents))
        }
    };
    writer.send(&json!({ "result": result }))
}

/// Pads or truncates the client's placement to one list per kind.
fn resize_placement(puzzle: &Puzzle, placement: &Placement) -> Placement {
    (0..puzzle.kind_count()).map(|kind| placement.get(kind).cloned().unwrap_or_default()).collect()
}

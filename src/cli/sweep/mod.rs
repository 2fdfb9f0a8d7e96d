//! Loads a model, and runs a query on each instance in the ranges of its `-D` settings.

mod table;
mod terms;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use queenside::{
    BFile, Error, ErrorKind, FileGuard, Model, Options, Puzzle, Report, Result, Status, Stop,
    SweepInstance,
};
use serde_json::{Value, json};

use self::table::Table;
use self::terms::{TermPrinter, report_missing_term};
use super::args::ModelArgs;
use super::background::BackgroundTask;
use super::exit::{Exit, usage_error};
use super::parsers::is_standard_stream;
use super::{terminal, text};

/// A model, and the parameters that range over several values.
pub struct Sweep {
    instances: queenside::Sweep,
    has_objective: bool,
    input_paths: Vec<PathBuf>,
    b_file: Option<BFile>,
    /// The time spent reading the model, which counts against the first instance's time limit.
    load_time: Duration,
}

/// How a sweep prints its instances.
pub enum SweepOutput {
    /// The sweep prints one table, and the query prints nothing.
    Table,
    /// The sweep prints the proven terms, and the query prints nothing.
    Terms,
    /// The query prints text.
    Text,
    /// The query prints a JSON object. `stopped_fields` completes the object of an instance that
    /// was stopped before the query started.
    Json { stopped_fields: Value },
}

/// The result of a query on one instance.
pub struct InstanceResult {
    pub report: Report,
    pub exit: Exit,
}

impl From<Report> for InstanceResult {
    fn from(report: Report) -> Self {
        Self { exit: Exit::from_report(&report), report }
    }
}

impl Sweep {
    /// Reads the model. Fails with [`ErrorKind::Stopped`] if that exceeds `time_limit`.
    pub fn load(args: &ModelArgs, stop: &Stop, time_limit: Option<Duration>) -> Result<Self> {
        let start = Instant::now();
        let ModelArgs { model: name, settings, rules } = args.clone();
        let load_instances = move || {
            let model = rules.iter().fold(Model::load(&name)?, |model, rule| model.rule(rule));
            let (has_objective, mut input_paths) =
                (model.has_objective(), model.source_paths().to_vec());
            if is_standard_stream(&name) {
                input_paths.push("-".into());
            }
            let instances = queenside::Sweep::new(model, &settings)?;
            Ok(Self {
                instances,
                has_objective,
                input_paths,
                b_file: None,
                load_time: start.elapsed(),
            })
        };
        BackgroundTask::spawn(load_instances)?.wait(&stop.child(time_limit))
    }

    /// A guard that protects the model's file and those of its bases.
    pub fn create_file_guard(&self) -> FileGuard {
        let mut guard = FileGuard::default();
        for path in &self.input_paths {
            guard.add_input(path);
        }
        guard
    }

    /// Makes [`Self::run`] merge the proven terms into the b-file at `path`.
    pub fn open_b_file(&mut self, path: &Path, options: &Options) -> Result<()> {
        self.b_file = Some(self.instances.open_b_file(path, options)?);
        Ok(())
    }

    pub fn has_objective(&self) -> bool {
        self.has_objective
    }

    pub fn is_single_instance(&self) -> bool {
        self.instances.range_names().is_empty()
    }

    /// Fails if there is a range, which the command or option `name` does not support.
    pub fn require_single_instance(&self, name: &str) -> Result<()> {
        if self.is_single_instance() {
            return Ok(());
        }
        Err(usage_error(format!(
            "{name} takes one value for each parameter, not a range or a list"
        )))
    }

    /// Binds the only instance, for the command or option `name`. Returns it with a stop that
    /// includes the remainder of `time_limit`.
    pub fn bind_single_instance(
        self,
        name: &str,
        stop: &Stop,
        time_limit: Option<Duration>,
    ) -> Result<(Puzzle, Stop)> {
        self.require_single_instance(name)?;
        let deadline = stop.child(time_limit.map(|limit| limit.saturating_sub(self.load_time)));
        let model = self.instances.instances().next().expect("a sweep has an instance").model;
        let puzzle = BackgroundTask::spawn(move || model.puzzle())?.wait(&deadline)?;
        Ok((puzzle, deadline))
    }

    /// Runs `query` on each instance in order. The stop in the options that it receives includes
    /// the instance's time limit.
    pub fn run(
        mut self,
        output: &SweepOutput,
        options: &Options,
        mut query: impl FnMut(&Puzzle, &Options) -> Result<InstanceResult>,
    ) -> Result<Exit> {
        let names = self.instances.range_names();
        let mut table =
            matches!(output, SweepOutput::Table).then(|| Table::new(&names, options.explain));
        let mut terms = matches!(output, SweepOutput::Terms).then(TermPrinter::default);
        let mut runner =
            InstanceRunner { output, options, time_used: self.load_time, abandoned_task: None };
        let mut exit = Exit::Success;
        let mut previous_error = None;
        for SweepInstance { model, values, .. } in self.instances.instances() {
            runner.wait_for_abandoned_task();
            if (options.stop.is_raised() && !names.is_empty()) || terminal::has_write_failed() {
                exit = exit.max(Exit::Incomplete);
                break;
            }
            let result = runner.run_instance(&model, &mut query);
            let report = result.as_ref().ok().map(|result| &result.report);
            let merged = match (&mut self.b_file, report) {
                (Some(b_file), Some(report)) => b_file.add(report),
                (Some(b_file), None) => {
                    b_file.skip_instance();
                    Ok(())
                }
                (None, _) => Ok(()),
            };
            if let Some(table) = &mut table {
                table.add_row(&values, report)?;
            }
            if let Some(printer) = &mut terms {
                let printed = report.map_or(Ok(false), |report| printer.print_terms(report));
                if merged.is_err() || !matches!(printed, Ok(true)) {
                    printer.finish()?;
                    merged.and(printed)?;
                    let missing = result.and_then(|result| report_missing_term(&result.report));
                    exit = exit.max(Exit::from_result(missing));
                    break;
                }
            }
            merged?;
            // An error in the model would otherwise be printed once for each instance.
            let error = result.as_ref().err().map(Error::to_string);
            if error.is_none() || error != previous_error {
                exit = exit.max(Exit::from_result(result.map(|result| result.exit)));
            }
            previous_error = error;
        }
        let merged = self.b_file.map_or(Ok(()), BFile::finish);
        if let Some(table) = table {
            table.finish()?;
        }
        if let Some(printer) = &mut terms {
            printer.finish()?;
        }
        Ok(exit.max(Exit::from_result(merged.map(|()| Exit::Success))))
    }
}

/// Binds and queries instances, each under the time limit.
struct InstanceRunner<'a> {
    output: &'a SweepOutput,
    options: &'a Options,
    /// The part of the next instance's time limit that is already spent.
    time_used: Duration,
    /// The binding of the previous instance, if it timed out.
    abandoned_task: Option<BackgroundTask<Puzzle>>,
}

impl InstanceRunner<'_> {
    /// Keeps abandoned tasks from accumulating, with their memory, over a sweep.
    fn wait_for_abandoned_task(&mut self) {
        if let Some(task) = self.abandoned_task.take() {
            _ = task.wait(&self.options.stop);
        }
    }

    fn run_instance(
        &mut self,
        model: &Model,
        query: &mut impl FnMut(&Puzzle, &Options) -> Result<InstanceResult>,
    ) -> Result<InstanceResult> {
        let (start, time_used) = (Instant::now(), std::mem::take(&mut self.time_used));
        let time_limit = self.options.time_limit.map(|limit| limit.saturating_sub(time_used));
        let stop = self.options.stop.child(time_limit);
        let task_model = model.clone();
        let task = BackgroundTask::spawn(move || task_model.puzzle())?;
        match task.wait(&stop) {
            Ok(puzzle) => query(&puzzle, &Options { stop, ..self.options.clone() }),
            Err(error) if error.kind() == ErrorKind::Stopped => {
                self.abandoned_task = Some(task);
                Ok(self.report_stopped_instance(model, start.elapsed())?.into())
            }
            Err(error) => Err(error),
        }
    }

    /// Prints and returns an `unknown` report for an instance that was stopped during binding.
    fn report_stopped_instance(&self, model: &Model, elapsed: Duration) -> Result<Report> {
        let mut object = json!({
            "model": model.name(),
            "params": model.resolve_params()?,
            "engine": self.options.engine,
            "seconds": elapsed.as_secs_f64(),
            "status": Status::Unknown,
        });
        let report: Report = serde_json::from_value(object.clone()).expect("a valid report");
        match self.output {
            SweepOutput::Table | SweepOutput::Terms => {}
            SweepOutput::Text => {
                let title = model.title().unwrap_or(model.name());
                terminal::print_line(text::format_heading(title, &report.params))?;
                terminal::print_line(text::format_status(&report, None))?;
            }
            SweepOutput::Json { stopped_fields } => {
                for (key, value) in stopped_fields.as_object().into_iter().flatten() {
                    object[key] = value.clone();
                }
                terminal::print_json(&object)?;
            }
        }
        Ok(report)
    }
}

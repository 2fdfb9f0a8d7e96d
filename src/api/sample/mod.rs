//! Random solutions: uniform where the puzzle can be counted, and otherwise varied.

mod uniform;
mod varied;

use std::time::Instant;

use fastrand::Rng;

use super::facts::DecisionProblem;
use super::report::{Report, Status};
use super::session::unless_cancelled;
use super::validation::Command;
use crate::model::{Placement, Puzzle};
use crate::search::{Options, seconds_since};
use crate::util::cancellation::{Stop, Work};
use crate::util::error::{Error, ErrorKind, Result};

/// The work after which a puzzle without a time limit is taken to be uncountable.
const COUNT_WORK: Work = 20_000_000_000;
const MAX_SAMPLES: usize = 1_000_000;

/// What is drawn so far.
#[derive(Default)]
pub struct Samples {
    pub placements: Vec<Placement>,
    /// For uniform samples, the engine that counted the solutions.
    pub counter: Option<String>,
}

impl Puzzle {
    /// Draws `count` independent random solutions, which may repeat. With an objective, they are
    /// optimal. [`Report::uniform`] says whether all solutions were equally likely, as they are if
    /// the puzzle can be counted in about 20 s of processor time, or in half of any time limit.
    pub fn sample(&self, count: usize, options: &Options) -> Result<Report> {
        Command::Sample.validate(self, options)?;
        if !(1..=MAX_SAMPLES).contains(&count) {
            return Err(Error::input(format!(
                "the number of samples is {count}, but must be from 1 to the limit of {MAX_SAMPLES}"
            )));
        }
        let (start, time_limit, options) = (Instant::now(), options.time_limit, options.resolve()?);
        let (mut report, solved) = DecisionProblem::from_optimum(self, &options)?;
        if let Some((problem, placement)) = solved {
            let count_stop = match time_limit {
                Some(limit) => options.stop.child(Some(limit / 2)),
                None => options.stop.child_with_work_limit(COUNT_WORK),
            };
            let options = Options { explain: false, on_progress: None, ..options };
            let mut samples = Samples::default();
            let drawn = samples.draw(&problem, &placement, count, &options, count_stop);
            if unless_cancelled(drawn)?.is_none() {
                report.status = Status::Feasible;
            }
            report.uniform = Some(samples.counter.is_some());
            report.engine = samples.counter.unwrap_or(report.engine);
            // If the search was stopped before the first sample, the report keeps its one solution.
            if !samples.placements.is_empty() {
                let placements = samples.placements.into_iter();
                report.solutions =
                    placements.map(|placement| self.to_solution(placement)).collect();
            }
        }
        report.seconds = seconds_since(start);
        Ok(report)
    }
}

impl Samples {
    /// Draws `count` solutions of a problem that has the solution `known`. They are uniform if the
    /// problem is counted before `count_stop` is raised.
    pub fn draw(
        &mut self,
        problem: &DecisionProblem,
        known: &Placement,
        count: usize,
        options: &Options,
        count_stop: Stop,
    ) -> Result<()> {
        let mut rng = Rng::with_seed(options.seed);
        match problem.puzzle.count(&Options { stop: count_stop, ..options.clone() }) {
            Ok(Report { count: Some(total), engine, .. }) => {
                let drawn = uniform::draw(problem, &total, &engine, count, options, &mut rng)?;
                if let Some(placements) = drawn {
                    *self = Self { placements, counter: Some(engine) };
                }
            }
            Err(error) if error.kind() != ErrorKind::Unsupported => return Err(error),
            _ => {}
        }
        while self.placements.len() < count {
            self.placements.push(varied::draw(problem, known, options, &mut rng)?);
        }
        Ok(())
    }
}

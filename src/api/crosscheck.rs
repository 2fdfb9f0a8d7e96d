//! Puts one query to independent engines.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde::Serialize;

use super::report::{Report, Status};
use super::session::Session;
use super::validation::{Command, filter_encodings};
use crate::model::Puzzle;
use crate::portfolio::{Scheduler, find_specialized_engines};
use crate::search::{Engine, Instance, Options, Query};
use crate::util::error::{ErrorKind, Result};
use crate::util::thread::run_cancellable;

/// With no time limit, the slower engines get this long once two have finished, or ten times the
/// time so far if that is longer.
const STRAGGLER_TIMEOUT: Duration = Duration::from_secs(10);

/// The answers of several engines to one question.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Crosscheck {
    /// The first of the answers that is finished, or else the first. It is unknown if they disagree.
    #[serde(flatten)]
    pub answer: Report,
    /// Whether no answer, finished or not, contradicts another.
    pub agree: bool,
    /// Whether they agree, and two engines finished that share no analysis.
    pub confirmed: bool,
    /// What the finished engines share, if that is why the answer is not confirmed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared: Option<String>,
    /// The answer of each engine that took the question.
    pub engines: Vec<Report>,
    /// Each engine that could not, with the cause.
    pub refusals: Vec<(Engine, String)>,
}

struct EngineResult {
    engine: Engine,
    report: Result<Report>,
}

impl Puzzle {
    /// Solves, or counts, on several engines at once. They share the threads, and nothing else.
    pub fn crosscheck(&self, counts: bool, options: &Options) -> Result<Crosscheck> {
        Command::Crosscheck.validate(self, options)?;
        let query = if counts { Query::Count { optimum: None } } else { Query::Optimize };
        let (puzzle, resolved) =
            (self.clone(), Options { solver: None, ..options.clone() }.resolve()?);
        let stop = resolved.stop.clone();
        let specialized = run_cancellable(&stop, move || {
            Ok(find_specialized_engines(&Instance::new(puzzle, resolved)?, query))
        });
        // An error here occurs again in each engine, and is reported there.
        let mut selected = vec![Engine::Sat, Engine::Ilp, Engine::Backtrack];
        selected.extend(specialized.unwrap_or_default());

        let mut results = self.run_engines(&selected, counts, &Options { stop, ..options.clone() });
        if results.iter().all(|result| result.report.is_err()) {
            return Err(results.swap_remove(0).report.expect_err("all are errors"));
        }
        let finished = list_finished_engines(&results);
        let (mut engines, mut refusals) = (Vec::new(), Vec::new());
        for EngineResult { engine, report } in results {
            match report {
                Err(error) if error.kind() == ErrorKind::Unsupported => {
                    refusals.push((engine, error.message().into()));
                }
                report => engines.push(report?),
            }
        }
        let agree = !engines
            .iter()
            .array_combinations()
            .any(|[a, b]| a.contradicts(b) || self.beats_bound(a, b) || self.beats_bound(b, a));
        let shared = describe_shared_components(&finished);
        let first = engines.iter().find_or_first(|report| report.status.is_final());
        let answer = match first {
            Some(report) if agree => report.clone(),
            _ => Report::unknown(self, "crosscheck"),
        };
        let confirmed = agree && finished.len() > 1 && shared.is_none();
        Ok(Crosscheck { answer, agree, confirmed, shared, engines, refusals })
    }

    /// Whether one report's solution is better than another's bound, which may come without a solution.
    fn beats_bound(&self, finder: &Report, prover: &Report) -> bool {
        let pair = finder.objective.zip(prover.bound);
        pair.is_some_and(|(objective, bound)| {
            self.normalize_objective(objective) > self.normalize_objective(bound)
        })
    }

    fn run_engines(
        &self,
        engines: &[Engine],
        counts: bool,
        options: &Options,
    ) -> Vec<EngineResult> {
        let (start, stop) = (Instant::now(), options.stop.child(None));
        let scheduler = Scheduler::new(options.get_thread_count());
        let run_engine = |engine: Engine| {
            let options = Options {
                engine,
                solver: options.solver.filter(|solver| solver.engine() == engine),
                encodings: filter_encodings(engine, options.encodings),
                stop: stop.clone(),
                ..options.clone()
            };
            let command = if counts { Command::Count } else { Command::Solve };
            let session = Session::new(self, &options, command)?.with_scheduler(scheduler.clone());
            if counts { session.count(self, &options) } else { session.solve() }
        };
        let (sender, receiver) = mpsc::channel();
        let mut results = Vec::new();
        std::thread::scope(|scope| {
            for &engine in engines {
                let sender = sender.clone();
                scope.spawn(move || {
                    drop(sender.send(EngineResult { engine, report: run_engine(engine) }))
                });
            }
            drop(sender);
            while let Ok(result) = receiver.recv() {
                results.push(result);
                if options.time_limit.is_none() && list_finished_engines(&results).len() > 1 {
                    let deadline = Instant::now() + STRAGGLER_TIMEOUT.max(10 * start.elapsed());
                    while let Ok(result) =
                        receiver.recv_timeout(deadline.saturating_duration_since(Instant::now()))
                    {
                        results.push(result);
                    }
                    stop.raise();
                }
            }
        });
        results.sort_by_key(|result| result.engine as u8);
        results
    }
}

fn list_finished_engines(results: &[EngineResult]) -> Vec<Engine> {
    let is_finished = |result: &&EngineResult| {
        result.report.as_ref().is_ok_and(|report| report.status.is_final())
    };
    results.iter().filter(is_finished).map(|result| result.engine).collect()
}

/// What two or more engines have in common, unless two of them are independent. Every engine but
/// the backtracker uses the analysis.
fn describe_shared_components(engines: &[Engine]) -> Option<String> {
    if engines.len() < 2 || engines.contains(&Engine::Backtrack) {
        return None;
    }
    let are_encoded = engines.iter().all(|engine| matches!(engine, Engine::Sat | Engine::Ilp));
    let encoder = if are_encoded { " and the encoder" } else { "" };
    Some(format!("{} share the analysis of the rules{encoder}", engines.iter().join(" and ")))
}

impl Report {
    /// Whether two answers to one question cannot both be right.
    pub fn contradicts(&self, other: &Self) -> bool {
        let refutes = |a: &Self, b: &Self| {
            let is_infeasible = a.status == Status::Impossible
                || a.claim == Some(Status::Impossible)
                || a.count == Some(0u8.into()) && a.shard.is_none();
            let is_feasible =
                matches!(b.status, Status::Solved | Status::Optimal | Status::Feasible)
                    || b.objective.is_some();
            let counts_less =
                a.count.is_some() && a.count < b.count.clone().max(b.at_least.clone());
            is_infeasible && is_feasible || counts_less
        };
        // The optimum lies between each report's objective and its bound.
        let get_interval = |report: &Self| {
            let bound =
                if report.claim == Some(Status::Optimal) { report.objective } else { report.bound };
            report.objective.zip(bound).map(|(value, bound)| (value.min(bound), value.max(bound)))
        };
        let intervals = get_interval(self).zip(get_interval(other));
        let are_disjoint = intervals.is_some_and(|(a, b)| a.1 < b.0 || b.1 < a.0);
        let distributions = self.by.as_ref().zip(other.by.as_ref());
        let have_other_distributions = distributions.is_some_and(|(a, b)| a != b);
        refutes(self, other) || refutes(other, self) || are_disjoint || have_other_distributions
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;

    #[test]
    fn bound_without_a_solution_is_compared_with_other_solutions() {
        for (name, wrong_bound) in [("colored-queens", 9), ("queen-domination", 11)] {
            let puzzle = Model::load(name).unwrap().puzzle().unwrap();
            let finder = Report { objective: Some(10), ..Report::unknown(&puzzle, "local") };
            let create_prover =
                |bound| Report { bound: Some(bound), ..Report::unknown(&puzzle, "ilp") };
            assert!(puzzle.beats_bound(&finder, &create_prover(wrong_bound)));
            assert!(!puzzle.beats_bound(&finder, &create_prover(10)));
        }
    }
}

//! Sends the progress of a solver to the page, and selects the board that goes with its reports.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde::Serialize;
use serde_json::json;

use super::protocol::MessageWriter;
use super::scene::is_drawable;
use crate::api::{Crosscheck, Report};
use crate::model::{Placement, Puzzle};
use crate::search::{Progress, ProgressHook};
use crate::util::error::Result;
use crate::util::sync::lock;

#[derive(Serialize)]
pub struct Summary {
    /// The reports without their solutions. The first has the best solution.
    reports: Vec<Report>,
    /// The solution of the first report, if it has one and the page draws the board.
    placement: Option<Placement>,
    agreement: Option<Agreement>,
}

#[derive(Serialize)]
struct Agreement {
    agree: bool,
    confirmed: bool,
}

/// The best that any engine of the job has found and proven.
#[derive(Default)]
struct BestValues {
    incumbent: Option<Incumbent>,
    bound: Option<i64>,
}

struct Incumbent {
    objective: i64,
    placement: Placement,
}

pub struct Reporter {
    puzzle: Puzzle,
    writer: MessageWriter,
    start_time: Instant,
    best: Mutex<BestValues>,
}

impl Reporter {
    pub fn new(puzzle: &Puzzle, writer: &MessageWriter) -> Arc<Self> {
        let (puzzle, writer) = (puzzle.clone(), writer.clone());
        Arc::new(Self { puzzle, writer, start_time: Instant::now(), best: Mutex::default() })
    }

    pub fn create_hook(self: &Arc<Self>) -> ProgressHook {
        let reporter = Arc::clone(self);
        // A closed output ends the job when it sends its result.
        ProgressHook(Arc::new(move |progress: &Progress| drop(reporter.send_progress(progress))))
    }

    pub fn summarize(&self, mut reports: Vec<Report>) -> Result<Summary> {
        reports.sort_by_key(|report| {
            let objective = report.objective.map(|value| self.puzzle.normalize_objective(value));
            std::cmp::Reverse((objective, !report.solutions.is_empty(), report.status.is_final()))
        });
        let mut placement = None;
        if let Some(first) = reports.first().filter(|_| is_drawable(&self.puzzle)) {
            placement = match first.solutions.first() {
                Some(solution) => Some(self.puzzle.to_placement(solution)?),
                // The report of a count has an objective, but no solution.
                None => (lock(&self.best).incumbent.take())
                    .filter(|incumbent| Some(incumbent.objective) == first.objective)
                    .map(|incumbent| incumbent.placement),
            };
        }
        for report in &mut reports {
            report.solutions.clear();
        }
        Ok(Summary { reports, placement, agreement: None })
    }

    pub fn summarize_crosscheck(&self, crosscheck: Crosscheck) -> Result<Summary> {
        let Crosscheck { agree, confirmed, engines, .. } = crosscheck;
        Ok(Summary { agreement: Some(Agreement { agree, confirmed }), ..self.summarize(engines)? })
    }

    /// Sends the best values so far, with the board if `progress` improves on it.
    fn send_progress(&self, progress: &Progress) -> Result<()> {
        let normalize = |value: i64| self.puzzle.normalize_objective(value);
        let mut best = lock(&self.best);
        best.bound =
            best.bound.into_iter().chain(progress.bound).min_by_key(|&bound| normalize(bound));
        let mut is_improved = false;
        if let (Some(solution), Some(objective)) = (&progress.solution, progress.objective)
            && best
                .incumbent
                .as_ref()
                .is_none_or(|old| normalize(objective) > normalize(old.objective))
        {
            let placement = self.puzzle.to_placement(solution)?;
            best.incumbent = Some(Incumbent { objective, placement });
            is_improved = true;
        }
        let incumbent = best.incumbent.as_ref();
        let sent_incumbent = incumbent.filter(|_| is_improved && is_drawable(&self.puzzle));
        self.writer.send(&json!({ "progress": {
            "seconds": self.start_time.elapsed().as_secs_f64(),
            "objective": incumbent.map(|incumbent| incumbent.objective),
            "bound": best.bound,
            "found": progress.found,
            "placement": sent_incumbent.map(|incumbent| &incumbent.placement),
        } }))
    }
}

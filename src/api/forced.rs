//! The backbone of a puzzle: what all its solutions have in common.

use std::collections::BTreeMap;
use std::time::Instant;

use rustc_hash::FxHashSet;

use super::facts::{DecisionProblem, Fact};
use super::report::{Report, Status};
use super::session::unless_cancelled;
use super::validation::Command;
use crate::board::Square;
use crate::model::{Placement, Puzzle};
use crate::search::{Options, seconds_since};
use crate::util::error::Result;

impl Puzzle {
    /// Solves the puzzle, and fills [`Report::forced`] with what all solutions have in common. With
    /// an objective, that is all optimal ones. A call that is stopped early leaves it empty.
    pub fn forced(&self, options: &Options) -> Result<Report> {
        Command::Forced.validate(self, options)?;
        DecisionProblem::check_area(self, "--forced")?;
        let (start, options) = (Instant::now(), options.resolve()?);
        let (mut report, solved) = DecisionProblem::from_optimum(self, &options)?;
        if let Some((problem, placement)) = solved {
            let options = Options { explain: false, on_progress: None, ..options };
            match unless_cancelled(find_backbone(&problem, &placement, &options))? {
                Some(backbone) => record_backbone(&mut report, self, backbone),
                None => report.status = Status::Feasible,
            }
        }
        report.seconds = seconds_since(start);
        Ok(report)
    }
}

/// The facts of `placement` that no solution contradicts.
fn find_backbone(
    problem: &DecisionProblem,
    placement: &Placement,
    options: &Options,
) -> Result<Vec<Fact>> {
    let (mut backbone, mut candidates) = (Vec::new(), Fact::list_all(&problem.puzzle, placement));
    while let Some(other) = problem.find_counterexample(&mut backbone, &mut candidates, options)? {
        let facts: FxHashSet<Fact> = Fact::list_all(&problem.puzzle, &other).into_iter().collect();
        candidates.retain(|fact| facts.contains(fact));
    }
    Ok(backbone)
}

fn record_backbone(report: &mut Report, puzzle: &Puzzle, mut backbone: Vec<Fact>) {
    let names = if puzzle.tour.is_some() { vec!["visited".into()] } else { puzzle.kind_names() };
    let mut forced: BTreeMap<String, Vec<Square>> =
        names.iter().chain([&"empty".into()]).map(|name| (name.clone(), Vec::new())).collect();
    let (mut steps, mut links) = (Vec::new(), Vec::new());
    backbone.sort_unstable();
    for fact in backbone {
        let mut add_square =
            |name: &str, square| forced.entry(name.into()).or_default().push(square);
        match fact {
            Fact::Piece(square, kind) => add_square(&names[kind], square),
            Fact::Visited(square) => add_square("visited", square),
            Fact::Empty(square) => add_square("empty", square),
            Fact::Step(square, step) => steps.push((square, step)),
            Fact::Link(a, b) => links.push((a, b)),
        }
    }
    report.forced = Some(forced);
    if let Some(tour) = &puzzle.tour {
        report.forced_steps = tour.numbered.then_some(steps);
        report.forced_links = Some(links);
    }
}

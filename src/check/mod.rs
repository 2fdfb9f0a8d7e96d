//! The independent checker, which every solution passes before anyone sees it.
//!
//! It evaluates the puzzle as written, and uses neither the ground form, the analysis nor an engine.

mod blame;
mod read;
mod tour;

use std::fmt;
use std::path::Path;

use serde::Serialize;

pub(crate) use self::blame::explain_violation;
use crate::board::Square;
use crate::model::eval::Evaluator;
use crate::model::position::Position;
use crate::model::{Placement, Puzzle, Solution};
use crate::util::error::{Result, Span};
use crate::util::{files, limits};

/// The maximum number of squares of one set that a violation lists.
const MAX_REPORTED_SQUARES: usize = 1000;

/// The result of checking a solution.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Verdict {
    /// The violated constraints. Empty for a valid solution.
    pub violations: Vec<Violation>,
    /// The objective's value, if the model has one and its rules could be evaluated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub objective: Option<i64>,
}

impl Verdict {
    /// Whether there is no violation.
    pub fn is_valid(&self) -> bool {
        self.violations.is_empty()
    }
}

/// One violated constraint.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Violation {
    /// The rule as it was written, or the key of the board or tour.
    pub rule: String,
    /// Why it is violated.
    pub detail: String,
    /// The squares involved.
    pub squares: Vec<Square>,
}

impl Violation {
    fn new(rule: &str, detail: String, squares: impl IntoIterator<Item = Square>) -> Self {
        Self { rule: rule.into(), detail, squares: squares.into_iter().collect() }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`: {}", self.rule, self.detail)
    }
}

impl Puzzle {
    /// Checks a solution against the board, the tour's keys and every rule.
    pub fn check(&self, solution: &Solution) -> Result<Verdict> {
        self.check_placement(&self.to_placement(solution)?)
    }

    /// Reads the solutions in a text: our JSON, drawn boards, or lists of squares.
    pub fn read_solutions(&self, name: &str, text: &str) -> Result<Vec<Solution>> {
        read::parse_solutions(self, &Span::from_text(name, text))
    }

    /// Reads the solutions in a file, or in standard input for `-`.
    pub fn load_solutions(&self, path: &Path) -> Result<Vec<Solution>> {
        read::parse_solutions(self, &files::read_text(path, limits::SOLUTION_BYTES)?)
    }

    pub(crate) fn check_placement(&self, placement: &Placement) -> Result<Verdict> {
        let malformed = |rule, detail, square| {
            Ok(Verdict {
                violations: vec![Violation::new(rule, detail, [square])],
                objective: None,
            })
        };
        if let Some(&square) =
            placement.iter().flatten().find(|&&square| !self.board.contains(square))
        {
            let cause = if self.board.is_in_bounds(square) { "a hole" } else { "off the board" };
            return malformed("board", format!("{square} is {cause}"), square);
        }
        let mut position = Position::new(placement);
        if let Some(square) = position.find_duplicate() {
            return malformed("board", format!("{square} is used twice"), square);
        }
        let mut violations = Vec::new();
        if let Some(tour) = &self.tour {
            let path = &placement[0];
            violations = tour::find_violations(tour, &self.board, path, position.occupied());
            if !self.rules.is_empty() || self.has_objective() {
                position = position.with_tour(tour, path);
            }
        }
        let mut evaluator = Evaluator::new(&self.board, &self.pieces, position);
        for rule in &self.rules {
            if !evaluator.evaluate_rule(rule)? {
                violations.push(explain_violation(&mut evaluator, &self.board, rule, 0)?);
            }
        }
        let objective = self
            .objective
            .as_ref()
            .map(|objective| evaluator.evaluate_number(&objective.number))
            .transpose()?;
        Ok(Verdict { violations, objective })
    }
}

/// Joins the first few `items` for a message.
fn join_truncated<T: fmt::Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    const MAX_ITEMS: usize = 12;
    let mut items = items.into_iter();
    let shown = itertools::join(items.by_ref().take(MAX_ITEMS), separator);
    if items.next().is_some() { format!("{shown}{separator}and more") } else { shown }
}

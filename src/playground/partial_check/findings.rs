//! The result of a check: the broken and the open rules, in words.

use itertools::Itertools;
use serde::Serialize;

use super::cases::{Case, list_violated_cases};
use super::list_destinations;
use crate::board::{Segment, Square, find_crossings};
use crate::check::Violation;
use crate::model::describe::{Describer, Statement, format_sentence, join_list};
use crate::model::{Placement, Puzzle, Tour};
use crate::util::error::Result;

/// The number of broken cases of one rule that get a clause each.
const MAX_DETAILED_CASES: usize = 6;

#[derive(Serialize)]
pub struct PartialCheck {
    /// The rules with cases that no further piece or step repairs. Any attack is such a case.
    pub violated: Vec<Finding>,
    /// The rules with other violated cases.
    pending: Vec<Finding>,
    objective: Option<i64>,
    /// The squares that a tour can visit next, each with its number of unvisited successors.
    successors: Vec<(Square, usize)>,
}

/// The broken cases of a rule, or its open ones.
#[derive(Serialize)]
pub struct Finding {
    #[serde(flatten)]
    statement: Statement,
    detail: String,
    /// The squares of the broken cases.
    squares: Vec<Square>,
}

impl PartialCheck {
    pub fn new(puzzle: &Puzzle, placement: &Placement) -> Result<Self> {
        let verdict = puzzle.check_placement(placement)?;
        let (mut violated, mut pending) = (Vec::new(), Vec::new());
        for violation in verdict.violations {
            let (statement, cases) = split_violation(puzzle, placement, violation);
            let (broken_cases, open_cases): (Vec<_>, Vec<_>) =
                cases.into_iter().partition(|case| case.is_permanent);
            if !broken_cases.is_empty() {
                let squares = broken_cases.iter().flat_map(|case| &case.squares);
                violated.push(Finding {
                    statement: statement.clone(),
                    detail: describe_broken_cases(&broken_cases),
                    squares: squares.copied().unique().collect(),
                });
            }
            if !open_cases.is_empty() {
                let detail = describe_open_cases(&open_cases);
                pending.push(Finding { statement, detail, squares: Vec::new() });
            }
        }
        let successors = match &puzzle.tour {
            Some(tour) => list_successors(puzzle, tour, &placement[0]),
            None => Vec::new(),
        };
        Ok(Self { violated, pending, objective: verdict.objective, successors })
    }
}

/// The rule of `violation`, and at least one violated case of it.
fn split_violation(
    puzzle: &Puzzle,
    placement: &Placement,
    Violation { rule: code, detail, squares }: Violation,
) -> (Statement, Vec<Case>) {
    let describer = Describer::new(puzzle);
    if let Some(rule) = puzzle.rules.iter().find(|rule| rule.span.text() == code) {
        // Bounds evaluate operands that a guard protects, and may exceed a size limit. The
        // checker has reported any real error, so an error here only means "undecided".
        let cases = list_violated_cases(puzzle, placement, rule).unwrap_or_else(|_| {
            vec![Case { is_permanent: false, members: None, clause: None, squares }]
        });
        return (describer.create_statement(rule), cases);
    }
    let is_permanent = match code.as_str() {
        "board" | "moves" | "start" => true,
        "crossing = false" => has_crossing(&placement[0]),
        _ => false,
    };
    let key_statement = describer.describe_tour_keys().into_iter().find(|key| key.code == code);
    let (statement, clause) = match key_statement {
        Some(statement) => (statement, Some(detail)),
        None if code == "tour" => {
            (Statement { code, sentence: Some("The tour needs a first square.".into()) }, None)
        }
        None => (Statement { code, sentence: Some(format_sentence(&detail)) }, None),
    };
    let squares = if is_permanent { squares } else { Vec::new() };
    (statement, vec![Case { is_permanent, members: None, clause, squares }])
}

/// Unlike the checker, this ignores the closing link, which a partial tour does not have yet.
fn has_crossing(path: &[Square]) -> bool {
    let links = path.iter().copied().tuple_windows();
    let links: Vec<Segment> = links.map(|(a, b)| (a.min(b), a.max(b))).sorted().collect();
    find_crossings(&links).next().is_some()
}

fn describe_broken_cases(cases: &[Case]) -> String {
    let describe_case = |case: &Case| match (&case.clause, &case.members) {
        (Some(clause), _) => Some(clause.clone()),
        (None, Some(members)) => Some(format!("it fails for {members}")),
        (None, None) if case.squares.is_empty() => None,
        (None, None) => Some(format!("it fails at {}", join_list(&case.squares, "and"))),
    };
    let mut clauses = cases.iter().filter_map(describe_case).unique();
    let detail = clauses.by_ref().take(MAX_DETAILED_CASES).join("; ");
    match clauses.count() {
        _ if detail.is_empty() => detail,
        0 => format!("But {detail}."),
        omitted_count => format!("But {detail}; and {omitted_count} more."),
    }
}

fn describe_open_cases(cases: &[Case]) -> String {
    let mut names = cases.iter().filter_map(|case| case.members.clone()).unique().collect_vec();
    if let [Case { clause: Some(clause), .. }] = cases {
        return format!("So far, {clause}.");
    }
    if names.is_empty() {
        names = cases.iter().flat_map(|case| &case.squares).map(Square::to_string).collect();
    }
    if names.is_empty() {
        String::new()
    } else {
        format!("Not yet for {}.", join_list(names, "and"))
    }
}

fn list_successors(puzzle: &Puzzle, tour: &Tour, path: &[Square]) -> Vec<(Square, usize)> {
    let list_unvisited = |from: Square| {
        list_destinations(puzzle, tour, from).into_iter().filter(move |to| !path.contains(to))
    };
    match path.last() {
        Some(&last) if puzzle.board.contains(last) => {
            list_unvisited(last).map(|next| (next, list_unvisited(next).count())).collect()
        }
        _ => Vec::new(),
    }
}

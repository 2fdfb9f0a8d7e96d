//! Clues on single squares: given pieces, blocked squares and step numbers.

use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;

use super::kind::Clue;
use crate::api::facts::{DecisionProblem, Fact, format_square};
use crate::board::Square;
use crate::model::Placement;
use crate::search::Options;
use crate::util::error::{Error, Result};

fn is_clue(fact: &Fact, kinds: &[Clue]) -> bool {
    match fact {
        Fact::Piece(..) => kinds.contains(&Clue::Pieces),
        Fact::Empty(_) => kinds.contains(&Clue::Blocked),
        Fact::Step(..) => kinds.contains(&Clue::Steps),
        Fact::Visited(_) | Fact::Link(..) => false,
    }
}

/// A solution that its clues of these `kinds` determine, starting from `target`.
///
/// Another solution with all the clues of `target` has further clues, and replaces it, or has the same.
pub fn find_determined_target(
    problem: &DecisionProblem,
    mut target: Placement,
    kinds: &[Clue],
    options: &Options,
) -> Result<Placement> {
    let split_facts = |placement: &Placement| -> (Vec<Fact>, Vec<Fact>) {
        let facts = Fact::list_all(&problem.puzzle, placement);
        facts.into_iter().partition(|fact| is_clue(fact, kinds))
    };
    loop {
        let (mut clues, mut others) = split_facts(&target);
        let clue_count = clues.len();
        let Some(other) = problem.find_counterexample(&mut clues, &mut others, options)? else {
            return Ok(target);
        };
        if split_facts(&other).0.len() == clue_count {
            let kinds = kinds.iter().join(" and ");
            return Err(Error::input(format!(
                "there are too few kinds of clue: two solutions have the same clues of the kind {kinds}"
            ))
            .help("give --clues further kinds"));
        }
        target = other;
    }
}

/// A random minimal set of clues that determines `target`. Given the others, a clue is redundant if
/// no solution contradicts it.
pub fn select_clues(
    problem: &DecisionProblem,
    target: &Placement,
    kinds: &[Clue],
    options: &Options,
    rng: &mut Rng,
) -> Result<Vec<Fact>> {
    let mut untested = Fact::list_all(&problem.puzzle, target);
    untested.retain(|fact| is_clue(fact, kinds));
    rng.shuffle(&mut untested);
    let mut needed = Vec::new();
    while let Some(clue) = untested.pop() {
        let mut rules = problem.to_rules(&[untested.as_slice(), &needed].concat());
        rules.push(clue.to_negated_rule(&problem.puzzle));
        if problem.find_solution(rules, options)?.is_some() {
            needed.push(clue);
        }
    }
    needed.sort_unstable();
    Ok(needed)
}

/// Adds `clues` to the model as a person would write them. Returns the given pieces and the blocked squares.
pub fn write_clues(problem: &mut DecisionProblem, clues: &[Fact]) -> (Placement, Vec<Square>) {
    let DecisionProblem { model, puzzle } = problem;
    let mut given = vec![Vec::new(); puzzle.kind_count()];
    let (mut blocked, mut steps) = (Vec::new(), BTreeMap::new());
    for &clue in clues {
        match clue {
            Fact::Piece(square, kind) => given[kind].push(square),
            Fact::Empty(square) => blocked.push(square),
            Fact::Step(square, step) => _ = steps.insert(square, step),
            Fact::Visited(_) | Fact::Link(..) => unreachable!("no kind of clue states {clue:?}"),
        }
    }
    let empty = if puzzle.tour.is_some() { "board - visited" } else { "empty" };
    let sets = puzzle.kind_names().into_iter().zip(&given).chain([(empty.into(), &blocked)]);
    for (name, squares) in sets.filter(|(_, squares)| !squares.is_empty()) {
        let list = squares.iter().copied().map(format_square).join(", ");
        model.add_rule(&format!("[{list}] in {name}"));
    }
    if !steps.is_empty() {
        let (grid, square) = (model.create_name("steps"), model.create_name("square"));
        model.add_grid(&grid, &steps);
        model.add_rule(&format!("for {square} in {grid}: step({square}) == {grid}[{square}]"));
    }
    (given, blocked)
}

//! A random solution of a puzzle that cannot be counted. Its distribution is not uniform.

use std::num::NonZeroUsize;

use fastrand::Rng;

use crate::api::facts::{DecisionProblem, Fact};
use crate::api::session::unless_cancelled;
use crate::model::Placement;
use crate::search::Options;
use crate::util::cancellation::Work;
use crate::util::error::Result;

const ROUND_COUNT: usize = 4;
const MAX_FORBIDDEN_PER_ROUND: usize = 64;
/// The budget of a search that forbids more than one piece or link.
const SEARCH_WORK: Work = 300_000_000;

/// Moves away from the solution `known`: each round forbids random pieces or links of the current
/// solution, and solves again with another seed. It forbids fewer until that succeeds.
pub fn draw(
    problem: &DecisionProblem,
    known: &Placement,
    options: &Options,
    rng: &mut Rng,
) -> Result<Placement> {
    let (puzzle, mut current, mut rules) = (&problem.puzzle, known.clone(), Vec::new());
    for _ in 0..ROUND_COUNT {
        let mut facts = Fact::list_sparse(puzzle, &current);
        rng.shuffle(&mut facts);
        facts.truncate(facts.len().div_ceil(4).min(MAX_FORBIDDEN_PER_ROUND));
        while !facts.is_empty() {
            options.stop.check()?;
            let stop = match facts.len() {
                1 => options.stop.clone(),
                _ => options.stop.child_with_work_limit(SEARCH_WORK),
            };
            let threads = Some(NonZeroUsize::MIN);
            let options = Options { stop, seed: rng.u64(..), threads, ..options.clone() };
            let forbidden = facts.iter().map(|fact| fact.to_negated_rule(puzzle));
            let extended: Vec<String> = rules.iter().cloned().chain(forbidden).collect();
            let found = unless_cancelled(problem.find_solution(extended.clone(), &options))?;
            if let Some(placement) = found.flatten() {
                (current, rules) = (placement, extended);
                break;
            }
            facts.truncate(facts.len() / 2);
        }
    }
    options.stop.check()?;
    Ok(current)
}

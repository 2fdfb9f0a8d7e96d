//! Exactly uniform samples: from a decision diagram, or by the ranks of the solutions.
//!
//! A random rank selects a solution. While there are too many to enumerate, a count with one more
//! piece given divides the ranks in two (Jerrum, Valiant and Vazirani, 1986).

use std::num::NonZeroUsize;

use clap::ValueEnum;
use fastrand::Rng;
use itertools::Itertools;
use num_bigint::BigUint;

use crate::api::facts::{DecisionProblem, Fact};
use crate::api::session::Session;
use crate::api::validation::Command;
use crate::model::Placement;
use crate::portfolio::Conclusion;
use crate::search::{Engine, Options, Query, SearchContext};
use crate::util::error::{Error, ErrorKind, Result};
use crate::util::random::draw_below;

/// Enumerating this many solutions for each sample costs about as much as dividing them further.
const ENUMERATED_PER_SAMPLE: usize = 1000;
const MAX_ENUMERATED_TOURS: u64 = 100_000_000;

/// Draws `count` of the `total` solutions, which the engine named `counter` has counted. `None` for
/// tours that are too many to enumerate, if their diagram does not fit in memory.
pub fn draw(
    problem: &DecisionProblem,
    total: &BigUint,
    counter: &str,
    count: usize,
    options: &Options,
    rng: &mut Rng,
) -> Result<Option<Vec<Placement>>> {
    if let Ok(engine) = Engine::from_str(counter, false)
        && (*total > (ENUMERATED_PER_SAMPLE * count).into() || options.engine == engine)
    {
        match draw_natively(problem, count, &Options { engine, ..options.clone() }) {
            Err(error) if error.kind() == ErrorKind::Unsupported => {}
            result => return result.map(Some),
        }
    }
    if problem.puzzle.tour.is_some() && *total > MAX_ENUMERATED_TOURS.into() {
        return Ok(None);
    }
    let ranks = (0..count).map(|_| draw_below(total, rng)).sorted().collect();
    let mut placements = Vec::with_capacity(count);
    let mut pending = vec![Branch { rules: Vec::new(), total: total.clone(), ranks }];
    while let Some(branch) = pending.pop() {
        match branch.split(problem, options)? {
            Some(children) => {
                pending.extend(children.into_iter().filter(|child| !child.ranks.is_empty()));
            }
            None => branch.enumerate(problem, options, &mut placements)?,
        }
    }
    rng.shuffle(&mut placements);
    Ok(Some(placements))
}

fn draw_natively(
    problem: &DecisionProblem,
    count: usize,
    options: &Options,
) -> Result<Vec<Placement>> {
    let session = Session::new(&problem.puzzle, options, Command::Sample)?;
    let instance = session.instance.as_ref().ok_or_else(Error::stopped)?;
    let query = Query::Sample { optimum: None, count };
    let portfolio = session.start_portfolio(instance, query, &instance.options.stop)?;
    match portfolio.ok_or_else(Error::stopped)?.wait(&mut || Ok(()))? {
        Conclusion::Sampled(placements) => {
            let context = SearchContext::standalone(instance, "sampling");
            for placement in &placements {
                context.stop.check()?;
                context.verify_solution(placement)?;
            }
            Ok(placements)
        }
        Conclusion::Exhausted(error) => Err(error),
        _ => Err(Error::stopped()),
    }
}

/// The solutions that satisfy some rules, and the ranks among them that were drawn, in ascending order.
struct Branch {
    /// One for each of the first pairs of a square and a kind.
    rules: Vec<String>,
    total: BigUint,
    ranks: Vec<BigUint>,
}

impl Branch {
    /// The branches with and without the next piece, unless this one is to be enumerated.
    fn split(&self, problem: &DecisionProblem, options: &Options) -> Result<Option<[Self; 2]>> {
        let puzzle = &problem.puzzle;
        let is_small = self.total <= (ENUMERATED_PER_SAMPLE * self.ranks.len()).into();
        let mut pieces = puzzle.board.squares().cartesian_product(0..puzzle.kind_count());
        let (false, None, Some((square, kind))) =
            (is_small, &puzzle.tour, pieces.nth(self.rules.len()))
        else {
            return Ok(None);
        };
        let fact = Fact::Piece(square, kind);
        let [given, forbidden] = [fact.to_rule(puzzle), fact.to_negated_rule(puzzle)]
            .map(|rule| [self.rules.as_slice(), &[rule]].concat());
        let report = problem.restrict(given.clone())?.count(options)?;
        let given_total = report.count.ok_or_else(Error::stopped)?;
        if given_total > self.total {
            return Err(Error::internal(format!(
                "{} counted {given_total} of {} solutions",
                report.engine, self.total
            )));
        }
        let (low, high) =
            self.ranks.split_at(self.ranks.partition_point(|rank| *rank < given_total));
        Ok(Some([
            Self {
                rules: forbidden,
                total: &self.total - &given_total,
                ranks: high.iter().map(|rank| rank - &given_total).collect(),
            },
            Self { rules: given, total: given_total, ranks: low.to_vec() },
        ]))
    }

    /// Appends the solution of each rank. Their order is arbitrary, but one thread makes it repeatable.
    fn enumerate(
        &self,
        problem: &DecisionProblem,
        options: &Options,
        placements: &mut Vec<Placement>,
    ) -> Result<()> {
        let options = Options { threads: Some(NonZeroUsize::MIN), ..options.clone() };
        let mut solutions = problem.restrict(self.rules.clone())?.solutions(&options)?;
        let mut ranks = self.ranks.iter().peekable();
        for (solution, rank) in solutions.by_ref().zip(0u64..) {
            let (solution, rank) = (solution?, BigUint::from(rank));
            while ranks.next_if_eq(&&rank).is_some() {
                placements.push(problem.puzzle.to_placement(&solution)?);
            }
            if ranks.peek().is_none() {
                return Ok(());
            }
        }
        options.stop.check()?;
        Err(Error::internal(format!(
            "an enumeration ended before the {} counted solutions",
            self.total
        )))
    }
}

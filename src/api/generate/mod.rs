//! Generates puzzles that have exactly one solution.

mod clues;
mod kind;
mod pool;
mod region_map;
mod regions;

use std::num::NonZeroUsize;

use fastrand::Rng;
pub use kind::Clue;

use super::facts::DecisionProblem;
use super::report::Status;
use super::sample::Samples;
use super::trace::Step;
use super::validation::Command;
use crate::board::Square;
use crate::model::{Placement, Puzzle, Solution, StandaloneModel};
use crate::search::{Engine, Options};
use crate::util::cancellation::Work;
use crate::util::error::{Error, ErrorKind, Result};

/// The work spent on counting the solutions, so that a uniform one can be chosen.
const COUNT_WORK: Work = 100_000_000;
const MAX_DIFFICULTY: u64 = 10_000;

/// Settings for [`Puzzle::generate`].
#[derive(Clone, Debug, Default)]
pub struct GenerateOptions {
    /// The kinds of clue. The default is pieces and blocked squares for a placement, and step
    /// numbers for a tour.
    pub clues: Vec<Clue>,
}

/// A puzzle with exactly one solution.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generated {
    /// A model file that needs no other.
    pub text: String,
    /// The puzzle of that file.
    pub puzzle: Puzzle,
    /// Its solution.
    pub solution: Solution,
    /// The pieces that it gives, which for a tour are none.
    pub given: Solution,
    /// The squares that it gives as empty.
    pub blocked: Vec<Square>,
    /// The number of pieces, squares, step numbers and regions that it gives.
    pub clue_count: usize,
    /// The guesses that the backtracker takes back while it shows the solution to be unique, up to
    /// 10,000. With 0, propagation alone solves the puzzle.
    pub difficulty: u64,
}

impl Puzzle {
    /// Adds clues to the puzzle so that it has exactly one solution, and no clue to spare. With an
    /// objective, the solution is optimal, and a rule replaces the objective.
    ///
    /// [`Options::seed`] selects the result, for any number of threads. A call that is stopped
    /// early fails with [`ErrorKind::Stopped`].
    pub fn generate(&self, options: &Options, settings: &GenerateOptions) -> Result<Generated> {
        Command::Generate.validate(self, options)?;
        DecisionProblem::check_area(self, "generate")?;
        let kinds = select_clue_kinds(self, &settings.clues)?;
        let options = Options { on_progress: None, ..options.resolve()? };
        // The searches whose choice of solution matters run on one thread.
        let serial_options = Options { threads: Some(NonZeroUsize::MIN), ..options.clone() };
        let (mut problem, mut target) = choose_target(self, &kinds, &serial_options)?;

        let (mut rng, mut clue_count) = (Rng::with_seed(options.seed), 0);
        let mut facts = Vec::new();
        if kinds.contains(&Clue::Regions) {
            clue_count += regions::add_regions(&mut problem, &target, &serial_options, &mut rng)?;
        } else {
            target = clues::find_determined_target(&problem, target, &kinds, &serial_options)?;
            facts = clues::select_clues(&problem, &target, &kinds, &options, &mut rng)?;
            clue_count += facts.len();
        }
        let (given, blocked) = clues::write_clues(&mut problem, &facts);
        let mut model = problem.model;
        let seed = options.seed;
        model.append_to_about(&format!(
            "Generated with seed {seed}; there is exactly one solution."
        ));

        let puzzle = model.to_puzzle()?;
        verify_uniqueness(&puzzle, &target, &options)?;
        Ok(Generated {
            text: model.to_text(),
            solution: puzzle.to_solution(target),
            given: puzzle.to_solution(given),
            blocked,
            clue_count,
            difficulty: measure_difficulty(&puzzle, &options)?,
            puzzle,
        })
    }
}

fn select_clue_kinds(puzzle: &Puzzle, kinds: &[Clue]) -> Result<Vec<Clue>> {
    let (subject, defaults, others) = match puzzle.tour {
        Some(_) => ("a tour", vec![Clue::Steps], vec![Clue::Blocked]),
        None => ("a placement", vec![Clue::Pieces, Clue::Blocked], vec![Clue::Regions]),
    };
    let allowed = [defaults.clone(), others].concat();
    if let Some(kind) = kinds.iter().find(|kind| !allowed.contains(kind)) {
        return Err(Error::input(format!("{subject} takes no clues of the kind `{kind}`"))
            .help(format!("it takes {}", itertools::join(allowed, ", "))));
    }
    if kinds.contains(&Clue::Regions) && kinds.iter().any(|&kind| kind != Clue::Regions) {
        return Err(Error::input("`regions` cannot be combined with other kinds of clue")
            .help("generate a puzzle with each kind by itself"));
    }
    Ok(if kinds.is_empty() { defaults } else { kinds.to_vec() })
}

/// The problem to which clues are added, and a random solution of it.
fn choose_target(
    puzzle: &Puzzle,
    kinds: &[Clue],
    options: &Options,
) -> Result<(DecisionProblem, Placement)> {
    let mut model = StandaloneModel::new(puzzle)?;
    if kinds.contains(&Clue::Steps) {
        model.number_tour();
    }
    if kinds.contains(&Clue::Regions) && !puzzle.regions.is_empty() {
        model.remove_regions()?;
        if model.to_puzzle().is_err() {
            return Err(Error::input(
                "the model's regions cannot be redrawn: it uses them outside of a rule `for ... in regions`",
            ));
        }
    }
    let (report, solved) = DecisionProblem::from_optimum(&model.to_puzzle()?, options)?;
    let Some((problem, known)) = solved else {
        return Err(match report.status {
            Status::Impossible => {
                Error::input("the model has no solution, so no puzzle can be made from it")
            }
            _ => Error::stopped(),
        });
    };
    let mut samples = Samples::default();
    samples.draw(&problem, &known, 1, options, options.stop.child_with_work_limit(COUNT_WORK))?;
    Ok((problem, samples.placements.swap_remove(0)))
}

/// Proves anew, on the file as it is written, that `target` is its only solution.
fn verify_uniqueness(puzzle: &Puzzle, target: &Placement, options: &Options) -> Result<()> {
    let options = Options { engine: Engine::Auto, ..options.clone() };
    let count = puzzle.count(&options)?.count.ok_or_else(Error::stopped)?;
    if count == 1u8.into() && puzzle.check_placement(target)?.is_valid() {
        return Ok(());
    }
    Err(Error::internal(format!(
        "the generated puzzle has {count} solutions, or not the intended one"
    )))
}

fn measure_difficulty(puzzle: &Puzzle, options: &Options) -> Result<u64> {
    let trace = match puzzle.trace(&Options { stop: options.stop.clone(), ..Options::default() }) {
        Err(error) if error.kind() == ErrorKind::Unsupported => return Ok(MAX_DIFFICULTY),
        trace => trace?,
    };
    let (mut guess_count, mut depth) = (0u64, 0u64);
    for step in trace {
        match step? {
            Step::Place { .. } => (guess_count, depth) = (guess_count + 1, depth + 1),
            Step::Remove { .. } => depth -= 1,
            // The guesses that lead to the solution were right.
            Step::Solution { .. } => guess_count -= depth,
            Step::Conflict { .. } => {}
        }
        if guess_count.saturating_sub(depth) >= MAX_DIFFICULTY {
            break;
        }
    }
    Ok(guess_count.min(MAX_DIFFICULTY))
}

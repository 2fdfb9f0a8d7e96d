//! Compares the answers of one engine configuration with brute force.

use std::collections::BTreeSet;
use std::fmt::Debug;

use itertools::Itertools;
use queenside::{Engine, ErrorKind, Options, Puzzle, Report, Solution, Square, Status, Strategy};

use crate::brute_force::Expected;
use crate::configurations::Configuration;

/// The error describes a disagreement.
type CheckResult = Result<(), String>;

/// Checks `solve`, `solutions` and `count`. An answer that a timeout cut short is a failure too.
pub fn check_configuration(
    puzzle: &Puzzle,
    expected: &Expected,
    configuration: &Configuration,
) -> CheckResult {
    let options = &configuration.options;
    check_answer(options, puzzle.solve(options), |report| {
        check_report(&report, expected, options.engine)
    })?;
    if configuration.max_solution_count == 0
        || expected.solutions.len() > configuration.max_solution_count
    {
        return Ok(());
    }
    let solutions = puzzle.solutions(options).and_then(Iterator::collect);
    check_answer(options, solutions, |solutions: Vec<Solution>| {
        let keys: BTreeSet<_> =
            solutions.iter().map(|solution| expected.get_key(solution)).collect();
        check_equal(
            "an invalid or suboptimal solution",
            keys.difference(&expected.solutions).next(),
            None,
        )?;
        check_equal("number of solutions", solutions.len(), expected.solutions.len())?;
        check_equal("a missing solution", expected.solutions.difference(&keys).next(), None)
    })?;
    // These engines count by enumeration, which has just been checked.
    if [Engine::Sat, Engine::Ilp].contains(&options.engine) {
        return Ok(());
    }
    let keep_colors = options.seed % 4 == 1;
    let class_count = if keep_colors { expected.board_class_count } else { expected.class_count };
    let counts = [
        (Options { distinct: false, ..options.clone() }, expected.solutions.len()),
        (Options { distinct: true, keep_colors, ..options.clone() }, class_count),
    ];
    for (options, expected_count) in counts {
        let label =
            format!("count with distinct = {}, keep_colors = {keep_colors}", options.distinct);
        check_answer(&options, count_solutions(puzzle, &options), |report| {
            check_equal(&label, report.count, Some(expected_count.into()))
        })?;
    }
    check_distribution(puzzle, expected, options)?;
    if options.engine == Engine::Auto {
        check_forced(puzzle, expected, options)?;
    }
    if [Engine::Auto, Engine::Frontier].contains(&options.engine) {
        check_samples(puzzle, expected, options)?;
    }
    Ok(())
}

/// Counts by a number that is symmetric, or weighted, or not linear.
fn check_distribution(puzzle: &Puzzle, expected: &Expected, options: &Options) -> CheckResult {
    type Statistic = fn(&BTreeSet<Square>) -> i64;
    const STATISTICS: [(&str, Statistic); 3] = [
        ("count(SET)", |squares| squares.len() as i64),
        ("row_of(SET) - 2*count(SET) + 1", |squares| {
            squares.iter().map(|square| i64::from(square.row) - 2).sum::<i64>() + 1
        }),
        ("count(SET) % 3", |squares| squares.len() as i64 % 3),
    ];
    let (text, evaluate) = STATISTICS[(options.seed / 12) as usize % STATISTICS.len()];
    let is_tour = !puzzle.counted_things(false).contains("placements");
    let by = text.replace("SET", if is_tour { "visited" } else { "occupied" });
    let values = expected.list_square_sets().iter().map(evaluate).sorted();
    let distribution = values.dedup_with_count().map(|(count, value)| (value, count.into()));
    let report = count_solutions(puzzle, &Options { by: Some(by.clone()), ..options.clone() });
    check_answer(options, report, |report| {
        check_equal(&format!("count by {by}"), report.by, Some(distribution.collect()))
    })
}

fn check_forced(puzzle: &Puzzle, expected: &Expected, options: &Options) -> CheckResult {
    let square_sets = expected.list_square_sets();
    let is_unused = |square: &Square| square_sets.iter().all(|squares| !squares.contains(square));
    let empty = puzzle.board().squares().filter(is_unused).sorted().collect_vec();
    check_answer(options, puzzle.forced(options), |report| {
        let actual = report.forced.map(|forced| forced["empty"].clone());
        check_equal("forced empty squares", actual, (!square_sets.is_empty()).then_some(empty))
    })
}

fn check_samples(puzzle: &Puzzle, expected: &Expected, options: &Options) -> CheckResult {
    check_answer(options, puzzle.sample(3, options), |report| {
        let keys = report.solutions.iter().map(|solution| expected.get_key(solution));
        let valid_count = keys.filter(|key| expected.solutions.contains(key)).count();
        check_equal("valid samples", valid_count, if expected.solutions.is_empty() { 0 } else { 3 })
    })
}

fn check_equal<T: PartialEq + Debug>(label: &str, actual: T, expected: T) -> CheckResult {
    if actual == expected {
        Ok(())
    } else {
        Err(format!("{label}: got {actual:?}, expected {expected:?}"))
    }
}

/// Applies `check` to `answer`. Only a specialized engine may refuse a model as unsupported.
fn check_answer<T>(
    options: &Options,
    answer: queenside::Result<T>,
    check: impl FnOnce(T) -> CheckResult,
) -> CheckResult {
    let is_general = [Engine::Auto, Engine::Sat, Engine::Ilp, Engine::Backtrack]
        .contains(&options.engine)
        && options.strategy != Some(Strategy::Classic);
    match answer {
        Ok(value) => check(value),
        Err(error) if error.kind() == ErrorKind::Unsupported && !is_general => Ok(()),
        Err(error) => Err(error.to_string()),
    }
}

fn check_report(report: &Report, expected: &Expected, engine: Engine) -> CheckResult {
    // The bounds come first, so that a wrong partial answer is not reported as a mere timeout.
    if let Some(optimum) = expected.optimum {
        let (lower, upper) = match expected.is_maximization {
            true => (report.objective, report.bound),
            false => (report.bound, report.objective),
        };
        if lower.is_some_and(|lower| lower > optimum) || upper.is_some_and(|upper| upper < optimum)
        {
            return Err(format!(
                "the bounds {lower:?} and {upper:?} exclude the optimum {optimum}"
            ));
        }
        let is_heuristic =
            [Engine::Sweep, Engine::Construct, Engine::Local, Engine::Lines].contains(&engine);
        if is_heuristic && report.status == Status::Feasible {
            return Ok(());
        }
    }
    let status = match expected.optimum {
        _ if expected.solutions.is_empty() => Status::Impossible,
        Some(_) => Status::Optimal,
        None => Status::Solved,
    };
    check_equal(
        "status and objective",
        (report.status, report.objective),
        (status, expected.optimum),
    )
}

/// Counts in two shards for a third of the seeds.
fn count_solutions(puzzle: &Puzzle, options: &Options) -> queenside::Result<Report> {
    if !options.seed.is_multiple_of(3) {
        return puzzle.count(options);
    }
    let mut file = tempfile::NamedTempFile::new().unwrap();
    for shard in ["1/2", "2/2"] {
        let shard = Some(shard.parse().expect("the shard is valid"));
        let report = puzzle.count(&Options { shard, ..options.clone() })?;
        serde_json::to_writer(&mut file, &report).unwrap();
    }
    queenside::merge(&[file.path()])
}

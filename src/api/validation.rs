//! Refuses the options that a call would otherwise ignore.

use crate::encode::Encodings;
use crate::model::Puzzle;
use crate::search::{Engine, Options, Query};
use crate::solvers::external;
use crate::util::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Solve,
    Enumerate,
    Count,
    Crosscheck,
    Trace,
    Sample,
    Forced,
    Generate,
}

impl Command {
    pub fn validate(self, puzzle: &Puzzle, options: &Options) -> Result<()> {
        let (is_trace, is_crosscheck) = (self == Self::Trace, self == Self::Crosscheck);
        // These commands run many searches on variants of the puzzle.
        let is_composite = matches!(self, Self::Sample | Self::Forced | Self::Generate);
        let names_engine = options.engine != Engine::Auto;
        let has_command = options.solver_command.is_some();
        let unused_options = [
            ("shard", options.shard.is_some() && !matches!(self, Self::Count | Self::Solve)),
            (
                "checkpoint",
                options.checkpoint.is_some() && (is_trace || is_crosscheck || is_composite),
            ),
            ("solver command", has_command && (is_trace || is_crosscheck || is_composite)),
            ("strategy", options.strategy.is_some() && is_crosscheck),
            ("engine", names_engine && is_crosscheck),
            ("engine", names_engine && is_trace && options.engine != Engine::Backtrack),
            ("solver", options.solver.is_some() && is_trace),
            ("distinct", options.distinct && (is_trace || is_composite)),
            ("keep_colors", options.keep_colors && !options.distinct),
            ("by", options.by.is_some() && !matches!(self, Self::Count | Self::Crosscheck)),
            ("hint", options.hint.is_some() && self != Self::Solve),
            ("explain", options.explain && is_trace),
        ];
        if let Some((option, _)) = unused_options.iter().find(|(_, is_unused)| *is_unused) {
            return Err(Error::input(format!("{} takes no `{option}` option", self.describe())));
        }
        if options.shard.is_some() && (has_command || options.explain && self == Self::Solve) {
            return Err(Error::input("a shard takes neither a solver command nor `explain`"));
        }
        if options.checkpoint.is_some() && !puzzle.has_objective() && self != Self::Count {
            return Err(Error::input("a checkpoint needs a count, or a model with an objective"));
        }
        if has_command && (names_engine || options.solver.is_some() || options.strategy.is_some()) {
            return Err(Error::input("a solver command replaces the engine, solver and strategy")
                .help("give only one of them"));
        }
        if has_command && self == Self::Count {
            external::prepare(Query::Count { optimum: None })?;
        }
        let engine = if is_trace { Engine::Backtrack } else { options.resolve_engine()? };
        let is_encoded = matches!(engine, Engine::Sat | Engine::Ilp)
            || options.encodings != Encodings::default();
        if options.checkpoint.is_some() && !puzzle.has_objective() && is_encoded {
            return Err(Error::input(
                "the sat and ilp engines cannot resume a count from a checkpoint",
            ));
        }
        validate_encodings(if is_crosscheck { Engine::Auto } else { engine }, options.encodings)
    }

    fn describe(self) -> &'static str {
        match self {
            Self::Solve => "a search for one solution",
            Self::Enumerate => "an enumeration",
            Self::Count => "a count",
            Self::Crosscheck => "a cross-check",
            Self::Trace => "a trace",
            Self::Sample => "a sample",
            Self::Forced => "a search for forced squares",
            Self::Generate => "the generation of a puzzle",
        }
    }
}

/// The keys of `encodings` that `engine` reads.
pub fn filter_encodings(engine: Engine, encodings: Encodings) -> Encodings {
    match engine {
        Engine::Auto | Engine::Sat => encodings,
        Engine::Ilp => Encodings { amo: None, card: None, search: None, ..encodings },
        Engine::Local => Encodings { sight: encodings.sight, ..Encodings::default() },
        _ => Encodings::default(),
    }
}

fn validate_encodings(engine: Engine, encodings: Encodings) -> Result<()> {
    let used_choices = filter_encodings(engine, encodings).choices();
    match encodings.choices().iter().find(|choice| !used_choices.contains(choice)) {
        Some(choice) => {
            Err(Error::input(format!("the {engine} engine has no encoding `{choice}`"))
                .help("the sat engine takes every key"))
        }
        None => Ok(()),
    }
}

//! States a puzzle in English, from the typed form of its rules.
//!
//! Each phrase is built from those of its operands. A form that has no clear wording gives `None`,
//! and the reader is then shown the rule as it was written.

mod cases;
mod loops;
mod moves;
mod numbers;
mod params;
mod pieces;
mod rules;
mod sets;
#[cfg(test)]
mod tests;
mod tour;
mod words;

use std::ops::Range;

use serde::Serialize;

pub use self::words::{format_sentence, join_list};
use super::Puzzle;
use crate::util::error::Result;

/// A puzzle in words.
#[derive(Serialize)]
pub struct Description {
    about: Option<String>,
    objective: Option<Statement>,
    /// How the pieces attack, and what is special about the board.
    setup: Vec<String>,
    /// The keys of a tour, then the rules.
    rules: Vec<Statement>,
    params: Vec<Parameter>,
}

#[derive(Clone, Serialize)]
pub struct Statement {
    /// The rule as it was written, or the key of a tour as the checker names it.
    pub code: String,
    pub sentence: Option<String>,
}

#[derive(Serialize)]
struct Parameter {
    name: String,
    value: i64,
    /// The expression that the model gives it.
    default: String,
    meaning: String,
}

/// Builds phrases in the scope of some loop variables.
#[derive(Clone)]
pub struct Describer<'a> {
    puzzle: &'a Puzzle,
    /// The loop variables, outermost first.
    variables: Vec<NamedVariable>,
}

#[derive(Clone)]
struct NamedVariable {
    /// Such as "that row" in a rule, or "row 3" in one of its cases.
    name: String,
    is_single_square: bool,
    /// In a loop over colors, the kinds of the piece.
    kinds: Option<Range<usize>>,
}

impl Puzzle {
    pub(crate) fn describe(&self) -> Result<Description> {
        let (model, describer) = (self.snapshot.parse_model()?, Describer::new(self));
        let objective = self.objective.as_ref().map(|objective| {
            let extreme = if objective.maximize { "large" } else { "small" };
            let number = describer.describe_number(&objective.number);
            let key = if objective.maximize { "maximize" } else { "minimize" };
            Statement {
                code: format!("{key} {}", objective.number.span.text()),
                sentence: number.map(|number| format!("Make {number} as {extreme} as possible.")),
            }
        });
        let params = model.file.params.iter().map(|(name, default)| Parameter {
            name: name.as_str().into(),
            value: self.params()[name.as_str()],
            default: default.as_str().into(),
            meaning: describer.describe_param(&model.file, name.as_str()),
        });
        let mut rules = describer.describe_tour_keys();
        rules.extend(self.rules.iter().map(|rule| describer.create_statement(rule)));
        Ok(Description {
            about: model.file.about.clone(),
            objective,
            setup: describer.describe_setup(),
            rules,
            params: params.collect(),
        })
    }
}

impl<'a> Describer<'a> {
    pub fn new(puzzle: &'a Puzzle) -> Self {
        Self { puzzle, variables: Vec::new() }
    }

    fn with_variable(&self, variable: NamedVariable) -> Self {
        let mut inner = self.clone();
        inner.variables.push(variable);
        inner
    }

    fn describe_setup(&self) -> Vec<String> {
        let (puzzle, board) = (self.puzzle, &self.puzzle.board);
        let facts = [
            (!board.holes().is_empty(), "The dark gray squares are holes, and stay unused."),
            (board.wrap().cols, "The left and right edges are joined."),
            (board.wrap().rows, "The top and bottom edges are joined."),
            (!puzzle.regions.is_empty(), "Each outlined area is a region."),
            (!puzzle.clue_numbers.is_empty(), "A number in the corner of a square is its clue."),
        ];
        let facts = facts.into_iter().filter(|(holds, _)| *holds).map(|(_, fact)| fact.to_string());
        puzzle.pieces.iter().map(|piece| self.describe_piece(piece)).chain(facts).collect()
    }
}

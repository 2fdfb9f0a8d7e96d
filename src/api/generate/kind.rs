//! The kinds of clue.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use strum::Display;

/// A kind of clue in a generated puzzle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, ValueEnum, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Clue {
    /// Given pieces.
    Pieces,
    /// Squares that stay empty.
    Blocked,
    /// The step numbers of a tour.
    Steps,
    /// Connected regions, with an equal number of pieces each. They replace any that the model has.
    Regions,
}

//! The keys of a tour in words.

use super::moves::describe_moves;
use super::words::{MAX_LISTED_ITEMS, format_sentence, join_list};
use super::{Describer, Statement};
use crate::board::{SquareSet, Symmetry};
use crate::model::Ends;

impl Describer<'_> {
    /// A statement for each key that constrains the tour. A placement has none.
    pub fn describe_tour_keys(&self) -> Vec<Statement> {
        let Some(tour) = &self.puzzle.tour else { return Vec::new() };
        let board = &self.puzzle.board;
        let describe_endpoint = |verb: &str, squares: &SquareSet| {
            let choices = match squares.len(board) {
                _ if squares.is_all(board) => return None,
                0 => "no square".into(),
                count if count > MAX_LISTED_ITEMS as u64 => {
                    format!("one of {count} allowed squares")
                }
                _ => join_list(squares.iter(board), "or"),
            };
            Some(format!("the tour {verb} on {choices}"))
        };
        let include_if = |holds: bool, clause: &str| holds.then(|| clause.to_string());
        let moves = describe_moves(&tour.moves);
        let clauses = [
            ("moves", Some(format!("the tour moves {moves}, and enters no square twice"))),
            ("visit = \"all\"", include_if(tour.visits_all, "the tour visits every square")),
            (
                "ends = \"closed\"",
                include_if(tour.ends == Ends::Closed, "the tour ends one move from its start"),
            ),
            (
                "ends = \"open\"",
                include_if(
                    tour.ends == Ends::Open,
                    "the tour does not end one move from its start",
                ),
            ),
            ("start", describe_endpoint("starts", &tour.start)),
            ("end", describe_endpoint("ends", &tour.end)),
            ("crossing = false", include_if(!tour.may_cross, "no two moves cross")),
            (
                "symmetry",
                tour.symmetry.map(|symmetry| {
                    format!("the tour looks the same after {}", describe_symmetry(symmetry))
                }),
            ),
        ];
        let statements = clauses.into_iter().filter_map(|(key, clause)| {
            Some(Statement { code: key.into(), sentence: Some(format_sentence(&clause?)) })
        });
        statements.collect()
    }
}

pub fn describe_symmetry(symmetry: Symmetry) -> &'static str {
    match symmetry {
        Symmetry::ROT90 => "a quarter turn",
        Symmetry::ROT180 => "a half turn",
        Symmetry::MIRROR => "swapping left and right",
        Symmetry::TRANSPOSE => "swapping rows and columns",
        _ => "a symmetry of the board",
    }
}

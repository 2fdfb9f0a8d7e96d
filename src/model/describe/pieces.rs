//! What the pieces are called, and how they attack.

use std::ops::Range;

use super::Describer;
use super::moves::{describe_moves, find_chess_piece};
use super::words::{Noun, format_sentence};
use crate::board::Move;
use crate::model::puzzle::Piece;

impl Describer<'_> {
    /// The name of a kind, such as "queen of color 2".
    pub fn describe_kind(&self, kind: usize) -> String {
        let noun = self.get_kinds_noun(&(kind..kind + 1)).singular;
        match self.puzzle.kind_color(kind) {
            Some(color) => format!("{noun} of color {color}"),
            None => noun,
        }
    }

    /// The noun for `kinds`, which are those of one piece or of all.
    pub(super) fn get_kinds_noun(&self, kinds: &Range<usize>) -> Noun {
        if self.puzzle.tour.is_some() {
            return Noun::new("visited square");
        }
        let piece = self.puzzle.get_piece(kinds.start);
        if kinds.end > piece.kinds.end {
            return Noun::new("piece");
        }
        let pieces = &self.puzzle.pieces;
        let has_unique_moves =
            pieces.iter().filter(|other| other.moves == piece.moves).count() == 1;
        let chess_name = find_chess_piece(&piece.moves).filter(|_| has_unique_moves);
        match piece.noun.as_deref().or(chess_name) {
            Some(name) => Noun::new(name),
            None if pieces.len() == 1 => Noun::new("piece"),
            None => Noun::new(&format!("{} piece", piece.name)),
        }
    }

    pub(super) fn describe_piece(&self, piece: &Piece) -> String {
        let noun = self.get_kinds_noun(&piece.kinds);
        let mut clause = if piece.moves.iter().next().is_none() {
            format!("{} attack nothing", noun.plural)
        } else if find_chess_piece(&piece.moves) == Some(noun.singular.as_str()) {
            format!("{} attack as in chess", noun.plural)
        } else {
            format!("{} attack {}", noun.plural, describe_moves(&piece.moves))
        };
        if !piece.blocked && piece.moves.iter().any(Move::is_ride) {
            clause += ", even through other pieces";
        }
        if piece.kinds.len() > 1 {
            clause += &format!(", and come in {} colors", piece.kinds.len());
        }
        format_sentence(&clause)
    }
}

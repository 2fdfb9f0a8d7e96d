//! Moves in words.

use itertools::Itertools;

use super::words::{Noun, join_list};
use crate::board::{Move, Moves, Offset};
use crate::model::moves::get_named_moves;

/// The pieces whose moves need no explanation. Each comes before those that it includes.
const CHESS_PIECES: [&str; 6] = ["queen", "rook", "bishop", "king", "knight", "pawn"];

/// The chess piece that has exactly these moves.
pub fn find_chess_piece(moves: &Moves) -> Option<&'static str> {
    CHESS_PIECES.into_iter().find(|name| get_named_moves(name).as_ref() == Some(moves))
}

/// An adverbial phrase, such as "like a queen or like a knight".
pub fn describe_moves(moves: &Moves) -> String {
    let mut remaining = moves.iter().collect_vec();
    let mut phrases = Vec::new();
    for name in CHESS_PIECES {
        let named = get_named_moves(name).expect("every chess piece has named moves");
        // A pawn's moves are also part of many others.
        if (name != "pawn" || named == *moves) && remove_all(&mut remaining, &named) {
            phrases.push(format!("like {}", Noun::new(name).format_indefinite()));
        }
    }
    while let Some(&Move { offset, range }) = remaining.last() {
        let step = if remove_all(&mut remaining, &Moves::all_directions(offset, range)) {
            describe_undirected_step(offset)
        } else {
            remaining.pop();
            describe_directed_step(offset)
        };
        phrases.push(match range {
            1 => step,
            Move::UNLIMITED => format!("{step} (repeated in a line)"),
            _ => format!("{step} (up to {range} times in a line)"),
        });
    }
    if phrases.is_empty() { "nowhere".into() } else { join_list(phrases, "or") }
}

/// Removes `subset` from `moves` if all of it is there, and returns whether it was.
fn remove_all(moves: &mut Vec<Move>, subset: &Moves) -> bool {
    let is_included = subset.iter().all(|piece_move| moves.binary_search(&piece_move).is_ok());
    if is_included {
        moves.retain(|&piece_move| !subset.contains(piece_move));
    }
    is_included
}

fn describe_undirected_step(offset: Offset) -> String {
    let (cols, rows) = (offset.cols.abs(), offset.rows.abs());
    let (shorter, longer) = (cols.min(rows), cols.max(rows));
    let distance = Noun::new("square").format_count(longer.into());
    match shorter {
        0 => format!("{distance} along a row or column"),
        _ if shorter == longer => format!("{distance} diagonally"),
        _ => format!("{distance} one way and {shorter} the other"),
    }
}

fn describe_directed_step(Offset { cols, rows }: Offset) -> String {
    let components = [(cols, "right", "left"), (rows, "up", "down")].into_iter();
    components
        .filter(|&(delta, ..)| delta != 0)
        .map(|(delta, positive, negative)| {
            format!("{} {}", delta.abs(), if delta > 0 { positive } else { negative })
        })
        .join(" and ")
}

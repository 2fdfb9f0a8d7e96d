//! Parses FEN placements, such as `1Q2/3Q/Q3/2Q1`, on a board of any size.

use itertools::Itertools;

use super::number::is_digits;
use super::reader::Reader;
use crate::board::Square;
use crate::model::Placement;
use crate::util::error::Result;

/// FEN is the only format that contains a slash.
pub fn is_fen(reader: &Reader, line: &str) -> bool {
    reader.puzzle.tour.is_none()
        && line.split_whitespace().next().is_some_and(|word| word.contains('/'))
}

pub fn parse(reader: &Reader, line: &str) -> Result<Placement> {
    let mut fields = line.split_whitespace();
    let placement_field = fields.next().unwrap_or(line);
    // The other fields of a full record do not affect the placement.
    if let Some(field) = fields.next().filter(|&field| field != "w" && field != "b") {
        let help = "write one placement a line, with no spaces in it".into();
        return Err(reader.unexpected_token_error(field, "FEN's side to move", help));
    }
    let board = &reader.puzzle.board;
    let row_count = placement_field.split('/').count();
    if row_count != board.rows() as usize {
        let actual_size = format!("this FEN has {row_count} rows");
        return Err(reader.size_mismatch_error(placement_field, &actual_size));
    }
    let mut placement = reader.create_empty_placement();
    for (text, row) in placement_field.rsplit('/').zip(1..) {
        let mut col = 0_i32;
        for token in tokenize(text) {
            if is_digits(token) && !token.starts_with('0') {
                col = col.saturating_add(token.parse().unwrap_or(i32::MAX));
            } else {
                col = col.saturating_add(1);
                placement[parse_piece_letter(reader, token)?].push(Square::new(col, row));
            }
        }
        if col != board.cols() {
            let actual_size = format!("this row of FEN has {col} squares");
            return Err(reader.size_mismatch_error(text, &actual_size));
        }
    }
    Ok(placement)
}

/// For a piece with two colors, uppercase is color 1 and lowercase is color 2.
fn parse_piece_letter(reader: &Reader, letter: &str) -> Result<usize> {
    let letters = reader.puzzle.list_fen_letters().unwrap_or_default();
    if let Some(kind) = letters.iter().position(|&known| letter.starts_with(known)) {
        return Ok(kind);
    }
    let kinds = reader.legend.get_kinds(letter).and_then(|kinds| kinds.iter().collect_tuple());
    match kinds {
        Some((&first, &second)) if reader.puzzle.get_piece(first).kinds == (first..second + 1) => {
            Ok(if letter.starts_with(char::is_lowercase) { second } else { first })
        }
        _ => reader.parse_kind(letter),
    }
}

/// Splits a row into digit runs and single other characters.
fn tokenize(mut remaining: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = remaining.chars().next()?;
        let digit_count = remaining.bytes().take_while(u8::is_ascii_digit).count();
        let (token, suffix) = remaining.split_at(digit_count.max(first.len_utf8()));
        remaining = suffix;
        Some(token)
    })
}

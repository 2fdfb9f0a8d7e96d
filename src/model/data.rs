//! The `data` table: lists of integers and grids of clues.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Deserialize, Deserializer, SeqAccess, Visitor};
use toml::Spanned;

use super::lexer::report_confusable;
use super::text::Text;
use crate::board::{Board, Square, SquareSet};
use crate::util::error::{Result, Span};
use crate::util::limits;

/// A value of the `data` table, as the file has it.
#[derive(Clone, Debug, serde::Serialize)]
#[serde(untagged)]
pub enum DataEntry {
    List(Vec<i64>),
    Grid(Text),
}

/// A parsed value of the `data` table.
#[derive(Clone)]
pub enum Data {
    List(Arc<[i64]>),
    Grid(Grid),
}

#[derive(Clone)]
pub struct Grid {
    pub col_count: usize,
    pub row_count: usize,
    pub numbers: Arc<BTreeMap<Square, i64>>,
    /// The keys of `numbers`.
    pub squares: SquareSet,
    name: Span,
}

impl Data {
    pub fn parse(name: &Span, entry: &DataEntry) -> Result<Self> {
        match entry {
            DataEntry::List(values) => {
                if let Some(value) = values.iter().find(|&&value| !is_in_range(value)) {
                    let message = format!("`{}` contains {value}, which is too large", name.text());
                    return Err(name.error(message).help("numbers must stay within ±2^61"));
                }
                Ok(Self::List(values.as_slice().into()))
            }
            DataEntry::Grid(text) => Grid::parse(name, text.span()).map(Self::Grid),
        }
    }
}

impl Grid {
    fn parse(name: &Span, source: &Span) -> Result<Self> {
        let mut rows: Vec<Vec<Option<i64>>> = Vec::new();
        for line in source.lines() {
            let cells = parse_row(&line)?;
            match rows.first() {
                _ if cells.is_empty() => {}
                Some(first) if first.len() != cells.len() => {
                    let (actual, expected) = (cells.len(), first.len());
                    let message = format!(
                        "this row of `{}` has {actual} cells, but the first has {expected}",
                        name.text()
                    );
                    return Err(line.error(message).help(GRID_HELP));
                }
                _ => rows.push(cells),
            }
        }
        let mut numbers = BTreeMap::new();
        for (row, cells) in (1..).zip(rows.iter().rev()) {
            for (col, cell) in (1..).zip(cells) {
                if let Some(value) = cell {
                    numbers.insert(Square::new(col, row), *value);
                }
            }
        }
        Ok(Self {
            col_count: rows.first().map_or(0, Vec::len),
            row_count: rows.len(),
            squares: numbers.keys().copied().collect(),
            numbers: Arc::new(numbers),
            name: name.clone(),
        })
    }

    /// Checks the grid's dimensions against `board`, and drops the numbers on its holes.
    pub fn restrict_to(&mut self, board: &Board) -> Result<()> {
        if (self.col_count, self.row_count) != (board.cols() as usize, board.rows() as usize) {
            let message = format!(
                "the grid `{}` has {} columns and {} rows, but must match the board, {}",
                self.name.text(),
                self.col_count,
                self.row_count,
                board.describe_size()
            );
            return Err(self.name.value_error(message).help(GRID_HELP));
        }
        Arc::make_mut(&mut self.numbers).retain(|&square, _| board.contains(square));
        self.squares = self.numbers.keys().copied().collect();
        Ok(())
    }
}

const GRID_HELP: &str =
    "a grid has one line for each row, and an integer or `.` for each square, separated by spaces";

fn is_in_range(value: i64) -> bool {
    (-limits::MAGNITUDE..=limits::MAGNITUDE).contains(&value)
}

fn parse_row(line: &Span) -> Result<Vec<Option<i64>>> {
    let is_separator = |character: char| character.is_whitespace() || character == ',';
    let mut cells = Vec::new();
    let mut offset = 0;
    for segment in line.text().split_inclusive(is_separator) {
        let length = segment.trim_end_matches(is_separator).len();
        if length > 0 {
            cells.push(parse_cell(&line.slice(offset..offset + length))?);
        }
        offset += segment.len();
    }
    Ok(cells)
}

fn parse_cell(cell: &Span) -> Result<Option<i64>> {
    if cell.text() == "." {
        return Ok(None);
    }
    match cell.text().parse() {
        Ok(value) if is_in_range(value) => Ok(Some(value)),
        _ => {
            Err(cell.text().chars().find_map(|c| report_confusable(c, cell)).unwrap_or_else(|| {
                let found = cell.text().escape_debug();
                cell.error(format!("expected `.` or an integer within ±2^61, found `{found}`"))
                    .help(GRID_HELP)
            }))
        }
    }
}

impl<'de> Deserialize<'de> for DataEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = Spanned::<RawEntry>::deserialize(deserializer)?;
        let range = spanned.span();
        Ok(match spanned.into_inner() {
            RawEntry::List(values) => Self::List(values),
            RawEntry::Grid(value) => Self::Grid(Text::unlocated(value, range)),
        })
    }
}

/// A [`DataEntry`] without its span. Serde's untagged enums would lose the error's location.
enum RawEntry {
    List(Vec<i64>),
    Grid(String),
}

impl<'de> Deserialize<'de> for RawEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RawEntryVisitor)
    }
}

struct RawEntryVisitor;

impl<'de> Visitor<'de> for RawEntryVisitor {
    type Value = RawEntry;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of integers, or a grid in a string")
    }

    fn visit_str<E>(self, value: &str) -> Result<RawEntry, E> {
        Ok(RawEntry::Grid(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<RawEntry, A::Error> {
        let mut values = Vec::new();
        while let Some(value) = sequence.next_element()? {
            values.push(value);
        }
        Ok(RawEntry::List(values))
    }
}

impl JsonSchema for DataEntry {
    fn schema_name() -> Cow<'static, str> {
        "ListOrGrid".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "anyOf": [{ "type": "array", "items": { "type": "integer" } }, { "type": "string" }]
        })
    }
}

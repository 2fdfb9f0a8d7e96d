//! The schema of a model file. The comments on its fields become the JSON Schema's descriptions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::data::DataEntry;
use super::text::{Text, TextOrTable};
use crate::util::error::{Error, Result, Span};

/// A Queenside model: one chessboard puzzle.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Queenside model")]
pub struct ModelFile {
    /// The puzzle's name, for people.
    pub title: Option<String>,
    /// What the puzzle asks, and where it comes from.
    pub about: Option<String>,
    /// A built-in model's name, or a path ending in `.toml`, relative to this file.
    pub extends: Option<Text>,
    /// Parameters and their defaults: integers, or expressions over the others.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, Text>")]
    pub params: BTreeMap<Text, Text>,
    /// Named sets, numbers and rules. A key such as "degree(s)" declares parameters.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, Text>")]
    pub define: BTreeMap<Text, Text>,
    /// Lists of integers, and grids with an integer or `.` for each square, top row first.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, DataEntry>")]
    pub data: BTreeMap<Text, DataEntry>,
    /// The board.
    pub board: Option<BoardTable>,
    /// The pieces to place, by name. A name starts with a capital letter.
    #[schemars(with = "Option<BTreeMap<String, TextOrTable<PieceTable>>>")]
    pub pieces: Option<BTreeMap<Text, TextOrTable<PieceTable>>>,
    /// The piece that travels, instead of `pieces`.
    pub tour: Option<TourTable>,
    /// Rules in the rule language. All must hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub rules: Vec<Text>,
    /// A number to make as large as possible.
    pub maximize: Option<Text>,
    /// A number to make as small as possible.
    pub minimize: Option<Text>,
}

/// Top-level keys that are also valid names of parameters, if the value is not a table.
const TOP_LEVEL_TABLES: [&str; 2] = ["define", "data"];
const TOP_LEVEL_KEYS: [&str; 10] = [
    "title", "about", "extends", "params", "board", "pieces", "tour", "rules", "maximize",
    "minimize",
];

/// The board: give `size`, or `rows` and `cols`, or `map`.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { size = 8 }")]
pub struct BoardTable {
    /// The side of a square board.
    pub size: Option<Text>,
    /// The number of rows.
    pub rows: Option<Text>,
    /// The number of columns.
    pub cols: Option<Text>,
    /// A drawing, top row first: `.` is a square, `#` a hole, a letter or digit a region.
    pub map: Option<Text>,
    /// A constant set of squares to remove.
    pub holes: Option<Text>,
    /// The edges that join.
    #[schemars(with = "Option<String>", extend("examples" = ["cols", "rows", "both"]))]
    pub wrap: Option<Text>,
}

/// A kind of piece.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PieceTable {
    /// How it attacks, such as "queen" or "rook + leap(1, 2)".
    pub moves: Option<Text>,
    /// How many colors it comes in.
    pub colors: Option<Text>,
    /// Whether its rides stop at the first piece that they meet. The default is true.
    pub blocked: Option<bool>,
    /// What one such piece is called, such as "pawn". Pictures draw a "star" as a star.
    pub noun: Option<String>,
}

impl From<Text> for PieceTable {
    fn from(moves: Text) -> Self {
        Self { moves: Some(moves), ..Self::default() }
    }
}

/// A piece that travels, and visits no square twice.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { moves = \"knight\" }")]
pub struct TourTable {
    /// How it moves, such as "knight".
    pub moves: Option<Text>,
    /// Whether the last square is a move from the first. The default is "any".
    #[schemars(with = "Option<String>", extend("examples" = ["closed", "open", "any"]))]
    pub ends: Option<Text>,
    /// Which squares it visits. The default is "all".
    #[schemars(with = "Option<String>", extend("examples" = ["all", "some"]))]
    pub visit: Option<Text>,
    /// A constant set that holds the first square.
    pub start: Option<Text>,
    /// A constant set that holds the last square.
    pub end: Option<Text>,
    /// Whether two moves may cross. The default is true.
    pub crossing: Option<bool>,
    /// A map of the board that leaves the tour's moves unchanged.
    #[schemars(with = "Option<String>", extend("examples" = ["rot180", "rot90", "mirror", "transpose"]))]
    pub symmetry: Option<Text>,
    /// Whether a solution is the sequence of squares, so that direction and start count.
    pub numbered: Option<bool>,
}

/// The location of each key, by dotted path such as `tour.numbered`.
pub type KeySpans = BTreeMap<String, Span>;

impl ModelFile {
    pub fn parse(source: &Span) -> Result<(Self, KeySpans)> {
        let table = toml::de::DeTable::parse(source.text())
            .map_err(|error| convert_toml_error(&error, source))?;
        let keys = collect_key_spans(table.get_ref(), source);
        let parsed = Self::deserialize(toml::de::Deserializer::from(table));
        let mut file = parsed.map_err(|error| {
            find_misplaced_key(&keys).unwrap_or_else(|| convert_toml_error(&error, source))
        })?;
        file.locate_texts(source);
        if let (Some(_), Some(second)) = (&file.maximize, &file.minimize) {
            return Err(second.span().error("a model has `maximize` or `minimize`, not both"));
        }
        find_misplaced_key(&keys).map_or(Ok((file, keys)), Err)
    }

    fn locate_texts(&mut self, source: &Span) {
        let locate = |text: Text| text.located_in(source);
        let mut optional = vec![&mut self.extends, &mut self.maximize, &mut self.minimize];
        if let Some(BoardTable { size, rows, cols, map, holes, wrap }) = &mut self.board {
            optional.extend([size, rows, cols, map, holes, wrap]);
        }
        if let Some(TourTable { moves, ends, visit, start, end, symmetry, .. }) = &mut self.tour {
            optional.extend([moves, ends, visit, start, end, symmetry]);
        }
        self.pieces = self
            .pieces
            .take()
            .map(|all| all.into_iter().map(|(name, piece)| (locate(name), piece)).collect());
        for TextOrTable(piece) in self.pieces.iter_mut().flat_map(BTreeMap::values_mut) {
            optional.extend([&mut piece.moves, &mut piece.colors]);
        }
        for text in optional {
            *text = text.take().map(locate);
        }
        for (name, mut entry) in std::mem::take(&mut self.data) {
            if let DataEntry::Grid(text) = entry {
                entry = DataEntry::Grid(locate(text));
            }
            self.data.insert(locate(name), entry);
        }
        self.rules = self.rules.drain(..).map(locate).collect();
        for table in [&mut self.params, &mut self.define] {
            let entries = std::mem::take(table).into_iter();
            *table = entries.map(|(key, value)| (locate(key), locate(value))).collect();
        }
    }
}

fn collect_key_spans(table: &toml::de::DeTable, source: &Span) -> KeySpans {
    let mut spans = KeySpans::new();
    for (key, value) in table {
        if let Some(inner) = Spanned::get_ref(value).as_table() {
            for (path, span) in collect_key_spans(inner, source) {
                spans.insert(format!("{key}.{path}"), span);
            }
        }
        spans.insert(key.to_string(), source.slice(key.span()));
    }
    spans
}

/// In TOML, every key after a `[header]` belongs to that table.
fn find_misplaced_key(keys: &KeySpans) -> Option<Error> {
    for (path, span) in keys {
        let Some((table, key)) = path.rsplit_once('.') else { continue };
        let is_table = || keys.keys().any(|other| other.starts_with(&format!("{path}.")));
        if TOP_LEVEL_KEYS.contains(&key) || TOP_LEVEL_TABLES.contains(&key) && is_table() {
            let message = format!("`{key}` is a top-level key, but here it is inside `{table}`");
            let help = format!("move `{key}` up, above the first [header]");
            return Some(span.error(message).help(help));
        }
    }
    None
}

fn convert_toml_error(error: &toml::de::Error, source: &Span) -> Error {
    let span = source.slice(error.span().unwrap_or(0..0));
    if let Some(known) = error.message().strip_prefix("unknown field ") {
        let mut words = known.split('`').skip(1).step_by(2);
        let unknown = words.next().unwrap_or_default();
        let known: Vec<&str> = words.collect();
        let error = span.error(format!("unknown key `{unknown}`"));
        return error
            .help(format!("the keys here are {}", known.join(", ")))
            .suggest(unknown, known);
    }
    // Serde's names of types are not those of the manual.
    let mismatch = error.message().strip_prefix("invalid type: ");
    if let Some((found, expected)) = mismatch.and_then(|text| text.rsplit_once(", expected ")) {
        let [found, expected] = [found, expected].map(|name| match name {
            "sequence" | "a sequence" => "a list",
            "map" | "a map" => "a table",
            "i64" => "an integer",
            _ => name,
        });
        return span.error(format!("expected {expected}, found {found}"));
    }
    let text = source.text();
    let line_start = text[..span.range.start].rfind('\n').map_or(0, |offset| offset + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    if line.trim_start().starts_with("```") {
        return span
            .error("this line is a Markdown code fence, not part of the model")
            .help("remove the ``` lines");
    }
    let lookalike = line.char_indices().find_map(|(offset, character)| {
        let start = line_start + offset;
        super::lexer::report_confusable(
            character,
            &source.slice(start..start + character.len_utf8()),
        )
    });
    lookalike.unwrap_or_else(|| span.error(error.message()))
}

//! A canonical text of a model, which changes only with its meaning.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Value, json};

use super::data::{Data, DataEntry};
use super::file::{BoardTable, ModelFile, PieceTable, TourTable};
use super::lexer::tokenize;
use super::text::{Text, TextOrTable};
use crate::util::error::Result;

/// Returns one `key = value` line for each key of `file` that is set, except for `title`, `about`,
/// `noun` and the values of the parameters. An absent key adds no line, so neither does a future one.
pub fn format_canonical(file: &ModelFile) -> Result<String> {
    let ModelFile {
        title: _,
        about: _,
        extends: _,
        params,
        define,
        data,
        board,
        pieces,
        tour,
        rules,
        maximize,
        minimize,
    } = file;
    let mut writer = Writer::default();
    writer.insert("params", params.keys().map(Text::as_str).collect_vec());
    for (signature, body) in define {
        writer.insert(&format!("define.{}", join_tokens(signature)?), join_tokens(body)?);
    }
    for (name, entry) in data {
        writer.insert_data(name, entry)?;
    }
    if let Some(table) = board {
        writer.insert_board(table)?;
    }
    for (name, TextOrTable(table)) in pieces.iter().flatten() {
        writer.insert_piece(name.as_str(), table)?;
    }
    if let Some(table) = tour {
        writer.insert_tour(table)?;
    }
    writer.insert("rules", rules.iter().map(join_tokens).collect::<Result<Vec<_>>>()?);
    writer.insert_expression("maximize", maximize)?;
    writer.insert_expression("minimize", minimize)?;
    Ok(writer.entries.iter().map(|(key, value)| format!("{key} = {value}")).join("\n"))
}

fn join_tokens(text: &Text) -> Result<String> {
    Ok(tokenize(text.span())?.iter().map(|token| token.text()).join(" ").trim_end().into())
}

#[derive(Default)]
struct Writer {
    entries: BTreeMap<String, Value>,
}

impl Writer {
    fn insert(&mut self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        if !value.is_null() {
            self.entries.insert(key.into(), value);
        }
    }

    fn insert_expression(&mut self, key: &str, text: &Option<Text>) -> Result<()> {
        self.insert(key, text.as_ref().map(join_tokens).transpose()?);
        Ok(())
    }

    fn insert_choice(&mut self, key: &str, text: &Option<Text>) {
        self.insert(key, text.as_ref().map(|text| text.as_str().trim().to_lowercase()));
    }

    fn insert_data(&mut self, name: &Text, entry: &DataEntry) -> Result<()> {
        let value = match Data::parse(name.span(), entry)? {
            Data::List(values) => json!(values),
            Data::Grid(grid) => {
                json!([grid.col_count, grid.row_count, grid.numbers.iter().collect_vec()])
            }
        };
        self.insert(&format!("data.{}", name.as_str()), value);
        Ok(())
    }

    fn insert_board(&mut self, table: &BoardTable) -> Result<()> {
        let BoardTable { size, rows, cols, map, holes, wrap } = table;
        self.insert_expression("board.size", size)?;
        self.insert_expression("board.rows", rows)?;
        self.insert_expression("board.cols", cols)?;
        self.insert_expression("board.holes", holes)?;
        self.insert_choice("board.wrap", wrap);
        if let Some(map) = map {
            let rows = map.span().lines().map(|line| line.text().split_whitespace().join(""));
            self.insert("board.map", rows.filter(|row| !row.is_empty()).collect_vec());
        }
        Ok(())
    }

    fn insert_piece(&mut self, name: &str, table: &PieceTable) -> Result<()> {
        let PieceTable { moves, colors, blocked, noun: _ } = table;
        self.insert(&format!("pieces.{name}.blocked"), blocked.unwrap_or(true));
        self.insert_expression(&format!("pieces.{name}.moves"), moves)?;
        self.insert_expression(&format!("pieces.{name}.colors"), colors)
    }

    fn insert_tour(&mut self, table: &TourTable) -> Result<()> {
        let TourTable { moves, ends, visit, start, end, crossing, symmetry, numbered } = table;
        self.insert_choice("tour.ends", ends);
        self.insert_choice("tour.visit", visit);
        self.insert_choice("tour.symmetry", symmetry);
        self.insert("tour.crossing", crossing.unwrap_or(true));
        self.insert("tour.numbered", *numbered);
        self.insert_expression("tour.moves", moves)?;
        self.insert_expression("tour.start", start)?;
        self.insert_expression("tour.end", end)
    }
}

#[cfg(test)]
mod tests {
    use crate::model::Model;

    const BASE: &str = "extends = 'queens'\nrules = ['count(Q & clues) <= 1']\nparams = { n = 2 }
        data = { clues = \"1 .\\n. 2\" }";

    fn get_key(text: &str) -> String {
        Model::parse("test", text).unwrap().puzzle().unwrap().snapshot.semantic_key().unwrap()
    }

    #[test]
    fn key_ignores_comments_layout_and_descriptions() {
        let reformatted = "# comment\ntitle = 'Title'\nabout = 'About'\nextends = 'queens'
            rules = [ 'count(Q&clues)<=1' ]\n[params]\nn = '1 + 1'\n[data]\nclues = '''\n1,.\n\n.,2\n'''";
        assert_eq!(get_key(reformatted), get_key(BASE));
    }

    #[test]
    fn key_changes_with_the_meaning() {
        let variants = [
            BASE.replace("<=", "=="),
            BASE.replace(". 2", ". 3"),
            format!("{BASE}\nboard = {{ wrap = 'cols' }}"),
            format!("{BASE}\npieces = {{ Q = {{ blocked = false }} }}"),
            format!("{BASE}\nminimize = 'count(Q)'"),
        ];
        for variant in variants {
            assert_ne!(get_key(&variant), get_key(BASE), "{variant}");
        }
    }
}

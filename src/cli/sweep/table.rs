//! The table or grid of a sweep's results.

use std::collections::BTreeMap;

use itertools::Itertools;
use queenside::{Report, Result};

use crate::cli::{terminal, text};

/// Prints a row for each result as it arrives or, for exactly two ranges, a grid at the end.
pub struct Table<'a> {
    /// The swept parameters.
    names: &'a [&'a str],
    shows_explanations: bool,
    /// The result of each instance so far, by the values of `names`.
    cells: BTreeMap<Vec<i64>, String>,
    /// The explanations that follow a grid.
    explanations: Vec<String>,
    /// What one unit of a count is.
    count_unit: Option<String>,
}

impl<'a> Table<'a> {
    pub fn new(names: &'a [&'a str], shows_explanations: bool) -> Self {
        let (cells, explanations) = (BTreeMap::new(), Vec::new());
        Self { names, shows_explanations, cells, explanations, count_unit: None }
    }

    /// Adds the instance with these parameter `values`. `report` is `None` after an error.
    pub fn add_row(&mut self, values: &[i64], report: Option<&Report>) -> Result<()> {
        let answer = report.map_or("error".into(), text::format_cell);
        self.cells.insert(values.to_vec(), answer.clone());
        if self.count_unit.is_none() {
            self.count_unit = report.and_then(|report| report.counted.clone());
        }
        let explanation = match report {
            Some(report) if self.shows_explanations => report.reason.as_ref(),
            _ => None,
        };
        if let ([row, column], [row_value, column_value]) = (self.names, values) {
            if let Some(explanation) = explanation {
                let params = format!("{row}={row_value} {column}={column_value}");
                self.explanations.push(format!("reason for {params}: {explanation}"));
            }
            return Ok(());
        }

        let [status, engine, time, moves] = report.map_or(Default::default(), |report| {
            let moves = report.statistics.moves.map(|moves| moves.to_string()).unwrap_or_default();
            let time = text::format_seconds(report.seconds);
            [report.status.to_string(), report.engine.clone(), time, moves]
        });
        if self.cells.len() == 1 {
            let names = self.names.iter().map(ToString::to_string);
            let moves_heading = if moves.is_empty() { "" } else { "moves" };
            print_row(names, ["answer", "status", "engine", "time", moves_heading])?;
        }
        print_row(values.iter().map(i64::to_string), [&answer, &status, &engine, &time, &moves])?;
        if let Some(explanation) = explanation {
            terminal::print_line(format_args!("       reason: {explanation}"))?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        if let [row_name, column_name] = self.names {
            let list_values = |index: usize| self.cells.keys().map(move |values| values[index]);
            let columns = list_values(1).sorted_unstable().dedup().collect_vec();
            let mut rows = vec![vec![format!("{row_name} \\ {column_name}")]];
            rows[0].extend(columns.iter().map(i64::to_string));
            for row in list_values(0).dedup() {
                // A dependent range leaves some cells empty.
                let get_cell = |&column| self.cells.get(&[row, column][..]).cloned();
                let cells = columns.iter().map(get_cell).map(Option::unwrap_or_default);
                rows.push(std::iter::once(row.to_string()).chain(cells).collect());
            }
            terminal::print_table(&rows)?;
        }
        for explanation in &self.explanations {
            terminal::print_line(format_args!("\n{explanation}"))?;
        }
        if let Some(unit) = &self.count_unit {
            terminal::print_line(format_args!("\nCounted: {unit}."))?;
        }
        Ok(())
    }
}

fn print_row(params: impl Iterator<Item = String>, cells: [&str; 5]) -> Result<()> {
    let params = params.map(|param| format!("{param:>5}")).join(" ");
    let [answer, status, engine, time, moves] = cells;
    let row = format!("{params}  {answer:>16}  {status:<10}  {engine:<9}  {time:>9}  {moves:>12}");
    terminal::print_line(row.trim_end())
}

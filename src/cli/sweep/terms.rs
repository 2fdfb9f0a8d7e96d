//! The output of `--terms`: the proven terms of a sweep on one line.

use queenside::{Report, Result};

use crate::cli::exit::{Exit, usage_error};
use crate::cli::{terminal, text};

/// Prints each term when it is proven.
#[derive(Default)]
pub struct TermPrinter {
    has_terms: bool,
}

impl TermPrinter {
    /// Prints the terms of `report`, and returns whether it has any.
    pub fn print_terms(&mut self, report: &Report) -> Result<bool> {
        let terms = report.list_terms()?;
        if terms.is_empty() {
            return Ok(false);
        }
        let separator = if self.has_terms { ", " } else { "" };
        self.has_terms = true;
        terminal::print(format_args!("{separator}{}", terms.join(", ")))?;
        Ok(true)
    }

    /// Ends the line, so that a diagnostic can follow.
    pub fn finish(&mut self) -> Result<()> {
        if std::mem::take(&mut self.has_terms) { terminal::print_line("") } else { Ok(()) }
    }
}

/// Reports an instance without a term. The sweep ends there, since a gap would shift later terms.
pub fn report_missing_term(report: &Report) -> Result<Exit> {
    let params = text::format_params(&report.params);
    let message = format!("the terms end before {params}, whose status is {}", report.status);
    if report.status.is_final() {
        return Err(usage_error(message).help("only a count or a proven optimum is a term"));
    }
    terminal::print_diagnostic(message);
    Ok(Exit::Incomplete)
}

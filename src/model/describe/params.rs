//! What each parameter means, derived from where the model uses it.

use itertools::Itertools;

use super::Describer;
use crate::model::expr::{Comparison, NumberForm, Rule, RuleForm};
use crate::model::file::ModelFile;
use crate::model::lexer::tokenize;
use crate::model::text::{Text, TextOrTable};

impl Describer<'_> {
    /// Every quantity that equals the parameter `name`, or else every one that depends on it.
    pub(super) fn describe_param(&self, file: &ModelFile, name: &str) -> String {
        let uses = list_expressions(file);
        let equal_keys = uses.iter().filter(|(text, _)| text.as_str().trim() == name);
        let equal_numbers =
            self.puzzle.rules.iter().filter_map(|rule| self.find_compared_number(rule, name));
        let meanings = equal_keys.map(|(_, role)| role.to_string()).chain(equal_numbers);
        let meaning = meanings.unique().join(", and ");
        if !meaning.is_empty() {
            return meaning;
        }
        let mentions_name = |text: &Text| {
            tokenize(text.span())
                .is_ok_and(|tokens| tokens.iter().any(|token| token.text() == name))
        };
        let dependents = uses.iter().filter(|(text, _)| mentions_name(text));
        match dependents.map(|(_, role)| role).unique().join(" and ").as_str() {
            "" => "not used by the board or the rules".into(),
            roles => format!("a number in {roles}"),
        }
    }

    /// The number that `rule` compares with the parameter `name`.
    fn find_compared_number(&self, rule: &Rule, name: &str) -> Option<String> {
        match &*rule.form {
            RuleForm::For(families, body) => {
                let scope = self.enter_loop(families, "and")?;
                scope.inline_quantifier(&scope.inner.find_compared_number(body, name)?)
            }
            RuleForm::Compare(left, comparison, right)
                if matches!(*right.form, NumberForm::Literal(_)) && right.span.text() == name =>
            {
                let prefix = match comparison {
                    Comparison::Equal => "",
                    Comparison::AtMost => "the upper limit on ",
                    Comparison::AtLeast => "the lower limit on ",
                    _ => return None,
                };
                Some(format!("{prefix}{}", self.describe_number(left)?))
            }
            _ => None,
        }
    }
}

/// Each expression of `file`, with what it determines.
fn list_expressions(file: &ModelFile) -> Vec<(&Text, &'static str)> {
    let mut keys = vec![(&file.maximize, "the aim"), (&file.minimize, "the aim")];
    if let Some(board) = &file.board {
        keys.extend([
            (&board.size, "the side of the board"),
            (&board.rows, "the number of rows"),
            (&board.cols, "the number of columns"),
            (&board.holes, "the shape of the holes"),
        ]);
    }
    for TextOrTable(piece) in file.pieces.iter().flat_map(|pieces| pieces.values()) {
        keys.extend([(&piece.colors, "the number of colors"), (&piece.moves, "the moves")]);
    }
    if let Some(tour) = &file.tour {
        keys.extend([
            (&tour.moves, "the moves"),
            (&tour.start, "the tour's start"),
            (&tour.end, "the tour's end"),
        ]);
    }
    let keys = keys.into_iter().filter_map(|(text, role)| Some((text.as_ref()?, role)));
    let rules = file.rules.iter().chain(file.define.values()).map(|text| (text, "the rules"));
    keys.chain(rules).collect()
}

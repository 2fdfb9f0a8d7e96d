//! Looks up identifiers, and checks that the context allows them.

use std::sync::Arc;

use super::environment::Binding;
use super::{Context, Resolver, Typed, make_literal, make_node};
use crate::board::{Board, Square, SquareSet};
use crate::model::data::Data;
use crate::model::expr::*;
use crate::model::functions::{Function, get_foreign_function_hint};
use crate::model::identifiers::{FAMILIES, list_predefined_names};
use crate::model::puzzle::Piece;
use crate::model::syntax::Syntax;
use crate::util::error::{Error, Result, Span};

impl Resolver<'_> {
    pub(super) fn resolve_name(&mut self, span: &Span) -> Result<Typed> {
        let name = span.text();
        match self.environment.get(name).cloned() {
            Some(Binding::Argument(argument)) => return self.inline_argument(&argument, span),
            Some(Binding::Variable { index, is_number, is_constant }) => {
                self.variable_reference_count += 1;
                return Ok(if is_number {
                    Typed::Number(make_node(NumberForm::Variable(index), span, true))
                } else {
                    Typed::Set(make_node(SetForm::Variable(index), span, is_constant))
                });
            }
            None => {}
        }
        if let Some(&value) = self.params.get(name) {
            return Ok(Typed::Number(make_literal(value, span)));
        }
        if self.definitions.contains_key(name) {
            return self.inline_definition(span, &[], span);
        }
        self.resolve_named_set(span).map(Typed::Set)
    }

    fn resolve_named_set(&mut self, span: &Span) -> Result<Set> {
        let name = span.text();
        match self.data.get(name) {
            Some(Data::List(_)) => {
                let help = format!("write `{name}[i]`, or loop over it: `for x in {name}: ...`");
                return Err(span.error(format!("`{name}` is a list of numbers")).help(help));
            }
            Some(Data::Grid(grid)) => {
                self.require_board(span)?;
                self.used_grids.insert(name.into());
                return Ok(make_node(SetForm::Fixed(grid.squares.clone()), span, true));
            }
            None => {}
        }
        if let Some(square) = Square::from_name(name) {
            return Ok(make_node(SetForm::Fixed(self.get_named_square(square, span)?), span, true));
        }
        let form = match name {
            "board" | "light" | "dark" => {
                self.require_board(span)?;
                let form = match name {
                    "board" => SetForm::Fixed(SquareSet::all()),
                    _ => SetForm::Shade { dark: name == "dark" },
                };
                return Ok(make_node(form, span, true));
            }
            "empty" => {
                self.require_pieces(name, span)?;
                SetForm::Empty
            }
            "occupied" => {
                let pieces = self.require_pieces(name, span)?;
                SetForm::Kinds(0..pieces.last().map_or(0, |piece| piece.kinds.end))
            }
            "visited" => {
                self.require_tour(span)?;
                SetForm::Kinds(0..1)
            }
            "straights" | "turns" => {
                self.require_tour(span)?;
                if self.require_board(span)?.wraps() {
                    return Err(span.error(format!("`{name}` has no meaning on a wrapped board")));
                }
                self.used_angles.turns |= name == "turns";
                self.used_angles.straights |= name == "straights";
                if name == "turns" { SetForm::Turns } else { SetForm::Straights }
            }
            _ if FAMILIES.contains(&name) => {
                let help = format!("loop over it: `for x in {name}: ...`");
                return Err(span.error(format!("`{name}` is a family of sets")).help(help));
            }
            _ if let Some(function) = Function::find(name) => {
                let usage = function.format_usage();
                return Err(span.error(format!("`{name}` needs arguments: {usage}")));
            }
            _ => SetForm::Kinds(self.get_piece(span)?.kinds.clone()),
        };
        Ok(make_node(form, span, false))
    }

    fn get_named_square(&self, square: Square, span: &Span) -> Result<SquareSet> {
        let (board, name) = (self.require_board(span)?, span.text());
        if board.contains(square) {
            Ok(SquareSet::single(square))
        } else if self.is_dead_code {
            Ok(SquareSet::default())
        } else if board.is_in_bounds(square) {
            Err(span.value_error(format!("`{name}` is a hole")))
        } else {
            Err(span.value_error(format!("`{name}` is off the board, {}", board.describe_size())))
        }
    }

    /// Resolves `name[index]`: an element of a list, a total over a grid, or a color of a piece.
    pub(super) fn resolve_index(
        &mut self,
        name: &Span,
        index: &Syntax,
        span: &Span,
    ) -> Result<Typed> {
        let name = self.follow_arguments(name);
        match self.data.get(name.span.text()).cloned() {
            _ if name.is_variable => Err(report_not_indexable(&name.span)),
            Some(Data::List(values)) => {
                let form = NumberForm::Element(values, self.resolve_constant_number(index)?);
                Ok(Typed::Number(make_node(form, span, true)))
            }
            Some(Data::Grid(grid)) => {
                self.used_grids.insert(name.span.text().into());
                let set = self.resolve_set(index)?;
                let constant = set.constant;
                let form = NumberForm::WeightedCount(Weights::Grid(grid.numbers), set);
                Ok(Typed::Number(make_node(form, span, constant)))
            }
            None if self.is_global(name.span.text()) => Err(report_not_indexable(&name.span)),
            None => {
                let kinds = self.get_piece(&name.span)?.kinds.clone();
                let form = SetForm::Color(kinds, self.resolve_constant_number(index)?);
                Ok(Typed::Set(make_node(form, span, false)))
            }
        }
    }

    /// If `name` is a parameter of a definition, follows it to the argument that was passed.
    pub(super) fn follow_arguments(&self, name: &Span) -> Referent {
        let (mut span, mut environment) = (name, &self.environment);
        loop {
            match environment.get(span.text()) {
                Some(Binding::Argument(argument)) => {
                    argument.is_used.set(true);
                    (span, environment) = (&argument.source, &argument.environment);
                }
                binding => return Referent { span: span.clone(), is_variable: binding.is_some() },
            }
        }
    }

    /// The data list that `name` refers to, unless a loop variable shadows it.
    pub(super) fn get_list(&self, name: &Span) -> Option<Arc<[i64]>> {
        let name = self.follow_arguments(name);
        match self.data.get(name.span.text()) {
            Some(Data::List(values)) if !name.is_variable => Some(values.clone()),
            _ => None,
        }
    }

    fn is_global(&self, name: &str) -> bool {
        self.params.contains_key(name)
            || self.definitions.contains_key(name)
            || self.data.contains_key(name)
    }

    /// Checks the free names of every definition, so that an unused one cannot hide a misspelling.
    pub fn check_definition_names(&self) -> Result<()> {
        for free_name in self.definitions.values().flat_map(|definition| &definition.free_names) {
            let name = free_name.span.text();
            let is_known = self.is_global(name)
                || self.piece_names.contains(name)
                || Square::from_name(name).is_some()
                || list_predefined_names().any(|predefined| predefined == name);
            match (is_known, free_name.is_call) {
                (true, _) => {}
                (false, true) => return Err(self.report_unknown_function(&free_name.span)),
                (false, false) => return Err(self.report_unknown_name(&free_name.span)),
            }
        }
        Ok(())
    }

    /// The region `label`, or else the one that a definition's parameter of that name stands for.
    pub(super) fn get_region(&mut self, label: &Span) -> Result<SquareSet> {
        let find_region =
            |label: &Span| self.regions.iter().find(|(name, _)| name.to_string() == label.text());
        let found = find_region(label).or_else(|| find_region(&self.follow_arguments(label).span));
        let Some((&name, squares)) = found else {
            if self.regions.is_empty() {
                return Err(report_no_regions(label));
            }
            let names = itertools::join(self.regions.keys(), ", ");
            return Err(label
                .error(format!("the map has no region `{}`", label.text()))
                .help(format!("it has {names}")));
        };
        self.used_regions.insert(name);
        Ok(squares.clone())
    }

    pub(super) fn get_piece(&self, name: &Span) -> Result<&Piece> {
        if !self.piece_names.contains(name.text()) {
            return Err(self.report_unknown_name(name));
        }
        let pieces = self.require_pieces(name.text(), name)?;
        Ok(pieces.iter().find(|piece| piece.name == name.text()).expect("every piece is bound"))
    }

    fn report_unknown_name(&self, name: &Span) -> Error {
        let globals = self.piece_names.iter().chain(self.params.keys());
        let globals = globals.chain(self.definitions.keys()).chain(self.data.keys());
        let mut names: Vec<&str> =
            globals.map(String::as_str).chain(self.environment.names()).collect();
        let mut error = name.error(format!("unknown name `{}`", name.text()));
        if !names.is_empty() {
            error = error.help(format!("the names here are {}", names.join(", ")));
        }
        for predefined in list_predefined_names() {
            names.push(predefined);
        }
        error.suggest(name.text(), names)
    }

    pub(super) fn report_unknown_function(&self, name: &Span) -> Error {
        let error = name.error(format!("unknown function `{}`", name.text()));
        if let Some(hint) = get_foreign_function_hint(name.text()) {
            return error.help(hint);
        }
        if self.data.contains_key(name.text()) {
            return error.help(format!("data takes square brackets: `{}[...]`", name.text()));
        }
        let predefined = list_predefined_names().map(String::from);
        error.suggest(name.text(), self.definitions.keys().cloned().chain(predefined))
    }

    pub(super) fn require_board(&self, span: &Span) -> Result<&Board> {
        self.board
            .as_ref()
            .ok_or_else(|| span.error("only numbers and parameters are allowed here"))
    }

    pub(super) fn require_pieces(&self, name: &str, span: &Span) -> Result<&[Piece]> {
        match self.context {
            Context::Pieces(pieces) => Ok(pieces),
            Context::Tour => Err(span
                .error(format!("`{name}` is about pieces, but this model is a tour"))
                .help("a tour's rules use `visited` and `step(A)`")),
            Context::Constant(subject) => Err(report_not_constant(subject, name, span)),
        }
    }

    pub(super) fn require_tour(&self, span: &Span) -> Result<()> {
        let name = span.text();
        match self.context {
            Context::Tour => Ok(()),
            Context::Pieces(_) => {
                Err(span.error(format!("`{name}` is about tours, but this model places pieces")))
            }
            Context::Constant(subject) => Err(report_not_constant(subject, name, span)),
        }
    }
}

/// The text that a name stands for, with the parameters of definitions substituted.
pub struct Referent {
    pub span: Span,
    /// Whether it is a loop variable.
    pub is_variable: bool,
}

fn report_not_constant(subject: &str, name: &str, span: &Span) -> Error {
    span.error(format!("{subject} must be constant, but `{name}` depends on the solution"))
}

fn report_not_indexable(name: &Span) -> Error {
    name.error(format!("`{}` cannot be indexed", name.text()))
        .help("`[...]` follows a piece with colors, or a list or grid in `data`")
}

pub fn report_no_regions(span: &Span) -> Error {
    span.error(format!("`{}` needs a region, but the board has none", span.text()))
        .help("letters and digits in the board's `map` name regions")
}

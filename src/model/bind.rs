//! Binds a model's parameters and builds its [`Puzzle`].

use std::collections::{BTreeMap, BTreeSet};

use super::Model;
use super::data::Data;
use super::definitions::{find_free_names, parse_definitions};
use super::file::{BoardTable, ModelFile, PieceTable, TourTable};
use super::identifiers::{InitialCase, validate_name};
use super::map::{Map, report_unused_region};
use super::moves::normalize_ranges;
use super::parser::parse;
use super::puzzle::{Ends, Objective, Piece, Puzzle, Tour};
use super::resolve::{Context, Resolver, check_symmetry};
use super::text::{Text, TextOrTable};
use crate::board::{Board, Moves, Square, SquareSet, Symmetry, Wrap};
use crate::util::error::{Result, Span};
use crate::util::limits;

const WRAPS: [(&str, Wrap); 3] = [
    ("cols", Wrap { cols: true, rows: false }),
    ("rows", Wrap { cols: false, rows: true }),
    ("both", Wrap { cols: true, rows: true }),
];
const ENDS: [(&str, Ends); 3] =
    [("closed", Ends::Closed), ("open", Ends::Open), ("any", Ends::Any)];
const SYMMETRIES: [(&str, Symmetry); 4] = [
    ("rot90", Symmetry::ROT90),
    ("rot180", Symmetry::ROT180),
    ("mirror", Symmetry::MIRROR),
    ("transpose", Symmetry::TRANSPOSE),
];

pub fn bind(model: &Model) -> Result<Puzzle> {
    Ok(bind_with(model, |_| Ok(()))?.0)
}

/// [`bind`], which also calls `resolve_extra` in the scope of the rules.
pub fn bind_with<T>(
    model: &Model,
    resolve_extra: impl FnOnce(&mut Resolver) -> Result<T>,
) -> Result<(Puzzle, T)> {
    let file = &model.file;
    let mut resolver = bind_params(file)?;
    resolver.check_definition_names()?;
    let board_key = model.get_key_span("board");
    let board_table = file.board.as_ref().ok_or_else(|| {
        board_key.error("the model has no `board`").help("add one, such as `board = { size = 8 }`")
    })?;
    bind_board(&mut resolver, board_table, &board_key)?;
    let pieces = bind_pieces(&mut resolver, model)?;

    resolver.context = if pieces.is_empty() { Context::Tour } else { Context::Pieces(&pieces) };
    let settings = model.format_settings();
    let parse_text = |text: &Text| parse(&text.span().with_settings(settings.clone()));
    let mut rules = Vec::new();
    for text in &file.rules {
        rules.push(resolver.resolve_rule(&parse_text(text)?)?);
    }
    let mut objective = None;
    if let Some(text) = file.maximize.as_ref().or(file.minimize.as_ref()) {
        let number = resolver.resolve_number(&parse_text(text)?)?;
        objective = Some(Objective { number, maximize: file.maximize.is_some() });
    }
    let extra = resolve_extra(&mut resolver)?;
    let tour =
        file.tour.as_ref().map(|table| bind_tour(&mut resolver, table, model)).transpose()?;

    let clue_numbers = collect_clue_numbers(&resolver);
    let Resolver { params, board, regions, used_regions, used_angles, .. } = resolver;
    if let Some(map) = &board_table.map
        && let Some(&name) = regions.keys().find(|name| !used_regions.contains(name))
    {
        return Err(report_unused_region(map.span(), name));
    }
    let puzzle = Puzzle {
        snapshot: model.create_snapshot(params),
        title: file.title.clone(),
        board: board.expect("the board is bound"),
        regions,
        clue_numbers,
        used_angles,
        pieces,
        tour,
        rules,
        objective,
        statistic: None,
    };
    Ok((puzzle, extra))
}

/// Returns a resolver that has the value of every parameter, and no board yet.
pub fn bind_params<'a>(file: &ModelFile) -> Result<Resolver<'a>> {
    let mut resolver = create_resolver(file)?;
    for name in file.params.keys() {
        bind_param(&mut resolver, &file.params, name, &mut Vec::new())?;
    }
    Ok(resolver)
}

/// Parses `define` and `data`, and checks that no global name is declared twice.
pub fn create_resolver<'a>(file: &ModelFile) -> Result<Resolver<'a>> {
    let mut roles = BTreeMap::new();
    let mut declare = |name: &Span, role| match roles.insert(name.text().to_string(), role) {
        Some(other) => Err(name
            .error(format!("`{}` names both a {other} and a {role}", name.text()))
            .help("rename one of them")),
        None => Ok(()),
    };
    for name in file.params.keys() {
        validate_name(name.span(), "parameter", InitialCase::Lower)?;
        declare(name.span(), "parameter")?;
    }
    let mut piece_names = BTreeSet::new();
    for name in file.pieces.iter().flat_map(BTreeMap::keys) {
        validate_name(name.span(), "piece", InitialCase::Upper)?;
        declare(name.span(), "piece")?;
        piece_names.insert(name.as_str().to_string());
    }
    let mut data = BTreeMap::new();
    for (name, entry) in &file.data {
        validate_name(name.span(), "list or grid", InitialCase::Any)?;
        declare(name.span(), "list or grid")?;
        data.insert(name.as_str().to_string(), Data::parse(name.span(), entry)?);
    }
    let definitions = parse_definitions(&file.define)?;
    for definition in definitions.values() {
        declare(&definition.name, "definition")?;
    }
    let mut resolver = Resolver::new(definitions, data);
    resolver.piece_names = piece_names;
    Ok(resolver)
}

/// Evaluates the parameter `name` after those that it uses. `path` holds its pending dependents.
pub fn bind_param<'a>(
    resolver: &mut Resolver,
    params: &'a BTreeMap<Text, Text>,
    name: &'a Text,
    path: &mut Vec<&'a str>,
) -> Result<()> {
    if resolver.params.contains_key(name.as_str()) {
        return Ok(());
    }
    let source = params[name].span();
    if path.contains(&name.as_str()) {
        let (chain, name) = (path.join(" needs "), name.as_str());
        return Err(source.error(format!("the parameters form a loop: {chain} needs {name}")));
    }
    if path.len() == limits::NESTING {
        let limit = limits::NESTING;
        return Err(source.error(format!("this chain of parameters is past the limit of {limit}")));
    }
    let tree = parse(source)?;
    path.push(name.as_str());
    let mut pending = find_free_names(&tree, &[]);
    let mut visited_definitions = BTreeSet::new();
    while let Some(free_name) = pending.pop() {
        let text = free_name.span.text();
        if let Some(definition) = resolver.definitions.get(text) {
            if visited_definitions.insert(text.to_string()) {
                pending.extend(definition.free_names.iter().cloned());
            }
        } else if !free_name.is_call
            && let Some((dependency, _)) = params.get_key_value(&Text::standalone("", text))
        {
            bind_param(resolver, params, dependency, path)?;
        }
    }
    path.pop();
    let value = resolver.evaluate_integer(&tree)?;
    resolver.params.insert(name.as_str().into(), value);
    Ok(())
}

/// Evaluates `text`, which errors call `subject`, to an integer from 1 to `limit`.
fn evaluate_positive<'a>(
    resolver: &mut Resolver<'a>,
    text: &Text,
    subject: &'a str,
    limit: i64,
) -> Result<i64> {
    resolver.context = Context::Constant(subject);
    let message = match resolver.evaluate_integer(&parse(text.span())?)? {
        value if value < 1 => format!("{subject} must be at least 1, but it is {value}"),
        value if value > limit => format!("{subject} is {value}, past the limit of {limit}"),
        value => return Ok(value),
    };
    Err(text.span().value_error(message))
}

fn evaluate_side<'a>(resolver: &mut Resolver<'a>, text: &Text, subject: &'a str) -> Result<i32> {
    let side = evaluate_positive(resolver, text, subject, limits::SIDE)?;
    resolver.record_size_params(&parse(text.span())?);
    Ok(side as i32)
}

fn evaluate_set<'a>(
    resolver: &mut Resolver<'a>,
    text: &Text,
    subject: &'a str,
) -> Result<SquareSet> {
    resolver.context = Context::Constant(subject);
    resolver.evaluate_set(&parse(text.span())?)
}

fn evaluate_moves(resolver: &mut Resolver, text: Option<&Text>, owner: &Span) -> Result<Moves> {
    let text = text.ok_or_else(|| owner.error(format!("`{}` has no `moves`", owner.text())))?;
    resolver.context = Context::Constant("a move");
    resolver.evaluate_moves(&parse(text.span())?)
}

fn parse_choice<T: Copy>(text: &Option<Text>, choices: &[(&str, T)]) -> Result<Option<T>> {
    text.as_ref().map(|text| text.parse_choice(choices)).transpose()
}

fn get_board<'a>(resolver: &'a Resolver) -> &'a Board {
    resolver.board.as_ref().expect("the board is bound")
}

/// Gives the resolver its board, and restricts the data grids to it.
fn set_board(resolver: &mut Resolver, board: Board) -> Result<()> {
    for data in resolver.data.values_mut() {
        if let Data::Grid(grid) = data {
            grid.restrict_to(&board)?;
        }
    }
    resolver.board = Some(board);
    Ok(())
}

fn bind_board(resolver: &mut Resolver, table: &BoardTable, key: &Span) -> Result<()> {
    let wrap = parse_choice(&table.wrap, &WRAPS)?.unwrap_or_default();
    let map = match (&table.size, &table.rows, &table.cols, &table.map) {
        (Some(size), None, None, None) => {
            let side = evaluate_side(resolver, size, "the board's size")?;
            Map::rectangle(side, side)
        }
        (None, Some(rows), Some(cols), None) => Map::rectangle(
            evaluate_side(resolver, cols, "the number of columns")?,
            evaluate_side(resolver, rows, "the number of rows")?,
        ),
        (None, None, None, Some(text)) => Map::parse(text.span())?,
        _ => {
            return Err(
                key.error("a board needs exactly one of: `size`; both `rows` and `cols`; `map`")
            );
        }
    };
    let rectangle = Board::new(map.cols, map.rows, wrap);
    resolver.regions = map.regions;
    set_board(resolver, rectangle.clone())?;
    let mut holes = map.holes;
    if let Some(text) = &table.holes {
        holes = holes.union(&evaluate_set(resolver, text, "`holes`")?);
    }
    for region in resolver.regions.values_mut() {
        *region = region.difference(&holes);
    }
    let board = rectangle.with_holes(&holes).map_err(|error| error.at(key))?;
    if board.len() == 0 {
        return Err(key.value_error("every square of the board is a hole"));
    }
    set_board(resolver, board)
}

/// Returns the pieces, of which a tour has none.
fn bind_pieces(resolver: &mut Resolver, model: &Model) -> Result<Vec<Piece>> {
    let tables = match (&model.file.pieces, &model.file.tour) {
        (Some(tables), None) if !tables.is_empty() => tables,
        (None, Some(_)) => return Ok(Vec::new()),
        (Some(_), Some(_)) => {
            let key = model.get_key_span("tour");
            return Err(key.error("a model has `pieces` or a `tour`, not both"));
        }
        _ => {
            return Err(model
                .get_key_span("pieces")
                .error("the model has no `pieces` and no `tour`")
                .help("add `pieces = { Q = \"queen\" }` or `tour = { moves = \"knight\" }`"));
        }
    };
    let mut pieces: Vec<Piece> = Vec::new();
    for (name, TextOrTable(table)) in tables {
        let first_kind = pieces.last().map_or(0, |piece| piece.kinds.end);
        pieces.push(bind_piece(resolver, name, table, first_kind)?);
    }
    Ok(pieces)
}

fn bind_piece(
    resolver: &mut Resolver,
    name: &Text,
    table: &PieceTable,
    first_kind: usize,
) -> Result<Piece> {
    let limit = limits::KINDS;
    let color_count = match &table.colors {
        Some(text) => evaluate_positive(resolver, text, "the number of colors", limit as i64)?,
        None => 1,
    };
    let kinds = first_kind..first_kind + color_count as usize;
    if kinds.end > limit {
        let message = format!("with each color counted, the pieces are past the limit of {limit}");
        return Err(name.span().value_error(message));
    }
    let moves = evaluate_moves(resolver, table.moves.as_ref(), name.span())?;
    Ok(Piece {
        name: name.as_str().into(),
        moves: normalize_ranges(&moves, get_board(resolver)),
        blocked: table.blocked.unwrap_or(true),
        noun: table.noun.clone().filter(|noun| !noun.trim().is_empty()),
        colored: table.colors.is_some(),
        kinds,
    })
}

/// The rules and the objective must be resolved first, since they can make the tour numbered.
fn bind_tour(resolver: &mut Resolver, table: &TourTable, model: &Model) -> Result<Tour> {
    let moves = evaluate_moves(resolver, table.moves.as_ref(), &model.get_key_span("tour"))?;
    let ends = parse_choice(&table.ends, &ENDS)?;
    let visits_all = parse_choice(&table.visit, &[("all", true), ("some", false)])?;
    let symmetry = parse_choice(&table.symmetry, &SYMMETRIES)?;
    if let (Some(symmetry), Some(text)) = (symmetry, &table.symmetry) {
        check_symmetry(symmetry, get_board(resolver), text.span())?;
    }
    let may_cross = table.crossing.unwrap_or(true);
    if !may_cross && get_board(resolver).wraps() {
        let key = model.get_key_span("tour.crossing");
        return Err(key.error("`crossing = false` has no meaning on a wrapped board"));
    }
    let numbering_cause = find_numbering_cause(resolver, table, &moves);
    if let (Some(false), Some(cause)) = (table.numbered, &numbering_cause) {
        return Err(model
            .get_key_span("tour.numbered")
            .error(format!("{cause} makes this tour numbered"))
            .help("remove `numbered = false`"));
    }
    let mut evaluate_endpoint = |text: &Option<Text>, subject| match text {
        Some(text) => evaluate_set(resolver, text, subject),
        None => Ok(SquareSet::all()),
    };
    Ok(Tour {
        start: evaluate_endpoint(&table.start, "`start`")?,
        end: evaluate_endpoint(&table.end, "`end`")?,
        moves: normalize_ranges(&moves, get_board(resolver)),
        ends: ends.unwrap_or(Ends::Any),
        visits_all: visits_all.unwrap_or(true),
        may_cross,
        symmetry,
        numbered: table.numbered == Some(true) || numbering_cause.is_some(),
    })
}

fn find_numbering_cause(resolver: &Resolver, table: &TourTable, moves: &Moves) -> Option<String> {
    if table.start.is_some() {
        Some("`start`".into())
    } else if table.end.is_some() {
        Some("`end`".into())
    } else if let Some(function) = resolver.numbering_function {
        Some(format!("the use of `{function}`"))
    } else if !moves.are_reversible() {
        Some("a move whose opposite is not listed".into())
    } else {
        None
    }
}

fn collect_clue_numbers(resolver: &Resolver) -> BTreeMap<Square, i64> {
    let mut numbers = BTreeMap::new();
    // Later entries overwrite earlier ones, so the first name is inserted last.
    for name in resolver.used_grids.iter().rev() {
        if let Data::Grid(grid) = &resolver.data[name] {
            numbers.extend(grid.numbers.iter());
        }
    }
    numbers
}

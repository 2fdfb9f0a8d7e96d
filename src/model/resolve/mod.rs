//! Name resolution and type checking: from a syntax tree to a typed expression.
//!
//! Definitions are inlined, and `=>` and `where` are desugared, so later stages see neither.

mod bounds;
mod calls;
mod environment;
mod expansion;
mod logic;
mod loops;
mod move_arguments;
mod names;
mod operators;

use std::collections::{BTreeMap, BTreeSet};

use environment::Environment;
use logic::Guard;
use loops::LoopFrame;

use super::data::Data;
use super::definitions::Definitions;
use super::eval::Evaluator;
use super::expr::*;
use super::puzzle::Piece;
use super::puzzle::UsedAngles;
use super::syntax::{Form, Syntax};
use crate::board::{Board, SquareSet, Symmetry, Wrap};
use crate::util::error::{Error, Result, Span};
use crate::util::limits;

/// What an expression may depend on.
#[derive(Clone, Copy)]
pub enum Context<'a> {
    /// Nothing of the solution. The string names the expression in errors, such as "`holes`".
    Constant(&'a str),
    Pieces(&'a [Piece]),
    Tour,
}

/// The symbol tables, which grow as a model is bound, and the state of the traversal.
pub struct Resolver<'a> {
    pub params: BTreeMap<String, i64>,
    pub definitions: Definitions,
    pub data: BTreeMap<String, Data>,
    pub piece_names: BTreeSet<String>,
    pub board: Option<Board>,
    pub regions: BTreeMap<char, SquareSet>,
    pub context: Context<'a>,
    pub used_regions: BTreeSet<char>,
    pub used_grids: BTreeSet<String>,
    pub used_angles: UsedAngles,
    /// The first function used that makes a tour numbered.
    pub numbering_function: Option<&'static str>,
    /// The parameters with which the board grows.
    size_params: BTreeSet<String>,
    environment: Environment,
    /// The enclosing loops, outermost first, across inlined definitions.
    loops: Vec<LoopFrame>,
    /// The number of references to loop variables that were resolved so far.
    variable_reference_count: usize,
    /// Whether a constant guard skips the current expression, which suppresses errors in values.
    is_dead_code: bool,
    /// The constant guards of the current expression that depend on loop variables.
    guards: Vec<Guard>,
    /// The recursion depth of [`Self::resolve`].
    depth: usize,
    /// The total length of the definition bodies and arguments that were inlined so far.
    expanded_bytes: usize,
    /// The number of subexpressions of bounds that were not analyzed so far.
    unknown_count: usize,
}

#[derive(Clone)]
enum Typed {
    Set(Set),
    Number(Number),
    Rule(Rule),
}

fn make_node<T>(form: T, span: &Span, constant: bool) -> Expr<T> {
    Expr { form: Box::new(form), span: span.clone(), constant }
}

impl Typed {
    fn into_set(self, span: &Span) -> Result<Set> {
        match self {
            Self::Set(set) => Ok(set),
            Self::Number(_) => Err(span.error("expected a set of squares, found a number")),
            Self::Rule(_) => Err(span.error("expected a set of squares, found a rule")),
        }
    }

    fn into_number(self, span: &Span) -> Result<Number> {
        match self {
            Self::Number(number) => Ok(number),
            Self::Rule(rule) => {
                let constant = rule.constant;
                Ok(make_node(NumberForm::Indicator(rule), span, constant))
            }
            Self::Set(_) => Err(report_set_as_number(span)),
        }
    }

    fn into_rule(self, span: &Span) -> Result<Rule> {
        let (found, example) = match self {
            Self::Rule(rule) => return Ok(rule),
            Self::Number(_) => ("a number", "== 1"),
            Self::Set(_) => ("a set of squares", "in dark"),
        };
        let help = format!("compare it with something, as in `{} {example}`", span.text());
        Err(span.error(format!("expected a rule, found {found}")).help(help))
    }

    fn is_constant(&self) -> bool {
        match self {
            Self::Set(set) => set.constant,
            Self::Number(number) => number.constant,
            Self::Rule(rule) => rule.constant,
        }
    }

    fn span_mut(&mut self) -> &mut Span {
        match self {
            Self::Set(set) => &mut set.span,
            Self::Number(number) => &mut number.span,
            Self::Rule(rule) => &mut rule.span,
        }
    }
}

impl Resolver<'_> {
    pub fn new(definitions: Definitions, data: BTreeMap<String, Data>) -> Self {
        Self {
            params: BTreeMap::new(),
            definitions,
            data,
            piece_names: BTreeSet::new(),
            board: None,
            regions: BTreeMap::new(),
            context: Context::Constant("a parameter"),
            used_regions: BTreeSet::new(),
            used_grids: BTreeSet::new(),
            used_angles: UsedAngles::default(),
            numbering_function: None,
            size_params: BTreeSet::new(),
            environment: Environment::default(),
            loops: Vec::new(),
            variable_reference_count: 0,
            is_dead_code: false,
            guards: Vec::new(),
            depth: 0,
            expanded_bytes: 0,
            unknown_count: 0,
        }
    }

    pub fn resolve_set(&mut self, tree: &Syntax) -> Result<Set> {
        self.resolve(tree)?.into_set(&tree.span)
    }

    pub fn resolve_number(&mut self, tree: &Syntax) -> Result<Number> {
        self.resolve(tree)?.into_number(&tree.span)
    }

    pub fn resolve_rule(&mut self, tree: &Syntax) -> Result<Rule> {
        self.resolve(tree)?.into_rule(&tree.span)
    }

    fn resolve_constant_number(&mut self, tree: &Syntax) -> Result<Number> {
        require_constant(self.resolve_number(tree)?)
    }

    /// Evaluates a constant number outside any loop.
    pub fn evaluate_integer(&mut self, tree: &Syntax) -> Result<i64> {
        let number = self.resolve_constant_number(tree)?;
        self.with_evaluator(|evaluator| evaluator.evaluate_number(&number))
    }

    /// Evaluates a constant set outside any loop.
    pub fn evaluate_set(&mut self, tree: &Syntax) -> Result<SquareSet> {
        let set = require_constant(self.resolve_set(tree)?)?;
        self.with_evaluator(|evaluator| evaluator.evaluate_set(&set))
    }

    fn with_evaluator<T>(&self, evaluate: impl FnOnce(&mut Evaluator) -> T) -> T {
        // Until the board is bound, no expression that reads it passes the type check.
        let placeholder = Board::new(1, 1, Wrap::default());
        evaluate(&mut Evaluator::for_constants(self.board.as_ref().unwrap_or(&placeholder)))
    }

    fn resolve(&mut self, tree: &Syntax) -> Result<Typed> {
        // The parser has bounded the depth of what is not inlined.
        if self.depth >= limits::EXPANDED_DEPTH && tree.span.is_in_definition() {
            return Err(tree.span.error(format!(
                "with its definitions expanded, this nests past the limit of {} levels",
                limits::EXPANDED_DEPTH
            )));
        }
        self.depth += 1;
        let typed = self.resolve_form(tree);
        self.depth -= 1;
        typed
    }

    fn resolve_form(&mut self, tree: &Syntax) -> Result<Typed> {
        let span = &tree.span;
        match &tree.form {
            Form::Integer(value) => Ok(Typed::Number(make_literal(*value, span))),
            Form::Name => self.resolve_name(span),
            Form::Negate(inner) => self.resolve_unary_minus(inner, span),
            Form::Chain(first, operations) => self.resolve_chain(first, operations, span),
            Form::Call(name, arguments) => self.resolve_call(name, arguments, span),
            Form::Index(name, index) => self.resolve_index(name, index, span),
            Form::List(items) => self.resolve_list(items, span),
            Form::Range(..) => Err(span.error("a range can only follow `in` in a loop")),
            Form::Compare(left, operator, right) => {
                self.resolve_comparison(left, operator, right, span)
            }
            Form::NoAttack(attackers, targets) => self.resolve_no_attack(attackers, targets, span),
            Form::Not(inner) => self.resolve_not(inner, span),
            Form::And(operands) => self.resolve_connective(operands, false, span),
            Form::Or(operands) => self.resolve_connective(operands, true, span),
            Form::Implies(premise, conclusion) => {
                self.resolve_implication(premise, conclusion, span)
            }
            Form::Loop(inner) => self.resolve_loop(inner, span),
        }
    }
}

fn make_literal(value: i64, span: &Span) -> Number {
    make_node(NumberForm::Literal(value), span, true)
}

fn require_constant<T>(expr: Expr<T>) -> Result<Expr<T>> {
    if !expr.constant {
        return Err(expr.span.error("this must be constant, but it depends on the solution"));
    }
    Ok(expr)
}

fn report_set_as_number(span: &Span) -> Error {
    let help = format!("for the number of its squares, write `count({})`", span.text());
    span.error("expected a number, found a set of squares").help(help)
}

/// Rejects a `symmetry` that does not map the rectangle of `board` to itself.
pub fn check_symmetry(symmetry: Symmetry, board: &Board, name: &Span) -> Result<()> {
    if symmetry.preserves_rectangle(board) {
        return Ok(());
    }
    let size = board.describe_size();
    Err(name.value_error(format!("`{}` needs a square board, not one {size}", name.text())))
}

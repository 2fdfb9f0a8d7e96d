//! Lowers ground constraints and sums to a [`Circuit`].

use std::rc::Rc;

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashMap;

use super::circuit::{Circuit, Literal, LiteralSum, WeightedLiteral};
use super::variables::Variables;
use crate::board::{Board, Move, Square};
use crate::ground::{Constraint, ConstraintId, Domain, Ground, Set, SetId, Sum, Term};
use crate::model::Piece;
use crate::search::Instance;
use crate::util::error::{Error, Result};

/// The maximum absolute weight of a term, so that no sum of literals overflows.
const MAX_WEIGHT: i64 = 1 << 32;
/// The maximum size of a gate's expansion to a tree, which each evaluation may traverse.
const MAX_TREE_SIZE: u64 = 200_000;

/// For each cell, the literal of its membership in a set.
type Members = Rc<[Literal]>;

/// Whether an attack is followed from the attacker to its target, or in reverse.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Forward,
    Reverse,
}

pub struct Lowerer<'a> {
    pub circuit: Circuit,
    ground: &'a Ground,
    board: &'a Board,
    pieces: &'a [Piece],
    variables: &'a Variables,
    constraints: FxHashMap<ConstraintId, Literal>,
    sets: FxHashMap<SetId, Members>,
    step_count: usize,
    max_steps: usize,
}

impl<'a> Lowerer<'a> {
    /// The methods fail as unsupported after `max_steps`, each of a few nanoseconds.
    pub fn new(instance: &'a Instance, variables: &'a Variables, max_steps: usize) -> Self {
        Self {
            circuit: Circuit::default(),
            ground: &instance.ground,
            board: &instance.puzzle.board,
            pieces: &instance.puzzle.pieces,
            variables,
            constraints: FxHashMap::default(),
            sets: FxHashMap::default(),
            step_count: 0,
            max_steps,
        }
    }

    fn add_steps(&mut self, step_count: usize) -> Result<()> {
        self.step_count += step_count;
        check_size(self.step_count + self.circuit.term_count <= self.max_steps)
    }

    pub fn lower_constraint(&mut self, constraint: ConstraintId) -> Result<Literal> {
        if let Some(&literal) = self.constraints.get(&constraint) {
            return Ok(literal);
        }
        let ground = self.ground;
        let literal = match &ground[constraint] {
            Constraint::Empty(set) => {
                let terms = self.lower_count(*set)?;
                !self.circuit.make_or(terms)
            }
            Constraint::Linear { sum, lower, upper } => {
                // The literals of one square exclude each other, so their range is looser than this.
                let (min_sum, max_sum) = ground.get_range(sum)?;
                let lower = if *lower > min_sum { *lower } else { i64::MIN };
                let upper = if *upper < max_sum { *upper } else { i64::MAX };
                let sum = self.lower_sum(sum)?;
                self.circuit.make_range(sum, lower, upper)
            }
            Constraint::Not(inner) => !self.lower_constraint(*inner)?,
            Constraint::All(operands) => {
                let operands = operands.iter().map(|&operand| self.lower_constraint(operand));
                let operands: Vec<Literal> = operands.collect::<Result<_>>()?;
                self.circuit.make_and(operands)
            }
            Constraint::Connected(..) => return Err(refuse_connectivity()),
        };
        self.constraints.insert(constraint, literal);
        for conjunct in self.circuit.get_disjuncts(!literal) {
            check_size(self.circuit.get_tree_size(conjunct) <= MAX_TREE_SIZE)?;
        }
        self.add_steps(1).map(|()| literal)
    }

    pub fn lower_sum(&mut self, sum: &Sum) -> Result<LiteralSum> {
        let mut terms: Vec<WeightedLiteral> = Vec::new();
        for &(term, weight) in &sum.terms {
            let literals = match term {
                Term::Count(set) => self.lower_count(set)?,
                Term::Indicator(constraint) => vec![self.lower_constraint(constraint)?],
                Term::Steps(_) => unreachable!("only a tour has step numbers"),
            };
            check_size(weight.abs() <= MAX_WEIGHT)?;
            terms.extend(literals.into_iter().map(|literal| (literal, weight)));
        }
        for &(literal, _) in &terms {
            check_size(self.circuit.get_tree_size(literal) <= MAX_TREE_SIZE)?;
        }
        Ok(LiteralSum::new(sum.constant, terms))
    }

    /// Literals of which as many are true as `set` has squares.
    fn lower_count(&mut self, set: SetId) -> Result<Vec<Literal>> {
        let (ground, board) = (self.ground, self.board);
        let literals = match &ground[set] {
            Set::Filter(filter) if !filter.domain.has_vacant() => {
                self.variables.list_literals(filter.squares.iter(board), filter.domain).collect()
            }
            _ if let Some(literals) = self.count_attacks_by_ray(set) => literals,
            _ => self.lower_set(set)?.iter().copied().filter(|&it| it != Literal::FALSE).collect(),
        };
        self.add_steps(literals.len()).map(|()| literals)
    }

    /// [`Self::lower_count`] for all pieces that attack one square, or that one piece attacks. A
    /// blocked ray adds 1 if it holds any piece, so this needs only one disjunction for each ray.
    fn count_attacks_by_ray(&mut self, set: SetId) -> Option<Vec<Literal>> {
        let (ground, board) = (self.ground, self.board);
        let [piece] = self.pieces else { return None };
        let is_occupied = |&factor: &SetId| {
            ground.as_filter(factor).is_some_and(|filter| {
                filter.domain == ground.piece_domain() && filter.squares.is_all(board)
            })
        };
        let (occupied, others): (Vec<_>, Vec<_>) =
            ground.get_factors(set).into_iter().partition(is_occupied);
        let (starts, direction) = match ground[others.into_iter().exactly_one().ok()?] {
            Set::Attacked(attackers) if !occupied.is_empty() => (attackers, Direction::Forward),
            Set::Attackers(targets) => (targets, Direction::Reverse),
            _ => return None,
        };
        let starts = ground.as_filter(starts)?;
        let start = starts.squares.iter(board).exactly_one().ok()?;
        let get_ray = |piece_move| board.destinations(start, orient_move(piece_move, direction));
        if !piece.blocked || !piece.moves.iter().flat_map(get_ray).all_unique() {
            return None;
        }
        let is_start = self.lower_domain(start, starts.domain);
        let literals = piece.moves.iter().map(|piece_move| {
            let pieces = self.variables.list_literals(get_ray(piece_move), ground.piece_domain());
            let has_piece = self.circuit.make_or(pieces);
            self.circuit.make_and([is_start, has_piece])
        });
        Some(literals.collect())
    }

    /// "The value of `square` is in `domain`."
    pub fn lower_domain(&mut self, square: Square, domain: Domain) -> Literal {
        if domain.has_vacant() {
            return !self.lower_domain(square, self.ground.full_domain() - domain);
        }
        self.circuit.make_or(self.variables.list_literals([square], domain))
    }

    fn lower_set(&mut self, set: SetId) -> Result<Members> {
        if let Some(members) = self.sets.get(&set) {
            return Ok(members.clone());
        }
        let (ground, board) = (self.ground, self.board);
        self.add_steps(board.area())?;
        let members = match &ground[set] {
            Set::Filter(filter) => {
                let mut members = vec![Literal::FALSE; board.area()];
                for square in filter.squares.iter(board) {
                    members[board.index(square)] = self.lower_domain(square, filter.domain);
                }
                members.into()
            }
            Set::Not(inner) => {
                let inner = self.lower_set(*inner)?;
                self.build_members(|_, square| !inner[board.index(square)])
            }
            Set::Intersection(operands) => {
                let operands = operands.iter().map(|&operand| self.lower_set(operand));
                let operands: Vec<Members> = operands.collect::<Result<_>>()?;
                self.build_members(|circuit, square| {
                    circuit.make_and(operands.iter().map(|members| members[board.index(square)]))
                })
            }
            Set::Transformed(inner, transform) => {
                let inner = self.lower_set(*inner)?;
                self.build_members(|_, square| {
                    let preimage = transform.inverse().apply(square, board);
                    preimage.map_or(Literal::FALSE, |preimage| inner[board.index(preimage)])
                })
            }
            Set::When(condition, inner) => {
                let (condition, inner) =
                    (self.lower_constraint(*condition)?, self.lower_set(*inner)?);
                self.build_members(|circuit, square| {
                    circuit.make_and([inner[board.index(square)], condition])
                })
            }
            Set::Attacked(attackers) => self.lower_attacks(*attackers, Direction::Forward)?,
            Set::Attackers(targets) => self.lower_attacks(*targets, Direction::Reverse)?,
            Set::Neighbors(sources, moves) => {
                let mut causes = vec![Vec::new(); board.area()];
                for ((source, is_source), piece_move) in
                    iproduct!(self.list_members(*sources)?, moves.iter())
                {
                    for end in board.destinations(source, piece_move) {
                        self.add_steps(1)?;
                        causes[board.index(end)].push(is_source);
                    }
                }
                self.build_disjunctions(causes)
            }
            Set::Reachable { .. } => return Err(refuse_connectivity()),
            Set::Linked(_) | Set::AtStep(_) => unreachable!("only a tour has links and steps"),
        };
        self.sets.insert(set, members.clone());
        Ok(members)
    }

    /// The squares that may be in `set`, each with the literal of its membership.
    fn list_members(&mut self, set: SetId) -> Result<Vec<(Square, Literal)>> {
        let members = self.lower_set(set)?;
        let members = self.board.cells().zip(members.iter().copied());
        Ok(members.filter(|&(_, literal)| literal != Literal::FALSE).collect())
    }

    fn build_members(
        &mut self,
        mut get_literal: impl FnMut(&mut Circuit, Square) -> Literal,
    ) -> Members {
        let mut members = vec![Literal::FALSE; self.board.area()];
        for square in self.board.squares() {
            members[self.board.index(square)] = get_literal(&mut self.circuit, square);
        }
        members.into()
    }

    fn build_disjunctions(&mut self, operands: Vec<Vec<Literal>>) -> Members {
        operands.into_iter().map(|operands| self.circuit.make_or(operands)).collect()
    }

    /// The other ends of the attacks that have one end in `starts`.
    fn lower_attacks(&mut self, starts: SetId, direction: Direction) -> Result<Members> {
        let (board, variables) = (self.board, self.variables);
        let mut causes = vec![Vec::new(); board.area()];
        let members = self.list_members(starts)?;
        for piece in self.pieces {
            let kinds = Domain::of_kinds(piece.kinds.clone());
            for piece_move in piece.moves.iter() {
                let blockers = self.get_blockers(piece, piece_move, starts, direction);
                for &(start, is_start) in &members {
                    let mut conditions = match (direction, self.ground.as_filter(starts)) {
                        (Direction::Forward, Some(filter)) => {
                            vec![self.lower_domain(start, filter.domain & kinds)]
                        }
                        (Direction::Forward, None) => {
                            vec![is_start, self.lower_domain(start, kinds)]
                        }
                        (Direction::Reverse, _) => vec![is_start],
                    };
                    for end in board.destinations(start, orient_move(piece_move, direction)) {
                        self.add_steps(conditions.len())?;
                        let is_attacker = (direction == Direction::Reverse)
                            .then(|| self.lower_domain(end, kinds));
                        let cause =
                            self.circuit.make_and(conditions.iter().copied().chain(is_attacker));
                        causes[board.index(end)].push(cause);
                        conditions.extend(variables.list_literals([end], blockers).map(|it| !it));
                    }
                }
            }
        }
        Ok(self.build_disjunctions(causes))
    }

    /// The kinds whose blocking matters. A blocker that starts the same attack itself does not.
    fn get_blockers(
        &self,
        piece: &Piece,
        piece_move: Move,
        starts: SetId,
        direction: Direction,
    ) -> Domain {
        if !piece.blocked {
            return Domain::EMPTY;
        }
        let filter = self.ground.as_filter(starts).filter(|it| it.squares.is_all(self.board));
        let mut starters = filter.map_or(Domain::EMPTY, |filter| filter.domain);
        if direction == Direction::Forward {
            let movers = self.pieces.iter().filter(|other| other.moves.contains(piece_move));
            starters = starters & movers.flat_map(|other| other.kinds.clone()).collect();
        }
        self.ground.piece_domain() - starters
    }
}

fn orient_move(piece_move: Move, direction: Direction) -> Move {
    if direction == Direction::Forward { piece_move } else { piece_move.reversed() }
}

fn check_size(is_within_limit: bool) -> Result<()> {
    if is_within_limit {
        return Ok(());
    }
    Err(Error::unsupported("the rules or their weights are too large for the bitset engine"))
}

fn refuse_connectivity() -> Error {
    Error::unsupported("the bitset engine does not take `connected` or `reachable`")
}

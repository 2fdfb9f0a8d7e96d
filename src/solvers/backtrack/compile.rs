//! Compiles ground constraints to their bitboard form.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::domains::{CellFilter, Interval};
use super::expression::{Connected, Constraint, Reachable, Set, Sum, Term};
use super::link_table::LinkTableBuilder;
use super::links::LinkGraph;
use super::move_table::{BlockedRide, MoveRelation, MoveTable};
use crate::board::bitboard::{BitTransform, Bitboard};
use crate::board::{Move, Moves, Offset, SquareSet, Transform};
use crate::ground::{self, ConstraintId, Domain, DomainFilter, Ground, SetId};
use crate::model::Puzzle;
use crate::util::cancellation::Work;

/// A shared constraint with a larger tree size is evaluated through the memo table.
const MAX_UNMEMOIZED_SIZE: u64 = 32;
/// The estimated cost of one node of an expression for each bitboard word, and the same if pieces
/// block rides.
const WORK_PER_NODE: Work = 4;
const WORK_PER_NODE_WITH_RIDES: Work = 192;

/// A compiled expression, with the number of nodes that one evaluation visits.
struct Compiled<T> {
    expression: Arc<T>,
    tree_size: u64,
}

/// Caches every result, so that shared subexpressions stay shared.
pub struct Compiler<'a, const W: usize> {
    puzzle: &'a Puzzle,
    ground: &'a Ground,
    /// `None` if no constraint uses links.
    link_graph: Option<Arc<LinkGraph>>,
    link_table_builder: Option<LinkTableBuilder<'a>>,
    sets: FxHashMap<SetId, Compiled<Set<W>>>,
    constraints: FxHashMap<ConstraintId, Compiled<Constraint<W>>>,
    transforms: FxHashMap<Transform, Arc<BitTransform<W>>>,
    /// Keyed by the moves, and whether pieces block them.
    move_tables: FxHashMap<(Moves, bool), Arc<MoveTable<W>>>,
    /// The total tree size of the operands compiled so far for the current expression.
    operand_size: u64,
    /// The number of memo table entries that the compiled constraints use.
    pub memo_entry_count: usize,
}

impl<'a, const W: usize> Compiler<'a, W> {
    pub fn new(puzzle: &'a Puzzle, ground: &'a Ground, link_graph: Option<Arc<LinkGraph>>) -> Self {
        let (sets, constraints, transforms, move_tables) = Default::default();
        let link_table_builder = link_graph
            .clone()
            .and_then(|graph| LinkTableBuilder::new(ground, &puzzle.board, graph));
        Self {
            puzzle,
            ground,
            link_graph,
            link_table_builder,
            sets,
            constraints,
            transforms,
            move_tables,
            operand_size: 0,
            memo_entry_count: 0,
        }
    }

    pub fn compile_constraint(&mut self, id: ConstraintId) -> Arc<Constraint<W>> {
        let compiled = match self.constraints.remove(&id) {
            Some(shared) if shared.tree_size > MAX_UNMEMOIZED_SIZE => {
                self.memoize(shared.expression)
            }
            Some(shared) => shared,
            None => self.measure_tree_size(|compiler| compiler.build_constraint(id)),
        };
        self.operand_size = self.operand_size.saturating_add(compiled.tree_size);
        self.constraints.entry(id).or_insert(compiled).expression.clone()
    }

    /// The estimated cost of propagating once what was compiled since the last call.
    pub fn take_work(&mut self) -> Work {
        let has_rides = self.move_tables.values().any(|table| !table.blocked_rides.is_empty());
        let node_work = if has_rides { WORK_PER_NODE_WITH_RIDES } else { WORK_PER_NODE };
        std::mem::take(&mut self.operand_size).saturating_mul(node_work * W as Work)
    }

    fn memoize(&mut self, operand: Arc<Constraint<W>>) -> Compiled<Constraint<W>> {
        let board = Bitboard::from_squares(self.puzzle.board.squares(), &self.puzzle.board);
        let scope = Box::new(operand.get_scope(board));
        let memo_index = self.memo_entry_count;
        self.memo_entry_count += 1;
        Compiled {
            expression: Arc::new(Constraint::Memoized { operand, memo_index, scope }),
            tree_size: 1,
        }
    }

    fn measure_tree_size<T>(&mut self, build: impl FnOnce(&mut Self) -> Arc<T>) -> Compiled<T> {
        let sibling_size = std::mem::take(&mut self.operand_size);
        let expression = build(self);
        let operand_size = std::mem::replace(&mut self.operand_size, sibling_size);
        Compiled { expression, tree_size: operand_size.saturating_add(1) }
    }

    fn build_constraint(&mut self, id: ConstraintId) -> Arc<Constraint<W>> {
        Arc::new(match &self.ground[id] {
            ground::Constraint::Empty(set) => Constraint::Empty(
                self.compile_no_attack(id).unwrap_or_else(|| self.compile_set(*set)),
            ),
            ground::Constraint::Linear { sum, lower, upper } => {
                Constraint::Linear(self.compile_sum(sum), Interval { min: *lower, max: *upper })
            }
            ground::Constraint::Not(operand) => Constraint::Not(self.compile_constraint(*operand)),
            ground::Constraint::All(operands) => Constraint::All(
                operands.iter().map(|&operand| self.compile_constraint(operand)).collect(),
            ),
            ground::Constraint::Connected(set, moves) => Constraint::Connected(Connected {
                set: self.compile_set(*set),
                moves: self.compile_move_table(moves.clone(), false),
            }),
        })
    }

    /// The set that must be empty, if constraint `id` forbids attacks on all pieces. A blocker
    /// would be attacked itself, so the set ignores blocking.
    fn compile_no_attack(&mut self, id: ConstraintId) -> Option<Arc<Set<W>>> {
        let (attackers, targets) = self.ground.as_no_attack(id)?;
        let filter = self.ground.as_filter(targets)?;
        if filter.domain != self.ground.piece_domain() || !filter.squares.is_all(&self.puzzle.board)
        {
            return None;
        }
        Some(intersect(self.compile_attacked(attackers, false), self.compile_set(targets)))
    }

    pub fn compile_sum(&mut self, sum: &ground::Sum) -> Sum<W> {
        let mut terms = Vec::new();
        for &(term, coefficient) in &sum.terms {
            let term = match term {
                ground::Term::Count(set) => Term::Count(self.compile_set(set)),
                ground::Term::Steps(set) => {
                    let visited = self.compile_domain(self.ground.piece_domain());
                    Term::Steps(intersect(self.compile_set(set), visited))
                }
                ground::Term::Indicator(id) => Term::Indicator(self.compile_constraint(id)),
            };
            if let Some((last, last_coefficient)) = terms.last_mut()
                && *last_coefficient == coefficient
                && let Some(merged) = merge_steps(last, &term)
            {
                *last = merged;
            } else {
                terms.push((term, coefficient));
            }
        }
        Sum { constant: sum.constant, terms }
    }

    pub fn compile_filter(&self, filter: &DomainFilter) -> CellFilter<W> {
        let (vacant_value, board) = (self.puzzle.kind_count(), &self.puzzle.board);
        let is_included = |&value: &usize| {
            if value == vacant_value {
                filter.domain.has_vacant()
            } else {
                filter.domain.contains(value)
            }
        };
        let (included_values, excluded_values) = (0..=vacant_value).partition(is_included);
        let cells = Bitboard::from_squares(filter.squares.iter(board), board);
        CellFilter { cells, included_values, excluded_values }
    }

    /// The set of all cells whose value is in `domain`.
    fn compile_domain(&self, domain: Domain) -> Arc<Set<W>> {
        let filter = DomainFilter { domain, squares: SquareSet::all() };
        Arc::new(Set::Filter(self.compile_filter(&filter)))
    }

    fn compile_set(&mut self, id: SetId) -> Arc<Set<W>> {
        let compiled = match self.sets.remove(&id) {
            Some(shared) => shared,
            None => self.measure_tree_size(|compiler| compiler.build_set(id)),
        };
        self.operand_size = self.operand_size.saturating_add(compiled.tree_size);
        self.sets.entry(id).or_insert(compiled).expression.clone()
    }

    fn build_set(&mut self, id: SetId) -> Arc<Set<W>> {
        match &self.ground[id] {
            ground::Set::Filter(filter) => Arc::new(Set::Filter(self.compile_filter(filter))),
            ground::Set::Not(operand) => complement(self.compile_set(*operand)),
            ground::Set::Intersection(operands) => self.compile_intersection(operands),
            ground::Set::Transformed(operand, transform) => Arc::new(Set::Transformed {
                operand: self.compile_set(*operand),
                transform: self.compile_transform(*transform),
                inverse: self.compile_transform(transform.inverse()),
            }),
            ground::Set::Attacked(sources) => self.compile_attacked(*sources, true),
            ground::Set::Attackers(targets) => self.compile_attackers(*targets),
            ground::Set::When(condition, operand) => {
                Arc::new(Set::When(self.compile_constraint(*condition), self.compile_set(*operand)))
            }
            ground::Set::Neighbors(sources, moves) => Arc::new(Set::Neighbors(
                self.compile_set(*sources),
                self.compile_relation(moves, false),
            )),
            ground::Set::Reachable { from, through, moves } => {
                Arc::new(Set::Reachable(Reachable {
                    sources: self.compile_set(*from),
                    through: self.compile_set(*through),
                    moves: self.compile_relation(moves, false),
                }))
            }
            ground::Set::Linked(offset) => self.compile_linked(*offset),
            ground::Set::AtStep(step) => Arc::new(Set::AtStep(*step)),
        }
    }

    /// Merges the operands that depend only on a cell's own links into one table.
    fn compile_intersection(&mut self, operands: &[SetId]) -> Arc<Set<W>> {
        let mut remaining = operands.to_vec();
        let mut compiled = Vec::new();
        if let Some(builder) = &mut self.link_table_builder {
            let (local, others): (Vec<SetId>, Vec<SetId>) =
                operands.iter().partition(|&&operand| builder.can_tabulate(operand));
            if local.len() > 1
                && let Some(table) = builder.build_table(&local)
            {
                compiled.push(Arc::new(Set::LinkTable(table)));
                remaining = others;
            }
        }
        compiled.extend(remaining.into_iter().map(|operand| self.compile_set(operand)));
        if compiled.len() == 1 { compiled.remove(0) } else { Arc::new(Set::Intersection(compiled)) }
    }

    fn compile_linked(&mut self, offset: Offset) -> Arc<Set<W>> {
        if let Some(graph) = &self.link_graph
            && let Some(direction) = graph.find_direction(offset, &self.puzzle.board)
        {
            return Arc::new(Set::Linked(graph.clone(), direction));
        }
        self.compile_set(SetId::EMPTY)
    }

    /// The cells that the pieces on `sources` attack. Unless `uses_blocking`, no ride is blocked.
    fn compile_attacked(&mut self, sources: SetId, uses_blocking: bool) -> Arc<Set<W>> {
        let source_domain = self
            .ground
            .as_filter(sources)
            .map_or(self.ground.piece_domain(), |filter| filter.domain);
        let mut operands = Vec::new();
        for piece in &self.puzzle.pieces {
            let kinds = Domain::of_kinds(piece.kinds.clone());
            if kinds.intersects(source_domain) {
                let moves = self.compile_relation(&piece.moves, piece.blocked && uses_blocking);
                let attackers = intersect(self.compile_set(sources), self.compile_domain(kinds));
                operands.push(Arc::new(Set::Attacked(attackers, moves)));
            }
        }
        union(operands)
    }

    /// The cells with a piece that attacks one of `targets`.
    fn compile_attackers(&mut self, targets: SetId) -> Arc<Set<W>> {
        let mut operands = Vec::new();
        for piece in &self.puzzle.pieces {
            let moves = self.compile_relation(&piece.moves, piece.blocked).into_converse();
            let predecessors = Arc::new(Set::Attacked(self.compile_set(targets), moves));
            let pieces = self.compile_domain(Domain::of_kinds(piece.kinds.clone()));
            operands.push(intersect(predecessors, pieces));
        }
        union(operands)
    }

    fn compile_transform(&mut self, transform: Transform) -> Arc<BitTransform<W>> {
        self.transforms
            .entry(transform)
            .or_insert_with(|| Arc::new(BitTransform::new(transform, &self.puzzle.board)))
            .clone()
    }

    fn compile_relation(&mut self, moves: &Moves, is_blocked: bool) -> MoveRelation<W> {
        MoveRelation {
            forward: self.compile_move_table(moves.clone(), is_blocked),
            backward: self.compile_move_table(moves.reversed(), is_blocked),
        }
    }

    fn compile_move_table(&mut self, moves: Moves, is_blocked: bool) -> Arc<MoveTable<W>> {
        let key = (moves, is_blocked);
        if let Some(table) = self.move_tables.get(&key) {
            return table.clone();
        }
        let board = &self.puzzle.board;
        let (blocked, unblocked): (Vec<Move>, Vec<Move>) =
            key.0.iter().partition(|piece_move| is_blocked && piece_move.is_ride());
        let mut unblocked_targets = Vec::new();
        if !unblocked.is_empty() {
            unblocked_targets.resize(board.area(), Bitboard::EMPTY);
            for source in board.squares() {
                let targets =
                    unblocked.iter().flat_map(|&piece_move| board.destinations(source, piece_move));
                unblocked_targets[board.index(source)] = Bitboard::from_squares(targets, board);
            }
        }
        let compile_ride = |Move { offset, range }| BlockedRide {
            shift: self.compile_transform(Transform::Shift(offset)),
            range,
        };
        let blocked_rides = blocked.into_iter().map(compile_ride).collect();
        let table =
            Arc::new(MoveTable { unblocked_targets, blocked_rides, board_wraps: board.wraps() });
        self.move_tables.insert(key, table.clone());
        table
    }
}

/// The sum of two terms as one, if both add step numbers on disjoint filters. Its bounds then
/// use that the numbers are distinct.
fn merge_steps<const W: usize>(a: &Term<W>, b: &Term<W>) -> Option<Term<W>> {
    let (Term::Steps(a), Term::Steps(b)) = (a, b) else { return None };
    let (Set::Filter(a), Set::Filter(b)) = (&**a, &**b) else { return None };
    let merged = CellFilter { cells: a.cells | b.cells, ..a.clone() };
    (a.included_values == b.included_values && !a.cells.intersects(b.cells))
        .then(|| Term::Steps(Arc::new(Set::Filter(merged))))
}

fn complement<const W: usize>(set: Arc<Set<W>>) -> Arc<Set<W>> {
    Arc::new(Set::Not(set))
}

fn union<const W: usize>(mut operands: Vec<Arc<Set<W>>>) -> Arc<Set<W>> {
    if operands.len() == 1 {
        return operands.remove(0);
    }
    complement(Arc::new(Set::Intersection(operands.into_iter().map(complement).collect())))
}

/// The intersection of `a` and `b`. Two filters are merged into one.
fn intersect<const W: usize>(a: Arc<Set<W>>, b: Arc<Set<W>>) -> Arc<Set<W>> {
    let (Set::Filter(first), Set::Filter(second)) = (&*a, &*b) else {
        return Arc::new(Set::Intersection(vec![a, b]));
    };
    let values = 0..first.included_values.len() + first.excluded_values.len();
    let (included_values, excluded_values) = values.partition(|value| {
        first.included_values.contains(value) && second.included_values.contains(value)
    });
    let cells = first.cells & second.cells;
    Arc::new(Set::Filter(CellFilter { cells, included_values, excluded_values }))
}

//! Solves a neighborhood exactly: a new SAT solver gets what remains of the formula after the other
//! squares are fixed, so its counters cover only the free squares.

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::neighborhood::Shape;
use super::reduction::PartialAssignment;
use super::search::{Neighborhood, RepairMethod, RepairResult, ScoredPlacement};
use crate::analysis::AtomClasses;
use crate::board::Square;
use crate::encode::cnf::{Cnf, MAX_SOLVER_CLAUSES, Sink};
use crate::encode::{Assignment, Formula, Gates, Lit};
use crate::ground::Atom;
use crate::model::Placement;
use crate::search::SearchContext;
use crate::solvers::encoded::{self, Oracle};
use crate::solvers::sat::clause_solver::{ClauseResult, ClauseSolver};
use crate::util::cancellation::Work;
use crate::util::error::{ErrorKind, Result};

/// The range of the solver's budget for one neighborhood. It grows while there is no improvement.
const MIN_WORK: Work = 5_000_000;
const MAX_WORK: Work = 1_000_000_000;
const WORK_GROWTH_DIVISOR: Work = 128;
const WORK_PER_CLAUSE: Work = 300;
const WORK_PER_VARIABLE: Work = 20;

pub struct SatRepair<'a> {
    context: &'a SearchContext,
    formula: &'a Formula,
    classes: Option<AtomClasses>,
    pub max_work: Work,
}

impl<'a> SatRepair<'a> {
    /// `formula` must keep all solutions of the instance, and may have any objective.
    pub fn new(context: &'a SearchContext, formula: &'a Formula) -> Result<Self> {
        let structure = context.instance.structure()?;
        let classes = structure.find_atom_classes(&context.puzzle().board, context.ground());
        Ok(Self { context, formula, classes, max_work: MIN_WORK })
    }

    /// Whether `square`, or that of an equivalent atom, is free.
    fn is_atom_free(&self, neighborhood: &Neighborhood, square: Square, kind: usize) -> bool {
        let is_free = |square| neighborhood.is_free[self.context.puzzle().board.index(square)];
        let Some(classes) = &self.classes else { return is_free(square) };
        let class = classes.get_class(square, kind);
        class.is_some_and(|class| classes.members[class].iter().any(|atom| is_free(atom.square)))
    }

    /// Improves `best` until that is optimal, or the budget ends the search with an error.
    fn optimize(
        &self,
        neighborhood: &Neighborhood,
        seed: u64,
        best: &mut Option<ScoredPlacement>,
    ) -> Result<()> {
        let (context, formula) = (self.context, self.formula);
        let mut fixed_values = PartialAssignment::new(formula.variable_count);
        let mut blocking_clause = Vec::new();
        let true_literals = list_true_literals(formula, neighborhood.current);
        for (&atom, lit) in formula.variable_map.0.iter().zip(true_literals) {
            match atom {
                Atom::Occupied(square, kind)
                    if !self.is_atom_free(neighborhood, square, kind as usize) =>
                {
                    fixed_values.assign(lit);
                }
                _ => blocking_clause.push(!lit),
            }
        }
        let reduced = fixed_values.reduce(formula, &context.stop)?;
        let objective = formula.objective.clone().unwrap_or_default();
        let objective = fixed_values.substitute_sum(objective.constant, &objective.terms);
        let solver =
            ClauseSolver::with_stop(&context.stop.child_with_work_limit(self.max_work), seed);
        let sink = RenumberingSink { solver, variables: Default::default(), clause: Vec::new() };
        let cnf =
            Cnf::new(&reduced, context.config.encodings, sink, MAX_SOLVER_CLAUSES, &context.stop)?;
        let mut oracle = ReducedOracle { context, formula, fixed_values, cnf };
        // The first solution may equal the current objective, which lets the search cross plateaus.
        oracle.add_clause(&blocking_clause);
        let (mut min_objective, mut charged_clause_count) = (neighborhood.min_objective, 0);
        while min_objective <= Some(objective.max_value()) {
            if let Some(lower) = min_objective.filter(|&lower| lower > objective.constant) {
                for lit in
                    oracle.cnf.encode_at_least(&objective.terms, lower - objective.constant)?
                {
                    oracle.cnf.add_clause(&[lit]);
                }
            }
            context
                .stop
                .poll((oracle.cnf.clause_count - charged_clause_count) * WORK_PER_CLAUSE)?;
            charged_clause_count = oracle.cnf.clause_count;
            let solution = encoded::find_solution(context, formula, &mut oracle, &[], false)?;
            let Some((placement, assignment)) = solution else { break };
            let true_terms = objective.terms.iter().filter(|&&(lit, _)| assignment.is_true(lit));
            let value = objective.constant + true_terms.map(|&(_, weight)| weight).sum::<i64>();
            *best = Some(ScoredPlacement { placement, objective: value });
            min_objective = Some(value + 1);
        }
        Ok(())
    }
}

impl RepairMethod for SatRepair<'_> {
    const ACCEPTANCE_THRESHOLD: i64 = 0;

    fn list_shapes(&self) -> Vec<Shape> {
        let mut shapes = vec![Shape::Rectangle, Shape::RectanglePair, Shape::Lines, Shape::Pieces];
        if self.context.puzzle().kind_count() > 1 {
            shapes.push(Shape::Kind);
        }
        shapes
    }

    fn solve(&mut self, neighborhood: &Neighborhood, rng: &mut Rng) -> Result<RepairResult> {
        let mut best = None;
        let is_exhaustive = match self.optimize(neighborhood, rng.u64(..), &mut best) {
            Ok(()) => true,
            // The neighborhood exceeded the budget, or the limit on its encoding.
            Err(error) if [ErrorKind::Stopped, ErrorKind::Unsupported].contains(&error.kind()) => {
                false
            }
            Err(error) => return Err(error),
        };
        self.context.stop.check()?;
        let is_improvement = best.as_ref().map(|best| best.objective) > neighborhood.min_objective;
        let max_work = match is_improvement {
            true => self.max_work / 2,
            false => self.max_work + self.max_work / WORK_GROWTH_DIVISOR,
        };
        self.max_work = max_work.clamp(MIN_WORK, MAX_WORK);
        Ok(RepairResult { best, is_exhaustive })
    }
}

/// For each decision variable of `formula`, its literal that is true in `placement`.
pub fn list_true_literals(formula: &Formula, placement: &Placement) -> Vec<Lit> {
    let pieces = (0..).zip(placement);
    let atoms: FxHashSet<Atom> = pieces
        .flat_map(|(kind, squares)| squares.iter().map(move |&square| Atom::Occupied(square, kind)))
        .collect();
    let variables = formula.variable_map.0.iter().zip(formula.variable_map.lits());
    variables.map(|(atom, lit)| lit.negated_if(!atoms.contains(atom))).collect_vec()
}

/// Numbers the variables consecutively, so that the solver allocates only those that occur.
struct RenumberingSink {
    solver: ClauseSolver,
    /// The formula's variable for each of the solver's.
    variables: indexmap::IndexSet<u32, FxBuildHasher>,
    clause: Vec<i32>,
}

impl Sink for RenumberingSink {
    fn add_clause(&mut self, clause: &[Lit]) {
        self.clause.clear();
        for lit in clause {
            let number = self.variables.insert_full(lit.variable()).0 as i32 + 1;
            self.clause.push(if lit.is_negative() { -number } else { number });
        }
        self.solver.add_clause(&self.clause);
    }
}

/// A solver for the reduced formula that accepts the lazy cuts of the whole one.
struct ReducedOracle<'a> {
    context: &'a SearchContext,
    formula: &'a Formula,
    fixed_values: PartialAssignment,
    cnf: Cnf<RenumberingSink>,
}

impl Oracle for ReducedOracle<'_> {
    fn add_clause(&mut self, clause: &[Lit]) {
        let clause = clause.iter().map(|&lit| self.fixed_values.substitute(lit)).collect_vec();
        self.cnf.add_clause(&clause);
    }

    fn solve(&mut self, assumptions: &[Lit]) -> Result<Option<Assignment>> {
        assert!(assumptions.is_empty(), "a neighborhood is solved without assumptions");
        let variable_count = self.formula.variable_count;
        self.context.stop.poll(WORK_PER_VARIABLE * u64::from(variable_count))?;
        let RenumberingSink { solver, variables, .. } = &mut self.cnf.sink;
        let ClauseResult::Satisfiable(values) = solver.solve(&[], variables.len() as u32)? else {
            return Ok(None);
        };
        Ok(Some(Assignment::new(variable_count, |variable| {
            match self.fixed_values.substitute(Lit::positive(variable)) {
                Lit::TRUE => true,
                Lit::FALSE => false,
                _ => variables.get_index_of(&variable).is_some_and(|index| values[index]),
            }
        })))
    }
}

//! Sorts the constraints of an instance into the forms that the search propagates.

use indexmap::IndexMap;
use itertools::{Itertools, iproduct};
use rustc_hash::FxBuildHasher;

use super::circuit::{Cardinality, Circuit, Literal, LiteralSum};
use super::formula::Formula;
use super::nogoods::{MAX_NOGOOD_SIZE, Nogood, NogoodExpander};
use super::variables::Variables;
use crate::analysis::{AttackRange, PairExclusion, PieceAtom, Structure};
use crate::board::{Board, Square};
use crate::ground::Domain;
use crate::search::SearchContext;
use crate::util::error::Result;

/// The most variables for which nogoods of three, and of four, are stored in tables.
const MAX_TERNARY_VARIABLES: usize = 512;
const MAX_QUATERNARY_VARIABLES: usize = 256;
const MAX_EXPANSION_STEPS: usize = 1 << 22;
/// The most variables of a limit that is replaced by nogoods.
const MAX_EXPANDED_LIMIT_SIZE: usize = 32;
/// The most blocking pieces that the search places before all others.
const MAX_BLOCKER_COUNT: i64 = 6;
/// The most variables of a disjunction that guards a constraint, which is copied for each of them.
const MAX_GUARD_VARIABLES: usize = 16;

/// If all of `premise` are true, then so is `body`.
pub struct Implication {
    pub premise: Vec<usize>,
    pub body: Literal,
}

/// Two distinct variables that exclude each other unless one of `blockers` is true.
pub struct BlockableConflict {
    pub ends: [usize; 2],
    pub blockers: Vec<usize>,
}

pub struct Problem<'a> {
    pub formula: &'a Formula,
    pub circuit: Circuit,
    /// The definitions of the variables that follow those of `formula`.
    pub auxiliaries: Vec<Cardinality>,
    pub nogoods: Vec<Nogood>,
    /// The constraint on each list of variables with weights.
    cardinalities: IndexMap<Vec<(usize, usize)>, Cardinality, FxBuildHasher>,
    /// No variable is both an end of one of these and a blocker of one.
    pub blockable_conflicts: Vec<BlockableConflict>,
    pub implications: Vec<Implication>,
    expander: NogoodExpander,
}

impl<'a> Problem<'a> {
    /// The solutions of the instance whose objective is at least any `min_objective`.
    pub fn new(
        context: &SearchContext,
        formula: &'a Formula,
        min_objective: Option<i64>,
    ) -> Result<Self> {
        let variable_count = formula.variables.atoms.len();
        let max_size = match variable_count {
            ..=MAX_QUATERNARY_VARIABLES => MAX_NOGOOD_SIZE,
            _ if variable_count <= MAX_TERNARY_VARIABLES => 3,
            _ => 2,
        };
        let mut problem = Self {
            formula,
            circuit: formula.circuit.clone(),
            auxiliaries: Vec::new(),
            nogoods: Vec::new(),
            cardinalities: IndexMap::default(),
            blockable_conflicts: Vec::new(),
            implications: Vec::new(),
            expander: NogoodExpander { max_size, remaining_steps: MAX_EXPANSION_STEPS },
        };
        problem.add_structure(context)?;
        if let Some(min_objective) = min_objective {
            problem.require_range(formula.objective.clone(), min_objective, i64::MAX);
        }
        for &requirement in &formula.requirements {
            for violation in problem.circuit.get_disjuncts(!requirement) {
                let remaining_steps = problem.expander.remaining_steps;
                problem.require_literal(&[], !violation);
                context
                    .stop
                    .poll(200 + 20 * (remaining_steps - problem.expander.remaining_steps) as u64)?;
            }
        }
        problem.expand_pair_limits();
        Ok(problem)
    }

    pub fn get_variable_count(&self) -> usize {
        self.formula.variables.atoms.len() + self.auxiliaries.len()
    }

    pub fn list_cardinalities(&self) -> impl Iterator<Item = &Cardinality> {
        self.cardinalities.values()
    }

    fn add_structure(&mut self, context: &SearchContext) -> Result<()> {
        let (board, structure) = (&context.puzzle().board, context.instance.structure()?);
        let piece_domain = context.ground().piece_domain();
        for line in &structure.lines {
            for run in board.runs(line.offset) {
                self.require_count(&run.squares, line.kinds, line.min_count, line.max_count);
            }
        }
        let squares = board.squares().collect_vec();
        for total in &structure.totals {
            self.require_count(&squares, total.kinds, total.min_count, total.max_count);
        }
        for &square in &squares {
            for pair in self
                .formula
                .variables
                .list_variables(square, piece_domain)
                .array_combinations::<2>()
            {
                self.nogoods.extend(Nogood::new(pair));
            }
        }
        let places_blockers_first =
            has_few_blockers(structure, &self.formula.variables, piece_domain);
        for (&exclusion, &square) in iproduct!(&structure.exclusions, &squares) {
            context.stop.check()?;
            let blockers = get_blockers(exclusion, piece_domain);
            self.add_exclusion(board, square, exclusion, blockers, places_blockers_first);
        }
        Ok(())
    }

    /// Adds the conflicts of `exclusion` whose first piece is on `start`.
    fn add_exclusion(
        &mut self,
        board: &Board,
        start: Square,
        exclusion: PairExclusion,
        blocker_kinds: Domain,
        places_blockers_first: bool,
    ) {
        let variables = &self.formula.variables;
        let mut blockers = Vec::new();
        for end in board.destinations(start, exclusion.to_move()) {
            let firsts = variables.list_variables(start, exclusion.first);
            for (first, second) in
                iproduct!(firsts, variables.list_variables(end, exclusion.second))
            {
                if blockers.is_empty() {
                    self.nogoods.extend(Nogood::new([first, second]));
                } else if places_blockers_first && first != second {
                    let conflict =
                        BlockableConflict { ends: [first, second], blockers: blockers.clone() };
                    self.blockable_conflicts.push(conflict);
                } else {
                    let body =
                        self.circuit.make_or(blockers.iter().copied().map(Literal::from_variable));
                    self.implications.push(Implication { premise: vec![first, second], body });
                }
            }
            blockers.extend(variables.list_variables(end, blocker_kinds));
        }
    }

    fn require_count(&mut self, squares: &[Square], kinds: Domain, min_count: i64, max_count: i64) {
        let literals = self.formula.variables.list_literals(squares.iter().copied(), kinds);
        let max_count = if max_count < squares.len() as i64 { max_count } else { i64::MAX };
        self.require_range(LiteralSum::from_literals(literals), min_count, max_count);
    }

    /// Requires `lower <= sum <= upper`.
    pub fn require_range(&mut self, sum: LiteralSum, lower: i64, upper: i64) {
        let literal = self.circuit.make_range(sum, lower, upper);
        self.require_literal(&[], literal);
    }

    /// Requires that `literal` is true if all of `premise` are.
    pub fn require_literal(&mut self, premise: &[usize], literal: Literal) {
        let violations = self.circuit.get_disjuncts(!literal);
        if violations.len() != 1 {
            for violation in violations {
                self.require_literal(premise, !violation);
            }
            return;
        }
        let mut disjuncts = self.circuit.get_disjuncts(literal);
        let guards = disjuncts.extract_if(.., |disjunct| (!*disjunct).as_variable().is_some());
        let guards = guards.filter_map(|guard| (!guard).as_variable()).collect_vec();
        if !guards.is_empty() {
            let body = self.circuit.make_or(disjuncts);
            return self.require_literal(&[premise, &guards].concat(), body);
        }
        if premise.is_empty()
            && let Some(cardinality) = self.circuit.as_cardinality(literal)
        {
            return self.add_cardinality(cardinality);
        }
        if self.add_nogoods(premise, !literal) {
            return;
        }
        if premise.is_empty() && self.distribute_guard(disjuncts) {
            return;
        }
        if let Some(gate) = self.circuit.as_gate(literal).cloned()
            && let Some(upper) = gate.upper
        {
            let sum = LiteralSum { constant: 0, terms: gate.terms };
            let is_excessive = self.circuit.make_range(sum.clone(), upper + 1, i64::MAX);
            if self.add_nogoods(premise, is_excessive) {
                let is_sufficient = self.circuit.make_range(sum, gate.lower, i64::MAX);
                return self.require_literal(premise, is_sufficient);
            }
        }
        self.implications.push(Implication { premise: premise.to_vec(), body: literal });
    }

    /// If one of `disjuncts` says that a few variables are all false, requires the others under each
    /// of those variables. Returns whether it did.
    fn distribute_guard(&mut self, mut disjuncts: Vec<Literal>) -> bool {
        let get_guards = |disjunct: Literal| {
            let guards =
                self.circuit.get_disjuncts(!disjunct).into_iter().map(Literal::as_variable);
            guards.collect::<Option<Vec<_>>>().filter(|guards| guards.len() <= MAX_GUARD_VARIABLES)
        };
        let mut indexed = disjuncts.iter().enumerate();
        let Some((index, guards)) = indexed.find_map(|(index, &it)| Some((index, get_guards(it)?)))
        else {
            return false;
        };
        disjuncts.remove(index);
        let body = self.circuit.make_or(disjuncts);
        for guard in guards {
            self.require_literal(&[guard], body);
        }
        true
    }

    /// Excludes `violation` under `premise` by nogoods, if they are small. Returns whether it did.
    fn add_nogoods(&mut self, premise: &[usize], violation: Literal) -> bool {
        let Some(premise) = Nogood::new(premise.iter().copied()) else { return false };
        // A nogood of the premise alone must not fail for a lack of steps.
        if violation == Literal::TRUE && premise.get_size() <= self.expander.max_size {
            self.nogoods.push(premise);
            return true;
        }
        let nogoods = self.expander.expand_literal(&self.circuit, premise, violation);
        nogoods.map(|nogoods| self.nogoods.extend(nogoods)).is_some()
    }

    fn add_cardinality(&mut self, cardinality: Cardinality) {
        let Cardinality { lower, upper, .. } = cardinality;
        let excessive = cardinality.iter_terms().filter(|&(_, weight)| weight > upper);
        self.nogoods.extend(excessive.filter_map(|(variable, _)| Nogood::new([variable])));
        let merged =
            self.cardinalities.entry(cardinality.iter_terms().collect()).or_insert(cardinality);
        (merged.lower, merged.upper) = (merged.lower.max(lower), merged.upper.min(upper));
        if merged.lower > merged.upper {
            self.nogoods.push(Nogood::default());
        }
    }

    /// Replaces the limits of two by nogoods if they outnumber the variables. A table of pairs then
    /// takes fewer lookups than a counter for each limit.
    fn expand_pair_limits(&mut self) {
        let is_pair_limit = |limit: &Cardinality| {
            (limit.lower, limit.upper) == (0, 2) && limit.variables.len() <= MAX_EXPANDED_LIMIT_SIZE
        };
        let limit_count = self.list_cardinalities().filter(|limit| is_pair_limit(limit)).count();
        if self.expander.max_size < 3 || limit_count <= self.get_variable_count() {
            return;
        }
        for (_, limit) in self.cardinalities.extract_if(.., |_, limit| is_pair_limit(limit)) {
            let pairs = limit.iter_terms().array_combinations().filter(|[a, b]| a.1 + b.1 > 2);
            self.nogoods.extend(pairs.filter_map(|[a, b]| Nogood::new([a.0, b.0])));
            self.nogoods.extend(
                limit.variables.into_iter().array_combinations::<3>().filter_map(Nogood::new),
            );
        }
    }
}

/// The kinds that can separate two pieces of `exclusion`. Any other piece between them would
/// violate it itself.
fn get_blockers(exclusion: PairExclusion, piece_domain: Domain) -> Domain {
    match exclusion.range {
        AttackRange::Next => piece_domain - exclusion.first - exclusion.second,
        AttackRange::Leap | AttackRange::Run => Domain::EMPTY,
    }
}

/// Whether the pieces that block exclusions are few, and are not the ends of a blockable one.
fn has_few_blockers(structure: &Structure, variables: &Variables, piece_domain: Domain) -> bool {
    let (mut blockers, mut ends) = (Domain::EMPTY, Domain::EMPTY);
    for &exclusion in &structure.exclusions {
        let kinds = get_blockers(exclusion, piece_domain);
        blockers |= kinds;
        if !kinds.is_empty() {
            ends |= exclusion.first | exclusion.second;
        }
    }
    let is_limited = |kind| {
        structure
            .totals
            .iter()
            .any(|it| it.kinds.contains(kind) && it.max_count <= MAX_BLOCKER_COUNT)
    };
    let mixes_roles = |atoms: &Vec<PieceAtom>| {
        let kinds: Domain = atoms.iter().map(|atom| atom.kind).collect();
        kinds.intersects(blockers) && kinds.intersects(ends)
    };
    blockers.kinds().all(is_limited) && !variables.atoms.iter().any(mixes_roles)
}

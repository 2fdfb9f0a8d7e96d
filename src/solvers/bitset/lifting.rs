//! Covering by conjunctions: "each square has a piece, or lies on a line with two pieces".
//!
//! A count that several clauses share becomes an auxiliary variable, on which the search branches
//! first. Disjoint counts need distinct pieces, so a limit on the pieces bounds how many of them
//! hold. That refutes most choices before any piece is placed.

use indexmap::IndexMap;
use itertools::Itertools;
use num_integer::Integer;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::circuit::{Cardinality, Circuit, Literal, LiteralSum};
use super::formula::{Formula, MAX_VARIABLES};
use super::problem::{Implication, Problem};
use crate::board::Offset;

/// The counts of two or more pieces that occur in several of `clauses`, by their literals.
fn find_shared_counts(
    circuit: &Circuit,
    clauses: impl Iterator<Item = Literal>,
) -> IndexMap<Literal, Cardinality, FxBuildHasher> {
    let disjuncts = clauses.flat_map(|clause| circuit.get_disjuncts(clause));
    let get_count = |literal| {
        circuit.as_cardinality(literal).filter(|count| count.lower >= 2 && count.is_unweighted())
    };
    disjuncts.duplicates().filter_map(|literal| Some((literal, get_count(literal)?))).collect()
}

pub fn has_shared_counts(formula: &Formula) -> bool {
    let circuit = &formula.circuit;
    let violations = formula.requirements.iter().flat_map(|&it| circuit.get_disjuncts(!it));
    !find_shared_counts(circuit, violations.map(|violation| !violation)).is_empty()
}

/// Introduces the auxiliary variables, if a limit on the pieces bounds them.
pub fn lift_shared_counts(problem: &mut Problem) {
    let clauses = problem.implications.iter().filter(|it| it.premise.is_empty()).map(|it| it.body);
    let counts = find_shared_counts(&problem.circuit, clauses);
    let first_index = problem.get_variable_count();
    let counted = counts.values().flat_map(|count| &count.variables).unique().collect_vec();
    let limits = problem.list_cardinalities().filter(|limit| {
        limit.upper < limit.variables.len()
            && counted.iter().all(|variable| limit.variables.binary_search(variable).is_ok())
    });
    let Some(max_pieces) = limits.map(|limit| limit.upper).min() else { return };
    if counts.is_empty() || first_index + counts.len() > MAX_VARIABLES {
        return;
    }
    problem.auxiliaries = counts.values().cloned().collect();
    let substitute = |literal| {
        counts
            .get_index_of(&literal)
            .map_or(literal, |index| Literal::from_variable(first_index + index))
    };
    let clauses = problem.implications.extract_if(.., |it| it.premise.is_empty()).collect_vec();
    for clause in clauses {
        let disjuncts = problem.circuit.get_disjuncts(clause.body);
        let body = problem.circuit.make_or(disjuncts.into_iter().map(substitute));
        problem.require_literal(&[], body);
    }
    for (auxiliary, &count) in (first_index..).zip(counts.keys()) {
        problem.implications.push(Implication { premise: vec![auxiliary], body: count });
        let converse = problem.circuit.make_or([Literal::from_variable(auxiliary), !count]);
        problem.implications.push(Implication { premise: Vec::new(), body: converse });
    }
    for family in group_disjoint_counts(problem) {
        let mut terms = Vec::new();
        for index in family {
            let Cardinality { variables, lower, .. } = &problem.auxiliaries[index];
            let (auxiliary, weight) = (Literal::from_variable(first_index + index), *lower as i64);
            let pieces = variables.iter().map(|&variable| (Literal::from_variable(variable), 1));
            let surplus = LiteralSum::new(0, pieces.chain([(auxiliary, -weight)]).collect());
            terms.extend([
                (auxiliary, weight),
                (problem.circuit.make_range(surplus, 1, i64::MAX), 1),
            ]);
        }
        problem.require_range(LiteralSum::new(0, terms), 0, max_pieces as i64);
    }
}

/// Partitions the indices of the auxiliaries into families with disjoint variables. Parallel lines
/// share a family.
fn group_disjoint_counts(problem: &Problem) -> Vec<Vec<usize>> {
    let atoms = &problem.formula.variables.atoms;
    let mut families: IndexMap<(Offset, usize), Vec<usize>> = IndexMap::new();
    let mut used_variables: FxHashMap<(Offset, usize), FxHashSet<usize>> = FxHashMap::default();
    for (index, count) in problem.auxiliaries.iter().enumerate() {
        let [first, last] =
            [0, count.variables.len() - 1].map(|it| atoms[count.variables[it]][0].square);
        let (cols, rows) = (last.col - first.col, last.row - first.row);
        let divisor = cols.gcd(&rows).max(1);
        let mut key = (Offset::new(cols / divisor, rows / divisor), 0);
        while used_variables
            .get(&key)
            .is_some_and(|used| count.variables.iter().any(|it| used.contains(it)))
        {
            key.1 += 1;
        }
        used_variables.entry(key).or_default().extend(&count.variables);
        families.entry(key).or_default().push(index);
    }
    families.into_values().collect()
}

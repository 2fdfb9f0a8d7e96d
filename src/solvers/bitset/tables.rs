//! A [`Problem`] as bitsets of `W` words, shared by all threads.

use itertools::Itertools;

use super::circuit::Cardinality;
use super::network::Network;
use super::nogoods::Nogood;
use super::problem::Problem;
use super::weighted_mask::WeightedMask;
use crate::board::bitboard::Bitboard;
use crate::util::cancellation::Stop;
use crate::util::error::Result;
use crate::util::memory;

/// A node of the search tree. A variable that is neither placed nor a candidate is false.
#[derive(Clone, Copy)]
pub struct Node<const W: usize> {
    pub placed: Bitboard<W>,
    /// Each of these is consistent with `placed` under the nogoods and the limits.
    pub candidates: Bitboard<W>,
    /// The indices of the covers that `placed` does not satisfy.
    pub open_covers: Bitboard<W>,
    /// An upper bound on the number of candidates in any solution.
    pub capacity: i64,
}

/// The true variables of `mask` weigh at least `min_count`.
pub struct Cover<const W: usize> {
    pub mask: WeightedMask<W>,
    pub min_count: i64,
}

/// A count that a placement may bring to its upper bound, or to the lower bound of a cover.
pub struct Counter<const W: usize> {
    pub mask: WeightedMask<W>,
    pub min_count: i64,
    pub max_count: i64,
    /// The index of the cover, or the empty set if `min_count` is 0.
    pub cover: Bitboard<W>,
}

/// If all of `premise` are true, then the gate at `gate_index` has `value`.
pub struct GateConstraint<const W: usize> {
    pub premise: Bitboard<W>,
    pub gate_index: usize,
    pub value: bool,
}

/// What placing one variable affects.
#[derive(Clone)]
pub struct Incidence<const W: usize> {
    /// The variable alone.
    pub singleton: Bitboard<W>,
    /// The covers that it satisfies by itself.
    pub covers: Bitboard<W>,
    pub counters: Vec<usize>,
    pub constraints: Vec<usize>,
}

/// The nogoods of `N + 1` variables: for each `N` of them, the variables that complete one.
pub struct NogoodTable<const W: usize, const N: usize> {
    /// For each variable, those that share a nogood with it. Empty if there is no nogood.
    pub partners: Vec<Bitboard<W>>,
    completions: Vec<Bitboard<W>>,
}

impl<const W: usize, const N: usize> NogoodTable<W, N> {
    fn new(nogoods: &[Nogood], variable_count: usize, stop: &Stop) -> Result<Self> {
        let mut table = Self { partners: Vec::new(), completions: Vec::new() };
        let has_size = |nogood: &&Nogood| nogood.get_size() == N + 1;
        let Some(max_variable) = nogoods.iter().filter(has_size).flat_map(|it| it.iter()).max()
        else {
            return Ok(table);
        };
        let entry_count = num_integer::binomial(max_variable + 1, N);
        memory::check_available(entry_count * size_of::<Bitboard<W>>())?;
        table.completions.resize(entry_count, Bitboard::EMPTY);
        table.partners.resize(variable_count, Bitboard::EMPTY);
        for chunk in nogoods.chunks(4096) {
            stop.poll(50 * chunk.len() as u64)?;
            for nogood in chunk.iter().filter(has_size) {
                for variable in nogood.iter() {
                    let others = nogood.iter().filter(|&other| other != variable);
                    let others: [usize; N] = others.collect_array().expect("a nogood of N + 1");
                    table.completions[Self::get_rank(others)].insert(variable);
                    for other in others {
                        table.partners[variable].insert(other);
                    }
                }
            }
        }
        Ok(table)
    }

    fn contains(&self, nogood: Nogood) -> bool {
        let others = nogood.iter().take(N).collect_array().expect("a nogood of N + 1");
        let completions = self.completions.get(Self::get_rank(others));
        completions.zip(nogood.iter().last()).is_some_and(|(mask, last)| mask.contains(last))
    }

    /// The index of ascending `variables` in the combinatorial number system.
    #[inline(always)]
    fn get_rank(variables: [usize; N]) -> usize {
        let pair_rank = variables[0] + variables[1] * (variables[1] - 1) / 2;
        pair_rank + variables.get(2).map_or(0, |last| last * (last - 1) * (last - 2) / 6)
    }

    #[inline(always)]
    pub fn get_completions(&self, ascending_variables: [usize; N]) -> Bitboard<W> {
        self.completions[Self::get_rank(ascending_variables)]
    }
}

/// Two variables that exclude each other unless one of `blockers` is true.
pub struct BlockablePair<const W: usize> {
    pub ends: [usize; 2],
    pub blockers: Bitboard<W>,
}

pub struct Tables<const W: usize> {
    /// `None` if the problem has an empty nogood.
    pub root: Option<Node<W>>,
    pub incidences: Vec<Incidence<W>>,
    /// For each variable, itself and the variables that it always excludes.
    pub conflicts: Vec<Bitboard<W>>,
    pub triples: NogoodTable<W, 2>,
    pub quadruples: NogoodTable<W, 3>,
    pub covers: Vec<Cover<W>>,
    pub counters: Vec<Counter<W>>,
    pub blockable_pairs: Vec<BlockablePair<W>>,
    pub network: Network<W>,
    pub constraints: Vec<GateConstraint<W>>,
    /// The index of a gate whose sum is the statistic.
    pub statistic: Option<usize>,
    pub blockers: Bitboard<W>,
    pub auxiliaries: Bitboard<W>,
    /// The variables of the nogood tables and the gate constraints, and the blockers.
    pub nonlinear_variables: Bitboard<W>,
    /// `nonlinear_variables`, and the variables of the counters.
    pub coupled_variables: Bitboard<W>,
    /// Whether a limit on all pieces is so low that each of them must satisfy several covers.
    pub is_set_cover: bool,
    pub variables_by_column: Vec<usize>,
}

impl<const W: usize> Tables<W> {
    /// `W` words must hold the variables of `problem`, and its covers.
    pub fn new(problem: &Problem, stop: &Stop) -> Result<Self> {
        let variable_count = problem.get_variable_count();
        let create_incidence = |variable| Incidence {
            singleton: Bitboard::single(variable),
            covers: Bitboard::EMPTY,
            counters: Vec::new(),
            constraints: Vec::new(),
        };
        let blockable_pairs = problem.blockable_conflicts.iter().map(|conflict| BlockablePair {
            ends: conflict.ends,
            blockers: Bitboard::from_iter(conflict.blockers.iter().copied()),
        });
        let mut tables = Self {
            root: None,
            incidences: (0..variable_count).map(create_incidence).collect(),
            conflicts: (0..variable_count).map(Bitboard::single).collect(),
            triples: NogoodTable::new(&problem.nogoods, variable_count, stop)?,
            quadruples: NogoodTable::new(&problem.nogoods, variable_count, stop)?,
            covers: Vec::new(),
            counters: Vec::new(),
            blockable_pairs: blockable_pairs.collect(),
            network: Network::default(),
            constraints: Vec::new(),
            statistic: None,
            blockers: Bitboard::from_iter(
                problem.blockable_conflicts.iter().flat_map(|it| &it.blockers).copied(),
            ),
            auxiliaries: Bitboard::from_iter(problem.formula.variables.atoms.len()..variable_count),
            nonlinear_variables: Bitboard::EMPTY,
            coupled_variables: Bitboard::EMPTY,
            is_set_cover: false,
            variables_by_column: problem.formula.variables.list_by_column(),
        };
        let cardinalities = problem.list_cardinalities().collect_vec();
        for cardinality in &cardinalities {
            tables.add_cardinality(cardinality);
        }
        tables.add_gates(problem, stop)?;
        let mut candidates = Bitboard::from_iter(0..variable_count);
        for nogood in problem.nogoods.iter().filter(|nogood| nogood.get_size() <= 2) {
            let mut variables = nogood.iter();
            match (variables.next(), variables.next()) {
                (None, _) => return Ok(tables),
                (Some(variable), None) => candidates.remove(variable),
                (Some(first), Some(second)) => {
                    tables.conflicts[first].insert(second);
                    tables.conflicts[second].insert(first);
                }
            }
        }
        let partners = tables.triples.partners.iter().chain(&tables.quadruples.partners);
        tables.nonlinear_variables |= partners.fold(tables.blockers, |all, &mask| all | mask);
        let counted = tables.counters.iter().map(|counter| counter.mask.variables);
        tables.coupled_variables = counted.fold(tables.nonlinear_variables, |all, mask| all | mask);
        let capacity = bound_true_count(candidates, &cardinalities);
        let limits_all_pieces = |limit: &&Cardinality| {
            limit.get_max_true_count() as i64 == capacity
                && candidates.is_subset(limit.variables.iter().copied().collect())
        };
        tables.is_set_cover = tables.covers.len() as i64 > 2 * capacity
            && cardinalities.iter().any(limits_all_pieces);
        let open_covers = Bitboard::from_iter(0..tables.covers.len());
        tables.root = Some(Node { placed: Bitboard::EMPTY, candidates, open_covers, capacity });
        Ok(tables)
    }

    /// Whether `nogood` is in a table, or has a pair of variables that always conflict.
    pub fn implies_nogood(&self, nogood: Nogood) -> bool {
        let has_conflict = |[a, b]: [usize; 2]| self.conflicts[a].contains(b);
        match nogood.get_size() {
            0 => self.root.is_none(),
            1 => self.root.is_none_or(|root| !root.candidates.intersects(nogood.iter().collect())),
            3 if self.triples.contains(nogood) => true,
            4 if self.quadruples.contains(nogood) => true,
            _ => nogood.iter().array_combinations().any(has_conflict),
        }
    }

    fn add_cardinality(&mut self, cardinality: &Cardinality) {
        let mask = WeightedMask::new(cardinality);
        let (min_count, max_count) = (cardinality.lower as i64, cardinality.upper as i64);
        let mut cover = Bitboard::EMPTY;
        if min_count > 0 {
            cover.insert(self.covers.len());
            self.covers.push(Cover { mask: mask.clone(), min_count });
        }
        let needs_counter =
            min_count > 1 || (2..mask.sum_weights(mask.variables)).contains(&max_count);
        for &variable in &cardinality.variables {
            if min_count == 1 {
                self.incidences[variable].covers |= cover;
            }
            if max_count == 1 {
                self.conflicts[variable] |= mask.variables;
            }
            if needs_counter {
                self.incidences[variable].counters.push(self.counters.len());
            }
        }
        if needs_counter {
            self.counters.push(Counter { mask, min_count, max_count, cover });
        }
    }

    fn add_gates(&mut self, problem: &Problem, stop: &Stop) -> Result<()> {
        memory::check_available(problem.implications.len() * 4 * size_of::<Bitboard<W>>())?;
        for (index, implication) in problem.implications.iter().enumerate() {
            stop.check()?;
            let premise = Bitboard::from_iter(implication.premise.iter().copied());
            let gate_index = self.network.add_signal(&problem.circuit, implication.body);
            let support = premise | self.network.gates[gate_index].support;
            for variable in support.cells() {
                self.incidences[variable].constraints.push(index);
            }
            self.nonlinear_variables |= support;
            self.constraints.push(GateConstraint {
                premise,
                gate_index,
                value: implication.body.is_positive,
            });
        }
        self.statistic = (problem.formula.statistic.as_ref())
            .map(|sum| self.network.add_gate(&problem.circuit, sum.constant, &sum.terms, [0, 0]));
        Ok(())
    }
}

/// An upper bound on the number of true `variables`, from a greedy cover by the tightest limits.
fn bound_true_count<const W: usize>(mut variables: Bitboard<W>, limits: &[&Cardinality]) -> i64 {
    let to_mask = |limit: &&Cardinality| {
        (Bitboard::from_iter(limit.variables.iter().copied()), limit.get_max_true_count() as i64)
    };
    let limits =
        limits.iter().map(to_mask).sorted_by(|a, b| (a.1 * b.0.len()).cmp(&(b.1 * a.0.len())));
    let (mut bound, mut min_global_limit) = (0, i64::MAX);
    let all_variables = variables;
    for (mask, max_count) in limits {
        min_global_limit = min_global_limit.min(max_count + (all_variables - mask).len());
        if (variables & mask).len() > max_count {
            bound += max_count;
            variables = variables - mask;
        }
    }
    min_global_limit.min(bound + variables.len())
}

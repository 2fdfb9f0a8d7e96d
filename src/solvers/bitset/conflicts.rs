//! The conflict graph for one placement of the blocking pieces, and its partitions into cliques.

use super::tables::Tables;
use crate::board::bitboard::Bitboard;

/// A cover with a lower `min_count` is cheaper to search than to bound.
pub const MIN_PARTITIONED_COUNT: i64 = 3;

/// Disjoint cliques that hold all variables of a cover. A solution has at most one of each.
type Partition<const W: usize> = Vec<Bitboard<W>>;

pub struct ConflictGraph<const W: usize> {
    /// For each variable, itself and the variables that it excludes.
    pub neighbors: Vec<Bitboard<W>>,
    /// The partitions of each cover.
    pub partitions: Vec<Vec<Partition<W>>>,
    pub placed_blockers: Bitboard<W>,
}

impl<const W: usize> ConflictGraph<W> {
    pub fn new(tables: &Tables<W>, placed_blockers: Bitboard<W>) -> Self {
        let mut neighbors = tables.conflicts.clone();
        for pair in
            tables.blockable_pairs.iter().filter(|it| !it.blockers.intersects(placed_blockers))
        {
            let [first, second] = pair.ends;
            neighbors[first].insert(second);
            neighbors[second].insert(first);
        }
        let mut graph = Self { neighbors, partitions: Vec::new(), placed_blockers };
        let occupied =
            placed_blockers.cells().fold(Bitboard::EMPTY, |all, it| all | graph.neighbors[it]);
        for cover in &tables.covers {
            let mut partitions = Vec::new();
            if cover.min_count >= MIN_PARTITIONED_COUNT {
                // The variables that the blockers exclude would only split the cliques.
                let variables = cover.mask.variables - occupied;
                let by_column = tables.variables_by_column.iter().copied();
                partitions.push(graph.partition_greedily(variables.cells()));
                partitions
                    .push(graph.partition_greedily(by_column.filter(|&it| variables.contains(it))));
                partitions.retain(|partition| 3 * partition.len() as i64 <= 2 * variables.len());
                partitions.dedup();
            }
            graph.partitions.push(partitions);
        }
        graph
    }

    /// Puts each of `variables` into the newest clique that it can join.
    fn partition_greedily(&self, variables: impl Iterator<Item = usize>) -> Partition<W> {
        let mut cliques = Partition::new();
        for variable in variables {
            match cliques.iter_mut().rfind(|clique| clique.is_subset(self.neighbors[variable])) {
                Some(clique) => clique.insert(variable),
                None => cliques.push(Bitboard::single(variable)),
            }
        }
        cliques
    }
}

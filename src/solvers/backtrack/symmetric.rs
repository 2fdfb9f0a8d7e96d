//! The backtracker with lex-leader symmetry breaking, for the symmetries that the analysis detects.

use std::sync::Arc;

use itertools::Itertools;

use super::lex_leader::{Permutation, PermutationGroup};
use super::solver::{enumerate_modulo, optimize_modulo};
use crate::board::Symmetry;
use crate::search::{Instance, Outcome, SearchContext, Subsolver, Visitor};
use crate::symmetry::get_orbit_size;
use crate::util::error::Result;

/// If there are more color permutations, only a subgroup is used.
const MAX_VALUE_PERMUTATIONS: usize = 120;
/// On a larger board no search is exhaustive, and the permutation tables are too large.
const MAX_AREA: usize = 1024;

pub struct SymmetryBreakingBacktracker;

impl Subsolver for SymmetryBreakingBacktracker {
    fn optimize(&self, context: &SearchContext) -> Result<Outcome> {
        // Symmetry breaking shortens a proof, but can only delay a first solution.
        let has_objective = context.puzzle().has_objective();
        optimize_modulo(context, if has_objective { build_group(&context.instance) } else { None })
    }

    fn enumerate(
        &self,
        context: &SearchContext,
        optimum: Option<i64>,
        visit: Visitor,
    ) -> Result<Outcome> {
        enumerate_modulo(context, None, optimum, visit)
    }

    fn count(&self, context: &SearchContext, optimum: Option<i64>) -> Result<Outcome> {
        let puzzle = context.puzzle();
        // `--distinct` counts classes under the full group, even if the model is not invariant under it.
        let (false, Some(group)) = (context.options().distinct, build_group(&context.instance))
        else {
            return self.count_by_enumeration(context, optimum);
        };
        let board_symmetries = &context.instance.symmetries().board;
        let value_permutations = list_value_permutations(&context.instance);
        enumerate_modulo(context, Some(group), optimum, &|placement| {
            context.verify_enumerated(&placement, optimum)?;
            let orbit_size =
                get_orbit_size(puzzle, &placement, board_symmetries, &value_permutations);
            context.counters.add_solutions(puzzle.evaluate_statistic(&placement)?, orbit_size);
            Ok(())
        })?;
        Ok(context.get_count_outcome())
    }
}

/// A group of permutations of interchangeable colors, with the identity first. Each fixes the last
/// value, which is vacant.
fn list_value_permutations(instance: &Instance) -> Vec<Vec<usize>> {
    let mut permutations = vec![(0..=instance.puzzle.kind_count()).collect_vec()];
    for colors in &instance.symmetries().colors {
        let is_within_limit = |&count: &usize| {
            permutations.len() * (1..=count).product::<usize>() <= MAX_VALUE_PERMUTATIONS
        };
        let color_count = (1..=colors.len()).take_while(is_within_limit).last().unwrap_or(1);
        let (start, end) = (colors.start, colors.start + color_count);
        permutations = permutations
            .iter()
            .cartesian_product((start..end).permutations(color_count))
            .map(|(values, permuted)| [&values[..start], &permuted, &values[end..]].concat())
            .collect();
    }
    permutations
}

/// The direct product of the board symmetries and the value permutations. `None` for a tour, or if
/// the area exceeds [`MAX_AREA`].
fn build_group(instance: &Instance) -> Option<Arc<PermutationGroup>> {
    let board = &instance.puzzle.board;
    if instance.puzzle.tour.is_some() || board.area() > MAX_AREA {
        return None;
    }
    let symmetries = &instance.symmetries().board;
    let map_cell = |symmetry: Symmetry, square| board.index(symmetry.map_square(square, board));
    let permutations = symmetries
        .iter()
        .cartesian_product(list_value_permutations(instance))
        .skip(1)
        .map(|(&symmetry, values)| Permutation {
            source_cells: board.cells().map(|square| map_cell(symmetry, square)).collect(),
            values,
        })
        .collect();
    // The cells of each orbit are adjacent in the order, so comparisons are decided early.
    let cell_order = board
        .squares()
        .cartesian_product(symmetries)
        .map(|(square, &symmetry)| map_cell(symmetry, square))
        .unique()
        .collect();
    Some(Arc::new(PermutationGroup { permutations, cell_order }))
}

//! The symmetries of an instance, as permutations of the search variables.

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashSet;

use super::circuit::Cardinality;
use super::nogoods::Nogood;
use super::problem::Problem;
use super::tables::Tables;
use crate::analysis::PieceAtom;
use crate::board::Symmetry;
use crate::search::Instance;

/// The most permutations of colors that are combined with the symmetries of the board. An orbit of
/// a larger product has too many assignments, so more colors are permuted alone.
const MAX_COMBINED_PERMUTATIONS: usize = 6;
const MAX_KIND_PERMUTATIONS: usize = 720;

/// The image of each variable.
pub type Permutation = Vec<usize>;

pub fn create_trivial_group(problem: &Problem) -> Vec<Permutation> {
    vec![(0..problem.get_variable_count()).collect()]
}

/// A group of permutations that map solutions to solutions with the same statistic.
pub fn find_group<const W: usize>(
    instance: &Instance,
    problem: &Problem,
    tables: &Tables<W>,
) -> Vec<Permutation> {
    let symmetries = instance.symmetries();
    let mut kind_permutations = vec![(0..instance.puzzle.kind_count()).collect_vec()];
    for colors in &symmetries.colors {
        // After each step, these are all permutations of the colors up to `color`.
        for color in colors.clone() {
            if kind_permutations.len() * (color - colors.start + 1) > MAX_KIND_PERMUTATIONS {
                break;
            }
            let extend = |(kinds, other): (&Vec<usize>, usize)| {
                let mut kinds = kinds.clone();
                kinds.swap(color, other);
                kinds
            };
            kind_permutations =
                iproduct!(&kind_permutations, colors.start..=color).map(extend).collect();
        }
    }
    let is_combined = kind_permutations.len() <= MAX_COMBINED_PERMUTATIONS;
    let board_group = if is_combined {
        find_board_group(instance, problem, tables)
    } else {
        vec![Symmetry::IDENTITY]
    };
    iproduct!(&board_group, &kind_permutations)
        .filter_map(|(&symmetry, kinds)| map_variables(instance, problem, symmetry, kinds))
        .unique()
        .collect()
}

/// The detected symmetries of the board, and those that only the compiled constraints show.
fn find_board_group<const W: usize>(
    instance: &Instance,
    problem: &Problem,
    tables: &Tables<W>,
) -> Vec<Symmetry> {
    let mut group = instance.symmetries().board.clone();
    if !tables.network.gates.is_empty() || !tables.blockable_pairs.is_empty() {
        return group;
    }
    let kinds = (0..instance.puzzle.kind_count()).collect_vec();
    for symmetry in Symmetry::of_rectangle(&instance.puzzle.board) {
        if !group.contains(&symmetry)
            && let Some(permutation) = map_variables(instance, problem, symmetry, &kinds)
            && preserves_constraints(problem, tables, &permutation)
        {
            group.push(symmetry);
            group = Symmetry::generate_group(&group);
        }
    }
    group
}

/// Whether the image of each nogood and of each cardinality constraint is implied.
fn preserves_constraints<const W: usize>(
    problem: &Problem,
    tables: &Tables<W>,
    permutation: &Permutation,
) -> bool {
    let cardinalities: FxHashSet<&Cardinality> = problem.list_cardinalities().collect();
    cardinalities.iter().all(|it| cardinalities.contains(&map_cardinality(it, permutation)))
        && problem.nogoods.iter().all(|nogood| {
            let image = Nogood::new(nogood.iter().map(|variable| permutation[variable]));
            image.is_some_and(|image| tables.implies_nogood(image))
        })
}

fn map_cardinality(cardinality: &Cardinality, images: &[usize]) -> Cardinality {
    let terms = cardinality.iter_terms().map(|(variable, weight)| (images[variable], weight));
    let (variables, weights) = terms.sorted_unstable().unzip();
    Cardinality { variables, weights, ..*cardinality }
}

/// Returns `None` unless the images of the variables are variables. Those symmetries form a subgroup.
fn map_variables(
    instance: &Instance,
    problem: &Problem,
    symmetry: Symmetry,
    kinds: &[usize],
) -> Option<Permutation> {
    let variables = &problem.formula.variables;
    let map_atom = |atom: &PieceAtom| {
        variables.get_variable(
            symmetry.map_square(atom.square, &instance.puzzle.board),
            kinds[atom.kind],
        )
    };
    let map_class = |class: &Vec<PieceAtom>| {
        let image = class.iter().map(map_atom).all_equal_value().ok()??;
        (variables.atoms[image].len() == class.len()).then_some(image)
    };
    let mut images: Permutation = variables.atoms.iter().map(map_class).collect::<Option<_>>()?;
    for auxiliary in &problem.auxiliaries {
        let image = map_cardinality(auxiliary, &images);
        images
            .push(variables.atoms.len() + problem.auxiliaries.iter().position(|it| *it == image)?);
    }
    // Two gates may define equal auxiliaries.
    images.iter().all_unique().then_some(images)
}

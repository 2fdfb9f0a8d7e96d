//! Burnside's lemma: the number of classes is the mean number of solutions that a symmetry fixes.
//!
//! It holds only if the model and its statistic have every symmetry by which `--distinct` identifies
//! solutions. Conjugate symmetries fix equally many, so one of each conjugacy class is counted.

use std::num::NonZeroU64;
use std::ops::Range;

use itertools::Itertools;

use crate::board::Symmetry;
use crate::encode::Encodings;
use crate::model::Puzzle;
use crate::search::{Engine, Instance};
use crate::symmetry::{GroupElement, restrict_to_fixed};

/// Bounds the number of terms: 12 colors have 77 cycle types.
const MAX_COLOR_PERMUTATIONS: u64 = 500_000_000;

/// The solutions that one symmetry fixes, and the size of its conjugacy class.
pub struct Term {
    pub puzzle: Puzzle,
    pub weight: u64,
}

pub struct BurnsideSum {
    /// The identity's term is first.
    pub terms: Vec<Term>,
    pub group_order: NonZeroU64,
}

/// A conjugacy class, by one of its members.
#[derive(Clone)]
struct ConjugacyClass<T> {
    member: T,
    size: u64,
}

impl BurnsideSum {
    /// `None` if the lemma does not apply, or if the user chose a general engine. Those enumerate the
    /// classes, which gives `crosscheck` a second method.
    pub fn new(instance: &Instance) -> Option<Self> {
        let (puzzle, options) = (&instance.puzzle, &instance.options);
        let is_general = matches!(options.engine, Engine::Sat | Engine::Ilp | Engine::Backtrack)
            || options.encodings != Encodings::default();
        if !options.distinct || is_general {
            return None;
        }
        let board_group = Symmetry::of_rectangle(&puzzle.board).collect_vec();
        let all_colors = puzzle.pieces.iter().map(|piece| piece.kinds.clone());
        let color_ranges =
            all_colors.filter(|kinds| kinds.len() > 1 && !options.keep_colors).collect_vec();
        let symmetries = instance.symmetries();
        if symmetries.board.len() != board_group.len()
            || color_ranges.iter().any(|colors| !symmetries.colors.contains(colors))
        {
            return None;
        }
        let color_classes = list_color_classes(puzzle.kind_count(), &color_ranges)?;
        let mut terms = Vec::new();
        for board_class in list_board_classes(&board_group) {
            for color_class in &color_classes {
                let element = GroupElement::new(board_class.member, color_class.member.clone());
                let puzzle = match terms.is_empty() {
                    true => puzzle.clone(),
                    false => restrict_to_fixed(puzzle, &[element]).ok()?,
                };
                terms.push(Term { puzzle, weight: board_class.size * color_class.size });
            }
        }
        let group_order = NonZeroU64::new(terms.iter().map(|term| term.weight).sum())?;
        Some(Self { terms, group_order })
    }
}

/// The identity is first, as it is in `group`.
fn list_board_classes(group: &[Symmetry]) -> Vec<ConjugacyClass<Symmetry>> {
    let mut classes: Vec<ConjugacyClass<Symmetry>> = Vec::new();
    for &member in group {
        let is_conjugate = |class: &&mut ConjugacyClass<Symmetry>| {
            group.iter().any(|&other| member.conjugate_by(other) == class.member)
        };
        match classes.iter_mut().find(is_conjugate) {
            Some(class) => class.size += 1,
            None => classes.push(ConjugacyClass { member, size: 1 }),
        }
    }
    classes
}

/// The classes of the permutations of kinds that preserve each of `color_ranges`, the identity first.
fn list_color_classes(
    kind_count: usize,
    color_ranges: &[Range<usize>],
) -> Option<Vec<ConjugacyClass<Vec<usize>>>> {
    let mut factors = color_ranges.iter().flat_map(|colors| 1..=colors.len() as u64);
    if factors.try_fold(1, u64::checked_mul)? > MAX_COLOR_PERMUTATIONS {
        return None;
    }
    let mut classes = vec![ConjugacyClass { member: (0..kind_count).collect_vec(), size: 1 }];
    for colors in color_ranges {
        let cycle_types = list_partitions(colors.len(), colors.len());
        let extend = |(class, cycle_lengths): (&ConjugacyClass<Vec<usize>>, &Vec<usize>)| {
            let (mut member, mut start) = (class.member.clone(), colors.start);
            for length in cycle_lengths {
                member[start..start + length].rotate_left(1);
                start += length;
            }
            ConjugacyClass { member, size: class.size * count_permutations(cycle_lengths) }
        };
        classes = classes.iter().cartesian_product(&cycle_types).map(extend).collect();
    }
    Some(classes)
}

/// The partitions of `total` into descending parts of at most `max_part`. All ones come first.
fn list_partitions(total: usize, max_part: usize) -> Vec<Vec<usize>> {
    if total == 0 {
        return vec![Vec::new()];
    }
    let mut partitions = Vec::new();
    for part in 1..=max_part.min(total) {
        for tail in list_partitions(total - part, part) {
            partitions.push([vec![part], tail].concat());
        }
    }
    partitions
}

/// The number of permutations with these sorted cycle lengths.
fn count_permutations(cycle_lengths: &[usize]) -> u64 {
    let factorial = |count: usize| (1..=count as u64).product::<u64>();
    let groups = cycle_lengths.iter().dedup_with_count();
    let centralizer_order: u64 = groups
        .map(|(count, &length)| (length as u64).pow(count as u32) * factorial(count))
        .product();
    factorial(cycle_lengths.iter().sum()) / centralizer_order
}

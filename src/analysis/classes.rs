//! Classes of atoms that rules such as `Q == rot180(Q)` or `Q == shift(Q, 1, 2)` make equivalent.

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashSet;

use super::Structure;
use crate::board::{Board, Square, SquareSet, Transform};
use crate::ground::{Constraint, ConstraintId, Domain, Ground, Set, SetId};

/// The maximum number of (square, kind) atoms that are partitioned.
const MAX_ATOM_COUNT: usize = 1 << 22;

/// The proposition that `square` holds a piece of `kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PieceAtom {
    pub square: Square,
    pub kind: usize,
}

/// A partition of the atoms. In every solution, the atoms of a class are all true or all false, and
/// an atom in no class is false. [`Structure::forbidden`] is not applied.
#[derive(Clone, Debug)]
pub struct AtomClasses {
    /// The atoms of each class, singletons included. Both levels are sorted. No class has two atoms
    /// on one square.
    pub members: Vec<Vec<PieceAtom>>,
    /// The residual constraints that hold whenever a placement respects the classes.
    pub subsumed: FxHashSet<ConstraintId>,
    /// Indexed by [`AtomIndexer::get_index`].
    class_indices: Vec<Option<u32>>,
    indexer: AtomIndexer,
}

impl AtomClasses {
    /// The index in `members` of the class of an atom, or `None` if the atom is always false.
    pub fn get_class(&self, square: Square, kind: usize) -> Option<usize> {
        let index = self.indexer.get_index(PieceAtom { square, kind });
        self.class_indices[index].map(|class| class as usize)
    }
}

#[derive(Clone, Debug)]
struct AtomIndexer {
    board: Board,
    kind_count: usize,
}

impl AtomIndexer {
    fn get_index(&self, atom: PieceAtom) -> usize {
        self.board.index(atom.square) * self.kind_count + atom.kind
    }
}

/// If `premise` is true, then so is `conclusion`. `None` stands for false.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Implication {
    premise: PieceAtom,
    conclusion: Option<PieceAtom>,
}

impl Structure {
    /// The classes that the residual constraints imply, or `None` if they subsume no constraint.
    /// The time is linear in the number of atoms, if some constraint equates any.
    pub fn find_atom_classes(&self, board: &Board, ground: &Ground) -> Option<AtomClasses> {
        let kind_count = ground.piece_domain().kinds().count();
        if board.area().saturating_mul(kind_count) > MAX_ATOM_COUNT {
            return None;
        }
        let decompose = |&constraint: &ConstraintId| {
            Some((constraint, decompose_constraint(board, ground, constraint)?))
        };
        let decomposed = self.residual_constraints.iter().filter_map(decompose).collect_vec();
        if decomposed.is_empty() {
            return None;
        }
        let implications = decomposed.iter().flat_map(|(_, implications)| implications);
        let indexer = AtomIndexer { board: board.clone(), kind_count };
        let mut classes = partition_atoms(indexer, &implications.copied().collect());
        for (constraint, implications) in decomposed {
            let get_class = |atom: PieceAtom| classes.get_class(atom.square, atom.kind);
            let is_implied = |implication: &Implication| {
                let class = get_class(implication.premise);
                class.is_none() || class == implication.conclusion.and_then(get_class)
            };
            if implications.iter().all(is_implied) {
                classes.subsumed.insert(constraint);
            }
        }
        (!classes.subsumed.is_empty()).then_some(classes)
    }
}

/// The connected components of the atoms that imply each other, without those that must be false.
fn partition_atoms(indexer: AtomIndexer, implications: &FxHashSet<Implication>) -> AtomClasses {
    let atom_count = indexer.board.area() * indexer.kind_count;
    let mut equivalents = vec![Vec::new(); atom_count];
    let mut is_false = vec![false; atom_count];
    for &Implication { premise, conclusion } in implications {
        let Some(conclusion) = conclusion else {
            is_false[indexer.get_index(premise)] = true;
            continue;
        };
        if implications.contains(&Implication { premise: conclusion, conclusion: Some(premise) }) {
            equivalents[indexer.get_index(premise)].push(conclusion);
        }
    }
    let (mut members, mut class_indices) = (Vec::new(), vec![None; atom_count]);
    let mut is_visited = vec![false; atom_count];
    for (square, kind) in iproduct!(indexer.board.squares(), 0..indexer.kind_count) {
        let (mut pending, mut class) = (vec![PieceAtom { square, kind }], Vec::new());
        while let Some(atom) = pending.pop() {
            let index = indexer.get_index(atom);
            if !std::mem::replace(&mut is_visited[index], true) {
                class.push(atom);
                pending.extend(&equivalents[index]);
            }
        }
        class.sort_unstable();
        let is_infeasible = class.iter().any(|&atom| is_false[indexer.get_index(atom)])
            || class.iter().tuple_windows().any(|(a, b)| a.square == b.square);
        if !class.is_empty() && !is_infeasible {
            for &atom in &class {
                class_indices[indexer.get_index(atom)] = Some(members.len() as u32);
            }
            members.push(class);
        }
    }
    AtomClasses { members, subsumed: FxHashSet::default(), class_indices, indexer }
}

/// Implications whose conjunction is equivalent to `constraint`.
fn decompose_constraint(
    board: &Board,
    ground: &Ground,
    constraint: ConstraintId,
) -> Option<Vec<Implication>> {
    match &ground[constraint] {
        Constraint::Empty(set) => {
            let Set::Intersection(factors) = &ground[*set] else { return None };
            let [a, b] = factors[..] else { return None };
            let (subset, superset) = [(a, b), (b, a)].into_iter().find_map(|(a, b)| {
                Some((KindImage::new(ground, a, true)?, KindImage::new(ground, b, false)?))
            })?;
            let implications = board.squares().filter_map(|square| {
                let premise = subset.get_atom(square, board)?;
                superset
                    .scope
                    .contains(square)
                    .then(|| Implication { premise, conclusion: superset.get_atom(square, board) })
            });
            Some(implications.collect())
        }
        Constraint::Not(inner) => {
            let Constraint::All(operands) = &ground[*inner] else { return None };
            let [a, b] = operands[..] else { return None };
            let get_atom = |operand, truth| {
                let literal = ground.as_literal(operand, truth)?;
                let square = literal.squares.iter(board).next()?;
                Some(PieceAtom { square, kind: as_single_kind(literal.domain)? })
            };
            [(a, b), (b, a)].into_iter().find_map(|(a, b)| {
                let (premise, conclusion) = (get_atom(a, true)?, get_atom(b, false)?);
                Some(vec![Implication { premise, conclusion: Some(conclusion) }])
            })
        }
        _ => None,
    }
}

fn as_single_kind(domain: Domain) -> Option<usize> {
    domain.kinds().exactly_one().ok().filter(|_| !domain.has_vacant())
}

/// The image of one kind's pieces under a sequence of transforms.
struct KindImage {
    kind: usize,
    /// The squares whose pieces are transformed.
    sources: SquareSet,
    /// The inverses of the transforms, outermost first.
    inverses: Vec<Transform>,
    /// The squares within which a complement is taken.
    scope: SquareSet,
}

impl KindImage {
    /// The image that equals `set` if `polarity` is true, and otherwise its complement in `scope`.
    fn new(ground: &Ground, set: SetId, polarity: bool) -> Option<Self> {
        match &ground[set] {
            Set::Filter(filter) => {
                let domain =
                    if polarity { filter.domain } else { ground.full_domain() - filter.domain };
                Some(Self {
                    kind: as_single_kind(domain)?,
                    sources: filter.squares.clone(),
                    inverses: Vec::new(),
                    scope: filter.squares.clone(),
                })
            }
            Set::Not(inner) if !polarity => {
                Some(Self { scope: SquareSet::all(), ..Self::new(ground, *inner, true)? })
            }
            Set::Transformed(inner, transform) if polarity => {
                let mut image = Self::new(ground, *inner, true)?;
                image.inverses.insert(0, transform.inverse());
                Some(image)
            }
            _ => None,
        }
    }

    /// The atom that is true if and only if `square` is in the image, or `None` if it never is.
    fn get_atom(&self, square: Square, board: &Board) -> Option<PieceAtom> {
        let square = self
            .inverses
            .iter()
            .try_fold(square, |square, inverse| inverse.apply(square, board))?;
        self.sources.contains(square).then_some(PieceAtom { square, kind: self.kind })
    }
}

//! The variables of a placement automaton. Each is a group of squares that one step assigns.

use itertools::Itertools;

use crate::analysis::{AtomClasses, LineLimit, PieceAtom};
use crate::board::{Board, Square};
use crate::ground::Domain;
use crate::search::Instance;

/// A bit for each value of a variable.
pub type ValueSet = u128;
const MAX_VALUE_COUNT: usize = ValueSet::BITS as usize;

/// The pieces on the squares of a variable.
pub type Value = Vec<PieceAtom>;

#[derive(Clone)]
pub struct Variable {
    pub squares: Vec<Square>,
    pub values: Vec<Value>,
}

impl Variable {
    /// The value 0 is vacant, and each other one is 1 more than its kind.
    pub fn from_square(square: Square, kind_count: usize) -> Self {
        let pieces = (0..kind_count).map(|kind| vec![PieceAtom { square, kind }]);
        Self { squares: vec![square], values: [Value::new()].into_iter().chain(pieces).collect() }
    }

    /// Returns the variable whose values combine those of `parts`, or `None` if it has too many.
    /// `is_consistent` tests a combination of the parts up to and including its second argument.
    fn merge_parts(parts: &[&Self], is_consistent: impl Fn(&Value, &Self) -> bool) -> Option<Self> {
        let mut merged = Self { squares: Vec::new(), values: vec![Value::new()] };
        for part in parts {
            let pairs = merged.values.iter().cartesian_product(&part.values);
            let values = pairs.map(|(first, second)| [&first[..], second].concat());
            merged.values = values.filter(|value| is_consistent(value, part)).collect();
            merged.squares.extend(&part.squares);
            if merged.values.len() > MAX_VALUE_COUNT {
                return None;
            }
        }
        Some(merged)
    }
}

/// Returns a variable for each orbit of the symmetries that the rules impose.
pub fn list_orbit_variables(instance: &Instance) -> Vec<Variable> {
    let (board, kind_count) = (&instance.puzzle.board, instance.puzzle.kind_count());
    let create_variable = |square| Variable::from_square(square, kind_count);
    let structure = instance.structure().ok();
    let Some(classes) =
        structure.and_then(|structure| structure.find_atom_classes(board, &instance.ground))
    else {
        return board.squares().map(create_variable).collect();
    };
    let class_cells =
        classes.members.iter().map(|atoms| atoms.iter().map(|atom| board.index(atom.square)));
    let components = label_components(board.area(), class_cells);
    let get_component = |square: &Square| components[board.index(*square)];
    let orbits =
        board.squares().sorted_by_key(|square| (get_component(square), *square)).collect_vec();
    let mut variables = Vec::new();
    for orbit in orbits.chunk_by(|first, second| get_component(first) == get_component(second)) {
        let parts = orbit.iter().copied().map(create_variable).collect_vec();
        let is_consistent = |value: &Value, part: &Variable| {
            respects_classes(value, part.squares[0], kind_count, &classes)
        };
        match Variable::merge_parts(&parts.iter().collect_vec(), is_consistent) {
            Some(variable) => variables.push(variable),
            None => variables.extend(parts),
        }
    }
    variables
}

/// Whether each atom of `square` has the same truth in `value` as the first atom of its class.
fn respects_classes(
    value: &Value,
    square: Square,
    kind_count: usize,
    classes: &AtomClasses,
) -> bool {
    // The pieces of `value` are in the order of their squares.
    let is_true = |atom: &PieceAtom| value.binary_search(atom).is_ok();
    (0..kind_count).all(|kind| {
        let class = classes.get_class(square, kind);
        is_true(&PieceAtom { square, kind })
            == class.is_some_and(|class| is_true(&classes.members[class][0]))
    })
}

/// Merges the `variables` on each of `lines`, in order, where `limits` leave few enough values.
pub fn merge_line_variables(
    variables: &[Variable],
    lines: &[Vec<Square>],
    limits: &[&LineLimit],
    board: &Board,
) -> Vec<Variable> {
    let owners = index_variables(variables, board);
    let (mut is_merged, mut line_indices) =
        (vec![false; variables.len()], vec![usize::MAX; board.area()]);
    let mut merged = Vec::new();
    for (line_index, line) in lines.iter().enumerate() {
        let mut parts = Vec::new();
        for cell in line.iter().map(|&square| board.index(square)) {
            line_indices[cell] = line_index;
            if !std::mem::replace(&mut is_merged[owners[cell]], true) {
                parts.push(&variables[owners[cell]]);
            }
        }
        let count_pieces = |value: &Value, kinds: Domain| {
            let pieces = value.iter().filter(|piece| kinds.contains(piece.kind));
            pieces.filter(|piece| line_indices[board.index(piece.square)] == line_index).count()
                as i64
        };
        let is_consistent = |value: &Value, _: &Variable| {
            limits.iter().all(|limit| count_pieces(value, limit.kinds) <= limit.max_count)
        };
        match Variable::merge_parts(&parts, is_consistent) {
            Some(variable) if !parts.is_empty() => merged.push(variable),
            _ => merged.extend(parts.into_iter().cloned()),
        }
    }
    merged
}

/// Returns the index of the variable of each cell.
pub fn index_variables(variables: &[Variable], board: &Board) -> Vec<usize> {
    let mut owners = vec![0; board.area()];
    for (index, variable) in variables.iter().enumerate() {
        for &square in &variable.squares {
            owners[board.index(square)] = index;
        }
    }
    owners
}

/// Returns, for each of `node_count` nodes, the least node to which `hyperedges` connect it.
pub fn label_components(
    node_count: usize,
    hyperedges: impl Iterator<Item = impl IntoIterator<Item = usize>>,
) -> Vec<usize> {
    fn find_root(parents: &mut [usize], mut node: usize) -> usize {
        while parents[node] != node {
            parents[node] = parents[parents[node]];
            node = parents[node];
        }
        node
    }
    let mut parents = (0..node_count).collect_vec();
    for (first, second) in hyperedges.flat_map(|nodes| nodes.into_iter().tuple_windows()) {
        let (first, second) = (find_root(&mut parents, first), find_root(&mut parents, second));
        parents[first.max(second)] = first.min(second);
    }
    (0..node_count).map(|node| find_root(&mut parents, node)).collect()
}

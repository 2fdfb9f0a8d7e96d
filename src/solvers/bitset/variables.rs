//! The Boolean variables of the search, each a class of pieces that are placed together.

use itertools::{Itertools, iproduct};

use super::circuit::Literal;
use crate::analysis::{AtomClasses, PieceAtom, Structure};
use crate::board::{Board, Square};
use crate::ground::Domain;
use crate::model::Placement;
use crate::search::Instance;

pub struct Variables {
    /// The pieces of each variable. No variable has a piece on a square that forbids its kind.
    pub atoms: Vec<Vec<PieceAtom>>,
    /// The variable of each kind on each cell, at `cell index * kind_count + kind`.
    indices: Vec<Option<usize>>,
    board: Board,
    kind_count: usize,
}

impl Variables {
    /// Without `classes`, each piece has a variable of its own.
    pub fn new(instance: &Instance, structure: &Structure, classes: Option<&AtomClasses>) -> Self {
        let (board, kind_count) = (instance.puzzle.board.clone(), instance.puzzle.kind_count());
        let mut atoms = match classes {
            Some(classes) => classes.members.clone(),
            None => iproduct!(board.squares(), 0..kind_count)
                .map(|(square, kind)| vec![PieceAtom { square, kind }])
                .collect(),
        };
        let is_allowed = |atom: &PieceAtom| {
            structure.get_domain(atom.square, &instance.ground).contains(atom.kind)
        };
        atoms.retain(|class| class.iter().all(is_allowed));
        let mut indices = vec![None; board.area() * kind_count];
        for (variable, class) in atoms.iter().enumerate() {
            for atom in class {
                indices[board.index(atom.square) * kind_count + atom.kind] = Some(variable);
            }
        }
        Self { atoms, indices, board, kind_count }
    }

    /// The variable that puts `kind` on `square`, unless no solution does.
    pub fn get_variable(&self, square: Square, kind: usize) -> Option<usize> {
        self.indices[self.board.index(square) * self.kind_count + kind]
    }

    /// The variables that put one of `kinds` on `square`. At most one is true.
    pub fn list_variables(
        &self,
        square: Square,
        kinds: Domain,
    ) -> impl Iterator<Item = usize> + Clone {
        kinds.kinds().filter_map(move |kind| self.get_variable(square, kind))
    }

    /// A literal for each piece of one of `kinds` on one of `squares`.
    pub fn list_literals(
        &self,
        squares: impl IntoIterator<Item = Square>,
        kinds: Domain,
    ) -> impl Iterator<Item = Literal> {
        let variables =
            squares.into_iter().flat_map(move |square| self.list_variables(square, kinds));
        variables.map(Literal::from_variable)
    }

    /// The variables in the column-major order of their first squares.
    pub fn list_by_column(&self) -> Vec<usize> {
        (0..self.atoms.len())
            .sorted_by_key(|&variable| self.atoms[variable][0].square.col)
            .collect()
    }

    /// The pieces of `variables`. An auxiliary variable, whose index follows these, has none.
    pub fn list_atoms(
        &self,
        variables: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = PieceAtom> {
        variables.filter_map(|variable| self.atoms.get(variable)).flatten().copied()
    }

    pub fn decode_placement(&self, true_variables: impl Iterator<Item = usize>) -> Placement {
        let mut placement = vec![Vec::new(); self.kind_count];
        for atom in self.list_atoms(true_variables).sorted_unstable() {
            placement[atom.kind].push(atom.square);
        }
        placement
    }
}

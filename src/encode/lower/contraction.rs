//! Contracts each class of equivalent atoms to one literal, so that symmetric parts of the rules
//! share their gates.

use super::{Lowerer, Target};
use crate::analysis::{AtomClasses, PieceAtom};
use crate::encode::{Gates, Lit};
use crate::ground::Domain;
use crate::util::error::Result;

impl Lowerer<'_> {
    /// Replaces each cell literal by that of its class, and returns the classes. Every decision
    /// variable remains, as an alias. An exported formula states the rules without this inference.
    pub(super) fn contract_classes(&mut self) -> Result<Option<AtomClasses>> {
        let input = self.input;
        let is_embedded_sat = input.target == Target::Cnf && input.allows_cuts;
        if !is_embedded_sat || input.puzzle.tour.is_some() || input.encodings.cuts.is_some() {
            return Ok(None);
        }
        let Some(classes) = input.structure.find_atom_classes(self.board, self.ground) else {
            return Ok(None);
        };
        let mut replacements = vec![Lit::FALSE; self.cell_literals.len()];
        for members in &classes.members {
            self.poll()?;
            let given_value = members.iter().find_map(|&atom| self.get_given_value(atom));
            let first_lit = self.cell_literals[self.get_cell_index(members[0])];
            for &atom in members {
                replacements[self.get_cell_index(atom)] =
                    given_value.map_or(first_lit, Lit::constant);
            }
        }
        for (&lit, &replacement) in self.cell_literals.iter().zip(&replacements) {
            self.formula.add_clause(&[!lit, replacement]);
            self.formula.add_clause(&[lit, !replacement]);
        }
        self.cell_literals = replacements;
        Ok(Some(classes))
    }

    fn get_cell_index(&self, atom: PieceAtom) -> usize {
        self.board.index(atom.square) * self.input.puzzle.kind_count() + atom.kind
    }

    /// The value of `atom`, if the forbidden and given squares determine it.
    fn get_given_value(&self, atom: PieceAtom) -> Option<bool> {
        match self.input.structure.get_domain(atom.square, self.ground) {
            domain if !domain.contains(atom.kind) => Some(false),
            domain => (domain == Domain::kind(atom.kind)).then_some(true),
        }
    }
}

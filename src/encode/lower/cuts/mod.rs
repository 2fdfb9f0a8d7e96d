//! Valid inequalities that tighten the linear relaxation and exclude no solution.
//!
//! Every variable that they add is the output of a gate, so model counts do not change.

mod cliques;
mod propagator;
mod rays;
mod windows;

use super::{Lowerer, Target};
use crate::encode::Cuts;
use crate::util::error::Result;

impl Lowerer<'_> {
    /// Must precede symmetry breaking, whose constraints do not hold in all solutions.
    pub(super) fn add_cuts(&mut self) -> Result<()> {
        let choice = self.input.encodings.cuts.unwrap_or(Cuts::None);
        if self.input.target == Target::Network {
            return Ok(());
        }
        let is_chosen = |family| choice == family || choice == Cuts::All;
        let is_placement = self.input.puzzle.tour.is_none();
        let first_cut = self.formula.linears.len();
        // The search in windows is fastest on the formula without other cuts.
        if is_placement && is_chosen(Cuts::Windows) {
            self.add_window_cuts()?;
        }
        if is_placement && is_chosen(Cuts::Cliques) {
            self.add_clique_cuts()?;
        }
        if is_chosen(Cuts::Rays) {
            self.multiply_by_conditions(first_cut)?;
            self.add_ray_cuts()?;
            self.add_link_pair_cuts()?;
        }
        self.formula.cut_indices = first_cut..self.formula.linears.len();
        Ok(())
    }
}

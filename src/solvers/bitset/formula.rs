//! An instance as variables and a circuit: the part of the compilation that `prepare` does.

use super::circuit::{Circuit, Literal, LiteralSum};
use super::lowering::Lowerer;
use super::variables::Variables;
use crate::ground::Sum;
use crate::search::Instance;
use crate::util::error::{Error, Result};

/// The maximum number of variables, and of constraints that require pieces on a set of squares.
pub const MAX_VARIABLES: usize = 2048;
/// The maximum product of cells and kinds, before imposed symmetries and forbidden squares reduce it.
const MAX_ATOMS: usize = 8 * MAX_VARIABLES;

pub struct Formula {
    pub variables: Variables,
    pub circuit: Circuit,
    /// With the exclusions, line limits and totals of the structure, these are equivalent to the rules.
    pub requirements: Vec<Literal>,
    pub objective: LiteralSum,
    pub statistic: Option<LiteralSum>,
}

impl Formula {
    /// `max_steps` limits the time, as in [`Lowerer::new`].
    pub fn new(instance: &Instance, max_steps: usize) -> Result<Self> {
        let (puzzle, board, ground) = (&instance.puzzle, &instance.puzzle.board, &instance.ground);
        if puzzle.tour.is_some() {
            return Err(Error::unsupported("the bitset engine takes placements, not tours"));
        }
        if board.area().saturating_mul(puzzle.kind_count()) > MAX_ATOMS {
            return Err(refuse_size());
        }
        let structure = instance.structure()?;
        let classes = structure.find_atom_classes(board, ground);
        let variables = Variables::new(instance, structure, classes.as_ref());
        if variables.atoms.len() > MAX_VARIABLES {
            return Err(refuse_size());
        }
        let mut lowerer = Lowerer::new(instance, &variables, max_steps);
        let mut requirements = Vec::new();
        for filter in structure.forbidden.iter().filter(|filter| filter.domain.has_vacant()) {
            let squares = filter.squares.iter(board);
            requirements.extend(squares.map(|square| !lowerer.lower_domain(square, filter.domain)));
        }
        for constraint in &structure.residual_constraints {
            if classes.as_ref().is_none_or(|classes| !classes.subsumed.contains(constraint)) {
                requirements.push(lowerer.lower_constraint(*constraint)?);
            }
        }
        let mut lower_sum =
            |sum: &Option<Sum>| sum.as_ref().map(|sum| lowerer.lower_sum(sum)).transpose();
        let objective = lower_sum(&ground.objective)?.unwrap_or_default();
        let statistic = lower_sum(&ground.statistic)?;
        let circuit = lowerer.circuit;
        Ok(Self { variables, circuit, requirements, objective, statistic })
    }
}

pub fn refuse_size() -> Error {
    Error::unsupported(format!(
        "the bitset engine takes at most {MAX_VARIABLES} pairs of a square and a kind of piece, and \
         as many covering constraints"
    ))
}

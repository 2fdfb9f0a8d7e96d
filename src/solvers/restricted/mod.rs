//! Heuristic searches among symmetric and periodic solutions. Each runs other subsolvers on
//! restrictions of the puzzle, so it supplies solutions and proves nothing.

mod border;
mod lattices;
mod periodic;
mod subgroups;
mod subinstance;
mod symmetric;
#[cfg(test)]
mod tests;
mod tiles;

pub use periodic::prepare as prepare_periodic;
pub use symmetric::prepare;

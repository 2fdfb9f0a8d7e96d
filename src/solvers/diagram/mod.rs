//! Decision diagrams over the squares of the board. An automaton defines a diagram. `exact` builds
//! all of it for the frontier engine, and `layers` builds the part within a beam.

mod automata;
mod automaton;
pub mod color_last;
mod exact;
pub mod frontier;
mod layers;
pub mod sweep;

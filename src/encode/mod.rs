//! Lowers ground constraints to one [`Formula`], and translates that to CNF or an integer program.

pub(crate) mod circuit;
pub(crate) mod cnf;
mod conflict_graph;
mod connectivity;
mod formula;
mod gates;
pub(crate) mod ilp;
mod lazy;
mod limits;
mod lit;
mod lower;
mod options;
mod redundancy;
pub(crate) mod variable_map;

pub(crate) use conflict_graph::ConflictGraph;
pub(crate) use formula::{Formula, Linear, WeightedSum};
pub(crate) use gates::Gates;
pub(crate) use lazy::Cut;
pub(crate) use limits::reserve_memory;
pub(crate) use lit::{Assignment, Lit};
pub(crate) use lower::{Lowering, Target};
pub use options::{
    Amo, Card, Connect, Cuts, EncodingInfo, Encodings, Search, Sight, SymmetryBreaking,
};

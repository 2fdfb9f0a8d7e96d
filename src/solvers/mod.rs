//! The subsolvers. Each implements the contract in [`crate::search`].

pub mod backtrack;
pub mod bitset;
pub mod branch;
mod clauses;
pub mod construct;
pub mod cover;
pub mod diagram;
mod encoded;
pub mod external;
pub mod ilp;
pub mod lines;
pub mod lns;
pub mod local;
pub mod presolve;
pub mod relaxation;
pub mod restricted;
pub mod rows;
pub mod sat;
pub mod tour_search;

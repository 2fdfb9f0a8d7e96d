//! The specialized solvers, compared with general ones and with published values.

mod auto;
mod bitset;
mod branch;
mod checkpoint;
mod colored_queens;
mod cover;
mod frontier;
mod frontier_tours;
mod lines;
mod local_rules;
mod local_search;
mod presolve;
mod published;
mod relaxation;
mod restricted;
mod rows;
mod shards;
mod sweep;
mod tour_search;

//! The portfolio, checkpoints, shards and cross-checks.

mod checkpoints;
mod counts;
mod crosscheck;
mod hints;
mod memory;
mod options;
mod shards;
mod threads;

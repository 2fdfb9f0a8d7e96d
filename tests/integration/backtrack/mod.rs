//! The backtracker, and the features that `docs/teachers.md` describes.

mod arithmetic;
mod connectivity;
mod constructions;
mod expected;
mod explanations;
mod images;
mod links;
mod ranged_rides;
mod reports;
mod steps;
mod strategies;
mod subproblems;
mod trace;

//! The integration tests, as one program so that they link once. Each module has one subject.

mod analysis;
mod backtrack;
mod cli;
mod common;
mod docs;
mod encodings;
mod formats;
mod language;
mod layers;
mod playground;
mod search;
mod setting;
mod solvers;
mod variants;

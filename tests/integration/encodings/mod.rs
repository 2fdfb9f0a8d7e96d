//! The encodings, and the solvers that use them.

mod connectivity;
mod contraction;
mod harness;
#[cfg(target_os = "linux")]
mod memory;
mod rays;
mod tours;

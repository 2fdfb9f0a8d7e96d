//! The command line.

mod b_file;
mod bench;
mod check;
mod count;
#[cfg(target_os = "linux")]
mod io_failures;
#[cfg(target_os = "linux")]
mod limits;
mod model_files;
mod options;
#[cfg(target_os = "linux")]
mod output_files;
mod pictures;
mod released;
mod shell;
#[cfg(target_os = "linux")]
mod signals;
mod solve;
mod support;
mod sweeps;
#[cfg(target_os = "linux")]
mod terminal;
mod time_limits;

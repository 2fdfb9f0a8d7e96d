//! The commands for setting puzzles: `sample`, `solve --forced` and `generate`.

mod forced;
mod generate;
mod sample;

//! Draws random solutions, makes a puzzle with one solution, and shows what its clues force.
//!
//! `cargo run --example setter`

use queenside::{Clue, GenerateOptions, Model, Options, Result, draw};

fn main() -> Result<()> {
    let model = Model::load("queens")?;
    let (puzzle, options) = (model.puzzle()?, Options { seed: 7, ..Options::default() });

    for solution in puzzle.sample(2, &options)?.solutions {
        println!("{}", draw::text(&puzzle, &solution, false));
    }

    let by_dark_squares =
        Options { by: Some("count(Q & row(1) & dark)".into()), ..options.clone() };
    for (value, count) in puzzle.count(&by_dark_squares)?.by.unwrap_or_default().iter() {
        println!("{count} solutions have {value} queens on the dark squares of the first row");
    }

    let forced = model.rule("a1 in Q").puzzle()?.forced(&options)?.forced.unwrap_or_default();
    println!("A queen on a1 leaves {} squares empty in all solutions.\n", forced["empty"].len());

    let generated = puzzle.generate(&options, &GenerateOptions { clues: vec![Clue::Regions] })?;
    println!("# difficulty {}\n{}", generated.difficulty, generated.text);
    Ok(())
}

//! Times counts as whole processes, beside `bitboard.c` and any other n-queens program.
//!
//! `cargo bench --bench counting -- [PROGRAM]`. `PROGRAM N` must print the count for N queens.
//! U is the time of `bitboard.c` for 16 queens in the same run, for comparing machines.

use std::env;
use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Each time is the median of this many runs.
const RUN_COUNT: usize = 3;
/// OEIS A000170.
const QUEENS: [(u32, u64); 4] =
    [(16, 14_772_512), (17, 95_815_104), (18, 666_090_624), (19, 4_968_057_848)];
/// The same puzzle as `queens`, with no attack in its rules.
const QUEENS_BY_LINE_COUNTS: &str = r#"
params = { n = 8 }
board  = { size = "n" }
pieces = { Q = "none" }
rules  = ["for l in rows, cols: count(Q & l) == 1", "for l in diagonals: count(Q & l) <= 1"]
"#;

fn main() -> Result<()> {
    let (flags, programs): (Vec<String>, Vec<String>) =
        env::args().skip(1).partition(|argument| argument.starts_with("--"));
    // `cargo test` runs this too, but without the flag.
    if !flags.iter().any(|flag| flag == "--bench") {
        return Ok(());
    }
    let directory = tempfile::tempdir()?;
    std::fs::write(directory.path().join("line-queens.toml"), QUEENS_BY_LINE_COUNTS)?;

    let [(baseline_n, baseline_count), (middle_n, middle_count), _, (largest_n, largest_count)] =
        QUEENS;
    let baseline_seconds = measure_seconds(
        compile_baseline(directory.path())?.arg(baseline_n.to_string()),
        baseline_count,
    )?;
    let print_row =
        |name: &str, time: f64| println!("{time:>9.3} {:>8.3}  {name}", time / baseline_seconds);
    println!("{:>9} {:>8}  job", "seconds", "U");
    print_row(&format!("bitboard.c {baseline_n}"), baseline_seconds);

    let queens = QUEENS.map(|(n, count)| (format!("queens -D n={n}"), 1, count));
    let others = [
        (format!("queens -D n={largest_n}"), 2, largest_count),
        (format!("line-queens.toml -D n={middle_n}"), 1, middle_count),
        ("semi-queens -D n=16".into(), 1, 38_027_715_185), // OEIS A099152
        ("torus-queens -D n=17".into(), 1, 140_692),       // OEIS A051906
        ("amazons -D n=17".into(), 1, 1_330_622),          // OEIS A051223
        ("knights-tour -D m=6 -D n=8".into(), 1, 55_488_142),
    ];
    for (puzzle, threads, count) in queens.into_iter().chain(others) {
        let arguments = format!("count {puzzle} --threads {threads}");
        let mut command = Command::new(env!("CARGO_BIN_EXE_queenside"));
        command.args(arguments.split(' ')).current_dir(directory.path());
        print_row(&arguments, measure_seconds(&mut command, count)?);
    }
    for program in programs {
        for (n, count) in QUEENS {
            let time = measure_seconds(Command::new(&program).arg(n.to_string()), count)?;
            print_row(&format!("{program} {n}"), time);
        }
    }
    Ok(())
}

/// Compiles the baseline into `directory`.
fn compile_baseline(directory: &Path) -> Result<Command> {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/bitboard.c");
    let program = directory.join("bitboard");
    capture_stdout(Command::new("cc").args(["-O3", "-march=native", source, "-o"]).arg(&program))?;
    Ok(Command::new(program))
}

/// The median wall time of `command`, which must print `count`.
fn measure_seconds(command: &mut Command, count: u64) -> Result<f64> {
    let mut times = [0.0; RUN_COUNT];
    for time in &mut times {
        let start = Instant::now();
        let stdout = capture_stdout(command)?;
        *time = start.elapsed().as_secs_f64();
        if !stdout.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.parse() == Ok(count)) {
            return Err(format!("{command:?} did not print {count}, but: {stdout}").into());
        }
    }
    times.sort_by(f64::total_cmp);
    Ok(times[RUN_COUNT / 2])
}

/// The stdout of `command`, which must succeed.
fn capture_stdout(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output();
    let output = output.map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{command:?} exited with {}: {stderr}", output.status).into());
    }
    Ok(String::from_utf8_lossy_owned(output.stdout))
}

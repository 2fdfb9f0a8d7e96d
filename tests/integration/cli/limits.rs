//! Size limits, tested at the limit and just past it.

use std::assert_matches;
use std::fs::File;

use itertools::Itertools;

use super::support::run_with_shell_setup;
use crate::common::{TestDirectory, run};

const MODELS: [(&str, &str); 3] = [
    ("free.toml", "pieces = { K = { moves = 'king', colors = 'k' } }"),
    ("leaper.toml", "pieces = { L = 'leap(0, k)' }\nrules = ['no L attacks L']"),
    (
        "maximize.toml",
        "pieces = { Q = { moves = 'queen', colors = 'k' } }
        rules = ['for team in colors(Q): no team attacks team']
        maximize = 'weight*count(Q) + bonus'",
    ),
];

/// A directory with small models, each on a board of m = 1 rows and n = 2 columns.
fn create_model_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    let head = "params = { m = 1, n = 2, k = 1, weight = 1, bonus = 0 }
        board = { rows = 'm', cols = 'n' }";
    for (name, text) in MODELS {
        directory.write(name, &format!("{head}\n{text}"));
    }
    directory
}

/// Asserts that the command succeeds with `limit` for `@`, and is rejected with `limit + 1`.
#[track_caller]
fn assert_limit(arguments: &str, limit: u64, cause: &str) {
    let with =
        |value: u64| create_model_directory().run(&arguments.replace('@', &value.to_string()));
    with(limit).assert_exit_code(0);
    with(limit + 1).assert_exit_code(2).assert_stderr_contains(cause);
}

/// Like `assert_limit`, for the model that `text` generates from a number.
#[track_caller]
fn assert_model_limit(text: impl Fn(usize) -> String, limit: usize, cause: &str) {
    let directory = create_model_directory();
    directory.write("inside.toml", &text(limit));
    directory.write("past.toml", &text(limit + 1));
    directory.run("solve inside.toml").assert_exit_code(0);
    directory.run("solve past.toml").assert_exit_code(2).assert_stderr_contains(cause);
}

fn format_model_with_rule(rule: &str) -> String {
    format!("extends = 'free.toml'\nrules = ['{rule}']")
}

#[test]
fn model_size_limit() {
    let head = "extends = 'free.toml'\n#";
    assert_model_limit(
        |bytes| format!("{head}{}", " ".repeat(bytes - head.len())),
        8 << 20,
        "8 MiB",
    );
}

#[test]
fn name_length_limit() {
    let model = |length| format!("board.size = 2\npieces.{} = 'king'", "K".repeat(length));
    assert_model_limit(model, 64, "limit of 64 characters");
}

#[test]
fn numeric_limits() {
    assert_limit("solve leaper.toml -D k=@", 100_000_000, "limit of 100000000");
    assert_limit("solve free.toml -D k=@", 120, "limit of 120");
    assert_limit("solve free.toml --rule 'count(K) < @'", 1 << 61, "overflow");
    assert_limit("solve maximize.toml -D weight=@", 1 << 60, "overflow");
    assert_limit("count queens --shard 1/@", 100_000, "limit of 100000");

    let directory = create_model_directory();
    directory.write("board", "a1");
    directory.run("check leaper.toml board -D m=100000000 -D n=100000000").assert_exit_code(0);
    for side in ["m", "n"] {
        let arguments = format!("check leaper.toml board -D {side}=100000001");
        directory.run(&arguments).assert_exit_code(2).assert_stderr_contains("limit of 100000000");
    }
}

#[test]
fn nesting_depth_limits() {
    let brackets = |depth| format!("{}a1{} in K", "(".repeat(depth), ")".repeat(depth));
    assert_model_limit(|depth| format_model_with_rule(&brackets(depth)), 64, "limit of 64");
    let loops = |depth: usize| (0..depth).map(|i| format!("for v_{i} in 1..1:")).join(" ");
    assert_model_limit(
        |depth| format_model_with_rule(&format!("{} a1 in K", loops(depth))),
        64,
        "limit of 64",
    );
}

#[test]
fn parameter_and_extends_chain_limits() {
    let params = |length: usize| {
        let links: Vec<_> = (1..length).map(|i| format!("p_{i} = 'p_{}'", i + 1)).collect();
        format!("extends = 'free.toml'\n[params]\n{}\np_{length} = 1", links.join("\n"))
    };
    assert_model_limit(params, 64, "limit of 64");

    let directory = create_model_directory();
    directory.write("2.toml", "extends = 'free.toml'");
    for length in 3..=65 {
        directory.write(&format!("{length}.toml"), &format!("extends = '{}.toml'", length - 1));
    }
    directory.run("solve 64.toml").assert_exit_code(0);
    directory.run("solve 65.toml").assert_exit_code(2).assert_stderr_contains("limit of 64");
}

#[test]
fn set_operator_chain_limit() {
    let chain = |operators| format_model_with_rule(&format!("a1 in K{}", " | K".repeat(operators)));
    assert_model_limit(chain, 500, "limit of 500");
}

#[test]
fn nested_operator_chains_do_not_overflow_stack() {
    let chain = " | attacked(K) - shift(K, 1, 0)".repeat(250);
    let set = (0..62).fold(String::from("K"), |inner, _| format!("({inner}{chain})"));
    let directory = create_model_directory();
    directory.write("deep.toml", &format_model_with_rule(&format!("a1 in {set}")));
    for command in ["count", "export", "solve --trace", "solve --image page.html"] {
        let output = directory.run(&format!("{command} deep.toml -D m=2"));
        assert_matches!(output.code, Some(0 | 2), "{command}: {}", output.stderr);
    }
}

#[test]
fn engine_size_limits() {
    assert_limit("solve free.toml --engine backtrack -D n=@", 16_384, "limit of 16384");
    for (name, limit) in [("n", 126), ("m", 16_384), ("weight", 1000), ("bonus", 1_000_000)] {
        assert_limit(
            &format!("solve maximize.toml --engine sweep -D {name}=@"),
            limit,
            "sweep engine",
        );
    }
    // On a short row, the rules fit in the state as clauses, for any number of colors.
    assert_limit("solve maximize.toml --engine sweep -D n=60 -D k=@", 8, "sweep engine");
    let directory = TestDirectory::new();
    directory.write("strip.toml", "extends = 'queen-domination'\nboard = { rows = 1, cols = 'n' }");
    directory.run("solve strip.toml --engine cover -D n=1024").assert_exit_code(0);
    directory
        .run("solve strip.toml --engine cover -D n=1025")
        .assert_exit_code(2)
        .assert_stderr_contains("1024 squares");

    let one_a_row = "--engine rows --rule 'for line in rows: count(L & line) == 1'";
    assert_limit(&format!("count leaper.toml {one_a_row} -D m=2 -D n=@"), 32, "32 x 32");
    assert_limit("solve maximize.toml --engine ilp -D n=1 -D weight=@", 100_001, "limit of 100000");
}

/// Only the rejection is tested: an instance just below these limits is too expensive.
#[test]
fn oversized_instances_are_rejected() {
    let directory = create_model_directory();
    for (arguments, cause) in [
        ("solve free.toml --rule 'for i in 1..5000001: i > 0'", "limit of 5000000"),
        ("solve free.toml --rule 'for i in 1..2: for j in 0..2500000: a1 in K'", "5000002"),
        ("solve free.toml -D n=50000001 --rule 'K in dark'", "limit of 50000000"),
        ("solve free.toml -D n=0..1000000", "limit of 1000000"),
        ("solve free.toml -D n=10000001 --engine sat", "limit of 10000000"),
        ("solve free.toml -D n=5000001 -D k=2 --engine ilp", "limit of 10000000"),
        ("export free.toml -D n=10000001", "limit of 10000000"),
        ("solve knights-tour -D n=2501 --engine backtrack", "limit of 50000000"),
        ("solve queens -D n=201 --strategy classic", "limit of 40000"),
        ("count free.toml -D n=100001 --engine frontier", "frontier engine"),
        (
            "count free.toml -D m=40 -D n=40 -D k=30 --engine frontier --rule 'for c in colors(K): no c attacks c'",
            "frontier engine",
        ),
        ("bench queens --seeds 100001", "limit of 100000"),
        ("bench queens --memory-limit 15MiB", "less than 16"),
    ] {
        directory.run(arguments).assert_exit_code(2).assert_stderr_contains(cause);
    }
}

#[test]
fn construct_reports_size_limit() {
    let arguments = "solve knights-tour -D n=5002 --engine construct";
    run(arguments).assert_exit_code(2).assert_stderr_contains("limit of 200000000");
}

#[test]
fn oversized_file_is_not_read() {
    let directory = TestDirectory::new();
    File::create(directory.get_path("sparse")).unwrap().set_len((1 << 30) + 1).unwrap();
    let output = run_with_shell_setup(&directory, "ulimit -d 131072", "check queens sparse");
    output.assert_exit_code(2).assert_stderr_contains("larger than the limit of 1024 MiB");
}

#[test]
fn oversized_drawing_is_rejected_in_bounded_memory() {
    let directory = TestDirectory::new();
    directory.write("tall", &".\n".repeat(2_000_000));
    run_with_shell_setup(&directory, "ulimit -d 131072", "check queens tall")
        .assert_exit_code(2)
        .assert_stderr_contains("drawing");
}

#[test]
fn large_board_allocates_no_drawing() {
    let directory = create_model_directory();
    directory.write("holes.toml", "extends = 'free.toml'\nboard = { holes = 'dark' }");
    let arguments = "solve holes.toml -D m=2000 -D n=2000 --threads 1 --time-limit 0";
    run_with_shell_setup(&directory, "ulimit -d 163840", arguments).assert_exit_code(3);
}

#[test]
#[ignore = "takes a gigabyte of memory"]
fn checker_limits_long_rides() {
    let directory = TestDirectory::new();
    directory.write("board", "a1");
    let arguments = "check queen-domination -D n=100000000 board";
    run_with_shell_setup(&directory, "ulimit -d 3000000", arguments)
        .assert_exit_code(2)
        .assert_stderr_contains("limit of 50000000");
}

#[test]
#[ignore = "takes a gigabyte of memory"]
fn listed_square_limit_applies_outside_loops() {
    let rules = "--rule 'K in box(1, 1, 5100, 5000)' --rule 'K in box(2, 1, 5101, 5000)'";
    let arguments = format!("solve free.toml -D m=100000 -D n=100000 {rules}");
    create_model_directory()
        .run(&arguments)
        .assert_exit_code(2)
        .assert_stderr_contains("squares one by one");
}

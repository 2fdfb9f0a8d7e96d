//! Invalid options, and options that a command would otherwise ignore.

use super::support::list_names;
use crate::common::{TestDirectory, run};

#[test]
fn usage_error_exits_2_with_empty_stdout() {
    for arguments in [
        "solve",
        "solve missing.toml --json",
        "solve queens -D n",
        "solve queens -D n=8..4",
        "solve queens -D n=4 -D n=5",
        "solve queens --engine guess",
        "solve queens --time-limit soon",
        "solve queens --all --solutions 2",
        "solve queens --image board.gif",
        "check queens missing.txt",
        "export colored-queens",
    ] {
        assert_eq!(run(arguments).assert_exit_code(2).assert_stderr_contains("error: ").stdout, "");
    }
}

#[track_caller]
fn assert_rejected(arguments: &str, cause: &str) {
    let directory = TestDirectory::new();
    let output = directory.run(arguments).assert_exit_code(2).assert_stderr_contains(cause);
    assert_eq!(output.stdout, "", "{arguments}");
    assert_eq!(list_names(&directory, ""), [""; 0], "{arguments}");
}

#[test]
fn trace_and_replay_reject_unused_options() {
    for option in [
        "--engine sat",
        "--solver varisat",
        "--solver-command true",
        "--encoding amo=ladder",
        "--distinct",
        "--explain",
        "--threads 2",
        "--verbose",
        "--proof p",
        "--checkpoint c",
        "--b-file b",
    ] {
        let name = option.split(' ').next().unwrap();
        for mode in ["--trace", "--image r.html"] {
            assert_rejected(&format!("solve queens -D n=4 {mode} {option}"), name);
        }
    }
    for name in ["--all", "--json"] {
        assert_rejected(&format!("solve queens -D n=4 --image r.html {name}"), name);
    }
    assert_rejected("solve queens -D n=4 --image r.html --solutions 2", "--solutions");
}

#[test]
fn options_without_effect_are_rejected() {
    for (arguments, cause) in [
        ("solve queens --image b.svg --steps 5", "--steps"),
        ("solve queens --encoding amo=ladder --encoding amo=product", "sets `amo` twice"),
        ("count queens --engine sat --checkpoint saved", "checkpoint"),
        ("solve queens --all --checkpoint saved", "checkpoint"),
        ("count queens --shard 1/2 --explain", "--explain"),
        ("solve queens --engine backtrack --encoding amo=ladder", "encoding"),
        ("crosscheck queens -D n=4 --count --image b.svg", "--image"),
        ("crosscheck queens -D n=4 --image r.html", "only `solve`"),
        ("export queens --format lp --encoding amo=ladder", "amo"),
        ("export colored-queens --format wcnf --encoding search=linear", "search"),
        ("bench queens --engine backtrack --encoding amo=ladder", "`amo`"),
        ("bench queens --count --solver-command true", "cannot count"),
    ] {
        assert_rejected(arguments, cause);
    }
}

#[test]
fn encodings_with_native_engine_select_proof_cnf() {
    let directory = TestDirectory::new();
    let read_clauses = |card: &str| {
        let options = format!("--engine backtrack --encoding card={card} --proof {card}");
        directory
            .run(&format!("solve queens -D n=6 --rule 'a1 in Q' {options}"))
            .assert_exit_code(0);
        let cnf = directory.read(&format!("{card}/problem.cnf"));
        cnf.lines().filter(|line| !line.starts_with('c')).count()
    };
    assert_ne!(read_clauses("sequential"), read_clauses("adder"));
}

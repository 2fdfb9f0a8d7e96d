//! Lists, dependent ranges and `--terms`.

use itertools::Itertools;

use crate::common::{TestDirectory, run};

#[test]
fn settings_expand_in_order() {
    for (settings, expected) in [
        ("-D m=3 -D n=4,1..2,4", "3x1 3x2 3x4"),
        ("-D m=1..3 -D n=2..m", "2x2 3x2 3x3"),
        ("-D m=2,3 -D n=m", "2x2 3x3"),
        ("-D 'n=max(m - 1, 1)..m' -D m=3", "3x2 3x3"),
    ] {
        let output = run(&format!("count knights-path {settings} --json")).assert_exit_code(0);
        let reports = output.parse_json_lines();
        let mut sizes = reports
            .iter()
            .map(|report| format!("{}x{}", report["params"]["m"], report["params"]["n"]));
        assert_eq!(sizes.join(" "), expected, "{settings}");
    }
}

#[test]
fn dependent_range_leaves_grid_cells_empty() {
    run("count knights-path -D m=3..4 -D n=m..5")
        .assert_exit_code(0)
        .assert_stdout_contains("m \\ n  3  4  5\n3      0  8  0\n4         0  82\n");
}

#[test]
fn invalid_settings_are_rejected() {
    for (settings, cause) in [
        ("-D n=1..m -D m=1..3", "depends on `m`"),
        ("-D n=n+1", "depends on `n`"),
        ("-D n=1..size", "size"),
        ("-D n=1..2..3", "not FIRST..LAST"),
        ("-D n=4,", "-D n"),
        ("-D m=1..2 -D n=3..m", "always empty"),
        ("-D m=1..2 -D n=1..m*1000000", "limit of 1000000"),
        ("-D n=3..4 --terms --json", "cannot be used with"),
    ] {
        let output = run(&format!("count knights-path {settings}")).assert_exit_code(2);
        assert_eq!(output.assert_stderr_contains(cause).stdout, "");
    }
}

#[test]
fn terms_are_printed_alone() {
    for (arguments, expected) in [
        ("count queens -D n=4,6,8", "2, 4, 92"),
        ("solve colored-queens -D n=1..4", "1, 3, 7, 12"),
        ("count kings -D n=1..3 --by 'count(K)'", "1, 1, 1, 4, 1, 9, 16, 8, 1"),
        ("count kings -D n=2 --by '2 * count(K) - 5'", "1, 0, 4"),
        ("count queens -D n=3..4 --by 'count(Q)'", "0, 2"),
        ("count knights-path -D m=3..4 -D n=3..m", "0, 8, 0"),
    ] {
        let output = run(&format!("{arguments} --terms")).assert_exit_code(0);
        assert_eq!(output.stdout, format!("{expected}\n"), "{arguments}");
    }
}

#[test]
fn terms_end_at_first_instance_without_term() {
    let directory = TestDirectory::new();
    directory.write("model.toml", "extends = 'queens'\nmaximize = 'count(Q)'");
    let output = directory.run("solve model.toml -D n=1..4 --terms").assert_exit_code(2);
    assert_eq!(output.assert_stderr_contains("before n=2").stdout, "1\n");

    let output = run("count queens -D n=26..27 --terms --time-limit 50ms").assert_exit_code(3);
    assert_eq!(output.assert_stderr_contains("before n=26").stdout, "");

    run("solve queens -D n=4..5 --terms").assert_exit_code(2).assert_stderr_contains("objective");
}

//! `--b-file`: merging terms into an existing file.

use std::fs;

use queenside::{BFile, ErrorKind, Model, Options, Report};

use crate::common::{CommandOutput, TestDirectory};

/// Runs `arguments` on a b-file with the contents `before`, and asserts its contents afterwards.
#[track_caller]
fn assert_merge(before: &str, arguments: &str, expected: &str) -> CommandOutput {
    let directory = TestDirectory::new();
    directory.write("b.txt", before);
    let output = directory.run(&format!("{arguments} --b-file b.txt"));
    assert_eq!(directory.read("b.txt"), expected, "{output:#?}");
    output
}

#[test]
fn terms_are_merged_and_comments_kept() {
    let before = "# A000170\n4 2\n# checked\n5 10\n\n# end\n";
    for (range, expected) in [
        ("6..7", "# A000170\n4 2\n# checked\n5 10\n6 4\n7 40\n\n# end\n"),
        ("2..3", "# A000170\n2 0\n3 0\n4 2\n# checked\n5 10\n\n# end\n"),
        ("3..6", "# A000170\n3 0\n4 2\n# checked\n5 10\n6 4\n\n# end\n"),
        ("4..4", before),
    ] {
        assert_merge(before, &format!("count queens -D n={range}"), expected).assert_exit_code(0);
    }
}

#[test]
fn formatting_of_existing_file_is_preserved() {
    for (before, expected) in [
        ("\u{feff}4 2\r\n", "\u{feff}4 2\r\n5 10\r\n"),
        ("  4\t+02  # known", "  4\t+02  # known\n5 10\n"),
        ("# title\r4 2\r", "# title\r4 2\r5 10\r"),
        ("# only a comment", "# only a comment\n4 2\n5 10\n"),
        ("3 0\n6 4\n", "3 0\n4 2\n5 10\n6 4\n"),
    ] {
        assert_merge(before, "count queens -D n=4..5", expected).assert_exit_code(0);
    }

    let directory = TestDirectory::new();
    fs::write(directory.get_path("b.txt"), b"# Latin-1: P\xf3lya\n").unwrap();
    directory.run("count queens -D n=4..4 --b-file b.txt").assert_exit_code(0);
    assert_eq!(fs::read(directory.get_path("b.txt")).unwrap(), b"# Latin-1: P\xf3lya\n4 2\n");
}

#[test]
fn contradiction_changes_nothing() {
    let before = "4 2\n5 11\n";
    assert_merge(before, "count queens -D n=1..7", before)
        .assert_exit_code(2)
        .assert_stderr_contains("b.txt:2: the computed a(5) = 10 contradicts the stored a(5) = 11");
}

#[test]
fn gap_and_invalid_file_are_rejected_before_search() {
    for (before, cause) in [
        ("4 2\n", "no term for n=5"),
        ("40 2\n", "no term for n=39"),
        ("28 1\nmy notes\n", "b.txt:2: not a b-file line"),
        ("28 1\n28 2\n", "b.txt:2: a(28) differs from line 1"),
    ] {
        assert_merge(before, "count queens -D n=29..30", before)
            .assert_exit_code(2)
            .assert_stderr_contains(cause);
    }
}

#[test]
fn term_after_infeasible_instance_is_an_error() {
    assert_merge("", "solve colored-queens -D n=1..3 --rule 'n != 2'", "1 1\n")
        .assert_exit_code(2)
        .assert_stderr_contains("would leave a gap");
}

fn count_queens(n: i64, options: &Options) -> Report {
    Model::load("queens").unwrap().set("n", n).unwrap().puzzle().unwrap().count(options).unwrap()
}

#[test]
fn interleaved_writers_keep_all_terms() {
    let (directory, options) = (TestDirectory::new(), Options::default());
    let mut writers = [0, 1].map(|_| BFile::new(&directory.get_path("b.txt"), "n"));
    for n in 3..=6 {
        writers[n as usize % 2].add(&count_queens(n, &options)).unwrap();
    }
    for writer in writers {
        writer.finish().unwrap();
    }
    assert_eq!(directory.read("b.txt"), "3 0\n4 2\n5 10\n6 4\n");
}

#[test]
fn library_rejects_gaps_and_shards() {
    let (directory, options) = (TestDirectory::new(), Options::default());
    directory.write("b.txt", "3 0\n");
    let open = || BFile::new(&directory.get_path("b.txt"), "n");
    assert_eq!(open().add(&count_queens(5, &options)).unwrap_err().kind(), ErrorKind::Input);

    let sharded = Options { shard: "1/2".parse().ok(), ..Options::default() };
    assert_eq!(open().add(&count_queens(4, &sharded)).unwrap_err().kind(), ErrorKind::Input);

    let stopped = Options::default();
    stopped.stop.raise();
    let mut b_file = open();
    b_file.add(&count_queens(30, &stopped)).unwrap();
    b_file.add(&count_queens(5, &options)).unwrap();
    assert_eq!(b_file.finish().unwrap_err().kind(), ErrorKind::Stopped);
    assert_eq!(directory.read("b.txt"), "3 0\n");
}

/// Runs a command that must exit with `code`, and returns its b-file if it wrote one.
#[track_caller]
fn run_with_b_file(arguments: &str, code: i32) -> Option<String> {
    let directory = TestDirectory::new();
    directory.run(&format!("{arguments} --b-file b.txt")).assert_exit_code(code);
    std::fs::read_to_string(directory.get_path("b.txt")).ok()
}

#[test]
fn b_file_lists_optima_or_counts() {
    assert_eq!(
        run_with_b_file("solve colored-queens -D n=1..4", 0).unwrap(),
        "1 1\n2 3\n3 7\n4 12\n"
    );
    assert_eq!(run_with_b_file("count queens -D n=3..5", 0).unwrap(), "3 0\n4 2\n5 10\n");
}

#[test]
fn b_file_omits_unproven_terms() {
    assert_eq!(run_with_b_file("solve colored-queens -D n=29..30 --time-limit 200ms", 3), None);
    assert_eq!(run_with_b_file("count queens -D n=29..30 --time-limit 200ms", 3), None);
}

#[test]
fn b_file_requires_consecutive_range_and_numeric_result() {
    for arguments in ["count queens", "count queens -D n=4,6", "solve queens -D n=4..5"] {
        assert_eq!(run_with_b_file(arguments, 2), None);
    }
}

#[test]
fn triangle_is_merged_by_rows() {
    let by_kings = "count kings --by 'count(K)' -D n=1..";
    let two_rows = "1 1\n2 1\n3 1\n4 4\n";
    assert_merge("", &format!("{by_kings}2"), two_rows).assert_exit_code(0);
    let three_rows = format!("{two_rows}5 1\n6 9\n7 16\n8 8\n9 1\n");
    assert_merge(two_rows, &format!("{by_kings}3"), &three_rows).assert_exit_code(0);
    assert_merge("", "count knights-path -D m=3..4 -D n=3..m", "3 0\n4 8\n5 0\n")
        .assert_exit_code(0);
}

#[test]
fn triangle_must_start_at_first_row() {
    let first_row = "1 1\n2 1\n";
    assert_merge(first_row, "count kings --by 'count(K)' -D n=3..4", first_row)
        .assert_exit_code(2)
        .assert_stderr_contains("starts at the index 1");
}

#[test]
fn triangle_ends_at_failed_instance() {
    // The board of m=2, n=0 is an error, and the later terms would have wrong indices.
    assert_merge("", "count knights-path -D m=1..2 -D n=4-2*m..2", "1 0\n")
        .assert_exit_code(2)
        .assert_stderr_contains("a(2) is not proven");
}

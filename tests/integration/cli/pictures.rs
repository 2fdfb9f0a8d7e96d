//! `--highlight`, `--fen`, and the captions and formats of `--image`.

use super::support::list_names;
use crate::common::{TestDirectory, run};

const FIXED_QUEENS: &str = "queens -D n=4 --rule 'c1 in Q'";

#[test]
fn highlight_is_evaluated_on_each_solution() {
    let output = run("solve queens -D n=4 --all --highlight 'Q & col(1)'").assert_exit_code(0);
    assert_eq!(output.stdout.matches('<').count(), 2);
    output.assert_stdout_contains("2 <Q> .").assert_stdout_contains("3 <Q> .");
}

#[test]
fn image_has_caption_with_parameters_and_result() {
    let directory = TestDirectory::new();
    directory.write("board.txt", "a1");
    for (arguments, exit_code, caption) in [
        ("solve colored-queens -D n=3", 0, "n = 3: optimal, objective 7"),
        ("solve queens -D n=4 --highlight dark", 0, "n = 4: solved; highlighted: dark"),
        ("check queens -D n=4 board.txt", 1, "n = 4: invalid"),
    ] {
        for name in ["board.svg", "board.tex"] {
            directory.run(&format!("{arguments} --image {name}")).assert_exit_code(exit_code);
            assert!(directory.read(name).contains(caption), "{arguments} --image {name}");
        }
        assert!(directory.read("board.tex").contains(r"\begin{tikzpicture}"));
    }
}

#[test]
fn fen_output_passes_check() {
    let directory = TestDirectory::new();
    let output = run(&format!("solve {FIXED_QUEENS} --fen")).assert_exit_code(0);
    directory.write("board.txt", &output.assert_stdout_contains("\n1Q2/3Q/Q3/2Q1\n").stdout);
    directory.run(&format!("check {FIXED_QUEENS} board.txt")).assert_exit_code(0);
}

#[test]
fn invalid_picture_options_fail_before_search() {
    for (arguments, cause) in [
        ("solve queens --highlight 'count(Q)' --image board.svg", "--highlight"),
        ("solve queens --highlight K", "--highlight"),
        ("solve queens --highlight Q --json", "needs --image"),
        ("solve queens --highlight Q --image replay.html", "--highlight"),
        ("solve knights-tour --fen", "FEN cannot hold this board"),
    ] {
        let directory = TestDirectory::new();
        let output = directory.run(arguments).assert_exit_code(2).assert_stderr_contains(cause);
        assert_eq!(output.stdout, "", "{arguments}");
        assert_eq!(list_names(&directory, ""), [""; 0], "{arguments}");
    }
}

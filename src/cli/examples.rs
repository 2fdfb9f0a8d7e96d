//! The examples that `--help` and the manual page show.

pub const START: &str = "Examples:
  queenside crosscheck queens
  queenside models
  queenside solve --help";

pub const SOLVE: &str = "Examples:
  queenside solve queens -D n=12 --rule 'a1 in Q'
  queenside solve colored-queens -D n=1..6
  queenside solve star-battle --solutions 2
  queenside solve knights-tour --image tour.svg
  queenside solve queens --highlight 'Q & dark' --image queens.tex
  queenside solve peaceable-queens -D n=5 --fen";

pub const COUNT: &str = "Examples:
  queenside count queens -D n=4..10 --distinct
  queenside count kings -D n=4 --by 'count(K)'
  queenside count kings -D n=1..3 --by 'count(K)' --terms
  queenside count knights-tour -D n=6
  queenside count knights-path -D m=3..4 -D n=m..5";

pub const SAMPLE: &str = "Examples:
  queenside sample queens --solutions 3 --seed 7
  queenside sample knights-tour -D n=6 --image tour.svg";

pub const GENERATE: &str = "Examples:
  queenside generate queens --seed 1 -o puzzle.toml
  queenside generate queens -D n=9 --clues regions -o puzzle.toml --image puzzle.png
  queenside generate star-battle --clues regions --puzzles 7 -o week.toml";

pub const CROSSCHECK: &str = "Examples:
  queenside crosscheck queens
  queenside crosscheck queens -D n=6 --count
  queenside crosscheck queen-domination -D n=4";

pub const CHECK: &str = "Examples:
  queenside solve colored-queens -D n=5 > board.txt
  queenside check colored-queens -D n=5 board.txt
  echo b1 d2 a3 c4 | queenside check queens -D n=4 -
  echo 2 4 1 3 | queenside check queens -D n=4 - --image board.svg";

pub const EXPORT: &str = "Examples:
  queenside export queens -D n=20 -o queens.cnf
  queenside export colored-queens --format wcnf -o colored.wcnf
  queenside export queen-domination --bound 5 --encoding amo=ladder > five.cnf";

pub const DECODE: &str = "Examples:
  queenside export queens -o queens.cnf
  cadical queens.cnf | queenside decode queens.cnf -
  queenside decode queens.cnf answer.txt --image board.svg";

pub const BENCH: &str = "Examples:
  queenside bench queens -D n=10..11 --encoding amo=all
  queenside bench knights-tour -D n=6,8,10 --encoding connect=lazy,crt --html tours.html
  queenside bench queens -D n=8..10 --count --engine sat,backtrack --csv counts.csv
  queenside bench colored-queens --solver cadical --solver-command 'kissat -q'
  queenside bench suite.toml --time-limit 10s";

pub const MERGE: &str = "Examples:
  queenside count queens -D n=10 --shard 1/2 --json > part1.json
  queenside count queens -D n=10 --shard 2/2 --json > part2.json
  queenside merge part1.json part2.json
  cat part*.json | queenside merge - --json";

pub const SERVE: &str = "Examples:
  queenside serve
  queenside serve --port 0 --time-limit 5m --memory-limit 1GiB";

pub const MODELS: &str = "Examples:
  queenside models
  queenside models queens > mine.toml
  queenside models torus-queens | queenside count - -D n=5";

pub const ENCODINGS: &str = "Examples:
  queenside encodings
  queenside encodings --json
  queenside solve queens --encoding amo=ladder";

pub const SCHEMA: &str = "Examples:
  queenside schema
  queenside schema > model.schema.json";

pub const COMPLETIONS: &str = "Examples:
  queenside completions bash > ~/.local/share/bash-completion/completions/queenside
  queenside completions fish > ~/.config/fish/completions/queenside.fish
  queenside completions zsh > ~/.zfunc/_queenside";

pub const MAN: &str = "Examples:
  queenside man | man -l -
  queenside man > ~/.local/share/man/man1/queenside.1";

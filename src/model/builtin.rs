//! The models that are compiled in, from `models/`.

use crate::util::error::Error;

macro_rules! models {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../models/", $name, ".toml")))),*]
    };
}

/// Each name with its file, in the order that `queenside models` lists them.
pub const MODELS: &[(&str, &str)] = models![
    "queens",
    "queens-completion",
    "amazons",
    "semi-queens",
    "torus-queens",
    "queens-and-pawns",
    "kings",
    "queen-domination",
    "knight-domination",
    "connected-domination",
    "exact-attacks",
    "biggest-army",
    "weighted-rooks",
    "colored-queens",
    "peaceable-queens",
    "queen-coloring",
    "no-three-in-line",
    "saturated-lines",
    "costas",
    "star-battle",
    "knights-tour",
    "knights-path",
    "open-tour",
    "symmetric-tour",
    "leaper-tour",
    "ring-tour",
    "corner-to-corner",
    "uncrossed-path",
    "fewest-turns",
    "number-path",
    "magic-rows",
    "magic-tour",
    "magic-knight",
];

pub fn report_unknown(name: &str, prefix: &str) -> Error {
    Error::input(format!("{prefix} named `{name}`"))
        .help("`queenside models` lists the built-in ones; a file's name ends in .toml")
        .suggest(name, MODELS.iter().map(|&(name, _)| name))
}

/// Rules of built-in models as files of format version 1 store them, each with its equivalent today.
pub const REWRITTEN_RULES: [(&str, &str); 1] = [(
    "\"for s in empty: sum(line in rows, cols, diagonals: count(s & line) * (count(P & line) == 2)) >= 1\"",
    "\"for s in empty: exists line in rows, cols, diagonals where s in line: count(P & line) == 2\"",
)];

//! Imports are acyclic and layered, so that the checker and the solvers stay independent.

mod import_graph;
mod parser;

use std::collections::BTreeMap;
use std::fs;

use itertools::Itertools;

use self::import_graph::ImportGraph;
use self::parser::parse_file;
use crate::common::get_repository_path;

/// Each layer may use only those before it.
const LAYERS: [&str; 18] = [
    "util",
    "board",
    "model",
    "check",
    "draw",
    "ground",
    "analysis",
    "symmetry",
    "encode",
    "format",
    "search",
    "bounds",
    "solvers",
    "portfolio",
    "api",
    "bench",
    "playground",
    "cli",
];

/// Forbids some of the imports that [`LAYERS`] allows.
struct Restriction {
    /// Prefixes of the file names that it applies to.
    importers: &'static [&'static str],
    /// Prefixes of the file names that are exempt.
    exceptions: &'static [&'static str],
    forbidden_layers: &'static [&'static str],
}

const RESTRICTIONS: [Restriction; 5] = [
    // The checker shares no code with the pipeline whose results it verifies.
    Restriction {
        importers: &["draw/", "ground/", "analysis/", "encode/"],
        exceptions: &[],
        forbidden_layers: &["check"],
    },
    Restriction {
        importers: &[""],
        exceptions: &["bench/", "playground/", "cli/"],
        forbidden_layers: &["draw"],
    },
    // The backtracker is the reference solver of `crosscheck`.
    Restriction {
        importers: &["solvers/backtrack/"],
        exceptions: &["solvers/backtrack/classic.rs", "solvers/backtrack/symmetric.rs"],
        forbidden_layers: &["analysis", "symmetry", "bounds"],
    },
    // Native solvers use no encoder.
    Restriction {
        importers: &["bounds/", "solvers/"],
        exceptions: &[
            "bounds/linear/",
            "solvers/branch/",
            "solvers/relaxation/",
            "solvers/encoded",
            "solvers/external/",
            "solvers/ilp/",
            "solvers/lns/",
            "solvers/local/",
            "solvers/restricted/",
            "solvers/tour_search/",
            "solvers/sat/",
        ],
        forbidden_layers: &["encode"],
    },
    Restriction {
        importers: &["playground/"],
        exceptions: &[],
        forbidden_layers: &["ground", "analysis", "encode", "bounds", "solvers"],
    },
];

/// The text of each Rust file, by its path relative to `src`.
fn read_sources() -> BTreeMap<String, String> {
    let (mut sources, mut directories) = (BTreeMap::new(), vec![String::new()]);
    while let Some(directory) = directories.pop() {
        for entry in fs::read_dir(get_repository_path("src").join(&directory)).unwrap() {
            let entry = entry.unwrap();
            let file_name = format!("{directory}{}", entry.file_name().to_string_lossy());
            if entry.path().is_dir() {
                directories.push(file_name + "/");
            } else if file_name.ends_with(".rs") {
                sources.insert(file_name, fs::read_to_string(entry.path()).unwrap());
            }
        }
    }
    sources
}

/// The index in [`LAYERS`], or `None` for a crate root.
fn get_layer_index(file_name: &str) -> Option<usize> {
    match file_name.split(['/', '.']).next().unwrap() {
        "lib" | "main" => None,
        layer => {
            let index = LAYERS.iter().position(|&name| name == layer);
            Some(index.unwrap_or_else(|| panic!("`{layer}` is missing from LAYERS")))
        }
    }
}

fn is_import_allowed(importer: &str, imported: &str) -> bool {
    let (Some(importer_index), Some(imported_index)) =
        (get_layer_index(importer), get_layer_index(imported))
    else {
        return true;
    };
    let has_prefix = |prefixes: &[&str]| prefixes.iter().any(|prefix| importer.starts_with(prefix));
    let is_restricted = RESTRICTIONS.iter().any(|restriction| {
        has_prefix(restriction.importers)
            && !has_prefix(restriction.exceptions)
            && restriction.forbidden_layers.contains(&LAYERS[imported_index])
    });
    imported_index == importer_index || (imported_index < importer_index && !is_restricted)
}

fn build_graph(sources: &[(&str, &str)]) -> ImportGraph {
    let sources = sources.iter().map(|&(name, text)| (name.to_string(), text.to_string()));
    ImportGraph::new(&sources.collect())
}

#[test]
fn imports_respect_layers() {
    let graph = ImportGraph::new(&read_sources());
    assert!(graph.list_edges().contains(&("check/mod.rs", "model/puzzle.rs")));
    let violations = graph
        .list_edges()
        .filter(|&(importer, imported)| !is_import_allowed(importer, imported))
        .map(|(importer, imported)| format!("src/{importer} uses src/{imported}"))
        .join("\n");
    assert!(violations.is_empty(), "forbidden imports:\n{violations}");
}

#[test]
fn imports_are_acyclic() {
    let graph = ImportGraph::new(&read_sources());
    let cycles = graph.find_cycles().iter().map(|cycle| cycle.join(" -> ")).join("\n");
    assert!(cycles.is_empty(), "import cycles:\n{cycles}");
}

#[test]
fn library_does_not_print() {
    for (file_name, text) in read_sources() {
        if file_name.starts_with("cli/") || file_name == "main.rs" {
            continue;
        }
        for (previous, name, next) in parse_file(&text).tokens.iter().tuple_windows() {
            let is_output = match name.as_str() {
                "print" | "println" | "eprint" | "eprintln" | "dbg" => next == "!",
                // The methods of `Command` only configure a child process.
                "stdout" | "stderr" => next == "(" && previous != ".",
                _ => false,
            };
            assert!(!is_output, "src/{file_name} calls `{name}`");
        }
    }
}

#[test]
fn layer_rules_reject_forbidden_imports() {
    for (importer, imported) in [
        ("check/mod.rs", "ground/mod.rs"),
        ("check/mod.rs", "analysis/mod.rs"),
        ("search/mod.rs", "solvers/mod.rs"),
        ("solvers/sat/mod.rs", "portfolio/mod.rs"),
        ("solvers/sat/mod.rs", "api/mod.rs"),
        ("solvers/rows/mod.rs", "encode/mod.rs"),
        ("solvers/backtrack/tour.rs", "bounds/mod.rs"),
    ] {
        assert!(!is_import_allowed(importer, imported), "{importer} uses {imported}");
    }
    assert!(is_import_allowed("solvers/backtrack/classic.rs", "analysis/mod.rs"));
}

#[test]
fn paths_resolve_to_defining_files() {
    let user = r#"
        use crate::{a::{self, Renamed}, Grouped};
        use itertools::Itertools;
        // crate::a::unused::Comment
        const TEXT: [&str; 1] = ["\" crate::a::unused::Text"];
        fn call<'a>(_: char) { call('"'); a::inline::call(); }
        mod tests { use super::super::a::nested::Item; }
    "#;
    let graph = build_graph(&[
        ("lib.rs", "pub use a::Grouped;"),
        ("a/mod.rs", "pub use glob::*; use self::alias::Original as Renamed;"),
        ("a/alias.rs", "pub struct Original;"),
        ("a/glob.rs", "pub struct Grouped;"),
        ("a/inline.rs", "pub fn call() {}"),
        ("a/nested.rs", "pub struct Item;"),
        ("a/unused.rs", ""),
        ("user.rs", user),
        ("main.rs", ""),
        ("cli/mod.rs", "use queenside::Grouped;"),
    ]);
    let expected = ["a/alias.rs", "a/glob.rs", "a/inline.rs", "a/mod.rs", "a/nested.rs"];
    assert_eq!(graph.imports["user.rs"].iter().collect_vec(), expected);
    assert_eq!(graph.imports["cli/mod.rs"].iter().collect_vec(), ["a/glob.rs"]);
}

#[test]
fn cycle_through_reexport_is_detected() {
    let find_cycles = |third_file: &str| {
        let graph = build_graph(&[
            ("main.rs", "mod cli;"),
            ("cli/mod.rs", "use first::First; pub use second::Second; pub struct Shared;"),
            ("cli/first.rs", "use super::{Second, Shared}; pub struct First;"),
            ("cli/second.rs", "pub struct Second(crate::cli::third::Third);"),
            ("cli/third.rs", third_file),
        ]);
        graph.find_cycles().iter().map(|cycle| cycle.join(" ")).collect_vec()
    };
    assert!(find_cycles("use super::*; pub struct Third(Shared);").is_empty());
    assert_eq!(
        find_cycles("use super::*; pub struct Third(First);"),
        ["cli/first.rs cli/second.rs cli/third.rs"]
    );
}

//! The library refuses an option that it would ignore.

use queenside::{Encodings, Engine, ErrorKind, Model, Options, Strategy};

#[test]
fn unused_options_are_input_errors() {
    let puzzle = Model::load("queens").unwrap().puzzle().unwrap();
    let directory = crate::common::TestDirectory::new();
    let default = Options::default;
    let checkpoint = Options { checkpoint: Some(directory.get_path("saved.json")), ..default() };
    let shard = Options { shard: "1/2".parse().ok(), ..default() };
    let encodings = Encodings::default().with("amo=ladder").unwrap();
    let solver_command = Some(vec!["cadical".to_string()]);
    let errors = [
        puzzle.sample(1, &checkpoint).err(),
        puzzle.solutions(&checkpoint).err(),
        puzzle.crosscheck(false, &checkpoint).err(),
        puzzle.trace(&checkpoint).err(),
        puzzle.solutions(&shard).err(),
        puzzle.crosscheck(true, &shard).err(),
        puzzle.crosscheck(true, &Options { strategy: Some(Strategy::Classic), ..default() }).err(),
        puzzle.trace(&Options { engine: Engine::Sat, ..default() }).err(),
        puzzle.solve(&Options { engine: Engine::Backtrack, encodings, ..default() }).err(),
        puzzle.solve(&Options { engine: Engine::Ilp, encodings, ..default() }).err(),
        puzzle.solve(&Options { engine: Engine::Ilp, solver_command, ..default() }).err(),
    ];
    for (index, error) in errors.into_iter().enumerate() {
        assert_eq!(error.map(|error| error.kind()), Some(ErrorKind::Input), "case {index}");
    }
    assert!(!directory.get_path("saved.json").exists());
}

//! The queries behind the Watch and Pose tabs, and replay files.

use serde_json::json;

use super::client::{Playground, make_model};
use crate::common::TestDirectory;

#[test]
fn next_command_stops_at_first_solution() {
    let playground = Playground::start("");
    let solution = playground.read_solutions(playground.start_search(), "next", 1).remove(0);
    assert_eq!((&solution["distinct"], &solution["moves"]), (&json!(true), &json!(981)));
}

#[test]
fn errors_name_no_option_and_no_json_type() {
    let playground = Playground::start("");
    let text = make_model("colored-queens", 4);
    for (params, query, expected) in [
        (json!({ "n": 1e30 }), json!("scene"), "`n` must be a whole number"),
        (json!({ "n": null }), json!("scene"), "`n` must be a whole number"),
        (json!({ "n": i64::MIN }), json!("scene"), ""),
        (json!({}), json!({ "export": { "format": "dimacs" } }), "cannot hold an objective"),
        (json!({}), json!("construct"), "the construct engine takes"),
    ] {
        let request = json!({ "name": "mine", "text": text, "params": params, "query": query });
        let error = playground.post("/jobs/", &request).read_field("error");
        let message = error["message"].as_str().unwrap();
        assert!(message.contains(expected), "{message}");
        assert!(["--", "-D", "i64"].iter().all(|word| !message.contains(word)), "{message}");
    }
}

#[test]
fn value_of_the_wrong_type_is_reported_in_the_manuals_terms() {
    Playground::start("")
        .start_job("extends = 'queens'\nrules = 3", json!("scene"))
        .assert_error_contains("line 2: expected a list, found integer `3`");
}

#[test]
fn count_returns_a_board_with_its_reported_objective() {
    let playground = Playground::start("");
    let model = make_model("queen-domination", 5);
    let result = playground.start_job(&model, json!("count")).read_field("result");
    assert_eq!(result["reports"][0]["objective"], 3);
    assert_eq!(result["placement"][0].as_array().unwrap().len(), 3);
}

#[test]
fn scene_has_givens_and_omits_a_huge_drawing() {
    let playground = Playground::start("");
    let get_scene = |text: &str| playground.start_job(text, json!("scene")).read_field("result");
    let scene = get_scene("extends = 'queens-completion'\nrules = ['a1 in empty', 'not b1 in Q']");
    let givens = json!({ "pieces": [[[2, 4], [4, 5]]], "blocked": [[1, 1], [2, 1]] });
    assert_eq!(scene["givens"], givens);
    assert_eq!(get_scene("extends = 'costas'")["can_construct"], false);
    let scene = get_scene(&make_model("queens", 1_000_000));
    assert_eq!((&scene["drawing"], &scene["can_construct"]), (&json!(null), &json!(true)));
}

#[test]
fn error_range_uses_utf16_offsets() {
    let playground = Playground::start("");
    let text = "title = '♛'\nextends = 'queens'\nrules = ['a1 in Z']";
    let offset = text.chars().position(|c| c == 'Z').unwrap();
    assert_eq!(
        playground.start_job(text, json!("scene")).read_field("error")["range"],
        json!([offset, offset + 1])
    );
}

#[test]
fn replay_is_standalone_and_reports_truncation() {
    let directory = TestDirectory::new();
    directory.write("mine.toml", "extends = 'queens'\ntitle = '</script><b>'");
    directory
        .run("solve mine.toml -D n=4 --image search.html")
        .assert_exit_code(0)
        .assert_stderr_contains("the whole search");
    let page = directory.read("search.html");
    assert!(!page.contains("</script><b>") && !page.contains("src="));
    directory
        .run("solve queens --image search.html --steps 10")
        .assert_exit_code(0)
        .assert_stderr_contains("the first 10 steps");
    directory
        .run("crosscheck queens -D n=4 --image other.html")
        .assert_exit_code(2)
        .assert_stderr_contains("only `solve`");
}

#[test]
fn every_query_supports_definitions_data_and_connectivity() {
    let playground = Playground::start("");
    let model = r#"
        board = { size = 3 }
        pieces = { K = "ride(0, 1, 2)" }
        define = { "has_size(k)" = "count(K) == k" }
        data = { sizes = [2], weights = ". . .\n. 5 .\n. . ." }
        rules = ["has_size(sizes[1]) and connected(K, wazir)", "not weights[K] == 0"]
    "#;
    let run_query = |query| playground.start_job(model, query).read_field("result");
    assert!(run_query(json!("scene"))["drawing"]["svg"].as_str().unwrap().contains("id=\"clues\""));
    assert_eq!(run_query(json!("solve"))["reports"][0]["status"], "solved");
    assert_eq!(run_query(json!("count"))["reports"][0]["count"], "4");
    assert_eq!(run_query(json!("crosscheck"))["agreement"]["agree"], true);
    assert!(
        run_query(json!({ "export": { "format": "dimacs" } })).as_str().unwrap().contains("p cnf")
    );

    let search = playground.start_job(model, json!({ "search": null }));
    let solutions = playground.read_solutions(search, "all", 4);
    let distinct_flags: Vec<_> = solutions.iter().map(|frame| frame["distinct"].clone()).collect();
    assert_eq!(distinct_flags, [true, false, false, false]);
}

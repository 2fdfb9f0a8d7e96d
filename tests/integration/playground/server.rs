//! The HTTP server: its routes, its access checks and the limits of its jobs.

use std::io::Read;
use std::net::TcpStream;

use queenside::Model;
use serde_json::json;

use super::client::{Playground, Response, make_model};
use crate::common::{TestDirectory, run};

#[test]
fn server_binds_loopback_and_serves_only_assets() {
    let playground = Playground::start("");
    assert!(playground.host.starts_with("127.0.0.1:"));
    let page = playground.send_empty("GET /", "");
    assert_eq!(page.status, 200);
    assert!(page.head.iter().any(|line| line.contains("default-src 'self'")));
    for start in ["GET /Cargo.toml", "GET /../Cargo.toml", "GET /jobs/", "PUT /"] {
        assert_eq!(playground.send_empty(start, "").status, 404, "{start}");
    }
    let port = playground.host.rsplit(':').next().unwrap();
    run(&format!("serve --port {port}"))
        .assert_exit_code(2)
        .assert_stderr_contains("cannot listen");
}

#[test]
fn head_request_gets_only_the_headers() {
    let playground = Playground::start("");
    for (path, expected_status) in [("/", 200), ("/main.js", 200), ("/missing", 404)] {
        let response = playground.send_empty(&format!("HEAD {path}"), "");
        assert_eq!(response.status, expected_status);
        assert_eq!(response.head, playground.send_empty(&format!("GET {path}"), "").head);
        assert_eq!(response.read_body(), "");
    }
}

#[test]
fn connections_past_the_limit_are_closed() {
    let playground = Playground::start("");
    let connect = || TcpStream::connect(&playground.host).unwrap();
    let idle_connections: Vec<TcpStream> = (0..64).map(|_| connect()).collect();
    assert_eq!(connect().read(&mut [0]).unwrap(), 0, "the 65th connection got a response");

    // The last accepted connection is served until its request times out.
    let mut response = String::new();
    (&idle_connections[63]).read_to_string(&mut response).unwrap();
    assert!(response.starts_with("HTTP/1.1 408"), "{response}");
}

#[test]
fn cross_origin_requests_are_rejected() {
    let playground = Playground::start("");
    let get_status =
        |host: &str| playground.send(&format!("GET / HTTP/1.1\r\nHost: {host}\r\n\r\n")).status;
    let with_hostname = |name| playground.host.replace("127.0.0.1", name);
    // A forwarded port differs from the server's own.
    for host in [&with_hostname("localhost"), "127.0.0.1:1", "localhost", "[::1]:9000"] {
        assert_eq!(get_status(host), 200, "{host}");
    }
    for host in [
        with_hostname("foreign.test"),
        with_hostname("localhost.foreign.test"),
        "localhost:1.foreign.test".into(),
    ] {
        assert_eq!(get_status(&host), 403, "{host}");
    }
    assert_eq!(playground.send("GET / HTTP/1.0\r\n\r\n").status, 403);

    let get_origin_status = |origin: &str| {
        playground.send_empty("POST /jobs/", &format!("Origin: {origin}\r\n")).status
    };
    assert_eq!(get_origin_status(&format!("http://{}", playground.host)), 200);
    for origin in ["http://foreign.test", "http://127.0.0.1:1", "null"] {
        assert_eq!(get_origin_status(origin), 403, "{origin}");
    }
}

#[test]
fn oversized_truncated_and_malformed_requests_are_rejected() {
    let playground = Playground::start("");
    let get_status = |headers: &str| playground.send_empty("POST /jobs/", headers).status;
    assert_eq!(get_status("Content-Length: 5000000\r\n"), 413);
    assert_eq!(get_status(&format!("Cookie: {}\r\n", "x".repeat(40_000))), 431);
    assert_eq!(get_status("Content-Length: -1\r\n"), 400);
    assert_eq!(get_status("Content-Length: 10\r\n"), 408);
    assert_eq!(playground.post("/jobs/1", &json!("unknown-command")).status, 400);
    assert_eq!(playground.post("/jobs/1", &json!("halt")).status, 404);
}

#[test]
fn request_cannot_name_files_or_commands() {
    let (playground, directory) = (Playground::start(""), TestDirectory::new());
    let queens = Model::built_in_text("queens").unwrap();
    directory.write("base.toml", queens);
    let text = format!("extends = '{}'", directory.get_path("base.toml").display());
    playground.start_job(&text, json!("solve")).assert_error_contains("only a built-in model");
    for (key, value) in [
        ("solver_command", json!(["true"])),
        ("checkpoint", json!(directory.get_path("checkpoint.json"))),
    ] {
        let mut request = json!({ "name": "mine", "text": queens, "query": "solve" });
        request[key] = value;
        playground.post("/jobs/", &request).assert_error_contains("unknown field");
    }
}

#[test]
fn jobs_are_limited_and_end_on_disconnect() {
    let playground = Playground::start("");
    let mut searches: Vec<Response> = (0..4).map(|_| playground.start_search()).collect();
    assert_eq!(playground.start_search().status, 429);
    let mut scene = playground.start_job(&make_model("queens", 5), json!("scene"));
    assert_eq!(scene.read_field("result")["cols"], 5);

    let id = searches.remove(0).read_field("job");
    let successor = playground.start_search();
    assert_eq!(successor.status, 200);
    assert_eq!(
        playground.post(&format!("/jobs/{}", id.as_str().unwrap()), &json!("all")).status,
        404
    );
}

#[test]
fn job_reports_and_ends_at_time_limit() {
    let playground = Playground::start("--time-limit 300ms");
    let mut count = playground.start_job(&make_model("queens", 24), json!("count"));
    assert_eq!(count.read_field("result")["reports"][0]["status"], "unknown");
    count.assert_error_contains("time limit");
    playground.start_search().assert_error_contains("time limit");
}

#[test]
#[cfg(target_os = "linux")]
fn job_is_refused_at_memory_limit() {
    let playground = Playground::start("--memory-limit 32MiB");
    playground
        .start_job(&make_model("queens", 1000), json!({ "export": { "format": "dimacs" } }))
        .assert_error_contains("more memory");
}

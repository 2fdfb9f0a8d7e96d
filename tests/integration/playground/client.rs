//! Starts a playground server and sends it raw HTTP requests.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::common::{TIMEOUT, build_command};

/// A server on a free port, killed on drop.
pub struct Playground {
    server: Child,
    pub host: String,
}

impl Playground {
    pub fn start(options: &str) -> Self {
        let mut command = build_command(&format!("serve --port 0 {options}"));
        let server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (mut playground, mut url) = (Self { server, host: String::new() }, String::new());
        BufReader::new(playground.server.stdout.take().unwrap()).read_line(&mut url).unwrap();
        playground.host = url.trim().trim_start_matches("http://").trim_end_matches('/').into();
        playground
    }

    pub fn send(&self, request: &str) -> Response {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut body = BufReader::new(stream);
        let lines = body.by_ref().lines().map(Result::unwrap);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        Response { status: head[0][9..12].parse().unwrap(), head, body }
    }

    /// A request with no body, with a valid `Host`.
    pub fn send_empty(&self, request_line: &str, headers: &str) -> Response {
        self.send(&format!("{request_line} HTTP/1.1\r\nHost: {}\r\n{headers}\r\n", self.host))
    }

    pub fn post(&self, path: &str, body: &Value) -> Response {
        let (host, body) = (&self.host, body.to_string());
        let headers = format!("Host: {host}\r\nContent-Length: {}", body.len());
        self.send(&format!("POST {path} HTTP/1.1\r\n{headers}\r\n\r\n{body}"))
    }

    pub fn start_job(&self, text: &str, query: Value) -> Response {
        self.post("/jobs/", &json!({ "name": "mine", "text": text, "query": query }))
    }

    /// The next `count` solution frames of `search`. Sends `command` for each batch.
    pub fn read_solutions(&self, mut search: Response, command: &str, count: usize) -> Vec<Value> {
        let path = format!("/jobs/{}", search.read_field("job").as_str().unwrap());
        let mut solutions = Vec::new();
        let mut is_paused = true;
        while solutions.len() < count {
            if is_paused {
                assert_eq!(self.post(&path, &json!(command)).status, 200);
            }
            let frame = search.read_message("event");
            is_paused = frame["event"] == "pause";
            if frame["event"] == "solution" {
                solutions.push(frame);
            }
        }
        solutions
    }

    /// Starts a search job, which waits for commands.
    pub fn start_search(&self) -> Response {
        self.start_job(&make_model("queens", 8), json!({ "search": "classic" }))
    }
}

impl Drop for Playground {
    fn drop(&mut self) {
        drop(self.server.kill().and_then(|()| self.server.wait()));
    }
}

pub struct Response {
    pub status: u16,
    pub head: Vec<String>,
    body: BufReader<TcpStream>,
}

impl Response {
    /// The value of `key` in the next line that has it.
    #[track_caller]
    pub fn read_field(&mut self, key: &str) -> Value {
        self.read_message(key)[key].take()
    }

    pub fn read_body(mut self) -> String {
        let mut body = String::new();
        self.body.read_to_string(&mut body).unwrap();
        body
    }

    /// The next line that has `key`.
    #[track_caller]
    pub fn read_message(&mut self, key: &str) -> Value {
        let mut skipped_lines = Vec::new();
        for line in self.body.by_ref().lines().map(Result::unwrap) {
            match serde_json::from_str::<Value>(&line) {
                Ok(message) if message.get(key).is_some() => return message,
                _ => skipped_lines.push(line),
            }
        }
        panic!("no `{key}` in {skipped_lines:#?}");
    }

    #[track_caller]
    pub fn assert_error_contains(mut self, expected: &str) {
        let error = self.read_field("error");
        assert!(error["message"].as_str().unwrap().contains(expected), "{error}");
    }
}

/// The text of a model that extends `base` with size `n`.
pub fn make_model(base: &str, n: u32) -> String {
    format!("extends = \"{base}\"\nparams = {{ n = {n} }}")
}

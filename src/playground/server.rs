//! Listens on loopback, and routes requests.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::assets;
use super::http::{self, HttpError, HttpRequest};
use super::jobs::{JobPool, Workers};
use crate::util::error::{Error, Result};

/// Connections beyond this limit are closed without a response.
const MAX_CONNECTIONS: usize = 64;
/// How long a client may leave a response unread. Browsers wake a hidden tab once a minute.
const WRITE_TIMEOUT: Duration = Duration::from_secs(120);

/// The playground's web server.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    jobs: Arc<JobPool>,
}

impl Server {
    /// Opens a port on loopback. Port 0 selects any free port.
    pub fn bind(port: u16, workers: Workers) -> Result<Self> {
        let make_error = |error: std::io::Error| {
            Error::input(format!("cannot listen on port {port}: {error}"))
                .help("choose another with `--port`; 0 takes any free one")
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(make_error)?;
        let address = listener.local_addr().map_err(make_error)?;
        Ok(Self { listener, address, jobs: Arc::new(JobPool::new(workers)) })
    }

    /// The URL of the page.
    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// Serves requests until the process exits.
    pub fn run(self) {
        for stream in self.listener.incoming().filter_map(Result::ok) {
            // Each connection holds one reference.
            if Arc::strong_count(&self.jobs) > MAX_CONNECTIONS {
                continue;
            }
            let jobs = Arc::clone(&self.jobs);
            // An I/O error on a connection cannot be reported to its client.
            drop(thread::Builder::new().spawn(move || {
                stream.set_nodelay(true)?;
                stream.set_write_timeout(Some(WRITE_TIMEOUT))?;
                match HttpRequest::read(&stream) {
                    Ok(request) => handle_request(&request, &stream, &jobs)
                        .or_else(|error| error.send(&stream, request.method != "HEAD")),
                    Err(error) => error.send(&stream, true),
                }
            }));
        }
    }
}

fn handle_request(
    HttpRequest { method, path, body }: &HttpRequest,
    stream: &TcpStream,
    jobs: &JobPool,
) -> Result<(), HttpError> {
    let (media_type, content) = match (method.as_str(), path.strip_prefix("/jobs/")) {
        ("GET", None) => assets::get_asset(path).ok_or(HttpError::NotFound)?,
        ("HEAD", None) => (assets::get_asset(path).ok_or(HttpError::NotFound)?.0, String::new()),
        ("POST", Some("")) => return jobs.run_job(body, stream),
        ("POST", Some(id)) => {
            jobs.send_command(id, body).map(|()| (http::PLAIN_TEXT, String::new()))?
        }
        _ => return Err(HttpError::NotFound),
    };
    drop(http::send_response(stream, "200 OK", media_type, &content));
    Ok(())
}

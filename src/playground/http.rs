//! A minimal HTTP/1.1 server side: one request per connection.
//!
//! A job must detect that its client has disconnected, so it needs the socket, which small server
//! libraries do not expose.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

const MAX_HEADER_BYTES: usize = 32 << 10;
const MAX_HEADER_COUNT: usize = 64;
const MAX_BODY_BYTES: u64 = 4 << 20;
/// The timeout for receiving a whole request.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);

/// Forbids cross-origin resources, and embedding the page in a frame.
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'";

pub const PLAIN_TEXT: &str = "text/plain";

/// The reason for rejecting a request.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum HttpError {
    #[error("the request is malformed")]
    BadRequest,
    #[error("the `Host` or `Origin` header is not that of the playground")]
    Forbidden,
    #[error("there is no such page or job")]
    NotFound,
    #[error("the request timed out")]
    RequestTimeout,
    #[error("the request is larger than the limit of {} MiB", MAX_BODY_BYTES >> 20)]
    BodyTooLarge,
    #[error("too many jobs are running: cancel one, or close another page")]
    TooManyJobs,
    #[error("the request's headers are too large")]
    HeadersTooLarge,
    #[error("the job could not be started: {0}")]
    SpawnFailed(io::ErrorKind),
}

impl HttpError {
    pub fn send(self, stream: &TcpStream, has_body: bool) -> io::Result<()> {
        let status = match self {
            Self::BadRequest => "400 Bad Request",
            Self::Forbidden => "403 Forbidden",
            Self::NotFound => "404 Not Found",
            Self::RequestTimeout => "408 Request Timeout",
            Self::BodyTooLarge => "413 Content Too Large",
            Self::TooManyJobs => "429 Too Many Requests",
            Self::HeadersTooLarge => "431 Request Header Fields Too Large",
            Self::SpawnFailed(_) => "500 Internal Server Error",
        };
        let body = if has_body { self.to_string() } else { String::new() };
        send_response(stream, status, PLAIN_TEXT, &body)?;
        // Closing with unread input would reset the connection and discard the response.
        stream.shutdown(Shutdown::Write)?;
        io::copy(&mut DeadlineReader::new(stream), &mut io::sink()).map(drop)
    }
}

/// Sends the headers and `body`. The response continues until the connection closes.
pub fn send_response(
    mut stream: &TcpStream,
    status: &str,
    media_type: &str,
    body: &str,
) -> io::Result<()> {
    let response = format!(
        "HTTP/1.1 {status}\r\n\
         Content-Type: {media_type}; charset=utf-8\r\n\
         Content-Security-Policy: {CONTENT_SECURITY_POLICY}\r\n\
         X-Content-Type-Options: nosniff\r\n\
         Cache-Control: no-store\r\n\
         Connection: close\r\n\r\n{body}"
    );
    stream.write_all(response.as_bytes())
}

/// Reads from a connection until [`REQUEST_TIMEOUT`] expires.
struct DeadlineReader<'a> {
    stream: &'a TcpStream,
    start_time: Instant,
}

impl<'a> DeadlineReader<'a> {
    fn new(stream: &'a TcpStream) -> Self {
        Self { stream, start_time: Instant::now() }
    }
}

impl Read for DeadlineReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // This fails after the deadline, since a zero timeout is an error.
        self.stream
            .set_read_timeout(Some(REQUEST_TIMEOUT.saturating_sub(self.start_time.elapsed())))?;
        self.stream.read(buffer)
    }
}

pub struct HttpRequest {
    pub method: String,
    pub path: String,
    pub body: Vec<u8>,
}

impl HttpRequest {
    /// Reads a request, and rejects it unless it comes from the playground's own page.
    pub fn read(stream: &TcpStream) -> Result<Self, HttpError> {
        let (mut reader, mut bytes, mut length) =
            (DeadlineReader::new(stream), vec![0; MAX_HEADER_BYTES], 0);
        while length < MAX_HEADER_BYTES {
            match reader.read(&mut bytes[length..]).map_err(|_| HttpError::RequestTimeout)? {
                0 => return Err(HttpError::BadRequest),
                read_count => length += read_count,
            }
            let mut headers = [httparse::EMPTY_HEADER; MAX_HEADER_COUNT];
            let mut head = httparse::Request::new(&mut headers);
            let parsed = head.parse(&bytes[..length]).map_err(|_| HttpError::BadRequest)?;
            if let httparse::Status::Complete(body_start) = parsed {
                check_origin(&head)?;
                let target = head.path.unwrap_or_default();
                return Ok(Self {
                    method: head.method.unwrap_or_default().into(),
                    path: target.split('?').next().unwrap_or_default().into(),
                    body: read_body(&head, Read::chain(&bytes[body_start..length], reader))?,
                });
            }
        }
        Err(HttpError::HeadersTooLarge)
    }
}

fn get_header(head: &httparse::Request, name: &str) -> Option<String> {
    let found = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
    Some(String::from_utf8_lossy(found.value).to_lowercase())
}

/// Checks `Host` against DNS rebinding, and `Origin` against cross-site requests. `Host` may have
/// any port, since the browser may reach the server through a forwarded one.
fn check_origin(head: &httparse::Request) -> Result<(), HttpError> {
    let host = get_header(head, "host").unwrap_or_default();
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => &host,
    };
    let is_same_origin = matches!(name, "127.0.0.1" | "localhost" | "[::1]")
        && get_header(head, "origin").is_none_or(|origin| origin == format!("http://{host}"));
    if is_same_origin { Ok(()) } else { Err(HttpError::Forbidden) }
}

fn read_body(head: &httparse::Request, mut reader: impl Read) -> Result<Vec<u8>, HttpError> {
    let length = get_header(head, "content-length").map_or(Ok(0), |length| length.parse::<u64>());
    let length = length.map_err(|_| HttpError::BadRequest)?;
    if length > MAX_BODY_BYTES {
        return Err(HttpError::BodyTooLarge);
    }
    let mut body = vec![0; length as usize];
    reader.read_exact(&mut body).map_err(|_| HttpError::RequestTimeout)?;
    Ok(body)
}

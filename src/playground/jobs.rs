//! Runs each job in a child process, which is killed when its connection closes.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use serde_json::json;

use super::http::{self, HttpError};
use super::protocol::{JobCommand, JobRequest};
use crate::util::process::ChildProcess;
use crate::util::sync::lock;

/// The limit on searches and solvers, and separately on interactive jobs, so that the former never
/// block the latter. Browsers open at most six connections to a server, and commands need one.
const MAX_JOBS: usize = 4;
/// How long a job waits for a free slot. A job that was just cancelled may still be exiting.
const QUEUE_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a job has to send its incumbent after its time limit.
const GRACE_PERIOD: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The configuration of the worker processes.
#[derive(Clone, Debug)]
pub struct Workers {
    /// A program that calls [`work`](super::work) on its standard input and output.
    pub program: PathBuf,
    /// The arguments that make `program` do so.
    pub arguments: Vec<String>,
    /// The maximum wall time of a job, whether it is running or paused.
    pub time_limit: Duration,
    /// The maximum memory of a job, including the whole stack of each thread.
    pub memory_limit: ByteSize,
}

impl Workers {
    fn spawn(&self) -> io::Result<(ChildProcess, ChildStdin)> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = ChildProcess::spawn(command, Some(self.memory_limit.as_u64()))?;
        let stdin = child.take_stdin()?;
        Ok((child, stdin))
    }

    /// Copies the child's stdout to `client` until either closes. At `time_limit` it calls `halt`,
    /// and kills the child after [`GRACE_PERIOD`].
    fn relay_output(
        &self,
        mut child: ChildProcess,
        mut client: &TcpStream,
        halt: impl FnOnce(),
    ) -> io::Result<()> {
        let start_time = Instant::now();
        let mut stdout = child.take_stdout()?;
        let mut is_timed_out = false;
        client.set_read_timeout(Some(POLL_INTERVAL))?;
        let exit = thread::scope(|scope| {
            let copy_thread = thread::Builder::new()
                .spawn_scoped(scope, move || io::copy(&mut stdout, &mut client))?;
            // Returns whether the job is still running after `duration`.
            let wait_until = |duration: Duration| {
                while !copy_thread.is_finished() && is_connected(client) {
                    if start_time.elapsed() >= duration {
                        return true;
                    }
                }
                false
            };
            is_timed_out = wait_until(self.time_limit);
            if is_timed_out {
                halt();
                wait_until(self.time_limit + GRACE_PERIOD);
            }
            child.kill_and_reap()
        })?;
        let message = if is_timed_out {
            let time_limit = humantime::format_duration(self.time_limit);
            format!("the job reached its time limit of {time_limit}")
        } else if exit.status.success() {
            return Ok(());
        } else {
            format!("the job exited early, possibly at its memory limit of {}", self.memory_limit)
        };
        writeln!(client, "\n{}", json!({ "error": { "message": message } }))
    }
}

/// Blocks for up to the read timeout. A client sends nothing after its request, so a read that
/// does not time out means that it has disconnected.
fn is_connected(mut client: &TcpStream) -> bool {
    use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};
    client
        .read(&mut [0])
        .is_err_and(|error| matches!(error.kind(), WouldBlock | TimedOut | Interrupted))
}

struct RunningJob {
    /// `None` once it is closed, which halts the job.
    stdin: Option<Arc<ChildStdin>>,
    is_interactive: bool,
}

/// The running jobs.
pub struct JobPool {
    workers: Workers,
    jobs_by_id: Mutex<HashMap<String, RunningJob>>,
    slot_freed: Condvar,
}

impl JobPool {
    pub fn new(workers: Workers) -> Self {
        Self { workers, jobs_by_id: Mutex::default(), slot_freed: Condvar::new() }
    }

    /// Runs a job to completion. The first line of the response has its id.
    pub fn run_job(&self, request: &[u8], client: &TcpStream) -> Result<(), HttpError> {
        let id = format!("{:016x}", fastrand::u64(..));
        // The worker reports a malformed request.
        let is_interactive = serde_json::from_slice::<JobRequest>(request)
            .is_ok_and(|request| request.query.is_interactive());
        let child = self.start_job(&id, is_interactive)?;
        // `relay_output` reports a child that exits before it has read the request.
        _ = self.write_line(&id, request);
        let first_line = format!("{}\n", json!({ "job": id }));
        // An I/O error means that the client has disconnected. Dropping `child` kills it.
        _ = http::send_response(client, "200 OK", "application/x-ndjson", &first_line)
            .and_then(|()| self.workers.relay_output(child, client, || self.close_stdin(&id)));
        lock(&self.jobs_by_id).remove(&id);
        self.slot_freed.notify_all();
        Ok(())
    }

    /// Validates `command` and forwards it to the job `id`.
    pub fn send_command(&self, id: &str, command: &[u8]) -> Result<(), HttpError> {
        serde_json::from_slice::<JobCommand>(command).map_err(|_| HttpError::BadRequest)?;
        self.write_line(id, command)
    }

    fn start_job(&self, id: &str, is_interactive: bool) -> Result<ChildProcess, HttpError> {
        let is_full = |jobs: &mut HashMap<String, RunningJob>| {
            jobs.values().filter(|job| job.is_interactive == is_interactive).count() >= MAX_JOBS
        };
        let (mut jobs, _) = self
            .slot_freed
            .wait_timeout_while(lock(&self.jobs_by_id), QUEUE_TIMEOUT, is_full)
            .unwrap_or_else(PoisonError::into_inner);
        if is_full(&mut jobs) {
            return Err(HttpError::TooManyJobs);
        }
        let (child, stdin) =
            self.workers.spawn().map_err(|error| HttpError::SpawnFailed(error.kind()))?;
        jobs.insert(id.to_string(), RunningJob { stdin: Some(Arc::new(stdin)), is_interactive });
        Ok(child)
    }

    fn close_stdin(&self, id: &str) {
        if let Some(job) = lock(&self.jobs_by_id).get_mut(id) {
            job.stdin = None;
        }
    }

    /// Writes `json` to the job's stdin as one line. A newline in JSON is always whitespace.
    fn write_line(&self, id: &str, json: &[u8]) -> Result<(), HttpError> {
        let stdin = lock(&self.jobs_by_id).get(id).and_then(|job| job.stdin.clone());
        let stdin = stdin.ok_or(HttpError::NotFound)?;
        let line = String::from_utf8_lossy(json).replace('\n', " ") + "\n";
        (&*stdin).write_all(line.as_bytes()).map_err(|_| HttpError::NotFound)
    }
}

//! The caller's side of a portfolio: it waits for the workers, and watches the clock and the memory.
//!
//! The caller never waits long for a worker to notice a cancellation, so a time limit holds even
//! while a worker is inside a solver library.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use super::scheduler::Scheduler;
use super::selection::{Candidate, select_candidates};
use super::workers::{Conclusion, PortfolioEvent, Worker, WorkerPool};
use crate::search::{Improvement, Instance, Progress, ProgressCounters, Query};
use crate::util::cancellation::Stop;
use crate::util::error::Result;
use crate::util::memory;
use crate::util::sync::lock;
use crate::util::thread::{POLL_INTERVAL, run_cancellable};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// How long cancelled workers get to submit their last solution.
const GRACE_PERIOD: Duration = Duration::from_millis(120);
/// How many solutions an enumeration may run ahead of its reader.
const CHANNEL_CAPACITY: usize = 256;

/// Dropping it cancels its workers.
pub struct Portfolio {
    pool: Arc<WorkerPool>,
    scheduler: Arc<Scheduler>,
    events: Receiver<Result<PortfolioEvent>>,
    start: Instant,
    last_poll: Instant,
    last_progress: Instant,
    /// The idle permits at the last poll.
    idle_permits: usize,
}

impl Portfolio {
    /// Selects the subsolvers for a query and starts them. `stop` must follow the instance's.
    pub fn start(
        instance: &Arc<Instance>,
        query: Query,
        scheduler: &Arc<Scheduler>,
        stop: &Stop,
    ) -> Result<Self> {
        let shared_instance = instance.clone();
        let candidates = run_cancellable(stop, move || select_candidates(&shared_instance, query))?;
        Self::start_candidates(instance, query, candidates, scheduler, stop)
    }

    pub(super) fn start_candidates(
        instance: &Arc<Instance>,
        query: Query,
        candidates: Vec<Candidate>,
        scheduler: &Arc<Scheduler>,
        stop: &Stop,
    ) -> Result<Self> {
        let (start, (sender, events)) = (Instant::now(), mpsc::sync_channel(CHANNEL_CAPACITY));
        Ok(Self {
            pool: WorkerPool::start(
                instance,
                query,
                candidates,
                scheduler,
                stop.child(None),
                sender,
            )?,
            scheduler: scheduler.clone(),
            events,
            start,
            last_poll: start,
            last_progress: start,
            idle_permits: 0,
        })
    }

    /// Waits for the next event, and calls `on_tick` about ten times a second.
    pub fn next_event(
        &mut self,
        on_tick: &mut dyn FnMut() -> Result<()>,
    ) -> Result<PortfolioEvent> {
        let mut cancellation_time = None;
        loop {
            if self.last_poll.elapsed() >= POLL_INTERVAL {
                self.balance_resources();
            }
            if self.last_progress.elapsed() >= PROGRESS_INTERVAL {
                self.report_progress(true);
                on_tick()?;
            }
            if let Ok(event) = self.events.recv_timeout(POLL_INTERVAL) {
                return event;
            }
            if self.pool.stop.is_raised()
                && cancellation_time.get_or_insert_with(Instant::now).elapsed() > GRACE_PERIOD
            {
                return Ok(PortfolioEvent::Finished(Conclusion::Cancelled));
            }
        }
    }

    /// Waits for the conclusion of an optimization or a count.
    pub fn wait(&mut self, on_tick: &mut dyn FnMut() -> Result<()>) -> Result<Conclusion> {
        loop {
            if let PortfolioEvent::Finished(conclusion) = self.next_event(on_tick)? {
                self.report_progress(false);
                return Ok(conclusion);
            }
        }
    }

    /// The name and counters of the worker that did the work: the one that concluded, or else the
    /// one that counted most, or else the first that did not fail. With `engine`, only its workers count.
    pub fn get_main_worker(
        &self,
        engine: Option<&str>,
    ) -> Option<(&'static str, Arc<ProgressCounters>)> {
        let state = lock(&self.pool.state);
        let rank = |&(index, worker): &(usize, &Worker)| {
            let solution_count = worker.counters.solution_count.load(Relaxed);
            (state.winner == Some(index), solution_count, !worker.has_failed, usize::MAX - index)
        };
        let workers = state.workers.iter().enumerate();
        let (_, worker) = workers
            .filter(|(_, worker)| engine.is_none_or(|engine| engine == worker.candidate.engine))
            .max_by_key(rank)?;
        Some((worker.candidate.engine, worker.counters.clone()))
    }

    /// The hashes of the lists of subproblems of the worker that does a shard, with its name.
    pub fn get_split_hashes(&self) -> Vec<String> {
        let state = lock(&self.pool.state);
        let Some(splitter) =
            state.workers.iter().find(|worker| worker.candidate.prepared.can_shard)
        else {
            return Vec::new();
        };
        let hashes = splitter.counters.get_split_hashes().into_iter();
        hashes.map(|hash| format!("{}:{hash}", splitter.candidate.engine)).collect()
    }

    /// Frees memory when it runs out, and otherwise fills the permits that were idle at two polls in a row.
    fn balance_resources(&mut self) {
        self.last_poll = Instant::now();
        let idle_permits = self.scheduler.count_idle_permits();
        if memory::is_nearly_exhausted() {
            self.pool.relieve_memory();
        } else if !self.pool.stop.is_raised() {
            self.pool.add_replicas(idle_permits.min(self.idle_permits));
        }
        self.idle_permits = idle_permits;
    }

    /// Calls the progress hook if it is due, or if there are improvements that it has not seen.
    fn report_progress(&mut self, is_due: bool) {
        self.last_progress = Instant::now();
        let instance = &self.pool.instance;
        let log = instance.bounds.drain_log();
        let Some(hook) = &instance.options.on_progress else { return };
        if !is_due && log.is_empty() {
            return;
        }
        let has_new_solution = log.iter().any(|entry| entry.is_solution);
        let improvements = log.into_iter().map(|entry| Improvement {
            elapsed: entry.elapsed,
            subsolver: entry.engine,
            is_solution: entry.is_solution,
            objective: entry.objective.and_then(|objective| instance.denormalize(objective)),
            bound: instance.denormalize(entry.upper_bound),
        });
        let (mut found, mut remaining_ratios) = (0, Vec::new());
        for worker in &lock(&self.pool.state).workers {
            found = found.max(worker.counters.solution_count.load(Relaxed));
            if worker.is_running {
                remaining_ratios.extend(worker.counters.get_remaining_ratio());
            }
        }
        let least_ratio = remaining_ratios.into_iter().reduce(f64::min);
        let bounds = instance.bounds.get_state();
        (hook.0)(&Progress {
            objective: bounds.get_objective().and_then(|objective| instance.denormalize(objective)),
            bound: if bounds.is_infeasible() {
                None
            } else {
                instance.denormalize(bounds.upper_bound)
            },
            found,
            time_left: least_ratio.map(|ratio| self.start.elapsed().mul_f64(ratio)),
            improvements: improvements.collect(),
            solution: (bounds.incumbent.as_ref().filter(|_| has_new_solution))
                .map(|incumbent| instance.puzzle.to_solution(incumbent.placement.to_vec())),
        });
    }
}

impl Drop for Portfolio {
    fn drop(&mut self) {
        self.pool.cancel();
        // An external solver and its files must be gone before the program may exit.
        if self.pool.instance.options.solver_command.is_some() {
            // Closing the channel unblocks a worker that is sending.
            self.events = mpsc::sync_channel(0).1;
            self.pool.stop.wait_for_workers();
        }
    }
}

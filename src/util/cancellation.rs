//! Cooperative cancellation. A poll for cancellation is also a preemption point.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::error::{Error, Result};
use super::sync::lock;

/// Estimated nanoseconds of computation. The estimate depends only on the input, never on a clock.
pub(crate) type Work = u64;

/// The work that [`Stop::check`] charges.
const DEFAULT_WORK: Work = 2_000;

/// A signal that ends work early. Clones share it, so any thread can raise it.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<Signal>);

#[derive(Debug, Default)]
struct Signal {
    is_raised: AtomicBool,
    deadline: Option<Instant>,
    /// The work that polls may still charge, if that is limited.
    remaining_work: Option<AtomicU64>,
    parent: Option<Stop>,
    /// The live worker threads that run under this signal or one of its descendants.
    worker_count: Mutex<usize>,
    worker_exited: Condvar,
}

/// Called at each poll of a thread. It may block until the thread is scheduled again.
pub(crate) trait PreemptionHook {
    fn on_poll(&self, work: Work);
}

thread_local! {
    static PREEMPTION_HOOK: RefCell<Option<Rc<dyn PreemptionHook>>> = const { RefCell::new(None) };
}

/// Installs the calling thread's hook, or removes it.
pub(crate) fn set_preemption_hook(hook: Option<Rc<dyn PreemptionHook>>) {
    PREEMPTION_HOOK.set(hook);
}

impl Stop {
    /// Asks the work to end.
    pub fn raise(&self) {
        self.0.is_raised.store(true, Ordering::Relaxed);
    }

    /// Whether the work should end.
    pub fn is_raised(&self) -> bool {
        self.iter_ancestors().any(|signal| {
            signal.is_raised.load(Ordering::Relaxed)
                || signal.deadline.is_some_and(|deadline| Instant::now() >= deadline)
        })
    }

    /// A signal that follows this one, and is also raised after `limit`.
    pub fn child(&self, limit: Option<Duration>) -> Self {
        let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
        Self(Arc::new(Signal { deadline, parent: Some(self.clone()), ..Signal::default() }))
    }

    /// A signal that follows this one, and is also raised once polls have charged `limit` to it or
    /// to its descendants. Unlike a time limit, this keeps a search on one thread deterministic.
    pub(crate) fn child_with_work_limit(&self, limit: Work) -> Self {
        let (remaining_work, parent) = (Some(limit.into()), Some(self.clone()));
        Self(Arc::new(Signal { remaining_work, parent, ..Signal::default() }))
    }

    /// Blocks until every worker thread of the calls that were given this signal has exited.
    ///
    /// A call returns at its time limit even if a worker is still inside a solver library. That
    /// worker exits at its next poll, and only then frees its memory.
    pub fn wait_for_workers(&self) {
        let worker_count = lock(&self.0.worker_count);
        let result = self.0.worker_exited.wait_while(worker_count, |count| *count > 0);
        drop(result.unwrap_or_else(PoisonError::into_inner));
    }

    /// Charges `work` to the calling thread, which may be preempted, and fails if the signal is raised.
    /// Do not hold a lock that another worker needs.
    pub(crate) fn poll(&self, work: Work) -> Result<()> {
        PREEMPTION_HOOK.with_borrow(|hook| {
            if let Some(hook) = hook {
                hook.on_poll(work);
            }
        });
        for signal in self.iter_ancestors() {
            // The signal stays raised after the subtraction wraps.
            if let Some(remaining_work) = &signal.remaining_work
                && remaining_work.fetch_sub(work, Ordering::Relaxed) <= work
            {
                signal.is_raised.store(true, Ordering::Relaxed);
            }
        }
        if self.is_raised() { Err(Error::stopped()) } else { Ok(()) }
    }

    /// [`Self::poll`] for loops whose iterations take microseconds.
    pub(crate) fn check(&self) -> Result<()> {
        self.poll(DEFAULT_WORK)
    }

    /// Counts a worker thread for [`Self::wait_for_workers`] until the result is dropped.
    pub(crate) fn register_worker(&self) -> WorkerRegistration {
        for signal in self.iter_ancestors() {
            *lock(&signal.worker_count) += 1;
        }
        WorkerRegistration(self.clone())
    }

    /// This signal, then its parent, and so on.
    fn iter_ancestors(&self) -> impl Iterator<Item = &Signal> {
        std::iter::successors(Some(&*self.0), |signal| Some(&*signal.parent.as_ref()?.0))
    }
}

pub(crate) struct WorkerRegistration(Stop);

impl Drop for WorkerRegistration {
    fn drop(&mut self) {
        for signal in self.0.iter_ancestors() {
            *lock(&signal.worker_count) -= 1;
            signal.worker_exited.notify_all();
        }
    }
}

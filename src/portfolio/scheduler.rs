//! Runs at most N threads at a time, by stride scheduling (Waldspurger and Weihl 1995).
//!
//! Each worker keeps its own threads and stacks. A thread runs only while it holds one of N permits,
//! and offers it to the others when it polls for cancellation after its time slice. With one permit,
//! slices are measured in [`Work`] and not by a clock, so the interleaving is deterministic.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crate::search::Executor;
use crate::util::cancellation::{PreemptionHook, Work, set_preemption_hook};
use crate::util::memory;
use crate::util::sync::lock;
use crate::util::thread::STACK_BYTES;

const SLICE_SECONDS: f64 = 0.001;

/// A worker's weight: `base`, plus a `burst` that decays until its next improvement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Share {
    pub base: f64,
    pub burst: f64,
    /// After running this long without an improvement, the worker has half of `burst` left.
    pub half_life_seconds: f64,
}

impl Share {
    /// A worker with this share runs only when no other is waiting.
    pub const SPARE: Self = Self::new(0.0, 0.0);

    /// A share whose burst decays quickly.
    pub const fn new(base: f64, burst: f64) -> Self {
        Self { base, burst, half_life_seconds: 0.1 }
    }
}

/// The accounting of one worker, for all of its threads.
struct Account {
    share: Share,
    /// Run time divided by weight. The waiting thread with the least runs next.
    virtual_seconds: f64,
    /// Run time since the last improvement.
    stall_seconds: f64,
    thread_count: usize,
}

impl Account {
    fn charge(&mut self, seconds: f64) {
        let Share { base, burst, half_life_seconds } = self.share;
        let weight = base + burst / (1.0 + self.stall_seconds / half_life_seconds);
        self.virtual_seconds += seconds / if self.share == Share::SPARE { 1.0 } else { weight };
        self.stall_seconds += seconds;
    }

    fn runs_before(&self, other: &Self) -> bool {
        let key = |account: &Self| (account.share == Share::SPARE, account.virtual_seconds);
        key(self) < key(other)
    }
}

struct Waiter {
    account: usize,
    wakeup: Arc<Condvar>,
}

struct State {
    idle_permits: usize,
    accounts: Vec<Account>,
    /// The threads without a permit, in order of arrival.
    queue: Vec<Waiter>,
}

impl State {
    /// Hands each idle permit to the first of the waiting threads whose account runs next.
    fn dispatch(&mut self) {
        while self.idle_permits > 0 && !self.queue.is_empty() {
            let get_account = |index: usize| &self.accounts[self.queue[index].account];
            let mut next = 0;
            for index in 1..self.queue.len() {
                if get_account(index).runs_before(get_account(next)) {
                    next = index;
                }
            }
            self.queue.remove(next).wakeup.notify_one();
            self.idle_permits -= 1;
        }
    }

    fn is_queued(&self, wakeup: &Arc<Condvar>) -> bool {
        self.queue.iter().any(|waiter| Arc::ptr_eq(&waiter.wakeup, wakeup))
    }

    /// The virtual time at which a worker with this share joins the live ones of its class.
    fn get_start_time(&self, share: Share) -> f64 {
        let peers = self.accounts.iter().filter(|account| {
            account.thread_count > 0 && (account.share == Share::SPARE) == (share == Share::SPARE)
        });
        peers.map(|account| account.virtual_seconds).reduce(f64::max).unwrap_or(0.0)
    }
}

pub struct Scheduler {
    permit_count: usize,
    state: Mutex<State>,
}

impl Scheduler {
    pub fn new(permit_count: usize) -> Arc<Self> {
        let state = State { idle_permits: permit_count, accounts: Vec::new(), queue: Vec::new() };
        Arc::new(Self { permit_count, state: Mutex::new(state) })
    }

    pub fn get_permit_count(&self) -> usize {
        self.permit_count
    }

    pub fn count_idle_permits(&self) -> usize {
        lock(&self.state).idle_permits
    }

    pub fn open_account(self: &Arc<Self>, share: Share) -> AccountHandle {
        let mut state = lock(&self.state);
        let virtual_seconds = state.get_start_time(share);
        state.accounts.push(Account {
            share,
            virtual_seconds,
            stall_seconds: 0.0,
            thread_count: 0,
        });
        AccountHandle { scheduler: self.clone(), index: state.accounts.len() - 1 }
    }
}

#[derive(Clone)]
pub struct AccountHandle {
    scheduler: Arc<Scheduler>,
    index: usize,
}

impl AccountHandle {
    pub fn set_share(&self, share: Share) {
        let mut state = lock(&self.scheduler.state);
        if state.accounts[self.index].share == Share::SPARE && share != Share::SPARE {
            state.accounts[self.index].virtual_seconds = state.get_start_time(share);
        }
        state.accounts[self.index].share = share;
    }

    /// Queues a thread that is about to be spawned, so that its turn does not depend on when it starts.
    pub fn request_permit(&self) -> Permit {
        let permit = Permit {
            account: self.clone(),
            wakeup: Arc::default(),
            slice_start: Cell::new(Instant::now()),
            slice_work: Cell::new(0),
        };
        let mut state = lock(&self.scheduler.state);
        state.accounts[self.index].thread_count += 1;
        permit.enqueue(&mut state);
        permit
    }
}

impl Executor for AccountHandle {
    fn run_on_threads(&self, thread_count: usize, body: &(dyn Fn() + Sync)) {
        if thread_count <= 1 {
            return body();
        }
        let permit =
            CURRENT_PERMIT.with_borrow(Clone::clone).expect("a worker's thread holds a permit");
        std::thread::scope(|scope| {
            for _ in 1..thread_count {
                if !memory::has_room_for_thread() {
                    break;
                }
                let extra_permit = self.request_permit();
                // If the thread cannot be spawned, the others take its tasks.
                let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
                drop(builder.spawn_scoped(scope, || extra_permit.run(body)));
            }
            body();
            permit.release(&mut lock(&self.scheduler.state));
        });
        let mut state = lock(&self.scheduler.state);
        permit.enqueue(&mut state);
        permit.wait(state);
    }

    fn notify_improvement(&self) {
        lock(&self.scheduler.state).accounts[self.index].stall_seconds = 0.0;
    }
}

thread_local! {
    static CURRENT_PERMIT: RefCell<Option<Rc<Permit>>> = const { RefCell::new(None) };
}

/// One thread's claim on a permit: queued, or granted. Dropping it withdraws or returns it.
pub struct Permit {
    account: AccountHandle,
    wakeup: Arc<Condvar>,
    slice_start: Cell<Instant>,
    slice_work: Cell<Work>,
}

impl Permit {
    /// Waits for the permit, and runs `body` with preemption at its polls. `body` must not panic.
    pub fn run(self, body: impl FnOnce()) {
        self.wait(lock(&self.account.scheduler.state));
        let permit = Rc::new(self);
        set_preemption_hook(Some(permit.clone()));
        CURRENT_PERMIT.set(Some(permit));
        body();
        set_preemption_hook(None);
        CURRENT_PERMIT.set(None);
    }

    fn get_slice_seconds(&self) -> f64 {
        if self.account.scheduler.permit_count == 1 {
            self.slice_work.get() as f64 * 1e-9
        } else {
            self.slice_start.get().elapsed().as_secs_f64()
        }
    }

    fn enqueue(&self, state: &mut State) {
        state.queue.push(Waiter { account: self.account.index, wakeup: self.wakeup.clone() });
        state.dispatch();
    }

    fn wait(&self, state: MutexGuard<State>) {
        let result = self.wakeup.wait_while(state, |state| state.is_queued(&self.wakeup));
        drop(result.unwrap_or_else(PoisonError::into_inner));
        self.slice_start.set(Instant::now());
        self.slice_work.set(0);
    }

    fn release(&self, state: &mut State) {
        state.accounts[self.account.index].charge(self.get_slice_seconds());
        state.idle_permits += 1;
        state.dispatch();
    }
}

impl PreemptionHook for Permit {
    fn on_poll(&self, work: Work) {
        self.slice_work.set(self.slice_work.get().saturating_add(work));
        let seconds = self.get_slice_seconds();
        if seconds < SLICE_SECONDS {
            return;
        }
        let mut state = lock(&self.account.scheduler.state);
        state.accounts[self.account.index].charge(seconds);
        state.idle_permits += 1;
        self.enqueue(&mut state);
        self.wait(state);
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut state = lock(&self.account.scheduler.state);
        state.accounts[self.account.index].thread_count -= 1;
        if state.is_queued(&self.wakeup) {
            state.queue.retain(|waiter| !Arc::ptr_eq(&waiter.wakeup, &self.wakeup));
        } else {
            self.release(&mut state);
        }
    }
}

//! Long computations that run in bounded steps.
//!
//! A computation is an `async` block that counts its work on a [`Meter`]. Nothing here waits for input: `async` only
//! lets straight-line code pause, so that it can stream, stop at once, and be limited alike on every machine.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// Work done by one step of a job: a few milliseconds. A unit is about one event looked at.
pub const STEP: u64 = 1 << 21;

#[derive(Default)]
struct Reading {
    spent: Cell<u64>,
    pause_at: Cell<u64>,
}

#[derive(Clone, Default)]
pub(crate) struct Meter(Rc<Reading>);

impl Meter {
    pub fn spent(&self) -> u64 {
        self.0.spent.get()
    }

    /// Counts work, and pauses if the step has had its share.
    pub async fn spend(&self, work: usize) {
        self.0.spent.set(self.spent() + work as u64);
        poll_fn(|_| if self.spent() < self.0.pause_at.get() { Poll::Ready(()) } else { Poll::Pending }).await;
    }

    /// Runs `job` as part of this computation, and gives up once it has cost `limit`.
    pub async fn within<T>(&self, limit: u64, mut job: Job<'_, T>) -> Option<T> {
        while job.spent() < limit {
            let before = job.spent();
            let outcome = job.step(STEP.min(limit - before));
            self.spend((job.spent() - before) as usize).await;
            if outcome.is_some() {
                return outcome;
            }
        }
        None
    }
}

pub(crate) struct Job<'a, T> {
    future: Pin<Box<dyn Future<Output = T> + 'a>>,
    meter: Meter,
}

impl<'a, T> Job<'a, T> {
    pub fn new<F: Future<Output = T> + 'a>(start: impl FnOnce(Meter) -> F) -> Self {
        let meter = Meter::default();
        Job { future: Box::pin(start(meter.clone())), meter }
    }

    pub fn spent(&self) -> u64 {
        self.meter.spent()
    }

    /// Does about `work` more. Must not be called again after it has given the outcome.
    pub fn step(&mut self, work: u64) -> Option<T> {
        self.meter.0.pause_at.set(self.spent().saturating_add(work));
        match self.future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => Some(outcome),
            Poll::Pending => None,
        }
    }

    pub fn finish(mut self) -> T {
        loop {
            if let Some(outcome) = self.step(u64::MAX) {
                return outcome;
            }
        }
    }
}

/// A long computation that runs a few milliseconds at a time. To stop it, drop it.
pub struct Task<T>(Option<Job<'static, crate::error::Result<T>>>);

impl<T> Task<T> {
    pub(crate) fn new<F: Future<Output = crate::error::Result<T>> + 'static>(start: impl FnOnce(Meter) -> F) -> Self {
        Task(Some(Job::new(start)))
    }

    /// Works for a few milliseconds. Gives the outcome once, when it is there.
    pub fn step(&mut self) -> Option<crate::error::Result<T>> {
        self.0.as_mut()?.step(STEP).inspect(|_| self.0 = None)
    }

    /// Runs to the end.
    ///
    /// # Panics
    /// If [`Task::step`] has given the outcome already.
    pub fn finish(self) -> crate::error::Result<T> {
        self.0.expect("a task that is not over").finish()
    }
}

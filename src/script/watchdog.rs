//! A thread for a script, which is left behind if it is stuck where no budget can stop it.

use crate::base::error::{Error, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// Room for Lua's 200 nested calls, each of which may pass through ours.
const STACK_BYTES: usize = 32 << 20;
/// How long after its time limit a scenario may take to stop by itself and name its line.
const GRACE: Duration = Duration::from_secs(1);
/// How often the watchdog checks that the script has made progress. It counts its checks, as time also passes while
/// the process is suspended.
const LOOK_EVERY: Duration = Duration::from_millis(50);
/// How long a script may stay inside Lua's own library.
const STUCK: Duration = Duration::from_millis(1500);

thread_local! {
    static PULSE: Arc<Pulse> = Arc::default();
}

/// A script's signs of life.
#[derive(Default)]
pub(super) struct Pulse {
    beats: AtomicU64,
    /// Whether beats are due. None come while the lab works.
    in_script: AtomicBool,
}

impl Pulse {
    pub fn of_this_thread() -> Arc<Self> {
        PULSE.with(Arc::clone)
    }

    pub fn beat(&self) {
        self.beats.fetch_add(1, Relaxed);
    }

    /// Does `work`, which is the script's or the lab's.
    pub fn watched<R>(&self, in_script: bool, work: impl FnOnce() -> R) -> R {
        let before = self.in_script.swap(in_script, Relaxed);
        self.beat();
        let result = work();
        self.in_script.store(before, Relaxed);
        result
    }
}

/// The cause to give when a scenario outlasts `limit`.
pub(super) fn over_time(limit: Duration) -> String {
    format!("the scenario took more than its time limit of {} s", limit.as_secs_f64())
}

/// The result of `work`, or an error at `place` if it is stuck, outlasts `time_limit` or panics.
pub fn supervised<T: Send + 'static>(
    place: &str,
    time_limit: Option<Duration>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let ((pulses, pulse), (results, result)) = (mpsc::channel(), mpsc::channel());
    let spawned = thread::Builder::new().name(place.replace('\0', "")).stack_size(STACK_BYTES).spawn(move || {
        pulses.send(Pulse::of_this_thread()).ok();
        results.send(catch_unwind(AssertUnwindSafe(work))).ok();
    });
    spawned.map_err(|cause| Error::Machine(format!("no thread could be started: {cause}")))?;
    let (pulse, started) = (pulse.recv().unwrap_or_default(), Instant::now());
    let (mut beats, mut silence) = (0, Duration::ZERO);
    let cause = loop {
        match result.recv_timeout(LOOK_EVERY) {
            Ok(Ok(value)) => return Ok(value),
            Err(RecvTimeoutError::Timeout) => {}
            _ => break "springlab has a bug here: please report the panic above with this script".into(),
        }
        let is_silent = std::mem::replace(&mut beats, pulse.beats.load(Relaxed)) == beats;
        silence = if is_silent && pulse.in_script.load(Relaxed) { silence + LOOK_EVERY } else { Duration::ZERO };
        if let Some(limit) = time_limit.filter(|limit| started.elapsed() > limit.saturating_add(GRACE)) {
            break over_time(limit);
        }
        if silence >= STUCK {
            let seconds = STUCK.as_secs_f64();
            break format!("the script has been stuck for {seconds} s; is a string huge, or does a pattern backtrack?");
        }
    };
    Err(Error::input(place, cause))
}

//! A thread for a script, which is left behind if it hangs where counting instructions cannot stop it.
//!
//! One instruction can take any time: it may match a pattern that backtracks, or copy a huge string. A scenario's
//! `time_limit` ends that. Without one, the script times out once it is [`PATIENCE`] behind a pace that no working
//! script comes near. That is measured in processor time, so a busy or suspended machine does not bring it closer.

use crate::base::error::{Error, Result};
use cpu_time::ProcessTime;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// Room for Lua's 200 nested calls, each of which may pass through ours.
const STACK_BYTES: usize = 32 << 20;
/// How long after timing out a scenario may take to stop by itself and name its line.
const GRACE: Duration = Duration::from_secs(1);
/// How often the watchdog checks that the script has made progress.
const LOOK_EVERY: Duration = Duration::from_millis(50);
/// The pace. An ordinary instruction takes a twentieth of this.
const NANOSECONDS_AN_INSTRUCTION: u64 = 100;
const PATIENCE: Duration = Duration::from_secs(30);

/// How many scripts' threads are alive. They share the process's processor time.
static SCRIPTS: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static PULSE: Arc<Pulse> = Arc::default();
}

/// What a script's thread and its watchdog tell each other.
#[derive(Default)]
pub(super) struct Pulse {
    instructions: AtomicU64,
    /// Whether the script's own code is running. The lab's work may take any time.
    in_script: AtomicBool,
    timed_out: AtomicBool,
}

impl Pulse {
    pub fn of_this_thread() -> Arc<Self> {
        PULSE.with(Arc::clone)
    }

    /// Notes how many instructions the script has run in all.
    pub fn count(&self, instructions: u64) {
        self.instructions.store(instructions, Relaxed);
    }

    /// The cause to give, if the watchdog has given up on a script that still runs.
    pub fn time_out(&self) -> Option<String> {
        self.timed_out.load(Relaxed).then(|| hung("is this an endless loop?"))
    }

    /// Does `work`, which is the script's or the lab's.
    pub fn watched<R>(&self, in_script: bool, work: impl FnOnce() -> R) -> R {
        let before = self.in_script.swap(in_script, Relaxed);
        let result = work();
        self.in_script.store(before, Relaxed);
        result
    }
}

/// The cause to give when a scenario outlasts `limit`.
pub(super) fn over_time(limit: Duration) -> String {
    format!("timed out: the scenario took more than its time limit of {} s", limit.as_secs_f64())
}

fn hung(question: &str) -> String {
    let cause = format!("the script has made almost no progress in {} s of processor time", PATIENCE.as_secs());
    format!("timed out: {cause} (a suite's `time_limit` sets another time limit); {question}")
}

/// How far a script is behind the pace.
#[derive(Default)]
struct Arrears {
    time: Duration,
    instructions: u64,
}

impl Arrears {
    /// Adds `spent`, in which the script has come to `instructions`. Being ahead is not saved up for later.
    fn add(&mut self, spent: Duration, instructions: u64) -> Duration {
        let progress = instructions.saturating_sub(std::mem::replace(&mut self.instructions, instructions));
        let earned = Duration::from_nanos(progress.saturating_mul(NANOSECONDS_AN_INSTRUCTION));
        self.time = (self.time + spent).saturating_sub(earned);
        self.time
    }
}

/// The result of `work`, or an error at `place` if it times out or panics.
pub fn supervised<T: Send + 'static>(
    place: &str,
    time_limit: Option<Duration>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let ((pulses, pulse), (results, result)) = (mpsc::channel(), mpsc::channel());
    let spawned = thread::Builder::new().name(place.replace('\0', "")).stack_size(STACK_BYTES).spawn(move || {
        SCRIPTS.fetch_add(1, Relaxed);
        pulses.send(Pulse::of_this_thread()).ok();
        results.send(catch_unwind(AssertUnwindSafe(work))).ok();
        SCRIPTS.fetch_sub(1, Relaxed);
    });
    spawned.map_err(|cause| Error::Machine(format!("no thread could be started: {cause}")))?;
    let (pulse, started) = (pulse.recv().unwrap_or_default(), Instant::now());
    let (mut arrears, mut looked) = (Arrears::default(), ProcessTime::now());
    let cause = loop {
        match result.recv_timeout(LOOK_EVERY) {
            Ok(Ok(value)) => return Ok(value),
            Err(RecvTimeoutError::Timeout) => {}
            _ => break "springlab has a bug here: please report the panic above with this script".into(),
        }
        let share = std::mem::replace(&mut looked, ProcessTime::now()).elapsed() / SCRIPTS.load(Relaxed).max(1);
        let spent = if pulse.in_script.load(Relaxed) { share.min(LOOK_EVERY) } else { Duration::ZERO };
        match (time_limit, arrears.add(spent, pulse.instructions.load(Relaxed))) {
            (Some(limit), _) if started.elapsed() > limit.saturating_add(GRACE) => break over_time(limit),
            (None, behind) if behind > PATIENCE + GRACE => {
                break hung("is a string huge, or does a pattern backtrack?");
            }
            (None, behind) if behind > PATIENCE => pulse.timed_out.store(true, Relaxed),
            _ => {}
        }
    };
    Err(Error::input(place, cause))
}

//! How much work one dispatch may hold. A display's driver resets a GPU that is busy for about two seconds.
//!
//! Work is counted in threads times loop iterations. Where a dispatch ends has no bearing on any result.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// How long a dispatch is meant to take.
const AIM: Duration = Duration::from_millis(200);
/// About what a software GPU does in that time, on one core.
const FIRST_ALLOWANCE: u64 = 2_000_000;
/// No less is ever allowed, or a shader that compiles during its first dispatch would slow all later ones.
const LEAST_ALLOWANCE: u64 = 200_000;
/// The allowance never passes this many times the work of a dispatch that was timed.
const GROWTH: f64 = 8.0;

/// An adapter's allowance, which follows the time that its dispatches take.
#[derive(Debug)]
pub struct Pace(AtomicU64);

impl Default for Pace {
    fn default() -> Self {
        Self(FIRST_ALLOWANCE.into())
    }
}

impl Pace {
    /// The most work for the next dispatch.
    pub fn allowance(&self) -> u64 {
        self.0.load(Relaxed)
    }

    /// Takes note that `work` took `time`.
    pub fn learn(&self, work: u64, time: Duration) {
        let fitting = (work as f64 * AIM.div_duration_f64(time).min(GROWTH)) as u64;
        // A small dispatch takes mostly the time to submit it, so a quick one never lowers the allowance.
        if time > AIM {
            self.0.fetch_min(fitting.max(LEAST_ALLOWANCE), Relaxed);
        } else {
            self.0.fetch_max(fitting, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dispatch_comes_to_take_the_time_aimed_at_on_any_adapter_and_never_a_second() {
        for work_per_second in [3e6, 1e9, 3e11] {
            let pace = Pace::default();
            let dispatch = |_| {
                let time = Duration::from_secs_f64(1e-4 + pace.allowance() as f64 / work_per_second);
                pace.learn(pace.allowance(), time);
                time
            };
            let times: Vec<Duration> = (0..10).map(dispatch).collect();
            assert!(times.iter().all(|time| time.as_secs() == 0), "{times:?}");
            assert!(times[9].abs_diff(AIM) < AIM / 10, "{times:?}");
        }
    }
}

//! How the time and memory of a whole `springlab run` grow with its job.

use crate::base::error::{At, Error, Result};
use crate::base::files;
use crate::search::sweep::bench::median_seconds;
use serde::Serialize;
use std::process::{Command, Stdio};
use std::time::Duration;
use wait4::Wait4;

/// How much there is to do.
#[derive(Clone, Copy)]
pub struct Workload {
    joints: u32,
    frames: u32,
    scenarios: u32,
}

const USUAL: Workload = Workload { joints: 200, frames: 300, scenarios: 10 };

/// The usual job, and ten times as much in each direction.
pub const SIZES: [(&str, Workload); 4] = [
    ("run", USUAL),
    ("run-10x-frames", Workload { frames: 10 * USUAL.frames, ..USUAL }),
    ("run-10x-joints", Workload { joints: 10 * USUAL.joints, ..USUAL }),
    ("run-10x-scenarios", Workload { scenarios: 10 * USUAL.scenarios, ..USUAL }),
];

/// What a job took.
#[derive(Clone, Copy, Serialize)]
pub struct Cost {
    pub seconds: f64,
    /// Resident memory, which on Linux is never less than this process has used so far.
    pub peak_mib: u64,
}

impl Workload {
    pub fn joint_steps(self) -> f64 {
        [self.joints, self.frames, self.scenarios].map(f64::from).iter().product()
    }

    /// Runs the job in processes of its own, on one thread, from the script to the report.
    pub fn cost(self, duration: Duration) -> Result<Cost> {
        let scratch = tempfile::tempdir().at("bench")?;
        files::write(&scratch.path().join("growth.lua"), include_str!("growth.lua"))?;
        let mut run = Command::new(std::env::current_exe().at("bench")?);
        run.args(["run", "growth.lua", "--backend", "simd", "--threads", "1", "--no-history"]);
        for (key, count) in [("joints", self.joints), ("frames", self.frames), ("scenarios", self.scenarios)] {
            run.arg("--set").arg(format!("{key}={count}"));
        }
        run.current_dir(scratch.path()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut peak = 0;
        let seconds = median_seconds(duration, || {
            let ended = run.spawn().and_then(|mut child| child.wait4()).at("bench")?;
            peak = ended.rusage.maxrss.max(peak);
            ended.status.success().then_some(()).ok_or(Error::Machine(format!("the run ended with {}", ended.status)))
        })?;
        Ok(Cost { seconds, peak_mib: peak / files::MIB })
    }
}

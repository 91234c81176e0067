//! The time and memory of a whole `springlab run`, from the script to the report.

use crate::base::error::{At, Error, Result};
use crate::base::files;
use crate::search::sweep::bench::Spread;
use serde::Serialize;
use std::process::{Command, Stdio};
use std::time::Duration;
use wait4::Wait4;

/// A script, and how much it is given to do.
#[derive(Clone, Copy)]
pub struct Workload {
    /// Whether it is the mannequin's run, whose joints and one scenario are fixed.
    pub is_mannequin: bool,
    joints: u32,
    frames: u32,
    scenarios: u32,
    threads: u32,
}

const STRANDS: Workload = Workload { is_mannequin: false, joints: 200, frames: 300, scenarios: 10, threads: 1 };
const MANNEQUIN: Workload = Workload { is_mannequin: true, frames: 3600, scenarios: 1, ..STRANDS };

/// The mannequin's minute; then the strands, and ten times as much of them in each direction.
pub const WORKLOADS: [(&str, Workload); 6] = [
    ("whole-run", MANNEQUIN),
    ("whole-run-2-threads", Workload { threads: 2, ..MANNEQUIN }),
    ("run", STRANDS),
    ("run-10x-frames", Workload { frames: 10 * STRANDS.frames, ..STRANDS }),
    ("run-10x-joints", Workload { joints: 10 * STRANDS.joints, ..STRANDS }),
    ("run-10x-scenarios", Workload { scenarios: 10 * STRANDS.scenarios, ..STRANDS }),
];

/// What a job took.
#[derive(Clone, Copy, Serialize)]
pub struct Cost {
    pub seconds: f64,
    /// Resident memory, which on Linux is never less than this process has used so far.
    pub peak_mib: u64,
}

impl Workload {
    /// Runs the job in processes of its own, and gives its joint-steps a second.
    pub fn measure(self, duration: Duration) -> Result<(Spread, Cost)> {
        let counts = [("frames", self.frames), ("joints", self.joints), ("scenarios", self.scenarios)];
        let (script, params) = match self.is_mannequin {
            true => (include_str!("mannequin.lua"), &counts[..1]),
            false => (include_str!("growth.lua"), &counts[..]),
        };
        let scratch = tempfile::tempdir().at("bench")?;
        files::write(&scratch.path().join("job.lua"), script)?;
        let mut run = Command::new(std::env::current_exe().at("bench")?);
        run.args(["run", "job.lua", "--backend", "simd", "--no-history", "--threads", &self.threads.to_string()]);
        run.args(params.iter().map(|(key, count)| format!("--set={key}={count}")));
        run.current_dir(scratch.path()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut peak = 0;
        let seconds = Spread::of_seconds(duration, || {
            let ended = run.spawn().and_then(|mut child| child.wait4()).at("bench")?;
            peak = ended.rusage.maxrss.max(peak);
            ended.status.success().then_some(()).ok_or(Error::Machine(format!("the run ended with {}", ended.status)))
        })?;
        let joint_steps = counts.map(|(_, count)| f64::from(count)).iter().product();
        Ok((seconds.rate_of(joint_steps), Cost { seconds: seconds.median, peak_mib: peak / files::MIB }))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_mannequin_has_the_joints_that_its_rate_is_counted_in() {
        assert_eq!(crate::avatar::mannequin::rig().joint_count(), super::MANNEQUIN.joints as usize);
    }
}

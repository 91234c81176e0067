//! `springlab check` on a trajectory file.

use super::flags::FaultFlags;
use super::mixups::is_json_object;
use super::values::metres;
use super::{Exit, typed_command};
use crate::avatar::named;
use crate::avatar::vrm::LoadOptions;
use crate::base::error::{Error, Result};
use crate::checks::{Clearance, Stable};
use crate::results::report::Report;
use crate::suite::examine::trajectory::{self, Limits};
use crate::trajectories::{Axes, Trajectory};
use std::path::Path;
use std::time::Instant;

/// The flags of `check` that are for a trajectory.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "For a trajectory")]
pub(super) struct TrajectoryFlags {
    /// The avatar that was recorded; its colliders are placed where the file shows enough
    #[arg(long, value_name = "FILE")]
    avatar: Option<String>,
    /// The file's axes: `gltf`, or `unity`
    #[arg(long, default_value = "gltf")]
    axes: Axes,
    /// The most that a world coordinate may reach
    #[arg(long, value_name = "METRES", value_parser = metres, default_value_t = Stable::default().max_coordinate)]
    max_coordinate: f64,
    /// The longest link between two spring bones
    #[arg(long, value_name = "METRES", value_parser = metres, default_value_t = Stable::default().max_link)]
    max_link: f64,
    /// How deep a joint may be inside a collider
    #[arg(long, value_name = "METRES", value_parser = metres, default_value_t = -Clearance::default().min)]
    max_depth: f64,
}

impl TrajectoryFlags {
    /// Whether a limit is other than the usual one.
    pub fn sets_limits(&self) -> bool {
        let Stable { max_coordinate, max_link, .. } = Stable::default();
        [self.max_coordinate, self.max_link, self.max_depth] != [max_coordinate, max_link, -Clearance::default().min]
    }

    /// Whether `file` is a trajectory rather than an avatar. Of the two kinds of JSON, glTF is the object.
    pub fn are_for(&self, file: &Path) -> Result<bool> {
        let asked = self.avatar.is_some() || self.axes != Axes::default();
        Ok(asked || (Trajectory::is_file_name(file) && !is_json_object(file)?))
    }
}

pub(super) fn run(name: &str, flags: &TrajectoryFlags, faults: &FaultFlags, out: &Path) -> Result<Exit> {
    if !faults.fault.is_empty() {
        return Err(Error::input("--fault", "a trajectory file is judged as it was recorded"));
    }
    let clock = Instant::now();
    let load = |name: &String| named::avatar(name, Path::new(""), &LoadOptions::default());
    let avatar = flags.avatar.as_ref().map(load).transpose()?;
    let limits = Limits {
        stable: Stable { max_coordinate: flags.max_coordinate, max_link: flags.max_link, ..Stable::default() },
        clearance: Clearance { min: -flags.max_depth, ..Clearance::default() },
    };
    let judged = trajectory::judge(name, Trajectory::read(name.as_ref(), flags.axes)?, avatar.as_ref(), &limits);
    let mut outcome = judged.map_err(|error| error.within(name))?;
    let stable = &mut outcome.checks[0].verdict;
    if stable.status.fails() && stable.measured.is_some() {
        stable.detail += " (for a larger scene, raise `--max-coordinate` or `--max-link`)";
    }
    outcome.replay = typed_command();
    let report = Report::new(format!("check {name}"), None, vec![outcome]);
    Report { seconds: clock.elapsed().as_secs_f64(), ..report }.publish(out).map(Exit)
}

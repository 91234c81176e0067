//! Running a plan on the chosen backends, in lockstep.

use crate::check::Verdict;
use crate::error::{Error, Result, Warning};
use crate::plan::Plan;
use crate::trajectory::{Digest, Trajectory};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;

/// Which solvers run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Backend {
    /// All of them, compared by bits.
    #[default]
    Lockstep,
    /// One lane on one thread.
    Scalar,
    /// SIMD lanes on the thread pool.
    Simd,
    /// WGSL compute.
    Gpu,
}

/// How a [`Runner`] is set up.
#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// Which solvers run.
    pub backend: Backend,
    /// Whether a missing GPU is an error under `lockstep`.
    pub require_gpu: bool,
    /// A folder of WGSL files that replace stages of the GPU solver.
    pub shader: Option<PathBuf>,
}

/// A GPU adapter and how it is compared with the CPU.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adapter {
    /// The device.
    pub name: String,
    /// The API, driver and version.
    pub driver: String,
    /// `exact`, or `tolerance` if it failed the arithmetic self-test or runs a user's shader.
    pub tier: String,
    /// The allowed difference in each stage under the `tolerance` tier, in metres.
    pub tolerance_m: Option<f64>,
}

/// A finished run.
#[derive(Clone, Debug)]
pub struct Run {
    /// What was run.
    pub plan: Arc<Plan>,
    /// What it recorded.
    pub trajectory: Arc<Trajectory>,
    /// The trajectory's digest.
    pub digest: Digest,
    /// The solvers that ran it.
    pub backends: Vec<&'static str>,
    /// Under `lockstep`, one verdict of kind `lockstep` for each backend that was, or should have been, compared.
    pub comparisons: Vec<Verdict>,
    /// From the rigs, the clips and the plan.
    pub warnings: Vec<Warning>,
}

/// Runs plans. One serves a whole process, from any thread.
#[derive(Debug)]
pub struct Runner {
    options: RunOptions,
}

impl Runner {
    /// Opens the GPU if the backend needs it.
    pub fn new(options: RunOptions) -> Result<Self> {
        Ok(Self { options })
    }

    /// The adapter in use.
    pub fn adapter(&self) -> Option<Adapter> {
        None
    }

    /// Runs `plan`.
    pub fn run(&self, _plan: impl Into<Arc<Plan>>) -> Result<Run> {
        Err(Error::Machine(format!("the {:?} backend is not available", self.options.backend)))
    }
}

//! Running a plan on the chosen backends, in lockstep.

use super::check::Verdict;
use super::mirror::{Mirror, frozen, shared};
use super::plan::Plan;
use super::trajectory::{Digest, Trajectory};
use crate::base::error::{Result, Warning};
use crate::sim::run as inner;
use std::path::PathBuf;
use std::sync::Arc;

pub use inner::{Adapter, Backend};

shared!(Backend);

frozen! {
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
    from |_| inner::RunOptions::default();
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
pub struct Runner(inner::Runner);

impl Runner {
    /// Opens the GPU if the backend needs it.
    pub fn new(options: RunOptions) -> Result<Self> {
        inner::Runner::new(options.inward()).map(Self)
    }

    /// Which solvers run.
    pub fn backend(&self) -> Backend {
        self.0.backend()
    }

    /// The adapter in use.
    pub fn adapter(&self) -> Option<Adapter> {
        self.0.adapter()
    }

    /// Runs `plan`. Under `lockstep` the trajectory is the scalar solver's.
    pub fn run(&self, plan: impl Into<Arc<Plan>>) -> Result<Run> {
        let plan = plan.into();
        let inner::Run { trajectory, digest, backends, comparisons, warnings, .. } = self.0.run(Plan::inward(&plan))?;
        Ok(Run { plan, trajectory: Mirror::outward(&trajectory)?, digest, backends, comparisons, warnings })
    }
}

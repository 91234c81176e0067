//! Running a plan on the chosen backends, in lockstep.

mod lockstep;
mod mismatch;

pub use crate::sim::solver::gpu::Adapter;

use crate::base::error::{Error, Result, Warning};
use crate::base::num::Width;
use crate::base::verdict::Verdict;
use crate::sim::bake::{Baked, bake};
use crate::sim::plan::Plan;
use crate::sim::solver::gpu::{Gpu, GpuStepper, UserStages};
use crate::sim::solver::program::Program;
use crate::sim::solver::{Stepper, Stretch, Tapping, cpu};
use crate::trajectories::{Digest, Digester, Trajectory};
use lockstep::Comparison;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;

/// What to say to someone who has no adapter.
pub(crate) const NO_GPU: &str = match cfg!(feature = "gpu") {
    true => "no GPU adapter was found; `springlab doctor` says how to get a driver",
    false => "springlab was built without its `gpu` feature",
};

/// Samples or taps that a backend hands over at a time: 16 MiB of them if a GPU takes part, as each hand-over is a wait, and
/// otherwise few enough to stay in the cache.
const GPU_STRETCH_ENTRIES: usize = 1 << 18;
const CPU_STRETCH_ENTRIES: usize = 1 << 13;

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

impl Backend {
    /// Each with the name that `--backend` takes.
    pub const NAMED: [(&str, Self); 4] =
        [("lockstep", Self::Lockstep), ("scalar", Self::Scalar), ("simd", Self::Simd), ("gpu", Self::Gpu)];

    /// Its name.
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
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
    backend: Backend,
    /// Whether work that the GPU cannot take is an error, rather than `not_run`.
    needs_gpu: bool,
    /// Or why there is none.
    gpu: Result<Gpu>,
}

impl Runner {
    /// Opens the GPU if the backend needs it.
    pub fn new(RunOptions { backend, require_gpu, shader }: RunOptions) -> Result<Self> {
        let uses_gpu = matches!(backend, Backend::Lockstep | Backend::Gpu);
        if shader.is_some() && !uses_gpu {
            return Err(Error::input("--shader", format!("`--backend {}` would never run it", backend.name())));
        }
        let needs_gpu = require_gpu || shader.is_some() || backend == Backend::Gpu;
        let stages = shader.as_deref().map(UserStages::read).transpose()?.unwrap_or_default();
        let absent = || Error::Machine(NO_GPU.into());
        let gpu = if uses_gpu || needs_gpu { Gpu::open(stages) } else { Ok(None) };
        match gpu.and_then(|gpu| gpu.ok_or_else(absent)) {
            Err(error) if needs_gpu => Err(error),
            gpu => Ok(Self { backend, needs_gpu, gpu: if uses_gpu { gpu } else { Err(absent()) } }),
        }
    }

    /// The scalar solver alone.
    pub(crate) fn scalar() -> Self {
        Self { backend: Backend::Scalar, needs_gpu: false, gpu: Err(Error::Machine(NO_GPU.into())) }
    }

    /// Which solvers run.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// The adapter in use.
    pub fn adapter(&self) -> Option<Adapter> {
        self.gpu().map(|gpu| gpu.adapter.clone())
    }

    pub(crate) fn gpu(&self) -> Option<&Gpu> {
        self.gpu.as_ref().ok()
    }

    pub(crate) fn required_gpu(&self) -> Result<&Gpu> {
        self.gpu.as_ref().map_err(Error::clone)
    }

    /// Runs `plan`. Under `lockstep` the trajectory is the scalar solver's.
    pub fn run(&self, plan: impl Into<Arc<Plan>>) -> Result<Run> {
        self.run_on(self.backend, plan.into())
    }

    /// Runs `plan` on one of this runner's backends.
    pub(crate) fn run_on(&self, backend: Backend, plan: Arc<Plan>) -> Result<Run> {
        let Baked { program, mut recorder, names, warnings } = bake(&plan)?;
        let (leading, followers) = match backend {
            Backend::Lockstep => (Backend::Scalar, &[Backend::Simd, Backend::Gpu][..]),
            backend => (backend, &[][..]),
        };
        let mut leader = self.stepper(leading, &program)?;
        let mut comparisons: Vec<_> =
            followers.iter().map(|&backend| Comparison::new(self, backend, &program)).collect::<Result<_>>()?;
        let tapping = if comparisons.iter().any(Comparison::needs_taps) { Tapping::On } else { Tapping::Off };

        let (mut frames, mut finite, mut digester) = (0, true, Digester::new(&recorder.trajectory));
        let has_gpu = self.gpu().is_some() && matches!(backend, Backend::Lockstep | Backend::Gpu);
        let stretches = stretches(&program, if has_gpu { GPU_STRETCH_ENTRIES } else { CPU_STRETCH_ENTRIES });
        let mut solve = |index: usize| stretches.get(index).map(|stretch| leader.advance(stretch, tapping)).transpose();
        let mut solved = solve(0)?;
        for (index, stretch) in stretches.iter().enumerate() {
            let reference = solved.expect("each stretch is solved before it is recorded");
            let mut record = || {
                while finite && frames < stretch.frames.end {
                    let first = (frames - stretch.frames.start) * program.samples;
                    finite = recorder.record(&program, &reference.samples[first..][..program.samples]);
                    frames += 1;
                    digester.follow(&recorder.trajectory, frames);
                }
            };
            // The SIMD backend is on the thread pool anyway, so it solves the next stretch while this one is recorded.
            solved = if leading == Backend::Simd {
                rayon::join(record, || solve(index + 1))
            } else {
                (record(), solve(index + 1))
            }
            .1?;
            for comparison in &mut comparisons {
                comparison.follow(stretch, &reference, frames)?;
            }
            if !finite {
                break;
            }
        }

        let ran = comparisons.iter().filter_map(Comparison::ran);
        let backends = std::iter::once(leading).chain(ran).map(Backend::name).collect();
        let comparisons =
            comparisons.into_iter().map(|comparison| comparison.verdict(&names, frames)).collect::<Result<_>>()?;
        let trajectory = Arc::new(recorder.finish(frames));
        Ok(Run { plan, digest: digester.finish(&trajectory, frames), trajectory, backends, comparisons, warnings })
    }

    fn stepper<'a>(&'a self, backend: Backend, program: &'a Program) -> Result<Box<dyn Stepper + 'a>> {
        Ok(match backend {
            Backend::Scalar | Backend::Lockstep => cpu::stepper(program, Width::Scalar),
            Backend::Simd => cpu::stepper(program, Width::Widest),
            Backend::Gpu => Box::new(GpuStepper::new(self.required_gpu()?, program)?),
        })
    }
}

fn stretches(program: &Program, entries: usize) -> Vec<Stretch> {
    Stretch::cut(program, entries / program.samples.max(program.joints).max(1))
}

#[cfg(test)]
pub(crate) mod tests;

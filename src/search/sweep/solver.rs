//! What steps a sweep's worlds.

use crate::base::error::Result;
use crate::base::fault::Subject;
use crate::base::num::Width;
use crate::sim::engine::Engines;
use crate::sim::plan::Plan;
use crate::sim::run::{Backend, Run, Runner};
use crate::sim::solver::folds::FoldWords;
use crate::sim::solver::program::Program;
use crate::sim::solver::{cpu, gpu};

/// The caller's own runner, and which of its backends do the work.
#[derive(Clone, Copy, Debug)]
pub struct Solver<'a> {
    pub runner: &'a Runner,
    /// Reduces the checks inside its kernel.
    pub folding: Backend,
    /// Runs in full each world that the folds leave in doubt.
    pub in_full: Backend,
    /// Another engine, by name, which then runs every world in full.
    pub engine: Option<(&'a Engines, &'a str)>,
}

impl<'a> Solver<'a> {
    /// One backend for everything.
    pub fn on(runner: &'a Runner, backend: Backend) -> Self {
        Self { runner, folding: backend, in_full: backend, engine: None }
    }

    /// The one that `--backend` names. Under `lockstep`, the fastest that has the CPU's bits.
    pub fn of(runner: &'a Runner, plan: &Plan) -> Self {
        let gpu = runner.gpu().filter(|gpu| gpu.adapter.tolerance_m.is_none());
        let has_gpu_fault = plan.faults.iter().any(|fault| fault.subject() == Subject::Gpu);
        match (runner.backend(), gpu) {
            // A CPU runs a single world much sooner, and to the same bits.
            (Backend::Lockstep, Some(gpu)) if !gpu.adapter.software && !has_gpu_fault => {
                Self { runner, folding: Backend::Gpu, in_full: Backend::Simd, engine: None }
            }
            (Backend::Lockstep, _) => Self::on(runner, Backend::Simd),
            (backend, _) => Self::on(runner, backend),
        }
    }

    pub(super) fn fold(self, program: &Program, gains: &[Vec<f32>]) -> Result<Vec<FoldWords>> {
        match self.folding {
            Backend::Scalar | Backend::Lockstep => Ok(cpu::fold_worlds(program, gains, Width::Scalar)),
            Backend::Simd => Ok(cpu::fold_worlds(program, gains, Width::Widest)),
            Backend::Gpu => gpu::fold_worlds(self.runner.required_gpu()?, program, gains),
        }
    }

    /// Runs one world in full.
    pub fn run(self, plan: Plan) -> Result<Run> {
        match self.engine {
            Some((engines, name)) => engines.run(name, plan.into()),
            None => self.runner.run_on(self.in_full, plan.into()),
        }
    }
}

//! Giving worlds their rows: by the kernel's folds where they leave no doubt, and else by a run in full.

use super::compile::{SharedBake, watched};
use super::{Motion, Row, Study, WorldVerdict};
use crate::base::error::Result;
use crate::base::num::{Real, Width};
use crate::base::verdict::Verdict;
use crate::sim::plan::Plan;
use crate::sim::run::{Backend, Run, RunOptions, Runner};
use crate::sim::solver::cpu;
use crate::sim::solver::folds::{FoldWords, scrambled};
use crate::sim::solver::gpu::{self, Gpu};
use crate::trajectories::Trajectory;
use rayon::prelude::*;

/// A batch is sized for a CPU to lose little on a kill. A large GPU needs more to keep busy to the end of a dispatch.
const GPU_BATCHES_AT_ONCE: usize = 2;

/// What steps the worlds.
#[derive(Clone, Copy, Debug)]
pub enum Solver<'a> {
    /// Lanes of this width, on the thread pool.
    Cpu(Width),
    /// This device.
    Gpu(&'a Gpu),
}

impl<'a> Solver<'a> {
    /// The one that `--backend` names. Under `lockstep`, the fastest that has the CPU's bits.
    pub fn of(runner: &'a Runner) -> Self {
        let is_fast_and_exact = |gpu: &&Gpu| !gpu.adapter.software && gpu.adapter.tolerance_m.is_none();
        match (runner.backend(), runner.gpu()) {
            (Backend::Scalar, _) => Self::Cpu(Width::Scalar),
            (Backend::Gpu, Some(gpu)) => Self::Gpu(gpu),
            (_, gpu) => gpu.filter(is_fast_and_exact).map_or(Self::Cpu(Width::Widest), Self::Gpu),
        }
    }

    /// As `--backend` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu(Width::Scalar) => "scalar",
            Self::Cpu(_) => "simd",
            Self::Gpu(_) => "gpu",
        }
    }
}

/// Judges the worlds of one variant.
pub struct Judge<'a> {
    study: &'a Study,
    at_speed: Plan,
    variant: SharedBake,
}

impl<'a> Judge<'a> {
    /// Bakes the variant that the world with these `values` belongs to.
    pub fn new(study: &'a Study, motion: &Motion, values: &[f64]) -> Result<Self> {
        Self::baking(study, study.at_speed(motion, values)?, values)
    }

    pub(super) fn baking(study: &'a Study, at_speed: Plan, values: &[f64]) -> Result<Self> {
        Ok(Self { study, variant: SharedBake::new(study, at_speed.clone(), values)?, at_speed })
    }

    /// Whether the kernel has a twin of every check. If not, every world runs in full on the CPU.
    pub fn folds(&self) -> bool {
        self.variant.readers.is_some()
    }

    /// The rows of the worlds with these values.
    pub fn rows(&self, solver: Solver, worlds: &[Vec<f64>]) -> Result<Vec<Row>> {
        self.read(worlds, &self.fold(solver, worlds)?)
    }

    /// Gives `done` the number and rows of each batch in turn. On a GPU a batch is read, and its doubtful worlds are
    /// run in full, while the device is busy with the next.
    pub fn each_batch(
        &self,
        solver: Solver,
        mut batches: impl Iterator<Item = Vec<Vec<f64>>> + Send,
        mut done: impl FnMut(usize, Vec<Row>) -> Result<()>,
    ) -> Result<()> {
        if let Solver::Cpu(_) = solver {
            return batches.enumerate().try_for_each(|(batch, worlds)| done(batch, self.rows(solver, &worlds)?));
        }
        std::thread::scope(|scope| {
            let (send, folded) = std::sync::mpsc::sync_channel(1);
            scope.spawn(move || {
                let together = || Some(batches.by_ref().take(GPU_BATCHES_AT_ONCE).collect::<Vec<_>>());
                let groups = std::iter::from_fn(together).take_while(|group| !group.is_empty());
                groups.map(|group| (self.fold(solver, &group.concat()), group)).try_for_each(|it| send.send(it)).ok()
            });
            let mut numbers = 0..;
            folded.into_iter().try_for_each(|(figures, group)| {
                let mut rows = self.read(&group.concat(), &figures?)?.into_iter();
                let mut numbered = group.iter().zip(&mut numbers);
                numbered.try_for_each(|(worlds, batch)| done(batch, rows.by_ref().take(worlds.len()).collect()))
            })
        })
    }

    fn fold(&self, solver: Solver, worlds: &[Vec<f64>]) -> Result<Vec<FoldWords>> {
        let gains: Vec<Vec<f32>> = worlds.iter().map(|values| self.variant.gains(values)).collect();
        match solver {
            _ if !self.folds() => Ok(Vec::new()),
            Solver::Cpu(width) => Ok(cpu::fold_worlds(&self.variant.program, &gains, width)),
            Solver::Gpu(gpu) => gpu::fold_worlds(gpu, &self.variant.program, &gains),
        }
    }

    fn read(&self, worlds: &[Vec<f64>], figures: &[FoldWords]) -> Result<Vec<Row>> {
        let SharedBake { program, readers: Some(readers), .. } = &self.variant else {
            return worlds.par_iter().map(|values| self.in_full(values)).collect();
        };
        let row = |(values, figures): (&Vec<f64>, &[FoldWords])| {
            let [fingerprint, wild, ..] = figures[0];
            let findings =
                readers.iter().zip(&figures[1..]).map(|(reader, &figure)| reader.read(figure).filter(|_| wild == 0));
            match findings.collect::<Option<Vec<_>>>() {
                Some(findings) => Ok(Row { fingerprint, findings }),
                None => self.in_full(values),
            }
        };
        worlds.par_iter().zip(figures.par_chunks(program.figures)).map(row).collect()
    }

    fn in_full(&self, values: &[f64]) -> Result<Row> {
        self.study.run_alone(self.study.varied(self.at_speed.clone(), values))
    }
}

impl Study {
    fn verdicts(&self, plan: Plan) -> Result<(Run, Vec<Verdict>)> {
        let run = Runner::new(RunOptions { backend: Backend::Scalar, ..RunOptions::default() })?.run(plan)?;
        let verdicts =
            self.criteria.iter().map(|criterion| criterion.spec.judge(&run.trajectory, criterion.reference.as_deref()));
        let verdicts = verdicts.collect::<Result<_>>()?;
        Ok((run, verdicts))
    }

    /// Runs a world's plan on the scalar solver and gives it the ordinary checks.
    pub(super) fn run_alone(&self, plan: Plan) -> Result<Row> {
        let (run, verdicts) = self.verdicts(plan)?;
        let findings = self
            .criteria
            .iter()
            .zip(&verdicts)
            .map(|(criterion, verdict)| WorldVerdict::of_verdict(&criterion.spec, verdict));
        Ok(Row { fingerprint: fingerprint(&run.trajectory), findings: findings.collect() })
    }

    /// Each criterion's verdict on one world, for its limit and unit. Every search starts with this, so that a mistake
    /// in a check is reported as it is anywhere else.
    pub(super) fn samples(&self, motion: &Motion, values: &[f64]) -> Result<Vec<Verdict>> {
        let (_, verdicts) = self.verdicts(self.world(motion, values)?)?;
        Ok(self.criteria.iter().zip(verdicts).map(|(criterion, verdict)| criterion.sample(verdict)).collect())
    }
}

/// What the kernel's watch makes of a trajectory.
fn fingerprint(trajectory: &Trajectory) -> u32 {
    let of_row = |row| {
        let positions = (0..trajectory.frames.len()).map(|frame| trajectory.world[trajectory.sample(frame, row)]);
        scrambled(positions.fold([0.0; 3], |[x, y, z], at| [x.stirred(at.x), y.stirred(at.y), z.stirred(at.z)]))
    };
    watched(&trajectory.bones).into_iter().map(of_row).fold(0, u32::wrapping_add)
}

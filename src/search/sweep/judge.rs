//! Giving worlds their rows: by the kernel's folds where they leave no doubt, and else by a run in full.

use super::compile::SharedBake;
use super::{Criterion, Motion, Row, Sampled, Solver, Study};
use crate::base::error::{Error, Result};
use crate::base::num::Real;
use crate::base::verdict::Verdict;
use crate::checks::{Evidence, FoldReader, judge_rerunning, watched};
use crate::sim::devices::Log;
use crate::sim::run::{Backend, Run};
use crate::sim::solver::folds::{FoldWords, scrambled};
use crate::trajectories::Trajectory;
use rayon::prelude::*;
use std::time::{Duration, Instant};

/// A batch is sized for a CPU to lose little on a kill, and a large GPU idles between such small jobs. So it is given twice as many
/// batches each time that it is done within `QUICK`, up to this many.
const GPU_BATCHES_AT_ONCE: usize = 8;
const QUICK: Duration = Duration::from_secs(1);

/// Judges the worlds of one variant.
pub struct Judge<'a> {
    study: &'a Study,
    at_speed: Sampled,
    variant: SharedBake,
}

impl<'a> Judge<'a> {
    /// Bakes the variant that the world with these `values` belongs to.
    pub fn new(study: &'a Study, motion: &Motion, values: &[f64]) -> Result<Self> {
        Self::baking(study, study.at_speed(motion, values)?, values)
    }

    pub(super) fn baking(study: &'a Study, at_speed: Sampled, values: &[f64]) -> Result<Self> {
        Ok(Self { study, variant: SharedBake::new(study, at_speed.plan.clone(), values)?, at_speed })
    }

    /// Whether `solver` has a kernel, with a fold for every check. If not, every world runs in full.
    pub fn folds(&self, solver: Solver) -> bool {
        self.readers(solver).is_some()
    }

    fn readers(&self, solver: Solver) -> Option<&[FoldReader]> {
        self.variant.readers.as_deref().filter(|_| solver.engine.is_none())
    }

    /// The rows of the worlds with these values.
    pub fn rows(&self, solver: Solver, worlds: &[Vec<f64>]) -> Result<Vec<Row>> {
        self.read(solver, worlds, &self.fold(solver, worlds)?)
    }

    /// Gives `done` the number and rows of each batch in turn. On a GPU a batch is read, and its doubtful worlds are
    /// run in full, while the device is busy with the next.
    pub fn each_batch(
        &self,
        solver: Solver,
        mut batches: impl Iterator<Item = Vec<Vec<f64>>> + Send,
        mut done: impl FnMut(usize, Vec<Row>) -> Result<()>,
    ) -> Result<()> {
        if solver.folding != Backend::Gpu {
            return batches.enumerate().try_for_each(|(batch, worlds)| done(batch, self.rows(solver, &worlds)?));
        }
        std::thread::scope(|scope| {
            let (send, folded) = std::sync::mpsc::sync_channel(1);
            scope.spawn(move || {
                let mut at_once = 2;
                let folded = || {
                    let (group, clock) = (Vec::from_iter(batches.by_ref().take(at_once)), Instant::now());
                    let figures = (!group.is_empty()).then(|| self.fold(solver, &group.concat()))?;
                    if clock.elapsed() < QUICK {
                        at_once = GPU_BATCHES_AT_ONCE.min(2 * at_once);
                    }
                    Some((figures, group))
                };
                std::iter::from_fn(folded).try_for_each(|it| send.send(it)).ok()
            });
            let mut numbers = 0..;
            folded.into_iter().try_for_each(|(figures, group)| {
                let mut rows = self.read(solver, &group.concat(), &figures?)?.into_iter();
                let mut numbered = group.iter().zip(&mut numbers);
                numbered.try_for_each(|(worlds, batch)| done(batch, rows.by_ref().take(worlds.len()).collect()))
            })
        })
    }

    fn fold(&self, solver: Solver, worlds: &[Vec<f64>]) -> Result<Vec<FoldWords>> {
        let gains: Vec<Vec<f32>> = worlds.iter().map(|values| self.variant.gains(values)).collect();
        if self.folds(solver) { solver.fold(&self.variant.program, &gains) } else { Ok(Vec::new()) }
    }

    fn read(&self, solver: Solver, worlds: &[Vec<f64>], figures: &[FoldWords]) -> Result<Vec<Row>> {
        let in_full = |values: &Vec<f64>| self.study.run_alone(solver, &self.study.world_of(&self.at_speed, values));
        let Some(readers) = self.readers(solver) else {
            return worlds.par_iter().map(in_full).collect();
        };
        let row = |(values, figures): (&Vec<f64>, &[FoldWords])| {
            let [fingerprint, wild, ..] = figures[0];
            let gains = self.variant.gains(values);
            let findings = readers.iter().zip(&figures[1..]).map(|(read, &figure)| read(figure, &gains));
            match (wild == 0).then(|| findings.collect()).flatten() {
                Some(findings) => Ok(Row { fingerprint, backend: Some(solver.folding), findings }),
                None => in_full(values),
            }
        };
        worlds.par_iter().zip(figures.par_chunks(self.variant.program.figures)).map(row).collect()
    }
}

/// The rows of worlds with any values; those that share a bake are run together.
pub fn rows(study: &Study, motion: &Motion, solver: Solver, worlds: &[Vec<f64>]) -> Result<Vec<Row>> {
    let baked: Vec<usize> = (0..study.axes.len()).filter(|&axis| !study.is_gain(axis)).collect();
    let variants: Vec<_> = worlds.chunk_by(|a, b| baked.iter().all(|&axis| a[axis] == b[axis])).collect();
    let mut rows = Vec::new();
    for few in variants.chunks(rayon::current_num_threads()) {
        let plans: Vec<_> = few.iter().map(|sharing| study.at_speed(motion, &sharing[0])).collect::<Result<_>>()?;
        let judged = plans
            .into_par_iter()
            .zip(few)
            .map(|(plan, sharing)| Judge::baking(study, plan, &sharing[0])?.rows(solver, sharing));
        rows.extend(judged.collect::<Result<Vec<_>>>()?.into_iter().flatten());
    }
    Ok(rows)
}

impl Study {
    fn verdicts(&self, solver: Solver, world: &Sampled) -> Result<(Run, Vec<Verdict>)> {
        let run = solver.run(world.plan.clone())?;
        let verdict = |Criterion { spec, reference, .. }: &Criterion| {
            let evidence = Evidence { logs: &world.logs, ..Evidence::of_run(&run) }.against(reference.as_deref());
            judge_rerunning(spec, &evidence, |second| Ok(Ok(solver.run(world.second_plan(spec, second))?.trajectory)))
        };
        let verdicts = self.criteria.iter().map(verdict).collect::<Result<_>>()?;
        Ok((run, verdicts))
    }

    /// The world with these `values` in full, and each criterion's verdict on it.
    pub fn examined(&self, solver: Solver, motion: &Motion, values: &[f64]) -> Result<(Run, Vec<Verdict>)> {
        self.verdicts(solver, &self.world(motion, values)?)
    }

    /// Runs these worlds in full, a few at a time, and gives each in turn to `visit`.
    pub fn each_run<E: From<Error>>(
        &self,
        solver: Solver,
        motion: &Motion,
        mut worlds: impl Iterator<Item = Vec<f64>>,
        mut visit: impl FnMut(Run, Vec<Log>) -> Result<(), E>,
    ) -> Result<(), E> {
        loop {
            let few = worlds.by_ref().take(rayon::current_num_threads()).map(|values| self.world(motion, &values));
            let few: Vec<Sampled> = few.collect::<Result<_>>()?;
            if few.is_empty() {
                return Ok(());
            }
            let runs: Vec<_> = few.into_par_iter().map(|world| (solver.run(world.plan), world.logs)).collect();
            runs.into_iter().try_for_each(|(run, logs)| visit(run?, logs))?;
        }
    }

    /// Runs a world in full, and judges it as any run is.
    pub(super) fn run_alone(&self, solver: Solver, world: &Sampled) -> Result<Row> {
        let (run, verdicts) = self.verdicts(solver, world)?;
        let findings =
            self.criteria.iter().zip(&verdicts).map(|(criterion, verdict)| criterion.brief(verdict)).collect();
        let backend = solver.engine.is_none().then_some(solver.in_full);
        Ok(Row { fingerprint: fingerprint(&run.trajectory), backend, findings })
    }

    /// Each criterion's verdict on one world, for its limit and unit. Every search starts with this, so that a mistake
    /// in a check is reported as it is anywhere else.
    pub fn samples(&self, solver: Solver, motion: &Motion, values: &[f64]) -> Result<Vec<Verdict>> {
        let (_, verdicts) = self.examined(solver, motion, values)?;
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

//! Lockstep for a sweep: some of its worlds are run again in other ways, and must come out the same.

use super::{Judge, Motion, Results, Row, Solver, Study};
use crate::base::error::Result;
use crate::base::num::{Width, random};
use crate::base::verdict::{Status, Verdict};
use crate::sim::run::{NO_GPU, Runner};
use rayon::prelude::*;
use std::collections::BTreeSet;

/// Worlds whose plans are held at a time.
const PLANS_AT_ONCE: usize = 64;

impl Results {
    /// `count` different worlds, picked at random.
    fn sample(&self, count: usize) -> Vec<usize> {
        let (worlds, mut picked) = (self.space.worlds, BTreeSet::new());
        for last in worlds.saturating_sub(count)..worlds {
            let world = (random::unit(0, last as u64, "verify") * (last + 1) as f64) as usize;
            if !picked.insert(world) {
                picked.insert(last);
            }
        }
        picked.into_iter().collect()
    }

    /// Replays `count` worlds alone on the scalar solver with the ordinary checks, and sweeps a few of them on the
    /// backend, SIMD or GPU, that the sweep did not use.
    pub fn verify(&self, study: &Study, motion: &Motion, runner: &Runner, count: usize) -> Result<Vec<Verdict>> {
        let (used, worlds) = (Solver::of(runner), self.sample(count));
        let mut alone = Vec::new();
        for worlds in worlds.chunks(PLANS_AT_ONCE) {
            let plans = worlds
                .iter()
                .map(|&world| study.world(motion, &self.space.values(world)))
                .collect::<Result<Vec<_>>>()?;
            alone.extend(plans.into_par_iter().map(|plan| study.run_alone(plan)).collect::<Result<Vec<_>>>()?);
        }
        let statuses = |row: &Row| row.findings.iter().map(|finding| finding.status).collect::<Vec<_>>();
        let alike = |a: &Row, b: &Row| a.fingerprint == b.fingerprint && statuses(a) == statuses(b);
        let replayed = self.compare(&worlds, &alone, alike, used, "scalar, alone and with the ordinary checks,");

        let not_run = |reason| Verdict::new("lockstep", Status::NotRun, format!("gpu was not compared: {reason}"));
        let other = match (used, runner.gpu()) {
            (Solver::Gpu(_), _) => Solver::Cpu(Width::Widest),
            (_, Some(gpu)) if gpu.adapter.tolerance_m.is_none() => Solver::Gpu(gpu),
            (_, Some(_)) => return Ok(vec![replayed, not_run("a sweep cannot be followed within a tolerance")]),
            (_, None) => return Ok(vec![replayed, not_run(NO_GPU)]),
        };
        // Each may need a bake of its own.
        let few = &worlds[..worlds.len().min(8)];
        let mut swept = Vec::new();
        for values in few.iter().map(|&world| self.space.values(world)) {
            let judge = Judge::new(study, motion, &values)?;
            if !judge.folds() {
                return Ok(vec![replayed]);
            }
            swept.extend(judge.rows(other, &[values])?);
        }
        Ok(vec![replayed, self.compare(few, &swept, Row::eq, used, other.name())])
    }

    fn compare(
        &self,
        worlds: &[usize],
        rows: &[Row],
        alike: impl Fn(&Row, &Row) -> bool,
        used: Solver,
        other: &str,
    ) -> Verdict {
        let (count, used) = (worlds.len(), used.name());
        let differing: Vec<_> =
            worlds.iter().zip(rows).filter(|&(&world, row)| !alike(&self.row(world), row)).collect();
        let verdict = match differing.first() {
            None => Verdict::new(
                "lockstep",
                Status::Pass,
                format!("{other} gives {count} worlds the bits that the {used} sweep did"),
            ),
            Some(&(&world, row)) => {
                let detail = format!(
                    "world {} is {:?} in the {used} sweep, but {other} gives {row:?}",
                    world + 1,
                    self.row(world)
                );
                Verdict {
                    extent: Some(format!("{} of {count} worlds", differing.len())),
                    ..Verdict::new("lockstep", Status::Fail, detail)
                }
            }
        };
        Verdict { measured: Some(differing.len() as f64), limit: Some(0.0), ..verdict }
    }
}

//! Lockstep for a sweep: some of its worlds are run again in other ways, and must come out the same.

use super::{Motion, Results, Row, Solver, Study, rows};
use crate::base::error::Result;
use crate::base::num::random;
use crate::base::verdict::{Status, Verdict};
use crate::sim::run::Backend;
use rayon::prelude::*;
use std::collections::BTreeSet;

/// Worlds whose plans are held at a time.
const PLANS_AT_ONCE: usize = 64;

impl Results {
    /// `count` different worlds, picked at random.
    pub(super) fn sample(&self, count: usize) -> Vec<usize> {
        let (worlds, mut picked) = (self.space.worlds, BTreeSet::new());
        for last in worlds.saturating_sub(count)..worlds {
            let world = (random::unit(0, last as u64, "verify") * (last + 1) as f64) as usize;
            if !picked.insert(world) {
                picked.insert(last);
            }
        }
        picked.into_iter().collect()
    }

    /// Replays `count` worlds alone on the scalar solver, and sweeps a few of them on the backend, SIMD or GPU, that
    /// `used` did not.
    pub fn verify(&self, study: &Study, motion: &Motion, used: Solver, count: usize) -> Result<Vec<Verdict>> {
        let (worlds, runner) = (self.sample(count), used.runner);
        let mut alone = Vec::new();
        for worlds in worlds.chunks(PLANS_AT_ONCE) {
            let worlds = worlds.iter().map(|&world| study.world(motion, &self.space.values(world)));
            let (worlds, scalar) = (worlds.collect::<Result<Vec<_>>>()?, Solver::on(runner, Backend::Scalar));
            alone.extend(worlds.par_iter().map(|world| study.run_alone(scalar, world)).collect::<Result<Vec<_>>>()?);
        }
        let statuses = |row: &Row| row.findings.iter().map(|finding| finding.status).collect::<Vec<_>>();
        let replayed =
            self.compare(&worlds, &alone, |a, b| statuses(a) == statuses(b), "scalar, with each world alone,");

        let not_run =
            |reason: &str| Verdict::new("lockstep", Status::NotRun, format!("gpu was not compared: {reason}"));
        // Each may need a bake of its own. A world in doubt was run in full on the CPU, so one sweep can have both kinds.
        let (of_gpu, of_cpu): (Vec<usize>, Vec<usize>) =
            worlds.iter().take(8).partition(|&&world| self.row(world).backend == Some(Backend::Gpu));
        match runner.required_gpu() {
            _ if of_cpu.is_empty() => {}
            Ok(gpu) if gpu.adapter.tolerance_m.is_none() => {}
            Ok(_) => return Ok(vec![replayed, not_run("a sweep cannot be followed within a tolerance")]),
            Err(reason) => return Ok(vec![replayed, not_run(&reason.to_string())]),
        }
        let (mut swept, mut others) = (Vec::new(), Vec::new());
        for (few, other) in [(&of_gpu, Backend::Simd), (&of_cpu, Backend::Gpu)] {
            let values: Vec<_> = few.iter().map(|&world| self.space.values(world)).collect();
            swept.extend(rows(study, motion, Solver::on(runner, other), &values)?);
            others.extend((!few.is_empty()).then(|| other.name()));
        }
        let few = [of_gpu, of_cpu].concat();
        Ok(vec![replayed, self.compare(&few, &swept, |a, b| a.findings == b.findings, &others.join(" or "))])
    }

    fn compare(&self, worlds: &[usize], rows: &[Row], alike: impl Fn(&Row, &Row) -> bool, other: &str) -> Verdict {
        let (count, ours) = (worlds.len(), worlds.iter().map(|&world| (world, self.row(world))));
        let used: BTreeSet<_> = ours.clone().map(|(_, row)| row.backend_name()).collect();
        let differing: Vec<_> = ours
            .zip(rows)
            .filter(|((_, ours), row)| ours.fingerprint != row.fingerprint || !alike(ours, row))
            .collect();
        let verdict = match differing.first() {
            None => {
                let used = Vec::from_iter(used).join(" and ");
                Verdict::new(
                    "lockstep",
                    Status::Pass,
                    format!("{other} gives {count} worlds the bits that the {used} sweep did"),
                )
            }
            Some(((world, ours), row)) => {
                let (world, used) = (world + 1, ours.backend_name());
                let detail = format!("world {world} has {ours} in the {used} sweep, but {other} gives {row}");
                let extent = Some(format!("{} of {count} worlds", differing.len()));
                Verdict { extent, ..Verdict::new("lockstep", Status::Fail, detail) }
            }
        };
        Verdict { measured: Some(differing.len() as f64), limit: Some(0.0), ..verdict }
    }
}

impl std::fmt::Display for Row {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "fingerprint {}", self.fingerprint)?;
        self.findings.iter().try_for_each(|finding| write!(f, ", {} at {}", finding.status.name(), finding.figures[0]))
    }
}

//! A sweep cut into batches, which are kept as they finish so that it can be resumed or shared among machines.

use super::{Judge, Motion, Results, Row, Solver, Space, Study};
use crate::base::error::{At, Error, Result};
use crate::base::fault::Subject;
use crate::base::files::{self, MIB};
use crate::base::provenance::Provenance;
use crate::base::verdict::{Status, Verdict};
use crate::checks::WorldVerdict;
use crate::sim::run::Backend;
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::RwLock;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// Joint-steps in a batch: seconds on a CPU, and enough to fill a GPU.
const BATCH_WORK: f64 = 1e9;
/// Starts a batch's file, and carries the format's version.
const MAGIC: &[u8] = b"springlab batch 2\n";
/// Set beside a status; see [`WorldVerdict::broken`].
const BROKEN: u8 = 0x80;
const STATUSES: [Status; 4] = [Status::Pass, Status::Fail, Status::NotRun, Status::NotExercised];

/// How a sweep is to be run.
pub struct Batches<'a> {
    /// What is varied and asked.
    pub study: &'a Study,
    /// Resamples the motion.
    pub motion: &'a Motion<'a>,
    /// What steps the worlds.
    pub solver: Solver<'a>,
    /// Worlds in a batch, if not as many as make a few seconds' work.
    pub size: Option<usize>,
    /// The folder under which finished batches are kept.
    pub keep_in: &'a Path,
    /// Which batches are run here.
    pub share: SweepShare<'a>,
    /// The build, backend and shader, and the files that the scenario has read.
    pub provenance: &'a Provenance,
}

/// A process's part in a sweep.
#[derive(Clone, Copy)]
pub enum SweepShare<'a> {
    /// It runs every batch.
    All,
    /// It runs every `count`-th batch, from number `index`.
    Shard { index: usize, count: usize },
    /// It runs none, and reads each shard's from the folder that the shard kept them in.
    Gathered(&'a [PathBuf]),
}

/// A sweep that has done what it was to do here.
pub struct Ended {
    /// On a shard, the other shards' worlds are `not_run`.
    pub results: Results,
    /// How many worlds came from kept batches.
    pub resumed: usize,
    /// Whether the checks were reduced in the kernel, rather than applied to each world in full.
    pub folded: bool,
    /// Each criterion's verdict on the first world, for its limit and unit.
    pub samples: Vec<Verdict>,
    /// Its batches.
    pub kept: KeptWork,
}

/// A batch that is still to be run.
struct Pending<'a> {
    variant: usize,
    batch: usize,
    worlds: &'a [u32],
}

/// Scenarios that make the same sweep share its folder, which one must not remove while another writes in it.
static FOLDERS: RwLock<()> = RwLock::new(());

/// The folder of one sweep's finished batches.
pub struct KeptWork(PathBuf);

impl KeptWork {
    /// Deletes them once their results are in the report, so that the next run does not resume from them.
    pub fn discard(&self) {
        let _alone = FOLDERS.write();
        // What cannot be removed is found again, or else does no harm.
        std::fs::remove_dir_all(&self.0).ok();
        self.0.parent().map(std::fs::remove_dir);
    }

    fn path(&self, batch: usize) -> PathBuf {
        self.0.join(format!("{batch}.batch"))
    }

    fn save(&self, batch: usize, rows: &[Row]) -> Result<()> {
        let mut bytes = MAGIC.to_vec();
        for row in rows {
            bytes.extend(row.fingerprint.to_le_bytes());
            bytes.push(row.backend.map_or(u8::MAX, |backend| backend as u8));
            for finding in &row.findings {
                bytes.push(
                    STATUSES.iter().take_while(|&&status| status != finding.status).count() as u8
                        | if finding.broken { BROKEN } else { 0 },
                );
                bytes.extend(finding.figures.map(f32::to_le_bytes).as_flattened());
            }
        }
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        let _writing = FOLDERS.read();
        files::write(&self.path(batch), bytes)
    }

    /// `None` for a batch that is absent or damaged, which is then run.
    fn load(&self, batch: usize, worlds: usize, checks: usize) -> Option<Vec<Row>> {
        let bytes = files::read_own(&self.path(batch), 1024 * MIB).ok()?;
        let (body, sum) = bytes.split_last_chunk()?;
        let rows = body
            .strip_prefix(MAGIC)
            .filter(|rows| xxh3_64(body) == u64::from_le_bytes(*sum) && rows.len() == worlds * (5 + 9 * checks))?;
        let finding = |&[status, a, b, c, d, e, f, g, h]: &[u8; 9]| {
            let figures = [[a, b, c, d], [e, f, g, h]].map(f32::from_le_bytes);
            Some(WorldVerdict {
                status: *STATUSES.get(usize::from(status & !BROKEN))?,
                figures,
                broken: status & BROKEN != 0,
            })
        };
        let row = |bytes: &[u8]| {
            let (&[a, b, c, d, backend], findings) = bytes.split_first_chunk()?;
            let backend = Backend::NAMED.get(usize::from(backend)).map(|&(_, backend)| backend);
            let findings = findings.as_chunks().0.iter().map(finding).collect::<Option<_>>()?;
            Some(Row { fingerprint: u32::from_le_bytes([a, b, c, d]), backend, findings })
        };
        rows.chunks(5 + 9 * checks).map(row).collect()
    }
}

impl Batches<'_> {
    /// Names the sweep by everything that its rows depend on, the backend being no part of that while it is sound.
    fn name(&self, space: &Space, size: usize) -> Result<String> {
        let Study { plan, axes, criteria, .. } = self.study;
        let checks: Vec<_> =
            criteria.iter().map(|check| (&check.spec, check.reference.as_ref().map(|run| run.digest()))).collect();
        let strays = |gpu: &crate::sim::solver::gpu::Gpu| {
            gpu.adapter.tolerance_m.is_some() || plan.faults.iter().any(|fault| fault.subject() == Subject::Gpu)
        };
        let adapter = self
            .solver
            .runner
            .gpu()
            .filter(|gpu| self.solver.folding == Backend::Gpu && strays(gpu))
            .map(|gpu| &gpu.adapter);
        // Shards may have different GPUs, and `merge` none.
        let is_shared = !matches!(self.share, SweepShare::All);
        let Provenance { build, backend, engine, shader, files, .. } = self.provenance;
        let backend = backend.as_ref().filter(|_| is_shared);
        let engine = (engine, self.solver.engine.map(|(_, name)| name));
        let made_by = (build, backend, engine, shader, files.contents(), adapter.filter(|_| !is_shared));
        // The fastest world reaches the furthest into the script's functions of time.
        let fastest =
            self.study.at_speed(self.motion, &axes.iter().map(|axis| axis.values.range().1).collect::<Vec<_>>())?;
        let described = (made_by, plan, fastest.plan, axes, checks, space, size);
        let mut hash = Xxh3::new();
        hash.update(&serde_json::to_vec(&described).at("sweep")?);
        Ok(format!("{:032x}", hash.digest128()))
    }

    /// Runs the worlds of `space` that are not kept already. After each batch `progress` is told how many more worlds
    /// are done, and whether they were run; an error from it stops the sweep.
    pub fn run(&self, space: Space, progress: &mut dyn FnMut(usize, bool) -> Result<()>) -> Result<Ended> {
        let (study, checks) = (self.study, self.study.criteria.len());
        let samples = study.samples(self.solver, self.motion, &space.values(0))?;
        let first = Judge::new(study, self.motion, &space.values(0))?;
        let work = study.plan.joint_steps().max(1.0) * if first.folds(self.solver) { 1.0 } else { 50.0 };
        let size = self.size.unwrap_or(((BATCH_WORK / work) as usize).clamp(64, 1 << 17).next_multiple_of(64));
        if size == 0 {
            return Err(Error::input("batch", "it must be at least 1"));
        }
        let (name, variants) = (self.name(&space, size)?, space.variants());
        let kept = KeptWork(self.keep_in.join(&name));
        let batches: Vec<(usize, &[u32])> = variants
            .iter()
            .enumerate()
            .flat_map(|(variant, worlds)| worlds.chunks(size).map(move |worlds| (variant, worlds)))
            .collect();
        let is_worth_keeping = matches!(self.share, SweepShare::Shard { .. }) || space.worlds > size;
        let mut ended = Ended {
            results: Results::new(space.clone(), checks),
            resumed: 0,
            folded: first.folds(self.solver),
            samples,
            kept,
        };

        let mut pending = Vec::new();
        for (batch, &(variant, worlds)) in batches.iter().enumerate() {
            let (rows, is_ours) = match self.share {
                SweepShare::All => (ended.kept.load(batch, worlds.len(), checks), true),
                SweepShare::Shard { index, count } => {
                    (ended.kept.load(batch, worlds.len(), checks), batch % count == index)
                }
                SweepShare::Gathered(folders) => {
                    let folder = &folders[batch % folders.len()];
                    let rows = KeptWork(folder.join(&name)).load(batch, worlds.len(), checks);
                    let cause = || format!("batch {batch} of the sweep is missing or damaged; run this shard again");
                    (Some(rows.ok_or_else(|| Error::input(folder.display(), cause()))?), false)
                }
            };
            if let Some(rows) = rows {
                worlds.iter().zip(&rows).for_each(|(&world, row)| ended.results.set(world as usize, row));
                ended.resumed += worlds.len();
                progress(worlds.len(), false)?;
            } else if is_ours {
                pending.push(Pending { variant, batch, worlds });
            } else {
                progress(worlds.len(), false)?;
            }
        }
        // Variants are baked side by side, a few at a time.
        let by_variant: Vec<_> = pending.chunk_by(|a, b| a.variant == b.variant).collect();
        for group in by_variant.chunks(rayon::current_num_threads()) {
            let values: Vec<Vec<f64>> =
                group.iter().map(|batches| space.values(batches[0].worlds[0] as usize)).collect();
            let plans: Vec<_> =
                values.iter().map(|values| study.at_speed(self.motion, values)).collect::<Result<_>>()?;
            let judges = plans.into_par_iter().zip(&values).map(|(plan, values)| Judge::baking(study, plan, values));
            for (judge, batches) in judges.collect::<Result<Vec<_>>>()?.iter().zip(group) {
                let values = |&Pending { worlds, .. }: &Pending| {
                    worlds.iter().map(|&world| space.values(world as usize)).collect()
                };
                judge.each_batch(self.solver, batches.iter().map(values), |index, rows| {
                    let Pending { batch, worlds, .. } = batches[index];
                    if is_worth_keeping {
                        ended.kept.save(batch, &rows)?;
                    }
                    worlds.iter().zip(&rows).for_each(|(&world, row)| ended.results.set(world as usize, row));
                    progress(worlds.len(), true)
                })?;
            }
        }
        Ok(ended)
    }
}

//! One scenario that is to be run, and the threads that run many.

use crate::base::error::Error;
use crate::base::provenance::{self, FileHashes};
use crate::base::text::place;
use crate::results::outcome::Outcome;
use crate::results::store::repro::Repro;
use crate::script::{Declared, Finished, Script, Variant, supervised};
use crate::sim::lab::Lab;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Instant;

/// A scenario with everything that it is to be run with.
#[derive(Clone, Debug)]
pub struct Job {
    /// As the report has it: with its matrix values, if it has any.
    pub name: String,
    /// Its script.
    pub file: PathBuf,
    /// The script or suite that `springlab run` needs to run it again.
    pub origin: PathBuf,
    /// Its place in the whole run, which shards share.
    pub ordinal: usize,
    /// Its own and its suite's.
    pub tags: Vec<String>,
    /// Its faults, parameters and time limit.
    pub variant: Variant,
    /// The folder in which its suite keeps its baseline.
    pub baselines: Option<PathBuf>,
    /// How far its suite lets a bone be from that baseline, in metres.
    pub baseline_tolerance: Option<f64>,
    /// The parameters that its matrix varies, and that it must therefore use.
    pub(super) varied: Vec<String>,
    /// Each check that its suite expects to fail, by name if one is given, with the reason.
    pub(super) known_failures: Vec<(Option<String>, String)>,
    /// The scenario, or why the script gave none.
    pub(super) work: Result<Work, Error>,
}

/// What a job runs.
#[derive(Clone, Debug)]
pub(super) enum Work {
    Scenario(Script, Declared),
    Repro(Arc<Repro>),
}

impl Work {
    fn run(&self, lab: &Arc<Lab>, variant: &Variant, file: &Path) -> Finished<Outcome> {
        match self {
            Self::Scenario(script, declared) => {
                provenance::record(file, || Some(provenance::hash_text(script.text())));
                script.run(lab, variant, declared)
            }
            Self::Repro(repro) => {
                let mut outcome = Outcome::new("", file.display().to_string());
                // A repro that compares an engine with the lab keeps each run where it was.
                let instead = lab.engine.as_deref().filter(|_| repro.runs.iter().all(|run| run.engine.is_none()));
                let ended =
                    repro.replay(&mut outcome, |run| lab.run(run.plan.clone(), run.engine.as_deref().or(instead)));
                if let Err(error) = ended {
                    outcome.stop(&error.within(file.display()));
                }
                Finished::new(outcome, file)
            }
        }
    }
}

impl Job {
    /// Whether one run can stand for this listing of a scenario and for another.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        fn differ<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
            a.is_some() && b.is_some() && a != b
        }
        self.variant == other.variant
            && !differ(&self.baselines, &other.baselines)
            && !differ(&self.baseline_tolerance, &other.baseline_tolerance)
    }

    /// Takes on all that another listing of it asks for.
    pub(super) fn absorb(&mut self, mut other: Self) {
        self.baselines = self.baselines.take().or(other.baselines);
        self.baseline_tolerance = self.baseline_tolerance.or(other.baseline_tolerance);
        other.tags.retain(|tag| !self.tags.contains(tag));
        self.tags.extend(other.tags);
        other.known_failures.retain(|known| !self.known_failures.contains(known));
        self.known_failures.extend(other.known_failures);
    }

    pub(super) fn new(name: String, file: &Path, variant: &Variant, work: Result<Work, Error>) -> Self {
        let (tags, baselines, baseline_tolerance, varied, known_failures) = Default::default();
        let (file, origin, variant) = (file.to_owned(), file.to_owned(), variant.clone());
        Self {
            name,
            file,
            origin,
            ordinal: 0,
            tags,
            variant,
            baselines,
            baseline_tolerance,
            varied,
            known_failures,
            work,
        }
    }

    /// The job that stands for a file that cannot be read.
    pub(super) fn broken_by(error: Error, file: &Path, variant: &Variant) -> Self {
        Self::new(file.file_name().unwrap_or_default().to_string_lossy().into_owned(), file, variant, Err(error))
    }

    fn scenario(&self) -> Option<(&Script, &Declared)> {
        if let Ok(Work::Scenario(script, declared)) = &self.work { Some((script, declared)) } else { None }
    }

    /// Whether it replays a repro file.
    pub fn is_repro(&self) -> bool {
        matches!(self.work, Ok(Work::Repro(_)))
    }

    /// The line that declares it.
    pub fn line(&self) -> Option<u32> {
        self.scenario()?.1.line
    }

    /// Whether every shard does a part of it.
    pub fn is_split(&self) -> bool {
        self.scenario().is_some_and(|(_, declared)| declared.split)
    }

    /// Why its script could not be read, if it could not.
    pub fn broken(&self) -> Option<&Error> {
        self.work.as_ref().err()
    }

    /// Runs it. Whatever goes wrong is part of its outcome.
    pub fn run(&self, lab: &Arc<Lab>) -> Finished<Outcome> {
        self.run_recording(lab).0
    }

    /// As [`Job::run`], with the files that it read.
    pub fn run_recording(&self, lab: &Arc<Lab>) -> (Finished<Outcome>, FileHashes) {
        let started = Instant::now();
        let (mut finished, files) = self.attempt(lab).unwrap_or_else(|error| {
            let mut outcome = Outcome { line: self.line(), ..Outcome::new("", self.file.display().to_string()) };
            outcome.stop(&error);
            (Finished::new(outcome, &self.file), FileHashes::default())
        });
        let outcome = &mut finished.value;
        if let Some(key) = self.varied.iter().find(|key| outcome.error.is_none() && !finished.asked.contains(*key)) {
            let cause = format!("the suite's matrix varies `{key}`, which this scenario does not use");
            outcome.stop(&Error::input(self.place(), cause));
        }
        // One that names no check takes whichever failure the others leave.
        let (named, unnamed): (Vec<_>, Vec<_>) = self.known_failures.iter().partition(|(check, _)| check.is_some());
        for (check, reason) in named.into_iter().chain(unnamed.into_iter().take(1)) {
            outcome.expect_failure(reason, check.as_deref());
        }
        (outcome.name, outcome.tags, outcome.ordinal) = (self.name.clone(), self.tags.clone(), self.ordinal);
        outcome.list_comparisons();
        outcome.seconds = started.elapsed().as_secs_f64();
        (finished, files)
    }

    /// What it is, the same on every machine that is to run a shard of the same work.
    pub(super) fn identity(&self, mut portable: impl FnMut(&str, &str) -> String) -> String {
        let params: Vec<_> = self.variant.params.iter().map(|(key, value)| (key, portable(key, value))).collect();
        format!("{:?}", (&self.name, params, &self.variant.faults, &self.known_failures))
    }

    fn place(&self) -> String {
        place(&self.file.to_string_lossy(), self.line())
    }

    fn attempt(&self, lab: &Arc<Lab>) -> Result<(Finished<Outcome>, FileHashes), Error> {
        let (work, file, lab, variant) = (self.work.clone()?, self.file.clone(), lab.clone(), self.variant.clone());
        supervised(&self.place(), variant.time_limit, move || provenance::recording(|| work.run(&lab, &variant, &file)))
    }
}

/// `work` on each item, as many at a time as `--threads` allows, with the results in the items' order.
///
/// The threads are not the solver pool's own: one of those, while it waits, would start a second scenario inside the first.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let (sender, results) = mpsc::channel();
    thread::scope(|scope| {
        for _ in 0..rayon::current_num_threads().min(items.len()) {
            scope.spawn(|| {
                let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < items.len());
                std::iter::from_fn(claim).try_for_each(|index| sender.send((index, work(&items[index])))).ok();
            });
        }
    });
    let mut results: Vec<_> = results.try_iter().collect();
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

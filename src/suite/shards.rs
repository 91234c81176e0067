//! Joining the reports of a run's shards.

use crate::base::error::{Error, Result};
use crate::base::provenance::hash_file;
use crate::base::text::{count_of, listed};
use crate::results::report::{Report, Shard};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// A run's shards, joined.
pub struct Merged {
    /// The report of the whole run.
    pub report: Report,
    /// Each shard's folder, from the first.
    pub folders: Vec<PathBuf>,
    /// The parameters that were set, and where.
    pub given: Vec<(String, String)>,
    /// Those that some shard asked for.
    pub asked: BTreeSet<String>,
}

/// One shard's report, and where it was read.
struct ShardReport {
    folder: PathBuf,
    shard: Shard,
    report: Report,
}

/// Joins the shards. Any that is missing, repeated, incomplete, out of date or from another run is refused.
pub fn merged(reports: Vec<(PathBuf, Report)>) -> Result<Merged> {
    let mut parts: Vec<ShardReport> = Vec::new();
    for (folder, mut report) in reports {
        let cause = match &report.error {
            Some(error) => format!("its command ended with an error: {}", error.message),
            None => "this report is not from `run --shard`".into(),
        };
        let shard = report.shard.take().ok_or_else(|| Error::input(folder.display(), cause))?;
        let part = ShardReport { folder, shard, report };
        part.refuse(parts.iter().find_map(|other| part.clash(other)))?;
        parts.push(part);
    }
    parts.sort_by_key(|part| part.shard.index);
    let first = &parts.first().ok_or_else(|| Error::input("merge", "there is no shard"))?.shard;
    let missing = (1..=first.count).filter(|&index| parts.iter().all(|part| part.shard.index != index)).take(10);
    let missing: Vec<_> = missing.map(|index| format!("{index}/{}", first.count)).collect();
    if !missing.is_empty() {
        return Err(Error::input("merge", format!("shard {} is missing", missing.join(", "))));
    }
    // The first release's shards do not say how many scenarios the run has.
    let ordinals = parts.iter().flat_map(|part| &part.report.scenarios).map(|scenario| scenario.ordinal);
    let total = first.scenarios.unwrap_or_else(|| ordinals.max().map_or(0, |last| last.saturating_add(1)));
    parts.iter().try_for_each(|part| part.refuse(part.gap(total).or_else(|| part.outdated(&parts))))?;

    let (given, folders) = (first.given.clone(), parts.iter().map(|part| part.folder.clone()).collect());
    let asked = parts.iter().flat_map(|part| part.shard.asked.clone()).collect();
    let report = parts.into_iter().map(|part| part.report).reduce(joined).map(in_order).unwrap_or_default();
    Ok(Merged { report, folders, given, asked })
}

impl ShardReport {
    fn refuse(&self, cause: Option<String>) -> Result<()> {
        cause.map_or(Ok(()), |cause| Err(Error::input(self.folder.display(), cause)))
    }

    /// Why it cannot be in one run with `other`.
    fn clash(&self, other: &Self) -> Option<String> {
        let (Shard { index, count, .. }, folder) = (&self.shard, other.folder.display());
        let repeated = || format!("shard {index}/{count} is repeated: {folder} is the same one");
        let foreign = self.difference(other).map(|cause| format!("this shard does not belong with {folder}: {cause}"));
        foreign.or_else(|| (*index == other.shard.index).then(repeated))
    }

    fn difference(&self, other: &Self) -> Option<String> {
        if self.shard.count != other.shard.count {
            return Some(format!("it is one of {}, not of {}", self.shard.count, other.shard.count));
        }
        let provenance = match (&self.report.provenance, &other.report.provenance) {
            (Some(own), Some(other)) => own.difference(other),
            (None, None) if self.report.springlab == other.report.springlab => None,
            _ => Some("another version of springlab wrote it".into()),
        };
        let others = other.engines();
        let engine = self.engines().into_iter().find_map(|(name, own)| {
            let other = others.get(name).filter(|other| **other != own)?;
            Some(format!("its engine is {}, not {}", own.join(", "), other.join(", ")))
        });
        let rest = || "their scenarios, scripts, modules or suites' parameters differ".into();
        provenance.or(engine).or_else(|| (self.shard.selection != other.shard.selection).then(rest))
    }

    /// What each engine called itself, with its version.
    fn engines(&self) -> BTreeMap<&String, &Vec<String>> {
        let runs = self.report.scenarios.iter().flat_map(|scenario| &scenario.runs);
        runs.filter_map(|run| Some((run.engine.as_ref()?, &run.backends))).collect()
    }

    /// How its scenarios differ from its share of the run's `total`.
    fn gap(&self, total: usize) -> Option<String> {
        let Shard { index, count, split, .. } = &self.shard;
        if !(1..=*count).contains(index) {
            return Some(format!("there is no shard {index}/{count}"));
        }
        let held: BTreeSet<usize> = self.report.scenarios.iter().map(|scenario| scenario.ordinal).collect();
        let share = (index - 1..total).step_by(*count).chain(split.iter().copied());
        let lacking: BTreeSet<usize> = share.filter(|ordinal| !held.contains(ordinal)).take(1000).collect();
        (!lacking.is_empty()).then(|| {
            let (numbers, total) = (listed(lacking.iter().map(|it| it.saturating_add(1))), count_of(total, "scenario"));
            format!("shard {index}/{count} is incomplete: it lacks number {numbers} of the run's {total}")
        })
    }

    /// A file that some shard did not read cannot be compared with that shard's, so it is compared with the one here.
    fn outdated(&self, all: &[Self]) -> Option<String> {
        let read_by =
            |part: &Self, path| part.report.provenance.as_ref().is_some_and(|it| it.files.0.contains_key(path));
        let (path, _) = self.report.provenance.as_ref()?.files.0.iter().find(|&(path, hash)| {
            !all.iter().all(|part| read_by(part, path)) && hash_file(Path::new(path)).is_some_and(|now| now != *hash)
        })?;
        Some(format!("this shard is out of date: {path} has changed since it ran"))
    }
}

fn joined(mut whole: Report, part: Report) -> Report {
    whole.scenarios.extend(part.scenarios);
    whole.problems.extend(part.problems);
    whole.orphans.extend(part.orphans);
    whole.error = whole.error.or(part.error);
    if let Some((whole, part)) = whole.provenance.as_mut().zip(part.provenance) {
        whole.files.absorb(part.files);
    }
    whole.started = whole.started.into_iter().chain(part.started).min();
    whole.seconds = whole.seconds.max(part.seconds);
    // The heading claims no more than the weakest shard can.
    if part.adapter.as_ref().is_none_or(|adapter| adapter.tier != "exact") && whole.adapter.is_some() {
        whole.adapter = part.adapter;
    }
    whole
}

/// A split scenario is in every shard; the copy that ended worst stands for it.
fn in_order(mut whole: Report) -> Report {
    whole.scenarios.sort_by_key(|scenario| (scenario.ordinal, Reverse(scenario.exit_code())));
    whole.scenarios.dedup_by_key(|scenario| scenario.ordinal);
    whole.problems.sort();
    whole.problems.dedup();
    Report { changes: None, ..whole }
}

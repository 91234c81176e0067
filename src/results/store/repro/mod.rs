//! Repro files: a failure's plans, checks and digests, which replay anywhere with no script and no asset.

use super::{gunzip, gzip, slug};
use crate::base::error::{At, Error, Result};
use crate::base::files::{self, MIB};
use crate::base::verdict::{Status, Verdict};
use crate::checks::{Evidence, Spec, judge};
use crate::results::outcome::{Attachment, Check, Outcome};
use crate::sim::plan::Plan;
use crate::sim::run::Run;
use crate::trajectories::Digest;
use flate2::Compression;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use std::path::Path;
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_128;

/// The extension of a repro file.
pub const EXTENSION: &str = "repro";
const FORMAT: u32 = 1;
/// The largest repro file, once decompressed.
const MAX_REPRO_BYTES: u64 = 256 * MIB;
/// The most runs in a repro file. Failures that need further ones are left out of it.
const MAX_REPRO_RUNS: usize = 16;

/// The gzipped JSON around a repro.
#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: u32,
    /// Of the bytes of `repro`. An edited plan is no longer the one that the digests and verdicts belong to.
    checksum: String,
    #[serde(borrow)]
    repro: &'a RawValue,
}

/// A scenario's failed checks, and the runs that they judged.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Repro {
    /// The version of springlab that wrote it.
    springlab: String,
    /// The scenario's name.
    pub scenario: String,
    /// The runs, in the scenario's order.
    pub runs: Vec<ReproRun>,
    /// The checks that failed.
    pub checks: Vec<ReproCheck>,
}

/// A run to be made again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReproRun {
    /// What was run.
    pub plan: Arc<Plan>,
    /// The solvers or engine that ran it.
    pub backends: Vec<String>,
    /// That engine, as `--engine` names it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub engine: Option<String>,
    /// What came of it.
    pub digest: Digest,
}

/// A failed check.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReproCheck {
    /// What it found.
    pub verdict: Verdict,
    /// The check as data; `None` if only its script can make it.
    pub spec: Option<Spec>,
    /// The run that it judged, as an index into [`Repro::runs`].
    pub run: Option<usize>,
    /// The run that it compared with.
    pub reference: Option<usize>,
    /// Why it was expected to fail, if it failed by passing.
    pub known_failure: Option<String>,
}

/// Gives a failed scenario its repro file. One whose failures rest on no plan gets none.
pub fn attach(outcome: &mut Outcome) {
    let name = format!("{}.{EXTENSION}", slug(&outcome.name));
    outcome.repro = Repro::of(outcome).map(|repro| Attachment::new(name, repro.to_bytes()));
}

impl Repro {
    fn of(outcome: &Outcome) -> Option<Self> {
        let planned = |index: &usize| outcome.runs[*index].plan.is_some();
        let (mut kept, mut failures) = (Vec::new(), Vec::new());
        for check in outcome.failures() {
            // A figure that the script worked out may come from any of its runs.
            let mut needed: Vec<usize> = match check.run {
                Some(run) => [run].into_iter().chain(check.reference).collect(),
                None => (0..outcome.runs.len()).filter(planned).take(MAX_REPRO_RUNS).collect(),
            };
            needed.extend(&kept);
            needed.sort_unstable();
            needed.dedup();
            if needed.iter().all(planned) && (1..=MAX_REPRO_RUNS).contains(&needed.len()) {
                kept = needed;
                failures.push(check);
            }
        }
        let moved = |index: Option<usize>| kept.binary_search(&index?).ok();
        let check = |check: &&Check| ReproCheck {
            verdict: Verdict { plot: None, ..check.verdict.clone() },
            // JSON has no infinity, so a spec with an infinite bound would not read back as itself.
            spec: check
                .spec
                .clone()
                .filter(|spec| serde_json::from_value(serde_json::json!(spec)).ok().as_ref() == Some(spec)),
            run: moved(check.run),
            reference: moved(check.reference),
            known_failure: check.known_failure.clone(),
        };
        let run = |&index: &usize| {
            let run = &outcome.runs[index];
            Some(ReproRun {
                plan: run.plan.clone()?,
                backends: run.backends.clone(),
                engine: run.engine.clone(),
                digest: run.digest.clone(),
            })
        };
        (!failures.is_empty()).then(|| Self {
            springlab: env!("CARGO_PKG_VERSION").into(),
            scenario: outcome.name.clone(),
            runs: kept.iter().filter_map(run).collect(),
            // A replay makes its own comparisons of the backends.
            checks: failures.iter().filter(|check| !check.comparison).map(check).collect(),
        })
    }

    fn to_bytes(&self) -> Vec<u8> {
        let repro = to_raw_value(self).expect("a plan's maps have text or numbers for keys");
        let envelope = Envelope { format: FORMAT, checksum: checksum(&repro), repro: &repro };
        gzip(&serde_json::to_vec(&envelope).expect("the envelope holds valid JSON"), Compression::fast())
    }

    /// Reads a repro file, and refuses one that was changed since it was written.
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_bytes(&files::read(path, MAX_REPRO_BYTES)?).map_err(|error| error.within(path.display()))
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let json = gunzip(bytes, MAX_REPRO_BYTES)?;
        let envelope: Envelope = files::versioned(&json, "a repro file", FORMAT)?;
        if envelope.checksum != checksum(envelope.repro) {
            let cause =
                "the file was changed after it was written; `springlab shrink` gives a script that can be edited";
            return Err(Error::input("checksum", cause));
        }
        let mut parser = serde_json::Deserializer::from_str(envelope.repro.get());
        let repro: Self = serde_path_to_error::deserialize(&mut parser).at("repro")?;
        let mut named = repro.checks.iter().flat_map(|check| [check.run, check.reference]).flatten();
        if !(1..=MAX_REPRO_RUNS).contains(&repro.runs.len()) || named.any(|run| run >= repro.runs.len()) {
            return Err(Error::input(
                "runs",
                format!("there must be 1 to {MAX_REPRO_RUNS}, with each that a check names"),
            ));
        }
        Ok(repro)
    }

    /// Runs the plans with `run`, compares their digests with the recorded ones, and makes the checks again.
    pub fn replay(&self, outcome: &mut Outcome, run: impl Fn(&ReproRun) -> Result<Run>) -> Result<()> {
        let (mut runs, mut same) = (Vec::new(), Vec::new());
        for (index, recorded) in self.runs.iter().enumerate() {
            let again = run(recorded).map_err(|error| error.within(format_args!("runs[{index}]")))?;
            outcome.add_run(&again);
            outcome.checks.push(Check::new(self.same_bits(recorded, &again.digest), None, Some(index)));
            same.push(again.digest == recorded.digest);
            runs.push(again);
        }
        for recorded in &self.checks {
            let mut check = match recorded.spec.as_ref().zip(recorded.run) {
                Some((spec, run)) => {
                    let reference = recorded.reference.map(|reference| &*runs[reference].trajectory);
                    let verdict = judge(spec, &Evidence::of_run(&runs[run]).against(reference))?;
                    let mut check = Check::new(Verdict { name: recorded.verdict.name.clone(), ..verdict }, None, None);
                    recorded.known_failure.iter().for_each(|reason| check.expect_failure(reason));
                    check
                }
                None => Check::new(as_recorded(&recorded.verdict, same.iter().all(|&same| same)), None, None),
            };
            (check.run, check.reference, check.spec) = (recorded.run, recorded.reference, recorded.spec.clone());
            outcome.checks.push(check);
        }
        Ok(())
    }

    fn same_bits(&self, recorded: &ReproRun, digest: &Digest) -> Verdict {
        if *digest == recorded.digest {
            return Verdict::new("replay", Status::Pass, format!("the same bits as recorded: {digest}"));
        }
        let (by, on, was) = (&self.springlab, recorded.backends.join(", "), &recorded.digest);
        Verdict::new("replay", Status::Fail, format!("the digest is {digest}; springlab {by} recorded {was} on {on}"))
    }
}

/// A verdict that only its script can reach. It stands for as long as the runs are the same.
fn as_recorded(verdict: &Verdict, same_runs: bool) -> Verdict {
    if same_runs {
        return Verdict { detail: format!("as recorded: {}", verdict.detail), ..verdict.clone() };
    }
    let reason = "the run has changed, and only the script can make this check again";
    Verdict { name: verdict.name.clone(), ..Verdict::new(&verdict.kind, Status::NotRun, reason) }
}

fn checksum(repro: &RawValue) -> String {
    format!("{:032x}", xxh3_128(repro.get().as_bytes()))
}

#[cfg(test)]
mod tests;

//! Baselines: a scenario's runs as they were accepted, which later runs must equal, bit for bit or within a
//! tolerance.
//!
//! A run only reads them. What it found instead goes into its report as a candidate, and accepting copies that over.

mod accept;
mod file;
mod motion;
mod set;
#[cfg(test)]
mod tests;

pub use accept::{Acceptance, Candidate, candidates};
pub use set::{BaselineSet, survey};

use crate::base::error::Result;
use crate::base::fault::Fault;
use crate::base::text::listed;
use crate::base::verdict::{Annotation, Plot, Series, Status, Verdict, WORST_FRAME, amount};
use crate::results::diff::Overlap;
use crate::results::outcome::{Attachment, Check, Ghost, Outcome, RunRecord};
use crate::trajectories::Trajectory;
use file::{Baseline, StoredRun};
use motion::{FINEST_STEP_M, KeptMotion, STEP_M};
use std::path::Path;
use std::sync::Arc;

/// Where baselines are kept unless the user names a folder.
pub const DEFAULT_FOLDER: &str = "reports/baselines";
/// The kind of the verdicts made here.
const KIND: &str = "baseline";

/// Compares a finished scenario's runs with its baseline in `set`, and adds the verdict to its checks.
///
/// A scenario that simulates nothing, was stopped or made no check of its own is left as it is.
pub fn compare(outcome: &mut Outcome, set: &BaselineSet) {
    let simulated = |(index, run): (usize, &RunRecord)| Some((index, run.plan.as_ref().and(run.trajectory.clone())?));
    let runs: Vec<_> = outcome.runs.iter().enumerate().filter_map(simulated).collect();
    let path = set.find(&outcome.file, &outcome.name);
    if outcome.error.is_some() || outcome.own_checks().next().is_none() || (runs.is_empty() && path.is_none()) {
        return;
    }
    let folder = outcome.baselines.insert(set.folder.display().to_string()).clone();
    let unjudged = |status, detail| Check::new(Verdict::new(KIND, status, detail), None, None);
    let check = match (path.as_ref().map(|path| judge_all(outcome, &runs, path, set)), &set.solver) {
        (None, None) => unjudged(Status::Fail, format!("there is no baseline in {folder} yet")),
        (None, Some(solver)) => {
            unjudged(Status::NotRun, format!("{solver} has no baseline in {folder} yet; `springlab accept` records it"))
        }
        (Some(Err(error)), _) => unjudged(Status::Fail, format!("the baseline cannot be read: {error}")),
        (Some(Ok(check)), _) => check,
    };
    if path.is_none() || check.verdict.status.fails() {
        let mut fresh = Baseline::new(&outcome.file, &outcome.name, set);
        fresh.runs = runs.iter().map(|(index, trajectory)| stored(&outcome.runs[*index], trajectory, set)).collect();
        outcome.files.push(Attachment::new(fresh.file_name(), fresh.to_json().into_bytes()));
    }
    outcome.checks.push(check);
}

/// What the positions of `run` are rounded to. Another solver's are kept finely, as it is likely to need a tolerance.
fn step_for(run: &Trajectory, set: &BaselineSet) -> f64 {
    let wanted = if set.solver.is_some() { 0.0 } else { set.tolerance_m.map_or(STEP_M, |metres| metres / 100.0) };
    let reach = run.world.iter().map(|point| point.abs().max_element()).fold(0.0, f32::max);
    wanted.max(f64::from(reach) / 2e9).clamp(FINEST_STEP_M, STEP_M)
}

fn stored(run: &RunRecord, trajectory: &Trajectory, set: &BaselineSet) -> StoredRun {
    let (model, faults, digest) = (run.model.clone(), run.faults.clone(), run.digest.clone());
    let motion = KeptMotion::of(trajectory, step_for(trajectory, set)).packed();
    StoredRun { model, faults, frames: run.frames, digest, motion }
}

/// One verdict for the scenario: on the run that moved furthest, or else that all are equal or within the tolerance.
fn judge_all(
    outcome: &mut Outcome,
    runs: &[(usize, Arc<Trajectory>)],
    path: &Path,
    set: &BaselineSet,
) -> Result<Check> {
    let baseline = Baseline::read(path)?;
    if baseline.runs.len() != runs.len() {
        let detail = format!("the scenario makes {} runs, and its baseline has {}", runs.len(), baseline.runs.len());
        return Ok(Check::new(Verdict::new(KIND, Status::Fail, detail), None, None));
    }
    let (mut changed, mut compared, mut tolerated) = (Vec::new(), 0, None::<f64>);
    for (kept, (index, trajectory)) in baseline.runs.iter().zip(runs) {
        let before = KeptMotion::unpacked(&kept.motion).map_err(|error| error.within(path.display()))?;
        // A scenario that proves this fault has a run that never repeats.
        let unrepeatable = |faults: &[String]| faults.iter().any(|fault| fault == Fault::WallClockStep.name());
        if unrepeatable(&kept.faults) && unrepeatable(&outcome.runs[*index].faults) {
            continue;
        }
        compared += 1;
        let now = KeptMotion::of(trajectory, before.step_m);
        if kept.digest == outcome.runs[*index].digest && before.frame_hashes == now.frame_hashes {
            continue;
        }
        let mut verdict = change(trajectory, &now, &before);
        if let Some((limit, furthest)) = set.tolerance_m.and_then(|limit| Some((limit, before.furthest(trajectory)?))) {
            if furthest.most <= limit {
                tolerated = Some(furthest.metres.max(tolerated.unwrap_or_default()));
                continue;
            }
            verdict.limit = Some(limit);
            verdict.detail += &format!("; the tolerance is {}", amount(limit, "m"));
            if furthest.least <= limit && before.step_m > step_for(trajectory, set) {
                verdict.detail += ", which the baseline is too coarse to judge by: accept it again with this tolerance";
            }
        }
        changed.push((*index, verdict, before));
    }
    let count = changed.len();
    let metres = |verdict: &Verdict| verdict.measured.unwrap_or_default();
    let worst = changed.into_iter().rev().max_by(|(_, a, _), (_, b, _)| metres(a).total_cmp(&metres(b)));
    let Some((index, mut verdict, before)) = worst else {
        let verdict = match (compared, tolerated.zip(set.tolerance_m)) {
            (0, _) => Verdict::new(KIND, Status::NotRun, "the scenario has no run that repeats"),
            (_, Some((metres, limit))) => {
                let (metres, limit) = (amount(metres, "m"), amount(limit, "m"));
                Verdict::new(
                    KIND,
                    Status::Pass,
                    format!("a bone is {metres} from its baseline; the tolerance is {limit}"),
                )
            }
            (1, None) => Verdict::new(KIND, Status::Pass, "the run equals its baseline bit for bit"),
            _ => Verdict::new(KIND, Status::Pass, format!("{compared} runs equal their baseline bit for bit")),
        };
        // With a figure, so that a trend shows the nights on which nothing moved.
        let [measured, limit] = [tolerated, set.tolerance_m].map(|it| (compared > 0).then(|| it.unwrap_or_default()));
        return Ok(Check::new(Verdict { measured, limit, unit: "m".into(), ..verdict }, None, None));
    };
    if runs.len() > 1 {
        let bones = verdict.extent.map(|bones| format!("; in run {}, {bones}", index + 1)).unwrap_or_default();
        verdict.extent = Some(format!("{count} of {} runs{bones}", runs.len()));
    }
    let run = &mut outcome.runs[index];
    run.ghost = Some(Ghost { label: KIND.into(), trajectory: Arc::new(before.trajectory()) });
    Ok(Check::new(verdict, run.line, Some(index)))
}

/// How a run left its baseline. Both sides are rounded alike, so a bone that did not change measures zero.
fn change(run: &Trajectory, now: &KeptMotion, before: &KeptMotion) -> Verdict {
    let (rounded, kept) = (Trajectory { times: run.times.clone(), ..now.trajectory() }, before.trajectory());
    let overlap = Overlap::new(&rounded, &kept);
    let frames = [now, before].map(|motion| motion.frame_hashes.len());
    let parting = now.frame_hashes.iter().zip(&before.frame_hashes).position(|(now, before)| now != before);
    let mut verdict = Verdict::new(KIND, Status::Fail, "");
    let mut findings = Vec::new();
    if let Some((frame, distances)) = parting.zip(overlap.distances([&rounded.world, &kept.world])) {
        let differs = |&row: &usize| now.bone_hashes[overlap.rows[row][0]] != before.bone_hashes[overlap.rows[row][1]];
        let moved: Vec<_> =
            distances.by_bone.iter().map(|peak| peak.row).filter(differs).map(|row| overlap.label(row)).collect();
        let worst = distances.by_bone[0];
        verdict.bone = moved.first().map(|&label| label.into());
        verdict.extent = (frames[0] == frames[1]).then(|| format!("{} of {} bones", moved.len(), overlap.rows.len()));
        findings.push(format!("the run first differs from its baseline on frame {frame}"));
        // A single step may be a rounding that fell the other way.
        if worst.metres > 2.0 * before.step_m {
            findings.push(format!("at worst {}", distances.worst()));
            verdict = Verdict {
                measured: Some(worst.metres),
                limit: Some(0.0),
                unit: "m".into(),
                plot: Some(distances.plot("distance from the baseline", Some(frame), None)),
                ..verdict.with_figure(WORST_FRAME, overlap.frame(worst.frame).into())
            };
        } else if !moved.is_empty() {
            findings.push(format!(
                "the bits of {} differ, but by less than the baseline's rounding can show: no bone is over {} off",
                listed(&moved),
                amount(3.0 * before.step_m, "m")
            ));
            verdict.plot = Some(differing_frames(&run.times, [now, before], frame, &listed(&moved)));
        }
    }
    if frames[0] != frames[1] {
        findings.push(format!("the run has {} frames, and its baseline {}", frames[0], frames[1]));
    }
    for (side, name) in ["the run", "the baseline"].into_iter().enumerate() {
        let singles: Vec<_> = overlap.single_rows(side).map(|bone| &bone.label).collect();
        findings.extend((!singles.is_empty()).then(|| format!("only {name} has {}", listed(singles))));
    }
    if findings.is_empty() {
        findings.push("the baseline's digest is not that of its motion; was it edited?".into());
    }
    let frame = parting.unwrap_or(frames[0].min(frames[1] + 1).saturating_sub(1));
    Verdict { frame: Some(frame as u32), detail: findings.join("; "), ..verdict }
}

/// Which frames differ, for a change that is too small to have a distance. `first` is the first that does.
fn differing_frames(times: &[f64], [now, before]: [&KeptMotion; 2], first: usize, bones: &str) -> Plot {
    let differs = now.frame_hashes.iter().zip(&before.frame_hashes).map(|(now, before)| f64::from(now != before));
    Plot {
        title: "frames whose bits differ from the baseline's".into(),
        x_label: "time (s)".into(),
        y_label: "1 where they differ".into(),
        series: vec![Series::thinned(bones, times.iter().copied().zip(differs))],
        backdrop: None,
        annotations: vec![Annotation::Worst { x: times[first], y: 1.0, label: format!("from frame {first}") }],
    }
}

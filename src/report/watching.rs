//! Which runs the player can show, and which of their frames.

use super::scene::{self, PlayerScene};
use crate::base::verdict::Status;
use crate::results::outcome::{Attachment, Check, Finding, Ghost, Moment, Outcome, RunRecord, ScenarioStatus};
use std::collections::{BTreeMap, BTreeSet};

/// The most runs of one scenario that are kept because something was found in them.
const MAX_SUSPECTS: usize = 64;
/// The most runs of one scenario that are kept in any case. More suspects than this share what this many may take.
const USUAL_SCENES: usize = 8;
/// The most runs that one run is kept with, to be drawn beside it.
const MAX_GHOSTS: usize = 8;
/// Points times frames kept of a run in which something was found.
const MAX_SAMPLES_OF_SUSPECT: usize = 80_000;
/// Points times frames kept of all the other runs of a scenario.
const MAX_SAMPLES_OF_SOUND: usize = 24_000;
/// Points times frames kept of a run that is made for one row of a table or one catch of the audit.
const MAX_SAMPLES_OF_EXCERPT: usize = 8_000;
/// Scenarios that pass get a player if they are among this many first ones.
const MAX_SOUND_SCENES: usize = 150;

/// How much of a run to pack.
#[derive(Default)]
struct Watch {
    samples: usize,
    /// The frames near which none is left out.
    focus: Vec<u32>,
}

/// Gives a scene to each of the runs that are worth watching.
pub(super) fn pack_runs(outcome: &mut Outcome) {
    for (index, watch) in worth_watching(outcome) {
        let Some(run) = outcome.runs.get(index).filter(|run| run.trajectory.is_some()) else { continue };
        let judged = outcome.checks.iter().filter(|check| check.run == Some(index));
        let worst: Vec<u32> = judged.filter_map(|check| check.verdict.worst_frame()).collect();
        let scene = scene_of(run, &watch, &worst, &ghosts(outcome, index));
        outcome.runs[index].holds_mesh = scene.as_ref().is_some_and(|scene| !scene.meshes.is_empty());
        outcome.runs[index].scene = scene.map(packed);
    }
}

/// The scene of a run that is made only to show `moment`.
pub(super) fn excerpt(run: &RunRecord, moment: &Moment) -> Option<Attachment> {
    let watch = Watch { samples: MAX_SAMPLES_OF_EXCERPT, focus: moment.frame.into_iter().collect() };
    scene_of(run, &watch, &[], moment.ghost.as_slice()).map(packed)
}

/// The frames `also` are kept without their neighbours.
fn scene_of(run: &RunRecord, watch: &Watch, also: &[u32], ghosts: &[Ghost]) -> Option<PlayerScene> {
    let trajectory = run.trajectory.as_ref()?;
    let mut kept = scene::frames_to_keep(trajectory, watch.samples, &watch.focus);
    kept.extend(also.iter().filter_map(|&frame| trajectory.frame_index(frame)).take(kept.len()));
    kept.sort_unstable();
    kept.dedup();
    let mut scene = PlayerScene::of(run, &kept)?;
    ghosts.iter().for_each(|ghost| scene.add_other(ghost));
    Some(scene)
}

fn packed(scene: PlayerScene) -> Attachment {
    Attachment::new("scene.gz", scene.packed())
}

/// What findings and checks compare the `index`-th run with; those of checks that pass come last.
fn ghosts(outcome: &Outcome, index: usize) -> Vec<Ghost> {
    let mut labels = BTreeSet::new();
    let mut is_new = |ghost: &Ghost| labels.len() < MAX_GHOSTS && labels.insert(ghost.label.clone());
    let found = outcome.findings.iter().filter(|finding| finding.run == Some(index));
    let mut ghosts: Vec<Ghost> = found.filter_map(|finding| finding.ghost.clone().filter(&mut is_new)).collect();
    let mut checks: Vec<&Check> = outcome.checks.iter().filter(|check| check.run == Some(index)).collect();
    checks.sort_by_key(|check| check.verdict.status == Status::Pass);
    checks.retain(|check| check.ghost.as_ref().is_some_and(&mut is_new));
    ghosts.extend(checks.into_iter().filter_map(|check| outcome.reference_of(check)));
    ghosts
}

/// The runs in which something was found, each with a frame that shows it; the gravest first.
fn suspects(outcome: &Outcome) -> Vec<(usize, Option<u32>)> {
    let known = outcome.checks.iter().filter(|check| check.verdict.status == Status::KnownFailure);
    let judged = outcome.failures().chain(known).map(Check::moment);
    let leads = outcome.tables.iter().flat_map(|table| &table.leads).map(|lead| lead.moment.clone());
    let moments = judged.chain(outcome.findings.iter().map(Finding::moment)).chain(leads);
    let mut suspects: Vec<_> = moments.filter_map(|moment| Some((moment.run?, moment.frame))).collect();
    for finding in &outcome.findings {
        suspects.extend(finding.places.iter().filter_map(|place| Some((finding.run?, place.frame))));
    }
    for (index, run) in outcome.runs.iter().enumerate().filter(|(_, run)| run.ghost.is_some() || run.before.is_some()) {
        suspects.extend([index].into_iter().chain(run.before).map(|index| (index, None)));
    }
    suspects
}

/// The runs to pack, by index.
fn worth_watching(outcome: &Outcome) -> BTreeMap<usize, Watch> {
    let mut watched: BTreeMap<usize, Watch> = BTreeMap::new();
    for (run, frame) in suspects(outcome) {
        if watched.len() < MAX_SUSPECTS || watched.contains_key(&run) {
            watched.entry(run).or_default().focus.extend(frame);
        }
    }
    let share = MAX_SAMPLES_OF_SUSPECT * USUAL_SCENES / watched.len().max(USUAL_SCENES);
    watched.values_mut().for_each(|watch| watch.samples = share);
    if outcome.status() == ScenarioStatus::Pass && outcome.ordinal >= MAX_SOUND_SCENES {
        return watched;
    }
    // The other runs share one allowance, which the first may use up.
    let mut left = MAX_SAMPLES_OF_SOUND;
    for index in outcome.own_checks().filter_map(|check| check.run).chain(0..outcome.runs.len()) {
        let Some(size) = outcome.runs.get(index).map(|run| run.frames * run.bones) else { continue };
        if watched.is_empty() || size <= left && watched.len() < USUAL_SCENES && !watched.contains_key(&index) {
            watched.insert(index, Watch { samples: left, focus: Vec::new() });
            left = left.saturating_sub(size);
        }
    }
    watched
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::testing::outcome;

    #[test]
    fn late_in_a_long_suite_only_failures_get_a_player() {
        for (status, watched) in [(Status::Pass, false), (Status::Fail, true)] {
            let mut outcome = Outcome { ordinal: MAX_SOUND_SCENES, ..outcome("a", status) };
            pack_runs(&mut outcome);
            assert_eq!(outcome.runs[0].scene.is_some(), watched);
        }
    }

    #[test]
    fn every_one_of_many_failing_runs_gets_a_player() {
        let mut outcome = outcome("a", Status::Fail);
        for _ in 0..2 * USUAL_SCENES {
            let run = Some(outcome.add_run(outcome.runs[0].clone()));
            outcome.checks.push(Check { run, ..outcome.checks[0].clone() });
        }
        pack_runs(&mut outcome);
        assert!(outcome.runs.iter().all(|run| run.scene.is_some()));
    }
}

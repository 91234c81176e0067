//! Turning an outcome's bulky data into the small files that a report keeps.

use super::draw_svg;
use super::plot::draw_small_svg;
use super::scene::{self, PlayerScene};
use crate::base::verdict::{Plot, Status};
use crate::results::outcome::{Attachment, Figure, Outcome, ScenarioStatus};
use crate::results::report::Report;
use std::collections::BTreeMap;

const TRENDS: &str = "trends";

/// The most runs of one scenario that the player can show.
const MAX_SCENES: usize = 8;
/// Points times frames kept of a run in which something was found.
const MAX_SAMPLES_OF_SUSPECT: usize = 80_000;
/// Points times frames kept of all the other runs of a scenario.
const MAX_SAMPLES_OF_SOUND: usize = 24_000;
/// Scenarios that pass get a player if they are among this many first ones.
const MAX_SOUND_SCENES: usize = 150;

/// Draws the plots of `outcome`, packs the runs worth watching for the player, and lets go of every plan and
/// trajectory. Call it as each scenario ends, with `ordinal` set, so that they do not pile up.
pub fn condense(outcome: &mut Outcome) {
    outcome.list_comparisons();
    for check in &mut outcome.checks {
        check.svg = check.verdict.plot.take().map(|plot| drawn(&check.verdict.name, &plot)).or(check.svg.take());
    }
    outcome.plots.iter_mut().chain(outcome.findings.iter_mut().flat_map(|finding| &mut finding.plot)).for_each(draw);
    let watched = worth_watching(outcome);
    for (index, run) in outcome.runs.iter_mut().enumerate() {
        if let (Some(trajectory), Some(Watch { samples, focus })) = (&run.trajectory, watched.get(&index)) {
            let judged = outcome.checks.iter().filter(|check| check.run == Some(index));
            let worst = judged.filter_map(|check| trajectory.frame_index(check.verdict.frame?));
            let mut kept = scene::frames_to_keep(trajectory, *samples, focus);
            kept.extend(worst.take(kept.len()));
            kept.sort_unstable();
            kept.dedup();
            let scene = PlayerScene::new(trajectory, run.plan.as_deref(), run.ghost.as_ref(), &kept);
            run.scene = scene.map(|scene| Attachment::new("scene.gz", scene.packed()));
        }
        (run.plan, run.trajectory, run.ghost) = (None, None, None);
        run.comparisons.iter_mut().for_each(|verdict| verdict.plot = None);
    }
}

/// How much of a run to pack.
struct Watch {
    samples: usize,
    /// The frames near which none is left out.
    focus: Vec<u32>,
}

/// The runs to pack, by index.
fn worth_watching(outcome: &Outcome) -> BTreeMap<usize, Watch> {
    let known = outcome.checks.iter().filter(|check| check.verdict.status == Status::KnownFailure);
    let judged = outcome.failures().chain(known).map(|check| (check.run, check.verdict.frame));
    let found = outcome.findings.iter().map(|finding| (finding.run, finding.frame));
    let ghosts = outcome.runs.iter().enumerate().filter(|(_, run)| run.ghost.is_some()).map(|(at, _)| (Some(at), None));
    let mut watched: BTreeMap<usize, Watch> = BTreeMap::new();
    for (run, frame) in judged.chain(found).chain(ghosts) {
        if let Some(run) = run.filter(|run| watched.len() < MAX_SCENES || watched.contains_key(run)) {
            let suspect = Watch { samples: MAX_SAMPLES_OF_SUSPECT, focus: Vec::new() };
            watched.entry(run).or_insert(suspect).focus.extend(frame);
        }
    }
    if outcome.status() == ScenarioStatus::Pass && outcome.ordinal >= MAX_SOUND_SCENES {
        return watched;
    }
    // The other runs share one allowance, which the first may use up.
    let mut left = MAX_SAMPLES_OF_SOUND;
    for index in outcome.own_checks().filter_map(|check| check.run).chain(0..outcome.runs.len()) {
        let Some(size) = outcome.runs.get(index).map(|run| run.frames * run.bones) else { continue };
        if watched.is_empty() || size <= left && watched.len() < MAX_SCENES && !watched.contains_key(&index) {
            watched.insert(index, Watch { samples: left, focus: Vec::new() });
            left = left.saturating_sub(size);
        }
    }
    watched
}

fn drawn(name: &str, plot: &Plot) -> Attachment {
    Attachment::new(format!("{name}.svg"), draw_svg(plot).into_bytes())
}

fn draw(figure: &mut Figure) {
    if let Some(plot) = figure.plot.take() {
        figure.svg = Some(drawn(&figure.title, &plot));
    }
}

impl Report {
    /// Condenses whatever has not been, and brings `passed` up to date.
    pub(super) fn condense(&mut self) {
        self.scenarios.iter_mut().for_each(condense);
        for (folder, figure) in self.own_figures() {
            // A trend stands beside a heading that is its title.
            if let Some(plot) = figure.plot.take_if(|_| folder == TRENDS) {
                let svg = draw_small_svg(&Plot { title: String::new(), ..plot });
                figure.svg = Some(Attachment::new(format!("{}.svg", figure.title), svg.into_bytes()));
            }
            draw(figure);
        }
        self.passed = self.exit_code() == 0;
    }

    /// The figures that belong to no scenario, each with a name for its folder.
    fn own_figures(&mut self) -> Vec<(&str, &mut Figure)> {
        let mut figures = Vec::new();
        if let Some(changes) = &mut self.changes {
            let all =
                [&mut changes.newly_failing, &mut changes.newly_passing, &mut changes.shrinking, &mut changes.other];
            figures.extend(all.into_iter().flatten().flat_map(|change| &mut change.trend).map(|it| (TRENDS, it)));
        }
        for fault in self.audit.iter_mut().flat_map(|audit| &mut audit.faults) {
            let plots = fault.catches.iter_mut().flat_map(|catch| &mut catch.plot);
            figures.extend(plots.map(|figure| (fault.name.as_str(), figure)));
        }
        figures
    }

    /// Visits every file of the report, with a name for its folder.
    pub(super) fn each_file(&mut self, mut visit: impl FnMut(&str, &mut Attachment)) {
        for outcome in &mut self.scenarios {
            let found = outcome.findings.iter_mut().flat_map(|finding| &mut finding.plot);
            let figures = outcome.plots.iter_mut().chain(found).flat_map(|figure| &mut figure.svg);
            let checks = outcome.checks.iter_mut().flat_map(|check| &mut check.svg);
            let scenes = outcome.runs.iter_mut().flat_map(|run| &mut run.scene);
            for file in checks.chain(figures).chain(scenes).chain(&mut outcome.files).chain(&mut outcome.repro) {
                visit(&outcome.name, file);
            }
        }
        for (folder, figure) in self.own_figures() {
            figure.svg.iter_mut().for_each(|file| visit(folder, file));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::testing::outcome;
    use std::sync::Arc;

    #[test]
    fn trajectories_are_let_go_and_a_second_call_changes_nothing() {
        let mut outcome = outcome("a", Status::Fail);
        let trajectory = Arc::downgrade(outcome.runs[0].trajectory.as_ref().unwrap());
        condense(&mut outcome);
        assert!(trajectory.upgrade().is_none());
        let files = |it: &Outcome| (it.runs[0].scene.clone().unwrap(), it.checks[0].svg.clone().unwrap());
        let first = files(&outcome);
        condense(&mut outcome);
        assert_eq!(files(&outcome), first);
    }

    #[test]
    fn late_in_a_long_suite_only_failures_get_a_player() {
        for (status, watched) in [(Status::Pass, false), (Status::Fail, true)] {
            let mut outcome = Outcome { ordinal: MAX_SOUND_SCENES, ..outcome("a", status) };
            condense(&mut outcome);
            assert_eq!(outcome.runs[0].scene.is_some(), watched);
        }
    }
}

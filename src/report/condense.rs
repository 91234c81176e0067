//! Turning an outcome's bulky data into the small files that a report keeps.

use super::plot::{draw_figure, draw_small_svg, draw_svg};
use super::watching;
use crate::base::verdict::Plot;
use crate::results::outcome::{Attachment, Figure, Ghost, Moment, Outcome, blamed_collider};
use crate::results::report::{Changes, Report};

const TRENDS: &str = "trends";

/// Draws the plots of `outcome`, packs the runs worth watching for the player, and lets go of every plan and
/// trajectory. Call it as each scenario ends, with `ordinal` set, so that they do not pile up.
pub fn condense(outcome: &mut Outcome) {
    outcome.list_comparisons();
    for check in &mut outcome.checks {
        let name = format!("{}.svg", check.verdict.name);
        let drawn = check.verdict.plot.take().map(|plot| Attachment::new(name, draw_svg(&plot).into_bytes()));
        check.svg = drawn.or(check.svg.take());
        if let Some(run) = check.run.and_then(|run| outcome.runs.get(run)?.trajectory.as_ref()) {
            check.collider = blamed_collider(&check.verdict, run);
            let label = check.reference.and_then(|other| Some(outcome.runs.get(other)?.name(other)));
            check.ghost = label.map(|label| Ghost { label, trajectory: Default::default() });
        }
    }
    outcome.plots.iter_mut().chain(outcome.findings.iter_mut().flat_map(|finding| &mut finding.plot)).for_each(draw);
    outcome.tables.iter_mut().flat_map(|table| &mut table.leads).for_each(|lead| condense_moment(&mut lead.moment));
    watching::pack_runs(outcome);
    for run in &mut outcome.runs {
        (run.plan, run.trajectory, run.ghost, run.meshes) = (None, None, None, Vec::new());
        run.comparisons.iter_mut().for_each(|verdict| verdict.plot = None);
    }
    outcome.findings.iter_mut().flat_map(|it| &mut it.ghost).for_each(|ghost| ghost.trajectory = Default::default());
}

/// Packs the run that `moment` has of its own, if it has one, and lets it go.
pub fn condense_moment(moment: &mut Moment) {
    if let Some(run) = moment.own_run.take() {
        moment.scene = watching::excerpt(&run, moment);
        moment.ghost.iter_mut().for_each(|ghost| ghost.trajectory = Default::default());
    }
}

fn draw(figure: &mut Figure) {
    if let Some(plot) = figure.plot.take() {
        let svg = draw_figure(&plot, &figure.scales, &std::mem::take(&mut figure.worlds));
        figure.svg = Some(Attachment::new(format!("{}.svg", figure.title), svg.into_bytes()));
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
            let Changes { newly_failing, still_failing, newly_passing, shrinking, other, .. } = changes;
            let all = [newly_failing, still_failing, newly_passing, shrinking, other];
            figures.extend(all.into_iter().flatten().flat_map(|change| &mut change.trend).map(|it| (TRENDS, it)));
        }
        for fault in self.audit.iter_mut().flat_map(|audit| &mut audit.faults) {
            let plots = fault.catches.iter_mut().flat_map(|catch| &mut catch.plot);
            figures.extend(plots.map(|figure| (fault.name.as_str(), figure)));
        }
        figures
    }

    /// As [`Report::shown`].
    pub(super) fn shown_mut(&mut self) -> impl Iterator<Item = &mut Outcome> {
        self.scenarios.iter_mut().chain(self.changes.iter_mut().flat_map(|changes| &mut changes.scenarios))
    }

    /// The scenes of the audit's catches, each with its fault.
    pub(super) fn scenes_of_catches(&mut self) -> Vec<(&str, &mut Option<Attachment>)> {
        let mut scenes = Vec::new();
        for fault in self.audit.iter_mut().flat_map(|audit| &mut audit.faults) {
            let moments = fault.catches.iter_mut().flat_map(|catch| &mut catch.moment);
            scenes.extend(moments.map(|moment| (fault.name.as_str(), &mut moment.scene)));
        }
        scenes
    }

    /// Visits every file of the report, with a name for its folder.
    pub(super) fn each_file(&mut self, mut visit: impl FnMut(&str, &mut Attachment)) {
        for (fault, scene) in self.scenes_of_catches() {
            scene.iter_mut().for_each(|file| visit(fault, file));
        }
        for outcome in self.shown_mut() {
            let leads = outcome.tables.iter_mut().flat_map(|table| &mut table.leads);
            let found = outcome.findings.iter_mut().flat_map(|finding| &mut finding.plot);
            let figures = outcome.plots.iter_mut().chain(found).flat_map(|figure| &mut figure.svg);
            let checks = outcome.checks.iter_mut().flat_map(|check| &mut check.svg);
            let scenes = outcome.runs.iter_mut().flat_map(|run| &mut run.scene);
            let scenes = scenes.chain(leads.flat_map(|lead| &mut lead.moment.scene));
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
    use crate::base::verdict::Status;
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
}

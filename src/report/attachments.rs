//! Walks over the files that a report holds.

use crate::results::outcome::{Attachment, Figure, Outcome};
use crate::results::report::{Changes, Report};

/// The folder of the plots of figures over the nights.
pub(super) const TRENDS: &str = "trends";

impl Report {
    /// The figures that belong to no scenario, each with a name for its folder.
    pub(super) fn own_figures(&mut self) -> Vec<(&str, &mut Figure)> {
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

//! Turning an outcome's bulky data into the small files that a report keeps.

use super::attachments::TRENDS;
use super::plot::{draw_figure, draw_small_svg, draw_svg};
use super::watching;
use crate::base::verdict::Plot;
use crate::results::outcome::{Attachment, Figure, Ghost, Moment, Outcome, blamed_collider};
use crate::results::report::Report;
use rayon::prelude::*;

/// Draws the plots of `outcome`, packs the runs worth watching for the player, and lets go of every plan and
/// trajectory. Call it as each scenario ends, with `ordinal` set, so that they do not pile up.
pub fn condense(outcome: &mut Outcome) {
    outcome.list_comparisons();
    let plots: Vec<_> = outcome.checks.iter_mut().map(|check| check.verdict.plot.take()).collect();
    for check in &mut outcome.checks {
        if let Some(run) = check.run.and_then(|run| outcome.runs.get(run)?.trajectory.as_ref()) {
            check.collider = blamed_collider(&check.verdict, run);
            let label = check.reference.and_then(|other| Some(outcome.runs.get(other)?.name(other)));
            check.ghost = label.map(|label| Ghost { label, trajectory: Default::default() });
        }
    }
    outcome.plots.iter_mut().chain(outcome.findings.iter_mut().flat_map(|finding| &mut finding.plot)).for_each(draw);
    outcome.tables.iter_mut().flat_map(|table| &mut table.leads).for_each(|lead| condense_moment(&mut lead.moment));
    let draw_all = || plots.into_par_iter().map(|plot| Some(draw_svg(&plot?).into_bytes())).collect::<Vec<_>>();
    let (drawn, ()) = rayon::join(draw_all, || watching::pack_runs(outcome));
    for (check, svg) in outcome.checks.iter_mut().zip(drawn) {
        check.svg = svg.map(|svg| Attachment::new(format!("{}.svg", check.verdict.name), svg)).or(check.svg.take());
    }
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

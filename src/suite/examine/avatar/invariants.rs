//! The checks that hold for a sound solver on any avatar.

use super::Trial;
use super::survey::Survey;
use crate::avatar::rig::{Chain, HumanBone};
use crate::base::error::Result;
use crate::base::verdict::{Status, Verdict};
use crate::checks::{self, Evidence, Points, Spec};
use crate::results::outcome::Check;
use crate::sim::run::Run;
use crate::suite::examine::{FOLLOWS_POSE, anchors, follows_pose, unasked};

/// The verdicts on the `index`-th run. A check with nothing to judge on this avatar is `not_run`.
pub(super) fn judge(survey: &Survey, run: &Run, index: usize) -> Result<Vec<Check>> {
    // Rounding goes with the distance from the origin, which for an avatar in other units is large.
    let reach = run.trajectory.rigid.iter().map(|point| f64::from(point.abs().max_element())).fold(0.0, f64::max);
    let tolerance = checks::LinkLength::default().tolerance * (reach / 10.0).max(1.0);
    let lengths: [Spec; 2] = [
        checks::LinkLength { tolerance, on: Some(Points::Nodes), ..Default::default() }.into(),
        checks::Attached { tolerance, ..Default::default() }.into(),
    ];
    let others: [Spec; 5] = [
        checks::Finite::default().into(),
        checks::UnitRotations::default().into(),
        checks::RootsFollowAnimation::default().into(),
        checks::SubstepsAddUp::default().into(),
        checks::GroupFiltering::default().into(),
    ];
    let squashed = survey.rig.chains.iter().any(|chain| survey.is_squashed(chain));
    let limited = survey.rig.has_limits() && run.plan.settings.obeys_limits();
    let limits = limited.then(|| Spec::from(checks::WithinLimits::default()));
    let mut checks = Vec::new();
    for spec in others.iter().chain(&lengths).chain(&limits) {
        let verdict = match squashed && lengths.contains(spec) {
            true => Verdict::new(spec.kind(), Status::NotRun, "an uneven scale changes lengths as the links turn"),
            false => unasked(spec, &Evidence::of_run(run))?,
        };
        // Forty plots of nothing would bury the findings.
        let verdict = Verdict { plot: verdict.plot.filter(|_| verdict.status.fails()), ..verdict };
        checks.push(Check { spec: Some(spec.clone()), ..Check::new(verdict, None, Some(index)) });
    }
    // The lab's own solvers are given these positions, so only another engine can get them wrong.
    let anchors = anchors(&survey.rig);
    let labels = anchors.iter().map(|(label, _)| label).filter(|_| run.trajectory.engine.is_some());
    if let Some(spec) = follows_pose(labels, tolerance) {
        let verdict = Verdict { name: FOLLOWS_POSE.into(), ..unasked(&spec, &Evidence::of_run(run))? };
        checks.push(Check { spec: Some(spec), ..Check::new(verdict, None, Some(index)) });
    }
    Ok(checks)
}

/// Springs that stood still would pass every other check. Only a chain with a center may do so in a turn.
pub(super) fn springs_respond(survey: &Survey, turn: &Trial) -> Result<Check> {
    let off_axis = |point: &glam::DVec3| point.x.hypot(point.z) > 0.01 * survey.size();
    let is_carried = |chain: &Chain| {
        survey.hips_height().is_none()
            || survey.lineage(chain).any(|node| node == survey.rig.humanoid[&HumanBone::Hips])
    };
    let must_swing = |chain: &Chain| {
        let has_inertia = chain.center.is_none() && is_carried(chain);
        has_inertia
            && chain.points(&survey.world).windows(2).any(|link| off_axis(&link[1]) && link[0].distance(link[1]) > 0.01)
    };
    let spec = Spec::from(checks::Lag { min_degrees: Some(0.01), ..Default::default() });
    let not_run = |reason: &str| Verdict::new(spec.kind(), Status::NotRun, reason);
    let verdict = if turn.run.plan.settings.model.traits().root_particles {
        not_run("the model's dead zone can hide the swing of a stiff chain")
    } else if survey.rig.chains.iter().any(must_swing) {
        checks::judge(&spec, &Evidence::of_run(&turn.run))?
    } else {
        not_run("no chain has to swing in a turn")
    };
    Ok(Check { spec: Some(spec), ..Check::new(verdict, None, Some(turn.index)) })
}

//! The checks that hold for a sound solver on any avatar.

use super::Trial;
use super::survey::Survey;
use crate::avatar::rig::{Chain, HumanBone};
use crate::base::error::Result;
use crate::base::verdict::{Status, Verdict};
use crate::checks::{self, Points, Spec};
use crate::results::outcome::Check;
use crate::sim::run::Run;

/// The verdicts on the `index`-th run. A check with nothing to judge on this avatar is left out.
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
    let mut checks = Vec::new();
    for spec in others.iter().chain(&lengths).filter(|spec| spec.idle_under(run.plan.settings.model).is_none()) {
        let verdict = match squashed && lengths.contains(spec) {
            true => Verdict::new(spec.kind(), Status::NotRun, "an uneven scale changes lengths as the links turn"),
            false => spec.judge(&run.trajectory, None)?,
        };
        if verdict.status != Status::NotExercised {
            // Forty plots of nothing would bury the findings.
            let verdict = Verdict { plot: verdict.plot.filter(|_| verdict.status.fails()), ..verdict };
            checks.push(Check { spec: Some(spec.clone()), ..Check::new(verdict, None, Some(index)) });
        }
    }
    Ok(checks)
}

/// Springs that stood still would pass every other check. Only a chain with a center may do so in a turn.
pub(super) fn springs_respond(survey: &Survey, turn: &Trial) -> Result<Option<Check>> {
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
    // The dead zone of `particle` can hide the swing of a stiff chain.
    if turn.run.plan.settings.model.traits().root_particles || !survey.rig.chains.iter().any(must_swing) {
        return Ok(None);
    }
    let spec = Spec::from(checks::Lag { min_degrees: Some(0.01), ..Default::default() });
    let check = Check::new(spec.judge(&turn.run.trajectory, None)?, None, Some(turn.index));
    Ok(Some(Check { spec: Some(spec), ..check }))
}

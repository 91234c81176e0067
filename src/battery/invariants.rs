//! The checks that hold for a sound solver on any avatar.

use super::survey::Survey;
use crate::check::{self, Points, Spec, Status, Verdict};
use crate::error::Result;
use crate::outcome::Check;
use crate::run::Run;

/// The verdicts on the `index`-th run. A check with nothing to judge on this avatar is left out.
pub(super) fn judge(survey: &Survey, run: &Run, index: usize) -> Result<Vec<Check>> {
    // Rounding goes with the distance from the origin, which for an avatar in other units is large.
    let reach = run.trajectory.rigid.iter().map(|point| f64::from(point.abs().max_element())).fold(0.0, f64::max);
    let tolerance = check::LinkLength::default().tolerance * (reach / 10.0).max(1.0);
    let lengths: [Spec; 2] = [
        check::LinkLength { tolerance, on: Some(Points::Nodes), ..Default::default() }.into(),
        check::Attached { tolerance, ..Default::default() }.into(),
    ];
    let others: [Spec; 5] = [
        check::Finite::default().into(),
        check::UnitRotations::default().into(),
        check::RootsFollowAnimation::default().into(),
        check::SubstepsAddUp::default().into(),
        check::GroupFiltering::default().into(),
    ];
    let squashed = survey.rig.chains.iter().any(|chain| survey.is_squashed(chain));
    let mut checks = Vec::new();
    for spec in others.iter().chain(&lengths) {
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

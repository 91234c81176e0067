//! Chains that amplify small errors, on which no two engines will agree.

use super::Trial;
use super::survey::{Survey, finding, listed};
use super::troubles::rows_by_chain;
use crate::avatar::rig::Transform;
use crate::base::error::Result;
use crate::base::verdict::{Verdict, amount};
use crate::checks::{Agrees, Evidence, judge};
use crate::input::drives;
use crate::results::outcome::{Finding, FindingPlace, Severity};
use crate::sim::plan::Plan;
use crate::sim::run::Run;
use glam::DVec3;

/// The root is shaken by this much, in metres.
const SHAKE_M: f64 = 1e-5;
/// Short, damped chains amplify it two to four times.
const SENSITIVE_GAIN: f64 = 20.0;

/// One finding that names them all, the most sensitive first.
pub(super) fn find(survey: &Survey, standing: &Trial, run: &dyn Fn(Plan) -> Result<Run>) -> Result<Option<Finding>> {
    let [steady, shaken] = [0.0, SHAKE_M].map(|shake| run(swaying(&standing.run.plan, shake)));
    let (steady, shaken, limit) = (steady?.trajectory, shaken?.trajectory, SENSITIVE_GAIN * SHAKE_M);
    let (agrees, mut places) = (Agrees { tolerance: limit, ..Agrees::default() }.into(), Vec::new());
    for (chain, rows) in survey.rig.chains.iter().zip(rows_by_chain(survey, &steady)) {
        let Verdict { measured, bone, frame, .. } =
            judge(&agrees, &Evidence::of(&steady.keep_rows(&rows)).against(Some(&shaken)))?;
        places.extend((measured > Some(limit)).then(|| FindingPlace {
            name: chain.name.clone(),
            measured,
            bone,
            frame,
        }));
    }
    places.sort_by(|a, b| b.measured.unwrap_or_default().total_cmp(&a.measured.unwrap_or_default()));
    let Some(FindingPlace { measured, bone, frame, .. }) = places.first().cloned() else { return Ok(None) };
    let names = listed(&Vec::from_iter(places.iter().map(|place| &place.name)));
    let [shake, most] = [SHAKE_M, measured.unwrap_or_default()].map(|metres| amount(metres, "m"));
    let detail = format!("shaking the root by {shake} changes a hard sway by up to {most}: {names}");
    let found = finding(Severity::Note, "sensitive", detail, "No two engines will agree on these for long");
    Ok(Some(Finding { measured, unit: "m".into(), bone, frame, places, ..found }))
}

fn swaying(standing: &Plan, shake: f64) -> Plan {
    let root = |(frame, time): (u32, f64)| {
        let (root, offset) =
            (drives::sway(time), DVec3::new(1.3, 2.1, 2.9).map(|pace| libm::sin(pace * f64::from(frame))));
        Transform { translation: root.translation + offset * shake, ..root }
    };
    let mut plan = standing.clone();
    plan.actors[0].root = (0..).zip(plan.clock.times()).map(root).collect();
    plan
}

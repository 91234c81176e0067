//! The known limits of the algorithm, each as one finding that names the chains that show it.

use super::Trial;
use super::motions::{FPS, StandardMotion, TELEPORT_FRAMES};
use super::survey::{Survey, finding, listed};
use super::troubles::{VISIBLE_M, rows_by_chain};
use crate::avatar::rig::Transform;
use crate::base::error::Result;
use crate::base::verdict::{Verdict, amount};
use crate::checks::{Agrees, Evidence, Peak, Quantity, SameAtRate, Spec, judge};
use crate::input::drives;
use crate::results::outcome::{Finding, FindingPlace, Ghost, Severity};
use crate::sim::plan::Plan;
use crate::sim::run::Run;
use crate::trajectories::Trajectory;
use glam::DVec3;
use std::sync::Arc;

/// The root is shaken by this much, in metres, to find chains that amplify small errors.
const SHAKE_M: f64 = 1e-5;
/// Short, damped chains amplify it two to four times.
const SENSITIVE_GAIN: f64 = 20.0;

pub(super) fn find(survey: &Survey, trials: &[Trial], run: &impl Fn(Plan) -> Result<Run>) -> Result<Vec<Finding>> {
    let [standing, running, teleport] =
        [StandardMotion::Stand, StandardMotion::Run, StandardMotion::Teleport].map(|motion| &trials[motion as usize]);
    let (plan, visible) = (&*running.run.plan, VISIBLE_M * survey.size());
    let rows = rows_by_chain(survey, &running.run.trajectory);
    let by_chain = |spec: Spec, first: &Run, other: Option<Arc<Trajectory>>| -> Result<ByChain> {
        let verdict = |rows: &Vec<usize>| {
            judge(&spec, &Evidence::of(&first.trajectory.keep_rows(rows)).against(other.as_deref()))
        };
        let verdicts = rows.iter().map(verdict).collect::<Result<_>>()?;
        Ok((verdicts, other.as_ref().map(|other| spec.aligned(&first.trajectory, other))))
    };
    let apart = |first: &Run, second: Plan| {
        by_chain(Agrees { tolerance: visible, ..Agrees::default() }.into(), first, Some(run(second)?.trajectory))
    };
    let mut findings = Vec::new();
    let mut note = |trouble: &str,
                    over: Option<(Finding, Option<Trajectory>)>,
                    how: &str,
                    advice: &str,
                    shown_by: Option<&Trial>| {
        let Some((found, other)) = over else { return };
        let label = how.split(',').next().unwrap_or(how).to_owned();
        findings.push(Finding {
            trouble: trouble.into(),
            detail: format!("{how} {}", found.detail),
            advice: Some(advice.into()),
            run: shown_by.map(|trial| trial.index),
            ghost: shown_by.and(other).map(|other| Ghost { label, trajectory: other.into() }),
            ..found
        });
    };

    let frames = Some([TELEPORT_FRAMES[1], teleport.run.plan.clock.steps() + 1]);
    let thrown = Peak { y: Quantity::LagDistance, max: Some(visible), frames, ..Peak::default() };
    let whipped = over(survey, by_chain(thrown.into(), &teleport.run, None)?, 10.0 * visible);
    let advice = "Reset the springs after moving the avatar, or set `center`";
    note("whips after a teleport", whipped, "a teleport with no reset throws chains", advice, Some(teleport));

    if let Some(slower) =
        Spec::from(SameAtRate { fps: Some(FPS / 2.0), ..SameAtRate::default() }).second_plan_of(plan)?
    {
        let changed = over(survey, apart(&running.run, slower)?, visible);
        note(
            "depends on the frame rate",
            changed,
            "at 30 fps, running differs",
            "Step the springs at a fixed rate",
            Some(running),
        );
    }
    let [steady, shaken] = [0.0, SHAKE_M].map(|shake| swaying(&standing.run.plan, shake));
    let amplified = over(survey, apart(&run(steady)?, shaken)?, SENSITIVE_GAIN * SHAKE_M);
    let how = format!("shaking the root by {} changes a hard sway", amount(SHAKE_M, "m"));
    note("sensitive", amplified, &how, "No two engines will agree on these for long; raise `dragForce`", None);
    Ok(findings)
}

/// A verdict for each chain, and the run that they compare with.
type ByChain = (Vec<Verdict>, Option<Trajectory>);

/// The chains whose distance is over `limit`, the furthest first, as a finding that has no trouble yet.
fn over(survey: &Survey, (verdicts, other): ByChain, limit: f64) -> Option<(Finding, Option<Trajectory>)> {
    let distances = verdicts.into_iter().zip(&survey.rig.chains).filter(|(it, _)| it.measured > Some(limit));
    let mut places: Vec<_> = distances
        .map(|(Verdict { measured, bone, frame, .. }, chain)| FindingPlace {
            name: chain.name.clone(),
            measured,
            bone,
            frame,
        })
        .collect();
    places.sort_by(|a, b| b.measured.unwrap_or_default().total_cmp(&a.measured.unwrap_or_default()));
    let FindingPlace { measured, bone, frame, .. } = places.first()?.clone();
    let names: Vec<&str> = places.iter().map(|place| place.name.as_str()).collect();
    let detail = format!("by up to {}: {}", amount(measured?, "m"), listed(&names));
    Some((
        Finding { measured, unit: "m".into(), bone, frame, places, ..finding(Severity::Note, "", detail, "") },
        other,
    ))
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

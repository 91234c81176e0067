//! The known limits of the algorithm, each as one finding that names the chains that show it.

use super::Trial;
use super::motions::{FPS, StandardMotion, TELEPORT_FRAMES};
use super::survey::{Survey, finding, listed};
use super::troubles::{VISIBLE_M, peak_lag, rows_by_chain};
use crate::avatar::rig::Transform;
use crate::base::error::Result;
use crate::base::verdict::amount;
use crate::checks::{Agrees, Evidence, SameAtRate, Spec, judge};
use crate::input::drives;
use crate::results::outcome::{Finding, Severity};
use crate::sim::plan::{Model, Plan};
use crate::sim::run::Run;
use glam::DVec3;

/// The root is shaken by this much, in metres, to find chains that amplify small errors.
const SHAKE_M: f64 = 1e-5;
/// Short, damped chains amplify it two to four times.
const SENSITIVE_GAIN: f64 = 20.0;

pub(super) fn find(survey: &Survey, trials: &[Trial], run: &impl Fn(Plan) -> Result<Run>) -> Result<Vec<Finding>> {
    let [standing, running, teleport] =
        [StandardMotion::Stand, StandardMotion::Run, StandardMotion::Teleport].map(|motion| &trials[motion as usize]);
    let (plan, visible) = (&*running.run.plan, VISIBLE_M * survey.size());
    let rows = rows_by_chain(survey, &running.run.trajectory);
    let apart = |first: &Run, second: Plan| -> Result<Vec<f64>> {
        let (other, agrees) = (run(second)?.trajectory, Spec::from(Agrees { tolerance: visible, ..Agrees::default() }));
        let verdict =
            |rows: &Vec<usize>| judge(&agrees, &Evidence::of(&first.trajectory.keep_rows(rows)).against(Some(&other)));
        rows.iter().map(|rows| Ok(verdict(rows)?.measured.unwrap_or_default())).collect()
    };
    let mut findings = Vec::new();
    let mut note = |trouble, over: Option<String>, how: &str, advice, shown_by: Option<&Trial>| {
        let found = over.map(|over| finding(Severity::Note, trouble, format!("{how} {over}"), advice));
        findings.extend(found.map(|found| Finding { run: shown_by.map(|trial| trial.index), ..found }));
    };

    let whipped =
        over(survey, rows.iter().map(|rows| peak_lag(teleport, rows, TELEPORT_FRAMES[1])).collect(), 10.0 * visible);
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
    if plan.settings.model == Model::Vrm {
        let mut stale = plan.clone();
        stale.settings.model = Model::ThreeVrm;
        let changed = over(survey, apart(&running.run, stale)?, visible);
        let advice =
            "three-vrm measures each bone to last frame's position; `--model three-vrm` shows what web users see";
        note("differs in three-vrm", changed, "under three-vrm, running differs", advice, Some(running));
    }
    let [steady, shaken] = [0.0, SHAKE_M].map(|shake| swaying(&standing.run.plan, shake));
    let amplified = over(survey, apart(&run(steady)?, shaken)?, SENSITIVE_GAIN * SHAKE_M);
    let how = format!("shaking the root by {} changes a hard sway", amount(SHAKE_M, "m"));
    note("sensitive", amplified, &how, "No two engines will agree on these for long; raise `dragForce`", None);
    Ok(findings)
}

/// The chains whose distance is over `limit`, the furthest first, in words.
fn over(survey: &Survey, distances: Vec<f64>, limit: f64) -> Option<String> {
    let mut chains: Vec<_> =
        distances.into_iter().zip(&survey.rig.chains).filter(|&(distance, _)| distance > limit).collect();
    chains.sort_by(|a, b| b.0.total_cmp(&a.0));
    let names: Vec<&str> = chains.iter().map(|(_, chain)| chain.name.as_str()).collect();
    Some(format!("by up to {}: {}", amount(chains.first()?.0, "m"), listed(&names)))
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

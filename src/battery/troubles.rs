//! What the motions show about each chain.

use super::Trial;
use super::motions::{FPS, HOLD_S, Motion, TELEPORT_FRAMES};
use super::survey::{Survey, finding, listed, of_chain};
use crate::check::{self, Curve, Quantity, Rest, Spec, Status, Verdict, amount};
use crate::error::Result;
use crate::outcome::{Finding, Severity, Table};
use crate::plan::{Model, Plan};
use crate::rig::{Chain, Transform};
use crate::run::Run;
use crate::trajectory::{BoneKind, Trajectory};
use glam::DVec3;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// A depth or movement under this, in metres for an adult, is lost under the mesh.
const VISIBLE_M: f64 = 0.01;
/// The most findings that keep their plot, which bounds the page.
const MAX_PLOTS: usize = 60;
/// The root is shaken by this much, in metres, to find chains that amplify small errors.
const SHAKE_M: f64 = 1e-5;
const SENSITIVE_GAIN: f64 = 30.0;

/// A way for a chain to be in trouble: a check that it may fail in some of the motions.
struct Probe {
    severity: Severity,
    trouble: &'static str,
    advice: String,
    motions: &'static [Motion],
    spec: Spec,
}

const MOVING: &[Motion] = &[Motion::Walk, Motion::Run, Motion::Jump, Motion::Turn];

fn probes(survey: &Survey, chain: &Chain) -> Vec<Probe> {
    let (visible, stiffness) = (VISIBLE_M * survey.size(), survey.stiffness_key());
    let probe = |severity, trouble, motions, spec, advice: &str| Probe {
        severity,
        trouble,
        advice: advice.into(),
        motions,
        spec,
    };
    let at_rest = check::StaysAtRest { max: 0.1 * visible, ..Default::default() }.into();
    let last_second = Some([HOLD_S - 1.0, HOLD_S]);
    let jitter =
        check::Stays { y: Quantity::Step, max: Some(0.02 * visible), seconds: last_second, ..Default::default() };
    let settles = |start: f64| check::Settles {
        seconds: Some([start, start + HOLD_S]),
        within: Some(HOLD_S - 0.5),
        tolerance: 0.1 * visible,
        to: Rest::Final,
        ..Default::default()
    };
    let calm = format!("Raise `dragForce` or `{stiffness}`");
    let mut probes = vec![
        match chain.joints.iter().any(|joint| joint.params.gravity != 0.0) {
            true => probe(
                Severity::Note,
                "moves at rest",
                &[Motion::Stand],
                at_rest,
                "Expected under `gravityPower`; warm up before showing it",
            ),
            false => probe(
                Severity::Warning,
                "moves at rest",
                &[Motion::Stand],
                at_rest,
                "A collider pushes it or its carrier: look at `hitRadius` and `colliderGroups`",
            ),
        },
        probe(
            Severity::Warning,
            "never comes to rest",
            &[Motion::Stand],
            jitter.into(),
            "Raise `dragForce`, or move apart the colliders that it is caught between",
        ),
        probe(Severity::Note, "slow to settle", &[Motion::Jump], settles(1.5).into(), &calm),
        probe(
            Severity::Note,
            "flips",
            MOVING,
            check::ContinuousRotations::default().into(),
            &format!("{calm}, or lengthen the link"),
        ),
    ];
    if !chain.colliders(&survey.rig).is_empty() {
        let enters = check::Clearance { min: -visible, ..Default::default() }.into();
        let tunnels = check::NoTunnelling { max_depth: visible, ..Default::default() }.into();
        probes.extend([
            probe(
                Severity::Note,
                "enters a collider",
                MOVING,
                enters,
                "Keeping a link's length pulls it back in: look for overlapping colliders, or lower `hitRadius`",
            ),
            probe(
                Severity::Note,
                "passes through a collider",
                MOVING,
                tunnels,
                "Collisions are tested once a frame: raise `hitRadius` or the collider's `radius`",
            ),
        ]);
    }
    probes
}

/// The trajectory's rows of each chain.
fn rows_by_chain(survey: &Survey, run: &Trajectory) -> Vec<Vec<usize>> {
    let rows: BTreeMap<_, usize> =
        run.bones.iter().map(|bone| (bone.node, bone.kind == BoneKind::Tail)).zip(0..).collect();
    let of_chain = |chain: &Chain| {
        let tail = chain.joints.last().filter(|_| chain.virtual_tail.is_some()).map(|leaf| (Some(leaf.node), true));
        let keys = chain.joints.iter().map(|joint| (Some(joint.node), false)).chain(tail);
        keys.filter_map(|key| rows.get(&key).copied()).collect()
    };
    survey.rig.chains.iter().map(of_chain).collect()
}

/// How far a failed verdict is from its limit. One with no figure is the worst.
fn excess(verdict: &Verdict) -> f64 {
    verdict.measured.zip(verdict.limit).map_or(f64::INFINITY, |(measured, limit)| (measured - limit).abs())
}

/// Each chain's troubles, each from the motion that shows it worst.
pub(super) fn find(survey: &Survey, trials: &[Trial]) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for (chain, rows) in survey.rig.chains.iter().zip(rows_by_chain(survey, &trials[0].run.trajectory)) {
        let runs: Vec<Trajectory> = trials.iter().map(|trial| trial.run.trajectory.keep_rows(&rows)).collect();
        for Probe { severity, trouble, advice, motions, spec } in probes(survey, chain) {
            let mut failed = Vec::new();
            for (trial, run) in
                trials.iter().zip(&runs).filter(|(trial, _)| motions.contains(&trial.motion) && is_whole(trial))
            {
                failed.extend(
                    Some((trial, spec.judge(run, None)?)).filter(|(_, verdict)| verdict.status == Status::Fail),
                );
            }
            let during: Vec<&str> = failed.iter().map(|(trial, _)| trial.motion.name()).collect();
            let Some((trial, verdict)) = failed.into_iter().max_by(|a, b| excess(&a.1).total_cmp(&excess(&b.1))) else {
                continue;
            };
            let also = if during.len() > 1 { format!("; seen in {}", during.join(", ")) } else { String::new() };
            let found =
                finding(severity, trouble, format!("{}: {}{also}", trial.motion.name(), verdict.detail), advice);
            let plot = verdict.plot.filter(|_| findings.len() < MAX_PLOTS).map(Into::into);
            findings.push(of_chain(
                chain,
                Finding { bone: verdict.bone, frame: verdict.frame, run: Some(trial.index), plot, ..found },
            ));
        }
        let swings = trials
            .iter()
            .zip(&runs)
            .filter(|(trial, _)| MOVING.contains(&trial.motion))
            .map(|(_, run)| peak_lag(run, None));
        if swings.collect::<Result<Vec<_>>>()?.iter().all(|&lag| lag < 0.01 * VISIBLE_M * survey.size()) {
            let advice = format!("Look at `center`, `{}` and the links' lengths", survey.stiffness_key());
            findings.push(of_chain(
                chain,
                finding(Severity::Warning, "never swings", "no motion moves it from its modelled shape", advice),
            ));
        }
    }
    Ok(findings)
}

/// A run that a non-finite value cut short has failed a check, and says nothing more about the avatar.
fn is_whole(trial: &Trial) -> bool {
    trial.run.trajectory.frames.last() == Some(&trial.run.plan.clock.steps())
}

fn peak_lag(run: &Trajectory, frames: Option<[u32; 2]>) -> Result<f64> {
    Ok(Curve { y: Quantity::LagDistance, frames, ..Curve::default() }.summary(run)?.max)
}

/// The known limits of the algorithm, each as one finding that names the chains that show it.
pub(super) fn limits(survey: &Survey, trials: &[Trial], run: &impl Fn(Plan) -> Result<Run>) -> Result<Vec<Finding>> {
    let (running, teleport) = (&trials[Motion::Run as usize], &trials[Motion::Teleport as usize]);
    let (plan, visible) = (&*running.run.plan, VISIBLE_M * survey.size());
    let rows = rows_by_chain(survey, &running.run.trajectory);
    let mut findings = Vec::new();
    let mut note = |trouble, trial: &Trial, distances: Vec<f64>, limit: f64, how: &str, advice| {
        let mut over: Vec<(f64, &str)> =
            distances.into_iter().zip(&survey.rig.chains).map(|(far, chain)| (far, chain.name.as_str())).collect();
        over.retain(|&(distance, _)| distance > limit);
        over.sort_by(|a, b| b.0.total_cmp(&a.0));
        if let Some(&(worst, _)) = over.first() {
            let names: Vec<&str> = over.iter().map(|&(_, name)| name).collect();
            let detail = format!("{how} by up to {}: {}", amount(worst, "m"), listed(&names));
            findings.push(Finding { run: Some(trial.index), ..finding(Severity::Note, trouble, detail, advice) });
        }
    };
    let apart = |twin: Plan| -> Result<Vec<f64>> {
        let (other, agrees) =
            (run(twin)?.trajectory, Spec::from(check::Agrees { tolerance: visible, ..Default::default() }));
        let distance = |rows: &Vec<usize>| agrees.judge(&running.run.trajectory.keep_rows(rows), Some(&other));
        rows.iter().map(|rows| Ok(distance(rows)?.measured.unwrap_or_default())).collect()
    };

    let whip =
        |rows: &Vec<usize>| peak_lag(&teleport.run.trajectory.keep_rows(rows), Some([TELEPORT_FRAMES[1], u32::MAX]));
    let (whips, how) = (rows.iter().map(whip).collect::<Result<_>>()?, "a teleport with no reset throws chains");
    note(
        "whips after a teleport",
        teleport,
        whips,
        10.0 * visible,
        how,
        "Reset the springs after moving the avatar, or set `center`",
    );
    if let Some(slower) = Spec::from(check::SameAtRate { fps: Some(FPS / 2.0), ..Default::default() }).twin(plan)? {
        let advice = "Drag acts once a step; step the springs at a fixed rate";
        note("depends on the frame rate", running, apart(slower)?, visible, "at 30 fps, the run differs", advice);
    }
    if plan.settings.model == Model::Vrm {
        let mut stale = plan.clone();
        stale.settings.model = Model::ThreeVrm;
        let advice =
            "three-vrm measures each bone to last frame's position; `--model three-vrm` shows what web users see";
        note("differs in three-vrm", running, apart(stale)?, visible, "under three-vrm, the run differs", advice);
    }
    let how = format!("shaking the root by {} changes the run", amount(SHAKE_M, "m"));
    let advice = "No two engines will agree on these for long; raise `dragForce`";
    note("sensitive", running, apart(shaken(plan))?, SENSITIVE_GAIN * SHAKE_M, &how, advice);
    Ok(findings)
}

fn shaken(plan: &Plan) -> Plan {
    let shake = |frame: u32| {
        let root = *plan.actors[0].root.at(frame);
        let offset = DVec3::new(1.3, 2.1, 2.9).map(|pace| libm::sin(pace * f64::from(frame))) * SHAKE_M;
        Transform { translation: root.translation + offset, ..root }
    };
    let mut plan = plan.clone();
    plan.actors[0].root = (0..=plan.clock.steps()).map(shake).collect();
    plan
}

/// Each chain's first settings, and how far it swings in each motion.
pub(super) fn table(survey: &Survey, trials: &[Trial]) -> Result<Table> {
    let settings = ["chain", "joints", "stiffness", "drag", "gravity", "hit radius (mm)"].map(String::from);
    let columns =
        settings.into_iter().chain(trials.iter().map(|trial| format!("{} (mm)", trial.motion.name()))).collect();
    let row = |(chain, rows): (&Chain, Vec<usize>)| {
        let it = chain.joints[0].params;
        let settings = [
            json!(chain.name),
            json!(chain.links()),
            json!(it.stiffness),
            json!(it.drag),
            json!(it.gravity),
            json!(it.radius * 1e3),
        ];
        let lag =
            |trial: &Trial| Ok(json!((peak_lag(&trial.run.trajectory.keep_rows(&rows), None)? * 1e4).round() / 10.0));
        settings.into_iter().map(Ok).chain(trials.iter().map(lag)).collect::<Result<Vec<Value>>>()
    };
    let rows = survey
        .rig
        .chains
        .iter()
        .zip(rows_by_chain(survey, &trials[0].run.trajectory))
        .map(row)
        .collect::<Result<_>>()?;
    Ok(Table {
        title: "Each chain's settings, and its greatest distance from its modelled shape".into(),
        columns,
        rows,
    })
}

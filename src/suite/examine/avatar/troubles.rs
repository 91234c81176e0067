//! What the motions show about each chain.

use super::Trial;
use super::advice::{Adviser, Tweak};
use super::motions::{HOLD_S, StandardMotion};
use super::survey::{Survey, finding, of_chain};
use crate::avatar::rig::Chain;
use crate::base::error::Result;
use crate::base::verdict::{Status, Verdict};
use crate::checks::{self, Evidence, Quantity, Rest, Spec, judge};
use crate::results::outcome::{Finding, Listing, Severity};
use crate::sim::run::Run;
use crate::trajectories::{BoneKind, Trajectory};
use serde_json::json;
use std::collections::BTreeMap;

/// A depth or movement under this, in metres for an adult, is lost under the mesh.
pub(super) const VISIBLE_M: f64 = 0.01;
/// The most findings that keep their plot, which bounds the page.
const MAX_PLOTS: usize = 60;

/// A way for a chain to be in trouble: a check that it may fail in some of the motions.
struct Trouble {
    severity: Severity,
    trouble: &'static str,
    /// What is tried against it.
    tweaks: &'static [Tweak],
    motions: &'static [StandardMotion],
    spec: Spec,
}

const FREEING: &[Tweak] = &[Tweak::LessGravity, Tweak::ClearJoints, Tweak::NoColliders];
const CALMING: &[Tweak] = &[Tweak::MoreDrag, Tweak::Stiffer];
const STILL: &[StandardMotion] = &[StandardMotion::Stand];
const MOVING: &[StandardMotion] =
    &[StandardMotion::Walk, StandardMotion::Run, StandardMotion::Jump, StandardMotion::Turn];

fn probes(survey: &Survey, chain: &Chain) -> Vec<Trouble> {
    let visible = VISIBLE_M * survey.size();
    let probe = |severity, trouble, motions, spec, tweaks| Trouble { severity, trouble, tweaks, motions, spec };
    let at_rest = |max| checks::StaysAtRest { max, ..Default::default() }.into();
    let last_second = Some([HOLD_S - 1.0, HOLD_S]);
    let jitter =
        checks::Stays { y: Quantity::Step, max: Some(0.02 * visible), seconds: last_second, ..Default::default() };
    let settles = |start: f64| checks::Settles {
        seconds: Some([start, start + HOLD_S]),
        within: Some(HOLD_S - 0.5),
        tolerance: 0.1 * visible,
        to: Rest::Final,
        ..Default::default()
    };
    let mut probes = vec![
        match chain.joints.iter().any(|joint| joint.params.gravity != 0.0) {
            true => probe(Severity::Note, "sags at rest", STILL, at_rest(2.0 * visible), FREEING),
            false => probe(Severity::Warning, "moves at rest", STILL, at_rest(0.1 * visible), FREEING),
        },
        probe(
            Severity::Warning,
            "never comes to rest",
            STILL,
            jitter.into(),
            &[Tweak::MoreDrag, Tweak::ClearJoints, Tweak::NarrowerJoints],
        ),
        probe(Severity::Note, "slow to settle", &[StandardMotion::Jump], settles(1.5).into(), CALMING),
        probe(Severity::Note, "flips", MOVING, checks::ContinuousRotations::default().into(), CALMING),
    ];
    if !chain.colliders(&survey.rig).is_empty() {
        let enters = checks::Clearance { min: -visible, ..Default::default() }.into();
        let tunnels = checks::NoTunnelling { max_depth: visible, ..Default::default() }.into();
        probes.extend([
            probe(Severity::Note, "enters a collider", MOVING, enters, &[Tweak::MoreDrag, Tweak::NarrowerJoints]),
            probe(Severity::Note, "passes through a collider", MOVING, tunnels, &[Tweak::MoreDrag, Tweak::WiderJoints]),
        ]);
    }
    probes
}

/// The trajectory's rows of each chain.
pub(super) fn rows_by_chain(survey: &Survey, run: &Trajectory) -> Vec<Vec<usize>> {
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
pub(super) fn find(survey: &Survey, trials: &[Trial], adviser: &mut Adviser) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for (chain, rows) in survey.rig.chains.iter().zip(rows_by_chain(survey, &trials[0].run.trajectory)) {
        let runs: Vec<Trajectory> = trials.iter().map(|trial| trial.run.trajectory.keep_rows(&rows)).collect();
        for Trouble { severity, trouble, tweaks, motions, spec } in probes(survey, chain) {
            let mut failed = Vec::new();
            for (trial, run) in
                trials.iter().zip(&runs).filter(|(trial, _)| motions.contains(&trial.motion) && is_whole(trial))
            {
                failed.extend(
                    Some((trial, judge(&spec, &Evidence::of(run))?))
                        .filter(|(_, verdict)| verdict.status == Status::Fail),
                );
            }
            let during: Vec<&str> = failed.iter().map(|(trial, _)| trial.motion.name()).collect();
            let Some((trial, verdict)) = failed.into_iter().max_by(|a, b| excess(&a.1).total_cmp(&excess(&b.1))) else {
                continue;
            };
            let also = if during.len() > 1 { format!("; seen in {}", during.join(", ")) } else { String::new() };
            let left = |run: &Run| {
                let tried = judge(&spec, &Evidence::of(&run.trajectory.keep_rows(&rows)))?;
                Ok(match tried.status {
                    Status::Fail => excess(&tried) / excess(&verdict),
                    Status::NotRun => 1.0,
                    _ => 0.0,
                })
            };
            let advice = adviser.advise(chain, trial.motion, tweaks, left)?;
            let found =
                finding(severity, trouble, format!("{}: {}{also}", trial.motion.name(), verdict.detail), advice);
            let verdict = Verdict { plot: verdict.plot.filter(|_| findings.len() < MAX_PLOTS), ..verdict };
            findings.push(of_chain(chain, found.seen_in(verdict, trial.index, &trial.run.trajectory)));
        }
        let mut moving = trials.iter().filter(|trial| MOVING.contains(&trial.motion));
        if moving.all(|trial| is_whole(trial) && peak_lag(trial, &rows) < 0.01 * VISIBLE_M * survey.size()) {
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
pub(super) fn is_whole(trial: &Trial) -> bool {
    trial.run.trajectory.frames.last() == Some(&trial.run.plan.clock.steps())
}

/// The greatest distance of `rows` from their rigid-follow positions.
fn peak_lag(trial: &Trial, rows: &[usize]) -> f64 {
    let run = &trial.run.trajectory;
    let samples = (0..run.frames.len()).flat_map(|index| rows.iter().map(move |&row| run.sample(index, row)));
    samples.map(|sample| run.world[sample].distance(run.rigid[sample])).fold(0.0, f32::max).into()
}

/// Each chain's first settings, and how far it swings in each motion.
pub(super) fn table(survey: &Survey, trials: &[Trial]) -> Listing {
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
        let lag = |trial| json!((peak_lag(trial, &rows) * 1e4).round() / 10.0);
        settings.into_iter().chain(trials.iter().map(lag)).collect()
    };
    let rows = survey.rig.chains.iter().zip(rows_by_chain(survey, &trials[0].run.trajectory)).map(row).collect();
    Listing::new("Each chain's settings, and its greatest distance from its modelled shape", columns, rows)
}

//! `springlab check`: what can be learnt about an avatar or a trajectory with no script.

pub mod avatar;
pub mod trajectory;

use crate::avatar::rig::Rig;
use crate::base::error::Result;
use crate::base::verdict::{Status, Verdict};
use crate::checks::{Evidence, Spec, Stays, judge};
use std::collections::BTreeSet;

/// The verdict of a check that nobody asked for in particular, so that having nothing to judge is nobody's mistake.
fn unasked(spec: &Spec, evidence: &Evidence) -> Result<Verdict> {
    let verdict = judge(spec, evidence)?;
    let is_idle = verdict.status == Status::NotExercised;
    Ok(if is_idle { Verdict::new(&verdict.kind, Status::NotRun, verdict.detail) } else { verdict })
}

/// The labels and nodes of the spring bones that no spring moves, so that the pose alone says where they are.
fn anchors(rig: &Rig) -> Vec<(String, usize)> {
    let turning = rig.chains.iter().flat_map(|chain| chain.turning());
    let (turning, labels): (BTreeSet<usize>, _) = (turning.map(|joint| joint.node).collect(), rig.labels());
    let is_anchor = |&&node: &&usize| !rig.ancestors(node).any(|above| turning.contains(&above));
    turning.iter().filter(is_anchor).map(|&node| (labels[node].clone(), node)).collect()
}

/// What the verdict of [`follows_pose`] is called.
const FOLLOWS_POSE: &str = "follows_pose";

/// The check that the rows with these labels are within `tolerance` of where the pose puts them.
fn follows_pose<'a>(labels: impl Iterator<Item = &'a String>, tolerance: f64) -> Option<Spec> {
    let labels: Vec<String> = labels.map(|label| regex::escape(label)).collect();
    let bones = Some(format!("^({})$", labels.join("|")));
    (!labels.is_empty()).then(|| Stays { bones, max: Some(tolerance), ..Stays::default() }.into())
}

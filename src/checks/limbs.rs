//! Invariants on the humanoid's arms and bones. They read the `human:` rows, and share no geometry with the IK.

use super::scope::{Halt, Judged, Scope};
use super::spec::{Invariant, options};
use crate::base::verdict::{Bounds, Unit};
use crate::input::ik::reach_range;
use crate::trajectories::BoneKind;
use glam::DVec3;
use std::collections::BTreeMap;

/// For each hand's label, its target on each frame from 0; `None` where no target had the arm to itself.
pub type Targets = BTreeMap<String, Vec<Option<DVec3>>>;

/// The selected `human:` rows whose labels pass `keep`.
fn humanoid<'a>(scope: &Scope<'a>, keep: impl Fn(&str) -> bool) -> Judged<Scope<'a>> {
    let is_human = |&bone: &usize| scope.run.bones[bone].kind == BoneKind::Human;
    if !(0..scope.run.bones.len()).any(|bone| is_human(&bone)) {
        return Err(Halt::not_run("the trajectory has no `human:` rows"));
    }
    let bones = scope.bones.iter().copied().filter(is_human).filter(|&bone| keep(scope.label(bone))).collect();
    Ok(Scope { bones, ..scope.clone() })
}

/// For each row and recorded frame, the hand's target if it lies within the arm's reach.
fn within_reach(scope: &Scope, targets: &Targets) -> Vec<Vec<Option<DVec3>>> {
    let of_row = |hand: usize| {
        let label = scope.label(hand);
        let joint = |name| scope.run.bone(&format!("{}{name}", label.strip_suffix("Hand")?));
        let (path, rows) = (targets.get(label)?, [joint("UpperArm")?, joint("LowerArm")?, hand]);
        let on_frame = |(index, &frame): (usize, &u32)| {
            let [shoulder, elbow, wrist] = rows.map(|row| scope.position(index, row));
            let (least, most) = reach_range(shoulder.distance(elbow), elbow.distance(wrist));
            path.get(frame as usize)?.filter(|target| (least..=most).contains(&target.distance(shoulder)))
        };
        Some(scope.run.frames.iter().enumerate().map(on_frame).collect())
    };
    (0..scope.run.bones.len()).map(|row| of_row(row).unwrap_or_default()).collect()
}

fn hands<'a>(scope: &Scope<'a>, targets: &Targets) -> Judged<Scope<'a>> {
    let hands = humanoid(scope, |label| targets.contains_key(label))?;
    if hands.bones.is_empty() {
        Err(Halt::not_exercised("no selected hand has a target at full weight"))
    } else {
        Ok(hands)
    }
}

options! {
    /// Each wrist is at its target, on every frame on which that has full weight and lies within the arm's reach.
    Reach {
        /// The greatest miss, in metres.
        max: f64 = 1e-4,
        /// Filled in from the run.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        targets: Targets = Targets::new(),
    }
}

impl Invariant for Reach {
    fn judge(&self, scope: &Scope) -> Judged {
        let (scope, targets) = (hands(scope, &self.targets)?, within_reach(scope, &self.targets));
        let miss =
            |index: usize, hand: usize| Some(targets[hand].get(index)?.as_ref()?.distance(scope.position(index, hand)));
        let judged = scope.samples().filter(|&(index, hand)| miss(index, hand).is_some()).count();
        let verdict =
            scope.gauge("distance from a target in reach", Unit::Length, miss).every(Bounds::at_most(self.max))?;
        Ok(verdict.with_figure("targets_judged", judged as f64))
    }
}

options! {
    /// While a target in reach stands still, its wrist stays where it was when the target stopped.
    Hold {
        /// The greatest drift, in metres.
        max: f64 = 1e-4,
        /// Filled in from the run.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        targets: Targets = Targets::new(),
    }
}

impl Invariant for Hold {
    fn judge(&self, scope: &Scope) -> Judged {
        let (scope, targets) = (hands(scope, &self.targets)?, within_reach(scope, &self.targets));
        let stops = |path: &Vec<Option<DVec3>>| -> Vec<Option<usize>> {
            let mut stop = 0;
            let since = |index: usize| {
                let still = index > scope.window.start && path[index].is_some() && path[index] == path[index - 1];
                stop = if still { stop } else { index };
                still.then_some(stop)
            };
            (0..path.len()).map(since).collect()
        };
        let stops: Vec<_> = targets.iter().map(stops).collect();
        let drift = |index: usize, hand: usize| {
            Some(scope.position(index, hand).distance(scope.position((*stops[hand].get(index)?)?, hand)))
        };
        scope.gauge("drift on a still target", Unit::Length, drift).every(Bounds::at_most(self.max))
    }
}

options! {
    /// No elbow, or other humanoid bone that `bones` selects, jumps about its parent from one frame to the next.
    Continuity {
        /// The longest step, in metres.
        max_step: f64 = 0.02,
    }
}

impl Invariant for Continuity {
    fn judge(&self, scope: &Scope) -> Judged {
        let scope = humanoid(scope, |label| self.bones.is_some() || label.ends_with("LowerArm"))?;
        let link = |index, bone| scope.position(index, bone) - scope.parent(index, bone);
        let step = |index: usize, bone| Some(link(index, bone).distance(link(index.checked_sub(1)?, bone)));
        let mut verdict = scope.gauge("step", Unit::Length, step).every(Bounds::at_most(self.max_step))?;
        if verdict.measured == Some(0.0) {
            return Err(Halt::not_exercised(format!("no selected bone moves about its parent in {}", scope.span())));
        }
        let worst = verdict.frame.and_then(|frame| scope.run.frame_index(frame));
        verdict.figures.extend(worst.map(|index| ("time_s".into(), scope.run.times[index])));
        Ok(verdict)
    }
}

options! {
    /// Every humanoid bone but the hips keeps its distance from its parent, allowing for the root's scale.
    SkeletonLengths {
        /// The greatest change, in metres.
        max: f64 = 1e-5,
        /// Each bone's length in the bind pose, filled in from the run. Without them the first frame's are taken.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        lengths: BTreeMap<String, f64> = BTreeMap::new(),
    }
}

impl Invariant for SkeletonLengths {
    fn judge(&self, scope: &Scope) -> Judged {
        let scope = humanoid(scope, |label| !label.ends_with("human:hips"))?;
        let length = |index: usize, bone: usize| {
            let link = scope.position(index, bone) - scope.parent(index, bone);
            let roots = scope.run.roots.get(scope.run.bones[bone].actor);
            roots.map_or(link, |roots| roots[index].inverse().transform_vector3(link)).length()
        };
        let bind = |bone| self.lengths.get(scope.label(bone)).copied().unwrap_or_else(|| length(0, bone));
        let change = |index, bone| Some((length(index, bone) - bind(bone)).abs());
        let gauge = scope.gauge("change in length", Unit::Length, change);
        let mut verdict = gauge.every(Bounds::at_most(self.max))?;
        if let Some(extent) = &mut verdict.extent {
            let changed = gauge.extremes(|change| change).into_iter().filter(|reading| reading.value > self.max);
            *extent +=
                &format!(": {}", changed.map(|reading| scope.label(reading.bone)).collect::<Vec<_>>().join(", "));
        }
        Ok(verdict)
    }
}

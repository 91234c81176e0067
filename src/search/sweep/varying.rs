//! What a parameter does to a plan, and when varying it would be a mistake.

use super::axis::{Axis, JointSetting, Target, Values};
use super::motion::amplify;
use crate::avatar::rig::{Joint, Shape};
use crate::base::error::{Error, Result};
use crate::base::fault::Fault;
use crate::sim::plan::{Action, ColliderId, Departure, NodeId, Plan, Remedy, Velocity};
use glam::DVec3;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The most parameters in a sweep.
const MAX_AXES: usize = 64;

/// The joints on `nodes`.
fn joints<'a>(plan: &'a mut Plan, nodes: &'a BTreeSet<NodeId>) -> impl Iterator<Item = &'a mut Joint> {
    plan.actors.iter_mut().enumerate().flat_map(move |(actor, source)| {
        let joints = Arc::make_mut(&mut source.rig).chains.iter_mut().flat_map(|chain| &mut chain.joints);
        joints.filter(move |joint| nodes.contains(&NodeId { actor, node: joint.node }))
    })
}

/// Calls `change` on every shape that the colliders `ids` ever have.
fn each_shape(plan: &mut Plan, ids: &BTreeSet<ColliderId>, mut change: impl FnMut(&mut Shape)) {
    for &id in ids {
        match id {
            ColliderId::Scene(index) => {
                plan.colliders[index].shape = plan.colliders[index].shape.map(|&(mut shape)| {
                    change(&mut shape);
                    shape
                });
            }
            ColliderId::Own { actor, collider } => {
                Arc::make_mut(&mut plan.actors[actor].rig).colliders[collider].shapes_mut().for_each(&mut change);
            }
        }
    }
}

/// The product as a kernel works it out, so that a world's own plan has the bits that the sweep gave it.
fn times(authored: f64, gain: f64) -> f64 {
    (authored as f32 * gain as f32).into()
}

impl Axis {
    /// Calls `change` on every number of the rigs and colliders that this parameter stands for.
    fn each_setting(&self, plan: &mut Plan, mut change: impl FnMut(&mut f64)) {
        match &self.target {
            Target::Joints(setting, nodes) => {
                joints(plan, nodes).for_each(|joint| change(setting.of(&mut joint.params)))
            }
            Target::Limit(angle, nodes) => {
                for radians in joints(plan, nodes).filter_map(|joint| angle.of(&mut joint.limit.as_mut()?.range)) {
                    let mut degrees = radians.to_degrees();
                    change(&mut degrees);
                    *radians = degrees.to_radians();
                }
            }
            Target::ColliderRadius(ids) => {
                each_shape(plan, ids, |shape| shape.radius_mut().into_iter().for_each(&mut change))
            }
            Target::Wind => plan.settings.wind.iter_mut().for_each(|wind| change(&mut wind.amplitude)),
            _ => {}
        }
    }

    /// The authored values that it stands for.
    fn settings(&self, plan: &Plan) -> Vec<f64> {
        let mut found = Vec::new();
        self.each_setting(&mut plan.clone(), |value| found.push(*value));
        found
    }

    /// The value that comes nearest to leaving `plan` as it is.
    pub fn authored(&self, plan: &Plan) -> f64 {
        let settings = self.settings(plan);
        match self.target {
            Target::ColliderShift(..) => 0.0,
            Target::FrameRate if plan.clock.steps() > 0 => 1.0 / plan.clock.step_length(1),
            Target::Model => plan.settings.model as u8 as f64,
            _ if self.scale || settings.is_empty() => 1.0,
            _ => settings.iter().sum::<f64>() / settings.len() as f64,
        }
    }

    /// Gives the parameter `value` in `plan`. The speed, the frame rate and the model are not set here: only the script
    /// can sample its motion again.
    pub fn apply(&self, plan: &mut Plan, value: f64) {
        self.each_setting(plan, |setting| *setting = times(if self.scale { *setting } else { 1.0 }, value));
        let resized = |vector: DVec3| {
            (if self.scale { vector } else { vector.normalize_or_zero() }).map(|part| times(part, value))
        };
        match self.target {
            Target::Amplitude => amplify(plan, value),
            Target::ColliderShift(axis, ref ids) => {
                each_shape(plan, ids, |shape| shape.points_mut().for_each(|point| point[axis] += value));
            }
            Target::Force => {
                plan.actors
                    .iter_mut()
                    .flat_map(|actor| &mut actor.force)
                    .for_each(|force| *force = force.map(|&it| resized(it)));
            }
            Target::Velocity => {
                for actor in plan.actors.iter_mut().filter(|actor| actor.velocity != Velocity::Unset) {
                    let given = (0..=plan.clock.steps()).map(|frame| resized(actor.velocity_on(&plan.clock, frame)));
                    actor.velocity = Velocity::Given(given.collect());
                }
            }
            _ => {}
        }
    }

    /// Whether a kernel can vary it from world to world by a gain. Otherwise each value needs a bake of its own, as
    /// the host works on the number before the kernel sees it.
    pub fn is_gain(&self, plan: &Plan) -> bool {
        let (settings, has) = (&plan.settings, |fault| plan.faults.has(fault));
        let scales =
            |radii| settings.scale_radii || settings.departs(radii) && plan.scales().any(|it| it != DVec3::ONE);
        match &self.target {
            _ if plan.events.iter().any(|event| self.is_overridden_by(&event.action)) => false,
            Target::Joints(JointSetting::Stiffness | JointSetting::Drag | JointSetting::Gravity, _) | Target::Force
                if settings.is_remedied(Remedy::FixedStep) =>
            {
                false
            }
            Target::Joints(JointSetting::Stiffness | JointSetting::Gravity, _)
                if settings.departs(Departure::ForcesInCenterUnits) =>
            {
                false
            }
            Target::Joints(JointSetting::Stiffness, _) => {
                !(settings.scale_forces || settings.particle.stiffness_follows_rate || has(Fault::StiffnessClamped))
            }
            Target::Joints(JointSetting::Gravity, _) => !(settings.scale_forces || has(Fault::GravityTimesG)),
            Target::Joints(JointSetting::Drag, _) | Target::Velocity | Target::Force | Target::Wind => true,
            Target::Joints(JointSetting::Radius, _) => !scales(Departure::HitRadiusScaled),
            Target::ColliderRadius(ids) => {
                let changes = |id: &ColliderId| match *id {
                    ColliderId::Scene(index) => {
                        let radii = plan.colliders[index].shape.map(|shape| shape.radius());
                        radii.values().iter().any(|radius| radius != radii.at(0))
                    }
                    ColliderId::Own { .. } => false,
                };
                let replaced = settings.departs(Departure::ExtendedCollidersIgnored);
                !(replaced || scales(Departure::ColliderRadiiScaled) || self.scale && ids.iter().any(changes))
            }
            // A kernel has no trigonometry to turn an angle into its cosine.
            Target::Limit(..) => false,
            Target::ColliderShift(..) | Target::FrameRate | Target::Model | Target::Speed | Target::Amplitude => false,
        }
    }

    fn is_overridden_by(&self, action: &Action) -> bool {
        let (Target::Joints(setting, _), Action::SetJoints { change, .. }) = (&self.target, action) else {
            return false;
        };
        [change.stiffness, change.drag, change.gravity, change.radius][*setting as usize].is_some()
    }

    fn overlaps(&self, other: &Self) -> bool {
        match (&self.target, &other.target) {
            (Target::Joints(a, ours), Target::Joints(b, theirs)) => a == b && !ours.is_disjoint(theirs),
            (Target::Limit(a, ours), Target::Limit(b, theirs)) => a == b && !ours.is_disjoint(theirs),
            (Target::ColliderRadius(ours), Target::ColliderRadius(theirs)) => !ours.is_disjoint(theirs),
            (Target::ColliderShift(a, ours), Target::ColliderShift(b, theirs)) => a == b && !ours.is_disjoint(theirs),
            (ours, theirs) => ours == theirs,
        }
    }

    /// Why varying it would be a mistake.
    fn objection(&self, plan: &Plan) -> Option<&'static str> {
        let (low, high) = self.values.range();
        let moving = |actor: &crate::sim::plan::Actor| {
            (0..=plan.clock.steps()).any(|frame| actor.velocity_on(&plan.clock, frame) != DVec3::ZERO)
        };
        let signed = matches!(
            self.target,
            Target::Joints(JointSetting::Gravity, _)
                | Target::ColliderShift(..)
                | Target::Velocity
                | Target::Force
                | Target::Wind
                | Target::Amplitude
        );
        Some(match self.target {
            _ if low > high => "it has no values, or `from` is above `to`",
            _ if low.abs().max(high.abs()) > f64::from(f32::MAX) => "its values are beyond a 32-bit number",
            _ if low < 0.0 && !signed => "it cannot be negative",
            _ if low <= 0.0 && matches!(self.values, Values::Random { log: true, .. }) => "`log` needs values above 0",
            Target::ColliderShift(..) | Target::FrameRate | Target::Model if self.scale => "it takes no `scale`",
            Target::FrameRate if low == 0.0 => "it must be above 0",
            Target::Velocity | Target::Wind if !plan.settings.model.traits().uses_wind => "it acts on `particle` alone",
            Target::Velocity if !plan.actors.iter().any(moving) => "give the run a `velocity`, for its direction",
            Target::Wind if plan.settings.wind.is_none() => "give the run a `wind`, for its direction",
            Target::Force if !plan.settings.model.traits().follows_specification => "this model has no external force",
            Target::Force
                if plan
                    .actors
                    .iter()
                    .flat_map(|it| &it.force)
                    .flat_map(|it| it.values())
                    .all(|it| *it == DVec3::ZERO) =>
            {
                "give the run a `force`, for its direction"
            }
            Target::Limit(..) if !plan.settings.obeys_limits() => "this model ignores joint limits",
            Target::Joints(..) | Target::Limit(..) | Target::ColliderRadius(_) if self.settings(plan).is_empty() => {
                "it selects nothing that has one"
            }
            Target::Joints(..) | Target::Limit(..) | Target::ColliderRadius(_) | Target::Wind
                if self.scale && self.settings(plan).iter().all(|&value| value == 0.0) =>
            {
                "it is authored as 0, which no factor changes; leave out `scale`"
            }
            _ => return None,
        })
    }
}

/// Refuses parameters that would have no effect, or that set the same number.
pub fn validate(plan: &Plan, axes: &[Axis]) -> Result<()> {
    if !(1..=MAX_AXES).contains(&axes.len()) {
        return Err(Error::input("vary", format!("give from 1 to {MAX_AXES} parameters")));
    }
    for (index, axis) in axes.iter().enumerate() {
        let place = format!("vary.{}", axis.name);
        if let Some(cause) = axis.objection(plan) {
            return Err(Error::input(place, cause));
        }
        if let Some(other) = axes[..index].iter().find(|other| axis.overlaps(other)) {
            return Err(Error::input(place, format!("`{}` already varies some of the same settings", other.name)));
        }
    }
    Ok(())
}

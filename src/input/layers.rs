//! Pose layers: changes from the bind pose, each folded into what the layers below it left.

use super::skeleton::Skeleton;
use crate::avatar::rig::{HumanBone, Transform};
use glam::{DQuat, DVec3};
use std::collections::BTreeMap;

/// How a layer combines with those below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Takes their place, at any weight above zero.
    Replace,
    /// Acts on top of them, scaled by its weight.
    #[default]
    Additive,
    /// Moves from their pose toward its own, by its weight.
    Blend,
}

/// A bone's change from the bind pose. A part that is `None` is left to the layers below.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Delta {
    /// In the normalised humanoid's axes.
    pub rotation: Option<DQuat>,
    /// In the normalised humanoid's axes, in metres.
    pub translation: Option<DVec3>,
    /// Along the bone's own axes.
    pub scale: Option<DVec3>,
}

/// What one layer asks for on one frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LayerPose {
    /// From 0, which switches the layer off, to 1.
    pub weight: f64,
    /// A bone that the rig lacks is skipped.
    pub bones: Vec<(HumanBone, Delta)>,
    /// Weights that add to the expressions, whatever the mode.
    pub expressions: BTreeMap<String, f64>,
}

impl LayerPose {
    /// The share of the layer that shows under `mode`.
    pub fn share(&self, mode: Mode) -> f64 {
        let weight = self.weight.clamp(0.0, 1.0);
        if mode == Mode::Replace { weight.ceil() } else { weight }
    }

    /// Folds the layer's bones into `pose`.
    pub fn apply(&self, mode: Mode, skeleton: &Skeleton, pose: &mut [Transform]) {
        let share = self.share(mode);
        for &(bone, delta) in self.bones.iter().filter(|_| share > 0.0) {
            let Some(node) = skeleton.node(bone) else { continue };
            let below = pose[node];
            if mode != Mode::Additive {
                pose[node] = skeleton.rig.nodes[node].rest;
            }
            delta.add(skeleton, bone, pose);
            let full = pose[node];
            pose[node] = Transform {
                rotation: delta.rotation.map_or(below.rotation, |_| blend(below.rotation, full.rotation, share)),
                translation: below.translation.lerp(full.translation, delta.translation.map_or(0.0, |_| share)),
                scale: below.scale.lerp(full.scale, delta.scale.map_or(0.0, |_| share)),
            };
        }
    }
}

impl Delta {
    fn add(&self, skeleton: &Skeleton, bone: HumanBone, pose: &mut [Transform]) {
        if let (Some(turn), Some(rotation)) = (self.rotation, skeleton.humanoid.rotation(pose, bone)) {
            skeleton.humanoid.set_rotation(pose, bone, rotation * turn);
        }
        if let (Some(shift), Some(offset)) = (self.translation, skeleton.offset(pose, bone)) {
            skeleton.set_offset(pose, bone, offset + shift);
        }
        if let (Some(factor), Some(node)) = (self.scale, skeleton.node(bone)) {
            pose[node].scale *= factor;
        }
    }
}

/// `share` of the way from one rotation to another; exactly `to` at 1, whatever lay below.
pub(super) fn blend(from: DQuat, to: DQuat, share: f64) -> DQuat {
    if share >= 1.0 { to } else { from.slerp(to, share).normalize() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::test_rig::{assert_near, every_rig, position};

    /// The left hand, once the layers have turned the upper arm about +Y by their angles in degrees.
    fn assert_arm_yaw(layers: &[(Mode, f64, f64)], expected: f64) {
        for rig in every_rig() {
            let (skeleton, mut pose) = (Skeleton::new(&rig).unwrap(), rig.rest_pose());
            for &(mode, weight, degrees) in layers {
                let delta = Delta { rotation: Some(DQuat::from_rotation_y(degrees.to_radians())), ..Delta::default() };
                let layer = LayerPose { weight, bones: vec![(HumanBone::LeftUpperArm, delta)], ..Default::default() };
                layer.apply(mode, &skeleton, &mut pose);
            }
            let (sin, cos) = expected.to_radians().sin_cos();
            assert_near(position(&rig, &pose, HumanBone::LeftHand), [0.15 + 0.5 * cos, 1.25, -0.5 * sin], 1e-9);
        }
    }

    #[test]
    fn each_mode_combines_with_the_layer_below() {
        let below = (Mode::Replace, 1.0, 20.0);
        assert_arm_yaw(&[below, (Mode::Replace, 0.5, 60.0)], 60.0);
        assert_arm_yaw(&[below, (Mode::Additive, 1.0, 60.0)], 80.0);
        assert_arm_yaw(&[below, (Mode::Additive, 0.5, 60.0)], 50.0);
        assert_arm_yaw(&[below, (Mode::Blend, 0.25, 60.0)], 30.0);
        assert_arm_yaw(&[below, (Mode::Blend, 7.0, 60.0)], 60.0);
    }

    #[test]
    fn a_layer_of_no_weight_leaves_the_one_below() {
        for mode in [Mode::Replace, Mode::Additive, Mode::Blend] {
            assert_arm_yaw(&[(Mode::Replace, 1.0, 20.0), (mode, 0.0, 60.0)], 20.0);
        }
    }

    #[test]
    fn translations_add_and_scales_multiply() {
        for rig in every_rig() {
            let (skeleton, mut pose) = (Skeleton::new(&rig).unwrap(), rig.rest_pose());
            let delta = Delta { rotation: None, translation: Some(DVec3::Z * 0.1), scale: Some(DVec3::splat(2.0)) };
            let layer = LayerPose { weight: 1.0, bones: vec![(HumanBone::Hips, delta)], ..Default::default() };
            layer.apply(Mode::Additive, &skeleton, &mut pose);
            layer.apply(Mode::Additive, &skeleton, &mut pose);
            assert_near(position(&rig, &pose, HumanBone::Spine), [0.0, 1.3, 0.2], 1e-9);
            layer.apply(Mode::Replace, &skeleton, &mut pose);
            assert_near(position(&rig, &pose, HumanBone::Spine), [0.0, 1.1, 0.1], 1e-9);
        }
    }
}

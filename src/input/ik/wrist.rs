//! Turning a hand to a given rotation, with the forearm taking a share of the twist.

use crate::avatar::rig::{Transform, Version, twist_about};
use crate::input::skeleton::Skeleton;
use glam::{DAffine3, DQuat};
use std::f64::consts::PI;

/// Beyond this twist, in radians, the forearm gives its share back. At a half turn either way it would otherwise jump.
const FULL_SHARE_UP_TO: f64 = PI * 5.0 / 6.0;

/// Gives the hand the world rotation `wanted`, as a change from the T-pose of an avatar that faces +Z, and rolls the
/// forearm by `share` of the hand's twist. The wrist stays where it is.
pub(super) fn turn_hand(
    skeleton: &Skeleton,
    [lower, hand]: [usize; 2],
    root: &DAffine3,
    (wanted, share): (DQuat, f64),
    pose: &mut [Transform],
) {
    let (rig, (_, root_rotation, _)) = (skeleton.rig, root.to_scale_rotation_translation());
    let space = |pose: &[Transform], node| {
        root_rotation * rig.ancestors(node).fold(DQuat::IDENTITY, |below, above| pose[above].rotation * below)
    };
    let rest = rig.nodes[hand].rest.rotation;
    let bind = rig.ancestors(hand).fold(rest, |below, above| rig.nodes[above].rest.rotation * below);
    let facing = if rig.version == Version::Vrm0 { DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0) } else { DQuat::IDENTITY };
    let (wanted, forearm) = (wanted * facing * bind, space(pose, lower) * pose[lower].rotation);
    // Twist and helper nodes may lie between the two bones.
    let between = rig.ancestors(hand).take_while(|&above| above != lower);
    let wrist = between.fold(pose[hand].translation, |point, above| pose[above].matrix().transform_point3(point));
    if let Some(axis) = (pose[lower].scale * wrist).try_normalize() {
        let twist = twist_about(axis, forearm.inverse() * wanted * (space(pose, hand) * rest).inverse() * forearm);
        let shared = twist.abs().min((PI - twist.abs()) * FULL_SHARE_UP_TO / (PI - FULL_SHARE_UP_TO)).copysign(twist);
        pose[lower].rotation = (pose[lower].rotation * DQuat::from_axis_angle(axis, share * shared)).normalize();
    }
    pose[hand].rotation = (space(pose, hand).inverse() * wanted).normalize();
}

//! The mannequin's skinned body, hair and skirt. The body is closed tubes, which lie just within its colliders.

use crate::avatar::rig::HumanBone::{self, *};
use crate::avatar::rig::{Chain, Rig};
use crate::avatar::vrm::{CarriedPoint, SkinPatch, t_pose};
use glam::{DAffine3, DVec3, dvec3};
use std::f64::consts::{PI, TAU};

const SIDES: u32 = 14;
const HEAD_CENTRE: DVec3 = dvec3(0.0, 1.55, 0.0);

/// A tube's cross-section: how far along the axis, its two radii, and the bones that carry it.
type TubeRing = (f64, [f64; 2], [HumanBone; 2]);

/// The patches of `rig`, the mannequin, whose nodes have these `world` matrices.
pub(super) fn patches(rig: &Rig, world: &[DAffine3]) -> Vec<SkinPatch> {
    let [mut skin, mut clothes, mut hair, mut skirt] =
        [[0.8, 0.58, 0.45], [0.8, 0.8, 0.75], [0.16, 0.08, 0.04], [0.06, 0.2, 0.5]].map(SkinPatch::new);
    tube(&mut clothes, rig, DVec3::ZERO, [DVec3::Y, DVec3::X], &torso());
    tube(&mut skin, rig, DVec3::ZERO, [DVec3::Y, DVec3::X], &neck());
    tube(&mut skin, rig, HEAD_CENTRE, [DVec3::Y, DVec3::X], &ball(0.088));
    let sides = [
        (1.0, [LeftUpperArm, LeftLowerArm, LeftHand], [LeftUpperLeg, LeftLowerLeg, LeftFoot], LeftEye),
        (-1.0, [RightUpperArm, RightLowerArm, RightHand], [RightUpperLeg, RightLowerLeg, RightFoot], RightEye),
    ];
    for (side, arm_bones, leg_bones, eye) in sides {
        tube(&mut skin, rig, dvec3(0.0, 1.35, 0.0), [DVec3::X * side, DVec3::Y], &arm(arm_bones));
        tube(&mut skin, rig, dvec3(0.08 * side, 0.0, 0.0), [DVec3::Y, DVec3::X], &leg(leg_bones));
        tube(&mut clothes, rig, dvec3(0.08 * side, 0.04, 0.0), [DVec3::Z, DVec3::X], &shoe(leg_bones[2]));
        tube(&mut hair, rig, t_pose(eye), [DVec3::Y, DVec3::X], &ball(0.011));
    }

    let strands = |name: &str| Vec::from_iter(rig.chains.iter().filter(|chain| chain.name.starts_with(name)));
    let crown = |root: DVec3| {
        let out = (root - HEAD_CENTRE).normalize();
        vec![HEAD_CENTRE + DVec3::Y * 0.104, HEAD_CENTRE + out.lerp(DVec3::Y, 0.5).normalize() * 0.106]
    };
    hair.add_grid(sheet(rig, world, &strands("hair"), Head, crown), false);
    hair.add_grid(sheet(rig, world, &Vec::from_iter(strands("fringe").into_iter().rev()), Head, crown), false);
    let waist = |root: DVec3| vec![dvec3(0.66 * root.x, 1.03, 0.64 * root.z)];
    skirt.add_grid(sheet(rig, world, &strands("skirt"), Hips, waist), true);
    vec![skin, clothes, hair, skirt]
}

/// Adds a closed tube along `axis` through `origin`. Each ring's first radius lies along `across`.
fn tube(patch: &mut SkinPatch, rig: &Rig, origin: DVec3, [axis, across]: [DVec3; 2], rings: &[TubeRing]) {
    let cap = |&(along, _, bones): &TubeRing| (along, [0.0; 2], bones);
    let closed = rings.first().map(cap).into_iter().chain(rings.iter().copied()).chain(rings.last().map(cap));
    let ring = |(along, [first, second], bones): TubeRing| {
        let point = |side: u32| {
            let (sin, cos) = libm::sincos(TAU * f64::from(side) / f64::from(SIDES));
            let position = origin + axis * along + across * (first * cos) + axis.cross(across) * (second * sin);
            (position, bones.map(|bone| rig.humanoid[&bone]))
        };
        Vec::from_iter((0..SIDES).map(point))
    };
    patch.add_grid(closed.map(ring), true);
}

fn torso() -> [TubeRing; 10] {
    [
        (0.835, [0.06, 0.04], [Hips; 2]),
        (0.87, [0.115, 0.078], [Hips; 2]),
        (0.92, [0.13, 0.09], [Hips; 2]),
        (0.98, [0.115, 0.085], [Hips; 2]),
        (1.03, [0.097, 0.078], [Hips, Spine]),
        (1.14, [0.098, 0.08], [Spine, Chest]),
        (1.23, [0.128, 0.085], [Chest, UpperChest]),
        (1.3, [0.143, 0.085], [UpperChest; 2]),
        (1.35, [0.125, 0.06], [UpperChest; 2]),
        (1.375, [0.06, 0.04], [UpperChest; 2]),
    ]
}

fn neck() -> [TubeRing; 3] {
    [(1.36, [0.04; 2], [UpperChest; 2]), (1.42, [0.036; 2], [Neck; 2]), (1.49, [0.038; 2], [Head; 2])]
}

/// A sphere that the head carries.
fn ball(radius: f64) -> Vec<TubeRing> {
    let ring = |step: u32| {
        let (sin, cos) = libm::sincos(PI * f64::from(step) / 9.0);
        (-radius * cos, [radius * sin; 2], [Head; 2])
    };
    (1..9).map(ring).collect()
}

fn arm([upper, lower, hand]: [HumanBone; 3]) -> [TubeRing; 9] {
    [
        (0.11, [0.025; 2], [UpperChest; 2]),
        (0.16, [0.04; 2], [UpperChest, upper]),
        (0.22, [0.04; 2], [upper; 2]),
        (0.4, [0.033; 2], [upper; 2]),
        (0.44, [0.032; 2], [upper, lower]),
        (0.49, [0.033; 2], [lower; 2]),
        (0.69, [0.02, 0.023], [lower, hand]),
        (0.75, [0.016, 0.038], [hand; 2]),
        (0.82, [0.008, 0.026], [hand; 2]),
    ]
}

fn leg([upper, lower, foot]: [HumanBone; 3]) -> [TubeRing; 8] {
    [
        (0.06, [0.028; 2], [lower, foot]),
        (0.15, [0.029; 2], [lower; 2]),
        (0.35, [0.046; 2], [lower; 2]),
        (0.48, [0.045; 2], [upper, lower]),
        (0.55, [0.052; 2], [upper; 2]),
        (0.77, [0.067; 2], [upper; 2]),
        (0.86, [0.062; 2], [Hips, upper]),
        (0.91, [0.04; 2], [Hips; 2]),
    ]
}

fn shoe(foot: HumanBone) -> [TubeRing; 4] {
    [(-0.05, [0.02; 2]), (-0.02, [0.036, 0.04]), (0.09, [0.04, 0.032]), (0.16, [0.022, 0.015])]
        .map(|(along, radii)| (along, radii, [foot; 2]))
}

/// The rows of a sheet through neighbouring `chains`, from the hem up. It goes on above each chain's first node through
/// the points that `above` gives from the top down, which `bone` carries.
fn sheet(
    rig: &Rig,
    world: &[DAffine3],
    chains: &[&Chain],
    bone: HumanBone,
    above: impl Fn(DVec3) -> Vec<DVec3>,
) -> Vec<Vec<CarriedPoint>> {
    let column = |chain: &&Chain| {
        let (points, last) = (chain.points(world), chain.links() - 1);
        let carriers = |at: usize| [at.saturating_sub(1), at.min(last)].map(|link| chain.joints[link].node);
        let fixed = above(points[0]).into_iter().map(|point| (point, [rig.humanoid[&bone]; 2]));
        Vec::from_iter(fixed.chain(points.iter().enumerate().map(|(at, &point)| (point, carriers(at)))))
    };
    let columns: Vec<Vec<CarriedPoint>> = chains.iter().map(column).collect();
    (0..columns[0].len()).rev().map(|row| columns.iter().map(|column| column[row]).collect()).collect()
}

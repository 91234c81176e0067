//! A skinned mesh that makes a rig visible: a capsule for each bone, link and solid collider.

use super::skin::{CarriedPoint, SkinPatch};
use crate::avatar::rig::Rig;
use crate::avatar::vrm::t_pose::above;
use glam::{DAffine3, DVec3};
use std::f64::consts::{FRAC_PI_2, TAU};

const SIDES: u32 = 8;
/// The rings of each end, from its equator to its pole.
const END_RINGS: u32 = 3;
const LINK_RADIUS_M: f64 = 0.012;
/// A larger collider is scenery, and would hide the figure.
const LARGEST_BODY_PART_M: f64 = 0.3;
/// Bounds the file, and keeps joint indices within 16 bits.
const MAX_CAPSULES_DRAWN: usize = 2_000;

/// A capsule in the world's bind pose, carried by a node.
struct BodyCapsule {
    node: usize,
    from: DVec3,
    to: DVec3,
    radius: f64,
}

/// The figure, given each node's `world` matrix. Humanoid bones from `own_nodes` on are stand-ins, which are not drawn.
pub(super) fn patches(rig: &Rig, world: &[DAffine3], own_nodes: usize) -> Vec<SkinPatch> {
    let patch = |(parts, colour): (Vec<BodyCapsule>, [f64; 3])| {
        let mut patch = SkinPatch::new(colour);
        let can_be_bound = |part: &&BodyCapsule| world[part.node].inverse().as_affine3a().is_finite();
        parts.iter().filter(can_be_bound).take(MAX_CAPSULES_DRAWN).for_each(|part| patch.add_grid(rings(part), true));
        patch
    };
    [(body(rig, world, own_nodes), [0.75, 0.7, 0.65]), (links(rig, world), [0.1, 0.3, 0.7])].map(patch).into()
}

fn body(rig: &Rig, world: &[DAffine3], own_nodes: usize) -> Vec<BodyCapsule> {
    let bones = rig.humanoid.iter().filter(|&(_, &node)| node < own_nodes).filter_map(|(&bone, &child)| {
        let node = above(bone, |above| rig.humanoid.get(&above).copied())?;
        let (from, to) = (world[node].translation, world[child].translation);
        Some(BodyCapsule { node, from, to, radius: (0.15 * from.distance(to)).max(0.007) })
    });
    let colliders = rig.colliders.iter().filter_map(|collider| {
        let ([from, to], radius) = collider.shape.placed(&world[collider.node], 1.0).solid()?;
        (radius <= LARGEST_BODY_PART_M).then_some(BodyCapsule { node: collider.node, from, to, radius })
    });
    bones.chain(colliders).collect()
}

fn links(rig: &Rig, world: &[DAffine3]) -> Vec<BodyCapsule> {
    let mut parts = Vec::new();
    for chain in &rig.chains {
        for (joint, link) in chain.joints.iter().zip(chain.points(world).windows(2)) {
            parts.push(BodyCapsule { node: joint.node, from: link[0], to: link[1], radius: LINK_RADIUS_M });
        }
    }
    parts
}

/// From the pole at `from` to the one at `to`.
fn rings(part: &BodyCapsule) -> impl Iterator<Item = Vec<CarriedPoint>> {
    let axis = (part.to - part.from).normalize_or(DVec3::Y);
    let across = axis.any_orthonormal_vector();
    let latitude = |ring: u32| FRAC_PI_2 * f64::from(ring) / f64::from(END_RINGS - 1);
    let near = (0..END_RINGS).rev().map(move |ring| (part.from, -latitude(ring)));
    let far = (0..END_RINGS).map(move |ring| (part.to, latitude(ring)));
    near.chain(far).map(move |(centre, latitude)| {
        let point = |side: u32| {
            let (sin, cos) = libm::sincos(TAU * f64::from(side) / f64::from(SIDES));
            let normal = (across * cos + axis.cross(across) * sin) * libm::cos(latitude) + axis * libm::sin(latitude);
            (centre + normal * part.radius, [part.node; 2])
        };
        (0..SIDES).map(point).collect()
    })
}

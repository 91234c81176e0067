//! A skinned mesh that makes a rig visible: a capsule for each bone, link and solid collider.

use crate::avatar::rig::{Hierarchy, Rig};
use crate::avatar::vrm::Gltf;
use crate::avatar::vrm::t_pose::above;
use crate::base::error::Result;
use glam::{DAffine3, DMat4, DVec3};
use serde_json::{Value, json};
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

/// Adds the mesh. Humanoid bones from `own_nodes` on are stand-ins, which are not drawn.
pub(super) fn write(gltf: &mut Gltf, rig: &Rig, own_nodes: usize) -> Result<()> {
    let world = Hierarchy::new(rig)?.world(&DAffine3::IDENTITY, &rig.rest_pose());
    let mut joints = Vec::new();
    let mut primitives = Vec::new();
    for (mut parts, colour) in
        [(body(rig, &world, own_nodes), [0.75, 0.7, 0.65, 1.0]), (links(rig, &world), [0.1, 0.3, 0.7, 1.0])]
    {
        parts.retain(|part| world[part.node].inverse().as_affine3a().is_finite());
        parts.truncate(MAX_CAPSULES_DRAWN);
        if !parts.is_empty() {
            primitives.push(primitive(gltf, &parts, colour, &mut joints));
        }
    }
    if primitives.is_empty() {
        return Ok(());
    }
    let unbind = |&node: &usize| DMat4::from(world[node].inverse()).as_mat4().to_cols_array();
    let matrices = gltf.add_floats(&Vec::from_iter(joints.iter().map(unbind)));
    let skin = gltf.add("skins", json!({ "joints": joints, "inverseBindMatrices": matrices }));
    let mesh = gltf.add("meshes", json!({ "primitives": primitives }));
    let node = gltf.add("nodes", json!({ "name": "springlab_figure", "mesh": mesh, "skin": skin }));
    if let Some(top) = gltf.json["scenes"][0]["nodes"].as_array_mut() {
        top.push(json!(node));
    }
    Ok(())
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

fn primitive(gltf: &mut Gltf, parts: &[BodyCapsule], colour: [f64; 4], joints: &mut Vec<usize>) -> Value {
    let (mut positions, mut normals, mut carriers, mut indices) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for part in parts {
        let joint = joints.iter().position(|&node| node == part.node).unwrap_or_else(|| {
            joints.push(part.node);
            joints.len() - 1
        });
        indices.extend(triangles().map(|index| positions.len() as u32 + index));
        for (position, normal) in vertices(part) {
            positions.push(position.as_vec3().to_array());
            normals.push(normal.as_vec3().to_array());
            carriers.push([joint as u16, 0, 0, 0]);
        }
    }
    let attributes = json!({
        "POSITION": gltf.add_floats(&positions),
        "NORMAL": gltf.add_floats(&normals),
        "JOINTS_0": gltf.add_joints(&carriers),
        "WEIGHTS_0": gltf.add_floats(&vec![[1.0, 0.0, 0.0, 0.0]; positions.len()]),
    });
    let material =
        gltf.add("materials", json!({ "pbrMetallicRoughness": { "baseColorFactor": colour, "metallicFactor": 0 } }));
    json!({ "attributes": attributes, "indices": gltf.add_indices(&indices), "material": material })
}

/// Positions and normals, ring by ring from the pole at `from` to the one at `to`.
fn vertices(part: &BodyCapsule) -> impl Iterator<Item = (DVec3, DVec3)> {
    let axis = (part.to - part.from).normalize_or(DVec3::Y);
    let across = axis.any_orthonormal_vector();
    let latitude = |ring: u32| FRAC_PI_2 * f64::from(ring) / f64::from(END_RINGS - 1);
    let near = (0..END_RINGS).rev().map(move |ring| (part.from, -latitude(ring)));
    let far = (0..END_RINGS).map(move |ring| (part.to, latitude(ring)));
    near.chain(far).flat_map(move |(centre, latitude)| {
        (0..SIDES).map(move |side| {
            let (sin, cos) = libm::sincos(TAU * f64::from(side) / f64::from(SIDES));
            let normal = (across * cos + axis.cross(across) * sin) * libm::cos(latitude) + axis * libm::sin(latitude);
            (centre + normal * part.radius, normal)
        })
    })
}

fn triangles() -> impl Iterator<Item = u32> {
    (0..(2 * END_RINGS - 1) * SIDES).flat_map(|corner| {
        let beside = corner - corner % SIDES + (corner + 1) % SIDES;
        [corner, beside, beside + SIDES, corner, beside + SIDES, corner + SIDES]
    })
}

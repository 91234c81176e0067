//! A humanoid animation in an FBX file, such as Mixamo's. ufbx reads the file and bakes its curves into keys.

use super::keyed::{self, KeyedNodes, NodeKeys};
use super::retarget::Placed;
use super::{Clip, Keys};
use crate::avatar::rig::{Node, Rig, Transform};
use crate::base::error::{Error, Result};
use crate::base::files::{self, MIB};
use glam::{DAffine3, DQuat, DVec3};
use std::collections::BTreeMap;
use std::path::Path;

/// The largest FBX file.
const MAX_FBX_BYTES: u64 = 512 * MIB;
/// The most memory that ufbx may take, for its work and again for its result.
const MAX_FBX_MEMORY: usize = 1 << 30;
/// The most ancestors that a node may have.
const MAX_DEPTH: u32 = 1_000;
/// Curves that are not already baked are sampled at this rate, in Hz.
const CURVE_RATE: f64 = 120.0;

pub(super) fn load(path: &Path, animation: Option<&str>) -> Result<Clip> {
    read(&files::read(path, MAX_FBX_BYTES)?, animation).map_err(|error| error.within(path.display()))
}

fn read(bytes: &[u8], wanted: Option<&str>) -> Result<Clip> {
    let limited = || ufbx::AllocatorOpts { memory_limit: MAX_FBX_MEMORY, ..Default::default() };
    let options = ufbx::LoadOpts {
        temp_allocator: limited(),
        result_allocator: limited(),
        file_format: ufbx::FileFormat::Fbx,
        ignore_geometry: true,
        ignore_embedded: true,
        node_depth_limit: MAX_DEPTH,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        ..Default::default()
    };
    let refusal =
        |error: ufbx::Error| Error::input("its contents", format!("cannot be read as FBX: {}", error.description));
    let scene = ufbx::load_memory(bytes, options).map_err(refusal)?;
    // Mixamo writes an empty take before the real one.
    let is_animated = |stack: &&ufbx::AnimStack| stack.layers.iter().any(|layer| !layer.anim_props.is_empty());
    let stacks: Vec<&ufbx::AnimStack> = (&scene.anim_stacks).into_iter().filter(is_animated).collect();
    let names: Vec<String> = stacks.iter().map(|stack| stack.element.name.to_string()).collect();
    let (index, others) = keyed::choose(&names, wanted, "Takes")?;
    let options = ufbx::BakeOpts {
        temp_allocator: limited(),
        result_allocator: limited(),
        trim_start_time: true,
        resample_rate: CURVE_RATE,
        step_handling: ufbx::BakeStepHandling::IdenticalTime,
        ..Default::default()
    };
    let baked = ufbx::bake_anim(&scene, &stacks[index].anim, options).map_err(refusal)?;
    let node = |node: &ufbx::Node| Node {
        name: node.element.name.to_string(),
        parent: node.parent.as_ref().map(|parent| parent.element.typed_id as usize),
        rest: transform(&node.local_transform),
    };
    let skeleton = Rig { nodes: (&scene.nodes).into_iter().map(node).collect(), ..Rig::default() };
    let tracks =
        baked.nodes.iter().map(|keys| (keys.typed_id as usize, node_keys(keys, &scene.nodes[keys.typed_id as usize])));
    let nodes = KeyedNodes { bound: bind_pose(&scene, &skeleton), tracks: tracks.collect(), skeleton };
    let mut clip = nodes.retargeted(["Objects", &format!("take `{}`", names[index])])?;
    clip.warnings.extend(others);
    Ok(clip)
}

fn node_keys(keys: &ufbx::BakedNode, node: &ufbx::Node) -> NodeKeys {
    let vectors = |keys: &[ufbx::BakedVec3]| Keys(keys.iter().map(|key| (key.time, vector(key.value))).collect());
    let fixed_turn = |name| {
        let angles = ufbx::find_prop(&node.element.props, name).map(|property| property.value_vec4).unwrap_or_default();
        rotation(ufbx::euler_to_quat(ufbx::Vec3 { x: angles.x, y: angles.y, z: angles.z }, ufbx::RotationOrder::Xyz))
    };
    NodeKeys {
        translation: vectors(&keys.translation_keys),
        rotation: Keys(keys.rotation_keys.iter().map(|key| (key.time, rotation(key.value))).collect()),
        scale: vectors(&keys.scale_keys),
        unturned: fixed_turn("PreRotation") * fixed_turn("PostRotation").inverse(),
    }
}

/// Each node where the meshes were bound to it. One that none was bound to follows its parent.
fn bind_pose(scene: &ufbx::Scene, skeleton: &Rig) -> Option<Vec<Placed>> {
    let poses = scene.poses.iter().filter(|pose| pose.is_bind_pose).flat_map(|pose| pose.bone_poses.iter());
    let posed = poses.map(|bone| (&bone.bone_node, &bone.bone_to_world));
    let skinned = scene.skin_clusters.iter().filter_map(|skin| Some((skin.bone_node.as_ref()?, &skin.bind_to_world)));
    let bound: BTreeMap<usize, Transform> = posed
        .chain(skinned)
        .map(|(node, matrix)| (node.element.typed_id as usize, transform(&ufbx::matrix_to_transform(matrix))))
        .collect();
    // ufbx lists parents first.
    let mut world: Vec<(DAffine3, DQuat)> = Vec::new();
    for (index, node) in skeleton.nodes.iter().enumerate() {
        let (matrix, turn) = node.parent.and_then(|parent| world.get(parent).copied()).unwrap_or_default();
        let carried = (matrix * node.rest.matrix(), turn * node.rest.rotation);
        world.push(bound.get(&index).map_or(carried, |own| (own.matrix(), own.rotation)));
    }
    let placed = world.into_iter().map(|(matrix, rotation)| Placed { position: matrix.translation, rotation });
    (!bound.is_empty()).then(|| placed.collect())
}

fn transform(local: &ufbx::Transform) -> Transform {
    Transform { translation: vector(local.translation), rotation: rotation(local.rotation), scale: vector(local.scale) }
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

fn rotation(ufbx::Quat { x, y, z, w }: ufbx::Quat) -> DQuat {
    DQuat::from_xyzw(x, y, z, w)
}

//! Where a mesh's vertices are in the world, and which of them belong to the head.

use crate::avatar::rig::{HALF_TURN, Hierarchy, HumanBone, Rig, Version};
use crate::avatar::vrm::{self, Entry, Gltf, LoadOptions};
use crate::base::error::Result;
use glam::{DAffine3, DMat4, DVec3};
use std::collections::BTreeMap;

/// The nodes of a document in their bind pose.
pub struct BindPose {
    /// The first node that shows each mesh. A mesh has one set of targets, however often it is shown.
    pub showing: BTreeMap<usize, usize>,
    /// Turns a 0.x avatar to face +Z.
    facing: DAffine3,
    world: Vec<DAffine3>,
    /// For each node, whether it is the neck or below it, and no spring moves it. All are, with no humanoid.
    of_head: Vec<bool>,
    /// For each node, whether it is the hips or below them.
    of_body: Vec<bool>,
    /// For each node, whether it is an eye or below one.
    of_eye: Vec<bool>,
    /// Where a humanoid's head bone is.
    pub head_bone: Option<DVec3>,
}

/// What carries a vertex.
#[derive(Clone, Copy)]
pub struct VertexPlace {
    pub matrix: DAffine3,
    pub of_head: bool,
    pub of_eye: bool,
}

impl BindPose {
    /// Poses the nodes of `gltf`.
    pub fn new(gltf: &Gltf) -> Result<Self> {
        // Springs that cannot be read are no reason to refuse a face.
        let rig = vrm::from_gltf(gltf, &LoadOptions::default());
        let rig =
            rig.or_else(|_| vrm::skeleton(gltf, &gltf.root().extension("VRMC_vrm").get("humanoid").get("humanBones")))?;
        let turned = gltf.root().extension("VRM").exists() && rig.version != Version::Vrm1;
        let facing = DAffine3::from_scale(if turned { HALF_TURN } else { DVec3::ONE });
        let mut showing = BTreeMap::new();
        for (node, entry) in gltf.root().get("nodes").items()?.iter().enumerate() {
            if let Some(mesh) = entry.get("mesh").index_below(usize::MAX) {
                showing.entry(mesh).or_insert(node);
            }
        }
        let hierarchy = Hierarchy::new(&rig)?;
        let world = hierarchy.world(&facing, &rig.rest_pose());
        let at_or_below = |bones: &[HumanBone]| {
            let mut found = vec![false; world.len()];
            bones.iter().filter_map(|bone| rig.humanoid.get(bone)).for_each(|&node| found[node] = true);
            for &node in hierarchy.order() {
                found[node] |= rig.nodes[node].parent.is_some_and(|parent| found[parent]);
            }
            found
        };
        let (of_body, of_eye) =
            (at_or_below(&[HumanBone::Hips]), at_or_below(&[HumanBone::LeftEye, HumanBone::RightEye]));
        let head_bone = rig.humanoid.get(&HumanBone::Head).map(|&node| world[node].translation);
        Ok(Self { showing, facing, world, of_head: head_nodes(&rig, &hierarchy), of_body, of_eye, head_bone })
    }

    /// Places each of the `count` vertices of a primitive of `mesh`.
    pub fn place(&self, gltf: &Gltf, mesh: usize, primitive: &Entry, count: usize) -> Result<Vec<VertexPlace>> {
        let all = |matrix, of_head, of_eye| Ok(vec![VertexPlace { matrix, of_head, of_eye }; count]);
        let Some(&node) = self.showing.get(&mesh) else { return all(self.facing, true, false) };
        let (skin, attributes) = (gltf.root().get("nodes").at(node).get("skin"), primitive.get("attributes"));
        if skin.index_below(usize::MAX).is_none() || !attributes.get("JOINTS_0").exists() {
            // A face with no skin may hang beside the skeleton, but a prop on a hand is no part of the head.
            return all(self.world[node], self.of_head[node] || !self.of_body[node], self.of_eye[node]);
        }
        let bones = self.bones(gltf, &skin.target_in(&gltf.root().get("skins"))?)?;
        let joints = gltf.floats::<4>(&attributes.get("JOINTS_0"))?;
        let weights = gltf.floats::<4>(&attributes.get("WEIGHTS_0"))?;
        if joints.len() != count || weights.len() != count {
            return Err(
                attributes.error(format!("JOINTS_0 and WEIGHTS_0 should have {count} elements, as POSITION has"))
            );
        }
        let blend = |(joints, weights): (&[f32; 4], &[f32; 4])| {
            let (mut sum, mut total, mut on_head, mut on_eye) = (DMat4::ZERO, 0.0, 0.0, 0.0);
            for (&joint, weight) in joints.iter().zip(weights.map(f64::from)).filter(|(_, weight)| *weight > 0.0) {
                let missing = || attributes.get("JOINTS_0").error(format!("{skin} has no joint {joint}"));
                let &(matrix, bone) = bones.get(joint as usize).ok_or_else(missing)?;
                (sum, total) = (sum + matrix * weight, total + weight);
                on_head += weight * f64::from(self.of_head[bone]);
                on_eye += weight * f64::from(self.of_eye[bone]);
            }
            let matrix = if total > 0.0 { DAffine3::from_mat4(sum / total) } else { self.world[node] };
            Ok(VertexPlace { matrix, of_head: on_head >= 0.5 * total, of_eye: on_eye > 0.5 * total })
        };
        joints.iter().zip(&weights).map(blend).collect()
    }

    /// Each joint's matrix and node.
    fn bones(&self, gltf: &Gltf, skin: &Entry) -> Result<Vec<(DMat4, usize)>> {
        let bone = |(node, inverse): (usize, DMat4)| (DMat4::from(self.world[node]) * inverse, node);
        Ok(gltf.skin_joints(skin)?.into_iter().map(bone).collect())
    }
}

fn head_nodes(rig: &Rig, hierarchy: &Hierarchy) -> Vec<bool> {
    let top = [HumanBone::Neck, HumanBone::Head].iter().find_map(|bone| rig.humanoid.get(bone));
    let mut own = vec![None; rig.nodes.len()];
    if let Some(&top) = top {
        rig.chains.iter().flat_map(|chain| &chain.joints).for_each(|joint| own[joint.node] = Some(false));
        own[top] = Some(true);
    }
    let mut of_head = vec![false; own.len()];
    for &node in hierarchy.order() {
        of_head[node] = own[node].or(rig.nodes[node].parent.map(|parent| of_head[parent])).unwrap_or(top.is_none());
    }
    of_head
}

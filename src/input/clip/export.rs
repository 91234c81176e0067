//! Writing a clip as a VRM animation.

use super::{Clip, Keys};
use crate::avatar::rig::{HumanBone, Node, Rig};
use crate::avatar::vrm::{self, ANIMATION, Gltf};
use serde_json::{Value, json};

/// `clip` as a `.vrma` document, on a standard skeleton whose hips rest 1 m high.
pub fn export(clip: &Clip) -> Gltf {
    let mut rig = Rig::default();
    let hips_height = vrm::t_pose(HumanBone::Hips).y;
    vrm::add_bones(&mut rig, HumanBone::ALL.iter().copied(), "", |bone| vrm::t_pose(bone) / hips_height);
    let expression_nodes = clip.expressions.iter().zip(rig.nodes.len()..);
    rig.nodes
        .extend(clip.expressions.keys().map(|name| Node { name: format!("expression_{name}"), ..Node::default() }));

    let mut writer =
        VrmaWriter { gltf: Gltf::empty(), duration: clip.duration, channels: Vec::new(), samplers: Vec::new() };
    vrm::write_nodes(&mut writer.gltf, &rig);
    for (bone, keys) in &clip.rotations {
        writer.track(rig.humanoid[bone], "rotation", keys, |rotation| rotation.as_quat().to_array());
    }
    if let Some(keys) = &clip.hips {
        writer.track(rig.humanoid[&HumanBone::Hips], "translation", keys, |position| position.as_vec3().to_array());
    }
    for ((_, keys), node) in expression_nodes.clone() {
        writer.track(node, "translation", keys, |weight| [weight as f32, 0.0, 0.0]);
    }

    // The format leaves the eyes to its gaze track, but other readers accept them as bones.
    rig.humanoid.retain(|bone, _| {
        !matches!(bone, HumanBone::LeftEye | HumanBone::RightEye) || clip.rotations.contains_key(bone)
    });
    let expressions =
        vrm::expressions_json(expression_nodes.map(|((name, _), node)| (name.as_str(), json!({ "node": node }))));
    let VrmaWriter { mut gltf, channels, samplers, .. } = writer;
    gltf.add("animations", json!({ "channels": channels, "samplers": samplers }));
    gltf.add("extensionsUsed", json!(ANIMATION));
    gltf.json["extensions"][ANIMATION] =
        json!({ "specVersion": "1.0", "humanoid": vrm::humanoid_json(&rig), "expressions": expressions });
    gltf
}

struct VrmaWriter {
    gltf: Gltf,
    duration: f64,
    channels: Vec<Value>,
    samplers: Vec<Value>,
}

impl VrmaWriter {
    fn track<T: Copy, const N: usize>(
        &mut self,
        node: usize,
        path: &str,
        keys: &Keys<T>,
        store: impl Fn(T) -> [f32; N],
    ) {
        let mut keys: Vec<(f32, [f32; N])> = keys.0.iter().map(|&(time, value)| (time as f32, store(value))).collect();
        let Some(&(end, held)) = keys.last() else { return };
        let steps = keys.len() > 1 && keys.windows(2).all(|pair| pair[0].0 == pair[1].0 || pair[0].1 == pair[1].1);
        let steps = steps && keys.windows(2).any(|pair| pair[0].0 == pair[1].0);
        // glTF times must rise strictly. Of keys at one time the last stands, and the first ends its ramp a moment sooner.
        for at in (1..keys.len().saturating_sub(1)).filter(|_| !steps) {
            if keys[at].0 == keys[at + 1].0 && keys[at - 1].0 < keys[at].0.next_down() {
                keys[at].0 = keys[at].0.next_down();
            }
        }
        keys.reverse();
        keys.dedup_by_key(|key| key.0);
        keys.reverse();
        if end < self.duration as f32 {
            keys.push((self.duration as f32, held));
        }
        let (times, values): (Vec<[f32; 1]>, Vec<[f32; N]>) =
            keys.into_iter().map(|(time, value)| ([time], value)).unzip();
        let (input, output) = (self.gltf.add_floats(&times), self.gltf.add_floats(&values));
        self.channels.push(json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }));
        self.samplers
            .push(json!({ "input": input, "output": output, "interpolation": if steps { "STEP" } else { "LINEAR" } }));
    }
}

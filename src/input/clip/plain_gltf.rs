//! A humanoid animation in a glTF file that knows nothing of VRM.

use super::Clip;
use super::Keys;
use super::keyed::{KeyedNodes, NodeKeys};
use super::sampler::Samplers;
use crate::avatar::vrm::{self, Entry, Gltf};
use crate::base::error::{Result, Warning};
use glam::{DQuat, DVec3};
use std::collections::BTreeMap;

pub(super) fn read(gltf: &Gltf, animation: &Entry) -> Result<Clip> {
    let mut skeleton = vrm::skeleton(gltf, &Entry::root(&serde_json::Value::Null))?;
    let mut warnings = std::mem::take(&mut skeleton.warnings);
    let (mut samplers, mut tracks) = (Samplers::new(gltf), BTreeMap::<usize, NodeKeys>::new());
    for channel in animation.get("channels").items()? {
        let (target, sampler) = (channel.get("target"), channel.get("sampler").target_in(&animation.get("samplers"))?);
        let times = samplers.times(&sampler)?;
        let vectors =
            |keys: Vec<(f64, [f64; 3])>| Keys(keys.into_iter().map(|(time, it)| (time, DVec3::from(it))).collect());
        match (target.get("node").index_below(skeleton.nodes.len()), target.get("path").text()) {
            (None, _) => warnings.push(Warning::new(target, "its node does not exist; the track is skipped")),
            (Some(node), Some("translation")) => {
                tracks.entry(node).or_default().translation = vectors(samplers.curve(&sampler, &times)?);
            }
            (Some(node), Some("scale")) => {
                tracks.entry(node).or_default().scale = vectors(samplers.curve(&sampler, &times)?)
            }
            (Some(node), Some("rotation")) => {
                tracks.entry(node).or_default().rotation = samplers.rotations(&sampler, &times, DQuat::normalize)?;
            }
            _ => warnings.push(Warning::new(target, "morph targets are not played, as they name no expression")),
        }
    }
    let mut clip = KeyedNodes { skeleton, bound: None, tracks }.retargeted(["nodes", &animation.to_string()])?;
    clip.warnings.extend(warnings);
    Ok(clip)
}

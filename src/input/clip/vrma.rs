//! `VRMC_vrm_animation`.

use super::sampler::Samplers;
use super::{Clip, Keys};
use crate::avatar::rig::{Hierarchy, HumanBone, Rig};
use crate::avatar::vrm::{self, Entry, Gltf};
use crate::base::error::{Result, Warning};
use glam::{DAffine3, DQuat, DVec3};
use std::collections::{BTreeMap, BTreeSet};

/// Hips lower than this at rest, in metres, give no scale for their movement.
const LOWEST_HIPS_M: f64 = 1e-3;
/// A difference from three-vrm of more than this many degrees gets a warning.
const NOTICED_DEGREES: f64 = 0.1;

pub(super) fn read(gltf: &Gltf, extension: &Entry, animation: &Entry) -> Result<Clip> {
    let mut reader = VrmaParser::new(gltf, extension)?;
    for channel in animation.get("channels").items()? {
        reader.channel(&channel.get("target"), &channel.get("sampler").target_in(&animation.get("samplers"))?)?;
    }
    let VrmaParser { mut clip, ignored, .. } = reader;
    if clip.rotations.is_empty() && clip.hips.is_none() && clip.expressions.is_empty() {
        return Err(animation.error("no humanoid bone or expression is animated"));
    }
    if !ignored.is_empty() {
        let tracks = Vec::from_iter(ignored).join(", ");
        clip.warnings.push(Warning::new(animation, format!("these tracks are not played: {tracks}")));
    }
    Ok(clip.rounded())
}

struct VrmaParser<'a> {
    samplers: Samplers<'a>,
    skeleton: Rig,
    world: Vec<DAffine3>,
    rotations: Vec<DQuat>,
    expressions: BTreeMap<usize, &'a str>,
    gaze: Option<usize>,
    clip: Clip,
    ignored: BTreeSet<&'static str>,
}

impl<'a> VrmaParser<'a> {
    fn new(gltf: &'a Gltf, extension: &Entry<'a>) -> Result<Self> {
        let mut skeleton = vrm::skeleton(gltf, &extension.get("humanoid").get("humanBones"))?;
        let (hierarchy, rest) = (Hierarchy::new(&skeleton)?, skeleton.rest_pose());
        let mut clip = Clip { warnings: std::mem::take(&mut skeleton.warnings), ..Clip::default() };
        let mut expressions = BTreeMap::new();
        for kind in ["preset", "custom"] {
            for (name, entry) in extension.get("expressions").get(kind).members()? {
                match entry.get("node").index_below(rest.len()) {
                    Some(node) => drop(expressions.insert(node, name)),
                    None => {
                        clip.warnings.push(Warning::new(entry, "its node does not exist; the expression is skipped"))
                    }
                }
            }
        }
        Ok(Self {
            samplers: Samplers::new(gltf),
            world: hierarchy.world(&DAffine3::IDENTITY, &rest),
            rotations: hierarchy.world_rotations(&rest),
            gaze: extension.get("lookAt").get("node").index_below(rest.len()),
            skeleton,
            expressions,
            clip,
            ignored: BTreeSet::new(),
        })
    }

    fn channel(&mut self, target: &Entry, sampler: &Entry) -> Result<()> {
        let times = self.samplers.times(sampler)?;
        // Every track counts toward the duration, played or not.
        self.clip.duration = self.clip.duration.max(times[times.len() - 1]);
        let Some(node) = target.get("node").index_below(self.world.len()) else {
            self.clip.warnings.push(Warning::new(target, "its node does not exist; the track is skipped"));
            return Ok(());
        };
        let bone = self.skeleton.humanoid.iter().find(|&(_, &bone_node)| bone_node == node).map(|(&bone, _)| bone);
        match (bone, self.expressions.get(&node).copied(), target.get("path").text()) {
            (Some(bone), _, Some("rotation")) => self.rotation(bone, node, sampler, &times)?,
            (Some(HumanBone::Hips), _, Some("translation")) => self.hips(node, sampler, &times)?,
            (Some(_), _, Some("translation")) => drop(self.ignored.insert("translations of bones other than the hips")),
            (Some(_), _, _) => drop(self.ignored.insert("scales")),
            (None, Some(name), Some("translation")) => {
                let keys = self
                    .samplers
                    .curve::<3>(sampler, &times)?
                    .into_iter()
                    .map(|(time, [weight, ..])| (time, weight.clamp(0.0, 1.0)));
                self.clip.expressions.insert(name.into(), Keys(keys.collect()));
            }
            _ if self.gaze == Some(node) => drop(self.ignored.insert("gaze")),
            _ => drop(self.ignored.insert("nodes outside the humanoid")),
        }
        Ok(())
    }

    fn rotation(&mut self, bone: HumanBone, node: usize, sampler: &Entry, times: &[f64]) -> Result<()> {
        let (humanoid, nodes) = (&self.skeleton.humanoid, &self.skeleton.nodes);
        let world = |node: Option<usize>| node.map_or(DQuat::IDENTITY, |node| self.rotations[node]);
        let (before, after) = (world(nodes[node].parent), self.rotations[node].inverse());
        // three-vrm takes the humanoid bone above for the parent.
        let hips_parent = humanoid.get(&HumanBone::Hips).and_then(|&hips| nodes[hips].parent);
        let theirs = world(vrm::above(bone, |above| humanoid.get(&above).copied()).or(hips_parent));
        let degrees = theirs.angle_between(before).to_degrees();
        if degrees > NOTICED_DEGREES {
            let text = format!(
                "a turned node lies above the {}; it is played as the specification says, and three-vrm differs by {degrees:.1} degrees",
                bone.name()
            );
            self.clip.warnings.push(Warning::new(format!("nodes[{node}]"), text));
        }
        let normalised = |stored: DQuat| {
            let rotation = before * stored * after;
            // Left as stored when it is a unit in single precision, so that an exported clip loads back exactly.
            if (rotation.length() - 1.0).abs() < 1e-6 { rotation } else { rotation / rotation.length() }
        };
        self.clip.rotations.insert(bone, self.samplers.rotations(sampler, times, normalised)?);
        Ok(())
    }

    fn hips(&mut self, node: usize, sampler: &Entry, times: &[f64]) -> Result<()> {
        let height = self.world[node].translation.y;
        if height < LOWEST_HIPS_M {
            self.ignored.insert("the hips' translation, as they rest at or below the ground");
            return Ok(());
        }
        let parent = self.skeleton.nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| self.world[parent]);
        let key = |(time, value)| (time, parent.transform_point3(DVec3::from_array(value)) / height);
        let keys: Vec<(f64, DVec3)> = self.samplers.curve(sampler, times)?.into_iter().map(key).collect();
        if let Some((time, _)) = keys.iter().find(|(_, position)| !position.as_vec3().is_finite()) {
            return Err(sampler.error(format!("the hips' position at {time} s is not finite in single precision")));
        }
        self.clip.hips = Some(Keys(keys));
        Ok(())
    }
}

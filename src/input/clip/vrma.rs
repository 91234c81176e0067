//! `VRMC_vrm_animation`, normalised as three-vrm does it.

use super::{Clip, Keys, MAX_KEYS};
use crate::avatar::rig::{Hierarchy, HumanBone, Rig};
use crate::avatar::vrm::{self, ANIMATION, Entry, Gltf};
use crate::base::error::{Result, Warning};
use glam::{DAffine3, DQuat, DVec3};
use std::collections::{BTreeMap, BTreeSet};

/// A cubic spline is sampled into straight pieces at this rate, in Hz.
const SPLINE_RATE: f64 = 240.0;
/// The most pieces between two keys of a spline. The error goes with their number, however long they last.
const MOST_SPLINE_PIECES: f64 = 256.0;
/// Hips lower than this at rest, in metres, give no scale for their movement.
const LOWEST_HIPS_M: f64 = 1e-3;

/// Reads the first animation of a document.
pub fn from_gltf(gltf: &Gltf) -> Result<Clip> {
    read(gltf).map_err(|error| error.within(&gltf.name))
}

fn read(gltf: &Gltf) -> Result<Clip> {
    let (extension, animations) = (gltf.root().extension(ANIMATION), gltf.root().get("animations"));
    if !extension.exists() {
        return Err(extension.error("it is missing, so this is not a VRM animation"));
    }
    let mut reader = VrmaParser::new(gltf, &extension)?;
    if animations.items()?.len() > 1 {
        reader.clip.warnings.push(Warning::new(&animations, "only the first animation is played"));
    }
    let animation = animations.at(0);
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
    gltf: &'a Gltf,
    skeleton: Rig,
    world: Vec<DAffine3>,
    rotations: Vec<DQuat>,
    expressions: BTreeMap<usize, &'a str>,
    gaze: Option<usize>,
    clip: Clip,
    ignored: BTreeSet<&'static str>,
    keys: usize,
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
            gltf,
            world: hierarchy.world(&DAffine3::IDENTITY, &rest),
            rotations: hierarchy.world_rotations(&rest),
            gaze: extension.get("lookAt").get("node").index_below(rest.len()),
            skeleton,
            expressions,
            clip,
            ignored: BTreeSet::new(),
            keys: 0,
        })
    }

    fn channel(&mut self, target: &Entry, sampler: &Entry) -> Result<()> {
        let times = self.times(&sampler.get("input"))?;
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
        let humanoid = &self.skeleton.humanoid;
        let hips_parent = humanoid.get(&HumanBone::Hips).and_then(|&hips| self.skeleton.nodes[hips].parent);
        let above = vrm::above(bone, |above| humanoid.get(&above).copied()).or(hips_parent);
        let (before, after) =
            (above.map_or(DQuat::IDENTITY, |above| self.rotations[above]), self.rotations[node].inverse());
        let mut keys = Vec::new();
        for (time, value) in self.curve(sampler, times)? {
            let rotation = before * DQuat::from_array(value) * after;
            match rotation.length() {
                // Left as stored when it is a unit in single precision, so that an exported clip loads back exactly.
                length if (length - 1.0).abs() < 1e-6 => keys.push((time, rotation)),
                length if length > 1e-6 => keys.push((time, rotation / length)),
                _ => return Err(sampler.error(format!("the rotation at {time} s has zero length"))),
            }
        }
        self.clip.rotations.insert(bone, Keys(keys));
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
        let keys: Vec<(f64, DVec3)> = self.curve(sampler, times)?.into_iter().map(key).collect();
        if let Some((time, _)) = keys.iter().find(|(_, position)| !position.as_vec3().is_finite()) {
            return Err(sampler.error(format!("the hips' position at {time} s is not finite in single precision")));
        }
        self.clip.hips = Some(Keys(keys));
        Ok(())
    }

    /// A sampler's key times. Every track counts toward the duration, played or not.
    fn times(&mut self, input: &Entry) -> Result<Vec<f64>> {
        let times: Vec<f64> = self.gltf.floats(input)?.into_iter().map(|[time]| f64::from(time)).collect();
        self.count_keys(input, times.len())?;
        if let Some(key) = times.windows(2).position(|pair| pair[1] < pair[0]) {
            return Err(input.error(format!("time runs backwards at key {}", key + 1)));
        }
        let last = times.last().ok_or_else(|| input.error("the track has no keys"))?;
        self.clip.duration = self.clip.duration.max(*last);
        Ok(times)
    }

    fn count_keys(&mut self, place: &Entry, more: usize) -> Result<()> {
        self.keys += more;
        if self.keys > MAX_KEYS {
            return Err(place.error(format!("the clip has more than {MAX_KEYS} keys, which is the limit")));
        }
        Ok(())
    }

    /// A sampler's curve as keys to be joined by straight lines.
    fn curve<const N: usize>(&mut self, sampler: &Entry, times: &[f64]) -> Result<Vec<(f64, [f64; N])>> {
        let (output, interpolation) = (sampler.get("output"), sampler.get("interpolation"));
        let values: Vec<[f64; N]> = self.gltf.floats(&output)?.into_iter().map(|value| value.map(f64::from)).collect();
        let kind = interpolation.text().unwrap_or("LINEAR");
        let wanted = times.len() * if kind == "CUBICSPLINE" { 3 } else { 1 };
        if values.len() != wanted {
            return Err(output.error(format!("it has {} values, and its key times call for {wanted}", values.len())));
        }
        match kind {
            "LINEAR" => Ok(times.iter().copied().zip(values).collect()),
            "STEP" => {
                let step = |key: usize| [(times[key], values[key.saturating_sub(1)]), (times[key], values[key])];
                Ok((0..times.len()).flat_map(step).collect())
            }
            "CUBICSPLINE" => {
                self.count_keys(sampler, times.windows(2).map(|pair| pieces(pair[1] - pair[0]) - 1).sum())?;
                Ok(sample_spline(times, &values))
            }
            _ => Err(interpolation.expected("LINEAR, STEP or CUBICSPLINE")),
        }
    }
}

fn pieces(span: f64) -> usize {
    (span * SPLINE_RATE).ceil().clamp(1.0, MOST_SPLINE_PIECES) as usize
}

/// Samples glTF's Hermite spline, whose `values` are each key's in-tangent, value and out-tangent.
fn sample_spline<const N: usize>(times: &[f64], values: &[[f64; N]]) -> Vec<(f64, [f64; N])> {
    let mut keys = vec![(times[0], values[1])];
    for (key, pair) in times.windows(2).enumerate() {
        let span = pair[1] - pair[0];
        let [from, leaving, arriving, to] = [1, 2, 3, 4].map(|offset| values[3 * key + offset]);
        for piece in 1..=pieces(span) {
            let t = piece as f64 / pieces(span) as f64;
            let blend = t * t * (3.0 - 2.0 * t);
            let value = |axis: usize| {
                let tangents = span * t * (1.0 - t) * ((1.0 - t) * leaving[axis] - t * arriving[axis]);
                (1.0 - blend) * from[axis] + blend * to[axis] + tangents
            };
            keys.push((pair[0] + span * t, std::array::from_fn(value)));
        }
    }
    keys
}

//! Biovision motion capture, retargeted to the normalised humanoid.

mod names;
mod parse;
mod rest;
#[cfg(test)]
mod tests;

use super::{Clip, Keys, MAX_KEYS};
use crate::avatar::rig::HumanBone;
use crate::avatar::vrm;
use crate::base::error::{Error, Result, Warning};
use crate::base::files::{self, MIB};
use glam::DQuat;
use parse::BvhFile;
use rest::Retarget;
use std::collections::BTreeMap;
use std::path::Path;

/// The largest BVH file.
const MAX_BVH_BYTES: u64 = 256 * MIB;

pub(super) fn load(path: &Path) -> Result<Clip> {
    from_text(&files::read_text(path, MAX_BVH_BYTES)?).map_err(|error| error.within(path.display()))
}

fn from_text(text: &str) -> Result<Clip> {
    let capture = BvhFile::parse(text)?;
    let bones = names::humanoid(&capture.joints)?;
    if capture.frames * bones.len() > MAX_KEYS {
        return Err(Error::input("MOTION", format!("the clip has more than {MAX_KEYS} keys, which is the limit")));
    }
    let rest = Retarget::find(&capture, &bones);
    let mut clip =
        Clip { warnings: Vec::from_iter(rest.note.map(|note| Warning::new("MOTION", note))), ..Clip::default() };
    let mut hips = Vec::new();
    for frame in rest.first_frame..capture.frames {
        clip.duration = (frame - rest.first_frame) as f64 * capture.frame_time;
        let pose = capture.pose(Some(frame));
        let turned: BTreeMap<HumanBone, DQuat> = bones
            .iter()
            .map(|(&bone, &joint)| (bone, rest.to_world * pose[joint].rotation * rest.from_t_pose[&bone]))
            .collect();
        for (&bone, &rotation) in &turned {
            // Relative to the humanoid parent, so that joints with no bone of their own are folded in.
            let parent = vrm::above(bone, |above| turned.get(&above).copied()).unwrap_or(DQuat::IDENTITY);
            let keys = clip.rotations.entry(bone).or_insert_with(|| Keys(Vec::new()));
            keys.0.push((clip.duration, (parent.inverse() * rotation).normalize()));
        }
        hips.extend(
            rest.hips_height
                .map(|height| (clip.duration, rest.to_world * pose[bones[&HumanBone::Hips]].position / height)),
        );
    }
    if !(clip.duration as f32).is_finite() || hips.iter().any(|(_, position)| !position.as_vec3().is_finite()) {
        return Err(Error::input("MOTION", "its times or positions are not finite in single precision"));
    }
    clip.hips = (!hips.is_empty()).then_some(Keys(hips));
    let missing = names::missing_limbs(&bones);
    if !missing.is_empty() {
        let text = format!("no joint is named like {}, which will not move", missing.join(", "));
        clip.warnings.push(Warning::new("HIERARCHY", text));
    }
    Ok(clip.rounded())
}

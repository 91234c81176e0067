//! A run as an animation: a glTF file for Blender, or a GIF for a ticket.

mod film;
mod model;
mod raster;

use super::scene::PlayerScene;
use crate::base::error::{Error, Result, Warning, unknown};
use crate::base::files;
use crate::results::outcome::{Attachment, Outcome, RunRecord};
use std::ops::Range;
use std::path::Path;
use std::str::FromStr;

/// The most rows, over all its frames, in one animation.
const MAX_ANIMATED_ROWS: usize = 4_000_000;
/// How far either side of a failure its GIF reaches, in seconds.
const AROUND_FAILURE_S: f64 = 3.0;

/// The kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    /// Binary glTF 2.0.
    Glb,
    /// An animated GIF.
    Gif,
}

impl FromStr for Medium {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_lowercase().as_str() {
            "glb" => Ok(Self::Glb),
            "gif" => Ok(Self::Gif),
            _ => Err("an animation is a `glb` or a `gif` file".into()),
        }
    }
}

impl Medium {
    /// The medium that a file's extension asks for.
    pub fn of(path: &Path) -> Result<Self> {
        files::extension(path).parse().map_err(|cause| Error::input(path.display(), cause))
    }
}

/// What an animation shows.
#[derive(Clone, Debug)]
pub struct Animation {
    /// The frames, half-open.
    pub frames: Range<u32>,
    /// The label of a bone to mark.
    pub bone: Option<String>,
    /// For a GIF, how far round the avatar the camera stands, in degrees: 0 in front, 90 at its left.
    pub yaw: f64,
    /// For a GIF, seconds of the run for each second of the film.
    pub speed: f64,
}

impl Default for Animation {
    fn default() -> Self {
        Self { frames: 0..u32::MAX, bone: None, yaw: 50.0, speed: 1.0 }
    }
}

impl Animation {
    /// The file's bytes. `run` must not have been condensed.
    pub fn render(&self, run: &RunRecord, medium: Medium) -> Result<Vec<u8>> {
        let trajectory = run.trajectory.clone().unwrap_or_default();
        let position = |frame| trajectory.frames.partition_point(|&recorded| recorded < frame);
        let window = position(self.frames.start)..position(self.frames.end);
        let kept = match medium {
            Medium::Glb => window.collect(),
            Medium::Gif => film::frames(&trajectory.times, window, self.speed)?,
        };
        let rows = kept.len() * trajectory.bones.len();
        if rows > MAX_ANIMATED_ROWS {
            let cause = format!("{rows} rows (bones times frames) are too many; the limit is {MAX_ANIMATED_ROWS}");
            return Err(Error::input("animation", cause));
        }
        let meshes = if medium == Medium::Gif { run.meshes.clone() } else { Vec::new() };
        let scene = PlayerScene::of(&RunRecord { meshes, ..run.clone() }, &kept)
            .ok_or_else(|| Error::input("animation", "there is no bone or no recorded frame to show"))?;
        let labels = || scene.points.iter().map(|point| point.label.as_str());
        let find = |bone: &String| {
            let found = labels().position(|label| label == bone);
            found.ok_or_else(|| Error::input("animation", unknown("bone", bone, labels())))
        };
        let marked = self.bone.as_ref().map(find).transpose()?;
        match medium {
            Medium::Glb => model::glb(&scene, marked),
            Medium::Gif => film::gif(&scene, marked, self.yaw.to_radians() as f32),
        }
    }
}

/// Attaches an animation of the run behind `outcome`'s first failure, or else of its first run, before it is condensed.
/// One that cannot be made is a warning.
pub fn attach_animation(outcome: &mut Outcome, medium: Medium) {
    let failure = outcome.failures().find(|check| check.run.is_some());
    let Some(run) = outcome.runs.get(failure.and_then(|check| check.run).unwrap_or(0)) else { return };
    let Some(trajectory) = &run.trajectory else { return };
    let bone = failure.and_then(|check| check.verdict.bone.clone()).filter(|bone| trajectory.bone(bone).is_some());
    let mut animation = Animation { bone, ..Animation::default() };
    let worst = failure.and_then(|check| trajectory.frame_index(check.verdict.worst_frame()?));
    if let (Medium::Gif, Some(worst)) = (medium, worst) {
        let frame_at = |offset: f64| {
            let index = trajectory.times.partition_point(|&time| time < trajectory.times[worst] + offset);
            trajectory.frames.get(index).copied().unwrap_or(u32::MAX)
        };
        animation.frames = frame_at(-AROUND_FAILURE_S)..frame_at(AROUND_FAILURE_S);
    }
    let name = if medium == Medium::Gif { "run.gif" } else { "run.glb" };
    let ghost = failure.and_then(|check| outcome.reference_of(check)).or_else(|| run.ghost.clone());
    match animation.render(&RunRecord { ghost, ..run.clone() }, medium) {
        Ok(bytes) => outcome.files.push(Attachment::new(name, bytes)),
        Err(error) => outcome.warnings.push(Warning::new(name, error)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::avatar::vrm::Gltf;
    use crate::report::testing::strand;
    use crate::trajectories::Trajectory;
    use glam::Vec3;

    fn rendered(trajectory: Trajectory, animation: &Animation, medium: Medium) -> Result<Vec<u8>> {
        animation.render(&RunRecord::of_trajectory("vrm", trajectory.into()), medium)
    }

    #[test]
    fn a_bones_node_follows_its_recorded_positions() {
        let animation = Animation { frames: 2..5, ..Animation::default() };
        let gltf = Gltf::from_bytes(rendered(strand(10), &animation, Medium::Glb).unwrap(), "run").unwrap();
        let node = gltf.json["nodes"].as_array().unwrap().iter().position(|node| node["name"] == "hair_2").unwrap();
        let clip = gltf.root().get("animations").at(0);
        let channels = clip.get("channels").items().unwrap();
        let channel = channels.iter().find(|it| it.get("target").get("node").index().unwrap() == node).unwrap();
        let sampler = channel.get("sampler").target_in(&clip.get("samplers")).unwrap();
        let expected = [2, 3, 4].map(|frame| strand(10).world[frame * 3 + 2].to_array());
        assert_eq!(gltf.floats::<3>(&sampler.get("output")).unwrap(), expected);
    }

    #[test]
    fn a_run_that_explodes_can_still_be_shown() {
        let mut trajectory = strand(10);
        (trajectory.world[23], trajectory.world[26]) = (Vec3::splat(3e38), Vec3::splat(-3e38));
        trajectory.world[29] = Vec3::NAN;
        assert!(rendered(trajectory.clone(), &Animation::default(), Medium::Gif).unwrap().starts_with(b"GIF89a"));
        let gltf = Gltf::from_bytes(rendered(trajectory, &Animation::default(), Medium::Glb).unwrap(), "run").unwrap();
        assert!(!gltf.json.to_string().contains("null"));
    }

    #[test]
    fn an_empty_window_and_an_unknown_bone_are_errors() {
        let cause = |animation| rendered(strand(10), &animation, Medium::Gif).unwrap_err().to_string();
        assert!(cause(Animation { frames: 20..30, ..Animation::default() }).contains("no recorded frame"));
        assert!(cause(Animation { bone: Some("hair2".into()), ..Animation::default() }).contains("`hair_2`"));
    }
}

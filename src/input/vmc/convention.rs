//! What a stream's rotations are taken to mean, as nothing on the wire says.

use crate::avatar::rig::{Hierarchy, HumanBone, Rig};
use glam::DQuat;
use serde::Serialize;

/// An avatar whose humanoid rests turned by less than this many degrees moves alike under both meanings.
const ALIKE_DEGREES: f64 = 0.1;

/// What a bone's rotation means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Rotations {
    /// A change from the T-pose in the model's axes, which carries over between avatars.
    #[default]
    Normalised,
    /// The node's own local rotation, which is right only if both ends have the same rest pose.
    Raw,
}

impl Rotations {
    /// What scripts and flags call each. `original` is the protocol's word.
    pub const NAMED: [(&str, Self); 4] = [
        ("normalised", Self::Normalised),
        ("raw", Self::Raw),
        ("normalized", Self::Normalised),
        ("original", Self::Raw),
    ];
    /// What the protocol asks of a VRM 1.0 sender.
    pub const RECOMMENDED: Self = Self::Raw;

    /// Its main name.
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// The bone, among those `chosen`, on which the two meanings differ most, and by how many degrees at rest.
    pub fn differ_on(rig: &Rig, chosen: impl Fn(HumanBone) -> bool) -> Option<(HumanBone, f64)> {
        let world = Hierarchy::new(rig).ok()?.world_rotations(&rig.rest_pose());
        let turned =
            |node: usize| [world[node], rig.nodes[node].rest.rotation].map(|it| it.angle_between(DQuat::IDENTITY));
        let bones = rig.humanoid.iter().filter(|&(&bone, _)| chosen(bone));
        let angles = bones.flat_map(|(&bone, &node)| turned(node).map(|angle| (bone, angle.to_degrees())));
        angles.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|&(_, degrees)| degrees > ALIKE_DEGREES)
    }
}

/// Where a stream came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StreamOrigin {
    /// A script built its messages.
    #[default]
    Script,
    /// The lab encoded a run.
    Encoder(Rotations),
    /// A packet capture.
    Capture,
    /// A recording of format 1, which states nothing.
    OldRecording,
    /// A recording that states its rotations.
    Recording(Rotations),
}

impl StreamOrigin {
    /// What a command takes the rotations for, and what a recording of the stream states.
    pub fn rotations(self) -> Rotations {
        match self {
            Self::Script | Self::OldRecording => Rotations::Normalised,
            Self::Capture => Rotations::RECOMMENDED,
            Self::Encoder(rotations) | Self::Recording(rotations) => rotations,
        }
    }

    /// What a script takes them for. Scripts have always read them as normalised, so only a recording can say otherwise.
    pub fn rotations_in_a_script(self) -> Rotations {
        if let Self::Recording(rotations) = self { rotations } else { Rotations::Normalised }
    }

    /// Why the rotations were `taken` so, or `None` if that is sure to be right for any avatar.
    pub fn doubt(self, taken: Rotations) -> Option<&'static str> {
        match (self, taken) {
            (Self::Encoder(Rotations::Normalised) | Self::Recording(Rotations::Normalised), _) => None,
            (Self::Recording(_), _) => Some("as the recording states"),
            (Self::OldRecording, _) => Some("as in every recording of format 1"),
            (_, Rotations::Raw) => Some("as the protocol recommends"),
            (_, Rotations::Normalised) => Some("which is a script's default"),
        }
    }
}

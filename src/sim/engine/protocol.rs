//! The messages between the lab and an adapter: one line of UTF-8 JSON each. `docs/engines.md` is their reference.

use crate::avatar::rig::{JointParams, Transform};
use crate::sim::plan::Settings;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The protocol's version. A new optional field or feature does not change it.
pub const PROTOCOL: u32 = 1;

/// An adapter's first line.
#[derive(Clone, Debug, Deserialize)]
pub struct Hello {
    /// The version that it speaks.
    pub protocol: u32,
    /// The engine and its version, for reports.
    pub name: String,
    /// The optional features that it has.
    #[serde(default)]
    pub supports: Vec<String>,
}

/// What the lab asks.
#[derive(Debug, Serialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Request<'a> {
    /// Forget the last avatar and load this one.
    Load {
        file: &'a Path,
        /// The nodes that each answer describes.
        report: &'a [usize],
        settings: &'a Settings,
    },
    /// Pose the avatar, then step or reset its springs.
    Step(&'a StepRequest),
}

/// One step.
#[derive(Clone, Debug, Default, Serialize)]
pub struct StepRequest {
    /// In seconds; with 0, the springs are left alone.
    pub dt: f64,
    /// Whether the springs are put at rest instead.
    pub reset: bool,
    /// A parent above the file's scene.
    pub root: Transform,
    /// What has changed since the last step.
    pub nodes: Vec<NodePose>,
    /// Joints whose settings change.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub joints: Vec<JointSettings>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub paused: bool,
    /// The character's, in metres a second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub velocity: Option<DVec3>,
    /// The external force of this step, in the world. If it is absent there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub force: Option<DVec3>,
    /// A new number of substeps a second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<f64>,
}

/// New parts of a node's local transform.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NodePose {
    pub node: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub translation: Option<DVec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation: Option<DQuat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<DVec3>,
}

/// All the settings of the joints on one node.
#[derive(Clone, Debug, Serialize)]
pub struct JointSettings {
    pub node: usize,
    #[serde(flatten)]
    pub params: JointParams,
}

/// The answer to a request. `null` stands for a number that is not finite.
#[derive(Debug, Deserialize)]
pub struct Answer {
    /// The request's.
    pub id: u64,
    /// Why it failed.
    pub error: Option<String>,
    /// What the engine would need in order to do it.
    pub unsupported: Option<String>,
    #[serde(default)]
    pub warnings: Vec<String>,
    /// In the world, for each reported node.
    #[serde(default)]
    pub positions: Vec<[Option<f64>; 3]>,
    /// Local, for each reported node.
    #[serde(default)]
    pub rotations: Vec<[Option<f64>; 4]>,
    /// The pushes of this step, in order; `None` if the adapter does not tell.
    pub contacts: Option<Vec<Push>>,
    /// How many substeps the engine took for it.
    pub substeps: Option<u32>,
    /// The length of each, in seconds.
    pub substep_s: Option<f64>,
    /// The time that the engine keeps for its next step, in seconds.
    pub carried_s: Option<f64>,
}

/// One push that a collider gave to a joint's tail.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Push {
    /// The joint's node.
    pub node: usize,
    /// Among the file's colliders.
    pub collider: usize,
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_step_of_version_1_is_written_as_adapters_read_it() {
        let step = StepRequest {
            dt: 0.5,
            nodes: vec![NodePose { node: 3, translation: None, rotation: Some(DQuat::IDENTITY), scale: None }],
            joints: vec![JointSettings { node: 4, params: JointParams::default() }],
            ..StepRequest::default()
        };
        let sample = json!({
            "op": "step", "dt": 0.5, "reset": false,
            "root": { "translation": [0.0, 0.0, 0.0], "rotation": [0.0, 0.0, 0.0, 1.0], "scale": [1.0, 1.0, 1.0] },
            "nodes": [{ "node": 3, "rotation": [0.0, 0.0, 0.0, 1.0] }],
            "joints": [
                { "node": 4, "stiffness": 1.0, "drag": 0.4, "gravity": 0.0, "gravity_direction": [0.0, -1.0, 0.0], "radius": 0.0 }
            ],
        });
        assert_eq!((PROTOCOL, json!(Request::Step(&step))), (1, sample));
    }
}

//! `VRMC_springBone_limit`, read and written.

use super::loader::Loader;
use super::{Entry, LIMIT};
use crate::avatar::rig::{Limit, LimitRange};
use crate::base::error::Result;
use glam::{DQuat, DVec4};
use serde_json::{Value, json};

/// An angle may pass its largest value by this many radians unremarked, as one that was stored in single precision does.
const ROUNDING: f64 = 1e-4;

impl Loader<'_> {
    /// The limit of a spring's `joint`.
    pub(super) fn limit(&mut self, joint: &Entry) -> Result<Option<Limit>> {
        let extension = joint.extension(LIMIT);
        if !extension.exists() {
            return Ok(None);
        }
        let (version, shapes) = (extension.get("specVersion"), extension.get("limit"));
        if !matches!(version.text(), Some("1.0" | "1.0-draft")) {
            self.invalid(&version, "the version is missing or unknown", "the limit is read as 1.0, as UniVRM does")?;
        }
        let given: Vec<&str> =
            ["cone", "hinge", "spherical"].into_iter().filter(|it| shapes.get(it).exists()).collect();
        let Some(&kind) = given.first() else {
            self.invalid(&shapes, "it has no `cone`, `hinge` or `spherical`", "the joint has no limit")?;
            return Ok(None);
        };
        if given.len() > 1 {
            self.invalid(&shapes, "it has more than one shape", &format!("the `{kind}` is used"))?;
        }
        let body = shapes.get(kind);
        let mut angle = |key, largest| self.limit_angle(&body.get(key), largest);
        let range = match kind {
            "cone" => LimitRange::Cone { angle: angle("angle", LimitRange::MAX_ANGLE)? },
            "hinge" => LimitRange::Hinge { angle: angle("angle", LimitRange::MAX_ANGLE)? },
            _ => LimitRange::Spherical {
                pitch: angle("pitch", LimitRange::MAX_ANGLE)?,
                yaw: angle("yaw", LimitRange::MAX_YAW)?,
            },
        };
        let rotation = DVec4::from_array(body.get("rotation").numbers_or(DQuat::IDENTITY.to_array())?).try_normalize();
        if rotation.is_none() {
            self.invalid(body.get("rotation"), "it has no length", "the limit is not turned")?;
        }
        Ok(Some(Limit { range, rotation: rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4) }))
    }

    fn limit_angle(&mut self, entry: &Entry, largest: f64) -> Result<f64> {
        let angle = entry.number_or(largest)?;
        if !entry.exists() {
            self.invalid(entry, "it is missing", "the link is free in it here, but UniVRM locks it")?;
        } else if angle < 0.0 {
            self.invalid(entry, format!("{angle} is negative"), "it is read as 0")?;
        } else if angle > largest + ROUNDING {
            self.warn(entry, format!("{angle} radians counts as {largest:.4}, but UniVRM 0.131 wraps it round"));
        }
        Ok(angle.clamp(0.0, largest))
    }
}

/// The extension's object for `limit`.
pub(super) fn limit_json(limit: &Limit) -> Value {
    let mut body = match limit.range {
        LimitRange::Cone { angle } | LimitRange::Hinge { angle } => json!({ "angle": angle }),
        LimitRange::Spherical { pitch, yaw } => json!({ "pitch": pitch, "yaw": yaw }),
    };
    if limit.rotation != DQuat::IDENTITY {
        body["rotation"] = json!(limit.rotation);
    }
    json!({ "specVersion": "1.0", "limit": { limit.range.name(): body } })
}

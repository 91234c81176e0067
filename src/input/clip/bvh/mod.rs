//! Biovision motion capture.

mod parse;
#[cfg(test)]
mod tests;

use super::Clip;
use super::retarget::{self, SourceTake};
use crate::avatar::rig::{Node, Rig};
use crate::base::error::Result;
use crate::base::files::{self, MIB};
use parse::{BvhFile, BvhJoint};
use std::path::Path;

/// The largest BVH file.
const MAX_BVH_BYTES: u64 = 256 * MIB;

pub(super) fn load(path: &Path) -> Result<Clip> {
    from_text(&files::read_text(path, MAX_BVH_BYTES)?).map_err(|error| error.within(path.display()))
}

fn from_text(text: &str) -> Result<Clip> {
    let capture = BvhFile::parse(text)?;
    let node = |joint: &BvhJoint| Node { name: joint.name.clone(), parent: joint.parent, ..Node::default() };
    retarget::clip(&SourceTake {
        skeleton: &Rig { nodes: capture.joints.iter().map(node).collect(), ..Rig::default() },
        sliding: (0..capture.joints.len()).filter(|&joint| capture.joints[joint].moves()).collect(),
        times: (0..capture.frames).map(|frame| frame as f64 * capture.frame_time).collect(),
        pose: &|frame| capture.pose(Some(frame)),
        stated: Vec::new(),
        unturned: capture.pose(None),
        places: ["HIERARCHY", "MOTION"],
    })
}

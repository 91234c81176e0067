//! The positions file of vrm-conformance: world positions of each spring's joints, and nothing else.

use super::grid::in_order;
use crate::base::error::{At, Error, Result};
use crate::base::files;
use crate::base::table::MAX_ROWS;
use crate::base::text::tally;
use crate::trajectories::{Bone, Trajectory};
use glam::Vec3;
use serde::Deserialize;
use std::io::{BufReader, Read};

/// The largest positions file, once decompressed.
const MAX_POSITIONS_BYTES: u64 = 512 * files::MIB;

#[derive(Deserialize)]
struct ReportedFrame {
    frame_index: u32,
    timestamp_seconds: f64,
    springs: Vec<ReportedSpring>,
}

#[derive(Deserialize)]
struct ReportedSpring {
    name: Option<String>,
    joint_positions: Vec<Position>,
}

/// JSON has no NaN, so its writers put `null` in the place of one.
#[derive(Clone, Copy, Deserialize)]
#[serde(from = "[Option<f32>; 3]")]
struct Position(Vec3);

impl From<[Option<f32>; 3]> for Position {
    fn from(parts: [Option<f32>; 3]) -> Self {
        Self(parts.map(|part| part.unwrap_or(f32::NAN)).into())
    }
}

/// Whether a file that starts so is JSON, rather than a CSV whose title is in brackets.
pub(super) fn opens(start: &[u8]) -> bool {
    let mut marks = BufReader::new(files::decode(start)).bytes().flatten().filter(|byte| !byte.is_ascii_whitespace());
    matches!((marks.next(), marks.next()), (Some(b'['), None | Some(b'{' | b']' | b'[')) | (Some(b'{'), _))
}

pub(super) fn read(bytes: impl Read) -> Result<Trajectory> {
    let mut text = BufReader::new(files::decode(bytes).take(MAX_POSITIONS_BYTES));
    let parsed = serde_json::from_reader(&mut text);
    if text.get_ref().limit() == 0 {
        return Err(Error::input("positions", format!("the limit is {} MiB", MAX_POSITIONS_BYTES / files::MIB)));
    }
    let mut frames: Vec<ReportedFrame> = parsed.at("not vrm-conformance's list of frames")?;
    frames.sort_by_key(|frame| frame.frame_index);
    let place = |frame: &ReportedFrame| format!("frame_index {}", frame.frame_index);
    if let Some(pair) = frames.windows(2).find(|pair| pair[0].frame_index == pair[1].frame_index) {
        return Err(Error::input(place(&pair[1]), "the frame is repeated"));
    }
    let mut trajectory = Trajectory {
        bones: frames.first().map(|first| bones(&first.springs)).unwrap_or_default(),
        frames: frames.iter().map(|frame| frame.frame_index).collect(),
        times: frames.iter().map(|frame| frame.timestamp_seconds).collect(),
        ..Trajectory::default()
    };
    in_order(&trajectory.frames, &trajectory.times)
        .map_err(|(index, cause)| Error::input(place(&frames[index]), cause))?;
    match trajectory.bones.len().saturating_mul(frames.len()) {
        0 => return Err(Error::input("positions", "the first frame has none")),
        rows if rows > MAX_ROWS => return Err(Error::input("positions", format!("the limit is {MAX_ROWS}"))),
        _ => {}
    }
    for frame in &frames {
        let mut springs = 0..frame.springs.len().max(frames[0].springs.len());
        if let Some(index) = springs.find(|&index| layout(frame, index) != layout(&frames[0], index)) {
            let [here, first] = [frame, &frames[0]].map(|frame| match layout(frame, index) {
                Some((name, joints)) => format!("{name:?} with {joints} joints"),
                None => "missing".into(),
            });
            let cause = format!("springs[{index}] is {here}, but at {} it is {first}", place(&frames[0]));
            return Err(Error::input(place(frame), cause));
        }
        for joints in frame.springs.iter().map(|spring| &spring.joint_positions) {
            trajectory.world.extend(joints.iter().map(|joint| joint.0));
            // A first joint's parent is not in the file, so it stands for its own.
            trajectory.parent.extend((0..joints.len()).map(|joint| joints[joint.saturating_sub(1)].0));
        }
    }
    Ok(trajectory)
}

/// A spring's name, and how many joints it has.
fn layout(frame: &ReportedFrame, spring: usize) -> Option<(&str, usize)> {
    frame.springs.get(spring).map(|spring| (spring.name.as_deref().unwrap_or_default(), spring.joint_positions.len()))
}

/// Joints are labelled `<spring>_<index>`, as those of a rig built in a script are.
fn bones(springs: &[ReportedSpring]) -> Vec<Bone> {
    let uses = tally(springs.iter().map(|spring| &spring.name));
    let mut bones = Vec::new();
    for (index, spring) in springs.iter().enumerate() {
        let chain = match spring.name.as_deref().unwrap_or_default() {
            name if !name.is_empty() && uses[&spring.name] == 1 => name.to_owned(),
            name => format!("{name}#{index}"),
        };
        for joint in 0..spring.joint_positions.len() {
            let (label, parent) = (format!("{chain}_{joint}"), (joint > 0).then(|| bones.len() - 1));
            bones.push(Bone { label, parent, previous: parent, chain: Some(chain.clone()), ..Bone::default() });
        }
    }
    bones
}

//! The text of a BVH file, and the poses that it describes.

use crate::base::error::{Error, Result};
use crate::input::clip::retarget::{MAX_TAKE_SAMPLES, Placed};
use glam::{DQuat, DVec3};
use std::fmt::Display;

/// The most joints in a BVH skeleton, end sites included.
const MAX_BVH_JOINTS: usize = 2_000;

#[derive(Clone, Copy, PartialEq)]
enum BvhChannel {
    Position(usize),
    Rotation(usize),
}

/// A joint, or an end site, which has no name.
#[derive(Default)]
pub(super) struct BvhJoint {
    pub name: String,
    /// Always an earlier joint.
    pub parent: Option<usize>,
    offset: DVec3,
    /// Each with its column in a frame's row.
    channels: Vec<(BvhChannel, usize)>,
}

impl BvhJoint {
    pub fn moves(&self) -> bool {
        self.channels.iter().any(|(channel, _)| matches!(channel, BvhChannel::Position(_)))
    }
}

#[derive(Default)]
pub(super) struct BvhFile {
    pub joints: Vec<BvhJoint>,
    /// At least one.
    pub frames: usize,
    pub frame_time: f64,
    columns: usize,
    values: Vec<f32>,
}

impl BvhFile {
    pub fn parse(text: &str) -> Result<Self> {
        let mut words = Words { rest: text, line: 1 };
        let mut capture = Self::default();
        words.expect("HIERARCHY")?;
        capture.hierarchy(&mut words)?;
        capture.motion(&mut words)?;
        Ok(capture)
    }

    fn hierarchy(&mut self, words: &mut Words) -> Result<()> {
        let mut open: Option<usize> = None;
        loop {
            let word = words.next();
            match (word.to_ascii_uppercase().as_str(), open) {
                ("ROOT", None) | ("JOINT" | "END", Some(_)) if self.joints.len() == MAX_BVH_JOINTS => {
                    return Err(words.error(format!("there are more than {MAX_BVH_JOINTS} joints, which is the limit")));
                }
                (kind @ "ROOT", None) | (kind @ ("JOINT" | "END"), Some(_)) => {
                    let name = words.name();
                    words.expect("{")?;
                    let name = if kind == "END" { String::new() } else { name.into() };
                    self.joints.push(BvhJoint { name, parent: open, ..BvhJoint::default() });
                    open = Some(self.joints.len() - 1);
                }
                ("OFFSET", Some(joint)) => {
                    self.joints[joint].offset = DVec3::new(words.number()?, words.number()?, words.number()?)
                }
                ("CHANNELS", Some(joint)) => {
                    for _ in 0..words.count()? {
                        self.joints[joint].channels.push((words.channel()?, self.columns));
                        self.columns += 1;
                    }
                }
                ("}", Some(joint)) => open = self.joints[joint].parent,
                ("MOTION", None) if self.columns > 0 => return Ok(()),
                (_, Some(_)) => return Err(words.expected("OFFSET, CHANNELS, JOINT, End Site or }", word)),
                (_, None) => return Err(words.expected("a ROOT with channels, then MOTION", word)),
            }
        }
    }

    fn motion(&mut self, words: &mut Words) -> Result<()> {
        words.expect("Frames")?;
        self.frames = words.count()?;
        if self.frames == 0 {
            return Err(words.error("there are no frames"));
        }
        if self.frames > MAX_TAKE_SAMPLES / self.joints.len() {
            return Err(words.error(format!("joints times frames is above {MAX_TAKE_SAMPLES}, which is the limit")));
        }
        words.expect("Frame")?;
        words.expect("Time")?;
        self.frame_time = words.number()?;
        if self.frame_time <= 0.0 {
            return Err(words.error("the frame time must be above zero"));
        }
        let mut rows = 0;
        while words.skip_blanks() {
            let mut row = Words { rest: words.rest_of_line(), line: words.line };
            let mut count = 0;
            while row.skip_blanks() {
                self.values.push(row.number()? as f32);
                count += 1;
            }
            if count != self.columns {
                return Err(
                    row.error(format!("the frame has {count} values, and the hierarchy {} channels", self.columns))
                );
            }
            rows += 1;
        }
        if rows != self.frames {
            return Err(words.error(format!("the file ends after {rows} frames, but `Frames:` says {}", self.frames)));
        }
        Ok(())
    }

    /// Every joint on `frame` or, for `None`, with no channel applied. A position channel replaces the offset.
    pub fn pose(&self, frame: Option<usize>) -> Vec<Placed> {
        let mut pose: Vec<Placed> = Vec::with_capacity(self.joints.len());
        for joint in &self.joints {
            let (mut offset, mut turn) = (joint.offset, DQuat::IDENTITY);
            for &(channel, column) in &joint.channels {
                let Some(frame) = frame else { break };
                let value = f64::from(self.values[frame * self.columns + column]);
                match channel {
                    BvhChannel::Position(axis) => offset[axis] = value,
                    BvhChannel::Rotation(axis) => turn *= DQuat::from_axis_angle(DVec3::AXES[axis], value.to_radians()),
                }
            }
            let parent = joint.parent.map_or_else(Placed::default, |parent| pose[parent]);
            pose.push(Placed {
                position: parent.position + parent.rotation * offset,
                rotation: parent.rotation * turn,
            });
        }
        pose
    }
}

/// A cursor over words, which knows its line.
struct Words<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Words<'a> {
    fn take(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Whether anything follows the blanks. The colon of `Frames:` counts as one.
    fn skip_blanks(&mut self) -> bool {
        let blanks = self.take(|c| !c.is_whitespace() && c != ':');
        if !self.rest.is_empty() {
            self.line += blanks.matches(['\n', '\r']).count() - blanks.matches("\r\n").count();
        }
        !self.rest.is_empty()
    }

    fn next(&mut self) -> &'a str {
        self.skip_blanks();
        self.take(|c| c.is_whitespace() || c == ':')
    }

    fn rest_of_line(&mut self) -> &'a str {
        self.take(|c| matches!(c, '\n' | '\r'))
    }

    /// A joint's name, which may hold spaces and colons.
    fn name(&mut self) -> &'a str {
        self.take(|c| matches!(c, '\n' | '\r' | '{')).trim()
    }

    fn error(&self, cause: impl Display) -> Error {
        Error::input(format!("line {}", self.line), cause)
    }

    fn expected(&self, what: &str, found: &str) -> Error {
        match found {
            "" => self.error(format!("expected {what}, but the file is truncated")),
            _ => self.error(format!(
                "expected {what}, found `{}`",
                found.chars().take(40).collect::<String>().escape_debug()
            )),
        }
    }

    fn parsed<T>(&mut self, what: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let word = self.next();
        parse(word).ok_or_else(|| self.expected(what, word))
    }

    fn expect(&mut self, keyword: &str) -> Result<()> {
        self.parsed(keyword, |word| word.eq_ignore_ascii_case(keyword).then_some(()))
    }

    fn number(&mut self) -> Result<f64> {
        let finite = |word: &str| word.parse().ok().filter(|&number: &f64| (number as f32).is_finite());
        self.parsed("a finite number such as -1.25", finite)
    }

    fn count(&mut self) -> Result<usize> {
        self.parsed("a whole number", |word| word.parse().ok())
    }

    fn channel(&mut self) -> Result<BvhChannel> {
        self.parsed("a channel such as Xposition or Zrotation", |word| {
            let word = word.to_ascii_lowercase();
            let (axis, kind) = word.split_at_checked(1)?;
            let axis = "xyz".find(axis)?;
            match kind {
                "position" => Some(BvhChannel::Position(axis)),
                "rotation" => Some(BvhChannel::Rotation(axis)),
                _ => None,
            }
        })
    }
}

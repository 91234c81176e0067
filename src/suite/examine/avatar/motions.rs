//! The six motions.

use super::survey::Survey;
use crate::avatar::rig::{HumanBone, Transform};
use crate::base::error::Result;
use crate::input::clip;
use crate::sim::plan::{Action, Actor, ClipPlay, Clock, Event, Plan};
use glam::DVec3;
use std::path::Path;

pub(super) const FPS: f64 = 60.0;
/// How long the avatar stands still after a jump or a turn, in seconds.
pub(super) const HOLD_S: f64 = 3.0;
const TELEPORT_M: f64 = 3.0;
/// The frames of the teleport that is followed by a reset, and of the one that is not.
const TELEPORT_FRAMES: [u32; 2] = [10, 40];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StandardMotion {
    Stand,
    Walk,
    Run,
    Jump,
    Turn,
    Teleport,
}

impl StandardMotion {
    pub const ALL: [Self; 6] = [Self::Stand, Self::Walk, Self::Run, Self::Jump, Self::Turn, Self::Teleport];

    pub fn name(self) -> &'static str {
        ["stand", "walk", "run", "jump", "turn", "teleport"][self as usize]
    }

    /// The motion of `standing`. A clip's hips are played on the root of a rig that has no humanoid.
    pub fn plan(self, standing: &Actor, survey: &Survey) -> Result<Plan> {
        let (seconds, speed) = match self {
            Self::Stand => (HOLD_S, 0.0),
            Self::Walk => (3.0, 1.2),
            Self::Run => (3.0, 3.0),
            Self::Jump => (1.5 + HOLD_S, 0.0),
            Self::Turn => (2.5 + HOLD_S, 0.0),
            Self::Teleport => (1.5, 0.0),
        };
        let mut plan = Plan::new(standing.clone(), Clock::Steady { fps: FPS, steps: (seconds * FPS) as u32 });
        if self == Self::Teleport {
            let jump = |frame| Event {
                frame,
                action: Action::Teleport { actor: 0, by: DVec3::X * TELEPORT_M * survey.size() },
            };
            let reset = Event { frame: TELEPORT_FRAMES[0], action: Action::Reset { actor: None } };
            plan.events = vec![jump(TELEPORT_FRAMES[0]), reset, jump(TELEPORT_FRAMES[1])];
        } else if self != Self::Stand {
            let clip = clip::named(&format!("builtin:{}", self.name()), Path::new(""))?;
            let play = ClipPlay { looped: speed > 0.0, ..ClipPlay::new(clip) };
            let has_humanoid = survey.hips_height().is_some();
            let root = |time: f64| {
                let body = if has_humanoid { Transform::IDENTITY } else { hips(&play, time) };
                Transform { translation: body.translation + DVec3::Z * speed * survey.size() * travelled(time), ..body }
            };
            plan.actors[0].root = plan.clock.times().into_iter().map(root).collect();
            plan.actors[0].clip = has_humanoid.then_some(play);
        }
        Ok(plan)
    }
}

/// The distance covered by `time` at a speed that rises evenly to 1 in the first half second.
fn travelled(time: f64) -> f64 {
    if time < 0.5 { time * time } else { time - 0.25 }
}

fn hips(play: &ClipPlay, time: f64) -> Transform {
    let (clip, time) = (&play.clip, play.clip_time(time));
    let position = clip.hips.as_ref().and_then(|keys| keys.sample(time, DVec3::lerp));
    let rotation = clip.rotations.get(&HumanBone::Hips).and_then(|keys| keys.sample(time, |a, b, t| a.slerp(b, t)));
    Transform {
        rotation: rotation.unwrap_or_default(),
        ..Transform::at(position.map_or(DVec3::ZERO, |at| at - DVec3::Y))
    }
}

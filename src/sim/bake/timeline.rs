//! What the solver does on each frame: substeps, resets, pauses and warm-ups.

use super::islands::Layout;
use super::scene::Assembly;
use super::teleports::Anchor;
use super::world::{Posed, World};
use crate::base::fault::Fault;
use crate::base::num::{eased, random};
use crate::sim::plan::{Action, Departure, Remedy, RootHistory};
use crate::sim::solver::program::{Step, Substep};
use crate::trajectories::{Reset, Stepping};
use std::time::SystemTime;

/// The rate that `particle`'s constants were tuned at, and that `stale-step-length` never leaves.
pub const TUNED_RATE: f64 = 120.0;
/// Rounding may leave a whole number of substeps this much short.
const SUBSTEP_SLACK: f64 = 1e-6;

/// The pose that a step sees.
#[derive(Clone, Copy, PartialEq)]
pub enum Held {
    /// The one before this frame's.
    Before,
    /// One on the way, with this share of the frame's motion still to come.
    Between { remaining: f64 },
    /// This frame's.
    Current,
}

/// One step, for all groups of actors.
pub struct Beat {
    pub held: Held,
    pub flags: u32,
    /// For each group: whether it is reset instead.
    pub resets: Vec<bool>,
    pub substeps: Vec<Substep>,
    pub rate: f64,
}

impl Beat {
    /// Whether the solver takes note of where things are in it.
    pub fn captures(&self) -> bool {
        !self.substeps.is_empty() || self.flags & Step::CARRY != 0 || self.resets.iter().all(|&reset| reset)
    }
}

pub struct Timeline<'a> {
    scene: &'a Assembly<'a>,
    layout: &'a Layout,
    rate: f64,
    /// Time not yet stepped, in substeps.
    owed: f64,
    settling: u32,
    /// The time stepped at earlier rates, and the substeps since: the wind's phase.
    stepped: (f64, u32),
    paused_until: u32,
    /// How much older than its frame the last pose was, in seconds, if poses come on a tick of their own.
    pose_age: f64,
    anchors: Vec<Anchor>,
}

impl<'a> Timeline<'a> {
    pub fn new(scene: &'a Assembly<'a>, layout: &'a Layout, bind: &Posed) -> Self {
        let settings = &scene.plan.settings;
        Self {
            scene,
            layout,
            rate: settings.substep_rate().unwrap_or(settings.particle.rate),
            owed: 0.0,
            settling: settings.particle.settling,
            stepped: (0.0, 0),
            paused_until: 0,
            pose_age: 0.0,
            anchors: Anchor::all(scene, layout, bind),
        }
    }

    /// The steps that lead to `frame`; never none.
    pub fn beats(&mut self, frame: u32, world: &World) -> (Vec<Beat>, Stepping) {
        let mut resets = vec![frame == 0; self.layout.groups];
        let (mut early, mut late) = (0, 0);
        for action in world.actions() {
            match *action {
                Action::Reset { actor: Some(actor) } => resets[self.layout.group_of[actor]] = true,
                Action::Reset { actor: None } => resets.fill(true),
                Action::Pause { frames } => self.paused_until = self.paused_until.max(frame.saturating_add(frames)),
                Action::WarmUp { steps, before_pose } if before_pose || self.scene.has(Fault::WarmUpBeforePose) => {
                    early += steps
                }
                Action::WarmUp { steps, .. } => late += steps,
                Action::SetRate { hz } => {
                    self.stepped = (self.stepped_s(), 0);
                    (self.owed, self.rate) = (self.owed * hz / self.rate, hz);
                }
                _ => {}
            }
        }
        let mut beats = Vec::new();
        if frame == 0 && early > 0 {
            let at_rest = std::mem::replace(&mut resets, vec![false; self.layout.groups]);
            beats.push(Beat { resets: at_rest, ..self.beat(Held::Before, Vec::new()) });
        }
        self.warm_up(frame, Held::Before, early, &mut beats);
        let seconds = self.seconds_posed(frame, world.time);
        let (main, mut stepping) = self.main_beat(frame, world, seconds, resets);
        let is_stale = self.scene.has(Fault::SpringsSeeLastPose) && !main.resets.contains(&true);
        match main.substeps.is_empty() {
            false if self.is_fixed() => beats.extend(self.interpolated(&main, seconds, is_stale)),
            false if is_stale => {
                beats.extend([Beat { held: Held::Before, ..main }, self.beat(Held::Current, Vec::new())]);
            }
            _ => beats.push(main),
        }
        self.warm_up(frame, Held::Current, late, &mut beats);
        stepping.carried_s = self.owed / self.rate + self.pose_age;
        (beats, stepping)
    }

    fn beat(&self, held: Held, substeps: Vec<Substep>) -> Beat {
        Beat { held, flags: 0, resets: vec![false; self.layout.groups], substeps, rate: self.rate }
    }

    fn is_fixed(&self) -> bool {
        self.scene.plan.settings.is_remedied(Remedy::FixedStep)
    }

    fn is_substepped(&self) -> bool {
        self.scene.plan.settings.substep_rate().is_some()
    }

    /// The time from the last frame's pose to this one's.
    fn seconds_posed(&mut self, frame: u32, time: f64) -> f64 {
        let seconds = self.as_measured(self.scene.plan.clock.step_length(frame));
        let Some(hz) = self.scene.plan.settings.pose_rate.filter(|_| self.is_fixed()) else { return seconds };
        let age = time - (time * hz + SUBSTEP_SLACK).floor() / hz;
        (seconds + std::mem::replace(&mut self.pose_age, age) - age).max(0.0)
    }

    /// A step for each of `main`'s substeps, on the pose of its own instant. If time is left over, one more shows this frame's pose.
    fn interpolated(&self, main: &Beat, seconds: f64, is_stale: bool) -> Vec<Beat> {
        let count = main.substeps.len() as f64;
        let span = (seconds * self.rate).min(count + self.owed);
        let step = |(taken, &substep): (u32, &Substep)| {
            let held = match (count - f64::from(taken) + self.owed) / span {
                _ if is_stale => Held::Before,
                remaining if remaining > 0.0 => Held::Between { remaining: remaining.min(1.0) },
                _ => Held::Current,
            };
            self.beat(held, vec![substep])
        };
        let mut beats: Vec<Beat> = (1..).zip(&main.substeps).map(step).collect();
        if beats.last().is_some_and(|last| last.held != Held::Current) {
            beats.push(self.beat(Held::Current, Vec::new()));
        }
        beats.iter_mut().for_each(|beat| beat.resets.clone_from(&main.resets));
        beats.iter_mut().skip(1).for_each(|beat| beat.flags = Step::CONTINUES);
        beats
    }

    fn main_beat(&mut self, frame: u32, world: &World, seconds: f64, resets: Vec<bool>) -> (Beat, Stepping) {
        let frame_s = self.scene.plan.clock.step_length(frame);
        let reset = (frame > 0 && resets.contains(&true)).then_some(Reset::Asked);
        let paused = frame > 0 && frame < self.paused_until;
        let mut stepping = Stepping { frame_s, paused, reset, ..Stepping::default() };
        let mut beat = Beat { resets, ..self.beat(Held::Current, Vec::new()) };
        let mut count = match self.is_substepped() {
            _ if paused || self.scene.has(Fault::PhysicsOff) => 0,
            true => self.substeps_due(seconds, &mut stepping),
            false => u32::from(seconds > 0.0 || self.scene.departs(Departure::StepsWithoutTime)),
        };
        for anchor in self.anchors.iter().filter(|_| count > 0) {
            if anchor.has_jumped(world) && !beat.resets[anchor.group] {
                (beat.resets[anchor.group], stepping.reset) = (true, Some(Reset::Detected));
            }
        }
        if beat.resets.iter().all(|&reset| reset) {
            (count, self.owed, stepping.dropped_s) = (0, 0.0, 0.0);
        }
        if paused && !self.scene.has(Fault::PauseLeavesTails) {
            beat.flags = Step::CARRY;
        }
        let per_frame = self.scene.has(Fault::SettlingOutlivesWarmUp);
        beat.substeps = (1..=count).map(|k| self.substep(seconds, k, count, !per_frame || k == 1)).collect();
        (stepping.substeps, stepping.substep_s) = (count, self.force_seconds(seconds));
        for anchor in self.anchors.iter_mut().filter(|anchor| beat.captures() || beat.resets[anchor.group]) {
            anchor.see(world);
        }
        (beat, stepping)
    }

    /// A frame's length as the solver is told it.
    fn as_measured(&self, seconds: f64) -> f64 {
        if !self.scene.has(Fault::WallClockStep) {
            return seconds;
        }
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        seconds * (0.9 + 0.2 * random::unit(now.as_secs(), now.subsec_nanos().into(), "clock"))
    }

    fn substeps_due(&mut self, seconds: f64, stepping: &mut Stepping) -> u32 {
        let most = self.scene.plan.settings.particle.most_substeps(self.rate);
        self.owed += seconds * self.rate;
        let count = (self.owed + SUBSTEP_SLACK).floor().min(most);
        let left = if self.owed - count < SUBSTEP_SLACK { 0.0 } else { self.owed - count };
        self.owed = left.min(1.0);
        stepping.dropped_s = (left - self.owed) / self.rate;
        count as u32
    }

    fn warm_up(&mut self, frame: u32, held: Held, steps: u32, beats: &mut Vec<Beat>) {
        if steps == 0 || self.scene.has(Fault::PhysicsOff) {
            return;
        }
        let clock = &self.scene.plan.clock;
        let seconds = if clock.steps() == 0 { 1.0 / 60.0 } else { clock.step_length(frame.max(1)) };
        let steps = if self.is_fixed() { (f64::from(steps) * seconds * self.rate).ceil() as u32 } else { steps };
        for step in 1..=steps {
            let substep = self.substep(seconds, 1, 1, !self.scene.has(Fault::SettlingOutlivesWarmUp));
            let flags = if self.scene.traits.substepped && step == steps { Step::STILL } else { 0 };
            beats.push(Beat { flags, ..self.beat(held, vec![substep]) });
        }
        self.owed = 0.0;
    }

    fn stepped_s(&self) -> f64 {
        self.stepped.0 + f64::from(self.stepped.1) / self.rate
    }

    /// The step length that goes into the forces, on a frame of `seconds`.
    fn force_seconds(&self, seconds: f64) -> f64 {
        match self.is_substepped() {
            _ if self.scene.has(Fault::StaleStepLength) => 1.0 / TUNED_RATE,
            true => 1.0 / self.rate,
            false => seconds,
        }
    }

    /// Substep `k` of `count`, from 1.
    fn substep(&mut self, frame_s: f64, k: u32, count: u32, settles: bool) -> Substep {
        let seconds = self.force_seconds(frame_s);
        if !self.scene.traits.substepped {
            return Substep { seconds: seconds as f32, ..Substep::default() };
        }
        let (settings, wind) = (&self.scene.plan.settings.particle, self.scene.plan.settings.wind.unwrap_or_default());
        self.stepped.1 += 1;
        self.settling = self.settling.saturating_sub(u32::from(settles));
        let (counter, phase) = (f64::from(self.settling), wind.frequency * (wind.phase + self.stepped_s()));
        let settling = eased(counter / 30.0);
        let gust = 0.85 + 0.15 * libm::sin(0.5 * phase) + 0.045 * libm::sin(1.3 * phase);
        let remaining =
            |k: u32| if settings.interpolate || k == 0 { f64::from(count - k) / f64::from(count) } else { 0.0 };
        Substep {
            gust: (wind.direction.normalize_or_zero() * gust).as_vec3().to_array(),
            wind: wind.amplitude as f32,
            seconds: seconds as f32,
            force_scale: if settings.later_force_law { seconds } else { seconds * seconds } as f32,
            gravity_scale: if settings.later_force_law { 1.0 } else { settings.gravity * (1.0 + 4.0 * settling) }
                as f32,
            drag_scale: (settings.drag_multiplier * (1.0 - 0.7 * settling)) as f32,
            stiffness_scale: (0.15 * (1.0 - eased(counter / 60.0))) as f32,
            compensation: f32::from(settings.inertia_compensation && self.settling == 0),
            remaining: remaining(k) as f32,
            history: remaining(if settings.root_history == RootHistory::Substep { k - 1 } else { 0 }) as f32,
        }
    }
}

//! The bones and frames that a check looks at, and the reasons for which it stops before it has a figure.

use crate::base::error::{At, Error, Result, nearest};
use crate::base::verdict::Unit;
use crate::base::verdict::{Annotation, NOT_FINITE, Status, Verdict};
use crate::sim::plan::Plan;
use crate::trajectories::{Bone, Particle, Trajectory};
use glam::DVec3;
use rayon::prelude::*;
use regex::Regex;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Files round their times, so two that differ by less than this, in seconds, are the same.
pub(super) const SAME_TIME: f64 = 1e-6;

/// The samples that one thread takes at a time.
const PART_SAMPLES: usize = 1 << 16;

/// Which bones and frames; all of them by default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// A regex, matched anywhere in a bone's label.
    pub bones: Option<String>,
    /// A regex, matched anywhere in the name of a bone's chain.
    pub chains: Option<String>,
    /// A half-open window of frame numbers.
    pub frames: Option<[u32; 2]>,
    /// A half-open window of time, in place of `frames`.
    pub seconds: Option<[f64; 2]>,
}

impl Selection {
    /// The rows that it selects. To select none is an error.
    pub fn rows(&self, bones: &[Bone]) -> Result<Vec<usize>> {
        let labels = bones.iter().map(|bone| bone.label.as_str());
        let chains = bones.iter().map(|bone| bone.chain.as_deref().unwrap_or_default());
        let mut rows = matching("bones", self.bones.as_deref(), labels)?;
        let in_chains = matching("chains", self.chains.as_deref(), chains)?;
        rows.retain(|row| in_chains.binary_search(row).is_ok());
        match (rows.is_empty(), bones.is_empty()) {
            (false, _) => Ok(rows),
            (true, true) => Err(Error::input("bones", "the run has no bones")),
            (true, false) => Err(Error::input("bones", "no bone matches both `bones` and `chains`")),
        }
    }

    /// The positions, among the recorded `frames` and their `times`, that lie in its window.
    pub fn window(&self, frames: &[u32], times: &[f64]) -> Result<Range<usize>> {
        let frame = |edge| frames.partition_point(|&frame| frame < edge);
        let time = |edge: f64| times.partition_point(|&time| time < edge - SAME_TIME);
        match (self.frames, self.seconds) {
            (None, None) => Ok(0..frames.len()),
            (Some([from, to]), None) if from <= to => Ok(frame(from)..frame(to)),
            (None, Some([from, to])) if from <= to => Ok(time(from)..time(to)),
            (Some(_), Some(_)) => Err(Error::input("frames", "give `frames` or `seconds`, not both")),
            (Some(_), None) => Err(Error::input("frames", "the window ends before it starts")),
            (None, Some(_)) => Err(Error::input("seconds", "the window ends before it starts")),
        }
    }
}

/// The positions of the `names` that the option `key` matches; all of them without a pattern.
pub(crate) fn matching<'a>(
    key: &str,
    pattern: Option<&str>,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<Vec<usize>> {
    let Some(pattern) = pattern else { return Ok((0..names.count()).collect()) };
    let regex = Regex::new(pattern).at(key)?;
    let found: Vec<usize> =
        names.clone().enumerate().filter(|(_, name)| regex.is_match(name)).map(|(at, _)| at).collect();
    if found.is_empty() {
        let hint = nearest(pattern, names.filter(|name| !name.is_empty()));
        let hint = hint.map(|name| format!("; the nearest is `{name}`")).unwrap_or_default();
        return Err(Error::input(key, format!("`{pattern}` matches nothing{hint}")));
    }
    Ok(found)
}

/// Which of a bone's two positions is meant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Points {
    /// The node, which is what a viewer sees.
    #[default]
    Nodes,
    /// The solver's own point.
    Particles,
}

/// A verdict, or why there is no figure to give one on.
pub type Judged<T = Verdict> = std::result::Result<T, Halt>;

/// Why a check stopped early.
pub enum Halt {
    Mistake(Error),
    Ended(Box<Verdict>),
}

impl Halt {
    pub fn mistake(key: &str, cause: impl std::fmt::Display) -> Self {
        Self::Mistake(Error::input(key, cause))
    }

    pub fn not_run(reason: impl Into<String>) -> Self {
        Verdict::new("", Status::NotRun, reason).into()
    }

    pub fn not_exercised(reason: impl Into<String>) -> Self {
        Verdict::new("", Status::NotExercised, reason).into()
    }

    /// A failure for want of rows, which no `known_failure` excuses.
    pub fn no_rows(reason: impl Into<String>) -> Self {
        Verdict::new("", Status::Fail, reason).with_figure(crate::base::verdict::ROWS_JUDGED, 0.0).into()
    }

    /// The same, with `words` before a verdict's sentence.
    pub fn prefixed(mut self, words: &str) -> Self {
        if let Self::Ended(verdict) = &mut self {
            verdict.detail.insert_str(0, words);
        }
        self
    }

    /// As an error about `key`, where there is no verdict to give.
    pub fn refusal(self, key: &str) -> Error {
        self.verdict().map_or_else(|error| error, |verdict| Error::input(key, verdict.detail))
    }

    pub fn verdict(self) -> Result<Verdict> {
        match self {
            Self::Mistake(error) => Err(error),
            Self::Ended(verdict) => Ok(*verdict),
        }
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Mistake(error)
    }
}

impl From<Verdict> for Halt {
    fn from(verdict: Verdict) -> Self {
        Self::Ended(Box::new(verdict))
    }
}

/// An optional channel, or `not_run`.
pub(super) fn channel<'a, T>(channel: &'a Option<T>, name: &str) -> Judged<&'a T> {
    channel.as_ref().ok_or_else(|| Halt::not_run(format!("the trajectory does not record {name}")))
}

/// A selection resolved against a run. A *bone* is a row, and an *index* a position among the recorded frames.
#[derive(Clone)]
pub struct Scope<'a> {
    pub run: &'a Trajectory,
    pub reference: Option<&'a Trajectory>,
    /// What was run; `None` for a trajectory that was read.
    pub plan: Option<&'a Plan>,
    pub selection: &'a Selection,
    pub bones: Vec<usize>,
    pub window: Range<usize>,
    /// Where set, [`Scope::position`] reads these in place of the nodes.
    pub particles: Option<&'a [Particle]>,
}

impl<'a> Scope<'a> {
    pub fn new(run: &'a Trajectory, selection: &'a Selection) -> Result<Self> {
        let (bones, window) = (selection.rows(&run.bones)?, selection.window(&run.frames, &run.times)?);
        Ok(Self { run, reference: None, plan: None, selection, bones, window, particles: None })
    }

    /// The same scope, with positions taken from `points`.
    pub fn on(&self, points: Points) -> Judged<Self> {
        let particles = match points {
            Points::Nodes => None,
            Points::Particles => Some(channel(&self.run.particles, "particles")?.as_slice()),
        };
        Ok(Self { particles, ..self.clone() })
    }

    /// The same scope or, if the script gave no window, its last `frames` frames.
    pub fn or_last(&self, frames: usize) -> Self {
        let given = self.selection.frames.is_some() || self.selection.seconds.is_some();
        let start = if given { self.window.start } else { self.window.end - frames.clamp(1, self.window.len()) };
        Self { window: start..self.window.end, ..self.clone() }
    }

    /// How far the bone moved since the last recorded frame.
    pub fn step(&self, index: usize, bone: usize) -> Option<f64> {
        Some(self.position(index, bone).distance(self.position(index.checked_sub(1)?, bone)))
    }

    /// The frames that have a warm-up.
    pub fn warm_ups(&self) -> impl Iterator<Item = u32> {
        self.run.marks.iter().filter(|mark| mark.label == "warm-up").map(|mark| mark.frame)
    }

    fn is_warmed_up_on(&self, index: usize) -> bool {
        self.warm_ups().any(|frame| frame == self.run.frames[index])
    }

    /// Why no check could fail, if the springs took no step in the whole run.
    pub fn idle_without_steps(&self) -> Option<String> {
        let Trajectory { frames, times, engine, .. } = self.run;
        // Another engine need not say how many substeps it took.
        let counts_substeps = self.plan.is_some() && engine.is_none();
        let stepped = |index: usize| match counts_substeps {
            true => self.run.has_substeps(index),
            false => index > 0 && self.run.is_stepped(index) && times[index] > times[index - 1],
        };
        (!(0..frames.len()).any(|index| stepped(index) || self.is_warmed_up_on(index)))
            .then(|| "the springs took no step in this run".into())
    }

    /// Why a figure that is measured from the rigid pose is zero, if the window holds only the start of our own run.
    pub fn idle_at_the_start(&self) -> Option<String> {
        let is_ours = self.plan.is_some() && self.run.engine.is_none();
        (is_ours && self.window == (0..1) && !self.is_warmed_up_on(0))
            .then(|| "the window holds frame 0 alone, on which every bone is at its rigid position".into())
    }

    /// Why a comparison could not fail, if the other run is this very one.
    pub fn idle_against_itself(&self) -> Option<String> {
        self.reference
            .is_some_and(|other| std::ptr::eq(other, self.run))
            .then(|| "it compares the run with itself".into())
    }

    /// The run to compare with, which the script gives as `key`.
    pub fn reference(&self, key: &str) -> Judged<&'a Trajectory> {
        self.reference.ok_or_else(|| Halt::mistake(key, "give the run to compare with"))
    }

    #[inline]
    pub fn position(&self, index: usize, bone: usize) -> DVec3 {
        let sample = self.run.sample(index, bone);
        self.particles.map_or(self.run.world[sample], |particles| particles[sample].position).as_dvec3()
    }

    #[inline]
    pub fn parent(&self, index: usize, bone: usize) -> DVec3 {
        self.run.parent[self.run.sample(index, bone)].as_dvec3()
    }

    #[inline]
    pub fn rigid(&self, index: usize, bone: usize) -> DVec3 {
        self.run.rigid.get(self.run.sample(index, bone)).map_or(DVec3::NAN, |rigid| rigid.as_dvec3())
    }

    /// `not_run` for a file that has no rigid-follow positions.
    pub fn require_rigid(&self) -> Judged<()> {
        channel(&self.run.rigid.first(), "rigid-follow positions").map(drop)
    }

    /// From where the bone would be if the springs were rigid, to where it is.
    pub fn lag(&self, index: usize, bone: usize) -> DVec3 {
        self.position(index, bone) - self.rigid(index, bone)
    }

    pub fn label(&self, bone: usize) -> &'a str {
        &self.run.bones[bone].label
    }

    /// Every `(index, bone)`, frame by frame.
    pub fn samples(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.window.clone().flat_map(|index| self.bones.iter().map(move |&bone| (index, bone)))
    }

    /// The window in words.
    pub fn span(&self) -> String {
        let frames = &self.run.frames;
        format!("frames {}..{}", frames[self.window.start], u64::from(frames[self.window.end - 1]) + 1)
    }

    /// Whether everything recorded of one sample is finite.
    pub fn is_finite(&self, index: usize, bone: usize) -> bool {
        let (run, sample) = (self.run, self.run.sample(index, bone));
        let particle = run.particles.as_ref().map(|particles| particles[sample]);
        [&run.world, &run.parent, &run.rigid]
            .iter()
            .all(|points| points.get(sample).is_none_or(|point| point.is_finite()))
            && run.rotations.as_ref().is_none_or(|rotations| rotations[sample].is_finite())
            && particle.is_none_or(|particle| particle.position.is_finite() && particle.previous.is_finite())
    }

    /// The first selected sample that is not finite.
    pub fn first_not_finite(&self) -> Option<(usize, usize)> {
        let unknown = self.window.start.max(self.run.finite.0).min(self.window.end)..self.window.end;
        // Unless few bones are selected, it is quicker to clear whole frames.
        let is_wide = 8 * self.bones.len() > self.run.bones.len();
        let first_in = |part: &Self| match is_wide && self.run.is_finite_on(part.window.clone()) {
            true => None,
            false => part.samples().find(|&(index, bone)| !self.is_finite(index, bone)),
        };
        Self { window: unknown, ..self.clone() }.in_parts(first_in).into_iter().flatten().next()
    }

    /// `work` on consecutive parts of the window, on the thread pool if it is long enough for that to pay.
    pub fn in_parts<T: Send>(&self, work: impl Fn(&Self) -> T + Sync) -> Vec<T> {
        let frames = PART_SAMPLES.div_ceil(self.bones.len().max(1));
        if self.window.len() <= 2 * frames {
            return vec![work(self)];
        }
        let part = |start: usize| work(&Self { window: start..self.window.end.min(start + frames), ..self.clone() });
        self.window.clone().into_par_iter().step_by(frames).map(part).collect()
    }

    /// Fails on a non-finite value among the selected samples.
    pub fn require_finite(&self) -> Judged<()> {
        match self.first_not_finite() {
            Some((index, bone)) => Err(self.not_finite(index, bone, "").into()),
            None => Ok(()),
        }
    }

    /// Fails on an empty window.
    pub fn require_frames(&self) -> Judged<()> {
        if !self.window.is_empty() {
            return Ok(());
        }
        self.require_whole_run()?;
        Err(Halt::no_rows(match (self.run.frames.first(), self.run.frames.last()) {
            (Some(first), Some(last)) => format!("the window holds no frame; the run has frames {first} to {last}"),
            _ => "the run has no frames".into(),
        }))
    }

    /// Fails if a non-finite value, in whichever bone, ended the run before the window did.
    pub fn require_whole_run(&self) -> Judged<()> {
        let Some(last) = self.run.frames.len().checked_sub(1) else { return Ok(()) };
        let goes_on = match (self.selection.frames, self.selection.seconds) {
            (Some([_, to]), _) => to.saturating_sub(1) > self.run.frames[last],
            (_, Some([_, to])) => to > self.run.times[last],
            // A solver stops there; a file that ends there may just be complete.
            _ => self.run.stepping.is_some(),
        };
        match (0..self.run.bones.len()).find(|&bone| goes_on && !self.is_finite(last, bone)) {
            Some(bone) => Err(self.not_finite(last, bone, ", which ended the run").into()),
            None => Ok(()),
        }
    }

    /// The failure for a non-finite sample.
    pub fn not_finite(&self, index: usize, bone: usize, sequel: &str) -> Verdict {
        let (label, frame) = (self.label(bone), self.run.frames[index]);
        let mut plot =
            self.plot("lag distance", Unit::Length, &[bone], |index, bone| Some(self.lag(index, bone).length()));
        plot.annotations.push(Annotation::Event { x: self.run.times[index], label: "not finite".into() });
        let verdict = Verdict::new("", Status::Fail, format!("{label} is not finite on frame {frame}{sequel}"));
        Verdict { bone: Some(label.into()), frame: Some(frame), plot: Some(plot), ..verdict }
            .with_figure(NOT_FINITE, 1.0)
    }
}

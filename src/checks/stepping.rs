//! Invariants on the solver's own bookkeeping, which node positions do not show.

use super::Verdict;
use super::scope::{Halt, Judged, Scope, channel};
use super::spec::{Invariant, options};
use super::state::has_substeps;
use crate::base::verdict::{Bounds, Unit, amount};
use crate::trajectories::{BoneKind, Reset};

/// A root that moves no more than this in a frame, in metres, is still.
const STILL: f64 = 1e-5;

/// `scope` cut down to the first nodes of chains that no other chain carries.
fn animated_roots<'a>(scope: &Scope<'a>) -> Judged<Scope<'a>> {
    scope.require_rigid()?;
    let is_root = |&row: &usize| {
        let bone = &scope.run.bones[row];
        let first = bone.kind == BoneKind::Spring && bone.previous.is_none() && bone.parent.is_none();
        // A chain may hang from a spring by way of nodes that are not recorded.
        first && scope.window.clone().all(|index| scope.lag(index, row).length() <= STILL)
    };
    let bones: Vec<usize> = scope.bones.iter().copied().filter(is_root).collect();
    if bones.is_empty() {
        return Err(Halt::not_exercised("no selected bone is the animated first node of a chain"));
    }
    Ok(Scope { bones, ..scope.clone() })
}

options! {
    /// Each chain's root particle is where the animation puts it.
    RootsFollowAnimation {
        /// In metres.
        tolerance: f64 = 1e-5,
    }
}

impl Invariant for RootsFollowAnimation {
    fn judge(&self, scope: &Scope) -> Judged {
        let (particles, roots) = (channel(&scope.run.particles, "particles")?, animated_roots(scope)?);
        let error = |index, bone| {
            let particle = particles[scope.run.sample(index, bone)].position.as_dvec3();
            has_substeps(scope, index).then(|| particle.distance(scope.position(index, bone)))
        };
        roots.gauge("root particle error", Unit::Length, error).every(Bounds::at_most(self.tolerance))
    }
}

options! {
    /// Each root particle's previous position is its animated position on the last frame.
    RootHistory {
        /// In metres.
        tolerance: f64 = 1e-5,
    }
}

impl Invariant for RootHistory {
    fn judge(&self, scope: &Scope) -> Judged {
        let (particles, roots) = (channel(&scope.run.particles, "particles")?, animated_roots(scope)?);
        let error = |index: usize, bone| {
            // After a frame that was too short for a substep, the history rightly reaches further back.
            let last = index.checked_sub(1).filter(|&last| has_substeps(scope, last) || !scope.run.is_stepped(last))?;
            let previous = particles[scope.run.sample(index, bone)].previous.as_dvec3();
            has_substeps(scope, index).then(|| previous.distance(scope.position(last, bone)))
        };
        let verdict = roots.gauge("root history error", Unit::Length, error).every(Bounds::at_most(self.tolerance))?;
        let moves = |(index, bone)| error(index, bone).and(scope.step(index, bone)).is_some_and(|step| step > STILL);
        Ok(verdict.exercised_if(roots.samples().any(moves), || "no root moved".into()))
    }
}

options! {
    /// The solver repaired nothing on its own: no guard fired, and it took no jump for a teleport.
    NoGuards {
        /// Whether a reset that the solver decided on is allowed.
        allow_resets: bool = false,
    }
}

impl Invariant for NoGuards {
    fn judge(&self, scope: &Scope) -> Judged {
        let (run, guards) = (scope.run, channel(&scope.run.guards, "guard counts")?);
        let stepping = channel(&run.stepping, "substeps")?;
        let fired = |index, bone| guards[run.sample(index, bone)];
        let reset = |index: usize| !self.allow_resets && stepping[index].reset == Some(Reset::Detected);
        let repairs = |index, bone| Some(f64::from(fired(index, bone)) + f64::from(reset(index)));
        let verdict = scope.gauge("repair count", Unit::Count, repairs).every(Bounds::at_most(0.0))?;
        let firings: f64 = scope.samples().map(|(index, bone)| f64::from(fired(index, bone))).sum();
        let resets = scope.window.clone().filter(|&index| reset(index)).count() as f64;
        let mut verdict = Verdict { measured: Some(firings + resets), ..verdict };
        verdict.detail = format!("guards fired {firings} times, and the solver reset itself {resets} times");
        if let Some((index, bone)) = scope.samples().find(|&(index, bone)| repairs(index, bone) > Some(0.0)) {
            (verdict.frame, verdict.bone) = (Some(run.frames[index]), Some(scope.label(bone).into()));
            verdict.detail += &format!(", first at {} on frame {}", scope.label(bone), run.frames[index]);
        }
        Ok(verdict.with_figure("guards", firings).with_figure("resets", resets))
    }
}

options! {
    /// The step lengths that the solver used, with the time that it carries over, add up to each frame's length.
    SubstepsAddUp {
        /// In seconds.
        tolerance: f64 = 1e-6,
    }
}

impl Invariant for SubstepsAddUp {
    fn judge(&self, scope: &Scope) -> Judged {
        let stepping = channel(&scope.run.stepping, "substeps")?;
        if stepping.iter().all(|step| step.substep_s == 0.0) {
            return Err(super::scope::Halt::not_run("the trajectory does not record substeps"));
        }
        let simulated = |index: usize| f64::from(stepping[index].substeps) * stepping[index].substep_s;
        let lost = |index: usize, _| {
            let carried = stepping[index].carried_s - stepping[index.checked_sub(1)?].carried_s;
            scope.run.is_stepped(index).then(|| (stepping[index].frame_s - simulated(index) - carried).abs())
        };
        let frames = Scope { bones: scope.bones[..1].into(), ..scope.clone() };
        let (gauge, bounds) =
            (frames.gauge("time unaccounted for", Unit::Seconds, lost), Bounds::at_most(self.tolerance));
        let mut verdict = gauge.every(bounds)?;
        let (frame, index) =
            verdict.frame.and_then(|frame| Some((frame, scope.run.frame_index(frame)?))).unwrap_or_default();
        let worst = stepping[index];
        let [length, substep, lost, limit] =
            [worst.frame_s, worst.substep_s, verdict.measured.unwrap_or(f64::NAN), self.tolerance]
                .map(|time| amount(time, "s"));
        verdict.detail = format!(
            "frame {frame} lasts {length} and has {} steps of {substep}, which leaves {lost} unaccounted for; the limit is {limit}",
            worst.substeps
        );
        verdict.plot.iter_mut().flat_map(|plot| &mut plot.series).for_each(|series| series.label.clear());
        let extent =
            verdict.extent.take().map(|_| format!("{} of {} frames", gauge.frames_outside(bounds), scope.window.len()));
        Ok(Verdict { bone: None, extent, ..verdict })
    }
}

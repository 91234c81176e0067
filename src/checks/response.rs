//! Invariants on how springs answer a motion, or the lack of one.

use super::Verdict;
use super::curve::dominant_frequency;
use super::gauge::{Reading, worst_first};
use super::quantity::{degrees_between, link};
use super::scope::{Halt, Judged, Points, Scope, channel};
use super::spec::{Invariant, options};
use crate::base::verdict::{Bounds, Unit, amount};
use crate::sim::plan::{Model, Settings};
use glam::DVec3;
use serde::{Deserialize, Serialize};

options! {
    /// Each bone keeps the offset from its rigid-follow position that it has on the window's first frame.
    StaysAtRest {
        /// The most that the offset may change, in metres.
        max: f64 = 5e-5,
    }
}

impl Invariant for StaysAtRest {
    fn judge(&self, scope: &Scope) -> Judged {
        scope.require_rigid()?;
        let moved = |index, bone| Some(scope.lag(index, bone).distance(scope.lag(scope.window.start, bone)));
        let verdict = scope.gauge("distance from rest", Unit::Length, moved).every(Bounds::at_most(self.max))?;
        Ok(verdict.exercised_if(scope.window.len() > 1, || "the window holds one frame".into()))
    }
}

/// Where a bone is to come to rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rest {
    /// At its rigid-follow position.
    Rigid,
    /// Wherever it is on the window's last frame: for chains under gravity or on a collider.
    Final,
}

options! {
    /// The time after which each bone stays near its rest position is short enough.
    Settles {
        /// In seconds from the window's start; by default, three quarters of the window.
        within: Option<f64> = None,
        /// A bone nearer than this to its rest position, in metres, has settled.
        tolerance: f64 = 0.001,
        /// The rest position.
        to: Rest = Rest::Rigid,
    }
}

impl Invariant for Settles {
    fn judge(&self, scope: &Scope) -> Judged {
        scope.require_rigid()?;
        let (first, last) = (scope.window.start, scope.window.end - 1);
        let since_start = |index: usize| scope.run.times[index] - scope.run.times[first];
        let within = self.within.unwrap_or(0.75 * since_start(last));
        let bounds = Bounds::at_most(within).validated(["within"; 2])?;
        let away = |index, bone| {
            let rest = if self.to == Rest::Final { scope.lag(last, bone) } else { DVec3::ZERO };
            Some(scope.lag(index, bone).distance(rest))
        };
        let settling =
            |&bone: &usize| match scope.window.clone().rfind(|&index| away(index, bone) >= Some(self.tolerance)) {
                Some(index) => {
                    Reading { value: if index < last { since_start(index) } else { f64::INFINITY }, index, bone }
                }
                None => Reading { value: 0.0, index: first, bone },
            };
        let mut readings: Vec<Reading> = scope.bones.iter().map(settling).collect();
        // Of those that never settle, the furthest from rest comes first.
        readings.sort_by(|a, b| away(last, b.bone).unwrap_or(0.0).total_cmp(&away(last, a.bone).unwrap_or(0.0)));
        worst_first(&mut readings, bounds);
        let (worst, near) = (readings[0], amount(self.tolerance, "m"));
        let mut verdict = scope.verdict(&readings, Unit::Seconds, bounds, |bone, time| match away(last, worst.bone) {
            Some(left) if worst.index == last && left >= self.tolerance => {
                format!(
                    "{bone} is still {} from its rigid position at the end (under gravity, use `to = \"final\"`)",
                    amount(left, "m")
                )
            }
            _ => format!("{bone} settles to within {near} after {time}"),
        });
        verdict.plot = Some(
            scope.gauge("distance from rest", Unit::Length, away).plot(&readings, Bounds::at_most(self.tolerance)),
        );
        let moved = readings.iter().any(|reading| away(reading.index, reading.bone) >= Some(self.tolerance));
        let sees_the_limit = self.to == Rest::Rigid || within < since_start(last.saturating_sub(1).max(first));
        Ok(verdict
            .exercised_if(moved, || format!("nothing moved {near} from rest"))
            .exercised_if(sees_the_limit, || "the window ends before the time allowed does".into()))
    }
}

options! {
    /// Under a steady motion, each bone's offset from its rigid-follow position is steady. By default, over the last half.
    Steady {
        /// The most that it may vary from peak to peak along an axis of the root, in metres.
        max: f64 = 5e-4,
    }
}

impl Invariant for Steady {
    fn judge(&self, scope: &Scope) -> Judged {
        scope.require_rigid()?;
        let (scope, bounds) =
            (&scope.or_last(scope.window.len() / 2), Bounds::at_most(self.max).validated(["max"; 2])?);
        let offset = |index: usize, bone: usize| {
            let (lag, root) = (scope.lag(index, bone), scope.run.roots.get(scope.run.bones[bone].actor));
            root.map_or(lag, |root| {
                DVec3::from([0, 1, 2].map(|axis| root[index].matrix3.col(axis).normalize_or_zero().dot(lag)))
            })
        };
        let mut boxes = vec![(DVec3::INFINITY, DVec3::NEG_INFINITY); scope.run.bones.len()];
        for (index, bone) in scope.samples() {
            let at = offset(index, bone);
            boxes[bone] = (boxes[bone].0.min(at), boxes[bone].1.max(at));
        }
        let size = |bone: usize| boxes[bone].1 - boxes[bone].0;
        let above_lowest = |index, bone: usize| Some((offset(index, bone) - boxes[bone].0)[size(bone).max_position()]);
        let gauge = scope.gauge("offset above its lowest", Unit::Length, above_lowest);
        let readings = gauge.extremes(|value| value);
        let frequency = dominant_frequency(scope, |index| above_lowest(index, readings[0].bone));
        let finding = |bone: &str, size: &str| {
            format!("{bone} varies by {size} at {} over {}", amount(frequency, "Hz"), scope.span())
        };
        let verdict = Verdict {
            plot: Some(gauge.plot(&readings, bounds)),
            ..scope.verdict(&readings, Unit::Length, bounds, finding)
        };
        Ok(verdict
            .with_figure("frequency_hz", frequency)
            .exercised_if(scope.window.len() > 1, || "the window holds one frame".into()))
    }
}

options! {
    /// Just after a reset, warm-up or pause, no bone moves faster than its anchor, or its speed before the pause, explains.
    NoKick {
        /// The most that it may move beyond that in a frame, in metres.
        max: f64 = 0.001,
    }
}

impl NoKick {
    /// How many steps after an event are judged, and how many before a pause set the speed.
    const STEPS: usize = 5;
}

impl Invariant for NoKick {
    fn judge(&self, scope: &Scope) -> Judged {
        scope.require_rigid()?;
        let (run, stepping) = (scope.run, channel(&scope.run.stepping, "resets and pauses")?);
        let mut warmed_up = vec![false; run.frames.len()];
        for index in
            run.marks.iter().filter(|mark| mark.label == "warm-up").filter_map(|mark| run.frame_index(mark.frame))
        {
            warmed_up[index] = true;
        }
        // For each step that follows an event, the steps before it whose speed carries over.
        let (mut earlier, mut event, mut steps_left) = (vec![None; run.frames.len()], 0..0, 0);
        for index in 0..run.frames.len() {
            if warmed_up[index] || stepping[index].reset.is_some() {
                (event, steps_left) = (0..0, Self::STEPS);
            } else if stepping[index].paused {
                let starts = index == 0 || !stepping[index - 1].paused;
                (event, steps_left) =
                    (if starts { index.saturating_sub(Self::STEPS)..index } else { event }, Self::STEPS);
            } else if steps_left > 0 {
                (earlier[index], steps_left) = (Some(event.clone()), steps_left - 1);
            }
        }
        if earlier[scope.window.clone()].iter().all(Option::is_none) {
            return Err(Halt::not_exercised("no step in the window follows a reset, warm-up or pause"));
        }
        let swing = |index: usize, bone| Some(scope.lag(index, bone).distance(scope.lag(index.checked_sub(1)?, bone)));
        let kick = |index: usize, bone| {
            let before = earlier[index].clone()?.filter_map(|index| swing(index, bone)).fold(0.0, f64::max);
            Some(
                (swing(index, bone)? - before - scope.rigid(index, bone).distance(scope.rigid(index - 1, bone)))
                    .max(0.0),
            )
        };
        scope.gauge("kick", Unit::Length, kick).every(Bounds::at_most(self.max))
    }
}

options! {
    /// The first link of each chain rests where stiffness and gravity balance. By default, on the last frame.
    Sag {
        /// The stiffness that the link is meant to have.
        stiffness: f64 = 1.0,
        /// The gravity power that it is meant to have.
        gravity: f64 = 1.0,
        /// The direction that gravity is meant to have, in the world.
        gravity_direction: DVec3 = DVec3::NEG_Y,
        /// The most that it may be off, in degrees.
        tolerance: f64 = 0.1,
        /// Nodes or particles.
        on: Points = Points::Nodes,
        /// Which closed form applies. Scripts pass the run's own.
        settings: Settings = Settings::default(),
    }
}

impl Sag {
    /// The direction in which a link whose rigid form is `rest` is in balance.
    fn balance(&self, rest: DVec3) -> DVec3 {
        let (law, pull) = (&self.settings.particle, self.gravity_direction * self.gravity);
        if self.settings.model != Model::Particle {
            return (rest.normalize_or_zero() * self.stiffness + pull).normalize_or_zero();
        }
        let (step, blend) = (1.0 / law.rate, 0.15 * self.stiffness);
        let blend = if law.stiffness_follows_rate { 1.0 - libm::pow(1.0 - blend, 120.0 * step) } else { blend };
        let fall = pull * if law.later_force_law { step } else { law.gravity * step * step };
        (rest * blend + fall * (1.0 - blend)).normalize_or_zero()
    }
}

impl Invariant for Sag {
    fn judge(&self, scope: &Scope) -> Judged {
        scope.require_rigid()?;
        let (scope, bones) = (&scope.or_last(1).on(self.on)?, &scope.run.bones);
        // The rigid link, the real one and the balanced one. A later link's rest direction depends on those above it.
        let links = |index, bone: usize| {
            let root =
                bones[bone].previous.filter(|&root| bones[root].previous.is_none() && bones[root].parent.is_none())?;
            let ([head, tail], rest) = (link(scope, index, bone)?, scope.rigid(index, bone) - scope.rigid(index, root));
            Some([rest, tail - head, self.balance(rest)])
        };
        let error = |index, bone| links(index, bone).and_then(|[_, real, balanced]| degrees_between(real, balanced));
        let gauge = scope.gauge("angle from the closed form", Unit::Degrees, error);
        let mut verdict = gauge.every(Bounds::at_most(self.tolerance))?;
        let worst =
            gauge.extremes(|error| error).first().and_then(|worst| links(worst.index, worst.bone)).unwrap_or_default();
        let [sag, expected] = [worst[1], worst[2]].map(|link| degrees_between(worst[0], link).unwrap_or(f64::NAN));
        verdict.detail += &format!(" (it sags {}, and should sag {})", amount(sag, "deg"), amount(expected, "deg"));
        let verdict = verdict.with_figure("sag_degrees", sag).with_figure("expected_degrees", expected);
        Ok(verdict.exercised_if(expected > self.tolerance, || "the closed form has no sag to tell from none".into()))
    }
}

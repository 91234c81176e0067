//! Invariants on contact with colliders.

use super::Verdict;
use super::gauge::{Reading, worst_first};
use super::quantity::{Quantity, least};
use super::scope::{Halt, Judged, Points, Scope, channel};
use super::spec::{Invariant, options};
use super::touch::{NEAR, TOUCH, Touch, never_near};
use crate::base::verdict::{Bounds, Unit};

/// Restoring a link's length pulls a joint back in by about a millimetre, so a limit of zero would be wrong.
const LEAST_CLEARANCE: f64 = -0.002;

options! {
    /// No joint is deep inside a collider that ought to act on it.
    Clearance {
        /// A regex on the colliders' names.
        colliders: Option<String> = None,
        /// The least clearance, in metres; negative is inside.
        min: f64 = LEAST_CLEARANCE,
        /// The most frames on which any joint may be inside at all.
        max_frames: Option<u32> = None,
        /// Nodes or particles.
        on: Points = Points::Nodes,
    }
}

impl Invariant for Clearance {
    fn judge(&self, scope: &Scope) -> Judged {
        clear(&Touch::new(scope, &self.colliders, self.on)?.with_a_pair()?, false, self.min, self.max_frames)
    }
}

options! {
    /// No part of a link is deep inside a collider that ought to act on the joint at its end.
    LinkClearance {
        /// A regex on the colliders' names.
        colliders: Option<String> = None,
        /// The least clearance, in metres; negative is inside.
        min: f64 = LEAST_CLEARANCE,
        /// The most frames on which any link may be inside at all.
        max_frames: Option<u32> = None,
        /// Nodes or particles.
        on: Points = Points::Nodes,
    }
}

impl Invariant for LinkClearance {
    fn judge(&self, scope: &Scope) -> Judged {
        clear(&Touch::new(scope, &self.colliders, self.on)?.with_a_pair()?, true, self.min, self.max_frames)
    }
}

fn clear(touch: &Touch, of_link: bool, min: f64, max_frames: Option<u32>) -> Judged {
    let (scope, figure) = (&touch.scope, if of_link { "link clearance" } else { "clearance" });
    let gap = |index, bone| scope.run.is_stepped(index).then(|| touch.least_gap(index, bone, of_link))?;
    let gauge = scope.gauge(figure, Unit::Length, gap);
    let mut verdict = gauge.every(Bounds::at_least(min))?;
    let (least, inside) = (verdict.measured.unwrap_or(f64::NAN), gauge.frames_outside(Bounds::at_least(-TOUCH)));
    let worst = verdict
        .frame
        .and_then(|frame| scope.run.frame_index(frame))
        .zip(verdict.bone.as_ref().and_then(|bone| scope.run.bone(bone)));
    let collider = worst.and_then(|(index, bone)| touch.nearest(index, bone, of_link)).unwrap_or_default();
    verdict.detail += &format!(" (against {collider}; inside on {inside} frames)");
    if let Some(most) = max_frames.filter(|&most| inside > most as usize && !verdict.status.fails()) {
        let finding = format!("something is inside a collider on {inside} frames");
        let Verdict { bone, frame, plot, .. } = verdict;
        verdict = Verdict { bone, frame, plot, ..Bounds::at_most(most.into()).verdict(inside as f64, "", &finding) };
    }
    let verdict = verdict.with_figure("peak_depth", (-least).max(0.0)).with_figure("frames_inside", inside as f64);
    Ok(verdict.exercised_if(least < min.max(0.0) + NEAR || touch.any_push(), || never_near(least)))
}

options! {
    /// No joint passes through a collider between two frames on which it neither touches nor is pushed.
    NoTunnelling {
        /// A regex on the colliders' names.
        colliders: Option<String> = None,
        /// How deep the path between two such frames may cut, in metres.
        max_depth: f64 = 0.002,
        /// Nodes or particles.
        on: Points = Points::Nodes,
    }
}

impl Invariant for NoTunnelling {
    fn judge(&self, scope: &Scope) -> Judged {
        let touch = Touch::new(scope, &self.colliders, self.on)?.with_a_pair()?;
        if matches!(scope.run.frames[..], [first, second, ..] if second - first > 1) {
            return Err(Halt::not_run("the trajectory skips frames, so a joint's path between two is not known"));
        }
        let nearest = std::cell::Cell::new(f64::INFINITY);
        let unseen_depth = |collider, index: usize, bone| {
            let swept = touch.swept_gap(collider, index, bone)?;
            if scope.window.contains(&index) {
                nearest.set(nearest.get().min(swept));
            }
            let seen = |index| {
                touch.pusher(index, bone) == Some(collider) || touch.gap(collider, index, bone, false) <= Some(TOUCH)
            };
            Some(if swept >= 0.0 || seen(index - 1) || seen(index) { 0.0 } else { -swept })
        };
        let depth = |index, bone| {
            let depths = touch.acting(bone).filter_map(|collider| unseen_depth(collider, index, bone));
            scope.run.is_stepped(index).then(|| depths.reduce(f64::max))?
        };
        let verdict = scope.gauge("depth passed unseen", Unit::Length, depth).every(Bounds::at_most(self.max_depth))?;
        Ok(verdict.exercised_if(nearest.get() < NEAR || touch.any_push(), || never_near(nearest.get())))
    }
}

options! {
    /// A joint that a collider pushed was at that collider, allowing for how far the joint moved.
    NoPushWithoutOverlap {
        /// A regex on the colliders' names.
        colliders: Option<String> = None,
        /// The largest gap over which a push may act, in metres.
        tolerance: f64 = 0.002,
    }
}

impl Invariant for NoPushWithoutOverlap {
    fn judge(&self, scope: &Scope) -> Judged {
        channel(&scope.run.contacts, "contacts")?;
        let touch = Touch::of_solver(scope, &self.colliders)?;
        let gap = |index: usize, bone| {
            let Some(collider) = touch.pusher(index, bone) else { return Some(0.0) };
            let Some(gap) = touch.swept_gap(collider, index, bone).or_else(|| touch.gap(collider, index, bone, false))
            else {
                // The collider had been removed.
                return Some(f64::INFINITY);
            };
            // The push may have come in mid-frame, anywhere that the joint's speed could take it.
            let reach: f64 = (index.saturating_sub(1)..=index).filter_map(|index| touch.scope.step(index, bone)).sum();
            Some((gap - reach).max(0.0))
        };
        let verdict = scope.gauge("gap at a push", Unit::Length, gap).every(Bounds::at_most(self.tolerance))?;
        Ok(verdict.exercised_if(touch.any_push(), || "no collider pushed a selected bone".into()))
    }
}

options! {
    /// No collider pushes a joint whose chain does not list it.
    GroupFiltering {
        /// A regex on the colliders' names.
        colliders: Option<String> = None,
    }
}

impl Invariant for GroupFiltering {
    fn judge(&self, scope: &Scope) -> Judged {
        channel(&scope.run.contacts, "contacts")?;
        let touch = Touch::of_solver(scope, &self.colliders)?;
        let foreign = |collider: &usize, bone: usize| {
            scope.run.bones[bone].previous.is_some() && touch.colliders.acting_on[bone].binary_search(collider).is_err()
        };
        let culprit = |index, bone| touch.pusher(index, bone).filter(|collider| foreign(collider, bone));
        let pushed = |index, bone| Some(f64::from(culprit(index, bone).is_some()));
        let mut verdict = scope.gauge("foreign push count", Unit::Count, pushed).every(Bounds::at_most(0.0))?;
        verdict.detail = match scope.samples().find_map(|(index, bone)| Some((culprit(index, bone)?, index, bone))) {
            Some((collider, index, bone)) => {
                let (name, frame) = (&touch.colliders.paths[collider].name, scope.run.frames[index]);
                format!("{name} pushes {} on frame {frame}, although that chain does not list it", scope.label(bone))
            }
            None => "no collider pushes a chain that does not list it".into(),
        };
        let overlaps = |(index, bone)| {
            let foreigners = touch.chosen.iter().filter(|collider| foreign(collider, bone));
            foreigners.filter_map(|&collider| touch.gap(collider, index, bone, false)).any(|gap| gap < 0.0)
        };
        Ok(verdict.exercised_if(scope.samples().any(overlaps), || {
            "no joint met a collider that its chain does not list".into()
        }))
    }
}

options! {
    /// A joint that is inside a collider is soon out again.
    Recovers {
        /// A regex on the colliders' names.
        colliders: Option<String> = None,
        /// The most frames in a row on which a joint may be inside.
        within: u32 = 10,
        /// A joint with less clearance than this, in metres, is inside.
        min: f64 = LEAST_CLEARANCE,
        /// Nodes or particles.
        on: Points = Points::Nodes,
    }
}

impl Invariant for Recovers {
    fn judge(&self, scope: &Scope) -> Judged {
        let touch = Touch::new(scope, &self.colliders, self.on)?.with_a_pair()?;
        let (clear, bounds) = (Bounds::at_least(self.min), Bounds::at_most(self.within.into()));
        let gap = |index, bone| touch.least_gap(index, bone, false);
        let inside = |index, bone| gap(index, bone).is_some_and(|gap| !clear.admit(gap));
        let longest_stay = |&bone: &usize| {
            let stays = scope.window.clone().scan(0.0, |value, index| {
                *value = if inside(index, bone) { *value + 1.0 } else { 0.0 };
                Some(Reading { value: *value, index, bone })
            });
            stays.reduce(|longest, stay| if stay.value > longest.value { stay } else { longest })
        };
        let mut stays: Vec<Reading> = scope.bones.iter().filter_map(longest_stay).collect();
        worst_first(&mut stays, bounds);
        let frame = scope.run.frames[stays[0].index];
        let finding = |bone: &str, frames: &str| {
            format!("{bone} is inside a collider for {frames} frames in a row, up to frame {frame}")
        };
        let plot = scope.gauge("clearance", Unit::Length, gap).plot(&stays, clear);
        let verdict = Verdict { plot: Some(plot), ..scope.verdict(&stays, Unit::Count, bounds, finding) };
        let long_enough = scope.window.len() > self.within as usize;
        Ok(verdict
            .exercised_if(stays[0].value > 0.0, || "no joint was ever inside a collider".into())
            .exercised_if(long_enough, || format!("the window is no longer than the {} frames allowed", self.within)))
    }
}

options! {
    /// Joints that lie on a collider neither move nor spin, and the contact lasts. By default, over the run's last half.
    RestsInContact {
        /// A regex on the colliders' names.
        colliders: Option<String> = None,
        /// The most that a joint may move in a frame, in metres.
        max_step: f64 = 1e-5,
        /// The most that a joint may turn in a frame, where rotations are recorded.
        max_degrees: f64 = 0.01,
    }
}

impl Invariant for RestsInContact {
    fn judge(&self, scope: &Scope) -> Judged {
        let scope = &scope.or_last(scope.window.len() / 2);
        let touch = Touch::new(scope, &self.colliders, Points::Nodes)?.with_a_pair()?;
        let least_gap = |index| {
            least(scope.bones.iter().filter_map(|&bone| touch.least_gap(index, bone, false))).unwrap_or(f64::INFINITY)
        };
        let touching = |&index: &usize| {
            scope.bones.iter().any(|&bone| touch.pusher(index, bone).is_some()) || least_gap(index) <= TOUCH
        };
        let apart: Vec<usize> = scope.window.clone().filter(|index| !touching(index)).collect();
        if apart.len() == scope.window.len() {
            return Err(Halt::not_exercised(never_near(least(apart.into_iter().map(least_gap)).unwrap_or_default())));
        }
        let mut verdict = scope
            .gauge("step", Unit::Length, |index, bone| scope.step(index, bone))
            .every(Bounds::at_most(self.max_step))?;
        if scope.run.rotations.is_some() && !verdict.status.fails() {
            let spin = scope
                .gauge("turn", Unit::Degrees, Quantity::Turn.reader(scope)?)
                .every(Bounds::at_most(self.max_degrees))?;
            verdict = if spin.status.fails() { spin } else { verdict };
        }
        if let Some(&first) = apart.first().filter(|_| !verdict.status.fails()) {
            let finding = format!("nothing touches a collider on {} of {}", apart.len(), scope.span());
            let lost = Bounds::at_most(0.0).verdict(apart.len() as f64, "", &finding);
            verdict = Verdict { frame: Some(scope.run.frames[first]), plot: verdict.plot, ..lost };
        }
        Ok(verdict.with_figure("frames_apart", apart.len() as f64))
    }
}

//! Symmetries: changes to a plan that must not change the motion. Each compares a run with that of its twin plan.

use super::agreement::{Agrees, peak_lag};
use super::scope::{Judged, Scope};
use super::spec::{Invariant, Spec, options};
use super::twin;
use crate::base::error::{Error, Result};
use crate::base::verdict::amount;
use crate::sim::plan::{Clock, Plan};
use glam::{DQuat, DVec3};

/// What single-precision rounding may grow to in long, lightly damped hair, in metres.
const ROUNDING: f64 = 0.001;

impl Spec {
    /// Whether its reference is the run of [`Spec::twin`].
    pub fn is_symmetry(&self) -> bool {
        matches!(
            self,
            Self::SameAtRate(_)
                | Self::SameAtScale(_)
                | Self::SameWhenMoved(_)
                | Self::SameWhenDelayed(_)
                | Self::SameWhenReordered(_)
                | Self::SameAcrossVersions(_)
                | Self::Repeatable(_)
        )
    }

    /// For a symmetry, the plan whose trajectory is the reference; `None` for any other check.
    pub fn twin(&self, plan: &Plan) -> Result<Option<Plan>> {
        let above_zero =
            |key, value: f64| if value > 0.0 { Ok(value) } else { Err(Error::input(key, "it must be above 0")) };
        let twin = match self {
            Self::SameAtRate(options) => options.clock(&plan.clock).map(|clock| twin::resampled(plan, clock)),
            Self::SameAtScale(options) => above_zero("factor", options.factor)
                .map(|factor| twin::placed(plan, factor, DQuat::IDENTITY, DVec3::ZERO)),
            Self::SameWhenMoved(options) => Ok(twin::placed(plan, 1.0, options.turn(), options.offset)),
            Self::SameWhenDelayed(options) => {
                above_zero("delay", options.delay).and_then(|delay| twin::delayed(plan, delay))
            }
            Self::SameWhenReordered(_) => Ok(twin::reordered(plan)),
            Self::SameAcrossVersions(_) => twin::converted(plan),
            Self::Repeatable(_) => Ok(plan.clone()),
            _ => return Ok(None),
        };
        twin.map(Some).map_err(|error| self.blamed(error))
    }
}

/// Compares the run with its twin, which was run as `how` says. Springs that hardly moved prove nothing.
fn compare(scope: &Scope, agrees: Agrees, how: &str) -> Judged {
    let verdict = told(scope, &agrees, how)?;
    Ok(verdict.exercised_if(peak_lag(scope)? > agrees.tolerance.max(1e-5), || {
        "the springs moved less than the tolerance".into()
    }))
}

fn told(scope: &Scope, agrees: &Agrees, how: &str) -> Judged {
    let mut verdict = agrees.judge(scope).map_err(|halt| halt.prefixed(&format!("{how}: ")))?;
    verdict.detail.insert_str(0, &format!("{how}: "));
    Ok(verdict)
}

options! {
    /// The motion is the same at another frame rate.
    SameAtRate {
        /// The other rate; by default, twice the run's.
        fps: Option<f64> = None,
        /// The tolerance, as a share of the run's peak lag distance.
        share: f64 = 0.1,
        /// A further tolerance, in metres.
        tolerance: f64 = 0.0,
    }
}

impl SameAtRate {
    /// The twin's frames, which last at least as long as those of `clock`.
    pub fn clock(&self, clock: &Clock) -> Result<Clock> {
        let seconds = clock.times().last().copied().unwrap_or_default();
        let fps = self.fps.unwrap_or(2.0 * f64::from(clock.steps()) / seconds);
        let twin = Clock::Steady { fps, steps: twin::steps_in("fps", seconds, fps)? };
        if twin == *clock { Err(Error::input("fps", "it is the run's own rate")) } else { Ok(twin) }
    }
}

impl Invariant for SameAtRate {
    fn judge(&self, scope: &Scope) -> Judged {
        let how = self.fps.map_or("at twice the rate".into(), |fps| format!("at {fps} fps"));
        compare(scope, Agrees { share: self.share, tolerance: self.tolerance, ..Agrees::default() }, &how)
    }
}

options! {
    /// The motion is the same with the avatar, its motion and the scene all scaled.
    SameAtScale {
        /// The scale.
        factor: f64 = 10.0,
        /// In metres, at the run's own size.
        tolerance: f64 = ROUNDING,
    }
}

impl Invariant for SameAtScale {
    fn judge(&self, scope: &Scope) -> Judged {
        let agrees = Agrees { tolerance: self.tolerance, scale: 1.0 / self.factor, ..Agrees::default() };
        let mut verdict = compare(scope, agrees, &format!("at scale {}", self.factor))?;
        if verdict.status == super::Status::Fail {
            verdict.detail += " (forces and radii follow the scale only with `scale_forces` and `scale_radii`)";
        }
        Ok(verdict)
    }
}

options! {
    /// The motion is the same elsewhere in the world, facing another way.
    SameWhenMoved {
        /// The turn about the world's Y axis, in degrees.
        yaw: f64 = 90.0,
        /// The shift that follows it.
        offset: DVec3 = DVec3::new(3.0, 0.0, -2.0),
        /// In metres.
        tolerance: f64 = ROUNDING,
    }
}

impl SameWhenMoved {
    fn turn(&self) -> DQuat {
        DQuat::from_rotation_y(self.yaw.to_radians())
    }
}

impl Invariant for SameWhenMoved {
    fn judge(&self, scope: &Scope) -> Judged {
        let back = self.turn().inverse() * -self.offset;
        // Springs at rest can fail this one, by starting in the wrong place.
        let agrees = Agrees { tolerance: self.tolerance, yaw: -self.yaw, offset: back, ..Agrees::default() };
        told(
            scope,
            &agrees,
            &format!("moved {} and turned {}", amount(self.offset.length(), "m"), amount(self.yaw, "deg")),
        )
    }
}

options! {
    /// The motion is the same when it starts later, from a reset.
    SameWhenDelayed {
        /// In seconds.
        delay: f64 = 5.0,
        /// In metres.
        tolerance: f64 = ROUNDING,
    }
}

impl Invariant for SameWhenDelayed {
    fn judge(&self, scope: &Scope) -> Judged {
        // The twin waits for a whole number of frames.
        let other = &scope.reference("twin")?.times;
        let waited = other.len().checked_sub(scope.run.times.len()).map_or(self.delay, |frames| other[frames]);
        compare(
            scope,
            Agrees { tolerance: self.tolerance, delay: waited, ..Agrees::default() },
            &format!("{} later", amount(waited, "s")),
        )
    }
}

options! {
    /// The motion is the same with the chains listed in the opposite order.
    SameWhenReordered {
        /// In metres; with none, the bits must be the same.
        tolerance: f64 = 0.0,
    }
}

impl Invariant for SameWhenReordered {
    fn judge(&self, scope: &Scope) -> Judged {
        let verdict =
            compare(scope, Agrees { tolerance: self.tolerance, ..Agrees::default() }, "with the chains reversed")?;
        let mut firsts = scope.run.bones.iter().filter(|bone| bone.chain.is_some() && bone.previous.is_none());
        Ok(verdict.exercised_if(firsts.nth(1).is_some(), || "a single chain has no order".into()))
    }
}

options! {
    /// The motion is the same with each avatar converted between VRM 0.x and 1.0.
    SameAcrossVersions {
        /// In metres.
        tolerance: f64 = ROUNDING,
    }
}

impl Invariant for SameAcrossVersions {
    fn judge(&self, scope: &Scope) -> Judged {
        compare(scope, Agrees { tolerance: self.tolerance, ..Agrees::default() }, "in the other VRM version")
    }
}

options! {
    /// The same plan gives the same bits again.
    Repeatable {}
}

impl Invariant for Repeatable {
    fn judge(&self, scope: &Scope) -> Judged {
        compare(scope, Agrees::default(), "run again")
    }
}

//! From a kernel's figures to a check's finding.
//!
//! The kernel works in `f32` and the ordinary check in `f64`. Where rounding could make them disagree there is no
//! finding here, and the world is run in full and given the ordinary check.

use super::WorldVerdict;
use crate::base::verdict::{Bounds, Status};
use crate::checks::{NEAR, Spec};
use crate::sim::solver::folds::{FoldWords, values};

/// Reads one criterion's figure.
pub struct Reader {
    spec: Spec,
    /// How far, in metres, rounding may move a length.
    margin: f64,
    /// The window's frames' times, and its first frame.
    times: Vec<f64>,
    first_frame: usize,
    /// Whether all colliders are selected, so that any push is by a selected one.
    pub counts_every_push: bool,
}

/// Whether a value that lies from `low` to `high` is within `bounds`, if that is certain.
fn admits(bounds: Bounds, low: f64, high: f64) -> Option<bool> {
    let outside = bounds.min.is_some_and(|min| high < min) || bounds.max.is_some_and(|max| low > max);
    if bounds.admit(low) && bounds.admit(high) { Some(true) } else { outside.then_some(false) }
}

fn admits_near(bounds: Bounds, value: f64, margin: f64) -> Option<bool> {
    admits(bounds, value - margin, value + margin)
}

/// Both must hold; one certain failure is enough.
fn both(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    if a == Some(false) || b == Some(false) { Some(false) } else { a.and(b) }
}

fn finding(passes: bool, figures: [Option<f64>; 2]) -> WorldVerdict {
    WorldVerdict::new(if passes { Status::Pass } else { Status::Fail }, figures)
}

impl Reader {
    /// The share by which a figure made of sums over many frames may be off.
    pub const SUM_SLACK: f64 = 1e-3;

    pub fn new(spec: &Spec, margin: f64, times: &[f64], first_frame: usize) -> Self {
        Self { spec: spec.clone(), margin, times: times.to_vec(), first_frame, counts_every_push: false }
    }

    /// The finding, if the figure leaves no doubt of it.
    pub fn read(&self, figure: FoldWords) -> Option<WorldVerdict> {
        let ([x, y, z, w], margin) = (values(figure), self.margin);
        let root = |squared: f64| squared.max(0.0).sqrt();
        match &self.spec {
            Spec::Stable(check) => {
                let link = y.map_or(Some(true), |y| admits_near(Bounds::at_most(check.max_link), root(y), margin));
                Some(finding(both(Some(x? <= check.max_coordinate), link)?, [x, y.map(root)]))
            }
            Spec::Lag(check) => {
                let degrees = |chord: f64| 2.0 * libm::asin((chord / 2.0).clamp(0.0, 1.0)).to_degrees();
                let (bounds, chord) = (Bounds { min: check.min_degrees, max: check.max_degrees }, root(x?));
                Some(finding(
                    admits(bounds, degrees(chord - 2e-6), degrees(chord + 2e-6))?,
                    [Some(degrees(chord)), None],
                ))
            }
            Spec::Settles(check) => {
                // A bone that is still away on the last frame has not settled at all.
                let settled = &self.times[..self.times.len() - 1];
                let since_start = |frame: f64| Some(settled.get(frame as usize - self.first_frame)? - self.times[0]);
                let Some(last_away) = x else {
                    return Some(WorldVerdict::new(Status::NotExercised, [Some(0.0), None]));
                };
                let within = check.within.unwrap_or(0.75 * (self.times[self.times.len() - 1] - self.times[0]));
                let passes = since_start(last_away).is_some_and(|seconds| seconds <= within);
                // The two are for a tolerance a little under and a little over the check's.
                (x == y).then(|| finding(passes, [since_start(last_away), None]))
            }
            Spec::NoFlutter(check) => {
                let slack = Self::SUM_SLACK;
                let small = admits_near(Bounds::at_most(check.max_rms), root(x?), slack * check.max_rms);
                // The lower noise floor judges more bones than the ordinary check, and the higher one fewer.
                let (high, low) = (y.map_or(0.0, root) * (1.0 + slack), z.map_or(0.0, root) * (1.0 - slack));
                Some(finding(
                    both(small, admits(Bounds::at_most(check.max_ratio), low, high))?,
                    [x.map(root), y.map(root)],
                ))
            }
            Spec::Drift(check) => {
                let (most, least) = if check.along.is_some() { (x?, -y?) } else { (root(z?), root(-w?)) };
                let (bounds, margin) = (Bounds { min: check.min, max: check.max }, margin * self.times.len() as f64);
                let passes = both(admits_near(bounds, most, margin), admits_near(bounds, least, margin))?;
                let most_is_worst = check.max.is_some_and(|max| check.min.is_none_or(|min| most - max > min - least));
                Some(finding(passes, [Some(if most_is_worst { most } else { least }), None]))
            }
            Spec::Clearance(check) => {
                let passes = admits_near(Bounds::at_least(check.min), -x?, margin)?;
                self.if_exercised(finding(passes, [Some(-x?), None]), -x? - check.min.max(0.0), y?)
            }
            Spec::NoTunnelling(check) => {
                let deepest = if x? > 0.0 { x? + margin } else { 0.0 };
                // The two differ where a joint was within rounding of touching, and so of being seen.
                let passes = admits(Bounds::at_most(check.max_depth), y? - margin, deepest).filter(|_| x == y)?;
                self.if_exercised(finding(passes, [x, None]), -z?, w?)
            }
            // A world that is not finite never gets here.
            _ => Some(finding(true, [Some(0.0), None])),
        }
    }

    /// A contact check that passes has been exercised if a collider came near, or pushed.
    fn if_exercised(&self, finding: WorldVerdict, least_gap: f64, pushes: f64) -> Option<WorldVerdict> {
        let near = admits_near(Bounds::at_most(NEAR), least_gap, self.margin);
        if finding.status != Status::Pass || near == Some(true) || pushes > 0.0 && self.counts_every_push {
            return Some(finding);
        }
        (near == Some(false) && pushes == 0.0).then_some(WorldVerdict { status: Status::NotExercised, ..finding })
    }
}

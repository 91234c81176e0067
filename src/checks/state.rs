//! Invariants on the state of a single frame.

use super::Verdict;
use super::quantity::{Quantity, least, link};
use super::scope::{Halt, Judged, Points, Scope, channel};
use super::spec::{Invariant, options};
use crate::base::verdict::{Bounds, Unit, amount};

options! {
    /// Nothing is non-finite, far away or torn from its parent.
    Stable {
        /// The most that any world coordinate may reach, in metres.
        max_coordinate: f64 = 10.0,
        /// The longest link, in metres. It applies only where a bone's parent is itself a spring node.
        max_link: f64 = 0.5,
    }
}

impl Invariant for Stable {
    const SEES_NON_FINITE: bool = true;

    fn judge(&self, scope: &Scope) -> Judged {
        let finite = |index, bone| scope.is_finite(index, bone);
        let coordinate = |index, bone| finite(index, bone).then(|| scope.position(index, bone).abs().max_element());
        let link = |index, bone: usize| {
            let linked = scope.run.bones[bone].parent.is_some() && finite(index, bone);
            linked.then(|| scope.position(index, bone).distance(scope.parent(index, bone)))
        };
        let (mut counts, mut longest, mut furthest, mut first) = ([0_usize; 3], f64::NAN, f64::NAN, None);
        for (index, bone) in scope.samples() {
            let (far, long) = (coordinate(index, bone), link(index, bone));
            let over = |value: Option<f64>, limit| value.is_some_and(|value| !Bounds::at_most(limit).admit(value));
            let bad = [far.is_none(), over(far, self.max_coordinate), over(long, self.max_link)];
            counts = [0, 1, 2].map(|way| counts[way] + usize::from(bad[way]));
            (furthest, longest) = (furthest.max(far.unwrap_or(f64::NAN)), longest.max(long.unwrap_or(f64::NAN)));
            first = first.or_else(|| bad.iter().position(|&bad| bad).map(|way| (way, index, bone)));
        }
        let by_link = first.map_or(longest / self.max_link > furthest / self.max_coordinate, |(way, ..)| way == 2);
        let (figure, limit) =
            if by_link { ("link", self.max_link) } else { ("largest coordinate", self.max_coordinate) };
        let read = |index, bone| if by_link { link(index, bone) } else { coordinate(index, bone) };
        let (gauge, bounds) = (scope.gauge(figure, Unit::Length, read), Bounds::at_most(limit));
        let mut verdict = match first {
            None => gauge.every(bounds)?,
            Some((0, index, bone)) => scope.not_finite(index, bone, ""),
            Some((_, index, bone)) => {
                let offender = Scope { bones: vec![bone], window: index..index + 1, ..scope.clone() };
                let verdict = offender.gauge(figure, Unit::Length, read).every(bounds)?;
                Verdict { plot: gauge.every(bounds)?.plot, ..verdict }
            }
        };
        let [not_finite, too_far, too_long] = counts;
        verdict.extent = first.map(|_| {
            let longest = if longest.is_nan() {
                String::new()
            } else {
                format!("; the longest link is {}", amount(longest, "m"))
            };
            format!("rows: {not_finite} not finite, {too_far} too far out, {too_long} with too long a link{longest}")
        });
        let counts =
            ["rows_not_finite", "rows_too_far", "rows_too_long"].into_iter().zip(counts.map(|count| count as f64));
        let figures = counts.chain([("longest_link", longest), ("largest_coordinate", furthest)]);
        Ok(figures.fold(verdict, |verdict, (name, value)| verdict.with_figure(name, value)))
    }
}

options! {
    /// Every recorded position, rotation and particle is finite.
    Finite {}
}

impl Invariant for Finite {
    const SEES_NON_FINITE: bool = true;

    fn judge(&self, scope: &Scope) -> Judged {
        let broken = |index, bone| Some(f64::from(!scope.is_finite(index, bone)));
        let verdict = scope.gauge("non-finite count", Unit::Count, broken).every(Bounds::at_most(0.0))?;
        Ok(match scope.samples().find(|&(index, bone)| !scope.is_finite(index, bone)) {
            Some((index, bone)) => {
                let Verdict { detail, plot, .. } = scope.not_finite(index, bone, "");
                Verdict { detail, plot, ..verdict }
            }
            None => Verdict { detail: format!("every value is finite over {}", scope.span()), ..verdict },
        })
    }
}

options! {
    /// Each link is as long as it would be if the springs were rigid.
    LinkLength {
        /// The most that it may differ, in metres.
        tolerance: f64 = 1e-4,
        /// Nodes or particles; by default, both where particles are recorded.
        on: Option<Points> = None,
        /// Whether a particle's link is judged on frames on which a collider pushed one of its ends.
        in_contact: bool = false,
    }
}

impl Invariant for LinkLength {
    fn judge(&self, scope: &Scope) -> Judged {
        scope.require_rigid()?;
        let run = scope.run;
        let on_particles = self.on.map_or(run.particles.is_some(), |on| on == Points::Particles);
        let particles = on_particles.then(|| scope.on(Points::Particles)).transpose()?;
        let pushed =
            |index, bone| run.contacts.as_ref().is_some_and(|contacts| contacts[run.sample(index, bone)].count > 0);
        let stretch = |index, bone: usize| {
            let (previous, [head, tail]) = (run.bones[bone].previous?, link(scope, index, bone)?);
            let length = scope.rigid(index, bone).distance(scope.rigid(index, previous));
            let error = |from: glam::DVec3, to| (from.distance(to) - length).abs();
            let free = self.in_contact || !(pushed(index, bone) || pushed(index, previous));
            let of_particle = particles.as_ref().filter(|_| free && has_substeps(scope, index)).and_then(|particles| {
                // Solvers hang a particle from the one before it, or from that one's node.
                let [particle_head, particle] = link(particles, index, bone)?;
                least([error(particle_head, particle), error(head, particle)].into_iter())
            });
            let of_node = (self.on != Some(Points::Particles)).then(|| error(head, tail));
            of_particle.into_iter().chain(of_node).reduce(f64::max)
        };
        scope.gauge("link length error", Unit::Length, stretch).every(Bounds::at_most(self.tolerance))
    }
}

/// Particles are brought up to date only on a frame that has a substep.
pub(super) fn has_substeps(scope: &Scope, index: usize) -> bool {
    scope.run.is_stepped(index) && scope.run.stepping.as_ref().is_none_or(|stepping| stepping[index].substeps > 0)
}

options! {
    /// Every local rotation is a quaternion of unit length.
    UnitRotations {
        /// The most that its length may differ from 1.
        tolerance: f64 = 1e-5,
    }
}

impl Invariant for UnitRotations {
    fn judge(&self, scope: &Scope) -> Judged {
        let rotations = channel(&scope.run.rotations, "rotations")?;
        let error = |index, bone| Some((rotations[scope.run.sample(index, bone)].as_dquat().length() - 1.0).abs());
        scope.gauge("quaternion length error", Unit::Count, error).every(Bounds::at_most(self.tolerance))
    }
}

options! {
    /// No local rotation jumps from one frame to the next, except on a reset.
    ContinuousRotations {
        /// The largest turn in one frame.
        max_degrees: f64 = 60.0,
    }
}

impl Invariant for ContinuousRotations {
    fn judge(&self, scope: &Scope) -> Judged {
        let turn = Quantity::Turn.reader(scope)?;
        let stepped = |index, bone| turn(index, bone).filter(|_| scope.run.is_stepped(index));
        scope.gauge("turn", Unit::Degrees, stepped).every(Bounds::at_most(self.max_degrees))
    }
}

options! {
    /// The first node of a chain that rides on another keeps its distance from both ends of the link that carries it.
    Attached {
        /// The most that a distance may differ from its rigid value, in metres.
        tolerance: f64 = 1e-4,
    }
}

impl Invariant for Attached {
    fn judge(&self, scope: &Scope) -> Judged {
        scope.require_rigid()?;
        let bones = &scope.run.bones;
        let carrier = |bone: usize| bones[bone].parent.filter(|_| bones[bone].previous.is_none());
        if scope.bones.iter().all(|&bone| carrier(bone).is_none()) {
            return Err(Halt::not_exercised("no selected bone starts a chain that rides on another"));
        }
        let mut next = vec![None; bones.len()];
        for (row, previous) in bones.iter().enumerate().filter_map(|(row, bone)| Some((row, bone.previous?))) {
            next[previous] = Some(row);
        }
        let slip = |index, bone| {
            let error = |end| {
                let apart = scope.position(index, bone).distance(scope.position(index, end));
                (apart - scope.rigid(index, bone).distance(scope.rigid(index, end))).abs()
            };
            let carrier = carrier(bone)?;
            Some(next[carrier].map_or(0.0, error).max(error(carrier)))
        };
        scope.gauge("slip", Unit::Length, slip).every(Bounds::at_most(self.tolerance))
    }
}

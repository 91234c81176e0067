//! Bones against the colliders that a contact check selects.

use super::geometry::swept_clearance;
use super::quantity::{clearance, least};
use super::scope::{Halt, Judged, Points, Scope, channel, matching};
use crate::avatar::rig::Shape;
use crate::base::verdict::{COLLIDER, Verdict, amount};
use crate::trajectories::Colliders;

/// A bone with no more clearance than this, in metres, touches the collider.
pub const TOUCH: f64 = 1e-4;
/// A collider that never comes this near a bone, in metres, gives a contact check nothing to judge.
pub const NEAR: f64 = 0.005;

/// A scope and some of its run's colliders.
pub(super) struct Touch<'a> {
    pub scope: Scope<'a>,
    pub colliders: &'a Colliders,
    /// The selected colliders, ascending.
    pub chosen: Vec<usize>,
}

impl<'a> Touch<'a> {
    pub fn new(scope: &Scope<'a>, pattern: &Option<String>, on: Points) -> Judged<Self> {
        let colliders = channel(&scope.run.colliders, "colliders")?;
        let chosen = matching("colliders", pattern.as_deref(), colliders.paths.iter().map(|path| path.name.as_str()))?;
        Ok(Self { scope: scope.on(on)?, colliders, chosen })
    }

    /// As [`Touch::new`], on the solver's own points where they are recorded.
    pub fn of_solver(scope: &Scope<'a>, pattern: &Option<String>) -> Judged<Self> {
        Self::new(scope, pattern, if scope.run.particles.is_some() { Points::Particles } else { Points::Nodes })
    }

    /// `not_exercised` unless some selected collider ought to act on some selected bone.
    pub fn with_a_pair(self) -> Judged<Self> {
        let paired = self.scope.bones.iter().any(|&bone| self.acting(bone).next().is_some());
        if paired { Ok(self) } else { Err(Halt::not_exercised("no selected collider acts on a selected bone")) }
    }

    fn is_chosen(&self, collider: usize) -> bool {
        self.chosen.get(collider) == Some(&collider) || self.chosen.binary_search(&collider).is_ok()
    }

    /// The selected colliders that ought to act on `bone`.
    pub fn acting(&self, bone: usize) -> impl Iterator<Item = usize> + '_ {
        self.colliders.acting_on[bone].iter().copied().filter(|&collider| self.is_chosen(collider))
    }

    pub fn gap(&self, collider: usize, index: usize, bone: usize, of_link: bool) -> Option<f64> {
        clearance(&self.scope, self.colliders, collider, index, bone, of_link)
    }

    /// The clearance from the nearest collider that ought to act.
    pub fn least_gap(&self, index: usize, bone: usize, of_link: bool) -> Option<f64> {
        least(self.acting(bone).filter_map(|collider| self.gap(collider, index, bone, of_link)))
    }

    /// The least clearance on the way from the last frame to this one.
    pub fn swept_gap(&self, collider: usize, index: usize, bone: usize) -> Option<f64> {
        let (last, shapes) = (index.checked_sub(1)?, &self.colliders.paths[collider].shapes);
        let path = [last, index].map(|index| self.scope.position(index, bone));
        let radius = self.colliders.hit_radii[self.scope.run.sample(index, bone)];
        Some(swept_clearance([shapes[last].as_ref()?, shapes[index].as_ref()?], path) - f64::from(radius))
    }

    /// The last collider to push the bone in this frame, if it is a selected one.
    pub fn pusher(&self, index: usize, bone: usize) -> Option<usize> {
        let contact = self.scope.run.contacts.as_ref()?[self.scope.run.sample(index, bone)];
        Some(contact.collider as usize).filter(|&collider| contact.count > 0 && self.is_chosen(collider))
    }

    pub fn any_push(&self) -> bool {
        self.scope.samples().any(|(index, bone)| self.pusher(index, bone).is_some())
    }

    /// Why no joint could be deeper than `max_depth`, if the colliders and hit radii are all too small for that.
    pub fn too_shallow_for(&self, max_depth: f64) -> Option<String> {
        let reach = |(index, bone): (usize, usize)| {
            let shapes = self.acting(bone).filter_map(move |collider| self.colliders.paths[collider].shapes[index]);
            shapes.map(move |shape| {
                depth_of(&shape) + f64::from(self.colliders.hit_radii[self.scope.run.sample(index, bone)])
            })
        };
        let can_fail = self.scope.samples().flat_map(reach).any(|reach| reach > max_depth);
        (!can_fail).then(|| {
            format!("no selected collider is large enough for a joint to be {} inside it", amount(max_depth, "m"))
        })
    }

    /// The collider with the least `gap(collider, index, bone)` at the worst bone and frame of `verdict`.
    pub fn nearest(&self, verdict: &Verdict, gap: impl Fn(usize, usize, usize) -> Option<f64>) -> Option<usize> {
        let (index, bone) = (self.scope.run.frame_index(verdict.frame?)?, self.scope.run.bone(verdict.bone.as_ref()?)?);
        let gaps = self.acting(bone).filter_map(|collider| Some((gap(collider, index, bone)?, collider)));
        gaps.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, collider)| collider)
    }
}

/// `verdict`, with the collider that a report is to pick out.
pub(super) fn blaming(verdict: Verdict, collider: Option<usize>) -> Verdict {
    verdict.with_figure(COLLIDER, collider.map_or(f64::NAN, |index| index as f64))
}

/// How far a point can be on the forbidden side of a collider.
pub(super) fn depth_of(shape: &Shape) -> f64 {
    shape.solid().map_or(f64::INFINITY, |(_, radius)| radius)
}

/// Why a check whose least clearance was `gap` had nothing to judge.
pub(super) fn never_near(gap: f64) -> String {
    format!("it saw no contact: no collider came nearer than {}", amount(gap, "m"))
}

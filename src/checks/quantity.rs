//! The quantities that scripts plot, measure and bound.

use super::gauge::Order;
use super::geometry::{point_clearance, segment_clearance};
use super::scope::{Judged, Points, Scope, channel};
use crate::avatar::rig::{HumanBone, Rig, twist_about};
use crate::avatar::vrm;
use crate::base::verdict::{Bounds, Unit};
use crate::trajectories::{Bone, BoneKind, Colliders, Trajectory};
use glam::{DVec3, Quat};
use serde::{Deserialize, Serialize};

/// A link no longer than this, in metres, has no direction.
const SHORTEST_LINK: f64 = 1e-6;

/// A number for each bone on each frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Quantity {
    /// The angle, seen from the parent, between the bone and its rigid-follow position.
    #[default]
    Lag,
    /// The distance from the rigid-follow position.
    LagDistance,
    /// That offset along world X.
    LagX,
    /// That offset along world Y.
    LagY,
    /// That offset along world Z.
    LagZ,
    /// World X.
    X,
    /// World Y.
    Y,
    /// World Z.
    Z,
    /// X in the frame of the avatar's root.
    RootX,
    /// Y in the frame of the avatar's root.
    RootY,
    /// Z in the frame of the avatar's root.
    RootZ,
    /// The distance moved since the last frame.
    Step,
    /// That distance over the time taken.
    Speed,
    /// The angle of the bone's link below the horizontal.
    Sag,
    /// The distance from the bone before it in its chain.
    LinkLength,
    /// The angle by which the local rotation changed since the last frame.
    Turn,
    /// The distance to the nearest collider that acts on it, less its hit radius.
    Clearance,
    /// The same for the whole link that ends at the bone.
    LinkClearance,
    /// The effective hit radius.
    HitRadius,
    /// The pushes that it got in the frame.
    Contacts,
    /// How often a guard repaired it in the frame.
    Guards,
    /// The signed angle by which the bone is rolled about its own length, from the bind pose. A hand's length is its forearm's.
    Twist,
}

/// A quantity's value at `(index, bone)`.
pub(super) type Sampler<'a> = Box<dyn Fn(usize, usize) -> Option<f64> + Sync + 'a>;

impl Quantity {
    pub(super) fn named(self) -> (&'static str, Unit) {
        match self {
            Self::Lag => ("lag", Unit::Degrees),
            Self::LagDistance => ("lag distance", Unit::Length),
            Self::LagX => ("lag along X", Unit::Length),
            Self::LagY => ("lag along Y", Unit::Length),
            Self::LagZ => ("lag along Z", Unit::Length),
            Self::X => ("world X", Unit::Length),
            Self::Y => ("world Y", Unit::Length),
            Self::Z => ("world Z", Unit::Length),
            Self::RootX => ("X from the root", Unit::Length),
            Self::RootY => ("Y from the root", Unit::Length),
            Self::RootZ => ("Z from the root", Unit::Length),
            Self::Step => ("step", Unit::Length),
            Self::Speed => ("speed", Unit::Speed),
            Self::Sag => ("sag", Unit::Degrees),
            Self::LinkLength => ("link length", Unit::Length),
            Self::Turn => ("turn", Unit::Degrees),
            Self::Clearance => ("clearance", Unit::Length),
            Self::LinkClearance => ("link clearance", Unit::Length),
            Self::HitRadius => ("hit radius", Unit::Length),
            Self::Contacts => ("contact count", Unit::Count),
            Self::Guards => ("guard count", Unit::Count),
            Self::Twist => ("twist", Unit::Degrees),
        }
    }

    /// The least and the most that it can be.
    pub(super) fn range(self) -> [f64; 2] {
        use Quantity::*;
        match self {
            Lag | Turn => [0.0, 180.0],
            Sag => [-90.0, 90.0],
            Twist => [-180.0, 180.0],
            LagDistance | Step | Speed | LinkLength | HitRadius | Contacts | Guards => [0.0, f64::INFINITY],
            LagX | LagY | LagZ | X | Y | Z | RootX | RootY | RootZ | Clearance | LinkClearance => {
                [f64::NEG_INFINITY, f64::INFINITY]
            }
        }
    }

    fn is_lag(self) -> bool {
        matches!(self, Self::Lag | Self::LagDistance | Self::LagX | Self::LagY | Self::LagZ)
    }

    /// Why it could not leave `bounds` in `scope`, if it could not.
    pub(super) fn idle(self, scope: &Scope, bounds: Bounds, on: Points) -> Option<String> {
        let mut paths = scope.run.colliders.iter().flat_map(|colliders| &colliders.paths);
        if self == Self::Contacts && !paths.any(|path| path.shapes.iter().any(Option::is_some)) {
            return Some("the run has no collider".into());
        }
        let at_start = scope.idle_at_the_start().filter(|_| self.is_lag() && on == Points::Nodes);
        bounds.idle_for(self.named().0, self.range()).or(at_start)
    }

    /// Reads it from `scope`; `not_run` if its channel is absent.
    pub(super) fn reader<'a>(self, scope: &'a Scope) -> Judged<Sampler<'a>> {
        let run = scope.run;
        if self.is_lag() {
            scope.require_rigid()?;
        }
        let axis = |x: Self| self as usize - x as usize;
        Ok(match self {
            Self::Lag => Box::new(|index, bone| lag_degrees(scope, index, bone)),
            Self::LagDistance => Box::new(|index, bone| Some(scope.lag(index, bone).length())),
            Self::LagX | Self::LagY | Self::LagZ => component(axis(Self::LagX), |index, bone| scope.lag(index, bone)),
            Self::X | Self::Y | Self::Z => component(axis(Self::X), |index, bone| scope.position(index, bone)),
            Self::RootX | Self::RootY | Self::RootZ => {
                channel(&run.roots.get(run.bones.iter().map(|bone| bone.actor).max().unwrap_or(0)), "the root")?;
                component(axis(Self::RootX), |index, bone| {
                    run.roots[run.bones[bone].actor][index].inverse().transform_point3(scope.position(index, bone))
                })
            }
            Self::Step => Box::new(|index, bone| scope.step(index, bone)),
            Self::Speed => Box::new(move |index, bone| {
                let (distance, seconds) = (scope.step(index, bone)?, run.times[index] - run.times[index - 1]);
                (seconds > 0.0).then(|| distance / seconds)
            }),
            Self::Sag => Box::new(|index, bone| {
                let [from, to] = link(scope, index, bone)?;
                Some(90.0 - degrees_between(to - from, DVec3::NEG_Y)?)
            }),
            Self::LinkLength => Box::new(|index, bone| link(scope, index, bone).map(|[from, to]| from.distance(to))),
            Self::Turn => {
                let rotations = channel(&run.rotations, "rotations")?;
                let at = move |index, bone| rotations[run.sample(index, bone)];
                Box::new(move |index, bone| Some(turn_degrees(at(index.checked_sub(1)?, bone), at(index, bone))))
            }
            Self::Twist => {
                let rotations = channel(&run.rotations, "rotations")?;
                let plan = channel(&scope.plan, "the bind pose")?;
                let bind = |bone: &Bone| {
                    let (rig, node) =
                        (&plan.actors.get(bone.actor)?.rig, bone.node.filter(|_| bone.kind != BoneKind::Tail)?);
                    Some((rig.nodes.get(node)?.rest.rotation, length_axis(rig, node)?))
                };
                let binds: Vec<_> = run.bones.iter().map(bind).collect();
                Box::new(move |index, bone| {
                    let (rest, axis) = binds[bone]?;
                    Some(twist_about(axis, rest.inverse() * rotations[run.sample(index, bone)].as_dquat()).to_degrees())
                })
            }
            Self::Clearance | Self::LinkClearance => {
                let colliders = channel(&run.colliders, "colliders")?;
                Box::new(move |index, bone| {
                    let gap = |&collider: &usize| {
                        clearance(scope, colliders, collider, index, bone, self == Self::LinkClearance)
                    };
                    least(colliders.acting_on[bone].iter().filter_map(gap))
                })
            }
            Self::HitRadius => {
                per_sample(scope, &channel(&run.colliders, "colliders")?.hit_radii, |&radius| radius.into())
            }
            Self::Contacts => per_sample(scope, channel(&run.contacts, "contacts")?, |contact| contact.count.into()),
            Self::Guards => per_sample(scope, channel(&run.guards, "guard counts")?, |&count| count.into()),
        })
    }
}

/// The direction of a node's length in its own frame: to the next joint of its chain, to the next humanoid
/// bone, or else on from its parent.
fn length_axis(rig: &Rig, node: usize) -> Option<DVec3> {
    let link = rig.chains.iter().find_map(|chain| {
        chain.turning().iter().position(|joint| joint.node == node).map(|index| chain.bone(&rig.nodes, index))
    });
    let bone = rig.humanoid.iter().find(|&(_, &own)| own == node).map(|(&bone, _)| bone);
    let is_next = |&(&below, _): &(&HumanBone, &usize)| {
        vrm::above(below, |above| rig.humanoid.contains_key(&above).then_some(above)) == bone && bone.is_some()
    };
    let toward = |below: usize| {
        let between =
            rig.ancestors(below).take_while(|&above| above != node).map(|above| rig.nodes[above].rest.matrix());
        between.fold(rig.nodes[below].rest.translation, |point, above| above.transform_point3(point))
    };
    let ends = [HumanBone::Head, HumanBone::LeftHand, HumanBone::RightHand];
    // Bones sort with the spine before the limbs, so the trunk's first is the one above it.
    let next = rig.humanoid.iter().find(is_next).filter(|_| bone.is_some_and(|bone| !ends.contains(&bone)));
    let rest = rig.nodes[node].rest;
    link.or(next.map(|(_, &below)| toward(below))).unwrap_or(rest.rotation.inverse() * rest.translation).try_normalize()
}

fn component<'a>(axis: usize, vector: impl Fn(usize, usize) -> DVec3 + Sync + 'a) -> Sampler<'a> {
    Box::new(move |index, bone| Some(vector(index, bone)[axis]))
}

fn per_sample<'a, T: Sync>(scope: &'a Scope, samples: &'a [T], value: fn(&T) -> f64) -> Sampler<'a> {
    Box::new(move |index, bone| Some(value(&samples[scope.run.sample(index, bone)])))
}

/// The least of `values`, or NaN if any is.
pub(super) fn least(values: impl Iterator<Item = f64>) -> Option<f64> {
    values.reduce(|least, value| if value < least || value.is_nan() { value } else { least })
}

/// `None` if either is too short to have a direction. Unlike an arc cosine, it stays exact at small angles.
pub(super) fn degrees_between(a: DVec3, b: DVec3) -> Option<f64> {
    let too_short = a.length() <= SHORTEST_LINK || b.length() <= SHORTEST_LINK;
    (!too_short).then(|| libm::atan2(a.cross(b).length(), a.dot(b)).to_degrees())
}

pub(super) fn lag_degrees(scope: &Scope, index: usize, bone: usize) -> Option<f64> {
    let parent = scope.parent(index, bone);
    degrees_between(scope.position(index, bone) - parent, scope.rigid(index, bone) - parent)
}

/// A number that rises with [`lag_degrees`] and needs no trigonometry: the squared sine up to a right angle, and on to 2.
/// `None` also where single precision shows that it is well under the record, as it is on most frames.
pub(super) fn lag_order(run: &Trajectory, index: usize) -> impl Order {
    let [world, parents, rigid] = [&run.world, &run.parent, &run.rigid].map(|samples| run.on_frame(samples, index));
    move |bone: usize, record: f64| {
        let (a, b) = (world[bone] - parents[bone], rigid[bone] - parents[bone]);
        let along = a.dot(b);
        if along > 0.0 && along * along > (1.0001 - record as f32) * a.length_squared() * b.length_squared() {
            return None;
        }
        let [a, b] = [world, rigid].map(|points| points[bone].as_dvec3() - parents[bone].as_dvec3());
        let share = a.cross(b).length_squared() / (a.length_squared() * b.length_squared());
        let too_short = a.length_squared().min(b.length_squared()) <= SHORTEST_LINK * SHORTEST_LINK;
        (!too_short).then_some(if a.dot(b) < 0.0 { 2.0 - share } else { share })
    }
}

fn turn_degrees(from: Quat, to: Quat) -> f64 {
    let turn = from.as_dquat().conjugate() * to.as_dquat();
    2.0 * libm::atan2(turn.xyz().length(), turn.w.abs()).to_degrees()
}

/// The ends of the link that leads to `bone`.
pub(super) fn link(scope: &Scope, index: usize, bone: usize) -> Option<[DVec3; 2]> {
    Some([scope.position(index, scope.run.bones[bone].previous?), scope.position(index, bone)])
}

/// From a joint, or from its whole link, to one collider, less the hit radius; `None` while the collider is removed.
pub(super) fn clearance(
    scope: &Scope,
    colliders: &Colliders,
    collider: usize,
    index: usize,
    bone: usize,
    of_link: bool,
) -> Option<f64> {
    let shape = colliders.paths[collider].shapes[index].as_ref()?;
    let gap = if of_link {
        segment_clearance(shape, link(scope, index, bone)?)
    } else {
        point_clearance(shape, scope.position(index, bone))
    };
    Some(gap - f64::from(colliders.hit_radii[scope.run.sample(index, bone)]))
}

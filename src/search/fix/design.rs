//! A family with one layout of colliders, and how a point of the search's cube becomes its settings.
//!
//! Every setting is a gain of a sweep, so all of a design's candidates share one bake. Whatever the point, no collider and no
//! hit radius grows until it touches at rest.

use super::family::{ClothFamily, ColliderLayout};
use super::pads::{self, BodyRegion, Pad};
use crate::avatar::rig::{Chain, Collider, ColliderGroup, HumanBone, JointParams, Rig, Shape, Version};
use crate::avatar::vrm::t_pose;
use crate::checks::cloth::Outfit;
use crate::checks::point_clearance;
use crate::search::sweep::{Axis, JointSetting, Study, Target, Values};
use crate::sim::plan::{Actor, Clock, ColliderId, NodeId, Plan};
use glam::{DAffine3, DVec3};
use std::collections::{BTreeMap, BTreeSet};

/// The gap that is kept between a tail and a collider at rest, in metres.
const GAP_M: f64 = 0.001;
/// A chain that has a tail within this share of a pad's radius grows out of that bone, and is not given its pads.
const ROOTED: f64 = 0.6;
/// VRM 0.x has spheres alone. They stand for a capsule at this many radii apart, up to so many.
const SPHERE_SPACING: f64 = 0.75;
const MOST_SPHERES: usize = 4;
/// A kernel has 253 gains. Joints are gathered so that their hit radii and drags need no more than these.
const RADIUS_GAINS: usize = 130;
const DRAG_GAINS: usize = 36;

/// The search's first coordinates, each with its range and its start. Each region's margin follows. "Near" is for a chain's root,
/// and "far" for the tip of the family's longest.
const NEAR_RADIUS: Knob = Knob { side: 0, range: (-0.03, 0.07), start: 0.0 };
const FAR_RADIUS: Knob = Knob { side: 1, range: (-0.03, 0.09), start: 0.005 };
const NEAR_DRAG: Knob = Knob { side: 2, range: (-0.15, 0.55), start: 0.08 };
const FAR_DRAG: Knob = Knob { side: 3, range: (-0.15, 0.55), start: 0.08 };
/// The stiffness is multiplied by two to this power.
const STIFFENING: Knob = Knob { side: 4, range: (-1.5, 2.0), start: 0.0 };
const KNOBS: [Knob; 5] = [NEAR_RADIUS, FAR_RADIUS, NEAR_DRAG, FAR_DRAG, STIFFENING];

#[derive(Clone, Copy)]
struct Knob {
    side: usize,
    range: (f64, f64),
    start: f64,
}

impl Knob {
    fn at(self, point: &[f64]) -> f64 {
        Values::between(self.range.0, self.range.1, false, point[self.side])
    }
}

/// Joints that are given one value: each joint alone where the format and the gains allow it.
#[derive(Clone)]
struct JointLot {
    nodes: Vec<usize>,
    /// The least of those that they were authored with.
    drag: f64,
    radius: f64,
    /// How far along its chain its furthest tail is.
    reach: f64,
    /// The largest hit radius that the colliders which they keep allow.
    room: f64,
    /// From its nearest tail to the axis of each new collider; infinite for one that does not act on it.
    distances: Vec<f64>,
}

impl JointLot {
    fn join(mut self, other: Self) -> Self {
        self.nodes.extend(other.nodes);
        self.distances.iter_mut().zip(other.distances).for_each(|(ours, theirs)| *ours = ours.min(theirs));
        let (drag, radius) = (self.drag.min(other.drag), self.radius.min(other.radius));
        Self { drag, radius, reach: self.reach.max(other.reach), room: self.room.min(other.room), ..self }
    }
}

/// Joins the lots that have one key, and then neighbours, until there are at most `most`.
fn gathered<K: Ord>(lots: &[JointLot], most: usize, key: impl Fn(usize, &JointLot) -> K) -> Vec<JointLot> {
    let mut by_key: BTreeMap<K, Vec<JointLot>> = BTreeMap::new();
    lots.iter().enumerate().for_each(|(number, lot)| by_key.entry(key(number, lot)).or_default().push(lot.clone()));
    let alike: Vec<Vec<JointLot>> = by_key.into_values().collect();
    let neighbours = alike.chunks(alike.len().div_ceil(most).max(1));
    neighbours.filter_map(|lots| lots.concat().into_iter().reduce(JointLot::join)).collect()
}

pub(super) struct Design {
    /// The family's, by number.
    pub chains: Vec<usize>,
    /// With the new colliders.
    rig: Rig,
    regions: &'static [BodyRegion],
    /// 1 for an adult.
    size: f64,
    /// The new colliders, each with its number in the rig and the largest radius that touches nothing at rest.
    pads: Vec<(usize, Pad, f64)>,
    by_radius: Vec<JointLot>,
    by_drag: Vec<JointLot>,
}

impl Design {
    /// `settled` has each node's world matrix where the authored avatar comes to rest.
    pub fn new(
        authored: &Rig,
        outfit: &Outfit,
        settled: &[DAffine3],
        family: ClothFamily,
        layout: ColliderLayout,
    ) -> Self {
        let drawn: BTreeSet<usize> = outfit.cloth.samples.iter().map(|sample| sample.root).collect();
        let belongs = |node: usize| {
            ClothFamily::of(outfit, node) == Some(family)
                && outfit.roots[node].is_some_and(|root| drawn.contains(&root))
        };
        let chains = (0..authored.chains.len()).filter(|&chain| belongs(authored.chains[chain].joints[0].node));
        let hips = authored.humanoid.get(&HumanBone::Hips).map(|&hips| outfit.bind[hips].translation.y);
        let mut design = Self {
            chains: chains.collect(),
            rig: authored.clone(),
            regions: layout.regions,
            size: hips.filter(|&height| height > 0.0).map_or(1.0, |height| height / t_pose(HumanBone::Hips).y),
            pads: Vec::new(),
            by_radius: Vec::new(),
            by_drag: Vec::new(),
        };
        if !layout.keeps_authored {
            design.chains.iter().for_each(|&chain| design.rig.chains[chain].groups.clear());
        }
        design.add_pads(outfit, settled, family, layout.thigh_shift);
        design.gather_joints(settled, authored.colliders.len());
        design
    }

    /// A 0.x file gives one setting to all the chains below a root, and has spheres alone.
    fn is_old_format(&self) -> bool {
        self.rig.version == Version::Vrm0
    }

    fn add_pads(&mut self, outfit: &Outfit, settled: &[DAffine3], family: ClothFamily, thigh_shift: f64) {
        let forward = Actor::new(self.rig.clone()).facing().transform_vector3(DVec3::Z);
        let mut by_bone: BTreeMap<HumanBone, Vec<Pad>> = BTreeMap::new();
        for pad in pads::fit(&self.rig, outfit, self.regions) {
            let shift = forward * if pad.region.is_thigh() { thigh_shift * self.size } else { 0.0 };
            let pad = Pad { ends: pad.ends.map(|end| end + shift), ..pad };
            by_bone.entry(pad.bone).or_default().extend(if self.is_old_format() { spheres(pad) } else { vec![pad] });
        }
        let mut tails: BTreeMap<String, Vec<DVec3>> = BTreeMap::new();
        for chain in self.chains.iter().map(|&chain| &self.rig.chains[chain]) {
            tails.entry(chain.entry.clone()).or_default().extend(&chain.points(settled)[1..]);
        }
        for (bone, pads) in by_bone {
            let nearest = |pad: &Pad, tails: &[DVec3]| least(tails.iter().map(|&tail| to_axis(pad, tail)));
            let mut users = tails.clone();
            users.retain(|_, tails| pads.iter().all(|pad| nearest(pad, tails) > ROOTED * pad.radius));
            if users.is_empty() {
                continue;
            }
            let (node, first) = (self.rig.humanoid[&bone], self.rig.colliders.len());
            let name = format!("{} on {}", family.name(), bone.name());
            for pad in pads {
                let [from, to] =
                    pad.ends.map(|end| (outfit.bind[node].inverse().transform_point3(end) * 1e5).round() / 1e5);
                let shape = match from == to {
                    true => Shape::Sphere { center: from, radius: pad.radius, inside: false },
                    false => Shape::Capsule { from, to, radius: pad.radius, inside: false },
                };
                let number = self.rig.colliders.len();
                self.pads.push((number, pad, least(users.values().map(|tails| nearest(&pad, tails))) - GAP_M));
                self.rig.colliders.push(Collider { name: format!("{name} {number}"), ..Collider::new(node, shape) });
            }
            for &chain in &self.chains {
                let chain = &mut self.rig.chains[chain];
                chain.groups.extend(users.contains_key(&chain.entry).then_some(self.rig.groups.len()));
            }
            self.rig.groups.push(ColliderGroup { name, colliders: (first..self.rig.colliders.len()).collect() });
        }
    }

    fn gather_joints(&mut self, settled: &[DAffine3], first_new: usize) {
        let (mut joints, mut entries) = (Vec::new(), Vec::new());
        for chain in self.chains.iter().map(|&chain| &self.rig.chains[chain]) {
            joints.extend(self.joints_of(chain, settled, first_new));
            entries.resize(joints.len(), &chain.entry);
        }
        let longest = joints.iter().map(|lot| lot.reach).fold(f64::MIN_POSITIVE, f64::max);
        joints.iter_mut().for_each(|lot| lot.reach /= longest);
        if self.is_old_format() {
            joints = gathered(&joints, usize::MAX, |number, _| entries[number]);
        }
        let gap = |lot: &JointLot| least(self.pads.iter().zip(&lot.distances).map(|((_, pad, _), it)| it - pad.radius));
        let by_room =
            |number, lot: &JointLot| ((lot.radius * 1e3) as i64, (gap(lot).min(lot.room) * 1e3) as i64, number);
        self.by_radius = gathered(&joints, RADIUS_GAINS, by_room);
        self.by_drag =
            gathered(&joints, DRAG_GAINS, |_, lot| ((lot.drag * 50.0).round() as i64, (lot.reach * 3.99) as i64));
    }

    fn joints_of(&self, chain: &Chain, settled: &[DAffine3], first_new: usize) -> Vec<JointLot> {
        let (points, colliders) = (chain.points(settled), chain.colliders(&self.rig));
        let kept = colliders.range(..first_new).map(|&it| &self.rig.colliders[it]);
        let kept: Vec<Shape> = kept.map(|it| it.shape.placed(&settled[it.node], 1.0)).collect();
        let mut reach = 0.0;
        let lot = |link: usize| {
            let (tail, JointParams { drag, radius, .. }) = (points[link + 1], chain.joints[link].params);
            let distance = |(number, pad, _): &(usize, Pad, f64)| {
                if colliders.contains(number) { to_axis(pad, tail) } else { f64::INFINITY }
            };
            reach += tail.distance(points[link]);
            let room = (least(kept.iter().map(|shape| point_clearance(shape, tail))) - GAP_M).max(radius);
            let distances = self.pads.iter().map(distance).collect();
            JointLot { nodes: vec![chain.joints[link].node], drag, radius, reach, room, distances }
        };
        (0..chain.links()).map(lot).collect()
    }

    fn margin(&self, region: BodyRegion) -> Knob {
        let side = KNOBS.len() + self.regions.iter().take_while(|&&it| it != region).count();
        Knob { side, range: region.margins(), start: 0.005 }
    }

    /// Where its search begins.
    pub fn start(&self) -> Vec<f64> {
        let knobs = KNOBS.into_iter().chain(self.regions.iter().map(|&region| self.margin(region)));
        knobs.map(|Knob { range: (from, to), start, .. }| (start - from) / (to - from)).collect()
    }

    /// The value of each of [`Self::axes`], with no more digits than an artist would type.
    pub fn values(&self, point: &[f64]) -> Vec<f64> {
        let length = |metres: f64| (metres.max(0.0) * 1e4).floor() / 1e4;
        let factor = |value: f64| (value * 100.0).round() / 100.0;
        let along =
            |lot: &JointLot, [near, far]: [Knob; 2]| Values::between(near.at(point), far.at(point), false, lot.reach);
        let pad = |(_, pad, most): &(usize, Pad, f64)| {
            length(most.min(pad.radius + self.margin(pad.region).at(point) * self.size))
        };
        let pads: Vec<f64> = self.pads.iter().map(pad).collect();
        let radius = |lot: &JointLot| {
            let room = least(lot.distances.iter().zip(&pads).map(|(distance, radius)| distance - radius - GAP_M));
            length((lot.radius + along(lot, [NEAR_RADIUS, FAR_RADIUS]) * self.size).min(lot.room).min(room))
        };
        let drag =
            |lot: &JointLot| factor((lot.drag + along(lot, [NEAR_DRAG, FAR_DRAG])).clamp(lot.drag.min(0.05), 1.0));
        let joints = self.by_radius.iter().map(radius).chain(self.by_drag.iter().map(drag));
        pads.iter().copied().chain(joints).chain([factor(libm::exp2(STIFFENING.at(point)))]).collect()
    }

    fn axes(&self) -> Vec<Axis> {
        let joints = |setting, lots: &[JointLot]| {
            Target::Joints(
                setting,
                lots.iter().flat_map(|lot| &lot.nodes).map(|&node| NodeId { actor: 0, node }).collect(),
            )
        };
        let pads = self
            .pads
            .iter()
            .map(|&(collider, ..)| Target::ColliderRadius([ColliderId::Own { actor: 0, collider }].into()));
        let radii = self.by_radius.chunks(1).map(|lot| joints(JointSetting::Radius, lot));
        let drags = self.by_drag.chunks(1).map(|lot| joints(JointSetting::Drag, lot));
        let axis = |target, scale| Axis { name: String::new(), target, scale, values: Values::Grid(Vec::new()) };
        let stiffness = axis(joints(JointSetting::Stiffness, &self.by_drag), true);
        pads.chain(radii).chain(drags).map(|target| axis(target, false)).chain([stiffness]).collect()
    }

    /// The motion of `plan` on the family's chains alone.
    pub fn study(&self, plan: &Plan) -> Study {
        let (mut plan, chains) =
            (plan.clone(), self.chains.iter().map(|&chain| self.rig.chains[chain].clone()).collect());
        plan.actors[0].rig = Rig { chains, ..self.rig.clone() }.into();
        Study { plan, logs: Vec::new(), axes: self.axes(), criteria: Vec::new() }
    }

    /// The whole avatar, with the family as it is at `point`.
    pub fn rig_at(&self, point: &[f64]) -> Rig {
        let mut plan = Plan::new(Actor::new(self.rig.clone()), Clock::Steady { fps: 1.0, steps: 0 });
        self.axes().iter().zip(self.values(point)).for_each(|(axis, value)| axis.apply(&mut plan, value));
        Rig::clone(&plan.actors[0].rig)
    }
}

fn least(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::INFINITY, f64::min)
}

fn to_axis(pad: &Pad, point: DVec3) -> f64 {
    point_clearance(&Shape::Capsule { from: pad.ends[0], to: pad.ends[1], radius: 0.0, inside: false }, point)
}

fn spheres(pad: Pad) -> Vec<Pad> {
    let [from, to] = pad.ends;
    let gaps = ((from.distance(to) / (SPHERE_SPACING * pad.radius)).ceil() as usize).min(MOST_SPHERES - 1);
    (0..=gaps).map(|step| Pad { ends: [from.lerp(to, step as f64 / gaps.max(1) as f64); 2], ..pad }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::avatar::mannequin;
    use crate::base::testing::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(6))]

        #[test]
        fn no_point_of_the_cube_makes_anything_touch_at_rest(point in prop::collection::vec(0.0..=1.0, 16), old: bool) {
            let rig = Rig { version: if old { Version::Vrm0 } else { Version::Vrm1 }, ..mannequin::rig() };
            let outfit = Outfit::of(&rig, None).unwrap().unwrap();
            for family in [ClothFamily::Skirt, ClothFamily::Hair] {
                for layout in family.layouts() {
                    let design = Design::new(&rig, &outfit, &outfit.bind, family, layout);
                    prop_assert!(!design.chains.is_empty() && design.pads.is_empty() == layout.regions.is_empty());
                    let fitted = design.rig_at(&point);
                    for chain in design.chains.iter().map(|&chain| &fitted.chains[chain]) {
                        for collider in chain.colliders(&fitted).into_iter().map(|it| &fitted.colliders[it]) {
                            let shape = collider.shape.placed(&outfit.bind[collider.node], 1.0);
                            for (joint, &tail) in chain.joints.iter().zip(&chain.points(&outfit.bind)[1..]) {
                                prop_assert!(point_clearance(&shape, tail) > joint.params.radius, "{}", collider.name);
                            }
                        }
                    }
                }
            }
        }
    }
}

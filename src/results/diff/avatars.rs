//! Two avatars' springs against each other, as a scenario of a report.
//!
//! Nodes are matched by label, and everything is compared in the bind pose with both facing +Z, so that the files may differ
//! in version and in the order of their entries.

use crate::avatar::rig::{Chain, Hierarchy, Joint, Rig, Shape};
use crate::base::error::Result;
use crate::base::text::listed;
use crate::base::verdict::{Status, Verdict, amount};
use crate::results::outcome::{Check, Listing, Outcome};
use crate::sim::plan::Actor;
use glam::{DAffine3, DQuat, DVec3};
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

/// Settings that differ by less than this share are equal: files keep them in single precision.
const SAME_SETTING: f64 = 1e-6;
/// Directions that are closer than this, in radians, are equal.
const SAME_ANGLE: f64 = 1e-4;

/// One of the two avatars, in its bind pose.
pub struct ComparedAvatar {
    name: String,
    rig: Rig,
    labels: Vec<String>,
    world: Vec<DAffine3>,
}

/// One way in which a collider or a joint differs.
struct Discrepancy {
    name: String,
    how: String,
    metres: Option<f64>,
}

impl Discrepancy {
    fn new(name: &str, how: String) -> Self {
        Self { name: name.into(), how, metres: None }
    }
}

impl ComparedAvatar {
    /// `name` is what messages call it.
    pub fn new(name: String, rig: Rig) -> Result<Self> {
        let world = Hierarchy::new(&rig)?.world(&Actor::new(rig.clone()).facing(), &rig.rest_pose());
        Ok(Self { name, labels: rig.labels(), world, rig })
    }

    fn shape(&self, collider: usize) -> Shape {
        let collider = &self.rig.colliders[collider];
        collider.shape.placed(&self.world[collider.node], 1.0)
    }

    /// Each joint that turns, by its label, with its chain and its number there.
    fn joints(&self) -> BTreeMap<&str, (&Chain, usize)> {
        let turning = self.rig.chains.iter().flat_map(|chain| (0..chain.links()).map(move |index| (chain, index)));
        turning.map(|(chain, index)| (self.labels[chain.joints[index].node].as_str(), (chain, index))).collect()
    }

    /// The pin and the middle of a joint's limit, in the world.
    fn limit_axes(&self, chain: &Chain, index: usize) -> Option<[DVec3; 2]> {
        let Joint { node, limit, .. } = chain.joints[index];
        let frame: DQuat = limit?.frame(chain.bone(&self.rig.nodes, index).normalize_or(DVec3::Y));
        Some([DVec3::X, DVec3::Y].map(|axis| self.world[node].transform_vector3(frame * axis)))
    }
}

/// Judges whether `b` has the springs and colliders of `a`, to `tolerance` metres.
pub fn compare_avatars(a: &ComparedAvatar, b: &ComparedAvatar, tolerance: f64) -> Outcome {
    let mut outcome = Outcome::new(format!("{} against {}", a.name, b.name), &a.name);
    let partners = pair_colliders(a, b);
    let (ours, theirs) = (a.joints(), b.joints());
    let [mut lone, mut places, mut settings, mut groups] = <[Vec<Discrepancy>; 4]>::default();
    for label in BTreeSet::from_iter(ours.keys().chain(theirs.keys()).copied()) {
        let (Some(&one), Some(&other)) = (ours.get(label), theirs.get(label)) else {
            let side = if ours.contains_key(label) { a } else { b };
            lone.push(Discrepancy::new(label, format!("swings in {} only", side.name)));
            continue;
        };
        let ends =
            [(a, one), (b, other)].map(|(side, (chain, index))| chain.points(&side.world)[index..][..2].to_vec());
        let metres = ends[0][0].distance(ends[1][0]).max(ends[0][1].distance(ends[1][1]));
        places.push(Discrepancy {
            metres: Some(metres),
            ..Discrepancy::new(label, format!("moved by {}", amount(metres, "m")))
        });
        settings.extend(changed_settings([(a, one), (b, other)], tolerance).map(|how| Discrepancy::new(label, how)));
        groups.extend(changed_colliders([(a, one.0), (b, other.0)], &partners).map(|how| Discrepancy::new(label, how)));
    }
    let (shared, colliders) = (places.len(), a.rig.colliders.len().max(b.rig.colliders.len()));
    let compared = [
        ("colliders", "collider", colliders, collider_discrepancies(a, b, &partners)),
        ("same_joints", "joint", shared + lone.len(), lone),
        ("joint_positions", "joint", shared, places),
        ("joint_settings", "joint", shared, settings),
        ("collider_groups", "joint", if colliders > 0 { shared } else { 0 }, groups),
    ];
    let mut rows = Vec::new();
    for (kind, noun, count, mut found) in compared {
        found.sort_by(|a, b| b.metres.unwrap_or(f64::MAX).total_cmp(&a.metres.unwrap_or(f64::MAX)));
        let largest = found.iter().find_map(|it| it.metres);
        found.retain(|it| it.metres.is_none_or(|metres| metres > tolerance || metres.is_nan()));
        let verdict = match found.first() {
            _ if count == 0 => Verdict::new(kind, Status::NotRun, format!("there is no {noun} to compare")),
            None => Verdict::new(kind, Status::Pass, format!("no {noun} of {count} differs")),
            Some(worst) => {
                let names = found.iter().map(|it| it.name.as_str());
                let extent = Some(format!("{} of {count} {noun}s: {}", found.len(), listed(names)));
                Verdict { extent, ..Verdict::new(kind, Status::Fail, format!("{noun} `{}` {}", worst.name, worst.how)) }
            }
        };
        let (limit, unit) = (largest.map(|_| tolerance), if largest.is_some() { "m" } else { "" }.into());
        outcome.checks.push(Check::new(Verdict { measured: largest, limit, unit, ..verdict }, None, None));
        rows.extend(found.iter().map(|it| vec![json!(noun), json!(it.name), json!(it.how)]));
    }
    if !rows.is_empty() {
        outcome.tables.push(Listing::new("What differs", ["kind", "name", "how"].map(String::from).into(), rows));
    }
    outcome
}

/// How far a collider's ends, and its radius, have changed; `None` if the two are not of one kind.
fn apart(a: Shape, b: Shape) -> Option<[f64; 2]> {
    let ((from, span, radius), (other_from, other_span, other_radius)) = (a.parts(), b.parts());
    let ends = |from_b: DVec3, to_b: DVec3| from.distance(from_b).max((from + span).distance(to_b));
    let (straight, swapped) = (ends(other_from, other_from + other_span), ends(other_from + other_span, other_from));
    // A capsule is the same with its ends swapped. A plane is compared as a rod of 1 m along its normal.
    let moved = if a.radius().is_some() { straight.min(swapped) } else { straight };
    (a.kind() == b.kind() && a.is_inside() == b.is_inside()).then_some([moved, (radius - other_radius).abs()])
}

/// For each collider of `a` that has one, its counterpart in `b`: the nearest of its kind on the same node.
fn pair_colliders(a: &ComparedAvatar, b: &ComparedAvatar) -> BTreeMap<usize, usize> {
    let mut on_node: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, collider) in b.rig.colliders.iter().enumerate() {
        on_node.entry(&b.labels[collider.node]).or_default().push(index);
    }
    let mut pairs = Vec::new();
    for (ours, collider) in a.rig.colliders.iter().enumerate() {
        for &theirs in on_node.get(a.labels[collider.node].as_str()).into_iter().flatten() {
            pairs.extend(apart(a.shape(ours), b.shape(theirs)).map(|[moved, grown]| (moved + grown, ours, theirs)));
        }
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut partners, mut taken) = (BTreeMap::new(), BTreeSet::new());
    for (_, ours, theirs) in pairs {
        if !partners.contains_key(&ours) && taken.insert(theirs) {
            partners.insert(ours, theirs);
        }
    }
    partners
}

fn collider_discrepancies(
    a: &ComparedAvatar,
    b: &ComparedAvatar,
    partners: &BTreeMap<usize, usize>,
) -> Vec<Discrepancy> {
    let mut found = Vec::new();
    for (&ours, &theirs) in partners {
        let [moved, grown] = apart(a.shape(ours), b.shape(theirs)).unwrap_or_default();
        let [total, shift, radius] = [moved + grown, moved, grown].map(|metres| amount(metres, "m"));
        let how = format!("moved by {total} at its surface: {shift} in place and {radius} in radius");
        found.push(Discrepancy { metres: Some(moved + grown), ..Discrepancy::new(&a.rig.colliders[ours].name, how) });
    }
    for (side, paired) in [(a, BTreeSet::from_iter(partners.keys())), (b, BTreeSet::from_iter(partners.values()))] {
        for (_, lone) in side.rig.colliders.iter().enumerate().filter(|(index, _)| !paired.contains(index)) {
            let (kind, node) = (lone.shape.kind().name(), &side.labels[lone.node]);
            found.push(Discrepancy::new(&lone.name, format!("is a {kind} on `{node}` in {} only", side.name)));
        }
    }
    found
}

fn changed_settings(sides: [(&ComparedAvatar, (&Chain, usize)); 2], tolerance: f64) -> Option<String> {
    let [one, other] = sides.map(|(_, (chain, index))| chain.joints[index]);
    let (a, b) = (one.params, other.params);
    let angles = |joint: Joint| joint.limit.map(|limit| limit.range.angles()).unwrap_or_default();
    let differs = |a: f64, b: f64| (a - b).abs() > SAME_SETTING * a.abs().max(b.abs());
    let numbers = [
        ("stiffness", a.stiffness, b.stiffness, ""),
        ("dragForce", a.drag, b.drag, ""),
        ("gravityPower", a.gravity, b.gravity, ""),
        ("hitRadius", a.radius, if (a.radius - b.radius).abs() > tolerance { b.radius } else { a.radius }, "m"),
        ("limit angle", angles(one).0.to_degrees(), angles(other).0.to_degrees(), ""),
        ("limit yaw", angles(one).1.unwrap_or(0.0).to_degrees(), angles(other).1.unwrap_or(0.0).to_degrees(), ""),
    ];
    let number =
        |(key, a, b, unit)| differs(a, b).then(|| format!("{key} {} and then {}", amount(a, unit), amount(b, unit)));
    let mut changes: Vec<String> = numbers.into_iter().filter_map(number).collect();
    if (a.gravity, b.gravity) != (0.0, 0.0) && a.gravity_direction.distance(b.gravity_direction) > SAME_ANGLE {
        changes.push(format!("gravityDir {:.3} and then {:.3}", a.gravity_direction, b.gravity_direction));
    }
    let centers = sides.map(|(side, (chain, _))| chain.center.map_or("none", |node| side.labels[node].as_str()));
    let limits = [one, other].map(|joint| joint.limit.map_or("none", |limit| limit.range.name()));
    for (key, [a, b]) in [("center", centers), ("limit", limits)] {
        changes.extend((a != b).then(|| format!("{key} {a} and then {b}")));
    }
    if let [Some(a), Some(b)] = sides.map(|(side, (chain, index))| side.limit_axes(chain, index))
        && a.iter().zip(b).any(|(a, b)| a.normalize_or_zero().distance(b.normalize_or_zero()) > SAME_ANGLE)
    {
        changes.push("a limit that is turned".into());
    }
    (!changes.is_empty()).then(|| format!("has {}", changes.join(", ")))
}

/// Which of the colliders that both avatars have a chain meets in only one of them.
fn changed_colliders(sides: [(&ComparedAvatar, &Chain); 2], partners: &BTreeMap<usize, usize>) -> Option<String> {
    let ([ours, theirs], [(a, _), (b, _)]) = (sides.map(|(side, chain)| chain.colliders(&side.rig)), sides);
    let change = |(&one, other): (&usize, &usize)| {
        let side = if ours.contains(&one) { a } else { b };
        (ours.contains(&one) != theirs.contains(other))
            .then(|| format!("`{}` in {} only", a.rig.colliders[one].name, side.name))
    };
    let changes: Vec<String> = partners.iter().filter_map(change).collect();
    (!changes.is_empty()).then(|| format!("meets {}", changes.join(", ")))
}

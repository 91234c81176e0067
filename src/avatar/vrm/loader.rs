//! What the readers of each part share: the rig so far, its limits, and how a defect is reported.

use super::{ANIMATION, CONSTRAINT, EXTENDED_COLLIDER, Entry, LIMIT, LoadOptions, SPRINGS, VRM1, lint};
use crate::avatar::rig::{Chain, Collider, JointParams, Rig, Shape};
use crate::base::error::{Error, Result, Warning};
use crate::base::fault::Fault;
use glam::DVec3;
use std::collections::BTreeSet;
use std::fmt::Display;

/// The most chain entries in one avatar.
const MAX_JOINTS: usize = 50_000;
/// The most colliders in one avatar.
const MAX_COLLIDERS: usize = 10_000;
/// The most pairs of a joint and a collider or group that it lists.
const MAX_COLLIDER_PAIRS: usize = 10_000_000;
/// The most warnings from one avatar; a file with more is refused.
const MAX_WARNINGS: usize = 100_000;

/// A count of joints, and of their pairs with colliders and groups.
#[derive(Default)]
struct Load {
    joints: usize,
    pairs: usize,
}

impl Load {
    fn add(&mut self, place: impl Display, joints: usize, each_with: usize) -> Result<()> {
        self.joints += joints;
        self.pairs = self.pairs.saturating_add(joints.saturating_mul(each_with));
        within(&place, self.joints, MAX_JOINTS, "joints")?;
        within(&place, self.pairs, MAX_COLLIDER_PAIRS, "pairs of a joint and a collider")
    }
}

fn within(place: impl Display, count: usize, limit: usize, what: &str) -> Result<()> {
    let refusal = || Error::input(place, format!("the avatar has more than {limit} {what}, which is the limit"));
    (count <= limit).then_some(()).ok_or_else(refusal)
}

pub(super) struct Loader<'a> {
    options: &'a LoadOptions,
    pub rig: Rig,
    pub labels: Vec<String>,
    /// In the file's order, which decides a 0.x chain's course.
    pub children: Vec<Vec<usize>>,
    collider_names: BTreeSet<String>,
    /// Joints and groups as the file lists them, and as chains hold them. Either can be the larger.
    listed: Load,
    held: Load,
}

impl<'a> Loader<'a> {
    pub fn new(options: &'a LoadOptions) -> Self {
        let (rig, labels, children, collider_names, listed, held) = Default::default();
        Self { options, rig, labels, children, collider_names, listed, held }
    }

    pub fn has(&self, fault: Fault) -> bool {
        self.options.faults.has(fault)
    }

    /// Reports something that is allowed but worth knowing.
    pub fn warn(&mut self, place: impl Display, text: impl Display) {
        self.rig.warnings.push(Warning::new(place, text));
    }

    pub fn is_strict(&self) -> bool {
        self.options.strict
    }

    /// Refuses, if loading is strict, something that the specification forbids and that needs no warning otherwise.
    pub fn forbidden(&self, place: impl Display, problem: impl Display) -> Result<()> {
        if self.is_strict() { Err(Error::input(place, problem)) } else { Ok(()) }
    }

    /// Reports something that the specification forbids, and what is done about it unless loading is strict.
    pub fn invalid(&mut self, place: impl Display, problem: impl Display, remedy: &str) -> Result<()> {
        self.forbidden(&place, &problem)?;
        within(&place, self.rig.warnings.len() + 1, MAX_WARNINGS, "defects")?;
        self.warn(place, format!("{problem}; {remedy}"));
        Ok(())
    }

    /// The index at `entry` if it is one of `count` things called `what`; otherwise a broken reference.
    pub fn reference(&mut self, entry: &Entry, what: &str, count: usize, remedy: &str) -> Result<Option<usize>> {
        let index = entry.index_below(count);
        if index.is_none() {
            let problem = match entry.value() {
                Some(value) if value.is_number() => format!("{what} {value} does not exist"),
                _ => format!("no {what} is given"),
            };
            self.invalid(entry, problem, remedy)?;
        }
        Ok(index)
    }

    pub fn node(&mut self, entry: &Entry, remedy: &str) -> Result<Option<usize>> {
        self.reference(entry, "node", self.rig.nodes.len(), remedy)
    }

    /// As [`Self::node`], where leaving it out or writing -1 means none.
    pub fn optional_node(&mut self, entry: &Entry, remedy: &str) -> Result<Option<usize>> {
        if entry.value().is_none_or(|value| value.as_f64() == Some(-1.0)) { Ok(None) } else { self.node(entry, remedy) }
    }

    /// A 1.0 vector, `[x, y, z]`.
    pub fn vector(&self, entry: &Entry, default: DVec3) -> Result<DVec3> {
        let vector = DVec3::from_array(entry.numbers_or(default.to_array())?);
        Ok(self.zeroed_by_fault(vector, [0, 1, 2].map(|axis| entry.at(axis))))
    }

    pub fn zeroed_by_fault(&self, vector: DVec3, parts: [Entry; 3]) -> DVec3 {
        let whole = |part: &Entry| part.value().is_some_and(serde_json::Value::is_i64);
        if self.has(Fault::WholeNumbersZeroVector) && parts.iter().any(whole) { DVec3::ZERO } else { vector }
    }

    pub fn default_gravity_direction(&self) -> DVec3 {
        if self.has(Fault::GravityDefaultsUp) { DVec3::Y } else { DVec3::NEG_Y }
    }

    /// The settings of a 1.0 joint or 0.x bone group, which differ in one key and in how they write vectors.
    pub fn joint_params(
        &mut self,
        entry: &Entry,
        stiffness_key: &str,
        gravity_direction: DVec3,
    ) -> Result<JointParams> {
        let default = JointParams { drag: self.options.default_drag, ..JointParams::default() };
        let drag = self.not_negative(&entry.get("dragForce"), default.drag)?;
        if drag > 1.0 {
            self.invalid(entry.get("dragForce"), format!("{drag} is above 1"), "it is used as it is")?;
        }
        let gravity = entry.get("gravityPower").number_or(default.gravity)?;
        if gravity < 0.0 && stiffness_key == "stiffness" {
            self.forbidden(entry.get("gravityPower"), format!("{gravity} is negative"))?;
        }
        Ok(JointParams {
            stiffness: self.not_negative(&entry.get(stiffness_key), default.stiffness)?,
            drag,
            gravity,
            gravity_direction,
            radius: self.not_negative(&entry.get("hitRadius"), default.radius)?,
        })
    }

    pub fn not_negative(&mut self, entry: &Entry, default: f64) -> Result<f64> {
        let number = entry.number_or(default)?;
        if number < 0.0 {
            self.invalid(entry, format!("{number} is negative"), "it is used as it is")?;
        }
        Ok(number)
    }

    /// A collider named by its `extras.name` or, failing that, by its node and its `number` in the file.
    pub fn collider(&mut self, entry: &Entry, number: usize, node: usize, shape: Shape) -> Result<Collider> {
        within(entry, number + 1, MAX_COLLIDERS, "colliders")?;
        let mut name = entry.get("extras").name()?;
        if name.is_empty() {
            name = format!("{}_collider_{number}", self.labels[node]);
        }
        while !self.collider_names.insert(name.clone()) {
            name = format!("{name}_{number}");
        }
        Ok(Collider { name, entry: entry.to_string(), ..Collider::new(node, shape) })
    }

    /// What a spring or bone group with this many `entries` gives each of its chains: the center and the collider groups.
    pub fn chain_template(&mut self, entry: &Entry, entries: usize) -> Result<Chain> {
        let mut groups = Vec::new();
        for group in entry.get("colliderGroups").items()? {
            groups.extend(self.reference(&group, "collider group", self.rig.groups.len(), "it is skipped")?);
        }
        self.listed.add(entry, entries, groups.len())?;
        let center = self.optional_node(&entry.get("center"), "the chain has no center")?;
        Ok(Chain { entry: entry.to_string(), center, groups, ..Chain::default() })
    }

    /// Adds a chain that has at least one joint.
    pub fn add_chain(&mut self, mut chain: Chain) -> Result<()> {
        let listed: usize = chain.groups.iter().map(|&group| 1 + self.rig.groups[group].colliders.len()).sum();
        self.held.add(&chain.entry, chain.joints.len(), listed)?;
        if chain.name.is_empty() {
            chain.name = self.labels[chain.joints[0].node].clone();
        }
        self.rig.chains.push(chain);
        Ok(())
    }

    /// Compares `extensionsUsed` with what the file holds and what the lab simulates.
    pub fn declared_extensions(&mut self, root: &Entry) -> Result<()> {
        let used = root.get("extensionsUsed");
        let names: BTreeSet<&str> = used.items()?.iter().filter_map(Entry::text).collect();
        if used.exists() && root.extension(SPRINGS).exists() && !names.contains(SPRINGS) {
            self.invalid(&used, format!("{SPRINGS} is not listed"), "it is read here, but three-vrm ignores it")?;
        }
        let known = [VRM1, SPRINGS, EXTENDED_COLLIDER, LIMIT, CONSTRAINT, ANIMATION];
        let unknown =
            |name: &&str| name.starts_with("VRMC_") && !name.starts_with("VRMC_materials") && !known.contains(name);
        let unknown: Vec<&str> = names.into_iter().filter(unknown).collect();
        if !unknown.is_empty() {
            self.warn(&used, format!("the lab does not simulate {}", unknown.join(", ")));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Rig> {
        if self.rig.chains.is_empty() {
            self.warn("extensions", "the file has no spring chains");
        }
        let found = lint(&self.rig)?;
        self.rig.warnings.extend(found);
        Ok(self.rig)
    }
}

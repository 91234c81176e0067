//! What is allowed but unusual in an avatar, or is treated differently by different engines.

use super::survey::{NAMES_SHOWN, Survey, finding, listed};
use crate::avatar::rig::{Chain, ConstraintKind, HumanBone, JointParams};
use crate::base::verdict::amount;
use crate::results::outcome::{Finding, FindingPlace, Severity};
use glam::{DQuat, DVec3};
use std::collections::{BTreeMap, BTreeSet};

/// The top of the slider in the usual editors.
const HIGH_STIFFNESS: f64 = 4.0;
const LOW_DRAG: f64 = 0.1;
/// For an adult, in metres.
const LARGE_HIT_RADIUS: f64 = 0.06;
/// For an adult, in metres: more than a head or a torso.
const LARGE_COLLIDER_RADIUS: f64 = 0.17;
/// A chain that bends by more than this many degrees at one joint doubles back.
const SHARP_BEND_DEGREES: f64 = 60.0;

pub(super) fn find(survey: &Survey) -> Vec<Finding> {
    let mut notes = Remarks { survey, findings: Vec::new() };
    notes.settings();
    notes.shapes();
    notes.frames();
    notes.colliders();
    notes.skeleton();
    notes.names();
    notes.findings
}

struct Remarks<'a> {
    survey: &'a Survey,
    findings: Vec<Finding>,
}

impl Remarks<'_> {
    fn add(&mut self, trouble: &str, detail: String, meaning: &str) {
        self.findings.push(finding(Severity::Note, trouble, detail, meaning));
    }

    /// As [`Self::add`], where `detail` may give only the first few of `names`.
    fn add_listing(&mut self, trouble: &str, detail: String, meaning: &str, names: Vec<String>) {
        let names = if names.len() > NAMES_SHOWN { names } else { Vec::new() };
        let places = names.into_iter().map(|name| FindingPlace { name, ..FindingPlace::default() }).collect();
        self.findings.push(Finding { places, ..finding(Severity::Note, trouble, detail, meaning) });
    }

    /// One note for all the chains of which `say` has something to say, grouped by what it says.
    fn chains(&mut self, trouble: &str, meaning: &str, say: impl Fn(&Chain) -> Option<String>) {
        let mut groups: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for chain in &self.survey.rig.chains {
            if let Some(said) = say(chain) {
                groups.entry(said).or_default().push(&chain.name);
            }
        }
        self.grouped(trouble, meaning, groups);
    }

    fn grouped(&mut self, trouble: &str, meaning: &str, groups: BTreeMap<String, Vec<&str>>) {
        const GROUPS_SHOWN: usize = 8;
        let mut parts: Vec<String> =
            groups.iter().take(GROUPS_SHOWN).map(|(said, names)| format!("{said}: {}", listed(names))).collect();
        parts.extend(
            (groups.len() > GROUPS_SHOWN).then(|| format!("and {} more like these", groups.len() - GROUPS_SHOWN)),
        );
        if !parts.is_empty() {
            let all = groups.iter().flat_map(|(said, names)| names.iter().map(move |name| format!("{name}: {said}")));
            self.add_listing(trouble, parts.join("; "), meaning, all.collect());
        }
    }

    /// As [`Self::chains`], for the first joint of each of which `say` has something to say.
    fn joints(&mut self, trouble: &str, meaning: &str, say: impl Fn(&JointParams) -> Option<String>) {
        self.chains(trouble, meaning, |chain| chain.turning().iter().find_map(|joint| say(&joint.params)));
    }

    fn settings(&mut self) {
        let (key, size) = (self.survey.stiffness_key(), self.survey.size());
        let setting = |key: &str, value: f64, unit: &str| format!("`{key}` is {}", amount(value, unit));
        self.joints("very stiff", "Such a chain hardly swings, and fights any collider that it meets", |it| {
            (it.stiffness >= HIGH_STIFFNESS).then(|| setting(key, it.stiffness, ""))
        });
        self.joints("no stiffness", "Nothing brings the chain back to its modelled shape", |it| {
            (it.stiffness == 0.0).then(|| setting(key, 0.0, ""))
        });
        self.joints("little drag", "The chain swings for long, and depends strongly on the frame rate", |it| {
            (it.drag < LOW_DRAG).then(|| setting("dragForce", it.drag, ""))
        });
        self.joints("large hit radius", "The chain keeps that far from every collider", |it| {
            (it.radius > LARGE_HIT_RADIUS * size).then(|| setting("hitRadius", it.radius, "m"))
        });
        self.joints("gravity", "The chain hangs lower than it was modelled, unless it already points that way", |it| {
            (it.gravity != 0.0).then(|| setting("gravityPower", it.gravity, ""))
        });
        self.joints(
            "slanted gravity",
            "It does not turn with the avatar, and UniVRM reverses its z in a 0.x file",
            |it| {
                let [x, y, z] = it.gravity_direction.to_array().map(|part| amount(part, ""));
                let slanted = it.gravity != 0.0 && it.gravity_direction.distance(DVec3::NEG_Y) > 1e-3;
                slanted.then(|| format!("`gravityDir` is ({x}, {y}, {z})"))
            },
        );
        self.chains("default settings", "If they are left out, drag is 0.4 in three-vrm and 0.5 elsewhere", |chain| {
            chain
                .joints
                .iter()
                .all(|joint| joint.params == JointParams::default())
                .then(|| "every setting is the default".into())
        });
        let labels = &self.survey.labels;
        self.chains("center", "Moving the center gives the chain no inertia", |chain| {
            chain.center.map(|node| format!("node {node}, `{}`, is the center of", labels[node]))
        });
    }

    fn shapes(&mut self) {
        let Survey { rig, world, labels, swung_by } = self.survey;
        let links = |chain: &Chain| -> Vec<DVec3> {
            chain.points(world).windows(2).filter_map(|link| (link[1] - link[0]).try_normalize()).collect()
        };
        self.chains("zigzag", "Links that double back fold over each other when they are pushed", |chain| {
            let sharp =
                links(chain).windows(2).any(|pair| pair[0].angle_between(pair[1]).to_degrees() > SHARP_BEND_DEGREES);
            sharp.then(|| format!("a bend of over {SHARP_BEND_DEGREES} degrees"))
        });
        self.chains("exactly vertical", "Pushed along its own axis, rounding decides which way it buckles", |chain| {
            let links = links(chain);
            (!links.is_empty() && links.iter().all(|link| link.x.hypot(link.z) < 1e-6))
                .then(|| "every link is plumb".into())
        });
        self.chains("skips a node", "Engines differ on the direction and length of such a link", |chain| {
            let skip = chain.joints.windows(2).find(|pair| rig.nodes[pair[1].node].parent != Some(pair[0].node))?;
            Some(format!("`{}` is not a child of `{}`", labels[skip[1].node], labels[skip[0].node]))
        });
        let mut forks: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
        for (node, parent) in rig
            .chains
            .iter()
            .flat_map(|chain| &chain.joints)
            .filter_map(|it| Some((it.node, rig.nodes[it.node].parent?)))
        {
            forks.entry(parent).or_default().insert(node);
        }
        self.chains(
            "branch",
            "Engines differ on the order of branches, and conversion to 1.0 may stiffen them",
            |chain| {
                let (first, ways) = (chain.joints[0].node, |node| forks[&node].len());
                let fork = rig.nodes[first].parent.filter(|&parent| swung_by[parent].is_some() && ways(parent) > 1)?;
                Some(format!("a {}-way fork at `{}`", ways(fork), labels[fork]))
            },
        );
        let numbers: BTreeMap<&str, usize> = rig.chains.iter().map(|chain| chain.name.as_str()).zip(0..).collect();
        self.chains(
            "listed before its parent",
            "An engine that runs chains in listed order leaves it a frame behind",
            |chain| {
                let trunk = swung_by[rig.nodes[chain.joints[0].node].parent?]
                    .filter(|&trunk| trunk > numbers[chain.name.as_str()])?;
                Some(format!("on `{}`", rig.chains[trunk].name))
            },
        );
    }

    /// Rest rotations, scales and constraints above or within a chain.
    fn frames(&mut self) {
        let survey = self.survey;
        let Survey { rig, labels, .. } = survey;
        let is_turned = |node: usize| rig.nodes[node].rest.rotation.angle_between(DQuat::IDENTITY) > 1e-3;
        self.chains(
            "rotated rest pose",
            "An engine that assumes identity rest rotations will bend it wrongly",
            |chain| survey.lineage(chain).any(is_turned).then(|| "nodes in or above it are rotated".into()),
        );
        self.chains(
            "rotated leaf",
            "three-vrm and UniVRM point its implied 7 cm tail in different directions",
            |chain| {
                let leaf = chain.joints.last().filter(|leaf| chain.virtual_tail.is_some() && is_turned(leaf.node))?;
                Some(format!("`{}`", labels[leaf.node]))
            },
        );
        self.chains("scaled", "Engines differ on whether radii and forces follow a scale", |chain| {
            let scales = survey.lineage(chain).map(|node| (node, rig.nodes[node].rest.scale));
            let scaled = scales.filter(|(_, scale)| !scale.abs_diff_eq(DVec3::ONE, 1e-4)).take(4);
            let said: Vec<String> = scaled
                .map(|(node, scale)| format!("`{}` by {}", labels[node], amount(scale.max_element(), "")))
                .collect();
            (!said.is_empty()).then(|| said.join(", "))
        });
        self.chains("uneven scale", "Its links change length as they turn", |chain| {
            survey.is_squashed(chain).then(|| "the scale differs between axes".into())
        });
        let kind = |kind| match kind {
            ConstraintKind::Rotation => "a rotation constraint",
            ConstraintKind::Roll(_) => "a roll constraint",
            ConstraintKind::Aim(_) => "an aim constraint",
        };
        let constrained: BTreeMap<usize, &str> = rig.constraints.iter().map(|it| (it.node, kind(it.kind))).collect();
        self.chains(
            "under a constraint",
            "It moves differently in an engine without `VRMC_node_constraint`",
            |chain| survey.lineage(chain).find_map(|node| constrained.get(&node)).map(|kind| format!("under {kind}")),
        );
    }

    fn colliders(&mut self) {
        let Survey { rig, world, .. } = self.survey;
        let (mut large, mut special, mut scaled) =
            <(BTreeMap<_, Vec<&str>>, BTreeMap<_, Vec<&str>>, BTreeMap<_, Vec<&str>>)>::default();
        for collider in &rig.colliders {
            let (shape, solid_radius) = (collider.shape, collider.shape.solid().map_or(0.0, |(_, radius)| radius));
            let kind = format!("{}{}", if shape.is_inside() { "inside " } else { "" }, shape.kind().name());
            let scale = world[collider.node].matrix3.x_axis.length();
            let said = [
                (&mut special, Some(kind).filter(|kind| kind != "sphere")),
                (
                    &mut large,
                    (solid_radius > LARGE_COLLIDER_RADIUS * self.survey.size())
                        .then(|| format!("radius {}", amount(solid_radius, "m"))),
                ),
                (&mut scaled, ((scale - 1.0).abs() > 1e-3).then(|| format!("by {}", amount(scale, "")))),
            ];
            for (groups, said) in said {
                said.into_iter().for_each(|said| groups.entry(said).or_default().push(&collider.name));
            }
        }
        self.grouped("large collider", "It is larger than a body part, and holds chains away from the body", large);
        self.grouped(
            "collider shapes",
            "UniVRM tests a capsule differently; planes and inside shapes need an extension",
            special,
        );
        self.grouped("scaled collider", "UniVRM scales its radius, and three-vrm does not", scaled);
        let bare: Vec<&str> = rig
            .chains
            .iter()
            .filter(|chain| chain.colliders(rig).is_empty())
            .map(|chain| chain.name.as_str())
            .collect();
        if !bare.is_empty() {
            self.add_listing(
                "no colliders",
                format!("nothing keeps {} out of the body", listed(&bare)),
                "Look at `colliderGroups`",
                bare.into_iter().map(Into::into).collect(),
            );
        }
    }

    fn skeleton(&mut self) {
        let humanoid = &self.survey.rig.humanoid;
        let Some(height) = self.survey.hips_height() else {
            return self.add(
                "no humanoid",
                "clips cannot be played on it, so the motions move its root alone".into(),
                "",
            );
        };
        if !(0.7..1.4).contains(&self.survey.size()) {
            let detail = format!(
                "the hips are {} high, so a clip's travel is scaled by {}",
                amount(height, "m"),
                amount(self.survey.size(), "")
            );
            self.add("unusual height", detail, "Forces are not scaled, so its springs keep an adult's pace");
        }
        if !humanoid.keys().any(|bone| bone.name().contains("Proximal")) {
            self.add("no fingers", "the humanoid has no finger bones".into(), "Finger tracks are dropped");
        }
        let optional = [
            HumanBone::Chest,
            HumanBone::UpperChest,
            HumanBone::Neck,
            HumanBone::LeftShoulder,
            HumanBone::RightShoulder,
        ];
        let missing: Vec<&str> =
            optional.iter().filter(|bone| !humanoid.contains_key(bone)).map(|bone| bone.name()).collect();
        if !missing.is_empty() {
            self.add_listing(
                "missing bones",
                format!("the humanoid has no {}", listed(&missing)),
                "Their tracks are dropped, not passed on",
                missing.into_iter().map(Into::into).collect(),
            );
        }
    }

    fn names(&mut self) {
        let Survey { rig, labels, .. } = self.survey;
        let mut groups: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for node in BTreeSet::from_iter(rig.chains.iter().flat_map(|chain| &chain.joints).map(|joint| joint.node)) {
            let said = match &rig.nodes[node].name {
                name if name.is_empty() => "empty or missing",
                name if *name != labels[node] => "duplicate",
                name if !name.is_ascii() => "not ASCII",
                _ => continue,
            };
            groups.entry(said.into()).or_default().push(&labels[node]);
        }
        self.grouped("joint names", "Tools that match bones by name may confuse them", groups);
    }
}

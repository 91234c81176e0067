//! A rig measured at rest, and the wording that findings share.

use crate::avatar::rig::{Chain, Hierarchy, HumanBone, Rig};
use crate::base::error::Result;
use crate::base::text::tally;
use crate::results::outcome::{Finding, Severity};
use glam::{DAffine3, DVec3};

/// A list in a sentence stops after this many names.
pub(super) const NAMES_SHOWN: usize = 4;

pub(super) struct Survey {
    /// Its chains have unique names.
    pub rig: Rig,
    pub labels: Vec<String>,
    /// Each node in the bind pose.
    pub world: Vec<DAffine3>,
    /// For each node, the chain that turns it, or else the one that turns its nearest turned ancestor.
    pub swung_by: Vec<Option<usize>>,
}

impl Survey {
    pub fn new(rig: &Rig) -> Result<Self> {
        let (hierarchy, labels, mut rig) = (Hierarchy::new(rig)?, rig.labels(), rig.clone());
        name_apart(&mut rig.chains, |chain, _| labels[chain.joints[0].node].clone());
        name_apart(&mut rig.chains, |chain, number| format!("{} (chain {})", chain.name, number + 1));
        let mut swung_by = vec![None; rig.nodes.len()];
        for (number, chain) in rig.chains.iter().enumerate() {
            chain.turning().iter().for_each(|joint| swung_by[joint.node] = Some(number));
        }
        for &node in hierarchy.order() {
            swung_by[node] = swung_by[node].or(rig.nodes[node].parent.and_then(|parent| swung_by[parent]));
        }
        Ok(Self { world: hierarchy.world(&DAffine3::IDENTITY, &rig.rest_pose()), rig, labels, swung_by })
    }

    /// The height of the hips, if there is a humanoid that stands above the ground.
    pub fn hips_height(&self) -> Option<f64> {
        self.rig
            .humanoid
            .get(&HumanBone::Hips)
            .map(|&hips| self.world[hips].translation.y)
            .filter(|&height| height > 0.0)
    }

    /// The size that distances and speeds go with: 1 for an adult.
    pub fn size(&self) -> f64 {
        self.hips_height().map_or(1.0, |height| height / crate::avatar::vrm::t_pose(HumanBone::Hips).y)
    }

    /// The label of the `index`-th of a chain's points.
    pub fn point_label(&self, chain: &Chain, index: usize) -> String {
        match chain.joints.get(index) {
            Some(joint) => self.labels[joint.node].clone(),
            None => format!("{}.tail", self.labels[chain.joints[index - 1].node]),
        }
    }

    /// The nodes that hold a chain or are in it.
    pub fn lineage(&self, chain: &Chain) -> impl Iterator<Item = usize> + '_ {
        self.rig.ancestors(chain.joints[chain.joints.len() - 1].node)
    }

    /// Whether a scale that differs between axes bears on a chain, so that its links change length as they turn.
    pub fn is_squashed(&self, chain: &Chain) -> bool {
        let uneven = |scale: DVec3| scale.max_element() - scale.min_element() > 1e-5 * scale.max_element();
        self.lineage(chain).any(|node| uneven(self.rig.nodes[node].rest.scale.abs()))
    }

    /// The key that a setting has in this rig's file.
    pub fn stiffness_key(&self) -> &'static str {
        if self.rig.version == crate::avatar::rig::Version::Vrm0 { "stiffiness" } else { "stiffness" }
    }
}

/// Renames the chains that share their name with another.
fn name_apart(chains: &mut [Chain], rename: impl Fn(&Chain, usize) -> String) {
    let uses = tally(chains.iter().map(|chain| chain.name.clone()));
    for (number, chain) in chains.iter_mut().enumerate().filter(|(_, chain)| uses[&chain.name] > 1) {
        chain.name = rename(chain, number);
    }
}

/// A finding about the file as a whole.
pub(super) fn finding(
    severity: Severity,
    trouble: &str,
    detail: impl Into<String>,
    advice: impl Into<String>,
) -> Finding {
    let advice = Some(advice.into()).filter(|advice| !advice.is_empty());
    Finding { severity, trouble: trouble.into(), detail: detail.into(), advice, ..Finding::default() }
}

/// `finding` as one of `chain`'s, whose advice says where in the file the chain is.
pub(super) fn of_chain(chain: &Chain, finding: Finding) -> Finding {
    let advice = finding.advice.map(|advice| format!("{advice} ({})", chain.entry));
    Finding { chain: Some(chain.name.clone()), advice, ..finding }
}

/// `` `a`, `b` and 3 more ``.
pub(super) fn listed(names: &[impl AsRef<str>]) -> String {
    crate::base::text::first_few(NAMES_SHOWN, names.iter().map(|name| format!("`{}`", name.as_ref())))
}

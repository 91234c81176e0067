use crate::avatar::rig::HumanBone;
use crate::checks::limbs::{humanoid, row_label};
use crate::checks::prelude::*;
use crate::input::skeleton::Skeleton;
use std::collections::BTreeMap;

options! {
    /// Every humanoid bone but the hips keeps its distance from its parent, allowing for the root's scale.
    released SkeletonLengths {
        /// The greatest change, in metres.
        max: f64 = 1e-5,
        /// Each bone's length in the bind pose, filled in from the run. Without them the first frame's are taken.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        lengths: BTreeMap<String, f64> = BTreeMap::new(),
    }
}

impl Invariant for SkeletonLengths {
    fn inform(&mut self, evidence: &Evidence) -> Result<()> {
        let Some(plan) = evidence.plan else { return Ok(()) };
        for (actor, rig) in plan.actors.iter().map(|actor| &actor.rig).enumerate() {
            let skeleton = Skeleton::new(rig)?;
            // The hips are meant to move.
            for (&bone, &node) in rig.humanoid.iter().filter(|(bone, _)| **bone != HumanBone::Hips) {
                let link = skeleton.rest_space(node).transform_vector3(rig.nodes[node].rest.translation);
                self.lengths.insert(row_label(plan, actor, bone), link.length());
            }
        }
        Ok(())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let scope = humanoid(scope, |label| !label.ends_with("human:hips"))?;
        let length = |index: usize, bone: usize| {
            let link = scope.position(index, bone) - scope.parent(index, bone);
            let roots = scope.run.roots.get(scope.run.bones[bone].actor);
            roots.map_or(link, |roots| roots[index].inverse().transform_vector3(link)).length()
        };
        let bind = |bone| self.lengths.get(scope.label(bone)).copied().unwrap_or_else(|| length(0, bone));
        let change = |index, bone| Some((length(index, bone) - bind(bone)).abs());
        let gauge = scope.gauge("change in length", Unit::Length, change);
        let mut verdict = gauge.every(Bounds::at_most(self.max))?;
        if let Some(extent) = &mut verdict.extent {
            let changed = gauge.extremes(|change| change).into_iter().filter(|reading| reading.value > self.max);
            *extent +=
                &format!(": {}", changed.map(|reading| scope.label(reading.bone)).collect::<Vec<_>>().join(", "));
        }
        Ok(verdict)
    }
}

//! The bake that some worlds of a study share, as a program with gains and folds.

use super::{Axis, Study, Target};
use crate::base::error::Result;
use crate::checks::{self, FoldBuilder, FoldReader};
use crate::sim::bake::{Baked, bake};
use crate::sim::plan::{ColliderId, Plan};
use crate::sim::solver::program::{FIXED_GAINS, Program, VELOCITY_GAIN, WIND_GAIN};

/// What the worlds of one variant share.
pub struct SharedBake {
    pub program: Program,
    /// For each criterion, how its figure is read; `None` if some criterion has no fold, so that worlds run in full.
    pub readers: Option<Vec<FoldReader>>,
    /// For each axis, the gain that it sets, if it is not baked.
    gains: Vec<Option<usize>>,
}

impl SharedBake {
    /// Bakes the variant of the world with these `values`, from its plan at its speed.
    pub fn new(study: &Study, plan: Plan, values: &[f64]) -> Result<Self> {
        Self::adding(study, plan, values, |_| {})
    }

    /// The same, with the figures that `more` adds after the criteria's.
    pub fn adding(study: &Study, mut plan: Plan, values: &[f64], more: impl FnOnce(&mut FoldBuilder)) -> Result<Self> {
        let gain = |(index, axis): (usize, &Axis)| match axis.target {
            _ if !study.is_gain(index) => None,
            Target::Velocity | Target::Force => Some(VELOCITY_GAIN),
            Target::Wind => Some(WIND_GAIN),
            _ => Some(FIXED_GAINS + index),
        };
        let gains: Vec<_> = study.axes.iter().enumerate().map(gain).collect();
        for index in study.order() {
            study.axes[index].apply(&mut plan, if gains[index].is_some() { 1.0 } else { values[index] });
        }
        let mut baked = bake(&plan)?;
        for (axis, gain) in study.axes.iter().zip(&gains) {
            gain.iter().for_each(|&gain| wire(&mut baked, &plan, &axis.target, gain as u32));
        }
        let mut kernel = FoldBuilder::new(&mut baked, &plan);
        let readers = study.criteria.iter().map(|it| checks::fold(&it.spec, it.reference.as_deref(), &mut kernel));
        let readers: Vec<Option<FoldReader>> = readers.collect::<Result<_>>()?;
        more(&mut kernel);
        Ok(Self { program: baked.program, readers: readers.into_iter().collect(), gains })
    }

    /// The gains of the world with these `values`.
    pub fn gains(&self, values: &[f64]) -> Vec<f32> {
        let mut gains = vec![1.0; FIXED_GAINS + values.len()];
        for (gain, &value) in self.gains.iter().zip(values) {
            gain.iter().for_each(|&gain| gains[gain] = value as f32);
        }
        gains
    }
}

/// Makes the operations that `target` names read `gain`.
fn wire(baked: &mut Baked, plan: &Plan, target: &Target, gain: u32) {
    match target {
        Target::Joints(setting, nodes) => {
            let joints =
                baked.program.islands.iter_mut().flat_map(|island| &mut island.joints).zip(&baked.names.joints);
            for (op, _) in joints.filter(|(_, origin)| nodes.contains(&origin.settings_of)) {
                op.gains |= gain << (8 * *setting as u32);
            }
        }
        Target::ColliderRadius(chosen) => {
            let ids: Vec<ColliderId> = plan.collider_ids().collect();
            let colliders = baked.program.islands.iter_mut().flat_map(|island| &mut island.colliders);
            colliders.filter(|op| chosen.contains(&ids[op.id as usize])).for_each(|op| op.gain = gain);
        }
        _ => {}
    }
}

//! Many worlds at once: a plan, some parameters to vary, and checks that are reduced inside the kernel.

mod axis;
mod batches;
pub mod bench;
mod compile;
mod figures;
mod judge;
mod motion;
mod plots;
mod results;
mod search;
mod space;
#[cfg(test)]
mod tests;
mod verify;

pub use axis::{Axis, JointSetting, Target, Values};
pub use batches::{Batches, KeptWork};
pub use judge::{Judge, Solver};
pub use results::{Results, Row, WorldVerdict};
pub use search::{Boundary, boundary, tune};
pub use space::{MAX_WORLDS, Space};

use crate::base::error::{Error, Result};
use crate::checks::Spec;
use crate::sim::plan::Plan;
use crate::trajectories::Trajectory;
use std::sync::Arc;

/// The most checks in a sweep.
const MAX_CHECKS: usize = 32;

/// Gives the plan with its motion played so many times faster.
pub type Motion<'a> = dyn Fn(f64) -> Result<Plan> + 'a;

/// A check that every world is given.
#[derive(Clone, Debug)]
pub struct Criterion {
    /// Names its columns.
    pub name: String,
    /// The check.
    pub spec: Spec,
    /// The run that it compares with, if it needs one.
    pub reference: Option<Arc<Trajectory>>,
}

/// What is varied, and what is asked of each world.
#[derive(Clone, Debug)]
pub struct Study {
    /// With nothing varied.
    pub plan: Plan,
    /// The parameters.
    pub axes: Vec<Axis>,
    /// The checks.
    pub criteria: Vec<Criterion>,
}

impl Study {
    /// Refuses a study that could not fail, or whose parameters would have no effect or undo each other.
    pub fn validated(self) -> Result<Self> {
        if !(1..=MAX_CHECKS).contains(&self.criteria.len()) {
            return Err(Error::input("checks", format!("give from 1 to {MAX_CHECKS} checks")));
        }
        if let Some(criterion) = self.criteria.iter().find(|criterion| criterion.spec.is_symmetry()) {
            return Err(Error::input(&criterion.name, "a symmetry needs a second run; apply it to a replayed world"));
        }
        axis::validate(&self.plan, &self.axes)?;
        let mut names: Vec<String> = results::FIXED_COLUMNS.map(String::from).into();
        names.extend(self.axes.iter().map(|axis| axis.name.clone()));
        names.extend(
            self.criteria.iter().flat_map(|check| check.figure_columns().into_iter().chain([check.status_column()])),
        );
        names.sort_unstable();
        match names.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(Error::input(&pair[0], "two columns of the results would have this name")),
            None => Ok(self),
        }
    }

    /// How much faster the motion plays in the world that has these `values`.
    fn speed(&self, values: &[f64]) -> f64 {
        self.axes.iter().position(|axis| axis.target == Target::Speed).map_or(1.0, |axis| values[axis])
    }

    /// The plan at the speed that `values` give, with nothing else varied.
    fn at_speed(&self, motion: &Motion, values: &[f64]) -> Result<Plan> {
        match self.speed(values) {
            1.0 => Ok(self.plan.clone()),
            speed => motion(speed),
        }
    }

    /// `at_speed` with every other parameter set.
    fn varied(&self, mut at_speed: Plan, values: &[f64]) -> Plan {
        self.order().for_each(|axis| self.axes[axis].apply(&mut at_speed, values[axis]));
        at_speed
    }

    /// The order in which parameters are applied: the amplitude first, as a velocity may be taken from the root.
    fn order(&self) -> impl Iterator<Item = usize> + '_ {
        let those = move |first| {
            (0..self.axes.len()).filter(move |&axis| (self.axes[axis].target == Target::Amplitude) == first)
        };
        those(true).chain(those(false))
    }

    /// The world that has these `values`, as a plan of its own. Run alone, it has the bits that it has in a sweep.
    pub fn world(&self, motion: &Motion, values: &[f64]) -> Result<Plan> {
        Ok(self.varied(self.at_speed(motion, values)?, values))
    }
}

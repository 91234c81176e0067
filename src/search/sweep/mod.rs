//! Many worlds at once: a plan, some parameters to vary, and checks that are reduced inside the kernel.

mod axis;
mod batches;
pub mod bench;
mod compile;
mod idle;
mod judge;
mod motion;
mod plots;
mod results;
mod search;
mod solver;
mod space;
#[cfg(test)]
mod tests;
mod verify;

pub use axis::{Axis, JointSetting, LimitAngle, Target, Values};
pub use batches::{Batches, KeptWork, SweepShare};
pub use judge::Judge;
pub use results::{Results, Row};
pub use search::{Boundary, Tuned, boundary, tune};
pub use solver::Solver;
pub use space::{MAX_WORLDS, Space, WorldName};

use crate::base::error::{Error, Result};
use crate::checks::{Reference, Spec};
use crate::sim::devices::Log;
use crate::sim::plan::{Clock, Plan};
use crate::trajectories::Trajectory;
use std::sync::Arc;

/// The most checks in a sweep.
const MAX_CHECKS: usize = 32;

/// Samples the script's motion again: so many times faster and, if one is given, on another clock.
pub type Motion<'a> = dyn Fn(f64, Option<Clock>) -> Result<(Plan, Vec<Log>)> + 'a;

/// What the worlds of one speed start from. Sampling calls the script, so it is done before worlds go to other threads.
#[derive(Clone)]
pub struct Sampled {
    pub plan: Plan,
    pub logs: Vec<Log>,
    /// The plan on each other clock that a symmetry asks for.
    pub resampled: Vec<Plan>,
}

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
    /// What its devices were asked, and what they did.
    pub logs: Vec<Log>,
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
    fn at_speed(&self, motion: &Motion, values: &[f64]) -> Result<Sampled> {
        let speed = self.speed(values);
        let (plan, logs) = if speed == 1.0 { (self.plan.clone(), self.logs.clone()) } else { motion(speed, None)? };
        let mut resampled = Vec::new();
        for Criterion { spec, .. } in self.criteria.iter().filter(|it| it.spec.reference() == Reference::Resampled) {
            resampled.push(motion(speed, spec.second_plan_of(&plan)?.map(|second| second.clock))?.0);
        }
        Ok(Sampled { plan, logs, resampled })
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

    /// The world that has these `values`. Run alone, its plan has the bits that it has in a sweep.
    pub fn world(&self, motion: &Motion, values: &[f64]) -> Result<Sampled> {
        Ok(self.world_of(&self.at_speed(motion, values)?, values))
    }

    fn world_of(&self, at_speed: &Sampled, values: &[f64]) -> Sampled {
        let varied = |plan: &Plan| self.varied(plan.clone(), values);
        // The logs are of the motion at its own size.
        let resized =
            self.axes.iter().zip(values).any(|(axis, &value)| axis.target == Target::Amplitude && value != 1.0);
        let logs = if resized { Vec::new() } else { at_speed.logs.clone() };
        Sampled { plan: varied(&at_speed.plan), logs, resampled: at_speed.resampled.iter().map(varied).collect() }
    }
}

impl Sampled {
    /// The plan that stands for a symmetry's `second` one.
    pub fn second_plan(&self, spec: &Spec, second: Plan) -> Plan {
        let sampled =
            self.resampled.iter().find(|plan| spec.reference() == Reference::Resampled && plan.clock == second.clock);
        sampled.cloned().unwrap_or(second)
    }
}

//! Many worlds at once: a plan, some parameters to vary, and checks that are reduced inside the kernel.

mod axis;
mod batches;
pub mod bench;
mod boundary;
mod compile;
mod idle;
mod judge;
mod motion;
mod optimum;
mod plots;
mod results;
mod snapshots;
mod solver;
mod space;
#[cfg(test)]
mod tests;
mod tune;
mod varying;
mod verify;

pub use axis::{Axis, JointSetting, LimitAngle, Target, Values};
pub use batches::{Batches, KeptWork, SweepShare};
pub use boundary::{Boundary, boundary};
pub use judge::{Judge, rows};
pub use optimum::Effort;
pub use results::{Results, Row};
pub use snapshots::Snapshots;
pub use solver::Solver;
pub use space::{MAX_WORLDS, Space, WorldName};
pub use tune::{TUNING_ROUNDS, Tuned, tune};

use crate::base::error::{Error, Result};
use crate::checks::{Reference, Spec};
use crate::sim::devices::Log;
use crate::sim::plan::{Clock, Model, Plan};
use crate::trajectories::Trajectory;
use std::sync::Arc;

/// The most checks in a sweep.
const MAX_CHECKS: usize = 32;

/// Another way to play a script's motion: at run time `t`, its functions, clips and events are at
/// `speed * t`. Wind and a given character velocity keep their strength.
#[derive(Clone, Debug, PartialEq)]
pub struct Retime {
    /// The frames, in place of the script's own.
    pub clock: Option<Clock>,
    /// Script seconds for each second of the run.
    pub speed: f64,
    /// The model, in place of the script's own. It bears on how an avatar is loaded.
    pub model: Option<Model>,
}

impl Default for Retime {
    fn default() -> Self {
        Self { clock: None, speed: 1.0, model: None }
    }
}

/// Samples the script's motion again.
pub type Motion<'a> = dyn Fn(&Retime) -> Result<(Plan, Vec<Log>)> + 'a;

/// What the worlds of one speed, frame rate and model start from. Sampling calls the script, so it is done before worlds go to other threads.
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
        varying::validate(&self.plan, &self.axes)?;
        let mut names = self.columns();
        names.sort_unstable();
        match names.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(Error::input(&pair[0], "two columns of the results would have this name")),
            None => Ok(self),
        }
    }

    /// The names of its results' columns.
    pub fn columns(&self) -> Vec<String> {
        let checks = self.criteria.iter().flat_map(|it| it.figure_columns().into_iter().chain([it.status_column()]));
        let axes = self.axes.iter().map(|axis| axis.name.clone());
        results::FIXED_COLUMNS.map(String::from).into_iter().chain(axes).chain(checks).collect()
    }

    /// Whether a kernel can vary parameter number `axis` by a gain, under every model that a world may have.
    fn is_gain(&self, axis: usize) -> bool {
        let axis = &self.axes[axis];
        let Some(Axis { values: Values::Grid(models), .. }) = self.axes.iter().find(|it| it.target == Target::Model)
        else {
            return axis.is_gain(&self.plan);
        };
        let mut plan = self.plan.clone();
        // Models give one gain different meanings.
        let is_plain = !matches!(axis.target, Target::Velocity | Target::Force | Target::Wind);
        is_plain
            && models.iter().filter_map(|&number| axis::model(number)).all(|model| {
                plan.settings.model = model;
                axis.is_gain(&plan)
            })
    }

    /// How the script is sampled for the world that has these `values`.
    fn retime(&self, values: &[f64]) -> Retime {
        let value = |target: Target| self.axes.iter().position(|axis| axis.target == target).map(|axis| values[axis]);
        let seconds = || self.plan.clock.times().last().copied().unwrap_or(0.0);
        Retime {
            clock: value(Target::FrameRate).map(|fps| Clock::Steady { fps, steps: (seconds() * fps + 1e-6) as u32 }),
            speed: value(Target::Speed).unwrap_or(1.0),
            model: value(Target::Model).and_then(axis::model),
        }
    }

    /// The plan at the speed, frame rate and model that `values` give, with nothing else varied.
    fn at_speed(&self, motion: &Motion, values: &[f64]) -> Result<Sampled> {
        let retime = self.retime(values);
        let (plan, logs) =
            if retime == Retime::default() { (self.plan.clone(), self.logs.clone()) } else { motion(&retime)? };
        let mut resampled = Vec::new();
        for Criterion { spec, .. } in self.criteria.iter().filter(|it| it.spec.reference() == Reference::Resampled) {
            let clock = spec.second_plan_of(&plan)?.map(|second| second.clock);
            resampled.push(motion(&Retime { clock, ..retime.clone() })?.0);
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

//! What a check is given to judge.

use crate::sim::devices::Log;
use crate::sim::plan::Plan;
use crate::sim::run::Run;
use crate::trajectories::Trajectory;

/// A trajectory, and whatever is known of how it came about.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub trajectory: &'a Trajectory,
    /// The run to compare with. A symmetry that is given none makes its own.
    pub reference: Option<&'a Trajectory>,
    /// What was run; `None` for a trajectory that was read.
    pub plan: Option<&'a Plan>,
    /// What the run's devices were asked, and what they did.
    pub logs: &'a [Log],
}

impl<'a> Evidence<'a> {
    /// A trajectory alone.
    pub fn of(trajectory: &'a Trajectory) -> Self {
        Self { trajectory, reference: None, plan: None, logs: &[] }
    }

    /// A run's trajectory and plan.
    pub fn of_run(run: &'a Run) -> Self {
        Self { plan: Some(&run.plan), ..Self::of(&run.trajectory) }
    }

    /// The same, with a run to compare with.
    pub fn against(self, reference: Option<&'a Trajectory>) -> Self {
        Self { reference, ..self }
    }

    /// Each log, with the plan whose actors it counts.
    pub(super) fn devices(&self) -> impl Iterator<Item = (&'a Plan, &'a Log)> {
        self.logs.iter().filter_map(|log| Some((self.plan?, log)))
    }
}

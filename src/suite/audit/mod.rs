//! The audit: each fault is switched on in turn, to show that some check catches it and that every check can fail.

mod catch;
mod findings;
mod trial;

pub use findings::Findings;

use crate::base::fault::{Fault, Faults};
use crate::report::{Progress, condense};
use crate::results::outcome::Outcome;
use crate::sim::lab::Lab;
use crate::suite::{Agenda, Job, in_parallel};
use std::collections::BTreeSet;
use std::sync::Arc;

/// What is tried, and where.
pub struct Audit<'a> {
    /// Runs the scenarios with no fault on, and with those that only lockstep can see.
    pub lab: Arc<Lab>,
    /// Runs them with any other fault on.
    pub faulty_lab: Arc<Lab>,
    /// Why faults of the GPU cannot be tried, if they cannot.
    pub no_lockstep: Option<String>,
    /// The faults to try; the whole catalogue if there are none.
    pub only: Faults,
    /// Whether a fault that no scenario has any dealings with has survived, rather than being none of their business.
    pub covers_everything: bool,
    /// The kinds of check that a fault must fail, whether or not a scenario makes them. Bad input is not enough for these.
    pub required_kinds: Vec<String>,
    /// The command that runs a job, given the parameters that it asked for.
    pub replay: &'a (dyn Fn(&Job, &BTreeSet<String>) -> Vec<String> + Sync),
}

impl Audit<'_> {
    /// The findings, and each scenario's outcome with no fault on. Adds what they asked for to `agenda`.
    pub fn run(&self, agenda: &mut Agenda) -> (Findings, Vec<Outcome>) {
        let progress = Progress::new(agenda.jobs.len());
        let tried = in_parallel(&agenda.jobs, |job| {
            let (finished, files) = job.run_recording(&self.lab);
            let mut sound = Outcome { replay: (self.replay)(job, &finished.asked), ..finished.value };
            let trials = trial::Trials::of(self, job, &sound);
            condense(&mut sound);
            progress.scenario(&sound);
            (trials, sound, finished.asked, files)
        });
        progress.finish();
        let (trials, sound, asked, files): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = tried.into_iter().collect();
        agenda.asked.extend(asked.into_iter().flatten());
        files.into_iter().for_each(|files| agenda.files.absorb(files));
        (Findings::new(self, trials, &sound), sound)
    }

    fn faults(&self) -> impl Iterator<Item = Fault> + '_ {
        Fault::ALL.iter().copied().filter(|&fault| self.only.is_empty() || self.only.has(fault))
    }
}

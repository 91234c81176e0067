//! Loading, exporting, inspecting, checking and shrinking.

mod battery;
mod clips;
mod diff;
mod disagreement;
mod export;
mod inspect;
mod motion_files;
mod mutations;
mod oracle;
mod shrink;

use springlab::plan::Plan;
use springlab::rig::Rig;
use springlab::run::{Backend, Run, RunOptions, Runner};
use springlab::vrm::{self, LoadOptions};

/// An avatar or rig of the corpus.
fn corpus_rig(name: &str) -> Rig {
    vrm::load(&crate::support::shared(&format!("corpus/{name}")), &LoadOptions::default()).unwrap()
}

fn run(plan: Plan) -> Run {
    Runner::new(RunOptions { backend: Backend::Scalar, ..RunOptions::default() }).unwrap().run(plan).unwrap()
}

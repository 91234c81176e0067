//! Where plans are run: on the lab's own solvers, or in another engine.

use super::engine::{self, Engines};
use super::plan::Plan;
use super::run::{Run, Runner};
use crate::base::error::Result;
use crate::base::provenance::Provenance;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What all the scenarios of one command share.
#[derive(Debug)]
pub struct Lab {
    /// Runs plans.
    pub runner: Runner,
    /// The engine that runs them instead, unless a script names its own.
    pub engine: Option<String>,
    /// The engines that may be named.
    pub engines: Engines,
    /// The report's folder.
    pub out: PathBuf,
    /// The build, backend, shader and engine, and their files.
    pub provenance: Provenance,
    /// Under `merge`, each shard's folder, from the first. A split scenario takes its sweep from them.
    pub shards: Vec<PathBuf>,
}

impl Lab {
    /// A lab with no other engine than the built-in ones.
    pub fn new(runner: Runner, out: &Path) -> Self {
        let provenance = Provenance { backend: Some(runner.backend().name().into()), ..Provenance::so_far() };
        Self { runner, engine: None, engines: Engines::default(), out: out.to_owned(), provenance, shards: Vec::new() }
    }

    /// Its provenance, with the files that this thread has read.
    pub fn provenance_so_far(&self) -> Provenance {
        let mut provenance = self.provenance.clone();
        provenance.files.absorb(Provenance::so_far().files);
        provenance
    }

    /// Runs `plan` in `engine`, or on the lab's own solvers.
    pub fn run(&self, plan: impl Into<Arc<Plan>>, engine: Option<&str>) -> Result<Run> {
        match engine {
            None | Some(engine::OWN) => self.runner.run(plan),
            Some(name) => self.engines.run(name, plan.into()),
        }
    }
}

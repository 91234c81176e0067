//! The file that holds one scenario's baseline. It is JSON, so that a review shows which digests moved.

use super::BaselineSet;
use crate::base::error::Result;
use crate::base::files::{self, MIB};
use crate::results::outcome::Attachment;
use crate::results::store::slug;
use crate::sim::engine::OWN;
use crate::trajectories::Digest;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_64;

const FORMAT: u32 = 1;
/// The largest baseline file.
const MAX_BASELINE_BYTES: u64 = 256 * MIB;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Baseline {
    format: u32,
    /// The file name of the suite that ran it, whose parameters and faults make it another scenario.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suite: Option<String>,
    /// What ran it: `springlab`, or an engine or shader. The first release did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub solver: Option<String>,
    /// The script's file name, without its folder: a baseline is found from wherever the script is run.
    pub script: String,
    pub scenario: String,
    pub runs: Vec<StoredRun>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct StoredRun {
    pub model: String,
    pub faults: Vec<String>,
    pub frames: usize,
    pub digest: Digest,
    /// See [`super::motion::KeptMotion::packed`].
    pub motion: String,
}

impl Baseline {
    /// The baseline of a scenario, with no runs yet.
    pub fn new(script: &str, scenario: &str, set: &BaselineSet) -> Self {
        let name = |path: &str| path.rsplit(['/', '\\', ':']).next().unwrap_or_default().to_owned();
        let (suite, solver) = (set.suite.as_deref().map(name), set.solver.clone().or(Some(OWN.into())));
        Self { format: FORMAT, suite, solver, script: name(script), scenario: scenario.into(), runs: Vec::new() }
    }

    /// Its file among the baselines in `folder`.
    pub fn path_in(&self, folder: &Path) -> PathBuf {
        self.folder_in(folder).join(self.file_name())
    }

    /// A suite's baselines are in a folder of their own, and another solver's in a folder within that.
    pub fn folder_in(&self, folder: &Path) -> PathBuf {
        let suite = self.suite.as_deref().map(|suite| slug(stem(suite)));
        let solver = self.solver.as_deref().filter(|&solver| solver != OWN);
        let solver = solver.map(|solver| format!("{}-{:08x}", slug(solver), xxh3_64(solver.as_bytes()) as u32));
        suite.into_iter().chain(solver).fold(folder.to_owned(), |folder, name| folder.join(name))
    }

    /// Readable, safe on any system, and different for scenarios whose names differ in any way.
    pub fn file_name(&self) -> String {
        let hash = xxh3_64(format!("{}\n{}", self.script, self.scenario).as_bytes()) as u32;
        format!("{}-{}-{hash:08x}.{}", slug(stem(&self.script)), slug(&self.scenario), Attachment::BASELINE)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a baseline has only text and counts") + "\n"
    }

    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_text(path, MAX_BASELINE_BYTES)?;
        files::versioned(text.as_bytes(), "a baseline", FORMAT).map_err(|error| error.within(path.display()))
    }
}

fn stem(file_name: &str) -> &str {
    file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem)
}

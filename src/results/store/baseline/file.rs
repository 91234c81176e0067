//! The file that holds one scenario's baseline. It is JSON, so that a review shows which digests moved.

use crate::base::error::Result;
use crate::base::files::{self, MIB};
use crate::results::outcome::{Attachment, Outcome};
use crate::results::store::slug;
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
    /// See [`super::motion::Motion::packed`].
    pub motion: String,
}

impl Baseline {
    /// The baseline of a scenario, with no runs yet.
    pub fn new(outcome: &Outcome, suite: Option<&str>) -> Self {
        let name = |path: &str| path.rsplit(['/', '\\', ':']).next().unwrap_or_default().to_owned();
        let (suite, script, scenario) = (suite.map(name), name(&outcome.file), outcome.name.clone());
        Self { format: FORMAT, suite, script, scenario, runs: Vec::new() }
    }

    /// Its file among the baselines in `folder`. A suite's are in a folder of their own.
    pub fn path_in(&self, folder: &Path) -> PathBuf {
        self.suite.as_ref().map_or(folder.to_owned(), |suite| folder.join(slug(stem(suite)))).join(self.file_name())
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

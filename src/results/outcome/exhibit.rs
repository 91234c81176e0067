//! What a scenario shows besides its checks: files, plots, tables and findings.

use crate::base::verdict::Plot;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::Arc;

/// A file in the report's folder. In `report.json` it is its path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Attachment {
    /// At first any name, such as `sweep.parquet`. Writing the report makes it a safe path within the folder.
    pub path: String,
    /// `None` in a report that was read without its files.
    #[serde(skip)]
    pub bytes: Option<Arc<[u8]>>,
}

impl Attachment {
    /// The extension of a baseline file.
    pub const BASELINE: &str = "baseline";

    /// A file to be written with the report.
    pub fn new(name: impl Into<String>, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { path: name.into(), bytes: Some(bytes.into()) }
    }

    /// Whether it holds runs that `springlab accept` can record.
    pub fn is_baseline(&self) -> bool {
        self.path.rsplit_once('.').is_some_and(|(_, extension)| extension == Self::BASELINE)
    }
}

/// A plot that is shown for its own sake.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Figure {
    /// What it shows.
    pub title: String,
    /// Its data, until it is drawn.
    #[serde(skip)]
    pub plot: Option<Plot>,
    /// The drawing.
    #[serde(rename = "file")]
    pub svg: Option<Attachment>,
}

impl From<Plot> for Figure {
    fn from(plot: Plot) -> Self {
        Self { title: plot.title.clone(), plot: Some(plot), svg: None }
    }
}

/// A table small enough to read. A large one belongs in a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    /// What it lists.
    pub title: String,
    /// Headings, with their units.
    pub columns: Vec<String>,
    /// Numbers, text and booleans; `null` is shown as a dash.
    pub rows: Vec<Vec<Value>>,
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Worth knowing, such as a limit of the algorithm.
    #[default]
    Note,
    /// Worth mending in the avatar.
    Warning,
}

/// A trouble that does not fail its scenario. Reports group findings by chain.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Finding {
    /// How much it matters.
    pub severity: Severity,
    /// The chain that has it; `None` for the file as a whole.
    pub chain: Option<String>,
    /// The trouble in two or three words, the same for every chain that has it: `enters a collider`.
    pub trouble: String,
    /// What was seen, where and how much.
    pub detail: String,
    /// Which setting to look at.
    pub advice: Option<String>,
    /// The worst bone.
    pub bone: Option<String>,
    /// The worst frame.
    pub frame: Option<u32>,
    /// The run that shows it, as an index into the scenario's runs.
    pub run: Option<usize>,
    /// The curve behind it.
    pub plot: Option<Figure>,
}

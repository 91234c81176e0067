//! What a scenario shows besides its checks: files, plots, tables and findings.

use super::moment::{Moment, blamed_collider};
use super::record::Ghost;
use crate::base::verdict::{AxisScale, Plot, Verdict};
use crate::trajectories::Trajectory;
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
    /// The run whose time it follows, as an index into the scenario's runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<usize>,
    /// Of its x and y axes.
    #[serde(skip)]
    pub scales: [AxisScale; 2],
    /// For a sweep, what `--world` takes for each cell of its grid, or else for each point of its first curve.
    #[serde(skip)]
    pub worlds: Vec<Option<String>>,
}

impl From<Plot> for Figure {
    fn from(plot: Plot) -> Self {
        let (scales, worlds) = Default::default();
        Self { title: plot.title.clone(), plot: Some(plot), svg: None, run: None, scales, worlds }
    }
}

/// A table small enough to read. A large one belongs in a file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    /// What it lists.
    pub title: String,
    /// Headings, with their units.
    pub columns: Vec<String>,
    /// Numbers, text and booleans; `null` is shown as a dash.
    pub rows: Vec<Vec<Value>>,
    /// The unit of each column, if the headings do not give them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub units: Vec<String>,
    /// Where each row leads, if the rows can be watched.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub leads: Vec<RowLead>,
}

/// Where a row of a table leads.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RowLead {
    /// Its worst frame.
    pub moment: Moment,
    /// For a world of a sweep, what `--world` takes to run it alone.
    pub world: Option<String>,
}

impl Listing {
    /// A plain table.
    pub fn new(title: impl Into<String>, columns: Vec<String>, rows: Vec<Vec<Value>>) -> Self {
        Self { title: title.into(), columns, rows, ..Self::default() }
    }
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
    /// The figure by which chains that share the trouble are ranked: the further from zero, the worse.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measured: Option<f64>,
    /// Of `measured`, and of the figures of `places`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub unit: String,
    /// The name of the collider that is to blame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collider: Option<String>,
    /// What its run is compared with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ghost: Option<Ghost>,
    /// The whole of a list that `detail` cuts short, the worst first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<FindingPlace>,
}

/// One of the chains or nodes that a finding about the whole avatar names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FindingPlace {
    /// What the finding calls it.
    pub name: String,
    /// Its figure, in the finding's unit.
    pub measured: Option<f64>,
    /// Its worst bone in the finding's run.
    pub bone: Option<String>,
    /// Its worst frame there.
    pub frame: Option<u32>,
}

impl Finding {
    /// Where it shows most.
    pub fn moment(&self) -> Moment {
        let (bone, collider, ghost) = (self.bone.clone(), self.collider.clone(), self.ghost.clone());
        Moment { run: self.run, frame: self.frame, bone, collider, ghost, ..Moment::default() }
    }

    /// This finding with the place, figure and plot of `verdict`, which judged `trajectory`, the scenario's `run`-th.
    pub fn seen_in(self, verdict: Verdict, run: usize, trajectory: &Trajectory) -> Self {
        Self {
            collider: blamed_collider(&verdict, trajectory),
            frame: verdict.worst_frame(),
            bone: verdict.bone,
            run: Some(run),
            plot: verdict.plot.map(Into::into),
            measured: verdict.measured.filter(|value| value.is_finite()),
            unit: verdict.unit,
            ..self
        }
    }
}

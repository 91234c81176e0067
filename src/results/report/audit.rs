//! The audit as a report shows it: faults against checks.

use crate::base::text::tally;
use crate::base::verdict::{Annotation, Plot, Series, Verdict};
use crate::results::outcome::{Figure, Moment};
use serde::{Deserialize, Serialize};

/// Which check catches which fault.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AuditMatrix {
    /// The columns: every kind of check that the scenarios made.
    pub checks: Vec<String>,
    /// The rows. One with no catch has survived.
    pub faults: Vec<AuditRow>,
    /// The columns that nothing failed.
    pub idle: Vec<String>,
    /// A line for each check that failed with no fault on.
    pub false_alarms: Vec<String>,
    /// A line for each reason for which some faults were not tried. They have no row.
    pub not_run: Vec<String>,
    /// The lines whose checks nothing failed, although others of their kind did fail.
    pub unproven: Vec<String>,
}

/// One fault, or bad input.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AuditRow {
    /// What `--fault` takes.
    pub name: String,
    /// What goes wrong.
    pub description: String,
    /// Where it was seen, or that it is a synthetic mutant.
    pub origin: Option<String>,
    /// Every check that it failed, by column.
    pub catches: Vec<Catch>,
    /// Whether it is the row of known failures, which is no fault.
    pub bad_input: bool,
}

/// A check that a fault failed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Catch {
    /// Its column.
    pub check: String,
    /// The scenario that made it.
    pub scenario: String,
    /// What it found with the fault on.
    pub detail: String,
    /// What it found with the fault off.
    pub sound_detail: Option<String>,
    /// The command that shows the failure, word by word.
    pub replay: Vec<String>,
    /// The sound and the faulty curve.
    pub plot: Option<Figure>,
    /// The faulty run at its worst, with the sound one beside it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moment: Option<Moment>,
}

impl AuditMatrix {
    /// The faults that no check caught.
    pub fn survivors(&self) -> impl Iterator<Item = &AuditRow> {
        self.faults.iter().filter(|fault| fault.catches.is_empty())
    }
}

impl AuditRow {
    /// The columns in which it has a catch, sorted.
    pub fn caught_by(&self) -> Vec<&str> {
        tally(self.catches.iter().map(|catch| catch.check.as_str())).into_keys().collect()
    }
}

impl Catch {
    /// The same check with a fault off and on. `sound_plot` has the sound curve of the faulty verdict's worst bone.
    pub fn new(scenario: &str, sound: Option<&Verdict>, sound_plot: Option<&Plot>, faulty: &Verdict) -> Self {
        Self {
            check: faulty.kind.clone(),
            scenario: scenario.to_owned(),
            detail: faulty.detail.clone(),
            sound_detail: sound.map(|sound| sound.detail.clone()),
            plot: overlay(sound_plot, faulty.plot.as_ref()).map(Into::into),
            ..Self::default()
        }
    }
}

/// The most telling curve of the faulty plot, or else of the sound one, and its namesake in the other.
fn overlay(sound: Option<&Plot>, faulty: Option<&Plot>) -> Option<Plot> {
    let mut plot = faulty.or(sound)?.clone();
    let name = plot.series.first().map(|series| series.label.clone()).unwrap_or_default();
    let curve = |plot: Option<&Plot>, side: &str| {
        let series = plot?.series.iter().find(|series| series.label == name)?;
        let label = if name.is_empty() { side.to_owned() } else { format!("{side}: {name}") };
        Some(Series { label, ..series.clone() })
    };
    // A check of several figures plots the worst, which the fault may have changed.
    let sound = sound.filter(|sound| (&sound.x_label, &sound.y_label) == (&plot.x_label, &plot.y_label));
    plot.series = [curve(sound, "sound"), curve(faulty, "faulty")].into_iter().flatten().collect();
    plot.annotations.retain(|mark| faulty.is_some() || !matches!(mark, Annotation::Worst { .. }));
    // The rest of the title counts the bones that are no longer drawn.
    plot.title.truncate(plot.title.find(": the top ").unwrap_or(plot.title.len()));
    Some(plot)
}

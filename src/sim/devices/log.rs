//! What the devices were asked and what they did with it, which a trajectory does not record.

use crate::avatar::rig::Rig;
use crate::base::error::Warning;
use crate::base::verdict::{Drawing, Grid, Plot, Series};
use crate::input::viseme::{Audio, Spectrogram};
use crate::input::vmc::{Counts, Fate, SenderStatus, Stream, VmcDriver, is_preset};
use glam::DVec3;
use std::collections::BTreeMap;
use std::sync::Arc;

/// What driving one actor left behind.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// Index into the plan's actors.
    pub actor: usize,
    /// The receiver's side of a VMC stream.
    pub vmc: Option<VmcLog>,
    /// For each hand and frame, the target that had the arm to itself: both weights at 1.
    pub targets: [Vec<Option<DVec3>>; 2],
    /// What the microphone gave.
    pub audio: Option<Arc<Audio>>,
    /// What was skipped or refused.
    pub warnings: Vec<Warning>,
}

/// The receiver's side of a VMC stream.
#[derive(Clone, Debug, Default)]
pub struct VmcLog {
    /// What became of the input.
    pub counts: Counts,
    /// The last `OK`.
    pub status: Option<SenderStatus>,
    /// The last `T`.
    pub sender_time: Option<f64>,
    /// Datagrams that the recorder or the capture missed.
    pub lost: u64,
    /// Datagrams that come after the run's end.
    pub late: u64,
    /// The frames with no fresh pose, after the first that had one.
    pub stale: Vec<u32>,
    /// The frames on which values were waiting and no `Apply` came.
    pub held: Vec<u32>,
    /// The messages applied, and the messages and datagrams refused, up to each frame.
    pub totals: Vec<[u64; 2]>,
    was_fresh: bool,
}

impl VmcLog {
    pub(super) fn note_frame(&mut self, frame: u32, fresh: bool, held: bool, counts: &Counts) {
        self.was_fresh |= fresh;
        self.stale.extend((self.was_fresh && !fresh).then_some(frame));
        self.held.extend(held.then_some(frame));
        let refused = Fate::ALL.into_iter().filter(|outcome| outcome.is_refusal()).map(|outcome| counts.of(outcome));
        self.totals.push([counts.of(Fate::Applied), counts.bad_datagrams() + refused.sum::<u64>()]);
    }

    pub(super) fn finish(self, driver: VmcDriver, stream: &Stream, rig: &Rig, warnings: &mut Vec<Warning>) -> Self {
        let mut texts = driver.counts.refusals();
        texts.extend(driver.assumption(stream.origin));
        if !self.was_fresh {
            texts.push("no bone, root or `Blend/Apply` came during the run, so the stream moves nothing".into());
        }
        if let Some(first) = self.stale.first() {
            texts.push(format!("the sender is stale on {} frames, first on frame {first}", self.stale.len()));
        }
        let (uncommitted, shown) = (driver.counts.of(Fate::Uncommitted), driver.weights().iter());
        if uncommitted > 0 {
            texts.push(format!("no `Blend/Apply` follows the last {uncommitted} expression values, which never show"));
        }
        let lacking =
            shown.filter(|&(name, &weight)| weight > 0.0 && is_preset(name) && !rig.expressions.contains(name));
        texts.extend(lacking.map(|(name, _)| format!("`{name}` is recorded, but the avatar has no such expression")));
        warnings.extend(stream.warnings.iter().cloned().chain(texts.into_iter().map(|text| Warning::new("vmc", text))));
        let late = stream.datagrams().len() as u64 - driver.counts.datagrams;
        Self {
            status: driver.status,
            sender_time: driver.sender_time,
            lost: stream.lost,
            late,
            counts: driver.counts,
            ..self
        }
    }

    /// Every counter, by the name that scripts use.
    pub fn counters(&self) -> BTreeMap<String, u64> {
        let Self { counts, lost, late, .. } = self;
        let whole = [
            ("datagrams", counts.datagrams),
            ("bad_datagrams", counts.bad_datagrams()),
            ("lost", *lost),
            ("late", *late),
        ];
        let outcomes = Fate::ALL.map(|outcome| (outcome.name(), counts.of(outcome)));
        whole
            .into_iter()
            .chain(outcomes)
            .chain([("messages", counts.messages)])
            .map(|(name, count)| (name.into(), count))
            .collect()
    }
}

/// Expression weights over time, with the spectrogram of `audio` behind them.
pub fn weights_plot<'a>(
    times: &[f64],
    weights: impl Iterator<Item = (&'a str, &'a [f64])>,
    audio: Option<&Audio>,
) -> Plot {
    let curve =
        |(name, weights): (&str, &[f64])| Series::thinned(name, times.iter().copied().zip(weights.iter().copied()));
    let mut plot = Plot {
        title: "expression weights".into(),
        x_label: "time (s)".into(),
        y_label: "weight".into(),
        series: weights.map(curve).collect(),
        ..Plot::default()
    };
    audio.into_iter().for_each(|audio| add_spectrogram(&mut plot, audio, times.last().copied().unwrap_or(0.0)));
    plot
}

/// Puts the first `seconds` of `audio` behind a plot of weights, with the weights' range standing for its frequencies.
pub fn add_spectrogram(plot: &mut Plot, audio: &Audio, seconds: f64) {
    let Spectrogram { columns, levels } = Spectrogram::of(audio, seconds);
    plot.y_label += &format!(", or frequency over {} kHz", Spectrogram::TOP_HZ / 1000.0);
    let grid = Grid { label: "level (dB)".into(), x: (0.0, seconds), y: (0.0, 1.0), columns, values: levels };
    plot.backdrop = Some(Drawing::Grid(grid));
}

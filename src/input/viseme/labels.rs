//! A user's labelled recordings: fitting a classifier to them, and scoring one on them.

use crate::base::error::{Error, Result, unknown};
use crate::base::files::{self, MIB};
use crate::base::table::{Column, Table, Texts, headings, read_sheet};
use crate::input::viseme::{Analyser, Audio, Classifier, Example, FittedClassifier, Fitter, VISEMES, dominant};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The largest table of labels: some hundred thousand rows.
const MAX_LABELS_BYTES: u64 = 16 * MIB;
/// The time from one window of a labelled span to the next.
const HOP_S: f64 = 0.01;
/// The share of a span that is left out at each end, where the consonants are.
const EDGE_SHARE: f64 = 0.2;
const OPTIONAL: [&str; 5] = ["speaker", "sex", "steady_ms", "start_ms", "end_ms"];

/// One row of the table.
struct LabelledSpan {
    line: u32,
    file: PathBuf,
    viseme: usize,
    speaker: String,
    sex: String,
    /// The steadiest point, the start and the end of the vowel, in seconds.
    times: [Option<f64>; 3],
}

/// One window of a labelled vowel.
struct Window {
    example: Example,
    speaker: usize,
    sex: usize,
    /// What the classifier under test takes it for.
    heard: Option<usize>,
}

/// How many windows were classified rightly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    /// Those whose dominant viseme is their label.
    pub right: usize,
    /// All of them.
    pub of: usize,
}

impl Score {
    /// The share that is right, in per cent.
    pub fn percent(self) -> f64 {
        100.0 * self.right as f64 / self.of as f64
    }
}

/// A classifier's scores on labelled recordings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Accuracy {
    /// Over every window.
    pub all: Score,
    /// For each value of the `sex` column.
    pub by_sex: BTreeMap<String, Score>,
    /// For each label.
    pub by_viseme: [Score; 5],
}

/// The windows of a table of labelled recordings.
pub struct Labelled {
    windows: Vec<Window>,
    speakers: Texts,
    sexes: Texts,
    /// The optional columns that the table has.
    pub columns: Vec<&'static str>,
}

impl Labelled {
    /// Reads a table with the columns `file` and `viseme`, and every recording in it. `tested` hears each window too.
    pub fn read(path: &Path, tested: &Classifier) -> Result<Self> {
        let bytes = files::read(path, MAX_LABELS_BYTES)?;
        let (labels, columns) = read_labels(path, &bytes).map_err(|error| error.within(path.display()))?;
        let speakers: Texts = labels.iter().map(|label| &label.speaker).collect();
        let sexes: Texts = labels.iter().map(|label| &label.sex).collect();
        let (mut windows, mut order) = (Vec::new(), Vec::from_iter(labels.iter().enumerate()));
        // A long recording may have many labels, and is decoded once.
        order.sort_by_key(|(_, label)| &label.file);
        for rows in order.chunk_by(|a, b| a.1.file == b.1.file) {
            let at = |label: &LabelledSpan, error: Error| {
                error.within(format_args!("{}: line {}", path.display(), label.line))
            };
            let audio = Audio::load(&rows[0].1.file).map_err(|error| at(rows[0].1, error))?;
            let mut ears =
                [Classifier::default(), tested.clone()].map(|it| Analyser::new(it.clone(), audio.rate, it.window_s()));
            for &(row, label) in rows {
                let [speaker, sex] = [&speakers, &sexes].map(|texts| texts.codes()[row] as usize);
                let heard = label.listen(&audio, &mut ears).map_err(|error| at(label, error))?;
                windows.extend(heard.into_iter().map(|(example, heard)| Window { example, speaker, sex, heard }));
            }
        }
        Ok(Self { windows, speakers, sexes, columns })
    }

    /// How many speakers there are; one if the table names none.
    pub fn speakers(&self) -> usize {
        self.speakers.distinct().len()
    }

    fn fitter(&self) -> Fitter {
        let mut fitter = Fitter::default();
        self.windows.iter().for_each(|window| fitter.add(&window.example));
        fitter
    }

    /// The classifier that fits all of them.
    pub fn fit(&self) -> Result<FittedClassifier> {
        self.fitter().model()
    }

    /// The scores of the classifier that was given to [`Self::read`].
    pub fn tested(&self) -> Accuracy {
        self.accuracy(self.windows.iter().map(|window| (window, window.heard)))
    }

    /// The scores of `model`.
    pub fn scored(&self, model: &FittedClassifier) -> Accuracy {
        self.accuracy(self.windows.iter().map(|window| (window, window.example.heard_by(model))))
    }

    /// The scores when each speaker is heard by a classifier fitted to all the others.
    pub fn leaving_each_speaker_out(&self) -> Result<Accuracy> {
        let (whole, mut order, mut heard) = (self.fitter(), Vec::from_iter(&self.windows), Vec::new());
        order.sort_by_key(|window| window.speaker);
        for own in order.chunk_by(|a, b| a.speaker == b.speaker) {
            let mut others = whole.clone();
            own.iter().for_each(|window| others.remove(&window.example));
            let speaker = &self.speakers.distinct()[own[0].speaker];
            let model = others.model().map_err(|error| error.within(format_args!("without speaker `{speaker}`")))?;
            heard.extend(own.iter().map(|&window| (window, window.example.heard_by(&model))));
        }
        Ok(self.accuracy(heard.into_iter()))
    }

    fn accuracy<'a>(&self, heard: impl Iterator<Item = (&'a Window, Option<usize>)>) -> Accuracy {
        let mut accuracy = Accuracy::default();
        for (window, heard) in heard {
            let (label, sex) = (window.example.viseme, &self.sexes.distinct()[window.sex]);
            let of_sex = (!sex.is_empty()).then(|| accuracy.by_sex.entry(sex.clone()).or_default());
            for score in [&mut accuracy.all, &mut accuracy.by_viseme[label]].into_iter().chain(of_sex) {
                *score = Score { right: score.right + usize::from(heard == Some(label)), of: score.of + 1 };
            }
        }
        accuracy
    }
}

impl LabelledSpan {
    /// Its windows that are above the gate, each with what the tested classifier hears.
    fn listen(&self, audio: &Audio, [fitting, tested]: &mut [Analyser; 2]) -> Result<Vec<(Example, Option<usize>)>> {
        let mut windows = Vec::new();
        for centre in self.centres(audio, fitting)? {
            let heard = dominant(&tested.read(audio, tested.end_around(centre)).weights);
            windows.extend(Example::around(fitting, audio, centre, self.viseme).map(|example| (example, heard)));
        }
        match windows.is_empty() {
            true => Err(Error::input(self.file.display(), "the labelled part is silent: it is all under the gate")),
            false => Ok(windows),
        }
    }

    /// The steady point alone; or else the middle of the span, which by default is the part that is above the gate.
    fn centres(&self, audio: &Audio, analyser: &mut Analyser) -> Result<Vec<usize>> {
        if let Some(late) = self.times.into_iter().flatten().find(|&time| time > audio.seconds() + HOP_S) {
            let cause = format!("{:.0} ms is past its end at {:.0} ms", late * 1e3, audio.seconds() * 1e3);
            return Err(Error::input(self.file.display(), cause));
        }
        let [steady, start, end] = self.times.map(|time| time.map(|time| audio.samples_in(time)));
        if let Some(steady) = steady {
            return Ok(vec![steady]);
        }
        let span = (start.unwrap_or(0)..=end.unwrap_or(audio.samples.len())).step_by(audio.samples_in(HOP_S));
        let loud: Vec<usize> =
            span.filter(|&centre| analyser.volume(audio, analyser.end_around(centre)) > 0.0).collect();
        let edge = (loud.len() as f64 * EDGE_SHARE) as usize;
        Ok(loud[edge..loud.len() - edge].to_vec())
    }
}

/// The table's text columns, each row's line, and what the header calls each optional column that it has.
fn read_columns(bytes: &[u8]) -> Result<(Table, Vec<u32>, BTreeMap<&'static str, String>)> {
    let with = |table: Table, name: &str| table.with(name, Column::Text(Texts::default()));
    let required = ["file", "viseme"].into_iter().fold(Table::default(), with);
    let names = headings(bytes, &required)?;
    let spelt = |name: &'static str| {
        let mut spellings = ["_ms", " ms", "-ms", "ms", " (ms)"].into_iter().map(|unit| name.replace("_ms", unit));
        Some((name, spellings.find(|it| names.iter().any(|name| name.eq_ignore_ascii_case(it)))?))
    };
    let optional: BTreeMap<_, _> = OPTIONAL.into_iter().filter_map(spelt).collect();
    let (table, lines) = read_sheet(bytes, &optional.values().map(String::as_str).fold(required, with))?;
    Ok((table, lines, optional))
}

/// The rows, and the optional columns that were found.
fn read_labels(path: &Path, bytes: &[u8]) -> Result<(Vec<LabelledSpan>, Vec<&'static str>)> {
    let (table, lines, headings) = read_columns(bytes)?;
    let label = |(row, line): (usize, u32)| {
        let column = |name: &str| table.texts(headings.get(name).map_or(name, String::as_str));
        let cell = |name: &str| column(name).map_or("", |texts| texts.get(row).trim());
        let at = |cause: String| Error::input(format!("line {line}"), cause);
        let viseme = VISEMES.iter().position(|name| name.eq_ignore_ascii_case(cell("viseme")));
        let time = |name: &str| match cell(name) {
            "" => Ok(None),
            text => milliseconds(text)
                .map(Some)
                .ok_or_else(|| at(format!("`{name}` is `{text}`, not a time in milliseconds"))),
        };
        let times = [time("steady_ms")?, time("start_ms")?, time("end_ms")?];
        if times[1].zip(times[2]).is_some_and(|(start, end)| end <= start) {
            return Err(at("the vowel ends before it starts".into()));
        }
        Ok(LabelledSpan {
            line,
            file: path.parent().unwrap_or(Path::new("")).join(cell("file").replace('\\', "/")),
            viseme: viseme.ok_or_else(|| at(unknown("viseme", cell("viseme"), VISEMES)))?,
            speaker: cell("speaker").to_lowercase(),
            sex: cell("sex").to_lowercase(),
            times,
        })
    };
    Ok((lines.into_iter().enumerate().map(label).collect::<Result<_>>()?, headings.keys().copied().collect()))
}

/// In seconds, with a decimal point or comma.
fn milliseconds(text: &str) -> Option<f64> {
    text.replace(',', ".").parse().ok().filter(|ms: &f64| ms.is_finite() && *ms >= 0.0).map(|ms| ms / 1e3)
}

//! `springlab visemes`, and `springlab visemes fit`.

use super::flags::FaultFlags;
use super::values::positive;
use super::{Exit, say};
use crate::base::error::{Error, Result};
use crate::base::table::{Column, Table};
use crate::base::{files, guard};
use crate::input::viseme::{Accuracy, Labelled, Score};
use crate::input::viseme::{
    Audio, Classifier, Loudness, Smoothing, VISEMES, VisemeDriver, VisemeOptions, Weights, dominant,
};
use crate::report;
use crate::sim::devices::weights_plot;
use crate::sim::plan::{Clock, MAX_FRAMES};
use std::path::{Path, PathBuf};

/// Turn speech into the weights of the five mouth shapes, frame by frame
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    after_help = "Example:\n  springlab visemes speech.wav --fps 60 --out weights.csv --plot weights.svg"
)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Option<VisemesCommand>,
    /// A WAV, FLAC or Ogg Vorbis file
    #[arg(required = true)]
    audio: Option<PathBuf>,
    /// The CSV file to write: frame,time_s,aa,ih,ou,ee,oh
    #[arg(long, value_name = "FILE", required = true)]
    out: Option<PathBuf>,
    /// Frames a second; a frame's window ends at its time
    #[arg(long, default_value_t = 60.0, value_parser = positive)]
    fps: f64,
    /// mfcc, baseline (VRMMetalKit's two-band classifier), or a file from `visemes fit`
    #[arg(long, value_name = "NAME|FILE", default_value = "mfcc")]
    classifier: String,
    /// default, none, low-latency, smooth, average, kalman, or the share to move by in a sixtieth of a second
    #[arg(long, value_name = "NAME|SHARE", default_value = "default")]
    smoothing: Smoothing,
    /// The RMS up to which audio is silence
    #[arg(long, value_name = "RMS", default_value_t = Loudness::default().gate)]
    gate: f64,
    /// The RMS from which the mouth is fully open
    #[arg(long, value_name = "RMS", default_value_t = Loudness::default().full_scale, value_parser = positive)]
    full_scale: f64,
    /// The exponent of the loudness curve between the two
    #[arg(long, default_value_t = Loudness::default().curve, value_parser = positive)]
    curve: f64,
    /// Multiplies the weights, which stay between 0 and 1
    #[arg(long, default_value_t = 1.0)]
    gain: f64,
    /// Above 1, a vowel's neighbours show more
    #[arg(long, default_value_t = 1.0, value_parser = positive)]
    temperature: f64,
    /// The window's length [default: the classifier's own]
    #[arg(long, value_name = "SECONDS")]
    window: Option<f64>,
    /// Also draw the weights over a spectrogram, as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    faults: FaultFlags,
}

#[derive(clap::Subcommand)]
enum VisemesCommand {
    /// Fit the MFCC classifier to your own labelled recordings, and score it
    #[command(after_help = "Example:\n  springlab visemes fit labels.csv --out my_voice.json")]
    Fit {
        /// A CSV or TSV table: file and viseme; optionally speaker, sex, and steady_ms or start_ms and end_ms
        labels: PathBuf,
        /// The classifier file to write, for `--classifier`; without it the fit is only scored
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// The classifier to score beside the fit: mfcc, baseline, or a file
        #[arg(long, value_name = "NAME|FILE", default_value = "mfcc")]
        classifier: String,
    },
}

pub(super) fn run(args: Args) -> Result<Exit> {
    match (&args.command, &args.audio, &args.out) {
        (Some(VisemesCommand::Fit { labels, out, classifier }), ..) => fit(labels, out.as_deref(), classifier),
        (None, Some(audio), Some(out)) => analyse(&args, audio, out),
        _ => unreachable!("both are required without a subcommand"),
    }?;
    Ok(Exit::of(true))
}

fn analyse(args: &Args, path: &Path, out: &Path) -> Result<()> {
    let options = VisemeOptions {
        classifier: Classifier::named(&args.classifier, Path::new(&args.classifier))?,
        window_s: args.window,
        loudness: Loudness { gate: args.gate, full_scale: args.full_scale, curve: args.curve },
        temperature: args.temperature,
        gain: args.gain,
        smoothing: args.smoothing,
    };
    let (audio, faults) = (Audio::load(path)?, args.faults.faults());
    // The last frame is the first whose window has the last sample.
    let steps = ((audio.samples.len() as f64 - 0.5) * args.fps / f64::from(audio.rate)).ceil();
    if steps > f64::from(MAX_FRAMES) {
        return Err(Error::input("--fps", format!("{steps} frames; the limit is {MAX_FRAMES}")));
    }
    let times = Clock::Steady { fps: args.fps, steps: steps as u32 }.times();
    let mut driver = VisemeDriver::new(&audio, &options, &faults)?;
    let frames: Vec<Weights> = times.iter().map(|&time| driver.update(time)).collect();
    let columns: [Vec<f64>; 5] = std::array::from_fn(|viseme| frames.iter().map(|frame| frame[viseme]).collect());
    let table = Table::default()
        .with("frame", Column::Count((0..=steps as u32).collect()))
        .with("time_s", Column::Double(times.clone()));
    VISEMES
        .iter()
        .zip(&columns)
        .fold(table, |table, (name, column)| table.with(*name, Column::Double(column.clone())))
        .write_csv(out)?;
    if let Some(file) = &args.plot {
        if file.canonicalize().ok() == out.canonicalize().ok() {
            return Err(guard::refusal(file, "the file that `--out` names"));
        }
        let plot = weights_plot(&times, VISEMES.into_iter().zip(columns.iter().map(Vec::as_slice)), Some(&audio));
        files::write(file, report::draw_svg(&plot))?;
    }
    driver.warnings().iter().for_each(crate::cli::warn);
    let loud = frames.iter().filter(|frame| frame.iter().sum::<f64>() > 0.1).map(dominant);
    let leads = VISEMES
        .iter()
        .zip(0..)
        .map(|(name, at)| format!("{name} {}", loud.clone().filter(|&it| it == Some(at)).count()));
    say(format!(
        "{:.2} s at {} Hz: frames 0 to {steps}, {} of them silent",
        audio.seconds(),
        audio.rate,
        driver.silent
    ));
    say(format!("frames led by {}", leads.collect::<Vec<_>>().join(", ")));
    Ok(())
}

fn fit(labels: &Path, out: Option<&Path>, tested: &str) -> Result<()> {
    let labelled = Labelled::read(labels, &Classifier::named(tested, Path::new(tested))?)?;
    let model = labelled.fit().map_err(|error| error.within(labels.display()))?;
    out.map(|out| files::write(out, model.to_json())).transpose()?;
    let fitted = labelled.scored(&model);
    let columns = [&["file", "viseme"], labelled.columns.as_slice()].concat().join(", ");
    say(format!("{} windows; speakers: {}; columns read: {columns}", fitted.all.of, labelled.speakers()));
    say_accuracy(&format!("{tested}, as it is"), &labelled.tested());
    say_accuracy("the fit, on the windows that made it", &fitted);
    match labelled.leaving_each_speaker_out() {
        Ok(accuracy) => say_accuracy("the fit, leaving each speaker out", &accuracy),
        Err(_) if labelled.speakers() == 1 => say("with one speaker, nothing shows how the fit does on another voice"),
        Err(cause) => say(format!("leaving each speaker out is not scored: {cause}")),
    }
    Ok(())
}

fn say_accuracy(what: &str, accuracy: &Accuracy) {
    let share = |(name, score): (&str, &Score)| format!("{name} {:.1}%", score.percent());
    let sexes = accuracy.by_sex.iter().map(|(sex, score)| (sex.as_str(), score));
    let parts: Vec<String> = sexes.chain(VISEMES.into_iter().zip(&accuracy.by_viseme)).map(share).collect();
    let Score { right, of } = accuracy.all;
    say(format!("{what}: {:.1}% ({right} of {of})\n  {}", accuracy.all.percent(), parts.join(", ")));
}

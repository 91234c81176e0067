//! `visemes` and `visemes fit`, on real voices and in each audio format.

use crate::support::{Sandbox, repo, shared};
use realfft::RealFftPlanner;
use springlab::internals::{Analyser, Audio, Classifier, FittedClassifier, Labelled, Tones, VISEMES};
use std::path::Path;

/// A mono WAV file of 32-bit floats.
fn wav(rate: u32, samples: &[f32]) -> Vec<u8> {
    let size = 4 * samples.len() as u32;
    let words = [16, 3 | 1 << 16, rate, rate * 4, 4 | 32 << 16].map(u32::to_le_bytes);
    let data: Vec<u8> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    [b"RIFF", &(36 + size).to_le_bytes()[..], b"WAVEfmt ", words.as_flattened(), b"data", &size.to_le_bytes(), &data]
        .concat()
}

pub fn vowel(viseme: usize, pitch: f64) -> Vec<u8> {
    wav(16_000, &Tones::vowel(viseme, pitch, 0.2).samples(16_000).take(8_000).collect::<Vec<_>>())
}

fn rows(csv: &str) -> Vec<Vec<f64>> {
    csv.lines().skip(1).map(|row| row.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
}

/// A copy of the voices at `rate`: 120 ms around each steady point, resampled through its spectrum.
fn resampled(voices: &Path, rate: u32) -> Sandbox {
    let (sandbox, mut labels) = (Sandbox::new(), String::from("file,speaker,sex,viseme,steady_ms\n"));
    let (from, to, mut planner) = (1920, rate as usize * 120 / 1000, RealFftPlanner::<f32>::new());
    for row in std::fs::read_to_string(voices.join("labels.tsv")).unwrap().lines().skip(1) {
        let cells: Vec<&str> = row.split('\t').collect();
        let start = (cells[7].parse::<f64>().unwrap() * 16.0).round() as usize - from / 2;
        let mut samples = Audio::load(&voices.join(cells[0])).unwrap().samples[start..start + from].to_vec();
        let (mut spectrum, mut output) = (planner.plan_fft_forward(from).make_output_vec(), vec![0.0; to]);
        planner.plan_fft_forward(from).process(&mut samples, &mut spectrum).unwrap();
        spectrum.truncate(from.min(to) / 2);
        spectrum.resize(to / 2 + 1, Default::default());
        planner.plan_fft_inverse(to).process(&mut spectrum, &mut output).unwrap();
        sandbox.write(cells[0], wav(rate, &output.iter().map(|sample| sample / from as f32).collect::<Vec<_>>()));
        labels += &format!("{},60\n", cells[..4].join(","));
    }
    sandbox.write("labels.csv", labels);
    sandbox
}

#[test]
#[ignore = "needs corpus"]
fn the_default_is_right_on_speakers_that_it_has_not_heard_at_every_usual_rate() {
    let voices = shared("voices");
    let scores = |labels: &Path| {
        let labelled = Labelled::read(labels, &Classifier::Baseline).unwrap();
        let (unheard, baseline) = (labelled.leaving_each_speaker_out().unwrap(), labelled.tested());
        assert_eq!(unheard.all.of, 310);
        let all = [
            unheard.all,
            unheard.by_sex["m"],
            unheard.by_sex["f"],
            baseline.all,
            labelled.scored(&FittedClassifier::default()).all,
        ];
        all.map(|score| score.percent())
    };
    let native = scores(&voices.join("labels.tsv"));
    let others = [8_000, 44_100, 48_000].map(|rate| scores(&resampled(&voices, rate).path("labels.csv")));
    println!("all, men, women, baseline, built-in: {native:.1?} at 16 kHz, {others:.1?} at 8, 44.1 and 48");
    for at_rate @ [all, men, women, baseline, built_in] in others.into_iter().chain([native]) {
        assert!(all >= 94.0 && men >= 90.0 && women >= 90.0 && built_in >= all, "{at_rate:?}");
        assert!((baseline - 76.0).abs() <= 2.0, "{at_rate:?}");
        assert!(
            at_rate.iter().zip(native).all(|(here, native)| (here - native).abs() <= 2.0),
            "{at_rate:?} {native:?}"
        );
    }
}

#[test]
#[ignore = "needs corpus"]
fn one_real_window_has_the_coefficients_and_centroids_of_an_independent_model() {
    let file = shared("voices/wav/m01ah.wav");
    let (audio, mut analyser) = (Audio::load(&file).unwrap(), Analyser::new(Classifier::Baseline, 16_000, 0.032));
    let expected = [9.541, -6.921, -1.567, -4.292, 3.324, -1.186, -0.353, 1.296, 0.295, -1.949, 1.471, -1.107];
    let features = analyser.features(&audio, 4320).unwrap();
    assert!(features.iter().zip(expected).all(|(ours, theirs)| (ours - theirs).abs() < 1e-3), "{features:?}");

    let octaves = |f1: f64, f2: f64| (651.9 / f1).log2().hypot((1124.2 / f2).log2());
    let [aa, .., oh] = analyser.read(&audio, 4320).weights;
    assert!(((aa / oh).ln() - 5.0 * (octaves(570.0, 840.0) - octaves(730.0, 1090.0))).abs() < 2e-3);
}

#[test]
#[ignore = "needs corpus"]
fn a_fit_to_the_voices_gives_the_built_in_classifier() {
    let labels = shared("voices/labels.tsv");
    let sandbox = Sandbox::new();
    let ended = sandbox.run(["visemes", "fit", labels.to_str().unwrap(), "--out", "fit.json"]);
    ended.exits(0).says("leaving each speaker out: 95.2% (295 of 310)").says("f 93.8%, m 96.7%");
    let (fitted, built_in) = (
        sandbox.json("fit.json"),
        serde_json::from_str::<serde_json::Value>(&FittedClassifier::default().to_json()).unwrap(),
    );
    for (viseme, order) in VISEMES.into_iter().flat_map(|viseme| (0..12).map(move |order| (viseme, order))) {
        let [ours, theirs] =
            [&fitted, &built_in].map(|model| model["visemes"][viseme]["weights"][order].as_f64().unwrap());
        assert!((ours - theirs).abs() < 0.005, "{viseme}[{order}]: {ours} and {theirs}");
    }
}

#[test]
fn wav_flac_and_ogg_give_the_same_weights() {
    let sandbox = Sandbox::new();
    let wav = sandbox.write("あ 1.WAV", vowel(0, 120.0));
    for file in [wav, repo("tests/lab/devices/data/aa.flac"), repo("tests/lab/devices/data/aa.ogg")] {
        sandbox
            .run([
                "visemes",
                file.to_str().unwrap(),
                "--fps",
                "50",
                "--smoothing",
                "none",
                "--out",
                "w.csv",
                "--plot",
                "w.svg",
            ])
            .exits(0);
        assert!(sandbox.read("w.csv").starts_with("frame,time_s,aa,ih,ou,ee,oh\n"));
        let rows = rows(&sandbox.read("w.csv"));
        assert_eq!((&rows[0], &rows[5][..2]), (&vec![0.0; 7], &[5.0, 0.1][..]));
        assert!(rows[5][2] > 0.99, "{}: {:?}", file.display(), rows[5]);
        assert!(sandbox.read("w.svg").contains("level (dB)"));
    }
}

#[test]
fn a_frames_window_ends_at_its_time() {
    let sandbox = Sandbox::new();
    let burst: Vec<f32> = Tones::vowel(1, 120.0, 0.2).samples(16_000).take(1_600).collect();
    sandbox.write("late.wav", wav(16_000, &[vec![0.0; 8_000], burst, vec![0.0; 6_400]].concat()));
    sandbox.run(["visemes", "late.wav", "--fps", "100", "--smoothing", "none", "--out", "w.csv"]).exits(0);
    let rows = rows(&sandbox.read("w.csv"));
    let open: Vec<f64> = rows.iter().filter(|row| row[2..].iter().sum::<f64>() > 0.0).map(|row| row[0]).collect();
    assert_eq!((rows.len(), open[0], open[open.len() - 1]), (101, 51.0, 63.0));
}

#[test]
fn five_recordings_of_ones_own_make_a_classifier() {
    let sandbox = Sandbox::new();
    let mut labels = String::from("\u{feff}My vowels\r\nViseme;File\r\n");
    for viseme in 0..5 {
        sandbox.write(&format!("takes/{viseme}.wav"), vowel(viseme, 200.0));
        // Wrong on purpose, so that only the fit can give these answers.
        labels += &format!("{};takes\\{viseme}.wav\r\n\r\n", VISEMES[(viseme + 1) % 5].to_uppercase());
    }
    sandbox.write("labels.csv", &labels);
    sandbox.run(["visemes", "fit", "labels.csv", "--out", "mine.json"]).exits(0).says("with one speaker");
    sandbox.run(["visemes", "takes/0.wav", "--classifier", "mine.json", "--out", "w.csv"]).exits(0);
    assert!(rows(&sandbox.read("w.csv"))[25][3] > 0.99);

    sandbox.write("labels.csv", labels.replace("OH;", "oo;"));
    sandbox.run(["visemes", "fit", "labels.csv"]).exits(2).says("labels.csv: line 9: unknown viseme `oo`");
    sandbox.write("labels.csv", "File,Viseme,Steady (ms)\ntakes/0.wav,aa,900\n");
    sandbox.run(["visemes", "fit", "labels.csv"]).exits(2).says("line 2").says("past its end");
    sandbox.run(["visemes", "labels.csv", "--out", "w.csv"]).exits(2).says("labels.csv").says("WAV");
}

//! The baseline's expected values come from an independent numerical model, to three decimals.

use super::analyser::Heard;
use super::audio::RATES;
use super::baseline::{PROTOTYPES, centroids};
use super::smoothing::Filter;
use super::spectrum::Spectrum;
use super::synthetic::Tones;
use super::*;
use crate::base::fault::{Fault, Faults};
use proptest::prelude::*;
use std::io::Cursor;

const AA: usize = 0;
const IH: usize = 1;

fn sound(tones: &Tones, rate: u32, samples: usize) -> Audio {
    Audio::new(rate, tones.samples(rate).take(samples).collect()).unwrap()
}

fn pair([f1, f2]: [f64; 2], amplitude: f64, samples: usize) -> Audio {
    sound(&Tones(vec![(f1, amplitude), (f2, 0.7 * amplitude)]), 48_000, samples)
}

fn vowel(viseme: usize, rate: u32, seconds: f64) -> Audio {
    sound(&Tones::vowel(viseme, 120.0, 0.2), rate, (seconds * f64::from(rate)) as usize)
}

fn read(classifier: Classifier, audio: &Audio) -> Heard {
    let window_s = classifier.window_s();
    Analyser::new(classifier, audio.rate, window_s).read(audio, audio.samples.len())
}

fn baseline(smoothing: Smoothing) -> VisemeOptions {
    VisemeOptions { classifier: Classifier::Baseline, smoothing, ..VisemeOptions::default() }
}

/// The weights on each frame of one second.
fn listen(audio: &Audio, options: &VisemeOptions, fps: u32, faults: Faults) -> Vec<Weights> {
    let mut driver = VisemeDriver::new(audio, options, &faults).unwrap();
    (0..=fps).map(|frame| driver.update(f64::from(frame) / f64::from(fps))).collect()
}

#[track_caller]
fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[test]
fn audio_under_the_gate_is_silent() {
    for classifier in [Classifier::Baseline, Classifier::default()] {
        for audio in [pair(PROTOTYPES[AA], 0.0, 2048), pair(PROTOTYPES[AA], 0.002, 2048), pair(PROTOTYPES[AA], 0.3, 0)]
        {
            assert_eq!(read(classifier.clone(), &audio), Heard::default());
        }
    }
    assert_eq!(dominant(&[0.0; 5]), None);
    assert_eq!(dominant(&[0.1, 0.4, 0.4, 0.0, 0.0]), Some(IH));
}

#[test]
fn the_baseline_knows_its_own_prototypes() {
    for (viseme, expected) in [0.919, 0.993, 0.985, 0.978, 0.876].into_iter().enumerate() {
        let Heard { volume, weights } = read(Classifier::Baseline, &pair(PROTOTYPES[viseme], 0.3, 2048));
        assert_eq!((dominant(&weights), volume), (Some(viseme), 1.0));
        assert_close(weights[viseme], expected, 1e-3);
        assert_close(weights.iter().sum(), 1.0, 1e-9);
    }
}

#[test]
fn the_centroids_of_two_tones_are_the_tones() {
    let (mut window, mut spectrum) = ([0.0; 1024], Spectrum::padded(48_000, 1024));
    pair([500.0, 2000.0], 0.3, 2048).window(2048, &mut window);
    let [first, second] = centroids(spectrum.power(&window), 48_000.0 / 1024.0).unwrap();
    assert_close(first, 500.0, 0.05);
    assert_close(second, 2000.0, 0.05);
}

#[test]
fn quiet_audio_follows_the_loudness_curve() {
    let Heard { volume, weights } = read(Classifier::Baseline, &pair(PROTOTYPES[AA], 0.03, 2048));
    assert_close(volume, 0.275, 1e-3);
    assert_close(weights.iter().sum(), volume, 1e-9);
}

#[test]
fn a_window_that_is_part_filled_still_has_a_viseme() {
    assert!(dominant(&read(Classifier::Baseline, &pair(PROTOTYPES[IH], 0.3, 256)).weights).is_some());
}

#[test]
fn the_window_rolls_over_audio_that_comes_in_small_pieces() {
    let (audio, faults) = (pair(PROTOTYPES[IH], 0.3, 1024), Faults::default());
    let mut driver = VisemeDriver::new(&audio, &baseline(Smoothing::None), &faults).unwrap();
    let weights: Vec<Weights> = (1..=8).map(|piece| driver.update(f64::from(piece * 128) / 48_000.0)).collect();
    assert_eq!(dominant(&weights[7]), Some(IH));
}

#[test]
fn without_smoothing_the_driver_gives_the_reading_and_then_exact_zeros() {
    let (audio, faults) = (pair(PROTOTYPES[AA], 0.3, 2048), Faults::default());
    let reading = read(Classifier::Baseline, &audio);
    for gain in [1.0, 0.5] {
        let mut driver =
            VisemeDriver::new(&audio, &VisemeOptions { gain, ..baseline(Smoothing::None) }, &faults).unwrap();
        let weights = driver.update(audio.seconds());
        (0..5).for_each(|viseme| assert_close(weights[viseme], gain * reading.weights[viseme], 1e-6));
        assert_eq!(driver.update(3072.0 / 48_000.0), [0.0; 5]);
        assert_eq!((driver.updates, driver.silent), (2, 1));
    }
}

#[test]
fn silence_decays_through_the_filter() {
    let weights =
        listen(&pair(PROTOTYPES[AA], 0.3, 16_000), &baseline(Smoothing::Exponential(0.1)), 60, Faults::default());
    assert!(weights[20][AA] > 0.3);
    assert_close(weights[23][AA], 0.9 * weights[22][AA], 2e-6);
}

#[test]
fn each_filter_follows_its_formula_at_sixty_frames_a_second() {
    let second_output = |smoothing| {
        let mut filter = Filter::new(smoothing);
        assert_eq!(filter.step([1.0; 5], 0.0), [1.0; 5]);
        filter.step([0.0; 5], 1.0 / 60.0)[0]
    };
    let expected = [0.7, 0.0, 0.3, 0.9, 0.8, 1.0 - 0.11 / 0.21];
    Smoothing::NAMED
        .into_iter()
        .zip(expected)
        .for_each(|((_, named), value)| assert_close(second_output(named), value, 1e-12));
}

#[test]
fn smoothing_does_not_depend_on_the_frame_rate() {
    for (name, smoothing) in Smoothing::NAMED {
        let after_a_fifteenth = |fps: u32| {
            let mut filter = Filter::new(smoothing);
            (0..fps).for_each(|_| assert_eq!(filter.step([0.0; 5], 1.0 / f64::from(fps)), [0.0; 5]));
            (0..fps / 15).fold(0.0, |_, _| filter.step([1.0; 5], 1.0 / f64::from(fps))[0])
        };
        assert_close(after_a_fifteenth(30), after_a_fifteenth(240), if name == "kalman" { 0.01 } else { 1e-9 });
    }
    let decay = |fps: u32, faults| {
        let weights = listen(&vowel(AA, 16_000, 0.5), &VisemeOptions::default(), fps, faults);
        weights[fps as usize * 7 / 10][AA] / weights[fps as usize * 6 / 10][AA]
    };
    assert_close(decay(30, Faults::default()), 0.7_f64.powi(6), 1e-4);
    assert_close(decay(30, Fault::VisemeSmoothingPerFrame.into()), 0.7_f64.powi(3), 1e-4);
}

#[test]
fn the_default_knows_each_synthetic_vowel_at_every_usual_rate() {
    for rate in [8_000, 11_025, 16_000, 22_050, 44_100, 48_000, 96_000] {
        for (viseme, name) in VISEMES.into_iter().enumerate() {
            let reading = read(Classifier::default(), &vowel(viseme, rate, 0.05));
            assert!(reading.weights[viseme] > 0.8, "{name} at {rate} Hz: {reading:?}");
        }
    }
}

#[test]
fn the_mouth_closes_when_audio_stops_arriving() {
    let mut muted = vowel(AA, 16_000, 0.5);
    let stopped = muted.clone();
    muted.samples.resize(16_000, 0.0);
    muted.gaps.push(8_000..16_000);
    for audio in [muted, stopped] {
        assert!(listen(&audio, &VisemeOptions::default(), 60, Faults::default())[48][AA] < 0.01);
        assert!(listen(&audio, &VisemeOptions::default(), 60, Fault::VisemeStaleWindow.into())[60][AA] > 0.8);
    }
}

#[test]
fn bad_samples_and_gains_leave_the_weights_in_range() {
    let mut audio = vowel(AA, 16_000, 1.0);
    (audio.samples[4_000], audio.samples[5_000], audio.samples[6_000]) = (f32::INFINITY, f32::NAN, f32::MAX);
    for gain in [1.0, -1.0, 1e30] {
        let weights = listen(&audio, &VisemeOptions { gain, ..VisemeOptions::default() }, 60, Faults::default());
        assert!(weights.as_flattened().iter().all(|weight| (0.0..=1.0).contains(weight)));
    }
    assert!(listen(&audio, &VisemeOptions::default(), 60, Fault::VisemePoisonedFilter.into())[60][AA].is_nan());
}

#[test]
fn a_fit_learns_the_labels_that_it_is_given() {
    let (mut analyser, mut fitter, mut examples) =
        (Analyser::new(Classifier::default(), 16_000, 0.032), Fitter::default(), vec![]);
    assert!(fitter.model().unwrap_err().to_string().contains("`aa`"));
    for viseme in 0..VISEMES.len() {
        for pitch in [100.0, 110.0, 120.0, 130.0, 140.0] {
            let audio = sound(&Tones::vowel(viseme, pitch, 0.2), 16_000, 1024);
            examples.extend(Example::around(&mut analyser, &audio, 512, (viseme + 1) % VISEMES.len()));
        }
    }
    examples.iter().for_each(|example| fitter.add(example));
    let model = FittedClassifier::from_json(&fitter.model().unwrap().to_json()).unwrap();
    assert_eq!(model, fitter.model().unwrap());
    assert!(examples.iter().all(|example| example.heard_by(&model) == Some(example.viseme)));
    assert!(FittedClassifier::from_json(&model.to_json().replace("\"format\": 1", "\"format\": 2")).is_err());
}

/// A 16-bit WAV file of interleaved samples.
fn wav(rate: u32, channels: u16, samples: &[i16]) -> Vec<u8> {
    let (size, block) = (2 * samples.len() as u32, 2 * u32::from(channels));
    let words = [16, 1 | u32::from(channels) << 16, rate, rate * block, block | 16 << 16].map(u32::to_le_bytes);
    let data: Vec<u8> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    [b"RIFF", &(36 + size).to_le_bytes()[..], b"WAVEfmt ", words.as_flattened(), b"data", &size.to_le_bytes(), &data]
        .concat()
}

#[test]
fn channels_are_averaged_and_a_cut_file_is_read_with_a_warning() {
    let file = wav(8_000, 2, &[16_384, 0].repeat(8_000));
    let audio = Audio::decode(Cursor::new(file.clone())).unwrap();
    assert_eq!(audio, Audio::new(8_000, vec![0.25; 8_000]).unwrap());
    let cut = Audio::decode(Cursor::new(file[..20_000].to_vec())).unwrap();
    assert!(cut.samples.len() > 4_000 && cut.warnings[0].text.contains("before its header says"), "{:?}", cut.warnings);
    assert!(Audio::decode(Cursor::new(wav(100, 1, &[1; 100]))).unwrap_err().to_string().contains("100 Hz"));
    assert!(Audio::decode(Cursor::new(b"not audio".to_vec())).unwrap_err().to_string().contains("FLAC"));
}

#[test]
fn a_header_that_promises_too_much_is_refused_unless_it_is_a_streamed_wavs() {
    let mut streamed = wav(16_000, 1, &[9_000; 4_000]);
    [4, 40].into_iter().for_each(|size| streamed[size..size + 4].copy_from_slice(&[0xff; 4]));
    assert!(Audio::decode(Cursor::new(streamed)).unwrap().samples.len() > 2_000);
    let mut flac = include_bytes!("../../../tests/lab/devices/data/aa.flac").to_vec();
    // The highest byte of the count of samples.
    flac[22] = 0x7f;
    assert!(Audio::decode(Cursor::new(flac)).unwrap_err().to_string().contains("the limit is 172800000 samples"));
}

#[test]
fn a_header_whose_sizes_overflow_is_refused() {
    let mut file = wav(16_000, 2, &[9_000; 64]);
    file[23] = 185;
    assert!(Audio::decode(Cursor::new(file)).is_err());
}

proptest! {
    #![proptest_config(crate::base::testing::seeded(256))]

    #[test]
    fn a_damaged_audio_file_is_read_or_refused(
        kind in 0..3_usize,
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<bool>(), any::<u8>()), 1..4),
    ) {
        let flac = include_bytes!("../../../tests/lab/devices/data/aa.flac").to_vec();
        let ogg = include_bytes!("../../../tests/lab/devices/data/aa.ogg").to_vec();
        let mut file = [wav(16_000, 2, &[9_000; 64]), flac, ogg][kind].clone();
        for (at, in_header, byte) in edits {
            let at = at.index(if in_header { 48 } else { file.len() });
            file[at] = byte;
        }
        if let Ok(audio) = Audio::decode(Cursor::new(file)) {
            prop_assert!(RATES.contains(&audio.rate) && !audio.samples.is_empty());
        }
    }
}

//! Filters for the five weights. Each is given its step's length, so it acts alike at every frame rate.

use super::Weights;
use crate::base::error::unknown;
use std::collections::VecDeque;
use std::str::FromStr;

/// The rate at which the filters' settings are stated.
pub(super) const REFERENCE_FPS: f64 = 60.0;
/// The Kalman filter's process noise for a sixtieth of a second.
const PROCESS_NOISE: f64 = 0.01;
/// Its measurement noise for a reading that stands for a sixtieth of a second.
const MEASUREMENT_NOISE: f64 = 0.1;

/// How weights follow the analyser.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Smoothing {
    /// At once.
    None,
    /// By this share of the way in each sixtieth of a second.
    Exponential(f64),
    /// As their mean over this many seconds.
    Average(f64),
    /// Through a scalar Kalman filter.
    Kalman,
}

impl Smoothing {
    /// The settings that have names, the default first.
    pub const NAMED: [(&str, Smoothing); 6] = [
        ("default", Self::Exponential(0.3)),
        ("none", Self::None),
        ("low-latency", Self::Exponential(0.7)),
        ("smooth", Self::Exponential(0.1)),
        ("average", Self::Average(5.0 / REFERENCE_FPS)),
        ("kalman", Self::Kalman),
    ];
}

impl Default for Smoothing {
    fn default() -> Self {
        Self::NAMED[0].1
    }
}

impl FromStr for Smoothing {
    type Err = String;

    /// A name, or an exponential filter's share.
    fn from_str(text: &str) -> Result<Self, String> {
        match (Self::NAMED.iter().find(|(name, _)| *name == text), text.parse::<f64>()) {
            (Some(&(_, smoothing)), _) => Ok(smoothing),
            (_, Ok(share)) if share > 0.0 && share <= 1.0 => Ok(Self::Exponential(share)),
            (_, Ok(share)) => Err(format!("a share of {share}; it must be above 0 and at most 1")),
            _ => Err(unknown("smoothing", text, Self::NAMED.map(|(name, _)| name))),
        }
    }
}

/// A [`Smoothing`] and its state. The first reading passes through.
#[derive(Debug)]
pub(super) struct Filter {
    smoothing: Smoothing,
    output: Option<Weights>,
    variance: f64,
    /// The latest readings with the seconds that each stood for, newest first.
    recent: VecDeque<(Weights, f64)>,
}

impl Filter {
    pub fn new(smoothing: Smoothing) -> Self {
        Self { smoothing, output: None, variance: MEASUREMENT_NOISE, recent: VecDeque::new() }
    }

    /// Takes a reading that stands for the last `seconds`.
    pub fn step(&mut self, reading: Weights, seconds: f64) -> Weights {
        let frames = seconds * REFERENCE_FPS;
        let toward = |last: Weights, share: f64| std::array::from_fn(|at| last[at] + share * (reading[at] - last[at]));
        let output = match (self.smoothing, self.output) {
            (Smoothing::Average(span), last) => self.average(reading, last.map_or(span, |_| seconds), span),
            (Smoothing::None, _) | (_, None) => reading,
            (Smoothing::Exponential(share), Some(last)) => toward(last, 1.0 - libm::pow(1.0 - share, frames)),
            (Smoothing::Kalman, Some(last)) => {
                self.variance += PROCESS_NOISE * frames;
                let gain = self.variance * frames / (self.variance * frames + MEASUREMENT_NOISE);
                self.variance *= 1.0 - gain;
                toward(last, gain)
            }
        };
        *self.output.insert(output)
    }

    fn average(&mut self, reading: Weights, seconds: f64, span: f64) -> Weights {
        if seconds > 0.0 {
            self.recent.push_front((reading, seconds));
        }
        let (mut mean, mut left) = ([0.0; 5], span);
        self.recent.retain(|(weights, seconds)| {
            let counted = seconds.min(left);
            mean.iter_mut().zip(weights).for_each(|(mean, weight)| *mean += weight * counted / span);
            left -= counted;
            counted > 0.0
        });
        mean
    }
}

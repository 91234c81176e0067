//! The values of a study's parameters at which some figure is least, with its checks as constraints.

use super::{Row, Study};
use crate::base::verdict::{Annotation, Plot, Series, Status, Verdict};
use crate::search::minimiser::{Merit, Minimiser};

/// How far the first round looks around the authored values, as a share of each range.
const FIRST_STEP: f64 = 0.3;
/// A limit nearer to zero than this is missed by shares of this.
const LEAST_SCALE: f64 = 1e-3;

/// How long a search goes on.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// In each round; at least two.
    pub worlds: usize,
    /// At least one.
    pub rounds: usize,
    pub seed: u64,
}

/// The best that a search found.
pub struct Optimum {
    pub values: Vec<f64>,
    pub merit: Merit,
    /// Of the values nearest to the authored ones, which are tried first.
    pub start: Merit,
    /// Whether any two worlds differed in merit.
    pub has_slope: bool,
    /// How many worlds had been tried after each round, the best so far, and the round's middle cost.
    progress: Vec<(usize, Merit, f64)>,
}

impl Row {
    /// How far it is from passing the criteria from number `first` on: 0 if it does. `samples` give their limits.
    pub fn violation(&self, samples: &[Verdict], first: usize) -> f64 {
        let missed = self.findings.iter().zip(samples).skip(first).map(|(finding, sample)| {
            let share = |limit: f64| (f64::from(finding.figures[0]) - limit).abs() / limit.abs().max(LEAST_SCALE);
            match (finding.status, sample.limit.map(share).filter(|share| share.is_finite() && !finding.broken)) {
                (Status::Pass, _) => 0.0,
                (Status::Fail, Some(share)) => f64::EPSILON + share / (1.0 + share),
                _ => 2.0,
            }
        });
        missed.sum()
    }
}

impl Study {
    /// Searches its parameters' ranges. `merits` judges one round's worlds, given their values.
    pub fn optimum<E>(
        &self,
        effort: Effort,
        mut merits: impl FnMut(&[Vec<f64>]) -> Result<Vec<Merit>, E>,
    ) -> Result<Optimum, E> {
        let values = |point: &Vec<f64>| self.axes.iter().zip(point).map(|(axis, &share)| axis.at(share)).collect();
        let authored = self.axes.iter().map(|axis| axis.share_of(axis.authored(&self.plan))).collect();
        let mut search = Minimiser::new(authored, FIRST_STEP, effort.worlds, effort.seed);
        let (mut start, mut has_slope, mut middles) = (None, false, Vec::new());
        for _ in 0..effort.rounds {
            let points = search.ask();
            let mut merits = merits(&Vec::from_iter(points.iter().map(values)))?;
            let start = *start.get_or_insert(merits[0]);
            has_slope |= merits.iter().any(|merit| *merit != start);
            search.tell(&points, &merits);
            merits.sort_by(|a, b| a.cost.total_cmp(&b.cost));
            middles.push(merits[merits.len() / 2].cost);
        }
        let rounds = search.history.iter().zip(middles).enumerate();
        let progress =
            rounds.map(|(round, ((best, _), middle))| ((round + 1) * effort.worlds, *best, middle)).collect();
        let (merit, point) = search.best().expect("a search has a round");
        Ok(Optimum { values: values(point), merit: *merit, start: start.unwrap_or(*merit), has_slope, progress })
    }
}

impl Optimum {
    /// The figure against the worlds tried. It is the cost times `sign`.
    pub fn plot(&self, y_label: String, sign: f64) -> Plot {
        let curve = |label, cost: fn(&(usize, Merit, f64)) -> f64| {
            Series::thinned(label, self.progress.iter().map(|round| (round.0 as f64, sign * cost(round))))
        };
        let passes = self.progress.iter().find(|round| round.1.violation == 0.0).filter(|_| self.start.violation > 0.0);
        let passes = passes.map(|round| Annotation::Event { x: round.0 as f64, label: "the checks pass".into() });
        let authored = Annotation::Limit { y: sign * self.start.cost, label: "as authored".into() };
        Plot {
            title: "the search's progress".into(),
            x_label: "worlds tried".into(),
            y_label,
            series: vec![curve("the best so far", |round| round.1.cost), curve("each round's median", |round| round.2)],
            backdrop: None,
            annotations: self.start.cost.is_finite().then_some(authored).into_iter().chain(passes).collect(),
        }
    }
}

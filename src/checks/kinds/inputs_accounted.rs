use crate::base::verdict::Series;
use crate::checks::prelude::*;
use crate::input::vmc::Fate;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What one receiver counted over a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Received {
    /// By name.
    pub counters: BTreeMap<String, u64>,
    /// What was refused, in words.
    pub refusals: Vec<String>,
    /// What had been applied and what refused, by each frame.
    pub totals: Vec<[u64; 2]>,
}

options! {
    /// Every VMC message was applied or counted, and exactly as many were refused as these options say.
    released InputsAccounted {
        /// Datagrams that were refused whole.
        bad_datagrams: u64 = 0,
        /// Datagrams that the recorder or the capture missed.
        lost: u64 = 0,
        /// Messages to an address that the protocol does not have.
        unknown_address: u64 = 0,
        /// Those for a bone that Unity does not have.
        unknown_bone: u64 = 0,
        /// Those for an expression that the avatar does not have.
        unmatched_expression: u64 = 0,
        /// Those with too few arguments, or the wrong types.
        malformed: u64 = 0,
        /// Those with NaN, infinity or a rotation of no length.
        non_finite: u64 = 0,
        /// Filled in from the run.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        received: Vec<Received> = Vec::new(),
    }
}

impl InputsAccounted {
    fn count(&self, name: &str) -> u64 {
        self.received
            .iter()
            .filter_map(|received| received.counters.get(name))
            .fold(0, |sum, &count| count.saturating_add(sum))
    }

    /// How far each count is from what it should be, with that in words.
    fn discrepancies(&self) -> Vec<(u64, String)> {
        let expected = [
            ("bad_datagrams", self.bad_datagrams),
            ("lost", self.lost),
            (Fate::UnknownAddress.name(), self.unknown_address),
            (Fate::UnknownBone.name(), self.unknown_bone),
            (Fate::UnmatchedExpression.name(), self.unmatched_expression),
            (Fate::Malformed.name(), self.malformed),
            (Fate::NonFinite.name(), self.non_finite),
        ];
        let counted = Fate::ALL.iter().map(|outcome| self.count(outcome.name())).fold(0, u64::saturating_add);
        let vanished = self.count("messages").abs_diff(counted);
        let off = |(name, due): (&str, u64)| {
            (self.count(name).abs_diff(due), format!("`{name}` is {}, not {due}", self.count(name)))
        };
        let all = [(vanished, format!("{vanished} messages were neither applied nor counted"))]
            .into_iter()
            .chain(expected.map(off));
        all.filter(|&(by, _)| by > 0).collect()
    }

    fn plot(&self, scope: &Scope) -> Plot {
        let total = |frame: u32, which: usize| {
            self.received
                .iter()
                .filter_map(|received| received.totals.get(frame as usize))
                .map(|totals| totals[which] as f64)
                .sum()
        };
        let frames = scope.run.times.iter().zip(&scope.run.frames);
        let curve =
            |(label, which)| Series::thinned(label, frames.clone().map(|(&time, &frame)| (time, total(frame, which))));
        let series = [("refused", 1), ("applied", 0)].map(curve).into();
        Plot {
            title: "VMC input".into(),
            x_label: "time (s)".into(),
            y_label: "messages so far".into(),
            series,
            ..Plot::default()
        }
    }
}

impl Invariant for InputsAccounted {
    fn inform(&mut self, evidence: &Evidence) -> Result<()> {
        if self.received.is_empty() {
            let receivers = evidence.logs.iter().filter_map(|log| log.vmc.as_ref());
            self.received = receivers
                .map(|vmc| Received {
                    counters: vmc.counters(),
                    refusals: vmc.counts.refusals(),
                    totals: vmc.totals.clone(),
                })
                .collect();
        }
        Ok(())
    }

    fn sees_non_finite(&self) -> bool {
        true
    }

    fn judge(&self, scope: &Scope) -> Judged {
        if self.selection() != Default::default() {
            return Err(Halt::mistake("options", "it judges the whole stream, so it takes no bones, chains or window"));
        }
        if self.count("datagrams") == 0 {
            return Err(Halt::not_exercised("no VMC datagram arrived during the run"));
        }
        let (off, words): (Vec<u64>, Vec<String>) = self.discrepancies().into_iter().unzip();
        let applied = format!("{} of {} messages were applied", self.count("applied"), self.count("messages"));
        let refusals = self.received.iter().flat_map(|received| received.refusals.iter().cloned());
        let detail = words.into_iter().chain([applied]).chain(refusals).collect::<Vec<_>>().join("; ");
        let names = self.received.iter().flat_map(|received| received.counters.keys());
        let figures = names.map(|name| (name.clone(), self.count(name) as f64)).collect();
        let verdict =
            Bounds::at_most(0.0).verdict(off.iter().map(|&by| by as f64).fold(0.0, |sum, by| sum + by), "", "");
        Ok(Verdict { detail, figures, plot: Some(self.plot(scope)), ..verdict })
    }
}

//! What a stream holds, and what is wrong with it, whatever avatar it may drive.

use super::counts::tally;
use super::{Counts, Fate, Message, SenderStatus, Stream, names, osc};
use crate::avatar::rig::HumanBone;
use crate::base::error::Warning;
use glam::DQuat;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt::{self, Display};

/// The contents of a stream. A message that is fit for use counts as applied.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct StreamSummary {
    /// From the first datagram to the last.
    pub seconds: f64,
    /// The longest wait between two datagrams.
    pub longest_gap_s: f64,
    /// The size of the largest datagram.
    pub largest_bytes: usize,
    /// Datagrams that the recorder or the capture missed.
    pub lost: u64,
    /// Datagrams and messages.
    #[serde(flatten)]
    pub counts: Counts,
    /// How many messages place the root.
    pub roots: u64,
    /// How many move each bone, by VRM 1.0 name.
    pub bones: BTreeMap<HumanBone, u64>,
    /// How many set each expression, by the sender's name.
    pub expressions: BTreeMap<String, u64>,
    /// For each bone, the most that it turns from its first rotation, in degrees.
    pub turns: BTreeMap<HumanBone, f64>,
    /// The least and the greatest value of each expression, by the sender's name.
    pub ranges: BTreeMap<String, [f64; 2]>,
    /// The last `OK`.
    pub status: Option<SenderStatus>,
    /// What reading the file skipped or assumed.
    pub warnings: Vec<Warning>,
    #[serde(skip)]
    span: Option<(f64, f64)>,
    #[serde(skip)]
    first_rotations: BTreeMap<HumanBone, DQuat>,
}

impl StreamSummary {
    /// Reads through `stream`.
    pub fn of(stream: &Stream) -> Self {
        let mut summary = Self { lost: stream.lost, warnings: stream.warnings.clone(), ..Self::default() };
        stream.datagrams().iter().for_each(|datagram| summary.add(datagram.time, &datagram.bytes));
        summary
    }

    /// Takes one more datagram, in bounded memory.
    pub fn add(&mut self, time: f64, datagram: &[u8]) {
        let (first, last) = self.span.unwrap_or((time, time));
        (self.span, self.seconds) = (Some((first, time)), time - first);
        self.longest_gap_s = self.longest_gap_s.max(time - last);
        self.largest_bytes = self.largest_bytes.max(datagram.len());
        for decoded in self.counts.arrive(osc::decode(datagram)) {
            match Message::parse(&decoded) {
                Ok(message) if message.is_usable() => self.add_message(message),
                Ok(_) => self.counts.note(Fate::NonFinite, &decoded.address),
                Err(outcome) => self.counts.note(outcome, &decoded.address),
            }
        }
    }

    fn add_message(&mut self, message: Message) {
        match message {
            Message::Status(status) => self.status = Some(status),
            Message::Time(_) => {}
            Message::Root(..) => self.roots += 1,
            Message::Bone(name, at) => match HumanBone::from_old_name(&name) {
                Some(bone) => {
                    *self.bones.entry(bone).or_default() += 1;
                    let (rotation, most) = (at.rotation.normalize(), self.turns.entry(bone).or_default());
                    *most = most
                        .max(self.first_rotations.entry(bone).or_insert(rotation).angle_between(rotation).to_degrees());
                }
                None => return self.counts.note(names::not_a_bone(&name), &name),
            },
            Message::Value(name, value) => {
                tally(&mut self.expressions, &name, 1);
                // Only for the names that are listed, whose number is bounded.
                if self.expressions.contains_key(&name) {
                    let [low, high] = self.ranges.entry(name.clone()).or_insert([value; 2]);
                    (*low, *high) = (low.min(value), high.max(value));
                }
                return self.counts.note(Fate::Uncommitted, &name);
            }
            Message::Apply => self.counts.commit(),
        }
        self.counts.note(Fate::Applied, "");
    }
}

impl Display for StreamSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counts { datagrams, messages, .. } = self.counts;
        let (damaged, gap_ms) = (self.counts.bad_datagrams(), self.longest_gap_s * 1e3);
        write!(f, "  datagrams    {datagrams} in {:.2} s, {damaged} damaged; ", self.seconds)?;
        writeln!(f, "the largest has {} bytes, and the longest gap is {gap_ms:.0} ms", self.largest_bytes)?;
        write!(f, "  messages     {messages}")?;
        for outcome in Fate::ALL.into_iter().filter(|&outcome| self.counts.of(outcome) > 0) {
            write!(f, ", {} {}", self.counts.of(outcome), outcome.name())?;
        }
        let root = if self.roots > 0 { "the root" } else { "no root" };
        writeln!(f, "\n  moves        {root}, {} bones, {} expressions", self.bones.len(), self.expressions.len())?;
        self.counts.refusals().iter().try_for_each(|refusal| writeln!(f, "  refused      {refusal}"))?;
        self.warnings.iter().try_for_each(|warning| writeln!(f, "  warning      {warning}"))
    }
}

//! What became of every datagram and message.

use super::osc::Damage;
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;

/// The most names listed for one outcome. Further ones are counted together.
const MAX_LISTED_NAMES: usize = 256;
/// The most characters of a name that are listed.
const MAX_LISTED_CHARS: usize = 80;
const OTHER_NAMES: &str = "(other names)";

/// What became of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    /// It took effect.
    Applied,
    /// A `Blend/Val` that no `Blend/Apply` has followed.
    Uncommitted,
    /// Part of the protocol, with no bearing on the pose: cameras, trackers, MIDI.
    Unused,
    /// A humanoid bone that the avatar lacks, with none below it to take over its rotation.
    AbsentBone,
    /// An address that the protocol does not have.
    UnknownAddress,
    /// A bone name that Unity does not have.
    UnknownBone,
    /// An expression that is neither a preset nor one of the avatar's.
    UnmatchedExpression,
    /// Too few arguments, or the wrong types.
    Malformed,
    /// NaN, infinity, or a rotation of no length.
    NonFinite,
}

impl Fate {
    /// Every outcome.
    pub const ALL: [Fate; 9] = [
        Self::Applied,
        Self::Uncommitted,
        Self::Unused,
        Self::AbsentBone,
        Self::UnknownAddress,
        Self::UnknownBone,
        Self::UnmatchedExpression,
        Self::Malformed,
        Self::NonFinite,
    ];

    /// What scripts and reports call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Applied => "applied",
            Self::Uncommitted => "uncommitted",
            Self::Unused => "unused",
            Self::AbsentBone => "absent_bone",
            Self::UnknownAddress => "unknown_address",
            Self::UnknownBone => "unknown_bone",
            Self::UnmatchedExpression => "unmatched_expression",
            Self::Malformed => "malformed",
            Self::NonFinite => "non_finite",
        }
    }

    /// Whether it shows something wrong, rather than a sender that says more than one avatar needs.
    pub fn is_refusal(self) -> bool {
        self >= Self::UnknownAddress
    }
}

impl Serialize for Fate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// A receiver's counters. Each message of a sound datagram has exactly one outcome.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// All that arrived.
    pub datagrams: u64,
    /// Those refused whole, by what was wrong with them.
    pub damaged: BTreeMap<Damage, u64>,
    /// The messages in the others.
    pub messages: u64,
    /// For each outcome, the messages by their address, bone or expression. Applied ones have the empty name.
    pub outcomes: BTreeMap<Fate, BTreeMap<String, u64>>,
}

impl Counts {
    /// How many messages had `outcome`.
    pub fn of(&self, outcome: Fate) -> u64 {
        self.outcomes.get(&outcome).map_or(0, |names| names.values().sum())
    }

    /// How many datagrams were refused whole.
    pub fn bad_datagrams(&self) -> u64 {
        self.damaged.values().sum()
    }

    /// A line for each kind of refusal, such as `unmatched_expression: NoSuchShape (3)`.
    pub fn refusals(&self) -> Vec<String> {
        fn line(kind: &str, names: &BTreeMap<impl AsRef<str>, u64>) -> Option<String> {
            let named = names.iter().map(|(name, count)| format!("{} ({count})", name.as_ref().escape_debug()));
            (!names.is_empty()).then(|| format!("{kind}: {}", named.collect::<Vec<_>>().join(", ")))
        }
        let refused = self.outcomes.iter().filter(|(outcome, _)| outcome.is_refusal());
        let lines = refused.filter_map(|(outcome, names)| line(outcome.name(), names));
        line("bad_datagrams", &self.damaged).into_iter().chain(lines).collect()
    }

    /// Counts a datagram, and gives its messages unless it is damaged.
    pub(super) fn arrive<T>(&mut self, decoded: Result<Vec<T>, Damage>) -> Vec<T> {
        let messages = decoded.inspect_err(|&damage| *self.damaged.entry(damage).or_default() += 1).unwrap_or_default();
        self.datagrams += 1;
        self.messages += messages.len() as u64;
        messages
    }

    pub(super) fn note(&mut self, outcome: Fate, name: &str) {
        tally(self.outcomes.entry(outcome).or_default(), name, 1);
    }

    /// Counts every waiting `Blend/Val` as applied.
    pub(super) fn commit(&mut self) {
        let waiting = self.outcomes.remove(&Fate::Uncommitted).unwrap_or_default();
        tally(self.outcomes.entry(Fate::Applied).or_default(), "", waiting.values().sum());
    }
}

/// Adds to the count of `name`, in a list whose size no sender can raise past a bound.
pub(super) fn tally(names: &mut BTreeMap<String, u64>, name: &str, count: u64) {
    let name = name.char_indices().nth(MAX_LISTED_CHARS).map_or(name, |(end, _)| &name[..end]);
    match names.get_mut(name) {
        Some(total) => *total += count,
        None => {
            let listed = if names.len() < MAX_LISTED_NAMES { name } else { OTHER_NAMES };
            *names.entry(listed.into()).or_default() += count;
        }
    }
}

//! Datagrams with their arrival times, and what a network can do to them.

use super::{StreamOrigin, capture, osc, recording};
use crate::base::error::{At, Error, Result, Warning};
use crate::base::files::{self, MIB};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

/// The largest recording or capture: about an hour of a full skeleton at 60 frames a second.
pub const MAX_FILE_BYTES: u64 = 1024 * MIB;
/// The most datagrams in a stream: over half an hour at 5,000 a second.
pub const MAX_DATAGRAMS: usize = 10_000_000;
/// A sender's frame is a burst of datagrams. A file's clock starts this long after its first one, so that frame 0 has the
/// whole first pose, and later ticks fall between bursts. Under one frame at 120 frames a second.
const FIRST_BURST_S: f64 = 0.008;
/// Times closer than this are the same instant, so that rounding never moves a datagram to the next frame.
const SAME_INSTANT_S: f64 = 1e-9;

/// What one `recv` gave.
#[derive(Clone, Debug, PartialEq)]
pub struct Datagram {
    /// When it arrives, in seconds.
    pub time: f64,
    /// Any bytes at all.
    pub bytes: Arc<[u8]>,
}

impl Datagram {
    /// `bytes`, arriving at `time`.
    pub fn new(time: f64, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { time, bytes: bytes.into() }
    }

    /// Whether it arrives before `time`, and not at it.
    pub fn is_before(&self, time: f64) -> bool {
        self.time < time - SAME_INSTANT_S
    }

    /// Whether a receiver that ticks at `time` has it.
    pub fn has_arrived(&self, time: f64) -> bool {
        self.time <= time + SAME_INSTANT_S
    }
}

/// How the messages that arrive together are spread over datagrams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// One message in each.
    Single,
    /// Bundles of at most this many bytes.
    Bundles(usize),
}

/// What one receiver gets.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stream {
    datagrams: Vec<Datagram>,
    /// What made it, which decides how its rotations are read.
    pub origin: StreamOrigin,
    /// Datagrams that the recorder or the capture is known to have missed.
    pub lost: u64,
    /// What reading the file skipped or assumed.
    pub warnings: Vec<Warning>,
}

impl Stream {
    /// Puts datagrams in order of time. Those of one time keep their order.
    pub fn new(mut datagrams: Vec<Datagram>) -> Self {
        datagrams.sort_by(|a, b| a.time.total_cmp(&b.time));
        Self { datagrams, ..Self::default() }
    }

    /// Whether the file at `path` begins as a recording or a packet capture does, whatever it is called.
    pub fn is_file(path: &Path) -> bool {
        let mut start = Vec::new();
        let read = files::open(path, u64::MAX).is_ok_and(|file| file.take(16).read_to_end(&mut start).is_ok());
        read && (recording::begins(&start) || capture::begins(&start))
    }

    /// Reads a recording or a packet capture. `port` picks a capture's destination port; the default has the most VMC.
    pub fn load(path: &Path, port: Option<u16>) -> Result<Self> {
        let file = BufReader::new(files::open(path, MAX_FILE_BYTES)?);
        let mut stream = Self::read(file, port).map_err(|error| error.within(path.display()))?;
        for warning in &mut stream.warnings {
            warning.place = format!("{}: {}", path.display(), warning.place);
        }
        Ok(stream)
    }

    pub(super) fn read(mut file: impl BufRead + Send, port: Option<u16>) -> Result<Self> {
        let mut stream = match file.fill_buf().at("header")? {
            start if recording::begins(start) => recording::read(file)?,
            start if capture::begins(start) => capture::read(file, port)?,
            _ => return Err(Error::input("header", "neither a VMC recording nor a pcap or pcapng capture")),
        };
        let origin = stream.datagrams.first().map_or(0.0, |first| first.time + FIRST_BURST_S);
        stream.datagrams.iter_mut().for_each(|datagram| datagram.time -= origin);
        Ok(stream)
    }

    /// In order of arrival.
    pub fn datagrams(&self) -> &[Datagram] {
        &self.datagrams
    }

    /// When the last datagram arrives.
    pub fn end(&self) -> f64 {
        self.datagrams.last().map_or(0.0, |last| last.time)
    }

    /// Both streams, as one receiver gets them. At equal times this one's datagrams come first, and it gives the origin
    /// unless a script built it.
    pub fn merged(&self, other: &Self) -> Self {
        let mut merged = self.with([self.datagrams(), other.datagrams()].concat());
        merged.origin = if self.origin == StreamOrigin::Script { other.origin } else { self.origin };
        merged.lost = merged.lost.saturating_add(other.lost);
        merged.warnings.extend_from_slice(&other.warnings);
        merged
    }

    /// Gives each datagram the time that `arrival` returns for it, or drops it on `None`.
    pub fn retimed(&self, mut arrival: impl FnMut(&Datagram) -> Option<f64>) -> Self {
        let moved = self.datagrams.iter().filter_map(|old| Some(Datagram { time: arrival(old)?, ..old.clone() }));
        self.with(moved.collect())
    }

    /// The messages that `chosen` picks by their address and first string, and the rest. Damaged datagrams stay with the rest.
    pub fn partition(&self, chosen: impl Fn(&str) -> bool) -> (Self, Self) {
        let is_chosen = |message: &&[u8]| {
            let decoded = osc::decode(message).unwrap_or_default();
            decoded.first().is_some_and(|decoded| match decoded.arguments.as_deref() {
                Some([osc::Argument::Text(name), ..]) => chosen(&format!("{} {name}", decoded.address)),
                _ => chosen(&decoded.address),
            })
        };
        let (mut picked, mut rest) = (Vec::new(), Vec::new());
        for datagram in &self.datagrams {
            let (yes, no): (Vec<_>, Vec<_>) = messages(datagram).unwrap_or_default().into_iter().partition(is_chosen);
            match (yes.is_empty(), no.is_empty()) {
                (true, _) => rest.push(datagram.clone()),
                (false, true) => picked.push(datagram.clone()),
                (false, false) => {
                    picked.push(Datagram::new(datagram.time, osc::bundle(&yes)));
                    rest.push(Datagram::new(datagram.time, osc::bundle(&no)));
                }
            }
        }
        (Self::new(picked), self.with(rest))
    }

    /// The same messages at the same times, in other datagrams. Damaged datagrams stay as they are.
    pub fn repacked(&self, packing: Packing) -> Self {
        let mut packed = Vec::new();
        let split: Vec<_> = self.datagrams.iter().map(|datagram| (datagram, messages(datagram))).collect();
        for burst in split.chunk_by(|(a, of_a), (b, of_b)| a.time == b.time && of_a.is_some() && of_b.is_some()) {
            let together: Vec<&[u8]> = burst.iter().flat_map(|(_, messages)| messages).flatten().copied().collect();
            let at = |bytes: Vec<u8>| Datagram::new(burst[0].0.time, bytes);
            match (&burst[0], packing) {
                ((damaged, None), _) => packed.push((*damaged).clone()),
                (_, Packing::Single) => packed.extend(together.into_iter().map(Vec::from).map(at)),
                (_, Packing::Bundles(max_bytes)) => packed.extend(osc::pack(&together, max_bytes).into_iter().map(at)),
            }
        }
        self.with(packed)
    }

    fn with(&self, datagrams: Vec<Datagram>) -> Self {
        Self { origin: self.origin, lost: self.lost, warnings: self.warnings.clone(), ..Self::new(datagrams) }
    }
}

/// The bytes of each message of a sound datagram.
fn messages(datagram: &Datagram) -> Option<Vec<&[u8]>> {
    osc::decode(&datagram.bytes).and_then(|_| osc::split(&datagram.bytes)).ok()
}

/// Refuses one more datagram if `held` is already the limit.
pub(super) fn check_room(held: usize) -> Result<()> {
    match held < MAX_DATAGRAMS {
        true => Ok(()),
        false => Err(Error::input(format!("datagram {}", held + 1), format!("the limit is {MAX_DATAGRAMS} datagrams"))),
    }
}

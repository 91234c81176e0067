//! The recording format, which `docs/vmc.md` specifies: a header, then records that each stand alone.
//!
//! Unlike the lab's other outputs it is written as it grows, so that a kill loses nothing that had arrived.

use super::osc::MAX_DATAGRAM_BYTES;
use super::stream::{MAX_DATAGRAMS, MAX_FILE_BYTES, check_room};
use super::{Datagram, Rotations, Stream, StreamOrigin};
use crate::base::error::{At, Error, Result, Warning};
use std::io::{self, ErrorKind, Read, Write};
use std::time::Duration;

const MAGIC: &[u8; 12] = b"SPRINGLABVMC";
const VERSION: u32 = 2;
/// A record's kind, nanoseconds and payload length.
const RECORD_HEADER_BYTES: usize = 1 + 8 + 4;

const DATAGRAM: u8 = b'D';
/// Its payload is the number of datagrams lost so far.
const LOST: u8 = b'L';
const END: u8 = b'E';

/// Writes a recording, each record in one call to the operating system.
#[derive(Debug)]
pub struct RecordingWriter<W> {
    out: W,
    bytes: u64,
    datagrams: usize,
}

impl<W: Write> RecordingWriter<W> {
    /// Writes the header, which states what the sender's `rotations` mean.
    pub fn new(mut out: W, rotations: Rotations) -> io::Result<Self> {
        let header =
            [MAGIC.as_slice(), &VERSION.to_le_bytes(), &u32::from(rotations == Rotations::Raw).to_le_bytes()].concat();
        out.write_all(&header)?;
        Ok(Self { out, bytes: header.len() as u64, datagrams: 0 })
    }

    /// Whether another datagram might make the file too large to be read back.
    pub fn is_full(&self) -> bool {
        self.datagrams >= MAX_DATAGRAMS || self.bytes + 2 * MAX_DATAGRAM_BYTES as u64 > MAX_FILE_BYTES
    }

    /// Adds a datagram that arrived `time` after recording began.
    pub fn datagram(&mut self, time: Duration, bytes: &[u8]) -> io::Result<()> {
        self.datagrams += 1;
        self.record(DATAGRAM, time, bytes)
    }

    /// Notes how many datagrams have been lost in all by `time`.
    pub fn lost(&mut self, time: Duration, total: u64) -> io::Result<()> {
        self.record(LOST, time, &total.to_le_bytes())
    }

    /// Marks the recording as whole.
    pub fn finish(mut self, time: Duration) -> io::Result<W> {
        self.record(END, time, &[]).map(|()| self.out)
    }

    fn record(&mut self, kind: u8, time: Duration, payload: &[u8]) -> io::Result<()> {
        let (nanos, length) = ((time.as_nanos() as u64).to_le_bytes(), (payload.len() as u32).to_le_bytes());
        self.bytes += (RECORD_HEADER_BYTES + payload.len()) as u64;
        self.out.write_all(&[&[kind], nanos.as_slice(), &length, payload].concat())
    }
}

/// The file that holds `stream`, with its first datagram at time 0.
pub fn of(stream: &Stream) -> io::Result<Vec<u8>> {
    let start = stream.datagrams().first().map_or(0.0, |first| first.time);
    let since_start = |time: f64| Duration::try_from_secs_f64(time - start).map_err(io::Error::other);
    let mut writer = RecordingWriter::new(Vec::new(), stream.origin.rotations())?;
    for datagram in stream.datagrams() {
        writer.datagram(since_start(datagram.time)?, &datagram.bytes)?;
    }
    writer.lost(since_start(stream.end())?, stream.lost)?;
    writer.finish(since_start(stream.end())?)
}

pub(super) fn begins(start: &[u8]) -> bool {
    start.starts_with(MAGIC)
}

/// Reads up to the last whole record.
pub(super) fn read(mut file: impl Read) -> Result<Stream> {
    let version = take::<12>(&mut file).and_then(|_| take(&mut file)).map(u32::from_le_bytes).at("header")?;
    let refuse = |cause: String| Err(Error::input("header", cause));
    let origin = match version {
        1 => StreamOrigin::OldRecording,
        VERSION => match take(&mut file).map(u32::from_le_bytes).at("header")? {
            0 => StreamOrigin::Recording(Rotations::Normalised),
            1 => StreamOrigin::Recording(Rotations::Raw),
            other => return refuse(format!("damaged: {other} is no meaning of rotations")),
        },
        _ => return refuse(format!("recording format {version}; this springlab reads formats up to {VERSION}")),
    };
    let (mut datagrams, mut lost, mut payload) = (Vec::new(), 0, Vec::new());
    let whole = loop {
        let place = || format!("after datagram {}", datagrams.len());
        match next_record(&mut file, &mut payload) {
            Ok((END, _)) => break true,
            Ok((DATAGRAM, time)) => {
                check_room(datagrams.len())?;
                datagrams.push(Datagram::new(time.as_secs_f64(), payload.as_slice()));
            }
            Ok((LOST, _)) => lost = take(&mut payload.as_slice()).map(u64::from_le_bytes).at(place())?,
            // A file system that lost power pads with zeros.
            Ok((0, _)) if payload.is_empty() => break false,
            Ok((kind, _)) => return Err(Error::input(place(), format!("damaged: no record has the kind {kind:#04x}"))),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => break false,
            Err(error) => return Err(Error::input(place(), error)),
        }
    };
    let mut stream = Stream::new(datagrams);
    (stream.origin, stream.lost) = (origin, lost);
    if !whole {
        let place = format!("after datagram {}", stream.datagrams().len());
        stream
            .warnings
            .push(Warning::new(place, "the recording was cut short; it is read up to its last whole datagram"));
    }
    if lost > 0 {
        stream.warnings.push(Warning::new("recorder", format!("{lost} datagrams arrived too fast to be recorded")));
    }
    Ok(stream)
}

fn next_record(file: &mut impl Read, payload: &mut Vec<u8>) -> io::Result<(u8, Duration)> {
    let ([kind], nanos) = (take(file)?, u64::from_le_bytes(take(file)?));
    let length = u32::from_le_bytes(take(file)?) as usize;
    if length > MAX_DATAGRAM_BYTES {
        return Err(io::Error::other(format!("damaged: a record of {length} bytes is longer than any datagram")));
    }
    payload.resize(length, 0);
    file.read_exact(payload).map(|()| (kind, Duration::from_nanos(nanos)))
}

fn take<const N: usize>(file: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes)
}

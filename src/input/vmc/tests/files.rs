//! Recordings and packet captures.

use super::*;
use etherparse::{IpFragOffset, IpNumber, Ipv4Header, PacketBuilder};
use proptest::prelude::*;
use std::time::Duration;

/// Format 1, byte for byte: `Blend/Apply` at 1 s, three lost, four bytes of junk at 1.5 s, and the end.
const FORMAT_1: &[u8] = b"SPRINGLABVMC\x01\0\0\0\
    D\x00\xca\x9a\x3b\0\0\0\0\x1c\0\0\0/VMC/Ext/Blend/Apply\0\0\0\0,\0\0\0\
    L\x00\xca\x9a\x3b\0\0\0\0\x08\0\0\0\x03\0\0\0\0\0\0\0\
    D\x00\x2f\x68\x59\0\0\0\0\x04\0\0\0junk\
    E\x00\x94\x35\x77\0\0\0\0\0\0\0\0";
const PORT: u16 = 39539;
const ETHERNET: u32 = 1;
const RAW_IP: u32 = 101;

fn read(file: &[u8]) -> crate::base::error::Result<Stream> {
    Stream::read(file, None)
}

/// A stream holds these datagrams, half a second apart.
#[track_caller]
fn assert_holds(stream: &Stream, expected: &[Vec<u8>]) {
    assert_eq!(stream.datagrams().iter().map(|datagram| datagram.bytes.to_vec()).collect::<Vec<_>>(), expected);
    for (index, datagram) in stream.datagrams().iter().enumerate() {
        assert!((datagram.time - (0.5 * index as f64 - 0.008)).abs() < 1e-9, "{datagram:?}");
    }
}

#[test]
fn both_formats_are_read_as_specified_and_the_second_is_written() -> std::io::Result<()> {
    let mut writer = recording::RecordingWriter::new(Vec::new(), Rotations::Raw)?;
    writer.datagram(Duration::from_secs(1), &apply())?;
    writer.lost(Duration::from_secs(1), 3)?;
    writer.datagram(Duration::from_millis(1500), b"junk")?;
    let format_2 = [b"SPRINGLABVMC\x02\0\0\0\x01\0\0\0", &FORMAT_1[16..]].concat();
    assert_eq!(writer.finish(Duration::from_secs(2))?, format_2);
    for (file, rotations) in [(FORMAT_1, Rotations::Normalised), (&format_2[..], Rotations::Raw)] {
        let stream = read(file).unwrap();
        assert_holds(&stream, &[apply(), b"junk".to_vec()]);
        assert_eq!((stream.lost, stream.warnings.len(), stream.origin.rotations()), (3, 1, rotations));
        assert_eq!(read(&recording::of(&stream)?).unwrap().origin, StreamOrigin::Recording(rotations));
    }
    Ok(())
}

#[test]
fn a_recording_cut_anywhere_is_read_up_to_its_last_whole_datagram() {
    for length in 16..FORMAT_1.len() {
        let stream = read(&FORMAT_1[..length]).unwrap();
        assert_eq!(stream.datagrams().len(), [57, 95].iter().filter(|&&end| end <= length).count());
        assert!(stream.warnings[0].text.contains("cut short"));
    }
}

#[test]
fn a_later_format_and_other_files_are_refused_by_name() {
    assert!(read(b"SPRINGLABVMC\x03\0\0\0").unwrap_err().to_string().contains("format 3"));
    assert!(read(b"glTF").unwrap_err().to_string().contains("neither"));
}

fn ip(version: u8, port: u16, payload: &[u8]) -> Vec<u8> {
    let headers = match version {
        4 => PacketBuilder::ipv4([192, 0, 2, 1], [192, 0, 2, 2], 64),
        _ => PacketBuilder::ipv6([1; 16], [2; 16], 64),
    };
    let mut packet = Vec::new();
    headers.udp(50_000, port).write(&mut packet, payload).unwrap();
    packet
}

/// A pcap file whose frames are half a second apart.
fn pcap(link: u32, big_endian: bool, nanoseconds: bool, frames: &[Vec<u8>]) -> Vec<u8> {
    let words = |words: &[u32]| {
        words
            .iter()
            .flat_map(|word| if big_endian { word.to_be_bytes() } else { word.to_le_bytes() })
            .collect::<Vec<u8>>()
    };
    let (magic, half_second) = if nanoseconds { (0xa1b2_3c4d, 500_000_000) } else { (0xa1b2_c3d4, 500_000) };
    let mut file = words(&[magic, if big_endian { 0x0002_0004 } else { 0x0004_0002 }, 0, 0, 65_535, link]);
    for (index, frame) in (0..).zip(frames) {
        file.extend(words(&[
            1_800_000_000 + index / 2,
            index % 2 * half_second,
            frame.len() as u32,
            frame.len() as u32,
        ]));
        file.extend(frame);
    }
    file
}

/// A pcapng file of raw IP, on a clock of 1,024 ticks a second.
fn pcapng(frames: &[Vec<u8>]) -> Vec<u8> {
    let block = |kind: u32, words: &[u32], data: &[u8]| {
        let mut body: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).chain(data.iter().copied()).collect();
        body.resize(body.len().next_multiple_of(4), 0);
        let length = (body.len() as u32 + 12).to_le_bytes();
        [&kind.to_le_bytes()[..], &length, &body, &length].concat()
    };
    let mut file = block(0x0a0d_0d0a, &[0x1a2b_3c4d, 1, u32::MAX, u32::MAX], &[]);
    file.extend(block(1, &[RAW_IP, 0, 0x0001_0009, 0x8a, 0], &[]));
    for (index, frame) in (0..).zip(frames) {
        file.extend(block(6, &[0, 400, 512 * index, frame.len() as u32, frame.len() as u32], frame));
    }
    file
}

#[test]
fn a_capture_from_the_pktap_device_of_macos_is_read() {
    let sent = [value("Joy", 1.0), apply()];
    let tapped = |payload: &Vec<u8>| {
        let mut header = [108_u32, 1, 0].map(u32::to_le_bytes).concat();
        header.resize(108, 0);
        [header, vec![2, 0, 0, 0], ip(4, PORT, payload)].concat()
    };
    for link in [258, 149] {
        assert_holds(&read(&pcap(link, false, false, &sent.each_ref().map(tapped))).unwrap(), &sent);
    }
}

#[test]
fn captures_of_every_usual_link_and_byte_order_give_the_same_stream() {
    let sent = [value("Joy", 1.0), b"junk".to_vec(), apply()];
    for (version, ether_type) in [(4, [0x08, 0x00]), (6, [0x86, 0xdd])] {
        let links = [
            (0, vec![2, 0, 0, 0]),
            (ETHERNET, [&[0; 12][..], &ether_type].concat()),
            (RAW_IP, vec![]),
            (113, [&[0; 14][..], &ether_type].concat()),
            (276, [&ether_type[..], &[0; 18]].concat()),
        ];
        for (link, header) in links {
            let frames = sent.each_ref().map(|payload| [header.clone(), ip(version, PORT, payload)].concat());
            for (big_endian, nanoseconds) in [(false, false), (false, true), (true, false), (true, true)] {
                let stream = read(&pcap(link, big_endian, nanoseconds, &frames)).unwrap();
                assert_holds(&stream, &sent);
                assert_eq!(stream.warnings, []);
            }
        }
        assert_holds(&read(&pcapng(&sent.each_ref().map(|payload| ip(version, PORT, payload)))).unwrap(), &sent);
    }
}

#[test]
fn the_port_with_the_most_vmc_is_replayed_and_the_others_are_named() {
    let frames =
        [ip(4, 53, b"a question"), ip(4, PORT, &apply()), ip(4, PORT, &apply()), ip(4, 39540, &value("A", 1.0))];
    let file = pcapng(&frames);
    assert_holds(&read(&file).unwrap(), &[apply(), apply()]);
    assert!(read(&file).unwrap().warnings[0].text.contains("39540 (1)"));
    assert_holds(&Stream::read(file.as_slice(), Some(39540)).unwrap(), &[value("A", 1.0)]);
    assert!(Stream::read(file.as_slice(), Some(1)).unwrap_err().to_string().contains("39539 (2)"));
    assert!(read(&pcapng(&frames[..1])).unwrap_err().to_string().contains("none is VMC"));
}

#[test]
fn fragments_are_put_together_and_what_the_capture_missed_is_counted() {
    let bundle = osc::bundle(&vec![bone("Hips", [0.0; 3], YAW); 55]);
    let udp = ip(4, PORT, &bundle)[20..].to_vec();
    let fragment = |(index, piece): (usize, &[u8])| {
        let mut header =
            Ipv4Header::new(piece.len() as u16, 64, IpNumber::UDP, [192, 0, 2, 1], [192, 0, 2, 2]).unwrap();
        (header.dont_fragment, header.more_fragments) = (false, piece.len() == 1480);
        header.fragment_offset = IpFragOffset::try_new(185 * index as u16).unwrap();
        [&header.to_bytes()[..], piece].concat()
    };
    let mut frames: Vec<_> = udp.chunks(1480).enumerate().map(fragment).rev().collect();
    frames.extend([frames[2].clone(), ip(4, PORT, &bundle)[..96].to_vec()]);
    let stream = read(&pcap(RAW_IP, false, false, &frames)).unwrap();
    assert_holds(&stream, &[bundle]);
    assert_eq!((stream.lost, stream.warnings.len()), (2, 1));
}

#[test]
fn a_capture_that_is_cut_short_keeps_its_whole_packets() {
    let frames = [ip(4, PORT, &apply()), ip(4, PORT, &apply())];
    for file in [pcap(RAW_IP, false, false, &frames), pcapng(&frames)] {
        let stream = read(&file[..file.len() - 9]).unwrap();
        assert_holds(&stream, &[apply()]);
        assert!(stream.warnings[0].text.contains("cut short"));
    }
}

proptest! {
    #![proptest_config(crate::base::testing::seeded(256))]

    #[test]
    fn a_damaged_file_is_read_in_order_or_refused(
        kind in 0..3_usize,
        edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        let frames = [ip(4, PORT, &apply()), ip(6, PORT, &value("A", 1.0))];
        let mut file = [FORMAT_1.to_vec(), pcap(RAW_IP, false, false, &frames), pcapng(&frames)][kind].clone();
        for (at, byte) in edits {
            *at.get_mut(&mut file) = byte;
        }
        if let Ok(stream) = read(&file) {
            prop_assert!(stream.datagrams().is_sorted_by(|a, b| a.time <= b.time) && stream.end().is_finite());
        }
    }
}

//! VMC traffic out of pcap and pcapng files.

use super::stream::check_room;
use super::{Datagram, Stream, StreamOrigin};
use crate::base::error::{Error, Result, Warning};
use etherparse::defrag::IpDefragPool;
use etherparse::{EtherType, IpNumber, SlicedPacket, UdpSlice};
use pcap_parser::traits::PcapNGPacketBlock;
use pcap_parser::{Block, Linktype, PcapBlockOwned, PcapError};
use std::collections::BTreeMap;
use std::io::Read;

/// The largest block of a capture; four times the usual snapshot length.
const MAX_BLOCK_BYTES: usize = 1 << 20;
/// How many later fragments an unfinished datagram outlasts.
const MAX_FRAGMENTS_IN_FLIGHT: u64 = 512;
const PCAPNG_MAGIC: u32 = 0x0a0d_0d0a;
/// With microseconds, with nanoseconds, and Kuznetzov's variant.
const PCAP_MAGICS: [u32; 3] = [0xa1b2_c3d4, 0xa1b2_3c4d, 0xa1b2_cd34];
const UDP_HEADER_BYTES: usize = 8;
const PKTAP: Linktype = Linktype(258);
/// Apple's tools write the numbers that their system has for these two, and not the registered ones.
const PKTAP_ON_DARWIN: Linktype = Linktype(149);
const RAW_ON_DARWIN: Linktype = Linktype(12);

pub(super) fn begins(start: &[u8]) -> bool {
    let known = |magic| magic == PCAPNG_MAGIC || PCAP_MAGICS.contains(&magic);
    start.first_chunk().is_some_and(|&magic| known(u32::from_le_bytes(magic)) || known(u32::from_be_bytes(magic)))
}

/// Every datagram to one UDP port: `port`, or else the one that gets the most VMC.
pub(super) fn read(file: impl Read + Send, port: Option<u16>) -> Result<Stream> {
    let unreadable = |_| Error::input("header", "the capture's header is cut short or damaged");
    let mut reader = pcap_parser::create_reader(MAX_BLOCK_BYTES, file).map_err(unreadable)?;
    let mut capture = Capture::default();
    let whole = loop {
        match reader.next() {
            Ok((length, block)) => {
                capture.take_block(block)?;
                reader.consume(length);
            }
            Err(PcapError::Eof) => break true,
            Err(PcapError::UnexpectedEof) => break false,
            Err(PcapError::Incomplete(_)) => {
                let held = reader.data().len();
                reader.refill().map_err(|_| Error::input(capture.place(), "the file cannot be read"))?;
                if reader.data().len() == held {
                    break held == 0;
                }
            }
            Err(_) => return Err(Error::input(capture.place(), "the next block is damaged, or larger than 1 MiB")),
        }
    };
    let cut = Warning::new(capture.place(), "the capture was cut short; it is read up to its last whole packet");
    let mut stream = capture.finish(port)?;
    stream.warnings.extend((!whole).then_some(cut));
    Ok(stream)
}

#[derive(Clone, Copy)]
struct Interface {
    link: Linktype,
    ticks_per_second: u64,
    offset_s: i64,
}

/// What was sent to one port.
#[derive(Default)]
struct Flow {
    datagrams: Vec<Datagram>,
    with_vmc: usize,
}

#[derive(Default)]
struct Capture {
    interfaces: Vec<Interface>,
    packets: u64,
    held: usize,
    first_nanos: Option<i128>,
    flows: BTreeMap<u16, Flow>,
    fragments: u64,
    unfinished: IpDefragPool<u64>,
    /// Datagrams that hold VMC and were cut by the snapshot length, or lack a fragment.
    lost: u64,
}

impl Capture {
    fn place(&self) -> String {
        format!("after packet {}", self.packets)
    }

    fn take_block(&mut self, block: PcapBlockOwned) -> Result<()> {
        match block {
            PcapBlockOwned::LegacyHeader(header) => {
                let ticks_per_second = if header.is_nanosecond_precision() { 1_000_000_000 } else { 1_000_000 };
                self.interfaces = vec![Interface { link: header.network, ticks_per_second, offset_s: 0 }];
            }
            PcapBlockOwned::Legacy(packet) => {
                let interface = self.interface(0)?;
                let ticks = u64::from(packet.ts_sec) * interface.ticks_per_second + u64::from(packet.ts_usec);
                self.take_packet(interface, ticks, packet.data)?;
            }
            PcapBlockOwned::NG(Block::SectionHeader(_)) => self.interfaces.clear(),
            PcapBlockOwned::NG(Block::InterfaceDescription(described)) => {
                let (base, power) = (if described.if_tsresol < 0x80 { 10_u64 } else { 2 }, described.if_tsresol & 0x7f);
                let too_fine = || Error::input(self.place(), "an interface's clock has an impossible resolution");
                let ticks_per_second = base.checked_pow(power.into()).ok_or_else(too_fine)?;
                self.interfaces.push(Interface {
                    link: described.linktype,
                    ticks_per_second,
                    offset_s: described.ts_offset(),
                });
            }
            PcapBlockOwned::NG(Block::EnhancedPacket(packet)) => {
                let ticks = u64::from(packet.ts_high) << 32 | u64::from(packet.ts_low);
                self.take_packet(self.interface(packet.if_id)?, ticks, packet.packet_data())?;
            }
            PcapBlockOwned::NG(Block::SimplePacket(_)) => {
                return Err(Error::input(self.place(), "a simple packet block has no time, so it cannot be replayed"));
            }
            PcapBlockOwned::NG(_) => {}
        }
        Ok(())
    }

    fn interface(&self, id: u32) -> Result<Interface> {
        let missing = || Error::input(self.place(), format!("interface {id} is not described"));
        self.interfaces.get(id as usize).copied().ok_or_else(missing)
    }

    fn take_packet(&mut self, interface: Interface, ticks: u64, frame: &[u8]) -> Result<()> {
        self.packets += 1;
        // Whole numbers until the epoch is taken off, as an f64 of today's seconds has no nanoseconds left.
        let nanos = i128::from(ticks) * 1_000_000_000 / i128::from(interface.ticks_per_second)
            + i128::from(interface.offset_s) * 1_000_000_000;
        let time = (nanos - *self.first_nanos.get_or_insert(nanos)) as f64 / 1e9;
        let Some(packet) = slice(interface.link, frame) else {
            self.lost += u64::from(has_vmc(frame));
            return Ok(());
        };
        match packet.ip_payload().filter(|ip| ip.ip_number == IpNumber::UDP) {
            Some(ip) if ip.fragmented => {
                self.reassemble(&packet, ip.payload).map_or(Ok(()), |udp| self.take_udp(time, &udp))
            }
            Some(ip) => self.take_udp(time, ip.payload),
            None => Ok(()),
        }
    }

    /// A bundle over 1,472 bytes crosses Ethernet in pieces. Each datagram counts as lost from its first piece until it is whole.
    fn reassemble(&mut self, packet: &SlicedPacket, piece: &[u8]) -> Option<Vec<u8>> {
        let begins_vmc = |udp: &[u8]| udp.get(UDP_HEADER_BYTES..).is_some_and(|osc| osc.starts_with(b"#bundle\0"));
        self.lost += u64::from(begins_vmc(piece));
        self.fragments += 1;
        let now = self.fragments;
        if now.is_multiple_of(MAX_FRAGMENTS_IN_FLIGHT) {
            self.unfinished.retain(|&seen| seen + MAX_FRAGMENTS_IN_FLIGHT > now);
        }
        let whole = self.unfinished.process_sliced_packet(packet, now, ()).ok()??.payload;
        self.lost = self.lost.saturating_sub(begins_vmc(&whole).into());
        Some(whole)
    }

    fn take_udp(&mut self, time: f64, udp: &[u8]) -> Result<()> {
        if let Ok(udp) = UdpSlice::from_slice(udp) {
            check_room(self.held)?;
            self.held += 1;
            let flow = self.flows.entry(udp.destination_port()).or_default();
            flow.with_vmc += usize::from(has_vmc(udp.payload()));
            flow.datagrams.push(Datagram::new(time, udp.payload()));
        }
        Ok(())
    }

    fn finish(mut self, port: Option<u16>) -> Result<Stream> {
        let ports: Vec<(u16, usize)> =
            self.flows.iter().map(|(&port, flow)| (port, flow.with_vmc)).filter(|&(_, count)| count > 0).collect();
        let busiest = ports.iter().min_by_key(|&&(_, count)| std::cmp::Reverse(count)).map(|&(port, _)| port);
        let listed = ports.iter().map(|(port, count)| format!("{port} ({count})")).collect::<Vec<_>>().join(", ");
        let lost = format!(
            "{} VMC packets are cut by the snapshot length, lack a fragment or have an unknown link type",
            self.lost
        );
        let Some((chosen, flow)) = port.or(busiest).and_then(|port| self.flows.remove_entry(&port)) else {
            let cause = match port {
                Some(port) if !ports.is_empty() => format!("none is UDP to port {port}; VMC goes to {listed}"),
                _ if self.lost > 0 => lost,
                _ => "none is VMC over UDP".into(),
            };
            return Err(Error::input(format!("{} packets", self.packets), cause));
        };
        let mut stream = Stream::new(flow.datagrams);
        (stream.origin, stream.lost) = (StreamOrigin::Capture, self.lost);
        stream.warnings.extend((self.lost > 0).then(|| Warning::new("capture", lost)));
        if port.is_none() && ports.len() > 1 {
            stream
                .warnings
                .push(Warning::new("capture", format!("VMC goes to ports {listed}; only {chosen} is replayed")));
        }
        Ok(stream)
    }
}

fn has_vmc(bytes: &[u8]) -> bool {
    bytes.windows(5).any(|window| window == b"/VMC/")
}

fn slice(link: Linktype, frame: &[u8]) -> Option<SlicedPacket<'_>> {
    let behind = |type_at: usize, header_bytes: usize| {
        let ether_type = EtherType(u16::from_be_bytes(*frame.get(type_at..)?.first_chunk()?));
        SlicedPacket::from_ether_type(ether_type, frame.get(header_bytes..)?).ok()
    };
    match link {
        Linktype::ETHERNET => SlicedPacket::from_ethernet(frame).ok(),
        // Loopback on Windows, macOS and the BSDs: an address family, then IP.
        Linktype::NULL | Linktype::LOOP => SlicedPacket::from_ip(frame.get(4..)?).ok(),
        Linktype::RAW | RAW_ON_DARWIN | Linktype::IPV4 | Linktype::IPV6 => SlicedPacket::from_ip(frame).ok(),
        // Linux's `any` device.
        Linktype::LINUX_SLL => behind(14, 16),
        Linktype::LINUX_SLL2 => behind(0, 20),
        // macOS's `pktap` device: a header that begins with its length, and has the real link type in its third word.
        PKTAP | PKTAP_ON_DARWIN => {
            let word = |at: usize| Some(u32::from_le_bytes(*frame.get(at..)?.first_chunk()?));
            let inner = Some(Linktype(word(8)? as i32)).filter(|&inner| inner != PKTAP && inner != PKTAP_ON_DARWIN)?;
            slice(inner, frame.get(word(0)? as usize..)?)
        }
        _ => None,
    }
}

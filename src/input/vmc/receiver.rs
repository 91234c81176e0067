//! One UDP socket, read on a thread of its own so that a slow disk costs no datagrams. Nothing is kept for a sender.

use crate::base::error::{At, Result};
use socket2::{Domain, Socket, Type};
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// The most datagrams that wait for the owner. Past it the socket's own buffer fills, and the system counts what it drops.
const MAX_QUEUED_DATAGRAMS: usize = 4096;
/// The socket buffer to ask for; the system may grant less.
const SOCKET_BUFFER_BYTES: usize = 4 << 20;
/// How soon the thread notices a stop.
const POLL: Duration = Duration::from_millis(20);
/// How long a stop goes on emptying the socket while a sender keeps filling it.
const DRAIN: Duration = Duration::from_secs(1);

/// A datagram, and how long after the start it came.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Arrival {
    /// From when the socket was bound.
    pub time: Duration,
    /// Any bytes at all.
    pub bytes: Vec<u8>,
}

/// A listening socket. It exists only while bound, and dropping it joins its thread, so nothing outlives it.
#[derive(Debug)]
pub struct Receiver {
    socket: Arc<UdpSocket>,
    address: SocketAddr,
    started: Instant,
    stopping: Arc<AtomicBool>,
    arrivals: mpsc::Receiver<io::Result<Arrival>>,
    thread: Option<JoinHandle<()>>,
}

impl Receiver {
    /// Binds `address`, without address reuse, before it returns. Port 0 takes a free one.
    pub fn start(address: SocketAddr) -> Result<Self> {
        let start = || -> io::Result<Self> {
            let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
            // A system that refuses so large a buffer keeps its own.
            socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES).ok();
            socket.set_read_timeout(Some(POLL))?;
            socket.bind(&address.into())?;
            let (socket, stopping) = (Arc::new(UdpSocket::from(socket)), Arc::new(AtomicBool::new(false)));
            let (started, (queue, arrivals)) = (Instant::now(), mpsc::sync_channel(MAX_QUEUED_DATAGRAMS));
            let listener = Listener { socket: socket.clone(), started, stopping: stopping.clone(), queue };
            let address = socket.local_addr()?;
            let thread = Some(std::thread::Builder::new().spawn(move || listener.run())?);
            Ok(Self { socket, address, started, stopping, arrivals, thread })
        };
        start().at(format_args!("cannot listen on {address}"))
    }

    /// The address that is bound, with its real port.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The time since the socket was bound.
    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// The next datagram, if one comes within `wait`.
    pub fn next(&self, wait: Duration) -> Result<Option<Arrival>> {
        self.arrivals.recv_timeout(wait).ok().transpose().at(self.address)
    }

    /// Stops listening, and gives what had arrived but was not yet taken.
    pub fn drain(&self) -> impl Iterator<Item = Result<Arrival>> {
        self.stopping.store(true, Ordering::Relaxed);
        self.arrivals.iter().map(|arrival| arrival.at(self.address))
    }

    /// How many datagrams the system has dropped for want of room; `None` where it does not tell.
    pub fn dropped(&self) -> Option<u64> {
        system_drops(&self.socket, self.address)
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.drain().for_each(drop);
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}

struct Listener {
    socket: Arc<UdpSocket>,
    started: Instant,
    stopping: Arc<AtomicBool>,
    queue: mpsc::SyncSender<io::Result<Arrival>>,
}

impl Listener {
    fn run(self) {
        if let Err(error) = self.listen() {
            self.queue.send(Err(error)).ok();
        }
    }

    fn listen(&self) -> io::Result<()> {
        let mut buffer = vec![0; 1 << 16];
        while !self.stopping.load(Ordering::Relaxed) {
            self.pass_one(&mut buffer)?;
        }
        self.socket.set_nonblocking(true)?;
        let stopped = Instant::now();
        while stopped.elapsed() < DRAIN && self.pass_one(&mut buffer)? {}
        Ok(())
    }

    /// Whether there may be more to read at once.
    fn pass_one(&self, buffer: &mut [u8]) -> io::Result<bool> {
        match self.socket.recv(buffer) {
            Ok(length) => {
                let arrival = Arrival { time: self.started.elapsed(), bytes: buffer[..length].to_vec() };
                Ok(self.queue.send(Ok(arrival)).is_ok())
            }
            Err(error) => match error.kind() {
                ErrorKind::WouldBlock | ErrorKind::TimedOut => Ok(false),
                ErrorKind::Interrupted => Ok(true),
                _ => Err(error),
            },
        }
    }
}

/// Linux lists each UDP socket with its inode in the tenth column and its drops in the last.
#[cfg(target_os = "linux")]
fn system_drops(socket: &UdpSocket, address: SocketAddr) -> Option<u64> {
    use std::os::{fd::AsRawFd, unix::fs::MetadataExt};
    let inode = std::fs::metadata(format!("/proc/self/fd/{}", socket.as_raw_fd())).ok()?.ino().to_string();
    let table = std::fs::read_to_string(if address.is_ipv4() { "/proc/net/udp" } else { "/proc/net/udp6" }).ok()?;
    let row = table.lines().find(|row| row.split_whitespace().nth(9) == Some(&inode))?;
    row.split_whitespace().last()?.parse().ok()
}

#[cfg(not(target_os = "linux"))]
fn system_drops(_: &UdpSocket, _: SocketAddr) -> Option<u64> {
    None
}

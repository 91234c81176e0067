//! `springlab vmc record`.

use crate::base::console::remark;
use crate::base::error::{At, Result};
use crate::base::guard;
use crate::cli::say;
use crate::cli::values::{named, positive};
use crate::input::vmc::recording::RecordingWriter;
use crate::input::vmc::{Arrival, Receiver, Rotations, StreamSummary};
use std::fs::{self, File};
use std::io;
use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// How soon the end of the time, or Ctrl-C, is noticed.
const POLL: Duration = Duration::from_millis(20);
/// How often the system is asked what it has dropped, so that a killed recording tells of it too.
const ASK_FOR_DROPS: Duration = Duration::from_millis(250);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Write every datagram that reaches a UDP port to a recording, with its time
#[derive(clap::Args)]
#[command(after_help = "Example:\n  springlab vmc record --port 39539 --seconds 10 --out dance.vmcrec")]
pub(super) struct Args {
    /// The UDP port; 0 takes a free one
    #[arg(long, default_value_t = 39539)]
    port: u16,
    /// The address to listen on; 0.0.0.0 lets other machines in
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// How long to listen [default: until Ctrl-C]
    #[arg(long, value_parser = positive)]
    seconds: Option<f64>,
    /// What the sender's rotations mean, for the file to state: `raw` for its avatar's original bones, as the protocol
    /// recommends, or `normalised`, which is what a sender with a VRM 0.x avatar sends
    #[arg(long, value_name = "MEANING", default_value = Rotations::RECOMMENDED.name(), value_parser = named(&Rotations::NAMED))]
    rotations: Rotations,
    /// The recording to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

struct VmcRecorder {
    writer: RecordingWriter<File>,
    summary: StreamSummary,
    /// Those that came after the file was full.
    left_out: u64,
}

impl VmcRecorder {
    fn create(path: &Path, rotations: Rotations) -> io::Result<Self> {
        path.parent().map(fs::create_dir_all).transpose()?;
        Ok(Self {
            writer: RecordingWriter::new(File::create(path)?, rotations)?,
            summary: StreamSummary::default(),
            left_out: 0,
        })
    }

    fn take(&mut self, Arrival { time, bytes }: Arrival) -> io::Result<()> {
        if self.writer.is_full() {
            self.left_out += 1;
            return Ok(());
        }
        self.summary.add(time.as_secs_f64(), &bytes);
        self.writer.datagram(time, &bytes)
    }

    fn note_losses(&mut self, receiver: &Receiver) -> io::Result<()> {
        let lost = receiver.dropped().unwrap_or(0) + self.left_out;
        let before = std::mem::replace(&mut self.summary.lost, lost);
        if lost == before { Ok(()) } else { self.writer.lost(receiver.elapsed(), lost) }
    }
}

pub(super) fn run(args: &Args) -> Result<()> {
    let (receiver, out) = (Receiver::start((args.bind, args.port).into())?, args.out.display());
    guard::allow_write(&args.out)?;
    if args.out.metadata().is_ok_and(|found| found.len() > 0) {
        return Err(guard::refusal(&args.out, "a file with contents"));
    }
    let mut recorder = VmcRecorder::create(&args.out, args.rotations).at(&out)?;
    ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed)).at("Ctrl-C")?;
    say(format!("listening on {}", receiver.address()));
    let in_time = || args.seconds.is_none_or(|seconds| receiver.elapsed().as_secs_f64() < seconds);
    let mut asked = Duration::ZERO;
    while in_time() && !INTERRUPTED.load(Ordering::Relaxed) && !recorder.writer.is_full() {
        receiver.next(POLL)?.map(|arrival| recorder.take(arrival)).transpose().at(&out)?;
        if receiver.elapsed() > asked + ASK_FOR_DROPS {
            recorder.note_losses(&receiver).at(&out)?;
            asked = receiver.elapsed();
        }
    }
    receiver.drain().try_for_each(|arrival| recorder.take(arrival?).at(&out))?;
    recorder.note_losses(&receiver).at(&out)?;
    let VmcRecorder { writer, summary, .. } = recorder;
    if writer.is_full() {
        remark(format!("warning: {out} has reached the largest size that springlab reads, so recording has stopped"));
    }
    writer.finish(receiver.elapsed()).at(&out)?;
    let lost = receiver
        .dropped()
        .map_or("this system does not say whether it dropped any".into(), |_| format!("{} lost", summary.lost));
    say(format!("recorded {} datagrams to {out}; {lost}", summary.counts.datagrams));
    match summary.counts.datagrams {
        0 => remark("warning: nothing arrived; a sender on another machine needs `--bind 0.0.0.0`"),
        _ => say(summary.to_string().trim_end()),
    }
    Ok(())
}

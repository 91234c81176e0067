//! `springlab vmc play`.

use crate::avatar::named;
use crate::avatar::vrm::LoadOptions;
use crate::base::error::{At, Error, Result, Warning};
use crate::base::{files, guard};
use crate::cli::flags::FaultFlags;
use crate::cli::say;
use crate::cli::values::{named, positive};
use crate::input::clip;
use crate::input::vmc::{EncoderOptions, PresetNames, Rotations, Stream, StreamOrigin, recording};
use crate::script::Variant;
use crate::sim::devices::{perform, reenact};
use crate::sim::lab::Lab;
use crate::sim::plan::{Actor, ClipPlay, Clock, Plan};
use crate::sim::run::Runner;
use crate::suite::{Agenda, AgendaFilter};
use crate::trajectories::{Axes, Trajectory};
use regex::Regex;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Send a recording, a packet capture, a clip or a run's pose to a VMC receiver
#[derive(clap::Args)]
#[command(after_help = "Examples:
  springlab vmc play dance.vmcrec --to 127.0.0.1:39539
  springlab vmc play builtin:walk --repeat 3 --out walk.vmcrec")]
pub(super) struct Args {
    /// A recording or capture; a clip; or a run, as a .lua scenario, a repro file or a .parquet trajectory
    file: PathBuf,
    /// The receiver
    #[arg(long, value_name = "HOST:PORT", required_unless_present = "out", conflicts_with = "out")]
    to: Option<String>,
    /// Write the datagrams to a recording, instead of sending them
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// How much faster than real time
    #[arg(long, default_value_t = 1.0, value_parser = positive)]
    speed: f64,
    /// The destination port to take from a capture [default: the one with the most VMC]
    #[arg(long)]
    port: Option<u16>,
    /// The avatar that plays a clip [default: builtin:mannequin], or that a trajectory was made with
    #[arg(long, value_name = "FILE")]
    avatar: Option<String>,
    /// Frames a second, for a clip
    #[arg(long, default_value_t = 60.0, value_parser = positive)]
    fps: f64,
    /// How many times a clip is played
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// The scenario of a script, by name; its last run with a humanoid is sent
    #[arg(long, value_name = "REGEX")]
    filter: Option<Regex>,
    /// What to send: `raw` rotations, of the avatar's original bones, or `normalised` changes from the T-pose. For a
    /// recording or capture, what `--out` states them to be [default: raw, as the protocol recommends]
    #[arg(long, value_name = "MEANING", value_parser = named(&Rotations::NAMED))]
    rotations: Option<Rotations>,
    /// The VRM version whose names preset expressions are sent under
    #[arg(long, default_value = "0.x", value_parser = named(&PresetNames::NAMED))]
    names: PresetNames,
    /// The largest datagram to build
    #[arg(long, value_name = "BYTES", default_value_t = EncoderOptions::default().max_bytes as u16)]
    max_bytes: u16,
    #[command(flatten)]
    faults: FaultFlags,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let to = args.to.as_deref().map(resolve).transpose()?;
    let stream = stream(args)?.retimed(|datagram| Some(datagram.time / args.speed));
    stream.warnings.iter().for_each(crate::cli::warn);
    let first = stream.datagrams().first().ok_or_else(|| Error::input(args.file.display(), "it holds no datagram"))?;
    let played = format!("{} datagrams over {:.2} s", stream.datagrams().len(), stream.end() - first.time);
    if let Some(out) = &args.out {
        let bytes = recording::of(&stream).at(out.display())?;
        // The same command can be run twice, although no recording may be replaced.
        if guard::is_input(out) || !files::read_own(out, bytes.len() as u64).is_ok_and(|there| there == bytes) {
            files::write(out, bytes)?;
        }
        say(format!("wrote {played} to {}", out.display()));
    }
    if let Some(to) = to {
        send(&stream, first.time, to)?;
        say(format!("sent {played} to {to}"));
    }
    Ok(())
}

/// IPv4 where a name has both kinds of address, as VMC receivers seldom listen on IPv6.
fn resolve(to: &str) -> Result<SocketAddr> {
    let unknown = |cause: &dyn std::fmt::Display| Error::input("--to", format!("`{to}`: {cause}; expected HOST:PORT"));
    to.to_socket_addrs()
        .map_err(|cause| unknown(&cause))?
        .min_by_key(SocketAddr::is_ipv6)
        .ok_or_else(|| unknown(&"no address"))
}

fn send(stream: &Stream, first_time: f64, to: SocketAddr) -> Result<()> {
    let from: SocketAddr =
        if to.is_ipv4() { (Ipv4Addr::UNSPECIFIED, 0).into() } else { (Ipv6Addr::UNSPECIFIED, 0).into() };
    let (socket, started) = (UdpSocket::bind(from).at(to)?, Instant::now());
    for (number, datagram) in (1_u64..).zip(stream.datagrams()) {
        let due = Duration::try_from_secs_f64(datagram.time - first_time).at("--speed")?;
        std::thread::sleep(due.saturating_sub(started.elapsed()));
        socket.send_to(&datagram.bytes, to).at(format_args!("{to}: datagram {number}"))?;
    }
    Ok(())
}

fn stream(args: &Args) -> Result<Stream> {
    if Stream::is_file(&args.file) {
        let mut stream = Stream::load(&args.file, args.port)?;
        stream.origin = args.rotations.map_or(stream.origin, StreamOrigin::Recording);
        return Ok(stream);
    }
    let plan = match files::extension(&args.file).as_str() {
        "lua" | "repro" => scenario_plan(args)?,
        _ if Trajectory::is_file_name(&args.file) => trajectory_plan(args)?,
        _ => clip_plan(args)?,
    };
    let actor = performer(&plan).unwrap_or(0);
    // Where the two are the same, a recording is better off stating the one that suits every avatar.
    let matters = Rotations::differ_on(&plan.actors[actor].rig, |_| true).is_some();
    let rotations = args.rotations.unwrap_or(if matters { Rotations::RECOMMENDED } else { Rotations::Normalised });
    let options = EncoderOptions { rotations, names: args.names, max_bytes: args.max_bytes.into() };
    let plan = Plan { faults: plan.faults.iter().chain(args.faults.faults().iter()).collect(), ..plan };
    let mut stream = perform(&plan, actor, options).map_err(|error| error.within(args.file.display()))?;
    let text = "raw rotations are sent, as the protocol recommends, so the receiver needs this avatar; \
        for another, give `--rotations normalised`";
    stream.warnings.extend((matters && args.rotations.is_none()).then(|| Warning::new("vmc", text)));
    Ok(stream)
}

fn performer(plan: &Plan) -> Option<usize> {
    plan.actors.iter().position(|actor| !actor.rig.humanoid.is_empty())
}

fn actor(avatar: &str) -> Result<Actor> {
    named::avatar(avatar, Path::new(""), &LoadOptions::default()).map(Actor::new)
}

fn clip_plan(args: &Args) -> Result<Plan> {
    let clip = clip::named(&args.file.to_string_lossy(), Path::new(""))?;
    clip.warnings.iter().for_each(crate::cli::warn);
    let steps = (clip.duration * f64::from(args.repeat) * args.fps).round() as u32;
    let clip = Some(ClipPlay { looped: args.repeat > 1, ..ClipPlay::new(clip) });
    let actor = Actor { clip, ..actor(args.avatar.as_deref().unwrap_or(named::AVATAR))? };
    Ok(Plan::new(actor, Clock::Steady { fps: args.fps, steps }))
}

fn trajectory_plan(args: &Args) -> Result<Plan> {
    let needed = || Error::input(args.file.display(), "give the avatar that it was made with, as `--avatar FILE`");
    let actor = actor(args.avatar.as_deref().ok_or_else(needed)?)?;
    reenact(&Trajectory::read(&args.file, Axes::Gltf)?, actor).map_err(|error| error.within(args.file.display()))
}

fn scenario_plan(args: &Args) -> Result<Plan> {
    let (file, scratch) = (args.file.display(), tempfile::tempdir().at("a scratch folder")?);
    let runner = Runner::scalar();
    let lab = Arc::new(Lab::new(runner, scratch.path()));
    let variant = Variant { faults: args.faults.faults(), ..Variant::default() };
    let selection = AgendaFilter {
        paths: vec![args.file.clone()],
        filter: args.filter.clone(),
        variant,
        ..AgendaFilter::default()
    };
    let jobs = Agenda::collect(&lab, &selection)?.jobs;
    let [job] = jobs.as_slice() else {
        let names: Vec<_> = jobs.iter().map(|job| format!("`{}`", job.name)).collect();
        return Err(Error::input(file, format!("choose one scenario with `--filter`: {}", names.join(", "))));
    };
    let outcome = job.run(&lab).value;
    if let Some(error) = &outcome.error {
        return Err(error.at(&job.name));
    }
    let mut plans = outcome.runs.iter().filter_map(|run| run.plan.as_deref());
    plans.rfind(|plan| performer(plan).is_some()).cloned().ok_or_else(|| Error::input(file, "no run has a humanoid"))
}

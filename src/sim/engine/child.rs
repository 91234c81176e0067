//! Another program, spoken to in lines, that cannot block the lab or outlive it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{self, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// The longest line that is read: the poses of 200,000 nodes.
const MAX_LINE_BYTES: u64 = 32 << 20;
/// How much of the end of its stderr is kept.
const KEPT_STDERR_BYTES: usize = 4_000;
/// How long it may take to end by itself once its input is closed.
const GRACE: Duration = Duration::from_secs(2);

/// Why no line came.
#[derive(Debug)]
pub enum Silence {
    /// It closed its output.
    Ended,
    /// The time ran out.
    Hung,
}

pub struct Child {
    process: process::Child,
    family: Family,
    input: Option<Sender<String>>,
    output: Receiver<Vec<u8>>,
    stderr: Arc<Mutex<Vec<u8>>>,
    stderr_reader: JoinHandle<()>,
}

/// A process group. Its leader is a shell that kills them all when its input closes, so they end with the lab even if
/// that is killed.
#[cfg(unix)]
struct Family(process::Child);

#[cfg(unix)]
impl Family {
    fn adopt(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "read -r line; kill -s KILL 0"]).process_group(0);
        let leader = leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        command.process_group(leader.id() as i32);
        Ok(Self(leader))
    }

    fn end(&mut self) {
        // The group's number is ours only until its leader has been waited for.
        if self.0.stdin.take().is_some() {
            let group = rustix::process::Pid::from_child(&self.0);
            rustix::process::kill_process_group(group, rustix::process::Signal::KILL).ok();
            self.0.wait().ok();
        }
    }
}

#[cfg(not(unix))]
struct Family;

#[cfg(not(unix))]
impl Family {
    fn adopt(_: &mut Command) -> io::Result<Self> {
        Ok(Self)
    }

    fn end(&mut self) {}
}

impl Drop for Family {
    fn drop(&mut self) {
        self.end();
    }
}

fn wait_until(patience: Duration, mut done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !done() && started.elapsed() < patience {
        thread::sleep(Duration::from_millis(2));
    }
}

impl Child {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let family = Family::adopt(&mut command)?;
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = (process.stdin.take(), process.stdout.take(), process.stderr.take());
        let (Some(mut stdin), Some(stdout), Some(mut errors)) = pipes else { unreachable!("all three are piped") };

        let (input, to_write) = mpsc::channel::<String>();
        thread::spawn(move || to_write.iter().try_for_each(|line| stdin.write_all(line.as_bytes())));
        let (was_read, output) = mpsc::sync_channel(1);
        thread::spawn(move || {
            let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
            while stdout.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|count| count > 0)
                && was_read.send(std::mem::take(&mut line)).is_ok()
            {}
        });
        let stderr = Arc::new(Mutex::new(Vec::new()));
        let kept = stderr.clone();
        let stderr_reader = thread::spawn(move || {
            let mut chunk = [0; 8192];
            while let Ok(count @ 1..) = errors.read(&mut chunk) {
                let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
                kept.extend(&chunk[..count]);
                let excess = kept.len().saturating_sub(KEPT_STDERR_BYTES);
                kept.drain(..excess);
            }
        });
        Ok(Self { process, family, input: Some(input), output, stderr, stderr_reader })
    }

    /// Queues a line. If the program has gone, the next [`Self::receive`] says so.
    pub fn send(&self, line: String) {
        self.input.as_ref().map(|input| input.send(line + "\n"));
    }

    /// The next line that is not blank.
    pub fn receive(&mut self, patience: Duration) -> Result<Vec<u8>, Silence> {
        let (started, mut ended) = (Instant::now(), false);
        while started.elapsed() < patience {
            match self.output.recv_timeout(Duration::from_millis(100)) {
                Ok(line) if line.trim_ascii().is_empty() => {}
                Ok(line) => return Ok(line),
                // A program that it started may hold the pipe open.
                Err(RecvTimeoutError::Timeout) if !ended => ended = self.has_ended(),
                Err(_) => return Err(Silence::Ended),
            }
        }
        Err(Silence::Hung)
    }

    fn has_ended(&mut self) -> bool {
        !matches!(self.process.try_wait(), Ok(None))
    }

    /// Closes its input and lets it end. Returns how it did, if it did.
    pub fn dismiss(&mut self) -> Option<process::ExitStatus> {
        self.input = None;
        wait_until(GRACE, || self.has_ended());
        self.process.try_wait().ok().flatten()
    }

    /// Kills it with all that it started, and returns the end of its stderr.
    pub fn kill(&mut self) -> String {
        self.family.end();
        self.process.kill().ok();
        self.process.wait().ok();
        wait_until(GRACE / 4, || self.stderr_reader.is_finished());
        String::from_utf8_lossy(&self.stderr.lock().unwrap_or_else(PoisonError::into_inner)).trim_end().into()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.dismiss();
        self.kill();
    }
}

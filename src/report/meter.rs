//! Progress and an estimate, on standard error.

use crate::base::text::plain;
use indicatif::HumanDuration;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

/// Says how far a sweep or a search has come, once it has run for long enough to need saying.
pub struct Meter {
    name: String,
    total: usize,
    done: usize,
    /// Those of `done` that were run here, from which the estimate is made.
    ran: usize,
    started: Instant,
    next: Duration,
}

impl Meter {
    /// Starts on `total` worlds.
    pub fn new(name: &str, total: usize) -> Self {
        Self { name: plain(name), total, done: 0, ran: 0, started: Instant::now(), next: Duration::from_secs(2) }
    }

    /// Counts more worlds as done; they `ran` here, or were kept or left to another shard.
    pub fn advance(&mut self, worlds: usize, ran: bool) {
        self.done += worlds;
        self.ran += if ran { worlds } else { 0 };
        let elapsed = self.started.elapsed();
        if elapsed < self.next || self.ran == 0 || self.done >= self.total {
            return;
        }
        // A long sweep must not fill its log.
        self.next = elapsed + (elapsed / 10).max(Duration::from_secs(2));
        let left = HumanDuration(elapsed.mul_f64((self.total - self.done) as f64 / self.ran as f64));
        let clear_bar = if io::stderr().is_terminal() { "\r\x1b[2K" } else { "" };
        // A closed pipe must not stop the sweep.
        writeln!(io::stderr(), "{clear_bar}{}: {} of {} worlds, about {left} left", self.name, self.done, self.total)
            .ok();
    }
}

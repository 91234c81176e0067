//! Progress on standard error: a bar on a terminal, and plain lines in a log.

use super::terminal::painted;
use super::wording::Standing;
use crate::base::text::plain;
use crate::results::outcome::Outcome;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

/// Shows scenarios as they end. Any thread may call it.
#[derive(Debug)]
pub struct Progress {
    bar: ProgressBar,
    done: AtomicUsize,
    total: usize,
}

impl Progress {
    /// Starts on `total` scenarios.
    pub fn new(total: usize) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} scenarios, {elapsed}");
        let bar = ProgressBar::new(total as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(500));
        }
        Self { bar, done: AtomicUsize::new(0), total }
    }

    /// Shows a scenario that has ended, and what its script printed.
    pub fn scenario(&self, outcome: &Outcome) {
        let (done, total) = (self.done.fetch_add(1, Ordering::Relaxed) + 1, self.total);
        let width = total.to_string().len();
        let standing = Standing::of(outcome);
        let word = painted(standing, &format!("{:<7}", standing.word().to_lowercase()), io::stderr().is_terminal());
        let mut text = format!("[{done:>width$}/{total}] {word} {} ({:.2} s)\n", plain(&outcome.name), outcome.seconds);
        let printed = outcome.log.iter().flat_map(|printed| printed.lines());
        text.extend(printed.map(|line| format!("    {}\n", plain(&line.replace('\t', "  ")))));
        // A closed pipe must not stop the run.
        self.bar.suspend(|| io::stderr().write_all(text.as_bytes()).ok());
        self.bar.inc(1);
    }

    /// Clears the bar.
    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}

//! `springlab doctor`.

use super::{Outcome, say};
use crate::error::Result;
use crate::run::{RunOptions, Runner};

/// Show the GPU adapters, how each is compared with the CPU, and what to install
#[derive(clap::Args)]
#[command(after_help = "Example:\n  springlab doctor")]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> Result<Outcome> {
    say(format!("{:?}", Runner::new(RunOptions::default())?.adapter()));
    Ok(Outcome::of(true))
}

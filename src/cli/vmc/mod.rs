//! `springlab vmc`.

mod play;
mod record;

use super::Outcome;
use crate::error::Result;

/// Record VMC motion from a tracker, or send it to a receiver
#[derive(clap::Args)]
#[command(after_help = "Examples:
  springlab vmc record --port 39539 --seconds 10 --out dance.vmcrec
  springlab vmc play dance.vmcrec --to 127.0.0.1:39539")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Record(record::Args),
    Play(Box<play::Args>),
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    match args.command {
        Command::Record(args) => record::run(&args),
        Command::Play(args) => play::run(&args),
    }?;
    Ok(Outcome::of(true))
}

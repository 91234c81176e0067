//! `springlab vmc`.

mod play;
mod record;

use super::Exit;
use crate::base::error::Result;

/// Record VMC motion from a tracker, or send it to a receiver
#[derive(clap::Args)]
#[command(after_help = "Examples:
  springlab vmc record --port 39539 --seconds 10 --out dance.vmcrec
  springlab vmc play dance.vmcrec --to 127.0.0.1:39539")]
pub(super) struct Args {
    #[command(subcommand)]
    command: VmcCommand,
}

#[derive(clap::Subcommand)]
enum VmcCommand {
    Record(record::Args),
    Play(Box<play::Args>),
}

pub(super) fn run(args: Args) -> Result<Exit> {
    match args.command {
        VmcCommand::Record(args) => record::run(&args),
        VmcCommand::Play(args) => play::run(&args),
    }?;
    Ok(Exit::of(true))
}

//! `springlab completions`.

use super::{Cli, Exit, say};
use crate::base::error::Result;
use clap::CommandFactory;

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  springlab completions bash > ~/.local/share/bash-completion/completions/springlab")]
pub(super) struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "springlab", &mut script);
    say(String::from_utf8_lossy(&script).trim_end());
    Ok(Exit::of(true))
}

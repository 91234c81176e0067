//! `springlab engine`.

use super::{Exit, run, say};
use crate::base::error::{At, Error, Result, unknown};
use crate::base::files;
use crate::sim::engine::{BuiltinEngine, Engines, PYTHON_TEMPLATE, THREE_VRM};
use clap::{Args as _, FromArgMatches};
use std::ffi::OsString;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  springlab engine setup three-vrm
  springlab engine new adapter.py
  springlab engine test adapter.py
  springlab engine conform adapter.py";

/// Python compiles an engine's modules when it first starts.
const FIRST_START_PATIENCE_S: u32 = 300;

/// Set up, write or test the adapter through which scenarios run in another engine
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(subcommand)]
    action: EngineCommand,
}

#[derive(clap::Subcommand)]
enum EngineCommand {
    /// Install a built-in engine with npm or pip, in your cache folder
    #[command(after_help = "Examples:\n  springlab engine setup three-vrm@3.1.6\n  springlab engine setup blender")]
    Setup {
        /// `three-vrm`, `three-vrm@VERSION` or `blender`
        #[arg(default_value = THREE_VRM)]
        engine: String,
    },
    /// Write a working Python adapter to start from
    #[command(after_help = "Example:\n  springlab engine new adapter.py")]
    New {
        /// The file to make
        #[arg(default_value = "adapter.py")]
        file: PathBuf,
    },
    /// Test that an adapter keeps to the protocol, and say which model its engine moves like
    #[command(after_help = "Example:\n  springlab engine test adapter.py")]
    Test {
        /// A built-in engine, an adapter's file, or a command line in quotes
        engine: String,
        /// Flags of `springlab run`, such as --out and --engine-timeout
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        flags: Vec<OsString>,
    },
    Conform(super::engine_conform::Args),
}

pub(super) fn run(args: Args) -> Result<Exit> {
    match args.action {
        EngineCommand::Setup { engine } => {
            let builtin = BuiltinEngine::named(&engine)?;
            let no_such = || Error::input("engine setup", unknown("engine", &engine, BuiltinEngine::NAMES));
            let folder = builtin.ok_or_else(no_such)?.setup()?;
            // A system library that it lacks shows only when it starts.
            Engines::new(Some(&engine), FIRST_START_PATIENCE_S)?;
            say(format!("{engine} is in {}\nnext: springlab run builtin:field --engine {engine}", folder.display()));
        }
        EngineCommand::New { file } if file.exists() => return Err(Error::input(file.display(), "it exists already")),
        EngineCommand::New { file } => {
            files::write(&file, PYTHON_TEMPLATE)?;
            say(format!("wrote {0}\nnext: springlab engine test {0}", file.display()));
        }
        EngineCommand::Conform(args) => return super::engine_conform::run(&args),
        EngineCommand::Test { engine, flags } => {
            let words = ["run", "builtin:engines/adapter.lua", "--engine", &engine].map(OsString::from);
            let command = run::Args::augment_args(clap::Command::new("springlab run"));
            let matches = command.try_get_matches_from(words.into_iter().chain(flags));
            let matches = matches.unwrap_or_else(|error| super::exit_with_usage(&error));
            return run::run(run::Args::from_arg_matches(&matches).at("flags")?);
        }
    }
    Ok(Exit(0))
}

//! The command line: arguments in, an exit code out.
//!
//! A command is one file with `Args`, whose doc comment is its help, and `run`; and one line in `commands!`.

mod flags;
mod mixups;
mod report_folder;
mod stored;
mod values;
mod watch;

mod accept;
mod audit;
mod bench;
mod check;
mod check_face;
mod check_trajectory;
mod completions;
mod diff;
mod doctor;
mod drive;
mod engine;
mod engine_conform;
mod export;
mod fix;
mod inspect;
mod merge;
mod new;
mod run;
mod shrink;
mod simulate;
mod transfer;
mod visemes;
mod vmc;

use crate::base::console::{all_was_said, remark, say};
use crate::base::error::{At, Error, Result};
use crate::base::{guard, provenance};
use crate::results::report::Report;
use clap::{Parser, Subcommand};
use std::num::NonZeroU16;
use std::process::ExitCode;

macro_rules! commands {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(Subcommand)]
        enum Command {
            $($variant(Box<$module::Args>),)*
        }

        impl Command {
            fn run(self) -> Result<Exit> {
                match self { $(Self::$variant(args) => $module::run(*args),)* }
            }
        }
    };
}

// In the order of `--help`.
commands! {
    Run => run,
    Audit => audit,
    Simulate => simulate,
    Inspect => inspect,
    Check => check,
    Fix => fix,
    Shrink => shrink,
    Export => export,
    Diff => diff,
    Accept => accept,
    Merge => merge,
    New => new,
    Transfer => transfer,
    Vmc => vmc,
    Visemes => visemes,
    Engine => engine,
    Bench => bench,
    Doctor => doctor,
    Completions => completions,
}

const AFTER_HELP: &str = "\
Example:
  springlab run

Exit codes:
  0  nothing failed
  1  a check failed
  2  bad usage, script or input, or nothing to run
  3  the machine lacks what was asked for";

/// A test lab for VRM spring bones: Lua scenarios, CPU and GPU solvers in lockstep, verdicts and plots.
#[derive(Parser)]
#[command(name = "springlab", version, after_help = AFTER_HELP, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 900)]
    threads: Option<NonZeroU16>,
}

/// How a command that came to its end went: its exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Exit(u8);

impl Exit {
    /// 0 if nothing failed, and 1 if a check did.
    fn of(passed: bool) -> Self {
        Self(u8::from(!passed))
    }
}

/// Runs the command that the program's arguments name.
pub fn main() -> ExitCode {
    guard::start();
    // A Windows console shows the codes of colours as text until it is asked not to.
    anstyle_query::windows::enable_ansi_colors();
    let cli = Cli::try_parse().unwrap_or_else(|error| exit_with_usage(&error));
    let folder = report_folder::of_this_command();
    let ended = cli.run(folder.as_deref());
    let ended = ended.inspect_err(|error| folder.iter().for_each(|folder| Report::mark_failed(folder, error)));
    // Output that was lost spoils a success, and leaves the code of a failure as it is.
    ExitCode::from(match ended.and_then(|exit| if exit.0 == 0 { all_was_said().map(|()| exit) } else { Ok(exit) }) {
        Ok(Exit(code)) => code,
        Err(error) => {
            remark(format!("error: {error}"));
            error.exit_code()
        }
    })
}

/// Ends the program with its help, or with what is wrong with its arguments.
fn exit_with_usage(error: &clap::Error) -> ! {
    if let Some(folder) = report_folder::of_this_command().filter(|_| error.use_stderr()) {
        let text = error.to_string();
        let cause = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
        Report::mark_failed(&folder, &Error::input("the command line", cause));
    }
    error.exit()
}

impl Cli {
    /// `report` is the folder of the report that the command will write, if it writes one.
    fn run(self, report: Option<&std::path::Path>) -> Result<Exit> {
        let threads = self.threads.map_or(0, |threads| threads.get().into());
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().at("--threads")?;
        let Some(report) = report else { return self.command.run() };
        Report::can_write_in(report)?;
        provenance::recording(|| self.command.run()).0
    }
}

/// The command that is running, which is its own replay.
fn typed_command() -> Vec<String> {
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    std::iter::once("springlab".to_owned()).chain(words).collect()
}

/// A warning may quote a file, which must not get to steer the terminal.
fn warn(warning: &crate::base::error::Warning) {
    remark(format!("warning: {}", crate::base::text::plain(&warning.to_string())));
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::CommandFactory;

    #[test]
    fn the_arguments_are_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn every_command_has_an_example_in_its_help_that_parses() {
        let mut waiting = vec![("springlab".to_owned(), Cli::command())];
        while let Some((name, command)) = waiting.pop() {
            let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(examples.contains(&name), "`{name} --help` has no example");
            for example in examples.lines().filter(|line| line.trim().starts_with("springlab ")) {
                let parsed = Cli::try_parse_from(example.split(['>', '|']).next().and_then(shlex::split).unwrap());
                assert!(parsed.is_ok(), "`{example}` does not parse");
            }
            waiting.extend(command.get_subcommands().map(|it| (format!("{name} {}", it.get_name()), it.clone())));
        }
    }
}

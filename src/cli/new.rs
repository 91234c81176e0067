//! `springlab new`.

use super::{Exit, say};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::shell::shell_line;
use crate::script;
use std::path::PathBuf;

/// The user's from then on, so never overwritten.
const STARTER: [(&str, &str); 4] = [
    ("scenarios/hair.lua", include_str!("starter/hair.lua")),
    ("suite.yaml", include_str!("starter/suite.yaml")),
    (".luarc.json", include_str!("starter/luarc.json")),
    (".gitignore", "/reports/*\n!/reports/baselines\n"),
];
/// Where `.luarc.json` tells an editor to look.
const STUBS: &str = ".springlab";

/// Start a project: a working scenario, a suite, and stubs with which an editor completes the Lua API
#[derive(clap::Args)]
#[command(after_help = "Example:\n  springlab new hair-tests")]
pub(super) struct Args {
    /// The project's folder. Files that are there already are kept, and the stubs are brought up to date
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(super) fn run(Args { folder }: Args) -> Result<Exit> {
    if folder.is_file() {
        return Err(Error::input(folder.display(), "this is a file; name a folder"));
    }
    for (name, text) in STARTER {
        let path = folder.join(name);
        let is_there = path.symlink_metadata().is_ok();
        if !is_there {
            files::write(&path, text)?;
        }
        say(format!("{} {}", if is_there { "kept " } else { "wrote" }, path.display()));
    }
    script::stubs().try_for_each(|(name, text)| files::write(&folder.join(STUBS).join(name), text))?;
    say(format!("wrote {}", folder.join(STUBS).display()));
    let next = ["springlab".into(), "run".into(), folder.join("suite.yaml").display().to_string(), "--open".into()];
    say(format!("\nNext: {}", shell_line(&next)));
    Ok(Exit::of(true))
}

//! From an engine's name to the command that starts its adapter, and installing the built-in one.

use crate::base::error::{At, Error, Result, unknown};
use crate::base::files;
use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The engine whose adapter is built in.
pub const THREE_VRM: &str = "three-vrm";
/// An adapter to start from.
pub const PYTHON_TEMPLATE: &str = include_str!("../../../adapters/python/adapter.py");

const ADAPTER: &str = include_str!("../../../adapters/three-vrm/adapter.mjs");
const PACKAGE: [(&str, &str); 2] = [
    ("package.json", include_str!("../../../adapters/three-vrm/package.json")),
    ("package-lock.json", include_str!("../../../adapters/three-vrm/package-lock.json")),
];
/// Names the folder whose `node_modules` holds three-vrm.
const FOLDER_VARIABLE: &str = "SPRINGLAB_THREE_VRM";

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Where `engine setup` installs: a folder of the user's cache, named after what it holds.
fn cache() -> Option<PathBuf> {
    let base = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA"));
    let lock = xxhash_rust::xxh3::xxh3_64(PACKAGE[1].1.as_bytes());
    Some(base.or_else(|| Some(env::home_dir()?.join(".cache")))?.join(format!("springlab/three-vrm-{lock:016x}")))
}

/// The folder that has three-vrm: the one that the user named, or the cache, or the checkout that built this program.
pub fn installed() -> Option<PathBuf> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("adapters/three-vrm");
    let folders = variable(FOLDER_VARIABLE).map_or_else(|| [cache(), Some(checkout)], |named| [Some(named), None]);
    folders.into_iter().flatten().find(|folder| folder.join("node_modules/@pixiv/three-vrm/package.json").is_file())
}

/// Installs the pinned three-vrm with npm, and returns its folder.
pub fn setup() -> Result<PathBuf> {
    let folder = cache().ok_or_else(|| Error::Machine("there is no home folder; set XDG_CACHE_HOME".into()))?;
    // Installed beside its place and then moved there, so that half an installation is never taken for a whole one.
    let parent = folder.parent().unwrap_or(&folder);
    let draft = std::fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent)).at(parent.display())?;
    PACKAGE.iter().try_for_each(|(name, text)| files::write(&draft.path().join(name), text))?;
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.args(["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"]).stdin(Stdio::null());
    match npm.current_dir(draft.path()).status() {
        Ok(status) if status.success() => {}
        Ok(status) => return Err(Error::Machine(format!("npm could not install three-vrm ({status})"))),
        Err(cause) => return Err(Error::Machine(format!("three-vrm needs Node 20 or later, with npm: {cause}"))),
    }
    std::fs::remove_dir_all(&folder).ok();
    std::fs::rename(draft.path(), &folder).at(folder.display())?;
    Ok(folder)
}

fn three_vrm() -> Result<Command> {
    let folder = installed().ok_or_else(|| {
        Error::Machine(match variable(FOLDER_VARIABLE) {
            Some(named) => format!("{FOLDER_VARIABLE}: {} has no node_modules/@pixiv/three-vrm", named.display()),
            None => "three-vrm is not installed; run `springlab engine setup three-vrm`".into(),
        })
    })?;
    let mut node = Command::new("node");
    // Code given on the command line finds its packages from the current folder.
    node.args(["--input-type=module", "--eval", ADAPTER]).current_dir(folder);
    Ok(node)
}

/// The command for `three-vrm`, an adapter's file, or a command line, which no shell sees.
pub fn command(name: &str) -> Result<Command> {
    if name == THREE_VRM {
        return three_vrm();
    }
    let words = match files::extension(Path::new(name)).as_str() {
        _ if !Path::new(name).is_file() => shlex::split(name).unwrap_or_default(),
        "py" => vec![if cfg!(windows) { "python" } else { "python3" }.into(), name.into()],
        "js" | "mjs" => vec!["node".into(), name.into()],
        _ => vec![Path::new(".").join(name).display().to_string()],
    };
    match words.as_slice() {
        [] => Err(Error::input("--engine", format!("`{name}` is not a file or a whole command line"))),
        [word] if strsim::damerau_levenshtein(&word.to_lowercase(), THREE_VRM) <= 2 => {
            Err(Error::input("--engine", unknown("engine", word, [THREE_VRM])))
        }
        [program, arguments @ ..] => {
            let mut command = Command::new(program);
            command.args(arguments);
            Ok(command)
        }
    }
}

//! The engines whose adapters are built in: installing them, finding them, and starting them.

use crate::base::error::{At, Error, Result};
use crate::base::files;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt};

/// The pinned three-vrm, as `--engine` names it.
pub const THREE_VRM: &str = "three-vrm";
/// The VRM add-on for Blender, as `--engine` names it.
pub const BLENDER: &str = "blender";

const THREE_VRM_ADAPTER: &str = include_str!("../../../adapters/three-vrm/adapter.mjs");
const THREE_VRM_MANIFEST: &str = include_str!("../../../adapters/three-vrm/package.json");
const THREE_VRM_LOCK: &str = include_str!("../../../adapters/three-vrm/package-lock.json");
const BLENDER_ADAPTER: &str = include_str!("../../../adapters/blender/blender_adapter.py");
const BLENDER_REQUIREMENTS: &str = include_str!("../../../adapters/blender/requirements.txt");

const VENV_PYTHON: &str = if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" };
/// Each release of `bpy` is built for one version of Python.
const PYTHON_FOR_BPY: &[&str] = if cfg!(windows) { &["py", "-3.11"] } else { &["python3.11"] };

/// An engine whose adapter is built in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BuiltinEngine {
    /// The release that the lab is tested with.
    ThreeVrm,
    /// Any release from 1.0.0 on.
    ThreeVrmAt(String),
    /// Blender as a Python module, with the VRM add-on.
    Blender,
}

impl fmt::Display for BuiltinEngine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ThreeVrm => f.write_str(THREE_VRM),
            Self::ThreeVrmAt(version) => write!(f, "{THREE_VRM}@{version}"),
            Self::Blender => f.write_str(BLENDER),
        }
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The `package.json` of the three-vrm that `folder` holds.
fn three_vrm_manifest(folder: &Path) -> Option<Value> {
    serde_json::from_slice(&std::fs::read(folder.join("node_modules/@pixiv/three-vrm/package.json")).ok()?).ok()
}

/// Runs one step of an installation, and lets the user see it. `needs` says what to get if it cannot be started.
fn succeed(command: &mut Command, needs: &str) -> Result<()> {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default().to_string_lossy().into_owned();
    match command.stdin(Stdio::null()).stdout(std::io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Error::Machine(format!("`{program}` failed ({status}), so nothing was installed"))),
        Err(cause) => Err(Error::Machine(format!("{needs}: `{program}` cannot be started: {cause}"))),
    }
}

fn npm(folder: &Path, words: &[&str]) -> Result<()> {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.args(words).args(["--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"]).current_dir(folder);
    succeed(&mut npm, "three-vrm needs Node 20 or later, with npm")
}

impl BuiltinEngine {
    /// The names that are offered in place of a misspelt one.
    pub const NAMES: [&str; 2] = [THREE_VRM, BLENDER];

    /// The engine that `name` stands for, if it is a built-in one's.
    pub fn named(name: &str) -> Result<Option<Self>> {
        let Some(version) = name.strip_prefix(THREE_VRM).and_then(|rest| rest.strip_prefix('@')) else {
            return Ok([Self::ThreeVrm, Self::Blender].into_iter().find(|engine| engine.to_string() == name));
        };
        // A range or a tag would name other code from day to day, and the version becomes a folder's name.
        let exact = regex::Regex::new(r"^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?$").at(name)?;
        match version {
            _ if !exact.is_match(version) => Err(Error::input(name, "give a whole version, such as `three-vrm@3.1.6`")),
            _ if version.starts_with("0.") => Err(Error::input(
                name,
                "releases before 1.0.0 have another interface, and need an adapter of their own",
            )),
            _ => Ok(Some(Self::ThreeVrmAt(version.into()))),
        }
    }

    /// The variable that names an installation of the user's own.
    fn variable_name(&self) -> &'static str {
        if *self == Self::Blender { "SPRINGLAB_BLENDER" } else { "SPRINGLAB_THREE_VRM" }
    }

    /// Where `engine setup` installs: a folder of the user's cache, named after what it holds.
    fn cache(&self) -> Option<PathBuf> {
        let pinned = |text: &str| format!("{self}-{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
        let name = match self {
            Self::ThreeVrm => pinned(THREE_VRM_LOCK),
            Self::ThreeVrmAt(_) => self.to_string(),
            Self::Blender => pinned(BLENDER_REQUIREMENTS),
        };
        let base = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA"));
        Some(base.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("springlab").join(name))
    }

    /// The folder that has it: the one that the user named, or the cache, or the checkout that built this program.
    pub fn installed(&self) -> Option<PathBuf> {
        let named = variable(self.variable_name());
        match self {
            Self::ThreeVrm => {
                let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("adapters/three-vrm");
                let folders = named.map_or_else(|| [self.cache(), Some(checkout)], |named| [Some(named), None]);
                folders.into_iter().flatten().find(|folder| three_vrm_manifest(folder).is_some())
            }
            Self::ThreeVrmAt(version) => [self.cache(), Self::ThreeVrm.installed()]
                .into_iter()
                .flatten()
                .find(|folder| three_vrm_manifest(folder).is_some_and(|manifest| manifest["version"] == **version)),
            Self::Blender => named.or_else(|| self.cache()).filter(|folder| folder.join(VENV_PYTHON).is_file()),
        }
    }

    /// Installs it with npm or pip, and returns its folder.
    pub fn setup(&self) -> Result<PathBuf> {
        let folder =
            self.cache().ok_or_else(|| Error::Machine("there is no home folder; set XDG_CACHE_HOME".into()))?;
        // Installed beside its place and then moved there, so that half an installation is never taken for a whole one.
        let parent = folder.parent().unwrap_or(&folder);
        let draft = std::fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent)).at(parent.display())?;
        self.install_in(draft.path())?;
        std::fs::remove_dir_all(&folder).ok();
        std::fs::rename(draft.path(), &folder).at(folder.display())?;
        Ok(folder)
    }

    fn install_in(&self, folder: &Path) -> Result<()> {
        match self {
            Self::ThreeVrm => {
                files::write(&folder.join("package.json"), THREE_VRM_MANIFEST)?;
                files::write(&folder.join("package-lock.json"), THREE_VRM_LOCK)?;
                npm(folder, &["ci"])
            }
            Self::ThreeVrmAt(version) => {
                files::write(&folder.join("package.json"), r#"{ "private": true }"#)?;
                npm(folder, &["install", "--legacy-peer-deps", &format!("@pixiv/three-vrm@{version}")])?;
                // A release accepts any later three, but was only tried with the one that it was built with.
                let manifest = three_vrm_manifest(folder).unwrap_or_default();
                let three = manifest["devDependencies"]["three"].as_str();
                let three = three.ok_or_else(|| Error::input(self, "its package.json names no version of three"))?;
                npm(folder, &["install", "--legacy-peer-deps", &format!("three@{three}")])
            }
            Self::Blender => {
                let needs = "Blender's Python module needs Python 3.11";
                let mut venv = Command::new(PYTHON_FOR_BPY[0]);
                succeed(venv.args(&PYTHON_FOR_BPY[1..]).args(["-m", "venv"]).arg(folder), needs)?;
                let mut pip = Command::new(folder.join(VENV_PYTHON));
                pip.args(["-m", "pip", "install", "--disable-pip-version-check", "--no-compile"]);
                succeed(pip.args(BLENDER_REQUIREMENTS.lines()), needs)
            }
        }
    }

    /// The command that starts its adapter.
    pub(super) fn command(&self) -> Result<Command> {
        let folder = self.installed().ok_or_else(|| {
            let name = self.variable_name();
            Error::Machine(match (self, variable(name)) {
                (Self::ThreeVrm, Some(it)) => format!("{name}: {} has no node_modules/@pixiv/three-vrm", it.display()),
                (Self::Blender, Some(it)) => format!("{name}: {} has no {VENV_PYTHON}", it.display()),
                _ => format!("{self} is not installed; run `springlab engine setup {self}`"),
            })
        })?;
        let mut command;
        if *self == Self::Blender {
            command = Command::new(folder.join(VENV_PYTHON));
            // Isolated, so that no file in the user's folder is taken for a module.
            command.args(["-I", "-c", BLENDER_ADAPTER]);
        } else {
            command = Command::new("node");
            // Code given on the command line finds its packages from the current folder.
            command.args(["--input-type=module", "--eval", THREE_VRM_ADAPTER]).current_dir(folder);
        }
        Ok(command)
    }
}

/// The folder of the three-vrm that `--engine three-vrm` runs.
pub fn installed() -> Option<PathBuf> {
    BuiltinEngine::ThreeVrm.installed()
}

//! The one record of what produced a result. Reports hold it, `merge` compares it, and a sweep resumes only under it.

use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use xxhash_rust::xxh3::Xxh3;

/// This program: its version, and a hash of the sources that it was built from.
pub const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("SPRINGLAB_SOURCES"));

/// Takes the place of the hash of a file that was read twice and differed.
const CHANGED: &str = "changed during the run";
/// Files whose line endings depend on the system that checked them out.
const TEXT: [&str; 7] = ["lua", "yaml", "yml", "wgsl", "py", "js", "mjs"];

/// Everything that a command's results depend on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// See [`BUILD`].
    pub build: String,
    /// As `--backend` names it.
    pub backend: Option<String>,
    /// As `--engine` names it.
    pub engine: Option<String>,
    /// A hash of the text of the `--shader` files.
    pub shader: Option<String>,
    /// Those of the command line.
    pub faults: BTreeSet<String>,
    /// Those of the command line; see [`portable`].
    pub params: BTreeMap<String, String>,
    /// What the command line says of baselines, without naming a folder.
    pub baselines: Option<String>,
    /// The folder of the first script or suite, named as the files are. Shards may run copies of it.
    pub root: String,
    /// Scripts, modules, suites, avatars, clips, shaders, adapters, baselines and whatever else was read.
    pub files: FileHashes,
}

impl Provenance {
    /// This program, and the files that this thread has read within [`recording`].
    pub fn so_far() -> Self {
        Self { build: BUILD.into(), files: RECORDED.with_borrow(Clone::clone).unwrap_or_default(), ..Self::default() }
    }

    /// The first way in which this differs from `other`, as a clause. A file that only one of them read is none.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let described = |it: &Self| {
            let (faults, params) = (it.faults.iter().cloned(), it.params.iter());
            [
                ("springlab", it.build.clone()),
                ("--backend", it.backend.clone().unwrap_or_default()),
                ("--engine", it.engine.clone().unwrap_or_default()),
                ("the --shader text", it.shader.clone().unwrap_or_default()),
                ("the use of baselines", it.baselines.clone().unwrap_or_default()),
                ("--fault", Vec::from_iter(faults).join(",")),
                ("--set", Vec::from_iter(params.map(|(key, value)| format!("{key}={value}"))).join(" ")),
            ]
        };
        let shown = |value: String| if value.is_empty() { "none".into() } else { format!("`{value}`") };
        let setting = described(self).into_iter().zip(described(other)).find(|(own, other)| own != other);
        let setting =
            setting.map(|((what, own), (_, other))| format!("{what} is {}, not {}", shown(own), shown(other)));
        let counterpart = |path: &str| {
            let copy =
                Path::new(path).strip_prefix(&self.root).map(|within| slashed(&Path::new(&other.root).join(within)));
            copy.ok().and_then(|copy| other.files.0.get(&copy)).or_else(|| other.files.0.get(path))
        };
        let differs = |(path, hash): &(&String, &String)| counterpart(path).is_some_and(|other| other != *hash);
        setting.or_else(|| self.files.0.iter().find(differs).map(|(path, _)| format!("the contents of {path} differ")))
    }
}

/// The hash of each file's contents, by [`name_of`] its path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FileHashes(pub BTreeMap<String, String>);

impl FileHashes {
    /// Adds those of `other`.
    pub fn absorb(&mut self, other: Self) {
        for (path, hash) in other.0 {
            let known = self.0.entry(path).or_insert_with(|| hash.clone());
            if *known != hash {
                *known = CHANGED.into();
            }
        }
    }

    /// One hash of all their contents, wherever the files are.
    pub fn contents(&self) -> String {
        let hashes: BTreeSet<&String> = self.0.values().collect();
        format!("{:032x}", xxhash_rust::xxh3::xxh3_128(format!("{hashes:?}").as_bytes()))
    }
}

thread_local! {
    static RECORDED: RefCell<Option<FileHashes>> = const { RefCell::new(None) };
}

/// The result of `work`, and the files that it read on this thread.
pub fn recording<T>(work: impl FnOnce() -> T) -> (T, FileHashes) {
    let outer = RECORDED.replace(Some(FileHashes::default()));
    let result = work();
    (result, RECORDED.replace(outer).unwrap_or_default())
}

/// Records that `contents` were read from `path`, if this thread is [`recording`].
pub fn record(path: &Path, contents: impl FnOnce() -> Option<String>) {
    RECORDED.with_borrow_mut(|recorded| {
        let Some((recorded, hash)) = recorded.as_mut().and_then(|recorded| Some((recorded, contents()?))) else {
            return;
        };
        recorded.absorb(FileHashes([(name_of(path), hash)].into()));
    });
}

/// What the record calls a file or folder: its path from the current folder, if it is below that.
pub fn name_of(path: &Path) -> String {
    let (whole, here) = (path.canonicalize().unwrap_or_else(|_| path.into()), Path::new(".").canonicalize());
    slashed(here.ok().and_then(|here| whole.strip_prefix(here).ok()).unwrap_or(&whole))
}

fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

/// The hash of a regular file, if it can be read.
pub fn hash_file(path: &Path) -> Option<String> {
    let file = path.is_file().then(|| File::open(path).ok())??;
    let is_text = path.extension().is_some_and(|extension| TEXT.iter().any(|text| extension == *text));
    if is_text { hash(super::files::decode(file), true) } else { hash(file, false) }.ok()
}

/// The hash of a script, equal to that of a file that holds it.
pub fn hash_text(text: &str) -> String {
    hash(text.as_bytes(), true).unwrap_or_default()
}

fn hash(mut contents: impl Read, is_text: bool) -> io::Result<String> {
    let (mut hash, mut block) = (Xxh3::new(), vec![0; 1 << 16]);
    loop {
        match contents.read(&mut block)? {
            0 => return Ok(format!("{:032x}", hash.digest128())),
            read if is_text => block[..read].split(|&byte| byte == b'\r').for_each(|part| hash.update(part)),
            read => hash.update(&block[..read]),
        }
    }
}

/// A parameter's value as it is on every machine: a file's folder gives way to the hash of its contents.
pub fn portable(key: &str, value: &str) -> String {
    let path = Path::new(value);
    let hash = (matches!(key, "avatar" | "clip") || path.is_absolute()).then(|| hash_file(path)).flatten();
    hash.map_or_else(|| value.into(), |hash| format!("{} ({hash})", path.file_name().unwrap_or_default().display()))
}

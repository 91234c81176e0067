//! Where scripts and suites are read from: files, or the copy of `scenarios/` inside the program.

use crate::base::error::{At, Error, Result, unknown};
use crate::base::files::{self, MIB};
use include_dir::{Dir, DirEntry, include_dir};
use std::path::{Component, Path, PathBuf};

/// Begins the name of something that is built in.
pub const BUILTIN: &str = crate::avatar::named::PREFIX;

/// The largest script or suite.
const MAX_SOURCE_BYTES: u64 = 16 * MIB;

static SCENARIOS: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenarios");

/// The path within `scenarios/` of a built-in one.
fn embedded(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix(BUILTIN).map(|within| within.trim_matches('/'))
}

/// Whether `path` names something built in.
pub fn is_builtin(path: &Path) -> bool {
    embedded(path).is_some()
}

/// Reads a script or suite.
pub fn read(path: &Path) -> Result<String> {
    let Some(within) = embedded(path) else { return files::read_text(path, MAX_SOURCE_BYTES) };
    let known = SCENARIOS.entries().iter().filter_map(|entry| entry.path().to_str());
    let text = SCENARIOS.get_file(within).and_then(|file| file.contents_utf8());
    text.map(str::to_owned).ok_or_else(|| Error::input(path.display(), unknown("built-in", within, known)))
}

/// Whether `path` is a file that can be read.
pub fn is_file(path: &Path) -> bool {
    embedded(path).map_or_else(|| path.is_file(), |within| SCENARIOS.get_file(within).is_some())
}

/// Whether `path` is a folder.
pub fn is_folder(path: &Path) -> bool {
    embedded(path).map_or_else(|| path.is_dir(), |within| within.is_empty() || SCENARIOS.get_dir(within).is_some())
}

/// What `name` means in the file `from`.
pub fn beside(from: &Path, name: &str) -> PathBuf {
    if name.starts_with(BUILTIN) || Path::new(name).is_absolute() {
        return name.into();
    }
    let within = |file: &Path| file.parent().unwrap_or(Path::new("")).join(name);
    let Some(from) = embedded(from) else {
        return within(from).components().filter(|part| *part != Component::CurDir).collect();
    };
    let mut parts = Vec::new();
    for part in within(Path::new(from)).components() {
        match part {
            Component::Normal(part) => parts.push(part.to_string_lossy().into_owned()),
            Component::ParentDir => drop(parts.pop()),
            _ => {}
        }
    }
    format!("{BUILTIN}{}", parts.join("/")).into()
}

/// The files that a glob pattern matches, in sorted order. A wildcard passes over hidden files and folders.
pub fn matching(pattern: &Path) -> Result<Vec<PathBuf>> {
    let options = glob::MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    let mut found: Vec<PathBuf> = match embedded(pattern) {
        Some(within) => {
            let compiled = glob::Pattern::new(within).at(pattern.display())?;
            let files = embedded_files(&SCENARIOS).into_iter().filter(|file| compiled.matches_path_with(file, options));
            files.map(|file| format!("{BUILTIN}{}", file.display()).into()).collect()
        }
        None => {
            let paths = glob::glob_with(&pattern.to_string_lossy(), options).at(pattern.display())?;
            paths
                .collect::<Result<Vec<_>, _>>()
                .at(pattern.display())?
                .into_iter()
                .filter(|path| path.is_file())
                .collect()
        }
    };
    found.sort();
    Ok(found)
}

/// The scripts in a folder and below it.
pub fn scripts_in(folder: &Path) -> Result<Vec<PathBuf>> {
    matching(&escaped(folder).join("**/*.lua"))
}

/// The pattern that matches `path` alone.
pub fn escaped(path: &Path) -> PathBuf {
    // The `?` in a Windows prefix such as `\\?\C:` is no wildcard, and must stay as it is.
    let escaped = |part: Component| match part {
        Component::Normal(name) => PathBuf::from(glob::Pattern::escape(&name.to_string_lossy())),
        other => other.as_os_str().into(),
    };
    path.components().map(escaped).collect()
}

fn embedded_files(folder: &'static Dir) -> Vec<&'static Path> {
    let files = |entry: &'static DirEntry| entry.as_dir().map_or_else(|| vec![entry.path()], embedded_files);
    folder.entries().iter().flat_map(files).collect()
}

//! Doing a command's work again whenever one of its files is saved.

use super::{Exit, say};
use crate::base::console::remark;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::results::report::Report;
use crate::script::source;
use notify::{Event, EventKind, RecursiveMode, Watcher};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

/// An editor's save is several events; they are over once it has been quiet for this long.
const QUIET: Duration = Duration::from_millis(150);

/// Calls `work`, which lists the files that it read, and again after each change. Only an error or a signal ends it.
pub(super) fn repeat(
    paths: &[PathBuf],
    out: &Path,
    mut work: impl FnMut(&mut BTreeSet<PathBuf>) -> Result<Exit>,
) -> Result<Exit> {
    if paths.iter().all(|path| source::is_builtin(path)) {
        return Err(Error::input("--watch", "the built-in scenarios never change; name a script, folder or suite"));
    }
    let unable = |cause| Error::Machine(format!("files cannot be watched: {cause}"));
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender).map_err(unable)?;
    let (mut inputs, mut watched): (BTreeSet<PathBuf>, _) = (paths.iter().cloned().collect(), BTreeSet::new());
    let mut watch = |inputs: &BTreeSet<PathBuf>| {
        // Editors replace a file when they save it, so its folder is what is watched.
        let folder = |path: &PathBuf| {
            if path.is_dir() { Some((path.clone(), true)) } else { Some((path.parent()?.to_owned(), false)) }
        };
        for (folder, deep) in resolved(inputs).iter().filter_map(folder) {
            if !watched.iter().any(|(above, deep): &(PathBuf, bool)| *deep && folder.starts_with(above))
                && watched.insert((folder.clone(), deep))
            {
                watcher.watch(&folder, if deep { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive })?;
            }
        }
        Ok(())
    };
    watch(&inputs).map_err(unable)?;
    loop {
        if let Err(error) = work(&mut inputs) {
            Report::mark_failed(out, &error);
            remark(format!("error: {error}"));
        }
        watch(&inputs).map_err(unable)?;
        say("\nWatching for changes; Ctrl-C ends it.");
        let (files, out) = (resolved(&inputs), out.canonicalize().ok());
        events.iter().flatten().find(|event| matters(event, &files, out.as_deref()));
        while events.recv_timeout(QUIET).is_ok() {}
    }
}

/// The paths as events name them, a missing file's too.
fn resolved(paths: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let missing =
        |path: &Path| Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    let real = paths.iter().filter(|path| !source::is_builtin(path));
    real.filter_map(|path| path.canonicalize().ok().or_else(|| missing(path))).collect()
}

fn matters(event: &Event, files: &BTreeSet<PathBuf>, out: Option<&Path>) -> bool {
    let is_new_script = |path: &Path| files::extension(path) == "lua" && !out.is_some_and(|out| path.starts_with(out));
    let changes = matches!(event.kind, EventKind::Create(_) | EventKind::Modify(_) | EventKind::Remove(_));
    changes && event.paths.iter().any(|path| !path.is_dir() && (files.contains(path) || is_new_script(path)))
}

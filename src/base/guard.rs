//! The guard on every file that a command writes: it replaces none of the command's inputs, and no recording.

use crate::base::error::{Error, Result};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// How recordings begin: ours, packet captures in both byte orders and resolutions, pcapng, WAV, FLAC and Ogg.
const RECORDINGS: [&[u8]; 9] = [
    b"SPRINGLABVMC",
    b"\xd4\xc3\xb2\xa1",
    b"\xa1\xb2\xc3\xd4",
    b"\x4d\x3c\xb2\xa1",
    b"\xa1\xb2\x3c\x4d",
    b"\x0a\x0d\x0d\x0a",
    b"RIFF",
    b"fLaC",
    b"OggS",
];

/// The files that have been read. `None` in a program that uses the library, which may rewrite what it likes.
static INPUTS: Mutex<Option<BTreeSet<PathBuf>>> = Mutex::new(None);

fn inputs() -> MutexGuard<'static, Option<BTreeSet<PathBuf>>> {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Guards every write from now on, and forgets what was read before.
pub fn start() {
    *inputs() = Some(BTreeSet::new());
}

/// Makes `path` an input.
pub fn protect(path: &Path) {
    inputs().iter_mut().for_each(|inputs| inputs.extend(path.canonicalize()));
}

/// Whether `path` is, or links to, a file that the command has read.
pub fn is_input(path: &Path) -> bool {
    inputs().as_ref().is_some_and(|inputs| path.canonicalize().is_ok_and(|path| inputs.contains(&path)))
}

/// Refuses to replace an input or a recording.
pub fn allow_write(path: &Path) -> Result<()> {
    let is_guarded = inputs().is_some();
    let what = match () {
        () if is_input(path) => "one of the command's inputs",
        () if is_guarded && RECORDINGS.iter().any(|magic| start_of(path, 16).starts_with(magic)) => "a recording",
        () => return Ok(()),
    };
    Err(refusal(path, what))
}

/// Refuses to replace anything but an empty file, or one whose first bytes show that `writer` wrote it.
pub fn allow_replacing(path: &Path, writer: &str, is_its: impl Fn(&str) -> bool) -> Result<()> {
    allow_write(path)?;
    let is_free = |found: std::fs::Metadata| {
        found.is_file() && (found.len() == 0 || is_its(&String::from_utf8_lossy(&start_of(path, 4096))))
    };
    match path.metadata().ok().is_none_or(is_free) {
        true => Ok(()),
        false => Err(refusal(path, &format!("not a file that {writer} wrote"))),
    }
}

/// The error for `path`, which is `what`.
pub fn refusal(path: &Path, what: &str) -> Error {
    Error::input(path.display(), format!("this is {what}, so it is left as it is; move it, or write elsewhere"))
}

/// The first bytes of a regular file; none of anything else.
fn start_of(path: &Path, most: u64) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file() {
        File::open(path).and_then(|file| file.take(most).read_to_end(&mut start)).ok();
    }
    start
}

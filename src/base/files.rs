//! Reading files within a size limit, and naming them and writing them whole or not at all.

use crate::base::error::{At, Error, Result};
use crate::base::{guard, provenance};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Deserialize;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

/// One mebibyte, the unit of file size limits.
pub const MIB: u64 = 1 << 20;

/// Begins the name of a file that is still being written. Six random letters or digits follow.
const DRAFT: &str = ".draft-";

/// Opens an input: a regular file of at most `limit` bytes. Pipes and devices are refused, as they may never end.
pub fn open(path: &Path, limit: u64) -> Result<File> {
    open_own(path, limit).inspect(|_| note_input(path))
}

/// Notes that the results depend on a file, which no output may then replace.
pub fn note_input(path: &Path) {
    guard::protect(path);
    provenance::record(path, || provenance::hash_file(path));
}

/// As [`read`], for a file that the lab keeps for itself and that is no input.
pub fn read_own(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open_own(path, limit)?.read_to_end(&mut bytes).at(path.display())?;
    Ok(bytes)
}

fn open_own(path: &Path, limit: u64) -> Result<File> {
    let metadata = fs::metadata(path).at(path.display())?;
    if !metadata.is_file() {
        return Err(Error::input(path.display(), "not a regular file"));
    }
    if metadata.len() > limit {
        let cause = format!("the file has {} MiB; the limit is {} MiB", metadata.len().div_ceil(MIB), limit / MIB);
        return Err(Error::input(path.display(), cause));
    }
    File::open(path).at(path.display())
}

/// Reads a whole file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    read_own(path, limit).inspect(|_| note_input(path))
}

/// Decodes text as its byte-order mark says, and as UTF-8 without one.
pub fn decode(bytes: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// Reads a whole text file of at most `limit` bytes.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    text(open(path, limit)?).at(path.display())
}

/// All of `bytes` as text, or why they are none.
pub fn text(bytes: impl Read) -> Result<String, String> {
    let mut decoded = Vec::new();
    decode(bytes).read_to_end(&mut decoded).map_err(|cause| cause.to_string())?;
    String::from_utf8(decoded).map_err(|bad| {
        let line = bad.as_bytes()[..bad.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count();
        format!("line {line}: the text is not UTF-8; save the file as UTF-8")
    })
}

/// A path's extension in lower case; empty if it has none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether files can be made in `folder`, which need not exist yet. Ask before long work.
pub fn can_write_in(folder: &Path) -> Result<()> {
    let nearest = folder.ancestors().find(|above| above.exists()).unwrap_or(Path::new("."));
    let refusal =
        |cause: io::Error| Error::input(folder.display(), format!("no file can be made there: {}", cause.kind()));
    tempfile::tempfile_in(nearest).map(drop).map_err(refusal)
}

/// Replaces `path` with `bytes`, creating its folder. A kill or a full disk leaves the earlier file.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |out| out.write_all(bytes.as_ref()))
}

/// As [`write`], for output that is produced piece by piece.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
    guard::allow_write(path)?;
    rewrite_with(path, fill)
}

/// As [`write_with`], for a file that the command has read in order to replace it.
pub fn rewrite_with(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
    let replace = || -> io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let _writing = File::open(folder).inspect(|folder| drop(folder.lock_shared()));
        // Made by us, so that it gets the permissions of an ordinary file rather than a private one's.
        let draft = tempfile::Builder::new().prefix(DRAFT).make_in(folder, |draft| File::create_new(draft))?;
        let mut out = BufWriter::new(draft.as_file());
        fill(&mut out)?;
        out.into_inner()?.sync_data()?;
        draft.persist(path)?;
        Ok(())
    };
    replace().at(path.display())
}

/// Removes the drafts that killed commands left in `folder`, unless some command is writing there now.
pub fn clear_drafts(folder: &Path) {
    let is_draft = |name: &str| {
        name.strip_prefix(DRAFT)
            .is_some_and(|rest| rest.len() == 6 && rest.bytes().all(|it| it.is_ascii_alphanumeric()))
    };
    let Ok(entries) = folder.read_dir() else { return };
    if let Some(_alone) = File::open(folder).ok().filter(|folder| folder.try_lock().is_ok()) {
        let drafts = entries.flatten().filter(|entry| entry.file_name().to_str().is_some_and(is_draft));
        drafts.for_each(|draft| drop(fs::remove_file(draft.path())));
    }
}

/// `bytes` as a gzip stream.
pub fn gzip(bytes: &[u8], level: Compression) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), level);
    packed.write_all(bytes).and_then(|()| packed.finish()).expect("a vector takes any bytes")
}

/// The words of `name` for a file's name: in lower case, joined by dashes, and cut to `most` letters.
pub fn slug(name: &str, is_letter: fn(char) -> bool, most: usize) -> String {
    let words: Vec<_> = name.split(|letter| !is_letter(letter)).filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase().chars().take(most).collect::<String>().trim_end_matches('-').into()
}

/// Refuses a format other than the one that this release reads.
pub fn require_format(found: u32, known: u32) -> Result<()> {
    let cause = || format!("the file has format {found}, and this springlab reads format {known}");
    if found == known { Ok(()) } else { Err(Error::input("format", cause())) }
}

/// Parses JSON whose `format` field must be `known`. `kind` is what the file should be, such as `a baseline`.
pub fn versioned<'a, T: Deserialize<'a>>(json: &'a [u8], kind: &str, known: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let place = format!("not {kind}");
    require_format(serde_json::from_slice::<Versioned>(json).at(&place)?.format, known)?;
    serde_json::from_slice(json).at(place)
}

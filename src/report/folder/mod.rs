//! The report's folder: replacing one report with the next, and reading one back whole.
//!
//! Plots and other files are named by their content, so a new report's never overwrite the earlier one's. They are
//! written first, then drafts of the main files, which are renamed only once all are on disk. A list of the files
//! that we wrote says which may be removed afterwards. A lock makes two writers take turns.

use super::{html, junit, markdown};
use crate::base::error::{At, Error, Result};
use crate::base::files::{self, MIB};
use crate::base::guard;
use crate::results::outcome::Attachment;
use crate::results::report::{Report, json_path};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64;

const FILES: &str = "files";
const LOCK: &str = ".springlab-lock";
const OURS: &str = ".springlab-files";

/// The names and texts of a report's main files, `report.json` first.
type MainFiles = Vec<(&'static str, String)>;
/// Its plots and other files, by their paths.
type Attachments = BTreeMap<String, Arc<[u8]>>;
/// Tells whether a report wrote a file, from its first bytes without their white space.
type Signature = fn(&str) -> bool;

/// The main files. A report that was copied or downloaded may lack the hidden ones, so their contents decide.
const MAIN: [(&str, Signature); 5] = [
    ("report.json", |text| text.starts_with(r#"{"format":"#) && text.contains(r#","passed":"#)),
    ("index.html", |text| PAGE_HEADS.iter().any(|head| text.contains(head))),
    ("junit.xml", |text| text.contains(r#"<testsuitesname="springlab""#)),
    ("summary.md", |text| {
        let is_heading = ["##PASS:", "##FAIL:", "##ERROR:", "##NOTRUN:"].iter().any(|word| text.starts_with(word));
        is_heading && ["scenario", "falsealarm"].iter().any(|total| text.contains(total))
    }),
    ("audit.json", |text| text.starts_with(r#"{"format":"#) && text.contains(r#""faults":["#)),
];
/// The first release's page names no generator, and is known by its security policy.
const PAGE_HEADS: [&str; 2] = [
    r#"<metaname="generator"content="springlab">"#,
    r#"style-src'unsafe-inline';script-src'unsafe-inline';img-srcdata:"><linkrel="icon"href="data:,">"#,
];

/// The largest file of a report that is read back.
const MAX_ATTACHMENT_BYTES: u64 = 1024 * MIB;
/// The most letters of a name that go into a path.
const MAX_SLUG_LETTERS: usize = 48;

impl Report {
    /// Replaces the report in `out` with this one: `index.html`, `report.json`, `junit.xml`, `summary.md` and `files/`.
    /// If it fails or is killed, the earlier report stays whole. It removes no file that it did not write.
    pub fn write(&mut self, out: &Path) -> Result<()> {
        // A repro file that is being replayed, or a trajectory that is being checked, may be the earlier report's.
        let scripts: BTreeSet<_> = self.scenarios.iter().filter_map(|it| fs::canonicalize(&it.file).ok()).collect();
        let is_input = |path: &Path| guard::is_input(path) || path.canonicalize().is_ok_and(|it| scripts.contains(&it));
        let (main, attachments) = self.rendered()?;
        replace(out, &main, &attachments, is_input)
    }

    /// Puts `error` in the place of the report in `out`, if there is one, so that it does not pass for the report of a
    /// command that has failed. Its plots and other files stay.
    pub fn mark_failed(out: &Path, error: &Error) {
        let is_replaceable = |name: &str| allow_replacing(out, name).is_ok();
        let has_report = MAIN.iter().any(|(name, _)| out.join(name).is_file() && is_replaceable(name));
        if !has_report || guard::is_input(&out.join("report.json")) {
            return;
        }
        let mut report = Self::new("the command did not start", None, Vec::new());
        report.stop(error);
        if let Ok((mut main, attachments)) = report.rendered() {
            main.retain(|(name, _)| is_replaceable(name));
            // The user is told of `error`, which may be the very reason why the folder cannot be written.
            replace(out, &main, &attachments, |_| true).ok();
        }
    }

    /// Refuses a folder that cannot be written, or in which a report would replace a file that no report wrote.
    pub fn can_write_in(out: &Path) -> Result<()> {
        files::can_write_in(out)?;
        MAIN[..4].iter().try_for_each(|(name, _)| allow_replacing(out, name))
    }

    fn rendered(&mut self) -> Result<(MainFiles, Attachments)> {
        self.condense();
        (self.written_exit_code, self.summary) =
            (self.exit_code(), format!("{} {}", self.standing().word(), self.totals()));
        html::drop_scenes_that_do_not_fit(self);
        let mut attachments = BTreeMap::new();
        self.each_file(|folder, file| {
            if let Some(bytes) = &file.bytes {
                file.path = path_for(folder, &file.path, bytes);
                attachments.insert(file.path.clone(), bytes.clone());
            }
        });
        let mut main = vec![
            ("report.json", serde_json::to_string_pretty(self).at("report.json")? + "\n"),
            ("index.html", html::render(self)?),
            ("junit.xml", junit::render(self)?),
            ("summary.md", markdown::render(self)),
        ];
        main.extend(self.audit_json.clone().map(|text| ("audit.json", text)));
        Ok((main, attachments))
    }

    /// As [`Report::read`], with its plots and other files, so that it can be written elsewhere.
    pub fn read_with_files(path: &Path) -> Result<Self> {
        let json = json_path(path);
        let folder = json.parent().unwrap_or(Path::new(""));
        let _turn = File::open(folder.join(LOCK)).inspect(|lock| drop(lock.lock_shared()));
        let mut report = Self::read(&json)?;
        let mut loaded = Ok(());
        report.each_file(|_, file| loaded = loaded.clone().and_then(|()| load(folder, file)));
        loaded.map(|()| report).map_err(|error| error.within(json.display()))
    }
}

fn load(folder: &Path, file: &mut Attachment) -> Result<()> {
    if !is_attachment_path(&file.path) {
        return Err(Error::input(&file.path, "not a file of this report"));
    }
    let bytes = files::read_own(&folder.join(&file.path), MAX_ATTACHMENT_BYTES)?;
    if !file.path.contains(&mark_of(&bytes)) {
        return Err(Error::input(&file.path, "the file has changed since the report was written"));
    }
    file.bytes = Some(bytes.into());
    Ok(())
}

fn mark_of(bytes: &[u8]) -> String {
    format!("-{:010x}", xxh3_64(bytes) >> 24)
}

/// `files/<folder>/<name>-<hash>.<extension>`. A path made here comes back unchanged.
fn path_for(folder: &str, name: &str, bytes: &[u8]) -> String {
    let mark = mark_of(bytes);
    if is_attachment_path(name) && name.contains(&mark) {
        return name.to_owned();
    }
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, "bin"));
    let (stem, inner) = match stem.rsplit_once('.') {
        Some((stem, inner)) if extension == "gz" => (stem, format!(".{}", slug(inner))),
        _ => (stem, String::new()),
    };
    format!("{FILES}/{}/{}{mark}{inner}.{}", slug(folder), slug(stem), slug(extension))
}

/// A name that is one harmless path component on any system.
fn slug(name: &str) -> String {
    let slug = files::slug(name, is_word_letter, MAX_SLUG_LETTERS);
    // Windows keeps the others for devices.
    let reserved = ["", "con", "prn", "aux", "nul", "com", "lpt"].contains(&slug.trim_end_matches(char::is_numeric));
    if reserved { slug + "_" } else { slug }
}

fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn is_attachment_path(path: &str) -> bool {
    let harmless = |part: &str| {
        part.starts_with(is_word_letter) && part.chars().all(|letter| is_word_letter(letter) || "-.".contains(letter))
    };
    matches!(path.split('/').collect::<Vec<_>>()[..], [FILES, folder, name] if harmless(folder) && harmless(name))
}

fn allow_replacing(out: &Path, name: &str) -> Result<()> {
    guard::allow_replacing(&out.join(name), "a springlab report", |start| {
        let start: String = start.split_whitespace().collect();
        MAIN.iter().any(|(known, signature)| *known == name && signature(&start))
    })
}

/// Those of the earlier report's plots and other files for which `keep` is true stay.
fn replace(out: &Path, main: &[(&str, String)], attachments: &Attachments, keep: impl Fn(&Path) -> bool) -> Result<()> {
    main.iter().try_for_each(|(name, _)| allow_replacing(out, name))?;
    fs::create_dir_all(out).at(out.display())?;
    let lock = File::options().create(true).append(true).open(out.join(LOCK)).at(out.display())?;
    // Where a file system has no locks, a report is still better than none.
    lock.lock().ok();
    files::clear_drafts(out);
    let listed = files::read_own(&out.join(OURS), MAX_ATTACHMENT_BYTES).unwrap_or_default();
    let listed = String::from_utf8_lossy(&listed);
    let earlier: BTreeSet<&str> = listed.lines().filter(|path| is_attachment_path(path)).collect();
    let current: BTreeSet<&str> = attachments.keys().map(String::as_str).collect();
    // Listed before they exist, so that the next run clears up after a kill.
    list_as_ours(out, earlier.union(&current))?;
    let draft = |name: &str| out.join(format!(".springlab-draft-{name}"));
    let stage = || -> Result<()> {
        for (path, bytes) in attachments {
            write_attachment(&out.join(path), bytes).at(out.join(path).display())?;
        }
        main.iter().try_for_each(|(name, text)| {
            create(&draft(name), text.as_bytes()).and_then(|file| file.sync_data()).at(out.join(name).display())
        })
    };
    if let Err(error) = stage() {
        main.iter().for_each(|(name, _)| drop(fs::remove_file(draft(name))));
        current.difference(&earlier).for_each(|path| remove(out, path));
        return Err(error);
    }
    // Held open so that freeing their blocks, which is slow, does not come between the renames.
    let _replaced: Vec<_> = main.iter().map(|(name, _)| File::open(out.join(name))).collect();
    // The others go before `report.json` changes, so that the folder never holds files of two reports.
    let others: Vec<_> = MAIN[1..].iter().filter(|(name, _)| allow_replacing(out, name).is_ok()).collect();
    others.iter().for_each(|(name, _)| drop(fs::remove_file(out.join(name))));
    for (name, _) in main {
        fs::rename(draft(name), out.join(name)).at(out.join(name).display())?;
    }
    let (kept, stale): (BTreeSet<&str>, _) =
        earlier.difference(&current).copied().partition(|path| keep(&out.join(path)));
    stale.iter().for_each(|path| remove(out, path));
    // The longer list that is there already does no harm.
    list_as_ours(out, kept.union(&current)).ok();
    Ok(())
}

fn list_as_ours<'a>(out: &Path, paths: impl Iterator<Item = &'a &'a str>) -> Result<()> {
    files::write(&out.join(OURS), paths.map(|path| format!("{path}\n")).collect::<String>())
}

fn write_attachment(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if files::read_own(path, MAX_ATTACHMENT_BYTES).is_ok_and(|present| present == bytes) {
        return Ok(());
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    create(path, bytes).map(drop)
}

/// Writes a new file in place of whatever a killed run left, without following a link.
fn create(path: &Path, bytes: &[u8]) -> io::Result<File> {
    fs::remove_file(path).ok();
    let mut file = File::create_new(path)?;
    file.write_all(bytes)?;
    Ok(file)
}

/// Removes one of our files, and its folder if nothing else is in it.
fn remove(out: &Path, path: &str) {
    let path = out.join(path);
    fs::remove_file(&path).ok();
    path.parent().map(fs::remove_dir);
}

#[cfg(test)]
mod tests;

//! The folder to which a command line sends its report, found even when the line does not parse.

use std::path::{Path, PathBuf};

/// Where reports go unless a flag names a folder.
pub(super) const USUAL: &str = "reports/latest";

/// The folder that the running command writes a report to; `None` if it writes none, or reads the one that is there.
pub(super) fn of_this_command() -> Option<PathBuf> {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let words: Vec<&str> = words.iter().map(|word| word.to_str()).collect::<Option<_>>()?;
    let flags = words.split(|word| *word == "--").next()?;
    let is_name = |word: &&&str| word.starts_with(char::is_alphabetic);
    let flag = match flags.iter().filter(is_name).copied().collect::<Vec<_>>()[..] {
        ["run", ..] if flags.contains(&"--list") => return None,
        ["run" | "check" | "audit" | "merge" | "diff", ..] | ["engine", "test" | "conform", ..] => "--out",
        ["transfer" | "fix", ..] => "--report",
        _ => return None,
    };
    let named = flags.iter().enumerate().rev().find_map(|(at, word)| match word.strip_prefix(flag)? {
        "" => Some((at + 1, flags.get(at + 1).copied())),
        rest => Some((at, Some(rest.strip_prefix('=')?))),
    });
    let folder = Path::new(named.map_or(Some(USUAL), |(_, folder)| folder).filter(|folder| !folder.is_empty())?);
    let its: Vec<_> = [folder.to_owned(), folder.join("report.json")].iter().flat_map(std::fs::canonicalize).collect();
    let is_read = |(at, word): (usize, &&str)| {
        named.is_none_or(|(value, _)| at != value) && Path::new(word).canonicalize().is_ok_and(|it| its.contains(&it))
    };
    let reads_reports = flags.iter().find(is_name).is_some_and(|name| ["merge", "diff"].contains(name));
    (!(reads_reports && words.iter().enumerate().any(is_read))).then(|| folder.to_owned())
}
